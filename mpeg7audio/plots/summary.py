"""What a description holds, as small tables of text for the terminal, the page and notebooks."""

import os
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import blocks
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.media import Media
from mpeg7audio.description.series import Series
from mpeg7audio.plots.panels import extent, shortened, title
from mpeg7audio.plots.segment_panels import segment_name
from mpeg7audio.plots.series_panels import LISTED_VALUES
from mpeg7audio.tables.records import metadata, sound_models
from mpeg7audio.text import clock

CELL_LENGTH = 300

_IDENTIFYING = ("identifier", "rights")
_UNITS = {"file_size": "bytes", "bit_rate": "b/s", "sample_rate": "Hz", "bit_depth": "bits"}
_NAMES = {"uri": "Locator", "time_reference": "Time code (s)"}


class Row(NamedTuple):
    """Cells, and the time in the recording that they are about."""

    cells: Sequence[str]
    time: float | None = None


class Table(NamedTuple):
    """A table without a header lists names and values."""

    title: str
    header: tuple[str, ...]
    rows: list[Row]
    # How many more rows there were than fit.
    omitted: int = 0


def table(name: str, header: tuple[str, ...], rows: Iterable[Row], most: int) -> Table:
    """Up to `most` rows of printable text, without the columns that are empty throughout."""
    remaining = iter(rows)
    kept = list(islice(remaining, most))
    used = [at for at in range(len(header) or 2) if any(row.cells[at] for row in kept)]
    return Table(
        name,
        tuple(header[at] for at in used if header),
        [Row([shortened(row.cells[at], CELL_LENGTH) for at in used], row.time) for row in kept],
        sum(1 for _ in remaining),
    )


def heading(description: Description) -> str:
    """The recording's title, or else its file's name."""
    named = description.creation and description.creation.title.strip()
    return shortened(named or os.path.basename(description.source or "") or "Description", 120)


def gist(description: Description) -> str:
    """The recording in one sentence, if anything is known of it."""
    media = description.media or Media()
    parts = []
    if description.duration:
        parts.append(f"{clock(float(description.duration))} long")
    if media.file_format:
        parts.append(shortened(media.file_format, 20).upper())
    if media.sample_rate:
        parts.append(f"{media.sample_rate / 1000:g} kHz")
    if media.channels:
        parts.append("1 channel" if media.channels == 1 else f"{media.channels} channels")
    return f"{', '.join(parts)}." if parts else ""


def summary(description: Description, most: int) -> list[Table]:
    """The tables that have something to say, of up to `most` rows where a list can be long."""
    segments = ("Start", "End", "Label", "Confidence", "Division", "Holds", "Notes")
    faults = ("Start", "End", "Fault", "Channel", "Relevance", "Comment")
    tables = (
        table("Recording", (), _recording(description), 50),
        table(
            "Identifiers and rights",
            ("Segment", "Kind", "Text"),
            _identifiers(description),
            max(most, 50),
        ),
        table("Series", ("Name", "Size", "Step", "Bands", "Range"), _series(description), 50),
        values_table(description, max(most, 50)),
        table(
            "Classes",
            ("Label", "States", "Over", "Basis", "Bands"),
            _classes(description),
            max(most, 100),
        ),
        table("Segments", segments, _segments(description), most),
        table("Faults in the signal", faults, _faults(description), most),
        table("How it was made", (), _making(description), 50),
    )
    return [each for each in tables if each.rows]


def _recording(description: Description) -> Iterator[Row]:
    if description.duration is not None:
        yield Row(("Duration", clock(float(description.duration))))
    for group, field, text in metadata(description):
        if group in _IDENTIFYING:
            continue
        shown = f"{float(text):,.12g} {_UNITS[field]}" if field in _UNITS else text
        yield Row((_NAMES.get(field) or title(field), "yes" if field == "has_video" else shown))
    for note in description.annotations:
        sure = "" if note.confidence is None else f" (confidence {note.confidence:.2f})"
        yield Row(("Label" if note.keyword else "Annotation", note.text + sure))


def _identifiers(description: Description) -> Iterator[Row]:
    for segment in description.walk():
        time = None if segment is description else float(segment.start)
        for group, field, text in metadata(segment):
            # The whole recording's copyright is listed with its title.
            if group in _IDENTIFYING or (field == "rights" and time is not None):
                yield Row(("" if time is None else clock(time), field, text), time)


def _making(description: Description) -> Iterator[Row]:
    yield Row(("Schema", str(description.schema_version)))
    if description.tool:
        yield Row(("Tool", description.tool))
    models = ((model.settings, model.notes) for model in description.models)
    for settings, notes in ((description.settings, description.notes), *models):
        if settings:
            yield Row(("Settings", ", ".join(f"{name} {settings[name]}" for name in settings)))
        yield from (Row(("Note", note)) for note in notes)
    for model in description.models:
        if sizes := [f"{name} {_size(each.shape)}" for name, each in model.parameters.items()]:
            yield Row(("Other matrices", ", ".join(sizes)))
    yield from (Row(("On reading", note)) for note in description.corrections)


def _with_unit(text: str, series: Series) -> str:
    return f"{text} {series.unit}" if series.unit not in ("", "power", "state") else text


def _range(series: Series) -> str:
    known = (block for block in blocks(series.values) if np.isfinite(block).any())
    ends = np.array([extent(block) for block in known])
    return _with_unit("{:.4g} to {:.4g}".format(*extent(ends)), series) if ends.size else ""


def _series(description: Description) -> Iterator[Row]:
    for key, series in description.descriptors.items():
        if series.hop is None and series.kind.shape != "matrix":
            continue
        shape = next(iter(series.fields.values())).shape
        fields = "" if list(series.fields) == ["raw"] else f" ({', '.join(series.fields)})"
        yield Row((key, _size(shape) + fields, _spacing(series), _bands(series), _range(series)))


def _spacing(series: Series) -> str:
    if series.hop is None:
        return ""
    return "varies" if series.step is None else _step(series.step)


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))


def _step(step: Fraction) -> str:
    return f"{float(step):g} s" if step >= 1 else f"{float(1000 * step):g} ms"


def _bands(series: Series) -> str:
    if (bands := series.bands) is None:
        return ""
    return f"{bands.lo_edge:.5g}-{bands.hi_edge:.5g} Hz by {bands.resolution} octave"


def values_table(description: Description, most: int) -> Table:
    """Descriptors that have one value, or one for each channel, for a whole segment."""

    def rows() -> Iterator[Row]:
        for segment in description.walk():
            for key, series in segment.descriptors.items():
                if series.hop is None and series.kind.shape != "matrix":
                    values = series.values.ravel()
                    listed = ", ".join(f"{value:.5g}" for value in values[:LISTED_VALUES])
                    if len(values) > LISTED_VALUES:
                        listed += ", …"
                    text = _with_unit(listed, series)
                    time = None if segment is description else float(segment.start)
                    yield Row(("" if time is None else clock(time), key, text), time)

    return table("Single values", ("Segment", "Name", "Value"), rows(), most)


def _classes(description: Description) -> Iterator[Row]:
    for _, each in sound_models(description):
        over = f"{each.observed.kind} every {_step(each.observed.hop)}"
        basis = (_size(each.basis.values.shape), _bands(each.basis)) if each.basis else ("", "")
        yield Row((each.label, str(each.states), over, *basis))


def _times(start: Fraction, duration: Fraction | None) -> tuple[str, str]:
    return clock(float(start)), "" if duration is None else clock(float(start + duration))


def _segments(description: Description) -> Iterator[Row]:
    for segment in islice(description.walk(), 1, None):
        name = segment_name(segment)
        notes = "; ".join(note.text for note in segment.annotations if note.text != name)
        what = name, _confidence(segment), segment.criteria or "", ", ".join(segment), notes
        yield Row((*_times(segment.start, segment.duration), *what), float(segment.start))


def _confidence(segment: Segment) -> str:
    stated = (note.confidence for note in segment.annotations if note.confidence is not None)
    confidence = next(stated, segment.silence and segment.silence.confidence)
    return "" if confidence is None else f"{confidence:.2f}"


def _faults(description: Description) -> Iterator[Row]:
    for event in (event for segment in description.walk() for event in segment.events):
        comment = "" if event.comment == event.error_class else event.comment
        what = event.error_class, str(event.channel), str(event.relevance or ""), comment
        yield Row((*_times(event.start, event.duration), *what), float(event.start))


def omission(omitted: int) -> str:
    """What to say under a table that was cut short."""
    return f"and {omitted:,} more"


def as_lines(each: Table) -> Iterator[str]:
    """A table's rows in aligned columns."""
    rows = [*filter(None, [each.header]), *(row.cells for row in each.rows)]
    widths = [min(max(map(len, column)), 44) for column in zip(*rows, strict=True)]
    for cells in rows:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
    if each.omitted:
        yield omission(each.omitted)


def summary_text(description: Description) -> str:
    """The summary for a terminal."""
    lines = [heading(description)]
    for each in summary(description, most=20):
        lines += ["", each.title, *(f"  {line}" for line in as_lines(each))]
    return "\n".join(lines)
