"""A classification model at work: labels for queries, from the XML alone."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.arrays import rows as rows_of
from mpeg7audio.description.description import Annotation, Description
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.errors import InputError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.calibration import softmax
from mpeg7audio.recognition.clips.clip_model import ClipModel
from mpeg7audio.recognition.confidence.chances import Confidence, Heard
from mpeg7audio.recognition.confidence.profiles import profile
from mpeg7audio.recognition.features.base import (
    UnscorableError,
    features_named,
    heard_rows,
    name_of,
    sounding,
)
from mpeg7audio.recognition.features.stated import positive_number
from mpeg7audio.recognition.hmm.scoring import Scorer
from mpeg7audio.recognition.pieces import PIECE_SECONDS
from mpeg7audio.recognition.recipes import FEATURES
from mpeg7audio.recognition.timelines.pace import Pace
from mpeg7audio.recognition.timelines.rhythm import Rhythm

# In place of a label whose confidence is under the threshold.
UNKNOWN = "unknown"
# A longer sound is scored so many frames at a time.
BLOCK_FRAMES = 1 << 13
# Its profile is that of at most so many pieces of it.
MOST_PROFILED = 16

SILENT = "holds only digital silence, so there is nothing to recognize"


@dataclass(frozen=True)
class Classification:
    """The best class for a query. The mappings are by label, with the best first."""

    # `unknown` if a threshold was given, and the confidence is under it.
    label: str
    # The chance that the best class is right, when the sound may be of none. Like `probabilities`,
    # it is None for another producer's model, which has no calibration.
    confidence: float | None
    # Viterbi log likelihoods of the frames that are not digital silence, plus the scores of the
    # clip model if there is one.
    scores: Mapping[str, float]
    # Each class's chance, supposing that the sound is of one of them.
    probabilities: Mapping[str, float] | None = field(repr=False)
    file: str | None = None


@dataclass(frozen=True)
class Decoding:
    """A query under every class."""

    # All told, and of the hidden Markov models alone.
    scores: Array
    fits: Array
    # The number of frames that are not digital silence.
    frames: int
    # From each class's profile, if the model has those.
    distances: Array | None

    @property
    def evidence(self) -> Array:
        """Scores per frame, which confidence is calibrated on."""
        return self.scores / self.frames


class Recognizer:
    """Scores descriptions under the classes of a stored model."""

    def __init__(self, stored: ClassificationModel, source: str | None = None) -> None:
        """Raises ValueError if `stored` is not sound. `source` is the document that holds it."""
        self.stored, self.source = stored, source
        if len({(each.observed.kind, each.observed.hop) for each in stored.classes}) > 1:
            raise ValueError("its classes observe different descriptors or hops")
        if len({str(each.basis and each.basis.attributes) for each in stored.classes}) > 1:
            raise ValueError("its classes have different bands")
        self.scorer = Scorer(stored.classes)
        kind = stored.classes[0].observed.kind
        name = stored.settings.get("features", "asp" if kind == "projection" else kind)
        if name not in FEATURES:
            raise ValueError(f"it observes {name}, not one of {', '.join(FEATURES)}")
        self.features = features_named(name).stored(stored)
        self.clip_model = ClipModel.stored(stored)
        self.labels = _distinct(each.label for each in stored.classes)
        self.calibration = positive_number(stored.settings, "calibration")
        self.confidence = Confidence.stored(stored.settings, len(self.labels))
        self.rhythm = Rhythm.stored(stored)
        self.pace = Pace.stored(stored.settings, len(self.labels))

    def __repr__(self) -> str:
        return f"<Model of {len(self.labels)} classes: {', '.join(self.labels)}>"

    def recognize(self, description: Description, threshold: float = 0.0) -> Classification:
        """Rank the classes for a description. Raises InputError."""
        result = self.ranking(self.decode(description))
        label = UNKNOWN if (result.confidence or 0) < threshold else result.label
        return replace(result, label=label, file=description.source)

    def check_threshold(self, threshold: float) -> None:
        """Raises InputError if there is a threshold, but no confidence to compare with it."""
        if threshold and self.calibration is None:
            cause = "has no calibration, so it gives no confidence for a threshold"
            raise InputError(self.source or "the model", cause)

    def requirements(self) -> Mapping[str, Any]:
        """The options of `describe` that give a description which this model can score."""
        return self.features.requirements()

    def rows(self, description: Description) -> Array:
        """A description's features, with digital silence as zeros. Raises InputError."""
        try:
            return self.features.rows(description)
        except UnscorableError as error:
            advice = f"the model needs a description made by `{self.features.command()}`"
            raise UnscorableError(error.path, f"{error.cause}; {advice}") from error

    def decode(self, description: Description) -> Decoding:
        """Score a description under every class. Raises InputError."""
        with single_threaded_blas():
            rows = self.rows(description)
            if not sounding(rows).any():
                raise InputError(name_of(description), SILENT)
            return self.decode_rows(rows)

    def decode_rows(self, rows: Array) -> Decoding:
        """Score rows of features, of which at least one is not silent."""
        heard = sounding(rows)
        frames = int(heard.sum())
        fits = self.scorer.scores(self._observations(rows))
        scores = fits + frames * self.clip_model.scores(rows) if self.clip_model else fits
        return Decoding(scores, fits, frames, self.distances(rows, heard))

    def _observations(self, rows: Array) -> Iterator[Array]:
        for first in range(0, len(rows), BLOCK_FRAMES):
            if len(own := heard_rows(rows_of(rows, first, first + BLOCK_FRAMES))):
                yield self.features.observe(own)

    def distances(self, rows: Array, heard: Array) -> Array | None:
        """How far the heard rows lie from each class's profile, in pieces as long as training's."""
        if self.confidence is None:
            return None
        count = max(round(len(rows) * self.features.hop / PIECE_SECONDS), 1)
        bounds = pairwise(len(rows) * number // count for number in range(count + 1))
        pieces = [(first, stop) for first, stop in bounds if heard[first:stop].any()]
        found, weights = [], []
        for first, stop in pieces[:: -(-len(pieces) // MOST_PROFILED)]:
            levels = self.features.logarithmic(rows_of(rows, first, stop)[heard[first:stop]])
            found.append(self.confidence.profiles.distances(profile(levels)))
            weights.append(len(levels))
        mean: Array = np.average(found, axis=0, weights=weights)
        return mean

    def chance(self, decoding: Decoding, label: int) -> float | None:
        """That the sound is of this class. Without profiles, supposing that it is of some class."""
        if self.calibration is None:
            return None
        among_classes = float(softmax(self.calibration * decoding.evidence)[label])
        if self.confidence is None or decoding.distances is None:
            return among_classes
        heard = Heard(decoding.evidence, decoding.fits / decoding.frames, decoding.distances)
        return min(self.confidence.chance(heard, label), among_classes)

    def ranking(self, decoding: Decoding) -> Classification:
        """The classes in order, with their scores and calibrated probabilities."""
        order = np.argsort(-decoding.scores, kind="stable")
        labels = [self.labels[each] for each in order]
        scores = dict(zip(labels, decoding.scores[order].tolist(), strict=True))
        if self.calibration is None:
            return Classification(labels[0], None, scores, None)
        chances = softmax(self.calibration * decoding.evidence)[order].tolist()
        probabilities = dict(zip(labels, chances, strict=True))
        return Classification(
            labels[0], self.chance(decoding, int(order[0])), scores, probabilities
        )

    def annotate(self, description: Description) -> Description:
        """The description with its class, and its state path and histogram under that class."""
        rows = self.rows(description)
        heard = sounding(rows)
        if not heard.any():
            return replace(description, notes=(*description.notes, f"the recording {SILENT}"))
        with single_threaded_blas():
            result = self.ranking(self.decode_rows(rows))
            number = self.labels.index(result.label)
            visited = self.scorer.path(number, self._observations(rows))
        model = self.stored.classes[number]
        reference = {"SoundModelRef": self._reference(model.id)}
        # A silent frame repeats the state before it, or else the first one, with no weight.
        path = visited[np.maximum(np.cumsum(heard) - 1, 0)] + 1
        fields = {"raw": path.astype(np.float32)}
        if not heard.all():
            fields["weight"] = heard.astype(np.float32)
        shares = np.bincount(visited, minlength=model.states) / len(visited)
        names = model.state_ids or [None] * model.states
        states = [self._reference(name or f"state-{n}") for n, name in enumerate(names, 1)]
        found = (
            Series("state_path", fields, self.features.hop, reference, start=description.start),
            Series(
                "state_histogram",
                {"raw": shares.astype(np.float32)},
                None,
                {"StateRef": " ".join(states), **reference},
            ),
        )
        label = Annotation(result.label, keyword=True, confidence=result.confidence)
        others = description.annotations
        if "modelDigest" in description.settings:
            # The label that another model put first gives way, as its path and histogram do.
            others = others[1:]
        return replace(
            description,
            descriptors={**description.descriptors, **{series.name: series for series in found}},
            annotations=(label, *others),
            settings={**description.settings, "modelDigest": self.digest},
            model_source=self.source,
        )

    def _reference(self, fragment: str | None) -> str:
        name = self.source and quote(os.fsencode(os.path.basename(self.source)))
        document = name or f"urn:x-mpeg7audio:model:{self.digest}"
        return f"{document}#{quote(fragment)}" if fragment else document

    @cached_property
    def digest(self) -> str:
        """Changes whenever the model would give different answers."""
        digest = hashlib.sha256(ascii((self.labels, self.calibration, self.features.hop)).encode())
        for each in self.stored.classes:
            basis = each.basis and each.basis.values
            for values in (each.initial, each.transitions, each.means, each.precisions, basis):
                digest.update(b"" if values is None else np.asarray(values).tobytes())
        for values in self.stored.parameters.values():
            digest.update(values.tobytes())
        if self.confidence:
            digest.update(ascii(sorted(self.stored.settings.items())).encode())
        return digest.hexdigest()[:16]


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Another producer may give every class the same label."""
    seen: Counter[str] = Counter()
    names = []
    for label in labels:
        seen[label] += 1
        names.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return tuple(names)
