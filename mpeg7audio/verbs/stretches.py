"""The labelled stretches of a recording, from a file beside it or from its description."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from mpeg7audio.annotation.timed_text import read_timed_text
from mpeg7audio.batch.inputs import Input
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.tracks import TRACKS
from mpeg7audio.document.names import is_document, without_document_suffix
from mpeg7audio.recognition.examples import BACKGROUND, Example, Span

# Labels lie beside NAME.wav under NAME or NAME.wav, with one of these. `segment` writes two.
SUFFIXES = (".txt", ".labels.txt", ".vtt", ".srt", ".timeline.xml")
# Among at least this many stretches, labels that mostly occur once are words that were said.
FEWEST_IN_TRANSCRIPT = 20


def labels_beside(path: str) -> str | None:
    """The file of labels that is named after a recording or its description, if there is one."""
    recording = without_document_suffix(path) if is_document(path) else path
    stems = (recording, os.path.splitext(recording)[0])
    names = (stem + suffix for stem in stems for suffix in SUFFIXES)
    return next((name for name in names if name != path and os.path.isfile(name)), None)


def stretches_in(path: str, recording: str) -> list[tuple[Span, str]]:
    """The stretches and their labels in timed text or a description. Raises InputError."""
    if is_document(path):
        from mpeg7audio.verbs.read import read_document

        return list(_labelled(read_document(path).segments))
    return list(_labelled(read_timed_text(path, recording)))


def stretches_of(source: Input) -> tuple[list[tuple[Span, str]], str | None]:
    """A sound's stretches, and the other file that they are from, if any. Raises InputError."""
    if isinstance(source.held, Description):
        return list(_labelled(source.held.segments)), None
    if source.held is not None:
        return [], None
    if beside := labels_beside(source.path):
        return stretches_in(beside, source.path), beside
    for path in filter(is_document, (source.path, *source.companions)):
        if found := stretches_in(path, source.path):
            return found, None
    return [], None


def _labelled(segments: Sequence[Segment]) -> Iterator[tuple[Span, str]]:
    """The finest labelled segments. Points in time hold no sound to learn from."""
    for part in segments:
        if part.criteria == TRACKS:
            continue
        inner = list(_labelled(part.segments))
        text = part.label or next((note.text for note in part.annotations), "")
        if inner:
            yield from inner
        elif text.strip() and part.is_timed and part.duration and not part.silence:
            yield Span(part.start, part.end), text


def is_transcript(examples: Sequence[Example]) -> bool:
    """Whether the labels of stretches are what was said, and no names of classes."""
    counts = Counter(example.label for example in examples if example.span)
    single = sum(count == 1 for count in counts.values())
    return counts.total() >= FEWEST_IN_TRANSCRIPT and single > counts.total() / 2


def unlabelled(examples: Sequence[Example]) -> Iterator[Example]:
    """The time around each recording's stretches. A gap shares the fold of the stretch before."""
    by_recording = sorted(
        examples, key=lambda each: (each.name, (each.span and each.span.start) or 0)
    )
    whole = {example.name for example in examples if example.span is None}
    for name, grouped in groupby(by_recording, key=lambda each: each.name):
        if name in whole:
            continue
        own = list(grouped)
        reached: Fraction | None = Fraction(0)
        before = own[0]
        for example in own:
            assert example.span
            start, end = example.span
            if reached is not None and start > reached:
                yield _gap(before, Span(reached, start))
            reached = None if reached is None or end is None else max(reached, end)
            before = example
        if reached is not None:
            yield _gap(before, Span(reached, None))


def _gap(neighbour: Example, span: Span) -> Example:
    return replace(neighbour, label=BACKGROUND, span=span, is_labelled=False)
