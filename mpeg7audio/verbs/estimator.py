"""Sound models as a scikit-learn classifier."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.times import Seconds
from mpeg7audio.options.option import documented
from mpeg7audio.options.shared import JOBS, SAMPLE_RATE
from mpeg7audio.options.training import TRAINING
from mpeg7audio.recognition.recognizer import Classification
from mpeg7audio.verbs.describing import Source
from mpeg7audio.verbs.examples import as_label
from mpeg7audio.verbs.train import train


class SoundClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the options of `train`. `X` lists media files, descriptions, or arrays of samples.

    After `fit`, `model_` is the Model, which can be written as XML.

    >>> from sklearn.model_selection import cross_val_score
    >>> files = [f"samples/classes/{name}/{n}.wav" for name in ("bell", "rain") for n in (1, 2)]
    >>> labels = ["bell", "bell", "rain", "rain"]
    >>> cross_val_score(mpeg7audio.SoundClassifier(states=2), files, labels, cv=2).tolist()
    [1.0, 1.0]
    """

    def __init__(
        self,
        *,
        recipe: str | None = None,
        features: str | None = None,
        basis: str | None = None,
        dimensions: int | None = None,
        states: int | None = None,
        covariance: str | None = None,
        topology: str | None = None,
        iterations: int | None = None,
        refine: bool | None = None,
        augment: bool | None = None,
        unlabelled: str | None = None,
        hop: Seconds | None = None,
        resolution: Fraction | float | str | None = None,
        hi_edge: float | None = None,
        filters: int | None = None,
        frequency_scale: str | None = None,
        seed: int | None = None,
        sample_rate: float | None = None,
        jobs: int | None = None,
    ) -> None:
        # scikit-learn reads the parameters from this signature, and wants each kept as it is.
        for name, value in dict(locals()).items():
            if name != "self":
                setattr(self, name, value)

    def fit(self, X: Iterable[Source], y: ArrayLike) -> Self:
        """Train a model for each class in `y`."""
        self.classes_ = np.unique(y)
        self.model_ = train(_sounds(X), np.asarray(y).tolist(), **self.get_params())
        return self

    def predict(self, X: Iterable[Source]) -> Array:
        """The best class for each sound."""
        results = self._classify(X)
        labels = self._labels()
        return self.classes_[[labels.index(each.label) for each in results]]

    def predict_proba(self, X: Iterable[Source]) -> Array:
        """Calibrated probabilities, sounds by `classes_`."""
        found = [each.probabilities or {} for each in self._classify(X)]
        return np.array([[chances[label] for label in self._labels()] for chances in found])

    def _labels(self) -> list[str]:
        return [as_label(label) for label in self.classes_.tolist()]

    def _classify(self, X: Iterable[Source]) -> list[Classification]:
        check_is_fitted(self)
        rate = self.get_params()["sample_rate"]
        return [self.model_.classify(source, rate) for source in _sounds(X)]


SoundClassifier.__doc__ = documented(SoundClassifier.__doc__, (*TRAINING, SAMPLE_RATE, JOBS))


def _sounds(X: Iterable[Source]) -> list[Source]:
    """A table's rows are the sounds: each is samples, or one cell that holds a sound."""
    if getattr(X, "ndim", 1) == 1:
        return list(X)
    table = np.asarray(X)
    return list(table[:, 0] if table.shape[1:] == (1,) else table)
