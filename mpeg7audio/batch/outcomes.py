"""What came of each input of a run."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from mpeg7audio.batch.inputs import Input
from mpeg7audio.errors import FileError, InputError, Mpeg7AudioError, WrongKindError

Value = TypeVar("Value")

# Does the job for one input, with so many threads.
Work = Callable[[Input, int], Value]


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Value]):
    """What came of one input: a `value`, an `error`, or the reason that it was `skipped`."""

    source: Input = field(repr=False)
    value: Value | None = None
    error: Mpeg7AudioError | None = None
    skipped: str | None = None

    @property
    def file(self) -> str:
        """The input's path."""
        return self.source.path

    @property
    def cause(self) -> str | None:
        """Why there is no value, without naming the input again."""
        # A cluster's worker knows it by its absolute path.
        names = self.file, os.path.abspath(self.file)
        if isinstance(self.error, FileError) and self.error.path in names:
            return self.error.cause
        return str(self.error) if self.error else self.skipped

    def result(self) -> Value:
        """The value. Raises the error, if there was one."""
        if self.error:
            raise self.error
        return cast(Value, self.value)


Watch = Callable[[Outcome[Any]], None]


class Results(list[Value]):
    """The values of a verb that was given many inputs, in order.

    `outcomes` has an Outcome for every input, also for those that failed or were skipped.
    """

    def __init__(self, outcomes: Iterable[Outcome[Value]] = ()) -> None:
        self.outcomes = list(outcomes)
        super().__init__(each.value for each in self.outcomes if each.value is not None)

    @property
    def errors(self) -> list[Mpeg7AudioError]:
        """The error of each input that failed."""
        return [each.error for each in self.outcomes if each.error]

    @property
    def skipped(self) -> dict[str, str]:
        """Why each file was passed over, by its path."""
        return {each.file: each.skipped for each in self.outcomes if each.skipped}


def attempt(work: Work[Value], source: Input, threads: int) -> Outcome[Value]:
    """Run `work` here. Any failure becomes an error that names the file."""
    if source.skipped:
        return Outcome(source, skipped=source.skipped)
    if source.error:
        return Outcome(source, error=InputError(source, source.error))
    try:
        return Outcome(source, work(source, threads))
    except Mpeg7AudioError as error:
        if isinstance(error, WrongKindError) and source.doubtful:
            return Outcome(source, skipped=error.cause)
        return Outcome(source, error=error)
    except BrokenPipeError:
        raise
    except Exception as error:
        failure = InputError(source, _cause_of(error))
        failure.__cause__ = error
        return Outcome(source, error=failure)


def _cause_of(error: Exception) -> str | OSError:
    if isinstance(error, OSError):
        return error
    if isinstance(error, MemoryError):
        return "there is not enough memory for this file"
    return f"failed unexpectedly with {type(error).__name__}: {error}"
