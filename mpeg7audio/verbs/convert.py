"""`convert`, which is the `describe` command."""

import json
import os
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import asdict
from fractions import Fraction
from importlib import import_module
from typing import TYPE_CHECKING

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import files_of
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Output, Receipted
from mpeg7audio.description.time_range import GivenRange
from mpeg7audio.description.times import Seconds
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath, is_gzipped
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.conversion import Conversion, Record
from mpeg7audio.verbs.inputs import RECORDINGS, Batch, Paths
from mpeg7audio.verbs.outputs import output_of
from mpeg7audio.verbs.request import Request

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model


@takes(*verbs.CONVERT)
def convert(
    inputs: Paths,
    output: StrPath | None = None,
    *,
    descriptors: str | Iterable[str] | None = None,
    hop: Seconds | None = None,
    resolution: Fraction | float | str | None = None,
    lo_edge: float | None = None,
    hi_edge: float | None = None,
    basis: str | None = None,
    dimensions: int | None = None,
    filters: int | None = None,
    corners: str | Iterable[float] | None = None,
    signature_run: int | None = None,
    signature_hi_edge: float | None = None,
    pitch_range: str | Iterable[float] | None = None,
    channels: str | int | Iterable[int] | None = None,
    track: int | None = None,
    time_range: GivenRange | None = None,
    resample: int | None = None,
    scale: int | Seconds | None = None,
    fields: str | Iterable[str] | None = None,
    model: "Model | StrPath | None" = None,
    schema_version: int | str | None = None,
    checksum: bool = False,
    base_uri: str | None = None,
    tag_encoding: str | None = None,
    strict: bool = False,
    relative_to_output: bool = False,
    gzip: bool = False,
    force: bool = False,
    replace_changed: bool = False,
    update: bool = False,
    dry_run: bool = False,
    report: StrPath | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> list[Record]:
    """Describe a file, or mirror a whole archive, doing only what is missing or stale.

    There is a record for each input. A file that fails is recorded, not raised. Progress is in
    seconds of audio for one input, and in files for many.

    >>> records = mpeg7audio.convert("samples/classes", "descriptions")
    >>> len(records), records[0].outcome, records[0].output
    (18, 'described', 'descriptions/bell/1.wav.xml')
    """
    if model is not None:
        from mpeg7audio.verbs.model import as_model

        model = as_model(model)
    if update and descriptors is None:
        if model is None and not checksum:
            raise UsageError("update needs the descriptors to add or refresh, such as -d loudness")
        descriptors = "none"
    request = Request.of(locals())
    if relative_to_output and request.base_uri:
        raise UsageError("a locator is either under base-uri or relative to the output, not both")
    batch = Batch(inputs, RECORDINGS, jobs, progress, watch, scheduler=scheduler)
    destination = batch.destination(os.fspath(output or os.curdir), ".xml.gz" if gzip else ".xml")
    if gzip and not destination.is_mirror and not is_gzipped(destination.place):
        raise UsageError(f"a gzipped description needs a name that ends in .gz, not {output}")
    log = None if report is None else _report(os.fspath(report), destination, batch, force)
    conversion = Conversion(
        request,
        destination,
        relative_to_output=relative_to_output,
        force=force,
        replace_changed=replace_changed,
        update=update,
        dry_run=dry_run,
        progress=batch.progress_within(),
    )
    if not batch.is_one:
        # Workers are forked with these loaded. A lone file may be current, and need neither.
        for module in ("describing", "write"):
            import_module(f"mpeg7audio.verbs.{module}")
    with nullcontext() if dry_run else destination.occupied(batch.inputs):
        if log:
            # It is written last, but a name that cannot be written must fail first.
            log.check_folder()
        found = {each.source: Record.of(each) for each in batch.outcomes(conversion, ordered=False)}
        records = [found[source] for source in batch.inputs]
        if log:
            log.write(f"{json.dumps(asdict(record))}\n".encode() for record in records)
    return records


def _report(path: str, destination: Destination, batch: Batch, force: bool) -> Output:
    if os.path.abspath(path) == os.path.abspath(destination.place):
        raise UsageError("the report and the descriptions need different outputs")
    if is_media_name(path) or is_document(path):
        raise UsageError(
            f"{path} is the name of a recording or a description; "
            "the report needs one such as report.jsonl"
        )
    batch.leave_out(path)
    return output_of(path, Receipted("report", is_log=True), files_of(batch.inputs), force)
