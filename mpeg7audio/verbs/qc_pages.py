"""`qc -o report.html`: the table, and beside it a folder with a page for each recording."""

import os
from collections.abc import Callable
from functools import partial

from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Outcome
from mpeg7audio.batch.outputs import Output, Receipted
from mpeg7audio.description.description import Description
from mpeg7audio.plots.page.inspections import PLOTTED, inspected_page, table_page
from mpeg7audio.plots.page.sound import link_to
from mpeg7audio.triage.inspection import Inspection
from mpeg7audio.verbs.inputs import Batch
from mpeg7audio.verbs.outputs import output_for

# Checks one input with so many threads. The description that it also gives has these families too.
Examine = Callable[[Input, int, tuple[str, ...]], tuple[Inspection, Description]]


def write_pages(batch: Batch, examine: Examine, table: Output) -> list[Outcome[Inspection]]:
    """The pages of `report.html` go into `report-pages`, which mirrors the inputs."""
    folder = f"{os.path.splitext(table.path)[0]}-pages{os.sep}"
    pages = batch.destination(folder, ".html")
    with pages.occupied(batch.inputs):
        outcomes = list(batch.outcomes(partial(_write_page, examine, pages, table.force)))
    rows = (_row(each, pages, os.path.dirname(table.path)) for each in outcomes if not each.skipped)
    table.write([table_page(rows).encode()])
    return outcomes


def _write_page(
    examine: Examine, pages: Destination, force: bool, source: Input, threads: int
) -> Inspection:
    output = output_for(source, pages, Receipted("qc"), force)
    row, measured = examine(source, threads, PLOTTED)
    pages.prepare(source)
    output.write([inspected_page(row, measured, os.path.dirname(output.path)).encode()])
    return row


def _row(
    outcome: Outcome[Inspection], pages: Destination, folder: str
) -> tuple[Inspection, str | None]:
    if outcome.value is None:
        return Inspection(outcome.file, error=outcome.cause), None
    return outcome.value, link_to(pages.target(outcome.source), folder)
