"""A description taken apart into what every export format holds: blocks of numbers, and facts.

Segments are numbered in document order, and the whole recording is segment 0.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import BLOCK_VALUES, Array, rows
from mpeg7audio.description.bands import Bands
from mpeg7audio.description.description import Description, ErrorEvent, Segment
from mpeg7audio.description.media import Creator, Identifier, Tag
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.text import printable

# Times are rounded to nanoseconds, so that equal times are equal in every series.
TIME_DECIMALS = 9

_MOST_IN_A_LINE = 100

SQUARED_FIELDS = ("variance", "covariance", "variance_summed", "max_sq_dist")


@dataclass(frozen=True)
class Block:
    """Consecutive elements of one field of a series. Whatever is unknown is NaN."""

    segment: int
    descriptor: str
    field: str
    unit: str
    # One for each row of `values`, in seconds.
    times: Array
    durations: Array
    # One for each column, in Hz.
    low_hz: Array
    high_hz: Array
    values: Array


class Fact(NamedTuple):
    """Something that is not a series: a label, a fault in the signal, a title, a setting."""

    segment: int
    descriptor: str
    field: str
    time: float | None = None
    duration: float | None = None
    component: int | None = None
    value: float | None = None
    text: str | None = None


def encodable(text: str) -> str:
    """Text that UTF-8 can hold: the undecodable bytes of a file name are spelled out."""
    return re.sub("[\0\ud800-\udfff]", lambda match: printable(match[0]), text)


def column_edges(series: Series, columns: int) -> tuple[Array, Array]:
    """The lower and upper edge of each column. The last band of an envelope has no upper one."""
    return _edges(series.bands, series.kind.bands == "envelope", columns)


@lru_cache(maxsize=64)
def _edges(bands: Bands | None, outer: bool, columns: int) -> tuple[Array, Array]:
    edges = np.full(columns + 1, np.nan)
    outer_bands = 2 if outer else 0
    if bands and bands.count + outer_bands == columns:
        edges = np.round([0, *bands.edges, np.nan] if outer else bands.edges, 4)
    return edges[:-1], edges[1:]


def spans(
    series: Series, columns: int = 1, *, is_timed: bool = True
) -> Iterator[tuple[slice, Array, Array]]:
    """A series over time in blocks: which elements, when each starts, and how long it lasts.

    A block is small enough for the series' own width, and for `columns`. Unless the series'
    segment `is_timed`, the starts are NaN.
    """
    assert series.hop is not None
    widest = max(values[:1].size for values in series.fields.values())
    length = max(BLOCK_VALUES // max(widest, columns), 1)
    hop, start = float(series.hop), float(series.start) if is_timed else np.nan
    # Only a series with several ratios needs a list as long as itself.
    uneven = None if series.step is not None else np.repeat(*np.transpose(series.scaling))
    ratio = series.scaling[0].ratio if series.scaling else 1
    done = 0.0
    for first in range(0, series.elements, length):
        chosen = slice(first, min(first + length, series.elements))
        ratios = np.full(chosen.stop - first, ratio) if uneven is None else uneven[chosen]
        ratios = ratios.astype(float)
        ends = done + np.cumsum(ratios)
        starts, done = ends - ratios, ends[-1]
        times, durations = start + starts * hop, np.clip(series.total_samples - starts, 0, ratios)
        yield chosen, times.round(TIME_DECIMALS), (durations * hop).round(TIME_DECIMALS)


def series_blocks(key: str, series: Series, number: int, segment: Segment) -> Iterator[Block]:
    """Each field in turn. A matrix gives a field for each of its functions or rows."""
    for field, values in series.fields.items():
        unit = "" if field == "weight" else series.unit
        if unit and field in SQUARED_FIELDS:
            unit += " squared"
        for suffix, times, durations, part in _parts(series, values, segment):
            low, high = column_edges(series, part.shape[1])
            name = "function" if series.kind.shape == "matrix" and field == "raw" else field
            if part.size:
                yield Block(
                    segment=number,
                    descriptor=key,
                    field=name + suffix,
                    unit=unit,
                    times=times,
                    durations=durations,
                    low_hz=low,
                    high_hz=high,
                    values=part,
                )


def _parts(
    series: Series, values: Array, segment: Segment
) -> Iterator[tuple[str, Array, Array, Array]]:
    if series.hop is None:
        whole = np.array([[_start(segment)], [_seconds(segment.duration)]], float)
        if series.kind.shape == "matrix":
            for index, function in enumerate(values.reshape(len(values), -1).T, 1):
                yield f"_{index}", whole[0], whole[1], function[np.newaxis]
        else:
            yield "", whole[0], whole[1], values.reshape(1, -1)
        return
    for chosen, times, durations in spans(series, is_timed=segment.is_timed):
        part = rows(values, chosen.start, chosen.stop)
        if part.ndim > 2:
            for index in range(part.shape[1]):
                yield f"_{index}", times, durations, part[:, index]
        else:
            yield "", times, durations, part.reshape(len(part), -1)


def blocks(description: Description) -> Iterator[Block]:
    """Every number of every series."""
    for number, segment in enumerate(description.walk()):
        for key, series in segment.descriptors.items():
            yield from series_blocks(key, series, number, segment)
    for name, model in sound_models(description):
        if model.basis:
            yield from series_blocks(name, model.basis, 0, Segment())
    never = np.array([np.nan])
    for name, field, values in model_arrays(description):
        unknown = np.full(values.shape[-1], np.nan)
        for index in np.ndindex(values.shape[:-1]):
            row = "_".join([field, *map(str, index)])
            yield Block(
                segment=0,
                descriptor=name,
                field=row,
                unit="",
                times=never,
                durations=never,
                low_hz=unknown,
                high_hz=unknown,
                values=values[index][np.newaxis],
            )


def sound_models(description: Description) -> Iterator[tuple[str, SoundModel]]:
    """Each class of each model, as class_0, class_1 and so on."""
    classes = (each for model in description.models for each in model.classes)
    return ((f"class_{number}", each) for number, each in enumerate(classes))


def model_arrays(description: Description) -> Iterator[tuple[str, str, Array]]:
    """The numbers of sound models, other than their bases, as (descriptor, field, values)."""
    for name, each in sound_models(description):
        for field in ("initial", "transitions", "means", "precisions"):
            if (values := getattr(each, field)) is not None:
                yield name, field, values
    for number, model in enumerate(description.models):
        for field, values in model.parameters.items():
            yield f"model_{number}", field, np.atleast_1d(values)


def _seconds(time: Fraction | None) -> float | None:
    return None if time is None else round(float(time), TIME_DECIMALS)


def _start(timed: Segment | ErrorEvent) -> float | None:
    return _seconds(timed.start) if timed.is_timed else None


def facts(description: Description) -> Iterator[Fact]:
    """Segments with their labels and metadata, and how the description was made."""
    for number, segment in enumerate(description.walk()):
        span = _start(segment), _seconds(segment.duration)
        yield Fact(number, "segment", "span", *span, text=segment.criteria)
        for note in segment.annotations:
            field = "label" if note.keyword else "annotation"
            yield Fact(number, "segment", field, *span, value=note.confidence, text=note.text)
        if segment.silence:
            yield Fact(number, "segment", "silence", *span, value=segment.silence.confidence)
        if segment.id:
            yield Fact(number, "segment", "id", *span, text=segment.id)
        for group, field, text in _catalogue(segment):
            yield Fact(number, group, field, *span, text=encodable(text))
        yield from _word_facts(number, segment)
        yield from _note_facts(number, segment)
        for event in segment.events:
            fault = Fact(
                segment=number,
                descriptor="error_event",
                field="class",
                time=_start(event),
                duration=_seconds(event.duration),
                component=event.channel,
                value=float(event.relevance),
                text=event.error_class,
            )
            yield fault
            if event.comment:
                yield fault._replace(field="comment", text=event.comment)
    for group, field, text in _making(description):
        yield Fact(0, group, field, text=encodable(text))


def _word_facts(number: int, segment: Segment) -> Iterator[Fact]:
    for place, word in enumerate(segment.lattice):
        span = _seconds(word.start), _seconds(word.duration)
        yield Fact(number, "speech", word.kind, *span, place, word.probability, word.text)
        if word.speaker:
            yield Fact(number, "speech", "speaker", *span, place, text=word.speaker)


def _note_facts(number: int, segment: Segment) -> Iterator[Fact]:
    for place, note in enumerate(segment.melody):
        fact = Fact(number, "melody", "note", _seconds(note.start), _seconds(note.duration), place)
        yield fact._replace(value=note.frequency, text=note.name)
        for field in ("interval", "contour", "beat"):
            if (value := getattr(note, field)) is not None:
                yield fact._replace(field=field, value=float(value))
        if note.lyric:
            yield fact._replace(field="lyric", text=note.lyric)


def _making(description: Description) -> Iterator[tuple[str, str, str]]:
    if description.tool:
        yield "description", "tool", description.tool
    for name, each in sound_models(description):
        yield name, "label", each.label
    for name, value in description.settings.items():
        yield "setting", name, str(value)
    for note in description.notes:
        yield "description", "note", note
    for note in description.corrections:
        yield "description", "correction", note


def metadata(segment: Segment) -> Iterator[tuple[str, str, str]]:
    """What a segment says in words, as (group, field, text). Speech and melody are a line each."""
    yield from _catalogue(segment)
    for group, field, texts in (
        ("speech", "words", [word.text for word in segment.words]),
        ("melody", "melody", [note.name for note in segment.melody]),
    ):
        if texts:
            more = f" and {len(texts) - _MOST_IN_A_LINE} more" if texts[_MOST_IN_A_LINE:] else ""
            separator = ", " if any(" " in text for text in texts) else " "
            yield group, field, separator.join(texts[:_MOST_IN_A_LINE]) + more


def _catalogue(segment: Segment) -> Iterator[tuple[str, str, str]]:
    """A segment's creation, media, contents, identifiers and rights."""
    records = [("creation", "", segment.creation), ("media", "", segment.media)]
    records += [("media", f"#{n}", track) for n, track in enumerate(segment.other_tracks, 2)]
    for group, suffix, known in records:
        for name, value in (vars(known) if known else {}).items():
            field = name + suffix
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, Creator):
                    yield group, each.role or "creator", each.name
                elif isinstance(each, Tag):
                    yield "tag", f"{each.source} {each.name}", each.text
                elif isinstance(each, Identifier):
                    continue
                elif isinstance(each, Fraction | float):
                    yield group, field, f"{float(each):.15g}"
                elif each not in (None, "", False):
                    yield group, field, str(each)
    if segment.shown_text:
        yield "content", "shown_text", segment.shown_text
    for concept in segment.concepts:
        yield "content", "concept", concept
    # The copyright and the licence of `creation` come first, and have had their rows.
    creation = segment.creation
    rights = segment.rights[bool(creation.rights) + bool(creation.licence) if creation else 0 :]
    for group, stated in (("identifier", segment.identifiers), ("rights", rights)):
        for each in stated:
            yield group, f"{each.kind} ({each.type})" if each.type else each.kind, each.text
