"""A parsed document: its elements, their numbers, and the faults found in them so far.

The functions here are the one way to look into XML. They go by local names, since a document may be
in either edition's namespace or in none, and they pass over comments.

A rule records a fault first and then, if there is only one way to, corrects the tree. So the
reader, the validator and repair all see the same faults, and one fault does not hide the next.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import TypeAlias

import numpy as np
from lxml import etree

from mpeg7audio.description.series import FIELDS
from mpeg7audio.document.names import XSI_TYPE
from mpeg7audio.document.numbers import Numbers, iter_words, scan_numbers
from mpeg7audio.document.places import Places

Element: TypeAlias = etree._Element

SERIES_TAGS = ("SeriesOfScalar", "SeriesOfVector")
FIELD_TAGS = tuple(FIELDS.values())
# The fields of a vector series that hold one number for each element.
PLAIN_FIELDS = ("Weight", "VarianceSummed", "MaxSqDist")

# Larger counts are taken as this one, so that no arithmetic on them is slow.
ABSURD_COUNT = 10**30
_COUNT = re.compile(r"\s*+\+?([0-9]++)\s*")
_WITH_ID = etree.XPath("//*[@id]")
# The other attributes of type ID, by the elements that have them.
_INK_IDS = {"Entry": "index", "WritingFieldLayout": "fieldIDList"}
_LONGEST_MESSAGE = 600
# Lists outside series are remembered, up to this many of them and this many values in all.
_REMEMBERED_LISTS, _REMEMBERED_VALUES = 256, 1 << 20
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
    if path.isalnum():
        # A child by its name is found in a third of the time without lxml's path machinery.
        return next(element.iterchildren("{*}" + path), None)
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


def quoted(text: str, longest: int = 60) -> str:
    """A document's own text for a message, cut if it is long."""
    return f'"{text}"' if len(text) <= longest else f'"{text[: longest - 3]}..."'


@dataclass(frozen=True)
class Fault:
    """A broken rule, at its place in the original file. `change` says how it was corrected."""

    rule: str
    line: int
    path: str
    message: str
    change: str | None = None


class Document:
    """An element tree that remembers where each element was before any correction."""

    def __init__(
        self,
        root: Element,
        lists: dict[Element, Numbers],
        namespaces: set[str],
        exact_lines: Callable[[], Sequence[int]] | None = None,
    ) -> None:
        self.root = root
        # The number lists of series, converted during parsing. Their text may be gone.
        self.lists = lists
        # Every namespace that the file declares.
        self.namespaces = namespaces
        self.faults: list[Fault] = []
        # Past this many faults of one rule, the rest are only counted in `omitted`.
        self.most_of_a_rule: int | None = None
        # Whether those that were corrected are kept even so.
        self.keeps_changes = False
        self.omitted: Counter[str] = Counter()
        # The namespace that it was written in, if that is a dialect's and so no fault.
        self.dialect: str | None = None
        self._recorded: Counter[str] = Counter()
        self._exact_lines = exact_lines
        self._other_lists: dict[Element, Numbers] = {}
        self._other_values = 0
        self._places: Places | None = None

    def find_all(self, *names: str) -> Iterator[Element]:
        """The elements with these names in the root's namespace."""
        prefix = f"{{{namespace_of(self.root)}}}"
        return iter(list(self.root.iter(*(prefix + name for name in names))))

    @cached_property
    def by_id(self) -> dict[str, Element]:
        """The elements that have an id. Ask only once the namespaces are mended."""
        found = {element.get("id").strip(): element for element in _WITH_ID(self.root)}
        for element in self.find_all(*_INK_IDS):
            names = iter_words(element.get(_INK_IDS[name_of(element)], ""))
            found.update(dict.fromkeys(islice(names, 10_000), element))
        return found

    def numbers(self, element: Element) -> Numbers:
        """The numbers in any element."""
        if numbers := self.lists.get(element) or self._other_lists.get(element):
            return numbers
        if len(self._other_lists) > _REMEMBERED_LISTS or self._other_values > _REMEMBERED_VALUES:
            self._other_lists, self._other_values = {}, 0
        numbers = self._other_lists[element] = scan_numbers(text_of(element), np.float64)
        self._other_values += numbers.count
        return numbers

    def fault(
        self,
        element: Element,
        rule: str,
        message: str,
        change: str | None = None,
        attribute: str | None = None,
    ) -> None:
        """Record a fault. Call this before making the `change`."""
        places = self._noted_places()
        if not (change and self.keeps_changes):
            if self._recorded[rule] == self.most_of_a_rule:
                self.omitted[rule] += 1
                return
            self._recorded[rule] += 1
        line, path = places.of(element)
        if attribute:
            path += f"/@{attribute.rpartition('}')[2][:80]}"
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[:_LONGEST_MESSAGE]}..."
        self.faults.append(Fault(rule, line, path, message, change and change[:_LONGEST_MESSAGE]))

    def rewrite(self, edit: Callable[[str], str]) -> None:
        """Edit the markup, since lxml cannot change a namespace declaration in a tree.

        The edit must keep every element, and may put new ones around them. It gets UTF-8 with a
        character for each byte, which takes a quarter of the memory that Unicode can.
        """
        self.root, self.lists = self._rebuilt(self.root, edit)
        self._other_lists = {}

    def take_part(self, element: Element) -> "Document":
        """An embedded document as one of its own, whose faults have their places in this file.

        The element is left empty.
        """
        root, lists = self._rebuilt(element, str)
        part = Document(root, lists, self.namespaces)
        part.most_of_a_rule, part.keeps_changes = self.most_of_a_rule, self.keeps_changes
        part._places, part._recorded, part.omitted = self._places, self._recorded, self.omitted
        return part

    def forget_places(self) -> None:
        """Let the tree of a part go, once no more faults will be found in it."""
        self._noted_places().release(self.root.iter(etree.Element))

    def _rebuilt(
        self, top: Element, edit: Callable[[str], str]
    ) -> tuple[Element, dict[Element, Numbers]]:
        """A new tree and its lists. The old one goes first, so that only one is ever held."""
        places = self._noted_places()
        text = etree.tostring(top, encoding="UTF-8", with_tail=False).decode("latin-1")
        old = list(top.iter(etree.Element))
        numbers = places.release(old)
        lists = {at: self.lists.pop(each) for at, each in enumerate(old) if each in self.lists}
        while old:
            old.pop().clear(keep_tail=True)
        content = edit(text).encode("latin-1")
        del text
        parser = etree.XMLParser(huge_tree=True, strip_cdata=False, resolve_entities=False)
        root = etree.fromstring(content, parser)
        new = list(root.iter(etree.Element))[-len(numbers) :]
        places.assign(new, numbers)
        return root, {new[at]: each for at, each in lists.items()}

    def _noted_places(self) -> Places:
        if self._places is None:
            self._places = Places(self.root, self._exact_lines() if self._exact_lines else [])
        return self._places
