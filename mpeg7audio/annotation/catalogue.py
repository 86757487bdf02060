"""A catalogue spreadsheet as entries for each file."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from mpeg7audio.annotation.entries import CREATOR, IDENTIFIER, Entry
from mpeg7audio.audio.metadata.creation import is_language
from mpeg7audio.audio.metadata.dates import time_point
from mpeg7audio.audio.metadata.meanings import role_of, scheme_of
from mpeg7audio.audio.metadata.texts import clean
from mpeg7audio.description.media import Tag
from mpeg7audio.errors import InputError
from mpeg7audio.tables.spreadsheets import FILE_COLUMNS, Table, column_key, read_table

# Each column by its own names and by those of Dublin Core. Tags' names for roles and for schemes
# of identifiers, such as `composer` and `isrc`, are understood too.
_NAMES = {
    "title": "title",
    "album": "album series ispartof",
    "date": "date created datecreated recorded daterecorded recordingdate year",
    "place": "place location coverage spatial coveragespatial",
    "language": "language",
    "subject": "subject subjects",
    "keywords": "keyword keywords",
    "abstract": "abstract description descriptionabstract summary",
    "rights": "rights copyright",
    "licence": "licence license",
    "genre": "genre type",
    f"{IDENTIFIER}:catalogue": "identifier identifiers id shelfmark callnumber",
    f"{CREATOR}:creator": "creator creators",
    f"{CREATOR}:author": "author authors contributorauthor",
    f"{CREATOR}:contributor": "contributor contributors",
    f"{CREATOR}:interviewee": "interviewee interviewees",
    f"{CREATOR}:speaker": "speaker speakers",
}
_COLUMNS = {name: column for column, names in _NAMES.items() for name in names.split()}
# Such as "dc:" or "dcterms." in front, and "[en]" or the number of a repeated column behind.
_DECORATION = re.compile(r"^\W*(dcterms|dct|dc|dublin core)[\W_]+|\[[\w-]*\]$|[\s_.]*\d+$", re.I)
# A comma is no separator, since names are written "Family, Given".
_LIST_SEPARATOR = re.compile(r"[;|\n]+")

# How spreadsheets rewrite a date. With slashes or dashes, the order of day and month is open.
_DAY_FIRST, _MONTH_FIRST = ("%d/%m/%Y", "%d-%m-%Y"), ("%m/%d/%Y", "%m-%d-%Y")
_PLAIN_DAYS = ("%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y")
_PLAIN_MONTHS = ("%B %Y", "%b %Y")


class Row(NamedTuple):
    """What one line says about one file."""

    line: int
    file: str
    entries: list[Entry]


@dataclass
class Catalogue:
    """A table's rows, and what a user should know about its reading."""

    rows: list[Row] = field(default_factory=list)
    unknown_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_catalogue(path: str) -> Catalogue:
    """Raises InputError."""
    table = read_table(path, lambda header: len(header) > 1 and _file_column(header) is not None)
    if table is None:
        raise InputError(path, "is not a CSV table with a column `file` and at least one other")
    key = _file_column(table.header)
    assert key is not None
    columns = {place: _column(name) for place, name in enumerate(table.header) if place != key}
    catalogue = Catalogue()
    for place, column in columns.items():
        if column is None and (table.header[place] or any(row[place] for _, row in table.rows)):
            catalogue.unknown_columns.append(table.header[place] or f"number {place + 1}")
    if not any(columns.values()):
        known = ", ".join(names.split()[0] for names in _NAMES.values())
        raise InputError(path, f"has no column that is understood, such as {known}")
    dates = _Dates(table, [place for place, column in columns.items() if column == "date"])
    for line, cells in table.rows:
        entries = []
        for place, column in columns.items():
            if column and (text := _tidy(cells[place])):
                entries += _entries(column, text, dates)
        catalogue.rows.append(Row(line, cells[key], entries))
    if dates.open:
        catalogue.notes.append(
            f"{path}: day and month cannot be told apart in {len(dates.open)} dates such as "
            f"{dates.open[0]}; they are kept as typed. Write them as YYYY-MM-DD"
        )
    if dates.day_counts:
        catalogue.notes.append(
            f"{path}: {len(dates.day_counts)} dates such as {dates.day_counts[0]} look like a "
            "spreadsheet's count of days; they are kept as typed. Write them as YYYY-MM-DD"
        )
    return catalogue


def merged(path: str, rows: list[Row]) -> list[Entry]:
    """The entries of all the rows for one file. Raises InputError if they disagree."""
    first: dict[str, tuple[int, str]] = {}
    entries = []
    for row in rows:
        for entry in row.entries:
            if entry.place in ("title", "date", "album", "genre", "licence", "language"):
                line, text = first.setdefault(entry.place, (row.line, entry.text))
                if text != entry.text:
                    where = f"line {line}" if line == row.line else f"lines {line} and {row.line}"
                    raise InputError(path, f"{where}: {row.file} has more than one {entry.place}")
            entries.append(entry)
    # The standard has one field for each of these, so several values share it.
    for column in ("subject", "place", "abstract", "rights"):
        texts = dict.fromkeys(each.text for each in entries if each.column == column)
        entries = [each for each in entries if each.column != column]
        entries += [Entry(column, "\n".join(texts))] if texts else []
    return list(dict.fromkeys(entries))


def _file_column(header: list[str]) -> int | None:
    names = list(map(column_key, header))
    return next((names.index(name) for name in FILE_COLUMNS if name in names), None)


def _column(name: str) -> str | None:
    key = column_key(_DECORATION.sub("", name.strip()))
    tag = Tag("catalogue", key, "")
    if key in _COLUMNS:
        return _COLUMNS[key]
    if role := role_of(tag) or role_of(Tag("catalogue", key.removesuffix("s"), "")):
        return f"{CREATOR}:{role}"
    return f"{IDENTIFIER}:{scheme}" if (scheme := scheme_of(tag)) else None


def _tidy(cell: str) -> str:
    return clean(unicodedata.normalize("NFC", cell).replace("\xa0", " "))


def _entries(column: str, text: str, dates: "_Dates") -> list[Entry]:
    if column == "keywords" or ":" in column:
        items = (item.strip() for item in _LIST_SEPARATOR.split(text))
        return [Entry(column, item) for item in items if item]
    if column == "date":
        date = dates.standard(text)
        return [Entry("date", date) if date else Entry("typed:date", text)]
    if column == "language":
        code = re.sub(r"^[A-Za-z]+", lambda first: first[0].lower(), text.replace("_", "-"))
        return [Entry("language", code) if is_language(code) else Entry("typed:language", text)]
    return [Entry(column, text)]


class _Dates:
    """Reads a table's dates. One such as 25/03/1968 settles the order for all the others."""

    def __init__(self, table: Table, places: list[int]) -> None:
        texts = {cells[place] for _, cells in table.rows for place in places}
        numeric = [text for text in texts if re.fullmatch(r"\d\d?[/-]\d\d?[/-]\d{4}", text)]
        orders = (_DAY_FIRST, _MONTH_FIRST)
        fitting = [order for order in orders if all(_parsed(text, order) for text in numeric)]
        self._orders = fitting or orders
        # The dates that could be read either way.
        self.open: list[str] = []
        # Cells that lost their date format. Spreadsheets count from 1900 or from 1904.
        self.day_counts: list[str] = []

    def standard(self, text: str) -> str | None:
        """A date as the standard writes it, if it is definite."""
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            self.day_counts.append(text)
            return None
        if date := time_point(text) or _parsed(text, _PLAIN_DAYS):
            return date
        if month := _parsed(text, _PLAIN_MONTHS):
            return month[: len("YYYY-MM")]
        readings = {_parsed(text, order) for order in self._orders} - {None}
        if len(readings) > 1:
            self.open.append(text)
        return readings.pop() if len(readings) == 1 else None


def _parsed(text: str, formats: tuple[str, ...]) -> str | None:
    for form in formats:
        with suppress(ValueError):
            return datetime.strptime(text, form).date().isoformat()
    return None
