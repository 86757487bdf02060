"""The Viterbi score of observations under every class."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.recognition.hmm.gaussians import Densities, bordered, quadratic_forms, whiteners
from mpeg7audio.recognition.hmm.kernels import viterbi
from mpeg7audio.recognition.hmm.markov import Hmm
from mpeg7audio.recognition.hmm.soundness import usable_hmm

# A long recording is scored a few classes at a time, to hold no more log densities than this.
MAX_DENSITIES = 1 << 23


def class_transform(basis: Series | None, size: int) -> Array:
    """The matrix from shared observations to a class's own. The norm passes a basis by."""
    if basis is None:
        return np.eye(size)
    transform = np.pad(basis.values.astype(np.float64), (1, 0))
    transform[0, 0] = 1
    return transform


class Scorer:
    """Classes ready to decode with. Raises ValueError if one is not sound."""

    def __init__(self, classes: Sequence[SoundModel]) -> None:
        self.hmms: list[Hmm] = [usable_hmm(each) for each in classes]
        forms = [
            quadratic_forms(
                whiteners(hmm.means, hmm.precisions),
                bordered(class_transform(each.basis, hmm.means.shape[1])),
            )
            for each, hmm in zip(classes, self.hmms, strict=True)
        ]
        if len({each.shape[1:] for each in forms}) > 1:
            raise ValueError("its classes observe vectors of different sizes")
        # Every state of every class, and where each class's states begin and end among them.
        self.densities = Densities(np.concatenate(forms))
        self.bounds: list[int] = np.cumsum([0, *map(len, forms)]).tolist()

    def decode(self, observations: Array) -> Iterator[tuple[float, Array]]:
        """Each class's log likelihood along its best path, and that path."""
        together = max(MAX_DENSITIES * len(self.hmms) // (len(observations) * self.bounds[-1]), 1)
        for first in range(0, len(self.hmms), together):
            bounds = self.bounds[first : first + together + 1]
            densities = self.densities(observations, slice(bounds[0], bounds[-1]))
            columns = pairwise(bound - bounds[0] for bound in bounds)
            for hmm, (start, stop) in zip(self.hmms[first:], columns, strict=False):
                yield viterbi(hmm.initial, hmm.transitions, densities[:, start:stop])
