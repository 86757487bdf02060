"""The numbers that a document states as settings or attributes, which may be any text.

Each function gives None for one that is absent, and raises ValueError for one that is unusable.
"""

from collections.abc import Mapping

import numpy as np

from mpeg7audio.description.arrays import Array

# Products of several numbers of this size still fit a double, so no score can overflow.
LARGEST = 1e30

Stated = Mapping[str, str | float]


def _number(stated: Stated, name: str, least: float, meaning: str) -> float | None:
    if name not in stated:
        return None
    try:
        number = float(stated[name])
    except ValueError:
        number = None
    if number is None or not least <= number < LARGEST:
        raise ValueError(f"its {name} is {stated[name]!r:.60}, which is not {meaning}")
    return number


def positive_number(stated: Stated, name: str) -> float | None:
    """A number over zero."""
    return _number(stated, name, 1 / LARGEST, "a positive number")


def frequency(stated: Stated, name: str) -> float | None:
    """A number from zero up."""
    return _number(stated, name, 0, "a frequency in Hz")


def whole_number(stated: Stated, name: str) -> int | None:
    """A count from 1 up."""
    number = positive_number(stated, name)
    if number is None:
        return None
    if not number.is_integer():
        raise ValueError(f"its {name} is {number:g}, which is not a whole number")
    return int(number)


def required_numbers(stated: Stated, name: str, count: int) -> Array:
    """So many numbers, with spaces between them. These may not be absent."""
    if name not in stated:
        raise ValueError(f"it has no setting {name}")
    try:
        values = np.array(str(stated[name]).split(), float)
    except ValueError:
        values = np.zeros(0)
    if len(values) != count or not (abs(values) < LARGEST).all():
        raise ValueError(f"its {name} is not a list of {count} numbers")
    return values


def as_numbers(values: Array) -> str:
    """Text for `required_numbers` to read."""
    return " ".join(f"{value:.5g}" for value in np.ravel(values))
