"""A table of files and labels, as a spreadsheet saves it."""

import csv
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mpeg7audio.errors import InputError

MAX_BYTES = 256 << 20
# The header may follow a title and empty rows, but no more than this many.
MAX_TITLE_ROWS = 50

# What spreadsheets save as "CSV UTF-8", "Unicode text" and, in western Europe and America, "CSV".
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Whole words without a Latin letter are in some other code page, and nothing says which.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
SEPARATORS = ",;\t|"
COLUMNS = {
    "file": ("file", "filename", "path", "filepath"),
    "label": ("label", "class", "category"),
    "fold": ("fold",),
    "split": ("split",),
}


def read_label_table(path: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number of each row that is not empty, and its cells under the keys of `COLUMNS`."""
    text = _text(path)
    try:
        for separator in SEPARATORS:
            rows = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
            for _, header in zip(range(MAX_TITLE_ROWS), rows, strict=False):
                if (columns := _columns(header)).keys() >= {"file", "label"}:
                    for row in rows:
                        cells = [cell.strip() for cell in row] + [""] * len(header)
                        if any(cells[len(header) :]):
                            cause = f"has more cells than the header; put {separator!r} in quotes"
                            raise InputError(path, f"line {rows.line_num}: {cause}")
                        if any(cells) and row != header:
                            yield rows.line_num, {key: cells[at] for key, at in columns.items()}
                    return
    except csv.Error as error:
        raise InputError(path, f"is not a CSV table: {error}") from error
    raise InputError(
        path, "is neither a folder nor a CSV table with the columns `file` and `label`"
    )


def _text(path: str) -> str:
    from charset_normalizer import from_bytes

    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise InputError(path, f"is over the limit of {MAX_BYTES >> 20} MB for a label table")
        readings = from_bytes(Path(path).read_bytes(), cp_isolation=ENCODINGS, threshold=1)
    except OSError as error:
        raise InputError(path, error) from error
    decoded = min(readings, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if decoded is None or (decoded.encoding == "cp1252" and _OTHER_SCRIPT.search(decoded.raw)):
        raise InputError(path, "is not text in a known encoding; save the table as CSV UTF-8")
    return str(decoded)


def _columns(header: list[str]) -> dict[str, int]:
    names = ["".join(filter(str.isalnum, cell.lower())) for cell in header]
    return {
        key: names.index(found[0])
        for key, spellings in COLUMNS.items()
        if (found := [name for name in spellings if name in names])
    }
