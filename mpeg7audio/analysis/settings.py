"""What to extract and how, checked before any audio is read."""

from dataclasses import dataclass
from fractions import Fraction

from mpeg7audio.description.bands import Bands
from mpeg7audio.description.kinds import DEFAULT_FAMILIES
from mpeg7audio.errors import UsageError
from mpeg7audio.options import describing


@dataclass(frozen=True)
class Settings:
    """The parsed options of an analysis. Raises UsageError if they do not fit together."""

    families: tuple[str, ...] = DEFAULT_FAMILIES
    hop: Fraction = describing.HOP.default
    resolution: Fraction = describing.RESOLUTION.default
    lo_edge: float = describing.LOW_EDGE.default
    # None leaves each descriptor its own default, as does None for `dimensions`.
    hi_edge: float | None = None
    basis: str = describing.BASIS.default
    dimensions: int | None = None
    # Counted from 1. None is all of them.
    channels: tuple[int, ...] | None = None
    # The triangular filters under cepstra: how many, and for nmfcc their corners in Hz.
    filters: int | None = None
    corners: tuple[float, ...] | None = None
    # The frames in each run of a signature, and its highest band edge in Hz.
    signature_run: int = describing.SIGNATURE_RUN.default
    signature_hi_edge: float = describing.SIGNATURE_HIGH_EDGE.default
    # The lowest and the highest pitch to look for, in Hz.
    pitch_range: tuple[float, float] = describing.PITCH_RANGE.default

    def __post_init__(self) -> None:
        if self.filters and self.corners and len(self.corners) != self.filters + 2:
            raise UsageError(f"{self.filters} filters have {self.filters + 2} corners")
        if self.lo_edge >= self._top:
            raise UsageError("lo-edge must lie below hi-edge")
        # Only the envelope's edges are bound to the standard's grid.
        if {"envelope", "basis"} & set(self.families):
            columns = self.bands.count + 2
            if "basis" in self.families and (self.dimensions or 0) > columns:
                raise UsageError(
                    f"dimensions is {self.dimensions}, but the envelope has {columns} bands"
                )

    @property
    def bands(self) -> Bands:
        """The envelope's bands, before Nyquist limits them."""
        return Bands.on_grid(self.lo_edge, self._top, self.resolution)

    @property
    def _top(self) -> float:
        return float(self.hi_edge or describing.HIGH_EDGE.default)
