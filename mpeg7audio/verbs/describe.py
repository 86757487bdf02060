"""`describe`"""

from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import numpy as np

from mpeg7audio.audio.file_objects import is_file_object
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.description.description import Description
from mpeg7audio.description.time_range import GivenRange
from mpeg7audio.description.times import Seconds
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import Source, describe_source
from mpeg7audio.verbs.inputs import RECORDINGS, Batch, OneOrMany, is_many, is_path
from mpeg7audio.verbs.request import Request
from mpeg7audio.verbs.stamps import refuse_damage

if TYPE_CHECKING:
    from mpeg7audio.verbs.model import Model


@takes(*verbs.DESCRIBE)
def describe(
    source: Source | Iterable[StrPath | BinaryIO],
    sample_rate: float | None = None,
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
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Description]:
    """Describe a media file or an array of samples. A folder or a list of files gives Results.

    A file may be a binary file object, which is read from its position and left open. An array is
    mono, or has its channels on the shorter axis. Progress is in seconds of audio for one input,
    and in files for many. `convert` writes descriptions in place of returning them.

    >>> description = mpeg7audio.describe("samples/bell.wav", descriptors="envelope", hop="20ms")
    >>> description["envelope"].values.shape  # frames by bands
    (99, 34)
    >>> description.write("bell.xml")
    """
    if model is not None:
        from mpeg7audio.verbs.model import as_model

        model = as_model(model)
    request = Request.of(locals())
    if is_many(source) and not is_path(source):
        source = _files_or_channels(list(cast(Iterable[Any], source)))
    batch = Batch(source, RECORDINGS, jobs, progress, watch, objects=(object,))
    return batch.values(partial(_describe, request, sample_rate, batch.progress_within()))


def _files_or_channels(items: list[Any]) -> Any:
    """A list that names no file is the channels of one sound."""
    if not items or any(is_path(each) or is_file_object(each) for each in items):
        return items
    try:
        return np.asarray(items)
    except ValueError as error:
        raise InputError("samples", "the channels differ in length") from error


def _describe(
    request: Request, rate: float | None, progress: Progress | None, source: Input, threads: int
) -> Description:
    description = describe_source(source, request, rate, threads, progress)
    if request.strict:
        refuse_damage(source.path, description.settings, description.notes)
    return description
