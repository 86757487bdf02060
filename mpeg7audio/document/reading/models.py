"""Sound models from XML."""

import math

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.kinds import KINDS
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel, Observed, SoundModel
from mpeg7audio.description.times import parse_duration
from mpeg7audio.document.numbers import parse_numbers
from mpeg7audio.document.reading.descriptors import read_attributes
from mpeg7audio.document.reading.metadata import read_metadata
from mpeg7audio.document.tree import (
    Element,
    children,
    find,
    find_all,
    name_of,
    text_of,
    type_name,
)

_OBSERVABLE = {kind.xml_type: name for name, kind in KINDS.items() if not kind.element}


def read_models(root: Element) -> dict[tuple[Element, ...], ClassificationModel]:
    """Every classification model, and then any single sound models as one more.

    Each is keyed by its element, or by those of the single models. Raises ValueError for numbers
    that contradict each other. Missing parts are not an error.
    """
    models: dict[tuple[Element, ...], ClassificationModel] = {}
    singles = []
    for element in children(root):
        for model in children(element, "Model") or [element]:
            if type_name(model).endswith("SoundModelType"):
                singles.append(model)
            elif classes := children(model, "SoundModel"):
                _, settings, notes = read_metadata(find(model, "Header"))
                parameters = {
                    each.get("name", ""): _matrix(each) for each in children(model, "Parameter")
                }
                models[(model,)] = ClassificationModel(
                    _classes(classes), settings, notes, parameters
                )
    if singles:
        models[tuple(singles)] = ClassificationModel(_classes(singles))
    return models


def _classes(elements: list[Element]) -> tuple[SoundModel, ...]:
    return tuple(_read_class(element, number) for number, element in enumerate(elements, 1))


def _fault(element: Element, cause: str) -> ValueError:
    return ValueError(f"line {element.sourceline}: {name_of(element)} {cause}")


def _matrix(element: Element, *shape: int) -> Array:
    """An element's numbers, in `shape` or else in the shape that it declares."""
    try:
        values = parse_numbers(text_of(element), np.float64)
        declared = (text for name, text in element.attrib.items() if name.endswith("dim"))
        shape = shape or tuple(map(int, next(declared, "").split())) or values.shape
    except ValueError as error:
        raise _fault(element, f"is not a list of numbers: {error}") from error
    if len(values) != math.prod(shape) or not len(values):
        raise _fault(element, f"holds {len(values)} values, not {' by '.join(map(str, shape))}")
    return values.reshape(shape)


def _read_class(element: Element, number: int) -> SoundModel:
    gaussians = find_all(element, "ObservationDistribution")
    state_elements = find_all(element, "State")
    states = len(state_elements) or len(gaussians)
    initial, transitions = find(element, "Initial"), find(element, "Transitions")
    if transitions is None:
        raise _fault(element, "has no Transitions")
    if len(gaussians) not in (0, states):
        raise _fault(element, f"has {states} states but {len(gaussians)} ObservationDistributions")
    means = precisions = None
    mean_elements = find_all(element, "ObservationDistribution/Mean")
    if len(mean_elements) == states > 0:
        size = _matrix(mean_elements[0]).size
        means = np.array([_matrix(mean, size) for mean in mean_elements])
        found = [each for state in gaussians if (each := _precision(state, size)) is not None]
        precisions = np.array(found) if len(found) == states else None
    return SoundModel(
        label=_label(element) or element.get("id") or f"model {number}",
        initial=None if initial is None else _matrix(initial, states),
        transitions=_matrix(transitions, states, states),
        means=means,
        precisions=precisions,
        observed=_observed(element),
        basis=_basis(find(element, "SpectrumBasis"), None if means is None else means.shape[1] - 1),
        id=element.get("id"),
        state_ids=tuple(state.get("id") for state in state_elements),
    )


def _precision(gaussian: Element, size: int) -> Array | None:
    if type_name(gaussian) != "GaussianDistributionType":
        return None
    if (inverse := find(gaussian, "CovarianceInverse")) is not None:
        return _matrix(inverse, size, size)
    if (variance := find(gaussian, "Variance")) is not None:
        with np.errstate(divide="ignore"):
            return np.diag(1 / _matrix(variance, size))
    return None


def _label(element: Element) -> str | None:
    names = find_all(element, "SoundClassLabel//Name") + find_all(element, "Label")
    terms = find_all(element, "SoundClassLabel") + find_all(element, "SoundClassLabel//Term")
    texts = [text_of(name).strip() for name in names]
    return next(filter(None, texts + [t.get("termID") or t.get("href") for t in terms]), None)


def _observed(element: Element) -> Observed:
    descriptor = find(element, "DescriptorModel/Descriptor")
    if descriptor is None:
        return Observed()
    if type_name(descriptor) not in _OBSERVABLE:
        raise _fault(descriptor, f"has the type {type_name(descriptor)!r}, which is not known")
    # Other producers state the hop on the basis, if at all.
    series = [*children(descriptor), *find_all(element, "SpectrumBasis/SeriesOfVector")]
    hop = next(filter(None, (each.get("hopSize") for each in series)), None)
    return Observed(
        _OBSERVABLE[type_name(descriptor)],
        parse_duration(hop) if hop else Observed.hop,
        read_attributes(descriptor),
    )


def _basis(element: Element | None, functions: int | None) -> Series | None:
    """Bands by functions, whichever way round they are stored."""
    raw = None if element is None else find(element, "SeriesOfVector/Raw")
    if element is None or raw is None:
        return None
    with np.errstate(over="ignore"):
        values = _matrix(raw).astype(np.float32)
    if values.ndim > 2 and math.prod(values.shape[:-2]) > 1:
        raise _fault(raw, "holds several bases, where a model has one")
    values = np.atleast_2d(values).reshape(-1, values.shape[-1])
    rows, columns = values.shape
    if columns != functions and (rows == functions or rows < columns):
        values = values.T
    return Series("basis", {"raw": values}, None, read_attributes(element))
