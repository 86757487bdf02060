"""Builds each type from its definition, when it is first asked for."""

from functools import cached_property

from mpeg7audio.validation.model.builtin_types import ANY_SIMPLE_TYPE, BUILT_IN
from mpeg7audio.validation.model.definitions import Definitions, Node
from mpeg7audio.validation.model.types import (
    ANY_TYPE,
    Attribute,
    ComplexType,
    Declaration,
    Group,
    Particle,
    SimpleType,
    Type,
    text_type,
)

_GROUPS = ("sequence", "choice", "all", "group")
_FACETS = (
    *("enumeration", "pattern", "whiteSpace", "length", "minLength", "maxLength"),
    *("minInclusive", "maxInclusive", "minExclusive", "maxExclusive"),
    *("totalDigits", "fractionDigits"),
)


class Model:
    """One schema's types. Threads may share it: if two build a type, both get the first."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self._types: dict[Node, Type] = {}
        self._declared_at: dict[Declaration, Node] = {}

    def root(self, tag: str) -> Declaration | None:
        """The declaration of an element with which a document may start."""
        node = self.definitions.find("element", tag)
        return self._declaration(node) if node else None

    def named(self, name: str, within: Node | None = None) -> Type | None:
        """The type with this full name."""
        if node := self.definitions.find("type", name, within):
            return self._type(node)
        return ANY_TYPE if name == ANY_TYPE.name else BUILT_IN.get(name)

    @cached_property
    def types(self) -> list[Type]:
        """Every type that the schema names."""
        return [self._type(node) for _, node in self.definitions.of_kind("type")]

    def type_of(self, declaration: Declaration) -> Type:
        """The type that an element has unless its xsi:type says otherwise."""
        return self._element_type(self._declared_at[declaration])

    def _element_type(self, node: Node) -> Type:
        if own := self._type_at(node, "type"):
            return own
        head = self._referred(node, "element", "substitutionGroup")
        return self._element_type(head) if head else ANY_TYPE

    def _type_at(self, node: Node, attribute: str) -> Type | None:
        """The type that an attribute of `node` names, or else the one defined inside it."""
        if name := node.get(attribute):
            return self.named(node.resolve(name), node)
        inner = node.part("simpleType", "complexType")
        return self._type(inner) if inner else None

    def _referred(self, node: Node, kind: str, attribute: str = "ref") -> Node | None:
        name = node.get(attribute)
        return self.definitions.find(kind, node.resolve(name), node) if name else None

    def _type(self, node: Node) -> Type:
        if node not in self._types:
            built = self._simple(node) if node.kind == "simpleType" else self._complex(node)
            if name := node.get("name"):
                built.name = f"{{{node.namespace}}}{name}" if node.namespace else name
            self._types.setdefault(node, built)
        return self._types[node]

    def _simple(self, node: Node) -> SimpleType:
        if listed := node.part("list"):
            return SimpleType("", ANY_SIMPLE_TYPE, item=_text(self._type_at(listed, "itemType")))
        if union := node.part("union"):
            named = [self.named(union.resolve(each)) for each in union.get("memberTypes").split()]
            members = [*named, *map(self._type, union.parts("simpleType"))]
            return SimpleType("", ANY_SIMPLE_TYPE, members=tuple(map(_text, members)))
        restriction = node.part("restriction") or node
        return _restricted(_text(self._type_at(restriction, "base")), restriction)

    def _complex(self, node: Node) -> ComplexType:
        wrapper = node.part("simpleContent", "complexContent") or node
        body = wrapper.part("extension", "restriction") or node
        base = self._type_at(body, "base") if body is not node else None
        built = ComplexType("", None if base is ANY_TYPE else base, node.is_set("abstract"))
        built.mixed = node.is_set("mixed") or wrapper.is_set("mixed")
        own = body.part(*_GROUPS)
        parts = [self._particle(own)] if own else []
        if isinstance(base, ComplexType):
            built.attributes.update(base.attributes)
            if body.kind == "extension":
                built.has_wildcard = base.has_wildcard
                built.mixed = built.mixed or base.mixed
                built.text = base.text
                parts = [*base.content.parts, *parts]
        built.content = Group(parts=tuple(parts))
        if wrapper.kind == "simpleContent":
            inner = body.part("simpleType")
            built.text = _restricted(_text(self._type(inner) if inner else base), body)
        self._add_attributes(built, body)
        return built

    def _add_attributes(self, built: ComplexType, holder: Node) -> None:
        for node in holder.parts("attribute", "attributeGroup", "anyAttribute"):
            if node.kind == "anyAttribute":
                built.has_wildcard = True
            elif node.kind == "attribute":
                self._add_attribute(built, node)
            elif group := self._referred(node, "attributeGroup"):
                self._add_attributes(built, group)

    def _add_attribute(self, built: ComplexType, use: Node) -> None:
        declared = self._referred(use, "attribute") or use
        if use.get("use") == "prohibited":
            built.attributes.pop(declared.declared_name, None)
            return
        built.attributes[declared.declared_name] = Attribute(
            _text(self._type_at(declared, "type")),
            required=use.get("use") == "required",
            fixed=use.element.get("fixed", declared.element.get("fixed")),
        )

    def _particle(self, node: Node) -> Particle:
        most = node.get("maxOccurs", "1")
        if most == "0":
            return Group()
        particle = self._term(node)
        particle.least = int(node.get("minOccurs", "1"))
        particle.most = None if most == "unbounded" else int(most)
        return particle

    def _term(self, node: Node) -> Particle:
        if node.kind == "element":
            return self._declaration(self._referred(node, "element") or node)
        if node.kind == "any":
            return Particle()
        if node.kind == "group":
            group = self._referred(node, "group")
            inner = group and group.part(*_GROUPS)
            return self._term(inner) if inner else Group()
        parts = node.parts(*_GROUPS, "element", "any")
        return Group(model=node.kind, parts=tuple(map(self._particle, parts)))

    def _declaration(self, node: Node) -> Declaration:
        declaration = Declaration(
            tag=node.declared_name,
            nillable=node.is_set("nillable"),
            has_value="default" in node.element.attrib or "fixed" in node.element.attrib,
            has_substitutes=node.declared_name in self._heads,
        )
        self._declared_at[declaration] = node
        return declaration

    @cached_property
    def _heads(self) -> set[str]:
        """The elements whose place others may take."""
        nodes = (node for _, node in self.definitions.of_kind("element"))
        return {node.resolve(head) for node in nodes if (head := node.get("substitutionGroup"))}


def _text(xsd_type: Type | None) -> SimpleType:
    simple_type = None if xsd_type is None else text_type(xsd_type)
    return simple_type or ANY_SIMPLE_TYPE


def _restricted(base: SimpleType, restriction: Node) -> SimpleType:
    facets = tuple(
        (facet.kind, str(facet.element.get("value"))) for facet in restriction.parts(*_FACETS)
    )
    return SimpleType("", base, facets=facets)
