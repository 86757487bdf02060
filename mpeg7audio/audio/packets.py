"""The packets of one part of a file as stamped frames, with a mark wherever sound is lost."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, pairwise
from typing import Any

import av

from mpeg7audio.audio.clock import STEP, Lost, Stamped
from mpeg7audio.audio.containers.flac_frames import HEADER_BYTES, first_sample
from mpeg7audio.audio.containers.layout import starts_known_format
from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.containers.mpeg_audio import frame_bytes
from mpeg7audio.audio.containers.ogg import lacks_pages
from mpeg7audio.audio.demuxing import Demuxed
from mpeg7audio.audio.other_codecs import FEWEST_BYTES, MOST_BYTES, OtherCodec, other_codec_in
from mpeg7audio.audio.sound_digest import SoundDigest

# The formats that store time stamps. For the others FFmpeg counts packets, lost ones or not.
_STAMPED = {"mov", "matroska", "mpegts", "mpeg", "flv", "ogg", "asf", "avi", "mxf", "nut", "wtv"}
# These number their frames' samples, so a gap in the numbers can only be damage.
_NUMBERED = {"flac", "wv"}
# Frames in a row with nothing around them, so that the bytes of a loss tell its length.
_BARE = {"mp3", "aac", "ac3", "eac3", "dts"}

Packet = Any


class Packets:
    """Iterate once. The attributes then say how the part ended."""

    def __init__(self, opened: Demuxed, digest: SoundDigest) -> None:
        self._opened, self._digest = opened, digest
        self.is_stamped = opened.form in _STAMPED | _NUMBERED
        self.cut_off = opened.part.cut_off
        # The seconds of the packets at the very end that did not decode, if there are any.
        self.last_loss: float | None = None
        # Those of a bare stream may be any bytes that were appended to it.
        self.may_end_in_junk = opened.form in _BARE
        # Where another whole file starts, which is joined to this one.
        self.next_file: int | None = None
        # The codec of packets that did not decode because they are in it. They end the part.
        self.other_codec: OtherCodec | None = None
        self._refused = b""
        # There were packets, and none of them decoded.
        self.lost_all = False
        self._bytes = 0
        self._seconds = 0.0

    def __iter__(self) -> Iterator[Stamped | Lost]:
        opened = self._opened
        decoder, unit = opened.stream.codec_context, float(opened.stream.time_base or 0)
        is_stamped, is_numbered = self.is_stamped, opened.form in _NUMBERED
        is_mp3, is_flac = opened.form == "mp3", opened.form == "flac"
        lost: list[Lost] = []
        last = expected = None
        for packet in self._demuxed():
            if isinstance(packet, Lost):
                lost.append(packet)
                continue
            try:
                frames = packet.decode()
            except av.FFmpegError:
                frames = None
            if not frames:
                if is_mp3 and self._starts_tags(packet):
                    break
                if frames is None and packet.size:
                    lost.append(self._loss(packet, packet.size))
                    if is_flac and expected is None:
                        expected = self._flac_stamp(packet)
                    self._refused += bytes(packet)[: MOST_BYTES - len(self._refused)]
                    continue
                frames = []
            elif (self._refused or last is None) and self._meets_other_codec(last, packet):
                yield from self._last_before_other_codec(last)
                return
            elif is_mp3 and memoryview(packet)[0] == 0:
                # The decoder steps over zeros in front of a frame without a word.
                lost.append(self._loss(packet, packet.size - len(bytes(packet).lstrip(b"\0"))))
            self._digest.add(packet, frames)
            self._bytes += packet.size
            for frame in frames:
                if is_mp3:
                    # FFmpeg labels the first frame at a new rate with the rate before it.
                    frame.sample_rate = decoder.sample_rate
                stamp = frame.pts * unit if is_stamped and frame.pts is not None else None
                seconds = frame.samples / frame.sample_rate
                if is_flac:
                    stamp = self._flac_stamp(packet) if frame is frames[0] else expected
                if is_numbered and stamp is not None:
                    if expected is not None and stamp > expected + seconds / 2:
                        lost = [Lost(stamp - expected)]
                    expected = stamp + seconds
                # What a decoder still holds at the end came before any loss.
                if lost and packet.size:
                    yield from lost
                    lost.clear()
                self._seconds += seconds
                last = packet
                yield frame, stamp
        opened.source.raise_failure()
        if self._refused and self._meets_other_codec(last, None):
            yield from self._last_before_other_codec(last)
            return
        if last is not None and is_mp3:
            self.cut_off |= last.size < frame_bytes(bytes(last), decoder.sample_rate)
        if last is not None and opened.form in ("wv", "tta") and last.pos is not None:
            following = after_tags(opened.part.content, last.pos + last.size)
            if starts_known_format(opened.part.content, following):
                self.next_file = following
        self.lost_all = bool(lost) and last is None
        self.last_loss = sum(each.seconds for each in lost) if lost else None

    def _flac_stamp(self, packet: Packet) -> float | None:
        """Near damage FFmpeg joins frames into one packet, and gives it the wrong one's stamp."""
        decoder = self._opened.stream.codec_context
        header = bytes(memoryview(packet)[:HEADER_BYTES]) if packet.size else b""
        sample = first_sample(header, decoder.extradata or b"")
        return None if sample is None else sample / decoder.sample_rate

    def _demuxed(self) -> Iterator[Packet | Lost]:
        packets = self._opened.container.demux(self._opened.stream)
        is_ogg = self._opened.form == "ogg"
        try:
            yield from _with_lost_pages(packets, self._opened) if is_ogg else packets
        except av.FFmpegError:
            self.cut_off = True
        except IndexError:
            # PyAV raises this at the end, if a stream first appeared in the middle of the file.
            pass

    def _meets_other_codec(self, last: Packet | None, following: Packet | None) -> bool:
        """Whether the bytes between two packets that decode are sound in another codec."""
        opened, refused, self._refused = self._opened, self._refused, b""
        content, start = opened.part.content, None
        if opened.form in _BARE:
            # A parser passes over most of what it does not know, so the file itself is asked.
            start = after_tags(content, 0) if last is None else (last.pos or 0) + last.size
            stop = content.size
            if last is None and opened.part.form:
                # Its first bytes are what gave this format, so they are not tried again.
                stop = start
            elif following is not None and following.pos is not None:
                stop = following.pos + (0 if last is None else following.size)
            is_long = stop - start >= FEWEST_BYTES
            refused = content.at(start, min(stop - start, MOST_BYTES)) if is_long else b""
        self.other_codec = other_codec_in(refused, opened.codec)
        if self.other_codec:
            self.next_file = start
        return self.other_codec is not None

    def _last_before_other_codec(self, last: Packet | None) -> Iterator[Stamped]:
        """The parser of AC-3 spoils the last frame, by joining what follows to it."""
        if last is None or self.next_file is None:
            return
        content = self._opened.part.content.at(self.next_file, last.size)
        if self._opened.form in ("ac3", "eac3") and content[:2] == bytes(last)[:2]:
            packet, decoder = av.Packet(content), self._opened.stream.codec_context
            with suppress(av.FFmpegError):
                # At the end of the file it has been drained, and takes nothing more as it is.
                decoder.flush_buffers()
                frames = decoder.decode(packet)
                self._digest.add(packet, frames)
                self.next_file += len(content)
                yield from ((frame, None) for frame in frames)

    def _starts_tags(self, packet: Packet) -> bool:
        """Whether a packet is the tags at the end of a file, or between two that are joined."""
        content = self._opened.part.content
        if not self._seconds or packet.pos is None or not packet.size:
            return False
        end = after_tags(content, packet.pos)
        if end == packet.pos:
            return False
        if content.size - end > 4:
            self.next_file = end
        return True

    def _loss(self, packet: Packet, count: int) -> Lost:
        """The loss of `count` bytes of a packet."""
        if self._opened.form not in _BARE and packet.duration:
            return Lost(float(packet.duration * packet.time_base))
        return Lost(count * self._seconds / self._bytes if self._bytes else 0.0)


def _with_lost_pages(packets: Iterator[Packet], opened: Demuxed) -> Iterator[Packet | Lost]:
    """FFmpeg drops a damaged Ogg page, and stamps the next as if it followed the one before.

    Ogg stores only the time at which a page ends, so that page is stamped anew from there.
    """
    unit = float(opened.stream.time_base or 0)
    pages = (list(page) for _, page in groupby(packets, lambda packet: packet.pos))
    place = reached = None
    for page, following in pairwise(chain(pages, [[]])):
        end = page[-1].pts and page[-1].pts + (page[-1].duration or 0)
        if following and following[0].pts is not None:
            end = following[0].pts
        if end and reached and place is not None and page[0].pos is not None:
            start = end - sum(packet.duration or 0 for packet in page)
            missing = (start - reached) * unit
            if missing > STEP and lacks_pages(opened.part.content, place, page[0].pos):
                yield Lost(missing)
                for packet in page:
                    packet.pts, start = start, start + (packet.duration or 0)
        place, reached = page[0].pos, end
        yield from page
