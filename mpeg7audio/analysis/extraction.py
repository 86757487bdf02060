"""One pass over a recording that feeds every extractor."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.mixing import CANCELLED, Mixer
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.analysis.stretch import Stretch, stretches
from mpeg7audio.audio.stream import AudioStream, Opener
from mpeg7audio.description.arrays import Spool
from mpeg7audio.description.time_range import TimeRange
from mpeg7audio.errors import InputError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.threads import Progress, map_in_threads

# A stretch is this many samples, or fewer where its frames or channels would fill memory.
STRETCH_SAMPLES = 1 << 18
STRETCH_FRAMES = 1024
STRETCH_VALUES = 1 << 21
# It is so many times longer if every extractor is `light`.
LIGHT_FACTOR = 8

# A stretch's energy. Float files may use the integer scale, but much more would overflow float32.
LOUDEST = 1e26
NOT_SOUND = "holds samples that are NaN, infinite or absurdly large"

# Gives the extractor of a family.
Lookup = Callable[[str], type[Extractor]]


@dataclass(frozen=True)
class _Reading:
    """How the recording is read: who opens it, and how its channels are mixed."""

    opener: Opener
    analysis: Analysis
    progress: Progress | None
    mixer: Mixer

    def tracks(self, stream: AudioStream, extractors: Sequence[Extractor]) -> tuple[Tracks, int]:
        """Every extractor's joined rows, and the number of samples."""
        analysis = self.analysis
        before = max((each.before for each in extractors), default=0) + self.mixer.context
        after = max((each.after for each in extractors), default=0) + self.mixer.context
        frames = int(STRETCH_FRAMES * analysis.framing.step)
        usual = min(STRETCH_SAMPLES, frames)
        if all(each.light for each in extractors):
            usual *= LIGHT_FACTOR
        length = max(min(usual, STRETCH_VALUES // stream.channels), after)

        def measure(stretch: Stretch) -> tuple[Tracks, int]:
            if len(analysis.channels) < stream.channels:
                stretch.channels = stretch.channels[np.subtract(analysis.channels, 1)]
            if not stretch.channels[0].flags.c_contiguous:
                stretch.channels = np.ascontiguousarray(stretch.channels)
            with np.errstate(all="ignore"):
                if not np.vecdot(stretch.channels, stretch.channels).max() < LOUDEST:
                    raise InputError(stream.name, NOT_SOUND)
            self.mixer.mix(stretch)
            for extractor in extractors:
                stretch.tracks.update(extractor.measure(stretch))
            return stretch.tracks, stretch.end

        spools: defaultdict[str, Spool] = defaultdict(Spool)
        samples = 0
        cut = stretches(stream.blocks, length, before, after)
        for tracks, samples in map_in_threads(measure, cut, analysis.jobs):
            for name, block in tracks.items():
                spools[name].append(block)
            if self.progress:
                self.progress(samples / stream.rate, stream.expected_seconds)
        if not samples:
            raise InputError(stream.name, "holds no samples")
        return {name: spool.array() for name, spool in spools.items()}, samples

    def again(self, extractors: Sequence[Extractor]) -> Tracks:
        """Open the recording anew and read it for these extractors."""
        with self.opener() as stream:
            return self.tracks(stream, extractors)[0]


def extract(
    opener: Opener,
    settings: Settings,
    extractor_of: Lookup,
    jobs: int | None,
    progress: Progress | None,
    time_range: TimeRange | None = None,
) -> tuple[AudioStream, Extracted]:
    """The finished stream, for its facts and notes, and the descriptors of `settings`.

    Their times count from the stream's start. Notes and a basis are about the `time_range`.
    """
    with single_threaded_blas():
        with opener() as stream:
            channels = settings.channels or tuple(range(1, stream.channels + 1))
            if channels[-1] > stream.channels:
                raise InputError(
                    stream.name, f"has no channel {channels[-1]}, only {stream.channels}"
                )
            speakers = tuple(stream.speaker(number) for number in channels)
            analysis = Analysis(
                stream.name,
                stream.rate,
                channels,
                settings,
                jobs,
                speakers,
                stream.start,
                time_range,
            )
            by_family = _extractors(analysis, settings.families, extractor_of, {})
            extractors = list(by_family.values())
            mixer = Mixer(stream.rate, channels, int(stream.start * stream.rate))
            reading = _Reading(opener, analysis, progress, mixer)
            tracks, samples = reading.tracks(stream, extractors)
        notes = mixer.notes(tracks.get(CANCELLED), samples, time_range or TimeRange())
        measured = Measured(samples, tracks, lambda extractor: reading.again([extractor]))
        results = []
        for family, extractor in by_family.items():
            result = extractor.finish(measured)
            measured.series.update((series.name, series) for series in result.series)
            if family in settings.families:
                results.append(result)
    return stream, Extracted(
        tuple(series for result in results for series in result.series),
        tuple(segment for result in results for segment in result.segments),
        tuple(event for result in results for event in result.events),
        (*notes, *(note for result in results for note in result.notes)),
        Fraction(samples, stream.rate),
    )


def _extractors(
    analysis: Analysis, families: Iterable[str], extractor_of: Lookup, made: dict[str, Extractor]
) -> dict[str, Extractor]:
    """An extractor for each family, after those that it needs."""
    for family in families:
        if family not in made:
            extractor = extractor_of(family)
            _extractors(analysis, extractor.needs, extractor_of, made)
            made[family] = extractor(analysis)
    return made
