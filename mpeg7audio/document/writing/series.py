"""One segment's series: which stay where they were read, which move, and which are new."""

from collections import Counter
from collections.abc import Callable, Mapping

from mpeg7audio.description.description import Segment
from mpeg7audio.description.origin import Origin, StoredSeries
from mpeg7audio.description.series import Series
from mpeg7audio.document import chunks
from mpeg7audio.document.dialects.descriptors import CONTAINER_BY_TYPE, DESCRIPTOR_TAGS
from mpeg7audio.document.names import CHUNKS
from mpeg7audio.document.timing import Span, is_segment
from mpeg7audio.document.tree import Element, name_of, type_name
from mpeg7audio.document.writing.descriptors import add_descriptors
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import add, arrange, place, remove, rename
from mpeg7audio.document.writing.long_series import group_end, rendered_chunks
from mpeg7audio.document.writing.sources import Carried
from mpeg7audio.document.writing.stored_series import (
    can_hold,
    is_unchanged,
    remains,
    to_remove,
    tool_of,
    update,
)
from mpeg7audio.document.writing.times import Times


class SeriesWriter:
    """Writes the series of one segment. `home` gives the element to which new ones are added.

    Series are known by their keys, and those that were read by their numbers in the source.
    """

    def __init__(
        self,
        draft: Draft,
        times: Times,
        segment: Segment,
        carried: Carried | None,
        home: Callable[[], Element],
        jobs: int | None,
    ) -> None:
        self.draft, self.times, self.segment, self.home, self.jobs = (
            draft,
            times,
            segment,
            home,
            jobs,
        )
        self.carried = carried
        self.held: dict[str, int] = {}
        self.stored: dict[int, StoredSeries] = {}
        self.places: dict[int, list[Element]] = {}
        if carried and segment.origin:
            for key, number in carried.source.held.get(segment.origin.number, {}).items():
                stored = carried.source.series[number]
                # A copy of a description's segment lacks the descriptors that stood beside it.
                if all(mark in carried.elements for mark in stored.marks):
                    self.held[key], self.stored[number] = number, stored
                    self.places[number] = [carried.elements[mark] for mark in stored.marks]
        self.claims = self._claims()
        # For each series, the child of its segment that holds it: a tool, or storage chunks.
        self.units: dict[str, Element] = {}
        # The series that came with a copy of their descriptor.
        self.copied: set[Origin] = set()

    def write(self) -> None:
        """Do it all."""
        descriptors = self.segment.descriptors
        displaced = self._displaced()
        staying = self._staying(displaced)
        removed = self._remove_all_but(staying)
        in_place = []
        for key, number in staying.items():
            stored = self.stored[number]
            places = [data for data in self.places[number] if tool_of(data) not in removed]
            if places and (not stored.chunks or len(places) == len(stored.chunks)):
                update(self.draft, places, stored, descriptors[key])
                self._expect_chunks(places, stored)
                self.units[key] = self._unit(number) if stored.chunks else tool_of(places[0])
                in_place.append(places[0])
            else:
                removed |= self._remove(places)
        self._add(
            {key: each for key, each in descriptors.items() if key not in self.units}, displaced
        )
        self._tidy(removed)
        if self.carried or self.copied:
            arrange(in_place)
            units = [self.units[key] for key in descriptors]
            arrange(unit for unit in units if name_of(unit) in DESCRIPTOR_TAGS)
            arrange(unit for unit in units if unit.get("criteria") == CHUNKS)

    def _claims(self) -> dict[str, int]:
        """The stored series that each is, or else takes the place of under the same key."""
        claims: dict[str, int] = {}
        free = set(self.stored)
        for key, series in self.segment.descriptors.items():
            origin = series.origin
            if (
                origin
                and self.carried
                and origin.number in free
                and origin.source == self.carried.source
            ):
                claims[key] = origin.number
                free.remove(origin.number)
        for key, series in self.segment.descriptors.items():
            if key not in claims and self.held.get(key) in free and not _can_move(series.origin):
                claims[key] = self.held[key]
                free.remove(self.held[key])
        return {key: claims[key] for key in self.segment.descriptors if key in claims}

    def _displaced(self) -> set[str]:
        """The series that need a chunk, since the segment itself would misplace them."""
        displaced, chunked_names = set(), set()
        for key, series in self.segment.descriptors.items():
            if series.hop is None:
                continue
            stored = self.stored[self.claims[key]] if key in self.claims else None
            too_long = series.step and chunks.is_long(series) and not (stored and stored.long)
            # Chunks are read last, so `power#2` must follow `power` into them to keep its key.
            if too_long or series.start != self.segment.start or series.name in chunked_names:
                displaced.add(key)
            if key in displaced or (stored and stored.chunks):
                chunked_names.add(series.name)
        return displaced

    def _staying(self, displaced: set[str]) -> dict[str, int]:
        """The claims that can be met in place."""
        staying = {}
        for key, number in self.claims.items():
            series, stored = self.segment.descriptors[key], self.stored[number]
            fits = _fits_chunks(stored, series) if stored.chunks else key not in displaced
            if fits and all(can_hold(data, stored, series) for data in self.places[number]):
                staying[key] = number
        staying = self._in_order(staying)
        # Bases that share one list can only stay together.
        sharing = Counter(self.places[number][0] for number in staying.values())
        return {
            key: number
            for key, number in staying.items()
            if sharing[self.places[number][0]] == self.stored[number].blocks
        }

    def _in_order(self, staying: Mapping[str, int]) -> dict[str, int]:
        """Less those that would be read before an earlier series of their kind, under its key."""
        kept = {}
        ranks: dict[Element, int] = {}
        latest: dict[str, int] = {}
        for position, (key, series) in enumerate(self.segment.descriptors.items()):
            rank = position
            if key in staying:
                shared = ranks.setdefault(self._unit(staying[key]), position)
                if shared >= latest.get(series.name, 0):
                    kept[key], rank = staying[key], shared
            latest[series.name] = rank
        return kept

    def _unit(self, number: int) -> Element:
        tool = tool_of(self.places[number][0])
        return tool.getparent().getparent() if self.stored[number].chunks else tool

    def _remove_all_but(self, staying: Mapping[str, int]) -> dict[Element, Element]:
        gone = (places for number, places in self.places.items() if number not in staying.values())
        return self._remove([data for places in gone for data in places])

    def _remove(self, series: list[Element]) -> dict[Element, Element]:
        """Returns each element that was removed, with its former parent."""
        parents = {element: element.getparent() for element in to_remove(series)}
        for element in parents:
            remove(element)
        return parents

    def _expect_chunks(self, places: list[Element], stored: StoredSeries) -> None:
        """Chunks follow a change of the time code, or a move to a document with another."""
        start = stored.start
        for data, length in zip(places, stored.chunks, strict=False):
            self.times.expect_start(tool_of(data).getparent(), start, self.segment.start)
            if stored.step is None:
                break
            start += length * stored.step

    def _add(self, new: Mapping[str, Series], displaced: set[str]) -> None:
        # Beside one long series, all are cut, so that a chunk describes its time fully.
        cut_all = any(chunks.is_long(series) for series in new.values())
        in_chunks = {
            key: series
            for key, series in new.items()
            if key in displaced or (cut_all and series.step)
        }
        if whole := {key: series for key, series in new.items() if key not in in_chunks}:
            self._add_to(self.home(), whole)
        for group in chunks.chunk_groups(in_chunks):
            decomposition = add(self.home(), "TemporalDecomposition", None, {"criteria": CHUNKS})
            first, end = next(iter(group.values())), group_end(group, self.segment)
            if cut_all and first.step:
                text = rendered_chunks(self.draft, self.times, decomposition, group, end, self.jobs)
                self.draft.defer(decomposition, text)
            else:
                chunk = add(decomposition, "AudioSegment")
                self.times.write(add(chunk, "MediaTime"), Span(first.start, end - first.start))
                self._add_to(chunk, group)
            self.units |= dict.fromkeys(group, decomposition)

    def _add_to(self, element: Element, descriptors: Mapping[str, Series]) -> None:
        plain = {}
        for key, series in descriptors.items():
            if (tool := self._copy_tool(element, series)) is None:
                plain[key] = series
            else:
                self.units[key] = tool
        self.units |= add_descriptors(self.draft, element, plain)

    def _copy_tool(self, element: Element, series: Series) -> Element | None:
        """Bring along the descriptor that a series was read from, if it can come."""
        origin = series.origin
        if origin is None or not _can_move(origin):
            return None
        stored = origin.source.series[origin.number]
        original = self.draft.sources.original(origin.source, stored.marks[0])
        if not can_hold(original, stored, series):
            return None
        copy = self.draft.sources.copy(origin.source, tool_of(original))
        container = CONTAINER_BY_TYPE.get(type_name(copy.top))
        rename(copy.top, container.tag if container else "AudioDescriptor")
        update(self.draft, [copy.elements[stored.marks[0]]], stored, series)
        self.copied.add(origin)
        return place(element, copy.top)

    def _tidy(self, removed: Mapping[Element, Element]) -> None:
        """Keep what stood with a series that is now elsewhere, and drop chunks that are empty."""
        attributes: dict[str, object] = {}
        former_places = {}
        for number in self.claims.values():
            assert self.carried
            attributes |= self.stored[number].attributes
            came_along = Origin(self.carried.source, number) in self.copied
            for data in self.places[number][1:] if came_along else self.places[number]:
                top = [data, *data.iterancestors()][-1]
                if top in removed:
                    former_places[top] = self.stored[number]
        for top, stored in former_places.items():
            removed[top].extend(remains(top, {**attributes, **stored.attributes}))
        above = (parent.getparent() for parent in removed.values() if is_segment(parent))
        for decomposition in dict.fromkeys(above):
            if _is_empty_storage(decomposition):
                remove(decomposition)


def _can_move(origin: Origin | None) -> bool:
    return origin is not None and origin.source.series[origin.number].alone


def _fits_chunks(stored: StoredSeries, series: Series) -> bool:
    if (series.start, series.step, series.elements) != (
        stored.start,
        stored.step,
        sum(stored.chunks),
    ):
        return False
    return series.hop is not None and (series.step is not None or is_unchanged(stored, series))


def _is_empty_storage(decomposition: Element | None) -> bool:
    """Whether storage chunks have nothing left in them but the times that we wrote."""
    if decomposition is None or dict(decomposition.attrib) != {"criteria": CHUNKS}:
        return False
    ours = ("AudioSegment", "MediaTime", "MediaTimePoint", "MediaRelTimePoint", "MediaDuration")
    return all(
        name_of(node) in ours and not node.attrib for node in decomposition.iterdescendants()
    )
