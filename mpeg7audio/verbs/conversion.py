"""The work of `convert` on one recording, which may run on another machine."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mpeg7audio.audio.sidecars import cue_sheet_of
from mpeg7audio.batch.contents import content_digest, state_of
from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome
from mpeg7audio.batch.paths import way_to
from mpeg7audio.batch.privacy import Readers
from mpeg7audio.document.seal import Seal, seal_of
from mpeg7audio.errors import InputError
from mpeg7audio.files import is_gzipped
from mpeg7audio.threads import Progress
from mpeg7audio.verbs import stamps
from mpeg7audio.verbs.identity import Earlier, checksum_of
from mpeg7audio.verbs.outputs import Sealed, output_for
from mpeg7audio.verbs.request import Request

if TYPE_CHECKING:
    from mpeg7audio.description.description import Description


@dataclass(frozen=True, slots=True)
class Record:
    """What became of one input. `current` needed no work, and `planned` is a dry run's."""

    file: str
    outcome: Literal["described", "current", "planned", "skipped", "failed"]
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
    def of(cls, outcome: Outcome["Record"]) -> "Record":
        """The record of any outcome, under the name that the user gave."""
        if outcome.value is None:
            return cls(outcome.file, "skipped" if outcome.skipped else "failed", outcome.cause)
        return replace(outcome.value, file=outcome.file)


@dataclass(frozen=True)
class Conversion:
    """Describes one input into the destination, unless its description is current."""

    request: Request
    destination: Destination
    relative_to_output: bool
    force: bool
    replace_changed: bool
    update: bool
    dry_run: bool
    progress: Progress | None

    def __call__(self, source: Input, threads: int) -> Record:
        began = time.monotonic()
        if not os.path.isfile(source):
            raise InputError(source, "is not a regular file")
        earlier = Earlier.at(self.destination.target(source))
        is_update = self.update and bool(earlier.head)
        # Without an earlier description, a file that is no recording need never be read whole.
        content = content_digest(source) if earlier.stamp or is_update else None
        if not self.force and self._is_current(source, earlier, content):
            return self._current(source, earlier)
        model = self.request.model.source if self.request.model else None
        others = model, cue_sheet_of(source.path)
        # An update keeps everything, so it may replace an edited description too.
        kind, force = Sealed("describe", keeps_additions=True), self.force or is_update
        output = output_for(source, self.destination, kind, force, *others)
        checksum = checksum_of(source.path) if earlier.checksum else None
        if not self.replace_changed:
            earlier.check_checksum(source.path, checksum)
            if content and (is_update or self.destination.is_mirror):
                earlier.check_sound(source.path, content)
        if self.dry_run:
            return self._planned(source, output.path)

        from mpeg7audio.verbs.write import write_document

        make = self._updated if is_update else self._redone
        description, verb = make(source, earlier, threads, content, checksum)
        self.destination.prepare(source)
        output.durable = earlier.checksum is not None or is_update or verb != "describe"
        write_document(description, output, verb, threads)
        if self.request.strict:
            stamps.refuse_damage(source.path, description.settings, description.notes)
        return Record(
            source.path,
            "described",
            duration=float(description.duration or 0),
            output=output.path,
            size=os.path.getsize(output.path) if os.path.isfile(output.path) else None,
            elapsed=round(time.monotonic() - began, 4),
            notes=(*description.notes, *description.corrections),
        )

    def _measured(
        self,
        source: Input,
        request: Request,
        threads: int,
        content: str | None,
        checksum: str | None,
    ) -> "Description":
        from mpeg7audio.verbs.describing import describe_file

        before, uri = state_of(source), self._uri(source)
        description = describe_file(
            source.path, request, uri, threads, self.progress, content=content, checksum=checksum
        )
        if state_of(source) != before:
            raise InputError(source, "changed while it was being read; run again when it is whole")
        return description

    def _redone(
        self,
        source: Input,
        earlier: Earlier,
        threads: int,
        content: str | None,
        checksum: str | None,
    ) -> tuple["Description", str | None]:
        """A fresh description with what `annotate` added to the earlier one, and its seal."""
        fresh = self._measured(source, self.request, threads, content, checksum)
        if self.destination.is_mirror and not self.replace_changed:
            earlier.check_measures(source.path, fresh)
        seal = seal_of(earlier.path) if earlier.head else None
        if seal is None or seal.state in ("torn", "fragment") or seal == Seal("intact", "describe"):
            return fresh, "describe"
        from mpeg7audio.verbs.keeping import fits_additions, has_additions, with_additions
        from mpeg7audio.verbs.read import read_document

        try:
            stored = read_document(earlier.path)
        except InputError:
            if seal == Seal("intact", "annotate"):
                raise
            # It is being replaced by force, and is no description.
            return fresh, "describe"
        if not has_additions(stored):
            return fresh, "describe"
        if self.request.time_range and not fits_additions(fresh, stored):
            cause = f"{earlier.path} has added segments outside the time range; give another output"
            raise InputError(source, cause)
        kept = with_additions(fresh, stored, os.path.basename(source.path))
        return kept.result_of("describe", fresh.stamp), "annotate"

    def _updated(
        self,
        source: Input,
        earlier: Earlier,
        threads: int,
        content: str | None,
        checksum: str | None,
    ) -> tuple["Description", str | None]:
        """The earlier description with the named descriptors measured anew, and its seal."""
        from mpeg7audio.verbs import updating
        from mpeg7audio.verbs.read import read_document

        before, seal = state_of(earlier.path), seal_of(earlier.path)
        stored = read_document(earlier.path)
        if stored.stored_in is None:
            cause = "is a package or a dialect, which plain MPEG-7 cannot replace"
            raise InputError(source, f"{earlier.path} {cause}")
        request = updating.request_for(stored, self.request, source.path)
        is_checked = earlier.stamp and (earlier.stamp.sound or earlier.is_ranged)
        if not self.replace_changed and not is_checked:
            updating.check_belongs(stored, source.path, threads)
        fresh = self._measured(source, request, threads, content, checksum)
        if state_of(earlier.path) != before:
            raise InputError(
                source, f"{earlier.path} changed while it was being updated; run again"
            )
        result = updating.with_update(stored, fresh, request, f"{self.request.digest} {content}")
        return result, seal.verb_after("update")

    def _is_current(self, source: Input, earlier: Earlier, content: str | None) -> bool:
        """Whether describing it again would give the same. Only content counts, never times."""
        if self.request.checksum and earlier.checksum is None:
            return False
        is_done = (
            self.update and stamps.update_in(earlier.head) == f"{self.request.digest} {content}"
        )
        is_done = is_done or (
            earlier.stamp is not None
            and earlier.stamp.content == content
            and earlier.stamp.request == self.request.digest_for(source.path)
            and stamps.uri_in(earlier.head) == self._uri(source)
        )
        if not is_done:
            return False
        seal = seal_of(earlier.path)
        return seal.state == "intact" and seal.verb in ("describe", "annotate")

    def _current(self, source: Input, earlier: Earlier) -> Record:
        if not self.dry_run:
            # The recording may have been made private since.
            Readers.of([source]).restrict(earlier.path)
        notes = stamps.notes_in(earlier.head)
        if self.request.strict:
            stamps.refuse_damage(source.path, stamps.settings_in(earlier.head), notes)
        return Record(
            source.path,
            "current",
            duration=stamps.duration_in(earlier.head),
            output=earlier.path,
            size=os.path.getsize(earlier.path),
            notes=notes,
        )

    def _uri(self, source: Input) -> str:
        if not self.relative_to_output:
            return self.request.locator(source.relative.removeprefix(source.private))
        way = way_to(source.path, os.path.dirname(os.path.abspath(self.destination.target(source))))
        return Path(source).absolute().as_uri() if way is None else self.request.locator(way)

    def _planned(self, source: Input, target: str) -> Record:
        from mpeg7audio.verbs.estimate import estimate

        duration, size = estimate(source.path, self.request, is_gzipped(target))
        return Record(source.path, "planned", duration=duration, output=target, size=size)
