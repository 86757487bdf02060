"""The page of one description: plots to zoom, a list of what to hear, a player, and its text."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lxml.html import HtmlElement
from lxml.html.builder import E

from mpeg7audio.description.description import Description
from mpeg7audio.plots.arrangement import series_groups, series_panels, time_of, untimed_panels
from mpeg7audio.plots.lanes import fault_lanes, segment_lanes
from mpeg7audio.plots.markup import panels_markup, table_markup
from mpeg7audio.plots.page.detail import grids
from mpeg7audio.plots.page.entries import entries_data
from mpeg7audio.plots.page.frame import as_json, fragment, whole_page
from mpeg7audio.plots.page.packing import plot_data
from mpeg7audio.plots.page.sound import link_to, may_have_sound, sound_data
from mpeg7audio.plots.summary import (
    TAGS_TITLE,
    catalogue_tables,
    gist,
    heading,
    making_table,
    measure_tables,
)
from mpeg7audio.plots.tables import Table
from mpeg7audio.plots.wording import in_full, shortened, title
from mpeg7audio.text import counted

if TYPE_CHECKING:
    from mpeg7audio.validation.report import Report

# Bytes for the lists and the plots. Base 64 adds a third, which keeps a page under 10 MB.
ROOM = 6_800_000
# The plots keep this share of the room, however long the lists are.
LEAST_PLOT_SHARE = 0.3
MOST_ROWS = 1000
BYLINE_NAMES = 4

SCRIPTS = (
    *("words", "memory", "view", "ticks", "columns"),
    *("strip", "ruler", "overview", "lane", "plot", "curve", "image"),
    *("mp3", "mp4", "tracks", "source", "cautions", "player"),
    *("entries", "search", "pager", "list"),
    *("markers", "readout", "gestures", "timeline", "transport", "keys", "recording"),
)


def recording_page(
    description: Description,
    folder: str,
    *,
    audio: str | None = None,
    report: "Report | None" = None,
    remarks: Sequence[str] = (),
    room: int = ROOM,
) -> str:
    """The page as it must read in `folder`. Its player plays `audio`, and `remarks` lead it."""
    data = _data(description, room)
    content = fragment("recording")
    if audio or may_have_sound(description, takes_time=data["time"] is not None):
        data["sound"] = sound_data(description, audio)
    if audio:
        content.get_element_by_id("player").set("src", link_to(audio, folder))
    sections = list(_sections(description, report))
    content.get_element_by_id("facts").extend(sections)
    top = _top(description, report, sections)
    top.extend(E.p({"class": "caution"}, in_full(remark)) for remark in remarks)
    styles = ("recording", "timeline", "list", "facts")
    return whole_page(heading(description), [top, content], data, styles=styles, scripts=SCRIPTS)


def _data(description: Description, room: int) -> dict[str, Any]:
    time, faults = time_of(description), fault_lanes(description)
    entries = entries_data(faults, segment_lanes(description))
    if time is None:
        return {"time": None, "plots": [], **entries}
    left = max(room - len(as_json(entries)), LEAST_PLOT_SHARE * room)
    groups = series_groups(description, time)
    panels = series_panels(groups, grids(groups, faults, left))
    return {"time": (time.low, time.high), "plots": list(map(plot_data, panels)), **entries}


def _sections(description: Description, report: "Report | None") -> Iterator[HtmlElement]:
    """What lies under the plots over time, each with a heading and an id."""
    tables = [
        *catalogue_tables(description, MOST_ROWS),
        *measure_tables(description, MOST_ROWS, title),
        making_table(description, MOST_ROWS),
    ]
    sections = [_table_section(each) for each in tables if each.rows]
    if panels := untimed_panels(description):
        sections.append(E.section(E.h2("Other plots"), *panels_markup(panels)))
    if report:
        from mpeg7audio.plots.page.findings import findings_markup

        sections.append(findings_markup(report))
    for section in sections:
        section.set("id", section[0].text.lower().replace(" ", "-"))
        yield section


def _table_section(table: Table) -> HtmlElement:
    """A recorder may write a hundred tags of its own, so those are folded away."""
    section = table_markup(table, seeking=True)
    if table.title == TAGS_TITLE:
        section.append(E.details(E.summary(counted(len(table.rows), "tag")), *section[1:]))
    return section


def _top(
    description: Description, report: "Report | None", sections: list[HtmlElement]
) -> HtmlElement:
    facts = E.p(f"{gist(description)} ")
    if report:
        from mpeg7audio.plots.page.findings import verdict_markup

        facts.append(verdict_markup(report))
    links = (E.a(section[0].text, href=f"#{section.get('id')}") for section in sections)
    return E.header(
        E.h1(heading(description), dir="auto"), *_byline(description), facts, E.nav(*links)
    )


def _byline(description: Description) -> Iterator[HtmlElement]:
    """Who and when, since the whole of the catalogue's data lies under the plots."""
    if creation := description.creation:
        names = list(dict.fromkeys(creator.name for creator in creation.creators))
        said = filter(None, [*names[:BYLINE_NAMES], creation.date])
        if texts := [E.bdi(shortened(text, 60)) for text in said]:
            yield E.p({"class": "byline"}, *texts)
