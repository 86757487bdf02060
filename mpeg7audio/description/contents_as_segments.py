"""Words, notes and text on screen in the form of segments and annotations, for display."""

from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from mpeg7audio.description.contents import Note, Word
from mpeg7audio.description.description import Annotation, Segment

AnySegment = TypeVar("AnySegment", bound=Segment)


def with_contents(segment: AnySegment) -> AnySegment:
    """A copy in which they are parts, with the criteria `transcript` and `melody`."""
    if not any(each.words or each.melody or each.shown_text for each in segment.walk()):
        return segment
    parts = [
        *map(_with_shown_text, map(with_contents, segment.segments)),
        *(_of_word(word, segment.start) for word in segment.words),
        *(_of_note(note, segment.start) for note in segment.melody),
    ]
    return replace(segment, segments=tuple(parts))


def _with_shown_text(part: Segment) -> Segment:
    return part.with_annotations(Annotation(part.shown_text)) if part.shown_text else part


def _of_word(word: Word, parent_start: Fraction) -> Segment:
    said = [Annotation(word.text, confidence=word.probability)]
    if word.speaker:
        said.append(Annotation(f"Who: {word.speaker}"))
    return _part(word, parent_start, said, "transcript")


def _of_note(note: Note, parent_start: Fraction) -> Segment:
    texts = filter(None, (note.name, note.lyric))
    return _part(note, parent_start, list(map(Annotation, texts)), "melody")


def _part(
    timed: Word | Note, parent_start: Fraction, annotations: list[Annotation], criteria: str
) -> Segment:
    return Segment(
        start=parent_start if timed.start is None else timed.start,
        duration=timed.duration,
        annotations=tuple(annotations),
        criteria=criteria,
        is_timed=timed.start is not None,
    )
