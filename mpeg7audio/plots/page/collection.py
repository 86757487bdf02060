"""The page of a collection: a table to sort and filter, which leads to each recording's page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml.html.builder import E

from mpeg7audio.plots.page.frame import fragment, whole_page
from mpeg7audio.plots.wording import in_full, title
from mpeg7audio.text import printable

# For each flag of a recording. Its own page has them all.
MOST_REASONS = 3


class Reason(NamedTuple):
    """Why a flag was raised, and between which seconds if it is not about the whole recording."""

    flag: str
    detail: str = ""
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class Listed:
    """One recording's row."""

    file: str
    flags: Sequence[str] = ()
    # By name. None and NaN stand for what could not be measured.
    measures: Mapping[str, float | None] = field(default_factory=dict)
    reasons: Sequence[Reason] = ()
    # Why the file could not be checked.
    error: str | None = None
    # The address of its own page, as `sound.link_to` gives it.
    link: str | None = None


def collection_page(heading: str, rows: Iterable[Listed], units: Mapping[str, str]) -> str:
    """`units` names the measures that get a column, in order, each with its unit or with none."""
    data = {
        "columns": [{"name": title(name), "unit": unit} for name, unit in units.items()],
        "rows": [_row(row, units) for row in rows],
    }
    top = E.header(E.h1(printable(heading), dir="auto"), E.p(id="totals"))
    scripts = ("words", "memory", "search", "pager", "collection-rows", "collection")
    content = [top, fragment("collection")]
    return whole_page(printable(heading), content, data, styles=("collection",), scripts=scripts)


def _row(row: Listed, names: Iterable[str]) -> dict[str, Any]:
    return {
        "file": printable(row.file),
        "link": row.link,
        "error": row.error and in_full(row.error),
        "flags": [_flag(flag, row.reasons) for flag in row.flags],
        "measures": [_number(row.measures.get(name)) for name in names],
    }


def _flag(name: str, reasons: Sequence[Reason]) -> dict[str, Any]:
    """Its first reasons. Those that say the same share their words, and list their times."""
    # A fault in two channels at once is listed once.
    distinct: dict[object, Reason] = {}
    for reason in reasons:
        if reason.flag == name:
            distinct.setdefault((reason.detail, round(reason.start or 0, 1)), reason)
    own = list(distinct.values())
    times: dict[str, list[tuple[float, float]]] = {}
    for _, detail, start, end in own[:MOST_REASONS]:
        spans = times.setdefault(in_full(detail), [])
        if start is not None:
            spans.append((round(start, 4), round(end or start, 4)))
    return {
        "name": printable(name),
        "reasons": [*times.items()],
        "hasMore": len(own) > MOST_REASONS,
    }


def _number(value: float | None) -> float | str | None:
    """JSON has no infinity, which is the level of silence. JavaScript reads it from this text."""
    if value is None or math.isnan(value):
        return None
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return float(f"{value:.7g}")
