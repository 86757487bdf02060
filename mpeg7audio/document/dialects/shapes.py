"""The shape of a series, worked out from its data and compared with what it declares.

Where the data settles a wrong count, the attribute is corrected. The reader, the validator and
repair all use these rules.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from mpeg7audio.description.bands import HI_EDGE, LO_EDGE, RESOLUTIONS
from mpeg7audio.description.kinds import Kind
from mpeg7audio.description.series import Scaling
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.dialects.losses import DEFAULT_HOP as DEFAULT_HOP
from mpeg7audio.document.dialects.losses import lacks_rows
from mpeg7audio.document.tree import (
    ABSURD_COUNT,
    FIELD_TAGS,
    Document,
    Element,
    children,
    count_in,
    field_axes,
    name_of,
    namespace_of,
    number_in,
    quoted,
)

# A longer mpeg7:dim counts as one that cannot be read.
_MOST_AXES = 100_000
IMPOSSIBLE_EDGES = "loEdge must be a frequency above zero, and hiEdge a higher one"


@dataclass(frozen=True, slots=True)
class Shape:
    """A series of `rows` elements, each `width` numbers wide, that summarises `samples`."""

    rows: int
    width: int
    samples: int
    scaling: tuple[Scaling, ...] = ()
    # The data runs down the columns.
    transposed: bool = False
    # A basis may be one of several, each for a block of time.
    blocks: int = 1
    # Rows have been lost, so the others may not be at their true times.
    incomplete: bool = False


def dim_of(element: Element) -> list[int]:
    """An element's mpeg7:dim, or an empty list if it has none that can be read."""
    text = next((text for name, text in element.items() if name.endswith("}dim")), "")
    lengths = [count_in(word) or 0 for word in text.split(maxsplit=_MOST_AXES)]
    return lengths if all(lengths) else []


def size_of(dim: list[int]) -> int:
    """How many values a shape needs."""
    return reduce(lambda size, length: min(size * length, ABSURD_COUNT), dim, 1)


def fields_of(series: Element) -> list[Element]:
    """The elements of a series that hold numbers."""
    return children(series, *FIELD_TAGS)


def edges_of(descriptor: Element, kind: Kind) -> tuple[float, float] | None:
    """loEdge and hiEdge with the schema's defaults, if they are in a possible order."""
    low = number_in(descriptor, "loEdge", 250 if kind.bands == "flatness" else LO_EDGE)
    high = number_in(descriptor, "hiEdge", HI_EDGE)
    return (low, high) if low and high and 1e-30 < low < high < 1e30 else None


def resolution_of(descriptor: Element, kind: Kind) -> float | None:
    """The width of a band in octaves, if the descriptor states a legal one."""
    text = "1/4" if kind.bands == "flatness" else descriptor.get("octaveResolution")
    return next((float(each) for each in RESOLUTIONS if str(each) == text), None)


def band_count(descriptor: Element, kind: Kind, resolution: float | None = None) -> int | None:
    """How many values a frame should have, if the attributes say."""
    edges, resolution = edges_of(descriptor, kind), resolution or resolution_of(descriptor, kind)
    if not (kind.bands and edges and resolution):
        return None
    low, high = edges
    outer_bands = 2 if kind.bands == "envelope" else 0
    return round(math.log2(high / low) / resolution) + outer_bands


def check_bands(document: Document, descriptor: Element, kind: Kind, found: int) -> bool:
    """Whether `found` values a frame fit the edges. They may settle a missing resolution."""
    if not kind.bands:
        return True
    edges = edges_of(descriptor, kind)
    if not edges:
        return False
    expected = band_count(descriptor, kind)
    if expected is None:
        return _settle_resolution(document, descriptor, kind, found)
    if found == expected:
        return True
    message = (
        f"the data has {found} bands, but {edges[0]:g} to {edges[1]:g} Hz at "
        f"{descriptor.get('octaveResolution', '1/4')} octave gives {expected}"
    )
    if kind.bands == "envelope":
        message += ", with one below and one above"
        if found < expected:
            message = Habit.MOVED_EDGES.noted(message)
    document.fault(descriptor, "band-count", message)
    return False


def _settle_resolution(document: Document, descriptor: Element, kind: Kind, found: int) -> bool:
    fitting = [each for each in RESOLUTIONS if band_count(descriptor, kind, float(each)) == found]
    stated = descriptor.get("octaveResolution")
    change = f'set octaveResolution="{fitting[0]}"' if len(fitting) == 1 else None
    settled = f"; {found} bands between these edges make it {fitting[0]}" if change else ""
    if stated is None:
        message = f"octaveResolution is missing and has no default{settled}"
        document.fault(descriptor, "missing-resolution", message, change)
    elif change:
        message = f"octaveResolution cannot be {quoted(stated)}{settled}"
        if stated == "1/0":
            message = Habit.ZERO_RESOLUTION.noted(message)
        document.fault(descriptor, "invalid-resolution", message, change, "octaveResolution")
    if change:
        descriptor.set("octaveResolution", str(fitting[0]))
    return bool(change)


def check_dim(document: Document, matrix: Element, meant: list[int] | None = None) -> bool:
    """Whether mpeg7:dim fits the count of values, or could be corrected to `meant`."""
    dim, count = dim_of(matrix), document.numbers(matrix).count
    name, text = f"{{{namespace_of(matrix)}}}dim", " ".join(map(str, meant or []))
    change = f'set mpeg7:dim="{text}"' if meant else None
    if dim and size_of(dim) != count:
        held = "1 value" if count == 1 else f"{count} values"
        stated = quoted(" ".join(map(str, dim)))
        message = f"{name_of(matrix)} holds {held}, but mpeg7:dim={stated} needs {size_of(dim)}"
        if size_of(dim) == ABSURD_COUNT:
            message += " or more"
        document.fault(matrix, "matrix-size", message, change)
    elif meant and name not in matrix.attrib:
        message = f'{name_of(matrix)} needs the attribute mpeg7:dim; its data makes it "{text}"'
        document.fault(matrix, "missing-dim", message, change)
    else:
        return True
    if meant:
        matrix.set(name, text)
    return bool(meant)


def series_shape(document: Document, series: Element, kind: Kind | None) -> Shape | None:
    """The shape of a series. None if it has no data, or a fault leaves the shape open."""
    fields = fields_of(series)
    if not fields:
        return None
    if kind and kind.shape == "matrix" and field_axes(fields[0]) == 1:
        return _basis_shape(document, series, fields[0], kind)
    bands = band_count(series.getparent(), kind) if kind else None
    width, transposed = _width(document, series, fields, bands)
    rows = _equal_rows(document, fields, width)
    if width and rows and not transposed:
        dims = [dim_of(field) for field in fields if field_axes(field)]
        if lacks_rows(document, series, dims, rows=rows, width=width):
            return _shape_of_rest(series, rows, width)
    _check_fields(document, series, fields, rows=rows, width=width)
    if not width or not rows:
        return None
    if name_of(series) == "SeriesOfVector" and not transposed:
        found = f"the data has {width} values in each vector"
        correct_count(
            document, series, "vectorSize", width, rule="vector-size", found=found, default="1"
        )
    scaling = _scaling(document, series, rows)
    if scaling is None:
        return None
    samples = _samples(document, series, kind, rows=rows, width=width, scaling=scaling)
    return Shape(rows, width, samples, scaling=scaling, transposed=transposed)


def correct_count(
    document: Document,
    element: Element,
    name: str,
    value: int,
    *,
    rule: str,
    found: str,
    default: str | None = None,
) -> None:
    """Set a count to the `value` that was `found` in the data, if it says otherwise."""
    stated = count_in(element.get(name, default))
    # A count that is missing, zero or no number at all is for the schema to report.
    if stated and stated != value:
        says = f"is {stated}" if name in element.attrib else f"is missing, so it counts as {stated}"
        document.fault(element, rule, f"{name} {says}, but {found}", f'set {name}="{value}"')
        element.set(name, str(value))


def _width(
    document: Document, series: Element, fields: list[Element], bands: int | None
) -> tuple[int | None, bool]:
    """The width that most of the evidence supports, and whether the data is transposed."""
    stated = count_in(series.get("vectorSize"))
    matrix = next((field for field in fields if field_axes(field)), None)
    if matrix is None:
        if stated and name_of(series) == "SeriesOfVector":
            return stated, False
        return 1, False
    dim, count = dim_of(matrix), document.numbers(matrix).count
    last = dim[-1] if len(dim) > 1 else None
    if last and size_of(dim) == count:
        fits_first_axis = len(dim) == 2 and dim[0] == stated and bands in (None, stated)
        if fits_first_axis and stated != last:
            message = (
                f'vectorSize is {stated}, but mpeg7:dim="{dim[0]} {last}" has vectors of {last}; '
                "the matrix should have one vector in each row, and seems to be transposed"
            )
            document.fault(matrix, "vector-size", message)
            return stated, True
        return last, False
    if len(dim) == 1 and dim[0] == count == bands:
        return bands, False
    return _agreed([each for each in (last, stated, bands) if each]), False


def _agreed(widths: list[int]) -> int | None:
    """The width that is the only one given, or is given twice. With none given, it is 1."""
    if not widths:
        return 1
    if len(widths) == 1:
        return widths[0]
    return next((width for width in widths if widths.count(width) > 1), None)


def _equal_rows(document: Document, fields: list[Element], width: int | None) -> int | None:
    """The number of elements, if every field has the same."""
    sizes = {
        divmod(document.numbers(field).count, (width or 1) ** field_axes(field)) for field in fields
    }
    rows, left_over = sizes.pop()
    return rows if width and rows and not sizes and not left_over else None


def _check_fields(
    document: Document,
    series: Element,
    fields: list[Element],
    *,
    rows: int | None,
    width: int | None,
) -> None:
    fitting = []
    for field in fields:
        if axes := field_axes(field):
            meant = [rows] + [width] * axes if rows and width else None
            fitting.append(check_dim(document, field, meant))
    if not rows and all(fitting):
        counts = ", ".join(f"{name_of(f)} {document.numbers(f).count}" for f in fields)
        items = f"vectors of {width}" if fitting else "values"
        message = (
            f"each field needs the same number of {items}, at least one; the counts are {counts}"
        )
        document.fault(series, "field-size", message)


def _runs(series: Element) -> tuple[Scaling, ...]:
    return tuple(
        Scaling(count_in(run.get("ratio")) or 0, count_in(run.get("numOfElements")) or 0)
        for run in children(series, "Scaling")
    )


def _shape_of_rest(series: Element, rows: int, width: int) -> Shape | None:
    """The shape of what is left of a series. With several runs, nothing says which lost rows."""
    runs = _runs(series)
    if not runs:
        return Shape(rows, width, rows, incomplete=True)
    if len(runs) > 1 or not runs[0].ratio:
        return None
    scaling = (Scaling(runs[0].ratio, rows),)
    return Shape(rows, width, rows * runs[0].ratio, scaling, incomplete=True)


def _scaling(document: Document, series: Element, rows: int) -> tuple[Scaling, ...] | None:
    elements = children(series, "Scaling")
    runs = _runs(series)
    if not all(run.ratio and run.elements for run in runs):
        return None
    stated = sum(run.elements for run in runs)
    if not runs or stated == rows:
        return runs
    found = f"the data has {rows}"
    total = count_in(series.get("totalNumOfSamples")) or 0
    if len(runs) == 1 and math.ceil(Fraction(total, runs[0].ratio)) == rows:
        correct_count(
            document, elements[0], "numOfElements", rows, rule="scaling-count", found=found
        )
        return (Scaling(runs[0].ratio, rows),)
    document.fault(elements[0], "scaling-count", f"Scaling declares {stated} elements, but {found}")
    return None


def _samples(
    document: Document,
    series: Element,
    kind: Kind | None,
    *,
    rows: int,
    width: int,
    scaling: tuple[Scaling, ...],
) -> int:
    """The count of samples before scaling. The last element may summarise fewer than the rest."""
    runs = scaling or (Scaling(1, rows),)
    most = sum(run.ratio * run.elements for run in runs)
    least = most - runs[-1].ratio + 1
    stated = count_in(series.get("totalNumOfSamples"))
    if not stated or least <= stated <= most:
        return stated or most
    counts_numbers = width > 1 and stated == rows * width
    # A signature has only whole runs.
    settled = least == most or (counts_numbers and kind and kind.name == "signature")
    if settled:
        found = f"the data {'summarises' if scaling else 'has'} {most}"
    else:
        found = f"Scaling covers {least} to {most}"
    if counts_numbers:
        found = Habit.COUNTS_NUMBERS.noted(found)
    if settled:
        correct_count(document, series, "totalNumOfSamples", most, rule="sample-count", found=found)
    else:
        document.fault(series, "sample-count", f"totalNumOfSamples is {stated}, but {found}")
    return most


def _basis_shape(document: Document, series: Element, raw: Element, kind: Kind) -> Shape | None:
    """Bands by functions. Producers store a basis either way round, and count it in many ways."""
    if not check_dim(document, raw):
        return None
    count, size = document.numbers(raw).count, count_in(series.get("vectorSize"))
    dim = dim_of(raw)
    if len(dim) < 2:
        if not count or count % (size or 1):
            return None
        dim = [count // (size or 1), size or 1]
    rows, width = dim[-2:]
    bands = band_count(series.getparent(), kind)
    transposed = rows != bands and (width == bands or width > rows)
    if size not in (None, rows, width, rows * width):
        found = f"the basis is {rows} by {width}"
        correct_count(document, series, "vectorSize", width, rule="vector-size", found=found)
    blocks = count // (rows * width)
    total = count_in(series.get("totalNumOfSamples"))
    if total not in (1, blocks, rows, width, blocks * rows):
        found = f"the basis has {blocks * rows} rows"
        if total == count:
            found = Habit.COUNTS_NUMBERS.noted(found)
        correct_count(
            document, series, "totalNumOfSamples", blocks * rows, rule="sample-count", found=found
        )
    if transposed:
        rows, width = width, rows
    return Shape(rows, width, samples=rows, transposed=transposed, blocks=blocks)
