"""Frames and their power spectra.

Frame l starts at sample floor(l x hop x rate), with no centring. Its window is a symmetric
Hamming window of 30 ms, or of the hop if that is longer, padded with zeros to a power of two.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.description.arrays import Array

WINDOW = Fraction(3, 100)

# Frames go through the FFT in batches of about this many samples. Larger ones leave the cache, and
# smaller ones make threads queue for the interpreter lock.
BATCH_SAMPLES = 1 << 18


def _windows(samples: Array, length: int) -> Array:
    """`sliding_window_view`, whose checks take as long as the transform of a short clip."""
    if not samples.flags.c_contiguous:
        return sliding_window_view(samples, length)
    shape, strides = (len(samples) - length + 1, length), samples.strides * 2
    return np.ndarray(shape, samples.dtype, samples, strides=strides)


@dataclass(frozen=True)
class Framing:
    """Frames of `length` samples every `hop` seconds."""

    rate: int
    hop: Fraction
    length: int

    @staticmethod
    @lru_cache(maxsize=64)
    def spectral(rate: int, hop: Fraction) -> "Framing":
        """The framing of the spectral descriptors."""
        return Framing(rate, hop, math.ceil(max(WINDOW, hop) * rate))

    @cached_property
    def step(self) -> Fraction:
        """The hop in samples, which need not be whole."""
        return self.hop * self.rate

    @property
    def fft_size(self) -> int:
        """The smallest power of two that holds a frame."""
        return 1 << (self.length - 1).bit_length()

    @property
    def frequencies(self) -> Array:
        """The centre of each bin of a power spectrum, in Hz."""
        return np.fft.rfftfreq(self.fft_size, 1 / self.rate)

    def first_from(self, sample: int) -> int:
        """The number of the first frame that starts at or after `sample`."""
        return max(-(-sample * self.step.denominator // self.step.numerator), 0)

    def starts(self, frames: range) -> Array:
        """The first sample of each frame."""
        return np.arange(frames.start, frames.stop) * self.step.numerator // self.step.denominator

    def cut(self, samples: Array, offset: int, frames: range) -> Array:
        """Frames by samples, from `samples` that begin at sample `offset` of the recording."""
        if not frames:
            return np.empty((0, self.length), samples.dtype)
        windows = _windows(samples, self.length)
        if self.step.denominator > 1:
            copied: Array = windows[self.starts(frames) - offset]
            return copied
        return windows[frames.start * int(self.step) - offset :: int(self.step)][: len(frames)]

    @cached_property
    def _window(self) -> Array:
        # Holds the whole scale of the spectrum, and undoes the 1/N of norm="forward".
        window = np.hamming(self.length)
        return (window * math.sqrt(2 * self.fft_size / (window @ window))).astype(np.float32)

    def power(self, frames: Array) -> Array:
        """Frames by bins. Each row sums to the frame's windowed power, sum((w x)^2) / sum(w^2)."""
        size, bins = self.fft_size, self.fft_size // 2 + 1
        batch = max(min(BATCH_SAMPLES // size, len(frames)), 1)
        power = np.empty((len(frames), bins), np.float32)
        padded = np.zeros((batch, size), np.float32)
        spectra: Array = np.empty((batch, bins), np.complex64)
        parts = spectra.view(np.float32)
        for first in range(0, len(frames), batch):
            some = frames[first : first + batch]
            count = len(some)
            np.einsum("fs,s->fs", some, self._window, out=padded[:count, : self.length])
            # With the default norm NumPy computes in double precision, seven times slower.
            # scipy.fft is hardly faster, and its import nearly doubles the time for a short clip.
            np.fft.rfft(padded[:count], norm="forward", out=spectra[:count])
            np.square(parts[:count], out=parts[:count])
            np.add(parts[:count, ::2], parts[:count, 1::2], out=power[first : first + count])
        # Every bin stands for its negative frequency too, except those at 0 Hz and at Nyquist.
        power[:, 0] *= 0.5
        power[:, -1] *= 0.5
        return power
