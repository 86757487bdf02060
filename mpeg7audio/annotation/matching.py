"""Which descriptions a name in a table stands for.

A name may be a recording's or a description's, with as much of its path as it takes. Another letter
case and then a missing suffix are allowed for only if nothing fits better.
"""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mpeg7audio.document.names import without_document_suffix

Parts = tuple[str, ...]


class Candidate(NamedTuple):
    """A description, and where it says that its recording is."""

    path: str
    # The recording's path inside its archive: from the locator, or else from the description's.
    recording: str


@dataclass
class Matches:
    """All by their places in the lists that were matched."""

    names_of: dict[int, list[int]] = field(default_factory=dict)
    # For each name that fits descriptions in several folders, two of them.
    ambiguous: dict[int, list[str]] = field(default_factory=dict)


def match(names: Sequence[str], candidates: Sequence[Candidate]) -> Matches:
    """Each description gets the names that fit it best."""
    endings: dict[tuple[int, Parts], set[int]] = defaultdict(set)
    wholes: dict[tuple[int, Parts], set[int]] = defaultdict(set)
    for number, candidate in enumerate(candidates):
        path = os.path.abspath(candidate.path)
        for name in (path, without_document_suffix(path), candidate.recording):
            for looseness, parts in enumerate(_spellings(name)):
                for first in range(len(parts)):
                    endings[looseness, parts[first:]].add(number)
        for looseness, parts in enumerate(_spellings(candidate.recording)):
            wholes[looseness, parts].add(number)
    matches = Matches()
    fits: dict[int, list[tuple[tuple[int, int], int]]] = defaultdict(list)
    for place, name in enumerate(names):
        for rank, found in _ranked(name, endings, wholes):
            folders = {os.path.dirname(os.path.abspath(candidates[each].path)) for each in found}
            if len(folders) > 1:
                matches.ambiguous[place] = sorted(candidates[each].path for each in found)[:2]
            for number in found if len(folders) == 1 else ():
                fits[number].append((rank, place))
            break
    for number, found_names in fits.items():
        best = min(found_names)[0]
        matches.names_of[number] = [place for rank, place in found_names if rank == best]
    return matches


def _spellings(name: str) -> tuple[Parts, Parts, Parts]:
    """A path's parts as they are, in one letter case, and so without the suffix."""
    plain = unicodedata.normalize("NFC", name).replace("\\", "/").replace("\xa0", " ")
    parts = tuple(part for part in plain.split("/") if part not in ("", ".", ".."))
    folded = tuple(part.casefold() for part in parts)
    return parts, folded, (*folded[:-1], *(os.path.splitext(last)[0] for last in folded[-1:]))


def _ranked(
    name: str, endings: dict[tuple[int, Parts], set[int]], wholes: dict[tuple[int, Parts], set[int]]
) -> Iterator[tuple[tuple[int, int], set[int]]]:
    """The descriptions that a name fits, the best fit first. A lower rank is a better one."""
    exact, folded, _ = _spellings(name)
    for looseness, parts in enumerate((exact, folded, folded)):
        # The very path of a recording in its archive, and then the end of a longer one.
        for rank, table in enumerate((wholes, endings)):
            if found := table.get((looseness, parts)):
                yield (looseness, rank - 2 * len(parts)), found
        # The name has folders above the archive, as a path on another machine has.
        for first in range(1, len(parts)):
            if found := wholes.get((looseness, parts[first:])):
                yield (looseness, first), found
