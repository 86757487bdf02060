"""What `describe` prints while it works, and when it is done."""

import os
import time
from collections import Counter
from collections.abc import Sequence

from mpeg7audio.batch.outcomes import Outcome
from mpeg7audio.cli.console import print_message, print_result
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.text import clock, printable
from mpeg7audio.verbs.conversion import Record

# The same note is printed for this many files, and then only counted. The report has them all.
REPEATS = 3


def _bytes(count: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count / 1e3:.1f} kB"


def _clock(seconds: float) -> str:
    return f"{seconds:.1f} s" if round(seconds) < 60 else clock(seconds, 0, hours=True)


class Messages:
    """`quiet` keeps standard output free for a document or a report."""

    def __init__(self, inputs: Sequence[str], quiet: bool) -> None:
        self._is_one = len(inputs) == 1 and not os.path.isdir(inputs[0])
        self._quiet = quiet
        self._began = time.monotonic()
        self._notes: Counter[str] = Counter()
        self.unit = "s of audio" if self._is_one else "files"

    def show(self, outcome: Outcome[Record]) -> None:
        """Print what there is to say about one input."""
        record = Record.of(outcome)
        if record.outcome == "planned":
            self._say(f"{record.file} -> {record.output} (about {_bytes(record.size or 0)})")
        elif record.outcome == "described":
            for note in record.notes:
                self._notes[note] += 1
                if self._notes[note] <= REPEATS:
                    print_message(f"note: {record.file}: {note}")

    def summarise(self, records: list[Record]) -> None:
        """Name the one output, or count the outcomes."""
        for note, count in self._notes.items():
            if count > REPEATS:
                print_message(f"note: {count - REPEATS} more files: {note}")
        if not self._is_one:
            self._say(self._counts(records))
        elif records[0].outcome == "current":
            self._say(f"{records[0].output} is up to date")
        elif records[0].outcome == "described" and records[0].output != STANDARD_OUTPUT:
            self._say(str(records[0].output))

    def _counts(self, records: list[Record]) -> str:
        counts = Counter(record.outcome for record in records)
        made = [record for record in records if record.outcome in ("described", "planned")]
        audio = _clock(sum(record.duration or 0 for record in made))
        size = _bytes(sum(record.size or 0 for record in made))
        current, skipped, failed = (counts[name] for name in ("current", "skipped", "failed"))
        rest = f"{current} up to date, {skipped} skipped, {failed} failed"
        if counts["planned"]:
            return f"{len(made)} to describe, {rest}; {audio} of audio, about {size}"
        if not made:
            return f"0 described, {rest}"
        took = _clock(time.monotonic() - self._began)
        return f"{len(made)} described, {rest}; {audio} of audio, {size} in {took}"

    def _say(self, line: str) -> None:
        if self._quiet:
            print_message(line)
        else:
            print_result(printable(line))
