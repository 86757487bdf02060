"""`index`"""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.paths import inside
from mpeg7audio.description.description import Description
from mpeg7audio.errors import OutputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import searching
from mpeg7audio.options.option import takes
from mpeg7audio.retrieval.origins import Origin, is_missing, under
from mpeg7audio.retrieval.store import Store
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.entries import name_of
from mpeg7audio.verbs.index_file import checked_output, is_index
from mpeg7audio.verbs.indexing import Changes, Update
from mpeg7audio.verbs.inputs import SOUNDS, Batch

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model


@takes(*searching.INDEX)
def index(
    inputs: StrPath | Description | Iterable[StrPath | Description],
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
    recorded, not raised. A run that is interrupted keeps the entries that it has finished.

    >>> len(mpeg7audio.index("samples/classes", "classes.index").added)
    18
    """
    name = os.fspath(output)
    batch = Batch(
        inputs, SOUNDS, jobs, progress, watch, scheduler=scheduler, objects=(Description,)
    )
    has_inputs = bool(batch.paths or batch.inputs)
    if not has_inputs and (remove or not prune):
        raise UsageError("name the files or folders to index or to remove")
    if remove and (prune or model):
        raise UsageError("remove goes with neither prune nor model")
    if model is not None:
        from mpeg7audio.verbs.model import as_model

        model = as_model(model)
    batch.leave_out(name)
    file = checked_output(name, batch, force)
    is_new = not remove and has_inputs and not is_index(name)
    with closing(Store(None if is_new else name, OutputError)) as current:
        update = Update(current, file, batch, model)
        if remove:
            held = [name_of(source.held) for source in batch.inputs if source.held]
            _remove(update, [*batch.paths, *held])
        else:
            _update(update, batch, prune)
        update.finish()
    return update.changes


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
    if not batch.paths and not batch.inputs:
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
    elif any(source.held for source in batch.inputs):
        origins = []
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
