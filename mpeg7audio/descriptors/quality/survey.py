"""What `qc` measures besides loudness. The results are judged in `triage`, and are not stored.

| Series          | Content                                                              |
|-----------------|----------------------------------------------------------------------|
| `block_power`   | Each channel's power in blocks of 0.1 s, less any DC offset          |
| `block_product` | The same for the product of channels 1 and 2, of 3 and 4, and so on  |
| `block_ends`    | Those pairs' correlation in the bass and the treble: see `polarity`  |
| `mean_sample`   | Each channel's mean                                                  |
| `mean_spectrum` | The mean power of all channels, in bins from 0 Hz to Nyquist         |
| `some_spectra`  | The same for a few single frames                                     |
| `used_bits`     | The bits that the samples need, up to 32                             |
| `aac_trace`, `mp3_trace` | How surely such an encoder's frames show, in deviations     |

Its events are the clips, drop-outs and sample holds of AudioSignalQuality, and `ceilings`.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.analysis.cutting import Blocks, block_framing, span
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.quality import codec_frames
from mpeg7audio.descriptors.quality.ceilings import at_ceiling
from mpeg7audio.descriptors.quality.codec_traces import codec_traces
from mpeg7audio.descriptors.quality.faults import Faults
from mpeg7audio.descriptors.quality.polarity import end_correlations
from mpeg7audio.descriptors.quality.runs import CLIP

BLOCK = Fraction(1, 10)
# Frames for the spectrum: their length, their count in a stretch, and a window with no leakage.
SPECTRUM_SIZE, SPECTRA, KAISER_BETA = 4096, 6, 14.0
# So many single frames are kept too, for the fine detail that a mean loses.
KEPT_SPECTRA = 24
# Padding is the same in every sample, so one in so many is enough.
BITS_STRIDE = 13
# Codecs' traces are looked for at sites, each of so many excerpts from one stretch.
EXCERPTS = 6
# There is a site for each so many seconds, within limits.
FEWEST_SITES, SECONDS_A_SITE, MOST_SITES = 3, 120, 30
# MP3 and AAC have no higher sample rate in practice.
HIGHEST_CODED_RATE = 48000
FAINTEST_EXCERPT = 1e-8


def used_bits(pattern: int) -> int:
    """From the bitwise OR of samples that are scaled to 32 bits."""
    return 32 - ((pattern & -pattern).bit_length() - 1) if pattern else 0


class Survey(Extractor):
    """Measures each channel, and not the mix."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = block_framing(analysis.rate, BLOCK)
        self.faults = Faults(analysis, with_clicks=False)
        self.before = self.faults.before
        self.after = max(
            self.faults.after, self.framing.length, SPECTRUM_SIZE, codec_frames.EXCERPT
        )
        window = np.kaiser(SPECTRUM_SIZE, KAISER_BETA)
        self.window = (window * math.sqrt(SPECTRUM_SIZE / (window @ window))).astype(np.float32)

    def measure(self, stretch: Stretch) -> Tracks:
        own = stretch.channels[:, stretch.own]
        sampled = np.clip(own[:, ::BITS_STRIDE], -1, 1) * np.float64(2**31)
        # A float with finer steps than 32 bits have counts as using them all.
        pattern = np.bitwise_or.reduce(sampled.astype(np.int64) | (sampled % 1 > 0), axis=None)
        return {
            **self._levels(stretch),
            **self._spectra(stretch),
            "bit patterns": np.array([pattern]),
            "sites": self._site(stretch),
            **self._faults(stretch),
        }

    def _faults(self, stretch: Stretch) -> Tracks:
        """The faults of AudioSignalQuality, and as clips too the samples at a ceiling."""
        tracks = self.faults.measure(stretch)
        rows = [tracks["faults"]]
        for row, channel in enumerate(stretch.channels):
            places = at_ceiling(channel[stretch.own]) + stretch.begin
            rows.append(self.faults.rows_of(np.column_stack([places, places + 1]), row, CLIP))
        return {**tracks, "faults": np.concatenate(rows)}

    def _levels(self, stretch: Stretch) -> Tracks:
        cut = Blocks.of(stretch, self.framing)
        means = np.array([cut.mean(channel) for channel in stretch.channels])
        powers = np.array([cut.mean_square(channel) for channel in stretch.channels])
        pairs = zip(stretch.channels[::2], stretch.channels[1::2], strict=False)
        products = np.array([cut.mean(one * other) for one, other in pairs])
        levels = {"block means": means.T, "block power": np.maximum(powers - means**2, 0).T}
        if len(products):
            levels["block products"] = (products - means[: 2 * len(products) : 2] * means[1::2]).T
            both = [stretch.channels[2 * pair : 2 * pair + 2] for pair in range(len(products))]
            ends = [end_correlations(pair, cut, self.analysis.rate) for pair in both]
            levels["block ends"] = np.array(ends).T
        return levels

    def _spectra(self, stretch: Stretch) -> Tracks:
        """Some frames' spectra, and their mean. White noise has its own power in every bin."""
        samples = stretch.channels[:, stretch.begin - stretch.offset :]
        if samples.shape[1] < SPECTRUM_SIZE:
            return {}
        count = SPECTRA if stretch.begin else KEPT_SPECTRA
        step = max((stretch.end - stretch.begin) // count, SPECTRUM_SIZE // 2)
        frames = sliding_window_view(samples, SPECTRUM_SIZE, axis=1)[:, ::step][:, :count]
        power = (np.abs(np.fft.rfft(frames * self.window, norm="ortho")) ** 2).mean(axis=0)
        kept = power[power.mean(axis=1) > FAINTEST_EXCERPT] if _is_sampled(stretch) else power[:0]
        return {"mean spectra": power.mean(axis=0, keepdims=True), "some spectra": kept}

    def _site(self, stretch: Stretch) -> Array:
        """One row or none: excerpts of the first two channels, or of the only one twice.

        Zeros stand in for the excerpts that a short or silent stretch lacks.
        """
        grid, length = codec_frames.GRID, codec_frames.EXCERPT
        starts = range(
            -stretch.begin // grid * -grid, min(stretch.end, stretch.stop - length), grid
        )
        if self.analysis.rate > HIGHEST_CODED_RATE or not _is_sampled(stretch):
            starts = range(0)
        channels = stretch.channels[0], stretch.channels[:2][-1]
        found = [[span(stretch, at, at + length, each) for each in channels] for at in starts]
        excerpts = np.array(found, np.float32).reshape(-1, 2, length)
        excerpts = excerpts[excerpts.var(axis=2).max(axis=1, initial=0) > FAINTEST_EXCERPT]
        site = np.zeros((min(len(excerpts), 1), EXCERPTS, 2, length), np.float32)
        site[:, : len(excerpts)] = _spread(excerpts, EXCERPTS)
        return site

    def finish(self, measured: Measured) -> Extracted:
        tracks = measured.tracks
        means = tracks["block means"]
        pattern = int(np.bitwise_or.reduce(tracks["bit patterns"]))
        sites = max(measured.samples // (SECONDS_A_SITE * self.analysis.rate), FEWEST_SITES)
        traces = codec_traces(_spread(tracks["sites"], min(sites, MOST_SITES)))
        values = {
            "mean_sample": sum(block.sum(axis=0, dtype=float) for block in blocks(means))
            / len(means),
            "used_bits": used_bits(pattern),
            **{f"{codec.lower()}_trace": trace for codec, trace in traces.items()},
        }
        if (spectra := tracks.get("mean spectra")) is not None:
            values["mean_spectrum"] = sum(each.sum(axis=0) for each in blocks(spectra)) / len(
                spectra
            )
        series = [Series(name, {"raw": np.asarray(value)}) for name, value in values.items()]
        series.append(Series("block_power", {"raw": tracks["block power"]}, BLOCK))
        if len(some := tracks.get("some spectra", means[:0])):
            series.append(Series("some_spectra", {"raw": _spread(some, KEPT_SPECTRA)}, BLOCK))
        if "block products" in tracks:
            series.append(Series("block_product", {"raw": tracks["block products"]}, BLOCK))
            series.append(Series("block_ends", {"raw": tracks["block ends"]}, BLOCK))
        return replace(self.faults.finish(measured), series=tuple(series), notes=())


def _is_sampled(stretch: Stretch) -> bool:
    """Ever fewer stretches give excerpts, so that they take little room in any recording."""
    number = stretch.begin // max(stretch.end - stretch.begin, 1)
    return not number % math.isqrt(number + 1)


def _spread(rows: Array, most: int) -> Array:
    """At most so many rows, from the middles of equal parts."""
    count = min(most, len(rows))
    chosen: Array = rows[(2 * np.arange(count) + 1) * len(rows) // max(2 * count, 1)]
    return chosen


EXTRACTOR = Survey
