"""What every command shows of its run: progress, failures, skipped files and the exit status."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mpeg7audio.cli.console import Bar, print_error, print_message
from mpeg7audio.document.names import is_document
from mpeg7audio.text import counted

if TYPE_CHECKING:
    from mpeg7audio.batch.outcomes import Outcome

NAMED_SKIPS = 3


class Reporter:
    """Runs a verb for a command. `show` prints the outcome of each input that is not skipped."""

    def __init__(
        self,
        title: str,
        options: dict[str, Any],
        show: "Callable[[Outcome[Any]], None] | None" = None,
        unit: str = "files",
    ) -> None:
        self._bar, self._show = Bar(title, unit), show
        self._verbose = options.pop("verbose")
        self._options = options
        self._skipped: list[str] = []
        self.failed = 0

    def run(self, verb: Callable[..., Any], *arguments: Any) -> Any:
        """Call a verb with the command's options, and give its result."""
        try:
            return verb(*arguments, **self._options, progress=self._bar.update, watch=self._watch)
        finally:
            Bar.hide()
            if self._skipped:
                names = ", ".join(self._skipped[:NAMED_SKIPS])
                if len(self._skipped) > NAMED_SKIPS:
                    names += " and more, which --verbose names"
                print_message(f"note: skipped {counted(len(self._skipped), 'file')}: {names}")

    def exit(self) -> None:
        """End the program, with status 1 if any input failed."""
        sys.exit(1 if self.failed else 0)

    def _watch(self, outcome: "Outcome[Any]") -> None:
        if outcome.skipped:
            # A file that was tried may be a recording whose header is lost, so it is always named.
            was_tried = outcome.source.doubtful and not outcome.source.skipped
            if self._verbose or (was_tried and not is_document(outcome.file)):
                print_message(f"note: skipped {outcome.file}: {outcome.skipped}")
            else:
                self._skipped.append(outcome.file)
            return
        if outcome.value is None:
            self.failed += 1
            print_error(f"{outcome.file}: {outcome.cause}")
        if self._show:
            self._show(outcome)
