"""Decoded sound on the player's clock, whose time 0 is the start of the container.

Sound that starts late, holes in the time stamps and packets that do not decode are filled with
digital silence. A jump backwards, or one too long to be a hole, is a discontinuity and is not.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import av

from mpeg7audio.audio.frames import silence_like
from mpeg7audio.audio.stream import Damage

# In seconds. Stamps are rounded, and Vorbis's are off by a part of a frame. The usual codecs'
# packets last 20 ms or more, so the loss of one shows as a larger step.
STEP = 0.015
# Stamps from another clock than the samples' drift away from them, and are followed from here.
DRIFT = 0.045
# A step counts only if the stamps keep to it for so long, since a single one may be wrong.
LASTING, MOST_AHEAD = 0.5, 200
# With no later stamp to bear it out, a step must be this large.
LONE_STEP = 0.1
LONGEST_HOLE = 600
# A small file cannot claim endless silence: all of it may outlast the sound by only this much.
MOST_SILENCE = 3600
# Codecs delay their sound by up to this much, which is filled but is not worth a note.
USUAL_DELAY = 0.1
MOST_NOTES = 100
# How quickly the usual lead of the stamps follows each frame's.
_SMOOTHING = 0.05
_JITTER_MARGIN = 3


class Lost(NamedTuple):
    """Sound that did not decode. Its length is a guess, for when no stamp gives it."""

    seconds: float


# A frame with its time stamp in seconds, if it has one.
Stamped = tuple[av.AudioFrame, float | None]


class Clock:
    """Lays out the frames of one track, and adds what it finds to `notes` and `damage`."""

    def __init__(self, notes: list[str], damage: list[Damage]) -> None:
        self.notes, self.damage = notes, damage
        self.seconds = 0.0
        # Whether the stamps have jumped, so that a stated length says nothing.
        self.has_jumped = False
        self._silence = self._drift = 0.0
        self._noted = 0
        self._last: av.AudioFrame | None = None
        # The stamp of time 0, and how far the stamps have lately been ahead of the samples.
        self._zero: float | None = None
        self._lead = 0.0

    @property
    def stamp(self) -> float | None:
        """The time stamp of the present time, if there have been any."""
        return None if self._zero is None else self._zero + self.seconds

    def laid_out(
        self, items: Iterable[Stamped | Lost], origin: float | None
    ) -> Iterator[av.AudioFrame]:
        """The frames, with silence where it is due. `origin` is the stamp of the present time.

        Without an origin, the first frame follows whatever came before it.
        """
        self._zero, self._lead = None if origin is None else origin - self.seconds, 0.0
        source = iter(items)
        ahead: deque[Stamped | Lost] = deque()
        lost: float | None = None
        frame = None
        while item := ahead.popleft() if ahead else next(source, None):
            if isinstance(item, Lost):
                lost = (lost or 0) + item.seconds
                continue
            frame, stamp = item
            if stamp is not None and self._zero is not None:
                lead = stamp - self._zero - self.seconds
                if lost is None and abs(lead - self._lead) < STEP and abs(lead) < DRIFT:
                    self._lead += _SMOOTHING * (lead - self._lead)
                else:
                    _look_ahead(ahead, source)
                    yield from self._follow(frame, self._leads([item, *ahead]), lost)
            elif lost is not None:
                yield from self._fill_loss(frame, lost)
            if stamp is not None and self._zero is None:
                self._zero = stamp - self.seconds
            lost = None
            self.seconds += frame.samples / frame.sample_rate
            yield frame
        self._last = frame or self._last

    def ended_by_loss(self, seconds: float) -> Iterator[av.AudioFrame]:
        """The silence for packets after the last frame."""
        if self._last is not None:
            yield from self._fill_loss(self._last, seconds)

    def finish(self) -> None:
        """Add the notes that sum up."""
        if self._noted > MOST_NOTES:
            self.notes.append(
                f"{self._noted - MOST_NOTES:,} more holes and jumps are not listed; "
                f"{self._silence:.2f} s are filled with silence in all"
            )
        if self._drift > 0:
            self.notes.append(
                f"the time stamps run faster than the samples; {self._drift:.2f} s of silence "
                "are spread over the recording to keep up"
            )
        elif self._drift < -USUAL_DELAY:
            self.notes.append(
                f"the time stamps run slower than the samples, by {-self._drift:.2f} s in all"
            )

    def _leads(self, items: list[Stamped | Lost]) -> list[float]:
        """How far each stamp would be ahead of its frame's time, if nothing were filled."""
        assert self._zero is not None
        leads, time = [], self._zero + self.seconds
        for item in items:
            if not isinstance(item, Lost):
                frame, stamp = item
                if stamp is not None:
                    leads.append(stamp - time)
                time += frame.samples / frame.sample_rate
        return leads

    def _follow(
        self, frame: av.AudioFrame, leads: list[float], lost: float | None
    ) -> Iterator[av.AudioFrame]:
        """Do what the stamps of a frame and of those after it agree on."""
        # The smallest step that they all share: the median of the lowest, the highest and none.
        lead = sorted([min(leads), self._lead, max(leads)])[1]
        step = lead - self._lead
        # Some recorders stamp each packet with the time at which they happened to get it.
        changes = sorted(abs(later - each) for each, later in pairwise([lead, *leads]))
        least = STEP + _JITTER_MARGIN * changes[(len(changes) - 1) // 2]
        if not self.seconds and lost is None:
            yield from self._start(frame, lead)
        elif step <= -least or (step >= least and not self._can_fill(lead, LONGEST_HOLE)):
            if len(leads) > 1:
                self._jump(lead)
            if lost is not None:
                yield from self._fill_loss(frame, lost)
        elif lost is not None:
            yield from self._fill_loss(frame, max(step, 0))
        elif step >= (least if len(leads) > 1 else LONE_STEP):
            self.damage.append(Damage(self.seconds, lead))
            self._note(
                f"the time stamps have a hole of {lead:.2f} s at {self.seconds:.2f} s; "
                "it is filled with silence"
            )
            yield from self._fill(frame, lead)
            self._lead = 0.0
        elif abs(lead) >= DRIFT + least - STEP and len(leads) > 1:
            self._drift += lead
            if lead > 0 and self._can_fill(lead, LONGEST_HOLE):
                yield from self._fill(frame, lead)
                lead = 0.0
            self._move_zero(lead)
        else:
            self._lead += _SMOOTHING * step

    def _start(self, frame: av.AudioFrame, lead: float) -> Iterator[av.AudioFrame]:
        if lead < STEP:
            self._move_zero(lead)
        elif not self._can_fill(lead, MOST_SILENCE):
            self._jump(lead)
        else:
            if lead > USUAL_DELAY:
                self._note(
                    f"the sound starts at {lead:.2f} s; the time before is filled with silence"
                )
            yield from self._fill(frame, lead)

    def _jump(self, lead: float) -> None:
        self.has_jumped = True
        self._note(
            f"the time stamps jump {'ahead' if lead > 0 else 'back'} by {abs(lead):.2f} s at "
            f"{self.seconds:.2f} s; this discontinuity is not filled, and the times run on"
        )
        self._move_zero(lead)

    def _move_zero(self, lead: float) -> None:
        assert self._zero is not None
        self._zero, self._lead = self._zero + lead, 0.0

    def _fill_loss(self, frame: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
        if seconds < 0.001 or not self._can_fill(seconds, LONGEST_HOLE):
            seconds = 0.0
        self.damage.append(Damage(self.seconds, seconds))
        lost = f"{seconds:.2f} s" if seconds else "some bytes"
        filled = ", and are filled with silence" if seconds else ""
        self._note(f"the file is damaged: {lost} at {self.seconds:.2f} s did not decode{filled}")
        yield from self._fill(frame, seconds)

    def _can_fill(self, seconds: float, longest: float) -> bool:
        sound = self.seconds - self._silence
        return seconds <= longest and self._silence + seconds <= sound + MOST_SILENCE

    def _fill(self, frame: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
        samples = max(round(seconds * frame.sample_rate), 0)
        self.seconds += samples / frame.sample_rate
        self._silence += samples / frame.sample_rate
        return silence_like(frame, samples)

    def _note(self, note: str) -> None:
        self._noted += 1
        if self._noted <= MOST_NOTES:
            self.notes.append(note)


def _look_ahead(ahead: deque[Stamped | Lost], source: Iterator[Stamped | Lost]) -> None:
    """Read on until there is enough to tell a lasting step from a stray stamp."""

    def seconds(item: Stamped | Lost) -> float:
        return 0 if isinstance(item, Lost) else item[0].samples / item[0].sample_rate

    held = sum(map(seconds, ahead))
    while (held < LASTING or len(ahead) < 2) and len(ahead) < MOST_AHEAD:
        item = next(source, None)
        if item is None:
            return
        ahead.append(item)
        held += seconds(item)
