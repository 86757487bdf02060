"""MPEG-7 XML as descriptions, whoever wrote it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields, replace

from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.description.time_range import TimeRange
from mpeg7audio.document.dialects.namespaces import edition_of, mend_edition, mend_namespaces
from mpeg7audio.document.dialects.spelling import mend_dialects
from mpeg7audio.document.embedded import package_of
from mpeg7audio.document.names import BESIDE
from mpeg7audio.document.parsing import load
from mpeg7audio.document.reading.carrying import Carrier
from mpeg7audio.document.reading.descriptors import KEPT, not_read
from mpeg7audio.document.reading.metadata import is_our_instrument, metadata_element, read_metadata
from mpeg7audio.document.reading.models import read_models
from mpeg7audio.document.reading.segments import READ_ELSEWHERE, SegmentReader
from mpeg7audio.document.seal import Seal, seal_of
from mpeg7audio.document.tree import Document, Element, children, name_of, type_name
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath, is_gzipped
from mpeg7audio.text import counted

_READ_DESCRIPTIONS = ("", "ContentEntityType", "ModelDescriptionType")
# The seal of a larger file takes longer to check than the schema takes to load.
_SMALL_BYTES = 16 << 20

# Makes the carrier of a document in an edition.
Carrying = Callable[[Document, int], Carrier]


def read(path: StrPath) -> Description:
    """Read a description, plain or gzipped. What it has no field for is kept, and written back.

    Its `corrections` list what was mended, and the tools that could only be kept as XML.
    """
    return read_file(path)[0]


def read_file(path: StrPath) -> tuple[Description, bool]:
    """A file's description, and whether it is all of the file, and so could take its place."""
    return read_loaded(load(path), path, Carrier, check=not _is_known_valid(os.fspath(path)))


def read_loaded(
    file: Document, path: StrPath, carrying: Carrying, *, check: bool
) -> tuple[Description, bool]:
    """The same for a file that is parsed. `check` adds the schema's complaints to corrections."""
    package = package_of(file.root)
    if package is None:
        description = _read_document(file, path, carrying, check=check)
        return description, file.dialect is None
    if not package.documents:
        cause = "only in pieces or as encoded text, which cannot be read"
        raise InputError(path, f"is {package.name} that holds MPEG-7 {cause}")
    documents = map(file.take_part, package.documents)
    found = [_read_document(each, path, carrying, check=check) for each in documents]
    return _joined(found, package.name), False


def _read_document(
    document: Document, path: StrPath, carrying: Carrying, *, check: bool
) -> Description:
    parsed_root = document.root
    _mend(document, path)
    try:
        carrier = carrying(document, edition_of(document) or 2001)
        return _description(carrier, parsed_root, os.fspath(path), check=check)
    except ValueError as error:
        raise InputError(path, str(error)) from error


def _joined(found: list[Description], package: str) -> Description:
    """A package's documents as one: the first with descriptors, and the others as its segments."""
    main = next((each for each in found if each.descriptors), found[0])
    others = [_as_segment(each) for each in found if each is not main]
    note = f"read {counted(len(found), 'MPEG-7 document')} from {package}, and nothing else of it"
    if others:
        note += "; writing keeps all of the main one, but only the segments of the others"
    joined = replace(
        main,
        segments=(*main.segments, *others),
        models=tuple(model for each in found for model in each.models),
        corrections=(note, *(line for each in found for line in each.corrections)),
    )
    return joined.result_of("read", None)


def _as_segment(description: Description) -> Segment:
    own = {each.name: getattr(description, each.name) for each in fields(Segment) if each.init}
    return Segment(**{**own, "criteria": BESIDE})


def read_only_models(path: StrPath) -> list[ClassificationModel]:
    """A document's models, without the cost of keeping the rest. Raises InputError."""
    file = load(path)
    package = package_of(file.root)
    documents = map(file.take_part, package.documents) if package else [file]
    models: list[ClassificationModel] = []
    try:
        for document in documents:
            _mend(document, path)
            # This refuses a newer format.
            read_metadata(metadata_element(document.root))
            models += read_models(document.root).values()
        return models
    except ValueError as error:
        raise InputError(path, f"the sound models cannot be read: {error}") from error


def _mend(document: Document, path: StrPath) -> None:
    if not mend_namespaces(document):
        raise InputError(path, f"is not an MPEG-7 document: {document.faults[-1].message}")
    mend_edition(document)
    mend_dialects(document)


def _is_known_valid(path: str) -> bool:
    """Whether this is our own untouched description, if that is quicker to see than to check."""
    is_small = os.path.isfile(path) and os.path.getsize(path) < _SMALL_BYTES
    return is_small and not is_gzipped(path) and seal_of(path) == Seal("intact", "describe")


def _description(carrier: Carrier, parsed_root: Element, path: str, *, check: bool) -> Description:
    document = carrier.document
    metadata = metadata_element(document.root)
    tool, settings, notes = read_metadata(metadata)
    stamp, from_time_code = None, False
    if metadata is not None and any(map(is_our_instrument, children(metadata, "Instrument"))):
        stamp = settings.pop("stamp", None)
        # Our documents count time points from the BWF time code. Descriptions count from the start.
        from_time_code = bool(settings.pop("timeReferenceSource", None))
    start = (TimeRange.stated_in(settings) or TimeRange()).start
    segment = SegmentReader(carrier).whole(from_time_code=from_time_code, start=start)
    _note_other_tools(document)
    unread = []
    try:
        models = tuple(read_models(document.root).values())
    except ValueError as error:
        models = ()
        unread.append(f"the sound models cannot be read: {error}; {KEPT}")
    carrier.finish(parsed_root, check=check)
    return Description(
        **vars(segment),
        tool=tool,
        settings=settings,
        notes=notes,
        schema_version=carrier.source.edition,
        models=models,
        corrections=(*_corrections(document), *unread),
        source=path,
    ).result_of("read", stamp)


def _note_other_tools(document: Document) -> None:
    for element in document.find_all("VisualDescriptor", "VisualDescriptionScheme"):
        not_read(document, element, "Visual descriptors are not read")
    for element in document.find_all("Description", "Model"):
        name = type_name(element)
        if name not in _READ_DESCRIPTIONS and not name.endswith(READ_ELSEWHERE):
            not_read(document, element, f"{name} is not read")
    for element in children(document.root):
        if not name_of(element).startswith("Description"):
            not_read(document, element, f"the root cannot hold {name_of(element)}")


def _corrections(document: Document) -> Iterator[str]:
    """A line for each fault. One that is repeated word for word is given once, with its count."""
    lines = defaultdict(list)
    for fault in sorted(document.faults, key=lambda fault: fault.line):
        lines["; ".join(filter(None, (fault.message, fault.change)))].append(fault.line)
    for text, (first, *more) in lines.items():
        others = f" and {len(more)} more" if more else ""
        yield f"line {first}{others}: {text}"
