"""Sound models to and from XML."""

import math
from collections.abc import Callable

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.kinds import KINDS
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel, Observed, SoundModel
from mpeg7audio.description.times import format_duration, parse_duration
from mpeg7audio.document.names import EXTENSION_NAMESPACES
from mpeg7audio.document.numbers import parse_numbers
from mpeg7audio.document.tree import Element, type_name
from mpeg7audio.document.writing.descriptors import write_series
from mpeg7audio.document.writing.draft import EXTENSION_PREFIX, Draft, add

MetadataReader = Callable[[Element | None], tuple[str | None, dict[str, str], tuple[str, ...]]]

_OBSERVABLE = {kind.xml_type: name for name, kind in KINDS.items() if not kind.element}


def write_model(draft: Draft, model: ClassificationModel) -> Element:
    """Append a model description, and return its empty header for the settings and notes."""
    description = add(draft.root, "Description", xsi_type="ModelDescriptionType")
    extended = f"{EXTENSION_PREFIX}:Extended" if model.parameters else ""
    element = add(description, "Model", xsi_type=f"{extended}SoundClassificationModelType")
    header = add(element, "Header", xsi_type="DescriptionMetadataType")
    for each in model.classes:
        _write_class(draft, element, each)
    for name, values in model.parameters.items():
        matrix = draft.numbers(element, "Parameter", np.atleast_2d(values).astype(np.float64))
        _as_extension(draft, matrix).set("name", name)
    return header


def _as_extension(draft: Draft, element: Element) -> Element:
    element.tag = element.tag.replace(draft.namespace, EXTENSION_NAMESPACES[draft.edition])
    return element


def _write_class(draft: Draft, parent: Element, model: SoundModel) -> None:
    # The standard lets a model have a label only together with a basis.
    subtype = f"{EXTENSION_PREFIX}:LabelledSoundModelType" if model.basis is None else None
    attributes = {"id": model.id, "numOfStates": model.states}
    element = add(parent, "SoundModel", None, attributes, xsi_type=subtype)
    if model.initial is not None:
        draft.numbers(element, "Initial", model.initial[np.newaxis])
    draft.numbers(element, "Transitions", model.transitions)
    for number, state_id in enumerate(model.state_ids or [None] * model.states, 1):
        add(add(element, "State", None, {"id": state_id}), "Label/Name", f"State {number}")
    size = None if model.means is None else model.means.shape[1]
    _write_observed(add(element, "DescriptorModel"), model.observed, size)
    for state in range(model.states):
        gaussian = add(
            element,
            "ObservationDistribution",
            None,
            {"dim": size},
            xsi_type="GaussianDistributionType",
        )
        if model.means is not None:
            draft.numbers(gaussian, "Mean", model.means[state, np.newaxis])
        # The optional Determinant is left out: with many bands it is too small for a double.
        if model.precisions is not None:
            draft.numbers(gaussian, "CovarianceInverse", model.precisions[state])
    if model.basis is None:
        _as_extension(draft, add(element, "Label", model.label))
    else:
        add(element, "SoundClassLabel/Name", model.label)
        write_series(draft, add(element, "SpectrumBasis"), model.basis)


def _write_observed(element: Element, observed: Observed, size: int | None) -> None:
    kind = KINDS[observed.kind]
    xsi_type = f"{EXTENSION_PREFIX}:" * kind.extension + kind.xml_type
    descriptor = add(element, "Descriptor", None, observed.attributes, xsi_type=xsi_type)
    # The series has no data, but the schema allows no count of zero.
    series = {"hopSize": format_duration(observed.hop), "totalNumOfSamples": 1, "vectorSize": size}
    add(descriptor, "SeriesOfVector", None, series)
    add(element, "Field", "SeriesOfVector")


def read_models(root: Element, read_metadata: MetadataReader) -> tuple[ClassificationModel, ...]:
    """Every classification model, and then any single sound models as one more.

    Raises ValueError for numbers that contradict each other. Missing parts are not an error.
    """
    models, singles = [], []
    for element in root.iterfind("{*}*"):
        for model in element.findall("{*}Model") or [element]:
            if type_name(model).endswith("SoundModelType"):
                singles.append(model)
            elif classes := model.findall("{*}SoundModel"):
                _, settings, notes = read_metadata(model.find("{*}Header"))
                parameters = {p.get("name"): _matrix(p) for p in model.iterfind("{*}Parameter")}
                models.append(ClassificationModel(_classes(classes), settings, notes, parameters))
    return (*models, *([ClassificationModel(_classes(singles))] if singles else []))


def _classes(elements: list[Element]) -> tuple[SoundModel, ...]:
    return tuple(_read_class(element, number) for number, element in enumerate(elements, 1))


def _fault(element: Element, cause: str) -> ValueError:
    return ValueError(f"line {element.sourceline}: {element.tag.rpartition('}')[2]} {cause}")


def _matrix(element: Element, *shape: int) -> Array:
    """An element's numbers, in `shape` or else in the shape that it declares."""
    try:
        values = parse_numbers(element.text or "", np.float64)
        declared = (text for name, text in element.attrib.items() if name.endswith("dim"))
        shape = shape or tuple(map(int, next(declared, "").split())) or values.shape
    except ValueError as error:
        raise _fault(element, f"is not a list of numbers: {error}") from error
    if len(values) != math.prod(shape) or not len(values):
        raise _fault(element, f"holds {len(values)} values, not {' by '.join(map(str, shape))}")
    return values.reshape(shape)


def _read_class(element: Element, number: int) -> SoundModel:
    gaussians = element.findall("{*}ObservationDistribution")
    state_elements = element.findall("{*}State")
    states = len(state_elements) or len(gaussians)
    initial, transitions = element.find("{*}Initial"), element.find("{*}Transitions")
    if transitions is None:
        raise _fault(element, "has no Transitions")
    if len(gaussians) not in (0, states):
        raise _fault(element, f"has {states} states but {len(gaussians)} ObservationDistributions")
    means = precisions = None
    mean_elements = element.findall("{*}ObservationDistribution/{*}Mean")
    if len(mean_elements) == states > 0:
        size = _matrix(mean_elements[0]).size
        means = np.array([_matrix(mean, size) for mean in mean_elements])
        found = [each for state in gaussians if (each := _precision(state, size)) is not None]
        precisions = np.array(found) if len(found) == states else None
    return SoundModel(
        _label(element) or element.get("id") or f"model {number}",
        None if initial is None else _matrix(initial, states),
        _matrix(transitions, states, states),
        means,
        precisions,
        _observed(element),
        _basis(element.find("{*}SpectrumBasis"), None if means is None else means.shape[1] - 1),
        element.get("id"),
        tuple(state.get("id") for state in state_elements),
    )


def _precision(gaussian: Element, size: int) -> Array | None:
    if type_name(gaussian) != "GaussianDistributionType":
        return None
    if (inverse := gaussian.find("{*}CovarianceInverse")) is not None:
        return _matrix(inverse, size, size)
    if (variance := gaussian.find("{*}Variance")) is not None:
        with np.errstate(divide="ignore"):
            return np.diag(1 / _matrix(variance, size))
    return None


def _label(element: Element) -> str | None:
    names = element.findall("{*}SoundClassLabel//{*}Name") + element.findall("{*}Label")
    terms = element.findall("{*}SoundClassLabel") + element.findall("{*}SoundClassLabel//{*}Term")
    texts = [(name.text or "").strip() for name in names]
    return next(filter(None, texts + [t.get("termID") or t.get("href") for t in terms]), None)


def _attributes(element: Element) -> dict[str, str | float]:
    """Those without a namespace, as numbers where they are one."""

    def value(name: str, text: str) -> str | float:
        try:
            return text if name == "octaveResolution" else float(text)
        except ValueError:
            return text

    return {name: value(name, text) for name, text in element.attrib.items() if name[0] != "{"}


def _observed(element: Element) -> Observed:
    descriptor = element.find("{*}DescriptorModel/{*}Descriptor")
    if descriptor is None:
        return Observed()
    if type_name(descriptor) not in _OBSERVABLE:
        raise _fault(descriptor, f"has the type {type_name(descriptor)!r}, which is not known")
    # Other producers state the hop on the basis, if at all.
    series = [*descriptor, *element.iterfind("{*}SpectrumBasis/{*}SeriesOfVector")]
    hop = next(filter(None, (each.get("hopSize") for each in series)), None)
    return Observed(
        _OBSERVABLE[type_name(descriptor)],
        parse_duration(hop) if hop else Observed.hop,
        _attributes(descriptor),
    )


def _basis(element: Element | None, functions: int | None) -> Series | None:
    """Bands by functions, whichever way round they are stored."""
    raw = None if element is None else element.find("{*}SeriesOfVector/{*}Raw")
    if element is None or raw is None:
        return None
    values = _matrix(raw).astype(np.float32)
    if values.ndim > 2 and math.prod(values.shape[:-2]) > 1:
        raise _fault(raw, "holds several bases, where a model has one")
    values = np.atleast_2d(values).reshape(-1, values.shape[-1])
    rows, columns = values.shape
    if columns != functions and (rows == functions or rows < columns):
        values = values.T
    return Series("basis", {"raw": values}, None, _attributes(element))
