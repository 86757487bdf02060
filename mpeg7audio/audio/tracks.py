"""All the frames of one audio track, through every part of its file."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction

import av

from mpeg7audio.audio import facts
from mpeg7audio.audio.clock import Clock
from mpeg7audio.audio.containers.parts import Layout, Part
from mpeg7audio.audio.demuxing import Demuxed, demuxed
from mpeg7audio.audio.frames import MAX_CHANGE_NOTES
from mpeg7audio.audio.metadata.player_tags import link_creation
from mpeg7audio.audio.packets import Packets
from mpeg7audio.audio.programmes import changing_track
from mpeg7audio.audio.seeking import RUN_UP, can_seek, moved_before
from mpeg7audio.audio.sound_digest import SoundDigest
from mpeg7audio.audio.stream import Chapter, Damage
from mpeg7audio.errors import InputError

# Codecs pad or trim their ends by up to this much without anything being lost, in seconds.
LENGTH_TOLERANCE = 0.25
# FLAC states its exact length.
FLAC_TOLERANCE = 1e-4
_NO_TIME_BASE = Fraction(0)


class Track:
    """A context in which a track is read. `opened` is its first part until `frames` passes that."""

    def __init__(self, path: str, layout: Layout, number: int) -> None:
        self.path, self.layout, self.number = path, layout, number
        self.notes = [*layout.notes, *layout.damage]
        self.damage: list[Damage] = []
        # The links of a chained file that have titles of their own.
        self.chapters: list[Chapter] = []
        self._clock = Clock(self.notes, self.damage)
        self._open_part = ExitStack()
        self._changes = 0

    def __enter__(self) -> "Track":
        changing = changing_track(self.path, self.layout.parts[0], self.number)
        if changing:
            self.layout = replace(self.layout, parts=changing.parts)
        self._open(self.layout.parts[0])
        # How many tracks the file has.
        self.count = changing.tracks if changing else len(self.opened.container.streams.audio)
        self._origin = changing.origin if changing else facts.origin_of(self.opened)
        codec = self.opened.stream.codec_context.codec
        self.digest = SoundDigest(is_lossless=codec.lossless and not codec.lossy)
        return self

    def __exit__(self, *_: object) -> None:
        self._open_part.close()

    def move_before(self, second: int) -> Fraction:
        """Let `frames` start shortly before a time, if that is possible. Gives where it starts."""
        if second <= RUN_UP or len(self.layout.parts) > 1 or not can_seek(self.opened):
            return Fraction(0)
        seconds = moved_before(self.opened, second)
        if seconds is None:
            self._open(self.layout.parts[0])
            return Fraction(0)
        self._clock.seconds, self._origin = float(seconds), None
        return seconds

    def frames(self) -> Iterator[av.AudioFrame]:
        """Every frame on the player's clock. Raises InputError if a part cannot be read at all."""
        clock = self._clock
        waiting = list(reversed(self.layout.parts[1:]))
        origin = self._origin
        is_chained = bool(waiting) and self.opened.form == "ogg"
        # When the open part begins.
        start = 0.0
        while True:
            part = self.opened.part
            if is_chained and (creation := link_creation(self.opened)):
                self.chapters.append(Chapter(Fraction(start).limit_denominator(), None, creation))
            packets = Packets(self.opened, self.digest)
            frames = clock.laid_out(packets, origin if packets.is_stamped else None)
            yield from map(_without_time_base, frames) if start else frames
            other = packets.other_codec
            if packets.next_file is not None:
                rest = part.content.part(packets.next_file)
                waiting.append(replace(part, content=rest, form=other and other.form))
            elif other:
                raise self._unreadable(f"it is {other.name}, but is declared as {self._codec}")
            else:
                yield from self._ending(packets, start)
            if packets.lost_all and (start or waiting):
                raise self._unreadable("none of it decodes")
            if packets.lost_all:
                raise InputError(self.path, "holds no samples that decode")
            if not waiting:
                break
            codec = self._codec
            try:
                self._open(waiting.pop())
            except InputError as error:
                if other or packets.next_file is None:
                    raise self._unreadable(error.cause) from error
                self._note_end(
                    f"the file ends in bytes that do not decode, at {clock.seconds:.2f} s"
                )
                break
            self._note_change(codec)
            origin = None if part.pid is None else clock.stamp
            start = clock.seconds
        clock.finish()
        self.damage += [Damage(clock.seconds, 0) for _ in self.layout.damage]

    def _open(self, part: Part) -> None:
        self._open_part.close()
        self.opened: Demuxed = self._open_part.enter_context(demuxed(self.path, part, self.number))

    @property
    def _codec(self) -> str:
        """FFmpeg does not reliably tell the layers of MPEG audio apart."""
        return "MPEG audio" if self.opened.codec in ("mp1", "mp2", "mp3") else self.opened.codec

    def _note_change(self, earlier_codec: str) -> None:
        is_change = self._codec != earlier_codec and self._clock.seconds > 0
        if is_change and self._changes < MAX_CHANGE_NOTES:
            self._changes += 1
            self.notes.append(
                f"the codec changes from {earlier_codec} to {self._codec} "
                f"at {self._clock.seconds:.2f} s"
            )

    def _unreadable(self, cause: str) -> InputError:
        place = f"{self._clock.seconds:.2f} s"
        return InputError(self.path, f"its part from {place} on cannot be described: {cause}")

    def _ending(self, packets: Packets, start: float) -> Iterator[av.AudioFrame]:
        """Note it if a part that began at `start` ends badly. Gives the silence for a last loss."""
        seconds = self._clock.seconds
        is_flac = self.opened.form == "flac"
        # FLAC states a count of samples, which holds whatever its stamps do.
        is_known = is_flac or not self._clock.has_jumped
        promised = facts.promised_seconds(self.opened) if is_known else None
        tolerance = FLAC_TOLERANCE if is_flac else LENGTH_TOLERANCE
        missing = 0.0 if promised is None else start + promised - seconds
        # The packets at a cut are part of that fault, and not one of their own.
        if packets.cut_off or missing - (packets.last_loss or 0) > tolerance:
            of = f" of {seconds + missing:.2f} s" if missing > tolerance else ""
            fault = "cut off (truncated)" if packets.cut_off else "cut off (truncated) or damaged"
            self._note_end(f"the file is {fault}: only {seconds:.2f} s{of} could be decoded")
        elif packets.last_loss is not None and packets.may_end_in_junk:
            self._note_end(
                f"the file is cut off or ends in bytes that do not decode, at {seconds:.2f} s"
            )
        elif packets.last_loss is not None:
            yield from self._clock.ended_by_loss(packets.last_loss)

    def _note_end(self, note: str) -> None:
        self.notes.append(note)
        self.damage.append(Damage(self._clock.seconds, 0))


def _without_time_base(frame: av.AudioFrame) -> av.AudioFrame:
    """PyAV will not join frames whose time bases differ, as those of two parts may."""
    frame.time_base = _NO_TIME_BASE
    return frame
