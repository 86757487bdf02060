"""`mpeg7audio search`"""

from typing import TYPE_CHECKING, Any

import click

import mpeg7audio
from mpeg7audio.cli.console import print_json, print_message, print_result
from mpeg7audio.cli.flags import flags, format_flag
from mpeg7audio.cli.reporter import Reporter
from mpeg7audio.options import searching
from mpeg7audio.text import clock, counted, printable

if TYPE_CHECKING:
    from mpeg7audio import Match, Occurrence, Outcome

OUTDATED = "of format 1 will be compared with only 19 s of a query, until indexed again"


@click.command()
@click.argument("index")
@click.argument("queries", nargs=-1, metavar="QUERY...")
@format_flag("json", meaning="json prints one line for each query.")
@flags(*searching.SEARCH)
def command(index: str, queries: tuple[str, ...], form: str, **options: Any) -> None:
    """Find similar sounds, every occurrence of a sound, or duplicates.

    QUERY is a recording, a description, or a folder of them.

    \b
    Examples:
      mpeg7audio search archive.index bark.wav --top 5
      mpeg7audio search archive.index excerpt.mp3 --identify
      mpeg7audio search archive.index --duplicates
      mpeg7audio search archive.index --label dog
    """

    duplicates = bool(options.get("duplicates"))

    def show(outcome: "Outcome[list[Match]]") -> None:
        if form == "json":
            _print_json(outcome.file, outcome.value or [], outcome.cause)
        elif outcome.value or (outcome.value is not None and not duplicates):
            print_result(printable(outcome.file))
            _print_text(outcome.value, duplicates)

    identify, reporter = options.get("identify"), Reporter("searching", options, show)
    with mpeg7audio.Index(index) as opened:
        if identify and opened.outdated:
            print_message(f"note: {index}: {counted(opened.outdated, 'recording')} {OUTDATED}")
        found = reporter.run(opened.search, queries or None)
    if duplicates:
        if form != "json" and not any(found) and not reporter.failed:
            print_result("no duplicates")
    elif not queries:
        if form == "json":
            _print_json(None, found, None)
        else:
            _print_text(found, False)
    reporter.exit()


def _print_json(query: str | None, matches: list["Match"], error: str | None) -> None:
    found = [
        _stated({**vars(match), "occurrences": [_stated(vars(each)) for each in match.occurrences]})
        for match in matches
    ]
    print_json({"file": query, "matches": found, **_stated({"error": error})})


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, [])}


def _print_text(matches: list["Match"], with_relation: bool) -> None:
    for match in matches:
        parts = [f"{match.score:7.3f}", match.file]
        if match.offset is not None:
            parts.append(f"at {_clock(match.offset)}")
        if with_relation:
            parts.append(f"({match.relation})")
        if match.label:
            parts.append(f"[{match.label}]")
        if match.title:
            parts.append(f'"{match.title}"')
        print_result(printable("  ".join(parts)))
        for occurrence in match.occurrences:
            print_result(_line(occurrence))
    if not matches:
        print_result("  no match")


def _line(occurrence: "Occurrence") -> str:
    parts = [f"{occurrence.score:14.3f}", _span(occurrence.start, occurrence.end)]
    if occurrence.query_start is not None:
        parts.append(f"query {_span(occurrence.query_start, occurrence.query_end)}")
    if occurrence.speed not in (None, 1):
        parts.append(f"speed {occurrence.speed:.3f}")
    return "  ".join(parts)


def _span(start: float, end: float | None) -> str:
    return _clock(start) if end is None else f"{_clock(start)} to {_clock(end)}"


def _clock(seconds: float) -> str:
    return clock(seconds, 2, hours=True)
