"""A caller's binary file object as bytes that can be read in any order."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from mpeg7audio.audio.splices import Splice
from mpeg7audio.errors import InputError, UsageError

NAMELESS = "file object"
# More of a stream that cannot seek is spooled to a temporary file.
IN_MEMORY = 8 << 20


def is_file_object(given: object) -> bool:
    """Whether this is something to read bytes from."""
    return callable(getattr(given, "read", None))


def path_of(file: Any) -> str | None:
    """The name that it was opened by, if it has one."""
    name = getattr(file, "name", None)
    return os.fsdecode(name) if name and isinstance(name, str | bytes | os.PathLike) else None


@contextmanager
def content_of(file: Any) -> Iterator[Splice]:
    """All from its present position on. It is left open. Raises InputError."""
    name = path_of(file) or NAMELESS
    if isinstance(file, io.TextIOBase):
        raise UsageError(f'{name} is open for text; open it with "rb"')
    with ExitStack() as stack:
        try:
            if not isinstance(file.read(0), bytes):
                raise UsageError(f"{name} does not give bytes")
            if hasattr(file, "seekable") and file.seekable():
                start = file.tell()
            else:
                # The ends of a file say how it is laid out, and some descriptors read it twice.
                spool = stack.enter_context(tempfile.SpooledTemporaryFile(IN_MEMORY))
                shutil.copyfileobj(file, spool)
                file, start = spool, 0
            file.seek(0, os.SEEK_END)
            content = Splice(file, range(start, file.tell()))
        except UsageError:
            raise
        except (OSError, ValueError, EOFError) as error:
            raise InputError(name, f"cannot be read: {error}") from error
        yield content
