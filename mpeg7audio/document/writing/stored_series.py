"""Series in the elements that they were read from: brought up to date, or taken out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from lxml import etree

from mpeg7audio.description.kinds import KINDS, QUALITY_ATTRIBUTES
from mpeg7audio.description.meters import METER
from mpeg7audio.description.origin import StoredSeries
from mpeg7audio.description.series import Series
from mpeg7audio.document.dialects.descriptors import CONTAINER_BY_TYPE, HOLDER_TAGS, described
from mpeg7audio.document.names import XSI_TYPE
from mpeg7audio.document.tree import SERIES_TAGS, Element, children, name_of, number_in, type_name
from mpeg7audio.document.writing.descriptors import REFERENCES, data_tag, put_meter, write_numbers
from mpeg7audio.document.writing.draft import Draft
from mpeg7audio.document.writing.editing import put, put_attribute

_DATA_TAGS = (*SERIES_TAGS, "Scalar", "Vector")
# The children of a descriptor or scheme that a description has in its fields.
_MODELLED_TAGS = {
    *_DATA_TAGS,
    *REFERENCES,
    *("RelativeFrequency", "ErrorEventList"),
    *(kind.element for kind in KINDS.values()),
}


def part_of(data: Element) -> Element:
    """The element with a series' attributes."""
    return data if name_of(data) in HOLDER_TAGS else data.getparent()


def tool_of(data: Element) -> Element:
    """The whole descriptor or scheme around a series."""
    part = part_of(data)
    return part if name_of(part) in HOLDER_TAGS else part.getparent()


def is_unchanged(stored: StoredSeries, series: Series) -> bool:
    """Whether the text in the document still stands for the series' numbers."""
    return stored.digest is not None and stored.digest == series.digest()


def can_hold(data: Element, stored: StoredSeries, series: Series) -> bool:
    """Whether an element that was read as `stored` can be made to say `series`."""
    part, kind = part_of(data), series.kind
    if series.name != stored.name or (kind.extension and type_name(part) != kind.xml_type):
        return False
    shares_attributes = len(children(part, *_DATA_TAGS)) > 1 or stored.blocks > 1
    if shares_attributes and series.attributes != stored.attributes:
        return False
    if stored.blocks == 1 and data_tag(series) in (None, name_of(data)):
        return True
    return is_unchanged(stored, series)


def update(draft: Draft, places: list[Element], stored: StoredSeries, series: Series) -> None:
    """Write what differs from `stored` into each of its places."""
    changed = {
        name: series.attributes.get(name)
        for name in {**stored.attributes, **series.attributes}
        if series.attributes.get(name) != stored.attributes.get(name)
    }
    for data in places:
        _update_attributes(data, changed)
    is_cut = len(places) > 1 and bool(stored.chunks)
    has_every_number = is_cut or len(stored.chunks) <= 1
    if has_every_number and is_unchanged(stored, series) and "StateRef" not in changed:
        return
    if not is_cut:
        for data in places:
            write_numbers(draft, data, series)
        return
    first = 0
    for data, length in zip(places, stored.chunks, strict=True):
        write_numbers(draft, data, series.part(first, first + length), later=True)
        first += length


def _update_attributes(data: Element, changed: Mapping[str, object]) -> None:
    part, tool = part_of(data), tool_of(data)
    container = CONTAINER_BY_TYPE.get(type_name(tool))
    for name, value in changed.items():
        if name == "SoundModelRef":
            put(tool, name, value)
        elif name == METER and type_name(tool) == "AudioTempoType":
            put_meter(tool, value)
        elif container and name in container.attributes:
            put_attribute(part, name, None)
            put_attribute(tool, name, value)
        elif name not in (*REFERENCES, *QUALITY_ATTRIBUTES):
            put_attribute(part, name, value)


def to_remove(gone: Iterable[Element]) -> Iterator[Element]:
    """What must be removed with these series: a whole scheme, if it cannot do without them."""
    by_tool = defaultdict(list)
    for data in dict.fromkeys(gone):
        by_tool[tool_of(data)].append(data)
    for tool, series in by_tool.items():
        parts = dict.fromkeys(map(part_of, series))
        emptied = [part for part in parts if set(children(part, *_DATA_TAGS)) <= set(series)]
        if tool in emptied or (emptied and _needs(tool, emptied)):
            yield tool
        else:
            yield from emptied
            yield from (data for data in series if part_of(data) not in emptied)


def _needs(scheme: Element, parts: list[Element]) -> bool:
    container = CONTAINER_BY_TYPE[type_name(scheme)]
    kinds = dict(described(scheme))
    return len(parts) == len(kinds) or any(kinds[part].name in container.required for part in parts)


def remains(removed: Element, attributes: Mapping[str, object]) -> list[Element]:
    """Comments with all that a removed element had besides its series and their `attributes`."""
    nodes = list(removed.iter(etree.Comment, etree.ProcessingInstruction))
    parts = [child for child in children(removed) if name_of(child) in _MODELLED_TAGS]
    extras = [
        f'{name}="{text}"'
        for element in (removed, *parts)
        if name_of(element) not in _DATA_TAGS
        for name, text in element.items()
        if name not in (XSI_TYPE, "name")
        and attributes.get(name, "") not in (text, number_in(element, name))
    ]
    if name_of(removed) not in _DATA_TAGS:
        others = (child for child in children(removed) if child not in parts)
        extras += [etree.tostring(child, encoding="unicode", with_tail=False) for child in others]
    if extras:
        # A comment cannot hold two hyphens in a row.
        text = f" {type_name(removed) or name_of(removed)} was here, with {' '.join(extras)} "
        nodes.append(etree.Comment(re.sub("-(?=-)", "- ", text)))
    for node in nodes:
        node.tail = None
    return nodes
