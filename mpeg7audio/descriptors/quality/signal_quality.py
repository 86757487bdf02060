"""AudioSignalQuality: the technical state of each channel, for checking a transfer.

BackgroundNoiseLevel, DcOffset and Bandwidth have a value for each channel. `channel_pairs` gives
the values that compare each later channel with the first, and `faults` the error events.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.cutting import Blocks, block_framing
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import POWER_FLOOR, decibels
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.kinds import members
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.quality.channel_pairs import ChannelPairs
from mpeg7audio.descriptors.quality.faults import Faults

NOISE_BLOCK = Fraction(1, 200)
SPECTRUM_HOP = Fraction(1, 100)
# The band ends where the spectrum has fallen this far from its highest level to its lowest, in dB.
BANDWIDTH_FALL = 0.7


def background_noise_level(quietest: Array, peak: Array) -> Array:
    """In dB under each channel's peak sample, from the power of its quietest block."""
    level: Array = np.minimum(10 * np.log10(quietest / peak**2), 0)
    return level


def bandwidth(loudest: Array, frequencies: Array) -> Array:
    """In Hz, from the highest power that each bin ever had, channels by bins."""
    levels = decibels(loudest)
    highest, lowest = levels.max(axis=1, keepdims=True), levels.min(axis=1, keepdims=True)
    within = levels >= highest - BANDWIDTH_FALL * (highest - lowest)
    hertz: Array = frequencies[::-1][within[:, ::-1].argmax(axis=1)]
    return hertz


class Quality(Extractor):
    """A channel of digital silence keeps its column, with no band and a level at the floor."""

    follows_time, sums_up = False, True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.blocks = block_framing(analysis.rate, NOISE_BLOCK)
        self.framing = Framing.spectral(analysis.rate, SPECTRUM_HOP)
        self.pairs = ChannelPairs(analysis)
        self.faults = Faults(analysis)
        self.before = max(self.pairs.before, self.faults.before)
        self.after = max(self.pairs.after, self.faults.after, self.framing.length)

    def measure(self, stretch: Stretch) -> Tracks:
        cut = Blocks.of(stretch, self.blocks)
        sums, extremes = [], []
        for samples in stretch.channels:
            own, power = samples[stretch.own], cut.mean_square(samples)
            sums.append((own.sum(), np.square(own).sum()))
            if len(stretch.channels) == 1:
                spectra = stretch.power(self.framing)
            else:
                spectra = self.framing.power(stretch.cut(self.framing, samples))
            # The quietest block is negated, so that every extreme is a maximum.
            levels = max(own.max(), -own.min()), -power[power > 0].min(initial=np.inf)
            extremes.append(np.append(levels, spectra.max(axis=0, initial=0)))
        return {
            "channel sums": np.array([sums], np.float64),
            "channel extremes": np.array([extremes], np.float32),
            **self.pairs.measure(stretch),
            **self.faults.measure(stretch),
        }

    def finish(self, measured: Measured) -> Extracted:
        tracks, numbers = measured.tracks, np.array(self.analysis.channels)
        extremes = tracks["channel extremes"][0]
        for block in blocks(tracks["channel extremes"]):
            extremes = np.maximum(extremes, block.max(axis=0))
        peak, quietest, loudest = (
            extremes[:, 0].astype(np.float64),
            -extremes[:, 1],
            extremes[:, 2:],
        )
        total, energy = tracks["channel sums"].sum(axis=0).T
        sounding = (energy > 0) & np.isfinite(quietest)
        if not sounding.any():
            return Extracted(notes=("no quality: the recording is digital silence",))
        notes = [f"channel {number} is digital silence" for number in numbers[~sounding]]
        compared = self.pairs.compared(tracks, energy)
        peak[~sounding], quietest[~sounding] = 1, POWER_FLOOR
        values = {
            "background_noise_level": background_noise_level(quietest, peak),
            "dc_offset": np.clip(total / measured.samples / peak, -1, 1),
            "bandwidth": bandwidth(loudest, self.framing.frequencies) * sounding,
            "relative_delay": compared.relative_delay,
            "balance": compared.balance,
            "cross_channel_correlation": compared.correlation,
        }
        shared = {
            "channels": " ".join(map(str, numbers)),
            "IsOriginalMono": str(compared.is_mono).lower(),
        }
        own = {"relative_delay": {"Reliability": compared.reliability}}
        series = tuple(
            Series(
                name,
                {"raw": values[name].astype(np.float32)},
                None,
                {**shared, **own.get(name, {})},
            )
            for name in members("quality")
        )
        faults = self.faults.finish(measured)
        return replace(faults, series=series, notes=(*notes, *faults.notes))


EXTRACTOR = Quality
