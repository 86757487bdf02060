"""Random documents of any type of a schema, and random damage to them."""

from collections import deque
from copy import deepcopy
from functools import cache
from pathlib import Path

import xmlschema
from lxml import etree
from xmlschema.validators import XsdAnyElement, XsdGroup, XsdList

from mpeg7audio.document.names import XSI, XSI_TYPE
from mpeg7audio.document.schema import XSD, schema_path

# Good and bad values for every simple type, with those at and just past each bound.
VALUES = [
    *"""
    0 1 2 -1 -2 3 -3 +1 007 15 16 127 128 129 65535 65536 4294967295 4294967296 1.0 0.5 .5 5.
    1.5 -0.5 -1.01 90 90.5 180 -181 1e-3 1E+2 1e 1e+ NaN INF -INF +INF -NaN nan inf 1,5 0x10 1_0
    true false True yes en en-GB en_GB gb GB-SCT GB-ABCD EUR EURO abc a:b :a:b :a: 1/4 1/3 1/0
    urn:a:b http://example.org/a#b a%20b a%b a#b#c a[1] audio/wav audio/x^y audio/wav;rate=8 a/b/c
    T00:00:00 T99:99:99 T100:00:00 T00:00:01.5 T00:00:01:5F10 2001 2001-05-17 2001-5-17 -44-03-15
    2001-05-17T10:00:00+01:00 2001-05-17T10:00:00Z F25 P PT PT1S -PT1S PT1.5S P1DT2H3M4S5N6F
    PT1N0F PT1S+01:00Z PT1S+01:00 PT25f . .. ../a[2]/b /a/b //a/b a//b @a a/@b a/@* @a:* * a/* a:*
    a|b a|/b /a|/b /a|//b / .//a a/.. child::a attribute::* a[x] a/ *a ./. /|/ 0A0b QQ== xsi:nil
    """.split(),
    *("", " ", " 1 ", "1 2", "0 1 0.5", "1 x", "a b", " PT1S ", " true ", " en ", " NaN ", "INF "),
    "\u0663",
    "1\u00a02",
]
BOUNDS = [f"{2**bits - step}" for bits in range(13) for step in (0, 1)]


@cache
def model_of(path):
    """xmlschema's model of a schema. It has its own copy of xml.xsd, and fetches nothing."""
    return xmlschema.XMLSchema10(Path(path).absolute().as_uri(), allow="local", validation="skip")


def our_model(edition):
    return model_of(schema_path(edition))


def simple_type_of(xsd_type):
    """The type of an element's text, or None if it holds elements or nothing."""
    if xsd_type.is_simple():
        return xsd_type
    return xsd_type.content if xsd_type.has_simple_content() else None


def _lineage(simple_type):
    while simple_type is not None and simple_type.is_simple():
        yield simple_type
        simple_type = simple_type.base_type
    if simple_type is not None and simple_type.has_simple_content():
        yield from _lineage(simple_type.content)


@cache
def signature(simple_type):
    """Two simple types with the same signature have the same values."""
    if simple_type.name and simple_type.name.startswith(f"{{{XSD}}}"):
        return simple_type.name
    parts = getattr(simple_type, "member_types", None) or list(_lineage(simple_type))[1:2]
    if isinstance(simple_type, XsdList):
        parts = [simple_type.item_type]
    facets = sorted(
        (tag, str(getattr(each, "enumeration", None) or getattr(each, "regexps", each.value)))
        for tag, each in simple_type.facets.items()
        if tag
    )
    if len(parts) == 1 and not facets and not isinstance(simple_type, XsdList):
        return signature(parts[0])
    return isinstance(simple_type, XsdList), *map(signature, parts), *facets


_VERDICTS = {}


def is_valid(simple_type, text):
    """xmlschema's verdict, which is slow, once for all types that are alike."""
    key = signature(simple_type), text
    if key not in _VERDICTS:
        _VERDICTS[key] = simple_type.text_is_valid(text)
    return _VERDICTS[key]


@cache
def probes(simple_type):
    """VALUES, and the texts at and just past each of this type's own bounds."""
    return [*_own_probes(simple_type), *VALUES]


def _own_probes(simple_type):
    lineage, texts, lengths = list(_lineage(simple_type)), [], {1}
    for each in lineage:
        texts += map(str, getattr(each, "enumeration", None) or [])
        for bound in (each.min_value, each.max_value):
            texts += [] if bound is None else [f"{int(bound) + step}" for step in (-1, 0, 1)]
        for member in getattr(each, "member_types", None) or []:
            texts += _own_probes(member)
        for tag, facet in each.facets.items():
            if tag and tag.lower().endswith("length"):
                lengths |= {max(facet.value - 1, 0), facet.value, facet.value + 1}
    for each in lineage:
        if item := getattr(each, "item_type", None):
            words = [*_own_probes(item), "1", "-1", "0.5"]
            texts += [" ".join([word] * length) for word in words for length in sorted(lengths)]
    return texts


@cache
def good_values(simple_type):
    if simple_type.local_name in ("ID", "QName"):
        return ["abc"]
    candidates = probes(simple_type)
    # The libraries disagree about these, and the damage step brings them in often enough.
    plain = [text for text in candidates if not set(text) & set("%[#_:\u0663\u00a0N")]
    plain += map(str, getattr(simple_type, "enumeration", None) or [])
    valid = [text for text in plain if is_valid(simple_type, text)]
    return valid or [text for text in candidates if is_valid(simple_type, text)]


class Generator:
    """Makes documents from `schema`, an xmlschema model."""

    def __init__(self, schema, random):
        self.schema, self.random = schema, random
        self.types = dict(schema.types)
        self.options = cache(self._options)
        self.routes = self._routes()
        self.ids = 0

    def _options(self, declared):
        """The concrete types that an element of this type may have."""
        if declared.name is None or declared.is_simple() or declared.local_name == "anyType":
            return [declared]
        complex_types = (each for each in self.types.values() if each.is_complex())
        return [each for each in complex_types if each.is_derived(declared) and not each.abstract]

    def _routes(self):
        """For each type, the shortest chain of declarations and types from the root to it."""
        root = self.schema.elements["Mpeg7"]
        routes = {root.type: ((root, root.type),)}
        queue = deque([root.type])
        while queue:
            parent = queue.popleft()
            for declaration in declarations_in(parent):
                for each in self.options(declaration.type):
                    if each not in routes:
                        routes[each] = (*routes[parent], (declaration, each))
                        queue.append(each)
        complex_types = (each for each in routes if each.is_complex())
        return {each: routes[each] for each in complex_types if each.local_name != "anyType"}

    def document(self, target):
        """A document with a well-filled element of the type `target`, and that element."""
        namespace = self.schema.target_namespace
        holder = etree.Element("holder", nsmap={None: namespace, "mpeg7": namespace, "xsi": XSI})
        route = self.routes[target]
        self.references = []
        root = self._element(holder, *route[0], route[1:], 0)
        known = root.xpath("//@id")
        for element, name in self.references:
            if known or name == "ref":
                element.set(name, self.random.choice(known or ["nobody"]))
        return root, self.target

    def _element(self, parent, declaration, xsd_type, route, budget):
        """`route` is what must still be reached below, or None for an element off the route."""
        if parent.tag == "holder":
            element = etree.Element(declaration.name, nsmap=parent.nsmap)
        else:
            element = etree.SubElement(parent, declaration.name)
        if route == ():
            self.target, budget = element, 2
        if xsd_type is not declaration.type:
            element.set(XSI_TYPE, xsd_type.local_name)
        for name, attribute in getattr(xsd_type, "attributes", {}).items():
            wanted = attribute.use == "required" or self.random.random() < 0.2 * budget
            if name and wanted and attribute.type.local_name in ("IDREF", "IDREFS"):
                if attribute.use == "required" or self.random.random() < 0.3:
                    self.references.append((element, name))
            elif name and wanted:
                element.set(name, attribute.fixed or self._value(attribute.type))
        if simple_type := simple_type_of(xsd_type):
            element.text = self._value(simple_type)
        elif xsd_type.local_name != "anyType":
            self._particle(element, xsd_type.content, route or None, budget)
        return element

    def _value(self, simple_type):
        self.ids += 1
        text = self.random.choice(good_values(simple_type))
        named = getattr(simple_type, "item_type", None) or simple_type
        return f"id{self.ids}" if named.local_name == "ID" else text

    def _particle(self, parent, particle, route, budget):
        is_group = isinstance(particle, XsdGroup)
        if not (route and _leads_to(particle, route[0][0])):
            route = None
        count = max(particle.min_occurs, bool(route))
        while count < min(particle.max_occurs or 3, 20) and self.random.random() < 0.22 * budget:
            count += 1
        for _ in range(count):
            if not is_group and route:
                self._element(parent, *route[0], route[1:], 0)
            elif not is_group and (options := self.options(particle.type)):
                own = particle.type in options and self.random.random() < 0.8 + (budget < 1)
                chosen = particle.type if own else self.random.choice(options)
                self._element(parent, particle, chosen, None, max(budget - 1, 0))
            elif is_group and particle.model == "choice":
                ways = [part for part in particle if not route or _leads_to(part, route[0][0])]
                # Once the budget is spent, simple parts keep recursive types finite.
                if not budget and not route:
                    ways = [part for part in ways if _is_leaf(part)] or ways
                self._particle(parent, self.random.choice(ways), route, budget)
            elif is_group:
                for part in particle:
                    self._particle(parent, part, route, budget)
            route = None

    def damage(self, element):
        """Make one change at or below `element`. The result may still be valid."""
        choice = self.random.choice
        nodes = list(element.iter())
        node = choice(nodes)
        parent = node.getparent()
        how = choice("drop repeat swap rename retype text value value unset set".split())
        if parent is None or how == "text":
            node.text = choice(VALUES)
        elif how == "drop":
            parent.remove(node)
        elif how == "repeat":
            node.addnext(deepcopy(node))
        elif how == "swap":
            parent.insert(self.random.randrange(len(parent)), node)
        elif how == "rename":
            namespace, _, name = node.tag.rpartition("}")
            node.tag = choice([choice(nodes).tag, f"{namespace}}}{name.lower()}", f"{node.tag}s"])
        elif how == "retype":
            node.set(XSI_TYPE, choice(list(self.types)))
        elif how == "set":
            name = choice(["id", "idref", "href", "type", "channels", "confidence", "dim", "other"])
            node.set(name, choice(VALUES))
        elif how == "unset" and node.attrib:
            del node.attrib[choice(node.keys())]
        elif names := [name for name in node.attrib if name != XSI_TYPE]:
            node.set(choice(names), choice(VALUES))
        elif not len(node) and node.text and self.random.random() < 0.5:
            words = node.text.split()
            node.text = " ".join(choice([words[1:], [*words, "1"], [*words[1:], choice(BOUNDS)]]))
        elif not len(node):
            node.text = choice(VALUES)


def declarations_in(xsd_type):
    """The elements that a type allows as children."""
    found = () if simple_type_of(xsd_type) else xsd_type.content.iter_elements()
    return [each for each in found if not isinstance(each, XsdAnyElement)]


def _leads_to(particle, declaration):
    if isinstance(particle, XsdGroup):
        return any(each is declaration for each in particle.iter_elements())
    return particle is declaration


def _is_leaf(particle):
    if isinstance(particle, XsdGroup):
        return False
    return bool(simple_type_of(particle.type)) or particle.type.local_name == "ReferenceType"
