"""The output folder: which descriptions in it are current, and which may be replaced.

There is no ledger beside the descriptions, so there is none to tear, lock or lose. Each carries a
stamp that names its settings and its source, and a seal that shows whether it was edited.
"""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import escape, unescape

from mpeg7audio.audio.fingerprint import fingerprint
from mpeg7audio.batch.outputs import PARTIAL_SUFFIX, ends_whole_gzip
from mpeg7audio.description.times import parse_duration
from mpeg7audio.document.seal import ends_sealed, objection
from mpeg7audio.errors import OutputError
from mpeg7audio.files import open_stored

HEAD_BYTES, TAIL_BYTES = 8192, 64

_STAMP = re.compile(rb'<Setting name="stamp" value="([0-9a-f]+) ((\d+)-[0-9a-f]+)"/>')
_DURATION = re.compile(rb"<MediaDuration>(P[0-9A-Z]+)<")
_NOTE = re.compile(rb"<FreeTextAnnotation>([^<]*)<")


@dataclass(frozen=True)
class Current:
    """What the head of a description that needs no work says."""

    duration: float | None
    notes: tuple[str, ...]
    size: int


def current(source: str, target: str, digest: str, uri: str) -> Current | None:
    """The description at `target`, if describing `source` again would not change it."""
    if not os.path.isfile(target):
        return None
    try:
        with open_stored(target) as file:
            head, written = file.read(HEAD_BYTES), os.fstat(file.fileno())
            # Sought through the descriptor, since a gzip file would decompress all that it passes.
            os.lseek(file.fileno(), max(written.st_size - TAIL_BYTES, 0), os.SEEK_SET)
            ends_whole = ends_whole_gzip if isinstance(file, gzip.GzipFile) else ends_sealed
            if not ends_whole(os.read(file.fileno(), TAIL_BYTES)):
                return None
        stamp = _STAMP.search(head)
        if (
            not stamp
            or stamp[1].decode() != digest
            or f">{escape(uri, False)}<".encode() not in head
        ):
            return None
        if _changed(source, stamp[2].decode(), int(stamp[3]), written.st_mtime_ns):
            return None
        duration = _DURATION.search(head)
        return Current(
            float(parse_duration(duration[1].decode())) if duration else None,
            tuple(unescape(note.decode()) for note in _NOTE.findall(head, 0, stamp.start())),
            written.st_size,
        )
    except (OSError, EOFError, zlib.error, ValueError):
        return None


def _changed(source: str, sample: str, size: int, described: int) -> bool:
    status = os.stat(source)
    if status.st_size != size:
        return True
    # Any write, move or restore sets the change time, which no program can put back.
    if os.name == "posix" and status.st_ctime_ns < described:
        return False
    return status.st_mtime_ns > described or fingerprint(source) != sample


def check_replaceable(target: str) -> None:
    """Raise unless nothing would be lost by writing to `target`."""
    if cause := objection(target, "describe", '<Setting name="stamp"'):
        raise OutputError(target, f"{cause}; --force replaces it")


@contextmanager
def occupy(folder: str, subfolders: Iterable[str], waiting: Callable[[], None]) -> Iterator[None]:
    """Make the output folder and hold it against other runs. Partial files go when the run ends."""
    try:
        os.makedirs(folder, exist_ok=True)
        if not os.access(folder, os.W_OK | os.X_OK):
            raise OutputError(folder, "cannot write to this folder")
    except OSError as error:
        raise OutputError(folder, f"cannot make this folder: {error.strerror}") from error
    with _lock(folder, waiting):
        try:
            yield
        finally:
            for subfolder in subfolders:
                with suppress(OSError):
                    for name in os.listdir(subfolder):
                        if name.endswith(PARTIAL_SUFFIX):
                            os.unlink(os.path.join(subfolder, name))


@contextmanager
def _lock(folder: str, waiting: Callable[[], None]) -> Iterator[None]:
    # Without a lock (Windows, some network mounts) two runs repeat work, but every file is whole.
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                waiting()
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
