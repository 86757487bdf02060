"""Names of files, and the one rule for which of them are gzipped."""

import gzip
import os
from typing import BinaryIO, cast

StrPath = str | os.PathLike[str]

STANDARD_OUTPUT = "-"


def is_gzipped(path: StrPath) -> bool:
    """Whether a file of this name is read and written through gzip."""
    return os.fspath(path).lower().endswith(".gz")


def open_stored(path: StrPath) -> BinaryIO:
    """Open a file for reading bytes, through gzip if its name ends in `.gz`."""
    opener = gzip.open if is_gzipped(path) else open
    return cast(BinaryIO, opener(path, "rb"))


def suffix_of(path: StrPath) -> str:
    """What follows the last dot of a file's name, in lower case and before any `.gz`."""
    name = os.path.basename(path).lower().removesuffix(".gz")
    return name.rpartition(".")[2] if "." in name else ""
