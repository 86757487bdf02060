"""A classification model at work: labels for queries, from the XML alone."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any
from urllib.parse import quote

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Annotation, Description
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.errors import InputError
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.calibration import softmax
from mpeg7audio.recognition.clips.clip_model import ClipModel
from mpeg7audio.recognition.features.base import UnscorableError, features_named, name_of, sounding
from mpeg7audio.recognition.hmm.scoring import Scorer
from mpeg7audio.recognition.recipes import FEATURES

SILENT = "holds only digital silence, so there is nothing to recognize"


@dataclass(frozen=True)
class Classification:
    """The best class for a query. The mappings are by label, with the best first."""

    label: str
    # The chance that the label is right, if the sound is of one of the model's classes. Like
    # `probabilities`, it is None for another producer's model, which has no calibration.
    confidence: float | None
    # Viterbi log likelihoods of the frames that are not digital silence, plus the scores of the
    # clip model if there is one.
    scores: Mapping[str, float]
    probabilities: Mapping[str, float] | None = field(repr=False)
    file: str | None = None


@dataclass(frozen=True)
class Decoding:
    """A query under every class: its scores, and the best path through the best class's states."""

    scores: Array
    path: Array
    # Which of the query's frames are not digital silence. The path has a state for each of them.
    sounding: Array

    @property
    def evidence(self) -> Array:
        """Scores per frame, which confidence is calibrated on."""
        return self.scores / len(self.path)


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
        self.calibration = _positive(stored, "calibration")
        # The median length of the training clips, in seconds.
        self.typical_duration = _positive(stored, "typicalDuration")

    def __repr__(self) -> str:
        return f"<Model of {len(self.labels)} classes: {', '.join(self.labels)}>"

    def recognize(self, description: Description) -> Classification:
        """Rank the classes for a description. Raises InputError."""
        return replace(self.ranking(self.decode(description)), file=description.source)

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
            if not rows.any():
                raise InputError(name_of(description), SILENT)
            return self.decode_rows(rows)

    def decode_rows(self, rows: Array) -> Decoding:
        """Score rows of features, of which at least one is not silent."""
        heard = sounding(rows)
        scores: list[float] = []
        extra = heard.sum() * self.clip_model.scores(rows) if self.clip_model else repeat(0.0)
        paths = self.scorer.decode(self.features.observe(rows[heard]))
        for (score, path), more in zip(paths, extra, strict=False):
            if not scores or score + more > max(scores):
                best = path
            scores.append(score + more)
        return Decoding(np.array(scores), best, heard)

    def ranking(self, decoding: Decoding) -> Classification:
        """The classes in order, with their scores and calibrated probabilities."""
        order = np.argsort(-decoding.scores, kind="stable")
        labels = [self.labels[each] for each in order]
        scores = dict(zip(labels, decoding.scores[order].tolist(), strict=True))
        if self.calibration is None:
            return Classification(labels[0], None, scores, None)
        chances = softmax(self.calibration * decoding.evidence)[order].tolist()
        return Classification(
            labels[0], chances[0], scores, dict(zip(labels, chances, strict=True))
        )

    def annotate(self, description: Description) -> Description:
        """The description with its class, and its state path and histogram under that class."""
        if not self.rows(description).any():
            return replace(description, notes=(*description.notes, f"the recording {SILENT}"))
        decoding = self.decode(description)
        result = self.ranking(decoding)
        number = self.labels.index(result.label)
        model = self.stored.classes[number]
        reference = {"SoundModelRef": self._reference(model.id)}
        # A silent frame repeats the state before it, or else the first one, with no weight.
        path = decoding.path[np.maximum(np.cumsum(decoding.sounding) - 1, 0)] + 1
        fields = {"raw": path.astype(np.float32)}
        if not decoding.sounding.all():
            fields["weight"] = decoding.sounding.astype(np.float32)
        shares = np.bincount(decoding.path, minlength=model.states) / len(decoding.path)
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
        return digest.hexdigest()[:16]


def _positive(stored: ClassificationModel, name: str) -> float | None:
    text = stored.settings.get(name)
    if text is not None and not 0 < float(text) < np.inf:
        raise ValueError(f"its {name} is {text}, which is not a positive number")
    return None if text is None else float(text)


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Another producer may give every class the same label."""
    seen: Counter[str] = Counter()
    names = []
    for label in labels:
        seen[label] += 1
        names.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return tuple(names)
