"""What a model observes in a description. Each kind of features is a module in `recipes.FEATURES`.

Features come in two steps. `rows` takes a description's frames as the model needs them, with
digital silence as rows of zeros. `observe` turns sounding rows into the vectors that all classes
share, and that each class's basis, if it has one, then rotates.
"""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np

from mpeg7audio.analysis.filters import decibels
from mpeg7audio.analysis.framing import WINDOW
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.description.arrays import Array, Spool, blocks
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel, Observed
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.options.describing import ANALYSIS, RESAMPLE, as_families
from mpeg7audio.options.option import chosen
from mpeg7audio.recognition.features.channels import Channels
from mpeg7audio.recognition.features.stated import LARGEST, positive_number, whole_number
from mpeg7audio.recognition.queries import refuse_model
from mpeg7audio.recognition.recipes import FEATURES, Recipe


class UnscorableError(InputError):
    """A recording or description does not give what a model needs."""


def name_of(description: Description) -> str:
    """What to call a description in an error."""
    return description.source or "samples"


def bandwidth_of(description: Description) -> float | None:
    """The highest frequency that a recording and its analysis can hold, if the description says."""
    try:
        analysis_rate = positive_number(description.settings, "analysisRate")
    except ValueError as error:
        raise InputError(name_of(description), str(error)) from error
    recorded_rate = description.media and description.media.sample_rate
    return min((rate / 2 for rate in (recorded_rate, analysis_rate) if rate), default=None)


def sounding(rows: Array) -> Array:
    """Which rows are not digital silence."""
    return np.concatenate([np.zeros(0, bool), *(block.any(axis=1) for block in blocks(rows))])


def spooled(parts: Iterable[Array]) -> Array:
    """Blocks of rows as one array, which lies on disk if it is long. There must be a block."""
    spool = Spool()
    for part in parts:
        spool.append(part)
    return spool.array()


def heard_rows(rows: Array) -> Array:
    """The rows that are not digital silence."""
    heard = sounding(rows)
    return rows if heard.all() else rows[heard]


def features_named(name: str) -> type["Features"]:
    """The class for a name of the table."""
    kind: type[Features] = import_module(
        f"mpeg7audio.recognition.features.{FEATURES[name]}"
    ).FEATURES
    return kind


@dataclass(frozen=True)
class Features(ABC):
    """One kind of features with the settings that a model fixes."""

    # The descriptor that the rows come from.
    descriptor: ClassVar[str]

    hop: Fraction
    # Half the lowest sample rate among the training sounds, if it is known.
    bandwidth: float | None
    # The rate at which audio is analysed, if not at its own.
    resample: int | None

    @classmethod
    @abstractmethod
    def options(cls, recipe: Recipe) -> dict[str, Any]:
        """The options of `describe` for training sounds. Raises UsageError."""

    @classmethod
    @abstractmethod
    def fitted(
        cls, clips: Sequence[Description], classes: Array, recipe: Recipe, bandwidth: float | None
    ) -> Self:
        """Features that all the training clips can give. Raises UnscorableError."""

    @classmethod
    @abstractmethod
    def read(cls, model: ClassificationModel) -> Self:
        """The features that a model states. Raises ValueError, saying what the model lacks."""

    @classmethod
    def stored(cls, model: ClassificationModel) -> Self:
        """The features of a model, checked so that using them cannot fail. Raises ValueError."""
        features = cls.read(model)
        kind, first = features.observed.kind, model.classes[0]
        for each in model.classes:
            if each.observed.kind != kind:
                raise ValueError(f"its features are {kind}, but it observes {each.observed.kind}")
            if kind != "projection" and each.basis is not None:
                raise ValueError(f"it has a SpectrumBasis, which {kind} is not projected on")
            if kind != "projection" and each.observed != first.observed:
                raise ValueError(f"its classes observe {kind} with different attributes")
        try:
            _check_options(features.requirements())
        except UsageError as error:
            raise UsageError(f"no description can be made for the model: {error}") from error
        return features

    @property
    @abstractmethod
    def observed(self) -> Observed:
        """The descriptor that the model's states are said to emit."""

    @abstractmethod
    def requirements(self) -> dict[str, Any]:
        """The options of `describe` that give a description with these features."""

    @abstractmethod
    def rows(self, description: Description) -> Array:
        """A row for each frame. Raises UnscorableError."""

    @abstractmethod
    def noise(self, rows: Array) -> Array:
        """The covariance that noise of 1 dB in each band adds to observations of such rows."""

    def check(self, description: Description) -> None:
        """Raises what `rows` would, where possible with less work."""
        self.rows(description)

    def observe(self, rows: Array) -> Array:
        """Float64 observations of sounding rows."""
        return rows.astype(np.float64)

    def logarithmic(self, rows: Array) -> Array:
        """Sounding rows on a scale where a change of gain only adds to them."""
        return rows

    def loudness(self, rows: Array) -> Array | None:
        """Each sounding row's level in dB, if the features hold it."""
        return None

    def perturbed(self, rows: Array, lengths: Array, random: np.random.Generator) -> Array:
        """The joined rows of clips with `lengths`, as other recordings of them might be."""
        return rows

    @property
    def channels(self) -> Channels | None:
        """What can put rows through other rooms and lines. Only an envelope allows that."""
        return None

    def basis(self, rows: Array, recipe: Recipe) -> tuple[Series | None, int]:
        """A basis for one class's rows, if any, and how many dimensions differ between states."""
        return None, rows.shape[1]

    @property
    def parameters(self) -> Mapping[str, Array]:
        """Fitted matrices, which `read` finds again in the model's `parameters`."""
        return {}

    @property
    def settings(self) -> dict[str, object]:
        """What the model's header must hold for `stated` to read."""
        return {"bandwidth": self.bandwidth, "analysisRate": self.resample}

    @staticmethod
    def stated(model: ClassificationModel) -> tuple[Fraction, float | None, int | None]:
        """The hop, bandwidth and analysis rate of a model."""
        return (
            model.classes[0].observed.hop,
            positive_number(model.settings, "bandwidth"),
            whole_number(model.settings, "analysisRate"),
        )

    @classmethod
    def series(cls, description: Description) -> Series:
        """The unscaled frames of the descriptor. Raises UnscorableError."""
        series = description.descriptors.get(cls.descriptor)
        if series is None:
            refuse_model(description)
            cause = f"has no {cls.descriptor}"
        elif not series.hop or series.step != series.hop or series.values.ndim != 2:
            cause = f"has only summaries of its {cls.descriptor}, not every frame"
        else:
            return series
        raise UnscorableError(name_of(description), cause)

    @classmethod
    def levels(cls, description: Description) -> Array:
        """The descriptor's sounding frames on a logarithmic scale, before features are fitted."""
        series = cls.series(description)
        values = heard_rows(series.values)
        return decibels(values) if series.name == "envelope" else values

    def frames(self, description: Description) -> Array:
        """The descriptor's values at the model's hop. Raises UnscorableError."""
        series = self.series(description)
        assert series.hop
        every = self.hop / series.hop
        # A hop longer than the usual window lengthens the window, and so changes the frames.
        if every != 1 and (every.denominator > 1 or self.hop > WINDOW):
            cause = f"has a hop of {_milliseconds(series.hop)}, not {_milliseconds(self.hop)}"
            raise UnscorableError(name_of(description), cause)
        values = series.values[:: int(every)]
        least = max(series.kind.limits[0], -LARGEST)
        if not all(least <= block.min() and block.max() < LARGEST for block in blocks(values)):
            cause = f"has impossible numbers in its {self.descriptor}"
            raise UnscorableError(name_of(description), cause)
        return values

    def check_bandwidth(self, description: Description, has: float | None, needs: float) -> None:
        """Refuse a recording that cannot hold the frequencies which the model listens to."""
        if has is not None and has < needs * (1 - 1e-6):
            raise InputError(
                name_of(description),
                f"holds frequencies only up to {has:g} Hz, but the model needs them up to "
                f"{needs:g} Hz; train with a lower --hi-edge, or on recordings like this one",
            )

    def command(self) -> str:
        """The command that makes a description with these features."""
        options = {**self.requirements(), "hop": _milliseconds(self.hop)}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return shlex.join(["mpeg7audio", "describe", "AUDIO", *flags])


def _check_options(options: Mapping[str, Any]) -> None:
    """Raises UsageError unless `describe` takes these options."""
    chosen([RESAMPLE], options)
    analysis = chosen(ANALYSIS, options)
    Settings(as_families(analysis.pop("descriptors")), **analysis)


def _milliseconds(seconds: Fraction) -> str:
    return f"{float(seconds * 1000):g}ms"
