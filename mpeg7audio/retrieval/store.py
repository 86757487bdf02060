"""The index file: one SQLite database, which every change rewrites in one transaction."""

import os
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mpeg7audio.errors import FileError
from mpeg7audio.files import StrPath
from mpeg7audio.retrieval.entry import RECIPE, Entry, Histogram, Label
from mpeg7audio.retrieval.origins import Origin
from mpeg7audio.retrieval.trace import Trace

APPLICATION_ID = int.from_bytes(b"M7AI")
FORMAT_VERSION = 1
BUSY_SECONDS = 120

# Each kind of search reads one table, so the large columns stand apart. Paths are the system's
# bytes, which need not be text in any encoding.
_OF_ENTRY = "entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE"
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL)",
    "CREATE TABLE entries (entry INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE,"
    " file BLOB NOT NULL, stamp TEXT NOT NULL, model TEXT, title TEXT)",
    f"CREATE TABLE statistics ({_OF_ENTRY}, vector BLOB NOT NULL)",
    f"CREATE TABLE traces ({_OF_ENTRY}, start REAL NOT NULL,"
    " signature BLOB NOT NULL, codes BLOB NOT NULL)",
    f"CREATE TABLE histograms ({_OF_ENTRY}, model TEXT NOT NULL, label TEXT NOT NULL,"
    " frequencies BLOB NOT NULL)",
    "CREATE TABLE labels (entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,"
    " folded TEXT NOT NULL, label TEXT NOT NULL, confidence REAL, start REAL)",
    "CREATE INDEX histograms_by_class ON histograms (model, label)",
    "CREATE INDEX labels_by_entry ON labels (entry)",
    "CREATE INDEX labels_by_text ON labels (folded)",
)
_CONTENTS = ("entries", "statistics", "traces", "histograms", "labels")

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
        """Make all the block's changes or none. An empty file becomes an index."""
        with self._faults(), self._database:
            self.execute("BEGIN IMMEDIATE")
            if self.is_empty():
                self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                for statement in _SCHEMA:
                    self.execute(statement)
                self.execute("INSERT INTO settings VALUES ('recipe', ?)", RECIPE)
            self._check()
            yield

    def _check(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise self._error(self.name, _CAUSES["SQLITE_NOTADB"])
        self._refuse_newer("format", self.value("PRAGMA user_version"), FORMAT_VERSION)
        if not {*_SCHEMA} <= {sql for (sql,) in self.execute("SELECT sql FROM sqlite_master")}:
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

    def entry_at(self, path: bytes) -> Entry:
        """What is stored for a path, but its title. It is empty if nothing is."""
        number = self.value("SELECT entry FROM entries WHERE path = ?", path)

        def rows(table: str, columns: str) -> list[Any]:
            statement = f"SELECT {columns} FROM {table} WHERE entry = ? ORDER BY rowid"
            return self.execute(statement, number).fetchall()

        traces = rows("traces", "start, CAST(signature AS BLOB), CAST(codes AS BLOB)")
        histograms = rows("histograms", "model, label, frequencies")
        vector = "SELECT CAST(vector AS BLOB) FROM statistics WHERE entry = ?"
        return Entry(
            statistics=self.value(vector, number),
            trace=Trace(*traces[0]) if traces else None,
            histogram=Histogram(*histograms[0]) if histograms else None,
            labels=tuple(Label(*row) for row in rows("labels", "label, confidence, start")),
        )

    def add(self, origin: Origin, entry: Entry) -> None:
        """Add an entry for a path that has none."""
        number = self.execute(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", *origin, entry.title
        ).lastrowid
        if entry.statistics:
            self.execute("INSERT INTO statistics VALUES (?, ?)", number, entry.statistics)
        if entry.trace:
            self.execute("INSERT INTO traces VALUES (?, ?, ?, ?)", number, *entry.trace)
        if entry.histogram:
            self.execute("INSERT INTO histograms VALUES (?, ?, ?, ?)", number, *entry.histogram)
        for label in entry.labels:
            self.execute(
                "INSERT INTO labels VALUES (?, ?, ?, ?, ?)", number, folded(label.text), *label
            )

    def merge(self, other: "Store") -> None:
        """Take all the other's entries, in place of any with the same paths."""
        self.remove(other.origins())
        last = self.value("SELECT coalesce(max(entry), 0) FROM entries")
        for table in _CONTENTS:
            rows = other.execute(f"SELECT * FROM {table}")
            values = ", ".join([f"? + {last}", *("?" for _ in rows.description[1:])])
            statement = f"INSERT INTO {table} VALUES ({values})"
            self._database.executemany(statement, rows)

    def remove(self, paths: Iterable[bytes]) -> None:
        """Remove these entries."""
        self._database.executemany("DELETE FROM entries WHERE path = ?", zip(paths))

    def relocate(self, path: bytes, origin: Origin) -> None:
        """Give the entry at a path another origin."""
        columns = "path = ?, file = ?, stamp = ?"
        values = origin.path, origin.file, origin.stamp
        self.execute(f"UPDATE OR REPLACE entries SET {columns} WHERE path = ?", *values, path)
