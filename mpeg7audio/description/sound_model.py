"""Sound models as a document holds them: one hidden Markov model for each class of sound."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series


@dataclass(frozen=True)
class Observed:
    """What a model's states emit: frames of the descriptor `kind`, every `hop` seconds."""

    kind: str = "projection"
    hop: Fraction = Fraction(1, 100)
    # The descriptor's XML attributes. A projection has none, as its bands are on the basis.
    attributes: Mapping[str, str | float] = field(default_factory=dict)


def _same(ours: object, theirs: object) -> bool:
    if isinstance(ours, np.ndarray) or isinstance(theirs, np.ndarray):
        if ours is None or theirs is None:
            return False
        return np.array_equal(np.asarray(ours), np.asarray(theirs), equal_nan=True)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(_same(ours[key], theirs[key]) for key in ours)
    return ours == theirs


class _EqualByValue:
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and _same(vars(self), vars(other))


@dataclass(frozen=True, eq=False, repr=False)
class SoundModel(_EqualByValue):
    """One class, with a Gaussian for each state. What another producer left out is None."""

    label: str
    initial: Array | None
    # From the state of each row to the state of each column.
    transitions: Array
    # States by dimensions, and the inverse of each state's covariance.
    means: Array | None
    precisions: Array | None
    observed: Observed = Observed()
    # Bands by functions. The states emit a frame's norm, and then its projection on these.
    basis: Series | None = None
    id: str | None = None
    state_ids: tuple[str | None, ...] = ()

    @property
    def states(self) -> int:
        """The number of states."""
        return len(self.transitions)

    def __repr__(self) -> str:
        return f"<SoundModel {self.label!r}: {self.states} states over {self.observed.kind}>"


@dataclass(frozen=True, eq=False)
class ClassificationModel(_EqualByValue):
    """Classes whose scores are compared with each other."""

    classes: tuple[SoundModel, ...]
    # How it was trained, and what else has no element in the standard.
    settings: Mapping[str, str] = field(default_factory=dict)
    # What a user should know about the training data.
    notes: tuple[str, ...] = ()
    # Named matrices that belong to no one class. A model that has any needs an extension type.
    parameters: Mapping[str, Array] = field(default_factory=dict, repr=False)

    def parameter(self, name: str, rows: int | None, columns: int | None = None) -> Array:
        """One of the matrices. Raises ValueError unless it is finite and of any size given."""
        values = self.parameters.get(name)
        if values is None:
            raise ValueError(f"it has no Parameter {name}")
        if values.ndim != 2 or values.shape != (rows or len(values), columns or values.shape[1]):
            raise ValueError(f"its Parameter {name} does not have the size that the model needs")
        if not (abs(values) < 1e30).all():
            raise ValueError(f"its Parameter {name} holds impossible numbers")
        return values

    @property
    def is_standard(self) -> bool:
        """Whether the standard's types alone can hold it."""
        return not self.parameters and all(each.basis is not None for each in self.classes)
