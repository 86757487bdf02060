"""Descriptions and models to files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mpeg7audio.batch.contents import state_of
from mpeg7audio.batch.outputs import Output
from mpeg7audio.description.description import Description
from mpeg7audio.description.provenance import StoredFile
from mpeg7audio.document.seal import head_of, seal_of, sealed
from mpeg7audio.document.writing.draft import InvalidOutputError
from mpeg7audio.document.writing.writer import serialize
from mpeg7audio.errors import OutputError
from mpeg7audio.files import StrPath
from mpeg7audio.options import parsers
from mpeg7audio.options.option import takes
from mpeg7audio.options.shared import FORCE, JOBS
from mpeg7audio.verbs.outputs import Sealed, output_of
from mpeg7audio.verbs.stamps import checksum_in


@takes(FORCE, JOBS)
def write(
    description: Description,
    path: StrPath,
    inputs: Sequence[str] = (),
    sources: Sequence[str] = (),
    *,
    force: bool = False,
    jobs: int | None = None,
) -> None:
    """What `Description.write` does. `inputs` and `sources` add to those of its Output."""
    name, stored = parsers.path(path, "the output"), description.stored_in
    if stored and os.path.realpath(name) == stored.path:
        _save_back(description, stored, name, force, jobs)
        return
    verb = _unchanged_verb(description) or "write"
    origin = stored.path if stored else description.source
    own = [each for each in (origin, description.model_source) if each]
    output = replace(output_of(name, Sealed(verb), [*own, *inputs], force), sources=sources)
    output.check_folder()
    if not force:
        _keep_checksum(description, name)
    write_document(description, output, verb, jobs)


def write_document(
    description: Description, output: Output, verb: str | None, jobs: int | None
) -> None:
    """Seal a description as a verb's. Every byte passes the schema before the file has its name."""
    write_pieces(serialize(description, jobs=jobs), output, verb)


def write_pieces(pieces: Iterable[bytes], output: Output, verb: str | None) -> None:
    """Write a document's bytes with a verb's seal, or with none."""
    valid = _valid(pieces, output.path)
    output.write(sealed(valid, verb) if verb else valid)


def _valid(pieces: Iterable[bytes], path: str) -> Iterator[bytes]:
    try:
        yield from pieces
    except InvalidOutputError as error:
        raise OutputError(path, str(error)) from error


def _unchanged_verb(description: Description) -> str | None:
    """The verb that gave exactly this description, here or in the file that it was read from."""
    stored = description.stored_in
    if description.made_by != "read":
        return description.made_by
    if not stored or stored.saved or state_of(stored.path) != stored.state:
        return None
    seal = seal_of(stored.path)
    return seal.verb if seal.state == "intact" and seal.verb not in ("edit", "annotate") else None


def _save_back(
    description: Description, stored: StoredFile, name: str, force: bool, jobs: int | None
) -> None:
    if not force and state_of(name) not in (stored.state, None):
        raise OutputError(name, "has changed since it was read; force replaces it")
    verb = _unchanged_verb(description) or "edit"
    output = output_of(name, Sealed(verb), (), force=True)
    write_document(description, replace(output, durable=True), verb, jobs)
    stored.state, stored.saved = state_of(name), True


def _keep_checksum(description: Description, name: str) -> None:
    """A recording's checksum cannot be measured again once the recording has changed."""
    recorded = checksum_in(head_of(name)) if os.path.isfile(name) else None
    kept = description.media and description.media.checksum
    if recorded and recorded != kept and seal_of(name).verb == "describe":
        raise OutputError(name, "records a checksum that this description lacks; force replaces it")
