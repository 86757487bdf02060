"""Tables of labels or of catalogue data, as a spreadsheet saves them."""

import csv
import io
import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from mpeg7audio.errors import InputError

MAX_BYTES = 256 << 20
# The header may follow a title and empty rows, but no more than this many.
MAX_TITLE_ROWS = 50

# What spreadsheets save as "CSV UTF-8", "Unicode text" and, in western Europe and America, "CSV".
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Whole words without a Latin letter are in some other code page, and nothing says which.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
SEPARATORS = ",;\t|"
FILE_COLUMNS = ("file", "filename", "path", "filepath")
LABEL_COLUMNS = {
    "file": FILE_COLUMNS,
    "label": ("label", "class", "category"),
    "fold": ("fold",),
    "split": ("split",),
}


class Table(NamedTuple):
    """Each row that is not empty has its line number, and a cell for each name in the header."""

    header: list[str]
    rows: list[tuple[int, list[str]]]


def read_table(path: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that `is_header`, if there is one. Raises InputError."""
    text = read_text(path)
    try:
        for separator in SEPARATORS:
            rows = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
            for _, header in zip(range(MAX_TITLE_ROWS), rows, strict=False):
                if not is_header(header):
                    continue
                table = Table([name.strip() for name in header], [])
                for row in rows:
                    cells = [cell.strip() for cell in row] + [""] * len(header)
                    if any(cells[len(header) :]):
                        cause = f"has more cells than the header; put {separator!r} in quotes"
                        raise InputError(path, f"line {rows.line_num}: {cause}")
                    if any(cells) and row != header:
                        table.rows.append((rows.line_num, cells[: len(header)]))
                return table
    except csv.Error as error:
        raise InputError(path, f"is not a CSV table: {error}") from error
    return None


def read_label_table(path: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number of each row, and its cells under the keys of `LABEL_COLUMNS`."""
    table = read_table(path, lambda header: _label_columns(header).keys() >= {"file", "label"})
    if table is None:
        cause = "is neither a folder nor a CSV table with the columns `file` and `label`"
        raise InputError(path, cause)
    columns = _label_columns(table.header)
    for line, cells in table.rows:
        yield line, {key: cells[place] for key, place in columns.items()}


def read_text(path: str) -> str:
    """A text file that a user has saved. Raises InputError."""
    from charset_normalizer import from_bytes

    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise InputError(path, f"is over the limit of {MAX_BYTES >> 20} MB")
        # No reading is ruled out for looking odd, as a short text in two scripts does.
        readings = from_bytes(Path(path).read_bytes(), cp_isolation=ENCODINGS, threshold=math.inf)
    except OSError as error:
        raise InputError(path, error) from error
    decoded = min(readings, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if decoded is None or (decoded.encoding == "cp1252" and _OTHER_SCRIPT.search(decoded.raw)):
        raise InputError(path, "is not text in a known encoding; save it as UTF-8")
    return str(decoded)


def column_key(name: str) -> str:
    """A column's name in lower case, with only its letters and digits."""
    return "".join(filter(str.isalnum, name.lower()))


def _label_columns(header: list[str]) -> dict[str, int]:
    names = list(map(column_key, header))
    return {
        key: names.index(found[0])
        for key, spellings in LABEL_COLUMNS.items()
        if (found := [name for name in spellings if name in names])
    }
