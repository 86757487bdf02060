"""Discriminative training of Gaussians that Baum-Welch has fitted.

Baum-Welch makes each model fit its own class, whatever the others look like. Here stochastic
gradient steps make each clip's mean Viterbi score per frame beat its rivals' by a margin. Clips
are perturbed anew at every step, and the result is the average of the steps. Only means and
covariances change, so the models stay ordinary MPEG-7 ones.

This is minimum classification error (MCE) training in its large-margin form, except that the loss
is the cross-entropy of a softmax over the classes, where classic MCE has a sigmoid.
"""

import math
from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.calibration import softmax
from mpeg7audio.recognition.features.base import Features
from mpeg7audio.recognition.hmm.gaussians import (
    Densities,
    from_whiteners,
    quadratic_forms,
    whiteners,
)
from mpeg7audio.recognition.hmm.kernels import viterbi
from mpeg7audio.recognition.hmm.markov import Constraints, Hmm
from mpeg7audio.recognition.hmm.material import Material

# Each class takes part in so many steps, or fewer if it has few clips to learn from.
STEPS = 300
STEPS_PER_CLIP = 12
# Models with more states than this take fewer steps, so that they take no longer.
USUAL_STATES = 16
# A step sets at most so many classes against each other, so that cost grows only with their number.
CLASSES_PER_STEP = 10
CLIPS_PER_CLASS = 2
# Neighbouring frames overlap, so a few spread over the whole clip tell nearly as much as all.
FRAMES_PER_CLIP = 64

RATE = 0.12
MEAN_RATE = 0.5
SHARPNESS = 1.0
MARGIN = 2.0


def refine(
    hmms: Sequence[Hmm],
    transforms: Array,
    materials: Sequence[Material],
    features: Features,
    constraints: Constraints,
    movable: Array,
    effort: float,
    random: np.random.Generator,
) -> list[Hmm]:
    """Better models, from each class's model, bordered basis and material.

    Only the `movable` states change, and `effort` is the share of the usual steps to take.
    """
    current = np.array([whiteners(hmm.means, hmm.precisions) for hmm in hmms])
    total = np.zeros_like(current)
    rates = _rates(current.shape[-1], constraints)
    clips = max(len(own.recorded) for own in materials)
    effort *= min(USUAL_STATES / len(movable), 1)
    steps = math.ceil(effort * min(STEPS, STEPS_PER_CLIP * clips))
    groups = -(-len(hmms) // CLASSES_PER_STEP)
    for step in range(1, steps + 1):
        for group in np.array_split(random.permutation(len(hmms)), groups):
            batch = [
                _excerpt(materials[each].drawn(random), random)
                for each in group
                for _ in range(CLIPS_PER_CLASS)
            ]
            lengths = np.array([len(clip) for clip in batch])
            frames = features.observe(features.perturbed(np.concatenate(batch), lengths, random))
            chosen = [hmms[each] for each in group]
            gradients = _gradients(
                chosen, current[group], transforms[group, np.newaxis], frames, lengths
            )
            current[group] @= _steps(gradients * movable[:, np.newaxis, np.newaxis], rates)
        total += step * current
    averages = total / (steps * (steps + 1) / 2)
    return [
        Hmm(hmm.initial, hmm.transitions, *from_whiteners(average))
        for hmm, average in zip(hmms, averages, strict=True)
    ]


def _excerpt(clip: Array, random: np.random.Generator) -> Array:
    every = -(-len(clip) // FRAMES_PER_CLIP)
    return clip[random.integers(every) :: every]


def _rates(size: int, constraints: Constraints) -> Array:
    """How fast each entry of a whitener moves. Zeros keep it triangular, diagonal or tied."""
    rates = np.eye(size)
    if not constraints.diagonal:
        rates += 2 * np.tri(size, k=-1)
    rates[constraints.free :] = 0
    rates[-1, : constraints.free] = MEAN_RATE
    return rates


def _gradients(
    hmms: Sequence[Hmm], matrices: Array, transforms: Array, frames: Array, lengths: Array
) -> Array:
    """The objective's gradient for each class and state, in that state's white coordinates."""
    classes, states = matrices.shape[:2]
    # About their mean, frames need only single precision, which halves the time.
    centre = frames.mean(axis=0)
    transforms = transforms.copy()
    transforms[..., -1, :] += centre @ transforms[..., :-1, :]
    forms = quadratic_forms(matrices, transforms)
    densities = Densities(forms.reshape(classes * states, *forms.shape[2:]))
    products = densities.products((frames - centre).astype(np.float32))
    by_class = products.T @ densities.weights.T.astype(np.float32)
    by_class = by_class.reshape(len(frames), classes, states).astype(np.float64)
    scores, paths = np.empty((len(lengths), classes)), np.empty((len(frames), classes), int)
    for clip, stop in enumerate(np.cumsum(lengths).tolist()):
        own = slice(stop - lengths[clip], stop)
        for each, hmm in enumerate(hmms):
            scores[clip, each], paths[own, each] = viterbi(
                hmm.initial, hmm.transitions, by_class[own, each]
            )
    truth = np.eye(classes).repeat(CLIPS_PER_CLASS, axis=0)
    errors = truth - softmax(SHARPNESS * scores / lengths[:, np.newaxis] - MARGIN * truth)
    pulls = (errors / (CLIPS_PER_CLASS * lengths[:, np.newaxis])).repeat(lengths, axis=0)
    by_state = np.zeros(by_class.shape, np.float32)
    np.put_along_axis(by_state, paths[..., np.newaxis], pulls[..., np.newaxis], axis=2)
    sums = (by_state.reshape(len(frames), -1).T @ products.T).reshape(classes, states, -1)
    moments = np.zeros_like(forms)
    first, second = densities.pairs
    moments[..., first, second] = moments[..., second, first] = sums
    whitening = transforms @ matrices
    white = whitening.mT @ moments @ whitening
    gradients: Array = white[..., -1:, -1:] * np.eye(white.shape[-1]) - white
    return gradients


def _steps(gradients: Array, rates: Array) -> Array:
    """Matrices near the identity. No step is long, so a variance can never reach zero."""
    sizes = np.sqrt(np.einsum("csij,csij,ij->cs", gradients, gradients, rates))
    shortened = gradients / np.maximum(sizes, 1)[..., np.newaxis, np.newaxis]
    steps: Array = np.eye(len(rates)) + RATE * rates * shortened
    return steps
