"""A file's chapters, tracks, regions and cue points as segments."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from mpeg7audio.audio.stream import Chapter
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.excerpts import clipped_to
from mpeg7audio.description.time_range import TimeRange

CHAPTERS = "chapters"
MOST_NOTES = 100


def with_chapters(
    description: Description, chapters: list[Chapter], time_range: TimeRange | None
) -> Description:
    """Chapters come before the other segments. One that starts past the end gets a note."""
    if not chapters:
        return description
    duration = description.end or Fraction(0)
    segments = chapter_segments(chapters, duration, CHAPTERS)
    if time_range:
        return replace(
            description, segments=(*clipped_to(segments, time_range), *description.segments)
        )
    late = [chapter for chapter in chapters if chapter.start > duration]
    notes = [
        f"the cue at {float(start):.2f} s lies past the end of the sound"
        + (f": {creation.title}" if creation and creation.title else "")
        for start, _, creation in late[:MOST_NOTES]
    ]
    return replace(
        description,
        segments=(*segments, *description.segments),
        notes=(*description.notes, *notes),
    )


def chapter_segments(
    chapters: list[Chapter], duration: Fraction | None, criteria: str
) -> list[Segment]:
    """Chapters in their order, as far as they lie within the recording."""
    starts = sorted({chapter.start for chapter in chapters if chapter.end is None})
    next_starts = dict(pairwise(starts))
    segments = []
    for start, stated_end, creation in sorted(chapters, key=lambda chapter: chapter.start):
        if duration is not None and start > duration:
            break
        end = next_starts.get(start) if stated_end is None else stated_end
        if duration is not None:
            end = duration if end is None else min(end, duration)
        length = None if end is None else end - start
        segments.append(Segment(start, length, criteria=criteria, creation=creation))
    return segments
