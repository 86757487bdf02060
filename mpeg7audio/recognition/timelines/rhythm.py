"""How fast each class flutters, which timelines of the standard recipe listen to as well.

Frames alone tell talk from music poorly once the speaker or the room changes. Their rhythm over a
second or so stays the same. So the header holds a small linear model of the modulation spectrum.
It plays no part in `classify`, whose scores are those of the standard's types.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.recognition.clips.clip_model import ClipModel
from mpeg7audio.recognition.clips.textures import modulations
from mpeg7audio.recognition.features.stated import (
    LARGEST,
    as_numbers,
    positive_number,
    required_numbers,
)

# Held-out sounds share the training's voices and rooms, which flatters the frames. So the rhythm
# counts this much more when both are equally reliable on those.
PREFERENCE = 3.0
# Few numbers tell the classes apart here, so their covariance is trusted less than the textures'.
SHRINKAGE = 2.0


@dataclass(frozen=True)
class Rhythm:
    """A timeline's evidence is this model's scores, plus a share of the frames' log likelihoods.

    The two are scaled so that the sum leads by as much as the frames would alone.
    """

    model: ClipModel
    frame_share: float

    @property
    def settings(self) -> dict[str, str]:
        """What a model's header holds."""
        weights = enumerate(self.model.weights, 1)
        return {
            "frameShare": f"{self.frame_share:.4g}",
            "rhythmScale": as_numbers(self.model.standard),
            **{f"rhythm-{number}": as_numbers(row) for number, row in weights},
        }

    @classmethod
    def stored(cls, model: ClassificationModel) -> Self | None:
        """None if the model has none. Raises ValueError."""
        share, basis = positive_number(model.settings, "frameShare"), model.classes[0].basis
        if share is None or basis is None:
            return None
        size = len(modulations(np.ones((1, len(basis.values) - 1)))[0])
        standard = required_numbers(model.settings, "rhythmScale", 2 * size).reshape(2, size)
        if standard[1].min() < 1 / LARGEST:
            raise ValueError("its rhythmScale has a deviation that is not positive")
        names = (f"rhythm-{number + 1}" for number in range(len(model.classes)))
        weights = np.array([required_numbers(model.settings, name, size + 1) for name in names])
        return cls(ClipModel(modulations, standard, weights), share)
