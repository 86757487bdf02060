"""Files from real recorders, editors and taggers, beside what two other readers find in them."""

import re

import pytest
from lxml import etree
from pymediainfo import MediaInfo
from wavinfo import WavInfoReader

import mpeg7audio

# MediaInfo's fields that are about the file or its coding, or that repeat another in other words.
NOT_METADATA = re.compile(
    r"count|kind_of|stream|track_type|other_|audio_|_name$|folder|file_|format|codec|internet_"
    r"|duration|bit_?rate|proportion|size$|cover|delay|frame|loudness|peak|gain|bext_|adm|dolby"
    r"|version|compilation|gapless|tagged_date|encoded_date|writing_|encoded_(lib|app)|bpm|itun"
    r"|conformance|compliance|truncated|encoding_params|rating"
)


def words(text):
    """Only letters and digits, without the marks of a time or a hexadecimal number."""
    return re.sub(r"^0x|(?<=\d)T(?=\d)|[^A-Za-z0-9]", "", str(text)).casefold()


@pytest.fixture(scope="module")
def files(shared):
    folder = shared / "datasets/tagged-files"
    # Of the last two, one has no samples, and MediaInfo cannot read the other either.
    others = ("SOURCE.md", "empty.dsf", "oldape.ape")
    return sorted(path for path in folder.rglob("*.*") if path.name not in others)


def reported(path):
    """Each text that MediaInfo or wavinfo finds."""
    (general,) = MediaInfo.parse(path).general_tracks
    for name, text in general.to_data().items():
        # "Yes" is MediaInfo's own verdict on a part of the file, such as that it is truncated.
        if text and text != "Yes" and (name == "track_name" or not NOT_METADATA.search(name)):
            yield from re.split(r" / |; ?|, ", str(text).removesuffix(" UTC"))
    if "production" not in path.parts:
        return
    reader = WavInfoReader(path, bext_encoding="latin-1", info_encoding="utf-8")
    if bext := reader.bext:
        yield from (bext.originator, bext.originator_ref, bext.originator_date, bext.description)
        yield (bext.umid or b"")[:32].hex().strip("0")
    if ixml := reader.ixml:
        yield from (ixml.project, ixml.scene, ixml.take, ixml.tape, ixml.family_uid)
        yield from (track.name for track in ixml.track_list)
    if reader.adm:
        yield reader.adm.programme()["programme_name"]
        yield from (each["content_name"] for each in reader.adm.programme()["contents"])


def test_every_text_that_others_find_is_in_a_valid_description(files, tmp_path, assert_official):
    missing = []
    for path in files:
        mpeg7audio.describe(path, descriptors="power").write(tmp_path / "a.xml", force=True)
        assert_official(tmp_path / "a.xml")
        held = words(" ".join(etree.parse(tmp_path / "a.xml").getroot().itertext()))
        missing += [(path.name, text) for text in reported(path) if words(text or "") not in held]
    assert len(files) > 60
    assert not missing, str(missing)


def test_cues_are_those_that_wavinfo_finds(files):
    for path in (path for path in files if path.parent.name == "cue_chunks"):
        cues, description = (
            WavInfoReader(path, info_encoding="utf-8").cues,
            mpeg7audio.describe(path),
        )
        rate = int(description.media.sample_rate)
        for (name, start), segment in zip(cues.each_cue(), description.segments, strict=True):
            creation = segment.creation or mpeg7audio.Creation("")
            assert (segment.start * rate, segment.duration * rate) == (start, cues.range(name) or 0)
            assert (creation.title or None, creation.abstract) == cues.label_and_note(name)


@pytest.mark.parametrize(
    ("name", "rate", "depth"), [("dsf", 5644800, 1), ("ape", 44100, 16), ("wv", 44100, 16)]
)
def test_rates_and_depths_are_the_files_own(shared, name, rate, depth):
    path = shared / f"datasets/tagged-files/formats/full.{name}"
    media = mpeg7audio.describe(path, descriptors="power").media
    assert (media.sample_rate, media.bit_depth) == (rate, depth)
