"""A corrected copy of a document, with only the changes that have one right answer."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lxml import etree

from mpeg7audio.document.parsing import BLOCK, file_blocks, load, load_blocks
from mpeg7audio.document.tree import Document, Element, Fault
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.validation.checking import check
from mpeg7audio.validation.report import Report

# One correction can bring the next within reach, as when sorted children reveal a series.
MAX_PASSES = 5


@dataclass(frozen=True)
class Change:
    """One correction. Its line and path are those of the fault."""

    rule: str
    line: int
    path: str
    message: str


@dataclass(frozen=True)
class Repair:
    """What was changed, and the report on the copy, which holds whatever is still wrong."""

    changes: tuple[Change, ...]
    report: Report


def repaired(path: str) -> tuple[Iterable[bytes], tuple[Change, ...], list[Fault]]:
    """The bytes of a corrected copy, the changes, and the faults that remain in it.

    Raises InputError if the file is not well-formed XML or not MPEG-7.
    """
    # The file is read again if nothing changes, which a pipe would not allow.
    content = None if os.path.isfile(path) or not os.path.exists(path) else _all_of(path)
    document = load(path, "everything") if content is None else _parsed(content, path)
    changes: list[Change] = []
    for _ in range(MAX_PASSES):
        original = document.root
        check(document)
        made = sorted((f for f in document.faults if f.change), key=lambda fault: fault.line)
        if not made:
            break
        changes += [Change(f.rule, f.line, f.path, f.change or "") for f in made]
        content = _serialized(document.root, original)
        del original, document
        document = _parsed(content, path)
    for fault in document.faults:
        if fault.rule in ("unknown-namespace", "root-element"):
            raise InputError(path, f"is not an MPEG-7 document: {fault.message}")
    return file_blocks(path) if content is None else [content], tuple(changes), document.faults


def _all_of(path: StrPath) -> bytes:
    try:
        return b"".join(file_blocks(path))
    except OSError as error:
        raise InputError(path, error) from error


def _parsed(content: bytes, path: StrPath) -> Document:
    def blocks() -> Iterator[bytes]:
        return (content[start : start + BLOCK] for start in range(0, len(content), BLOCK))

    return load_blocks(blocks, path, "everything")


def _serialized(root: Element, original: Element) -> bytes:
    """The tree as UTF-8, between whatever stood before and after the `original` root."""
    before = reversed(list(original.itersiblings(preceding=True)))
    nodes = [*before, root, *original.itersiblings()]
    doctype = original.getroottree().docinfo.doctype
    lines = [b'<?xml version="1.0" encoding="UTF-8"?>', *([doctype.encode()] if doctype else [])]
    lines += [etree.tostring(node, encoding="UTF-8", xml_declaration=False) for node in nodes]
    return b"\n".join([*lines, b""])
