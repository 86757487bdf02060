"""How large a description will be, found by describing noise with the same request."""

import zlib
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from mpeg7audio.audio.decoder import open_file
from mpeg7audio.audio.samples import open_samples
from mpeg7audio.batch.outputs import GZIP_LEVEL
from mpeg7audio.document.writing.writer import serialize
from mpeg7audio.verbs.measuring import describe_stream
from mpeg7audio.verbs.request import Request

SHORT_SECONDS, LONG_SECONDS, LONGEST_SECONDS = 1, 11, 121

_sizes: dict[tuple[str, int, bool], tuple[float, float]] = {}


def estimate(path: str, request: Request, compressed: bool) -> tuple[float, int]:
    """A recording's seconds, and the bytes of its description."""
    with open_file(path, request.track, request.resample) as stream:
        tracks = 1 if request.track or request.settings.channels else stream.tracks
        seconds = stream.expected_seconds
        if seconds is None:
            seconds = sum(block.shape[1] for block in stream.blocks) / stream.rate
    if request.time_range:
        seconds = float(request.time_range.clipped(Fraction(0), Fraction(seconds))[1] or 0)
        request = replace(request, time_range=None)
    key = request.digest, stream.rate, compressed
    if key not in _sizes:
        _sizes[key] = _fixed_and_per_second(request, stream.rate, compressed)
    fixed, per_second = _sizes[key]
    return seconds, round(tracks * (fixed + per_second * seconds))


def _fixed_and_per_second(request: Request, rate: int, compressed: bool) -> tuple[float, float]:
    def size(seconds: int) -> int:
        shape = max(request.settings.channels or (1,)), seconds * rate
        noise = np.random.default_rng(0).standard_normal(shape, np.float32) / 30
        description, _ = describe_stream(partial(open_samples, noise, rate, None), request, 1)
        text = b"".join(serialize(description, jobs=1))
        return len(zlib.compress(text, GZIP_LEVEL) if compressed else text)

    span = request.scale.span if request.scale else 0
    summary = span if isinstance(span, Fraction) else span * request.settings.hop
    long = min(max(LONG_SECONDS, int(2 * summary) + SHORT_SECONDS), LONGEST_SECONDS)
    short_size = size(SHORT_SECONDS)
    per_second = (size(long) - short_size) / (long - SHORT_SECONDS)
    return short_size - per_second * SHORT_SECONDS, per_second
