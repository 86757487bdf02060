"""`describe --update`: the named descriptors, measured into a description that exists."""

import hashlib
from dataclasses import replace

from mpeg7audio.description.description import Description
from mpeg7audio.description.kinds import members
from mpeg7audio.description.tracks import track_numbers
from mpeg7audio.errors import InputError
from mpeg7audio.verbs.keeping import updated
from mpeg7audio.verbs.request import Request, reading_options
from mpeg7audio.verbs.stamps import UPDATE, Stamp
from mpeg7audio.verbs.verifying import first_misfit


def request_for(earlier: Description, request: Request, recording: str) -> Request:
    """The request, reading the recording as the description did. Raises InputError."""
    stated = reading_options(earlier)
    # Another producer's description, or an earlier release's, is of the first track alone.
    if len(track_numbers(earlier)) == 1 and not stated.get("channels"):
        stated.setdefault("track", 1)
    asked = {"track": request.track, "resample": request.resample, "time_range": request.time_range}
    asked_channels = request.settings.channels
    for name, value in {**asked, "channels": asked_channels}.items():
        if value not in (None, stated.get(name)):
            flag = name.replace("_", "-")
            cause = f"{earlier.source} was made with another --{flag}, which an update must keep"
            raise InputError(recording, cause)
    families = request.settings.families
    # A projection means nothing on another basis than its own.
    if "basis" in families and "projection" in earlier and "projection" not in families:
        families += ("projection",)
    settings = replace(request.settings, families=families, channels=stated.get("channels"))
    return replace(
        request,
        settings=settings,
        track=stated.get("track"),
        time_range=stated.get("time_range"),
        resample=stated.get("resample"),
    )


def check_belongs(earlier: Description, recording: str, jobs: int) -> None:
    """Raise if a description with no stamp of its sound is not that of the recording."""
    if text := first_misfit(earlier, recording, jobs):
        cause = f"does not fit {earlier.source}: {text.removeprefix(recording).strip()}"
        raise InputError(recording, f"{cause}; --replace-changed accepts this file")


def with_update(
    earlier: Description, fresh: Description, request: Request, mark: str
) -> Description:
    """The description to write. `mark` lets the same update be known as done."""
    families = [each for each in request.settings.families if each not in request.withheld]
    families += ["model"] * bool(request.model)
    settings = {
        name: value for name, value in fresh.settings.items() if (name, value) != ("track", "1")
    }
    result = updated(earlier, replace(fresh, settings={**settings, UPDATE: mark}), families)
    stamp, now = Stamp.of(earlier.stamp), Stamp.of(fresh.stamp)
    # A range has no digest of its sound, so it goes by the file that it was last found to fit.
    is_moved = request.time_range and stamp and now and stamp.content != now.content
    if stamp and now and (is_moved or Stamp.sounds_differ(stamp.sound, now.sound)):
        stamp = replace(now, request=_mixed(stamp.request, mark))
    elif stamp and any(
        name in earlier for family in families for name in (family, *members(family))
    ):
        # It no longer holds what the first request gives, so that request is not current.
        stamp = replace(stamp, request=_mixed(stamp.request, mark))
    return result.result_of("describe", str(stamp).strip() if stamp else None)


def _mixed(request: str, mark: str) -> str:
    return hashlib.sha256(f"{request} {mark}".encode()).hexdigest()[:16]
