from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio.description.sound_model import Observed, SoundModel
from mpeg7audio.recognition.hmm import layouts, scoring
from mpeg7audio.recognition.hmm import markov as hmm
from mpeg7audio.recognition.hmm.gaussians import from_whiteners, whiteners
from mpeg7audio.recognition.hmm.scoring import Scorer


def random_class(random, states, size=3):
    factors = random.normal(size=(states, size, size))
    return SoundModel(
        "class",
        random.dirichlet(np.ones(states)),
        random.dirichlet(np.ones(states), states),
        random.normal(size=(states, size)),
        factors @ factors.mT + np.eye(size),
        Observed("mfcc"),
    )


@pytest.mark.parametrize("name", ["dog_22050", "speech_22050"])
def test_paths_and_likelihoods_match_the_reference_software(shared, name):
    golden = np.load(shared / "reference/golden/soundmodel.npz")
    parts = (golden[key] for key in ("initial", "transitions", "mean", "covariance_inverse"))
    scorer = Scorer([SoundModel("dog", *parts, Observed("mfcc"))])
    ((score, path),) = scorer.decode(golden[f"{name}_features"])
    assert np.array_equal(path + 1, golden[f"{name}_path"])
    assert score == pytest.approx(golden[f"{name}_loglik"], rel=1e-9)


@given(st.integers(0, 10_000), st.integers(1, 39))
def test_scores_carried_from_block_to_block_are_those_of_the_whole(seed, cut):
    random = np.random.default_rng(seed)
    chain = replace(random_class(random, 3), transitions=np.triu(np.ones((3, 3))) / [[3], [2], [1]])
    scorer = Scorer([random_class(random, 2), chain, random_class(random, 5)])
    frames = random.normal(size=(40, 3))
    assert scorer.scores([frames[:cut], frames[cut:]]) == pytest.approx(scorer.scores([frames]))


def test_scoring_a_few_classes_at_a_time_changes_nothing(monkeypatch):
    random = np.random.default_rng(0)
    scorer = Scorer([random_class(random, states) for states in (2, 5, 3, 4, 1)])
    frames = random.normal(size=(40, 3))
    together = [score for score, _ in scorer.decode(frames)]
    monkeypatch.setattr(scoring, "MAX_DENSITIES", 250)
    assert [score for score, _ in scorer.decode(frames)] == pytest.approx(together)


@given(st.integers(0, 10_000))
def test_whiteners_keep_means_and_precisions(seed):
    model = random_class(np.random.default_rng(seed), 3)
    means, precisions = from_whiteners(whiteners(model.means, model.precisions))
    assert np.allclose(means, model.means)
    assert np.allclose(precisions, model.precisions)


@pytest.mark.parametrize("covariance", ["full", "diag"])
@pytest.mark.parametrize("left_right", [False, True])
def test_baum_welch_without_priors_agrees_with_hmmlearns_estimator(
    monkeypatch, covariance, left_right
):
    from hmmlearn.hmm import GaussianHMM

    for prior in ("TRANSITION_PRIOR", "INITIAL_PRIOR", "STATE_PRIOR"):
        monkeypatch.setattr(hmm, prior, 1e-12)
    random = np.random.default_rng(1)
    sequences = [random.normal(size=(n, 2)) + np.linspace(0, 4, n)[:, None] for n in (60, 45, 80)]
    free = hmm.Constraints(np.zeros((2, 2)), 0, covariance == "diag", 2, (np.zeros(2), np.eye(2)))
    layout = (layouts.left_right if left_right else layouts.ergodic)(sequences, 3)
    start, ours = (hmm.baum_welch(sequences, layout, free, count) for count in (0, 5))
    peer = GaussianHMM(3, covariance, n_iter=5, tol=-np.inf, init_params="", covars_prior=0)
    peer.startprob_, peer.transmat_, peer.means_ = start[:3]
    covariances = np.linalg.inv(start.precisions)
    peer.covars_ = covariances if covariance == "full" else covariances.diagonal(0, 1, 2)
    peer.fit(np.concatenate(sequences), [60, 45, 80])
    assert np.allclose(ours.initial, peer.startprob_)
    assert np.allclose(ours.transitions, peer.transmat_)
    assert np.allclose(ours.means, peer.means_)
    assert np.allclose(np.linalg.inv(ours.precisions), peer.covars_)
