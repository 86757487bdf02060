from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio import Annotation, Description, Segment
from mpeg7audio.recognition.evaluation.timelines import TimelineScore, score_timeline
from mpeg7audio.recognition.examples import Span
from mpeg7audio.recognition.folds import dealt, hold_out
from mpeg7audio.recognition.timelines import turns


@dataclass
class Given:
    scores: np.ndarray

    @property
    def silent(self):
        return np.zeros(len(self.scores), bool)

    def between(self, first, stop):
        return self.scores[first:stop]


@given(st.integers(0, 10_000), st.floats(0.1, 3000))
def test_the_labels_are_the_best_of_all_paths(seed, size):
    random = np.random.default_rng(seed)
    scores, costs = size * random.normal(size=(5, 3)), size * random.uniform(0.4, 1, 3)

    def total(path):
        changes = sum(min(costs[a], costs[b]) for a, b in pairwise(path) if a != b)
        return scores[range(5), path].sum() - changes

    best = max(product(range(3), repeat=5), key=total)
    assert tuple(turns.best_labels(Given(scores), costs)) == best


def test_deciding_in_blocks_changes_nothing(monkeypatch):
    evidence, costs = Given(np.random.default_rng(0).normal(size=(1000, 3))), np.full(3, 3.0)
    whole = turns.best_labels(evidence, costs)
    monkeypatch.setattr(turns, "BLOCK", 70)
    assert np.array_equal(turns.best_labels(evidence, costs), whole)


def test_a_brief_class_is_found_but_is_no_cheap_way_between_long_ones():
    scores = np.tile([0.0, -1, -3], (300, 1))
    # The second class leads for a while, but not by enough. The third is there for three frames.
    scores[100:130, 1], scores[200:203, 2] = 1, 5
    labels = turns.best_labels(Given(scores), np.array([50.0, 50, 1]))
    assert turns.turns_of(labels, labels) == [(0, 200, 0), (200, 203, 2), (203, 300, 0)]


def test_timelines_are_scored_by_time_and_by_half_overlap():
    parts = [(0, 1, "a"), (1, 3, "background"), (3, 4, "b"), (4, 6, "a"), (6, 10, "b")]
    segments = [Segment(a, b - a, annotations=[Annotation(k, True)]) for a, b, k in parts]
    labelled = [(0, 2, "a"), (2, 3, "background"), (3, 6, "b")]
    truth = [(Span(Fraction(a), Fraction(b)), label) for a, b, label in labelled]
    score = score_timeline(Description(duration=10, segments=segments), truth)
    # The first event overlaps by just half and the second by a third. The last 4 s are not scored.
    assert score == TimelineScore(seconds=6, right_seconds=3, events=2, reported=3, found=1)
    assert score.event_f1 == 0.4


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 7)), min_size=1))
def test_folds_keep_units_whole_and_validation_never_takes_a_whole_class(pairs):
    classes, units = (np.unique_inverse(column)[1] for column in np.array(pairs).T)
    folds = dealt(classes, units, 3, 0)
    assert len(set(zip(units, folds, strict=True))) == len(set(units))
    assert len(set(folds)) == min(3, len(set(units)))
    assert set(classes[~hold_out(classes, units)]) == set(classes)
