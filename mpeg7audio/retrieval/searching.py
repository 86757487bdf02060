"""An open index, and the questions that it answers."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.retrieval import labels
from mpeg7audio.retrieval.entry import Histogram, Sought
from mpeg7audio.retrieval.format_1.identification import Recordings
from mpeg7audio.retrieval.identifying.outlines import Outlines
from mpeg7audio.retrieval.identifying.sources import Sources
from mpeg7audio.retrieval.matches import Hit, Match, least, to_places
from mpeg7audio.retrieval.scale import Scale
from mpeg7audio.retrieval.similarity import Likeness, Sounds
from mpeg7audio.retrieval.store import Store

Table = TypeVar("Table")


class Searcher:
    """An open index, which answers prepared queries. With a `label`, only entries that have it."""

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
        with self._reading() as store:
            return int(store.value("SELECT count(*) FROM entries"))

    @property
    def outdated(self) -> int:
        """How many entries have their sound in format 1. Indexing their files again mends that."""
        with self._reading() as store:
            return int(store.value("SELECT count(*) FROM traces"))

    def close(self) -> None:
        """Close the file and free the memory."""
        with self._lock:
            self._store.close()
            self._tables.clear()

    def scale(self) -> Scale:
        """How this index standardises clip statistics."""
        with self._reading():
            return self._table(_sounds).scale

    def similar(self, statistics: Array, top: int, label: str | None) -> list[Match]:
        """The entries that sound most alike."""
        with self._reading() as store:
            sounds = self._table(_sounds)
            likeness, hits = Likeness(sounds, statistics), []
            for at in self._best(sounds.entries, likeness.scores, top, label):
                places = tuple(likeness.places(at))
                offset = places[0].start if places else None
                hits.append(Hit(sounds.entries[at], likeness.scores[at], offset, places))
            return matches_of(store, hits)

    def same_states(self, query: Histogram, top: int, label: str | None) -> list[Match]:
        """The entries of the query's class, by their state histograms."""
        with self._reading() as store:
            entries, scores = labels.histogram_scores(store, query)
            best = self._best(entries, scores, top, label)
            return matches_of(store, [Hit(entries[at], scores[at]) for at in best])

    def sources(
        self, query: Sought, top: int | None, label: str | None, threshold: float, jobs: int | None
    ) -> list[Match]:
        """The entries that share sound with a query."""
        with self._reading() as store, single_threaded_blas():
            sources = Sources(self._table(outlines_of), store.piece, threshold)
            hits = sources.of_query(query.fingerprint, jobs)
            if query.excerpt is not None:
                hits += self._table(_recordings).hits(query.excerpt, top or 0)
            if label is not None:
                allowed = set(labels.entries_with(store, label))
                hits = [hit for hit in hits if hit.entry in allowed]
            return matches_of(store, ranked(hits, top))

    def labelled(self, label: str, top: int | None) -> list[Match]:
        """The entries that have a label, from the surest."""
        with self._reading() as store:
            return matches_of(store, ranked(labels.labelled(store, label), top))

    def snapshot(self) -> Store:
        """A temporary copy of the index as it is now. Close it after use."""
        with self._lock:
            return self._store.copy()

    @contextmanager
    def _reading(self) -> Iterator[Store]:
        with self._lock, self._store.reading():
            yield self._store

    def _best(self, entries: Array, scores: Array, top: int, label: str | None) -> list[int]:
        places = np.arange(len(entries))
        if label is not None:
            places = places[np.isin(entries, labels.entries_with(self._store, label))]
        return list(map(int, places[least(-scores[places], top)]))

    def _table(self, load: Callable[[Store], Table]) -> Table:
        """What `load` gives, kept until another connection changes the file."""
        version = self._store.value("PRAGMA data_version")
        if version != self._version:
            self._version, self._tables = version, {}
        if load not in self._tables:
            self._tables[load] = load(self._store)
        table: Table = self._tables[load]
        return table


def _loaded(kind: Callable[..., Table], store: Store, *statements: str) -> Table:
    try:
        return kind(*(store.execute(f"{each} ORDER BY entry") for each in statements))
    except (ValueError, TypeError):
        raise store.damaged() from None


def _sounds(store: Store) -> Sounds:
    passages = f"SELECT entry, start, frames, vectors FROM {store.table('passages')}"
    return _loaded(Sounds, store, "SELECT entry, vector FROM statistics", passages)


def _recordings(store: Store) -> Recordings:
    return _loaded(Recordings, store, "SELECT entry, start, signature, codes FROM traces")


def outlines_of(store: Store) -> Outlines:
    """All that identification holds in memory."""
    rows = f"SELECT entry, start, frames, blocks FROM {store.table('outlines')}"
    return _loaded(Outlines, store, rows)


def ranked(hits: Iterable[Hit], top: int | None) -> list[Hit]:
    """From the best. Of equals, the one that was indexed first wins."""
    return sorted(hits, key=lambda hit: (-to_places(hit.score, 4), hit.entry))[:top]


def matches_of(store: Store, hits: Iterable[Hit]) -> list[Match]:
    """The hits with their entries' names."""
    matches = []
    for entry, score, offset, occurrences, relation in hits:
        found = store.execute(
            "SELECT file, title, (SELECT label FROM labels"
            " WHERE entry = ?1 AND start IS NULL) FROM entries WHERE entry = ?1",
            int(entry),
        ).fetchone()
        if found is None or not isinstance(found[0], bytes):
            raise store.damaged()
        file, title, label = os.fsdecode(found[0]), found[1], found[2]
        offset = None if offset is None else to_places(offset, 3)
        matches.append(
            Match(file, to_places(score, 4), offset, label, title, occurrences, relation)
        )
    return matches
