"""What commands print. Results go to standard output; progress and errors to standard error."""

import sys
import time
from typing import TYPE_CHECKING, Any

from mpeg7audio.text import clock, printable

if TYPE_CHECKING:
    from rich.progress import Progress


# Work that ends sooner than this shows no bar, and does not pay for importing one.
BAR_DELAY = 0.7
BAR_INTERVAL = 0.1
LOG_INTERVAL = 30.0


def print_result(line: str) -> None:
    """Print a line of results. Users' text in it must have gone through `printable`."""
    if sys.stdout.isatty():
        Bar.hide()
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))


def print_json(value: Any) -> None:
    """Print one JSON line. It is ASCII, so any name and any terminal are safe."""
    import json

    print_result(json.dumps(value))


def print_message(text: object) -> None:
    """Print a line for the user that is not a result."""
    Bar.hide()
    print(printable(text), file=sys.stderr)


def print_error(error: object) -> None:
    """Print an error on one line."""
    if isinstance(error, OSError):
        cause = error.strerror or error
        error = f"{error.filename}: {cause}" if error.filename else cause
    elif isinstance(error, MemoryError):
        error = "out of memory"
    print_message(f"error: {error}")


class Bar:
    """Progress, rate and time left: Rich's bar on a terminal, and an occasional line in a log."""

    _shown: "Progress | None" = None

    def __init__(self, title: str, unit: str) -> None:
        self.title, self.unit = title, unit
        self._began = time.monotonic()
        self._terminal = sys.stderr.isatty()
        self._due = self._began + (BAR_DELAY if self._terminal else LOG_INTERVAL)

    @classmethod
    def hide(cls) -> None:
        """Clear the bar before something else is printed. The next update brings it back."""
        if cls._shown:
            cls._shown.stop()
            cls._shown = None

    def update(self, done: float, total: float | None) -> None:
        """Report `done` of `total` units."""
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + (BAR_INTERVAL if self._terminal else LOG_INTERVAL)
        rate = done / max(now - self._began, 1e-9)
        count = f"{done:,.0f}/{total:,.0f}" if total else f"{done:,.0f}"
        status = f"{count} {self.unit}, {rate:,.1f}/s"
        if total and rate:
            status += f", {clock(max(total - done, 0) / rate, 0, hours=True)} left"
        if self._terminal:
            self._draw(done, total, status)
        else:
            print_message(f"{self.title}: {status}")

    def _draw(self, done: float, total: float | None, status: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress

        if Bar._shown is None:
            Bar._shown = Progress(
                *(self.title, BarColumn(), "{task.description}"),
                console=Console(stderr=True),
                # Without a drawing thread, it is safe to fork workers at any moment.
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            Bar._shown.add_task("", total=total)
            Bar._shown.start()
        Bar._shown.update(Bar._shown.task_ids[0], completed=done, description=status, refresh=True)
