"""`evaluate`"""

import os
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.batch.outputs import Output, Receipted
from mpeg7audio.description.times import Seconds
from mpeg7audio.errors import UsageError, import_extra
from mpeg7audio.files import StrPath, suffix_of
from mpeg7audio.options import recognizing
from mpeg7audio.options.option import chosen, takes
from mpeg7audio.options.training import TRAINING
from mpeg7audio.recognition.evaluation import comparison
from mpeg7audio.recognition.evaluation.classifiers import classifier_named
from mpeg7audio.recognition.evaluation.comparison import Compared
from mpeg7audio.recognition.evaluation.results import Evaluation
from mpeg7audio.recognition.evaluation.trials import run_trials
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.examples import Data
from mpeg7audio.verbs.outputs import output_of
from mpeg7audio.verbs.training_data import TrainingData


@takes(*recognizing.EVALUATE)
def evaluate(
    data: Data,
    labels: Iterable[object] | None = None,
    *,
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
    folds: int | None = None,
    classifier: str | None = None,
    compare: bool = False,
    output: StrPath | None = None,
    force: bool = False,
    sample_rate: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Evaluation | Any:
    """Train and test a recipe. `data` and `labels` are those of `train`.

    A table's `fold` or `split` column is followed. Without either, or if `folds` gives their
    number, the clips are dealt at random into folds that have a like share of every class. A
    `group` or `speaker`, and the stretches of one recording, stay within one fold. Stretches are
    also scored as `timelines`.

    With `compare`, the result is a list of Compared, the sounds must be audio, and progress is in
    recipes and not in files.

    >>> mpeg7audio.evaluate("samples/classes", folds=2, states=2).accuracy
    1.0
    """
    options = chosen(TRAINING, locals())
    if compare and classifier:
        raise UsageError("a comparison is of hidden Markov models; leave out classifier")
    picture = None if output is None else _picture(os.fspath(output), force)
    sounds = TrainingData(data, labels, sample_rate, jobs, None if compare else progress, watch)
    result: Evaluation | list[Compared]
    if compare:
        result = comparison.compare(sounds.examples, options, sounds, folds, jobs, progress)
    else:
        learner = classifier_named(classifier or recognizing.CLASSIFIER.default)
        corpus, plan = learner.prepare(sounds.examples, options, sounds)
        result = run_trials(learner, corpus, plan, folds, jobs)
    if picture:
        _draw(result, replace(picture, inputs=sounds.files))
    return result


def _picture(path: str, force: bool) -> Output:
    if not path.lower().endswith((".png", ".svg")):
        raise UsageError(f"a picture's name must end in .png or .svg, not {path}")
    import_extra("matplotlib", "plot")
    picture = output_of(path, Receipted("evaluate"), (), force)
    picture.check_folder()
    return picture


def _draw(result: Evaluation | list[Compared], picture: Output) -> None:
    from mpeg7audio.plots.comparison import save_comparison
    from mpeg7audio.plots.confusion import save_confusion

    with picture.opened() as stream:
        if isinstance(result, Evaluation):
            save_confusion(result, stream, suffix_of(picture.path))
        else:
            save_comparison(result, stream, suffix_of(picture.path))
