"""`Model` and `load_model`"""

import os
from collections.abc import Sequence
from typing import Any

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.document.reading.reader import read_only_models
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.options import parsers
from mpeg7audio.options.option import takes
from mpeg7audio.options.recognizing import THRESHOLD
from mpeg7audio.options.shared import JOBS, SAMPLE_RATE
from mpeg7audio.recognition.hmm.conversion import class_observations, gaussian_hmm
from mpeg7audio.recognition.recognizer import Classification, Recognizer
from mpeg7audio.verbs.built_in import with_built_in
from mpeg7audio.verbs.describing import Source, as_signal

# The models that come with the package, by name.


class Model(Recognizer):
    """Sound classes to recognize. `train` and `load_model` make one.

    >>> model = mpeg7audio.load_model("model.xml")
    >>> model.labels
    ('bell', 'bird', 'rain')
    >>> model.classify("samples/bell.wav").label
    'bell'
    """

    def __init__(
        self, stored: ClassificationModel, source: str | None = None, inputs: Sequence[str] = ()
    ) -> None:
        """Raises ValueError if `stored` is not sound. `inputs` are the files it was trained on."""
        super().__init__(stored, source)
        self._inputs = inputs

    @property
    def held_out(self) -> tuple[int, int] | None:
        """How many clips a trial model got right in training, and how many it was tried on.

        It had not seen them. This is None if no clip could be spared, or the model does not say.
        """
        counts = [self.stored.settings.get(name, "") for name in ("heldOutRight", "heldOutClips")]
        return (int(counts[0]), int(counts[1])) if all(map(str.isdecimal, counts)) else None

    def write(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model as schema-validated XML, which is all that `load_model` needs.

        It replaces an earlier model. Any other file needs `force`, and a recording is refused.
        """
        from mpeg7audio.verbs.write import write

        document = Description(models=(self.stored,)).result_of("train")
        write(document, path, self._inputs, [self.source] if self.source else [], force=force)

    @takes(SAMPLE_RATE, THRESHOLD, JOBS)
    def classify(
        self,
        source: Source,
        sample_rate: float | None = None,
        *,
        threshold: float = THRESHOLD.default,
        jobs: int | None = None,
    ) -> Classification:
        """Rank the classes for a media file, a description, or an array of samples."""
        self.check_threshold(threshold)
        return self.recognize(self.describe(source, sample_rate, jobs=jobs), threshold)

    def describe(
        self, source: Source, sample_rate: float | None = None, *, jobs: int | None = None
    ) -> Description:
        """A description as it is, or audio described as this model needs."""
        return as_signal(source, self.requirements(), sample_rate, jobs)

    def to_hmmlearn(self) -> dict[str, Any]:
        """Each class as a `hmmlearn.hmm.GaussianHMM`, by its label.

        Its `decode` of that class's `observations` gives the score that `classify` gives, less what
        the best recipe's model of whole clips adds.

        >>> model = mpeg7audio.load_model("model.xml")
        >>> frames = model.observations("samples/bell.wav")["bell"]
        >>> score, states = model.to_hmmlearn()["bell"].decode(frames)
        >>> abs(score - model.classify("samples/bell.wav").scores["bell"]) < 1e-3
        True
        """
        return dict(zip(self.labels, map(gaussian_hmm, self.stored.classes), strict=True))

    def observations(self, source: Source, sample_rate: float | None = None) -> dict[str, Array]:
        """What each class's states emit for a sound, as frames by dimensions, by label."""
        rows = self.rows(self.describe(source, sample_rate))
        found = (class_observations(each, self.features, rows) for each in self.stored.classes)
        return dict(zip(self.labels, found, strict=True))


def load_model(path: StrPath) -> Model:
    """Read the first classification model in a document, ours or another producer's.

    The text `speech-music` names the built-in model, unless a file has that name.

    >>> mpeg7audio.load_model("model.xml")
    <Model of 3 classes: bell, bird, rain>
    """
    name = with_built_in(parsers.path(path, "model"))
    if os.path.isdir(name) or is_media_name(name):
        raise InputError(name, "is not a model; give the XML file that `mpeg7audio train` wrote")
    models = read_only_models(name)
    if not models:
        raise InputError(name, "holds no sound model; `mpeg7audio train` makes one")
    try:
        with single_threaded_blas():
            return Model(models[0], name)
    except ValueError as error:
        raise InputError(name, f"cannot be scored with: {error}") from error


def as_model(model: Model | StrPath) -> Model:
    """A model as it is, or read from a document."""
    return model if isinstance(model, Model) else load_model(model)
