"""Fit the weights of the tempo's cues to the tuning music: python -m benchmarks.real.tempo_weights

It is a conditional logistic regression: of all tempi, those near the true one should be likely.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks import known_signals as known
from benchmarks.real.music import all_music
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.descriptors.rhythm import beat
from mpeg7audio.descriptors.rhythm.onsets import onsets_at
from mpeg7audio.descriptors.rhythm.periodicity import periodicities

# Two programs that agree may both be wrong, and each score is played three times.
GROUP_WEIGHTS = {"recorded": 0.6, "classical": 0.6}
# Game music has few slow pieces, so each counts for more.
SLOW, SLOW_WEIGHT = 105, 1.3
SYNTHETIC_WEIGHT = 2
NEAR = 0.03
# The chance that a label is wrong, and the penalty on large weights.
MISLABELLED, RIDGE = 0.01, 0.01


def examples():
    """Samples, rate, tempo and weight."""
    for clip in all_music(tuning=True):
        if bpm := clip.truth.bpm:
            weight = GROUP_WEIGHTS.get(clip.group, 1) * (SLOW_WEIGHT if bpm < SLOW else 1)
            yield clip.samples, clip.rate, bpm, weight
    for pattern in known.PATTERNS:
        # Only the slowest and the fastest are ever in doubt.
        for seed, bpm in enumerate([*np.linspace(60, 85, 25), *np.linspace(155, 180, 25)], 1000):
            yield known.drums(bpm, pattern, 44100, seed=seed), 44100, bpm, SYNTHETIC_WEIGHT


def mean_cues(samples, rate):
    """Tempi by cues."""
    whole = Stretch(0, len(samples), 0, samples[np.newaxis])
    whole.mono = samples
    cues = beat.cues(next(periodicities(onsets_at(rate).measure(whole))).correlations)
    return np.column_stack([cues[name].mean(axis=0) for name in beat.WEIGHTS])


def main():
    rows = [(mean_cues(*sound), bpm, weight) for *sound, bpm, weight in examples()]
    cues, tempi, counts = map(np.array, zip(*rows, strict=True))
    is_right = np.abs(beat.TEMPI / tempi[:, np.newaxis] - 1) < NEAR

    def loss(weights):
        chances = np.sum(softmax(cues @ weights, axis=1) * is_right, axis=1)
        return RIDGE * weights @ weights - counts @ np.log(chances + MISLABELLED)

    fitted = minimize(loss, list(beat.WEIGHTS.values()), method="L-BFGS-B").x
    print(dict(zip(beat.WEIGHTS, fitted.round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main()
