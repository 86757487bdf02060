"""Whether the time between labelled stretches is a background, or holds the classes too.

Some people label every syllable in a recording, and others a few examples in a long tape. A
background that was learned from such a tape would take the place of its classes.
"""

from collections.abc import Sequence

import numpy as np

from mpeg7audio.description.arrays import Array

# Stretches are compared in parts of about this many frames, and at most so many parts of each kind.
PART_FRAMES = 100
MOST_PARTS = 1500
# Labels count as complete if no greater share of a class is as like some unlabelled time as it is
# like its own class. That is, within this factor in squared distance.
MOST_TAKEN, AS_NEAR = 0.25, 1.2
# Less unlabelled time than this is only the slack between labels: in frames, and as a share.
FEWEST_FRAMES, LEAST_SHARE = 50, 0.02


def is_ample(labelled: Sequence[Array], unlabelled: Sequence[Array]) -> bool:
    """Whether there is enough unlabelled time to make a class of."""
    frames = sum(map(len, unlabelled))
    return frames >= max(FEWEST_FRAMES, LEAST_SHARE * sum(map(len, labelled)))


def is_distinct(labelled: Sequence[Array], classes: Array, unlabelled: Sequence[Array]) -> bool:
    """Whether labelled sounds are more like each other than like the rest. Rows are logarithmic."""
    points, stretches = _parts(labelled)
    others, _ = _parts(unlabelled)
    scale = np.vstack([points, others]).std(axis=0) + 1e-6
    points, others = points / scale, others / scale
    owners = classes[stretches]
    # Parts of one stretch are always alike, so they count only in a class that has no other.
    is_alone = np.bincount(classes)[owners] == 1
    is_kin = np.equal.outer(stretches, stretches) & ~is_alone[:, np.newaxis]
    among = np.where(is_kin | np.eye(len(points), dtype=bool), np.inf, _distances(points, points))
    among[np.not_equal.outer(owners, owners)] = np.inf
    nearest = among.min(axis=1)
    is_taken = np.isfinite(nearest) & (
        _distances(points, others).min(axis=1) < AS_NEAR * nearest + 1e-6
    )
    return bool(np.mean([is_taken[owners == each].mean() for each in set(owners)]) <= MOST_TAKEN)


def _parts(stretches: Sequence[Array]) -> tuple[Array, Array]:
    """The mean and deviation of each column in each part, and the stretch that each is from."""
    width = min(rows.shape[1] for rows in stretches)
    parts = [
        (part[:, :width], number)
        for number, rows in enumerate(stretches)
        for part in np.array_split(rows, max(len(rows) // PART_FRAMES, 1))
    ]
    parts = parts[:: -(-len(parts) // MOST_PARTS)]
    points = [np.append(part.mean(axis=0), part.std(axis=0)) for part, _ in parts]
    return np.array(points, float), np.array([number for _, number in parts])


def _distances(points: Array, others: Array) -> Array:
    squares: Array = np.add.outer(np.vecdot(points, points), np.vecdot(others, others))
    squares -= 2 * points @ others.T
    return squares
