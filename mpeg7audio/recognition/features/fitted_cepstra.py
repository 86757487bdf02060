"""NMFCC as features: cepstra on one frequency scale, fitted to all the training sounds.

Training analyses each sound twice: for the fine envelope that the scale is fitted to, and then for
its cepstra. So it needs audio, unless every description has cepstra on the same scale already.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.descriptors.cepstra.frequency_scale import (
    RESOLUTION,
    band_magnitudes,
    fitted_corners,
)
from mpeg7audio.descriptors.cepstra.mfcc import BANDS, coefficient_count
from mpeg7audio.descriptors.cepstra.nmfcc import scale_attributes
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.options.describing import CORNERS
from mpeg7audio.recognition.features.base import UnscorableError, bandwidth_of, name_of
from mpeg7audio.recognition.features.cepstra import CepstralFeatures
from mpeg7audio.recognition.features.projections import ProjectionFeatures
from mpeg7audio.recognition.recipes import Recipe


@dataclass(frozen=True)
class ScaleFeatures(CepstralFeatures):
    """The scale is the `corners` among the attributes."""

    descriptor = "nmfcc"

    @classmethod
    def options(cls, recipe: Recipe) -> dict[str, Any]:
        coefficient_count(cls.descriptor, recipe.dimensions, recipe.filters or BANDS)
        return ProjectionFeatures.options(replace(recipe, resolution=RESOLUTION))

    @classmethod
    def series(cls, description: Description) -> Series:
        """The cepstra, or before there is a scale, the envelope."""
        if cls.descriptor in description.descriptors or "envelope" not in description.descriptors:
            return super().series(description)
        return ProjectionFeatures.series(description)

    @classmethod
    def fitted(
        cls, clips: Sequence[Description], classes: Array, recipe: Recipe, bandwidth: float | None
    ) -> Self:
        scales = {cls.series(clip).attributes.get("corners") for clip in clips}
        if len(scales) == 1 and None not in scales:
            return super().fitted(clips, classes, recipe, bandwidth)
        for clip in clips:
            if clip.stored_in or cls.series(clip).attributes.get(_FINE[0]) != _FINE[1]:
                cause = "is a description, but nmfcc fits its scale to audio; train on recordings"
                raise InputError(name_of(clip), cause)
        fine = ProjectionFeatures.fitted(
            clips, classes, replace(recipe, resolution=None), bandwidth
        )
        magnitudes = np.array([band_magnitudes(fine.rows(clip), fine.bands) for clip in clips])
        filters = recipe.filters or BANDS
        method = str(recipe.frequency_scale)
        attributes = scale_attributes(fitted_corners(magnitudes, fine.bands, filters, method))
        dimensions = coefficient_count(cls.descriptor, recipe.dimensions, filters)
        return cls(fine.hop, fine.bandwidth, recipe.resample, attributes, dimensions)

    @classmethod
    def stored(cls, model: ClassificationModel) -> Self:
        features = super().stored(model)
        try:
            corners = CORNERS.parse(str(features.attributes.get("corners")))
        except UsageError as error:
            raise ValueError(f"its {error}") from error
        return replace(features, attributes=scale_attributes(corners))

    def requirements(self) -> dict[str, Any]:
        options = {
            "descriptors": self.descriptor,
            "hop": self.hop,
            "dimensions": self.dimensions,
            "corners": str(self.attributes["corners"]).replace(" ", ","),
        }
        return options | ({"resample": self.resample} if self.resample else {})

    def rows(self, description: Description) -> Array:
        corners = str(self.attributes["corners"])
        self.check_bandwidth(
            description, bandwidth_of(description), float(self.attributes["hiEdge"])
        )
        if self.series(description).attributes.get("corners") != corners:
            raise UnscorableError(name_of(description), "has no nmfcc on the model's scale")
        return super().rows(description)


_FINE = "octaveResolution", str(RESOLUTION)

FEATURES = ScaleFeatures
