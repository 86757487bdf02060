"""One sound model for each class, from rows of features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.recognition.fairness import allowances, shares_for
from mpeg7audio.recognition.features.base import Features
from mpeg7audio.recognition.hmm import layouts
from mpeg7audio.recognition.hmm.gaussians import bordered
from mpeg7audio.recognition.hmm.markov import Constraints, Hmm, baum_welch, moments
from mpeg7audio.recognition.hmm.material import Material
from mpeg7audio.recognition.hmm.refinement import refine
from mpeg7audio.recognition.hmm.scoring import Scorer, class_transform
from mpeg7audio.recognition.pieces import Piece
from mpeg7audio.recognition.recipes import Recipe

# The chance in each frame of a jump to any state, which is how the background is entered and left.
JUMP = 0.02
# The background is fitted to about this many frames of each class.
BACKGROUND_FRAMES = 4000
# One state in so many is for the narrow band, in a model that has at least the second number.
NARROW_EVERY, FEWEST_FOR_NARROW = 3, 9
# A left-right branch has a lull at each end for so many of its states.
STATES_PER_LULL = 6
# Baum-Welch sees one copy in so many.
COPY_STEP = 4
# The usual lead is measured on about so many pieces of each class.
LEAD_PIECES = 8

Gaussians = tuple[Array, Array]


@dataclass(frozen=True)
class _Branch:
    """States that every class has for one kind of channel, and each class's rows for them."""

    clips: Sequence[Sequence[Array]]
    states: int
    # The means and covariances of the quiet before and after sounds. All classes share them, so
    # that the room around a word says nothing about which word it is.
    lulls: Gaussians | None = None

    def with_lulls(self, features: Features) -> Self:
        count = self.states // STATES_PER_LULL
        quiet = []
        for rows in (rows for own in self.clips for rows in own):
            if not count or (levels := features.loudness(rows)) is None:
                return self
            first, stop = layouts.extent(levels)
            quiet += [rows[:first], rows[stop:]]
        frames = features.observe(np.concatenate(quiet))
        if len(frames) < count * frames.shape[1]:
            return self
        by_level = np.array_split(frames[frames[:, 0].argsort()], count)
        means, covariances = zip(*map(moments, by_level), strict=True)
        return replace(self, lulls=(np.array(means), np.array(covariances)))


@dataclass(frozen=True)
class _Space:
    """One class's coordinates, and what holds its Gaussians there."""

    features: Features
    transform: Array
    constraints: Constraints

    def observe(self, clips: Sequence[Array]) -> list[Array]:
        return [self.features.observe(clip) @ self.transform for clip in clips]

    def states(self, shared: Gaussians) -> Gaussians:
        """Means and precisions here, from means and covariances of the shared observations."""
        moved = shared[0] @ self.transform, self.transform.T @ shared[1] @ self.transform
        return self.constraints.apply(moved)


def fit_classes(
    pieces: Sequence[Sequence[Piece]],
    labels: Sequence[str],
    features: Features,
    recipe: Recipe,
    effort: float = 1.0,
) -> tuple[SoundModel, ...]:
    """Train with the recipe's topology and states. `effort` is the share of refinement to do."""
    assert recipe.states
    materials = [Material.of(own) for own in pieces]
    clips = [each.recorded for each in materials]
    sample = np.concatenate([_sample(own) for own in clips])
    overall_mean, overall_covariance = moments(features.observe(sample))
    floor = recipe.variance_floor * features.noise(sample)
    floor = floor + recipe.clip_variability * _between_clips(clips, features)
    has_background = recipe.background and recipe.topology == "ergodic" and recipe.states > 2
    branches = _branches(materials, features, recipe, recipe.states - has_background)
    bases, transforms, hmms = [], [], []
    for number, own in enumerate(clips):
        basis, free = features.basis(np.concatenate(own), recipe)
        transform = class_transform(basis, len(floor))
        learned = [rows for branch in branches for rows in branch.clips[number]]
        whole = moments(features.observe(_sample(learned)) @ transform)
        is_diagonal = recipe.covariance == "diag"
        constraints = Constraints(
            transform.T @ floor @ transform, recipe.shrinkage, is_diagonal, free, whole
        )
        space = _Space(features, transform, constraints)
        hmm = _side_by_side([_fit_branch(each, number, space, recipe) for each in branches])
        if has_background:
            overall = overall_mean[np.newaxis], overall_covariance[np.newaxis]
            hmm = _with_state(hmm, *space.states(overall))
        bases.append(basis)
        transforms.append(bordered(transform))
        hmms.append(hmm)
    if recipe.refine and len(clips) > 1:
        movable = np.append(np.concatenate(list(map(_unshared, branches))), [True] * has_background)
        random = np.random.default_rng(recipe.seed)
        hmms = refine(
            hmms, np.array(transforms), materials, features, constraints, movable, effort, random
        )
    models = tuple(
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
    shares = shares_for(np.array(list(map(len, clips))))
    if recipe.truncated or not shares.any():
        return models
    scorer, scores, classes = Scorer(models), [], []
    for number, own in enumerate(clips):
        for rows in own[:: -(-len(own) // LEAD_PIECES)]:
            scores.append(scorer.scores([features.observe(rows)]) / len(rows))
            classes.append(number)
    return tuple(map(_raised, models, allowances(shares, np.array(scores), np.array(classes))))


def _raised(model: SoundModel, gain: float) -> SoundModel:
    """The model with `gain` added to the log likelihood of every frame, if it has a basis.

    The standard has no place for such a constant. But shorter basis functions press all the
    projections together, which raises their density by the same factor everywhere.
    """
    if model.basis is None or not gain:
        return model
    assert model.means is not None
    assert model.precisions is not None
    functions = model.basis.values.shape[1]
    factor = np.exp(-gain / functions)
    scales = np.append(1, np.full(functions, factor))
    basis = replace(model.basis, fields={"raw": (model.basis.values * factor).astype(np.float32)})
    precisions = model.precisions / np.outer(scales, scales)
    return replace(model, means=model.means * scales, precisions=precisions, basis=basis)


def _branches(
    materials: Sequence[Material], features: Features, recipe: Recipe, states: int
) -> list[_Branch]:
    """A narrow band changes frames so much that it gets states of its own."""
    wide = [each.repeated + each.wide[::COPY_STEP] for each in materials]
    narrow = [each.narrow[::COPY_STEP] for each in materials]
    branches = [_Branch(wide, states)]
    if states >= FEWEST_FOR_NARROW and all(narrow):
        apart = states // NARROW_EVERY
        branches = [_Branch(wide, states - apart), _Branch(narrow, apart)]
    if recipe.background and recipe.topology == "left-right":
        return [each.with_lulls(features) for each in branches]
    return branches


def _fit_branch(branch: _Branch, number: int, space: _Space, recipe: Recipe) -> Hmm:
    sequences = space.observe(branch.clips[number])
    lulls = branch.lulls and space.states(branch.lulls)
    if lulls:
        loudness = [np.asarray(space.features.loudness(rows)) for rows in branch.clips[number]]
        layout = layouts.between_lulls(loudness, branch.states, len(lulls[0]))
    elif recipe.topology == "left-right":
        layout = layouts.left_right(sequences, branch.states)
    else:
        layout = layouts.ergodic(sequences, branch.states)
    return baum_welch(sequences, layout, space.constraints, recipe.iterations, lulls)


def _unshared(branch: _Branch) -> Array:
    lulls = len(branch.lulls[0]) if branch.lulls else 0
    return np.pad(np.ones(branch.states - 2 * lulls, bool), lulls)


def _sample(clips: Sequence[Array]) -> Array:
    every = -(-sum(map(len, clips)) // BACKGROUND_FRAMES)
    return np.concatenate([clip[::every] for clip in clips])


def _between_clips(clips: Sequence[Sequence[Array]], features: Features) -> Array:
    """The covariance of clips' mean observations about those of their classes."""
    means = [np.array([features.observe(clip).mean(axis=0) for clip in own]) for own in clips]
    return moments(np.concatenate([own - own.mean(axis=0) for own in means]))[1]


def _side_by_side(branches: Sequence[Hmm]) -> Hmm:
    """One model in which a path runs through any one of the branches."""
    bounds = np.cumsum([0, *(len(each.initial) for each in branches)])
    transitions = np.zeros((bounds[-1], bounds[-1]))
    for each, first, stop in zip(branches, bounds, bounds[1:], strict=False):
        transitions[first:stop, first:stop] = each.transitions
    return Hmm(
        np.concatenate([each.initial for each in branches]) / len(branches),
        transitions,
        np.concatenate([each.means for each in branches]),
        np.concatenate([each.precisions for each in branches]),
    )


def _with_state(hmm: Hmm, mean: Array, precision: Array) -> Hmm:
    """A model with a background state, which limits the harm of frames that fit no other."""
    states = len(hmm.initial) + 1
    return Hmm(
        np.append(hmm.initial * (states - 1), 1) / states,
        (1 - JUMP) * bordered(hmm.transitions) + JUMP / states,
        np.concatenate([hmm.means, mean]),
        np.concatenate([hmm.precisions, precision]),
    )
