"""A parsed document: its elements, their numbers, and the faults found in them so far.

The functions here are the one way to look into XML. They go by local names, since a document may be
in either edition's namespace or in none, and they pass over comments.

A rule records a fault first and then, if there is only one way to, corrects the tree. So the
reader, the validator and repair all see the same faults, and one fault does not hide the next.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import TypeAlias

import numpy as np
from lxml import etree

from mpeg7audio.description.series import FIELDS
from mpeg7audio.document.names import XSI_TYPE
from mpeg7audio.document.numbers import Numbers, scan_numbers

Element: TypeAlias = etree._Element

SERIES_TAGS = ("SeriesOfScalar", "SeriesOfVector")
FIELD_TAGS = tuple(FIELDS.values())
# The fields of a vector series that hold one number for each element.
PLAIN_FIELDS = ("Weight", "VarianceSummed", "MaxSqDist")

# Larger counts are taken as this one, so that no arithmetic on them is slow.
ABSURD_COUNT = 10**30
_COUNT = re.compile(r"\s*+\+?([0-9]++)\s*")
_NAME_IN_PATH = re.compile(r"(?:^|(?<=/))(?=[A-Za-z])")


def name_of(element: Element) -> str:
    """An element's name without its namespace."""
    return _split(element.tag)[1]


def namespace_of(element: Element) -> str:
    """An element's namespace, or an empty string."""
    return _split(element.tag)[0]


@lru_cache(maxsize=1024)
def _split(tag: object) -> tuple[str, str]:
    namespace, _, name = str(tag).rpartition("}")
    return namespace[1:], name


def type_name(element: Element) -> str:
    """An element's xsi:type without its prefix."""
    return str(element.get(XSI_TYPE, "")).rpartition(":")[2].strip()


def children(element: Element, *names: str) -> list[Element]:
    """The child elements with any of these names, or all of them."""
    return list(
        element.iterchildren(*_tags(names)) if names else element.iterchildren(etree.Element)
    )


def descendants(element: Element, *names: str) -> list[Element]:
    """The elements at any depth below this one with any of these names, or all of them."""
    return list(element.iterdescendants(*_tags(names)))


def find_all(element: Element, path: str) -> list[Element]:
    """The elements at a path such as "Tool/Name". It may also use `*`, `..` and `//`."""
    return list(element.iterfind(_in_any_namespace(path)))


def find(element: Element, path: str) -> Element | None:
    """The first element at a path."""
    return element.find(_in_any_namespace(path))


@cache
def _in_any_namespace(path: str) -> str:
    return _NAME_IN_PATH.sub("{*}", path)


@lru_cache(maxsize=256)
def _tags(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple("{*}" + name for name in names) or ("*",)


def text_of(element: Element) -> str:
    """An element's own text, joined across comments."""
    text: str = element.text or ""
    return text + "".join(child.tail or "" for child in element) if len(element) else text


def text_at(element: Element, path: str) -> str | None:
    """The trimmed text of the first element at a path. None if it is missing or blank."""
    found = find(element, path)
    if found is None:
        return None
    return text_of(found).strip() or None


def attribute_at(element: Element, path: str, name: str) -> str | None:
    """A trimmed attribute of the first element at a path. None if it is missing or blank."""
    found = find(element, path)
    if found is None:
        return None
    return str(found.get(name, "")).strip() or None


def attributes_of(element: Element) -> dict[str, str]:
    """The attributes that have no namespace."""
    return {name: text for name, text in element.items() if not name.startswith("{")}


def number_in(element: Element, name: str, default: float | None = None) -> float | None:
    """A numeric attribute, its default, or None if it is not a finite number."""
    try:
        value = float(element.get(name, default))
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) else None


def count_in(text: str | None) -> int | None:
    """A whole number, or None for any other text."""
    match = _COUNT.fullmatch(text or "")
    if not match:
        return None
    digits = match[1].lstrip("0")[:31]
    return min(int(digits or 0), ABSURD_COUNT)


def set_text(element: Element, text: str) -> None:
    """Replace an element's text, and keep its comments."""
    element.text = text
    for child in element:
        child.tail = None


def field_axes(field: Element) -> int:
    """How many axes of the series' width each element of this field has."""
    name = name_of(field)
    if name_of(field.getparent()) != "SeriesOfVector" or name in PLAIN_FIELDS:
        return 0
    return 2 if name == "Covariance" else 1


def quoted(text: str) -> str:
    """A document's own text for a message, cut if it is long."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


@dataclass(frozen=True)
class Fault:
    """A broken rule, at its place in the original file. `change` says how it was corrected."""

    rule: str
    line: int
    path: str
    message: str
    change: str | None = None


@dataclass(slots=True)
class _Place:
    line: int
    step: str
    parent: "_Place | None"


class Document:
    """An element tree that remembers where each element was before any correction."""

    def __init__(
        self,
        root: Element,
        lists: dict[Element, Numbers],
        exact_lines: Callable[[], list[int]] | None = None,
    ) -> None:
        self.root = root
        # The number lists of series, converted during parsing. Their text may be gone.
        self.lists = lists
        self.faults: list[Fault] = []
        self._exact_lines = exact_lines
        self._other_lists: dict[Element, Numbers] = {}
        self._places: dict[Element, _Place] = {}

    def find_all(self, *names: str) -> Iterator[Element]:
        """The elements with these names in the root's namespace."""
        prefix = f"{{{namespace_of(self.root)}}}"
        return iter(list(self.root.iter(*(prefix + name for name in names))))

    @cached_property
    def by_id(self) -> dict[str, Element]:
        """The elements that have an id. Ask only once the namespaces are mended."""
        return {name.strip(): name.getparent() for name in self.root.xpath("//@id")}

    def numbers(self, element: Element) -> Numbers:
        """The numbers in any element."""
        if element in self.lists:
            return self.lists[element]
        if element not in self._other_lists:
            self._other_lists[element] = scan_numbers(text_of(element), np.float64)
        return self._other_lists[element]

    def fault(
        self,
        element: Element,
        rule: str,
        message: str,
        change: str | None = None,
        attribute: str | None = None,
    ) -> None:
        """Record a fault. Call this before making the `change`."""
        if not self._places:
            self._note_places()
        # An element that a correction added stands where its content did.
        place: _Place | None = next(self._places[e] for e in element.iter() if e in self._places)
        line = place.line if place else 0
        steps = [f"@{attribute.rpartition('}')[2]}"] if attribute else []
        while place:
            steps.append(place.step)
            place = place.parent
        self.faults.append(Fault(rule, line, "/" + "/".join(reversed(steps)), message, change))

    def rewrite(self, edit: Callable[[str], str]) -> None:
        """Edit the markup, since lxml cannot change a namespace declaration in a tree.

        The edit must keep every element, and may put new ones around them.
        """
        text = edit(etree.tostring(self.root, encoding="unicode", with_tail=False))
        parser = etree.XMLParser(huge_tree=True, strip_cdata=False, resolve_entities=False)
        root = etree.fromstring(text, parser)
        old, new = list(self.root.iter(etree.Element)), list(root.iter(etree.Element))
        moved = dict(zip(old, new[len(new) - len(old) :], strict=True))
        self.root = root
        self.lists = {moved[element]: numbers for element, numbers in self.lists.items()}
        self._places = {moved[element]: place for element, place in self._places.items()}
        self._other_lists = {}

    def _note_places(self) -> None:
        elements = list(self.root.iter(etree.Element))
        lines = self._exact_lines() if self._exact_lines else []
        if len(lines) != len(elements):
            lines = [element.sourceline or 1 for element in elements]
        self._places = {
            element: _Place(line, name_of(element), None)
            for element, line in zip(elements, lines, strict=True)
        }
        for element, parent in self._places.items():
            below = [self._places[child] for child in children(element)]
            if not below:
                continue
            totals = Counter(place.step for place in below)
            seen: Counter[str] = Counter()
            for place in below:
                place.parent = parent
                if totals[place.step] > 1:
                    seen[place.step] += 1
                    place.step += f"[{seen[place.step]}]"
