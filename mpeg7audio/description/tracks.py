"""A recording's audio tracks. The first is the description itself, and the others are its parts."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from fractions import Fraction

from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.media import Creation

# The `criteria` of the segments that are further tracks.
TRACKS = "tracks"

# Settings: the number of the first track that is not silent, if that is not 1, and the seconds of
# track 1, if another is longer. A setting that differs for track 2 is stated as "NAME#2".
_SOUNDING, FIRST_DURATION = "firstSoundingTrack", "duration#1"


def with_tracks(
    first: Description, others: Mapping[int, Description], sounding: int
) -> Description:
    """One description of all the tracks. The `others` are keyed by their numbers."""
    settings, notes = dict(first.settings), list(first.notes)
    parts = []
    for number, track in others.items():
        whole = Segment(**{each.name: getattr(track, each.name) for each in fields(Segment)})
        creation = track.creation or Creation("")
        titled = replace(creation, title=creation.title or f"Track {number}")
        parts.append(replace(whole, creation=titled, criteria=TRACKS, id=_id_of(number)))
        for name, value in track.settings.items():
            if value != first.settings.get(name):
                settings[f"{name}#{number}"] = value
        notes += [f"track {number}: {note}" for note in track.notes]
    if sounding > 1:
        settings[_SOUNDING] = str(sounding)
        notes.append(f"track {sounding} is the first that is not silent")
    duration = max(each.duration or Fraction(0) for each in (first, *parts))
    if duration != first.duration:
        settings[FIRST_DURATION] = str(first.duration)
    segments = (*first.segments, *parts)
    return replace(
        first, duration=duration, segments=segments, settings=settings, notes=tuple(notes)
    )


def sounding_track(description: Description) -> Description:
    """A description of the first track that is not silent, with what is said of the whole."""
    stated = description.settings.get(_SOUNDING, "1")
    return track_of(description, int(stated) if stated.isdecimal() else 1)


def track_numbers(description: Description) -> list[int]:
    """The numbers of the tracks that `describe` has put into a description."""
    numbers = (
        (segment.id or "").removeprefix(_id_of(""))
        for segment in description.segments
        if segment.criteria == TRACKS
    )
    return [1, *(int(number) for number in numbers if number.isdecimal())]


def track_of(description: Description, number: int) -> Description:
    """One track as a description of its own, or the first if there is no such track."""
    tracks = {each.id: each for each in description.segments if each.criteria == TRACKS}
    if not tracks:
        return description
    shared = tuple(each for each in description.segments if each.criteria != TRACKS)
    settings = {name: value for name, value in description.settings.items() if "#" not in name}
    settings.pop(_SOUNDING, None)
    track = tracks.get(_id_of(number))
    if track is None:
        seconds = _first_duration(description)
        return replace(description, duration=seconds, segments=shared, settings=settings)
    for name, value in description.settings.items():
        if name.endswith(f"#{number}"):
            settings[name.removesuffix(f"#{number}")] = value
    own_divisions = {"silence", *(each.criteria for each in track.segments)}
    keywords = [each for each in description.annotations if each.confidence is None]
    return replace(
        description,
        duration=track.duration,
        descriptors=track.descriptors,
        annotations=(*track.annotations, *keywords),
        segments=(
            *(each for each in shared if each.criteria not in own_divisions),
            *track.segments,
        ),
        events=track.events,
        media=track.media,
        settings={**settings, "track": str(number)},
    )


def _first_duration(description: Description) -> Fraction | None:
    stated = description.settings.get(FIRST_DURATION, "")
    is_fraction = re.fullmatch(r"[0-9]{1,20}(/[1-9][0-9]{0,20})?", stated)
    return Fraction(stated) if is_fraction else description.duration


def _id_of(number: int | str) -> str:
    return f"track-{number}"
