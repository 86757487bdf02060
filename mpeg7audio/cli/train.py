"""`mpeg7audio train`"""

from typing import Any

import click

from mpeg7audio.batch.outputs import check_folder, refuse_to_replace
from mpeg7audio.cli.console import ProgressBar, print_message
from mpeg7audio.cli.options import jobs_option
from mpeg7audio.cli.training_options import training_options
from mpeg7audio.files import STANDARD_OUTPUT


@click.command()
@click.option("--output", "-o", required=True, metavar="MODEL.xml", help="The model to write.")
@training_options
@jobs_option
def command(data: str, output: str, jobs: int | None, **options: Any) -> None:
    """Train sound models, and store them as MPEG-7 XML.

    DATA is a folder with a subfolder of recordings or descriptions for each class, or a CSV table
    with the columns `file` and `label`. If it has a `split` column, only `train` rows are used.

    \b
    Examples:
      mpeg7audio train sounds/ -o model.xml
      mpeg7audio train labels.csv -o model.xml --recipe paper --basis ica
    """
    from mpeg7audio.cli.outputs import check_earlier_result
    from mpeg7audio.recognition.training import train

    refuse_to_replace(output, [data])
    check_folder(output)
    check_earlier_result(output, "train", "SoundClassificationModelType")
    with ProgressBar("describing") as bar:
        model = train(data, jobs=jobs, progress=bar.update, **options)
    model.write(output)
    for note in model.stored.notes:
        print_message(f"note: {note}")
    if output != STANDARD_OUTPUT:
        count = len(model.labels)
        print_message(f"{output}: {count} class{'es' * (count != 1)}")
