"""`index`

New entries gather in a temporary database, and reach the index in one short transaction at the end.
"""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.batch.inputs import files_of
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Objection, Output
from mpeg7audio.batch.paths import inside
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import OutputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.retrieval.origins import Origin, is_missing, under
from mpeg7audio.retrieval.store import Store, is_about_access
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.indexing import Changes, Update
from mpeg7audio.verbs.inputs import SOUNDS, Batch, Paths
from mpeg7audio.verbs.outputs import output_of

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model


@takes(*verbs.INDEX)
def index(
    inputs: Paths,
    output: StrPath,
    *,
    remove: bool = False,
    prune: bool = False,
    model: "Model | StrPath | None" = None,
    force: bool = False,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Changes:
    """Add recordings, descriptions or folders of them to an index, or take them out.

    Only new and changed sound is analysed, and progress is in such files. A file that fails is
    recorded, not raised.

    >>> len(mpeg7audio.index("samples/classes", "classes.index").added)
    18
    """
    name = os.fspath(output)
    batch = Batch(inputs, SOUNDS, jobs, progress, watch, scheduler=scheduler)
    if not batch.paths and (remove or not prune):
        raise UsageError("name the files or folders to index or to remove")
    if remove and (prune or model):
        raise UsageError("remove goes with neither prune nor model")
    if model is not None:
        from mpeg7audio.verbs.model import as_model

        model = as_model(model)
    batch.leave_out(name)
    file = _checked_output(name, batch, force)
    is_new = not remove and bool(batch.paths) and not _is_index(name)
    with (
        closing(Store(None if is_new else name, OutputError)) as current,
        closing(Store(None, OutputError)) as staged,
    ):
        update = Update(current, staged, batch, model)
        if remove:
            _remove(update, batch.paths)
        else:
            _update(update, batch, prune)
        if not update.is_empty:
            _write(update, file)
    return update.changes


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


def _is_index(path: str) -> bool:
    if not os.path.isfile(path) or _Indexes().objection(path):
        return False
    # Opening it has rolled back what a killed first run left.
    return os.path.getsize(path) > 0


def _checked_output(name: str, batch: Batch, force: bool) -> Output:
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


def _remove(update: Update, names: list[str]) -> None:
    origins = list(update.known.values())
    for name in names:
        # An entry whose folder has moved is still known by the name that it was given.
        spelt = (each for each in origins if inside(os.fsdecode(each.file), name))
        found = under(name, origins) or list(filter(is_missing, spelt))
        if not found:
            update.fail(name, "is not in the index")
        update.dropped.update(origin.path for origin in found)
    update.changes.removed = _files(update.known[path] for path in update.dropped)


def _update(update: Update, batch: Batch, prune: bool) -> None:
    changes, origins = update.changes, list(update.known.values())
    if not batch.paths:
        # If the index has moved with its files, they are where their given names lead.
        given = _files(filter(is_missing, origins))
        batch.inputs = Batch(list(filter(os.path.isfile, given)), SOUNDS).inputs
    update.take()
    seen = [*changes.added, *changes.updated, *changes.unchanged, *changes.moved]
    if batch.paths:
        if not seen and not changes.errors:
            for name in batch.paths:
                update.fail(name, SOUNDS.none_found)
        # A folder that is missing or empty may be a disk that is not mounted, so it loses nothing.
        folders = [name for name in batch.paths if os.path.isdir(name)]
        filled = [name for name in folders if any(inside(file, name) for file in seen)]
        origins = [origin for name in filled for origin in under(name, origins)]
    settled, present = update.relocated.keys() | update.dropped, set(map(os.fsencode, seen))
    unseen = (each for each in origins if each.path not in settled and each.file not in present)
    gone = set(filter(is_missing, unseen))
    if prune:
        changes.removed = _files(gone)
        update.dropped.update(origin.path for origin in gone)
    else:
        changes.gone = _files(gone)


def _files(origins: Iterable[Origin]) -> list[str]:
    return [os.fsdecode(origin.file) for origin in sorted(origins)]


def _write(update: Update, output: Output) -> None:
    name, readers = output.path, output.readers
    output.check()
    try:
        if os.path.isfile(name) and _Indexes().objection(name):
            os.unlink(name)
        # SQLite would make it readable to all, and gives its journal the same permissions.
        os.close(os.open(name, os.O_CREAT | os.O_RDWR, readers.limit(0o666)))
        readers.restrict(name)
        with closing(Store(name, OutputError)) as store, store.writing():
            update.apply(store)
    except OSError as error:
        raise OutputError(name, f"cannot write: {error.strerror}") from error
    finally:
        # A new index whose transaction failed would stay, empty.
        if os.path.isfile(name) and not os.path.getsize(name):
            os.unlink(name)
