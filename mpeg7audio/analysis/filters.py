"""Banks of filters over a power spectrum, and logarithms of what comes out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array

# -200 dB. One least-significant bit of 16-bit audio stays above this in any band.
POWER_FLOOR = 1e-20

# Bands are grouped so that each matrix product skips most of the weights that are zero.
GROUP_BINS = 192


class _Bank(ABC):
    """Filters that reach from bins `firsts` to `stops`. A subclass gives the weights between."""

    def __init__(self, firsts: Array, stops: Array) -> None:
        self._count = len(firsts)
        filled = np.flatnonzero(stops > firsts)
        self._groups = []
        regions = (firsts + stops)[filled] // (2 * GROUP_BINS)
        for members in (filled[regions == region] for region in sorted(set(regions.tolist()))):
            bins = slice(firsts[members].min(), stops[members].max())
            bands = slice(members[0], members[-1] + 1)
            weights = np.ascontiguousarray(self._between(bins, bands), np.float32)
            self._groups.append((bins, bands, weights))

    @abstractmethod
    def _between(self, bins: slice, bands: slice) -> Array:
        """The weights of some bins in some bands."""

    def __call__(self, power: Array) -> Array:
        """Frames by bands, from frames by bins."""
        result = np.zeros((len(power), self._count), np.float32)
        for bins, bands, weights in self._groups:
            np.matmul(power[:, bins], weights, out=result[:, bands])
        return result


class FilterBank(_Bank):
    """Weighted sums of bins. `weights` is bins by bands, and is mostly zero."""

    def __init__(self, weights: Array) -> None:
        self._weights = weights
        used = weights != 0
        after_last = len(used) - used[::-1].argmax(axis=0)
        stops = np.where(used.any(axis=0), after_last, 0)
        super().__init__(used.argmax(axis=0), stops)

    def _between(self, bins: slice, bands: slice) -> Array:
        return self._weights[bins, bands]


class BinSums(_Bank):
    """Plain sums of runs of bins. A long window has too many for one matrix of weights."""

    def __init__(self, spans: Sequence[tuple[int, int]]) -> None:
        self._firsts, self._stops = np.array(spans).T
        super().__init__(self._firsts, self._stops)

    def _between(self, bins: slice, bands: slice) -> Array:
        numbers = np.arange(bins.start, bins.stop)[:, np.newaxis]
        inside: Array = (self._firsts[bands] <= numbers) & (numbers < self._stops[bands])
        return inside


def log_power(power: Array) -> Array:
    """The natural logarithm of power, floored so that digital silence stays finite."""
    floored: Array = np.maximum(power, POWER_FLOOR)
    return np.log(floored, out=floored)


def decibels(power: Array) -> Array:
    """10 log10(power), with the same floor. NumPy vectorises `log` on more CPUs than `log10`."""
    levels = log_power(power)
    levels *= 10 / np.log(10).item()
    return levels
