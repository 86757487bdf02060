"""The pages of an Ogg file, and the links of a chained one, such as a recording of web radio."""

from itertools import pairwise
from typing import NamedTuple

from mpeg7audio.audio.containers.crc import crc
from mpeg7audio.audio.containers.parts import MOST_PARTS, Layout, LayoutError, Part
from mpeg7audio.audio.splices import Splice

LONGEST_PAGE = 65307

_CAPTURE = b"OggS\0"
_HEADER = 27
_CONTINUED, _FIRST_PAGE, _LAST_PAGE = 0b001, 0b010, 0b100
_VORBIS_HEADERS = (b"\1vorbis", b"\3vorbis", b"\5vorbis")
# Headers that are repeated lie within so many pages, even after large cover art.
_OPENING_PAGES = 200


class Page(NamedTuple):
    """A page that is whole, and whose checksum holds."""

    end: int
    flags: int
    stream: bytes
    number: int
    # The samples up to the end of its last whole packet, or -1 if none ends in it.
    granule: int


def page_at(content: Splice, offset: int) -> Page | None:
    """The page that starts at `offset`, if a sound one does."""
    head = content.at(offset, _HEADER + 255)
    if len(head) < _HEADER or not head.startswith(_CAPTURE):
        return None
    # The header ends with the count of segments, and the length of each follows it.
    segments = head[_HEADER - 1]
    length = _HEADER + segments + sum(head[_HEADER : _HEADER + segments])
    page = content.at(offset, length)
    if len(page) < length or crc(page[:22] + bytes(4) + page[26:]) != page[22:26]:
        return None
    number = int.from_bytes(page[18:22], "little")
    granule = int.from_bytes(page[6:14], "little", signed=True)
    return Page(offset + length, page[5], page[14:18], number, granule)


def lacks_pages(content: Splice, start: int, stop: int) -> bool:
    """Whether a page is broken or missing between those that begin at `start` and at `stop`."""
    numbers: dict[bytes, int] = {}
    while start <= stop:
        page = page_at(content, start)
        if page is None or numbers.get(page.stream, page.number - 1) != page.number - 1:
            return True
        numbers[page.stream] = page.number
        start = page.end
    return False


def runs_evenly(content: Splice, stop: int, longest: int) -> bool:
    """Whether all pages up to the one at `stop` are there, each at most `longest` samples long."""
    place, number, granule = 0, 0, 0
    while place <= stop:
        page = page_at(content, place)
        if page is None or page.number != number:
            return False
        if page.granule != -1:
            if not 0 <= page.granule - granule <= longest:
                return False
            granule = page.granule
        place, number = page.end, number + 1
    return True


def ogg_layout(content: Splice) -> Layout:
    """A part for each link. FFmpeg would lose those that are unlike the first, and all of FLAC."""
    starts, opening_end = [0], 0
    for place in content.places_of(_CAPTURE + bytes([_FIRST_PAGE])):
        if page := page_at(content, place):
            # A link opens with the first page of each of its streams.
            if place != opening_end:
                starts.append(place)
            opening_end = page.end
        if len(starts) > MOST_PARTS:
            raise LayoutError(f"has more than {MOST_PARTS:,} links")
    bounds = pairwise([*starts, content.size])
    links = [_without_repeated_headers(content.part(start, stop)) for start, stop in bounds]
    parts = [
        Part(link, "ogg", _is_cut_off(link, is_last=link is links[-1]), is_settled=True)
        for link in links
    ]
    return Layout(tuple(parts))


def _without_repeated_headers(link: Splice) -> Splice:
    """Some remuxers write Vorbis's headers again before the sound. Only FFmpeg refuses that."""
    first = page_at(link, 0)
    if first is None or link.at(_HEADER + 1, 7) != _VORBIS_HEADERS[0]:
        return link
    place = first.end
    for _ in range(_OPENING_PAGES):
        page = page_at(link, place)
        if page is None or page.granule > 0:
            break
        content = link.at(place, page.end - place)
        body = content[_HEADER + content[_HEADER - 1] :]
        if not page.flags & (_CONTINUED | _FIRST_PAGE) and body.startswith(_VORBIS_HEADERS[0]):
            return link.joined(range(place), _only_sound(content), range(page.end, link.size))
        place = page.end
    return link


def _only_sound(page: bytes) -> bytes:
    """A page without the whole header packets at its start."""
    count = page[_HEADER - 1]
    lengths, body = page[_HEADER : _HEADER + count], page[_HEADER + count :]
    while body.startswith(_VORBIS_HEADERS) and lengths.lstrip(b"\xff"):
        # A packet ends with its first segment of under 255 bytes.
        segments = len(lengths) - len(lengths.lstrip(b"\xff")) + 1
        lengths, body = lengths[segments:], body[sum(lengths[:segments]) :]
    rest = bytes([len(lengths)]) + lengths + body
    return page[:22] + crc(page[:22] + bytes(4) + rest) + rest


def _is_cut_off(link: Splice, *, is_last: bool) -> bool:
    first = max(link.size - LONGEST_PAGE, 0)
    place = link.at(first, LONGEST_PAGE).rfind(_CAPTURE)
    page = page_at(link, first + place) if place >= 0 else None
    # Streaming servers start a new link without ending the one before.
    return page is None or (is_last and not page.flags & _LAST_PAGE)
