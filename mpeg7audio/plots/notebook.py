"""A description in Jupyter: its summary and plots, with no script and no plotting library."""

from lxml.html.builder import E

from mpeg7audio.description.contents_as_segments import with_contents
from mpeg7audio.description.description import Description
from mpeg7audio.plots.arrangement import plots
from mpeg7audio.plots.markup import html, panels_markup, resource, table_markup
from mpeg7audio.plots.summary import heading, summary

COLUMNS = 800
ROWS = 10


def notebook_html(description: Description) -> str:
    """The plots, and the tables folded away unless there is nothing else to see."""
    description = with_contents(description)
    panels = plots(description, COLUMNS)
    tables = (table_markup(table.abridged(), seeking=False) for table in summary(description, ROWS))
    details = E.details(E.summary("Metadata and values"), *tables, {} if panels else {"open": ""})
    # The last two classes keep MathJax from reading dollar signs in a title as mathematics.
    classes = {"class": "mpeg7audio tex2jax_ignore mathjax_ignore"}
    name = E.h1(heading(description), dir="auto")
    style = E.style(resource("panels.css"))
    return html(E.div(classes, style, name, details, *panels_markup(panels)))
