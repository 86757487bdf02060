"""How well a recipe recognizes sounds that it was not trained on."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import Mpeg7AudioError, UsageError
from mpeg7audio.recognition.corpus import Corpus, Progress, some_of
from mpeg7audio.recognition.examples import Data, read_examples
from mpeg7audio.recognition.features.base import features_named, name_of
from mpeg7audio.recognition.features.cepstra import CepstralFeatures
from mpeg7audio.recognition.model import Model
from mpeg7audio.recognition.recipes import Options, Recipe
from mpeg7audio.recognition.training import describe_examples, fit, fit_features, fitting_context
from mpeg7audio.threads import map_in_threads

FOLDS = 5
if TYPE_CHECKING:
    from mpeg7audio.recognition.evaluation.comparison import Compared

CLASSIFIERS = ("hmm", "svm-cascade")
# Standard deviations on each side of a 95 % interval.
REACH = 1.959964

# Trains on some clips of a corpus. What it returns gives the labels of others.
Learner = Callable[[Corpus, Array, Recipe], Callable[[Array], list[str]]]


@dataclass(frozen=True)
class Trial:
    """The clips of a corpus to train on, and those to test on."""

    name: str
    train: Array
    test: Array


@dataclass(frozen=True)
class Prediction:
    """The label that one clip got in the trial that tested it."""

    file: str
    label: str
    predicted: str
    fold: str


@dataclass(frozen=True)
class Evaluation:
    """Every prediction, and the figures that follow from them."""

    labels: tuple[str, ...]
    predictions: tuple[Prediction, ...]
    # "given folds", "given split" or "stratified cross-validation".
    protocol: str
    settings: Mapping[str, Any]
    notes: tuple[str, ...] = ()
    # Processor time to train in one trial and to score one clip, without describing the audio.
    training_seconds: float = field(default=0.0, compare=False)
    scoring_seconds: float = field(default=0.0, compare=False)

    def __repr__(self) -> str:
        return f"<Evaluation: {self.accuracy:.1%} of {len(self.predictions)}, {self.protocol}>"

    @property
    def confusion(self) -> Array:
        """Counts of clips, with true classes as rows and predicted ones as columns."""
        numbers = {label: number for number, label in enumerate(self.labels)}
        counts = np.zeros((len(numbers), len(numbers)), int)
        for each in self.predictions:
            counts[numbers[each.label], numbers[each.predicted]] += 1
        return counts

    @property
    def accuracy(self) -> float:
        """The share of tested clips that got their own label."""
        return _share_right(self.predictions)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval for the accuracy, which takes the clips to be independent."""
        share, prior = self.accuracy, REACH**2 / len(self.predictions)
        centre, half = share + prior / 2, math.sqrt(prior * (share * (1 - share) + prior / 4))
        return max((centre - half) / (1 + prior), 0), min((centre + half) / (1 + prior), 1)

    @property
    def recall(self) -> dict[str, float]:
        """The same for each class that was tested."""
        return self._by("label", self.labels)

    @property
    def fold_accuracy(self) -> dict[str, float]:
        """The same for each fold."""
        return self._by("fold", dict.fromkeys(each.fold for each in self.predictions))

    def _by(self, field: str, values: Iterable[str]) -> dict[str, float]:
        groups: dict[str, list[Prediction]] = {value: [] for value in values}
        for each in self.predictions:
            groups[getattr(each, field)].append(each)
        return {value: _share_right(group) for value, group in groups.items() if group}

    def as_json(self) -> dict[str, Any]:
        """What `evaluate --format json` prints."""
        return {
            "accuracy": self.accuracy,
            "interval": self.interval,
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
            "recall": self.recall,
            "folds": self.fold_accuracy,
            "protocol": self.protocol,
            "settings": self.settings,
        }


def _share_right(predictions: Iterable[Prediction]) -> float:
    return float(np.mean([each.label == each.predicted for each in predictions]))


@overload
def evaluate(
    data: Data, labels: Iterable[object] | None = ..., *, compare: Literal[True], **options: Any
) -> "list[Compared]": ...
@overload
def evaluate(
    data: Data,
    labels: Iterable[object] | None = ...,
    *,
    compare: Literal[False] = ...,
    **options: Any,
) -> Evaluation: ...
def evaluate(  # type: ignore[misc]
    data: Data,
    labels: Iterable[object] | None = None,
    *,
    compare: bool = False,
    folds: int | None = None,
    classifier: str | None = None,
    sample_rate: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> "Evaluation | list[Compared]":
    """Train and test a recipe. `data`, `labels` and the options are those of `train`.

    A table's `fold` or `split` column is followed. Without either, or if `folds` gives their
    number, the clips are dealt at random into folds that have a like share of every class.
    `classifier` is `hmm`, or `svm-cascade` for that of Jarrett's thesis, by default over nmfcc.
    `compare` tries every kind of features and every recipe, and gives a list of results.

    >>> mpeg7audio.evaluate("samples/classes", folds=3).accuracy
    1.0
    """
    check_folds(folds)
    if compare:
        from mpeg7audio.recognition.evaluation import comparison

        if classifier:
            raise UsageError("a comparison is of hidden Markov models; leave out classifier")
        return comparison.compare(
            data,
            labels,
            folds=folds,
            sample_rate=sample_rate,
            jobs=jobs,
            progress=progress,
            **options,
        )
    classifier = (classifier or CLASSIFIERS[0]).lower()
    if classifier not in CLASSIFIERS:
        raise UsageError(f"classifier must be one of {', '.join(CLASSIFIERS)}, not {classifier}")
    if classifier == "hmm":
        recipe = Recipe.checked(**options)
        corpus = describe_examples(read_examples(data, labels), recipe, sample_rate, jobs, progress)
        return run_trials(corpus, *plan_trials(corpus, folds, recipe.seed), recipe, jobs)
    from mpeg7audio.recognition.evaluation import cascade

    corpus, recipe = cascade.describe_for_cascade(
        read_examples(data, labels), cascade.cascade_recipe(options), sample_rate, jobs, progress
    )
    protocol, trials = plan_trials(corpus, folds, recipe.seed)
    result = run_trials(corpus, protocol, trials, recipe, jobs, cascade.learn_cascade)
    used = {name: value for name, value in result.settings.items() if name in cascade.OPTIONS}
    return replace(result, settings={"classifier": classifier, **used})


def check_folds(folds: int | None) -> None:
    """Raises UsageError for too few, before any audio is read."""
    if folds is not None and folds < 2:
        raise UsageError(f"folds must be at least 2, not {folds}")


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


def _learn_models(corpus: Corpus, indices: Array, recipe: Recipe) -> Callable[[Array], list[str]]:
    model = Model(fit(corpus, indices, recipe, calibrated=False))
    return lambda tested: [model.classify(q).label for q in corpus.suited(model.features, tested)]


def run_trials(
    corpus: Corpus,
    protocol: str,
    trials: list[Trial],
    recipe: Recipe,
    jobs: int | None,
    learn: Learner = _learn_models,
) -> Evaluation:
    """Train and test one recipe in each trial."""

    def run(trial: Trial) -> tuple[list[str], float, float]:
        began = time.thread_time()
        predict = learn(corpus, trial.train, recipe)
        trained = time.thread_time()
        return predict(trial.test), trained - began, time.thread_time() - trained

    with fitting_context():
        if issubclass(features_named(recipe.features), CepstralFeatures):
            # Their audio may be described again, by workers that must not fork beside busy threads.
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
        tuple(corpus.labels), predictions, protocol, recipe.settings, tuple(notes), *times
    )
