"""The options of `annotate` and `qc`."""

import math
from collections.abc import Mapping
from typing import Any

from mpeg7audio.errors import UsageError
from mpeg7audio.options import parsers
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Choice, words
from mpeg7audio.options.shared import COPIES, FORCE, RUNNING, SAMPLE_RATE, SCHEDULER, output

# Each flag of `qc`, with the default of its threshold. docs/quality.md says what they measure.
THRESHOLDS = {
    "silent": -60.0,
    "dead-channel": 30.0,
    "out-of-phase": -0.2,
    "dual-mono": 0.9995,
    "clipped": 3.0,
    "drop-out": 1.0,
    "too-quiet": -40.0,
    "dc-offset": 0.005,
    "upsampled": 20.0,
    "lossy-source": 7.0,
    "padded-bits": 4.0,
}
FLAGS = (*THRESHOLDS, "damaged")


def _flag(name: str, flag: str, legal: tuple[str, ...]) -> str:
    spelt = name.strip().lower().replace("_", "-")
    if spelt not in legal:
        raise UsageError(f"{flag} has no {name!r:.60}; choose from {', '.join(legal)}")
    return spelt


def _thresholds(value: Any, flag: str) -> dict[str, float]:
    if not isinstance(value, Mapping):
        value = dict(word.partition("=")[::2] for word in words(value))
    numbers = {
        _flag(str(name), flag, tuple(THRESHOLDS)): float(each) for name, each in value.items()
    }
    if not all(map(math.isfinite, numbers.values())):
        raise UsageError(f"{flag} needs finite numbers")
    return numbers


def _failing(value: Any, flag: str) -> tuple[str, ...]:
    names = [_flag(name, flag, (*FLAGS, "any", "none")) for name in words(value)]
    return FLAGS if "any" in names else tuple(name for name in names if name != "none")


_FORMATS = Choice("text", "json", "csv")
_DEFAULTS = ",".join(f"{name}={number:g}" for name, number in THRESHOLDS.items())

QC = (
    SAMPLE_RATE,
    output(
        "Write the table to this .csv, .jsonl or .txt file, or to .html with linked pages.",
        "standard output",
    ),
    Option("format", _FORMATS, "The table's format.", str(_FORMATS), None, "by the name, or text"),
    Option(
        "threshold",
        _thresholds,
        "Change where flags are raised.",
        "FLAG=NUMBER,...",
        default_note=_DEFAULTS.replace(",", ", "),
    ),
    FORCE,
    SCHEDULER,
    *RUNNING,
)
# Only the command has this. A program looks at the flags itself.
FAIL_ON = Option(
    "fail_on", _failing, "The flags that give exit status 1, or none.", "FLAG,...", "any"
)

ANNOTATE = (
    output(COPIES, "in place"),
    Option("metadata", parsers.path, "A catalogue as CSV, with a `file` column.", "TABLE"),
    Option(
        "segments",
        parsers.path,
        "Audacity labels, WebVTT, SubRip or a cue sheet. For many descriptions, a folder of such "
        "files that are named after their recordings.",
        "FILE",
    ),
    FORCE,
    *RUNNING,
)
