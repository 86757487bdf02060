"""One descriptor's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.bands import HI_EDGE, LO_EDGE, Bands
from mpeg7audio.description.kinds import KINDS, Kind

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


class Scaling(NamedTuple):
    """A run of `elements` elements, each of which summarises `ratio` samples."""

    ratio: int
    elements: int


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """A descriptor over time, with time on the first axis, or one value for a whole segment.

    A series without a `hop` is one value: a number, a vector, or a basis of bands by functions.
    """

    name: str
    # Keyed like FIELDS. Unscaled numbers are "raw".
    fields: Mapping[str, Array]
    # Seconds between samples, before scaling.
    hop: Fraction | None = None
    # The descriptor's XML attributes under their XML names, such as loEdge.
    attributes: Mapping[str, str | float] = field(default_factory=dict)
    scaling: tuple[Scaling, ...] = ()
    # The count of samples before scaling. Only a scaled series needs it.
    samples: int | None = None
    start: Fraction = Fraction(0)

    @property
    def kind(self) -> Kind:
        """This descriptor's row in the table."""
        return KINDS[self.name]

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
            raise ValueError(f"{self.name} has no constant step, so it cannot be cut")
        stop = min(stop, self.elements)
        part = replace(
            self,
            fields={name: rows(values, first, stop) for name, values in self.fields.items()},
            start=self.start + first * self.step,
            samples=None,
        )
        if not self.scaling:
            return part
        ratio = self.scaling[0].ratio
        samples = min(stop * ratio, self.total_samples) - first * ratio
        return replace(part, scaling=(Scaling(ratio, stop - first),), samples=samples)

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each element. Needs the `tables` extra."""
        from mpeg7audio.tables.wide import series_dataframe

        return series_dataframe(self)

    def _facts(self) -> tuple[object, ...]:
        start = None if self.hop is None else self.start
        return self.name, self.hop, start, dict(self.attributes), self.scaling, self.total_samples

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Series)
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
