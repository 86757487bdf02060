"""Inspections as the lines of a table: text, JSON or CSV."""

import json
from collections import defaultdict
from dataclasses import asdict, fields

from mpeg7audio.text import clock, csv_cell, printable
from mpeg7audio.triage.inspection import Flag, Inspection

# Times of one flag on a line of text, and in a cell of CSV. JSON has them all.
TEXT_PLACES, CSV_PLACES = 3, 20

_COLUMNS = [each.name for each in fields(Inspection)]
_LEVELS = {"loudness": "LUFS", "loudness_range": "LU", "true_peak": "dBTP"}
_LEVEL_WIDTH = 6


def header(form: str) -> str:
    """What comes before the rows, with its line end."""
    if form == "text":
        return "".join(f"{unit:>{_LEVEL_WIDTH}} " for unit in _LEVELS.values()) + " file: flags\n"
    return ",".join(_COLUMNS) + "\n" if form == "csv" else ""


def line(row: Inspection, form: str) -> str:
    """One row, with its line end."""
    if form == "json":
        return json.dumps(asdict(row)) + "\n"
    if form == "csv":
        cells = asdict(row) | {"flags": " ".join(row.flags), "findings": _findings(row, CSV_PLACES)}
        return ",".join(map(_cell, cells.values())) + "\n"
    levels = (getattr(row, name) for name in _LEVELS)
    numbers = "".join(
        f"{'-' if each is None else f'{each:.1f}':>{_LEVEL_WIDTH}} " for each in levels
    )
    verdict = f"unreadable ({row.error})" if row.error else _findings(row, TEXT_PLACES) or "ok"
    return printable(f"{numbers} {row.file}: {verdict}") + "\n"


def _cell(value: object) -> str:
    if isinstance(value, str):
        return csv_cell(printable(value))
    return "" if value is None else str(value)


def _findings(row: Inspection, most: int) -> str:
    by_flag: dict[str, list[str]] = defaultdict(list)
    for finding in row.findings:
        by_flag[finding.flag].append(_finding(row, finding))
    counts = {"clipped": row.clips or 0, "drop-out": row.drop_outs or 0}
    texts = []
    for flag, found in by_flag.items():
        more = max(counts.get(flag, 0), len(found)) - min(len(found), most)
        texts.append(f"{flag} ({', '.join(found[:most])}{f', and {more} more' if more else ''})")
    return "; ".join(texts)


def _finding(row: Inspection, finding: Flag) -> str:
    text = row.detail_of(finding)
    if finding.start is None or finding.end is None:
        return text
    if finding.end - finding.start < 1:
        return f"{text} at {clock(finding.start)}"
    return f"{text} from {clock(finding.start, 1)} to {clock(finding.end, 1)}"
