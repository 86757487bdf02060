"""One HTML file that holds everything but the audio, and loads nothing from any other host."""

import base64
import hashlib
import os
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote_to_bytes

from lxml.html import HtmlElement
from lxml.html.builder import E

from mpeg7audio.audio.suffixes import MEDIA_SUFFIXES
from mpeg7audio.batch.paths import way_to
from mpeg7audio.description.description import Description
from mpeg7audio.document.names import is_document
from mpeg7audio.plots.arrangement import plots
from mpeg7audio.plots.markup import html, panels_markup, resource, table_markup
from mpeg7audio.plots.summary import Row, gist, heading, summary, table
from mpeg7audio.text import counted

if TYPE_CHECKING:
    from mpeg7audio.validation.report import Report

COLUMNS = 16384
ZOOMS = (1, 2, 4, 8, 16)
ROWS = 1000
FINDINGS = 200

_VERDICTS = {
    "valid": "The document is valid.",
    "invalid": "The document is not valid.",
    "incomplete": "Nothing in the document is invalid, but part of it could not be checked.",
}


def nearby_audio(description: Description) -> str | None:
    """The recording that was described, or a media file that a document locates from its folder.

    A locator with a scheme, a host or a root counts only for its last part, the file's name.
    Nothing is opened.
    """
    source, uri = description.source, description.media and description.media.uri
    if source is None or not is_document(source):
        return source if source and os.path.isfile(source) else None
    place = PurePosixPath(os.fsdecode(unquote_to_bytes(uri or "")).replace("\\", "/"))
    if place.suffix[1:].lower() not in MEDIA_SUFFIXES or ":" in place.name:
        return None
    folder, candidates = os.path.dirname(source), [place.name]
    if not place.is_absolute() and ":" not in str(place):
        candidates.insert(0, str(place))
    return next(filter(os.path.isfile, (os.path.join(folder, each) for each in candidates)), None)


def _link(audio: str, folder: str) -> str:
    """A relative link, so that the page and the audio can move together."""
    audio = os.path.join(os.path.realpath(os.path.dirname(audio)), os.path.basename(audio))
    way = way_to(audio, os.path.realpath(folder))
    return Path(audio).as_uri() if way is None else quote(os.fsencode(way.replace(os.sep, "/")))


def page(description: Description, report: "Report | None", audio: str | None, folder: str) -> str:
    """The page as it must read in `folder`. The player points at `audio`."""
    panels, script = plots(description, COLUMNS), resource("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; img-src data:; media-src 'self' file: blob:; "
        f"style-src 'unsafe-inline'; script-src 'sha256-{digest}'; base-uri 'none'"
    )
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy"}, content=policy),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(heading(description)),
        E.link(rel="icon", href="data:,"),
        E.style(resource("panels.css") + resource("page.css")),
    )
    time = next((panel.x for panel in panels if panel.timed), None)
    tables = [table_markup(each, seeking=True) for each in summary(description, ROWS)]
    tables += [_findings(report)] if report else []
    for section in tables:
        section.set("id", section[0].text.lower().replace(" ", "-"))
    controls = _controls(audio and _link(audio, folder), timed=time is not None)
    if not (time or audio or description.media):
        controls.set("hidden", "")
    body = E.body(
        {"class": "mpeg7audio"},
        {"data-start": str(time.low if time else 0), "data-end": str(time.high if time else 1)},
        E.h1(heading(description)),
        E.p(" ".join(filter(None, [gist(description), _verdict(report) if report else ""]))),
        E.nav(*(E.a(each[0].text, href=f"#{each.get('id')}") for each in tables)),
        controls,
        E.main(*panels_markup(panels, ZOOMS), E.div({"class": "facts"}, *tables)),
        E.script(script),
    )
    return f"<!DOCTYPE html>\n{html(E.html(head, body, lang='en'))}\n"


def _controls(link: str | None, *, timed: bool) -> HtmlElement:
    hidden = {"hidden": ""}
    zoom = E.select(*(E.option(f"{each}×", value=str(each)) for each in ZOOMS), id="zoom")
    row = E.div(
        E.audio({"src": link} if link else hidden, id="player", controls="", preload="metadata"),
        E.p("Choose the audio file to listen along.", hidden if link else {}, id="status"),
        E.output(id="position", title="Position"),
        E.label({"class": "choose"}, "Choose audio…", E.input(id="pick", type="file")),
        E.label("Zoom ", zoom, {} if timed else hidden),
    )
    slider = {"type": "range", "min": "0", "max": "1", "step": "any", "value": "0"}
    return E.header(row, E.label("Scroll", E.input(slider, id="pan")))


def _verdict(report: "Report") -> str:
    verdict = _VERDICTS[report.status]
    return f"{verdict} {counted(len(report.findings), 'finding')}." if report.findings else verdict


def _findings(report: "Report") -> HtmlElement:
    rows = (
        Row((str(each.line or ""), each.severity, each.rule, each.message))
        for each in report.findings
    )
    findings = table("Validation", ("Line", "Severity", "Rule", "Message"), rows, FINDINGS)
    section = table_markup(findings, seeking=False)
    section.insert(1, E.p(_verdict(report)))
    return section
