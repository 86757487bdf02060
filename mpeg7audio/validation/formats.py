"""Reports as text for people, and as JUnit XML for build servers."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lxml import etree

from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.text import counted, printable
from mpeg7audio.validation.repair import Repair
from mpeg7audio.validation.report import Report
from mpeg7audio.validation.rules import RULES


def verdict(report: Report) -> str:
    """Such as `invalid: 3 errors, 1 warning`."""
    severities = Counter(finding.severity for finding in report.findings)
    counts = ", ".join(counted(count, name) for name, count in sorted(severities.items()))
    repairable = sum(finding.repairable for finding in report.findings)
    advice = f"; `mpeg7audio repair` corrects {repairable}" if repairable else ""
    remarks = (
        [f"{counted(report.documents, 'document')} in {report.package}"] if report.package else []
    )
    if counts:
        remarks.append(f"{counts}{advice}")
    return f"{report.status} ({'; '.join(remarks)})" if remarks else report.status


def finding_lines(report: Report) -> Iterator[str]:
    """Each finding as a compiler would print it, with its path beneath."""
    for finding in report.findings:
        yield printable(finding)
        if finding.path != "/":
            yield printable(f"    at {finding.path}")


def repair_lines(source: str, result: Repair) -> Iterator[str]:
    """Each change to `source`, then what is still wrong with the copy, then the verdict."""
    for change in result.changes:
        yield printable(f"{source}:{change.line}: [{change.rule}] {change.message}")
    yield from finding_lines(result.report)
    changes = counted(len(result.changes), "change")
    yield printable(f"{result.report.file}: {changes}; {verdict(result.report)}")


class Summary:
    """Counts the reports of a run, by status and by rule."""

    def __init__(self, reports: Iterable[Report], skipped: int = 0) -> None:
        self._skipped = skipped
        self.statuses: Counter[str] = Counter()
        self._findings: Counter[str] = Counter()
        self._files: Counter[str] = Counter()
        for report in reports:
            self.statuses[report.status] += 1
            self._findings.update(finding.rule for finding in report.findings)
            self._files.update({finding.rule for finding in report.findings})

    def lines(self) -> Iterator[str]:
        """A table of rules, the most widespread first, and then the totals."""
        row = "{:<24}{:<10}{:>7}{:>10}".format
        if self._files:
            yield row("rule", "severity", "files", "findings")
        for rule in sorted(self._files, key=lambda rule: (-self._files[rule], rule)):
            yield row(rule, RULES[rule].severity, self._files[rule], self._findings[rule])
        counts = (f"{self.statuses[name]} {name}" for name in ("valid", "invalid", "incomplete"))
        totals = f"{counted(self.statuses.total(), 'file')}: {', '.join(counts)}"
        if self._skipped:
            totals += f"; {counted(self._skipped, 'other file')} not looked at"
        yield totals


def junit(reports: Iterable[Report]) -> str:
    """A test case for each file: failed if it is invalid, and skipped if it is incomplete."""
    suites = etree.Element("testsuites")
    suite = etree.SubElement(suites, "testsuite", name="mpeg7audio validate")
    statuses: Counter[str] = Counter()
    for report in reports:
        statuses[report.status] += 1
        name = as_text(printable(report.file))
        case = etree.SubElement(suite, "testcase", classname="mpeg7audio.validate", name=name)
        if not report.findings:
            continue
        tag = {"invalid": "failure", "incomplete": "skipped", "valid": "system-out"}[report.status]
        detail = etree.SubElement(case, tag)
        detail.text = as_text("\n".join(finding_lines(report)))
        if tag != "system-out":
            detail.set("message", verdict(report))
        if report.errors:
            detail.set("type", report.errors[0].rule)
    counts = {"tests": statuses.total(), "failures": statuses["invalid"], "errors": 0}
    for name, count in {**counts, "skipped": statuses["incomplete"]}.items():
        suite.set(name, str(count))
    # ASCII with character references is right in any terminal's encoding.
    text: bytes = etree.tostring(suites, pretty_print=True, xml_declaration=True, encoding="ASCII")
    return text.decode().rstrip()
