"""A Melody as notes."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import zip_longest

from mpeg7audio.description.contents import Note
from mpeg7audio.document.tree import (
    Document,
    Element,
    children,
    find,
    find_all,
    number_in,
    text_at,
    type_name,
)

MELODY_TYPES = ("MelodyType", "MelodySequenceType", "MelodyContourType")

_NAMES = "C C# D D# E F F# G G# A A# B".split()
_ACCIDENTALS = {"doubleFlat": -2, "flat": -1, "sharp": 1, "doubleSharp": 2}
_STEPS = {-2: "far down", -1: "down", 0: "same", 1: "up", 2: "far up"}
# Pitches are MIDI numbers. One far outside that range has no name or frequency.
_A4, _A4_HZ, _WIDEST = 69, 440.0, 200
# The first note's length is relative to a quarter note at 120 beats a minute.
_QUARTER_NOTE_SECONDS = 0.5
# A note of 2 to this power seconds, or of its inverse, is no note.
_ABSURD_LENGTH = 30
_MICROSECONDS = 10**6


def read_melody(document: Document, tool: Element, start: Fraction | None) -> Iterator[Note]:
    """The notes of a tool of MELODY_TYPES, whose segment begins at `start`."""
    kind = type_name(tool)
    for contour in [tool] if kind == "MelodyContourType" else children(tool, "MelodyContour"):
        yield from _contour(document, contour)
    for sequence in [tool] if kind == "MelodySequenceType" else children(tool, "MelodySequence"):
        yield from _sequence(document, sequence, start)
        # Nothing says how long a sequence's last note is, and so when the next sequence begins.
        start = None


def _contour(document: Document, contour: Element) -> Iterator[Note]:
    steps, beats = (_whole_numbers(document, find(contour, name)) for name in ("Contour", "Beat"))
    # The first note has no step, unless the producer gave every note one.
    first = [None] if len(steps) != len(beats) else []
    for step, beat in zip_longest([*first, *steps], beats):
        name = "first" if step is None else _STEPS.get(step, f"{step:+d}")
        yield Note(name, contour=step, beat=beat)


def _whole_numbers(document: Document, element: Element | None) -> list[int]:
    numbers = None if element is None else document.numbers(element)
    if numbers is None or numbers.values is None or numbers.unreadable or numbers.non_finite:
        return []
    return [int(value) for value in numbers.values]


def _number(document: Document, parent: Element, path: str) -> float | None:
    element = find(parent, path)
    numbers = None if element is None else document.numbers(element)
    if numbers is None or numbers.count != 1 or numbers.unreadable or numbers.non_finite:
        return None
    return numbers.low


def _sequence(document: Document, sequence: Element, start: Fraction | None) -> Iterator[Note]:
    """Each Note element has the interval to the next note, so there is one note more."""
    # Any further NoteArray is a less likely reading of the same tune.
    array = find(sequence, "NoteArray")
    elements = [] if array is None else find_all(array, "Note")
    first_pitch = _first_pitch(document, sequence)
    semitones: float | None = 0.0
    octaves_of_length: float | None = 0.0
    interval = None
    for element in elements:
        octaves_of_length = _plus(octaves_of_length, _number(document, element, "NoteRelDuration"))
        duration = _seconds(octaves_of_length)
        name, frequency = _pitch(first_pitch, semitones)
        yield Note(name, start, duration, frequency, interval, lyric=text_at(element, "Lyric"))
        start = None if start is None or duration is None else start + duration
        interval = _number(document, element, "Interval")
        semitones = _plus(semitones, interval)
    name, frequency = _pitch(first_pitch, semitones)
    yield Note(name, start, None, frequency, interval)


def _plus(total: float | None, step: float | None) -> float | None:
    return None if total is None or step is None else total + step


def _seconds(octaves_of_length: float | None) -> Fraction | None:
    if octaves_of_length is None or not abs(octaves_of_length) < _ABSURD_LENGTH:
        return None
    seconds = _QUARTER_NOTE_SECONDS * 2**octaves_of_length
    return Fraction(round(seconds * _MICROSECONDS), _MICROSECONDS)


def _first_pitch(document: Document, sequence: Element) -> float | None:
    hertz = _number(document, sequence, "StartingNote/StartingFrequency")
    if hertz and hertz > 0:
        return _A4 + 12 * (math.log2(hertz) - math.log2(_A4_HZ))
    pitch = find(sequence, "StartingNote/StartingPitch")
    if pitch is None:
        return None
    letter, octave = text_at(pitch, "PitchNote"), number_in(pitch, "height")
    if letter not in _NAMES or octave is None:
        return None
    return 12 * (octave + 1) + _NAMES.index(letter) + _ACCIDENTALS.get(pitch.get("accidental"), 0)


def _pitch(first: float | None, semitones: float | None) -> tuple[str, float | None]:
    """A note's name and frequency."""
    if semitones is None:
        return "?", None
    if first is None or not abs(first + semitones) < _WIDEST:
        return f"{semitones:+g}", None
    octave, degree = divmod(round(first + semitones), 12)
    return f"{_NAMES[degree]}{octave - 1}", _A4_HZ * 2 ** ((first + semitones - _A4) / 12)
