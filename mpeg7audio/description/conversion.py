"""What users put into a description, as the exact types that it holds. All raise UsageError."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import UsageError

Item = TypeVar("Item")

# A float stands for the nearest fraction with at most this denominator, so 0.1 + 0.2 is 3/10.
FINEST_TIME = 10**9
LATEST_TIME = 10**15


def settle(instance: object, **values: object) -> None:
    """Set fields of a frozen dataclass while it is being made."""
    for name, value in values.items():
        object.__setattr__(instance, name, value)


def _refusal(name: str, wanted: str, value: object) -> UsageError:
    return UsageError(f"{name} must be {wanted}, not {value!r:.60}")


def as_time(value: object, name: str) -> Fraction:
    """Seconds, exactly. 0.1 is one tenth."""
    if isinstance(value, Fraction):
        return value
    seconds = as_number(value, name)
    if abs(seconds) > LATEST_TIME:
        raise _refusal(name, "a time in seconds", value)
    return Fraction(str(seconds)).limit_denominator(FINEST_TIME)


def as_duration(value: object, name: str) -> Fraction | None:
    """Seconds that are not negative, or None."""
    if value is None:
        return None
    seconds = as_time(value, name)
    if seconds.numerator < 0:
        raise _refusal(name, "zero or more seconds", value)
    return seconds


def as_number(value: object, name: str) -> float:
    """A finite float."""
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, int | Real) and not isinstance(value, bool):
        # The text of a float32 is the decimal that was meant, which its value as a double is not.
        with suppress(OverflowError):
            number = float(str(value)) if isinstance(value, np.floating) else float(value)
            if math.isfinite(number):
                return number
    raise _refusal(name, "a finite number", value)


def as_count(value: object, name: str) -> int:
    """A whole number that is not negative."""
    if type(value) is int and value >= 0:
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise _refusal(name, "a whole number from zero up", value)
    return int(value)


def as_tuple(values: object, kind: type[Item], name: str) -> tuple[Item, ...]:
    """Any collection of one kind of object."""
    if not isinstance(values, tuple):
        wanted = f"a list of {kind.__name__}"
        if isinstance(values, str | kind) or not isinstance(values, Iterable):
            raise _refusal(name, wanted, values)
        try:
            values = tuple(values)
        except TypeError:
            raise _refusal(name, wanted, values) from None
    for value in values:
        if not isinstance(value, kind):
            raise UsageError(f"{name} must be a list of {kind.__name__}, but holds {value!r:.60}")
    return values


def as_mapping(values: object, name: str) -> Mapping[str, Any]:
    """A dictionary with names as its keys."""
    if not isinstance(values, (dict, Mapping)) or not all(isinstance(key, str) for key in values):
        raise _refusal(name, "a dictionary with strings as keys", values)
    return values


def as_values(values: Any, name: str) -> Array:
    """Numbers in single precision, which is what the standard stores."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        raise UsageError(f"{name} must be numbers in rows of one length") from None
    if array.dtype == np.float32:
        return array
    if array.dtype.kind not in "biuf":
        raise _refusal(name, "real numbers", values)
    try:
        with np.errstate(over="raise", under="ignore"):
            return array.astype(np.float32)
    except FloatingPointError:
        raise UsageError(f"{name} holds a number too large for single precision") from None


def require(value: object, kind: type, name: str, *, optional: bool = False) -> None:
    """Refuse a value of another type. If it is `optional`, None will do."""
    if not isinstance(value, kind) and not (optional and value is None):
        raise _refusal(name, f"of type {kind.__name__}", value)
