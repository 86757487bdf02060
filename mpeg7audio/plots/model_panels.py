"""Sound models as plots: for each class, what its states sound like, their order, and its basis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import ClassificationModel, SoundModel
from mpeg7audio.plots.axes import Axis, Tick, band_axis, counting_axis, number_axis
from mpeg7audio.plots.panels import Image, Panel, extent
from mpeg7audio.plots.series_panels import (
    DYNAMIC_RANGE,
    POWER_LABEL,
    basis_panel,
    component_axis,
    standardised,
)
from mpeg7audio.plots.wording import shortened

NAME_LENGTH = 200
LARGEST_MEAN = 1e30


def model_panels(models: Iterable[ClassificationModel]) -> Iterator[Panel]:
    """Each class in turn."""
    for model in models:
        classes = [_drawable(each) for each in model.classes]
        spectra = [_spectra(each) for each in classes]
        # One scale for all classes, so that their colours compare.
        low, high = extent(np.array([]), *(each for each in spectra if each is not None))
        scale = number_axis(POWER_LABEL, max(low, high - DYNAMIC_RANGE), high)
        for each, levels in zip(classes, spectra, strict=True):
            yield from _class_panels(each, levels, scale)


def _drawable(model: SoundModel) -> SoundModel:
    """The class with NaN, which is left blank, for any mean that would overflow a scale."""
    if model.means is None:
        return model
    return replace(model, means=np.where(abs(model.means) < LARGEST_MEAN, model.means, np.nan))


def _spectra(model: SoundModel) -> Array | None:
    """Each state's mean as an envelope in dB, states by bands.

    A truncated basis has lost part of the spectrum, so only a complete one can be undone.
    """
    if model.means is None or model.basis is None:
        return None
    basis = model.basis.values
    functions = model.means.shape[1] - 1
    if basis.shape != (functions, functions) or not np.isfinite(basis).all():
        return None
    levels: Array = model.means[:, :1] * (model.means[:, 1:] @ np.linalg.pinv(basis))
    return levels


def _class_panels(model: SoundModel, spectra: Array | None, scale: Axis) -> Iterator[Panel]:
    name, states = shortened(model.label, NAME_LENGTH), model.states
    x = counting_axis("State", states)
    if spectra is not None and model.basis:
        y = band_axis(model.basis, spectra.shape[1]) or counting_axis("Band", spectra.shape[1], 0)
        yield Panel(f"{name}: state spectra", x, y, Image(spectra.T, 0, states, scale))
    elif model.means is not None:
        image = standardised(model.means, 0, states)
        y = component_axis(model.observed.kind, model.means.shape[1])
        yield Panel(f"{name}: state means", x, y, image)
    # On a linear scale only the diagonal would show, as a state lasts for many frames.
    chances = np.log10(np.maximum(model.transitions, 1e-4))
    ticks = tuple(Tick(power, f"{10.0**power:g}") for power in range(-3, 1))
    image = Image(chances, 0, states, Axis("Probability", -4, 0, ticks))
    to, source = (counting_axis(f"{way} state", states) for way in ("To", "From"))
    yield Panel(f"{name}: transitions", to, source, image)
    if model.basis:
        yield basis_panel(f"{name}: basis", model.basis)
