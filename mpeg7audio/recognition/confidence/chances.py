"""From a sound's scores to the chance that a label is right.

Scores alone say which class fits best, and not whether any fits. So four cues are compared with
those of held-out sounds that were labelled rightly, and their weighted sum goes through a logistic
curve. The curve is fitted to tell those sounds from wrong answers and from strangers. A held-out
sound stands in for a stranger when its own class is taken out of the model.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.confidence.profiles import Profiles
from mpeg7audio.recognition.features.stated import LARGEST, Stated, as_numbers, required_numbers

# The cues: the lead over the next class and over the mean of the others, both as logarithms; the
# log likelihood of a frame; and how near the class's profile is.
WEIGHTS = np.array([0.45, 0.25, 0.3, 1.3])
# Held-out sounds are often of the training's own recordings, and so vary less than new ones will.
LEAST_SPREADS = np.array([0.5, 0.4, 2.5, 0.5])
# A few sounds say little about the next, so variances grow by this over their number.
DOUBT_SOUNDS = 8
# No cue counts for more than so many spreads in a label's favour, so none makes up for a bad one.
MOST_FAVOUR = 1.0
# Another noise floor moves the likelihood by many spreads, so it counts for no more than these.
LEAST_FAVOURS = np.array([-np.inf, -np.inf, -4, -np.inf])
# A class's usual cues are drawn towards those of all classes, as by so many sounds.
PRIOR_SOUNDS = 4
# There is taken to be this share of a stranger for each sound of a class.
STRANGERS = 0.3
# The curve has one of these slopes. Its middle lies at one of these distances under the mean sum
# of right answers, in deviations of that sum, which counts as at least so large.
SLOPES = np.geomspace(1.3, 3, 7)
MIDDLES = np.linspace(1.25, 2.2, 11)
LEAST_DEVIATION = 1.2
# A sound is strange if it lies so many spreads further from every profile than is usual.
STRANGE = 3.2


class Heard(NamedTuple):
    """What a model makes of one sound or of several, with a value for each class."""

    # Scores per frame: all told, and of the hidden Markov models alone.
    evidence: Array
    fits: Array
    distances: Array


@dataclass(frozen=True, eq=False)
class Confidence:
    """What the cues of right answers are like, and the curve."""

    profiles: Profiles
    # Classes by cues, and the spread of each cue about those.
    usual: Array
    spreads: Array
    # Added to leads before their logarithm is taken.
    least_lead: float
    slope: float = 1.0
    middle: float = 0.0

    @classmethod
    def fitted(cls, profiles: Profiles, heard: Heard, truth: Array) -> Self:
        """From held-out sounds by classes."""
        sounds, classes = heard.evidence.shape
        best = heard.evidence.argmax(axis=1)
        least_lead = 0.1 * float(np.median(_leads(heard.evidence, best)[:, 0])) + 1e-3
        cues = _cues(heard, best, least_lead)
        is_right = best == truth
        is_usual = is_right if is_right.any() else ~is_right
        members = np.eye(classes)[best[is_usual]]
        totals = members.T @ cues[is_usual] + PRIOR_SOUNDS * cues[is_usual].mean(axis=0)
        usual = totals / (members.sum(axis=0) + PRIOR_SOUNDS)[:, np.newaxis]
        spreads = np.maximum((cues - usual[best])[is_usual].std(axis=0), LEAST_SPREADS)
        spreads *= np.sqrt(1 + DOUBT_SOUNDS / is_usual.sum())
        plain = cls(profiles, usual, spreads, least_lead)
        sums = plain._sums(cues, best)
        strangers = plain._as_strangers(heard, truth) if classes > 1 else np.zeros(0)
        others = np.append(sums[~is_right], strangers)
        weights = np.append(np.ones(sounds - is_right.sum()), np.full(len(strangers), STRANGERS))
        slope, middle = _curve(sums[is_usual], others, weights)
        return replace(plain, slope=slope, middle=middle)

    def chance(self, heard: Heard, label: int) -> float:
        """That one sound is of this class."""
        labels = np.array([label])
        cues = _cues(Heard(*(each[np.newaxis] for each in heard)), labels, self.least_lead)
        odds = self.slope * (self._sums(cues, labels)[0] - self.middle)
        return float(np.exp(-np.logaddexp(0, -odds)))

    def is_strange(self, profile: Array) -> bool:
        """Whether a sound with this profile behaves like no class."""
        shortfalls = (self.usual[:, -1] + self.profiles.distances(profile)) / self.spreads[-1]
        return bool(shortfalls.min() > STRANGE)

    def _favours(self, cues: Array, labels: Array) -> Array:
        favours: Array = ((cues - self.usual[labels]) / self.spreads).clip(
            LEAST_FAVOURS, MOST_FAVOUR
        )
        return favours

    def _sums(self, cues: Array, labels: Array) -> Array:
        sums: Array = self._favours(cues, labels) @ WEIGHTS
        return sums

    def _as_strangers(self, heard: Heard, truth: Array) -> Array:
        """The sums that sounds would get if the model lacked their classes."""
        sounds, classes = heard.evidence.shape
        others = np.nonzero(np.arange(classes) != truth[:, np.newaxis])[1].reshape(sounds, -1)
        rest = Heard(*(np.take_along_axis(each, others, axis=1) for each in heard))
        best = rest.evidence.argmax(axis=1)
        favours = self._favours(_cues(rest, best, self.least_lead), others[np.arange(sounds), best])
        if classes == 2:
            # The one class that is left leads nothing, so leads are taken to be as usual.
            favours[:, :2] = 0
        sums: Array = favours @ WEIGHTS
        return sums

    @property
    def settings(self) -> dict[str, str]:
        """What a model's header holds."""
        return {
            "confidenceCurve": as_numbers(np.array([self.least_lead, self.slope, self.middle])),
            "usualCues": as_numbers(self.usual),
            "cueSpreads": as_numbers(self.spreads),
            **self.profiles.settings,
        }

    @classmethod
    def stored(cls, settings: Stated, classes: int) -> Self | None:
        """None if the model has none. Raises ValueError."""
        if "confidenceCurve" not in settings:
            return None
        curve = required_numbers(settings, "confidenceCurve", 3)
        usual = required_numbers(settings, "usualCues", classes * len(WEIGHTS))
        spreads = required_numbers(settings, "cueSpreads", len(WEIGHTS))
        if min(curve[0], *spreads) < 1 / LARGEST:
            raise ValueError("its least lead or its cueSpreads are not positive")
        profiles = Profiles.stored(settings, classes)
        return cls(profiles, usual.reshape(classes, -1), spreads, *curve.tolist())


def _leads(evidence: Array, labels: Array) -> Array:
    """For each sound, its label's lead over the best of the other classes and over their mean."""
    sounds, classes = evidence.shape
    if classes == 1:
        return np.zeros((sounds, 2))
    is_own = np.arange(classes) == labels[:, np.newaxis]
    behind = evidence[is_own][:, np.newaxis] - evidence[~is_own].reshape(sounds, -1)
    return np.column_stack([behind.min(axis=1), behind.mean(axis=1)]).clip(min=0)


def _cues(heard: Heard, labels: Array, least_lead: float) -> Array:
    """Sounds by cues. More is always better."""
    own = np.arange(len(labels)), labels
    leads = np.log(_leads(heard.evidence, labels) + least_lead)
    return np.column_stack([leads, heard.fits[own], -heard.distances[own]])


def _curve(right: Array, others: Array, weights: Array) -> tuple[float, float]:
    """The slope and middle under which these sums of right answers and of others are likeliest."""
    middles = right.mean() - MIDDLES * max(right.std(), LEAST_DEVIATION)

    def loss(curve: tuple[float, float]) -> float:
        slope, middle = curve
        missed = np.logaddexp(0, slope * (middle - right)).sum()
        return float(missed + weights @ np.logaddexp(0, slope * (others - middle)))

    return min(((float(slope), float(middle)) for slope in SLOPES for middle in middles), key=loss)
