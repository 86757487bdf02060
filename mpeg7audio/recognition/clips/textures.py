"""What a whole sound is like, as a long vector computed from its AudioSpectrumEnvelope.

A hidden Markov model sees one frame at a time. These statistics see what it cannot: how fast each
octave flutters, and which shapes recur in the spectrogram over 70 to 560 ms. They ignore the
sound's level and any silence around it, and count each frame by its loudness. The flutter is a
modulation spectrum, and the shapes are pooled responses to random convolutional kernels.

Models store weights for these values, so a change to them needs a new `clips.clip_model.VERSION`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpeg7audio.description.arrays import Array, blocks, rows

# Levels stop 70 dB under the loudest frame, so that a codec's treatment of near silence is moot.
RANGE = 1e-7
# Power to this exponent is about how loud it is heard.
LOUDNESS = 0.3
# A longer sound is the mean of its pieces, which keeps memory flat.
PIECE_FRAMES = 1024

# Modulation filters, in cycles per frame: 1 to 38 Hz at a 10 ms hop. Their width is in octaves.
MODULATIONS = 0.01 * 2 ** np.arange(0, 5.5, 0.75)
MODULATION_WIDTH = 0.4
MARGIN_FRAMES = 64

# Kernels are applied to the spectrogram at so many speeds, each half the one before.
SPEEDS = 4
KERNEL_FRAMES = 7
LOCAL_BANDS, LOCAL_KERNELS = 5, 32
WIDE_KERNELS = 128
# What comes first and last tells words apart. It is pooled in so many phases, at these speeds.
PHASES, PHASED_SPEEDS = 3, (0, 2)


@dataclass(frozen=True, eq=False)
class Textures:
    """Random kernels as columns. Local ones slide over time and bands, and wide ones over time."""

    local: Array
    wide: Array
    # The parts of a sound's course that are also pooled one by one. Version 1 has none.
    phases: int = 0

    @classmethod
    def drawn(cls, bands: int, random: np.random.Generator) -> Self:
        """New kernels for spectrograms of so many bands."""
        local = _kernels(LOCAL_BANDS, LOCAL_KERNELS, random)
        return cls(local, _kernels(bands, WIDE_KERNELS, random), PHASES)

    def __call__(self, power: Array, floor: float = 0.0) -> list[Array]:
        """Groups of statistics of frames by bands, with `floor` added. Some must have power."""
        return _pooled(power, floor, self._groups)

    def _groups(self, levels: Array, weights: Array) -> list[Array]:
        modulation = _modulation(levels, weights)
        spectrum = weights @ levels
        # Half of the mean spectrum is removed: it tells of the sound, but also of the microphone.
        centre = (spectrum + spectrum.mean()) / 2
        local, wide, course = [], [], []
        for speed in range(SPEEDS):
            local.append(_local(levels, weights, self.local.astype(np.float32)))
            responses = _patches(levels - centre, len(centre), 0) @ self.wide.astype(np.float32)
            wide.append(_wide(responses, weights))
            if self.phases and speed in PHASED_SPEEDS:
                course.append(_course(responses, weights, self.phases))
            if len(levels) % 2:
                levels, weights = np.vstack([levels, levels[-1]]), np.append(weights, np.float32(0))
            levels, weights = (levels[::2] + levels[1::2]) / 2, weights[::2] + weights[1::2]
        return [np.ravel(group) for group in (modulation, local, wide, course) if group]


def modulations(power: Array, floor: float = 0.0) -> list[Array]:
    """The first of the groups alone, which needs no kernels."""
    return _pooled(power, floor, lambda levels, weights: [np.ravel(_modulation(levels, weights))])


def _pooled(
    power: Array, floor: float, measure: Callable[[Array, Array], list[Array]]
) -> list[Array]:
    """The mean over a sound's pieces of what `measure` makes of their levels and weights."""

    def totals(block: Array) -> Array:
        sums: Array = (block + floor).sum(axis=1, dtype=np.float64)
        return sums

    peak = max(totals(block).max() for block in blocks(power))
    first, stop = _outermost(totals(block) > RANGE * peak for block in blocks(power))
    count = -(-(stop - first) // PIECE_FRAMES)
    length, longer = divmod(stop - first, count)
    bounds = (first + number * length + min(number, longer) for number in range(count + 1))
    sums: list[Array] = []
    weight = 0.0
    for start, end in pairwise(bounds):
        piece = rows(power, start, end)
        loudness = (totals(piece) / peak) ** LOUDNESS
        if share := loudness.sum():
            levels = np.log10((piece + floor) / peak + RANGE).astype(np.float32)
            groups = measure(levels, (loudness / share).astype(np.float32))
            sums = [
                total + share * group for total, group in zip_longest(sums, groups, fillvalue=0)
            ]
            weight += share
    return [total / weight for total in sums]


def _outermost(flags: Iterable[Array]) -> tuple[int, int]:
    """The first true value's place and the stop after the last, over all the arrays."""
    found, offset = [], 0
    for part in flags:
        if part.any():
            found += [offset + int(part.argmax()), offset + len(part) - int(part[::-1].argmax())]
        offset += len(part)
    return found[0], found[-1]


def _kernels(bands: int, count: int, random: np.random.Generator) -> Array:
    """Smooth kernels of unit length that sum to zero, rounded so that they are short in XML."""

    def cosines(size: int) -> Array:
        orders = np.arange(size)
        falling: Array = np.cos(np.pi / size * np.outer(orders + 0.5, orders)) / np.sqrt(1 + orders)
        return falling

    amounts = random.normal(size=(KERNEL_FRAMES * bands, count))
    amounts[0] = 0
    kernels = np.kron(cosines(KERNEL_FRAMES), cosines(bands)) @ amounts
    rounded: Array = (kernels / np.linalg.norm(kernels, axis=0)).round(5)
    return rounded


@lru_cache(maxsize=16)
def _zones(bands: int, width: int) -> Array:
    """Bands by zones: the weights of means over about `width` neighbouring bands."""
    count = max(bands // width, 1)
    members = np.eye(count, dtype=np.float32)[np.arange(bands) * count // bands]
    means: Array = members / members.sum(axis=0)
    return means


@lru_cache(maxsize=16)
def _modulation_filters(size: int) -> Array:
    """Gains on the positive frequencies alone, so that what passes has a smooth magnitude."""
    rates = np.maximum(np.fft.fftfreq(size), 1e-6)
    octaves = np.log2(rates / MODULATIONS[:, np.newaxis])
    gains: Array = np.exp(-0.5 * (octaves / MODULATION_WIDTH) ** 2).astype(np.float32)
    return gains[:, np.newaxis]


def _modulation(levels: Array, weights: Array) -> list[Array]:
    """For each rate and zone: its depth, whether the bands move together, and its burstiness."""
    loudness = 10 ** (LOUDNESS * levels)
    frames, bands = loudness.shape
    size = 1 << (frames + 2 * MARGIN_FRAMES).bit_length()
    padding = (MARGIN_FRAMES, size - frames - MARGIN_FRAMES)
    spectra = np.fft.fft(np.pad(loudness.T, ((0, 0), padding), "reflect"), norm="ortho")
    passed = np.fft.ifft(spectra * _modulation_filters(size), norm="ortho")
    passed = passed[..., MARGIN_FRAMES : MARGIN_FRAMES + frames]
    zones = _zones(bands, 4)
    apart, together = abs(passed) @ weights @ zones, abs(zones.T @ passed)
    mean, root_square = together @ weights + 1e-6, np.sqrt(together**2 @ weights) + 1e-6
    depth = apart / (weights @ loudness @ zones) + 1e-3
    return [np.log(depth), np.log(mean / (apart + 1e-6)), np.log(root_square / mean)]


def _patches(levels: Array, bands: int, reach: int) -> Array:
    """Each patch as a row, by frame and then by band. Edges repeat, `reach` bands outwards."""
    padded = np.pad(levels, ((KERNEL_FRAMES // 2,) * 2, (reach, reach)), "edge")
    return sliding_window_view(padded, (KERNEL_FRAMES, bands)).reshape(-1, KERNEL_FRAMES * bands)


def _local(levels: Array, weights: Array, kernels: Array) -> list[Array]:
    """For each zone and kernel: how strongly it responds, how often, and how unevenly."""
    frames, bands = levels.shape
    responses = np.maximum(_patches(levels, LOCAL_BANDS, LOCAL_BANDS // 2) @ kernels, 0)
    # A soft count, as a steady sound's responses are zero but for rounding.
    mean, often, square = (
        _zones(bands, 8).T @ (weights @ values.reshape(frames, -1)).reshape(bands, -1)
        for values in (responses, np.minimum(20 * responses, 1), responses**2)
    )
    return [np.log(mean + 0.02), often, np.log((np.sqrt(square) + 0.02) / (mean + 0.02))]


def _wide(responses: Array, weights: Array) -> list[Array]:
    """Each kernel's mean and greatest response."""
    return [np.sqrt(weights @ np.maximum(responses, 0)), responses.max(axis=0)]


def _course(responses: Array, weights: Array, phases: int) -> Array:
    """How each kernel's response in each phase of the sound differs from its mean over them."""
    loud = weights**2 / (weights @ weights)
    progress = np.cumsum(loud) - loud / 2
    distances = np.subtract.outer((np.arange(phases) + 0.5) / phases, progress) * phases
    shares = np.exp(-2 * distances**2) * weights
    pooled = np.sqrt(shares / shares.sum(axis=1, keepdims=True) @ np.maximum(responses, 0) + 0.01)
    differences: Array = pooled - pooled.mean(axis=0)
    return differences
