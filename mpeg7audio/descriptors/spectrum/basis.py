"""AudioSpectrumBasis: a few spectral shapes that span a sound, bands by functions.

They are learned from the normalized envelope: each frame in dB, divided by its Euclidean norm.
Frames of digital silence have no shape, and are left out.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mpeg7audio.analysis.extractor import Extracted, Extractor, Measured
from mpeg7audio.analysis.filters import decibels
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.excerpts import series_within
from mpeg7audio.description.series import Series
from mpeg7audio.numerics import ignoring_warnings
from mpeg7audio.threads import map_in_threads

DIMENSIONS = 8

# ICA and NMF iterate over their data, so they learn from this many evenly spaced frames at most.
SAMPLE_FRAMES = 20_000


def normalize(envelope: Array) -> tuple[Array, Array]:
    """Each frame's norm in dB, and the frames in dB divided by it."""
    levels = decibels(envelope)
    norms = np.sqrt(np.einsum("fb,fb->f", levels, levels))
    levels /= np.maximum(norms, 1e-30)[:, np.newaxis]
    return norms, levels


def learn_basis(envelope: Array, method: str, dimensions: int, jobs: int | None = 1) -> Array:
    """Float64 basis functions of unit length, as columns.

    `svd` and `pca` are orthogonal and ordered by energy; only `pca` removes the mean. `ica`
    rotates the whitened principal components with FastICA. `nmf` factorises the magnitudes with
    Lee and Seung's multiplicative updates for the Kullback-Leibler divergence.
    """
    if method == "nmf":
        basis = non_negative_parts(_sample(envelope), dimensions)
    else:
        counts, totals, products = zip(
            *map_in_threads(_moments, blocks(envelope), jobs), strict=True
        )
        count = max(sum(counts), 1)
        mean = np.zeros(envelope.shape[1]) if method == "svd" else sum(totals) / count
        variances, vectors = np.linalg.eigh(sum(products) / count - np.outer(mean, mean))
        variances, basis = variances[::-1][:dimensions], vectors[:, ::-1][:, :dimensions].copy()
        # A steady or very short sound varies in fewer directions, and only those can be rotated.
        varying = int(np.count_nonzero(variances > 1e-11))
        if method == "ica" and varying > 1:
            whitening = basis[:, :varying] / np.sqrt(variances[:varying])
            basis[:, :varying] = whitening @ _rotation((_sample(envelope) - mean) @ whitening)
    # Signs are arbitrary, so fix them: each function's largest weight is positive.
    largest = basis[np.abs(basis).argmax(axis=0), np.arange(dimensions)]
    unit: Array = basis * np.sign(largest) / np.linalg.norm(basis, axis=0)
    return unit


def _shapes(envelope: Array) -> Array:
    sounding = envelope.any(axis=1)
    _, shapes = normalize(envelope if sounding.all() else envelope[sounding])
    return shapes.astype(np.float64)


def _moments(envelope: Array) -> tuple[int, Array, Array]:
    shapes = _shapes(envelope)
    return len(shapes), np.ones(len(shapes)) @ shapes, shapes.T @ shapes


def _sample(envelope: Array) -> Array:
    def sounding() -> Iterator[Array]:
        return (block[block.any(axis=1)] for block in blocks(envelope))

    every = sum(map(len, sounding())) // SAMPLE_FRAMES + 1
    return np.concatenate([_shapes(block[::every]) for block in sounding()])


def _rotation(whitened: Array) -> Array:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    # Nearly Gaussian directions have no best rotation, and any that FastICA stops at is as good.
    with ignoring_warnings(category=ConvergenceWarning):
        ica = FastICA(algorithm="deflation", whiten=False, random_state=0).fit(whitened)
    rotation: Array = ica.components_.T
    return rotation


def non_negative_parts(shapes: Array, dimensions: int) -> Array:
    """Parts as columns, whose sums are nearest in divergence to the magnitudes of the rows."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    if not shapes.any():
        return np.eye(shapes.shape[1], dimensions)
    nmf = NMF(dimensions, init="random", solver="mu", beta_loss="kullback-leibler", random_state=0)
    # Parts that have not quite converged are as good as those that have.
    with ignoring_warnings(category=ConvergenceWarning):
        parts: Array = nmf.fit(np.abs(shapes)).components_.T
    return parts + np.finfo(np.float32).eps


class Basis(Extractor):
    """One basis for the whole recording, or for its time range."""

    needs = ("envelope",)

    def finish(self, measured: Measured) -> Extracted:
        settings, envelope = self.analysis.settings, measured.series["envelope"]
        if time_range := self.analysis.time_range:
            on_clock = replace(envelope, start=self.analysis.start)
            envelope = series_within(on_clock, time_range) or envelope
        columns = envelope.values.shape[1]
        dimensions = min(settings.dimensions or DIMENSIONS, columns)
        basis = learn_basis(envelope.values, settings.basis, dimensions, self.analysis.jobs)
        series = Series("basis", {"raw": basis.astype(np.float32)}, None, envelope.attributes)
        if (settings.dimensions or 0) > columns:
            note = f"the basis has {columns} functions, as this sample rate leaves no more bands"
            return Extracted((series,), notes=(note,))
        return Extracted((series,))


EXTRACTOR = Basis
