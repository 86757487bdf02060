"""A timeline as JSON, or as Audacity labels."""

import json
from typing import Any

from mpeg7audio.description.description import Description, Segment
from mpeg7audio.tables.markers import label_line, markers


def timeline_json(file: str, timeline: Description) -> bytes:
    """One line, with the file and its segments."""
    segments = [_record(part) for part in timeline.segments]
    return f"{json.dumps({'file': file, 'segments': segments})}\n".encode()


def audacity_labels(timeline: Description) -> bytes:
    """A line for each segment: its start, end and label, with tabs between."""
    return b"".join(map(label_line, markers(timeline)))


def _record(part: Segment) -> dict[str, Any]:
    return {
        "start": float(part.start),
        "end": float(part.end or 0),
        "label": "silence" if part.silence else part.label,
        "confidence": next((note.confidence for note in part.annotations), None),
        "silent": part.silence is not None,
    }
