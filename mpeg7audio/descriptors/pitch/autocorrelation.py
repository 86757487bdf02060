"""The whole waveform's autocorrelation at lags of 2 to 66 samples, from -1 to 1. An extension.

It is r_k = sum_t (x_t - m) (x_{t+k} - m) / sum_t (x_t - m)^2, where m is the mean. The classifier
of Jarrett's thesis takes these 65 numbers beside cepstra. A constant signal gives zeros.
"""

import numpy as np

from mpeg7audio.analysis.cutting import span
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series

FIRST_LAG, LAST_LAG = 2, 66


def autocorrelation(products: Array, sums: Array, pairs: Array) -> Array:
    """r_k from three totals for each lag k from 0: of x_t x_{t+k}, of x_t + x_{t+k}, and of 1."""
    mean = sums[0] / (2 * pairs[0])
    covariances = products - mean * sums + mean**2 * pairs
    # What rounding leaves of a constant is not variance.
    varies = covariances[0] > 1e-12 * products[0]
    correlations: Array = covariances / (covariances[0] if varies else np.inf)
    return correlations


class Autocorrelation(Extractor):
    """The mean is known only at the end, so each stretch gives the sums that allow for it."""

    follows_time, sums_up = False, True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.after = max(self.after, LAST_LAG)

    def measure(self, stretch: Stretch) -> Tracks:
        samples = span(stretch, stretch.begin, stretch.end + LAST_LAG).astype(np.float64)
        totals, lags = np.r_[0, np.cumsum(samples)], np.arange(LAST_LAG + 1)
        pairs = np.clip(stretch.stop - stretch.begin - lags, 0, stretch.end - stretch.begin)
        products = np.correlate(samples, samples[:-LAST_LAG])
        sums = totals[pairs] + totals[lags + pairs] - totals[lags]
        return {"lagged": np.array([[products, sums, pairs]])}

    def finish(self, measured: Measured) -> Extracted:
        values = autocorrelation(*measured.tracks["lagged"].sum(axis=0))[FIRST_LAG:]
        attributes = {"firstLag": FIRST_LAG, "sampleRate": self.analysis.rate}
        fields = {"raw": values.astype(np.float32)}
        return Extracted((Series("autocorrelation", fields, None, attributes),))


EXTRACTOR = Autocorrelation
