"""What a model learns from: pieces of the training sounds, and copies of them in other channels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.features.base import Features, sounding

# Each class gets as many copies of each kind as the largest class has pieces, within these bounds.
FEWEST_COPIES, MOST_COPIES = 16, 400


@dataclass(frozen=True)
class Versions:
    """One piece's rows. Digital silence stays in place, as zeros."""

    recorded: Array
    # At other gains, in rooms and in noise; and the same through a narrow band.
    wide: list[Array] = field(default_factory=list)
    narrow: list[Array] = field(default_factory=list)


def with_copies(
    pieces: Sequence[Array], classes: Array, features: Features, random: np.random.Generator
) -> list[Versions]:
    """A small class has more copies of each piece, so that it is as varied as the others."""
    found = [Versions(piece) for piece in pieces]
    channels = features.channels
    if channels is None:
        return found
    count = np.clip(np.bincount(classes).max(), FEWEST_COPIES, MOST_COPIES)
    for each in np.unique(classes):
        for index in np.resize(random.permutation(np.flatnonzero(classes == each)), count):
            piece = pieces[index]
            heard = sounding(piece)
            wide, narrow = np.zeros_like(piece), np.zeros_like(piece)
            wide[heard] = channels.wide(piece[heard], random)
            narrow[heard] = channels.narrow(piece[heard], random)
            found[index].wide.append(wide)
            found[index].narrow.append(narrow)
    return found
