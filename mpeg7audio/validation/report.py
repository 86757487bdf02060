"""What validation says about one document."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from mpeg7audio.document.embedded import Package
from mpeg7audio.document.tree import Document, Fault
from mpeg7audio.validation.rules import (
    NOT_CHECKED,
    RULES,
    SCHEMA_LAYERS,
    UNDECIDED,
    Layer,
    Severity,
)

Status = Literal["valid", "invalid", "incomplete"]


@dataclass(frozen=True)
class Finding:
    """One broken rule. `line` is None for a fault of the file as a whole."""

    file: str
    severity: Severity
    layer: Layer
    rule: str
    line: int | None
    path: str
    message: str
    # Whether `repair` corrects it.
    repairable: bool = False

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.severity} [{self.rule}] {self.message}"


@dataclass(frozen=True)
class Report:
    """Every finding in one file, in the order of their lines."""

    file: str
    findings: tuple[Finding, ...] = ()
    # If the file only carries MPEG-7: its own format, such as METS, and how many documents it has.
    package: str | None = None
    documents: int = 1

    @classmethod
    def of(cls, file: str, faults: Iterable[Fault]) -> "Report":
        """The report of these faults."""
        findings = (
            Finding(
                file,
                RULES[fault.rule].severity,
                RULES[fault.rule].layer,
                fault.rule,
                fault.line or None,
                fault.path,
                fault.message,
                fault.change is not None,
            )
            for fault in sorted(faults, key=lambda fault: fault.line)
        )
        return cls(file, tuple(findings))

    @classmethod
    def of_checked(cls, file: str, checked: Document, package: Package | None) -> "Report":
        """The report on a file that has been checked. It ends with what was too much to list."""
        omitted = [
            Fault("more-findings", 0, "/", f"{count:,} more findings of {rule} are not listed")
            for rule, count in checked.omitted.items()
        ]
        report = cls(file, cls.of(file, checked.faults).findings + cls.of(file, omitted).findings)
        if package is None:
            return report
        return replace(report, package=package.name, documents=len(package.documents))

    @classmethod
    def unreadable(cls, file: str, cause: str) -> "Report":
        """The report of a file that could not be checked at all."""
        return cls.of(file, [Fault("unreadable", 0, "/", cause)])

    @property
    def errors(self) -> list[Finding]:
        """The findings that make the document invalid."""
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def status(self) -> Status:
        """`incomplete` means that nothing is wrong, but some part could not be checked."""
        if self.errors:
            return "invalid"
        return "valid" if self.schema_valid else "incomplete"

    @property
    def schema_valid(self) -> bool | None:
        """The schema's verdict alone, or None if it could not be decided."""
        if any(each.layer in SCHEMA_LAYERS and each.rule not in UNDECIDED for each in self.errors):
            return False
        undecided = any(each.rule in (NOT_CHECKED, *UNDECIDED) for each in self.findings)
        return None if undecided else True

    def as_dict(self) -> dict[str, Any]:
        """The report as `validate --format json` prints it."""
        carried = {"package": self.package, "documents": self.documents} if self.package else {}
        return {
            "file": self.file,
            **carried,
            "status": self.status,
            "schema_valid": self.schema_valid,
            "findings": [dict(vars(finding)) for finding in self.findings],
        }
