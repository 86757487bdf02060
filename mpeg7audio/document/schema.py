"""The schemas that ship with the package, and the one way to use any compiled schema."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

from lxml import etree

from mpeg7audio.document.names import EXTENSION_NAMESPACES, NAMESPACES

XSD = "http://www.w3.org/2001/XMLSchema"

# libxml2 sets up its built-in types with the first schema, and corrupts them for good if two
# threads do so at once. Only one thread runs an import.
etree.XMLSchema(etree.Element(f"{{{XSD}}}schema"))


Copy = TypeVar("Copy")
Compile = Callable[[], etree.XMLSchema]


class Compiled:
    """A schema for one thread, with the `validate` and `error_log` of lxml's.

    Most documents need only a part of it, which compiles in half the time. So that is tried first,
    until some document fails it.
    """

    def __init__(self, compile_whole: Compile, compile_part: Compile | None = None) -> None:
        self._compile_whole, self._compile_part = compile_whole, compile_part
        self._whole: etree.XMLSchema | None = None
        self._part: etree.XMLSchema | None = None

    def whole(self) -> etree.XMLSchema:
        """The schema with every type."""
        if self._whole is None:
            self._whole = self._compile_whole()
        return self._whole

    def smallest(self) -> etree.XMLSchema:
        """A schema whose "valid" can be trusted, though not its "invalid"."""
        if self._whole is not None or self._compile_part is None:
            return self.whole()
        if self._part is None:
            self._part = self._compile_part()
        return self._part

    def validate(self, root: etree._Element) -> bool:
        """Whether a tree is valid."""
        first = self.smallest()
        if first.validate(root):
            return True
        return first is not self.whole() and bool(self.whole().validate(root))

    @property
    def error_log(self) -> etree._ListErrorLog:
        """What was wrong with the last tree."""
        return self.smallest().error_log


class SchemaPool(Generic[Copy]):
    """Compiled copies of one schema, each lent to one thread at a time.

    lxml keeps the errors of a validation on the compiled schema, so threads that share one get each
    other's verdicts. Nobody waits here: a copy is compiled when none is idle, and is kept for
    whichever thread comes next.
    """

    def __init__(self, compile_copy: Callable[[], Copy]) -> None:
        self._compile_copy = compile_copy
        # A list's pop and append are atomic, so there is no lock for a forked worker to inherit.
        self._idle: list[Copy] = []

    @contextmanager
    def borrow(self) -> Iterator[Copy]:
        """A copy that no other thread has. Read its `error_log` before giving it back."""
        try:
            compiled = self._idle.pop()
        except IndexError:
            compiled = self._compile_copy()
        try:
            yield compiled
        finally:
            self._idle.append(compiled)


def schema_path(edition: int, *, extended: bool = False) -> str:
    """The XSD for an edition's standard types, or for those and our extension types."""
    folder = import_module("mpeg7audio.schemas").__path__[0]
    return os.path.join(folder, f"{'extension' if extended else 'mpeg7'}-{edition}.xsd")


def schema_uri(edition: int, *, extended: bool = False) -> str:
    """The same as a URI. Schema processors take a path for one, and misread a `%20` in it."""
    return Path(schema_path(edition, extended=extended)).absolute().as_uri()


def importing(imports: Iterable[tuple[str, str]], parser: etree.XMLParser) -> etree._Element:
    """A schema that only imports others, each given as a namespace and a URI.

    A namespace is imported once, so a later one builds on an earlier, whatever it names itself.
    """
    driver = parser.makeelement(f"{{{XSD}}}schema")
    for namespace, uri in imports:
        etree.SubElement(driver, f"{{{XSD}}}import", namespace=namespace, schemaLocation=uri)
    return driver


@cache
def compiled_schema(edition: int, *, extended: bool = False) -> SchemaPool[Compiled]:
    """That schema, compiled when it is first used."""
    uri = schema_uri(edition, extended=extended)

    def whole() -> etree.XMLSchema:
        return etree.XMLSchema(file=uri)

    def for_audio() -> etree.XMLSchema:
        imports = [(NAMESPACES[edition], f"{uri.rpartition('/')[0]}/audio-{edition}.xsd")]
        if extended:
            imports.append((EXTENSION_NAMESPACES[edition], uri))
        return etree.XMLSchema(importing(imports, etree.XMLParser()))

    return SchemaPool(lambda: Compiled(whole, for_audio))
