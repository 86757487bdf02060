"""`read`"""

import os

from mpeg7audio.batch.contents import state_of
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.description.conversion import settle
from mpeg7audio.description.description import Description
from mpeg7audio.description.provenance import StoredFile
from mpeg7audio.document.reading import reader
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany, Paths


@takes(*verbs.READ)
def read(
    path: Paths,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Description]:
    """Read a description, plain or gzipped. A folder or a list gives Results.

    Its `corrections` list what was put right in another producer's document.

    >>> mpeg7audio.read("bell.wav.xml")["envelope"].values.shape
    (198, 34)
    """
    return Batch(path, DOCUMENTS, jobs, progress, watch).values(_read)


def _read(source: Input, threads: int) -> Description:
    return read_document(source.path)


def read_document(path: str) -> Description:
    """One description, which remembers its file so that it can be saved back."""
    stored = StoredFile(os.path.realpath(path), state_of(path))
    description, is_whole_file = reader.read_file(path)
    # Saving back would put plain MPEG-7 in the place of a package or a dialect.
    if is_whole_file:
        settle(description, stored_in=stored)
    return description
