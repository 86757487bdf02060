"""Checks on the name that `-o` gives, made before the work that would fill it."""

from mpeg7audio.document.seal import objection
from mpeg7audio.errors import OutputError
from mpeg7audio.files import STANDARD_OUTPUT


def check_earlier_result(path: str, command: str, mark: str) -> None:
    """Raise unless `path` is free, or an unedited document of ours with `mark` near its start."""
    if path != STANDARD_OUTPUT and (cause := objection(path, command, mark)):
        raise OutputError(path, f"{cause}; remove it, or choose another name for the output")
