"""`annotate`"""

import os
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from fractions import Fraction
from urllib.parse import unquote

from mpeg7audio.annotation import timed_text
from mpeg7audio.annotation.catalogue import Row, merged, read_catalogue
from mpeg7audio.annotation.entries import with_entries
from mpeg7audio.annotation.matching import Candidate, match
from mpeg7audio.batch.contents import state_of
from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input, Wanted, gather
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Receipted
from mpeg7audio.batch.whole_files import sweep
from mpeg7audio.description.description import Segment
from mpeg7audio.description.excerpts import clipped_to
from mpeg7audio.description.time_range import TimeRange
from mpeg7audio.document.amending import Amendment
from mpeg7audio.document.names import without_document_suffix
from mpeg7audio.document.seal import head_of, seal_of
from mpeg7audio.errors import InputError, Mpeg7AudioError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import archiving
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress, job_count
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, Paths
from mpeg7audio.verbs.outputs import Sealed, output_for, output_of
from mpeg7audio.verbs.stamps import uri_in
from mpeg7audio.verbs.write import write_pieces

# A description that is changed in place must be on the disk before it takes its name. That wait is
# as long as the work, so more workers than cores keep the cores busy.
WAITING_WORKERS = 2

_TIMED_TEXT = Wanted(lambda name: name.lower().endswith(timed_text.SUFFIXES), "not timed text", "")


@dataclass
class Annotated:
    """What `annotate` did, and what it could not use."""

    # The descriptions that gained something, and those that had it all already or matched nothing.
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    errors: list[Mpeg7AudioError] = field(default_factory=list)
    # Each row, or file of segments, that matched no description, with its place and the cause.
    unmatched: list[str] = field(default_factory=list)
    unknown_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@takes(*archiving.ANNOTATE)
def annotate(
    inputs: Paths,
    output: StrPath | None = None,
    *,
    metadata: StrPath | None = None,
    segments: StrPath | None = None,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Annotated:
    """Add catalogue data or segments to stored descriptions, without their audio.

    Nothing else in them changes, and what is added survives a later `describe`. Of several
    descriptions, one that fails is left as it is and its error returned.

    >>> _ = open("catalogue.csv", "w").write("file,title\\nbell.wav,The noon bell\\n")
    >>> mpeg7audio.annotate("bell.wav.xml", "titled.xml", metadata="catalogue.csv").changed
    ['bell.wav.xml']
    >>> mpeg7audio.read("titled.xml").creation.title
    'The noon bell'
    """
    if metadata is None and segments is None:
        raise UsageError("there is nothing to add; give metadata, segments or both")
    if jobs is None and output is None:
        jobs = job_count(None) + WAITING_WORKERS
    batch = Batch(inputs, DOCUMENTS, jobs, progress, watch)
    destination = None if output is None else batch.destination(os.fspath(output), "")
    result = Annotated()
    due = list({source.path: source for source in batch.inputs if source.is_due}.values())
    work = _Work({source.path: _candidate(source) for source in due}, destination, force)
    if metadata is not None and due:
        work.match_rows(os.fspath(metadata), result)
    if segments is not None and due:
        work.match_files(os.fspath(segments), batch.is_one, result)
    with destination.occupied(batch.inputs) if destination else nullcontext():
        for outcome in batch.outcomes(work):
            if outcome.error and not batch.many:
                raise outcome.error
            if outcome.error:
                result.errors.append(outcome.error)
            elif not outcome.skipped:
                (result.changed if outcome.value else result.unchanged).append(outcome.file)
    if destination is None and not batch.is_one:
        sweep({os.path.dirname(source.path) or os.curdir for source in due})
    return result


def _candidate(source: Input) -> Candidate:
    uri = uri_in(head_of(source.path))
    return Candidate(source.path, unquote(uri) if uri else without_document_suffix(source.relative))


@dataclass
class _Work:
    """What each description gains. All is keyed by their paths."""

    candidates: dict[str, Candidate]
    destination: Destination | None
    force: bool
    table: str = ""
    rows: dict[str, list[Row]] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)

    def match_rows(self, table: str, result: Annotated) -> None:
        """Read the catalogue, and give each row to its descriptions."""
        catalogue = read_catalogue(table)
        result.unknown_columns, result.notes = catalogue.unknown_columns, catalogue.notes
        names = [row.file for row in catalogue.rows]
        places = [
            f"{table}: line {row.line}: {row.file or 'an empty name'}" for row in catalogue.rows
        ]
        found = self._match(table, names, places, result)
        self.table = table
        self.rows = {path: [catalogue.rows[each] for each in own] for path, own in found.items()}

    def match_files(self, given: str, is_one: bool, result: Annotated) -> None:
        """Give a file of segments to the one description, or each in a folder to its own."""
        if not os.path.isdir(given):
            if not is_one:
                raise UsageError("one file of segments fits one description; give a folder of them")
            self.files = {path: [given] for path in self.candidates}
            return
        files = [each for each in gather([given], _TIMED_TEXT) if each.is_due]
        names = [os.path.splitext(each.relative)[0] for each in files]
        found = self._match(given, names, [each.path for each in files], result)
        self.files = {path: [files[each].path for each in own] for path, own in found.items()}

    def _match(
        self, source: str, names: list[str], places: list[str], result: Annotated
    ) -> dict[str, list[int]]:
        candidates = list(self.candidates.values())
        matches = match(names, candidates)
        used = {place for own in matches.names_of.values() for place in own}
        unmatched = []
        for number, place in enumerate(places):
            if fitting := matches.ambiguous.get(number):
                unmatched.append(f"{place} fits both {' and '.join(fitting)}; add its folder")
            elif number not in used:
                unmatched.append(f"{place} matches no description")
        if not used:
            example = f": {unmatched[0].removeprefix(f'{source}: ')}" if unmatched else ""
            raise InputError(source, f"nothing in it matches a description{example}")
        result.unmatched += unmatched
        return {candidates[number].path: own for number, own in matches.names_of.items()}

    def __call__(self, source: Input, threads: int) -> bool:
        """Annotate one description, and give whether it gained anything."""
        path = source.path
        rows, files = self.rows.get(path, []), self.files.get(path, [])
        if not (rows or files or self.destination):
            return False
        before, seal = state_of(path), seal_of(path)
        others = [*files, *[self.table] * bool(rows)]
        if self.destination:
            output = output_for(
                source, self.destination, Receipted("annotate"), self.force, *others
            )
        else:
            output = replace(output_of(path, Sealed("annotate"), others, force=True), durable=True)
        with Amendment(path) as amendment:
            changes = list(self._amend(amendment, rows, files))
            if state_of(path) != before:
                raise InputError(path, "changed while it was being annotated; run again")
            if self.destination:
                self.destination.prepare(source)
            if any(changes) or self.destination:
                verb = seal.verb_after("annotate") if any(changes) else seal.verb_after(None)
                write_pieces(amendment.pieces(), output, verb)
        return any(changes)

    def _amend(self, amendment: Amendment, rows: list[Row], files: list[str]) -> Iterator[bool]:
        recording = os.path.basename(self.candidates[amendment.path].recording)
        if entries := merged(self.table, rows):
            yield amendment.set_creation(with_entries(amendment.creation, entries, recording))
        for file in files:
            parts = timed_text.read_timed_text(file, recording)
            if amendment.time_range:
                parts = _in_range(file, parts, amendment.time_range, amendment.span.duration)
            else:
                parts = _within(file, parts, amendment.span.duration or None)
            yield amendment.set_parts(parts)


def _in_range(
    file: str, parts: list[Segment], time_range: TimeRange, duration: Fraction | None
) -> list[Segment]:
    """Timed text is for the whole recording, so a range takes what falls in it."""
    if duration is not None:
        end = time_range.start + duration
        time_range = TimeRange(time_range.start, end)
        parts = [
            replace(part, duration=max(end - part.start, Fraction(0))) if part.end is None else part
            for part in parts
        ]
    kept = list(clipped_to(parts, time_range))
    if not kept:
        raise InputError(file, f"has no segment in the description's time range {time_range}")
    return kept


def _within(file: str, parts: list[Segment], duration: Fraction | None) -> list[Segment]:
    """Segments that end with the recording at the latest. None may start after it."""
    if duration is None:
        return parts
    if parts[-1].start > duration:
        late, end = float(parts[-1].start), float(duration)
        raise InputError(
            file, f"a segment starts at {late:.2f} s, but the recording ends at {end:.2f} s"
        )
    ends = (duration if part.end is None else min(part.end, duration) for part in parts)
    return [replace(part, duration=end - part.start) for part, end in zip(parts, ends, strict=True)]
