"""Existing descriptions made smaller, without their audio: one, or a whole folder."""

import os
from collections.abc import Iterable
from contextlib import suppress

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outputs import refuse_to_replace
from mpeg7audio.description.description import Description
from mpeg7audio.description.scale import Scale
from mpeg7audio.description.scaling import scaled
from mpeg7audio.description.times import Seconds
from mpeg7audio.document.reading.reader import read
from mpeg7audio.errors import InputError, OutputError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath
from mpeg7audio.verbs.copies import Copies


def rescale(
    source: Description | StrPath,
    scale: int | Seconds,
    fields: str | Iterable[str] | None = None,
) -> Description:
    """Summarise every series of a description or document, without its audio.

    `scale` is a number of original frames (100) or a time ("1s"). `fields` are any of min, max,
    mean, random, first, last, variance, covariance, variance_summed, max_sq_dist and weight.

    >>> small = mpeg7audio.rescale("interview.xml", "1s", fields="min,max,mean")
    >>> small["envelope"].fields["max"]
    """
    checked = Scale.checked(scale, fields)
    return scaled(source if isinstance(source, Description) else read(source), checked)


def rescale_copy(source: Input, copies: Copies, scale: Scale, force: bool) -> tuple[str, ...]:
    """Write one document's smaller copy. Returns what the reader skipped or corrected in it."""
    description, target = read(source.path), copies.target(source)
    if not any(segment.descriptors for segment in description.walk()):
        raise InputError(source, "holds no audio descriptors to rescale")
    smaller = scaled(description, scale)
    if target != STANDARD_OUTPUT and os.path.isfile(target) and os.path.getsize(target):
        refuse_to_replace(target, [source])
        if not force:
            with suppress(InputError):
                if read(target) == smaller:
                    return description.corrections
            raise OutputError(target, "exists with other content; --force replaces it")
    smaller.write(copies.prepared(source), jobs=1)
    return description.corrections
