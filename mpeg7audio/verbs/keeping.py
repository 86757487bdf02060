"""What a stored description keeps when its recording is described again."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from mpeg7audio.annotation.entries import entries_in, with_entries
from mpeg7audio.annotation.timed_text import is_added
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.kinds import members
from mpeg7audio.description.media import Media
from mpeg7audio.description.tracks import TRACKS

Tree = TypeVar("Tree", bound=Segment)


def has_additions(description: Description) -> bool:
    """Whether `annotate` has added anything."""
    return bool(entries_in(description.creation)) or any(map(is_added, description.segments))


def fits_additions(fresh: Description, earlier: Description) -> bool:
    """Whether the segments that `annotate` added all lie in the time of a fresh description."""
    return all(
        fresh.start <= each.start and (each.end or each.start) <= (fresh.end or 0)
        for each in filter(is_added, earlier.segments)
    )


def with_additions(fresh: Description, earlier: Description, file_name: str) -> Description:
    """A fresh description, with all that `annotate` added to an earlier one."""
    creation = fresh.creation
    if entries := entries_in(earlier.creation):
        creation = with_entries(creation, entries, file_name)
    segments = (*fresh.segments, *filter(is_added, earlier.segments))
    return replace(fresh, creation=creation, segments=segments)


def updated(earlier: Description, fresh: Description, families: Collection[str]) -> Description:
    """An earlier description, with these families of a fresh one in place of its own."""
    result = _with_measures(earlier, fresh, families)
    tracks = {each.id: each for each in fresh.segments if each.criteria == TRACKS}
    segments = []
    for part in result.segments:
        track = tracks.pop(part.id, None) if part.criteria == TRACKS else None
        segments.append(part if track is None else _with_measures(part, track, families))
    media = earlier.media
    if fresh.media and fresh.media.checksum:
        media = replace(media or Media(fresh.media.uri), checksum=fresh.media.checksum)
    annotations = earlier.annotations
    if "model" in families:
        # The label that an earlier model put first gives way.
        annotations = (*fresh.annotations, *annotations[int("modelDigest" in earlier.settings) :])
    return replace(
        result,
        duration=fresh.duration if tracks or earlier.duration is None else earlier.duration,
        annotations=annotations,
        segments=(*segments, *tracks.values()),
        media=media,
        settings={**earlier.settings, **fresh.settings},
        notes=tuple(dict.fromkeys((*earlier.notes, *fresh.notes))),
    )


def _with_measures(earlier: Tree, fresh: Segment, families: Collection[str]) -> Tree:
    names = {name for family in families for name in members(family)}
    descriptors = {}
    for key, series in earlier.descriptors.items():
        if series.name not in names:
            descriptors[key] = series
        elif key in fresh.descriptors:
            descriptors[key] = (
                series if series == fresh.descriptors[key] else fresh.descriptors[key]
            )
    for key, series in fresh.descriptors.items():
        if series.name in names:
            descriptors.setdefault(key, series)
    segments, events = earlier.segments, earlier.events
    if "silence" in families:
        # A silence that somebody has written on is their work.
        kept = [each for each in segments if not each.silence or _has_words(each)]
        places = {(each.start, each.duration) for each in kept if each.silence}
        found = (each for each in fresh.segments if each.silence)
        segments = (*kept, *(each for each in found if (each.start, each.duration) not in places))
    if "quality" in families:
        others = [each for each in events if not _is_measured(each.error_class, each.comment)]
        places_of = {(each.error_class, each.channel, each.start) for each in others}
        new = (e for e in fresh.events if (e.error_class, e.channel, e.start) not in places_of)
        events = (*new, *others)
    return replace(earlier, descriptors=descriptors, segments=segments, events=events)


def _has_words(segment: Segment) -> bool:
    return bool(segment.annotations or segment.creation or segment.segments) or is_added(segment)


def _is_measured(error_class: str, comment: str) -> bool:
    """Whether an event is as `describe` writes them, and not a listener's own."""
    from mpeg7audio.descriptors.quality.faults import NAMES

    return NAMES.get(error_class) == comment
