"""Small descriptions whose every number is known."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from mpeg7audio.description.description import Annotation, Description, ErrorEvent, Segment, Silence
from mpeg7audio.description.media import Creation, Creator, Media
from mpeg7audio.description.series import Series

HOP = Fraction(1, 100)
OCTAVES = {"loEdge": 250.0, "hiEdge": 1000.0, "octaveResolution": "1"}

HOSTILE = (
    '=HYPERLINK("a","b")',
    "</script><img src=x onerror=\"document.title='run'\">",
    "+1, 'single' & \"double\" 100%s",
    "@SUM(A1)",
    r"-$\frac{1$ _x",
    "猫\nsecond line",
)


def series(name, values, hop=HOP, **options):
    fields = values if isinstance(values, dict) else {"raw": values}
    fields = {field: np.asarray(each, np.float32) for field, each in fields.items()}
    return Series(name, fields, hop, **options)


def holding(*found, **options):
    return Description(descriptors={each.name: each for each in found}, **options)


def labelled(start, duration, label, confidence=None):
    note = Annotation(label, True, confidence)
    return Segment(Fraction(start), Fraction(duration), annotations=(note,), criteria="sound class")


def small():
    """Three frames of four bands, four of power, a basis, one number, and two segments."""
    return holding(
        series("envelope", np.arange(12).reshape(3, 4) / 8, attributes=OCTAVES),
        series("basis", [[1, 5], [2, 6], [3, 7], [4, 8]], None, attributes=OCTAVES),
        series("power", [0.1, 0.2, 0.3, 0.4]),
        series("spectral_centroid", 440, None),
        duration=4 * HOP,
        segments=(
            labelled(0, 2 * HOP, "dog", 0.75),
            Segment(2 * HOP, 2 * HOP, silence=Silence(), criteria="silence"),
        ),
        events=(ErrorEvent("click", 2, HOP, relevance=3),),
        media=Media("a.wav", sample_rate=8000.0),
    )


def write_small(path):
    """XML has a place for a fault only beside quality values, so the click is left out."""
    replace(small(), events=()).write(path)


def hostile(uri="a.wav"):
    """Markup, quotes and formulas as a title, a creator and a label for each second."""
    return holding(
        series("power", np.linspace(0.1, 1, 100 * len(HOSTILE))),
        duration=Fraction(len(HOSTILE)),
        segments=tuple(labelled(second, 1, text) for second, text in enumerate(HOSTILE)),
        creation=Creation(HOSTILE[1], creators=(Creator(HOSTILE[0], "performer"),)),
        media=Media(uri),
    )
