"""Places that may hold part of a query, found by comparing it with every block of the index.

One matrix product gives the likeness of each block to the query at each shift of 60 ms. A match is
a diagonal in that, so three blocks in a row are summed along it.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import Fingerprint
from mpeg7audio.retrieval.identifying.outlines import (
    BLOCK_SIZE,
    BLOCK_TICKS,
    LEAST_LENGTH,
    STORED_LENGTH,
    TERMS,
    blocks_at,
)
from mpeg7audio.threads import map_in_threads

SHIFT_TICKS = 6
SHIFTS = BLOCK_TICKS // SHIFT_TICKS
IN_A_ROW = 3
# Sums are in deviations of unrelated sound. Those over the second are not the work of chance.
LEAST_SUM, SURE_SUM = 4.5, 7.0
# A step of the query is divided by its length, plus 1, to this exponent.
EVENING = 1.3
# Blocks that stay in the cache with their products, and blocks that a thread takes at once.
_CACHED, _TASK = 512, 1 << 14


class Nominees(NamedTuple):
    """Each says that a block starts at a tick of the query, if that runs at `speeds`."""

    blocks: Array
    ticks: Array
    speeds: Array
    sums: Array

    @classmethod
    def joined(cls, parts: Sequence["Nominees"]) -> "Nominees":
        """All of them, in order."""
        empty = cls(np.empty(0, int), np.empty(0), np.empty(0), np.empty(0))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def best_and_others(self, count: int) -> tuple["Nominees", "Nominees"]:
        """So many of the best, with all that are sure, and the rest."""
        is_best = self.sums > SURE_SUM
        is_best[np.argsort(-self.sums, kind="stable")[:count]] = True
        best, others = ([each[chosen] for each in self] for chosen in (is_best, ~is_best))
        return Nominees(*best), Nominees(*others)


class Stretch(NamedTuple):
    """Part of a query at one speed, as turns of one block's length. Turn 0 starts with it."""

    turns: range
    speed: float


def turns_of(query: Fingerprint, speed: float) -> range:
    """The turns in which rows of blocks must start, so that they reach all of a query."""
    last = math.ceil(len(query.ticks) * speed / BLOCK_TICKS)
    return range(-1, max(last - IN_A_ROW + 1, 0))


def scan(
    query: Fingerprint, stretch: Stretch, blocks: Array, wanted: int, most: int, jobs: int | None
) -> Nominees:
    """For each turn, the `wanted` best places, and the sure ones up to `most`."""
    turns = stretch.turns
    places = SHIFT_TICKS * np.arange(SHIFTS * turns.start, SHIFTS * (turns.stop + IN_A_ROW - 1))
    shifted = _evened(blocks_at(query, places, stretch.speed))
    energies = _along_rows(np.einsum("sw,sw->s", shifted, shifted)[:, np.newaxis], across=0)
    lengths = np.sqrt(np.maximum(energies.reshape(-1, SHIFTS).max(axis=1), LEAST_LENGTH**2))
    deviations = lengths * np.float32(STORED_LENGTH / math.sqrt(BLOCK_SIZE))
    # Chance gives about four times as many places over this level as are wanted.
    level = math.sqrt(2 * math.log(max(len(blocks) * SHIFTS / (40 * wanted), 1)))
    limits = max(level, LEAST_SUM) * deviations
    tasks = range(0, len(blocks), _TASK)
    found = np.hstack([*map_in_threads(partial(_scan, shifted, limits, blocks), tasks, jobs)])
    turn, shift, block = found[:3].astype(int)
    sums = found[3] / deviations[turn]
    order = np.lexsort((-sums, turn))
    rank = np.arange(len(order)) - np.searchsorted(turn[order], turn[order])
    kept = order[(rank < wanted) | ((sums[order] > SURE_SUM) & (rank < most))]
    rows, block = (turn * SHIFTS + shift)[kept], block[kept]
    # A row may run over the end of a recording, so its best block stands for it.
    best = _likenesses(shifted, blocks, rows, block).argmax(axis=0)
    ticks = (places[rows] + BLOCK_TICKS * best) / stretch.speed
    return Nominees(block + best, ticks, np.full(len(kept), stretch.speed), sums[kept])


def _evened(blocks: Array) -> Array:
    """A query in which all steps and terms count about alike. Speech over it swells some."""
    steps = blocks.reshape(-1, TERMS)
    steps = steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1) ** EVENING
    steps /= np.sqrt((steps**2).mean(axis=0) + 1e-5)
    evened: Array = steps.reshape(blocks.shape)
    return evened


def _along_rows(products: Array, across: int = 1) -> Array:
    """Shifts by blocks, summed over each row of blocks. The next block lies `across` columns on."""
    height, width = len(products) - (IN_A_ROW - 1) * SHIFTS, products.shape[1] - 2 * across
    first, second, third = (
        products[step * SHIFTS :, step * across :][:height, :width] for step in range(IN_A_ROW)
    )
    sums: Array = first + second
    sums += third
    return sums


def _scan(shifted: Array, limits: Array, blocks: Array, start: int) -> Array:
    """Rows of turn, shift, first block and sum, wherever a turn's best shift passes its limit."""
    found = []
    # Before the first block lie zeros, so that it can also end a row.
    first = start or 1 - IN_A_ROW
    stop = min(start + _TASK, len(blocks))
    # A short query is only zeros at its last shifts.
    used = np.flatnonzero(shifted.any(axis=1)).max(initial=0) + 1
    products = np.zeros((len(shifted), _CACHED + IN_A_ROW - 1), np.float32)
    for at in range(first, stop, _CACHED):
        count = min(_CACHED, stop - at) + IN_A_ROW - 1
        np.matmul(shifted[:used], _floats(blocks, at, count).T, out=products[:used, :count])
        sums = _along_rows(products[:, :count]).reshape(len(limits), SHIFTS, -1)
        turn, column = np.nonzero(sums.max(axis=1) > limits[:, np.newaxis])
        shift = sums[turn, :, column].argmax(axis=1)
        found.append(np.array([turn, shift, at + column, sums[turn, shift, column]]))
    return np.hstack(found)


def _floats(blocks: Array, first: int, count: int) -> Array:
    """Some blocks, with zeros for those that lie outside."""
    inside = blocks[max(first, 0) : first + count].astype(np.float32)
    before = max(-first, 0)
    after = count - before - len(inside)
    return np.pad(inside, ((before, after), (0, 0))) if before or after else inside


def _likenesses(shifted: Array, blocks: Array, rows: Array, firsts: Array) -> Array:
    """What each block of these rows adds to its sum."""
    parts = []
    for step in range(IN_A_ROW):
        at = firsts + step
        part = np.vecdot(shifted[rows + step * SHIFTS], blocks.take(at, axis=0, mode="clip"))
        parts.append(np.where((at >= 0) & (at < len(blocks)), part, -np.inf))
    return np.array(parts)
