"""A schema to check against: ours, or a user's own, always offline.

libxml2 gives the quick verdict. The model of the same schema is read only for a document that needs
explaining.
"""

import os
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from lxml import etree

from mpeg7audio.document.names import NAMESPACES
from mpeg7audio.document.schema import (
    XSD,
    Compiled,
    SchemaPool,
    compiled_schema,
    importing,
    schema_path,
    schema_uri,
)
from mpeg7audio.document.tree import Element
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath

if TYPE_CHECKING:
    from mpeg7audio.validation.model.model import Model

_NOT_FOUND = etree.ErrorTypes.SCHEMAP_WARN_UNLOCATED_SCHEMA


class Schema:
    """What ours and a user's have in common."""

    compiled: SchemaPool[Compiled]
    # Set if its standard types are our own, of this edition.
    edition: int | None = None

    @cached_property
    def model(self) -> "Model":
        """Its structure."""
        from mpeg7audio.validation.model.definitions import Definitions
        from mpeg7audio.validation.model.model import Model

        return Model(Definitions(self.source(), self._fetch))

    def source(self) -> Element:
        """The root of its first file."""
        raise NotImplementedError

    def local(self, uri: str) -> str:
        """The URI of the local file that stands for one which the schema names."""
        return uri

    def _fetch(self, uri: str) -> Element | None:
        try:
            return etree.parse(self.local(uri), etree.XMLParser(no_network=True)).getroot()
        except (OSError, etree.XMLSyntaxError):
            # libxml2 has passed over it too.
            return None


class OurSchema(Schema):
    """Our own schema for one edition, with the extension types."""

    def __init__(self, edition: int) -> None:
        self.edition = edition
        self.compiled = compiled_schema(edition, extended=True)
        self._uri = schema_uri(edition, extended=True)

    def source(self) -> Element:
        """The root of its first file."""
        return etree.parse(self._uri).getroot()


class UserSchema(Schema):
    """One or more files: a copy of ISO's schema or a profile, and then any extensions."""

    def __init__(self, paths: tuple[str, ...], edition: int | None = None) -> None:
        self.paths = [Path(path) for path in paths]
        self.edition = edition
        self.compiled = SchemaPool(lambda: Compiled(self._compile))

    @cached_property
    def namespace(self) -> str:
        """The target namespace of its first file."""
        return str(self._parsed(self.paths[0]).get("targetNamespace", ""))

    def has_root(self, tag: str) -> bool:
        """Whether a document may start with this element."""
        undeclared = etree.ErrorTypes.SCHEMAV_CVC_ELT_1
        with self.compiled.borrow() as compiled:
            compiled.validate(etree.Element(tag))
            return all(error.type != undeclared for error in compiled.error_log)

    def source(self) -> Element:
        """The root of its one file, or of a schema that imports them all."""
        roots = list(map(self._parsed, self.paths))
        if len(roots) == 1:
            return roots[0]
        imports = [(root.get("targetNamespace", ""), root.base) for root in roots]
        return importing(imports, self._parser())

    def local(self, uri: str) -> str:
        """A remote schema is looked for beside the user's. We have a copy of xml.xsd."""
        parts = urlsplit(uri)
        if not parts.netloc:
            return uri
        name = parts.path.rpartition("/")[2] or "schema.xsd"
        places = [path.with_name(name) for path in self.paths]
        if name == "xml.xsd":
            places.append(Path(schema_path(2001)).absolute().with_name("xml-lang.xsd"))
        return next((place for place in places if place.exists()), places[0]).as_uri()

    def _compile(self) -> etree.XMLSchema:
        # lxml switches our resolver on and off for the whole process, so another thread that ends
        # a parse can make an import go missing. Such a clash leaves it on for the next attempt.
        for _ in range(2):
            with suppress(etree.XMLSchemaParseError):
                compiled = etree.XMLSchema(self.source())
                if not compiled.error_log.filter_types([_NOT_FOUND]):
                    return compiled
        try:
            return etree.XMLSchema(self.source())
        except etree.XMLSchemaParseError as error:
            raise UsageError(
                f"{self.paths[-1]} cannot be used as a schema: {error} "
                "(nothing is fetched; put what it imports by URL in the same folder)"
            ) from error

    def _parser(self) -> etree.XMLParser:
        parser = etree.XMLParser(no_network=True)
        parser.resolvers.add(_Offline(self))
        return parser

    def _parsed(self, path: Path) -> Element:
        try:
            root = etree.fromstring(path.read_bytes(), self._parser(), base_url=path.as_uri())
        except (OSError, etree.XMLSyntaxError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.msg
            raise UsageError(f"{path} cannot be used as a schema: {cause}") from error
        if root.tag != f"{{{XSD}}}schema":
            raise UsageError(f"{path} cannot be used as a schema: it is not an XML Schema")
        return root


class _Offline(etree.Resolver):  # type: ignore[misc]
    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def resolve(self, url: str, public_id: str | None, context: object) -> object:
        return self.resolve_filename(self.schema.local(url), context)


@cache
def our_schema(edition: int) -> Schema:
    """Our schema, loaded once for the process."""
    return OurSchema(edition)


@lru_cache(maxsize=1024)
def is_of_2004(name: str) -> bool:
    """Whether the 2004 edition has a type of this name, and the 2001 edition does not."""

    def has_it(edition: int) -> bool:
        full_name = f"{{{NAMESPACES[edition]}}}{name}"
        return our_schema(edition).model.definitions.find("type", full_name) is not None

    return not has_it(2001) and has_it(2004)


def user_schema(*paths: StrPath, edition: int | None = None) -> UserSchema:
    """A user's schema, loaded again only if one of its files has changed."""
    changed = tuple(os.path.getmtime(path) if os.path.exists(path) else None for path in paths)
    return _user_schema(tuple(map(os.path.abspath, paths)), edition, changed)


@cache
def _user_schema(paths: tuple[str, ...], edition: int | None, changed: object) -> UserSchema:
    return UserSchema(paths, edition)
