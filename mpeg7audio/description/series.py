"""One descriptor's numbers."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array, blocks, rows
from mpeg7audio.description.bands import HI_EDGE, LO_EDGE, Bands
from mpeg7audio.description.conversion import (
    as_count,
    as_mapping,
    as_time,
    as_tuple,
    as_values,
    require,
    settle,
)
from mpeg7audio.description.kinds import KINDS, Kind, is_measure_name, measure_kind
from mpeg7audio.description.origin import Origin
from mpeg7audio.errors import UsageError

# The fields of a scalable series in the schema's order, with their element names.
FIELDS = {
    "raw": "Raw",
    "min": "Min",
    "max": "Max",
    "mean": "Mean",
    "random": "Random",
    "first": "First",
    "last": "Last",
    "variance": "Variance",
    "covariance": "Covariance",
    "variance_summed": "VarianceSummed",
    "max_sq_dist": "MaxSqDist",
    "weight": "Weight",
}
# The fields that only a series of vectors has, and those with one number for each of its elements.
VECTORS_ONLY = {"covariance", "variance_summed", "max_sq_dist"}
_ONE_NUMBER = {"variance_summed", "max_sq_dist", "weight"}


class Scaling(NamedTuple):
    """A run of `elements` elements, each of which summarises `ratio` samples."""

    ratio: int
    elements: int


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """A descriptor over time, with time on the first axis, or one value for a whole segment.

    A series without a `hop` is one value: a number, a vector, or a basis of bands by functions.
    A name that is not one of the library's descriptors makes it a measure of your own.

    >>> crossings = mpeg7audio.Series("zero_crossings", [12, 15, 9], hop=0.1)
    >>> crossings.times.tolist()
    [0.0, 0.1, 0.2]
    """

    name: str
    # Keyed like FIELDS. Unscaled numbers are "raw", which is what a bare list or array becomes.
    fields: Mapping[str, Array]
    # Seconds between samples, before scaling.
    hop: Fraction | None = None
    # The descriptor's XML attributes under their XML names, such as loEdge.
    attributes: Mapping[str, str | float] = field(default_factory=dict)
    scaling: tuple[Scaling, ...] = ()
    # The count of samples before scaling. Only a scaled series needs it.
    samples: int | None = None
    start: Fraction = Fraction(0)
    origin: Origin | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require(self.name, str, "the name of a series")
        if self.name not in KINDS and not is_measure_name(self.name):
            raise UsageError(
                f"a series cannot be called {self.name!r}; choose a word of letters, digits and "
                "underscores that has no other meaning in a description"
            )
        given = self.fields if isinstance(self.fields, Mapping) else {"raw": self.fields}
        if not given or not given.keys() <= FIELDS.keys():
            raise UsageError(f"the fields of {self.name} must be some of {', '.join(FIELDS)}")
        settle(
            self,
            fields={name: as_values(values, self.name) for name, values in given.items()},
            hop=None if self.hop is None else as_time(self.hop, "hop"),
            attributes=as_mapping(self.attributes, "attributes"),
            scaling=tuple(map(_as_scaling, as_tuple(self.scaling, tuple, "scaling"))),
            samples=None if self.samples is None else as_count(self.samples, "samples"),
            start=as_time(self.start, "start"),
        )
        if self.hop is None:
            _check_single_value(self)
        else:
            _check_over_time(self, self.hop)

    @property
    def kind(self) -> Kind:
        """This descriptor's row in the table."""
        if self.name in KINDS:
            return KINDS[self.name]
        time_axes = 0 if self.hop is None else 1
        vector = any(values.ndim > time_axes for values in self.fields.values())
        return measure_kind(self.name, str(self.attributes.get("unit", "")), vector=vector)

    @property
    def unit(self) -> str:
        """The unit of the values, or an empty string if they have none."""
        return self.kind.unit

    @property
    def values(self) -> Array:
        """The raw values, or else the means. A waveform gives columns of minima and maxima."""
        for name in ("raw", "mean"):
            if name in self.fields:
                return self.fields[name]
        if "min" in self.fields and "max" in self.fields:
            return np.stack([self.fields["min"], self.fields["max"]], axis=-1)
        return next(iter(self.fields.values()))

    @property
    def weights(self) -> Array | None:
        """The weight or confidence of each element, if the series has them."""
        return self.fields.get("weight")

    @property
    def elements(self) -> int:
        """The length of the first axis: frames, or summaries of frames. 1 for a single value."""
        first = next(iter(self.fields.values()))
        return len(first) if self.hop is not None or self.kind.shape == "matrix" else 1

    @property
    def vector_size(self) -> int:
        """The number of components in one sample."""
        return max(values.shape[-1] if values.ndim > 1 else 1 for values in self.fields.values())

    @property
    def total_samples(self) -> int:
        """The count of samples before scaling."""
        return self.elements if self.samples is None else self.samples

    @property
    def step(self) -> Fraction | None:
        """Seconds between elements, if that is constant."""
        ratios = {run.ratio for run in self.scaling} or {1}
        return self.hop * ratios.pop() if self.hop is not None and len(ratios) == 1 else None

    @property
    def times(self) -> Array:
        """When each element starts, in seconds from the start of the recording."""
        if self.hop is None:
            return np.array([float(self.start)])
        runs = self.scaling or (Scaling(1, self.elements),)
        ratios = np.repeat([float(run.ratio) for run in runs], [run.elements for run in runs])
        offsets: Array = (np.cumsum(ratios) - ratios) * self.hop.numerator / self.hop.denominator
        return offsets + float(self.start)

    @property
    def bands(self) -> Bands | None:
        """The frequency bands, if this kind has them and the description says which they are."""
        flatness = self.kind.bands == "flatness"
        resolution = "1/4" if flatness else self.attributes.get("octaveResolution")
        if self.kind.bands is None or resolution is None:
            return None
        try:
            low = float(self.attributes.get("loEdge", 250 if flatness else LO_EDGE))
            high = float(self.attributes.get("hiEdge", HI_EDGE))
            octaves = Fraction(resolution)
        except (TypeError, ValueError, ArithmeticError):
            return None
        countable = 1e-30 < low < high < 1e30 and 1e-3 < octaves < 1e3
        return Bands(low, high, octaves) if countable else None

    @property
    def band_edges(self) -> Array | None:
        """Edges in Hz from loEdge to hiEdge.

        An envelope has one more column than edges: its first column is all the power under the
        first edge, and its last is all the power over the last. Flatness has one column fewer.
        """
        bands = self.bands
        return None if bands is None else np.array(bands.edges)

    def part(self, first: int, stop: int) -> "Series":
        """Elements `first` to `stop` of a series with a constant step."""
        if self.step is None:
            raise UsageError(f"{self.name} has no constant step, so it cannot be cut")
        first, stop = as_count(first, "first"), min(as_count(stop, "stop"), self.elements)
        if first >= stop:
            raise UsageError(f"that part of {self.name}, of {self.elements} elements, is empty")
        scaling: tuple[Scaling, ...] = ()
        samples = None
        if self.scaling:
            ratio = self.scaling[0].ratio
            scaling = (Scaling(ratio, stop - first),)
            samples = min(stop * ratio, self.total_samples) - first * ratio
        return replace(
            self,
            fields={name: rows(values, first, stop) for name, values in self.fields.items()},
            start=self.start + first * self.step,
            scaling=scaling,
            samples=samples,
        )

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each element. Needs the `tables` extra."""
        from mpeg7audio.tables.wide import series_dataframe

        return series_dataframe(self)

    def digest(self) -> int:
        """A checksum of the numbers and their spacing, which shows whether they have changed."""
        shapes = {name: values.shape for name, values in self.fields.items()}
        checksum = zlib.crc32(repr((shapes, self.hop, self.scaling, self.total_samples)).encode())
        for values in self.fields.values():
            for block in blocks(np.atleast_1d(values)):
                checksum = zlib.crc32(np.ascontiguousarray(block).data, checksum)
        return checksum

    def _facts(self) -> tuple[object, ...]:
        start = None if self.hop is None else self.start
        return self.hop, start, dict(self.attributes), self.scaling, self.total_samples

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Series)
            and self.name == other.name
            and self._facts() == other._facts()
            and self.fields.keys() == other.fields.keys()
            and all(
                np.array_equal(values, other.fields[name], equal_nan=True)
                for name, values in self.fields.items()
            )
        )

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name} {values.shape}" for name, values in self.fields.items())
        step = "" if self.step is None else f" every {float(self.step):g} s"
        return f"<Series {self.name}: {shapes}{step}>"


def _as_scaling(run: tuple[Any, ...]) -> Scaling:
    counts = [as_count(count, "scaling") for count in run]
    if len(counts) != 2 or not all(counts):
        raise UsageError(f"scaling must be pairs of a ratio and a count of elements, not {run}")
    return Scaling(*counts)


def _check_single_value(series: Series) -> None:
    name, shape, values = series.name, series.kind.shape, series.values
    if list(series.fields) != ["raw"] or series.scaling:
        raise UsageError(f"{name} has no hop, so it is one raw value and cannot be scaled")
    axes, wanted = {
        "scalar": (0, "one number"),
        "vector": (1, "one list of numbers"),
        "histogram": (1, "one list of numbers"),
        "matrix": (2, "bands by functions"),
    }[shape]
    if values.ndim != axes or not values.size:
        raise UsageError(f"{name} without a hop must be {wanted}, not of shape {values.shape}")
    if shape == "histogram":
        states = len(str(series.attributes.get("StateRef", "")).split())
        if states != len(values):
            raise UsageError(f"{name} has {len(values)} values, but StateRef names {states} states")


def _check_over_time(series: Series, hop: Fraction) -> None:
    name, shape = series.name, series.kind.shape
    if hop <= 0:
        raise UsageError(f"the hop of {name} must be longer than zero")
    if shape not in ("scalar", "vector"):
        raise UsageError(f"{name} is one value for a whole segment, so it cannot have a hop")
    if not all(values.ndim and values.size for values in series.fields.values()):
        raise UsageError(f"{name} has a hop, so it needs a list of at least one value")
    length, width = series.elements, series.vector_size
    for each, values in series.fields.items():
        if shape == "scalar" and each in VECTORS_ONLY:
            raise UsageError(f"{name} is a series of single numbers, which has no {each}")
        if shape == "scalar" or each in _ONE_NUMBER:
            wanted: tuple[int, ...] = (length,)
        elif each == "covariance":
            wanted = (length, width, width)
        else:
            wanted = (length, width)
        if values.shape != wanted:
            raise UsageError(f"{each} of {name} must have the shape {wanted}, not {values.shape}")
    if series.scaling and sum(run.elements for run in series.scaling) != length:
        raise UsageError(f"the scaling of {name} does not count its {length} elements")
