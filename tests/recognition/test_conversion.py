import subprocess
import sys

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio.recognition.hmm.conversion import class_observations, gaussian_hmm


@pytest.mark.parametrize("options", [{}, {"recipe": "paper"}, {"features": "mfcc"}], ids=str)
def test_hmmlearn_gives_our_scores_and_path(samples, options):
    model = mpeg7audio.train(samples / "classes", states=3, refine=False, **options)
    sound = np.random.default_rng(0).normal(0, 0.1, 22050)
    sound[5000:9000] = 0
    query = model.describe(sound, 22050)
    ours, rows = model.decode(query), model.rows(query)
    theirs = [
        gaussian_hmm(each).decode(class_observations(each, model.features, rows))
        for each in model.stored.classes
    ]
    assert ours.frames < len(rows)
    assert [score for score, _ in theirs] == pytest.approx(ours.scores, rel=1e-8)
    path = model.annotate(query)["state_path"].values[rows.any(axis=1)]
    assert np.array_equal(theirs[ours.scores.argmax()][1] + 1, path)


def test_the_estimator_is_ready_to_use_and_shares_nothing_with_the_model(model):
    first = model.stored.classes[0]
    estimator = gaussian_hmm(first)
    assert estimator.covars_ @ first.precisions == pytest.approx(
        np.broadcast_to(np.eye(estimator.n_features), first.precisions.shape), abs=1e-6
    )
    assert estimator.sample(5, random_state=0)[0].shape == (5, first.means.shape[1])
    assert not np.shares_memory(estimator.means_, first.means)


def test_importing_the_conversion_loads_neither_scikit_learn_nor_scipy():
    code = "import sys, mpeg7audio.recognition.hmm.conversion; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "hmmlearn" in loaded
    assert not {"sklearn", "scipy"} & set(loaded)
