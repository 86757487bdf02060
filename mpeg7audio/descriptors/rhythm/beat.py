"""Which of the rates at which the onsets repeat is the beat, from one element to the next.

As in the method of Davies and Plumbley (2007), each tempo is scored by a comb on the correlation
and by how usual it is, and Viterbi's algorithm finds a steady path through the scores. A comb fits
half and twice the tempo as well, so the score also asks what a listener would: whether the beat is
divided, whether the accents fall on it, and whether the bass repeats by the bar.
"""

from collections.abc import Iterable

import numpy as np

from mpeg7audio.analysis.peaks import refine
from mpeg7audio.description.arrays import Array, Spool, rows
from mpeg7audio.descriptors.rhythm.onsets import ACCENTS, BASS, FLUX, FRAME_RATE
from mpeg7audio.descriptors.rhythm.periodicity import LAGS, at_lags

LO_LIMIT, HI_LIMIT = 40.0, 220.0
# The tempi that are tried, 0.7 % apart, and their periods in frames.
TEMPI = np.geomspace(LO_LIMIT, HI_LIMIT, 237)
PERIODS = 60 * FRAME_RATE / TEMPI
USUAL_TEMPO = 115
OCTAVES = np.log2(TEMPI / USUAL_TEMPO)
# The comb's teeth, and the places of a note between two beats: straight, in triplets, or swung.
TEETH = (1, 2, 3, 4)
DIVISIONS = (1 / 2, 1 / 3, 2 / 3)

# What each of the `cues` adds to the logarithm of a tempo's odds. `benchmarks.real.tempo_weights`
# fits them by logistic regression.
WEIGHTS = {
    "comb": -4.2,
    "loose comb": 17.6,
    "unusual": -2.4,
    "unusual and faint": -5.0,
    "divided": 10.1,
    "divided twice": 5.1,
    "faster": 4.9,
    "accents on the beat": 10.8,
    "accents between": -8.5,
    "bass by the bar": 11.4,
    "bass by two bars": 4.5,
}
# The loose comb, for a pace that wavers, is the comb blurred over this many octaves of tempo.
LOOSENESS = 1 / 32
_BLUR = np.exp(-0.5 * ((OCTAVES[:, np.newaxis] - OCTAVES) / LOOSENESS) ** 2)
_BLUR /= _BLUR.sum(axis=0)
# The best comb of onsets that are mere chance, and of those whose divisions can be trusted.
CHANCE, CLEAR = 0.05, 0.4
# Where the best comb is clear, a tempo loses this much if no onset follows within one beat.
EMPTY_COST = 10

# What a path pays for each octave of a change of tempo, and at most for one change.
DRIFT_COST, CHANGE_COST = 150, 35
# The true period is looked for within this share of the path's.
SLACK = 0.015


def comb(correlations: Array) -> Array:
    """Elements by TEMPI, from one signal's elements by lags."""
    return np.asarray(np.mean([at_lags(correlations, n * PERIODS) for n in TEETH], axis=0))


def cues(correlations: Array) -> dict[str, Array]:
    """Each is elements by TEMPI, from elements by signals by lags."""
    flux, accents, bass = (correlations[:, signal] for signal in (FLUX, ACCENTS, BASS))

    def after(beats: float, signal: Array) -> Array:
        return at_lags(signal, beats * PERIODS)

    def between(signal: Array) -> Array:
        return np.asarray(np.max([after(share, signal) for share in DIVISIONS], axis=0))

    combed = comb(flux)
    best = np.maximum(combed.max(axis=1, keepdims=True), CHANCE)
    trust = np.minimum(best / CLEAR, 1)
    duple, triple = after(2, bass) + after(4, bass), after(3, bass) + after(6, bass)
    return {
        "comb": combed / best,
        "loose comb": combed @ _BLUR / best,
        "unusual": np.broadcast_to(OCTAVES**2, combed.shape),
        "unusual and faint": (1 - trust) * OCTAVES**2,
        "divided": trust * between(flux) / best,
        "divided twice": trust * after(1 / 4, flux) / best,
        # Every slower level is divided too, so of those that are, the faster is likelier.
        "faster": trust * OCTAVES,
        "accents on the beat": after(1, accents),
        # A few accents off the beat are usual. Only if they are regular is the beat faster.
        "accents between": np.maximum(between(accents), 0) ** 2,
        "bass by the bar": np.maximum(duple, triple) / 2,
        "bass by two bars": after(8, bass),
    }


def scores(correlations: Array) -> Array:
    """Elements by TEMPI."""
    odds = sum(WEIGHTS[name] * cue for name, cue in cues(correlations).items())
    # Music seldom shows this, so it cannot be fitted. It keeps a slow metronome from doubling.
    flux = correlations[:, FLUX]
    within = np.max([at_lags(flux, share * PERIODS) for share in (1, 3 / 4, *DIVISIONS)], axis=0)
    is_empty = (comb(flux).max(axis=1, keepdims=True) > CLEAR) & (within < CHANCE)
    return np.asarray(odds - EMPTY_COST * is_empty)


def steadiest_path(blocks_of_scores: Iterable[Array]) -> Array:
    """The place in TEMPI of each element. There are too many states for `analysis.paths`."""
    moves = np.minimum(DRIFT_COST * np.abs(OCTAVES[:, np.newaxis] - OCTAVES), CHANGE_COST)
    states = np.arange(len(TEMPI))
    totals, origins = np.zeros(len(TEMPI)), Spool()
    for block in blocks_of_scores:
        came_from = np.empty(block.shape, np.uint8)
        for element, gains in enumerate(block):
            ways = totals - moves
            came_from[element] = ways.argmax(axis=1)
            totals = ways[states, came_from[element]] + gains
        origins.append(came_from)
    pointers = origins.array()
    path = np.empty(len(pointers), np.uint8)
    path[-1] = totals.argmax()
    for element in range(len(path) - 1, 0, -1):
        path[element - 1] = rows(pointers, element, element + 1)[0, path[element]]
    return path


def reliabilities(flux: Array, places: Array) -> Array:
    """Each element's best comb at about its place in TEMPI."""
    about = np.abs(OCTAVES - OCTAVES[places, np.newaxis]) < np.log2(1 + SLACK)
    return np.asarray(np.max(comb(flux), axis=1, where=about, initial=-1))


def exact_periods(flux: Array, periods: Array) -> Array:
    """Each element's period in frames, fitted to the peaks that are nearest to the comb's teeth."""
    expected = np.outer(periods, TEETH)[..., np.newaxis]
    steps = np.linspace(-1, 1, 2 * int(SLACK * TEETH[-1] * PERIODS[0]) + 3)
    lags = np.minimum(np.rint(expected + steps * (SLACK * expected + 1)).astype(np.intp), LAGS - 2)
    elements = np.arange(len(periods))[:, np.newaxis, np.newaxis]
    tops = np.take_along_axis(lags, flux[elements, lags].argmax(axis=2, keepdims=True), 2)
    offsets, heights = refine(*(flux[elements, tops + side][..., 0] for side in (-1, 0, 1)))
    # Least squares, in which a high peak counts for more, and the path's period for a little.
    weights = np.maximum(heights, 0) ** 2 * TEETH
    moments = np.vecdot(weights, tops[..., 0] + offsets) + CHANCE**2 * periods
    exact: Array = moments / (weights @ TEETH + CHANCE**2)
    return exact
