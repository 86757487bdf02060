"""The schemas that ship with the package, and the one way to use any compiled schema."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from lxml import etree

XSD = "http://www.w3.org/2001/XMLSchema"

# libxml2 sets up its built-in types with the first schema, and corrupts them for good if two
# threads do so at once. Only one thread runs an import.
etree.XMLSchema(etree.Element(f"{{{XSD}}}schema"))


class SchemaPool:
    """Compiled copies of one schema, each lent to one thread at a time.

    lxml keeps the errors of a validation on the compiled schema, so threads that share one get each
    other's verdicts. Nobody waits here: a copy is compiled when none is idle, and is kept for
    whichever thread comes next.
    """

    def __init__(self, compile_copy: Callable[[], etree.XMLSchema]) -> None:
        self._compile_copy = compile_copy
        # A list's pop and append are atomic, so there is no lock for a forked worker to inherit.
        self._idle: list[etree.XMLSchema] = []

    @contextmanager
    def borrow(self) -> Iterator[etree.XMLSchema]:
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


@cache
def compiled_schema(edition: int, *, extended: bool = False) -> SchemaPool:
    """That schema, compiled when it is first used."""
    return SchemaPool(lambda: etree.XMLSchema(file=schema_uri(edition, extended=extended)))
