"""An open index, and the questions that it answers."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.retrieval.entry import FREQUENCY, UNKNOWN_START, Histogram, Query
from mpeg7audio.retrieval.identification import Recordings, least
from mpeg7audio.retrieval.similarity import Sounds
from mpeg7audio.retrieval.store import Store, folded
from mpeg7audio.retrieval.trace import Excerpt

Table = TypeVar("Table")


@dataclass(frozen=True)
class Match:
    """An indexed input. A higher score is better, and 1 is the best."""

    file: str
    score: float
    # Where the excerpt or the labelled segment starts in it, in seconds.
    offset: float | None = None
    # The class of the whole recording.
    label: str | None = None
    title: str | None = None


class Searcher:
    """An open index, which answers prepared queries."""

    def __init__(self, path: StrPath) -> None:
        self._store = Store(path, InputError)
        self._lock = threading.Lock()
        self._tables: dict[object, Any] = {}
        self._version = None
        try:
            len(self)
        except InputError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._lock, self._store.reading():
            return int(self._store.value("SELECT count(*) FROM entries"))

    def close(self) -> None:
        """Close the file and free the memory."""
        with self._lock:
            self._store.close()
            self._tables.clear()

    def answer(self, query: Query, top: int, label: str | None) -> list[Match]:
        """The best entries for a query, or the best of those that have a label."""
        if query is None:
            return []
        with self._lock, self._store.reading():
            offsets = None
            if isinstance(query, Excerpt):
                traces = "SELECT entry, start, signature, codes FROM traces"
                entries, scores, offsets = self._table(Recordings, traces).places(query, top)
            elif isinstance(query, Histogram):
                entries, scores = self._histograms(query)
            else:
                sounds = self._table(Sounds, "SELECT entry, vector FROM statistics")
                entries, scores = sounds.entries, sounds.scores(query)
            places = np.arange(len(entries))
            if label is not None:
                places = places[np.isin(entries, [row[0] for row in self._with_label(label)])]
            return [
                self._match(entries[at], scores[at], None if offsets is None else offsets[at])
                for at in places[least(-scores[places], top)]
            ]

    def _table(self, kind: Callable[[Any], Table], statement: str) -> Table:
        """The statement's rows as a `kind`, kept until another connection changes the file."""
        version = self._store.value("PRAGMA data_version")
        if version != self._version:
            self._version, self._tables = version, {}
        if kind not in self._tables:
            try:
                self._tables[kind] = kind(self._store.execute(statement))
            except (ValueError, TypeError):
                raise self._store.damaged() from None
        table: Table = self._tables[kind]
        return table

    def _histograms(self, query: Histogram) -> tuple[Array, Array]:
        """Scores are 1 less half the summed squared difference, which is the standard's measure."""
        rows = self._store.execute(
            "SELECT entry, frequencies FROM histograms"
            " WHERE model = ? AND label = ? AND length(frequencies) = length(?)",
            *query,
        ).fetchall()
        if not self._store.value("SELECT 1 FROM histograms WHERE model = ?", query.model):
            cause = "has no state histograms from this model; `mpeg7audio index --model` adds them"
            raise InputError(self._store.name, cause)
        wanted = np.frombuffer(query.frequencies, FREQUENCY)
        stored = b"".join(row[1] for row in rows)
        frequencies = np.frombuffer(stored, FREQUENCY).reshape(-1, len(wanted))
        scores = 1 - ((frequencies - wanted) ** 2).sum(axis=1) / 2
        return np.array([row[0] for row in rows], int), scores

    def _with_label(self, label: str) -> list[tuple[int, float, float | None]]:
        """Each entry's surest use of a label, from the surest: the entry, confidence and start."""
        if not self._store.value("SELECT 1 FROM labels"):
            raise InputError(
                self._store.name, "has no labels; `mpeg7audio index --model` adds them"
            )
        return self._store.execute(
            "SELECT entry, max(coalesce(confidence, 1)) AS score, start FROM labels"
            " WHERE folded = CAST(? AS TEXT) GROUP BY entry ORDER BY score DESC, entry",
            folded(str(label)).encode(errors="replace"),
        ).fetchall()

    def labelled(self, label: str, top: int | None) -> list[Match]:
        """The entries that have a label, from the surest."""
        with self._lock, self._store.reading():
            rows = self._with_label(label)[:top]
            return [self._match(*row) for row in rows]

    def _match(self, entry: int, score: float, offset: float | None) -> Match:
        found = self._store.execute(
            "SELECT file, title, (SELECT label FROM labels"
            " WHERE entry = ?1 AND start IS NULL) FROM entries WHERE entry = ?1",
            int(entry),
        ).fetchone()
        if found is None or not isinstance(found[0], bytes):
            raise self._store.damaged()
        file, title, label = found
        offset = (
            None if offset is None or offset == UNKNOWN_START else round(float(offset), 3) + 0.0
        )
        return Match(os.fsdecode(file), round(float(score), 4), offset, label, title)
