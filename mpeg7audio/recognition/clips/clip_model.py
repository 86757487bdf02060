"""The second half of the best recipe: linear discriminant analysis of a clip's textures.

A class's score is its Viterbi log likelihood, plus this model's score for each sounding frame.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.recognition.calibration import fit_factor
from mpeg7audio.recognition.clips.textures import (
    KERNEL_FRAMES,
    LOCAL_BANDS,
    PHASES,
    Textures,
)
from mpeg7audio.recognition.fairness import allowances, shares_for
from mpeg7audio.recognition.features.stated import LARGEST
from mpeg7audio.recognition.versions import Versions
from mpeg7audio.threads import map_in_threads

SETTING, VERSION = "clipModel", "2"
# How many phases of a sound each version pools.
_PHASES = {"1": 0, VERSION: PHASES}

# Statistics are cut off so many deviations from their mean, so that no odd one decides a class.
LIMIT = 4.0
LEAST_DEVIATION = 0.01
# The covariance within classes gains this share of its mean variance in every direction.
SHRINKAGE = 0.5

# Most of what the frames say is in the textures too, so those count this much more when both
# models are equally reliable. Neither model is ever silenced.
PREFERENCE = 6.0
LONGEST_ODDS = 40.0


Measure = Callable[[Array, float], list[Array]]


def _statistics(measure: Measure, rows: Array) -> list[Array]:
    # The power over hiEdge depends more on the sample rate and the codec than on the sound.
    return measure(rows[:, :-1], POWER_FLOOR)


@dataclass(frozen=True, eq=False)
class ClipModel:
    """Scores envelopes by class."""

    # Textures, or just their modulations.
    measure: Measure
    # Two rows: each statistic's mean and deviation.
    standard: Array
    # A row for each class: the weights of the standardized statistics, and then a constant.
    weights: Array

    def scores(self, rows: Array) -> Array:
        """A score for each class, for the frames of an envelope, silent ones included."""
        return self.weigh(np.concatenate(_statistics(self.measure, rows)))

    def weigh(self, statistics: Array) -> Array:
        """The same from statistics, along the last axis."""
        standardized = _standardized(statistics, self.standard)
        scores: Array = standardized @ self.weights[:, :-1].T + self.weights[:, -1]
        return scores

    def beside(self, model: ClassificationModel, weight: float) -> ClassificationModel:
        """The sound models with this one, whose scores are multiplied by `weight`."""
        assert isinstance(self.measure, Textures)
        parameters = {
            "localKernels": self.measure.local,
            "wideKernels": self.measure.wide,
            "standardization": self.standard,
            # One element for each class, as a parser limits the length of each.
            **{f"weights-{n}": weight * row[np.newaxis] for n, row in enumerate(self.weights, 1)},
        }
        return replace(model, settings={**model.settings, SETTING: VERSION}, parameters=parameters)

    @classmethod
    def stored(cls, model: ClassificationModel) -> Self | None:
        """The clip model beside some sound models, if any. Raises ValueError if it is unsound."""
        if (version := model.settings.get(SETTING)) is None:
            return None
        if version not in _PHASES:
            raise ValueError(f"its clip model is of version {version}; upgrade mpeg7audio")
        if (basis := model.classes[0].basis) is None:
            raise ValueError("it has a clip model, but no SpectrumBasis to give its bands")
        bands = len(basis.values) - 1
        textures = Textures(
            model.parameter("localKernels", KERNEL_FRAMES * LOCAL_BANDS),
            model.parameter("wideKernels", KERNEL_FRAMES * bands),
            _PHASES[version],
        )
        if max(abs(textures.local).max(), abs(textures.wide).max()) > 1:
            raise ValueError("its kernels are not of unit length")
        size = sum(map(len, textures(np.ones((1, bands)))))
        standard = model.parameter("standardization", 2, size)
        if standard[1].min() < 1 / LARGEST:
            raise ValueError("its Parameter standardization has a deviation that is not positive")
        names = (f"weights-{number + 1}" for number in range(len(model.classes)))
        return cls(textures, standard, np.vstack([model.parameter(n, 1, size + 1) for n in names]))


def _standardized(statistics: Array, standard: Array) -> Array:
    limited: Array = np.clip((statistics - standard[0]) / standard[1], -LIMIT, LIMIT)
    return limited


class ClipTrainer:
    """The statistics of all the versions of some pieces, measured once for several fits."""

    def __init__(
        self, versions: Versions, measure: Measure, jobs: int | None, shrinkage: float = SHRINKAGE
    ) -> None:
        self._versions, self._measure, self._shrinkage = versions, measure, shrinkage
        found = list(map_in_threads(partial(_statistics, measure), versions.rows, jobs))
        self.statistics = np.array([np.concatenate(groups) for groups in found], np.float32)
        # A group counts as the square root of its size, so that a large one drowns no small one.
        self._emphasis = np.concatenate([np.full(len(g), len(g) ** -0.25) for g in found[0]])

    def fit(self, chosen: Array) -> ClipModel:
        """A model from some of the pieces, with every class among them."""
        used = self._versions.of_pieces(chosen)
        statistics, classes = self.statistics[used], self._versions.classes[used]
        standard = np.array([statistics.mean(axis=0), statistics.std(axis=0) + LEAST_DEVIATION])
        points = _standardized(statistics, standard) * self._emphasis.astype(np.float32)
        # With one clip in each class nothing varies within them, and the nearest mean decides.
        floor = 1e-3 * float(np.mean(self._emphasis**2))
        weights = discriminants(points, classes, floor, self._shrinkage)
        # The recorded pieces come first.
        scores = points[: len(chosen)] @ weights[:, :-1].T + weights[:, -1]
        recorded = classes[: len(chosen)]
        weights[:, -1] += allowances(shares_for(np.bincount(recorded)), scores, recorded)
        weights = weights * np.append(self._emphasis, 1)
        return ClipModel(self._measure, standard.astype(float), weights)


def discriminants(
    points: Array, classes: Array, floor: float, shrinkage: float = SHRINKAGE
) -> Array:
    """Each class's weights and constant, for Gaussians that share one shrunk covariance."""
    means = np.array([points[classes == each].mean(axis=0) for each in np.unique(classes)])
    count, size = points.shape
    within = (points - means[classes]) / count**0.5
    ridge = shrinkage * float(np.sum(within**2)) / size + floor
    identity = np.eye(min(count, size), dtype=points.dtype)
    if count >= size:
        weights = np.linalg.solve(within.T @ within + ridge * identity, means.T).T
    else:
        # Woodbury's identity. scikit-learn always solves the large system, many times more slowly.
        inner = np.linalg.solve(within @ within.T + ridge * identity, within @ means.T)
        weights = (means - inner.T @ within) / ridge
    return np.column_stack([weights, -0.5 * np.vecdot(weights, means)])


def fusion_weight(
    evidence: Array, clip_scores: Array, truth: Array, preference: float = PREFERENCE
) -> float:
    """What to multiply clip scores by, from both models' scores of clips that neither has seen.

    Each model is calibrated alone, so one that is often wrong has little say. Fitting the weight
    itself needs more clips than most users can spare.
    """
    spreads = [max(float(each.std(axis=1).mean()), 1e-9) for each in (evidence, clip_scores)]
    odds = fit_factor(clip_scores / spreads[1], truth) / fit_factor(evidence / spreads[0], truth)
    limited = min(max(preference * odds, 1 / LONGEST_ODDS), LONGEST_ODDS)
    return limited * spreads[0] / spreads[1]
