"""The errors that users are meant to see. Each says which input, what is wrong and what to do."""

import os
import signal
from importlib import import_module
from types import ModuleType

# Besides Ctrl-C, these ask a program to stop. Windows has no SIGHUP.
STOP_SIGNALS = tuple(each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP"))


class Mpeg7AudioError(Exception):
    """The base of every error that the library raises on purpose."""


class UsageError(Mpeg7AudioError, ValueError):
    """An option is illegal, whatever the input. The command line exits with status 2."""


class FileError(Mpeg7AudioError):
    """Something is wrong with one file, named by `path`, for the reason in `cause`."""

    def __init__(self, path: str | os.PathLike[str], cause: str | OSError) -> None:
        self.path = os.fspath(path)
        self.cause = cause if isinstance(cause, str) else cause.strerror or str(cause)
        super().__init__(self.path, self.cause)

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class InputError(FileError):
    """An input cannot be used."""


class WrongKindError(InputError):
    """A file is not the kind of thing that was looked for."""


class NotMediaError(WrongKindError):
    """A file holds no audio in any known format."""


class EmptyTrackError(InputError):
    """An audio track is declared, and has no packets. Its file has so many `tracks`."""

    tracks = 1


class OutputError(FileError):
    """An output cannot be written. Whatever had its name before is untouched."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or name the command that installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise Mpeg7AudioError(
            f"this needs {module.partition('.')[0]}, which is not installed; "
            f'in the mpeg7audio checkout, run: pip install ".[{extra}]"'
        ) from error
