"""All the metadata of a file, from each of its sources in the order of their rank."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from mpeg7audio.audio.clock import USUAL_DELAY
from mpeg7audio.audio.containers.loose_tags import after_tags, id3v2_length
from mpeg7audio.audio.containers.parts import Layout
from mpeg7audio.audio.demuxing import Demuxed
from mpeg7audio.audio.metadata import cue_sheets, player_tags
from mpeg7audio.audio.metadata.creation import creation_of
from mpeg7audio.audio.metadata.cues import flac_cue_sheet, wave_cues
from mpeg7audio.audio.metadata.library_tags import library_tags
from mpeg7audio.audio.metadata.meanings import key_of
from mpeg7audio.audio.metadata.repeated_tags import ape_tags, matroska_tags
from mpeg7audio.audio.metadata.texts import LONGEST_TAG, clean
from mpeg7audio.audio.metadata.wave_tags import chunk_tags, code_page
from mpeg7audio.audio.splices import Splice
from mpeg7audio.audio.stream import Chapter
from mpeg7audio.description.media import Creation, Identifier, Tag
from mpeg7audio.description.times import DAY

MOST_TAGS, MOST_TEXT = 5000, 500_000

# What the tags are called that tinytag reads, by FFmpeg's name for the format.
_LIBRARY_SOURCES = {"mp3": "ID3", "flac": "Vorbis", "ogg": "Vorbis", "mov": "MP4", "asf": "ASF"}
_OTHER_SOURCES = {"wav": "ID3", "aiff": "ID3", "dsf": "ID3", "avi": "INFO", "matroska": "Matroska"}
# A catalogue's tags come before a recorder's. Those that are not listed share the first rank.
_RANKS = {"cart": 1, "iXML": 2, "axml": 3, "XMP": 3, cue_sheets.SOURCE: 4}
# tinytag keeps only plain numbers for these, where FFmpeg has "A1" or "2/3" as typed.
_NUMBERS = ("track", "disc")


@dataclass(frozen=True)
class Metadata:
    """What a file says about its content, and about one of its tracks."""

    creation: Creation | None
    # The first identifier, which is not in `creation`.
    identifier: Identifier | None
    time_reference: Fraction | None
    chapters: list[Chapter]
    track_creation: Creation | None
    notes: list[str]


@dataclass(frozen=True)
class PlayerView:
    """What FFmpeg makes of a file. It finds no metadata in a plain WAV."""

    # Its name for the format, the first part of the file, and the sample rate.
    form: str
    content: Splice
    rate: int
    # Each tag, with its text as it reads if it is taken for UTF-8.
    tags: tuple[tuple[Tag, str], ...] = ()
    chapters: tuple[Chapter, ...] = ()
    time_code: tuple[str, Fraction] | None = None
    track_creation: Creation | None = None

    @classmethod
    def of(cls, opened: Demuxed, layout: Layout, encoding: str | None) -> "PlayerView":
        """The view of a file's first part."""
        form, encoding = opened.form, code_page(layout.chunks, encoding)
        source = _LIBRARY_SOURCES.get(form) or _OTHER_SOURCES.get(form, form)
        origin = Fraction(max(opened.container.start_time or 0, 0), 10**6)
        # Chapters count from the end of an encoder's delay, and Ogg's from the start of its sound.
        if origin < USUAL_DELAY or form == "ogg":
            origin = Fraction(0)
        return cls(
            form,
            opened.part.content,
            opened.stream.codec_context.sample_rate or 1,
            tuple(player_tags.container_tags(opened, source, encoding)),
            tuple(player_tags.container_chapters(opened, origin, encoding)),
            player_tags.time_code(opened),
            player_tags.own_creation(opened.stream.metadata, "", encoding),
        )


def metadata_of(
    path: str, file: Splice, layout: Layout, view: PlayerView, encoding: str | None, sheet: bytes
) -> Metadata:
    """`sheet` is the cue sheet beside the file, if any.

    `encoding` is that of the tags which are neither UTF-8 nor in a stated one.
    """
    notes: list[str] = []
    encoding = code_page(layout.chunks, encoding)
    tags = _all_tags(file, layout, view, encoding, notes)
    disc, chapters = _cue_sheet(path, cue_sheets.sheet_text(sheet, encoding), tags, view)
    chapters = [*(chapters or view.chapters), *wave_cues(layout.chunks, view.rate, encoding)]
    reference = _time_reference(tags, view.rate)
    if code := view.time_code:
        tags.append(Tag(view.form, "timecode", code[0]))
        reference = code[1] if 0 < code[1] < DAY else None
    ranked = sorted((*tags, *disc), key=lambda tag: _RANKS.get(tag.source, 0))
    creation = creation_of(ranked, os.path.basename(path))
    identifier = None
    if creation and creation.identifiers:
        identifier = replace(creation.identifiers[0], kind="EntityIdentifier")
        creation = replace(creation, identifiers=creation.identifiers[1:])
    return Metadata(creation, identifier, reference, chapters, view.track_creation, notes)


def _all_tags(
    file: Splice, layout: Layout, view: PlayerView, encoding: str | None, notes: list[str]
) -> list[Tag]:
    tags = _limited(_own_readers(file, layout, view, encoding), notes)
    players = view.tags
    typed = {tag.name for tag, _ in players if tag.name in _NUMBERS}
    # tinytag turns bytes that are not UTF-8 into U+FFFD, and FFmpeg has kept them.
    mended = {as_utf8: tag.text for tag, as_utf8 in players if "\ufffd" in as_utf8}
    known = {tag.text for tag in tags}
    for name, content in _library_inputs(file, layout, view):
        for tag, stated in library_tags(name, content, encoding):
            if tag.name.removesuffix("_total") not in typed:
                tags.append(replace(tag, text=mended.get(tag.text, tag.text)))
                known |= {tags[-1].text, stated}
    known = set(map(clean, known))
    for tag, _ in players:
        # FFmpeg joins the values of a repeated Vorbis comment.
        is_known = clean(tag.text) in known or known.issuperset(map(clean, tag.text.split(";")))
        if not is_known or tag.name in typed:
            tags.append(tag)
    return _limited(tags, notes)


def _own_readers(
    file: Splice, layout: Layout, view: PlayerView, encoding: str | None
) -> Iterator[Tag]:
    for chunk in layout.chunks:
        yield from chunk_tags(chunk, encoding)
    if view.form == "matroska":
        yield from matroska_tags(view.content, encoding)
    yield from ape_tags(file, encoding)


def _library_inputs(file: Splice, layout: Layout, view: PlayerView) -> Iterator[tuple[str, Splice]]:
    """Each stretch of the file that has tags for tinytag, with the name of their format."""
    if view.form == "mp3":
        yield "ID3", file
        return
    if view.form in _LIBRARY_SOURCES:
        content = view.content
        yield _LIBRARY_SOURCES[view.form], content.part(after_tags(content, 0))
    for chunk in layout.chunks:
        if chunk.name.lower() == b"id3 ":
            yield "ID3", chunk.body
    # A DSF header has the place of its tag. In other files a tagger may have put one in front.
    start = int.from_bytes(file.at(20, 8), "little") if view.form == "dsf" else 0
    if length := id3v2_length(file.at(start, 10)):
        yield "ID3", file.part(start, start + length)


def _limited(tags: Iterable[Tag], notes: list[str]) -> list[Tag]:
    kept: list[Tag] = []
    room = MOST_TEXT
    for tag in tags:
        if not tag.text.strip():
            continue
        room -= min(len(tag.name), LONGEST_TAG) + min(len(tag.text), LONGEST_TAG)
        if room < 0 or len(kept) == MOST_TAGS:
            notes[:] = [f"tags are kept only up to {MOST_TAGS:,} or {MOST_TEXT:,} characters"]
            break
        if len(tag.text) > LONGEST_TAG:
            notes[:] = [f"tags are kept only up to {LONGEST_TAG:,} characters each"]
        kept.append(tag)
    return kept


def _cue_sheet(
    path: str, beside: str, tags: list[Tag], view: PlayerView
) -> tuple[list[Tag], list[Chapter]]:
    """The disc's tags and tracks: from beside the file, from a tag, or from FLAC's own block."""
    content = view.content
    block: tuple[list[Tag], list[Chapter]] = [], []
    if view.form == "flac":
        block = flac_cue_sheet(content.part(after_tags(content, 0)), view.rate)
    for text in (beside, *(tag.text for tag in tags if key_of(tag) == "cuesheet")):
        disc, tracks = cue_sheets.read_cue_sheet(text, path)
        if tracks:
            codes = {track.start: track.creation for track in block[1]}
            return [*disc, *block[0]], [_with_codes(each, codes.get(each.start)) for each in tracks]
    return block


def _with_codes(track: Chapter, other: Creation | None) -> Chapter:
    """A track of a cue sheet, with the ISRC that FLAC's block has for it."""
    if track.creation is None or track.creation.identifiers or other is None:
        return track
    return track._replace(creation=replace(track.creation, identifiers=other.identifiers))


def _time_reference(tags: list[Tag], rate: int) -> Fraction | None:
    """A bext time reference, which is a count of samples since midnight, if it is one."""
    samples = next((tag.text for tag in tags if key_of(tag) == "timereference"), "")
    if samples.isascii() and samples.isdecimal() and len(samples) < 13:
        return Fraction(int(samples), rate) if 0 < int(samples) < DAY * rate else None
    return None
