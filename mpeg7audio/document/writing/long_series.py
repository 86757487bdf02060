"""Series that are too long for one list, written a chunk at a time."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from mpeg7audio.description.description import Segment
from mpeg7audio.description.series import Series
from mpeg7audio.document import chunks
from mpeg7audio.document.timing import Span
from mpeg7audio.document.tree import Element
from mpeg7audio.document.writing.descriptors import add_descriptors
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import add
from mpeg7audio.document.writing.times import Times
from mpeg7audio.threads import map_in_threads


def group_end(group: Mapping[str, Series], segment: Segment) -> Fraction:
    """Where the last chunk of a group ends: with the segment, if the series start with it."""
    start = next(iter(group.values())).start
    end = start + max(series.total_samples * (series.hop or 0) for series in group.values())
    if segment.end is None:
        return end
    return max(segment.end if start == segment.start else min(end, segment.end), start)


def rendered_chunks(
    draft: Draft,
    times: Times,
    decomposition: Element,
    group: Mapping[str, Series],
    end: Fraction,
    jobs: int | None,
) -> Iterator[bytes]:
    """The checked text of each chunk. Nothing is done until the rest of the draft is finished."""
    declared = decomposition.nsmap
    missing = "".join(
        f' xmlns:{prefix}="{namespace}"' if prefix else f' xmlns="{namespace}"'
        for prefix, namespace in draft.prefixes.items()
        if declared.get(prefix) != namespace
    )

    def render(chunk: chunks.Chunk) -> bytes:
        start, duration, parts = chunk
        own = Draft(draft.edition, extended=draft.extended)
        unit = add(own.root, "DescriptionUnit", xsi_type="AudioSegmentType")
        element = add(unit, "TemporalDecomposition/AudioSegment")
        if all(_is_last(part, group[key]) for key, part in parts.items()):
            duration = max(end - start, Fraction(0))
        Times(times.time_code, times.start).write(add(element, "MediaTime"), Span(start, duration))
        add_descriptors(own, element, parts)
        (text,) = own.pieces()
        text = text[text.index(b"\n   <AudioSegment>") : text.rindex(b"\n  </Temporal")]
        return text.replace(b">", f"{missing}>".encode(), 1) if missing else text

    yield from map_in_threads(render, chunks.cut(group), jobs)


def _is_last(part: Series, whole: Series) -> bool:
    return part.start - whole.start == (whole.elements - part.elements) * (whole.step or 0)
