"""The options of each verb, which its function and its command both take."""

import math
from dataclasses import replace
from typing import Any

from mpeg7audio.errors import UsageError
from mpeg7audio.options import parsers
from mpeg7audio.options.describing import DESCRIBING, DESCRIPTORS, FIELDS, SCALE
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Choice, Number, Whole, switch
from mpeg7audio.options.shared import COPIES, FORCE, RUNNING, SAMPLE_RATE, SCHEDULER, model, output
from mpeg7audio.options.training import TRAINING, one_of


def _format(default: str, *names: str) -> Option:
    choice = Choice(*names)
    return Option("format", choice, "The output's format.", str(choice), default_note=default)


def _schemas(value: Any, flag: str) -> tuple[str, ...]:
    given = value if isinstance(value, list | tuple) else [value]
    return tuple(parsers.path(each, flag) for each in given)


def _selection(value: Any, flag: str) -> tuple[str, ...]:
    return tuple(parsers.words(value))


def _label(value: Any, flag: str) -> str:
    return str(value)


def _decibels(value: Any, flag: str) -> float:
    if not -math.inf <= float(value) < 0:
        raise UsageError(f"{flag} is in dB of full scale, so it is negative, not {value}")
    return float(value)


SELECTION = replace(
    DESCRIPTORS,
    parser=_selection,
    help="Keep only these descriptors, and measure them in audio.",
    default_note="all that a description holds, or the default set for audio",
)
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
TOP = Option("top", Whole(1), "Matches for each query.", "N", 10)

DESCRIBE = (SAMPLE_RATE, *DESCRIBING, *RUNNING)
CONVERT = (
    output(COPIES, "NAME.EXT.xml in the current folder"),
    *DESCRIBING,
    Option(
        "relative_to_output",
        switch,
        "Make locators lead from the description to its media, not from the input folder.",
    ),
    Option("gzip", switch, "Write .xml.gz files."),
    replace(FORCE, help=f"Redo current descriptions. {FORCE.help}"),
    Option(
        "replace_changed",
        switch,
        "Accept a recording whose sound or recorded checksum is not that of its description.",
    ),
    Option(
        "update",
        switch,
        "Add or refresh only the named descriptors in existing descriptions, edited ones too.",
    ),
    Option("dry_run", switch, "Show what would be done, and its size.", aliases=("-n",)),
    Option(
        "report",
        parsers.path,
        "Write a JSON line for each input here, or to standard output for -.",
        "PATH",
    ),
    SCHEDULER,
    *RUNNING,
)
READ = RUNNING
RESCALE = (replace(SCALE, required=True), FIELDS, output(COPIES), FORCE, *RUNNING)
SCHEMA = Option(
    "schema",
    _schemas,
    "Check against this copy of ISO's schema, profile or extension. Give one for each namespace.",
    "XSD",
)
VALIDATE = (
    SCHEMA,
    Option(
        "media",
        parsers.path,
        "Check each description against its recording in this folder, by measuring it again.",
        "FOLDER",
    ),
    Option(
        "memory",
        Whole(300, 1_000_000),
        "The memory that one document may take. The limits on its size grow in proportion.",
        "MB",
        usual=300,
    ),
    SCHEDULER,
    *RUNNING,
)
REPAIR = (output(f"{COPIES} A .gz name is compressed.", required=True), FORCE, *RUNNING)
TRAIN = (output("The model to write."), FORCE, *TRAINING, SAMPLE_RATE, *RUNNING)
EVALUATE = (
    *TRAINING,
    Option(
        "folds",
        Whole(2),
        "Stratified cross-validation.",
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
CLASSIFY = (SAMPLE_RATE, SCHEDULER, *RUNNING)
SEGMENT = (
    SAMPLE_RATE,
    output(COPIES),
    _format("json for .json, labels for .txt, or else xml", "xml", "json", "labels"),
    SWITCH_COST,
    SILENCE,
    FORCE,
    *RUNNING,
)
INDEX = (
    output("The index to make or change.", required=True),
    Option("remove", switch, "Take the inputs out of the index."),
    Option("prune", switch, "Take out entries whose files have gone: under the inputs, or all."),
    model("Add each entry's class and state histogram."),
    FORCE,
    SCHEDULER,
    *RUNNING,
)
SEARCH = (
    SAMPLE_RATE,
    Option("identify", switch, "Find the recording that each query is cut from, and where."),
    TOP,
    Option("label", _label, "Only entries with this label. Alone, it lists them all.", "TEXT"),
    model("Rank the entries of the query's class by their state histograms."),
    *RUNNING,
)
EXPORT = (
    output(
        "A .npz, .csv, .json, .jsonl or .parquet file, .txt for Audacity labels, .vtt for WebVTT, "
        "or - for standard output. Add .gz to compress text.",
        required=True,
    ),
    SELECTION,
    _format(
        "by the output's name, or csv for standard output",
        *("npz", "csv", "json", "jsonl", "parquet", "labels", "vtt"),
    ),
    Option("wide", switch, "A row for each frame and a column for each band (CSV, Parquet)."),
    FORCE,
    *RUNNING,
)
SHOW = (
    output(
        "For one file: an .html page, or a .png or .svg figure. For more: a folder of pages.",
        "only a summary",
    ),
    SELECTION,
    Option(
        "audio",
        parsers.path,
        "The recording that the page's player links to.",
        "FILE",
        default_note="the input itself, or the file that it describes, if that is found",
    ),
    FORCE,
    *RUNNING,
)
