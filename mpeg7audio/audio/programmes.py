"""The audio tracks of an MPEG-TS whose programme maps change. Each PID with sound is a track."""

from dataclasses import dataclass, replace
from itertools import groupby

import av

from mpeg7audio.audio.containers.parts import Part
from mpeg7audio.audio.containers.transport import Period, content_of, periods_of, stride_of
from mpeg7audio.audio.demuxing import opened_container
from mpeg7audio.errors import InputError, NotMediaError


@dataclass(frozen=True)
class ChangingTrack:
    """A track as one part for each codec that it has in turn."""

    parts: tuple[Part, ...]
    # How many tracks the file has, and the time stamp at which a player starts it.
    tracks: int
    origin: float | None


def changing_track(path: str, whole: Part, number: int) -> ChangingTrack | None:
    """None for any other file, which FFmpeg reads as it is. Raises InputError."""
    stride = stride_of(whole.content) if whole.form == "mpegts" else None
    periods = periods_of(whole.content, stride) if stride else []
    if stride is None or len(periods) < 2:
        return None
    # The PIDs with sound, each with its codings that are sound.
    sounding: dict[int, set[bytes | None]] = {}
    origin = None
    for period in periods:
        pids, start = _sound_in(
            path, replace(whole, content=content_of(whole.content, stride, period))
        )
        origin = start if origin is None else origin
        for pid in pids:
            sounding.setdefault(pid, set()).add(period.codings.get(pid))
    if not sounding:
        raise NotMediaError(path, "has no audio track")
    if number > len(sounding):
        raise InputError(path, f"has no audio track {number}, only {len(sounding)}")
    pid = list(sounding)[number - 1]
    parts = []
    for coding, same in groupby(periods, lambda period: period.codings.get(pid)):
        if coding in sounding[pid]:
            run = _joined(list(same))
            is_cut = whole.cut_off and run.stop == whole.content.size
            content = content_of(whole.content, stride, run, pid)
            parts.append(replace(whole, content=content, cut_off=is_cut, pid=pid))
    return ChangingTrack(tuple(parts), len(sounding), origin)


def _joined(periods: list[Period]) -> Period:
    return replace(periods[0], stop=periods[-1].stop)


def _sound_in(path: str, part: Part) -> tuple[list[int], float | None]:
    """The PIDs of a part's audio streams, and its first time stamp."""
    with opened_container(path, part) as container:
        start = container.start_time
        pids = [stream.id for stream in container.streams.audio]
        return pids, None if start is None else start / av.time_base
