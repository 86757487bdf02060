"""What a description holds, as small tables of text for the terminal, the page and notebooks."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from mpeg7audio.description.arrays import blocks
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.media import Media
from mpeg7audio.description.series import Series
from mpeg7audio.plots.fields import TAG, field_texts, shown_metadata
from mpeg7audio.plots.lanes import (
    confidence_of,
    fault_lanes,
    own_comment,
    parts,
    segment_name,
    span_of,
    track_name,
)
from mpeg7audio.plots.panels import extent
from mpeg7audio.plots.series_panels import LISTED_VALUES
from mpeg7audio.plots.sharing import fair_sample
from mpeg7audio.plots.tables import Row, Table, as_lines, table
from mpeg7audio.plots.wording import number_text, shortened
from mpeg7audio.tables.records import sound_models
from mpeg7audio.text import clock

HEADING_LENGTH = 120
TAGS_TITLE = "Other tags"
# Only the lists of segments and faults are ever cut shorter than this.
LEAST_ROWS = 100

_IDENTIFYING = ("identifier", "rights")

# What to call a descriptor, given its key. A terminal keeps the key, which is what `-d` takes.
Naming = Callable[[str], str]


def heading(description: Description) -> str:
    """The recording's title, or else its file's name."""
    named = description.creation and description.creation.title.strip()
    return shortened(
        named or os.path.basename(description.source or "") or "Description", HEADING_LENGTH
    )


def gist(description: Description) -> str:
    """The recording in one sentence, if anything is known of it."""
    media = description.media or Media()
    facts = []
    if description.duration:
        facts.append(f"{clock(float(description.duration))} long")
    if media.file_format:
        facts.append(shortened(media.file_format, 20).upper())
    if media.sample_rate:
        facts.append(f"{media.sample_rate / 1000:g} kHz")
    if media.channels:
        facts.append("1 channel" if media.channels == 1 else f"{media.channels} channels")
    return f"{', '.join(facts)}." if facts else ""


def summary(description: Description, most: int) -> list[Table]:
    """The tables that have something to say, of up to `most` rows where a list can be long."""
    segments = ("Start", "End", "Label", "Confidence", "Division", "Holds", "Notes")
    tables = (
        *catalogue_tables(description, max(most, LEAST_ROWS)),
        *measure_tables(description, max(most, LEAST_ROWS)),
        table("Segments", segments, _segments(description), most),
        table("Faults of each kind", (), _fault_counts(description), LEAST_ROWS),
        _faults_table(description, most),
        making_table(description, LEAST_ROWS),
    )
    return [each for each in tables if each.rows]


def catalogue_tables(description: Description, most: int) -> list[Table]:
    """What the recording is, and whose."""
    identifiers = _identifiers(description)
    tags = (Row((name, text)) for group, name, text in shown_metadata(description) if group == TAG)
    return [
        table("Recording", (), _recording(description), most),
        table("Identifiers and rights", ("Segment", "Kind", "Text"), identifiers, most),
        table(TAGS_TITLE, (), tags, most),
    ]


def measure_tables(description: Description, most: int, name: Naming = str) -> list[Table]:
    """What was measured or learnt."""
    series = _series(description, name)
    return [
        table("Series", ("Name", "Size", "Step", "Bands", "Range"), series, most),
        values_table(description, most, name),
        table(
            "Classes", ("Label", "States", "Over", "Basis", "Bands"), _classes(description), most
        ),
    ]


def making_table(description: Description, most: int) -> Table:
    """The tool, its settings and its notes."""
    return table("How it was made", (), _making(description), most)


def _recording(description: Description) -> Iterator[Row]:
    """The values of a field that has several, such as the keywords, share one row."""
    if description.duration is not None:
        yield Row(("Duration", clock(float(description.duration))))
    values = defaultdict(list)
    for group, field, text in shown_metadata(description):
        if group not in (*_IDENTIFYING, TAG):
            name, value = field_texts(field, text)
            values[name].append(value)
    yield from (Row((name, "; ".join(texts))) for name, texts in values.items())
    for note in description.annotations:
        sure = "" if note.confidence is None else f" (confidence {note.confidence:.2f})"
        yield Row(("Label" if note.keyword else "Annotation", note.text + sure))


def _places(description: Description) -> Iterator[tuple[Segment, str, float | None]]:
    """Each segment, with how to refer to it and its time. The whole recording needs neither."""
    for segment, depth, track in parts(description):
        start, _ = span_of(segment)
        if not depth or (track and not start):
            yield segment, track_name(track), None
        elif start is None:
            yield segment, segment_name(segment), None
        else:
            yield segment, f"{clock(start)} {track_name(track)}".strip(), start


def _identifiers(description: Description) -> Iterator[Row]:
    for segment, place, time in _places(description):
        for group, field, text in shown_metadata(segment):
            # The whole recording's copyright is listed with its title.
            if group in _IDENTIFYING or (field == "rights" and segment is not description):
                yield Row((place, field, text), time)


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


def _series(description: Description, name: Naming) -> Iterator[Row]:
    for key, series in description.descriptors.items():
        if series.hop is None and series.kind.shape != "matrix":
            continue
        shape = next(iter(series.fields.values())).shape
        fields = "" if list(series.fields) == ["raw"] else f" ({', '.join(series.fields)})"
        size = _size(shape) + fields
        yield Row((name(key), size, _spacing(series), _bands(series), _range(series)))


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


def values_table(description: Description, most: int, name: Naming = str) -> Table:
    """Descriptors that have one value, or one for each channel, for a whole segment."""
    rows = (
        Row((place, name(key), _listed(series)), time)
        for segment, place, time in _places(description)
        for key, series in segment.descriptors.items()
        if series.hop is None and series.kind.shape != "matrix"
    )
    return table("Single values", ("Segment", "Name", "Value"), rows, most)


def _listed(series: Series) -> str:
    values = series.values.ravel()
    listed = ", ".join(map(number_text, values[:LISTED_VALUES].tolist()))
    if len(values) > LISTED_VALUES:
        listed += ", …"
    return listed if np.isnan(values).all() else _with_unit(listed, series)


def _classes(description: Description) -> Iterator[Row]:
    for _, each in sound_models(description):
        over = f"{each.observed.kind} every {_step(each.observed.hop)}"
        basis = (_size(each.basis.values.shape), _bands(each.basis)) if each.basis else ("", "")
        yield Row((each.label, str(each.states), over, *basis))


def _clocks(*times: float | None) -> Iterator[str]:
    return ("" if time is None else clock(time) for time in times)


def _segments(description: Description) -> Iterator[Row]:
    for segment in islice(description.walk(), 1, None):
        name, confidence = segment_name(segment), confidence_of(segment)
        notes = "; ".join(note.text for note in segment.annotations if note.text != name)
        sure = "" if confidence is None else f"{confidence:.2f}"
        times = _clocks(*span_of(segment))
        yield Row((*times, name, sure, segment.criteria or "", ", ".join(segment), notes))


def _fault_counts(description: Description) -> Iterator[Row]:
    for name, events, unlisted, _ in fault_lanes(description):
        count = f"{len(events):,}"
        if unlisted:
            count += f", and about {unlisted.number:,} more after {clock(unlisted.since)}"
        yield Row((name, count))


def _faults_table(description: Description, most: int) -> Table:
    """Each kind has its share of the rows."""
    faults = [(lane.name, event) for lane in fault_lanes(description) for event in lane.events]
    faults.sort(key=lambda fault: fault[1].start)
    rows = []
    for name, event in fair_sample(faults, lambda fault: fault[0], most):
        times = _clocks(*span_of(event))
        relevance = str(event.relevance or "")
        rows.append(Row((*times, name, str(event.channel), relevance, own_comment(event))))
    header = ("Start", "End", "Fault", "Channel", "Relevance", "Comment")
    kept = table("Faults in the signal", header, rows, most)
    return kept._replace(omitted=len(faults) - len(rows))


def summary_text(description: Description) -> str:
    """The summary for a terminal."""
    lines = [heading(description)]
    for each in summary(description, most=20):
        lines += ["", each.title, *(f"  {line}" for line in as_lines(each.abridged()))]
    return "\n".join(lines)
