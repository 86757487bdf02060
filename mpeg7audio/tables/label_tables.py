"""A table that labels recordings, or stretches of them."""

import re
from collections.abc import Iterator
from fractions import Fraction

from mpeg7audio.errors import InputError
from mpeg7audio.tables.spreadsheets import FILE_COLUMNS, column_key, read_table


def _in_seconds(*names: str) -> tuple[str, ...]:
    """The names with the endings that a time may have, as in `Begin Time (s)`."""
    units = ("", "s", "sec", "secs", "seconds")
    return tuple(name + time + unit for name in names for time in ("", "time") for unit in units)


# Each column's spellings, as `column_key` gives them. The first that a table has is used.
COLUMNS = {
    "file": FILE_COLUMNS,
    "label": ("label", "class", "category", "eventlabel"),
    "events": ("events", "segments"),
    "start": _in_seconds("start", "begin", "onset", "from"),
    "end": _in_seconds("end", "stop", "offset", "to"),
    "duration": ("duration", "length"),
    "fold": ("fold",),
    "split": ("split",),
    "group": ("group", "groupid", "speaker", "speakerid"),
}
_TIME = re.compile(
    r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})(e[-+]?\d\d?)?s?"
)


def read_label_table(path: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number of each row, and its cells under the keys of `COLUMNS`."""
    table = read_table(path, _is_header)
    if table is None:
        cause = "is neither a folder nor a CSV table with the columns `file` and `label`"
        raise InputError(path, cause)
    columns = _columns(table.header)
    for line, cells in table.rows:
        yield line, {key: cells[place] for key, place in columns.items()}


def span_in(cells: dict[str, str]) -> tuple[Fraction, Fraction | None] | None:
    """A row's start and end in seconds, or None for a whole recording. Raises ValueError.

    Without an end, it runs to the end of the recording.
    """
    if not cells.get("start") and not cells.get("end"):
        return None
    start = _seconds(cells.get("start") or "0", "start")
    if cells.get("end"):
        end = _seconds(cells["end"], "end")
    elif cells.get("duration"):
        end = start + _seconds(cells["duration"], "duration")
    else:
        return start, None
    if end <= start:
        raise ValueError("the end must lie after the start")
    return start, end


def _seconds(cell: str, column: str) -> Fraction:
    match = _TIME.fullmatch(cell.lower().replace(",", ".").replace(" ", ""))
    if not match:
        raise ValueError(f"the {column} must be seconds, or a time like 1:02:03.5, not {cell:.60}")
    hours, minutes, seconds, exponent = match.groups()
    return 3600 * int(hours or 0) + 60 * int(minutes or 0) + Fraction(seconds + (exponent or ""))


def _is_header(row: list[str]) -> bool:
    columns = _columns(row)
    return "file" in columns and ("label" in columns or "events" in columns)


def _columns(header: list[str]) -> dict[str, int]:
    names = list(map(column_key, header))
    columns = {
        key: names.index(found[0])
        for key, spellings in COLUMNS.items()
        if (found := [name for name in spellings if name in names])
    }
    # An offset ends what an onset began. Alone, it is more often where a clip was cut from.
    if "end" in columns and names[columns["end"]] == "offset" and "start" not in columns:
        del columns["end"]
    # Alone, `from` and `to` are more often a source or a date.
    for own, other in (("start", "end"), ("end", "start")):
        if own in columns and names[columns[own]] in ("from", "to") and other not in columns:
            del columns[own]
    if "label" in columns:
        columns.pop("events", None)
    return columns
