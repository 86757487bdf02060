"""`mpeg7audio search`"""

from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_json, print_result
from mpeg7audio.cli.flags import flags, format_flag
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import verbs
from mpeg7audio.text import clock, printable

if TYPE_CHECKING:
    from mpeg7audio import Match, Outcome


@click.command()
@click.argument("index")
@click.argument("queries", nargs=-1, metavar="QUERY...")
@format_flag("json", meaning="json prints one line for each query.")
@flags(*verbs.SEARCH)
def command(index: str, queries: tuple[str, ...], form: str, **options: Any) -> None:
    """Find similar sounds, or the source of an excerpt.

    QUERY is a recording, a description, or a folder of them.

    \b
    Examples:
      mpeg7audio search archive.index bark.wav --top 5
      mpeg7audio search archive.index excerpt.mp3 --identify
      mpeg7audio search archive.index --label dog
    """

    def show(outcome: "Outcome[list[Match]]") -> None:
        if outcome.value is not None:
            _print(outcome.file, outcome.value, form)
        elif form == "json":
            print_json({"file": outcome.file, "matches": [], "error": outcome.cause})

    reporter = Reporter("searching", options, show)
    found = reporter.run(mpeg7audio.search, index, queries or None)
    if not queries:
        _print(None, found, form)
    reporter.exit()


def _print(query: str | None, matches: list["Match"], form: str) -> None:
    if form == "json":
        found = [{k: v for k, v in vars(match).items() if v is not None} for match in matches]
        print_json({"file": query, "matches": found})
        return
    if query is not None:
        print_result(printable(query))
    for match in matches:
        parts = (
            f"{match.score:7.3f}  {match.file}",
            match.offset is not None and f"at {clock(match.offset, 2, hours=True)}",
            match.label and f"[{match.label}]",
            match.title and f'"{match.title}"',
        )
        print_result(printable("  ".join(part for part in parts if part)))
    if not matches:
        print_result("  no match")
