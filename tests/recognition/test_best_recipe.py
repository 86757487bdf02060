import csv
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from sklearn.covariance import ShrunkCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import mpeg7audio
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.recognition.clips.clip_model import discriminants, fusion_weight
from mpeg7audio.recognition.clips.textures import MODULATIONS, Textures
from tests.recordings import noise, tone

TEXTURES = Textures.drawn(25, np.random.default_rng(0))


@pytest.fixture(scope="module")
def best(clips):
    return mpeg7audio.train({label: own[:4] for label, own in clips.items()}, recipe="best")


def fluttering(rate, seed):
    """Noise whose level swings at about `rate` Hz. Its single frames are alike at every rate."""
    random = np.random.default_rng(seed)
    phase = (
        2 * np.pi * (rate * random.uniform(0.95, 1.05) * np.arange(12000) / 8000 + random.random())
    )
    return noise(1.5, 8000, seed) * (1 + 0.5 * np.sin(phase)) * random.uniform(0.2, 2)


def test_it_hears_rhythm_that_frames_alone_do_not_show():
    data = {str(rate): [fluttering(rate, 100 * rate + n) for n in range(16)] for rate in (2, 3, 5)}
    standard, best = (
        mpeg7audio.evaluate(data, sample_rate=8000, folds=2, recipe=recipe, jobs=1).accuracy
        for recipe in ("standard", "best")
    )
    assert best > 0.95
    assert standard < 0.8


@given(st.integers(1, 1500), st.floats(-8, 8), st.integers(0, 300), st.integers(0, 300))
def test_textures_ignore_level_and_the_silence_around_a_sound(frames, gain, before, after):
    power = np.random.default_rng(frames).exponential(size=(frames, 25)) ** 3
    changed = np.pad(power * 10**gain, ((before, after), (0, 0)))
    for ours, theirs in zip(TEXTURES(power), TEXTURES(changed), strict=True):
        assert np.allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("size", [5, 200])
def test_the_discriminants_are_those_of_shrunk_linear_discriminant_analysis(size):
    random = np.random.default_rng(0)
    classes = np.arange(60) % 3
    points = random.normal(size=(60, size)) + random.normal(size=(3, size))[classes]
    # C + I mean(C) / 2 is 1.5 times (2 C + I mean(C)) / 3.
    peer = LinearDiscriminantAnalysis(
        "lsqr", covariance_estimator=ShrunkCovariance(shrinkage=1 / 3)
    )
    weights = discriminants(points, classes, 0)
    assert np.allclose(1.5 * weights[:, :-1], peer.fit(points, classes).coef_)
    assert np.allclose(1.5 * weights[:, -1], peer.intercept_ - np.log(1 / 3))


def test_fusion_trusts_the_model_that_is_right_on_unseen_clips():
    random, truth = np.random.default_rng(0), np.arange(200) % 4
    good = 3 * np.eye(4)[truth] + random.normal(size=(200, 4))
    useless = 1.5 * random.normal(size=(200, 4))
    assert fusion_weight(useless, good, truth) > 4
    assert fusion_weight(good, useless, truth) < 1 / 4


def test_a_default_description_scores_as_its_recording_does(best, samples, tmp_path):
    mpeg7audio.describe(samples / "bell.wav").write(tmp_path / "bell.xml")
    assert best.classify(tmp_path / "bell.xml").scores == best.classify(samples / "bell.wav").scores


def test_it_labels_a_scene_over_time(best, samples):
    files = [samples / "classes" / label / "6.wav" for label in ("rain", "bird", "bell")]
    sounds = [soundfile.read(file) for file in files]
    joined = np.concatenate([sound for sound, _ in sounds])
    parts = mpeg7audio.segment(best, joined, sounds[0][1]).segments
    assert [part.label for part in parts if part.label] == ["rain", "bird", "bell"]
    assert not any(part.label for part in mpeg7audio.segment(best, 0 * joined, 44100).segments)


def test_training_is_repeatable_with_any_number_of_threads(best, clips):
    data = {label: own[:4] for label, own in clips.items()}
    assert mpeg7audio.train(data, recipe="best", jobs=1).stored == best.stored


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "best"},
        {"recipe": "best", "resolution": 2, "hop": "25ms"},
        {"features": "nmfcc", "frequency_scale": "variability"},
        {"features": "nmf-patches", "refine": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("seconds", [0.01, 0.05, 1.2])
def test_one_clip_of_a_class_with_duplicates_and_silence_beside_it_is_enough(options, seconds):
    low, high = (tone(seconds, 6000, frequency) for frequency in (300, 2000))
    data = {"low": [low], "high": [high, high, 0 * high]}
    model = mpeg7audio.train(data, sample_rate=6000, jobs=1, **options)
    for label, (sound, *_) in data.items():
        result = model.classify(sound, 6000)
        assert result.label == label
        assert np.isfinite([result.confidence, *result.scores.values()]).all()


def test_a_single_class_trains():
    model = mpeg7audio.train({"hiss": [noise(0.3)]}, sample_rate=44100, recipe="best")
    assert model.classify(noise(0.3, seed=1), 44100).label == "hiss"


@pytest.mark.parametrize(
    ("settings", "parameters", "cause"),
    [
        ({"clipModel": "3"}, {}, "version 3; upgrade"),
        ({}, {"weights-3": None}, "no Parameter weights-3"),
        ({}, {"wideKernels": np.ones((3, 3))}, "wideKernels does not have the size"),
        ({}, {"localKernels": np.full((35, 32), 1e300)}, "impossible numbers"),
    ],
)
def test_a_newer_or_damaged_clip_model_is_refused(best, tmp_path, settings, parameters, cause):
    kept = {k: v for k, v in (best.stored.parameters | parameters).items() if v is not None}
    stored = replace(best.stored, settings=best.stored.settings | settings, parameters=kept)
    mpeg7audio.Description(models=(stored,)).write(tmp_path / "model.xml")
    with pytest.raises(InputError, match=cause):
        mpeg7audio.load_model(tmp_path / "model.xml")


def test_it_has_its_own_features(clips):
    with pytest.raises(UsageError, match="its own features"):
        mpeg7audio.train(clips, recipe="best", features="mfcc")


def test_it_learns_environmental_sounds_from_one_fold(shared):
    folder = shared / "datasets/esc10"
    with open(folder / "labels.csv", newline="") as table:
        rows = list(csv.DictReader(table))
    training, tested = ([row for row in rows if row["fold"] == fold] for fold in "12")
    files, labels = [folder / row["file"] for row in training], [row["label"] for row in training]
    model = mpeg7audio.train(files, labels, recipe="best")
    right = [model.classify(folder / row["file"]).label == row["label"] for row in tested]
    assert np.mean(right) >= 0.75


@pytest.mark.parametrize("band", [2, 4, 6])
def test_modulation_depth_is_that_of_the_swing_in_loudness(band):
    swing = 1 + 0.4 * np.cos(2 * np.pi * MODULATIONS[band] * np.arange(1000))
    power = np.outer(swing ** (1 / 0.3), np.ones(25))
    depth, together, _ = np.exp(TEXTURES(power)[0]).reshape(3, len(MODULATIONS), -1)
    # The positive frequency carries half of the swing. Loud frames count more in the mean level.
    assert depth[band] == pytest.approx(0.2 / (1 + 0.4**2 / 2), rel=0.03)
    assert (depth.argmax(axis=0) == band).all()
    assert together[band] == pytest.approx(1, abs=1e-3)


def test_the_statistics_that_stored_models_weigh_stay_the_same():
    """These sums were recorded with version 1 of the clip model. A change needs a new version."""
    power = np.exp(4 * np.sin(np.arange(90 * 9) ** 1.5 / 50)).reshape(90, 9)
    kernels = (np.cos(np.arange(2 * size) ** 2).reshape(size, 2) / 4 for size in (35, 63))
    found = [np.cos(np.arange(len(group))) @ group for group in Textures(*kernels)(power)]
    assert found == pytest.approx([-2.3611, -25.9141, -1.3137], abs=1e-3)
