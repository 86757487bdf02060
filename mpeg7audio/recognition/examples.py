"""Labelled sounds: a folder of classes, a table of labels, or Python lists."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mpeg7audio.batch.inputs import find, media_or_document
from mpeg7audio.document.names import DOCUMENT_SUFFIXES
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.recognition.label_table import read_label_table
from mpeg7audio.verbs.describe import Source

# A folder or table; sounds by label; or sounds whose labels are given beside them.
Data = StrPath | Mapping[str, StrPath | Iterable[Source]] | Iterable[Source]

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
}


@dataclass(frozen=True)
class Example:
    """One sound and its class, with its place in an evaluation if the table gives one."""

    source: Source
    label: str
    fold: str | None = None
    split: str | None = None


def as_label(value: object) -> str:
    """A label as XML can hold it. Spellings of accents and spaces that look alike are unified."""
    return unicodedata.normalize("NFC", as_text(str(value))).replace("\xa0", " ").strip()


def read_examples(data: Data, labels: Iterable[object] | None = None) -> list[Example]:
    """The examples in `data`, in a fixed order. Raises InputError or UsageError."""
    if isinstance(data, str | os.PathLike):
        if labels is not None:
            raise UsageError("labels go with a list of sounds; a folder or table has its own")
        path = os.fspath(data)
        examples = list(_in_folder(path) if os.path.isdir(path) else _in_table(path))
        if not examples:
            layout = "a subfolder of sounds for each class" if os.path.isdir(path) else "a row"
            raise InputError(path, f"has no labelled sounds; it needs {layout}")
        return examples
    pairs: list[tuple[Any, object]]
    if isinstance(data, Mapping):
        pairs = [(source, label) for label, own in data.items() for source in _of_class(label, own)]
    elif labels is None or len(sources := list(data)) != len(labels := list(labels)):
        raise UsageError("a list of sounds needs a list of labels of the same length")
    else:
        pairs = list(zip(sources, labels, strict=True))
    for number, (_, label) in enumerate(pairs):
        # A gap in a column of labels arrives as None or NaN, which is no name for a class.
        if label is None or (isinstance(label, float) and math.isnan(label)):
            raise UsageError(f"sound {number} has no label: it is {label}")
    examples = [Example(source, as_label(label)) for source, label in pairs]
    if not examples or not all(example.label for example in examples):
        raise UsageError("training needs at least one sound, and a label for each")
    return examples


def _in_folder(path: str) -> Iterator[Example]:
    for name in sorted(os.listdir(path)):
        folder = os.path.join(path, name)
        if os.path.isdir(folder) and not name.startswith(".") and as_label(name):
            yield from (Example(file, as_label(name)) for file in _sounds_at(folder))


def _sounds_at(path: StrPath) -> list[str]:
    files = [found.path for found in find(path, media_or_document)]
    # A recording that lies beside its description counts once.
    twins = {file + suffix for file in files for suffix in DOCUMENT_SUFFIXES}
    return [file for file in files if file not in twins]


def _of_class(label: object, given: StrPath | Iterable[Source]) -> list[Source]:
    sounds: list[Source] = [*(_sounds_at(given) if isinstance(given, str | os.PathLike) else given)]
    if not sounds:
        raise UsageError(f"the class {label!r} has no sounds")
    return sounds


def _fold(cell: str) -> str:
    """However a spreadsheet formats a whole number, it names the same fold."""
    number = re.fullmatch(r"(\d{1,18})([.,]0*)?", cell)
    return str(int(number[1])) if number else cell.lower()


def _in_table(path: str) -> Iterator[Example]:
    if media_or_document(path):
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
        yield Example(file, as_label(cells["label"]), fold, split)
