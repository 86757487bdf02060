"""Identification in an open index: the sources of a query, and what the entries share."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.finder import Finder, Found
from mpeg7audio.retrieval.identifying.fingerprint import Fingerprint, from_frames
from mpeg7audio.retrieval.identifying.occurrences import Shared
from mpeg7audio.retrieval.identifying.outlines import Outlines
from mpeg7audio.retrieval.identifying.stored import FrameReader
from mpeg7audio.retrieval.matches import Hit

# What one entry shares with each of some others, by their numbers.
Sharing = dict[int, Shared]


class Sources:
    """`fetch` is as `FrameReader` takes it. `threshold` scales the evidence that a match needs."""

    def __init__(
        self, outlines: Outlines, fetch: Callable[[int, int, int], bytes], threshold: float
    ) -> None:
        self._outlines, self._reader = outlines, FrameReader(fetch)
        self._finder = Finder(outlines, self._frames, threshold)

    def of_query(self, query: Fingerprint, jobs: int | None) -> list[Hit]:
        """Every entry that shares sound with a query."""
        sharing = self._sharing(query, self._finder.find(query, jobs))
        return [shared.hit(entry) for entry, shared in sharing.items()]

    def with_earlier(self, owner: int, jobs: int | None) -> Sharing:
        """What the entry at this place in the outlines shares with those before it."""
        start, count = self._outlines.starts[owner], self._outlines.frames[owner]
        query = from_frames(start, count, partial(self._frames, owner))
        return self._sharing(query, self._finder.find_earlier(query, owner, jobs))

    def _frames(self, owner: int, first: int, stop: int) -> Array:
        entry, count = self._outlines.entries[owner], self._outlines.frames[owner]
        return self._reader.between(entry, count, first, stop)

    def _sharing(self, query: Fingerprint, found: Found) -> Sharing:
        outlines, sharing = self._outlines, {}
        for owner, paths in sorted(found.items()):
            recording = outlines.starts[owner], outlines.frames[owner]
            shared = Shared.of(paths, (query.start, len(query.ticks)), recording)
            sharing[outlines.entries[owner]] = shared
        return sharing


def both_ways(sharings: Iterable[tuple[int, Sharing]]) -> dict[int, list[Hit]]:
    """Each entry's hits, given what each shares with those before it."""
    hits = defaultdict(list)
    for later, sharing in sharings:
        for earlier, shared in sharing.items():
            hits[later].append(shared.hit(earlier))
            hits[earlier].append(shared.mirrored().hit(later))
    return hits
