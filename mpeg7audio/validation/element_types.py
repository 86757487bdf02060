"""Which type an element has, and what is wrong with its xsi:type."""

from difflib import get_close_matches
from functools import cache, lru_cache, partial

from mpeg7audio.document.dialects.naming import respell_type, set_type, type_prefix
from mpeg7audio.document.names import EXTENSION_NAMESPACES, NAMESPACES, XSI_TYPE
from mpeg7audio.document.schema import XSD
from mpeg7audio.document.tree import Document, Element, children, name_of, namespace_of, type_name
from mpeg7audio.validation.children import content_model
from mpeg7audio.validation.model.types import ComplexType, Type, is_abstract
from mpeg7audio.validation.rules import NOT_CHECKED
from mpeg7audio.validation.schemas import Schema, is_of_2004

# For these, the children's names allow only one type in the whole standard.
_SETTLED_BY_CHILDREN = ("Description", "MultimediaContent", "VisualDescriptor")
_USE_YOUR_OWN = "--schema can check it against a schema that has it"
_KNOWN_NAMESPACES = (*NAMESPACES.values(), *EXTENSION_NAMESPACES.values(), XSD)
# Types that later amendments added. They are close to names that we have, but are no typos.
_LATER_TYPES = ("ImageSignatureType", "VideoSignatureType", "Perceptual3DShapeType")


def listing(names: list[str], word: str = "or", most: int = 8) -> str:
    """`A, B or C`, cut short if it is long."""
    if len(names) > most:
        return f"{', '.join(names[:most])} {word} {len(names) - most} others"
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {word} {names[-1]}"


def nearest(name: str, names: list[str], cutoff: float) -> str | None:
    """The most similar name, whatever the letter case and with or without the ending Type."""
    return _nearest(name[:100], tuple(names), cutoff)


@lru_cache(maxsize=1024)
def _nearest(name: str, names: tuple[str, ...], cutoff: float) -> str | None:
    stems = {each.lower().removesuffix("type"): each for each in names}
    matches = get_close_matches(name.lower().removesuffix("type"), stems, n=1, cutoff=cutoff)
    return stems[matches[0]] if matches else None


@cache
def _substitutes(schema: Schema, declared: Type) -> dict[str, Type]:
    """The concrete types that may stand where `declared` is asked for."""
    return {
        each.local_name: each
        for each in schema.model.types
        if each.derives_from(declared) and not is_abstract(each)
    }


def element_type(
    document: Document, schema: Schema, element: Element, declared: Type
) -> Type | None:
    """The type to check an element against, or None if its content cannot be checked."""
    if XSI_TYPE not in element.attrib:
        return _untyped(document, schema, element, declared) if is_abstract(declared) else declared
    name, namespace = type_name(element), element.nsmap.get(type_prefix(element))
    if not name or not namespace:
        return _unqualified(document, schema, element, declared)
    named = schema.model.named(f"{{{namespace}}}{name}")
    if named is None:
        return _unknown(document, schema, element, declared, namespace)
    if not named.derives_from(declared):
        _wrong(document, schema, element, declared)
    elif is_abstract(named):
        message = f"{name} is abstract; expected {_choices(schema, declared)}"
        document.fault(element, "abstract-type", message)
        return None
    return named


def _choices(schema: Schema, declared: Type) -> str:
    if not declared.name:
        return "no xsi:type"
    names = sorted(_substitutes(schema, declared))
    return listing(names) if names else f"a type derived from {declared.local_name}"


def _wrong(document: Document, schema: Schema, element: Element, declared: Type) -> None:
    name, expected = type_name(element), _choices(schema, declared)
    message = f"{name_of(element)} cannot have the type {name}; expected {expected}"
    if name.endswith("BinaryType"):
        message += " (a defect of the standard's schema: no descriptor can hold a binary series)"
    document.fault(element, "wrong-type", message)


def _untyped(document: Document, schema: Schema, element: Element, declared: Type) -> Type | None:
    tags = {child.tag for child in children(element)}
    fitting = [
        each
        for each in _substitutes(schema, declared).values()
        if isinstance(each, ComplexType)
        and not each.text
        and tags <= content_model(each.content).declarations.keys()
    ]
    message = f"{name_of(element)} needs an xsi:type"
    if len(fitting) == 1 and tags and name_of(element) in _SETTLED_BY_CHILDREN:
        meant = fitting[0].local_name
        message += f"; its content makes it {meant}"
        document.fault(element, "abstract-type", message, f'added xsi:type="{meant}"')
        set_type(element, meant)
    else:
        names = listing(sorted(each.local_name for each in fitting))
        message += f"; expected {names or _choices(schema, declared)}"
        document.fault(element, "abstract-type", message)
    return min(fitting, key=partial(_attribute_faults, element), default=None)


def _attribute_faults(element: Element, candidate: ComplexType) -> int:
    """How many attributes an element would have too many or too few, if it were of this type."""
    present, allowed = set(element.attrib), candidate.attributes
    required = {name for name, attribute in allowed.items() if attribute.required}
    return len(present - set(allowed)) + len(required - present)


def _unqualified(
    document: Document, schema: Schema, element: Element, declared: Type
) -> Type | None:
    name = type_name(element)
    named = _substitutes(schema, declared).get(name)
    message = f'xsi:type="{element.get(XSI_TYPE)[:100]}" names no type'
    if named is None or named.namespace != namespace_of(element):
        document.fault(element, "unknown-type", f"{message} in any declared namespace")
        return None
    message += ", because no namespace is declared for it"
    document.fault(element, "unknown-type", message, f"put {name} in the MPEG-7 namespace")
    set_type(element, name)
    return named


def _unknown(
    document: Document, schema: Schema, element: Element, declared: Type, namespace: str
) -> Type | None:
    name = type_name(element)
    if namespace not in _KNOWN_NAMESPACES and namespace not in schema.model.definitions.namespaces:
        message = f"{name} is an extension from {namespace} and was not checked; {_USE_YOUR_OWN}"
        document.fault(element, NOT_CHECKED, message)
        return None
    allowed = _substitutes(schema, declared)
    is_standard = schema.edition is not None and namespace == NAMESPACES[schema.edition]
    if namespace == NAMESPACES[2001] and is_of_2004(name):
        document.fault(element, "wrong-edition", f"{name} exists only in the 2004 namespace")
        return None
    if is_standard and name in _LATER_TYPES:
        message = f"{name} is from a later edition than 2004, and was not checked"
        document.fault(element, NOT_CHECKED, f"{message}; {_USE_YOUR_OWN}")
        return None
    meant = nearest(name, list(allowed), cutoff=0.8)
    if meant is None and is_standard and declared.name and isinstance(declared, ComplexType):
        message = f"{name} is not a type of the 2001 or 2004 edition, and was not checked"
        causes = "it may be a private type or one from a later edition"
        document.fault(element, NOT_CHECKED, f"{message}: {causes}; {_USE_YOUR_OWN}")
    elif meant is None:
        message = f"there is no type {name}; expected {_choices(schema, declared)}"
        document.fault(element, "unknown-type", message)
    elif meant == name:
        message = f"{name} is in the namespace {allowed[name].namespace}, not {namespace}"
        document.fault(element, "unknown-type", message)
    elif meant.lower() in (name.lower(), f"{name.lower()}type"):
        respell_type(document, element, meant)
    else:
        document.fault(element, "unknown-type", f"there is no type {name}; did you mean {meant}?")
    return allowed.get(meant or "")
