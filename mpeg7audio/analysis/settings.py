"""What to extract and how, checked before any audio is read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from mpeg7audio.description.bands import HI_EDGE, LO_EDGE, Bands, as_resolution
from mpeg7audio.description.kinds import DEFAULT_FAMILIES, FAMILIES, STANDARD_FAMILIES
from mpeg7audio.description.times import Seconds, as_seconds
from mpeg7audio.errors import UsageError

# Told the seconds of audio that are done, and how many are expected if that is known.
Progress = Callable[[float, float | None], None]

BASES = ("svd", "pca", "ica", "nmf")
SHORTEST_HOP, LONGEST_HOP = Fraction(1, 10_000), Fraction(10)
MAX_FILTERS = 256
SIGNATURE_RUNS = (2, 4, 8, 16, 32, 64, 128)


@dataclass(frozen=True)
class Settings:
    """The settings of an analysis. `Settings.checked` makes them from what a user types."""

    families: tuple[str, ...] = DEFAULT_FAMILIES
    hop: Fraction = Fraction(1, 100)
    resolution: Fraction = Fraction(1, 4)
    lo_edge: float = LO_EDGE
    # None leaves each descriptor its own default, as does None for `dimensions`.
    hi_edge: float | None = None
    basis: str = "svd"
    dimensions: int | None = None
    # Counted from 1. None is all of them.
    channels: tuple[int, ...] | None = None
    # The triangular filters under cepstra: how many, and for nmfcc their corners in Hz.
    filters: int | None = None
    corners: tuple[float, ...] | None = None
    # The frames in each run of a signature, and its highest band edge in Hz.
    signature_run: int = 32
    signature_hi_edge: float = 4000.0

    @property
    def bands(self) -> Bands:
        """The envelope's bands, before Nyquist limits them."""
        hi_edge = HI_EDGE if self.hi_edge is None else self.hi_edge
        return Bands.on_grid(self.lo_edge, hi_edge, self.resolution)

    @classmethod
    def checked(
        cls,
        *,
        descriptors: str | Iterable[str] | None = None,
        hop: Seconds | None = None,
        resolution: Fraction | float | str | None = None,
        lo_edge: float | None = None,
        hi_edge: float | None = None,
        basis: str | None = None,
        dimensions: int | None = None,
        channels: str | int | Iterable[int] | None = None,
        filters: int | None = None,
        corners: str | Iterable[float] | None = None,
        signature_run: int = signature_run,
        signature_hi_edge: float = signature_hi_edge,
    ) -> "Settings":
        """Raises UsageError for anything that is illegal whatever the recording."""
        settings = cls(
            cls.families if descriptors is None else as_families(descriptors),
            cls.hop if hop is None else as_seconds(hop, "hop"),
            cls.resolution if resolution is None else as_resolution(resolution),
            cls.lo_edge if lo_edge is None else float(lo_edge),
            None if hi_edge is None else float(hi_edge),
            (basis or cls.basis).lower(),
            dimensions,
            None if channels is None else _as_channels(channels),
            filters,
            None if corners is None else as_corners(corners),
            signature_run,
            float(signature_hi_edge),
        )
        if signature_run not in SIGNATURE_RUNS:
            legal = ", ".join(map(str, SIGNATURE_RUNS))
            raise UsageError(f"signature-run must be one of {legal}, not {signature_run}")
        if not 500 <= settings.signature_hi_edge <= HI_EDGE:
            raise UsageError(f"signature-hi-edge must be 500 to 16000 Hz, not {signature_hi_edge}")
        if filters is not None and not 2 <= filters <= MAX_FILTERS:
            raise UsageError(f"filters must be between 2 and {MAX_FILTERS}, not {filters}")
        if filters and settings.corners and len(settings.corners) != filters + 2:
            raise UsageError(f"{filters} filters have {filters + 2} corners")
        if not SHORTEST_HOP <= settings.hop <= LONGEST_HOP:
            raise UsageError(f"hop must be between 0.1ms and 10s, not {float(settings.hop):g}s")
        if settings.basis not in BASES:
            raise UsageError(f"basis must be one of {', '.join(BASES)}, not {basis}")
        if dimensions is not None and dimensions < 1:
            raise UsageError(f"dimensions must be at least 1, not {dimensions}")
        if not 0 < settings.lo_edge < (hi_edge if hi_edge is not None else HI_EDGE):
            raise UsageError("lo-edge must lie above 0 Hz and below hi-edge")
        # Only the envelope's edges are bound to the standard's grid.
        if {"envelope", "basis", "projection"} & set(settings.families):
            columns = settings.bands.count + 2
            if {"basis", "projection"} & set(settings.families) and (dimensions or 0) > columns:
                raise UsageError(
                    f"dimensions is {dimensions}, but the envelope has {columns} bands"
                )
        return settings


def split_names(names: str | Iterable[str]) -> list[str]:
    """Lower-case names from a list, or from text with commas or spaces between them."""
    text = names if isinstance(names, str) else ",".join(names)
    return text.lower().replace(",", " ").split()


def as_families(names: str | Iterable[str]) -> tuple[str, ...]:
    """Families in the order of the table. `all` is every standard one."""
    groups = {"all": STANDARD_FAMILIES, "default": DEFAULT_FAMILIES}
    wanted = {family for name in split_names(names) for family in groups.get(name, (name,))}
    if not wanted or wanted - set(FAMILIES):
        unknown = ", ".join(sorted(wanted - set(FAMILIES))) or "''"
        raise UsageError(
            f"no descriptor is called {unknown}; choose from {', '.join(FAMILIES)}, all"
        )
    # A projection means nothing without the basis that it is on.
    wanted |= {"basis"} if "projection" in wanted else set()
    return tuple(family for family in FAMILIES if family in wanted)


def as_corners(corners: str | Iterable[float]) -> tuple[float, ...]:
    """The corners of triangular filters, from a list or from text. Raises UsageError."""
    try:
        found = tuple(map(float, split_names(corners) if isinstance(corners, str) else corners))
    except ValueError:
        found = ()
    rising = all(0 <= low < high < 1e6 for low, high in pairwise(found))
    if not rising or not 4 <= len(found) <= MAX_FILTERS + 2:
        raise UsageError(f"corners must be 4 to {MAX_FILTERS + 2} rising frequencies in Hz")
    return found


def _as_channels(channels: str | int | Iterable[int]) -> tuple[int, ...]:
    names = split_names(str(channels) if isinstance(channels, str | int) else map(str, channels))
    if not names or not all(name.isdecimal() and int(name) for name in names):
        raise UsageError(f"channels are numbers counted from 1, such as 1,2; not {channels!r}")
    return tuple(sorted(set(map(int, names))))
