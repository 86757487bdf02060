"""Labelled sounds: a folder of classes or of labelled recordings, a table, or Python lists."""

import math
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.batch.inputs import Input
from mpeg7audio.description.description import Description
from mpeg7audio.document.names import is_document
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import parsers
from mpeg7audio.recognition.examples import Example, Span
from mpeg7audio.tables.label_tables import read_label_table, span_in
from mpeg7audio.verbs.describing import Source
from mpeg7audio.verbs.inputs import SOUNDS, Batch, as_input, is_path
from mpeg7audio.verbs.stretches import (
    is_transcript,
    labels_beside,
    stretches_in,
    stretches_of,
    unlabelled,
)

# A folder or table; sounds by label; or sounds with labels, for each or for their stretches.
Data = StrPath | Mapping[str, StrPath | Iterable[Source]] | Iterable[Source]

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
}
MAY_BE_EMPTY = ("start", "end", "duration", "group")


class Examples(NamedTuple):
    """What a user's data holds."""

    examples: list[Example]
    skipped: list[Input]
    # With those whose folders hold no sound.
    classes: list[str]
    # The files that the labels of stretches were read from.
    label_files: list[str]


def as_label(value: object) -> str:
    """A label as XML can hold it. Spellings of accents and spaces that look alike are unified."""
    return unicodedata.normalize("NFC", as_text(str(value))).replace("\xa0", " ").strip()


def read_examples(data: Data, labels: Iterable[object] | None = None) -> Examples:
    """The examples in `data`, in a fixed order. Raises InputError or UsageError."""
    if is_path(data) and labels is not None:
        raise UsageError("labels go with a list of sounds; a folder or table has its own")
    if is_path(data):
        found = _at_path(parsers.path(data, "the data"))
    elif labels is None and isinstance(data, Description):
        found = _in_recordings([data])
    elif labels is None and isinstance(data, Iterable) and not isinstance(data, Mapping):
        found = _in_recordings(list(data))
    else:
        found = _sorted_out(list(_in_memory(data, labels)))
    if is_transcript(found.examples):
        cause = "has a transcript: most of its labels occur once, so they name no classes"
        raise InputError(found.examples[0].name, cause)
    return found._replace(examples=[*found.examples, *unlabelled(found.examples)])


def _at_path(path: str) -> Examples:
    if os.path.isdir(path):
        found = _in_folder(path)
        layout = "a subfolder of sounds for each class, or labels beside its recordings"
    elif is_media_name(path) or is_document(path):
        found, layout = _in_stretches([as_input(path)]), ""
        if not found.examples:
            cause = "is neither a folder of classes nor a CSV table, and has no labelled stretches"
            raise InputError(path, cause)
    else:
        found, layout = _in_table(path), "a row"
    if not found.examples:
        raise InputError(path, f"has no labelled sounds; it needs {layout}")
    return found


def _example(source: Input, label: str) -> Example:
    is_stored = isinstance(source.held, Description) or is_document(source.path)
    return Example(source, source.path, label, is_audio=not is_stored)


def _in_spans(whole: Example, stretches: Iterable[tuple[Span, str]]) -> list[Example]:
    return [replace(whole, label=as_label(label), span=span) for span, label in stretches]


def _sorted_out(examples: list[Example], label_files: Iterable[str] = ()) -> Examples:
    return Examples(
        [example for example in examples if not example.source.skipped],
        [example.source for example in examples if example.source.skipped],
        sorted({example.label for example in examples}),
        list(label_files),
    )


def _in_stretches(sources: list[Input]) -> Examples:
    """The labelled stretches of these sounds. Those that have none are skipped."""
    examples, skipped, label_files = [], [], []
    beside = {labels_beside(each.path) for each in sources if each.is_due and each.held is None}
    for source in (each for each in sources if each.path not in beside):
        stretches, file = stretches_of(source) if source.is_due else ([], None)
        examples += _in_spans(_example(source, ""), stretches)
        label_files += [file] if file else []
        if not stretches:
            skipped.append(replace(source, skipped=source.skipped or "has no labelled stretches"))
    return _sorted_out(examples, label_files)._replace(skipped=skipped)


def _in_recordings(given: list[Any]) -> Examples:
    sources = [as_input(each, number) for number, each in enumerate(given)]
    found = _in_stretches(sources)
    if found.skipped or not found.examples:
        lacking = f"; {found.skipped[0].path} has no labelled stretches" if found.skipped else ""
        raise UsageError(f"a list of sounds needs a list of labels of the same length{lacking}")
    return found


def _in_folder(path: str) -> Examples:
    """By subfolders, unless there are none with sounds or every sound has labels beside it."""
    by_class = _in_subfolders(path)
    sounds = [each.source for each in by_class.examples if not each.source.doubtful]
    if not by_class.examples:
        return _in_stretches(Batch(path, SOUNDS).inputs)
    if sounds and all(labels_beside(source.path) for source in sounds):
        # The text beside clips may as well be their notes or their words.
        with suppress(InputError):
            found = _in_stretches(Batch(path, SOUNDS).inputs)
            if len(found.classes) > 1 and not is_transcript(found.examples):
                return found
    return by_class


def _in_subfolders(path: str) -> Examples:
    try:
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(path, error) from error
    examples, outside, classes = [], [], []
    for entry in entries:
        label = as_label(entry.name)
        if os.path.isdir(entry) and label and not entry.name.startswith("."):
            classes.append(label)
            examples += [_example(source, label) for source in Batch(entry.path, SOUNDS).inputs]
        else:
            outside.append(Input(entry.path, entry.name, skipped="not in a class's folder"))
    found = _sorted_out(examples)
    return found._replace(skipped=outside + found.skipped, classes=classes)


def _in_memory(data: Any, labels: Iterable[object] | None) -> Iterator[Example]:
    if not isinstance(data, Iterable):
        raise UsageError(f"the data cannot be {data!r:.60}")
    pairs: list[tuple[Any, object]]
    if isinstance(data, Mapping):
        pairs = [(source, label) for label, own in data.items() for source in _of_class(label, own)]
    else:
        sources = list(data)
        names = list(labels) if isinstance(labels, Iterable) else []
        if len(sources) != len(names):
            raise UsageError("a list of sounds needs a list of labels of the same length")
        pairs = list(zip(sources, names, strict=True))
    if not pairs:
        raise UsageError("training needs at least one sound, and a label for each")
    for number, (source, label) in enumerate(pairs):
        # A gap in a column of labels arrives as None or NaN, which is no name for a class.
        if label is None or (isinstance(label, float) and math.isnan(label)) or not as_label(label):
            raise UsageError(f"sound {number} has no label: it is {label!r}")
        yield _example(as_input(source, number), as_label(label))


def _of_class(label: object, given: Any) -> list[Any]:
    if not is_path(given) and not isinstance(given, Iterable):
        raise UsageError(f"the class {label!r} needs a folder or a list of sounds")
    sounds = Batch(given, SOUNDS).inputs if is_path(given) else list(given)
    if all(isinstance(each, Input) and each.skipped for each in sounds):
        raise UsageError(f"the class {label!r} has no sounds")
    return sounds


def _fold(cell: str) -> str:
    """However a spreadsheet formats a whole number, it names the same fold or group."""
    number = re.fullmatch(r"(\d{1,18})([.,]0*)?", cell)
    return str(int(number[1])) if number else cell.lower()


def _in_table(path: str) -> Examples:
    examples, label_files = [], []
    for line, cells in read_label_table(path):
        try:
            example = _in_row(path, cells)
            events = _file_named(path, cells["events"]) if "events" in cells else None
        except ValueError as error:
            raise InputError(path, f"line {line}: {error}") from error
        if events:
            examples += _in_spans(example, stretches_in(events, example.name))
            label_files.append(events)
        else:
            examples.append(example)
    _refuse_lost_times(path, examples)
    return _sorted_out(examples, label_files)


def _refuse_lost_times(table: str, examples: list[Example]) -> None:
    """Rows that give one whole file many labels are stretches whose times were not understood."""
    pairs = {(each.name, each.label) for each in examples if each.span is None}
    labels = Counter(name for name, _ in pairs)
    if 2 * sum(labels[each.name] > 1 for each in examples) > len(examples):
        cause = "gives each file several labels; stretches need the columns `start` and `end`"
        raise InputError(table, f"{cause}, in seconds")


def _in_row(table: str, cells: dict[str, str]) -> Example:
    """Raises ValueError."""
    for column, cell in cells.items():
        if not cell and column not in MAY_BE_EMPTY:
            raise ValueError(f"the {column} is empty")
    source = as_input(_file_named(table, cells["file"]))
    split = SPLITS.get(cells.get("split", "").lower())
    if "split" in cells and split is None:
        raise ValueError(f"the split must be train, validation or test, not {cells['split']}")
    span = span_in(cells)
    return replace(
        _example(source, as_label(cells.get("label", ""))),
        name=os.path.normpath(source.path),
        fold=_fold(cells["fold"]) if "fold" in cells else None,
        split=split,
        group=_fold(cells["group"]) if cells.get("group") else None,
        span=span and Span(*span),
    )


def _file_named(table: str, cell: str) -> str:
    """Raises ValueError."""
    spellings = (cell, cell.replace("\\", "/"))
    forms = [unicodedata.normalize(form, name) for form in ("NFC", "NFD") for name in spellings]
    files = (os.path.join(os.path.dirname(table), name) for name in (*spellings, *forms))
    file = next(filter(os.path.isfile, files), None)
    if file is None:
        raise ValueError(f"there is no file {cell}; paths are relative to the table")
    return file
