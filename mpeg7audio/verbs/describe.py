"""Recordings as descriptions: the step from audio to everything else."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Unpack

from numpy.typing import ArrayLike

from mpeg7audio import __version__
from mpeg7audio.analysis.extraction import extract
from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.settings import Progress
from mpeg7audio.audio.fingerprint import fingerprint
from mpeg7audio.audio.samples import open_samples
from mpeg7audio.audio.stream import AudioStream, Opener
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.media import Creation
from mpeg7audio.descriptors.families import extractor_of
from mpeg7audio.document.names import TOOL, is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.verbs.request import Options, Request

# Whatever takes audio also takes its description, in memory or on disk.
Source = StrPath | Description | ArrayLike


def describe(
    source: StrPath | ArrayLike,
    sample_rate: float | None = None,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Description:
    """Describe a media file, or samples at `sample_rate` (mono, or with channels on either axis).

    Options are named like the command's flags: `descriptors`, `hop`, `resolution`, `lo_edge`,
    `hi_edge`, `basis`, `dimensions`, `filters`, `corners`, `signature_run`, `signature_hi_edge`,
    `channels`, `track`, `resample`, `scale`, `fields`, `model`, `schema_version`, `checksum` and
    `base_uri`. `jobs` is the number of threads, and never changes the result. `progress` is called
    with the seconds done and the seconds expected.

    >>> description = describe("samples/bell.wav", descriptors=["envelope", "power"], hop="20ms")
    >>> description["envelope"].values    # frames by bands
    >>> description.write("bell.xml")
    """
    request = Request.checked(**options)
    if not isinstance(source, str | os.PathLike):
        opener = partial(open_samples, source, sample_rate, request.resample)
        return describe_stream(opener, request, jobs, progress)
    if sample_rate is not None:
        raise UsageError("sample_rate is for arrays; a file states its own")
    path = os.fspath(source)
    return describe_file(path, request, request.locator(os.path.basename(path)), jobs, progress)


def as_description(
    source: Source,
    sample_rate: float | None = None,
    *,
    jobs: int | None = None,
    **options: Unpack[Options],
) -> Description:
    """A description as it is, a document read, or audio described with these options."""
    if isinstance(source, Description):
        return source
    if isinstance(source, str | os.PathLike) and is_document(os.fspath(source)):
        from mpeg7audio.document.reading.reader import read

        return read(source)
    return describe(source, sample_rate, jobs=jobs, **options)


def describe_file(
    path: str, request: Request, uri: str, jobs: int | None, progress: Progress | None = None
) -> Description:
    """Describe a media file that the description will locate at `uri`."""
    from mpeg7audio.audio.decoder import open_file

    if is_document(path):
        raise InputError(path, "is a description already, not audio")
    opener = partial(open_file, path, request.track, request.resample)
    description = describe_stream(opener, request, jobs, progress)
    assert description.media
    try:
        stamp = f"{request.digest} {fingerprint(path)}"
        checksum = _checksum(path) if request.checksum else None
    except OSError as error:
        raise InputError(path, error) from error
    media = replace(description.media, uri=uri, checksum=checksum)
    return replace(description, media=media, source=path).result_of("describe", stamp)


def _checksum(path: str) -> str:
    with open(path, "rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def describe_stream(
    opener: Opener, request: Request, jobs: int | None, progress: Progress | None = None
) -> Description:
    """Describe whatever `opener` opens."""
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
    return description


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
