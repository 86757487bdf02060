"""`train`"""

import os
from collections.abc import Iterable
from fractions import Fraction

from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.description.times import Seconds
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.options import recognizing
from mpeg7audio.options.option import takes
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.training import describe_examples, learn_model
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.examples import Data
from mpeg7audio.verbs.model import Model
from mpeg7audio.verbs.outputs import Sealed, output_of
from mpeg7audio.verbs.training_data import TrainingData


@takes(*recognizing.TRAIN)
def train(
    data: Data,
    labels: Iterable[object] | None = None,
    *,
    output: StrPath | None = None,
    force: bool = False,
    recipe: str | None = None,
    features: str | None = None,
    basis: str | None = None,
    dimensions: int | None = None,
    states: int | None = None,
    covariance: str | None = None,
    topology: str | None = None,
    iterations: int | None = None,
    refine: bool | None = None,
    augment: bool | None = None,
    unlabelled: str | None = None,
    hop: Seconds | None = None,
    resolution: Fraction | float | str | None = None,
    hi_edge: float | None = None,
    filters: int | None = None,
    frequency_scale: str | None = None,
    seed: int | None = None,
    sample_rate: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Model:
    """Train a model for each class. The same data and options always give the same model.

    `data` is a folder with a subfolder for each class; a CSV table with the columns `file` and
    `label`, and perhaps `start` and `end`; recordings with Audacity labels or WebVTT beside them,
    or descriptions with labelled segments; a mapping from labels to folders or lists; or a list of
    sounds with `labels` beside it.
    A sound is a media file, a description, or an array of samples. If the table has a `split`
    column, only its `train` rows are used. Progress is in files described.

    >>> mpeg7audio.train("samples/classes", states=4, output="small.xml")
    <Model of 3 classes: bell, bird, rain>
    """
    plan = Recipe.of(locals())
    if output is not None:
        table = [os.fspath(data)] if isinstance(data, str | os.PathLike) else []
        output_of(os.fspath(output), Sealed("train"), table, force).check_folder()
    sounds = TrainingData(data, labels, sample_rate, jobs, progress, watch)
    examples = [example for example in sounds.examples if example.split in (None, "train")]
    if not examples:
        raise InputError(str(data), "has no row whose split is train")
    corpus = describe_examples(examples, plan, sounds)
    if len(examples) < len(sounds.examples):
        note = f"used the {len(examples)} of {len(sounds.examples)} rows whose split is train"
        corpus.notes.append(note)
    model = Model(learn_model(corpus, plan, jobs), None, sounds.files)
    if output is not None:
        model.write(output, force=force)
    return model
