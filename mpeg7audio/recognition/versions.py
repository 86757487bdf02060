"""Pieces, excerpts of them and some of their copies, in one list for models of whole sounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.clips.textures import LOUDNESS
from mpeg7audio.recognition.features.channels import Channels
from mpeg7audio.recognition.pieces import Piece, classes_of

# Long pieces are also learned from in excerpts, so that a short query or segment is no stranger.
EXCERPTS = 2
EXCERPT_SHARES = (0.2, 0.6)
SHORTEST_EXCERPT = 50
# One copy in so many is taken.
COPY_STEP = 2


@dataclass(frozen=True)
class Versions:
    """The pieces as they were recorded come first, so a piece's number is also its place here."""

    rows: list[Array]
    # The number of each one's piece, and of its class.
    owners: Array
    classes: Array

    @classmethod
    def of(cls, pieces: Sequence[Piece], channels: Channels | None, seed: int) -> Self:
        """A long copy is taken as an excerpt.

        With `channels`, all that is added is performed anew, and so is each short piece.
        """
        random = np.random.default_rng(seed)
        found = [(number, piece.recorded) for number, piece in enumerate(pieces)]
        for number, piece in enumerate(pieces):
            again = [piece.recorded] if channels else []
            # A piece with many copies is taken as often, so that they do not drown it.
            for _ in range(max(len(piece.wide), 1)):
                found += [(number, part) for part in _excerpts(piece.recorded, random) or again]
        wide = [(number, rows) for number, piece in enumerate(pieces) for rows in piece.wide]
        narrow = [(number, rows) for number, piece in enumerate(pieces) for rows in piece.narrow]
        for number, rows in wide[::COPY_STEP] + narrow[COPY_STEP // 2 :: COPY_STEP]:
            found.append((number, (_excerpts(rows, random) or [rows])[0]))
        varied = len(found)
        found += [(n, piece.recorded) for n, piece in enumerate(pieces) for _ in piece.wide[1:]]
        owners = np.array([number for number, _ in found])
        parts = [rows for _, rows in found]
        if channels:
            for place in range(len(pieces), varied):
                parts[place] = channels.performed(parts[place], random)
        return cls(parts, owners, classes_of(pieces)[owners])

    def of_pieces(self, numbers: Array) -> Array:
        """The places of all the versions of some pieces."""
        return np.flatnonzero(np.isin(self.owners, numbers))


def _excerpts(rows: Array, random: np.random.Generator) -> list[Array]:
    """Random stretches, each around a frame that is drawn by its loudness."""
    if len(rows) < 2 * SHORTEST_EXCERPT:
        return []
    loudness = abs(rows).sum(axis=1, dtype=np.float64) ** LOUDNESS
    centres = random.choice(len(rows), EXCERPTS, p=loudness / loudness.sum())
    shares = random.uniform(*EXCERPT_SHARES, EXCERPTS)
    lengths = np.maximum(shares * len(rows), SHORTEST_EXCERPT).astype(int)
    firsts = np.clip(centres - random.integers(lengths), 0, len(rows) - lengths)
    return [rows[first : first + length] for first, length in zip(firsts, lengths, strict=True)]
