"""The second NMF method of Kim, Burred and Sikora: non-negative parts of spectrogram patches.

All classes share the parts. They are ordered by how well their weights separate the classes, and
the first are kept. The paper leaves the rest to Cho, Choi and Bang (2003). Here a patch is a few
frames of the envelope as loudness, scaled to sum to 1, and a frame's features are the square roots
of the parts' weights in the patch around it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.bands import Bands, as_resolution
from mpeg7audio.description.description import Description
from mpeg7audio.description.sound_model import ClassificationModel, Observed
from mpeg7audio.descriptors.spectrum.basis import non_negative_parts
from mpeg7audio.errors import UsageError
from mpeg7audio.recognition.clips.textures import LOUDNESS
from mpeg7audio.recognition.features.base import Features
from mpeg7audio.recognition.features.projections import ProjectionFeatures
from mpeg7audio.recognition.recipes import Recipe

PATCH_FRAMES = 7
PARTS = 150
# Parts are learned and ordered on about so many patches, an equal share from each class.
SAMPLE_PATCHES = 3000
# Divergence updates of the weights, with the parts held still.
UPDATES = 20
BLOCK_PATCHES = 512
# What 1 dB of noise does to a feature, roughly.
FEATURE_NOISE = 0.005


def _patches(envelope: Array, centres: Array) -> Array:
    """The patch around each of some sounding frames, as a row, by frame and then by band."""
    offsets = np.arange(PATCH_FRAMES) - PATCH_FRAMES // 2
    frames = np.clip(centres[:, np.newaxis] + offsets, 0, len(envelope) - 1)
    loudness = envelope[frames].reshape(len(centres), -1).astype(np.float32) ** LOUDNESS
    patches: Array = loudness / loudness.sum(axis=1, keepdims=True)
    return patches


def _features(patches: Array, parts: Array) -> Array:
    """The roots of the weights that make the patches from the parts, whose rows sum to 1."""
    weights = np.full((len(patches), len(parts)), 1 / len(parts), np.float32)
    for _ in range(UPDATES):
        weights *= patches / (weights @ parts + 1e-12) @ parts.T
        # No sounding frame may become a row of zeros, and tiny numbers are slow.
        np.maximum(weights, 1e-10, out=weights)
    return np.sqrt(weights)


def separation(by_class: Sequence[Array]) -> Array:
    """Fisher's ratio for each column: the variance between the classes over that within them."""
    between = np.var([own.mean(axis=0) for own in by_class], axis=0)
    ratios: Array = between / (np.mean([own.var(axis=0) for own in by_class], axis=0) + 1e-12)
    return ratios


@dataclass(frozen=True)
class PatchFeatures(Features):
    """Every part takes its share of a patch, but only the leading ones are observed."""

    descriptor = "envelope"

    envelope: ProjectionFeatures
    parts: Array = field(compare=False, repr=False)
    dimensions: int

    @classmethod
    def options(cls, recipe: Recipe) -> dict[str, Any]:
        if (recipe.dimensions or 0) > PARTS:
            raise UsageError(f"nmf-patches has at most {PARTS} dimensions, not {recipe.dimensions}")
        return ProjectionFeatures.options(recipe)

    @classmethod
    def fitted(
        cls, clips: Sequence[Description], classes: Array, recipe: Recipe, bandwidth: float | None
    ) -> Self:
        envelope = ProjectionFeatures.fitted(clips, classes, recipe, bandwidth)
        random, counts = np.random.default_rng(recipe.seed), np.bincount(classes)
        samples: list[list[Array]] = [[] for _ in counts]
        for clip, each in zip(clips, classes, strict=True):
            rows = envelope.rows(clip)
            sounding = random.permutation(np.flatnonzero(rows.any(axis=1)))
            share = -(-SAMPLE_PATCHES // (len(counts) * counts[each]))
            samples[each].append(_patches(rows, sounding[:share]))
        by_class = [np.concatenate(own) for own in samples]
        parts = non_negative_parts(np.concatenate(by_class), PARTS).T
        parts = (parts / parts.sum(axis=1, keepdims=True)).astype(np.float32)
        ratios = separation([_features(own, parts) for own in by_class])
        ordered = parts[np.argsort(-ratios, kind="stable")]
        shared = envelope.hop, envelope.bandwidth, envelope.resample
        return cls(*shared, envelope, ordered, recipe.dimensions or PARTS)

    @classmethod
    def read(cls, model: ClassificationModel) -> Self:
        first = model.classes[0]
        try:
            stated = first.observed.attributes
            resolution = as_resolution(stated["octaveResolution"])
            bands = Bands.on_grid(float(stated["loEdge"]), float(stated["hiEdge"]), resolution)
        except (KeyError, ValueError) as error:
            raise ValueError("it does not say which bands its patches have") from error
        parts = model.parameter("parts", None, PATCH_FRAMES * (bands.count + 2)).astype(np.float32)
        if first.means is None or first.means.shape[1] > len(parts):
            raise ValueError("its Parameter parts has too few rows")
        if parts.min() < 0 or parts.max() > 1:
            raise ValueError("its Parameter parts has values that are negative or over 1")
        shared = cls.stated(model)
        return cls(*shared, ProjectionFeatures(*shared, bands), parts, first.means.shape[1])

    @property
    def observed(self) -> Observed:
        return Observed("patch_weights", self.hop, self.envelope.bands.attributes)

    @property
    def parameters(self) -> Mapping[str, Array]:
        return {"parts": self.parts.astype(np.float64)}

    def requirements(self) -> dict[str, Any]:
        return self.envelope.requirements()

    def check(self, description: Description) -> None:
        self.envelope.check(description)

    def rows(self, description: Description) -> Array:
        envelope = self.envelope.rows(description)
        rows = np.zeros((len(envelope), self.dimensions), np.float32)
        sounding = np.flatnonzero(envelope.any(axis=1))
        for first in range(0, len(sounding), BLOCK_PATCHES):
            some = sounding[first : first + BLOCK_PATCHES]
            rows[some] = _features(_patches(envelope, some), self.parts)[:, : self.dimensions]
        return rows

    def noise(self, rows: Array) -> Array:
        return np.eye(self.dimensions) * FEATURE_NOISE**2


FEATURES = PatchFeatures
