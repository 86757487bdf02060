"""Small tables of text, and their form in a terminal. `markup` gives their form in HTML."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mpeg7audio.plots.wording import shortened

CELL_LENGTH = 300
WIDEST_COLUMN = 44


class Row(NamedTuple):
    """Cells, and the time in the recording that they are about."""

    cells: Sequence[str]
    time: float | None = None


class Table(NamedTuple):
    """A table without a header lists names and values."""

    title: str
    header: tuple[str, ...]
    rows: list[Row]
    # How many more rows there were than fit.
    omitted: int = 0

    def abridged(self) -> "Table":
        """With each cell as one short line that is safe to print."""
        rows = [
            Row([shortened(cell, CELL_LENGTH) for cell in row.cells], row.time) for row in self.rows
        ]
        return self._replace(rows=rows)


def table(name: str, header: tuple[str, ...], rows: Iterable[Row], most: int) -> Table:
    """Up to `most` rows, without the columns that are empty throughout."""
    remaining = iter(rows)
    kept = list(islice(remaining, most))
    used = [at for at in range(len(header) or 2) if any(row.cells[at] for row in kept)]
    return Table(
        name,
        tuple(header[at] for at in used if header),
        [Row([row.cells[at] for at in used], row.time) for row in kept],
        sum(1 for _ in remaining),
    )


def omission(omitted: int) -> str:
    """What to say under a table that was cut short."""
    return f"and {omitted:,} more"


def as_lines(each: Table) -> Iterator[str]:
    """A table's rows in aligned columns."""
    rows = [*filter(None, [each.header]), *(row.cells for row in each.rows)]
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    for cells in rows:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
    if each.omitted:
        yield omission(each.omitted)
