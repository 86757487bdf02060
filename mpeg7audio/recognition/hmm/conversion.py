"""One class of a model as an estimator of hmmlearn, and the observations that it scores."""

from typing import Any

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.sound_model import SoundModel
from mpeg7audio.recognition.features.base import Features, sounding
from mpeg7audio.recognition.hmm.gaussians import symmetric
from mpeg7audio.recognition.hmm.scoring import class_transform
from mpeg7audio.recognition.hmm.soundness import usable_hmm


def gaussian_hmm(model: SoundModel) -> Any:
    """A `hmmlearn.hmm.GaussianHMM` with the class's numbers. Raises ValueError if it is unsound.

    Its `decode` of `class_observations` gives our Viterbi score and path, without the score that a
    clip model adds. Its `fit` carries on from these numbers.
    """
    # This imports scikit-learn, which takes several times as long as classifying a clip.
    from hmmlearn.hmm import GaussianHMM

    hmm = usable_hmm(model)
    estimator = GaussianHMM(model.states, covariance_type="full", init_params="")
    estimator.n_features = hmm.means.shape[1]
    estimator.startprob_ = hmm.initial
    estimator.transmat_ = hmm.transitions
    estimator.means_ = hmm.means.copy()
    estimator.covars_ = symmetric(np.linalg.inv(hmm.precisions))
    return estimator


def class_observations(model: SoundModel, features: Features, rows: Array) -> Array:
    """What the class's states emit, frames by dimensions. Rows of digital silence are left out."""
    shared = features.observe(rows[sounding(rows)])
    return shared @ class_transform(model.basis, shared.shape[1])
