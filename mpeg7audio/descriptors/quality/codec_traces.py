"""How surely the frames of an MP3 or AAC encoder show anywhere in a recording.

A recording may be joined from pieces, each with its frames at an offset of its own. So each site,
which is a few excerpts within seconds of each other, is judged alone. Every offset is tried on its
first signal, and only the likeliest offsets on the rest.
"""

import math

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.descriptors.quality.codec_frames import TRANSFORMS, Transform, all_dips, dips_at

# One search in eight misses, so a short recording's site is searched again from another signal.
FEWEST_SEARCHES = 3
# The offsets that are tried on a site's other signals.
CANDIDATES = 5
# No more is tried once a trace is this clear. Nor does one signal alone count for more than that.
CERTAIN, MOST_FOR_ONE = 12.0, 8.0
# The other signals go on being tried only while some candidate's trace may yet become clear.
FEWEST_TRIED, HOPELESS = 3, 1.0


def codec_traces(sites: Array) -> dict[str, float]:
    """The clearest trace of each codec, in deviations, from sites by excerpts by channels."""
    best = {transform.codec: 0.0 for transform in TRANSFORMS}
    for turn in range(max(len(sites), FEWEST_SEARCHES) if len(sites) else 0):
        signals = _signals(sites[turn % len(sites)])
        first = turn % len(signals)
        for transform in TRANSFORMS:
            trace = _trace(transform, signals[first], signals[first + 1 :] + signals[:first])
            best[transform.codec] = max(best[transform.codec], trace)
        if max(best.values()) >= CERTAIN:
            break
    return best


def _signals(site: Array) -> list[Array]:
    """A band is coded as left and right, or as their sum and their difference."""
    signals = []
    for number, (left, right) in enumerate(site):
        is_mono = np.array_equal(left, right)
        signals += [left] if is_mono else [left - right, (left, right)[number % 2]]
    return [signal for signal in signals if signal.any()]


def _trace(transform: Transform, searched: Array, others: list[Array]) -> float:
    """The sum of the dips at the best offset, scaled so that chance gives it a deviation of 1."""
    everywhere = np.minimum(all_dips(transform, searched), MOST_FOR_ONE)
    offsets = np.argsort(everywhere)[-CANDIDATES:]
    tried: list[Array] = []
    for signal in others:
        tried.append(np.minimum(dips_at(transform, signal, offsets), MOST_FOR_ONE))
        if len(tried) >= FEWEST_TRIED and np.mean(tried, axis=0).max() < HOPELESS:
            break
    return float(sum(tried, everywhere[offsets]).max()) / math.sqrt(1 + len(tried))
