"""What a model learns from: pieces of the training sounds, and copies of them in other channels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.features.base import sounding
from mpeg7audio.recognition.features.channels import Channels

# Long sounds are cut to about so many seconds, so that one long file trains as many clips do.
PIECE_SECONDS = 5
# A class with fewer sounds than this has none to spare for validation. It is cut into about so many
# pieces, of at least so many seconds.
FEW_SOUNDS, PIECES_OF_FEW, SHORTEST_SECONDS = 3, 9, 1
# Each class gets as many copies of each kind as the largest class has pieces, within these bounds.
FEWEST_COPIES, MOST_COPIES = 16, 1000


@dataclass(frozen=True)
class Piece:
    """Rows of features, with digital silence in place as zeros."""

    recorded: Array
    # The number of its class, and of the sound that it is from.
    label: int
    sound: int
    # At other gains, in rooms and in noise; and the same through a narrow band.
    wide: list[Array] = field(default_factory=list)
    narrow: list[Array] = field(default_factory=list)


def whole_pieces(sounds: Sequence[Array], classes: Array) -> list[Piece]:
    """Each sound as one piece."""
    return [Piece(rows, int(classes[number]), number) for number, rows in enumerate(sounds)]


def cut_pieces(sounds: Sequence[Array], classes: Array, hop: Fraction) -> list[Piece]:
    """Each sound in pieces of equal length, less those that are silent."""
    frames = np.bincount(classes, list(map(len, sounds)))
    lengths = np.full(len(frames), float(PIECE_SECONDS / hop))
    for_few = np.clip(frames / PIECES_OF_FEW, float(SHORTEST_SECONDS / hop), lengths)
    lengths = np.where(np.bincount(classes) < FEW_SOUNDS, for_few, lengths)
    pieces = []
    for whole in whole_pieces(sounds, classes):
        count = max(math.floor(len(whole.recorded) / lengths[whole.label] + 0.5), 1)
        parts = np.array_split(whole.recorded, count)
        pieces += [replace(whole, recorded=part) for part in parts if part.any()]
    return pieces


def classes_of(pieces: Sequence[Piece]) -> Array:
    """The number of each one's class."""
    return np.array([piece.label for piece in pieces])


def by_class(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The pieces of each class, in order."""
    groups: list[list[Piece]] = [[] for _ in range(classes_of(pieces).max() + 1)]
    for piece in pieces:
        groups[piece.label].append(piece)
    return groups


def with_copies(pieces: Sequence[Piece], channels: Channels, seed: int) -> list[Piece]:
    """A small class has more copies of each piece, so that it is as varied as the others."""
    random = np.random.default_rng(seed)
    copied = [replace(piece, wide=[], narrow=[]) for piece in pieces]
    groups = by_class(copied)
    count = np.clip(max(map(len, groups)), FEWEST_COPIES, MOST_COPIES)
    for own in groups:
        for index in np.resize(random.permutation(len(own)), count):
            rows = own[index].recorded
            heard = sounding(rows)
            wide, narrow = np.zeros_like(rows), np.zeros_like(rows)
            wide[heard] = channels.wide(rows[heard], random)
            narrow[heard] = channels.narrow(rows[heard], random)
            own[index].wide.append(wide)
            own[index].narrow.append(narrow)
    return copied


def spread(pieces: Sequence[Piece], most: int) -> list[Piece]:
    """At most so many pieces of each class, evenly spaced."""
    return [piece for own in by_class(pieces) for piece in own[:: max(-(-len(own) // most), 1)]]
