"""Check a document against the schema and the content rules."""

import os
from functools import partial

from mpeg7audio.description.description import Description
from mpeg7audio.document.parsing import Keep, XmlError, load, load_blocks
from mpeg7audio.document.tree import Fault
from mpeg7audio.files import StrPath
from mpeg7audio.validation.checking import check
from mpeg7audio.validation.report import Report


def validate(source: StrPath | Description, *, schema: StrPath | None = None) -> Report:
    """Report everything that is wrong with a file, or with a description as it would be written.

    `schema` is an XSD to use in place of ours, such as a copy of ISO's. Nothing is ever fetched.
    Raises InputError if the file cannot be opened, and UsageError if the schema cannot be used.

    >>> report = mpeg7audio.validate("bell.wav.xml")
    >>> report.status, report.schema_valid, report.findings
    ('valid', True, ())
    """
    # A user's schema may restrict the number lists too, so it has to see them.
    keep: Keep = "summaries" if schema is None else "text"
    try:
        if isinstance(source, Description):
            from mpeg7audio.document.writing.writer import serialize

            name = source.source or "description"
            document = load_blocks(partial(serialize, source), name, keep)
        else:
            name = os.fspath(source)
            document = load(name, keep)
    except XmlError as error:
        return Report.of(error.path, [Fault(error.rule, error.line, "/", error.problem)])
    check(document, schema)
    return Report.of(name, document.faults)
