"""Where a recording's band ends, and the signs in its spectrum of a lower, earlier sample rate.

A sharp resampler leaves a cliff just under the old Nyquist frequency. A soft one lets a mirror
image of the spectrum through above it, with every small peak in its place.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.filters import decibels
from mpeg7audio.description.arrays import Array

USUAL_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)

# A cliff is judged on bands of this many bins, by their level under its foot and over it.
BAND_BINS, UNDER, OVER = 4, (0.8, 0.92), 1.12
LOWEST_FOOT, HIGHEST_FOOT_SHARE = 3000, 0.97
# Over the foot, the spectrum stays within so many dB, and under this level.
FLAT, HIGHEST_FLOOR = 6, -75
# A resampler's foot lies between these shares of the old Nyquist frequency.
FOOT_SHARES = (0.84, 1.2)
# Encoders cut between these frequencies, so a foot there must fit a rate more closely.
ENCODER_EDGES, CLOSE_SHARES = (12_500, 19_600), (0.94, 1.03)
# So must one in a file of this rate or less, whose converter may have cut at 20 kHz.
HIGHEST_PLAIN_RATE = 48000

# A mirror image is looked for within this share of its axis, in ripples of about so many bins.
MIRRORED_SHARE, RIPPLE_BINS, LEAST_CORRELATION = 0.08, 15, 0.25


class Cliff(NamedTuple):
    """Its foot in Hz, and its fall in dB."""

    foot: float
    fall: float

    @property
    def may_be_encoders(self) -> bool:
        """Whether lossy encoders cut where it is."""
        return ENCODER_EDGES[0] < self.foot < ENCODER_EDGES[1]


def cliff_in(power: Array, rate: float, least_fall: float) -> Cliff | None:
    """The lowest place at which a spectrum has fallen so far to a floor, and stays down."""
    bands = power[1:].reshape(-1, BAND_BINS).mean(axis=1)
    # A lone tone over the foot, such as a monitor's whistle, does not count.
    levels = np.median(sliding_window_view(np.pad(decibels(bands), 3, "edge"), 7), axis=1)
    width = rate / 2 / len(levels)
    for foot in range(max(int(LOWEST_FOOT / width), 10), int(HIGHEST_FOOT_SHARE * len(levels))):
        floor = levels[foot : int(OVER * foot) + 1]
        if floor.max() > HIGHEST_FLOOR or np.ptp(floor) > FLAT:
            continue
        under = np.median(levels[int(UNDER[0] * foot) : int(UNDER[1] * foot)])
        fall = float(under - floor.mean())
        # Shaped dither and a resampler's last images rise again, but not far.
        if fall >= least_fall and np.percentile(levels[foot:], 80) < under - least_fall / 2:
            return Cliff(foot * width, fall)
    return None


def rate_at(cliff: Cliff, rate: float) -> int | None:
    """The usual sample rate whose band ends at a cliff, if a lower one's does."""
    is_doubtful = rate <= HIGHEST_PLAIN_RATE and cliff.foot > ENCODER_EDGES[0]
    low, high = CLOSE_SHARES if is_doubtful or cliff.may_be_encoders else FOOT_SHARES
    fitting = [each for each in USUAL_RATES if each < rate and low < 2 * cliff.foot / each < high]
    return min(fitting, key=lambda each: abs(2 * cliff.foot / each - 0.99), default=None)


def mirrored_rate(spectra: Array, rate: float) -> int | None:
    """The usual rate about whose Nyquist frequency these rows of power are mirrored, if any."""
    levels = decibels(spectra).astype(np.float64)
    trend = sliding_window_view(
        np.pad(levels, ((0, 0), (RIPPLE_BINS // 2,) * 2), "edge"), RIPPLE_BINS, 1
    )
    ripples = np.clip(levels - trend.mean(axis=2), -3, 3)
    bins = np.arange(ripples.shape[1])
    correlations = {}
    for earlier in (each for each in USUAL_RATES if each < 0.95 * rate):
        axis = earlier / rate * bins[-1]
        # Next to the axis, one peak is its own image.
        steps = np.arange(4, max(min(MIRRORED_SHARE * axis, bins[-1] - axis - 4), 40))
        below, above = (
            np.concatenate([np.interp(axis + side * steps, bins, row) for row in ripples])
            for side in (-1, 1)
        )
        scale = np.sqrt((below @ below) * (above @ above))
        # Few bins may agree by chance.
        correlations[earlier] = below @ above / scale - 3 / np.sqrt(len(below)) if scale else 0
    best = max(correlations, key=correlations.__getitem__, default=None)
    return best if best and correlations[best] > LEAST_CORRELATION else None
