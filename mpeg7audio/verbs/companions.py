"""In a folder, a recording and its own description count once."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache

from mpeg7audio.batch.contents import content_digest, size_in
from mpeg7audio.batch.inputs import Input
from mpeg7audio.document.names import is_document, without_document_suffix
from mpeg7audio.document.seal import head_of
from mpeg7audio.verbs.stamps import Stamp


def with_companions(inputs: list[Input]) -> list[Input]:
    """The inputs, with each such description as a companion of its recording, and skipped.

    A description is a recording's own if it is named after it, or was stamped with its content.
    """
    found = [source for source in inputs if source.is_due and not source.named]
    documents = [source for source in found if is_document(source.path)]
    recordings = {source.path: source for source in found if not is_document(source.path)}
    if not documents or not recordings:
        return inputs
    by_size = defaultdict(list)
    for recording in recordings.values():
        by_size[recording.size].append(recording)
    digest_of = cache(content_digest)

    def recording_of(document: str) -> Input | None:
        if named := recordings.get(without_document_suffix(document)):
            return named
        if stamp := Stamp.in_head(head_of(document)):
            for recording in by_size[size_in(stamp.content)]:
                with suppress(OSError):
                    if digest_of(recording.path) == stamp.content:
                        return recording
        return None

    changed: dict[Input, Input] = {}
    for document in documents:
        if owner := recording_of(document.path):
            companions = changed.get(owner, owner).companions
            changed[owner] = replace(owner, companions=(*companions, document.path))
            changed[document] = replace(document, skipped=f"counted with {owner.path}")
    return [changed.get(source, source) for source in inputs]
