"""What `describe` prints while it works, and when it is done."""

import time
from collections import Counter
from typing import Self

from mpeg7audio.cli.console import ProgressBar, print_error, print_message, print_result
from mpeg7audio.errors import InputError
from mpeg7audio.text import clock, printable
from mpeg7audio.verbs.convert import Watcher
from mpeg7audio.verbs.job import Record

# The same note is printed for this many files, and then only counted. The report has them all.
REPEATS = 3


def _bytes(count: float) -> str:
    power = min(max(len(str(int(count))) - 1, 3) // 3, 4)
    return f"{count / 1000**power:.1f} {' kMGT'[power]}B"


def _clock(seconds: float) -> str:
    return f"{seconds:.1f} s" if round(seconds) < 60 else clock(seconds, 0, hours=True)


class Messages(Watcher):
    """`quiet` keeps standard output free for a document or a report."""

    def __init__(self, quiet: bool) -> None:
        self._say = print_message if quiet else lambda line: print_result(printable(line))
        self._files = ProgressBar("describing")
        self._seconds = ProgressBar("describing", "s of audio")
        self._began = time.monotonic()
        self._notes: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        ProgressBar.hide(force=True)

    def waiting(self, folder: str) -> None:
        print_message(f"{folder}: waiting for another run to finish with this folder")

    def finished(self, record: Record) -> None:
        if record.outcome == "failed":
            print_error(f"{record.file}: {record.cause}")
        elif record.outcome == "planned":
            self._say(f"{record.file} -> {record.output} (about {_bytes(record.size or 0)})")
        elif record.outcome == "described":
            for note in record.notes:
                self._notes[note] += 1
                if self._notes[note] <= REPEATS:
                    print_message(f"note: {record.file}: {note}")

    def files_done(self, done: int, total: int, share: float) -> None:
        self._files.update(done, total, share)

    def seconds_done(self, done: float, total: float | None) -> None:
        self._seconds.update(done, total)

    def summarise(self, records: list[Record], inputs: list[str]) -> None:
        """Name the one output, or count the outcomes."""
        if [record.file for record in records] == inputs[:1]:
            (record,) = records
            if record.outcome in ("described", "current") and record.output != "-":
                self._say(f"{record.output}{' is up to date' * (record.outcome == 'current')}")
            return
        for note, count in self._notes.items():
            if count > REPEATS:
                print_message(f"note: {count - REPEATS} more files: {note}")
        counts = Counter(record.outcome for record in records)
        planned = counts["planned"] > 0
        made = [record for record in records if record.outcome in ("described", "planned")]
        line = (
            f"{len(made)} {'to describe' if planned else 'described'}, {counts['current']} up to "
            f"date, {counts['skipped']} skipped, {counts['failed']} failed"
        )
        if made:
            audio = _clock(sum(record.duration or 0 for record in made))
            size = _bytes(sum(record.size or 0 for record in made))
            took = "" if planned else f" in {_clock(time.monotonic() - self._began)}"
            line += f"; {audio} of audio, {'about ' * planned}{size}{took}"
        self._say(line)
        if counts["skipped"] == len(records):
            raise InputError(", ".join(inputs), "no media files were found")
