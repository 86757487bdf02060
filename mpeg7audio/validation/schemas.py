"""The schema to check against: ours, or a user's own, always offline.

libxml2 gives the quick verdict. xmlschema's model of the same schema is built only for a document
that needs explaining, since it takes a second to load.
"""

import os
import threading
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from lxml import etree

from mpeg7audio.document.names import EXTENSION_NAMESPACES
from mpeg7audio.document.schema import XSD, SchemaPool, compiled_schema, schema_uri
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath

if TYPE_CHECKING:
    from xmlschema import XMLSchemaBase

_NOT_FOUND = etree.ErrorTypes.SCHEMAP_WARN_UNLOCATED_SCHEMA

# Hold this to build or use any model. xmlschema checks values in a scratch space that all models
# share, and a private one for each value takes twenty times as long. It is pure Python, so threads
# lose nothing by taking turns.
MODEL_IN_USE = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A fork takes its turn too, so that no worker inherits this lock, or xmlschema's own, held.
    os.register_at_fork(
        before=MODEL_IN_USE.acquire,
        after_in_parent=MODEL_IN_USE.release,
        after_in_child=MODEL_IN_USE.release,
    )


class Schema:
    """Our own schema for one edition, with the extension types."""

    is_ours = True
    _model: "XMLSchemaBase | None" = None

    def __init__(self, edition: int) -> None:
        self.edition = edition
        self.compiled = compiled_schema(edition, extended=True)

    @property
    def model(self) -> "XMLSchemaBase":
        """xmlschema's form. See MODEL_IN_USE."""
        if self._model is None:
            self._model = self._build_model()
        return self._model

    def _build_model(self) -> "XMLSchemaBase":
        from mpeg7audio.validation.schema_model import build_model

        uri = schema_uri(self.edition, extended=True)
        return build_model(uri, uri)


class UserSchema(Schema):
    """A copy of ISO's schema or a profile, with our extension types if `extension` is given."""

    is_ours = False

    def __init__(self, path: str, extension: int | None) -> None:
        self.path = Path(path)
        self.extension = extension
        self.compiled = SchemaPool(self._compile)

    def has_root(self, tag: str) -> bool:
        """Whether a document may start with this element."""
        undeclared = etree.ErrorTypes.SCHEMAV_CVC_ELT_1
        with self.compiled.borrow() as compiled:
            compiled.validate(etree.Element(tag))
            return all(error.type != undeclared for error in compiled.error_log)

    def _compile(self) -> etree.XMLSchema:
        # lxml switches our resolver on and off for the whole process, so another thread that ends
        # a parse can make an import go missing. Such a clash leaves it on for the next attempt.
        for _ in range(2):
            with suppress(etree.XMLSchemaParseError):
                compiled = etree.XMLSchema(self._source())
                if not compiled.error_log.filter_types([_NOT_FOUND]):
                    return compiled
        try:
            return etree.XMLSchema(self._source())
        except etree.XMLSchemaParseError as error:
            raise UsageError(
                f"{self.path} cannot be used as a schema: {error} "
                "(nothing is fetched; put what it imports by URL in the same folder)"
            ) from error

    def _build_model(self) -> "XMLSchemaBase":
        from mpeg7audio.validation.schema_model import build_model

        source = self.path.as_uri()
        if self.extension:
            source = etree.tostring(self._source(), encoding="unicode")
        return build_model(str(self.path), source, self._local)

    def _source(self) -> Any:
        parser = etree.XMLParser(no_network=True)
        parser.resolvers.add(_Offline(self))
        try:
            root = etree.fromstring(self.path.read_bytes(), parser, base_url=self.path.as_uri())
        except (OSError, etree.XMLSyntaxError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.msg
            raise UsageError(f"{self.path} cannot be used as a schema: {cause}") from error
        if not self.extension:
            return root
        # A namespace is imported once, so the extension builds on the user's types, not on ours.
        driver = parser.makeelement(f"{{{XSD}}}schema")
        for namespace, location in (
            (root.get("targetNamespace", ""), self.path.as_uri()),
            (EXTENSION_NAMESPACES[self.extension], schema_uri(self.extension, extended=True)),
        ):
            etree.SubElement(
                driver, f"{{{XSD}}}import", namespace=namespace, schemaLocation=location
            )
        return driver

    def _local(self, url: str) -> str:
        """A remote schema is looked for beside the user's. xmlschema has a copy of xml.xsd."""
        parts = urlsplit(url)
        if not parts.netloc:
            return url
        name = parts.path.rpartition("/")[2]
        beside = self.path.with_name(name or "schema.xsd")
        package = find_spec("xmlschema")
        if name == "xml.xsd" and not beside.exists() and package and package.origin:
            return next(Path(package.origin).parent.glob("schemas/XML/xml*.xsd")).as_uri()
        return beside.as_uri()


class _Offline(etree.Resolver):  # type: ignore[misc]
    def __init__(self, schema: UserSchema) -> None:
        self.schema = schema

    def resolve(self, url: str, public_id: str | None, context: object) -> object:
        return self.resolve_filename(self.schema._local(url), context)


@cache
def our_schema(edition: int) -> Schema:
    """Our schema, loaded once for the process."""
    return Schema(edition)


def user_schema(path: StrPath, extension: int | None = None) -> UserSchema:
    """A user's schema, loaded again only if its file has changed."""
    changed = os.path.getmtime(path) if os.path.exists(path) else None
    return _user_schema(os.path.abspath(path), extension, changed)


@cache
def _user_schema(path: str, extension: int | None, changed: float | None) -> UserSchema:
    return UserSchema(path, extension)


def check_usable(path: StrPath) -> None:
    """Raise UsageError unless the file can be used as a schema."""
    with user_schema(path).compiled.borrow():
        pass
