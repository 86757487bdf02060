"""The best sequence of classes, from each frame's evidence and a cost for each change."""

from typing import NamedTuple, Protocol

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.hmm.kernels import viterbi

# Frames are decided a block at a time, with so many more in view.
BLOCK, AHEAD = 1 << 14, 1 << 12
# A change of class in a silence costs this share of the usual.
SHARE_IN_SILENCE = 0.25
# A class is brief if its cost is under this share of the highest.
BRIEF = 0.25
IMPOSSIBLE = -1e30


class Turn(NamedTuple):
    """Frames of one class."""

    first: int
    stop: int
    label: int


class Evidence(Protocol):
    """What speaks for each class in each frame."""

    # Which frames lie in a long silence.
    silent: Array

    def between(self, first: int, stop: int) -> Array:
        """Log likelihoods, frames by classes."""


def best_labels(evidence: Evidence, costs: Array) -> Array:
    """Each frame's class. A change between two classes costs the lesser of their costs.

    A brief class would be a cheap way between two others. So it may stand only where it also wins
    when all changes are as cheap.
    """
    is_brief = costs < BRIEF * costs.max()
    cheap = _decode(evidence, np.full(len(costs), costs.min())) if is_brief.any() else None
    return _decode(evidence, costs, is_brief, cheap)


def _decode(
    evidence: Evidence, costs: Array, is_brief: Array | None = None, cheap: Array | None = None
) -> Array:
    """Viterbi's algorithm over the classes, and one more state for silence."""
    classes, frames = len(costs), len(evidence.silent)
    changes = np.zeros((classes + 1, classes + 1))
    changes[:-1, :-1] = np.minimum.outer(costs, costs) * (1 - np.eye(classes))
    changes[-1, :-1] = changes[:-1, -1] = costs * SHARE_IN_SILENCE / 2
    # The kernel takes probabilities, so everything is scaled to keep them from underflowing.
    scale = max(costs.max() / 100, 1)
    moves = np.exp(-changes / scale)
    labels, initial = np.zeros(frames, np.min_scalar_type(classes)), np.ones(classes + 1)
    for first in range(0, frames, BLOCK):
        stop = min(first + BLOCK + AHEAD, frames)
        scores = np.empty((stop - first, classes + 1))
        scores[:, :-1] = evidence.between(first, stop) / scale
        scores[:, -1] = np.where(evidence.silent[first:stop], 0, IMPOSSIBLE)
        if is_brief is not None and cheap is not None:
            has_lost = cheap[first:stop, np.newaxis] != np.arange(classes)
            scores[:, :-1][is_brief & has_lost] = IMPOSSIBLE
        path = viterbi(initial, moves, scores)[1][:BLOCK]
        labels[first : first + BLOCK], initial = path, moves[path[-1]]
    return labels


def turns_of(labels: Array, breaks: Array) -> list[Turn]:
    """The runs of one label. A run also ends wherever the flags of `breaks` change."""
    is_change = (labels[1:] != labels[:-1]) | (breaks[1:] != breaks[:-1])
    firsts = [0, *(np.flatnonzero(is_change) + 1).tolist()]
    stops = [*firsts[1:], len(labels)]
    return [
        Turn(first, stop, int(labels[first])) for first, stop in zip(firsts, stops, strict=True)
    ]
