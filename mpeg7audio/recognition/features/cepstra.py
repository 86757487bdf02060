"""Mel-frequency cepstral coefficients as features. There is no basis: all classes see the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.sound_model import ClassificationModel, Observed
from mpeg7audio.descriptors.cepstra.mfcc import BANDS, HI_EDGE, coefficient_count
from mpeg7audio.options.describing import LOWEST_RESAMPLING
from mpeg7audio.recognition.features.base import (
    Features,
    UnscorableError,
    bandwidth_of,
    name_of,
)
from mpeg7audio.recognition.features.stated import Stated, frequency, whole_number
from mpeg7audio.recognition.recipes import Recipe


def _edges(attributes: Stated) -> tuple[float, float]:
    """The range that the filters cover, in Hz. Raises ValueError."""
    lo_edge, hi_edge = frequency(attributes, "loEdge"), frequency(attributes, "hiEdge")
    if lo_edge is None or hi_edge is None or lo_edge >= hi_edge:
        raise ValueError("its cepstra state no loEdge with a hiEdge above it")
    return lo_edge, hi_edge


@dataclass(frozen=True)
class CepstralFeatures(Features):
    """Cepstra cannot be moved to other filters, so a description must have the model's own."""

    descriptor = "mfcc"

    # The descriptor's XML attributes, which state its filters.
    attributes: Mapping[str, str | float]
    dimensions: int

    @classmethod
    def options(cls, recipe: Recipe) -> dict[str, Any]:
        return {
            "descriptors": cls.descriptor,
            "hop": recipe.hop,
            "hi_edge": recipe.hi_edge,
            "dimensions": recipe.dimensions,
            "filters": recipe.filters,
            "resample": recipe.resample,
        }

    @classmethod
    def fitted(
        cls, clips: Sequence[Description], classes: Array, recipe: Recipe, bandwidth: float | None
    ) -> Self:
        found = [cls.series(clip) for clip in clips]
        top = np.inf
        for series, clip in zip(found, clips, strict=True):
            try:
                top = min(top, _edges(series.attributes)[1])
            except ValueError as error:
                raise UnscorableError(name_of(clip), str(error)) from error
        attributes = {**found[0].attributes, "hiEdge": min(top, bandwidth or top)}
        attributes.pop("channels", None)
        hop = recipe.hop or max(series.hop for series in found if series.hop)
        dimensions = recipe.dimensions or min(series.vector_size for series in found)
        return cls(hop, bandwidth, recipe.resample, attributes, dimensions)

    @classmethod
    def read(cls, model: ClassificationModel) -> Self:
        first = model.classes[0]
        if first.means is None:
            raise ValueError("its states have no Mean")
        attributes = first.observed.attributes
        filters = whole_number(attributes, "numOfBands") or BANDS
        dimensions = coefficient_count(cls.descriptor, first.means.shape[1], filters)
        return cls(*cls.stated(model), attributes, dimensions)

    @property
    def observed(self) -> Observed:
        return Observed(self.descriptor, self.hop, self.attributes)

    def requirements(self) -> dict[str, Any]:
        lo_edge, hi_edge = _edges(self.attributes)
        options: dict[str, Any] = {
            "descriptors": self.descriptor,
            "hop": self.hop,
            "lo_edge": lo_edge,
            "dimensions": self.dimensions,
        }
        if (filters := self.attributes.get("numOfBands", BANDS)) != BANDS:
            options["filters"] = int(filters)
        # Nyquist need not be a legal edge for the other descriptors, so ask for the rate instead.
        if (
            not self.resample
            and hi_edge == self.bandwidth
            and LOWEST_RESAMPLING / 2 <= hi_edge < HI_EDGE
        ):
            return {**options, "resample": round(2 * hi_edge)}
        options["hi_edge"] = hi_edge
        if self.resample:
            options["resample"] = self.resample
        return options

    def rows(self, description: Description) -> Array:
        series = self.series(description)
        self.check_bandwidth(
            description, bandwidth_of(description), float(self.attributes["hiEdge"])
        )
        for name, value in self.attributes.items():
            if (theirs := series.attributes.get(name)) != value:
                cause = f"has {self.descriptor} with {name} {theirs}, not {value}"
                raise UnscorableError(name_of(description), cause)
        if series.vector_size < self.dimensions:
            cause = f"has {series.vector_size} coefficients, not {self.dimensions}"
            raise UnscorableError(name_of(description), cause)
        return self.frames(description)[:, : self.dimensions]

    def noise(self, rows: Array) -> Array:
        # The cosine transform is orthonormal, and is of natural logarithms.
        covariance: Array = np.eye(self.dimensions) * (np.log(10) / 10) ** 2
        return covariance


FEATURES = CepstralFeatures
