"""Logarithmic frequency bands, whose edges lie on the grid 1000 x 2^(m x resolution) Hz."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from mpeg7audio.errors import UsageError

RESOLUTIONS = tuple(Fraction(2) ** exponent for exponent in range(-4, 4))
LO_EDGE = 62.5
HI_EDGE = 16000.0
LOWEST_EDGE, HIGHEST_EDGE = 0.9, 1.1e6

# An edge may be typed or stored with four digits. In octaves.
EDGE_TOLERANCE = 0.0015


def as_resolution(value: Fraction | float | str) -> Fraction:
    """Read a band width in octaves: 1/16, 1/8, 1/4, 1/2, 1, 2, 4 or 8."""
    for resolution in RESOLUTIONS:
        if value in (resolution, str(resolution), str(float(resolution))):
            return resolution
    legal = ", ".join(map(str, RESOLUTIONS))
    raise UsageError(f"resolution must be one of {legal} octaves, not {value}")


def grid_edge(edge: float, resolution: Fraction, option: str) -> float:
    """The exact grid frequency that `edge` stands for."""
    if not LOWEST_EDGE <= edge <= HIGHEST_EDGE:
        raise UsageError(f"{option} must be between 1 Hz and 1 MHz, not {edge:g}")
    # The standard's own default edges are 4 octaves from 1 kHz, even for one band of 8.
    step = min(float(resolution), 4)
    position = math.log2(edge / 1000) / step
    if abs(position - round(position)) * step > EDGE_TOLERANCE:
        below, above = (1000 * 2 ** (near(position) * step) for near in (math.floor, math.ceil))
        raise UsageError(
            f"{option} {edge:g} Hz is not a band edge at {resolution} octave; "
            f"the nearest are {below:.6g} and {above:.6g}"
        )
    return float(1000 * 2 ** (round(position) * step))


@dataclass(frozen=True)
class Bands:
    """The bands of `resolution` octaves from `lo_edge` to `hi_edge`, in Hz."""

    lo_edge: float
    hi_edge: float
    resolution: Fraction

    @classmethod
    @lru_cache(maxsize=64)
    def on_grid(cls, lo_edge: float, hi_edge: float, resolution: Fraction) -> "Bands":
        """Legal bands from a user's settings. Raises UsageError."""
        bands = cls(
            grid_edge(lo_edge, resolution, "lo-edge"),
            grid_edge(hi_edge, resolution, "hi-edge"),
            resolution,
        )
        if bands.count < 1 or not math.isclose(bands.edge(bands.count), bands.hi_edge):
            raise UsageError(
                f"hi-edge ({hi_edge:g} Hz) must lie a whole number of {resolution}-octave bands "
                f"above lo-edge ({lo_edge:g} Hz)"
            )
        return bands

    @cached_property
    def count(self) -> int:
        """The number of bands between the two edges."""
        return round(math.log2(self.hi_edge / self.lo_edge) / self.resolution)

    @property
    def edges(self) -> list[float]:
        """All `count + 1` edges."""
        return [self.edge(index) for index in range(self.count + 1)]

    @property
    def attributes(self) -> dict[str, str | float]:
        """The XML attributes that state these bands."""
        return {
            "loEdge": self.lo_edge,
            "hiEdge": self.hi_edge,
            "octaveResolution": str(self.resolution),
        }

    def edge(self, index: int) -> float:
        """The edge `index` bands above `lo_edge`."""
        return float(self.lo_edge * 2 ** float(index * self.resolution))

    @lru_cache(maxsize=64)  # noqa: B019 - a few small, frozen objects
    def within(self, frequency: float) -> "Bands":
        """These bands, less those that pass `frequency`. The count may fall under 1."""
        fitting = math.floor(math.log2(frequency / self.lo_edge) / self.resolution + 1e-9)
        if fitting >= self.count:
            return self
        return Bands(self.lo_edge, float(f"{self.edge(fitting):.15g}"), self.resolution)
