"""The one rule for what an output may replace.

| What is there                                            | Without `force`            |
|----------------------------------------------------------|----------------------------|
| An input, or a protected file                            | Refused, even with `force` |
| Nothing; an empty, zero-filled or torn file; same bytes  | Written                    |
| An earlier output of the same kind, not edited           | Replaced                   |
| Anything else                                            | Refused, with the cause    |
"""

import gzip
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple, Protocol, cast

from mpeg7audio.batch import receipts
from mpeg7audio.batch.contents import (
    State,
    content_digest,
    is_remnant,
    is_zero_filled,
    size_in,
    state_of,
)
from mpeg7audio.batch.privacy import Readers
from mpeg7audio.batch.whole_files import partial_file
from mpeg7audio.errors import OutputError
from mpeg7audio.files import STANDARD_OUTPUT, is_gzipped

# Lists of digits gain under 10% from the higher levels, at four times the cost.
GZIP_LEVEL = 1

EDITED = "was edited after it was written"
IS_INPUT = "this is also an input; choose another name for the output"


class Objection(NamedTuple):
    """Why a file is not an untouched output of some kind."""

    cause: str
    # It may yet prove to be the same as the new output, or a torn copy of it.
    tentative: bool = False


class Kind(Protocol):
    """A kind of output, which knows its own files."""

    def objection(self, path: str) -> Objection | None:
        """None if the file is an earlier output of this kind that nobody has edited."""

    def mark(self, partial: str, target: str) -> None:
        """Do what it takes to know a finished file later."""


@dataclass(frozen=True)
class Receipted:
    """A kind that is known by its receipt."""

    verb: str
    # A log differs from run to run, so only its unfinished last line shows that it is torn.
    is_log: bool = False

    def objection(self, path: str) -> Objection | None:
        receipt = receipts.receipt_of(path)
        if receipt is None or receipt.kind != self.verb:
            cause = f"exists, and nothing shows that `{self.verb}` wrote it"
            return Objection(cause, tentative=not self.is_log)
        missing = size_in(receipt.digest) - os.path.getsize(path)
        if not missing and receipt.digest == content_digest(path):
            return None
        if self.is_log and missing >= 0 and not _ends_with_line(path):
            return None
        return Objection(EDITED, tentative=missing >= 0 and not self.is_log)

    def mark(self, partial: str, target: str) -> None:
        receipts.attach(receipts.Receipt(self.verb, content_digest(partial)), partial, target)


def _ends_with_line(path: str) -> bool:
    with open(path, "rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"


def refuse_inputs(targets: Iterable[str], inputs: Iterable[str]) -> None:
    """Raise if any target is one of the inputs, under whatever name."""
    taken = {identity: target for target in targets if (identity := _identity(target))}
    if taken:
        for identity in map(_identity, inputs):
            if identity in taken:
                raise OutputError(taken[identity], IS_INPUT)


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


@dataclass
class Output:
    """A file to write. `check` it before the work, and fill it through `opened`."""

    path: str
    kind: Kind
    inputs: Sequence[str]
    # Says why a file is never to be replaced, if it is such a one.
    protection: Callable[[str], str | None]
    force: bool = False
    # Files that limit who may read the output, besides the inputs.
    sources: Sequence[str] = ()
    # It replaces something that cannot be made again, so it must be on the disk first.
    durable: bool = False
    _judged: tuple[State | None, Objection | None] | None = field(default=None, init=False)

    @property
    def readers(self) -> Readers:
        """Who may read it."""
        return Readers.of([*self.inputs, *self.sources])

    def check(self) -> None:
        """Raise OutputError now, if it is certain that this cannot be written."""
        if self._is_stream():
            return
        if os.path.isdir(self.path):
            raise OutputError(self.path, "this is a folder; name a file")
        with _blaming(self.path):
            objection = self._objection()
        if objection and not objection.tentative:
            raise self._refusal(objection)

    def check_folder(self) -> None:
        """Like `check`, for an output whose folder must exist already."""
        self.check()
        if self._is_stream():
            return
        folder = os.path.dirname(os.path.realpath(self.path))
        if not os.path.isdir(folder):
            raise OutputError(self.path, "cannot write: its folder does not exist")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise OutputError(self.path, "cannot write: permission denied")

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        """A stream for the bytes. `-` is standard output, and a `.gz` name is compressed."""
        self.check()
        name = "standard output" if self.path == STANDARD_OUTPUT else self.path
        with _blaming(name), ExitStack() as stack:
            if self.path == STANDARD_OUTPUT:
                stream = sys.stdout.buffer
                stack.callback(stream.flush)
            elif self._is_stream():
                stream = stack.enter_context(open(self.path, "wb"))
            else:
                stream = stack.enter_context(self._whole_file())
            if is_gzipped(self.path):
                compressed = gzip.GzipFile("", "wb", GZIP_LEVEL, stream, mtime=0)
                stream = cast(BinaryIO, stack.enter_context(compressed))
            yield stream

    def write(self, pieces: Iterable[bytes]) -> None:
        """Fill the file with these bytes."""
        with self.opened() as stream:
            stream.writelines(pieces)

    def _is_stream(self) -> bool:
        """A pipe, or a device such as /dev/null, is written to and not replaced."""
        if self.path == STANDARD_OUTPUT:
            return True
        with suppress(OSError):
            mode = os.stat(self.path).st_mode
            return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
        return False

    def _objection(self) -> Objection | None:
        """The file is judged once, and again if it has changed since."""
        state = state_of(self.path)
        if self._judged is None or self._judged[0] != state:
            self._judged = state, self._judge() if state else None
        return self._judged[1]

    def _judge(self) -> Objection | None:
        refuse_inputs([self.path], self.inputs)
        if not os.path.getsize(self.path):
            return None
        objection = None if self.force else self.kind.objection(self.path)
        if not self.force and objection is None:
            return None
        if cause := self.protection(self.path):
            raise OutputError(self.path, f"{cause}; choose another name for the output")
        return None if self.force or is_zero_filled(self.path) else objection

    def _refusal(self, objection: Objection) -> OutputError:
        return OutputError(self.path, f"{objection.cause}; --force replaces it")

    @contextmanager
    def _whole_file(self) -> Iterator[BinaryIO]:
        target = os.path.realpath(self.path) if os.path.islink(self.path) else self.path
        readers = self.readers

        def finish(partial: str) -> None:
            objection = self._objection()
            if objection and not (objection.tentative and is_remnant(target, partial)):
                raise self._refusal(objection)
            self.kind.mark(partial, target)
            if os.path.exists(target):
                _inherit_permissions(partial, target, readers)
            if self.durable:
                os.fsync(file.fileno())

        with partial_file(target, readers.limit(0o666), finish) as file:
            readers.restrict(file.name)
            yield file


def _inherit_permissions(partial: str, target: str, readers: Readers) -> None:
    old, new = os.stat(target), os.stat(partial)
    mode = stat.S_IMODE(old.st_mode)
    if old.st_gid != new.st_gid and readers.group is None:
        try:
            os.chown(partial, -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    with suppress(PermissionError):
        os.chmod(partial, readers.limit(mode))
    readers.restrict(partial)


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader has gone, as `head` does. That is for the command line to end quietly.
        raise
    except OSError as error:
        raise OutputError(path, f"cannot write: {error.strerror or error}") from error
