"""Gaussian densities of many frames under many states at once.

A log density is a quadratic form in the frame with a 1 appended. So the products of pairs of a
frame's values are computed once, and one matrix product then gives every state of every class,
whatever basis each class has. scipy.stats would take the states one at a time.
"""

import numpy as np

from mpeg7audio.description.arrays import Array

# The products of one block of frames stay in the L2 cache.
BLOCK_PRODUCTS = 1 << 16


def whiteners(means: Array, precisions: Array) -> Array:
    """For each state, the lower triangular matrix that takes [frame, 1] to [white frame, 1]."""
    size = means.shape[-1]
    factors = np.linalg.cholesky(precisions)
    result = np.zeros((*means.shape[:-1], size + 1, size + 1))
    result[..., :-1, :-1] = factors
    result[..., -1, :-1] = -np.einsum("...d,...de->...e", means, factors)
    result[..., -1, -1] = 1
    return result


def from_whiteners(matrices: Array) -> tuple[Array, Array]:
    """The reverse: means and precisions."""
    factors, shifts = matrices[..., :-1, :-1], matrices[..., -1, :-1, np.newaxis]
    return -np.linalg.solve(factors.mT, shifts)[..., 0], symmetric(factors @ factors.mT)


def symmetric(matrices: Array) -> Array:
    """Matrices rid of the asymmetry that rounding leaves."""
    result: Array = (matrices + matrices.mT) / 2
    return result


def bordered(matrix: Array) -> Array:
    """A linear map that also carries the appended 1 through."""
    result = np.pad(matrix, (0, 1))
    result[-1, -1] = 1
    return result


def quadratic_forms(matrices: Array, transform: Array | None = None) -> Array:
    """Q for each whitener, with log density x Q x. A bordered `transform` is applied to x first."""
    diagonals = np.diagonal(matrices, axis1=-2, axis2=-1)[..., :-1]
    whitening = (matrices if transform is None else transform @ matrices)[..., :-1]
    forms: Array = -0.5 * whitening @ whitening.mT
    forms[..., -1, -1] += np.log(diagonals / np.sqrt(2 * np.pi)).sum(axis=-1)
    return forms


class Densities:
    """The states of `forms`, ready to score frames."""

    def __init__(self, forms: Array) -> None:
        # Diagonal covariances leave most pairs without weight.
        self.pairs = first, second = np.nonzero(np.triu(forms.any(axis=0)))
        self.weights = forms[:, first, second] * np.where(first == second, 1, 2)

    def products(self, frames: Array) -> Array:
        """Pairs by frames."""
        columns = np.ones((frames.shape[1] + 1, len(frames)), frames.dtype)
        columns[:-1] = frames.T
        products: Array = columns[self.pairs[0]]
        products *= columns[self.pairs[1]]
        return products

    def __call__(self, frames: Array, states: slice = slice(None)) -> Array:
        """Log densities, frames by states."""
        weights = self.weights[states].T
        result = np.empty((len(frames), weights.shape[1]))
        length = max(BLOCK_PRODUCTS // len(weights), 64)
        for first in range(0, len(frames), length):
            block = slice(first, first + length)
            np.matmul(self.products(frames[block]).T, weights, out=result[block])
        return result
