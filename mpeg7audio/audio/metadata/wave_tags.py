"""The tags in the chunks of WAV and AIFF files: INFO, bext, cart, GUANO, iXML, ADM and ID3.

The layouts are those of EBU Tech 3285 (bext), AES46 (cart) and GUANO 1.0.
"""

import codecs
import struct
from collections.abc import Iterator, Sequence

from mpeg7audio.audio.containers.chunks import RIFF_HEADER, Chunk, chunks_in
from mpeg7audio.audio.metadata.texts import LONGEST_TAG, decoded, terminated
from mpeg7audio.description.media import Tag

_BEXT_TEXTS = {
    "Description": 256,
    "Originator": 32,
    "OriginatorReference": 32,
    "OriginationDate": 10,
    "OriginationTime": 8,
}
_BEXT_NUMBERS, _BEXT_HISTORY = struct.Struct("<QH64s5h"), 602
_BEXT_LEVELS = "LoudnessValue LoudnessRange MaxTruePeakLevel MaxMomentaryLoudness"
_BEXT_LEVELS += " MaxShortTermLoudness"
_NO_LEVEL = (0, 0x7FFF)
_CART_TEXTS = {
    "Version": 4,
    **dict.fromkeys("Title Artist CutID ClientID Category Classification OutCue".split(), 64),
    "StartDate": 10,
    "StartTime": 8,
    "EndDate": 10,
    "EndTime": 8,
    **dict.fromkeys("ProducerAppID ProducerAppVersion UserDef".split(), 64),
}
_AIFF_TEXTS = {b"NAME": "title", b"AUTH": "author", b"ANNO": "comment", b"(c) ": "copyright"}
_XML_CHUNKS = {b"iXML": "iXML", b"axml": "axml", b"aXML": "axml", b"_PMX": "XMP"}


def code_page(chunks: Sequence[Chunk], otherwise: str | None) -> str | None:
    """The encoding that a CSET chunk states, if Python has it."""
    for chunk in chunks:
        if chunk.name == b"CSET":
            try:
                return codecs.lookup(f"cp{int.from_bytes(chunk.body.at(0, 2), 'little')}").name
            except LookupError:
                break
    return otherwise


def list_items(chunk: Chunk, kind: bytes) -> Iterator[Chunk]:
    """The items in a chunk, if it is a list of this kind."""
    if chunk.name.upper() == b"LIST" and chunk.body.at(0, 4) == kind:
        yield from chunks_in(chunk.body, 4, RIFF_HEADER)


def chunk_tags(chunk: Chunk, encoding: str | None) -> Iterator[Tag]:
    """The tags in one chunk."""
    body = chunk.body
    for item in list_items(chunk, b"INFO"):
        text = terminated(item.body.at(0, LONGEST_TAG), encoding)
        yield Tag("INFO", item.name.decode("latin-1"), text)
    if chunk.name == b"bext":
        yield from _bext_tags(body.at(0, LONGEST_TAG), encoding)
    elif chunk.name == b"cart":
        yield from _fixed_fields("cart", _CART_TEXTS, body.at(0, LONGEST_TAG), encoding)
    elif chunk.name == b"guan":
        for line in decoded(body.at(0, LONGEST_TAG), encoding).splitlines():
            name, _, text = line.partition(":")
            yield Tag("GUANO", name, text.replace("\\n", "\n"))
    elif chunk.name in _AIFF_TEXTS:
        for raw in body.at(0, LONGEST_TAG).split(b"\0"):
            yield Tag("AIFF", _AIFF_TEXTS[chunk.name], decoded(raw, encoding))
    elif chunk.name in _XML_CHUNKS:
        from mpeg7audio.audio.metadata.xml_tags import xml_tags

        yield from xml_tags(_XML_CHUNKS[chunk.name], body, encoding)


def _fixed_fields(
    source: str, widths: dict[str, int], body: bytes, encoding: str | None
) -> Iterator[Tag]:
    offset = 0
    for name, width in widths.items():
        yield Tag(source, name, terminated(body[offset : offset + width], encoding))
        offset += width


def _bext_tags(body: bytes, encoding: str | None) -> Iterator[Tag]:
    yield from _fixed_fields("bext", _BEXT_TEXTS, body, encoding)
    padded = body.ljust(_BEXT_HISTORY, b"\0")
    samples, version, umid, *levels = _BEXT_NUMBERS.unpack_from(padded, sum(_BEXT_TEXTS.values()))
    if samples:
        yield Tag("bext", "TimeReference", str(samples))
    if version >= 1 and any(umid):
        # A basic UMID fills only the first half.
        yield Tag("bext", "UMID", (umid if any(umid[32:]) else umid[:32]).hex().upper())
    if version == 2:
        for name, hundredths in zip(_BEXT_LEVELS.split(), levels, strict=True):
            if hundredths not in _NO_LEVEL:
                yield Tag("bext", name, f"{hundredths / 100:g}")
    yield Tag("bext", "CodingHistory", terminated(body[_BEXT_HISTORY:], encoding))
