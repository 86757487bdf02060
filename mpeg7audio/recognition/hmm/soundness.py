"""Whether a stored sound model holds enough to score with, allowing for rounded numbers."""

from collections.abc import Iterator

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.recognition.features.stated import LARGEST
from mpeg7audio.recognition.hmm.gaussians import symmetric
from mpeg7audio.recognition.hmm.markov import Hmm

# A probability printed with two decimals is off by up to this much.
ROUNDING = 0.005
# With its diagonal scaled to 1, rounding can leave an inverse covariance this far from definite.
LEAST_EIGENVALUE = -1e-3
RESTORED_EIGENVALUE = 1e-8


def usable_hmm(model: SoundModel) -> Hmm:
    """The model's numbers, with rounding undone. Raises ValueError with all that is wrong."""
    if faults := list(_faults(model)):
        raise ValueError(f"the model of {model.label!r} {'; it '.join(faults)}")
    assert model.means is not None
    assert model.precisions is not None
    initial = np.ones(model.states) if model.initial is None else model.initial
    transitions = model.transitions / model.transitions.sum(axis=1, keepdims=True)
    return Hmm(initial / initial.sum(), transitions, model.means, _definite(model))


def _faults(model: SoundModel) -> Iterator[str]:
    for name, rows in (("Initial", model.initial), ("Transitions", model.transitions)):
        if rows is not None and not _are_probabilities(rows):
            yield f"has {name} probabilities that are negative or do not add up to 1"
    for name, values in (("Mean", model.means), ("CovarianceInverse", model.precisions)):
        if values is None:
            yield f"lacks a Gaussian with a {name} for each state"
        elif not (abs(values) < LARGEST).all():
            yield f"has a {name} that is not finite, or is absurdly large"
    if model.observed.hop <= 0:
        yield "has a hopSize that is not positive"
    if model.basis is not None:
        yield from _basis_faults(model.basis, model.means)
    elif model.observed.kind == "projection":
        yield "has no SpectrumBasis to project on"


def _are_probabilities(rows: Array) -> bool:
    allowed = min(ROUNDING * rows.shape[-1], 0.1)
    in_range = ((rows >= 0) & (rows <= 1 + allowed)).all()
    return bool(in_range and (np.abs(rows.sum(axis=-1) - 1) <= allowed).all())


def _basis_faults(basis: Series, means: Array | None) -> Iterator[str]:
    rows, functions = basis.values.shape
    bands = basis.bands
    if bands is None:
        yield "does not say which bands its SpectrumBasis is for (loEdge, hiEdge, octaveResolution)"
    elif (columns := bands.count + 2) != rows:
        yield (
            f"has a basis for {rows} bands, but {bands.lo_edge:g} to {bands.hi_edge:g} Hz at "
            f"{bands.resolution} octave makes {columns}, so its true bands are unknown"
        )
    if not (abs(basis.values) < LARGEST).all():
        yield "has a SpectrumBasis that is not finite, or is absurdly large"
        return
    lengths = np.linalg.norm(basis.values.astype(np.float64), axis=0)
    if means is not None and means.shape[1] != functions + 1:
        yield f"has means of {means.shape[1]} values, but a norm and {functions} basis functions"
    # A normalized envelope has length 1, so no projection can be longer than its function.
    elif means is not None and (abs(means[:, 1:]) > 2 * lengths).any():
        yield "was trained on projections scaled by factors that the file does not hold"


def _definite(model: SoundModel) -> Array:
    assert model.precisions is not None
    precisions = symmetric(model.precisions)
    diagonals = np.diagonal(precisions, axis1=1, axis2=2)
    if (diagonals > 1 / LARGEST).all():
        scales = np.sqrt(diagonals[:, np.newaxis] * diagonals[..., np.newaxis])
        least = np.linalg.eigvalsh(precisions / scales)[:, :1, np.newaxis]
        if least.min() > LEAST_EIGENVALUE:
            lifts = np.where(least > 1e-13, 0, RESTORED_EIGENVALUE - least)
            restored: Array = precisions + lifts * scales * np.eye(diagonals.shape[1])
            return restored
    raise ValueError(f"the model of {model.label!r} has a covariance that is not positive definite")
