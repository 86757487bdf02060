"""An index as an output: what it may replace, and how changes reach it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.batch.inputs import files_of
from mpeg7audio.batch.outputs import Objection, Output
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import OutputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.retrieval.store import Store, is_about_access
from mpeg7audio.verbs.inputs import Batch
from mpeg7audio.verbs.outputs import output_of


class _Indexes:
    """The kind of output that an index is."""

    def objection(self, path: str) -> Objection | None:
        try:
            with closing(Store(path, OutputError)) as store:
                if not store.is_empty():
                    with store.reading():
                        pass
        except OutputError as error:
            if is_about_access(error):
                raise
            return Objection(error.cause)
        return None

    def mark(self, partial: str, target: str) -> None:
        """The database's header says what it is."""


def is_index(path: str) -> bool:
    """Whether this file holds an index that can be added to."""
    if not os.path.isfile(path) or _Indexes().objection(path):
        return False
    # Opening it has rolled back what a killed first run left.
    return os.path.getsize(path) > 0


def checked_output(name: str, batch: Batch, force: bool) -> Output:
    """Whatever would stop the index being written is found now, not last."""
    exists = os.path.exists(name)
    if name == STANDARD_OUTPUT or (exists and not os.path.isfile(name) and not os.path.isdir(name)):
        raise UsageError("an index needs a file name")
    if not exists and (is_media_name(name) or is_document(name)):
        raise UsageError(f"{name} is a name for audio or XML, not for an index")
    output = output_of(name, _Indexes(), files_of(batch.inputs), force)
    output.check_folder()
    if exists and not os.access(name, os.W_OK):
        raise OutputError(name, "cannot write: permission denied")
    return output


@contextmanager
def changing(output: Output) -> Iterator[Store]:
    """One transaction on the index, which is made if it is new."""
    name, readers = output.path, output.readers
    output.check()
    try:
        if os.path.isfile(name) and _Indexes().objection(name):
            os.unlink(name)
        # SQLite would make it readable to all, and gives its journal the same permissions.
        os.close(os.open(name, os.O_CREAT | os.O_RDWR, readers.limit(0o666)))
        readers.restrict(name)
        with closing(Store(name, OutputError)) as store, store.writing():
            yield store
    except OSError as error:
        raise OutputError(name, f"cannot write: {error.strerror}") from error
    finally:
        # A new index whose transaction failed would stay, empty.
        if os.path.isfile(name) and not os.path.getsize(name):
            os.unlink(name)
