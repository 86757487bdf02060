"""`mpeg7audio index`"""

from typing import Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_message
from mpeg7audio.cli.flags import flags
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import searching


@click.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@flags(*searching.INDEX)
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Make or update an index for `search`.

    INPUT is a recording, a description, or a folder of them. Only new and changed files are
    analysed. An interrupted run keeps what it has finished.

    \b
    Examples:
      mpeg7audio index archive/ -o archive.index
      mpeg7audio index descriptions/ -o archive.index --prune
      mpeg7audio index archive/old.wav -o archive.index --remove
    """
    reporter = Reporter("indexing", options)
    changes = reporter.run(mpeg7audio.index, inputs)
    for file, note in changes.notes.items():
        print_message(f"note: {file}: {note}")
    counts = {
        "added": len(changes.added),
        "updated": len(changes.updated),
        "moved": len(changes.moved),
        "unchanged": len(changes.unchanged),
        "removed": len(changes.removed),
        "failed": len(changes.errors),
        "kept without a file (--prune removes these)": len(changes.gone),
    }
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    print_message(f"{options['output']}: {summary or 'nothing to do'}")
    reporter.exit()
