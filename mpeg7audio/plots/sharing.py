"""Room that is too small for everything, shared so that the common never crowds out the rare."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def fair_shares(
    needs: Sequence[float], room: float, weights: Sequence[float] | None = None
) -> list[float]:
    """Max-min fairness: small needs are met in full, and the large ones share what is left."""
    weights = weights or [1] * len(needs)
    shares, waiting = [0.0] * len(needs), sum(weights)
    for at in sorted(range(len(needs)), key=lambda at: needs[at] / weights[at]):
        shares[at] = min(needs[at], room * weights[at] / waiting)
        room -= shares[at]
        waiting -= weights[at]
    return shares


def fair_sample(
    items: Sequence[Item], kind_of: Callable[[Item], Hashable], most: int
) -> list[Item]:
    """Up to `most` items in their order: the first of each kind, then the second, and so on."""
    seen: Counter[Hashable] = Counter()
    turns = []
    for item in items:
        seen[kind_of(item)] += 1
        turns.append(seen[kind_of(item)])
    chosen = sorted(range(len(items)), key=turns.__getitem__)[:most]
    return [items[at] for at in sorted(chosen)]
