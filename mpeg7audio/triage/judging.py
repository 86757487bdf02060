"""The flags and measures of a recording, from a description with its loudness and its survey."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mpeg7audio.audio.stream import Damage
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description, ErrorEvent
from mpeg7audio.description.media import Media
from mpeg7audio.description.tracks import sounding_track, track_numbers, track_of
from mpeg7audio.descriptors.quality.runs import CLIP
from mpeg7audio.options.archiving import FLAGS
from mpeg7audio.triage import channels
from mpeg7audio.triage.inspection import Flag, Inspection
from mpeg7audio.triage.spectrum import Cliff, cliff_in, mirrored_rate, rate_at

FAMILIES = ("loudness", "survey")
# Of each flag in each track. The counts in the table are of all.
MOST_LISTED = 100
# Flat tops in quick succession are one event, which counts again after so many seconds.
ONE_CLIP = 0.025
# In seconds. A longer run of zeros is a pause that was edited in.
LONGEST_DROP_OUT = 2
# So is one over this length, unless the sound on both sides has this share of the mean power.
LONGEST_GLITCH, IN_MID_SOUND = 0.1, 0.01
# The low-frequency channel of these layouts is often empty, and it is their fourth.
_WITH_LFE = ("5.1", "6.1", "7.1", "6 channels")
# Vorbis has frames much like those of AAC.
_ENCODERS = {"MP3": "MP3", "AAC": "AAC or Vorbis"}

Thresholds = Mapping[str, float]


def inspection_of(
    file: str, whole: Description, damage: Mapping[int, list[Damage]], thresholds: Thresholds
) -> Inspection:
    """`damage` is keyed by the tracks' numbers."""
    tracks = {
        number: _Track(track_of(whole, number), thresholds) for number in track_numbers(whole)
    }
    has_sound = not all(track.is_silent for track in tracks.values())
    findings = []
    for number, track in tracks.items():
        found = list(track.findings())
        if track.is_silent and has_sound:
            found = [Flag("dead-channel", f"track {number} is silent")]
        findings += [replace(each, track=number) for each in found]
    for number, places in damage.items():
        for start, length in places[:MOST_LISTED]:
            detail = f"{length:.2f} s are lost" if length else "sound is lost or cut off"
            findings.append(
                Flag("damaged", detail, round(start, 3), round(start + length, 3), None, number)
            )
    raised = {each.flag for each in findings}
    main = (
        next(iter(tracks.values()))
        if len(tracks) == 1
        else _Track(sounding_track(whole), thresholds)
    )
    return replace(
        main.measures(file),
        flags=tuple(flag for flag in FLAGS if flag in raised),
        duration=round(float(whole.duration or 0), 3),
        tracks=len(tracks),
        findings=tuple(sorted(findings, key=lambda each: FLAGS.index(each.flag))),
    )


class _Track:
    """One track's measures. Each method that gives flags looks for one kind of fault."""

    def __init__(self, track: Description, thresholds: Thresholds) -> None:
        self.track, self.limits = track, thresholds
        self.media = track.media or Media()
        self.rate = float(track.settings["analysisRate"])
        self.power = track["block_power"].values
        self.is_silent = bool(self.power.max() < 10 ** (min(thresholds["silent"], 0) / 10))
        self.mean_power = float(self.power.mean())
        self.cliff: Cliff | None = None
        if "mean_spectrum" in track and not self.is_silent:
            self.cliff = cliff_in(track["mean_spectrum"].values, self.rate, thresholds["upsampled"])
        self.clips = [each for each in track.events if each.error_class == CLIP]
        self.drop_outs = [each for each in track.events if self._is_drop_out(each)]

    def measures(self, file: str) -> Inspection:
        """A row without its flags."""
        correlation = self._correlation(0) if "block_product" in self.track else None
        means = self.track["mean_sample"].values
        return Inspection(
            file,
            loudness=self._number("loudness"),
            loudness_range=self._number("loudness_range"),
            true_peak=self._number("true_peak"),
            sample_rate=self.media.sample_rate,
            channels=self.media.channels,
            codec=self.media.codec,
            bit_depth=self.media.bit_depth,
            used_bits=self._used_bits(),
            bandwidth=None
            if self.is_silent
            else round(self.cliff.foot if self.cliff else self.rate / 2),
            dc_offset=round(float(means[np.abs(means).argmax()]), 5) + 0.0,
            correlation=None if correlation is None else round(correlation, 4),
            clips=len(self.clips),
            drop_outs=len(self.drop_outs),
        )

    def findings(self) -> Iterator[Flag]:
        """Every reason for a flag. Silence has no phase, spectrum or level to judge."""
        yield from self._dc_offsets()
        if self.is_silent:
            yield Flag("silent", f"nothing is louder than {self.limits['silent']:g} dB")
            return
        yield from self._channel_faults()
        yield from self._events("clipped", self.clips)
        yield from self._events("drop-out", self.drop_outs)
        yield from self._low_level()
        yield from self._earlier_forms()

    def _number(self, name: str) -> float | None:
        series = self.track.descriptors.get(name)
        return None if series is None else round(float(series.values), 2)

    def _used_bits(self) -> int | None:
        depth = self.media.bit_depth
        return min(int(self.track["used_bits"].values), depth) if depth and depth > 1 else None

    def _correlation(self, pair: int) -> float | None:
        return channels.correlation(self.power, self.track["block_product"].values, pair)

    def _dc_offsets(self) -> Iterator[Flag]:
        for channel, mean in enumerate(self.track["mean_sample"].values.tolist(), 1):
            if abs(mean) > self.limits["dc-offset"]:
                yield Flag("dc-offset", f"channel {channel} is off by {mean:.3f}", channel=channel)

    def _channel_faults(self) -> Iterator[Flag]:
        columns = list(range(self.power.shape[1]))
        if len(columns) < 2:
            return
        if (self.media.channel_layout or "").startswith(_WITH_LFE):
            del columns[3]
        yield from channels.dead_channels(self.power, columns, self.limits["dead-channel"])
        products: Array = self.track["block_product"].values
        ends: Array = self.track["block_ends"].values
        for pair in range(products.shape[1]):
            limit = self.limits["out-of-phase"]
            yield from channels.opposite_phase(self.power, products, ends, pair, limit)
            if (self._correlation(pair) or 0) >= self.limits["dual-mono"]:
                detail = f"channels {2 * pair + 1} and {2 * pair + 2} are one signal"
                yield Flag("dual-mono", detail, channel=2 * pair + 2)

    def _is_drop_out(self, event: ErrorEvent) -> bool:
        """A run of equal samples of a millisecond or more, with sound on both sides."""
        if event.error_class == CLIP or not 0.001 <= (event.duration or 0) <= LONGEST_DROP_OUT:
            return False
        first = int(event.start * channels.BLOCKS_A_SECOND)
        last = int((event.start + (event.duration or 0)) * channels.BLOCKS_A_SECOND)
        power = self.power[:, event.channel - 1]
        sides = power[max(first - 1, 0) : first + 1], power[last : last + 2]
        is_long = (event.duration or 0) > LONGEST_GLITCH
        least = max(channels.ALIVE, IN_MID_SOUND * self.mean_power if is_long else 0)
        return all(side.max(initial=0) > least for side in sides)

    def _events(self, flag: str, events: list[ErrorEvent]) -> Iterator[Flag]:
        count = len(events)
        if flag == "clipped":
            count = sum(max(math.ceil((each.duration or 0) / ONE_CLIP), 1) for each in events)
        if count >= self.limits[flag]:
            for event in events[:MOST_LISTED]:
                start, length = float(event.start), float(event.duration or 0)
                detail = f"{1000 * length:.1f} ms in channel {event.channel}"
                yield Flag(flag, detail, round(start, 4), round(start + length, 4), event.channel)

    def _low_level(self) -> Iterator[Flag]:
        loudness = self._number("loudness")
        if loudness is None:
            # It is too short for loudness, or too faint.
            level = 10 * np.log10(self.power.sum(axis=1).max())
            if level < self.limits["too-quiet"]:
                yield Flag("too-quiet", f"the loudest 0.1 s is at {level:.1f} dB")
        elif loudness < self.limits["too-quiet"]:
            yield Flag("too-quiet", f"the loudness is {loudness:.1f} LUFS")

    def _earlier_forms(self) -> Iterator[Flag]:
        """Signs that the sound once had fewer bits, a lower rate or a lossy coding."""
        depth, used = self.media.bit_depth, self._used_bits()
        # A-law and mu-law decode to more bits than they store.
        if depth and used and depth - used >= self.limits["padded-bits"]:
            yield Flag("padded-bits", f"{used} of {depth} bits are used")
        traces = {codec: self._number(f"{codec.lower()}_trace") or 0 for codec in _ENCODERS}
        codec = max(traces, key=traces.__getitem__)
        lossy = None
        if self.media.codec and depth is None:
            lossy = f"the file is {self.media.codec}"
        elif traces[codec] >= self.limits["lossy-source"]:
            lossy = f"the frames of an {_ENCODERS[codec]} encoder show"
        spectra, cliff = self.track.descriptors.get("some_spectra"), self.cliff
        if spectra and (rate := mirrored_rate(spectra.values, self.rate)):
            yield Flag("upsampled", f"the spectrum is mirrored as from a rate of {rate} Hz")
        elif cliff and not (lossy and cliff.may_be_encoders):
            ending = f"the band ends at {cliff.foot / 1000:.1f} kHz"
            if rate := rate_at(cliff, self.rate):
                yield Flag("upsampled", f"{ending}, as at a rate near {rate} Hz")
            elif cliff.may_be_encoders:
                lossy = ending
        if lossy:
            yield Flag("lossy-source", lossy)
