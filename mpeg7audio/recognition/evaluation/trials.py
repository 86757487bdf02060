"""A classifier trained and tested on each fold of a corpus."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.options.recognizing import SILENCE, SWITCH_COST
from mpeg7audio.recognition.corpus import Corpus, some_of
from mpeg7audio.recognition.evaluation.classifiers import Classifier
from mpeg7audio.recognition.evaluation.plans import Trial, plan_trials
from mpeg7audio.recognition.evaluation.results import Evaluation, Prediction
from mpeg7audio.recognition.evaluation.timelines import TimelineScore, score_timeline
from mpeg7audio.recognition.features.base import features_named, name_of
from mpeg7audio.recognition.features.cepstra import CepstralFeatures
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.recognizer import Recognizer
from mpeg7audio.recognition.timelines.timeline import timeline
from mpeg7audio.recognition.training import fit_features
from mpeg7audio.threads import map_in_threads


class _Tested(NamedTuple):
    predictions: list[Prediction]
    timelines: list[TimelineScore]
    training_seconds: float
    scoring_seconds: float


def run_trials(
    classifier: Classifier, corpus: Corpus, recipe: Recipe, folds: int | None, jobs: int | None
) -> Evaluation:
    """Train and test one recipe in each trial."""
    protocol, trials, notes = plan_trials(corpus, folds, recipe.seed)
    with single_threaded_blas():
        if issubclass(features_named(recipe.features), CepstralFeatures):
            # Their audio may be described again, which is faster before the threads start.
            for trial in trials:
                features = fit_features(corpus, trial.train, recipe)[2]
                corpus.suited(features, [*trial.train, *trial.test])
        tested = list(map_in_threads(lambda t: _run(classifier, corpus, recipe, t), trials, jobs))
    predictions = tuple(prediction for each in tested for prediction in each.predictions)
    timelines = [score for each in tested for score in each.timelines]
    untrained = {
        corpus.labels[each]
        for trial in trials
        for each in np.setdiff1d(corpus.classes[trial.test], corpus.classes[trial.train])
    }
    if untrained:
        notes.append(f"tested with no clip to train on, and so wrong: {some_of(sorted(untrained))}")
    return Evaluation(
        tuple(corpus.labels),
        predictions,
        protocol,
        classifier.settings(recipe),
        (*corpus.notes, *notes),
        sum(each.training_seconds for each in tested) / len(trials),
        sum(each.scoring_seconds for each in tested) / len(predictions),
        TimelineScore.total(timelines) if timelines else None,
    )


def _run(classifier: Classifier, corpus: Corpus, recipe: Recipe, trial: Trial) -> _Tested:
    began = time.thread_time()
    learned = classifier.learn(corpus, trial.train, recipe)
    trained = time.thread_time()
    clips = trial.test[[corpus.examples[index].is_labelled for index in trial.test]]
    predictions = [
        Prediction(name_of(corpus.descriptions[i]), corpus.examples[i].label, label, trial.name)
        for i, label in zip(clips, learned.predict(clips), strict=True)
    ]
    scored = time.thread_time()
    timelines = list(_timeline_scores(learned.model, corpus, trial)) if learned.model else []
    return _Tested(predictions, timelines, trained - began, scored - trained)


def _timeline_scores(model: Recognizer, corpus: Corpus, trial: Trial) -> Iterator[TimelineScore]:
    """For each recording with tested stretches, over those stretches."""
    by_recording = defaultdict(list)
    for index in trial.test.tolist():
        if corpus.examples[index].span:
            by_recording[corpus.examples[index].name].append(index)
    for indices in by_recording.values():
        (whole,) = corpus.recordings(model.features, indices[:1])
        found = timeline(model, whole, SWITCH_COST.default, SILENCE.default)
        examples = [corpus.examples[index] for index in indices]
        yield score_timeline(found, [(each.span, each.label) for each in examples if each.span])
