"""What a segment's own XML says beyond its fields: words, notes, text on screen, further tracks.

These can be read but not changed. They are written back as the XML that they came from.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from mpeg7audio.description.media import Media


@dataclass(frozen=True, slots=True)
class Word:
    """One link of a recogniser's lattice. Times are seconds, or None if they are not known."""

    text: str
    start: Fraction | None
    duration: Fraction | None
    probability: float
    speaker: str | None
    # A `word` is on the likeliest path through the lattice, and an `alternative` is not.
    kind: Literal["word", "alternative", "phone"] = "word"


@dataclass(frozen=True, slots=True)
class Note:
    """One note of a melody. Whatever its description leaves open is None."""

    # Such as F#4. Without a first pitch it is the semitones from the first note, such as +7. In a
    # contour it is the step from the note before, such as "up".
    name: str
    start: Fraction | None = None
    duration: Fraction | None = None
    # In Hz.
    frequency: float | None = None
    # From the note before: in semitones, or for a contour from -2 to 2.
    interval: float | None = None
    contour: int | None = None
    # The beat on which it falls, counted from 1.
    beat: int | None = None
    lyric: str | None = None


@dataclass(frozen=True, slots=True)
class Contents:
    """All of those for one segment."""

    lattice: tuple[Word, ...] = ()
    melody: tuple[Note, ...] = ()
    shown_text: str | None = None
    concepts: tuple[str, ...] = ()
    other_tracks: tuple[Media, ...] = ()


NO_CONTENTS = Contents()
