"""The options of the verbs that make, check and read descriptions."""

from dataclasses import replace
from typing import Any

from mpeg7audio.description.times import as_seconds
from mpeg7audio.options import parsers
from mpeg7audio.options.describing import DESCRIBING, DESCRIPTORS, FIELDS, SCALE, TIME_RANGE
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Whole, switch
from mpeg7audio.options.shared import (
    COPIES,
    FORCE,
    RUNNING,
    SAMPLE_RATE,
    SCHEDULER,
    output,
    output_format,
)


def _schemas(value: Any, flag: str) -> tuple[str, ...]:
    given = value if isinstance(value, list | tuple) else [value]
    return tuple(parsers.path(each, flag) for each in given)


def _selection(value: Any, flag: str) -> tuple[str, ...]:
    return tuple(parsers.words(value))


SELECTION = replace(
    DESCRIPTORS,
    parser=_selection,
    help="Keep only these descriptors, and measure them in audio.",
    default_note="all that a description holds, or the default set for audio",
)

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
_PART = (
    replace(SELECTION, help="Read only these descriptors.", default_note="all"),
    TIME_RANGE,
)
READ = (*_PART, *RUNNING)
READ_PARTS = (
    Option("length", as_seconds, "The time that each part covers.", "TIME", "60s"),
    *_PART,
)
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
EXPORT = (
    output(
        "A .npz, .csv, .json, .jsonl or .parquet file, .txt for Audacity labels, .vtt for WebVTT, "
        "or - for standard output. Add .gz to compress text.",
        required=True,
    ),
    SELECTION,
    output_format(
        "by the output's name, or csv for standard output",
        *("npz", "csv", "json", "jsonl", "parquet", "labels", "vtt"),
    ),
    Option("wide", switch, "A row for each frame and a column for each band (CSV, Parquet)."),
    Option(
        "vectors",
        switch,
        "A row for each file, with its metadata and the vector that search by likeness compares.",
    ),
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
