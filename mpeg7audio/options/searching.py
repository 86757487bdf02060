"""The options of `index`, `search` and `vectors`."""

from fractions import Fraction
from typing import Any

from mpeg7audio.description.times import as_seconds
from mpeg7audio.errors import UsageError
from mpeg7audio.options import parsers
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Number, Whole, switch
from mpeg7audio.options.shared import FORCE, RUNNING, SAMPLE_RATE, SCHEDULER, model, output

USUAL_TOP = 10
# In seconds. A window needs a few frames, and is held in memory whole.
SHORTEST_WINDOW, LONGEST_WINDOW = Fraction(1, 10), 600


def _label(value: Any, flag: str) -> str:
    return str(value)


def _window(value: Any, flag: str) -> Fraction:
    seconds = as_seconds(value, flag)
    if not SHORTEST_WINDOW <= seconds <= LONGEST_WINDOW:
        raise UsageError(f"{flag} must be from {float(SHORTEST_WINDOW)} to {LONGEST_WINDOW} s")
    return seconds


THRESHOLD = Option(
    "threshold",
    Number(0.5, 100),
    "Multiplies the evidence that identification needs. Less finds more, and some of it wrongly.",
    "FACTOR",
    1.0,
)

INDEX = (
    output("The index to make or change.", required=True),
    Option("remove", switch, "Take the inputs out of the index."),
    Option("prune", switch, "Take out entries whose files have gone: under the inputs, or all."),
    model("Add each entry's class and state histogram, and a long recording's timeline."),
    FORCE,
    SCHEDULER,
    *RUNNING,
)
SEARCH = (
    SAMPLE_RATE,
    Option("identify", switch, "Find every place where a query and a recording share sound."),
    Option("duplicates", switch, "List the copies and overlaps among the entries."),
    THRESHOLD,
    Option(
        "top",
        Whole(1),
        "Matches for each query.",
        "N",
        default_note=f"{USUAL_TOP} by likeness, and otherwise all",
    ),
    Option("label", _label, "Only entries with this label. Alone, it lists them all.", "TEXT"),
    model("Rank the entries of the query's class by their state histograms."),
    *RUNNING,
)
VECTORS = (
    SAMPLE_RATE,
    Option("window", _window, "Give a vector for each stretch of this length.", "TIME"),
    Option("step", _window, "From one window to the next.", "TIME", default_note="half of one"),
    Option("index", parsers.path, "Standardise as a search in this index does.", "PATH"),
    *RUNNING,
)
