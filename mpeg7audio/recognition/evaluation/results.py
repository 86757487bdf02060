"""An evaluation's predictions, and the figures that follow from them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.evaluation.timelines import TimelineScore

# Standard deviations on each side of a 95 % interval.
REACH = 1.959964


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
    # "given folds", "given split", "stratified cross-validation", "cross-validation by group"
    # or "by recording", or "consecutive parts of one recording".
    protocol: str
    settings: Mapping[str, Any]
    notes: tuple[str, ...] = ()
    # Processor time to train in one trial and to score one clip, without describing the audio.
    training_seconds: float = field(default=0.0, compare=False)
    scoring_seconds: float = field(default=0.0, compare=False)
    # How the tested recordings' timelines agree with their stretches, if the data has those.
    timelines: TimelineScore | None = None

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
            "timelines": self.timelines and self.timelines.as_json(),
        }


def _share_right(predictions: Iterable[Prediction]) -> float:
    return float(np.mean([each.label == each.predicted for each in predictions]))
