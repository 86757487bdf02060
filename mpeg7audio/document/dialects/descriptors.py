"""Which elements of a document are descriptors, of what kind, and two that are not as they seem."""

from collections.abc import Iterator

from mpeg7audio.description.kinds import CONTAINERS, KINDS, Kind
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.tree import Document, Element, children, find, find_all, name_of, type_name

DESCRIPTOR_TAGS = ("AudioDescriptor", "AudioDescriptionScheme")
# Every element that holds a descriptor or scheme of any type.
HOLDER_TAGS = (*DESCRIPTOR_TAGS, "DescriptionUnit", "Descriptor", "AudioFeature")

KIND_BY_TYPE = {
    kind.xml_type: kind
    for kind in KINDS.values()
    if not kind.borrowed and kind.name != "signature"  # These two use another kind's type.
}
CONTAINER_BY_TYPE = {container.xml_type: container for container in CONTAINERS}
KIND_BY_TAG = {kind.element: kind for kind in KINDS.values() if kind.element}

# No sound has harmonics this many octaves above 1 kHz, so a larger limit must be in hertz.
HIGHEST_OCTAVE = 10
IN_HERTZ = Habit.LIMIT_IN_HERTZ.noted("the limit is in hertz, not in octaves from 1 kHz")
WRITTEN_TWICE = Habit.DOUBLED_PITCH.noted("every value is written twice, which doubles its length")


def described(element: Element) -> Iterator[tuple[Element, Kind]]:
    """Each element with numbers in a descriptor or scheme of a known type, and its kind."""
    name = "AudioSpectrumBasisType" if name_of(element) == "SpectrumBasis" else type_name(element)
    if name in KIND_BY_TYPE:
        yield element, KIND_BY_TYPE[name]
    elif container := CONTAINER_BY_TYPE.get(name):
        for child in children(element):
            kind = KIND_BY_TAG.get(name_of(child))
            if kind and kind.name in container.parts:
                yield child, kind
        # ISO's conformance file has a state path with nothing around its series.
        if len(container.parts) == 1 and children(element, "SeriesOfScalar"):
            yield element, KINDS[container.parts[0]]


def is_doubled(document: Document, series: Element, kind: Kind) -> bool:
    """Whether a pitch series is made of pairs, and is twice as long as the series beside it."""
    raw = find(series, "Raw") if kind.name == "fundamental" else None
    if raw is None or not document.numbers(raw).paired:
        return False
    others = [
        document.numbers(field).count
        for other in find_all(series, "../../*/SeriesOfScalar")
        if other is not series and other.get("hopSize") == series.get("hopSize")
        for field in children(other, "Raw", "Min", "Mean")
    ]
    return bool(others) and 1.5 * max(others) < document.numbers(raw).count < 2.5 * max(others)
