"""Folds of a corpus, and a classifier trained and tested on each."""

import time
from dataclasses import dataclass

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import Mpeg7AudioError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.corpus import Corpus, some_of
from mpeg7audio.recognition.evaluation.classifiers import Classifier
from mpeg7audio.recognition.evaluation.results import Evaluation, Prediction
from mpeg7audio.recognition.features.base import features_named, name_of
from mpeg7audio.recognition.features.cepstra import CepstralFeatures
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.training import fit_features
from mpeg7audio.threads import map_in_threads

FOLDS = 5


@dataclass(frozen=True)
class Trial:
    """The clips of a corpus to train on, and those to test on."""

    name: str
    train: Array
    test: Array


def plan_trials(corpus: Corpus, folds: int | None, seed: int) -> tuple[str, list[Trial]]:
    """The name of the protocol, and its trials."""
    first = corpus.examples[0]
    if folds is None and first.fold is not None:
        protocol, marks = "given folds", np.array([each.fold for each in corpus.examples])
    elif folds is None and first.split is not None:
        protocol, marks = "given split", np.array([each.split for each in corpus.examples])
    else:
        # Shuffled, sorted by class and dealt out, which works for classes of any size.
        order = np.random.default_rng(seed).permutation(len(corpus.classes))
        order = order[np.argsort(corpus.classes[order], kind="stable")]
        protocol = "stratified cross-validation"
        marks = (order.argsort() % (folds or FOLDS) + 1).astype(str)
    names = sorted(set(marks.tolist()), key=lambda name: (len(name), name))
    if protocol == "given split":
        tested = "test" if "test" in names else "validation"
        trials = [Trial(tested, np.flatnonzero(marks == "train"), np.flatnonzero(marks == tested))]
    else:
        trials = [Trial(n, np.flatnonzero(marks != n), np.flatnonzero(marks == n)) for n in names]
    if not all(len(trial.train) and len(trial.test) for trial in trials):
        raise Mpeg7AudioError(f"with the {protocol}, no clips are left to train on or to test on")
    return protocol, trials


def run_trials(
    classifier: Classifier, corpus: Corpus, recipe: Recipe, folds: int | None, jobs: int | None
) -> Evaluation:
    """Train and test one recipe in each trial."""
    protocol, trials = plan_trials(corpus, folds, recipe.seed)

    def run(trial: Trial) -> tuple[list[str], float, float]:
        began = time.thread_time()
        predict = classifier.learn(corpus, trial.train, recipe)
        trained = time.thread_time()
        return predict(trial.test), trained - began, time.thread_time() - trained

    with single_threaded_blas():
        if issubclass(features_named(recipe.features), CepstralFeatures):
            # Their audio may be described again, which is faster before the threads start.
            for trial in trials:
                features = fit_features(corpus, trial.train, recipe)[2]
                corpus.suited(features, [*trial.train, *trial.test])
        found, training, scoring = zip(*map_in_threads(run, trials, jobs), strict=True)
    predictions = tuple(
        Prediction(name_of(corpus.descriptions[i]), corpus.examples[i].label, label, trial.name)
        for trial, labels in zip(trials, found, strict=True)
        for i, label in zip(trial.test, labels, strict=True)
    )
    untrained = {
        corpus.labels[each]
        for trial in trials
        for each in np.setdiff1d(corpus.classes[trial.test], corpus.classes[trial.train])
    }
    notes = list(corpus.notes)
    if untrained:
        notes.append(f"tested with no clip to train on, and so wrong: {some_of(sorted(untrained))}")
    times = sum(training) / len(trials), sum(scoring) / len(predictions)
    return Evaluation(
        tuple(corpus.labels),
        predictions,
        protocol,
        classifier.settings(recipe),
        tuple(notes),
        *times,
    )
