"""A document's validation, as a badge and a list. For one that cannot be read, that is all."""

import os

from lxml.html import HtmlElement
from lxml.html.builder import E

from mpeg7audio.plots.page.frame import whole_page
from mpeg7audio.plots.sharing import fair_sample
from mpeg7audio.plots.tables import omission
from mpeg7audio.plots.wording import in_full
from mpeg7audio.text import counted
from mpeg7audio.validation.report import Finding, Report

MOST_FINDINGS = 200

_VERDICTS = {
    "valid": "The document is valid.",
    "invalid": "The document is not valid.",
    "incomplete": "Nothing in the document is invalid, but part of it could not be checked.",
}


def unreadable_page(report: Report) -> str:
    """The page of a document that is too faulty to be read."""
    name = in_full(os.path.basename(report.file))
    caution = E.p({"class": "caution"}, "It cannot be read, so there is nothing else to show.")
    top = E.header(E.h1(name, dir="auto"), E.p(verdict_markup(report)), caution)
    return whole_page(name, [top, findings_markup(report)], None, styles=("facts",), scripts=())


def verdict_markup(report: Report) -> HtmlElement:
    """The verdict, which leads to the findings. Its style gives each status a sign and a colour."""
    text = _VERDICTS[report.status]
    if report.findings:
        text += f" {counted(len(report.findings), 'finding')}."
    return E.a({"class": f"verdict {report.status}"}, text, href="#validation")


def findings_markup(report: Report) -> HtmlElement:
    """Each rule that is broken has its share of the list."""
    shown = fair_sample(report.findings, lambda finding: finding.rule, MOST_FINDINGS)
    section = E.section(E.h2("Validation"), E.p(_VERDICTS[report.status]), id="validation")
    if shown:
        section.append(E.ol({"class": "findings"}, *map(_finding, shown)))
    if omitted := len(report.findings) - len(shown):
        section.append(E.p(f"{omission(omitted)}, which ", E.code("mpeg7audio validate"), " lists"))
    return section


def _finding(finding: Finding) -> HtmlElement:
    line = f" at line {finding.line}" if finding.line else ""
    item = E.li(
        {"class": finding.severity},
        E.p(E.strong(finding.severity.capitalize()), f"{line} ", E.code(finding.rule)),
        E.p(in_full(finding.message)),
    )
    if finding.path != "/":
        item.append(_path(finding.path))
    if finding.repairable:
        item.append(E.p(E.code("mpeg7audio repair"), " corrects this."))
    return item


def _path(path: str) -> HtmlElement:
    """A narrow screen may break it between any two steps."""
    first, *steps = in_full(path).split("/")
    pieces = (piece for step in steps for piece in (E.wbr(), f"/{step}"))
    return E.p({"class": "path"}, first, *pieces)
