"""Bring an index up to date, analysing only what is new or changed.

New entries gather in a temporary database, and reach the index in one short transaction at the
end. Until then the index is untouched and open to searches and to other runs.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from mpeg7audio.batch.inputs import Input, find, media_or_document
from mpeg7audio.description.description import Description
from mpeg7audio.errors import InputError, Mpeg7AudioError, OutputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath
from mpeg7audio.retrieval.entry import Analyst, optional_model
from mpeg7audio.retrieval.store import Origin, Store

if TYPE_CHECKING:
    from mpeg7audio.recognition.model import Model

Paths = StrPath | Iterable[StrPath]


@dataclass
class Changes:
    """What a run did, as lists of files."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # Entries under the inputs whose files no longer exist, and which `prune` would remove.
    gone: list[str] = field(default_factory=list)
    # An input that fails keeps any entry that it had.
    errors: list[Mpeg7AudioError] = field(default_factory=list)
    # By file: why some kinds of search will not find it.
    notes: dict[str, str] = field(default_factory=dict)


def index(
    inputs: Paths,
    output: StrPath,
    *,
    remove: bool = False,
    prune: bool = False,
    model: "Model | StrPath | None" = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Changes:
    """Add recordings, descriptions or folders of them to the index `output`, or `remove` them.

    `prune` removes the entries whose files have gone: those under the inputs, or all if there are
    no inputs. `model` adds each entry's class and state histogram. `progress` is called with the
    files done and the files due. A file that fails is recorded, not raised.

    >>> len(index("samples/classes", "sounds.index").added)
    18
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike | Description) else list(inputs)
    names = [os.fspath(path) for path in paths if not isinstance(path, Description)]
    if len(names) < len(paths):
        raise UsageError("an entry is known by its file; write the description, and index that")
    if not names and (remove or not prune):
        raise UsageError("name the files or folders to index or to remove")
    if remove and (prune or model):
        raise UsageError("remove goes with neither prune nor model")
    known = _known(output, needed=remove or not names)
    changes = Changes()
    renamed: list[Origin] = []
    with closing(Store(None, OutputError)) as staged:
        if remove:
            dropped = _named(names, known, changes)
        else:
            analyst = Analyst(optional_model(model), jobs=jobs)
            sources = _sources(names, analyst, changes)
            due, renamed = _due(sources, known, analyst.model, changes)
            with staged.writing():
                for done in _stage(due, known, analyst, scheduler, staged, changes):
                    if progress:
                        progress(done, len(due))
            dropped = _gone(names, known.keys() - sources.keys())
        files = [os.fsdecode(known[path].file) for path in dropped]
        if remove or prune:
            changes.removed = files
        else:
            changes.gone, dropped = files, []
        if changes.added or changes.updated or dropped or renamed:
            with (
                _removed_if_empty(output),
                closing(Store(output, OutputError, create=True)) as store,
                store.writing(),
            ):
                store.remove(dropped)
                for origin in renamed:
                    store.rename(origin)
                if not remove:
                    store.merge(staged)
    return changes


@contextmanager
def _removed_if_empty(path: StrPath) -> Iterator[None]:
    """SQLite makes the file first, so a new index whose transaction fails would stay, empty."""
    try:
        yield
    finally:
        if os.path.isfile(path) and not os.path.getsize(path):
            os.unlink(path)


def _known(output: StrPath, *, needed: bool) -> dict[bytes, Origin]:
    """The entries so far. Whatever would stop the index being written is found now, not last."""
    if os.fspath(output) in (STANDARD_OUTPUT, ""):
        raise UsageError("an index needs a file name")
    folder = os.path.dirname(os.path.realpath(output))
    if not os.path.isdir(folder):
        raise OutputError(output, "cannot write: its folder does not exist")
    exists = os.path.exists(output)
    if not os.access(folder, os.W_OK) or (exists and not os.access(output, os.W_OK)):
        raise OutputError(output, "cannot write: permission denied")
    if not exists and not needed:
        if media_or_document(os.fspath(output)):
            raise UsageError(f"{os.fspath(output)} is a name for audio or XML, not for an index")
        return {}
    with closing(Store(output, OutputError)) as store:
        if not needed and store.is_empty():
            return {}
        with store.reading():
            return store.origins()


def _place(name: str, real: Callable[[str], str] = os.path.realpath) -> bytes:
    """One absolute path for a file, by whichever folders it was reached."""
    folder, base = os.path.split(name)
    return os.fsencode(os.path.join(real(folder), base))


def _under(name: str, paths: Iterable[bytes]) -> list[bytes]:
    """The paths that are this file, or lie in this folder."""
    file, folder = _place(name), os.fsencode(os.path.join(os.path.realpath(name), ""))
    return [path for path in paths if path == file or path.startswith(folder)]


def _named(names: list[str], known: dict[bytes, Origin], changes: Changes) -> list[bytes]:
    paths: set[bytes] = set()
    for name in names:
        found = [_place(name)] if _place(name) in known else _under(name, known)
        paths.update(found)
        if not found:
            changes.errors.append(InputError(name, "is not in the index"))
    return sorted(paths)


def _gone(names: list[str], unseen: set[bytes]) -> list[bytes]:
    """A folder that is missing or empty may be a disk that is not mounted, so it loses nothing."""
    if names:
        folders = {name: _under(name, unseen) for name in names if os.path.isdir(name)}
        filled = (
            name for name, paths in folders.items() if paths and find(name, media_or_document)
        )
        unseen = {path for name in filled for path in folders[name]}
    return sorted(filter(_is_missing, unseen))


def _is_missing(path: bytes) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _sources(names: list[str], analyst: Analyst, changes: Changes) -> dict[bytes, Input]:
    real = cache(os.path.realpath)
    sources = {_place(source.path, real): source for source in analyst.find(names)}
    if not sources:
        changes.errors += [
            InputError(name, "holds no recordings or descriptions") for name in names
        ]
    return sources


def _due(
    sources: dict[bytes, Input],
    known: dict[bytes, Origin],
    model: "Model | None",
    changes: Changes,
) -> tuple[dict[Input, Origin], list[Origin]]:
    """The files to analyse, and the current entries that the user now spells differently."""
    due, renamed = {}, []
    digest = model.digest if model else None
    for path, source in sources.items():
        try:
            status = os.stat(source)
        except OSError as error:
            changes.errors.append(InputError(source, error))
            continue
        # The change time shows a file that was swapped for one of the same size and date.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        origin, earlier = Origin(path, os.fsencode(source), stamp, digest), known.get(path)
        if earlier and earlier.stamp == stamp and digest in (None, earlier.model):
            changes.unchanged.append(source.path)
            renamed += [origin] if origin.file != earlier.file else []
        else:
            due[source] = origin
    return due, renamed


def _stage(
    due: dict[Input, Origin],
    known: dict[bytes, Origin],
    analyst: Analyst,
    scheduler: str | None,
    staged: Store,
    changes: Changes,
) -> Iterator[int]:
    """Analyse the files into `staged`, counting them."""
    outcomes = analyst.each(Analyst.entry, list(due), scheduler)
    for done, (source, outcome) in enumerate(zip(due, outcomes, strict=True), 1):
        if outcome.error:
            changes.errors.append(outcome.error)
        else:
            entry = outcome.result()
            staged.add(due[source], entry)
            (changes.updated if due[source].path in known else changes.added).append(source.path)
            if entry.note:
                changes.notes[source.path] = entry.note
        yield done
