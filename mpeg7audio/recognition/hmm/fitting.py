"""One sound model for each class, from rows of features."""

from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.recognition.features.base import Features
from mpeg7audio.recognition.hmm.gaussians import bordered
from mpeg7audio.recognition.hmm.markov import Constraints, Hmm, baum_welch, moments
from mpeg7audio.recognition.hmm.refinement import refine
from mpeg7audio.recognition.hmm.scoring import class_transform
from mpeg7audio.recognition.recipes import Recipe

# The chance in each frame of a jump to any state, which is how the background is entered and left.
JUMP = 0.02
# The background is fitted to about this many frames of each class.
BACKGROUND_FRAMES = 4000


def fit_classes(
    clips: Sequence[Sequence[Array]], labels: Sequence[str], features: Features, recipe: Recipe
) -> tuple[SoundModel, ...]:
    """Train on the sounding rows of each class's clips."""
    sample = np.concatenate([_sample(own) for own in clips])
    overall_mean, overall_covariance = moments(features.observe(sample))
    floor = recipe.variance_floor * features.noise(sample)
    if recipe.clip_variability:
        floor = floor + recipe.clip_variability * _between_clips(clips, features)
    background = recipe.background and recipe.topology == "ergodic" and recipe.states > 2
    fitted_states = recipe.states - 1 if background else recipe.states
    bases, transforms, hmms = [], [], []
    for own in clips:
        basis, free = features.basis(np.concatenate(own), recipe)
        transform = class_transform(basis, len(floor))
        sequences = [features.observe(clip) @ transform for clip in own]
        constraints = Constraints(
            transform.T @ floor @ transform, recipe.shrinkage, recipe.covariance == "diag", free
        )
        hmm = baum_welch(
            sequences,
            fitted_states,
            constraints,
            left_right=recipe.topology == "left-right",
            iterations=recipe.iterations,
        )
        if background:
            mean = overall_mean @ transform
            covariance = transform.T @ overall_covariance @ transform
            state = mean[np.newaxis], covariance[np.newaxis]
            whole = moments(np.concatenate(sequences))
            hmm = _with_state(hmm, *constraints.apply(state, whole))
        bases.append(basis)
        transforms.append(bordered(transform))
        hmms.append(hmm)
    if recipe.refine and len(clips) > 1:
        random = np.random.default_rng(recipe.seed)
        hmms = refine(hmms, np.array(transforms), clips, features, constraints, random)
    return tuple(
        SoundModel(
            label,
            *hmm,
            features.observed,
            basis,
            f"class-{number}",
            tuple(f"class-{number}-state-{state + 1}" for state in range(recipe.states)),
        )
        for number, (label, hmm, basis) in enumerate(zip(labels, hmms, bases, strict=True), 1)
    )


def _sample(clips: Sequence[Array]) -> Array:
    every = -(-sum(map(len, clips)) // BACKGROUND_FRAMES)
    return np.concatenate([clip[::every] for clip in clips])


def _between_clips(clips: Sequence[Sequence[Array]], features: Features) -> Array:
    """The covariance of clips' mean observations about those of their classes."""
    means = [np.array([features.observe(clip).mean(axis=0) for clip in own]) for own in clips]
    return moments(np.concatenate([own - own.mean(axis=0) for own in means]))[1]


def _with_state(hmm: Hmm, mean: Array, precision: Array) -> Hmm:
    """A model with a background state, which limits the harm of frames that fit no other."""
    states = len(hmm.initial) + 1
    return Hmm(
        np.append(hmm.initial * (states - 1), 1) / states,
        (1 - JUMP) * bordered(hmm.transitions) + JUMP / states,
        np.concatenate([hmm.means, mean]),
        np.concatenate([hmm.precisions, precision]),
    )
