"""`classify`"""

from collections.abc import Iterable
from functools import partial

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.files import StrPath
from mpeg7audio.options import recognizing
from mpeg7audio.options.option import takes
from mpeg7audio.recognition.recognizer import Classification
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import Source
from mpeg7audio.verbs.inputs import SOUNDS, Batch, OneOrMany
from mpeg7audio.verbs.model import Model, as_model


@takes(*recognizing.CLASSIFY)
def classify(
    model: Model | StrPath,
    inputs: Source | Iterable[Source],
    sample_rate: float | None = None,
    *,
    threshold: float = recognizing.THRESHOLD.default,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Classification]:
    """Classify a media file, a description or an array of samples.

    A folder or a list gives Results. The first failure is raised, unless `watch` is given.

    >>> mpeg7audio.classify("model.xml", "samples/bell.wav").label
    'bell'
    >>> {result.label for result in mpeg7audio.classify("model.xml", "samples/classes/rain")}
    {'rain'}
    """
    loaded = as_model(model)
    loaded.check_threshold(threshold)
    work = partial(_classify, loaded, sample_rate, threshold)
    batch = Batch(inputs, SOUNDS, jobs, progress, watch, scheduler=scheduler, objects=(object,))
    return batch.values(work)


def _classify(
    model: Model, rate: float | None, threshold: float, source: Input, threads: int
) -> Classification:
    return model.classify(source, rate, threshold=threshold, jobs=threads)
