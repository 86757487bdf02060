"""Labelled sounds to a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import ClassificationModel, SoundModel
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.errors import InputError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.calibration import fit_factor, lead_of
from mpeg7audio.recognition.clips.clip_model import ClipTrainer, fusion_weight
from mpeg7audio.recognition.clips.textures import Textures, modulations
from mpeg7audio.recognition.confidence.chances import Confidence, Heard
from mpeg7audio.recognition.confidence.profiles import Profiles, profile
from mpeg7audio.recognition.corpus import Corpus, Describer
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.features.base import Features, features_named, heard_rows, name_of
from mpeg7audio.recognition.folds import hold_out, units_of
from mpeg7audio.recognition.hmm.fitting import fit_classes
from mpeg7audio.recognition.hmm.scoring import Scorer
from mpeg7audio.recognition.pieces import (
    Piece,
    by_class,
    classes_of,
    cut_pieces,
    whole_pieces,
    with_copies,
)
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.structure import chosen_structure
from mpeg7audio.recognition.timelines import rhythm
from mpeg7audio.recognition.timelines.pace import Pace, needs_windows, short_turns
from mpeg7audio.recognition.timelines.rhythm import Rhythm
from mpeg7audio.recognition.versions import Versions
from mpeg7audio.threads import map_in_threads

# The trial model does this share of the refinement.
TRIAL_EFFORT = 0.3
# It is tried on at most so many held-out pieces, as scoring costs pieces times classes, and on one
# excerpt or copy for every so many of them.
MOST_TRIED, PIECES_PER_VERSION = 300, 3
# A class's profile is fitted to at most so many versions.
MOST_PROFILED = 200


def describe_examples(examples: Sequence[Example], recipe: Recipe, describer: Describer) -> Corpus:
    """The examples, described as the recipe's features need."""
    kind = features_named(recipe.features)
    return Corpus(examples, kind, kind.options(recipe), describer, recipe.unlabelled)


def learn_model(corpus: Corpus, recipe: Recipe, jobs: int | None) -> ClassificationModel:
    """A calibrated model of the whole corpus."""
    with single_threaded_blas():
        return fit(corpus, np.arange(len(corpus.examples)), recipe, jobs=jobs)


def fit_features(
    corpus: Corpus, indices: Array, recipe: Recipe
) -> tuple[list[str], Array, Features]:
    """The labels among some clips, each clip's number in them, and features fitted to the clips."""
    present, classes = np.unique(corpus.classes[indices], return_inverse=True)
    described = [corpus.descriptions[index] for index in indices]
    features = features_named(recipe.features).fitted(described, classes, recipe, corpus.bandwidth)
    return [corpus.labels[each] for each in present], classes, features


@dataclass(frozen=True)
class _Lesson:
    """Everything that is learned from, and the recipe with its structure chosen."""

    labels: list[str]
    features: Features
    recipe: Recipe
    pieces: list[Piece]
    # Which pieces a trial model does not see.
    is_held: Array
    # The seconds that a short turn of each class lasts.
    turns: Array

    @classmethod
    def of(cls, corpus: Corpus, indices: Array, recipe: Recipe, jobs: int | None) -> Self:
        labels, classes, features = fit_features(corpus, indices, recipe)
        sounds = []
        for description in corpus.suited(features, indices):
            sounds.append(features.rows(description))
            if not sounds[-1].any():
                raise InputError(
                    name_of(description), "is silent in the bands that all clips share"
                )
        if recipe.topology == "left-right":
            pieces = whole_pieces(sounds, classes)
        else:
            pieces = cut_pieces(sounds, classes, features.hop)
        if recipe.augment and features.channels:
            pieces = with_copies(pieces, features.channels, recipe.seed)
        examples = [corpus.examples[index] for index in indices]
        units = units_of(examples)[[piece.sound for piece in pieces]]
        is_held = hold_out(classes_of(pieces), units)
        kept, held = ([pieces[n] for n in np.flatnonzero(each)] for each in (~is_held, is_held))
        recipe = chosen_structure(kept, held, features, recipe, jobs)
        turns = short_turns(examples, sounds, classes, features)
        return cls(labels, features, recipe, pieces, is_held, turns)

    @property
    def everything(self) -> Array:
        return np.arange(len(self.pieces))

    @property
    def kept(self) -> Array:
        return np.flatnonzero(~self.is_held)

    def sound_models(self, numbers: Array, effort: float) -> tuple[SoundModel, ...]:
        groups = by_class([self.pieces[number] for number in numbers])
        return fit_classes(groups, self.labels, self.features, self.recipe, effort)

    def tried(self, versions: Versions) -> Array:
        """The versions to try a trial model on. If no piece can be spared, it has seen them."""
        held = np.flatnonzero(self.is_held) if self.is_held.any() else self.everything
        recorded = _at_most(held, MOST_TRIED)
        others = versions.of_pieces(held)[len(held) :]
        return np.append(recorded, _at_most(others, -(-len(recorded) // PIECES_PER_VERSION)))

    def trial_fits(self, sounds: Sequence[Array]) -> Array:
        """Sounds by classes: scores per frame under models that have not seen the held pieces."""
        scorer = Scorer(self.sound_models(self.kept, TRIAL_EFFORT))
        observed = (self.features.observe(heard_rows(rows)) for rows in sounds)
        return np.array([scorer.scores([frames]) / len(frames) for frames in observed])


def fit(
    corpus: Corpus, indices: Array, recipe: Recipe, *, calibrated: bool = True, jobs: int | None = 1
) -> ClassificationModel:
    """A model of the classes among some clips of a corpus, learned from those clips alone.

    Without calibration it gives the same labels for clips, but no confidence and no pace.
    """
    lesson = _Lesson.of(corpus, indices, recipe, jobs)
    settings = {**lesson.recipe.settings, **lesson.features.settings}
    stated = {name: as_text(value) for name, value in settings.items() if value is not None}

    def whole() -> ClassificationModel:
        models = lesson.sound_models(lesson.everything, 1)
        return ClassificationModel(models, stated, tuple(corpus.notes), lesson.features.parameters)

    if not calibrated and not recipe.clip_model:
        return whole()
    versions = Versions.of(
        lesson.pieces, lesson.features.channels if recipe.augment else None, recipe.seed
    )
    tried = lesson.tried(versions)

    def try_out() -> Array:
        return lesson.trial_fits([versions.rows[place] for place in tried])

    stored, fits = map_in_threads(lambda task: task(), [whole, try_out], jobs)
    assert isinstance(stored, ClassificationModel)
    assert isinstance(fits, np.ndarray)
    evidence = fits
    if recipe.clip_model:
        bands = versions.rows[0].shape[1] - 1
        textures = Textures.drawn(bands, np.random.default_rng(recipe.seed))
        trainer = ClipTrainer(versions, textures, jobs)
        unseen = trainer.fit(lesson.kept).weigh(trainer.statistics[tried])
        weight = fusion_weight(fits, unseen, versions.classes[tried])
        stored = trainer.fit(lesson.everything).beside(stored, weight)
        evidence = fits + weight * unseen
    measured = _measured(lesson, versions, tried, evidence, fits)
    if recipe.rhythm and recipe.features == "asp" and needs_windows(lesson.turns):
        measured |= _rhythm(lesson, versions, tried, fits, jobs).settings
    return replace(stored, settings={**stored.settings, **measured})


def _rhythm(
    lesson: _Lesson, versions: Versions, tried: Array, fits: Array, jobs: int | None
) -> Rhythm:
    trainer = ClipTrainer(versions, modulations, jobs, rhythm.SHRINKAGE)
    unseen = trainer.fit(lesson.kept).weigh(trainer.statistics[tried])
    weight = fusion_weight(fits, unseen, versions.classes[tried], rhythm.PREFERENCE)
    share = lead_of(fits) / lead_of(fits + weight * unseen)
    model = trainer.fit(lesson.everything)
    return Rhythm(replace(model, weights=share * weight * model.weights), share)


def _measured(
    lesson: _Lesson, versions: Versions, tried: Array, evidence: Array, fits: Array
) -> dict[str, str]:
    """The settings that follow from how the trial model did."""
    truth = versions.classes[tried]

    @cache
    def point(place: int) -> Array:
        return profile(lesson.features.logarithmic(heard_rows(versions.rows[place])))

    def profiles(numbers: Array) -> Profiles:
        places = versions.of_pieces(numbers)
        own = (places[versions.classes[places] == each] for each in range(len(lesson.labels)))
        places = np.concatenate([_at_most(each, MOST_PROFILED) for each in own])
        points = np.array([point(place) for place in places])
        return Profiles.fitted(points, versions.classes[places], versions.classes[numbers])

    trial = profiles(lesson.kept)
    heard = Heard(evidence, fits, np.array([trial.distances(point(place)) for place in tried]))
    pace = Pace.fitted(lesson.turns, heard, truth, lesson.features.hop)
    is_recorded = tried < len(lesson.pieces)
    settings = {"calibration": as_text(fit_factor(evidence[is_recorded], truth[is_recorded]))}
    if lesson.is_held.any():
        is_right = (evidence.argmax(axis=1) == truth)[is_recorded]
        settings |= {"heldOutClips": str(len(is_right)), "heldOutRight": str(is_right.sum())}
    confidence = Confidence.fitted(profiles(lesson.everything), heard, truth)
    return settings | pace.settings | confidence.settings


def _at_most(numbers: Array, most: int) -> Array:
    """Evenly spaced."""
    return numbers.take(np.linspace(0, len(numbers) - 1, min(most, len(numbers))).astype(int))
