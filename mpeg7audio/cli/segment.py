"""`mpeg7audio segment`"""

import os
from typing import TYPE_CHECKING, Any

import click

from mpeg7audio.batch.outputs import check_folder, refuse_to_replace, whole_file
from mpeg7audio.cli.options import jobs_option
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.text import printable

if TYPE_CHECKING:
    from mpeg7audio.description.description import Segment

_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".txt": "labels"}


@click.command()
@click.argument("model_path", metavar="MODEL.xml")
@click.argument("source", metavar="INPUT")
@click.option(
    "--output", "-o", default=STANDARD_OUTPUT, metavar="PATH", help="[default: standard output]"
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["xml", "json", "labels"], case_sensitive=False),
    help="MPEG-7 segments, JSON or Audacity labels.  [default: json for .json, labels for .txt, "
    "or else xml]",
)
@click.option(
    "--switch-cost",
    type=float,
    metavar="FACTOR",
    help="More gives fewer and longer segments.  [default: 1]",
)
@click.option(
    "--silence", type=float, metavar="DB", help="Quieter stretches are silence.  [default: -80]"
)
@jobs_option
def command(model_path: str, source: str, output: str, form: str | None, **options: Any) -> None:
    """Label a recording or a sound track over time.

    INPUT is an audio or video file, or a description.

    \b
    Examples:
      mpeg7audio segment model.xml film.mp4 -o timeline.xml
      mpeg7audio segment model.xml field.wav -o audacity.txt --silence -60
    """
    from mpeg7audio.batch.inputs import media_or_document
    from mpeg7audio.cli.outputs import check_earlier_result
    from mpeg7audio.recognition.timeline import CRITERIA
    from mpeg7audio.verbs.segment import segment

    form = form or _BY_SUFFIX.get(os.path.splitext(output.lower().removesuffix(".gz"))[1], "xml")
    refuse_to_replace(output, [model_path, source])
    check_folder(output)
    if form == "xml" or media_or_document(output):
        check_earlier_result(output, "segment", f'criteria="{CRITERIA}"')
    given = {name: value for name, value in options.items() if value is not None}
    timeline = segment(model_path, source, **given)
    if form == "xml":
        timeline.write(output)
        return
    records = [_record(part) for part in timeline.segments]
    if form == "json":
        import json

        lines = [json.dumps({"file": source, "segments": records})]
    else:
        lines = [f"{r['start']:.6f}\t{r['end']:.6f}\t{printable(r['label'])}" for r in records]
    with whole_file(output) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def _record(part: "Segment") -> dict[str, Any]:
    return {
        "start": float(part.start),
        "end": float(part.end or 0),
        "label": "silence" if part.silence else part.label,
        "confidence": next((note.confidence for note in part.annotations), None),
        "silent": part.silence is not None,
    }
