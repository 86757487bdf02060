"""Recordings as descriptions: the step from audio to everything else."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

from numpy.typing import ArrayLike

from mpeg7audio.audio.file_objects import NAMELESS, content_of, is_file_object, path_of
from mpeg7audio.audio.samples import open_samples
from mpeg7audio.batch.contents import content_digest
from mpeg7audio.batch.inputs import Input
from mpeg7audio.description.conversion import settle
from mpeg7audio.description.description import Description
from mpeg7audio.description.media import Media
from mpeg7audio.description.time_range import TIME_RANGE
from mpeg7audio.description.tracks import sounding_track
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.identity import checksum_of, checksum_of_blocks
from mpeg7audio.verbs.inputs import as_input
from mpeg7audio.verbs.measuring import describe_stream, describe_tracks
from mpeg7audio.verbs.request import Request
from mpeg7audio.verbs.selection import Selection
from mpeg7audio.verbs.stamps import Stamp

# Whatever takes audio also takes its description, in memory or on disk.
Source = StrPath | BinaryIO | Description | ArrayLike


def as_signal(
    source: Source, options: Mapping[str, Any], sample_rate: float | None, jobs: int | None
) -> Description:
    """Like `as_description`, for a verb that needs one signal: the first track with sound."""
    whole = as_description(source, options, sample_rate, jobs, until_sound=True)
    track = sounding_track(whole)
    return track if track is whole else track.result_of("write", whole.stamp)


def as_description(
    source: Source,
    options: Mapping[str, Any],
    sample_rate: float | None,
    jobs: int | None,
    *,
    until_sound: bool = False,
) -> Description:
    """A description as it is, a document read, or audio described with these options."""
    item = source if isinstance(source, Input) else as_input(source)
    if isinstance(item.held, Description):
        return item.held
    if item.held is None and is_document(item.path):
        from mpeg7audio.verbs.read import read_document

        return read_document(item.path)
    return describe_source(item, Request.of(options), sample_rate, jobs, until_sound=until_sound)


def selected(
    selection: Selection, source: Input, jobs: int | None, *, every: bool = True
) -> Description:
    """The source read or described, with the chosen series. `Selection` explains `every`."""
    whole = as_description(source, {"descriptors": selection.families or None}, None, jobs)
    return selection.chosen_from(with_words(whole, source), every=every)


def with_words(description: Description, source: Input) -> Description:
    """A recording's fresh description, with all else that its stored descriptions say."""
    for path in source.companions:
        from mpeg7audio.verbs.read import read_document

        stored = read_document(path)
        theirs, ours = Stamp.of(stored.stamp), Stamp.of(description.stamp)
        if theirs and ours and Stamp.sounds_differ(theirs.sound, ours.sound):
            raise InputError(path, f"describes another sound than {source.path}")
        if TIME_RANGE in stored.settings:
            stored = _words_of_range(stored, description)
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


def _words_of_range(stored: Description, whole: Description) -> Description:
    """What somebody has added to the description of a time range, without what it measures."""
    from mpeg7audio.annotation.timed_text import is_added

    return replace(
        whole,
        creation=stored.creation,
        annotations=tuple(each for each in stored.annotations if each.confidence is None),
        segments=tuple(filter(is_added, stored.segments)),
    )


def describe_source(
    source: Input,
    request: Request,
    sample_rate: float | None,
    jobs: int | None,
    progress: Progress | None = None,
    *,
    until_sound: bool = False,
) -> Description:
    """Describe a media file or an array. `until_sound` spares the tracks after the first sound."""
    if source.held is not None and not is_file_object(source.held):
        opener = partial(open_samples, source.held, sample_rate, request.resample)
        return describe_stream(opener, request, jobs, progress)[0].result_of("describe")
    if sample_rate is not None:
        raise UsageError("sample_rate is for arrays; a file states its own")
    if source.held is not None:
        return _describe_object(source.held, request, jobs, progress, until_sound=until_sound)
    uri = request.locator(source.relative.removeprefix(source.private))
    return describe_file(source.path, request, uri, jobs, progress, until_sound=until_sound)


def _describe_object(
    file: BinaryIO,
    request: Request,
    jobs: int | None,
    progress: Progress | None,
    *,
    until_sound: bool,
) -> Description:
    """Its name need not lead to these bytes, so no cue sheet is looked for and no stamp is made."""
    path = path_of(file)
    name = path or NAMELESS
    with content_of(file) as content:
        tracks = describe_tracks(
            name, request, jobs, progress, until_sound=until_sound, content=content
        )
        try:
            checksum = checksum_of_blocks(content.blocks()) if request.checksum else None
        except OSError as error:
            raise InputError(name, error) from error
    uri = request.locator(os.path.basename(path)) if path else None
    media = replace(tracks.description.media or Media(), uri=uri, checksum=checksum)
    return replace(tracks.description, media=media, source=path).result_of("describe")


def describe_file(
    path: str,
    request: Request,
    uri: str,
    jobs: int | None,
    progress: Progress | None = None,
    *,
    content: str | None = None,
    checksum: str | None = None,
    until_sound: bool = False,
) -> Description:
    """Describe a media file that the description will locate at `uri`.

    Its `content` digest and its `checksum` need not be worked out again, if they are known.
    """
    if is_document(path):
        raise InputError(path, "is a description already, not audio")
    description, sound, _ = describe_tracks(path, request, jobs, progress, until_sound=until_sound)
    try:
        stamp = Stamp(request.digest_for(path), content or content_digest(path), sound)
        if request.checksum and not checksum:
            checksum = checksum_of(path)
    except OSError as error:
        raise InputError(path, error) from error
    result = description.result_of("describe", str(stamp))
    media = replace(description.media or Media(), uri=uri, checksum=checksum)
    settle(result, media=media, source=path)
    return result
