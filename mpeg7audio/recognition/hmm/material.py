"""The sounding rows that one class's model is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.features.base import heard_rows
from mpeg7audio.recognition.pieces import Piece

# How often refinement draws each kind of copy. The rest of the time it draws a recorded piece.
WIDE_SHARE, NARROW_SHARE = 0.15, 0.1


@dataclass(frozen=True)
class Material:
    """Pieces as they were recorded, and their copies in wide and narrow channels."""

    recorded: list[Array]
    wide: list[Array]
    narrow: list[Array]

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> Self:
        """Without digital silence."""
        return cls(
            [heard_rows(each.recorded) for each in pieces],
            [heard_rows(rows) for each in pieces for rows in each.wide],
            [heard_rows(rows) for each in pieces for rows in each.narrow],
        )

    @property
    def repeated(self) -> list[Array]:
        """The recorded pieces, often enough that a small class's many copies do not drown them."""
        return self.recorded * max(round(len(self.wide) / len(self.recorded)), 1)

    def drawn(self, random: np.random.Generator) -> Array:
        """A random piece or copy."""
        chance = random.random()
        source = self.recorded
        if chance < NARROW_SHARE:
            source = self.narrow or source
        elif chance < NARROW_SHARE + WIDE_SHARE:
            source = self.wide or source
        return source[random.integers(len(source))]
