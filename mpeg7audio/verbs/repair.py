"""`repair`"""

import os
from functools import partial

from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Receipted
from mpeg7audio.files import StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.validation.repair import Repair, repaired
from mpeg7audio.verbs.inputs import DOCUMENTS, Batch, OneOrMany, Paths
from mpeg7audio.verbs.outputs import output_for


@takes(*verbs.REPAIR)
def repair(
    path: Paths,
    output: StrPath,
    *,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Repair]:
    """Write a copy of a document with its unambiguous faults corrected.

    Measured values, comments and everything else stay. A document with nothing to correct is
    copied byte for byte. One that is not well-formed XML or not MPEG-7 raises InputError. A folder
    or a list gives Results, with such errors in `errors`.

    >>> result = mpeg7audio.repair("bell.wav.xml", "repaired.xml")
    >>> result.changes, result.report.status
    ((), 'valid')
    """
    batch = Batch(path, DOCUMENTS, jobs, progress, watch)
    destination = batch.destination(os.fspath(output), "")
    return batch.written(partial(_repair, destination, force), destination)


def _repair(destination: Destination, force: bool, source: Input, threads: int) -> Repair:
    output = output_for(source, destination, Receipted("repair"), force)
    content, result = repaired(source.path, output.path)
    destination.prepare(source)
    output.write(content)
    return result
