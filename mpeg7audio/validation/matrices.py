"""What a covariance matrix, or its inverse, must be."""

import numpy as np

from mpeg7audio.description.arrays import Array, blocks

# On the scale of a correlation, this allows for values printed with about four digits.
TOLERANCE = 2e-3
# Single precision keeps too few digits of a smaller variance to judge its correlations.
SMALLEST_DEVIATION = float(np.finfo(np.float32).smallest_normal) ** 0.5
# A wider matrix would take more memory than all the rest of validation.
WIDEST = 1000


def covariance_problem(matrices: Array, *, definite: bool) -> str | None:
    """What is wrong with a stack of square matrices. Unless `definite`, they may be singular."""
    if matrices.shape[1] > WIDEST:
        return None
    for block in blocks(matrices):
        block = block.astype(np.float64)
        if not np.isfinite(block).all():
            continue
        variances = np.diagonal(block, axis1=1, axis2=2)
        if (variances < 0).any() or (definite and not variances.all()):
            return f"has {variances.min():g} on its diagonal, so it is not positive definite"
        scale = np.sqrt(np.where(variances > 0, variances, 1))
        if not definite:
            scale = np.maximum(scale, SMALLEST_DEVIATION)
        with np.errstate(over="ignore"):
            scaled = np.clip(block / scale[:, :, np.newaxis] / scale[:, np.newaxis, :], -9, 9)
        asymmetry = np.abs(scaled - scaled.transpose(0, 2, 1))
        if asymmetry.max() > TOLERANCE:
            which, row, column = np.unravel_index(asymmetry.argmax(), asymmetry.shape)
            return (
                f"is not symmetric: row {row + 1}, column {column + 1} is "
                f"{block[which, row, column]:g}, but its mirror is {block[which, column, row]:g}"
            )
        floor = 0 if definite else -TOLERANCE * block.shape[1]
        if np.linalg.eigvalsh(scaled).min() <= floor:
            return f"is not positive {'definite' if definite else 'semidefinite'}"
    return None
