"""The options of `train`, `evaluate`, `classify` and `segment`."""

import math
from dataclasses import replace
from typing import Any

from mpeg7audio.errors import UsageError
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Number, Whole, switch
from mpeg7audio.options.shared import (
    COPIES,
    FORCE,
    RUNNING,
    SAMPLE_RATE,
    SCHEDULER,
    output,
    output_format,
)
from mpeg7audio.options.training import TRAINING, one_of


def _decibels(value: Any, flag: str) -> float:
    if not -math.inf <= float(value) < 0:
        raise UsageError(f"{flag} is in dB of full scale, so it is negative, not {value}")
    return float(value)


CLASSIFIER = one_of(
    "classifier",
    "svm-cascade is autocorrelation and cepstra into radial SVMs.",
    "hmm",
    "svm-cascade",
)
SWITCH_COST = Option(
    "switch_cost",
    Number(0, 1e12),
    "Multiplies the cost of changing class. More gives fewer and longer segments.",
    "FACTOR",
    1.0,
)
# Dither and the tails of codecs lie under the default, and quiet sounds over it.
SILENCE = Option("silence", _decibels, "Quieter stretches are silence.", "DB", -80.0)
THRESHOLD = Option(
    "threshold", Number(0, 1), "A label with less confidence than this is `unknown`.", "CHANCE", 0.0
)

TRAIN = (output("The model to write."), FORCE, *TRAINING, SAMPLE_RATE, *RUNNING)
EVALUATE = (
    *TRAINING,
    Option(
        "folds",
        Whole(2),
        "Cross-validation that keeps each group and recording within one fold.",
        "N",
        default_note="the table's folds or split, or else 5",
    ),
    CLASSIFIER,
    Option("compare", switch, "Try every kind of features and every recipe on the same folds."),
    replace(
        output("Draw the confusion matrix or the comparison, as .png or .svg."),
        aliases=("-o", "--plot"),
    ),
    FORCE,
    SAMPLE_RATE,
    *RUNNING,
)
CLASSIFY = (SAMPLE_RATE, THRESHOLD, SCHEDULER, *RUNNING)
SEGMENT = (
    SAMPLE_RATE,
    output(COPIES),
    output_format("json for .json, labels for .txt, or else xml", "xml", "json", "labels"),
    SWITCH_COST,
    SILENCE,
    THRESHOLD,
    FORCE,
    *RUNNING,
)
