"""A description as a summary, a figure or a page."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO

from mpeg7audio.batch.outputs import whole_file
from mpeg7audio.description.description import Description
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.plots.summary import heading, summary_text, values_table
from mpeg7audio.verbs.selection import Selection

if TYPE_CHECKING:
    from mpeg7audio.recognition.model import Model

FORMATS = ("html", "htm", "png", "svg")


def show(
    source: "StrPath | Description | Model",
    output: StrPath | None = None,
    *,
    descriptors: str | Iterable[str] | None = None,
    audio: StrPath | None = None,
    jobs: int | None = None,
) -> str:
    """Summarise a description, a model or a recording, and return the text.

    `output` names an HTML page, or a PNG or SVG figure, to write as well. `descriptors` chooses
    what to show, and what to measure in audio. `audio` is the file for the page's player.

    >>> print(show("samples/bell.wav", "bell.png", descriptors="envelope"))
    """
    if not isinstance(source, str | os.PathLike | Description):
        source = Description(models=(source.stored,), source=source.source)
    format = None if output is None else os.fspath(output).rpartition(".")[2].lower()
    if format not in (None, *FORMATS):
        raise UsageError(f"cannot show as {output}; the name must end in .html, .png or .svg")
    is_page = format in FORMATS[:2]
    if audio is not None and not is_page:
        raise UsageError("audio is for the player of a page, so it needs an output ending in .html")
    if audio is not None and not os.path.isfile(audio):
        raise InputError(audio, "there is no such audio file")
    if not isinstance(source, Description) and os.path.isdir(source):
        raise InputError(source, "is a folder; show takes one file, and export takes folders")
    description = Selection.checked(descriptors).description(source, jobs)
    if output is not None and format is not None:
        with whole_file(output, [description.source, audio]) as stream:
            if is_page:
                document = None if isinstance(source, Description) else os.fspath(source)
                stream.write(_page(description, document, audio, output).encode())
            else:
                _figure(description, stream, format)
    return summary_text(description)


def _page(
    description: Description, path: str | None, audio: StrPath | None, output: StrPath
) -> str:
    from mpeg7audio.plots.page import nearby_audio, page

    report = None
    if path and is_document(path):
        from mpeg7audio.validation.validate import validate

        report = validate(path)
    sound = os.fspath(audio) if audio else nearby_audio(description)
    return page(description, report, sound, os.path.dirname(output))


def _figure(description: Description, stream: BinaryIO, format: str) -> None:
    from mpeg7audio.plots.arrangement import plots
    from mpeg7audio.plots.figure import COLUMNS, save_figure

    panels, values = plots(description, COLUMNS), values_table(description, most=50)
    if not panels and not values.rows:
        cause = (
            "holds no descriptors, segments or models to plot; a page (.html) shows its metadata"
        )
        raise InputError(description.source or "description", cause)
    save_figure(heading(description), panels, values, stream, format)
