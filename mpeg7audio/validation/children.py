"""Everything that is wrong with one element's sequence of children.

Schema processors give up on an element at its first unexpected child. This goes on to the end.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from mpeg7audio.validation.model.types import Declaration, Group, Particle


@dataclass
class Diagnosis:
    """Positions are those of the children as they were given."""

    # The positions in the schema's order.
    order: list[int]
    # Pairs of a child and the earlier child that it should precede.
    early: list[tuple[int, int]] = field(default_factory=list)
    # Each child that is one too many, and the child that took its place, if any did.
    surplus: list[tuple[int, int | None]] = field(default_factory=list)
    # The tags of which one is needed, and the child that it should precede, if any.
    missing: list[tuple[list[str], int | None]] = field(default_factory=list)


class ContentModel:
    """The children that a complex type allows."""

    def __init__(self, group: Group) -> None:
        self.group = group
        particles = list(group.leaves())
        self.declarations = {each.tag: each for each in particles if isinstance(each, Declaration)}
        # With wildcards or substitutes, which only a user's schema has, libxml2 alone judges order.
        self.is_open = any(
            not isinstance(each, Declaration) or each.has_substitutes for each in particles
        )
        self._ranks: dict[str, int] = {}
        if len(self.declarations) == len(particles):
            self._ranks = {tag: rank for rank, tags in enumerate(_slots(group)) for tag in tags}

    def diagnose(self, tags: Sequence[str]) -> Diagnosis:
        """Compare children, all of which have a declaration, with the model."""
        ranks = [self._ranks.get(tag, 0) for tag in tags]
        diagnosis = Diagnosis(sorted(range(len(tags)), key=ranks.__getitem__))
        latest = 0
        for position in range(1, len(tags)):
            if ranks[position] > ranks[latest]:
                latest = position
            elif ranks[position] < min(ranks[latest], ranks[position - 1]):
                diagnosis.early.append((position, latest))
        _Match(tags, diagnosis).consume(self.group, frozenset())
        return diagnosis


@cache
def content_model(group: Group) -> ContentModel:
    """The model of a type's content, built once."""
    return ContentModel(group)


@cache
def _tags(particle: Particle) -> frozenset[str]:
    return frozenset(each.tag for each in particle.leaves() if isinstance(each, Declaration))


def _slots(particle: Particle) -> Iterator[frozenset[str]]:
    """Sets of tags, in the order in which they must come. Within a set any order may be right."""
    once = particle.most == 1
    if (
        isinstance(particle, Group)
        and once
        and (particle.model == "sequence" or len(particle.parts) == 1)
    ):
        for part in particle.parts:
            yield from _slots(part)
    else:
        yield _tags(particle)


def _openers(particle: Particle) -> list[str]:
    """The tags of which one would begin to satisfy a required particle."""
    if not isinstance(particle, Group):
        return list(_tags(particle))
    required = [part for part in particle.parts if not part.may_be_absent]
    parts = required if particle.model == "choice" else required[:1]
    return [tag for part in parts for tag in _openers(part)]


class _Match:
    def __init__(self, tags: Sequence[str], diagnosis: Diagnosis) -> None:
        self.tags, self.diagnosis = tags, diagnosis
        self.queue = deque(diagnosis.order)
        self.last: int | None = None

    def consume(self, particle: Particle, later: frozenset[str]) -> None:
        """Take the children that belong to `particle`. `later` are the tags that may follow it."""
        if isinstance(particle, Group) and particle.model == "all":
            self._in_any_order(particle, later)
            return
        mine, most, count = _tags(particle), particle.most, 0
        while self._next_in(mine, later) and (most is None or count < most):
            count += 1
            self._once(particle, later if count == most else later | mine)
        if count < particle.least and not particle.may_be_absent:
            before = self.queue[0] if self.queue else None
            self.diagnosis.missing.append((_openers(particle), before))
        self._next_in(frozenset(), later)

    def _in_any_order(self, group: Group, later: frozenset[str]) -> None:
        waiting = _tags(group)
        while self._next_in(waiting, later):
            self.last = self.queue.popleft()
            waiting -= {self.tags[self.last]}
        if group.least or waiting != _tags(group):
            absent = (part for part in group.parts if part.least and _tags(part) <= waiting)
            self.diagnosis.missing += [(_openers(part), None) for part in absent]

    def _once(self, particle: Particle, later: frozenset[str]) -> None:
        if not isinstance(particle, Group):
            self.last = self.queue.popleft()
        elif particle.model == "sequence":
            parts = particle.parts
            for index, part in enumerate(parts):
                self.consume(part, later.union(*map(_tags, parts[index + 1 :])))
        else:
            tag = self.tags[self.queue[0]]
            self.consume(next(part for part in particle.parts if tag in _tags(part)), later)

    def _next_in(self, mine: frozenset[str], later: frozenset[str]) -> bool:
        """Whether the next child is one of `mine`, after passing those with no place left."""
        while self.queue and (tag := self.tags[self.queue[0]]) not in mine and tag not in later:
            self.diagnosis.surplus.append((self.queue.popleft(), self.last))
        return bool(self.queue) and self.tags[self.queue[0]] in mine
