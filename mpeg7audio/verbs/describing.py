"""Recordings as descriptions: the step from audio to everything else."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from mpeg7audio import __version__
from mpeg7audio.analysis.extraction import extract
from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.audio.samples import open_samples
from mpeg7audio.audio.stream import AudioStream, Opener
from mpeg7audio.batch.contents import content_digest
from mpeg7audio.batch.inputs import Input
from mpeg7audio.description.conversion import settle
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.media import Creation
from mpeg7audio.descriptors.families import extractor_of
from mpeg7audio.document.names import TOOL, is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.identity import checksum_of
from mpeg7audio.verbs.inputs import as_input
from mpeg7audio.verbs.request import Request
from mpeg7audio.verbs.stamps import Stamp

# Whatever takes audio also takes its description, in memory or on disk.
Source = StrPath | Description | ArrayLike


def as_description(
    source: Source, options: Mapping[str, Any], sample_rate: float | None, jobs: int | None
) -> Description:
    """A description as it is, a document read, or audio described with these options."""
    item = source if isinstance(source, Input) else as_input(source)
    if isinstance(item.held, Description):
        return item.held
    if item.held is None and is_document(item.path):
        from mpeg7audio.verbs.read import read_document

        return read_document(item.path)
    return describe_source(item, Request.of(options), sample_rate, jobs)


def with_words(description: Description, source: Input) -> Description:
    """A recording's fresh description, with all else that its stored descriptions say."""
    for path in source.companions:
        from mpeg7audio.verbs.read import read_document

        stored = read_document(path)
        sounds = {Stamp.sound_in(each.stamp) for each in (stored, description)} - {None}
        if len(sounds) > 1:
            raise InputError(path, f"describes another sound than {source.path}")
        divisions = {segment.criteria for segment in stored.segments}
        found = (each for each in description.segments if each.criteria not in divisions)
        description = replace(
            stored,
            descriptors={**stored.descriptors, **description.descriptors},
            annotations=tuple(dict.fromkeys((*description.annotations, *stored.annotations))),
            segments=(*stored.segments, *found),
            events=description.events or stored.events,
            settings={**stored.settings, **description.settings},
            source=description.source,
        )
    return description


def describe_source(
    source: Input,
    request: Request,
    sample_rate: float | None,
    jobs: int | None,
    progress: Progress | None = None,
) -> Description:
    """Describe a media file, or an array of samples."""
    if source.held is not None:
        opener = partial(open_samples, source.held, sample_rate, request.resample)
        return describe_stream(opener, request, jobs, progress)[0].result_of("describe")
    if sample_rate is not None:
        raise UsageError("sample_rate is for arrays; a file states its own")
    uri = request.locator(source.relative.removeprefix(source.private))
    return describe_file(source.path, request, uri, jobs, progress)


def describe_file(
    path: str,
    request: Request,
    uri: str,
    jobs: int | None,
    progress: Progress | None = None,
    *,
    content: str | None = None,
    checksum: str | None = None,
) -> Description:
    """Describe a media file that the description will locate at `uri`.

    Its `content` digest and its `checksum` need not be worked out again, if they are known.
    """
    from mpeg7audio.audio.decoder import open_file

    if is_document(path):
        raise InputError(path, "is a description already, not audio")
    opener = partial(open_file, path, request.track, request.resample)
    description, stream = describe_stream(opener, request, jobs, progress)
    try:
        stamp = Stamp(request.digest, content or content_digest(path), str(stream.sound_digest))
        if request.checksum and not checksum:
            checksum = checksum_of(path)
    except OSError as error:
        raise InputError(path, error) from error
    result = description.result_of("describe", str(stamp))
    settle(result, media=replace(stream.media, uri=uri, checksum=checksum), source=path)
    return result


def describe_stream(
    opener: Opener, request: Request, jobs: int | None, progress: Progress | None = None
) -> tuple[Description, AudioStream]:
    """Describe whatever `opener` opens, and give the finished stream too."""
    stream, extracted = extract(opener, request.settings, extractor_of, jobs, progress)
    series = extracted.series
    if request.settings.channels and request.schema_version > 2001:
        chosen = {"channels": " ".join(map(str, request.settings.channels))}
        series = tuple(replace(each, attributes={**chosen, **each.attributes}) for each in series)
    description = Description(
        duration=extracted.duration,
        descriptors={each.name: each for each in series},
        segments=(*_chapters(stream, extracted.duration), *extracted.segments),
        events=extracted.events,
        media=stream.media,
        creation=stream.creation,
        tool=f"{TOOL} {__version__}",
        settings=_stated_settings(request, stream.rate),
        notes=(*stream.notes, *extracted.notes),
        schema_version=request.schema_version,
    )
    if request.model is not None:
        description = request.model.annotate(replace(description, source=stream.name))
    if request.scale is not None:
        from mpeg7audio.description.scaling import scaled

        description = scaled(description, request.scale)
    return description, stream


def _stated_settings(request: Request, rate: int) -> dict[str, str]:
    """What it takes to repeat the analysis, and has no element in the standard."""
    settings = request.settings
    stated = {
        "analysisRate": rate,
        "window": "hamming",
        "windowLength": Framing.spectral(rate, settings.hop).length,
        "powerFloor": POWER_FLOOR,
        "basis": settings.basis if "basis" in settings.families else None,
        "channels": settings.channels and " ".join(map(str, settings.channels)),
        "track": request.track,
    }
    return {name: str(value) for name, value in stated.items() if value is not None}


def _chapters(stream: AudioStream, duration: Fraction) -> Iterator[Segment]:
    """Chapters as segments, as far as they lie within what decoded."""
    for start, end, title in sorted(stream.chapters):
        if 0 <= start < duration:
            length = max(min(end, duration) - start, Fraction(0))
            yield Segment(
                start, length, criteria="chapters", creation=Creation(title) if title else None
            )
