"""A SpokenContentLattice as words with their times."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

from mpeg7audio.description.contents import Word
from mpeg7audio.document.tree import (
    Document,
    Element,
    children,
    count_in,
    descendants,
    find,
    name_of,
    number_in,
    text_of,
)

# A node's timeOffset counts these from the start of its block.
_TICK = Fraction(1, 100)
# So that a link of probability 0 is unlikely, and not impossible.
_LEAST_PROBABILITY = 1e-30


class _Node(NamedTuple):
    element: Element
    time: Fraction | None
    speaker: str


class _Speaker(NamedTuple):
    name: str | None
    words: list[str]
    phones: list[str]


class SpeechReader:
    """Reads the lattices of one document, which share its speakers and lexicons."""

    def __init__(self, document: Document, start_of: Callable[[Element], Fraction | None]) -> None:
        self._document, self._start_of = document, start_of
        self._speakers: dict[str, _Speaker] = {}
        self._lexicons: dict[str, list[str]] = {}

    def links(self, lattice: Element) -> Iterator[Word]:
        """Every link, in the document's order."""
        nodes = list(self._nodes(lattice))
        likeliest = _likeliest_path(nodes)
        for index, node in enumerate(nodes):
            speaker = self._speaker(node.speaker)
            for link in children(node.element, "WordLink", "PhoneLink"):
                target = _target(index, link)
                end = nodes[target].time if target < len(nodes) else None
                duration = None
                if node.time is not None and end is not None and end >= node.time:
                    duration = end - node.time
                kind: Literal["word", "alternative", "phone"] = "phone"
                if name_of(link) == "WordLink":
                    kind = "word" if link in likeliest else "alternative"
                text = self._token(link, speaker)
                yield Word(text, node.time, duration, _probability(link), speaker.name, kind)

    def _nodes(self, lattice: Element) -> Iterator[_Node]:
        """Links count nodes straight through, from one block into the next."""
        for block in children(lattice, "Block"):
            time = find(block, "MediaTime")
            start = None if time is None else self._start_of(time)
            usual_speaker = block.get("defaultSpeakerInfoRef", "")
            for node in children(block, "Node"):
                ticks = count_in(node.get("timeOffset"))
                at = None if start is None or ticks is None else start + ticks * _TICK
                yield _Node(node, at, node.get("speakerInfoRef", usual_speaker))

    def _named(self, reference: str) -> Element | None:
        """Some producers leave out the #. A reference to another file is never followed."""
        return self._document.by_id.get(reference.strip().removeprefix("#"))

    def _speaker(self, reference: str) -> _Speaker:
        if reference not in self._speakers:
            info = self._named(reference)
            if info is None:
                self._speakers[reference] = _Speaker(None, [], [])
            else:
                lexicons = (info.get(f"{kind}LexiconRef", "") for kind in ("word", "phone"))
                self._speakers[reference] = _Speaker(_name(info), *map(self._lexicon, lexicons))
        return self._speakers[reference]

    def _lexicon(self, reference: str) -> list[str]:
        if reference not in self._lexicons:
            lexicon = self._named(reference)
            tokens = [] if lexicon is None else children(lexicon, "Token")
            self._lexicons[reference] = [text_of(token).strip() for token in tokens]
        return self._lexicons[reference]

    def _token(self, link: Element, speaker: _Speaker) -> str:
        kind = "word" if name_of(link) == "WordLink" else "phone"
        tokens = speaker.words if kind == "word" else speaker.phones
        number = count_in(link.get(kind))
        if number is not None and number < len(tokens):
            return tokens[number]
        message = f"a {kind} is in no lexicon of this document"
        self._document.fault(link, "kept", message, "gave its number in its place")
        return f"[{kind} {'?' if number is None else number}]"


def _name(speaker: Element) -> str | None:
    """The person's name, or else the speaker's id."""
    name = find(speaker, "Person/Name")
    parts = [] if name is None else [text_of(part).strip() for part in descendants(name)]
    return " ".join(filter(None, parts)) or speaker.get("id")


def _probability(link: Element) -> float:
    stated = number_in(link, "probability", 1.0)
    return 1.0 if stated is None else stated


def _target(index: int, link: Element) -> int:
    return index + (count_in(link.get("nodeOffset")) or 1)


def _likeliest_path(nodes: list[_Node]) -> set[Element]:
    """The links on it, by Viterbi's method. Phones count only where a node starts no word."""
    last = len(nodes)
    # From each node to the end: the best log probability, and the link and node that come next.
    scores = [0.0] * (last + 1)
    steps: list[tuple[Element | None, int]] = [(None, index + 1) for index in range(last)]
    for index in reversed(range(last)):
        element = nodes[index].element
        links = children(element, "WordLink") or children(element, "PhoneLink")
        scores[index] = -math.inf if links else scores[index + 1]
        for link in links:
            target = min(_target(index, link), last)
            score = math.log(max(_probability(link), _LEAST_PROBABILITY)) + scores[target]
            if score > scores[index]:
                scores[index], steps[index] = score, (link, target)
    path, index = set(), 0
    while index < last:
        link, index = steps[index]
        path.add(link)
    return path
