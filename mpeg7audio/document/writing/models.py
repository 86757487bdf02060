"""Sound models as XML. A model or a class that was read and has not changed stays as it is."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mpeg7audio.description.kinds import KINDS
from mpeg7audio.description.sound_model import ClassificationModel, Observed, SoundModel
from mpeg7audio.description.times import format_duration
from mpeg7audio.document.names import EXTENSION_NAMESPACES, EXTENSION_PREFIX
from mpeg7audio.document.reading.models import read_models
from mpeg7audio.document.tree import Element, children, find
from mpeg7audio.document.writing.descriptors import write_series, xml_type
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import add, arrange, prune, put_list, remove
from mpeg7audio.document.writing.metadata import add_instrument, write_metadata


def write_models(draft: Draft, models: Sequence[ClassificationModel]) -> None:
    """Make the document hold these models."""
    try:
        unclaimed = read_models(draft.root)
    except ValueError:
        # The description never had them, so they stay as XML.
        unclaimed = {}
    placed: dict[int, Element] = {}
    for index, model in enumerate(models):
        if same := next((key for key, each in unclaimed.items() if each == model), None):
            del unclaimed[same]
            placed[index] = same[0]
    for index, model in enumerate(models):
        if index in placed:
            continue
        earlier = next(
            (key for key, each in unclaimed.items() if _can_become(key[0], each, model)), None
        )
        if earlier:
            placed[index] = _update_model(draft, earlier[0], unclaimed.pop(earlier), model)
        else:
            placed[index] = _add_model(draft, model)
    for elements in unclaimed:
        for element in elements:
            prune(element, draft.root)
    in_order = [placed[index] for index in sorted(placed)]
    arrange(in_order)
    arrange(each.getparent() for each in in_order if each.getparent() is not draft.root)


def _can_become(element: Element, old: ClassificationModel, new: ClassificationModel) -> bool:
    """Whether it is a classification model of the type that the new one needs."""
    return bool(children(element, "SoundModel")) and bool(old.parameters) == bool(new.parameters)


def _add_model(draft: Draft, model: ClassificationModel) -> Element:
    description = add(draft.root, "Description", xsi_type="ModelDescriptionType")
    extended = f"{EXTENSION_PREFIX}:Extended" if model.parameters else ""
    element = add(description, "Model", xsi_type=f"{extended}SoundClassificationModelType")
    add_instrument(add(element, "Header", xsi_type="DescriptionMetadataType"))
    return _update_model(draft, element, ClassificationModel(()), model)


def _update_model(
    draft: Draft, element: Element, old: ClassificationModel, model: ClassificationModel
) -> Element:
    if (old.settings, old.notes) != (model.settings, model.notes):
        header = find(element, "Header")
        if header is None:
            header = add(element, "Header", xsi_type="DescriptionMetadataType")
        write_metadata(header, model.settings, model.notes)
    classes = dict(zip(children(element, "SoundModel"), old.classes, strict=True))
    put_list(classes, model.classes, partial(_add_class, draft, element))
    for parameter in children(element, "Parameter"):
        remove(parameter)
    for name, values in model.parameters.items():
        matrix = draft.fill(add(element, "Parameter"), np.atleast_2d(values).astype(np.float64))
        _as_extension(draft, matrix).set("name", name)
    return element


def _as_extension(draft: Draft, element: Element) -> Element:
    element.tag = element.tag.replace(draft.namespace, EXTENSION_NAMESPACES[draft.edition])
    return element


def _add_class(draft: Draft, parent: Element, model: SoundModel) -> Element:
    # The standard lets a model have a label only together with a basis.
    subtype = f"{EXTENSION_PREFIX}:LabelledSoundModelType" if model.basis is None else None
    attributes = {"id": model.id, "numOfStates": model.states}
    element = add(parent, "SoundModel", None, attributes, xsi_type=subtype)
    if model.initial is not None:
        draft.fill(add(element, "Initial"), model.initial[np.newaxis])
    draft.fill(add(element, "Transitions"), model.transitions)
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
            draft.fill(add(gaussian, "Mean"), model.means[state, np.newaxis])
        # The optional Determinant is left out: with many bands it is too small for a double.
        if model.precisions is not None:
            draft.fill(add(gaussian, "CovarianceInverse"), model.precisions[state])
    if model.basis is None:
        _as_extension(draft, add(element, "Label", model.label))
    else:
        add(element, "SoundClassLabel/Name", model.label)
        write_series(draft, add(element, "SpectrumBasis"), model.basis)
    return element


def _write_observed(element: Element, observed: Observed, size: int | None) -> None:
    xsi_type = xml_type(KINDS[observed.kind])
    descriptor = add(element, "Descriptor", None, observed.attributes, xsi_type=xsi_type)
    # The series has no data, but the schema allows no count of zero.
    series = {"hopSize": format_duration(observed.hop), "totalNumOfSamples": 1, "vectorSize": size}
    add(descriptor, "SeriesOfVector", None, series)
    add(element, "Field", "SeriesOfVector")
