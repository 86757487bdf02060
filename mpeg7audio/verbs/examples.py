"""Labelled sounds: a folder of classes, a table of labels, or Python lists."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.batch.inputs import Input
from mpeg7audio.description.description import Description
from mpeg7audio.document.names import is_document
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import parsers
from mpeg7audio.recognition.corpus import Example
from mpeg7audio.tables.spreadsheets import read_label_table
from mpeg7audio.verbs.describing import Source
from mpeg7audio.verbs.inputs import SOUNDS, Batch, as_input, is_path

# A folder or table; sounds by label; or sounds whose labels are given beside them.
Data = StrPath | Mapping[str, StrPath | Iterable[Source]] | Iterable[Source]

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
}


class Examples(NamedTuple):
    """What a user's data holds."""

    examples: list[Example]
    skipped: list[Input]
    # With those whose folders hold no sound.
    classes: list[str]


def as_label(value: object) -> str:
    """A label as XML can hold it. Spellings of accents and spaces that look alike are unified."""
    return unicodedata.normalize("NFC", as_text(str(value))).replace("\xa0", " ").strip()


def read_examples(data: Data, labels: Iterable[object] | None = None) -> Examples:
    """The examples in `data`, in a fixed order. Raises InputError or UsageError."""
    if not is_path(data):
        return _sorted_out(list(_in_memory(data, labels)))
    if labels is not None:
        raise UsageError("labels go with a list of sounds; a folder or table has its own")
    path = parsers.path(data, "the data")
    if os.path.isdir(path):
        found, layout = _in_folder(path), "a subfolder of sounds for each class"
    else:
        found, layout = _sorted_out(list(_in_table(path))), "a row"
    if not found.examples:
        raise InputError(path, f"has no labelled sounds; it needs {layout}")
    return found


def _example(
    source: Input, label: str, fold: str | None = None, split: str | None = None
) -> Example:
    is_stored = isinstance(source.held, Description) or is_document(source.path)
    return Example(source, source.path, label, is_audio=not is_stored, fold=fold, split=split)


def _sorted_out(examples: list[Example]) -> Examples:
    return Examples(
        [example for example in examples if not example.source.skipped],
        [example.source for example in examples if example.source.skipped],
        sorted({example.label for example in examples}),
    )


def _in_folder(path: str) -> Examples:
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
    return Examples(found.examples, outside + found.skipped, classes)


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
    """However a spreadsheet formats a whole number, it names the same fold."""
    number = re.fullmatch(r"(\d{1,18})([.,]0*)?", cell)
    return str(int(number[1])) if number else cell.lower()


def _in_table(path: str) -> Iterator[Example]:
    if is_media_name(path) or is_document(path):
        raise InputError(path, "is neither a folder of classes nor a CSV table of labels")
    for line, cells in read_label_table(path):
        for column, cell in cells.items():
            if not cell:
                raise InputError(path, f"line {line}: the {column} is empty")
        spellings = (cells["file"], cells["file"].replace("\\", "/"))
        forms = [unicodedata.normalize(form, name) for form in ("NFC", "NFD") for name in spellings]
        files = (os.path.join(os.path.dirname(path), name) for name in (*spellings, *forms))
        file = next(filter(os.path.isfile, files), None)
        if file is None:
            cause = f"there is no file {cells['file']}; paths are relative to the table"
            raise InputError(path, f"line {line}: {cause}")
        split = SPLITS.get(cells.get("split", "").lower())
        if "split" in cells and split is None:
            cause = f"the split must be train, validation or test, not {cells['split']}"
            raise InputError(path, f"line {line}: {cause}")
        fold = _fold(cells["fold"]) if "fold" in cells else None
        yield _example(as_input(file), as_label(cells["label"]), fold, split)
