"""The parsers that several options share."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mpeg7audio.errors import UsageError

# More than any count, and still a number for C and SQLite.
UNBOUNDED = 2**31 - 1


@dataclass(frozen=True)
class Whole:
    """A whole number in a range."""

    least: int
    most: int = UNBOUNDED

    def __call__(self, value: Any, flag: str) -> int:
        if isinstance(value, bool | str) or value != int(value):
            raise UsageError(f"{flag} must be a whole number, not {value!r:.60}")
        if value < self.least and self.most == UNBOUNDED:
            raise UsageError(f"{flag} must be at least {self.least}, not {value}")
        if not self.least <= value <= self.most:
            raise UsageError(f"{flag} must be between {self.least} and {self.most}, not {value}")
        return int(value)


@dataclass(frozen=True)
class Number:
    """A number in a range."""

    least: float
    most: float

    def __call__(self, value: Any, flag: str) -> float:
        number = float(value)
        if not self.least <= number <= self.most:
            raise UsageError(
                f"{flag} must be between {self.least:.7g} and {self.most:.7g}, not {number:g}"
            )
        return number


class Choice:
    """One of a few values, in any letter case."""

    def __init__(self, *values: object) -> None:
        self.values = {str(value): value for value in values}

    def __call__(self, value: Any, flag: str) -> Any:
        if str(value).lower() not in self.values:
            legal = (
                " or ".join(self.values)
                if len(self.values) == 2
                else f"one of {', '.join(self.values)}"
            )
            raise UsageError(f"{flag} must be {legal}, not {value!s:.60}")
        return self.values[str(value).lower()]

    def __str__(self) -> str:
        return "|".join(self.values)


def switch(value: Any, flag: str) -> bool:
    """True or False. Text is refused, since "no" would count as true."""
    if value not in (True, False):
        raise UsageError(f"{flag} must be True or False, not {value!r:.60}")
    return bool(value)


def text(value: Any, flag: str) -> str:
    """Any text."""
    if not isinstance(value, str):
        raise UsageError(f"{flag} must be text, not {value!r:.60}")
    return value


def path(value: Any, flag: str) -> str:
    """The name of a file or folder."""
    with suppress(TypeError, UnicodeError):
        name = os.fsencode(value)
        if name and b"\0" not in name:
            return os.fsdecode(name)
    raise UsageError(f"{flag} needs the name of a file, not {value!r:.60}")


def model(value: Any, flag: str) -> Any:
    """A sound model, or the name of its document."""
    return value if hasattr(value, "requirements") else path(value, flag)


def function(value: Any, flag: str) -> Any:
    """Something to call."""
    if not callable(value):
        raise UsageError(f"{flag} must be a function, not {value!r:.60}")
    return value


def words(names: str | Iterable[object]) -> list[str]:
    """Lower-case words from a list, or from text with commas or spaces between them."""
    joined = names if isinstance(names, str) else ",".join(map(str, names))
    return joined.lower().replace(",", " ").split()
