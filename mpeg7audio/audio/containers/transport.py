"""The periods of an MPEG-TS in which its programme maps stay the same.

A broadcaster may give a stream's PID to another codec, or move the sound to a new PID, and files
that were joined do both. FFmpeg keeps the streams and decoders that it found at the start.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mpeg7audio.audio.containers.crc import crc
from mpeg7audio.audio.containers.parts import MOST_PARTS, LayoutError
from mpeg7audio.audio.splices import SEARCH_BYTES, Piece, Splice

PACKET = 188
# The bytes from one packet to the next, and those before its sync byte. Blu-ray and AVCHD add four.
_STRIDES = {PACKET: 0, 192: 4}
_SYNC, _STARTS_UNIT, _HAS_ADAPTATION = 0x47, 0x40, 0x20
_ASSOCIATION_TABLE, _PROGRAMME_MAP = 0, 2
# The rest of a table or of a frame follows its start within so many packets.
_NEARBY = 4000
# Under the stream type for private data, these descriptors name the codec: a registration, and
# DVB's for AC-3, E-AC-3, DTS and AAC.
_PRIVATE, _REGISTRATION, _CODEC_DESCRIPTORS = 6, 0x05, (0x6A, 0x7A, 0x7B, 0x7C)


@dataclass(frozen=True)
class Period:
    """Bytes of the file, and for each PID something that differs between any two codecs."""

    start: int
    stop: int
    codings: Mapping[int, bytes]
    # The last packet before it that lists the programmes.
    association: range = range(0)


def stride_of(content: Splice) -> int | None:
    """The bytes from one packet to the next, if this is an MPEG-TS."""
    for stride, first in _STRIDES.items():
        if content.at(first, 4 * stride)[::stride] == b"GGGG":
            return stride
    return None


def periods_of(content: Splice, stride: int) -> list[Period]:
    """A period ends where a PID that it has gets another codec, or a programme gets a new PID."""
    periods = []
    codings: dict[int, bytes] = {}
    start, before, association = 0, range(0), range(0)
    programmes: dict[bytes, bytes] = {}
    for place, packet in _table_starts(content):
        first = max(place - _STRIDES[stride], 0)
        if _pid(packet[1:3]) == _ASSOCIATION_TABLE:
            association = range(first, first + stride)
            continue
        section = _section(content, place, packet, stride)
        programme = section[3:5]
        if section == programmes.get(programme) or not _is_intact_map(section):
            continue
        stated = dict(_codings(section))
        is_first_map = programme not in programmes
        if any(
            codings[pid] != coding if pid in codings else not is_first_map or _is_late(first)
            for pid, coding in stated.items()
        ):
            periods.append(Period(start, first, dict(codings), before))
            start, before = first, association
            if len(periods) > MOST_PARTS:
                raise LayoutError(f"has more than {MOST_PARTS:,} parts")
        programmes[programme] = section
        codings |= stated
    return [*periods, Period(start, content.size, codings, before)]


def content_of(content: Splice, stride: int, period: Period, pid: int | None = None) -> Splice:
    """A period as a file of its own, with the rest of a frame of `pid` that its end would cut."""
    pieces: list[Piece] = [period.association, range(period.start, period.stop)]
    if pid is not None:
        for place, _ in _continuation(content, period.stop + _STRIDES[stride], stride, pid):
            first = place - _STRIDES[stride]
            pieces.append(range(first, first + stride))
    return content.joined(*pieces)


def _is_late(place: int) -> bool:
    """Whether a programme that starts here is past the maps with which a multiplex opens."""
    return place > _NEARBY * PACKET


def _table_starts(content: Splice) -> Iterator[tuple[int, bytes]]:
    """The packets that seem to start an association table or a map, whatever their alignment."""
    for first in range(0, content.size, SEARCH_BYTES):
        block = content.at(first, SEARCH_BYTES + PACKET - 1)
        codes = np.frombuffer(block, np.uint8)
        places = np.flatnonzero(codes[: max(len(codes) - PACKET + 1, 0)] == _SYNC)
        places = places[codes[places + 1] & 0xC0 == _STARTS_UNIT]
        adaptation = np.where(codes[places + 3] & _HAS_ADAPTATION, codes[places + 4] + 1.0, 0)
        pointer = places + np.minimum(4 + adaptation.astype(int), PACKET - 3)
        table = np.minimum(pointer + 1 + codes[pointer], places + PACKET - 2)
        is_association = (codes[places + 1] == _STARTS_UNIT) & (codes[places + 2] == 0)
        wanted = np.where(is_association, _ASSOCIATION_TABLE, _PROGRAMME_MAP)
        for place in places[(codes[table] == wanted) & (codes[table + 1] >> 4 == 0xB)].tolist():
            yield first + place, block[place : place + PACKET]


def _pid(two_bytes: bytes) -> int:
    return int.from_bytes(two_bytes) & 0x1FFF


def _length(two_bytes: bytes) -> int:
    return int.from_bytes(two_bytes) & 0x0FFF


def _payload(packet: bytes) -> bytes:
    return packet[5 + packet[4] :] if packet[3] & _HAS_ADAPTATION else packet[4:]


def _continuation(
    content: Splice, first: int, stride: int, pid: int
) -> Iterator[tuple[int, bytes]]:
    """The packets of a PID from `first` on, until one of them starts something new."""
    for place in range(first, min(first + _NEARBY * stride, content.size - PACKET + 1), stride):
        packet = content.at(place, PACKET)
        if packet[0] != _SYNC:
            return
        if _pid(packet[1:3]) == pid:
            if packet[1] & _STARTS_UNIT:
                return
            yield place, packet


def _section(content: Splice, place: int, packet: bytes, stride: int) -> bytes:
    """The table that starts in a packet, as far as it is there."""
    payload = _payload(packet)
    section = payload[1 + payload[0] :] if payload else b""
    length = 3 + _length(section[1:3])
    following = _continuation(content, place + stride, stride, _pid(packet[1:3]))
    while len(section) < length and (more := next(following, None)):
        section += _payload(more[1])
    return section[:length]


def _is_intact_map(section: bytes) -> bool:
    """Whether it is in force and its CRC holds. A section that ends with its own CRC gives 0."""
    is_in_force = len(section) >= 16 and bool(section[5] & 1)
    return is_in_force and crc(section, starts_with_ones=True) == bytes(4)


def _codings(section: bytes) -> Iterator[tuple[int, bytes]]:
    place, end = 12 + _length(section[10:12]), len(section) - 4
    while place + 5 <= end:
        stop = min(place + 5 + _length(section[place + 3 : place + 5]), end)
        coding = section[place : place + 1]
        if coding[0] == _PRIVATE:
            coding += b"".join(_codec_names(section[place + 5 : stop]))
        yield _pid(section[place + 1 : place + 3]), coding
        place = stop


def _codec_names(descriptors: bytes) -> Iterator[bytes]:
    while len(descriptors) >= 2:
        tag, length = descriptors[:2]
        if tag == _REGISTRATION:
            yield descriptors[2:6]
        elif tag in _CODEC_DESCRIPTORS:
            yield descriptors[:1]
        descriptors = descriptors[2 + length :]
