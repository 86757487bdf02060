"""The work for one file of a conversion, which may run in another process or on another machine."""

import os
import time
from dataclasses import dataclass
from typing import Literal

from mpeg7audio.analysis.settings import Progress
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outputs import make_folder_for, refuse_to_replace
from mpeg7audio.errors import FileError, InputError, Mpeg7AudioError, NotMediaError
from mpeg7audio.files import STANDARD_OUTPUT, is_gzipped
from mpeg7audio.verbs import mirror
from mpeg7audio.verbs.request import Request

Result = Literal["described", "current", "planned", "skipped", "failed"]


@dataclass(frozen=True, slots=True)
class Record:
    """What became of one input. `current` needed no work, and `planned` is a dry run's."""

    file: str
    outcome: Result
    # Why it failed or was skipped.
    cause: str | None = None
    # Seconds of audio. A dry run takes the header's word for it.
    duration: float | None = None
    output: str | None = None
    # Bytes of output, estimated in a dry run.
    size: int | None = None
    # Seconds of work.
    elapsed: float | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of_error(cls, source: Input, error: Mpeg7AudioError) -> "Record":
        """A failure, or a skip if nothing suggested that the file was media."""
        skipped = isinstance(error, NotMediaError) and not source.is_surely_media
        names = source.path, os.path.abspath(source)
        cause = error.cause if isinstance(error, FileError) and error.path in names else str(error)
        return cls(source.path, "skipped" if skipped else "failed", cause)


@dataclass(frozen=True)
class Job:
    """Describes inputs into `output`: a folder that mirrors them, or with no `suffix` one file."""

    request: Request
    output: str
    suffix: str | None
    relative_to_output: bool
    force: bool
    threads: int | None = 1
    progress: Progress | None = None

    def target(self, source: Input) -> str:
        """Where an input's description goes."""
        if self.suffix is None:
            return self.output
        return os.path.normpath(os.path.join(self.output, source.relative + self.suffix))

    def uri(self, source: Input) -> str:
        """The locator that its description gives."""
        if not self.relative_to_output:
            return self.request.locator(source.relative.removeprefix(source.private))
        folder = os.path.dirname(os.path.abspath(self.target(source)))
        return self.request.locator(os.path.relpath(source.path, folder))

    def settled(self, source: Input) -> Record | None:
        """The record of an input that needs no work."""
        if source.skipped or source.error:
            outcome: Result = "skipped" if source.skipped else "failed"
            return Record(source.path, outcome, source.skipped or source.error)
        if self.force or self.output == STANDARD_OUTPUT:
            return None
        target = self.target(source)
        kept = mirror.current(source.path, target, self.request.digest, self.uri(source))
        if kept is None:
            return None
        return Record(
            source.path, "current", None, kept.duration, target, kept.size, None, kept.notes
        )

    def describe(self, source: Input) -> Record:
        """Describe one input and write the result."""
        from mpeg7audio.verbs.describe import describe_file

        began, before = time.monotonic(), _state(source)
        target = self._checked_target(source)
        description = describe_file(
            source.path, self.request, self.uri(source), self.threads, self.progress
        )
        if _state(source) != before:
            raise InputError(
                source, "changed while it was being read; run again when it is complete"
            )
        if self.suffix is not None:
            make_folder_for(target)
        description.write(target, jobs=self.threads)
        size = os.path.getsize(target) if os.path.isfile(target) else None
        duration, elapsed = float(description.duration or 0), round(time.monotonic() - began, 4)
        return Record(
            source.path, "described", None, duration, target, size, elapsed, description.notes
        )

    def plan(self, source: Input) -> Record:
        """Say what `describe` would do, reading only the file's header."""
        from mpeg7audio.verbs.estimate import estimate

        target = self._checked_target(source)
        duration, size = estimate(source.path, self.request, is_gzipped(target))
        return Record(source.path, "planned", None, duration, target, size)

    def _checked_target(self, source: Input) -> str:
        target = self.target(source)
        if target != STANDARD_OUTPUT:
            refuse_to_replace(target, [source, self.request.model_file])
            if not self.force:
                mirror.check_replaceable(target)
        return target


def _state(source: Input) -> tuple[int, int]:
    status = os.stat(source)
    return status.st_size, status.st_mtime_ns
