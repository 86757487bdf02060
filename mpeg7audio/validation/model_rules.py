"""Content rules for sound models, their results, and other matrices that are not in a series."""

import math
import re
from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.dialects.shapes import check_dim, correct_count, dim_of, size_of
from mpeg7audio.document.tree import (
    SERIES_TAGS,
    Document,
    Element,
    children,
    count_in,
    find,
    find_all,
    name_of,
    text_at,
    text_of,
    type_name,
)
from mpeg7audio.validation.matrices import covariance_problem
from mpeg7audio.validation.series_rules import Measured, non_finite

_DECIMALS = re.compile(r"\.([0-9]+)")
# What a sum in single precision may miss by, and the most that any rounding excuses.
_SINGLE_PRECISION = 1e-5
_WIDEST_TOLERANCE = 0.05


def check_models(document: Document, measured: list[Measured]) -> None:
    """Run every rule of this module."""
    functions = {
        each.series.getparent().getparent(): each.shape.width
        for each in measured
        if name_of(each.series.getparent()) == "SpectrumBasis"
    }
    for model in document.root.xpath("//*[@numOfStates]"):
        state_count(document, model)
        observation_size(document, model, functions.get(model))
    for matrix in document.root.xpath("//*[@*[local-name()='dim' and namespace-uri()]]"):
        # A diagonal matrix stores only its diagonal.
        in_series = matrix.getparent() is None or name_of(matrix.getparent()) in SERIES_TAGS
        if not in_series and "Diagonal" not in type_name(matrix):
            check_dim(document, matrix, _settled_dim(document, matrix))
            non_finite(document, matrix)
    for matrix in document.find_all("Initial", "Transitions"):
        state_probabilities(document, matrix)
    for matrix in document.find_all("CovarianceInverse"):
        inverse_covariance(document, matrix)
    for element in document.find_all("Variance", "Determinant"):
        negative_spread(document, element)
    for parent in dict.fromkeys(e.getparent() for e in document.find_all("RelativeFrequency")):
        shares(document, parent, "RelativeFrequency")
    for parent in dict.fromkeys(e.getparent() for e in document.find_all("GaussianDistribution")):
        shares(document, parent, "Weight")
    for each in measured:
        if each.kind and each.kind.name == "state_path":
            state_path(document, each.series)


def _count(document: Document, parent: Element, name: str) -> int | None:
    element = find(parent, name)
    return None if element is None else document.numbers(element).count


def _settled_dim(document: Document, matrix: Element) -> list[int] | None:
    """The shape that a model's other parts leave no doubt about."""
    name, parent, count = name_of(matrix), matrix.getparent(), document.numbers(matrix).count
    if name in ("Initial", "Transitions"):
        size = len(children(parent, "State"))
    elif name in ("Mean", "CovarianceInverse"):
        size = _count(document, parent, "Mean") or 0
        if _count(document, parent, "CovarianceInverse") != size**2:
            return None
    else:
        return None
    dim = [1 if name in ("Initial", "Mean") else size, size]
    return dim if count == size_of(dim) > 0 else None


def state_count(document: Document, model: Element) -> None:
    """numOfStates, the states, their probabilities and their distributions all agree."""
    states = len(children(model, "State"))
    emissions = len(children(model, "ObservationDistribution"))
    descriptors = len(children(model, "DescriptorModel"))
    problems = []
    for name, expected in (("Initial", states), ("Transitions", states**2)):
        count = _count(document, model, name)
        if count not in (None, expected):
            problems.append(f"{name} holds {count} values, not {expected}")
    if emissions not in (0, states, states * descriptors):
        problems.append(f"there are {emissions} ObservationDistribution elements")
    found = f"the model has {states} State {'element' if states == 1 else 'elements'}"
    if problems and states:
        document.fault(model, "state-count", f"{found}, but {' and '.join(problems)}")
    elif states:
        correct_count(document, model, "numOfStates", states, rule="state-count", found=found)


def observation_size(document: Document, model: Element, functions: int | None) -> None:
    """Every state's mean and covariance have one size, which the basis gives if there is one."""
    # In a discrete model, each state may have its own number of symbols.
    single = len(children(model, "DescriptorModel")) <= 1 and not children(model, "Observation")
    expected = None if functions is None else functions + 1
    source = f"a basis of {functions} functions gives {expected}, with the norm"
    for mean in find_all(model, "ObservationDistribution//Mean"):
        size, gaussian = document.numbers(mean).count, mean.getparent()
        if expected is None:
            expected, source = size, f"the first state's has {size}"
        square = _count(document, gaussian, "CovarianceInverse")
        if square not in (None, size**2):
            message = f"Mean has {size} values, so CovarianceInverse needs {size**2}, not {square}"
            document.fault(gaussian, "model-size", message)
        elif single and size != expected:
            rule = "model-size" if functions is None else "basis-projection"
            document.fault(mean, rule, f"Mean has {size} values, but {source}")
        elif size and "dim" in gaussian.attrib:
            found = f"Mean has {size} values"
            correct_count(document, gaussian, "dim", size, rule="model-size", found=found)


def _values(document: Document, element: Element) -> Array:
    numbers = document.numbers(element)
    return np.empty(0) if numbers.values is None or numbers.unreadable else numbers.values


def _tolerance(elements: Sequence[Element], terms: int) -> float:
    """How far a sum can be from 1 by rounding, given the decimals that its terms have."""
    printed = {len(found[1]) for each in elements for found in _DECIMALS.finditer(text_of(each))}
    # A term such as 0.5 is exact, and does not mean that there was room for one decimal only.
    decimals = min(max([2, *printed]), 9)
    half_a_digit = 0.5 * 10.0**-decimals
    return min(terms * half_a_digit + _SINGLE_PRECISION, _WIDEST_TOLERANCE)


def state_probabilities(document: Document, matrix: Element) -> None:
    """Initial sums to 1, and so does each row of Transitions."""
    values, name = _values(document, matrix), name_of(matrix)
    width = len(values) if name == "Initial" else math.isqrt(len(values))
    dim = dim_of(matrix)
    if not width or len(values) not in (width, width**2) or not np.isfinite(values).all():
        return
    if name == "Transitions" and len(dim) > 1 and size_of(dim) == len(values) and dim[-1] != width:
        message = f"Transitions must be square, not {' by '.join(map(str, dim))}"
        document.fault(matrix, "state-count", message)
        return
    with np.errstate(all="ignore"):
        sums = values.reshape(-1, width).sum(axis=1)
    wrong = np.flatnonzero(np.abs(sums - 1) > _tolerance([matrix], width))
    if len(wrong):
        subject = name if name == "Initial" else f"row {wrong[0] + 1} of {name}"
        message = f"{subject} sums to {sums[wrong[0]]:.6g}, not 1"
        if len(wrong) > 1:
            message += f", and {len(wrong) - 1} more rows are wrong"
        document.fault(matrix, "probability-sum", message)


def shares(document: Document, parent: Element, name: str) -> None:
    """A histogram's frequencies, or a mixture's weights, sum to 1."""
    elements = children(parent, name)
    values = [value for each in elements for value in _values(document, each)[:1].tolist()]
    total = sum(values)
    if values and not abs(total - 1) <= _tolerance(elements, len(values)):
        message = f"{name} sums to {total:.6g}, not 1"
        if abs(math.hypot(*values) - 1) < 0.01:
            message = Habit.UNIT_LENGTH.noted(message)
        document.fault(parent, "probability-sum", message)


def inverse_covariance(document: Document, matrix: Element) -> None:
    """A Gaussian needs a symmetric, positive definite matrix."""
    values = _values(document, matrix)
    size = math.isqrt(len(values))
    if size**2 != len(values):
        if find(matrix, "../Mean") is None:
            message = f"CovarianceInverse must be square, but holds {len(values)} values"
            document.fault(matrix, "covariance", message)
    elif size and (problem := covariance_problem(values.reshape(1, size, size), definite=True)):
        document.fault(matrix, "covariance", f"CovarianceInverse {problem}")


def negative_spread(document: Document, element: Element) -> None:
    """A distribution's variances and its determinant are not negative."""
    numbers, dim = document.numbers(element), dim_of(element)
    is_vector = len(dim) < 2 or 1 in dim
    if name_of(element.getparent()) not in SERIES_TAGS and is_vector and numbers.low < 0:
        message = f"{name_of(element)} holds {numbers.low:g}, but cannot be under 0"
        document.fault(element, "value-range", message)


def state_path(document: Document, series: Element) -> None:
    """A path visits only states that its model has, if the model is in the same document."""
    raw = find(series, "Raw")
    reference = text_at(series, "../../SoundModelRef") or ""
    model = document.by_id.get(reference[1:]) if reference.startswith("#") else None
    states = None if model is None else count_in(model.get("numOfStates"))
    if raw is not None and states and (highest := document.numbers(raw).high) > states:
        message = f"the path visits state {highest:g}, but the model {reference} has {states}"
        document.fault(raw, "state-count", message)
