"""A caller's array as an audio stream."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from mpeg7audio.audio.stream import BLOCK_SAMPLES, AudioStream, full_scale, second_within
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.media import Media
from mpeg7audio.errors import InputError, UsageError

NAME = "samples"


@contextmanager
def open_samples(
    samples: ArrayLike, sample_rate: float | None, resample: int | None, *, from_second: int = 0
) -> Iterator[AudioStream]:
    """Read mono samples, or a matrix whose shorter axis is the channels."""
    rate, array = _whole_rate(sample_rate), _channels_by_samples(samples)
    seconds = array.shape[1] / rate
    second = second_within(from_second, seconds)
    array = array[:, second * rate :]
    # Float32 needs no conversion, so as one block it is never copied.
    length = array.shape[1] if array.dtype == np.float32 and not resample else BLOCK_SAMPLES
    blocks: Iterator[Array] = (
        full_scale(array[:, first : first + length]) for first in range(0, array.shape[1], length)
    )
    if resample and resample != rate:
        blocks = _resampled(blocks, rate, resample)
    yield AudioStream(
        name=NAME,
        rate=resample or rate,
        channels=len(array),
        blocks=blocks,
        media=Media(channels=len(array), sample_rate=rate),
        expected_seconds=seconds,
        start=Fraction(second),
    )


def _whole_rate(sample_rate: float | None) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if sample_rate is not None and float(sample_rate).is_integer() and int(sample_rate) > 0:
            return int(sample_rate)
    raise UsageError("an array of samples needs sample_rate, a whole number of Hz above zero")


def _channels_by_samples(samples: ArrayLike) -> Array:
    try:
        array = np.asarray(samples)
    except (TypeError, ValueError) as error:
        raise InputError(NAME, f"cannot be made an array: {error}") from error
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(
            NAME, f"expected samples in one or two dimensions, not shape {array.shape}"
        )
    if array.dtype.kind != "f" and (array.dtype.kind not in "iu" or array.itemsize > 4):
        raise InputError(NAME, f"{array.dtype} has no full scale; pass floats from -1 to 1")
    array = np.atleast_2d(array)
    return array.T if array.shape[0] > array.shape[1] else array


def _resampled(blocks: Iterator[Array], rate: int, new_rate: int) -> Iterator[Array]:
    import av

    from mpeg7audio.audio.frames import resampled

    try:
        yield from resampled(blocks, rate, new_rate)
    except (av.FFmpegError, OverflowError) as error:
        problem = f"cannot be resampled from {rate} Hz: {error}"
        raise InputError(NAME, problem) from error
