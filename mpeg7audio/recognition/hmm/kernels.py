"""The compiled recursions of hmmlearn. They are private to it, so no other module names them.

Its public classes are passed by: they import scikit-learn, which takes longer than most training,
and they cannot regularise a covariance on every iteration.
"""

import numpy as np
from hmmlearn import _hmmc

from mpeg7audio.description.arrays import Array


def viterbi(initial: Array, transitions: Array, log_densities: Array) -> tuple[float, Array]:
    """The log likelihood of the best path through frames by states, and its states from 0."""
    best: tuple[float, Array] = _hmmc.viterbi(initial, transitions, log_densities)
    return best


def forward(initial: Array, transitions: Array, densities: Array) -> Array:
    """Each frame's density, given those before it. It must be possible in a reachable state."""
    scales: Array = _hmmc.forward_scaling(initial, transitions, densities)[2]
    return 1 / scales


def forward_backward(initial: Array, transitions: Array, densities: Array) -> tuple[Array, Array]:
    """The state posteriors of frames by states, and the expected count of each transition.

    The recursions are scaled, not logarithmic, so each frame must be possible in a reachable state.
    """
    _, forward, scales = _hmmc.forward_scaling(initial, transitions, densities)
    backward = _hmmc.backward_scaling(initial, transitions, densities, scales)
    moves = _hmmc.compute_scaling_xi_sum(forward, transitions, backward, densities)
    return forward * backward / scales[:, np.newaxis], moves
