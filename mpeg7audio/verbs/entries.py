"""An input as the index keeps it."""

import os
from typing import TYPE_CHECKING

import xxhash

from mpeg7audio.batch.contents import content_digest
from mpeg7audio.batch.inputs import Input, files_of
from mpeg7audio.description.arrays import blocks
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.document.names import is_document
from mpeg7audio.retrieval.entry import Entry, entry_of
from mpeg7audio.retrieval.origins import IN_MEMORY, Origin, place_of
from mpeg7audio.retrieval.passages import CLIP
from mpeg7audio.retrieval.quarter_octaves import HOP
from mpeg7audio.verbs.describing import as_signal, with_words
from mpeg7audio.verbs.request import Request

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model


def content_of(source: Input, threads: int) -> str:
    """The digests of an input's files."""
    return "" if source.held else " ".join(map(content_digest, files_of([source])))


def analysed(model: "Model | None", source: Input, threads: int) -> tuple[Entry, str]:
    """An input's entry, and its `content_of`."""
    content = content_of(source, threads)
    description = as_signal(source, {"descriptors": "envelope"}, None, threads)
    if model is None:
        return entry_of(description, with_words(description, source)), content
    features = description
    is_plain = Request.of(model.requirements()) == Request.of({"descriptors": "envelope"})
    if not is_plain and not is_document(source.path):
        features = model.describe(source, jobs=threads)
    entry = entry_of(description, with_words(model.annotate(features), source))
    return entry.classified(_timeline(model, features)), content


def _timeline(model: "Model", description: Description) -> tuple[Segment, ...]:
    """What `segment` gives by default, or nothing for a clip."""
    from mpeg7audio.verbs.segment import segment

    if description.duration is not None and description.duration <= CLIP * HOP:
        return ()
    labelled: Description = segment(model, description, jobs=1)
    return labelled.segments


def origin_of_held(description: Description, model: str | None) -> Origin:
    """One that came from a file takes the place of that file's entry. It has no stamp to trust."""
    name = name_of(description)
    path = place_of(name) if os.path.isfile(name) else IN_MEMORY + os.fsencode(name)
    return Origin(path, os.fsencode(name), "", model)


def name_of(description: Description) -> str:
    """Its `source`, with the times if it is a part of that. Failing that, a digest of it."""
    if not description.source:
        return f"sound {_digest(description)}"
    end = description.end
    if end is not None and (description.start or "timeRange" in description.settings):
        return f"{description.source}#t={float(description.start):.10g},{float(end):.10g}"
    return description.source


def _digest(description: Description) -> str:
    digest = xxhash.xxh3_64()
    for segment in description.walk():
        if "envelope" in segment:
            for block in blocks(segment["envelope"].values):
                digest.update(block.tobytes())
            return digest.hexdigest()
        digest.update(ascii((segment.start, segment.annotations)).encode())
    return digest.hexdigest()
