"""Mel-frequency cepstral coefficients as features. There is no basis: all classes see the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.sound_model import ClassificationModel, Observed
from mpeg7audio.descriptors.cepstra.mfcc import BANDS, HI_EDGE
from mpeg7audio.recognition.features.base import Features, UnscorableError, bandwidth_of, name_of
from mpeg7audio.recognition.recipes import Recipe

_EDGES = ("loEdge", "hiEdge")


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
        top = min(float(series.attributes["hiEdge"]) for series in found)
        attributes = {**found[0].attributes, "hiEdge": min(top, bandwidth or top)}
        attributes.pop("channels", None)
        hop = recipe.hop or max(series.hop for series in found if series.hop)
        dimensions = recipe.dimensions or min(series.vector_size for series in found)
        return cls(hop, bandwidth, recipe.resample, attributes, dimensions)

    @classmethod
    def stored(cls, model: ClassificationModel) -> Self:
        first = model.classes[0]
        if first.means is None or not first.observed.attributes.keys() >= {*_EDGES}:
            raise ValueError(f"its {cls.descriptor} descriptor states no loEdge and hiEdge")
        return cls(*cls.stated(model), first.observed.attributes, first.means.shape[1])

    @property
    def observed(self) -> Observed:
        return Observed(self.descriptor, self.hop, self.attributes)

    def requirements(self) -> dict[str, Any]:
        lo_edge, hi_edge = (float(self.attributes[name]) for name in _EDGES)
        options = {"descriptors": self.descriptor, "hop": self.hop, "lo_edge": lo_edge}
        options |= {"dimensions": self.dimensions}
        if (filters := self.attributes.get("numOfBands", BANDS)) != BANDS:
            options["filters"] = int(filters)
        # Nyquist need not be a legal edge for the other descriptors, but a rate is always legal.
        if not self.resample and hi_edge == self.bandwidth and hi_edge < HI_EDGE:
            return {**options, "resample": round(2 * hi_edge)}
        return {**options, "hi_edge": hi_edge} | (
            {"resample": self.resample} if self.resample else {}
        )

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
