"""Which schema a document meets, when the user has given some: one for each namespace."""

from collections.abc import Sequence
from functools import cache

from mpeg7audio.document.names import EDITIONS, EXTENSION_NAMESPACES, NAMESPACES
from mpeg7audio.document.schema import schema_path
from mpeg7audio.document.tree import FIELD_TAGS, SERIES_TAGS, Document, namespace_of
from mpeg7audio.errors import UsageError
from mpeg7audio.validation.schemas import Schema, our_schema, user_schema

_EDITIONS = {namespace: edition for edition, namespace in NAMESPACES.items()}


def check_usable(paths: Sequence[str]) -> None:
    """Raise UsageError unless each file can be used as a schema, and for a namespace of its own."""
    taken: dict[str, str] = {}
    for path in paths:
        namespace = user_schema(path).namespace
        if taken.setdefault(namespace, path) != path:
            raise UsageError(
                f"{taken[namespace]} and {path} are both schemas for {namespace or 'no namespace'}"
                "; give one for each namespace"
            )
    for path in paths:
        with _over_its_base(path, paths).compiled.borrow() as compiled:
            compiled.whole()


def _over_its_base(path: str, paths: Sequence[str]) -> Schema:
    """An extension may count on getting the standard's types from the other files, or from us."""
    own = user_schema(path)
    imported = own.source().xpath("*[local-name()='import']/@namespace")
    given = {user_schema(each).namespace: each for each in paths}
    try:
        own.has_root("Mpeg7")
    except UsageError:
        for edition in EDITIONS:
            if NAMESPACES[edition] in imported:
                return user_schema(given.get(NAMESPACES[edition], schema_path(edition)), path)
    return own


def schema_for(document: Document, paths: Sequence[str]) -> Schema | None:
    """The schema for a document's namespaces. None if neither we nor the user has one."""
    namespace = namespace_of(document.root)
    edition = _EDITIONS.get(namespace)
    if not paths:
        return our_schema(edition) if edition else None
    given = {user_schema(path).namespace: path for path in paths}
    used = [path for each, path in given.items() if each in document.namespaces - {namespace}]
    extensions = [path for path in used if user_schema(path).namespace not in _EDITIONS]
    base, ours = given.get(namespace), None
    if base is None:
        base = next((path for path in (*extensions, *paths) if _has_root(path, document)), None)
    if base is None and edition and given.keys().isdisjoint(_EDITIONS):
        base, ours = schema_path(edition), edition
    if base is None:
        # It will say that it has no such root.
        return _over_its_base(paths[0], paths)
    if edition and EXTENSION_NAMESPACES[edition] in document.namespaces - given.keys():
        extensions.append(schema_path(edition, extended=True))
    return user_schema(base, *(path for path in extensions if path != base), edition=ours)


def _has_root(path: str, document: Document) -> bool:
    try:
        return user_schema(path).has_root(document.root.tag)
    except UsageError:
        return False


def restricts_series(paths: Sequence[str]) -> bool:
    """Whether any of these schemas asks more of a series' list than that it be of floats."""
    return any(_restricts_series(_over_its_base(path, paths)) for path in paths)


@cache
def _restricts_series(schema: Schema) -> bool:
    from mpeg7audio.validation.model.types import ComplexType, Declaration, text_type

    model = schema.model
    seen, pending = set(), [(each, each.local_name) for each in model.types]
    while pending:
        holder, name = pending.pop()
        if (holder, name) in seen or not isinstance(holder, ComplexType):
            continue
        seen.add((holder, name))
        in_series = any(
            each.startswith(SERIES_TAGS) for each in (name, *(t.local_name for t in holder.lineage))
        )
        for leaf in holder.content.leaves():
            if not isinstance(leaf, Declaration):
                continue
            tag, declared = leaf.tag.rpartition("}")[2], model.type_of(leaf)
            pending.append((declared, tag))
            text = text_type(declared) if in_series and tag in FIELD_TAGS else None
            if text and not text.is_plain_list_of("float"):
                return True
    return False


@cache
def is_profile(schema: Schema, edition: int) -> bool:
    """Whether a schema is narrower than the standard's, and so may be the one that is declared."""
    theirs, ours = schema.model.definitions, our_schema(edition).model.definitions
    standard = (
        name
        for name, node in ours.of_kind("type")
        if node.kind == "complexType" and node.namespace == NAMESPACES[edition]
    )
    return theirs.redefines or not all(theirs.find("type", name) for name in standard)
