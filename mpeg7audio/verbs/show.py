"""`show`"""

import os
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Receipted
from mpeg7audio.description.contents_as_segments import with_contents
from mpeg7audio.description.description import Description, MissingDescriptorError
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath, is_gzipped, suffix_of
from mpeg7audio.options import verbs
from mpeg7audio.options.option import takes
from mpeg7audio.plots.summary import heading, summary_text, values_table
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.built_in import with_built_in
from mpeg7audio.verbs.describing import selected
from mpeg7audio.verbs.inputs import SOUNDS, Batch, OneOrMany
from mpeg7audio.verbs.outputs import output_for
from mpeg7audio.verbs.selection import Selection

if TYPE_CHECKING:
    from mpeg7audio.validation.report import Report
    from mpeg7audio.verbs.model import Model

_PAGES, _FIGURES = ("html", "htm"), ("png", "svg")


@takes(*verbs.SHOW)
def show(
    source: "StrPath | Description | Model | Iterable[StrPath | Description]",
    output: StrPath | None = None,
    *,
    descriptors: str | Iterable[str] | None = None,
    audio: StrPath | None = None,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[str]:
    """Summarise a description, a model or a recording, and return the text.

    A folder or a list gives Results.

    >>> print(mpeg7audio.show("samples/bell.wav", "bell.html").splitlines()[0])
    bell.wav
    """
    if hasattr(source, "stored"):
        model: Any = source
        source = Description(models=(model.stored,), source=model.source)
    selection = Selection.of(descriptors)
    if isinstance(source, list | tuple):
        source = list(map(with_built_in, source))
    batch = Batch(with_built_in(source), SOUNDS, jobs, progress, watch, objects=(Description,))
    destination = None if output is None else batch.destination(os.fspath(output), ".html")
    format = destination and suffix_of(destination.suffix or destination.place)
    if destination and (format not in _PAGES + _FIGURES or is_gzipped(destination.place)):
        raise UsageError(f"cannot show as {output}; the name must end in .html, .png or .svg")
    if audio is not None and not (format in _PAGES and batch.is_one):
        raise UsageError(
            "audio is for the player of one page, so it needs an output ending in .html"
        )
    if audio is not None and not os.path.isfile(audio):
        raise InputError(audio, "there is no such audio file")
    if destination is None:
        return batch.values(partial(_summary, selection))
    return batch.written(partial(_draw, selection, destination, audio, force), destination)


def _summary(selection: Selection, source: Input, threads: int) -> str:
    return summary_text(with_contents(selected(selection, source, threads)))


def _draw(
    selection: Selection,
    destination: Destination,
    audio: StrPath | None,
    force: bool,
    source: Input,
    threads: int,
) -> str:
    output = output_for(source, destination, Receipted("show"), force)
    is_page, folder = suffix_of(output.path) in _PAGES, os.path.dirname(output.path)
    try:
        description = with_contents(selected(selection, source, threads))
    except InputError as error:
        # A document that cannot be read is still a failure, but its page shows what is wrong.
        page = _page_of_unreadable(source, error) if is_page else None
        if page is None:
            raise
        destination.prepare(source)
        output.write([page.encode()])
        raise InputError(error.path, f"{error.cause}; {output.path} shows only that") from error
    destination.prepare(source)
    with output.opened() as stream:
        if is_page:
            stream.write(_page(description, source, audio, folder).encode())
        else:
            _figure(description, stream, suffix_of(output.path))
    return summary_text(description)


def _page(description: Description, source: Input, audio: StrPath | None, folder: str) -> str:
    from mpeg7audio.plots.page.recording import recording_page
    from mpeg7audio.plots.page.sound import nearby_audio

    sound = os.fspath(audio) if audio else nearby_audio(description)
    return recording_page(description, folder, audio=sound, report=_report(source))


def _page_of_unreadable(source: Input, error: InputError) -> str | None:
    """None unless the input is a document whose own faults are the cause."""
    from mpeg7audio.plots.page.findings import unreadable_page

    report = None if isinstance(error.__cause__, MissingDescriptorError) else _report(source)
    return unreadable_page(report) if report and report.errors else None


def _report(source: Input) -> "Report | None":
    """The validation of an input that is a document on disk."""
    if source.held is not None or not is_document(source.path):
        return None
    from mpeg7audio.verbs.validate import report_on

    return report_on(source.path)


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
