"""Traces of an AAC or MP3 encoder in sound that has been decoded.

An encoder rounds many coefficients of its transform to zero. They are zero again only when the
same transform is taken on the very same frames, so the mean log magnitude dips at one offset in
about a thousand. This is the inverse decoder of Herre and Schug, and of Kim and Rafii.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.description.arrays import Array

AAC_FRAME = 1024
SUBBANDS, GRANULE, POLYPHASE_TAPS = 32, 18, 512
MP3_FRAME = SUBBANDS * GRANULE
# Excerpts have this length, and start at multiples of both frames, so their offsets agree.
EXCERPT, GRID = 3 * AAC_FRAME, 9 * AAC_FRAME

# A Kaiser design that is close to MPEG's polyphase window. Its cut-off is in half subbands.
_PROTOTYPE_BETA, _PROTOTYPE_CUTOFF = 10.0, 1.145
# The coefficients of Layer III's alias reduction.
_ALIAS = np.array([-0.6, -0.535, -0.33, -0.185, -0.095, -0.041, -0.0142, -0.0037])
_KEPT = 1 / np.hypot(1, _ALIAS)
_KBD_ALPHA = 4
_NEIGHBOURS, _FEW_NEIGHBOURS = 8, 4
_TINY = np.float32(1e-18)
# So many offsets are transformed at once, which stay in the processor's cache.
_BATCH = 64


@cache
def _aac_windows() -> tuple[Array, Array]:
    """The sine window and the Kaiser-Bessel-derived one."""
    sine = np.sin(np.pi * (np.arange(2 * AAC_FRAME) + 0.5) / (2 * AAC_FRAME))
    sums = np.cumsum(np.kaiser(AAC_FRAME + 1, np.pi * _KBD_ALPHA))
    half = np.sqrt(sums[:-1] / sums[-1])
    return sine.astype(np.float32), np.concatenate([half, half[::-1]]).astype(np.float32)


@cache
def _twiddle() -> Array:
    angles = np.pi * (np.arange(AAC_FRAME // 2) + 1 / 8) / AAC_FRAME
    twiddle: Array = np.exp(-1j * angles).astype(np.complex64)
    return twiddle


def _mdct(frames: Array) -> Array:
    """The MDCT of windowed rows, through an FFT of a quarter of their length, in any order."""
    half, quarter = AAC_FRAME // 2, AAC_FRAME // 4
    a, b, c, d = (frames[:, first : first + half] for first in range(0, 2 * AAC_FRAME, half))
    # The folded frame is -c reversed - d, then a - b reversed. Its even samples are the real
    # parts, and its odd ones from the end are the imaginary parts.
    paired: Array = np.empty((len(frames), half), np.complex64)
    np.subtract(-c[:, ::-2], d[:, ::2], out=paired.real[:, :quarter])
    np.subtract(a[:, ::2], b[:, ::-2], out=paired.real[:, quarter:])
    np.subtract(a[:, ::-2], b[:, ::2], out=paired.imag[:, :quarter])
    np.subtract(-c[:, ::2], d[:, ::-2], out=paired.imag[:, quarter:])
    paired *= _twiddle()
    spectrum: Array = np.fft.fft(paired, norm="ortho", out=paired)
    spectrum *= _twiddle()
    return spectrum.view(np.float32)


def _aac(window: int, excerpt: Array, offsets: Array) -> Iterator[Array]:
    frames = sliding_window_view(excerpt, 2 * AAC_FRAME)
    for first in range(0, len(offsets), _BATCH):
        some = frames[offsets[first : first + _BATCH]]
        some *= _aac_windows()[window]
        yield _mdct(some)


@cache
def _mp3_matrices() -> tuple[Array, Array]:
    """The polyphase filters as taps by subbands, and the MDCT as samples by lines."""
    taps = np.arange(POLYPHASE_TAPS)
    prototype = (
        np.sinc((taps - 256) * _PROTOTYPE_CUTOFF / 64) * np.kaiser(513, _PROTOTYPE_BETA)[:-1]
    )
    waves = np.cos(np.outer(taps - 16, 2 * np.arange(SUBBANDS) + 1) * np.pi / 64)
    times = np.arange(2 * GRANULE)
    lines = np.cos(np.outer(2 * times + 1 + GRANULE, 2 * np.arange(GRANULE) + 1) * np.pi / 72)
    lines *= np.sin(np.pi * (times + 0.5) / 36)[:, np.newaxis]
    return (prototype[:, np.newaxis] * waves)[::-1].astype(np.float32), lines.astype(np.float32)


def _mp3(excerpt: Array, offsets: Array) -> Iterator[Array]:
    filters, lines = _mp3_matrices()
    span = SUBBANDS * (2 * GRANULE - 1) + 1
    windows = sliding_window_view(excerpt, POLYPHASE_TAPS)[: MP3_FRAME + span - 1]
    subbands = np.ascontiguousarray(windows) @ filters
    # Offsets by the samples of two granules by subbands.
    granules = sliding_window_view(subbands, span, axis=0)[..., ::SUBBANDS].swapaxes(1, 2)
    keep, swap = (each.astype(np.float32)[:, np.newaxis] for each in (_KEPT, _KEPT * _ALIAS))
    for first in range(0, len(offsets), _BATCH):
        some = np.ascontiguousarray(granules[offsets[first : first + _BATCH]])
        some[:, 1::2, 1::2] *= -1
        spectra = lines.T @ some
        lower, upper = spectra[:, :-9:-1, :-1], spectra[:, :8, 1:]
        lower[:], upper[:] = lower * keep + upper * swap, upper * keep - lower * swap
        yield spectra.reshape(len(some), -1)


class Transform(NamedTuple):
    """An encoder's transform, which gives rows of coefficients for some offsets of an excerpt."""

    codec: str
    frame: int
    coefficients: Callable[[Array, Array], Iterator[Array]]

    def levels(self, excerpt: Array, offsets: Array) -> Array:
        """The mean logarithm of the coefficients' power at each offset."""
        powers = (np.square(some) for some in self.coefficients(excerpt, offsets))
        return np.concatenate([np.log(each + _TINY).mean(axis=1) for each in powers])


TRANSFORMS = (
    Transform("AAC", AAC_FRAME, partial(_aac, 1)),
    Transform("AAC", AAC_FRAME, partial(_aac, 0)),
    Transform("MP3", MP3_FRAME, _mp3),
)


def all_dips(transform: Transform, excerpt: Array) -> Array:
    """How far the level at each offset lies under its neighbours', in deviations."""
    levels = transform.levels(excerpt, np.arange(transform.frame))
    around = sliding_window_view(np.pad(levels, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)
    depths: Array = np.median(around, axis=1) - levels
    return depths / _deviation(depths)


def dips_at(transform: Transform, excerpt: Array, offsets: Array) -> Array:
    """The same for a few offsets, at a small part of the cost."""
    firsts = np.clip(offsets - _FEW_NEIGHBOURS, 0, transform.frame - 2 * _FEW_NEIGHBOURS - 1)
    around = firsts[:, np.newaxis] + np.arange(2 * _FEW_NEIGHBOURS + 1)
    levels = transform.levels(excerpt, around.ravel()).reshape(around.shape)
    depths = np.median(levels, axis=1, keepdims=True) - levels
    dips: Array = depths[np.arange(len(offsets)), offsets - firsts] / _deviation(
        depths[depths != 0]
    )
    return dips


def _deviation(depths: Array) -> float:
    # 1.48 times the median deviation is a normal distribution's standard one.
    return max(1.48 * float(np.median(np.abs(depths))), 1e-3) if depths.size else 1.0
