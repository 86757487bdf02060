"""AudioTempo: beats per minute every 4 s, weighted by a reliability from 0 to 1, and the meter.

`onsets` measures the sound, `periodicity` correlates the onsets and `beat` follows the tempo. The
reliability is the correlation over the next four beats. An element with no beat holds 0 with
weight 0.
"""

import math
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.paths import cheapest_path
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.meters import METER
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.rhythm import beat, meter
from mpeg7audio.descriptors.rhythm.beat import HI_LIMIT, LO_LIMIT
from mpeg7audio.descriptors.rhythm.onsets import FLUX, FRAME_RATE, onsets_at
from mpeg7audio.descriptors.rhythm.periodicity import ELEMENT, periodicities

HOP = Fraction(ELEMENT, FRAME_RATE)

# The reliability that is a beat, at three values of `Periodicity.sustain`. The syllables of speech
# are often nearly regular, and noise reaches 0.06 by chance. Music that holds its notes has a beat
# even if its onsets are soft and its pace is free.
SUSTAINS, NEEDS = (-0.3, 0.05, 0.25), (0.15, 0.1, 0.035)
# Chance correlations grow from this size in a recording of fewer seconds than this.
CHANCE, AMPLE = 0.11, 30
# What it costs, in reliability, for a beat to begin or to end.
SWITCH_COST = 0.08
LEAST_WEIGHT = 0.01


def has_beat(reliability: Array, sustain: Array, is_steady: Array, seconds: float) -> Array:
    """For each element. One that is in doubt goes with its neighbours."""
    needed = np.interp(sustain, SUSTAINS, NEEDS)
    needed += CHANCE * (math.sqrt(max(AMPLE / seconds, 1)) - 1)
    steps = np.zeros((2, 2, len(reliability)))
    steps[0, 1, 1:] = steps[1, 0, 1:] = SWITCH_COST
    steps[:, 1] += np.where(is_steady, 1, needed - reliability)
    return cheapest_path(steps)[1:].astype(bool)


class Tempo(Extractor):
    """Uses frames 10 ms apart, whatever the chosen hop."""

    context = 60

    @classmethod
    def period(cls, settings: Settings) -> Fraction:
        return HOP

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.onsets = onsets_at(analysis.rate)
        self.before, self.after = self.onsets.before, max(self.after, self.onsets.after)

    def measure(self, stretch: Stretch) -> Tracks:
        return {"onsets": self.onsets.measure(stretch)}

    def finish(self, measured: Measured) -> Extracted:
        table = measured.tracks["onsets"]
        # The correlations are too large to keep, so they are worked out again along the path.
        path = beat.steadiest_path(beat.scores(each.correlations) for each in periodicities(table))
        found = []
        for each in periodicities(table):
            flux = each.correlations[:, FLUX]
            places, path = np.split(path, [len(flux)])
            periods = beat.exact_periods(flux, beat.PERIODS[places])
            reliability = beat.reliabilities(flux, places)
            bars = meter.evidence(each.correlations, periods)
            found.append((periods, reliability, each.sustain, each.is_steady, bars))
        periods, reliability, sustain, is_steady, bars = map(
            np.concatenate, zip(*found, strict=True)
        )
        beating = has_beat(reliability, sustain, is_steady, len(table) / FRAME_RATE)
        if not beating.any():
            limits = f"{LO_LIMIT:g} and {HI_LIMIT:g} BPM"
            return Extracted(notes=(f"no tempo: the sound has no steady beat between {limits}",))
        tempi = np.clip(60 * FRAME_RATE / periods, LO_LIMIT, HI_LIMIT)
        weights = np.clip(reliability, LEAST_WEIGHT, 1)
        fields = {
            "raw": np.where(beating, tempi, 0).astype(np.float32),
            "weight": np.where(beating, weights, 0).astype(np.float32),
        }
        attributes: dict[str, str | float] = {"loLimit": LO_LIMIT, "hiLimit": HI_LIMIT}
        if signature := meter.clear_meter(bars[beating]):
            attributes[METER] = signature
        return Extracted((Series("tempo", fields, HOP, attributes),))


EXTRACTOR = Tempo
