"""The standard's features: a frame's norm in dB, and its normalized envelope on a basis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self

import numpy as np

from mpeg7audio.analysis.filters import POWER_FLOOR, decibels
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.bands import HI_EDGE, Bands
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel, Observed
from mpeg7audio.descriptors.spectrum.basis import learn_basis, normalize
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.features.base import (
    Features,
    UnscorableError,
    bandwidth_of,
    name_of,
    spooled,
)
from mpeg7audio.recognition.features.channels import Channels, transposed
from mpeg7audio.recognition.features.regridding import FULL_BANDWIDTH, HALF_BIN, regridding
from mpeg7audio.recognition.recipes import Recipe

# ICA and NMF have no meaning with as many functions as bands.
ITERATED_DIMENSIONS = 13
# A basis is kept from having any direction weaker than this share of its strongest.
LEAST_SINGULAR_VALUE = 1e-3

# How recordings of one sound differ, as standard deviations: in dB, and in octaves.
GAIN = 6.0
COLOURING = 2.0 / np.arange(1, 5)
TRANSPOSITION = 0.15
# Training clips are often normalized and queries are not, so the mean gain is a loss.
MEAN_GAIN = -2.0
# The power over hiEdge depends more on the sample rate and the codec than on the sound.
TOP_COLUMN = 8.0

# MPEG7AudioEnc keeps bands that lie past Nyquist, and gives them the least float32, in dB.
EMPTY_BAND = -448.5347
_USUAL_BANDWIDTHS = (4000.0, 5512.5, 8000.0, 11025.0, 16000.0, 22050.0)


def _bands(series: Series, description: Description) -> Bands:
    bands = series.bands
    if bands is None or bands.count + 2 != series.values.shape[1]:
        raise UnscorableError(name_of(description), "does not say which bands its envelope has")
    return bands


def _bandwidth(series: Series, bands: Bands, description: Description) -> float | None:
    """The stated bandwidth, or else where the bands that another producer left empty begin."""
    if stated := bandwidth_of(description):
        return stated
    filled = np.flatnonzero(sum(block.any(axis=0) for block in blocks(series.values)))
    if len(filled) and 0 < filled[-1] <= bands.count:
        return _nyquist_above(bands.edge(int(filled[-1]) - 1))
    return None


def _nyquist_above(edge: float) -> float:
    return next((usual for usual in _USUAL_BANDWIDTHS if 1 <= usual / edge * 1.001 < 1.5), edge)


@dataclass(frozen=True)
class ProjectionFeatures(Features):
    """Rows are envelopes, and observations are a norm followed by the normalized envelope."""

    descriptor = "envelope"

    bands: Bands
    # Another producer's model may have so many more bands, which were empty in its training.
    empty_bands: int = 0

    @classmethod
    def options(cls, recipe: Recipe) -> dict[str, Any]:
        return {
            "descriptors": cls.descriptor,
            "hop": recipe.hop,
            "resolution": recipe.resolution,
            "hi_edge": recipe.hi_edge if (recipe.hi_edge or 0) > HI_EDGE else None,
            "resample": recipe.resample,
        }

    @classmethod
    def fitted(
        cls, clips: Sequence[Description], classes: Array, recipe: Recipe, bandwidth: float | None
    ) -> Self:
        envelopes = [cls.series(clip) for clip in clips]
        found = [_bands(*pair) for pair in zip(envelopes, clips, strict=True)]
        limits = [*map(_bandwidth, envelopes, found, clips), bandwidth]
        bandwidth = min(filter(None, limits), default=None)
        top = min(filter(None, [*(each.hi_edge for each in found), bandwidth, recipe.hi_edge]))
        resolution = recipe.resolution or max(each.resolution for each in found)
        bands = Bands(max(each.lo_edge for each in found), 1e9, resolution).within(top * 1.001)
        if bands.count < 1:
            raise InputError(name_of(clips[0]), "has no band in common with the other clips")
        hop = recipe.hop or max(each.hop for each in envelopes if each.hop)
        return cls(hop, bandwidth, recipe.resample, bands)

    @classmethod
    def read(cls, model: ClassificationModel) -> Self:
        first = model.classes[0]
        if first.basis is None or first.basis.bands is None or first.means is None:
            raise ValueError("it has no SpectrumBasis")
        features = cls(*cls.stated(model), first.basis.bands)
        levels = first.means[:, :1] * first.means[:, 1:] @ first.basis.values.T
        is_empty = np.abs(levels.max(axis=0) / EMPTY_BAND - 1) < 0.1
        empty = len(list(takewhile(bool, is_empty[::-1])))
        if features.bandwidth or not model.is_standard or not 0 < empty < features.bands.count:
            return features
        bands = features.bands.within(features.bands.edge(features.bands.count - empty) * 1.001)
        bandwidth = _nyquist_above(bands.hi_edge)
        return replace(features, bands=bands, bandwidth=bandwidth, empty_bands=empty)

    @property
    def observed(self) -> Observed:
        return Observed("projection", self.hop)

    @property
    def settings(self) -> dict[str, object]:
        return {**super().settings, "powerFloor": POWER_FLOOR}

    def requirements(self) -> dict[str, Any]:
        # A lower hi-edge is not asked for, so that a default description gets the same scores.
        options = {
            "descriptors": self.descriptor,
            "hop": self.hop,
            "resolution": self.bands.resolution,
            "lo_edge": self.bands.lo_edge,
            "hi_edge": self.bands.hi_edge if self.bands.hi_edge > HI_EDGE else None,
            "resample": self.resample,
        }
        return {name: value for name, value in options.items() if value is not None}

    def rows(self, description: Description) -> Array:
        series = self.series(description)
        bands = _bands(series, description)
        bandwidth = _bandwidth(series, bands, description)
        self.check_bandwidth(description, bandwidth, self.bands.hi_edge)
        frames = self.frames(description)
        shares = regridding(bands, bandwidth, self.bands, self.bandwidth)
        if shares is None:
            cause = f"has {_spelled(bands)}, which do not add up to {_spelled(self.bands)}"
            raise UnscorableError(name_of(description), cause)
        if np.array_equal(shares, np.eye(len(shares))):
            return frames
        return spooled(block @ shares for block in blocks(frames))

    def observe(self, rows: Array) -> Array:
        norms, shapes = normalize(rows.astype(np.float64))
        if self.empty_bands:
            levels = shapes * norms[:, np.newaxis]
            levels = np.pad(levels, ((0, 0), (0, self.empty_bands)), constant_values=EMPTY_BAND)
            norms = np.linalg.norm(levels, axis=1)
            shapes = levels / norms[:, np.newaxis]
        return np.column_stack([norms, shapes])

    def noise(self, rows: Array) -> Array:
        norms, shapes = normalize(rows)
        norm, shape = max(float(np.median(norms)), 1), shapes.mean(axis=0, dtype=np.float64)
        top = np.append(shape[-1], (np.eye(len(shape))[-1] - shape * shape[-1]) / norm)
        independent = np.diag([len(shape), *[norm**-2] * len(shape)])
        covariance: Array = independent + TOP_COLUMN**2 * np.outer(top, top)
        return covariance

    def logarithmic(self, rows: Array) -> Array:
        # The outer columns tell more of the recorder and the codec than of the sound.
        return decibels(rows[:, 1:-1])

    def loudness(self, rows: Array) -> Array:
        # The first column is left out, since it holds rumble and any offset.
        return decibels(rows[:, 1:].sum(axis=1))

    def perturbed(self, rows: Array, lengths: Array, random: np.random.Generator) -> Array:
        clips, columns = len(lengths), rows.shape[1]
        curves = np.cos(np.outer(np.arange(len(COLOURING) + 1), np.linspace(0, np.pi, columns)))
        gains = random.normal(0, [GAIN, *COLOURING], (clips, len(curves))) @ curves + MEAN_GAIN
        gains[:, -1] += random.normal(0, TOP_COLUMN, clips)
        shifts = random.normal(0, TRANSPOSITION / float(self.bands.resolution), (clips, 1))
        sources = transposed(columns, shifts.round().astype(int))
        moved = np.take_along_axis(rows, sources.repeat(lengths, axis=0), axis=1)
        result: Array = moved * (10 ** (gains / 10)).repeat(lengths, axis=0)
        return result

    @property
    def channels(self) -> Channels:
        top = max(min(self.bandwidth or FULL_BANDWIDTH, FULL_BANDWIDTH), self.bands.hi_edge)
        return Channels((0, *self.bands.edges, top + HALF_BIN), float(self.hop))

    def basis(self, rows: Array, recipe: Recipe) -> tuple[Series, int]:
        columns = rows.shape[1]
        usual = ITERATED_DIMENSIONS if recipe.basis in ("ica", "nmf") else columns
        dimensions = min(recipe.dimensions or usual, columns)
        if recipe.truncated:
            basis = learn_basis(rows, recipe.basis, dimensions)
            if recipe.sphered and recipe.basis in ("pca", "ica"):
                basis = basis / np.maximum((self.observe(rows)[:, 1:] @ basis).std(axis=0), 1e-5)
            directions, mixing, _ = _conditioned(basis)
            basis = directions @ mixing
        elif recipe.basis in ("svd", "pca"):
            basis = learn_basis(rows, recipe.basis, columns)
        else:
            basis = _completed(learn_basis(rows, recipe.basis, dimensions))
        series = Series("basis", {"raw": basis.astype(np.float32)}, None, self.bands.attributes)
        return series, dimensions + 1


def _conditioned(basis: Array) -> tuple[Array, Array, Array]:
    """Two factors of a basis whose functions are independent, and the directions that it omits."""
    functions = basis.shape[1]
    directions, sizes, mixing = np.linalg.svd(basis)
    sizes = np.maximum(sizes, LEAST_SINGULAR_VALUE * sizes[0])
    return directions[:, :functions], sizes[:, np.newaxis] * mixing, directions[:, functions:]


def _completed(basis: Array) -> Array:
    """A square matrix with a determinant of size 1, so that it changes no density."""
    directions, mixing, omitted = _conditioned(basis)
    scale = np.exp(np.linalg.slogdet(mixing).logabsdet / len(mixing))
    return np.hstack([directions @ mixing / scale, omitted])


def _spelled(bands: Bands) -> str:
    return f"{bands.resolution}-octave bands from {bands.lo_edge:g} to {bands.hi_edge:g} Hz"


FEATURES = ProjectionFeatures
