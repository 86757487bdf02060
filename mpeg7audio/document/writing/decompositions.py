"""Where each of a segment's parts goes: its own element, a copy of that, or a new one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.origin import ROOT_MARK
from mpeg7audio.description.tracks import TRACKS
from mpeg7audio.document.dialects.naming import set_type
from mpeg7audio.document.names import BESIDE, XSI_TYPE
from mpeg7audio.document.timing import is_moving_region, is_segment, is_still, top_segments
from mpeg7audio.document.tree import Element, children, name_of, type_name
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import (
    add,
    arrange,
    dissolve,
    place,
    prune,
    put_attribute,
    remove,
    rename,
)
from mpeg7audio.document.writing.sources import Carried

TEMPORAL, BY_SOURCE = "TemporalDecomposition", "MediaSourceDecomposition"
SPATIAL = "SpatialDecomposition"
STILL = "StillRegion"


class Placed(NamedTuple):
    """A segment with its element. `carried` is None if the element is new."""

    segment: Segment
    element: Element
    carried: Carried | None


@dataclass
class Division:
    """Consecutive parts of a segment that share one decomposition."""

    whole: Segment
    criteria: str | None
    # The decomposition that they were read from, and then the one that they are in.
    element: Element | None
    parts: list[Segment] = field(default_factory=list)
    # Whether it has gained or lost a part.
    changed: bool = False

    def state_coverage(self) -> None:
        """Say whether the parts overlap, and whether they leave gaps."""
        if self.element is None or name_of(self.element) != TEMPORAL:
            return
        if not all(part.is_timed for part in self.parts):
            return
        spans = sorted((part.start, part.start + (part.duration or 0)) for part in self.parts)
        end = spans[-1][1] if self.whole.end is None else self.whole.end
        bounds = [(self.whole.start, self.whole.start), *spans, (end, end)]
        joints = [(end, start) for (_, end), (start, _) in pairwise(bounds) if end != start]
        put_attribute(self.element, "overlap", any(start < end for end, start in joints))
        put_attribute(self.element, "gap", any(start > end for end, start in joints))


def medium_of(segment: Element) -> str:
    """Audio, Video, AudioVisual, Multimedia or STILL."""
    if is_still(segment):
        return STILL
    name = type_name(segment) or name_of(segment)
    media = ("AudioVisual", "Audio", "Multimedia")
    return next((medium for medium in media if name.startswith(medium)), "Video")


def add_part(decomposition: Element) -> Element:
    """Add a new segment of the kind that a decomposition takes."""
    name, xsi_type = _part_form(decomposition, "Audio")
    return add(decomposition, name, xsi_type=xsi_type)


def _part_form(decomposition: Element, own_medium: str) -> tuple[str, str | None]:
    """The name and xsi:type of a part. A part in time is of the same medium as the whole."""
    medium = medium_of(decomposition.getparent())
    if medium == "Multimedia":
        return "Segment", "StillRegionType" if own_medium == STILL else f"{own_medium}SegmentType"
    if STILL in (medium, own_medium):
        return STILL, None
    return f"{medium if name_of(decomposition) == TEMPORAL else own_medium}Segment", None


class Divider:
    """Lays out the parts of one segment."""

    def __init__(self, draft: Draft, whole: Placed) -> None:
        self.draft = draft
        self.segment, self.element, self.carried = whole
        self.divisions: list[Division] = []
        # The parts that were read here, each with its decomposition.
        self.homes: dict[Element, Element] = {}
        self.beside: list[Element] = []
        if self.carried:
            marks = self.carried.marks
            for decomposition in children(self.element):
                if name_of(decomposition).endswith("Decomposition"):
                    parts = (each for each in children(decomposition) if each in marks)
                    self.homes |= dict.fromkeys(filter(is_segment, parts), decomposition)
            if isinstance(self.segment, Description) and self.carried.top is draft.root:
                tops = top_segments(draft.root)
                self.beside = [top for top in tops if top in marks and top is not self.element]

    def parts(self) -> list[Placed]:
        """Give each part an element, and remove those of parts that are gone."""
        placed, inside = [], []
        for part in self.segment.segments:
            own = self._own(part)
            if part.criteria == BESIDE and own in self.beside:
                self.beside.remove(own)
                placed.append(Placed(part, own, self.carried))
            elif copy := self._copied_beside(part):
                placed.append(copy)
            else:
                inside.append(part)
        for top in self.beside:
            prune(top, self.draft.root)
        self._divide(inside)
        unclaimed = dict(self.homes)
        used: dict[Element, Division] = {}
        for division in self.divisions:
            self._find_element(division, used)
            own_parts = list(self._fill(division, unclaimed))
            if self.homes:
                arrange(each.element for each in own_parts)
            placed += own_parts
        for element, decomposition in unclaimed.items():
            remove(element)
            if decomposition in used:
                used[decomposition].changed = True
        for decomposition in dict.fromkeys(unclaimed.values()):
            if all(name_of(child) == "Header" for child in children(decomposition)):
                dissolve(decomposition)
        arrange(used)
        return placed

    def _own(self, part: Segment) -> Element | None:
        return self.carried.find(part.origin) if self.carried else None

    def _copied_beside(self, part: Segment) -> Placed | None:
        """Another document's whole content stays whole, since it may be of any medium."""
        origin, root = part.origin, self.draft.root
        is_foreign = origin and not (self.carried and origin.source is self.carried.source)
        if not (origin and is_foreign and part.criteria == BESIDE):
            return None
        if not isinstance(self.segment, Description) or children(root, "DescriptionUnit"):
            return None
        content = self.draft.sources.original(origin.source, origin.number).getparent()
        if content is None or name_of(content) != "MultimediaContent":
            return None
        copy = self.draft.sources.copy(origin.source, content)
        place(add(root, "Description", xsi_type="ContentEntityType"), copy.top)
        return Placed(part, copy.elements[origin.number], copy)

    def _divide(self, parts: list[Segment]) -> None:
        for part in parts:
            home = self.homes.get(self._own(part))
            last = self.divisions[-1] if self.divisions else None
            if last is None or last.criteria != part.criteria or not _can_share(last.element, home):
                last = Division(self.segment, part.criteria, home)
                self.divisions.append(last)
            elif home is not None:
                last.element = home
            last.parts.append(part)

    def _find_element(self, division: Division, used: dict[Element, Division]) -> None:
        home = division.element
        if home is None or home in used:
            name = self._new_name(division.parts[0]) if home is None else name_of(home)
            division.element = add(self.element, name)
            division.changed = True
        assert division.element is not None
        put_attribute(division.element, "criteria", division.criteria)
        used[division.element] = division

    def _new_name(self, first: Segment) -> str:
        if medium_of(self.element) == "Multimedia" or first.criteria == TRACKS:
            return BY_SOURCE
        if medium_of(self.element) == STILL:
            return SPATIAL
        # A track stays a track in another description, and a region a region.
        if origin := first.origin:
            original = self.draft.sources.original(origin.source, origin.number)
            above = original.getparent()
            is_region = is_moving_region(original)
            if above is not None and (name_of(above) == BY_SOURCE or is_region):
                return name_of(above)
        return TEMPORAL

    def _fill(self, division: Division, unclaimed: dict[Element, Element]) -> Iterator[Placed]:
        decomposition = division.element
        assert decomposition is not None
        name, xsi_type = _part_form(decomposition, "Audio")
        for part in division.parts:
            own, origin = self._own(part), part.origin
            if unclaimed.get(own) is decomposition:
                del unclaimed[own]
                yield Placed(part, own, self.carried)
                continue
            division.changed = True
            if origin is None or origin.number == ROOT_MARK:
                yield Placed(part, add(decomposition, name, xsi_type=xsi_type), None)
            else:
                original = self.draft.sources.original(origin.source, origin.number)
                copy = self.draft.sources.copy(origin.source, original)
                yield Placed(part, _as_part(decomposition, copy.top, original), copy)


def _can_share(decomposition: Element | None, other: Element | None) -> bool:
    """Whether parts from two decompositions go in one. A new part is from None."""
    if decomposition is None or other is None:
        known = other if decomposition is None else decomposition
        return known is None or name_of(known) == TEMPORAL or is_still(known.getparent())
    return decomposition is other


def _as_part(decomposition: Element, copy: Element, original: Element) -> Element:
    name, xsi_type = _part_form(decomposition, medium_of(copy))
    place(decomposition, copy)
    # Regions and shots have decompositions of their own, in which they keep their names.
    keeps_name = name_of(original.getparent()) == name_of(decomposition) != BY_SOURCE and (
        name_of(decomposition) != TEMPORAL or is_moving_region(original)
    )
    if name_of(copy) != name and not keeps_name:
        rename(copy, name)
        put_attribute(copy, XSI_TYPE, None)
        if xsi_type:
            set_type(copy, xsi_type)
    return copy
