"""The Viterbi score of observations under every class."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.recognition.hmm.gaussians import Densities, bordered, quadratic_forms, whiteners
from mpeg7audio.recognition.hmm.kernels import forward, viterbi
from mpeg7audio.recognition.hmm.markov import LEAST_LOG_RATIO, Hmm
from mpeg7audio.recognition.hmm.soundness import usable_hmm

# A long recording is scored a few classes at a time, to hold no more log densities than this.
MAX_DENSITIES = 1 << 23
# Along a recording: the chance in each frame that a sound begins anew, or jumps to any state.
RESTART, STRAY = 1e-2, 1e-6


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

    def scores(self, parts: Iterable[Array]) -> Array:
        """Each class's log likelihood along its best path, through consecutive observations."""
        parts = iter(parts)
        first, second = next(parts), next(parts, None)
        if second is None:
            return np.array([score for score, _ in self.decode(first)])
        return self._carried_scores(chain([first, second], parts))

    def _carried_scores(self, parts: Iterable[Array]) -> Array:
        """The Viterbi recursion for all classes at once. hmmlearn's cannot resume after a block."""
        sizes = np.diff(self.bounds)
        classes, states = len(sizes), sizes.max()
        # A class with fewer states than another is padded with states that cannot be reached.
        exists = np.arange(states) < sizes[:, np.newaxis]
        initial, moves = np.zeros((classes, states)), np.zeros((states, classes, states))
        for each, hmm in enumerate(self.hmms):
            own = slice(sizes[each])
            initial[each, own], moves[own, each, own] = hmm.initial, hmm.transitions
        with np.errstate(divide="ignore"):
            arriving, moves = np.log(initial), np.log(moves)
        for part in parts:
            densities = np.zeros((len(part), classes, states))
            densities[:, exists] = self.densities(part)
            for density in densities:
                best = arriving + density
                arriving = np.maximum.reduce(best.T[..., np.newaxis] + moves)
        scores: Array = best.max(axis=1)
        return scores

    def path(self, number: int, parts: Iterable[Array]) -> Array:
        """The best path through one class's states."""
        hmm, states = self.hmms[number], slice(*self.bounds[number : number + 2])
        densities = np.concatenate([self.densities(part, states) for part in parts])
        return viterbi(hmm.initial, hmm.transitions, densities)[1]

    def running(self, observations: Array) -> Array:
        """Frames by classes: each frame's log likelihood, given the frames before it.

        A sound may begin anew at any frame, so this serves anywhere in a recording.
        """
        densities = self.densities(observations)
        found = np.empty((len(observations), len(self.hmms)))
        for each, hmm in enumerate(self.hmms):
            own = densities[:, self.bounds[each] : self.bounds[each + 1]]
            best, anywhere = own.max(axis=1), np.full(len(hmm.initial), 1 / len(hmm.initial))
            moves = hmm.transitions + RESTART * hmm.initial + STRAY * anywhere
            ratios = np.exp(np.maximum(own - best[:, np.newaxis], LEAST_LOG_RATIO))
            found[:, each] = best + np.log(forward(anywhere, moves, ratios))
        return found

    def decode(self, observations: Array) -> Iterator[tuple[float, Array]]:
        """Each class's log likelihood along its best path, and that path."""
        together = max(MAX_DENSITIES * len(self.hmms) // (len(observations) * self.bounds[-1]), 1)
        for first in range(0, len(self.hmms), together):
            bounds = self.bounds[first : first + together + 1]
            densities = self.densities(observations, slice(bounds[0], bounds[-1]))
            columns = pairwise(bound - bounds[0] for bound in bounds)
            for hmm, (start, stop) in zip(self.hmms[first:], columns, strict=False):
                yield viterbi(hmm.initial, hmm.transitions, densities[:, start:stop])
