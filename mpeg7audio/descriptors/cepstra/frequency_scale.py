"""A frequency scale fitted to sounds, after Jarrett's thesis "Not MFCCs?!".

A scale is the running total of a density over frequency. Filters are evenly spaced on it, as those
of MFCC are on the mel scale, so they are narrow where the density is high. The density is measured
on an envelope with the standard's finest bands.
"""

from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.framing import WINDOW
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.bands import Bands

RESOLUTION = Fraction(1, 16)
# No FFT of a frame has bins further apart than this, so every filter covers at least one.
LEAST_SPACING = float(1 / WINDOW)
# This share of the density is spread evenly, so that a range without sound still has a scale.
EVEN_SHARE = 0.02


def band_magnitudes(envelope: Array, bands: Bands) -> Array:
    """The magnitude spectrum, summed over the frames of an envelope and over each of its bands."""
    roots = sum(np.sqrt(block).sum(axis=0, dtype=np.float64) for block in blocks(envelope))
    magnitudes: Array = np.asarray(roots)[1 : bands.count + 1] * np.sqrt(np.diff(bands.edges))
    return magnitudes


def fitted_corners(magnitudes: Array, bands: Bands, filters: int, method: str) -> tuple[float, ...]:
    """The `filters + 2` corners of the filters, from the band magnitudes of each sound as a row.

    Each sound counts alike, however long or loud. The density is the mean of their spectra for
    `prevalence`, and their standard deviation for `variability`.
    """
    spectra = magnitudes / np.maximum(magnitudes.sum(axis=1, keepdims=True), 1e-30)
    mass = spectra.mean(axis=0) if method == "prevalence" else spectra.std(axis=0)
    widths = np.diff(bands.edges)
    # Sounds that are all alike vary only by rounding, which must not be scaled up.
    mass = mass / max(mass.sum(), 1e-4) + EVEN_SHARE * widths / widths.sum()
    # Each band gets steps in proportion to its mass, but no more than it has room for.
    room, steps = widths / LEAST_SPACING, filters + 1
    factors = np.sort(room / mass)
    totals = np.minimum(np.outer(factors, mass), room).sum(axis=1)
    counts = np.minimum(np.interp(steps, np.r_[0, totals], np.r_[0, factors]) * mass, room)
    scale = np.r_[0, np.cumsum(counts)]
    corners = np.interp(np.linspace(0, scale[-1], steps + 1), scale, bands.edges)
    # Tenths of a hertz, and never past the top edge, which may be Nyquist.
    return tuple((np.floor(corners * 10 + 1e-6) / 10).tolist())
