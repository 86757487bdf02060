"""A corrected copy of a document, with only the changes that have one right answer."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from lxml import etree

from mpeg7audio.document.dialects.namespaces import declare_prefix, restore_dialect
from mpeg7audio.document.encodings import Decoding
from mpeg7audio.document.parsing import BLOCK, XmlError, file_blocks, load, load_blocks
from mpeg7audio.document.tree import Document, Element
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.validation.files import check_file
from mpeg7audio.validation.report import Report
from mpeg7audio.validation.rules import MOST_OF_A_RULE

# One correction can bring the next within reach, as when sorted children reveal a series.
MAX_PASSES = 5

_ENCODING = re.compile(rb"""\A(.{0,3}<\?xml[^>]*?encoding\s*=\s*["'])[^"']*""")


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


def repaired(path: str, name_of_copy: str) -> tuple[Iterable[bytes], Repair]:
    """The bytes of a corrected copy, and what was done.

    Raises InputError if the file is not well-formed XML or not MPEG-7.
    """
    changes: list[Change] = []
    file, content = _opened(path, changes)
    for _ in range(MAX_PASSES):
        original = file.root
        file.most_of_a_rule, file.keeps_changes = MOST_OF_A_RULE, True
        package, parts = check_file(file)
        made = sorted((f for f in file.faults if f.change), key=lambda fault: fault.line)
        if not made:
            break
        changes += [Change(f.rule, f.line, f.path, f.change or "") for f in made]
        content = _serialized(file, original, parts)
        del original, file, parts
        file = _parsed(content, path)
    for fault in file.faults:
        if not package and fault.rule in ("unknown-namespace", "root-element"):
            raise InputError(path, f"is not an MPEG-7 document: {fault.message}")
    result = Repair(tuple(changes), Report.of_checked(name_of_copy, file, package))
    return file_blocks(path) if content is None else [content], result


def _opened(path: str, changes: list[Change]) -> tuple[Document, bytes | None]:
    """A file, with any prefix declared that it only forgot; and its bytes, if they are held."""
    # The file is read again if nothing changes, which a pipe would not allow.
    content = None if os.path.isfile(path) or not os.path.exists(path) else _all_of(path)
    while True:
        try:
            return load(path, "everything") if content is None else _parsed(content, path), content
        except XmlError as error:
            prefix = error.undeclared_prefix
            if not prefix or any(each.message.endswith(prefix) for each in changes):
                raise
            text = b"".join(Decoding([content or _all_of(path)]))
            content = declare_prefix(_ENCODING.sub(rb"\1UTF-8", text, count=1), prefix)
            changes.append(Change(error.rule, error.line, "/", f"declared the prefix {prefix}"))


def _all_of(path: StrPath) -> bytes:
    try:
        return b"".join(file_blocks(path))
    except OSError as error:
        raise InputError(path, error) from error


def _parsed(content: bytes, path: StrPath) -> Document:
    def blocks() -> Iterator[bytes]:
        return (content[start : start + BLOCK] for start in range(0, len(content), BLOCK))

    return load_blocks(blocks, path, "everything")


def _serialized(file: Document, original: Element, parts: dict[Element, Document]) -> bytes:
    """The tree as UTF-8, between whatever stood before and after the `original` root."""
    # lxml would tidy the prefixes of a part that it moved, so each goes back as text.
    token = os.urandom(16).hex()
    texts = []
    for place, part in parts.items():
        texts.append(_part_text(part, place.getparent().nsmap, _declared_on(place)))
        marker = etree.Comment(token)
        marker.tail = place.tail
        place.getparent().replace(place, marker)
    restore_dialect(file)
    before = reversed(list(original.itersiblings(preceding=True)))
    nodes = [*before, file.root, *original.itersiblings()]
    doctype = original.getroottree().docinfo.doctype
    lines = [b'<?xml version="1.0" encoding="UTF-8"?>', *([doctype.encode()] if doctype else [])]
    lines += [etree.tostring(node, encoding="UTF-8", xml_declaration=False) for node in nodes]
    around = b"\n".join([*lines, b""]).split(f"<!--{token}-->".encode())
    return b"".join(piece + text for piece, text in zip(around, [*texts, b""], strict=True))


def _declared_on(element: Element) -> set[str]:
    """The prefixes that an element declares itself, with "" for the default namespace."""
    events = etree.iterwalk(element, events=("start-ns", "start"))
    return {prefix for _, (prefix, _) in takewhile(lambda each: each[0] == "start-ns", events)}


def _part_text(part: Document, inherited: dict[str | None, str], own: set[str]) -> bytes:
    """An embedded document, without the declarations that it got only by being taken out."""
    restore_dialect(part)
    start_tag, _, rest = etree.tostring(part.root, encoding="UTF-8").partition(b">")
    for prefix, namespace in inherited.items():
        if (prefix or "") not in own:
            name = f"xmlns:{prefix}" if prefix else "xmlns"
            start_tag = start_tag.replace(f' {name}="{namespace}"'.encode(), b"")
    return b">".join([start_tag, rest])
