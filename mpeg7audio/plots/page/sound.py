"""The file that a page's player plays, and what is known of how it differs from the plots."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from mpeg7audio.audio.suffixes import MEDIA_SUFFIXES, is_media_name
from mpeg7audio.batch.paths import way_to
from mpeg7audio.description.description import Description
from mpeg7audio.description.media import Media
from mpeg7audio.document.names import is_document
from mpeg7audio.plots.lanes import parts, span_of
from mpeg7audio.plots.wording import decoded
from mpeg7audio.text import printable

# Every bit rate that one MP3 frame can have, in kb/s. The mean of varying frames is none of them.
_MP3_RATES = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 192, 224, 256, 320)


def _located(description: Description) -> PurePosixPath:
    uri = description.media and description.media.uri
    return PurePosixPath(decoded(uri or "").replace("\\", "/"))


def nearby_audio(description: Description) -> str | None:
    """The recording that was described, or a media file that a document locates from its folder.

    A locator with a scheme, a host or a root counts only for its last part, the file's name.
    Nothing is opened.
    """
    source, place = description.source, _located(description)
    if source is None or not is_document(source):
        return source if source and os.path.isfile(source) else None
    if place.suffix[1:].lower() not in MEDIA_SUFFIXES or ":" in place.name:
        return None
    folder, candidates = os.path.dirname(source), [place.name]
    if not place.is_absolute() and ":" not in str(place):
        candidates.insert(0, str(place))
    return next(filter(os.path.isfile, (os.path.join(folder, each) for each in candidates)), None)


def link_to(path: str, folder: str) -> str:
    """A link from a page in `folder`. It is relative, so that the two can move together."""
    path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    way = way_to(path, os.path.realpath(folder))
    return Path(path).as_uri() if way is None else quote(os.fsencode(way.replace(os.sep, "/")))


def may_have_sound(description: Description, *, takes_time: bool) -> bool:
    """False for what is described as a picture or a text, and for a model alone."""
    name = _located(description).name
    if name and is_media_name(name) is False:
        return False
    return takes_time or description.media is not None


def sound_data(description: Description, audio: str | None) -> dict[str, Any]:
    """What `scripts/cautions.js` compares with the file that the browser has opened."""
    media = description.media or Media()
    start, end = span_of(description)
    is_mp3 = (media.file_format or "").lower() == "mp3"
    linked = audio and {"name": printable(os.path.basename(audio)), "size": os.path.getsize(audio)}
    return {
        "linked": linked,
        "described": {
            "name": printable(_located(description).name),
            "size": None if media.file_size is None else float(media.file_size),
            "start": start,
            "end": end,
            # A film may last longer than its sound, and a file longer than a part of it.
            "mayBeLonger": media.has_video or bool(start),
            "isSteadyMp3": is_mp3 and media.bit_rate in [1000 * rate for rate in _MP3_RATES],
        },
        "tracks": _tracks(description),
        "notes": list(_notes(description)),
    }


def _tracks(description: Description) -> list[int]:
    """The audio tracks that were described, counted from 1. The description's own comes first."""
    stated = description.settings.get("track", "")
    own = int(stated) if stated.isdecimal() and len(stated) < 9 else 1
    return list(dict.fromkeys([own, *(part.track for part in parts(description) if part.track)]))


def _notes(description: Description) -> Iterator[str]:
    """Where the sound differs from the plots although the file is the right one."""
    if channels := description.settings.get("channels", "").split():
        which = f"channel{'s' if len(channels) > 1 else ''} {printable(', '.join(channels))}"
        yield f"The plots show only {which}, but the player plays all channels."
