"""Output files that appear whole or not at all, and never in place of an input."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, cast

from mpeg7audio.errors import OutputError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, is_gzipped

PARTIAL_SUFFIX = ".mpeg7audio-partial"

# Lists of digits gain under 10% from the higher levels, at four times the cost.
GZIP_LEVEL = 1
# What a flush and then the end of the stream leave before gzip's 8-byte trailer.
_GZIP_END = b"\0\0\xff\xff\3\0"


def ends_whole_gzip(tail: bytes) -> bool:
    """Whether these are the last bytes of a gzip file that `whole_file` finished."""
    return tail[:-8].endswith(_GZIP_END)


def refuse_to_replace(path: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Raise if `path` is one of the inputs, under whatever name."""
    if not os.path.exists(path):
        return
    for source in inputs:
        if source is not None and os.path.exists(source) and os.path.samefile(source, path):
            raise OutputError(path, "this is also an input; choose another name for the output")


def check_folder(path: str) -> None:
    """Raise if `path` is a folder, or lies in none."""
    if os.path.isdir(path):
        raise OutputError(path, "this is a folder; name a file")
    if not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise OutputError(path, "cannot write: its folder does not exist")


def make_folder_for(path: str) -> None:
    """Make the folders that lead to the file `path`."""
    try:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
    except OSError as error:
        raise OutputError(path, f"cannot make its folder: {error.strerror}") from error


@contextmanager
def whole_path(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Iterator[str]:
    """Give a temporary path to fill, which takes the name `path` if the block succeeds."""
    refuse_to_replace(path, inputs)
    if os.path.isdir(path):
        raise OutputError(path, "this is a folder; name a file")
    target = os.path.realpath(path) if os.path.islink(path) else os.fspath(path)
    partial = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}{PARTIAL_SUFFIX}")
    try:
        with _blaming(path):
            yield partial
            if os.path.exists(target):
                os.chmod(partial, os.stat(target).st_mode)
            os.replace(partial, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(partial)
        raise


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader has gone, as `head` does. That is for the command line to end quietly.
        raise
    except OSError as error:
        raise OutputError(path, f"cannot write: {error.strerror or error}") from error


@contextmanager
def whole_file(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Iterator[BinaryIO]:
    """Open `path` for writing bytes. `-` is standard output, and a `.gz` name is compressed."""
    name = os.fspath(path)
    with _blaming("standard output" if name == STANDARD_OUTPUT else name), ExitStack() as stack:
        if name == STANDARD_OUTPUT:
            stream = sys.stdout.buffer
            stack.callback(stream.flush)
        elif os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name)):
            # A pipe or a device such as /dev/null must be written to, not replaced.
            stream = stack.enter_context(open(name, "wb"))
        else:
            stream = stack.enter_context(open(stack.enter_context(whole_path(name, inputs)), "xb"))
        if is_gzipped(name):
            compressed = gzip.GzipFile("", "wb", GZIP_LEVEL, stream, mtime=0)
            stream = cast(BinaryIO, stack.enter_context(compressed))
            # This marks the end, so that a file cut short is known without decompressing it.
            stack.callback(stream.flush)
        yield stream
