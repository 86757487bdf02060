"""Content rules for Visual descriptors: the counts that their attributes promise."""

from mpeg7audio.document.dialects.shapes import dim_of
from mpeg7audio.document.tree import (
    Document,
    Element,
    children,
    count_in,
    find,
    find_all,
    name_of,
    type_name,
)

_RULE = "visual-count"
# The bins for each colorQuant. The other values are forbidden or reserved.
_STRUCTURE_BINS = {1: 32, 2: 64, 3: 128, 4: 256}
_COEFFICIENT_COUNTS = (16, 32, 64, 128, 256)
# The descriptors spell the same models in several ways.
_MODEL_PARAMETERS = {
    **dict.fromkeys(("translational", "translation"), 2),
    **dict.fromkeys(("rotationOrScaling", "rotationAndScaling"), 4),
    "affine": 6,
    "perspective": 8,
    **dict.fromkeys(("quadratic", "parabolic"), 12),
}


def check_visual(document: Document) -> None:
    """Run every rule of this module. Each starts from a child that only its descriptor has."""
    rules = {
        "Coeff": scalable_color,
        "Values": color_structure,
        "SpatialCoherency": dominant_color,
        "ColorSpace": color_space,
        "Spectrum": shape_spectrum,
        "Parameters": motion_parameters,
        "ParameterTrajectory": trajectory_parameters,
        "KeyTimePoint": key_values,
        "GridLayoutDescriptors": grid_cells,
        "Coords": polygon,
    }
    for element in document.find_all(*rules):
        if element.getparent() is not None:
            rules[name_of(element)](document, element)


def scalable_color(document: Document, coefficients: Element) -> None:
    """Coeff holds numOfCoeff values."""
    stated = count_in(coefficients.getparent().get("numOfCoeff"))
    found = document.numbers(coefficients).count
    if stated in _COEFFICIENT_COUNTS and found != stated:
        message = f"Coeff holds {found} values, but numOfCoeff is {stated}"
        document.fault(coefficients, _RULE, message)


def color_structure(document: Document, values: Element) -> None:
    """Values has the bins that colorQuant stands for."""
    descriptor = values.getparent()
    code, found = count_in(descriptor.get("colorQuant")), document.numbers(values).count
    if code is None:
        return
    if code not in _STRUCTURE_BINS:
        message = f"colorQuant is {code}; only 1 to 4 have a meaning, for 32 to 256 bins"
        document.fault(descriptor, "value-range", message, attribute="colorQuant")
    elif found != _STRUCTURE_BINS[code]:
        message = (
            f"Values holds {found} values, but colorQuant={code} means {_STRUCTURE_BINS[code]}"
        )
        document.fault(values, _RULE, message)


def dominant_color(document: Document, coherency: Element) -> None:
    """The colours' shares fit in the picture, and each index in its component's bins."""
    descriptor = coherency.getparent()
    shares = [document.numbers(each).high for each in find_all(descriptor, "Value/Percentage")]
    # A share is in 31sts, and each may have been rounded up.
    if sum(shares) > 31 + len(shares):
        message = f"the Percentage values add up to {sum(shares):g}, but the whole picture is 31"
        document.fault(descriptor, "value-range", message)
    bins = [
        document.numbers(each).high for each in find_all(descriptor, "ColorQuantization/NumOfBins")
    ]
    for index in find_all(descriptor, "Value/Index") if len(bins) == 3 else ():
        values = document.numbers(index).values
        assert values is not None
        for value, count in zip(values[:3], bins, strict=False):
            if value >= count > 0:
                message = f"Index holds {value:g}, but its component has only {count:g} bins"
                document.fault(index, "value-range", message)
                break


def color_space(document: Document, space: Element) -> None:
    """A space that is a transform of RGB gives its matrix."""
    if space.get("type") == "LinearMatrix" and find(space, "ColorTransMat") is None:
        message = 'a ColorSpace of type="LinearMatrix" needs the 9 values of ColorTransMat'
        document.fault(space, _RULE, message)


def shape_spectrum(document: Document, spectrum: Element) -> None:
    """Each value of a 3D shape fits in bitsPerBin bits."""
    descriptor = spectrum.getparent()
    bits = count_in(descriptor.get("bitsPerBin"))
    if not bits or bits > 12:
        return
    for part in children(descriptor, "Spectrum", "PlanarSurfaces", "SingularSurfaces"):
        if (highest := document.numbers(part).high) >= 2**bits:
            message = f"{name_of(part)} holds {highest:g}, which needs over bitsPerBin={bits} bits"
            document.fault(part, "value-range", message)


def motion_parameters(document: Document, parameters: Element) -> None:
    """ParametricMotion has as many parameters as its model."""
    _model_count(document, parameters, document.numbers(parameters).count, "values")


def trajectory_parameters(document: Document, trajectory: Element) -> None:
    """A trajectory has a function for each parameter of its model."""
    for parameters in children(trajectory, "Params"):
        found = len(children(parameters, "InterpolationFunctions"))
        _model_count(document, parameters, found, "InterpolationFunctions")


def _model_count(document: Document, holder: Element, found: int, things: str) -> None:
    model = holder.getparent().get("motionModel")
    needed = _MODEL_PARAMETERS.get(model, found)
    if found != needed:
        message = (
            f'{name_of(holder)} holds {found} {things}, but motionModel="{model}" has {needed}'
        )
        document.fault(holder, _RULE, message)


def key_values(document: Document, times: Element) -> None:
    """Each function has a value for each key time."""
    needed = len(children(times))
    for function in children(times.getparent(), "InterpolationFunctions"):
        if (found := len(children(function, "KeyValue"))) != needed:
            message = f"there are {found} KeyValue elements, but KeyTimePoint has {needed} times"
            document.fault(function, _RULE, message)


def grid_cells(document: Document, grid: Element) -> None:
    """A grid has a descriptor in each cell, or in each that its mask marks."""
    columns, rows = (count_in(grid.get(name)) for name in ("numOfPartX", "numOfPartY"))
    if columns is None or rows is None:
        return
    descriptors, mask = children(grid, "Descriptor"), grid.get("descriptorMask")
    needed, source = columns * rows, f"a grid of {columns} by {rows} has {columns * rows} cells"
    if mask and len(mask) != needed:
        message = f"descriptorMask has {len(mask)} digits, but {source}"
        document.fault(grid, _RULE, message, attribute="descriptorMask")
        return
    if mask:
        needed, source = mask.count("1"), f"descriptorMask marks {mask.count('1')} cells"
    # Several kinds of descriptor may share a grid, each with all of its cells.
    if len(descriptors) != needed * len(set(map(type_name, descriptors))):
        message = f"there are {len(descriptors)} Descriptor elements, but {source}"
        document.fault(grid, _RULE, message)


def polygon(document: Document, coordinates: Element) -> None:
    """Every corner has as many coordinates as the others: two, or three."""
    count = document.numbers(coordinates).count
    if len(dim_of(coordinates)) == 1 and count % 2 and count % 3:
        message = f"Coords holds {count} values, which make neither pairs nor triples"
        document.fault(coordinates, _RULE, message)
