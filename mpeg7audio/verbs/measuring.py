"""Audio as a description: one track that an opener gives, or all the tracks of a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mpeg7audio import __version__
from mpeg7audio.analysis.extraction import extract
from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.audio.chapters import with_chapters
from mpeg7audio.audio.splices import Splice
from mpeg7audio.audio.stream import AudioStream, Damage, Opener
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.kinds import members
from mpeg7audio.description.time_range import TIME_RANGE, TimeRange
from mpeg7audio.description.tracks import with_tracks
from mpeg7audio.descriptors.families import extractor_of
from mpeg7audio.document.names import TOOL
from mpeg7audio.errors import EmptyTrackError, InputError
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.request import Request
from mpeg7audio.verbs.stamps import DAMAGED

# A track whose peak stays under -60 dB of full scale holds at most the hiss of an unused input.
SILENT_PEAK = 0.001


class Tracks(NamedTuple):
    """A file's description, and the digests of its tracks' sounds in a row."""

    description: Description
    sound: str
    # By the number of each track that was described.
    damage: dict[int, list[Damage]]


def describe_tracks(
    path: str,
    request: Request,
    jobs: int | None,
    progress: Progress | None,
    *,
    until_sound: bool,
    content: Splice | None = None,
) -> Tracks:
    """Describe the chosen track, or else every one, or else those up to the first with sound.

    If the file's `content` is given, `path` is only a name.
    """
    from mpeg7audio.audio.decoder import open_file

    described: dict[int, Description] = {}
    empty: list[str] = []
    damage: dict[int, list[Damage]] = {}
    sound, sounding = "", None
    # Channels are those of one track.
    is_chosen = bool(request.track or request.settings.channels)
    number = last = request.track or 1
    while number <= last and not (until_sound and sounding):
        reading = number, request.resample, request.tag_encoding
        meter = _PeakMeter(partial(open_file, path, *reading, content=content))
        try:
            track, stream = describe_stream(meter, request, jobs, progress)
        except EmptyTrackError as error:
            last = last if is_chosen else error.tracks
            if number == last and not described:
                raise
            empty.append(f"track {number} {error.cause}")
        except InputError as error:
            if number == 1 or is_chosen:
                raise
            cause = f"track {number}: {error.cause}; --track describes one track alone"
            raise InputError(path, cause) from error
        else:
            last = last if is_chosen else stream.tracks
            # What was decoded for a range is not all of the sound.
            sound += "" if request.time_range else str(stream.sound_digest)
            damage[number] = stream.damage
            if sounding is None and meter.peak > SILENT_PEAK:
                sounding = number
            if not described:
                chapters = stream.chapters
            described[number] = _as_later_track(track, stream) if described else track
        number += 1
    whole = described.pop(min(described))
    if last > 1 and not is_chosen:
        whole = with_tracks(replace(whole, notes=(*whole.notes, *empty)), described, sounding or 1)
    return Tracks(with_chapters(whole, chapters, request.time_range), sound, damage)


class _PeakMeter:
    """An opener that notes the peak of a track, if its file has others to choose from."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self.peak = 0.0

    @contextmanager
    def __call__(self, *, from_second: int = 0) -> Iterator[AudioStream]:
        with self._opener(from_second=from_second) as stream:
            yield (
                replace(stream, blocks=map(self._note, stream.blocks))
                if stream.tracks > 1
                else stream
            )

    def _note(self, block: Array) -> Array:
        if self.peak <= SILENT_PEAK and block.size:
            self.peak = max(self.peak, float(block.max()), -float(block.min()))
        return block


def _as_later_track(track: Description, stream: AudioStream) -> Description:
    """Without what is said of the whole file, which the first track has."""
    media = replace(stream.media, file_size=None, time_reference=None, identifier=None)
    return replace(track, media=media, creation=stream.track_creation)


def describe_stream(
    opener: Opener, request: Request, jobs: int | None, progress: Progress | None = None
) -> tuple[Description, AudioStream]:
    """Describe the sound that `opener` opens, and give the finished stream too."""
    job = opener, request.settings, extractor_of, jobs, progress
    if request.time_range is None:
        stream, extracted = extract(*job)
    else:
        from mpeg7audio.analysis.ranges import extract_range

        stream, extracted = extract_range(*job, request.time_range)
    series = extracted.series
    if request.settings.channels and request.schema_version > 2001:
        chosen = {"channels": " ".join(map(str, request.settings.channels))}
        series = tuple(replace(each, attributes={**chosen, **each.attributes}) for each in series)
    description = Description(
        start=(request.time_range or TimeRange()).start,
        duration=extracted.duration,
        descriptors={each.name: each for each in series},
        segments=extracted.segments,
        events=extracted.events,
        media=stream.media,
        creation=stream.creation,
        tool=f"{TOOL} {__version__}",
        settings=_stated_settings(request, stream),
        notes=(*stream.notes, *extracted.notes),
        schema_version=request.schema_version,
    )
    if request.model is not None:
        description = request.model.annotate(replace(description, source=stream.name))
    if request.withheld:
        # The path of states follows the sound frame by frame too.
        names = {"state_path", *(name for each in request.withheld for name in members(each))}
        kept = {
            key: each for key, each in description.descriptors.items() if each.name not in names
        }
        description = replace(description, descriptors=kept)
    if request.coarse:
        from mpeg7audio.description.publishing import thinned

        description = thinned(description, request.coarse)
    if request.scale is not None:
        from mpeg7audio.description.scaling import scaled

        description = scaled(description, request.scale)
    return description, stream


def _stated_settings(request: Request, stream: AudioStream) -> dict[str, str]:
    """What it takes to repeat the analysis, and has no element in the standard."""
    settings = request.settings
    stated = {
        "analysisRate": stream.rate,
        "window": "hamming",
        "windowLength": Framing.spectral(stream.rate, settings.hop).length,
        "powerFloor": POWER_FLOOR,
        "basis": settings.basis if "basis" in settings.families else None,
        "channels": settings.channels and " ".join(map(str, settings.channels)),
        "track": request.track,
        TIME_RANGE: request.time_range,
        DAMAGED: len(stream.damage) or None,
    }
    return {name: str(value) for name, value in stated.items() if value is not None}
