"""The index file: one SQLite database, in which an entry is whole or absent."""

import os
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mpeg7audio.errors import FileError
from mpeg7audio.files import StrPath
from mpeg7audio.retrieval.entry import RECIPE, Entry, Histogram, Label
from mpeg7audio.retrieval.layout import APPLICATION_ID, FORMAT_VERSION, SCHEMAS, STAND_INS, UPGRADE
from mpeg7audio.retrieval.origins import Origin

BUSY_SECONDS = 120

_CAUSES = {
    "SQLITE_NOTADB": "is not an mpeg7audio index",
    "SQLITE_CORRUPT": "is damaged; delete it and index the recordings again",
    "SQLITE_BUSY": f"another program has held this index for {BUSY_SECONDS} s; try again later",
}


def folded(label: str) -> str:
    """A label as it is compared, whatever its letter case or Unicode form."""
    return unicodedata.normalize("NFKC", label.strip()).casefold()


def is_about_access(error: FileError) -> bool:
    """Whether a store's fault lies with a lock, a permission or the disk, and not with the file."""
    cause = error.__cause__
    # SQLITE_ERROR is what a statement gets from tables that are not as it expects.
    return isinstance(cause, sqlite3.OperationalError) and cause.sqlite_errorname != "SQLITE_ERROR"


class Store:
    """An open database. Use it inside `reading` or `writing`. Its faults are raised as `error`.

    Without a path it is a temporary one, which leaves nothing behind however the process ends.
    """

    def __init__(self, path: StrPath | None, error: type[FileError]):
        self.name = "the temporary index" if path is None else os.fspath(path)
        self._path, self._error = path, error
        self._version = FORMAT_VERSION
        address = ""
        if path is not None:
            if os.path.exists(path) and not os.path.isfile(path):
                raise error(path, "is not a file, so it cannot be an index")
            if not os.path.exists(path):
                raise error(path, "there is no such index; `mpeg7audio index` makes one")
            # A plain path, since SQLite takes no URI with a host, as that of a network share has.
            # Even a reader opens it to write, so that it can roll back what a killed writer left.
            address = os.path.abspath(path)
        with self._faults():
            self._database = sqlite3.connect(
                address,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            self.execute("PRAGMA foreign_keys = ON")
            self.execute("PRAGMA trusted_schema = OFF")
        if path is None:
            with self.writing():
                pass

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        """Run one statement."""
        return self._database.execute(statement, values)

    def value(self, statement: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(self.execute(statement, *values), (None,))[0]

    def table(self, name: str) -> str:
        """What a statement reads in place of a table that format 1 lacks or has otherwise."""
        return name if self._version == FORMAT_VERSION else STAND_INS[name]

    def copy(self) -> "Store":
        """A temporary copy, for work so long that it would keep others from the index."""
        copy = Store(None, self._error)
        copy.name = self.name
        with self.reading():
            self._database.backup(copy._database)
        return copy

    def damaged(self) -> FileError:
        """The error for contents that no release wrote."""
        return self._error(self.name, _CAUSES["SQLITE_CORRUPT"])

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            # SQLite's own message quotes the damaged bytes, so Python cannot read it.
            raise self.damaged() from error
        except sqlite3.DatabaseError as error:
            if str(error).startswith("Could not decode"):
                raise self.damaged() from error
            cause = _CAUSES.get(getattr(error, "sqlite_errorname", ""), f"cannot be used: {error}")
            raise self._error(self.name, cause) from error

    def is_empty(self) -> bool:
        """Whether the file is new, or is what a first run left when it was killed."""
        with self._faults():
            # SQLite takes a file of one byte for an empty one too.
            unused = not self.value("PRAGMA schema_version")
        return unused and (self._path is None or not os.path.getsize(self._path))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the index, whatever other processes do meanwhile."""
        with self._faults(), self._database:
            self.execute("BEGIN")
            self._check()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make all the block's changes or none. An empty or older file gets the current format."""
        with self._faults(), self._database:
            self.execute("BEGIN IMMEDIATE")
            if self.is_empty():
                self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                for statement in SCHEMAS[FORMAT_VERSION]:
                    self.execute(statement)
                self.execute("INSERT INTO settings VALUES ('recipe', ?)", RECIPE)
            self._check()
            if self._version < FORMAT_VERSION:
                for statement in UPGRADE:
                    self.execute(statement)
                self._version = FORMAT_VERSION
            yield

    def _check(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise self._error(self.name, _CAUSES["SQLITE_NOTADB"])
        self._version = self.value("PRAGMA user_version")
        self._refuse_newer("format", self._version, FORMAT_VERSION)
        present = {sql for (sql,) in self.execute("SELECT sql FROM sqlite_master")}
        if self._version not in SCHEMAS or not present.issuperset(SCHEMAS[self._version]):
            raise self.damaged()
        recipe = self.value("SELECT value FROM settings WHERE name = 'recipe'")
        self._refuse_newer("recipe", recipe, RECIPE)

    def _refuse_newer(self, what: str, version: object, known: int) -> None:
        if not isinstance(version, int):
            raise self.damaged()
        if version > known:
            raise self._error(
                self.name,
                f"has {what} version {version}, newer than this release's {known}; "
                "upgrade mpeg7audio",
            )

    def origins(self) -> dict[bytes, Origin]:
        """Every entry's origin, by its path."""
        rows = self.execute("SELECT path, file, stamp, model FROM entries")
        origins = {row[0]: Origin(*row) for row in rows}
        kinds = {(type(each.path), type(each.file), type(each.stamp)) for each in origins.values()}
        if kinds - {(bytes, bytes, str)}:
            raise self.damaged()
        return origins

    def files(self) -> dict[int, str]:
        """Every entry's name, by its number."""
        rows = self.execute("SELECT entry, CAST(file AS BLOB) FROM entries")
        return {entry: os.fsdecode(file) for entry, file in rows}

    def outdated(self) -> set[bytes]:
        """The paths of the entries that were made in format 1."""
        statement = f"SELECT path FROM entries JOIN {self.table('outdated')} USING (entry)"
        return {path for (path,) in self.execute(statement)}

    def entry_at(self, path: bytes) -> Entry:
        """The statistics, the histogram and the labels of a path. It is empty if none is stored."""
        number = self.value("SELECT entry FROM entries WHERE path = ?", path)

        def rows(table: str, columns: str) -> list[Any]:
            return self.execute(f"SELECT {columns} FROM {table} WHERE entry = ?", number).fetchall()

        histograms = rows("histograms", "model, label, frequencies")
        labels = rows(self.table("labels"), "label, confidence, start, stop, by_model")
        vector = "SELECT CAST(vector AS BLOB) FROM statistics WHERE entry = ?"
        return Entry(
            statistics=self.value(vector, number),
            histogram=Histogram(*histograms[0]) if histograms else None,
            labels=tuple(Label(*row) for row in labels),
        )

    def piece(self, entry: int, number: int, length: int) -> bytes:
        """One piece of an entry's fingerprint, which must have this length."""
        statement = "SELECT frames FROM fingerprints WHERE entry = ? AND piece = ?"
        frames = self.value(statement, entry, number)
        if not isinstance(frames, bytes) or len(frames) != length:
            raise self.damaged()
        return frames

    def add(self, origin: Origin, entry: Entry) -> None:
        """Add an entry, in place of any that has its path."""
        self.remove([origin.path])
        number = self._insert("entries", None, *origin, entry.title)
        if entry.statistics:
            self._insert("statistics", number, entry.statistics)
        if entry.passages:
            self._insert("passages", number, *entry.passages)
        if stored := entry.fingerprint:
            self._insert("outlines", number, stored.start, stored.length, stored.outline)
            for piece in enumerate(stored.pieces()):
                self._insert("fingerprints", number, *piece)
        if entry.histogram:
            self._insert("histograms", number, *entry.histogram)
        for label in entry.labels:
            self._insert("labels", number, folded(label.text), *label)

    def _insert(self, table: str, *values: object) -> int | None:
        marks = ", ".join("?" for _ in values)
        return self.execute(f"INSERT INTO {table} VALUES ({marks})", *values).lastrowid

    def remove(self, paths: Iterable[bytes]) -> None:
        """Remove these entries."""
        self._database.executemany("DELETE FROM entries WHERE path = ?", zip(paths))

    def relocate(self, path: bytes, origin: Origin) -> None:
        """Give the entry at a path another origin."""
        columns = "path = ?, file = ?, stamp = ?"
        values = origin.path, origin.file, origin.stamp
        self.execute(f"UPDATE OR REPLACE entries SET {columns} WHERE path = ?", *values, path)
