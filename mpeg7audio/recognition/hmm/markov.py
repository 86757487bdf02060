"""Continuous hidden Markov models, and their training by the Baum-Welch algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.hmm.gaussians import Densities, quadratic_forms, symmetric, whiteners
from mpeg7audio.recognition.hmm.kernels import forward_backward
from mpeg7audio.recognition.hmm.layouts import ONSET, Layout

# Pseudo-counts, so that no permitted move is ever impossible.
TRANSITION_PRIOR = 0.1
INITIAL_PRIOR = 1.0
# Each state also sees this many frames of its whole class, so that a starved one stays sound.
STATE_PRIOR = 1.0

# The scaled recursions must never meet a frame that is impossible in every reachable state.
LEAST_PROBABILITY = 1e-100
LEAST_LOG_RATIO = -200.0
LEAST_POSTERIOR = 1e-9


class Hmm(NamedTuple):
    """Initial probabilities, transitions, and each state's mean and inverse covariance."""

    initial: Array
    transitions: Array
    means: Array
    precisions: Array


def moments(frames: Array) -> tuple[Array, Array]:
    """The mean and covariance of frames."""
    mean = frames.mean(axis=0)
    deviations = frames - mean
    return mean, deviations.T @ deviations / len(frames)


@dataclass(frozen=True)
class Constraints:
    """What keeps the Gaussians of one class sound, and gives them their structure."""

    # Added to every covariance.
    floor: Array
    # How far each state's covariance moves towards the mean one of its class, from 0 to 1.
    shrinkage: float
    diagonal: bool
    # Only so many leading dimensions differ between states. The rest are tied.
    free: int
    # They take this mean and covariance, which are the whole class's.
    whole: tuple[Array, Array]

    def apply(self, states: tuple[Array, Array]) -> tuple[Array, Array]:
        """Means and precisions, from the states' means and covariances."""
        means, covariances = (values.copy() for values in states)
        whole_mean, whole_covariance = self.whole
        tied = slice(self.free, None)
        means[:, tied] = whole_mean[tied]
        covariances[:, tied, tied] = whole_covariance[tied, tied]
        is_free = np.arange(means.shape[1]) < self.free
        kept = np.eye(len(is_free)) if self.diagonal else np.equal.outer(is_free, is_free)
        return means, symmetric(np.linalg.inv((covariances + self.floor) * kept))


def baum_welch(
    sequences: Sequence[Array],
    layout: Layout,
    constraints: Constraints,
    iterations: int,
    lulls: tuple[Array, Array] | None = None,
) -> Hmm:
    """Train on sequences of frames, from a start that needs no random numbers.

    `lulls` are the means and precisions of the first states and of the last. They stay as they are.
    """
    frames = np.concatenate(sequences)
    whole = moments(frames)
    states = len(layout.may_start)
    given = len(lulls[0]) if lulls else 0
    posteriors = [np.eye(states)[path] for path in layout.paths]
    moves = sum(each[:-1].T @ each[1:] for each in posteriors)

    def maximize() -> Hmm:
        initial = (sum(each[0] for each in posteriors) + INITIAL_PRIOR) * layout.may_start
        transitions = (moves + TRANSITION_PRIOR) * layout.may_move
        learned = np.concatenate(posteriors)[:, given : states - given]
        found = constraints.apply(_state_moments(frames, learned, whole, constraints))
        means, precisions = found
        if lulls:
            means, precisions = (
                np.concatenate([a, b, a]) for a, b in zip(lulls, found, strict=True)
            )
            # The lulls cost every class the same.
            initial = layout.may_start
            transitions[:given] = (1 - ONSET) * np.eye(given, states) + ONSET * np.eye(states)[
                given
            ]
            last = transitions[-given - 1]
            last[-given:] = last[-given:].mean()
        transitions /= transitions.sum(axis=1, keepdims=True)
        return Hmm(initial / initial.sum(), transitions, means, precisions)

    hmm = maximize()
    for _ in range(iterations):
        posteriors, moves = _expectations(hmm, frames, [len(each) for each in sequences])
        hmm = maximize()
    return hmm


def _expectations(hmm: Hmm, frames: Array, lengths: list[int]) -> tuple[list[Array], Array]:
    """Each sequence's state posteriors, and the expected count of each transition."""
    densities = Densities(quadratic_forms(whiteners(hmm.means, hmm.precisions)))(frames)
    ratios = np.exp(np.maximum(densities - densities.max(axis=1, keepdims=True), LEAST_LOG_RATIO))
    initial, transitions = hmm.initial + LEAST_PROBABILITY, hmm.transitions + LEAST_PROBABILITY
    posteriors, moves = [], np.zeros_like(transitions)
    for sequence in np.split(ratios, np.cumsum(lengths)[:-1]):
        own_posteriors, own_moves = forward_backward(initial, transitions, sequence)
        posteriors.append(own_posteriors)
        moves += own_moves
    return posteriors, moves


def _state_moments(
    frames: Array, posteriors: Array, whole: tuple[Array, Array], constraints: Constraints
) -> tuple[Array, Array]:
    """Each state's mean and covariance, drawn towards those of its class."""
    whole_mean, whole_covariance = whole
    deviations = frames - whole_mean
    counts = posteriors.sum(axis=0) + STATE_PRIOR
    shifts = posteriors.T @ deviations / counts[:, np.newaxis]
    if constraints.diagonal:
        sums = (posteriors.T @ deviations**2)[..., np.newaxis] * np.eye(frames.shape[1])
    else:
        sums = np.array([_scatter(deviations, weights) for weights in posteriors.T])
    covariances = (sums + STATE_PRIOR * whole_covariance) / counts[:, np.newaxis, np.newaxis]
    covariances -= shifts[:, np.newaxis] * shifts[..., np.newaxis]
    pooled = np.average(covariances, axis=0, weights=counts)
    return whole_mean + shifts, covariances + constraints.shrinkage * (pooled - covariances)


def _scatter(deviations: Array, weights: Array) -> Array:
    """The weighted sum of outer products. Most frames are far from a state, and are passed over."""
    is_near = weights > LEAST_POSTERIOR
    weighted = deviations[is_near] * np.sqrt(weights[is_near, np.newaxis])
    sums: Array = weighted.T @ weighted
    return sums
