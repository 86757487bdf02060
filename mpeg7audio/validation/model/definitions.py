"""The top-level definitions of a schema, gathered from all the files that it includes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from urllib.parse import urljoin

from lxml import etree

from mpeg7audio.document.names import XML
from mpeg7audio.document.schema import XSD
from mpeg7audio.document.tree import Element, name_of, namespace_of

# Gives the root of the schema at a URI, or None if there is none to be had.
Fetch = Callable[[str], Element | None]
# A kind of definition, such as `type` or `group`, and a name with its namespace.
Key = tuple[str, str]

_KINDS = {"complexType": "type", "simpleType": "type"}


def qualified(namespace: str, name: str) -> str:
    """A name as lxml spells it."""
    return f"{{{namespace}}}{name}" if namespace else name


@dataclass(frozen=True)
class Node:
    """An element of a schema, and the namespace in which its file was loaded."""

    element: Element
    namespace: str
    # Within a redefinition, its own name means the definition that it replaces.
    replaced: "tuple[Key, Node] | None" = None

    @property
    def kind(self) -> str:
        """Such as `element` or `sequence`."""
        return name_of(self.element)

    def get(self, attribute: str, default: str = "") -> str:
        """An attribute, trimmed."""
        return str(self.element.get(attribute, default)).strip()

    def is_set(self, attribute: str) -> bool:
        """Whether a boolean attribute is true."""
        return self.get(attribute) in ("true", "1")

    def parts(self, *kinds: str) -> list["Node"]:
        """The children of these kinds."""
        found = self.element.iterchildren(*(qualified(XSD, kind) for kind in kinds))
        return [replace(self, element=each) for each in found]

    def part(self, *kinds: str) -> "Node | None":
        """The first child of these kinds."""
        return next(iter(self.parts(*kinds)), None)

    def resolve(self, name: str) -> str:
        """The full name that a prefixed one means here."""
        prefix, _, local = name.rpartition(":")
        namespace = XML if prefix == "xml" else self.element.nsmap.get(prefix or None, "")
        # A file without a namespace takes that of the one that includes it.
        if not namespace and not self._file.get("targetNamespace"):
            namespace = self.namespace
        return qualified(namespace, local)

    @property
    def declared_name(self) -> str:
        """The name that an element or attribute with this declaration has in a document."""
        form = self.get("form") or self._file.get(f"{self.kind}FormDefault")
        is_global = self.element.getparent() is self._file
        namespace = self.namespace if is_global or form == "qualified" else ""
        return qualified(namespace, self.get("name"))

    @property
    def _file(self) -> Element:
        return self.element.getroottree().getroot()


class Definitions:
    """Finds a definition by its kind and name."""

    def __init__(self, root: Element, fetch: Fetch) -> None:
        self.nodes: dict[Key, Node] = {}
        self.namespaces: set[str] = set()
        # Whether it redefines another schema's types.
        self.redefines = False
        self._fetch = fetch
        self._loaded: set[tuple[str, str]] = set()
        self._add(root, root.get("targetNamespace", ""))

    def find(self, kind: str, name: str, within: Node | None = None) -> Node | None:
        """A definition, as a reference to it from `within` means it."""
        if within and within.replaced and within.replaced[0] == (kind, name):
            return within.replaced[1]
        return self.nodes.get((kind, name))

    def of_kind(self, kind: str) -> Iterator[tuple[str, Node]]:
        """Every definition of one kind, with its name."""
        return ((name, node) for (each, name), node in self.nodes.items() if each == kind)

    def _add(self, root: Element, namespace: str) -> None:
        self.namespaces.add(namespace)
        for child in root.iterchildren(etree.Element):
            kind = name_of(child)
            if kind == "import":
                # As in libxml2, the first import of a namespace is the only one.
                if child.get("namespace", "") not in self.namespaces:
                    self._load(child, child.get("namespace", ""))
            elif kind in ("include", "redefine"):
                self._load(child, namespace)
                for changed in child.iterchildren(etree.Element):
                    self._redefine(changed, namespace)
            elif key := _key(child, namespace):
                self.nodes.setdefault(key, Node(child, namespace))

    def _load(self, reference: Element, namespace: str) -> None:
        location = reference.get("schemaLocation")
        uri = urljoin(reference.base or "", location or "")
        if location and (uri, namespace) not in self._loaded:
            self._loaded.add((uri, namespace))
            if (root := self._fetch(uri)) is not None:
                self._add(root, namespace)

    def _redefine(self, changed: Element, namespace: str) -> None:
        key = _key(changed, namespace)
        if key and key in self.nodes:
            self.nodes[key] = Node(changed, namespace, (key, self.nodes[key]))
            self.redefines = True


def _key(definition: Element, namespace: str) -> Key | None:
    kind, name = name_of(definition), definition.get("name")
    if not name or namespace_of(definition) != XSD:
        return None
    return _KINDS.get(kind, kind), qualified(namespace, name.strip())
