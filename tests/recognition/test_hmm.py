from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpeg7audio.recognition.timeline import best_turns

from mpeg7audio.description.sound_model import Observed, SoundModel
from mpeg7audio.recognition.hmm import markov as hmm
from mpeg7audio.recognition.hmm import scoring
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


def log_density(model, state, frame):
    offset, precision = frame - model.means[state], model.precisions[state]
    return (np.linalg.slogdet(precision / (2 * np.pi))[1] - offset @ precision @ offset) / 2


@pytest.mark.parametrize("name", ["dog_22050", "speech_22050"])
def test_paths_and_likelihoods_match_the_reference_software(shared, name):
    golden = np.load(shared / "reference/golden/soundmodel.npz")
    parts = (golden[key] for key in ("initial", "transitions", "mean", "covariance_inverse"))
    scorer = Scorer([SoundModel("dog", *parts, Observed("mfcc"))])
    ((score, path),) = scorer.decode(golden[f"{name}_features"])
    assert np.array_equal(path + 1, golden[f"{name}_path"])
    assert score == pytest.approx(golden[f"{name}_loglik"], rel=1e-9)


@given(st.integers(0, 10_000), st.floats(0.1, 3))
def test_the_timeline_pass_finds_the_best_of_all_paths(seed, cost):
    random = np.random.default_rng(seed)
    classes, frames = [random_class(random, 1), random_class(random, 2)], random.normal(size=(5, 3))
    states = [(0, 0), (1, 0), (1, 1)]
    densities = {(c, s): [log_density(classes[c], s, f) for f in frames] for c, s in states}

    def score(path):
        total = sum(densities[state][frame] for frame, state in enumerate(path))
        for before, (each, state) in zip([(None, None), *path], path, strict=False):
            move = np.log(classes[each].initial[state]) - cost
            if before[0] == each:
                move = max(move, np.log(classes[each].transitions[before[1], state]))
            total += move
        return total

    best = [each for each, _ in max(product(states, repeat=5), key=score)]
    expected = [(frame, each) for frame, each in enumerate(best) if best[:frame][-1:] != [each]]
    assert best_turns(Scorer(classes), iter([frames[:2], frames[2:]]), np.full(5, cost)) == expected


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
    free = hmm.Constraints(np.zeros((2, 2)), 0, covariance == "diag", 2)
    start, ours = (
        hmm.baum_welch(sequences, 3, free, left_right=left_right, iterations=count)
        for count in (0, 5)
    )
    peer = GaussianHMM(3, covariance, n_iter=5, tol=-np.inf, init_params="", covars_prior=0)
    peer.startprob_, peer.transmat_, peer.means_ = start[:3]
    covariances = np.linalg.inv(start.precisions)
    peer.covars_ = covariances if covariance == "full" else covariances.diagonal(0, 1, 2)
    peer.fit(np.concatenate(sequences), [60, 45, 80])
    assert np.allclose(ours.initial, peer.startprob_)
    assert np.allclose(ours.transitions, peer.transmat_)
    assert np.allclose(ours.means, peer.means_)
    assert np.allclose(np.linalg.inv(ours.precisions), peer.covars_)
