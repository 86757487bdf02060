"""Documents as element trees. Nothing but the named file is read.

Nearly all the bytes of a description are the number lists of its series. They are converted while
the parser runs and taken out of the tree, so that a file of any size leaves a small skeleton.
"""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from lxml import etree

from mpeg7audio.document.encodings import Decoding, EncodingError
from mpeg7audio.document.limits import (
    LONGEST_NAMESPACE,
    LONGEST_TEXT,
    MAX_ATTRIBUTES,
    MAX_DEPTH,
    MAX_NAMESPACES,
    WHOLE_DOCUMENT,
    LimitError,
    Limits,
    Meter,
)
from mpeg7audio.document.lists import LIST_TAGS, Keep, Lifter
from mpeg7audio.document.tree import Document, Element, Fault
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath, is_gzipped, open_stored

BLOCK = 1 << 18
_LAST_EXACT_LINE = 65534
# A compressed file is looked through only once it has shown this much markup, since that costs
# as much as unzipping it again.
_MUCH_MARKUP = 50_000
_TOO_DEEP = etree.XPath("/*" * (MAX_DEPTH + 1))
_TOO_MANY_ATTRIBUTES = etree.XPath(f"/descendant::*[@*[{MAX_ATTRIBUTES + 1}]][1]")
_UNDECLARED_PREFIX = re.compile(r"Namespace prefix (\S+) ")

Source = Callable[[], Iterable[bytes]]


class XmlError(InputError):
    """A file is not XML that can be parsed. `rule` says in which way."""

    def __init__(self, path: StrPath, problem: str, rule: str = "", line: int = 0) -> None:
        super().__init__(path, f"line {line}: {problem}" if line else problem)
        self.problem, self.rule, self.line = problem, rule, line

    @property
    def undeclared_prefix(self) -> str | None:
        """The prefix that is at fault, if it is one whose namespace is not in doubt."""
        match = _UNDECLARED_PREFIX.search(self.problem)
        return match[1] if match and match[1] in ("mpeg7", "xsi") else None


class _Request(NamedTuple):
    source: Source
    name: StrPath
    keep: Keep
    limits: Limits
    # The source can give its bytes more than once.
    again: bool


class _NoOtherFiles(etree.Resolver):  # type: ignore[misc]
    """Asked for default attributes, libxml2 would fetch an external DTD. It gets a blank one."""

    def resolve(self, url: str, public_id: str, context: object) -> object:
        # With `resolve_empty` or None, lxml would go on to its own loader.
        return self.resolve_string(" ", context)


def file_blocks(path: StrPath) -> Iterator[bytes]:
    """The bytes of a plain or gzipped file."""
    with open_stored(path) as file:
        yield from iter(partial(file.read, BLOCK), b"")


def load(path: StrPath, keep: Keep = "values", limits: Limits = WHOLE_DOCUMENT) -> Document:
    """Parse a plain or gzipped document. Raises InputError."""
    request = _Request(partial(file_blocks, path), path, keep, limits, os.path.isfile(path))
    # No smaller file can have too many items.
    is_large = request.again and os.path.getsize(path) > limits.items
    return _Parse(request).document(count_first=is_large and not is_gzipped(path))


def parse(path: StrPath) -> Element:
    """The root of a document, with all its text in place. Raises InputError."""
    return load(path, "text").root


def load_blocks(
    source: Source,
    name: StrPath,
    keep: Keep,
    limits: Limits = WHOLE_DOCUMENT,
    *,
    again: bool = True,
) -> Document:
    """Parse the bytes that `source` gives. It is called only once, unless `again`."""
    return _Parse(_Request(source, name, keep, limits, again)).document(count_first=False)


class _Parse:
    """One document on its way from bytes to a tree."""

    def __init__(self, request: _Request) -> None:
        self.request = request
        self.meter = Meter(request.limits)
        self.lifter = Lifter(request.keep, self.meter)
        self.decoding = Decoding(request.source())
        self.declarations: set[tuple[str, str]] = set()
        self.line, self.ended = 1, False

    def document(self, *, count_first: bool) -> Document:
        name = self.request.name
        try:
            root = self._tree(count_first)
        except LimitError as error:
            raise XmlError(name, str(error), "limit", self.line) from error
        except EncodingError as error:
            raise XmlError(name, str(error), "not-well-formed", error.line) from error
        except etree.XMLSyntaxError as error:
            raise self._explained(error) from error
        except EOFError as error:
            problem = "the compressed data is cut short"
            raise XmlError(name, problem, "truncated", self.line) from error
        except (zlib.error, gzip.BadGzipFile) as error:
            raise XmlError(name, f"cannot be unzipped: {error}", "not-well-formed") from error
        except OSError as error:
            raise InputError(name, error) from error
        must_recount = self.request.again and self.line > _LAST_EXACT_LINE
        recount = partial(_exact_lines, self.request.source) if must_recount else None
        namespaces = {namespace for _, namespace in self.declarations}
        document = Document(root, self.lifter.lists(), namespaces, recount)
        if doubt := self.decoding.doubt:
            document.faults.append(Fault("encoding-label", 1, "/", doubt))
        return document

    def _tree(self, count_first: bool) -> Element:
        parser, counted = self._parser(), not self.request.again
        for block in self.decoding:
            if not counted and (count_first or self.meter.items > _MUCH_MARKUP):
                self._count_ahead()
                counted = True
            self.meter.add(block)
            self.line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            parser.feed(block)
            self._follow(parser)
            if seam := self.lifter.seam(block):
                parser.feed(seam)
            self.lifter.after(block)
        self.ended = True
        root = parser.close()
        self._follow(parser)
        for too_much, problem in (
            (_TOO_DEEP, f"elements are nested more than {MAX_DEPTH} deep"),
            (_TOO_MANY_ATTRIBUTES, f"an element has over {MAX_ATTRIBUTES} attributes"),
        ):
            if found := too_much(root):
                self.line = found[0].sourceline
                raise LimitError(f"{problem}, which is the limit")
        return root

    def _count_ahead(self) -> None:
        # Any other fault is left for the parser, which knows its line.
        with suppress(EncodingError, EOFError, zlib.error, OSError):
            self.meter.count_ahead(Decoding(self.request.source()))

    def _parser(self) -> etree.XMLPullParser:
        keep = self.request.keep
        with_comments = keep in ("values", "everything")
        parser = etree.XMLPullParser(
            ("start", "end", "start-ns"),
            tag=[f"{{*}}{tag}" for tag in LIST_TAGS],
            encoding="UTF-8",
            # Entities declared in the document are expanded, within libxml2's limit on growth.
            resolve_entities="internal",
            no_network=True,
            # An attribute that the document's own DTD supplies is part of the document.
            attribute_defaults=True,
            huge_tree=self.request.limits.allows_long_texts,
            remove_comments=not with_comments,
            remove_pis=not with_comments,
            strip_cdata=keep != "everything",
        )
        parser.resolvers.add(_NoOtherFiles())
        return parser

    def _follow(self, parser: etree.XMLPullParser) -> None:
        for event, subject in parser.read_events():
            if event == "start":
                self.lifter.started(subject)
            elif event == "end":
                self.lifter.ended(subject)
            elif len(subject[1]) > LONGEST_NAMESPACE:
                raise LimitError(f"has a namespace of over {LONGEST_NAMESPACE} letters, the limit")
            else:
                self.declarations.add(subject)
        if len(self.declarations) > MAX_NAMESPACES:
            raise LimitError(f"declares over {MAX_NAMESPACES} namespaces, which is the limit")

    def _explained(self, error: etree.XMLSyntaxError) -> XmlError:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg or "").strip()[:300]
        codes = etree.ErrorTypes
        is_about_namespace = codes.NS_ERR_XML_NAMESPACE <= error.code <= codes.NS_ERR_COLON
        if error.code in (codes.ERR_RESOURCE_LIMIT, codes.ERR_ENTITY_LOOP) or "too big" in cause:
            rule, problem = "limit", self._limit_passed(cause)
        elif error.code in (codes.ERR_UNDECLARED_ENTITY, codes.WAR_UNDECLARED_ENTITY):
            rule, problem = "entity", f"{cause}; entities and DTDs in other files are never read"
        elif error.code == codes.ERR_INVALID_ENCODING:
            rule, problem = "not-well-formed", self.decoding.not_utf8
        elif self.ended and error.code in (codes.ERR_DOCUMENT_EMPTY, codes.ERR_INTERNAL_ERROR):
            rule, problem = "not-well-formed", "is not XML: it holds no element"
        elif self.ended and not is_about_namespace:
            rule, problem = "truncated", f"the document is cut short: {cause}"
        else:
            rule, problem = "not-well-formed", f"is not well-formed XML: {cause}"
        return XmlError(self.request.name, problem, rule, error.lineno or 1)

    def _limit_passed(self, cause: str) -> str:
        """libxml2 has one code for all its limits, so only its words tell them apart."""
        if "entit" in cause.lower():
            return f"its entities expand too far: {cause.partition(',')[0]}"
        if "depth" in cause.lower():
            return f"elements are nested more than {MAX_DEPTH} deep, which is the limit"
        limits = self.request.limits
        most = "1 GB" if limits.allows_long_texts else f"{LONGEST_TEXT / 1e6:g} MB"
        return f"has a text, tag or comment of over {most}, which is the limit{limits.advice}"


def _exact_lines(source: Source) -> Sequence[int]:
    """The line on which each start tag ends. libxml2 only guesses those past 65,534."""
    from array import array
    from xml.parsers import expat

    parser = expat.ParserCreate("UTF-8")
    lines = array("q")

    def after_tag(*_: object) -> None:
        if parser.CharacterDataHandler:
            lines.append(parser.CurrentLineNumber)
            parser.CharacterDataHandler = None

    def start(*_: object) -> None:
        after_tag()
        parser.CharacterDataHandler = after_tag

    parser.StartElementHandler = start
    parser.EndElementHandler = parser.CommentHandler = after_tag
    # If expat refuses what libxml2 took, libxml2's guesses stand.
    with suppress(expat.ExpatError):
        for block in Decoding(source()):
            parser.Parse(block)
        parser.Parse(b"", True)
    return lines
