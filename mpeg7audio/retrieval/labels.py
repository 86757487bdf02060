"""Search by what entries are called: their labels, and their classes' state histograms."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import InputError
from mpeg7audio.retrieval.entry import FREQUENCY, UNKNOWN_START, Histogram
from mpeg7audio.retrieval.matches import Hit, Occurrence
from mpeg7audio.retrieval.store import Store, folded


def _uses(store: Store, label: str, columns: str, order: str) -> list[tuple[Any, ...]]:
    if not store.value("SELECT 1 FROM labels"):
        raise InputError(store.name, "has no labels; `mpeg7audio index --model` adds them")
    return store.execute(
        f"SELECT {columns} FROM {store.table('labels')} WHERE folded = CAST(? AS TEXT)"
        f" ORDER BY {order}",
        folded(label).encode(errors="replace"),
    ).fetchall()


def entries_with(store: Store, label: str) -> list[int]:
    """The entries that have a label anywhere."""
    return [entry for (entry,) in _uses(store, label, "DISTINCT entry", "entry")]


def labelled(store: Store, label: str) -> list[Hit]:
    """Each entry that has a label, with all its segments that do. The surest use is its score."""
    rows = _uses(store, label, "entry, coalesce(confidence, 1), start, stop", "entry, start")
    hits = []
    for entry, group in groupby(rows, itemgetter(0)):
        uses = list(group)
        segments = tuple(
            Occurrence.rounded(start, stop, confidence)
            for _, confidence, start, stop in uses
            if start not in (None, UNKNOWN_START)
        )
        offset = max(segments, key=lambda each: each.score).start if segments else None
        hits.append(Hit(entry, max(use[1] for use in uses), offset, segments))
    return hits


def histogram_scores(store: Store, query: Histogram) -> tuple[Array, Array]:
    """Entries, and 1 less half their summed squared difference, which is the standard's measure."""
    rows = store.execute(
        "SELECT entry, frequencies FROM histograms"
        " WHERE model = ? AND label = ? AND length(frequencies) = length(?)",
        *query,
    ).fetchall()
    if not store.value("SELECT 1 FROM histograms WHERE model = ?", query.model):
        cause = "has no state histograms from this model; `mpeg7audio index --model` adds them"
        raise InputError(store.name, cause)
    wanted = np.frombuffer(query.frequencies, FREQUENCY)
    stored = b"".join(row[1] for row in rows)
    frequencies = np.frombuffer(stored, FREQUENCY).reshape(-1, len(wanted))
    scores = 1 - ((frequencies - wanted) ** 2).sum(axis=1) / 2
    return np.array([row[0] for row in rows], int), scores
