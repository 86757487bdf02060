"""Tables of labels or of catalogue data, as a spreadsheet saves them."""

import csv
import io
import math
import os
import re
from collections.abc import Callable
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
