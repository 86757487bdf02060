"""The `mpeg7audio` program: finds the command, runs it, and turns errors into exit statuses."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from mpeg7audio import __version__
from mpeg7audio.cli.console import print_error, print_message
from mpeg7audio.errors import STOP_SIGNALS, Mpeg7AudioError, UsageError

# Each is a module of this package that holds a Click command named `command`.
COMMANDS = (
    "describe",
    "annotate",
    "qc",
    "rescale",
    "validate",
    "repair",
    "train",
    "classify",
    "evaluate",
    "segment",
    "index",
    "search",
    "export",
    "show",
)

# A shell's status for a program that a signal ended is this, plus the signal's number.
SIGNALLED = 128
# New objects between garbage collections. At Python's 700, a tenth of the start goes on them.
COLLECTION_THRESHOLD = 20_000


class _Stopped(KeyboardInterrupt):
    """Raised for SIGTERM and its like, so that they clean up as Ctrl-C does."""


def _stop(number: int, frame: object) -> None:
    # A second signal must not break off the cleaning up.
    signal.signal(number, signal.SIG_IGN)
    raise _Stopped(number)


class _Program(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"mpeg7audio.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            print_message("interrupted")
            sys.exit(SIGNALLED + (stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT))
        except BrokenPipeError:
            # Click ends quietly when the reader of our output has gone.
            raise
        except (Mpeg7AudioError, OSError, MemoryError) as error:
            print_error(error)
            sys.exit(2 if isinstance(error, UsageError) else 1)


@click.group(
    cls=_Program,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def program() -> None:
    """Write, validate, read, recognize and search MPEG-7 Audio descriptions.

    Start with `mpeg7audio describe FILE`. Each command has its own --help.

    Exit status: 0 success, 1 an input was invalid or failed, 2 wrong usage, 3 (validate only)
    nothing was invalid but something could not be checked.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run the program. Always ends in SystemExit."""
    # A signal that is ignored, as SIGHUP is under nohup, stays so.
    handled = [each for each in STOP_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, _stop)
    try:
        program(arguments, prog_name="mpeg7audio")
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def start() -> None:
    """Run the program in a process of its own, whose settings are ours to choose."""
    # Our own threads and processes fill the cores, and idle BLAS threads slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(COLLECTION_THRESHOLD)
    try:
        main()
    finally:
        # Python would search every library for garbage as it exits, which takes 20 ms.
        gc.freeze()
