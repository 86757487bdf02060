"""Choosing the topology and the number of states, by validation inside the training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.features.base import Features, heard_rows
from mpeg7audio.recognition.hmm.fitting import fit_classes
from mpeg7audio.recognition.hmm.scoring import Scorer
from mpeg7audio.recognition.pieces import Piece, by_class, classes_of, spread
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.threads import map_in_threads

# The numbers of states to try with each topology. The first of all is the usual choice.
CANDIDATES = {"ergodic": [16, 9], "left-right": [24, 12]}
# Longer sounds than so many seconds do not each run the same course, so they need no chain.
LONGEST_CHAIN = 2.5
# Trials are quick: they have no copies and no refinement, and about so many frames of each class.
TRIAL_FRAMES = 4000
TRIAL_ITERATIONS = 2
# A later candidate must get more pieces right than the best so far, by so many standard errors.
SIGNIFICANT = 1.5


def chosen_structure(
    kept: Sequence[Piece],
    held: Sequence[Piece],
    features: Features,
    recipe: Recipe,
    jobs: int | None,
) -> Recipe:
    """The recipe with the topology and states that it leaves open. `held` may be empty."""
    frames = float(np.median([len(piece.recorded) for piece in kept]))
    candidates = _candidates(recipe, frames, frames * float(features.hop))
    if len(candidates) == 1 or not held or not classes_of(kept).any():
        return candidates[0]
    most = max(round(TRIAL_FRAMES / frames), 1)
    groups = by_class([replace(piece, wide=[], narrow=[]) for piece in spread(kept, most)])
    tried = spread(held, most)
    queries = [features.observe(heard_rows(piece.recorded)) for piece in tried]

    def hits(candidate: Recipe) -> Array:
        iterations = min(candidate.iterations, TRIAL_ITERATIONS)
        quick = replace(candidate, refine=False, iterations=iterations)
        scorer = Scorer(fit_classes(groups, [""] * len(groups), features, quick))
        is_right: Array = classes_of(tried) == [scorer.scores([each]).argmax() for each in queries]
        return is_right

    results = list(map_in_threads(hits, candidates, jobs))
    best = 0
    for number, result in enumerate(results):
        if _beats(result, results[best]):
            best = number
    return candidates[best]


def _candidates(recipe: Recipe, frames: float, seconds: float) -> list[Recipe]:
    topologies = list(CANDIDATES) if seconds <= LONGEST_CHAIN else ["ergodic"]
    found = []
    for topology in [recipe.topology] if recipe.topology else topologies:
        counts = CANDIDATES[topology]
        if topology == "left-right":
            # A chain needs a frame for each of its states.
            counts = [count for count in counts if count <= frames] or counts[-1:]
        for states in [recipe.states] if recipe.states else counts:
            found.append(replace(recipe, topology=topology, states=states))
    return found


def _beats(ours: Array, theirs: Array) -> bool:
    """McNemar's test, on the pieces that only one of the two gets right."""
    won, lost = np.count_nonzero(ours & ~theirs), np.count_nonzero(theirs & ~ours)
    return bool(won - lost > SIGNIFICANT * np.sqrt(won + lost))
