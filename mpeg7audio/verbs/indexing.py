"""What one run of `index` has to change, analysing only what is new or sounds different."""

import os
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from mpeg7audio.batch.inputs import Input, files_of
from mpeg7audio.batch.outcomes import Outcome
from mpeg7audio.batch.outputs import Output
from mpeg7audio.batch.run import run
from mpeg7audio.errors import InputError, Mpeg7AudioError
from mpeg7audio.files import StrPath
from mpeg7audio.retrieval.entry import Entry
from mpeg7audio.retrieval.origins import Origin, is_missing, place_of, times_of
from mpeg7audio.retrieval.store import Store
from mpeg7audio.verbs.entries import analysed, content_of, origin_of_held
from mpeg7audio.verbs.index_file import changing
from mpeg7audio.verbs.inputs import (
    Batch,
    load_decoder,
)

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model

# Finished entries wait about this long for others, and then share one transaction.
SAVE_SECONDS = 1.0
# After a model's digest, for a class that came through an upgrade. `--model` then redoes the entry.
WITHOUT_TIMELINE = " in format 1"

SAME_NAME = "is the name of two descriptions; give each its own `source`"
LOST_CLASS = "its sound has changed, so its class is gone; --model gives it a new one"


@dataclass
class Changes:
    """What a run did, as lists of files."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # Files that took over the entry of the same sound, whose own file has gone.
    moved: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # Entries under the inputs whose files no longer exist, and which `prune` would remove.
    gone: list[str] = field(default_factory=list)
    # An input that fails keeps any entry that it had.
    errors: list[Mpeg7AudioError] = field(default_factory=list)
    # By file: why some kinds of search will not find it, and why it was passed over.
    notes: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


class Update:
    """The changes to an index. They reach it in short transactions, so it stays open to others."""

    def __init__(self, index: Store, output: Output, batch: Batch, model: "Model | None") -> None:
        self.index, self.output, self.batch, self.model = index, output, batch, model
        self.digest = model.digest if model else None
        self.changes = Changes()
        with index.reading():
            self.known, self.outdated = index.origins(), index.outdated()
        # Entries that have a new origin, and entries that are to go, by their paths.
        self.relocated: dict[bytes, Origin] = {}
        self.dropped: set[bytes] = set()
        # New entries that are not saved yet, each with the origin of the one that it replaces.
        self._waiting: list[tuple[Origin, Entry, Origin | None]] = []

    def take(self) -> None:
        """Bring the entries of the inputs up to date."""
        due = self._changed_by_times(self.batch.inputs)
        lost = self._lost(due)
        self._keep_same_bytes(due, lost)
        if self.relocated:
            with changing(self.output) as store:
                for path, origin in self.relocated.items():
                    store.relocate(path, origin)
        try:
            self._analyse(due, lost)
        finally:
            self._save()

    def fail(self, name: StrPath, cause: str | OSError) -> None:
        """Record an error that no analysis gave."""
        error = InputError(name, cause)
        self.changes.errors.append(error)
        if self.batch.watch:
            self.batch.watch(Outcome(Input(error.path, ""), error=error))

    def finish(self) -> None:
        """Remove what is to go. That comes last, since only a whole run knows what has moved."""
        if self.dropped:
            with changing(self.output) as store:
                store.remove(self.dropped)

    def _save(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting:
            with changing(self.output) as store:
                store.remove(earlier.path for _, _, earlier in waiting if earlier)
                for origin, entry, _ in waiting:
                    store.add(origin, entry)

    def _changed_by_times(self, inputs: list[Input]) -> dict[Input, Origin]:
        due, seen, real = {}, set(), cache(os.path.realpath)
        for source in (each for each in inputs if each.is_due):
            if source.held:
                origin = origin_of_held(source.held, self.digest)
                if origin.path in seen:
                    self.fail(os.fsdecode(origin.file), SAME_NAME)
                else:
                    seen.add(origin.path)
                    due[source] = origin
                continue
            path = place_of(source.path, real)
            if path in seen:
                continue
            seen.add(path)
            self.dropped |= {place_of(each, real) for each in source.companions} & self.known.keys()
            try:
                times = times_of(files_of([source]))
            except OSError as error:
                self.fail(source, error)
                continue
            origin = Origin(path, os.fsencode(source), times, self.digest)
            earlier = self.known.get(path)
            if earlier and earlier.times == times and self._is_current(earlier):
                self._keep(source, origin.with_content(earlier.content), earlier)
            else:
                due[source] = origin
        return due

    def _is_current(self, earlier: Origin) -> bool:
        """Whether an entry has all that this run would give it, if its file is the same."""
        return earlier.path not in self.outdated and self.digest in (None, earlier.model)

    def _lost(self, due: dict[Input, Origin]) -> dict[bytes, Origin]:
        """The entries whose files have gone, and which a new file of their size may be."""
        sizes = {origin.size for origin in due.values() if origin.path not in self.known}
        alike = (origin for origin in self.known.values() if origin.size in sizes)
        return {origin.path: origin for origin in alike if is_missing(origin)}

    def _keep(self, source: Input, origin: Origin, earlier: Origin) -> None:
        is_moved = origin.path != earlier.path
        (self.changes.moved if is_moved else self.changes.unchanged).append(source.path)
        if (origin.file, origin.times, is_moved) != (earlier.file, earlier.times, False):
            self.relocated[earlier.path] = origin._replace(model=earlier.model)

    def _keep_same_bytes(self, due: dict[Input, Origin], lost: dict[bytes, Origin]) -> None:
        """Take out of `due` the files that were only touched, copied back or moved."""
        by_content = defaultdict(list)
        for origin in lost.values():
            if origin.content and self._is_current(origin):
                by_content[origin.content].append(origin)
        files = ((each, origin) for each, origin in due.items() if not each.held)
        suspects = [each for each, origin in files if by_content or origin.path in self.known]
        for outcome in run(
            content_of, suspects, jobs=self.batch.jobs, scheduler=self.batch.scheduler
        ):
            if outcome.value is None:
                continue
            origin = due[outcome.source].with_content(outcome.value)
            earlier = self.known.get(origin.path) or _take_nearest(
                by_content[origin.content], origin
            )
            if earlier and earlier.content == origin.content and self._is_current(earlier):
                self._keep(outcome.source, origin, earlier)
                lost.pop(earlier.path, None)
                del due[outcome.source]

    def _analyse(self, due: dict[Input, Origin], lost: dict[bytes, Origin]) -> None:
        by_sound = defaultdict(list)
        with self.index.reading():
            for origin in lost.values():
                by_sound[self.index.entry_at(origin.path).statistics].append(origin)
        outcomes = run(
            partial(analysed, self.model),
            [source for source in self.batch.inputs if source in due or not source.is_due],
            jobs=self.batch.jobs,
            scheduler=self.batch.scheduler,
            progress=self.batch.progress,
            watch=self.batch.watch,
            prepare=load_decoder,
        )
        saved = time.monotonic()
        with closing(outcomes):
            for outcome in outcomes:
                if outcome.error:
                    self.changes.errors.append(outcome.error)
                elif outcome.value is None:
                    self.changes.skipped[outcome.file] = str(outcome.skipped)
                else:
                    entry, content = outcome.value
                    origin = due[outcome.source].with_content(content)
                    earlier = self.known.get(origin.path)
                    if earlier is None and entry.statistics:
                        earlier = _take_nearest(by_sound[entry.statistics], origin)
                    self._stage(origin, entry, earlier)
                if time.monotonic() - saved >= SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()

    def _stage(self, origin: Origin, entry: Entry, earlier: Origin | None) -> None:
        file = os.fsdecode(origin.file)
        if earlier is None:
            self.changes.added.append(file)
        elif earlier.path == origin.path:
            self.changes.updated.append(file)
        else:
            self.changes.moved.append(file)
            self.relocated[earlier.path] = origin
        if earlier and earlier.model and not self.model and not entry.histogram:
            with self.index.reading():
                before = self.index.entry_at(earlier.path)
            if before.statistics == entry.statistics or origin.is_same_file(earlier):
                suffix = WITHOUT_TIMELINE if earlier.path in self.outdated else ""
                origin = origin._replace(model=earlier.model + suffix)
                entry = entry.with_classes_of(before)
            else:
                self.changes.notes[file] = LOST_CLASS
        if entry.note:
            self.changes.notes[file] = entry.note
        self._waiting.append((origin, entry, earlier))


def _take_nearest(candidates: list[Origin], origin: Origin) -> Origin | None:
    """Of several copies that have gone, a file takes the place of one with its name."""
    if not candidates:
        return None
    name = os.path.basename(origin.path)
    nearest = next(
        (each for each in candidates if os.path.basename(each.path) == name), candidates[0]
    )
    candidates.remove(nearest)
    return nearest
