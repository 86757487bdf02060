"""Receipts, which show whether a table, label file or picture is still as we wrote it.

Such formats have no room for a checksum. So it is kept in an extended attribute of the file, or
where the system has none, in a hidden file beside it.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mpeg7audio.batch.whole_files import RECEIPT_SUFFIX

_ATTRIBUTE = "user.mpeg7audio"


class Receipt(NamedTuple):
    """The kind of output, and the `content_digest` that it was written with."""

    kind: str
    digest: str


def _beside(path: str) -> Path:
    folder, name = os.path.split(os.path.realpath(path))
    return Path(folder, f".{name}{RECEIPT_SUFFIX}")


def attach(receipt: Receipt, partial: str, target: str) -> None:
    """Give a receipt to the file `partial`, which is about to be named `target`."""
    text = " ".join(receipt).encode()
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(partial, _ATTRIBUTE, text)
            return
    # An output without a receipt is only harder to replace.
    with suppress(OSError):
        _beside(target).unlink(missing_ok=True)
        with open(_beside(target), "xb") as file:
            file.write(text)


def receipt_of(path: str) -> Receipt | None:
    """A file's receipt, if it has one."""
    text = b""
    if sys.platform == "linux":
        with suppress(OSError):
            text = os.getxattr(path, _ATTRIBUTE)
    if not text and _beside(path).is_file():
        text = _beside(path).read_bytes()
    kind, _, digest = text.decode(errors="replace").partition(" ")
    return Receipt(kind, digest) if digest.partition("-")[0].isdecimal() else None
