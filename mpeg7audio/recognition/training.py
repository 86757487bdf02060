"""Labelled sounds to a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.errors import InputError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.calibration import fit_factor, hold_out
from mpeg7audio.recognition.clips.clip_model import ClipTrainer, fusion_weight
from mpeg7audio.recognition.corpus import Corpus, Describer
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.features.base import Features, features_named, name_of, sounding
from mpeg7audio.recognition.hmm.fitting import fit_classes
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.recognizer import Recognizer
from mpeg7audio.threads import map_in_threads


def describe_examples(examples: Sequence[Example], recipe: Recipe, describer: Describer) -> Corpus:
    """The examples, described as the recipe's features need."""
    kind = features_named(recipe.features)
    return Corpus(examples, kind, kind.options(recipe), describer)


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


def fit(
    corpus: Corpus, indices: Array, recipe: Recipe, *, calibrated: bool = True, jobs: int | None = 1
) -> ClassificationModel:
    """A model of the classes among some clips of a corpus, learned from those clips alone."""
    labels, classes, features = fit_features(corpus, indices, recipe)
    described = corpus.suited(features, indices)
    clips = [rows[sounding(rows)] for rows in map(features.rows, described)]
    for clip, description in zip(clips, described, strict=True):
        if not len(clip):
            raise InputError(name_of(description), "is silent in the bands that all clips share")
    seconds = float(np.median([len(clip) for clip in clips]) * features.hop)
    settings = {**recipe.settings, **features.settings, "typicalDuration": round(seconds, 4)}
    stated = {name: as_text(value) for name, value in settings.items() if value is not None}

    def fit_on(chosen: Array) -> ClassificationModel:
        own = [[clips[i] for i in chosen[classes[chosen] == each]] for each in range(len(labels))]
        models = fit_classes(own, labels, features, recipe)
        return ClassificationModel(models, stated, tuple(corpus.notes), features.parameters)

    everything = np.arange(len(clips))
    if not calibrated and not recipe.clip_model:
        return fit_on(everything)
    kept, tried = hold_out(classes)

    def try_out() -> Array:
        trial = Recognizer(fit_on(kept))
        return np.array([trial.decode(described[index]).evidence for index in tried])

    stored, evidence = map_in_threads(
        lambda job: job(), [lambda: fit_on(everything), try_out], jobs
    )
    assert isinstance(stored, ClassificationModel)
    assert isinstance(evidence, np.ndarray)
    if recipe.clip_model:
        trainer = ClipTrainer(list(map(features.rows, described)), classes, recipe.seed, jobs)
        unseen = trainer.fit(kept).weigh(trainer.statistics[tried])
        weight = fusion_weight(evidence, unseen, classes[tried])
        stored, evidence = (
            trainer.fit(everything).beside(stored, weight),
            evidence + weight * unseen,
        )
    factor = fit_factor(evidence, classes[tried])
    return replace(stored, settings={**stored.settings, "calibration": as_text(factor)})
