"""Documents as element trees. Nothing but the named file is read.

Nearly all the bytes of a description are the number lists of its series. They are converted while
the parser runs and taken out of the tree, so that a file of any size leaves a small skeleton.
"""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from lxml import etree

from mpeg7audio.document.names import TOOL
from mpeg7audio.document.numbers import Numbers, ends_as_formatted, scan_numbers
from mpeg7audio.document.tree import (
    FIELD_TAGS,
    SERIES_TAGS,
    Document,
    Element,
    children,
    name_of,
    text_at,
    text_of,
)
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath, open_stored

MAX_DEPTH = 256
MAX_TAGS = 10_000_000

# What stays of a series: its arrays, and its text unless they give that again; its arrays, but of
# raw values only a summary; that and its text; or that, its text, and CDATA as it is.
# The first and the last also keep comments and processing instructions.
Keep = Literal["values", "summaries", "text", "everything"]

BLOCK = 1 << 18
_LAST_EXACT_LINE = 65534
_TOO_DEEP = etree.XPath("/*" * (MAX_DEPTH + 1))
_NESTING = f"elements are nested more than {MAX_DEPTH} deep, which is the limit"


class XmlError(InputError):
    """A file is not XML that can be parsed. `rule` says in which way."""

    def __init__(self, path: StrPath, problem: str, rule: str = "", line: int = 0) -> None:
        super().__init__(path, f"line {line}: {problem}" if line else problem)
        self.problem, self.rule, self.line = problem, rule, line


class _NoOtherFiles(etree.Resolver):  # type: ignore[misc]
    """Asked for default attributes, libxml2 would fetch an external DTD. It gets a blank one."""

    def resolve(self, url: str, public_id: str, context: object) -> object:
        # With `resolve_empty` or None, lxml would go on to its own loader.
        return self.resolve_string(" ", context)


def file_blocks(path: StrPath) -> Iterator[bytes]:
    """The bytes of a plain or gzipped file."""
    with open_stored(path) as file:
        yield from iter(partial(file.read, BLOCK), b"")


def load(path: StrPath, keep: Keep = "values") -> Document:
    """Parse a plain or gzipped document. Raises InputError."""
    return load_blocks(partial(file_blocks, path), path, keep, again=os.path.isfile(path))


def parse(path: StrPath) -> Element:
    """The root of a document, with all its text in place. Raises InputError."""
    return load(path, "text").root


def load_blocks(
    source: Callable[[], Iterable[bytes]], name: StrPath, keep: Keep, *, again: bool = True
) -> Document:
    """Parse the bytes that `source` gives. If it can give them `again`, all lines are exact."""
    with_comments = keep in ("values", "everything")
    parser = etree.XMLPullParser(
        ("end",),
        tag=[f"{{*}}{tag}" for tag in FIELD_TAGS],
        # Entities declared in the document are expanded, within libxml2's limit on their growth.
        resolve_entities="internal",
        no_network=True,
        # An attribute that the document's own DTD supplies is part of the document.
        attribute_defaults=True,
        huge_tree=True,
        remove_comments=not with_comments,
        remove_pis=not with_comments,
        strip_cdata=keep != "everything",
    )
    parser.resolvers.add(_NoOtherFiles())
    lists: dict[Element, Numbers] = {}
    lines, tags, ended = 1, 0, False
    try:
        for block in source():
            codes = np.frombuffer(block, np.uint8)
            lines += int(np.count_nonzero(codes == ord("\n")))
            tags += int(np.count_nonzero(codes == ord("<")))
            if tags > MAX_TAGS:
                raise XmlError(name, f"has over {MAX_TAGS:,} tags, the limit", "limit", lines)
            parser.feed(block)
            _lift(parser, lists, keep)
        ended = True
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise _explained(name, error, ended) from error
    except EOFError as error:
        raise XmlError(name, "the compressed data is cut short", "truncated", lines) from error
    except (zlib.error, gzip.BadGzipFile) as error:
        raise XmlError(name, f"cannot be unzipped: {error}", "not-well-formed") from error
    except OSError as error:
        raise InputError(name, error) from error
    _lift(parser, lists, keep)
    if deep := _TOO_DEEP(root):
        raise XmlError(name, _NESTING, "limit", deep[0].sourceline)
    recount = partial(_exact_lines, source) if again and lines > _LAST_EXACT_LINE else None
    return Document(root, lists, recount)


def _lift(parser: etree.XMLPullParser, lists: dict[Element, Numbers], keep: Keep) -> None:
    fields = [element for _, element in parser.read_events()]
    if not fields:
        return
    tree = fields[0].getroottree()
    # An entity's elements are copied wherever it is used, so they must stay whole.
    may_drop_text = not tree.docinfo.doctype
    # The array of a list that we wrote gives the same text again.
    may_be_ours = keep == "values" and _names_us(tree.getroot())
    for element in fields:
        series = element.getparent()
        if series is None or name_of(series) not in SERIES_TAGS or children(element):
            continue
        # A model keeps all its numbers as text, its basis too.
        if series.getparent() is not None and name_of(series.getparent()) == "SpectrumBasis":
            continue
        text = text_of(element)
        numbers = scan_numbers(text)
        is_ours = may_be_ours and not len(element) and ends_as_formatted(text, numbers)
        if may_drop_text and (is_ours or keep == "summaries"):
            element.text = None
        drop = keep != "values" and name_of(element) == "Raw"
        lists[element] = replace(numbers, values=None) if drop else numbers


def _names_us(root: Element) -> bool:
    return (text_at(root, "DescriptionMetadata/Instrument/Tool/Name") or "").startswith(TOOL)


def _explained(name: StrPath, error: etree.XMLSyntaxError, ended: bool) -> XmlError:
    cause = re.sub(r",? line \d+, column \d+$", "", error.msg or "").strip()
    codes = etree.ErrorTypes
    if error.code in (codes.ERR_RESOURCE_LIMIT, codes.ERR_ENTITY_LOOP):
        # libxml2 has one code for all three limits.
        subject = f"an entity, a text or the nesting (at most {MAX_DEPTH} deep)"
        rule, problem = "limit", f"{subject} is too large: {cause.partition(',')[0]}"
    elif error.code in (codes.ERR_UNDECLARED_ENTITY, codes.WAR_UNDECLARED_ENTITY):
        rule, problem = "entity", f"{cause}; entities and DTDs in other files are never read"
    elif ended and error.code in (codes.ERR_DOCUMENT_EMPTY, codes.ERR_INTERNAL_ERROR):
        rule, problem = "not-well-formed", "is not XML: it holds no element"
    elif ended and not codes.NS_ERR_XML_NAMESPACE <= error.code <= codes.NS_ERR_COLON:
        rule, problem = "truncated", f"the document is cut short: {cause}"
    else:
        rule, problem = "not-well-formed", f"is not well-formed XML: {cause}"
    return XmlError(name, problem, rule, error.lineno or 1)


def _exact_lines(source: Callable[[], Iterable[bytes]]) -> list[int]:
    """The line on which each start tag ends. libxml2 only guesses those past 65,534."""
    from xml.parsers import expat

    parser = expat.ParserCreate()
    lines: list[int] = []

    def after_tag(*_: object) -> None:
        if parser.CharacterDataHandler:
            lines.append(parser.CurrentLineNumber)
            parser.CharacterDataHandler = None

    def start(*_: object) -> None:
        after_tag()
        parser.CharacterDataHandler = after_tag

    parser.StartElementHandler = start
    parser.EndElementHandler = parser.CommentHandler = after_tag
    # Expat lacks the multi-byte encodings other than Unicode's. libxml2's guesses then stand.
    with suppress(ValueError, expat.ExpatError):
        for block in source():
            parser.Parse(block)
        parser.Parse(b"", True)
    return lines
