"""Keeping sounds that belong together on one side of a test.

A unit is a set of sounds that share a recording or a group, such as a speaker.
"""

from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.examples import Example

# Units are taken in runs, and every third run is held out. Neighbouring files often come from one
# recording, and holding out single clips would make a model look too good.
RUNS = 9


def units_of(examples: Sequence[Example]) -> Array:
    """Each example's unit, numbered in the order of appearance."""
    parents: dict[tuple[str, str], tuple[str, str]] = {}

    def root(key: tuple[str, str]) -> tuple[str, str]:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key] = parents[parent]
            key = parents[key]
        return key

    for example in examples:
        if example.group is not None:
            parents[root(("recording", example.name))] = root(("group", example.group))
    numbers: dict[tuple[str, str], int] = {}
    roots = (root(("recording", example.name)) for example in examples)
    return np.array([numbers.setdefault(each, len(numbers)) for each in roots])


def dealt(classes: Array, units: Array, folds: int, seed: int) -> Array:
    """Each sound's fold from 0, with whole units, and as even a share of each class as can be."""
    counts = np.zeros((units.max() + 1, classes.max() + 1))
    np.add.at(counts, (units, classes), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    held, sizes, fold_of = np.zeros((folds, counts.shape[1])), np.zeros(folds), {}
    for unit in shuffled[np.argsort(-counts[shuffled].sum(axis=1), kind="stable")]:
        # The fold that has least of this unit's classes, and of those the smallest.
        fold = fold_of[unit] = np.lexsort((sizes, (held @ shares[unit]).round(12)))[0]
        held[fold] += shares[unit]
        sizes[fold] += counts[unit].sum()
    return np.array([fold_of[unit] for unit in units])


def hold_out(classes: Array, units: Array) -> Array:
    """Which sounds to keep from a trial model: about a third, and never all of a class.

    A class that lies in one unit, such as one long file, is divided within it.
    """
    lowest, highest = np.full(units.max() + 1, classes.max()), np.zeros(units.max() + 1, int)
    np.minimum.at(lowest, units, classes)
    np.maximum.at(highest, units, classes)
    # Units of one class are divided class by class, and those of several all together.
    strata = np.where(lowest == highest, lowest, -1)[units]
    held = np.zeros(len(classes), bool)
    for stratum in np.unique(strata):
        own = np.unique(units[strata == stratum])
        held |= np.isin(units, own[_every_third_run(len(own))])
    for each in np.unique(classes):
        own = np.flatnonzero(classes == each)
        if held[own].all() or not held[own].any():
            held[own] = _every_third_run(len(own))
    return held


def _every_third_run(count: int) -> Array:
    runs = np.arange(count) * min(RUNS, count) // count
    chosen: Array = runs % 3 == 1
    return chosen
