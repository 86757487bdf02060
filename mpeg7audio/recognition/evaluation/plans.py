"""Which clips of a corpus each trial trains on, and which it tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import Mpeg7AudioError
from mpeg7audio.recognition.corpus import Corpus
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.folds import dealt, units_of

FOLDS = 5
_FLATTERS = "which flatters the result"


@dataclass(frozen=True)
class Trial:
    """The clips of a corpus to train on, and those to test on."""

    name: str
    train: Array
    test: Array


class Plan(NamedTuple):
    """The name of the protocol, its trials, and what a user should know about them."""

    protocol: str
    trials: list[Trial]
    notes: list[str]


def plan_trials(corpus: Corpus, folds: int | None, seed: int) -> Plan:
    """Follow the table's folds or split, unless there are none or `folds` gives a number."""
    first = corpus.examples[0]
    if folds is None and first.fold is not None:
        protocol, marks = "given folds", np.array([each.fold for each in corpus.examples])
    elif folds is None and first.split is not None:
        protocol, marks = "given split", np.array([each.split for each in corpus.examples])
    else:
        protocol, numbers = _own_folds(corpus, folds or FOLDS, seed)
        marks = (numbers + 1).astype(str)
    names = sorted(set(marks.tolist()), key=lambda name: (len(name), name))
    is_labelled = np.array([each.is_labelled for each in corpus.examples])
    if protocol == "given split":
        tested = "test" if "test" in names else "validation"
        trials = [Trial(tested, np.flatnonzero(marks == "train"), np.flatnonzero(marks == tested))]
    else:
        trials = [Trial(n, np.flatnonzero(marks != n), np.flatnonzero(marks == n)) for n in names]
        trials = [trial for trial in trials if is_labelled[trial.test].any()]
    if not all(is_labelled[each.train].any() and is_labelled[each.test].any() for each in trials):
        raise Mpeg7AudioError(f"with the {protocol}, no clips are left to train on or to test on")
    units, notes = units_of(corpus.examples), []
    if any(np.isin(units[trial.test], units[trial.train]).any() for trial in trials):
        notes.append(f"one group or recording is both trained and tested on, {_FLATTERS}")
    return Plan(protocol, trials, notes)


def _own_folds(corpus: Corpus, folds: int, seed: int) -> tuple[str, Array]:
    """The protocol, and each clip's fold from 0. There are no more folds than groups."""
    units = units_of(corpus.examples)
    if not units.any():
        units = units_of([replace(each, group=None) for each in corpus.examples])
    if units.max() + 1 == len(units):
        # Shuffled, sorted by class and dealt out, which works for classes of any size.
        order = np.random.default_rng(seed).permutation(len(corpus.classes))
        order = order[np.argsort(corpus.classes[order], kind="stable")]
        return "stratified cross-validation", order.argsort() % folds
    if not units.any():
        return "consecutive parts of one recording", _consecutive(corpus.examples, folds)
    is_grouped = len({each.group for each in corpus.examples}) > 1
    protocol = f"cross-validation by {'group' if is_grouped else 'recording'}"
    return protocol, dealt(corpus.classes, units, min(folds, units.max() + 1), seed)


def _consecutive(examples: Sequence[Example], folds: int) -> Array:
    starts = np.array([float(each.span.start) if each.span else 0 for each in examples])
    numbers: Array = starts.argsort(kind="stable").argsort() * folds // len(starts)
    return numbers
