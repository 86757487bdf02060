"""xmlschema's model of a schema, from which faults are explained."""

from collections.abc import Callable
from typing import Any

import xmlschema

from mpeg7audio.errors import UsageError


class _QuietLoader(xmlschema.SchemaLoader):
    """Passes over an import that is not there, as libxml2 does.

    xmlschema would warn of it, and a warning can be silenced only for the whole process.
    """

    def import_schema(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().import_schema(*arguments, **options)
        except OSError:
            return None


def build_model(
    name: str, source: str, uri_mapper: Callable[[str], str] | None = None
) -> xmlschema.XMLSchemaBase:
    """The model of the schema at a URI, or in a text. Raises UsageError."""
    try:
        # libxml2 has already accepted the schema, so it need not be checked again.
        return xmlschema.XMLSchema10(
            source,
            validation="skip",
            allow="local",
            uri_mapper=uri_mapper,
            loader_class=_QuietLoader,
        )
    except xmlschema.XMLSchemaException as error:
        raise UsageError(f"{name} cannot be used as a schema: {error}") from error
