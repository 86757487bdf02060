"""Traces of an AAC or MP3 encoder in sound that has been decoded.

An encoder rounds many coefficients of its transform to zero. They are zero again only when the
same transform is taken on the very same frames, so the mean log magnitude dips at one offset in
about a thousand. This is the inverse decoder of Herre and Schug, and of Kim and Rafii.
"""

from collections.abc import Callable
from functools import cache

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
_KBD_ALPHA = 4
_NEIGHBOURS = 8
_TINY = 1e-18


@cache
def _aac_windows() -> tuple[Array, Array]:
    """The sine window and the Kaiser-Bessel-derived one."""
    sine = np.sin(np.pi * (np.arange(2 * AAC_FRAME) + 0.5) / (2 * AAC_FRAME))
    sums = np.cumsum(np.kaiser(AAC_FRAME + 1, np.pi * _KBD_ALPHA))
    half = np.sqrt(sums[:-1] / sums[-1])
    return sine.astype(np.float32), np.concatenate([half, half[::-1]]).astype(np.float32)


def _mdct(frames: Array) -> Array:
    """The MDCT of windowed rows, through an FFT of a quarter of their length, in any order."""
    a, b, c, d = np.split(frames, 4, axis=1)
    folded = np.concatenate([-c[:, ::-1] - d, a - b[:, ::-1]], axis=1)
    size = folded.shape[1]
    twiddle = np.exp(-1j * np.pi * (np.arange(size // 2) + 1 / 8) / size).astype(np.complex64)
    paired = np.empty((len(frames), size // 2), np.complex64)
    paired.real, paired.imag = folded[:, ::2], folded[:, ::-2]
    spectrum: Array = np.fft.fft(paired * twiddle, norm="ortho") * twiddle
    return spectrum.view(np.float32)


def _aac(window: int) -> Callable[[Array], Array]:
    def coefficients(excerpt: Array) -> Array:
        frames = sliding_window_view(excerpt, 2 * AAC_FRAME)[:AAC_FRAME]
        return _mdct(frames * _aac_windows()[window])

    return coefficients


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


def _mp3(excerpt: Array) -> Array:
    filters, lines = _mp3_matrices()
    length = MP3_FRAME + SUBBANDS * (2 * GRANULE - 1)
    subbands = np.ascontiguousarray(sliding_window_view(excerpt, POLYPHASE_TAPS)[:length]) @ filters
    # Offsets by subbands by the samples of two granules.
    granules = sliding_window_view(subbands, length - MP3_FRAME + 1, axis=0)[..., ::SUBBANDS].copy()
    granules[:, 1::2, 1::2] *= -1
    spectra = (granules.reshape(-1, 2 * GRANULE) @ lines).reshape(MP3_FRAME, SUBBANDS, GRANULE)
    lower, upper = spectra[:, :-1, :-9:-1].copy(), spectra[:, 1:, :8].copy()
    keep, swap = 1 / np.hypot(1, _ALIAS), _ALIAS / np.hypot(1, _ALIAS)
    spectra[:, :-1, :-9:-1], spectra[:, 1:, :8] = (
        lower * keep + upper * swap,
        upper * keep - lower * swap,
    )
    by_offset: Array = spectra.reshape(MP3_FRAME, -1)
    return by_offset


TRANSFORMS = {"AAC": (_aac(1), _aac(0)), "MP3": (_mp3,)}


def dips(coefficients: Array) -> Array:
    """How far the mean log magnitude at each offset lies under its neighbours', in deviations."""
    levels = np.log(np.square(coefficients) + np.float32(_TINY)).mean(axis=1, dtype=np.float64)
    around = sliding_window_view(np.pad(levels, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)
    depths = np.median(around, axis=1) - levels
    # 1.48 times the median deviation is a normal distribution's standard one.
    scaled: Array = depths / max(1.48 * np.median(np.abs(depths)), 1e-3)
    return scaled
