"""Where each element of a file stood, before any correction renamed or moved it."""

from array import array
from collections.abc import Iterable, Sequence

from lxml import etree

_LONGEST_NAME = 80
# The standard has about a thousand names. Past this many, a path has * for any further one.
_MOST_NAMES = 10_000
# A longer path loses its middle.
_MOST_STEPS = 24


class Places:
    """Lines and paths. They are kept in arrays, since a file may have very many elements."""

    def __init__(self, root: etree._Element, exact_lines: Sequence[int]) -> None:
        # First, since lxml keeps a copy of its tag on every element that is held once it is read.
        self._names = _names_below(root)
        self._numbers = {element: number for number, element in enumerate(root.iter(etree.Element))}
        count = len(self._numbers)
        self._lines = exact_lines
        if len(exact_lines) != count:
            self._lines = array("q", (element.sourceline or 1 for element in self._numbers))
        self._parents = array("i", [-1]) * count
        # An element's position among its namesakes, from 1, or 0 if it has none.
        self._positions = array("i", [0]) * count
        for element, number in self._numbers.items():
            if (parent := element.getparent()) is not None:
                self._parents[number] = self._numbers[parent]
        self._number_namesakes()

    def of(self, element: etree._Element) -> tuple[int, str]:
        """The line and path. An element that a correction added stands where its content did."""
        number = next(self._numbers[each] for each in element.iter() if each in self._numbers)
        line, steps = self._lines[number], []
        while number >= 0:
            name, position = self._names[number], self._positions[number]
            steps.append(f"{name}[{position}]" if position else name)
            number = self._parents[number]
        if len(steps) > _MOST_STEPS:
            steps[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [""]
        return line, "/" + "/".join(reversed(steps))

    def release(self, elements: Iterable[etree._Element]) -> Sequence[int]:
        """Let go of elements that are about to be replaced, and give what `assign` needs."""
        return array("i", (self._numbers.pop(element, -1) for element in elements))

    def assign(self, elements: Iterable[etree._Element], numbers: Sequence[int]) -> None:
        """Give these elements the places of those that were released."""
        for element, number in zip(elements, numbers, strict=True):
            if number >= 0:
                self._numbers[element] = number

    def _number_namesakes(self) -> None:
        # For each element from the root down to this one: its last child of each name.
        open_parents: list[tuple[int, dict[str, int]]] = []
        for number, (parent, name) in enumerate(zip(self._parents, self._names, strict=True)):
            while open_parents and open_parents[-1][0] > parent:
                open_parents.pop()
            if not open_parents or open_parents[-1][0] != parent:
                open_parents.append((parent, {}))
            last_of = open_parents[-1][1]
            if (earlier := last_of.get(name)) is not None:
                self._positions[earlier] = self._positions[earlier] or 1
                self._positions[number] = self._positions[earlier] + 1
            last_of[name] = number


def _names_below(root: etree._Element) -> list[str]:
    """Each element's name. Namesakes share one string."""
    known: dict[str, str] = {}
    names = []
    for element in root.iter(etree.Element):
        tag = element.tag
        if tag not in known and len(known) < _MOST_NAMES:
            known[tag] = tag.rpartition("}")[2][:_LONGEST_NAME]
        names.append(known.get(tag, "*"))
    return names
