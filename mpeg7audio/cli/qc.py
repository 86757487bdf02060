"""`mpeg7audio qc`"""

import sys
from collections import Counter
from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message
from mpeg7audio.cli.flags import flags, inputs_argument
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.options.archiving import FAIL_ON, FLAGS, QC
from mpeg7audio.text import counted


@click.command()
@inputs_argument
@flags(*QC, FAIL_ON)
def command(inputs: tuple[str, ...], fail_on: str | None, **options: Any) -> None:
    """Check the levels and faults of recordings.

    INPUT is a recording or a folder of them. Each gets a row with its EBU R 128 loudness, loudness
    range and true peak, and with its flags and their times. The exit status is 1 if any is flagged.

    \b
    Examples:
      mpeg7audio qc transfers/
      mpeg7audio qc transfers/ -o report.csv --threshold too-quiet=-30
      mpeg7audio qc transfers/ -o report.html
      mpeg7audio qc master.wav --fail-on silent,dead-channel,damaged
    """
    failing = FAIL_ON.default if fail_on is None else FAIL_ON.parse(fail_on)
    options["output"] = options["output"] or STANDARD_OUTPUT
    reporter = Reporter("checking", options)
    rows = reporter.run(mpeg7audio.qc, inputs)
    counts = Counter(flag for row in rows for flag in row.flags)
    if len(rows) + reporter.failed > 1 or options["output"] != STANDARD_OUTPUT:
        flagged = sum(bool(row.flags) for row in rows)
        kinds = ", ".join(f"{counts[flag]} {flag}" for flag in FLAGS if counts[flag])
        summary = (
            f"{counted(len(rows), 'file')} checked, {reporter.failed} failed, {flagged} flagged"
        )
        print_message(f"{summary}: {kinds}" if kinds else summary)
    sys.exit(1 if reporter.failed or counts.keys() & set(failing) else 0)
