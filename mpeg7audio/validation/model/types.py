"""Types, and the declarations and particles that they are made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mpeg7audio.document.schema import XSD


@dataclass(eq=False)
class Type:
    """What all types have. One without a name belongs to a single declaration."""

    # With its namespace.
    name: str = ""
    # None for a type that derives straight from anyType.
    base: "Type | None" = None

    @property
    def local_name(self) -> str:
        """The name without its namespace."""
        return self.name.rpartition("}")[2]

    @property
    def namespace(self) -> str:
        """The namespace of the name."""
        return self.name.rpartition("}")[0][1:]

    @cached_property
    def lineage(self) -> tuple["Type", ...]:
        """This type, and then each that it derives from."""
        return (self, *(self.base.lineage if self.base else ()))

    def derives_from(self, other: "Type") -> bool:
        """Whether this may stand where `other` is asked for."""
        members = other.members if isinstance(other, SimpleType) else ()
        return other is ANY_TYPE or other in self.lineage or any(map(self.derives_from, members))


@dataclass(eq=False)
class SimpleType(Type):
    """A built-in type, a list of `item`, a union of `members`, or its base under `facets`."""

    item: "SimpleType | None" = None
    members: tuple["SimpleType", ...] = ()
    facets: tuple[tuple[str, str], ...] = ()

    @cached_property
    def restricted(self) -> tuple["SimpleType", ...]:
        """The lineage, all of which is simple."""
        return tuple(each for each in self.lineage if isinstance(each, SimpleType))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names in the lineage."""
        return tuple(each.local_name for each in self.lineage if each.name)

    @cached_property
    def list_of(self) -> "SimpleType | None":
        """The type of the items, if this is a list or restricts one."""
        return next((each.item for each in self.restricted if each.item), None)

    @cached_property
    def union_of(self) -> tuple["SimpleType", ...]:
        """The members, if this is a union or restricts one."""
        return next((each.members for each in self.restricted if each.members), ())

    def is_plain_list_of(self, name: str) -> bool:
        """Whether this is a list of a built-in type, and asks nothing more."""
        item = self.list_of
        if item is None or name not in item.names:
            return False
        return not any(each.facets for each in (*self.restricted, *item.restricted))

    def facet(self, kind: str) -> list[str]:
        """The values of a facet, from the nearest type in the lineage that has it."""
        for each in self.restricted:
            if values := [value for name, value in each.facets if name == kind]:
                return values
        return []


@dataclass(frozen=True)
class Attribute:
    """An attribute that a type allows."""

    type: SimpleType
    required: bool = False
    fixed: str | None = None


@dataclass(eq=False, kw_only=True)
class Particle:
    """A part of a type's content, and how often it comes. A bare one is a wildcard."""

    least: int = 1
    most: int | None = 1

    def leaves(self) -> Iterator["Particle"]:
        """The declarations and wildcards in it."""
        yield self

    @property
    def may_be_absent(self) -> bool:
        """Whether no child at all satisfies it."""
        return self.least == 0


@dataclass(eq=False, kw_only=True)
class Group(Particle):
    """A `sequence`, `choice` or `all`."""

    model: str = "sequence"
    parts: tuple[Particle, ...] = ()

    def leaves(self) -> Iterator[Particle]:
        """The declarations and wildcards in it."""
        for part in self.parts:
            yield from part.leaves()

    @property
    def may_be_absent(self) -> bool:
        """Whether no child at all satisfies it."""
        absent = [part.may_be_absent for part in self.parts]
        return self.least == 0 or (any(absent) if self.model == "choice" else all(absent))


@dataclass(eq=False, kw_only=True)
class Declaration(Particle):
    """An element that may stand somewhere. `Model.type_of` gives its type."""

    tag: str
    nillable: bool = False
    # It has a default or fixed value, and so may be left empty.
    has_value: bool = False
    # Other elements may take its place.
    has_substitutes: bool = False


@dataclass(eq=False)
class ComplexType(Type):
    """A type with attributes, and with either `text` or `content`."""

    abstract: bool = False
    attributes: dict[str, Attribute] = field(default_factory=dict)
    # With an attribute wildcard, libxml2 alone judges those that are not declared.
    has_wildcard: bool = False
    text: SimpleType | None = None
    content: Group = field(default_factory=Group)
    mixed: bool = False


ANY_TYPE = ComplexType(f"{{{XSD}}}anyType", has_wildcard=True, mixed=True)


def text_type(xsd_type: Type) -> SimpleType | None:
    """The type of an element's text, or None if it holds elements or nothing."""
    if isinstance(xsd_type, ComplexType):
        return xsd_type.text
    assert isinstance(xsd_type, SimpleType)
    return xsd_type


def is_abstract(xsd_type: Type) -> bool:
    """Whether an element of this type needs an xsi:type."""
    return isinstance(xsd_type, ComplexType) and xsd_type.abstract
