import numpy as np
import pytest
from lxml import etree

import mpeg7audio
from mpeg7audio import InputError, UsageError
from mpeg7audio.recognition.calibration import fit_factor, softmax
from tests.recordings import noise, tone

RATE = 16000
QUICK = {"states": 3, "iterations": 1}


def few(clips, count=2):
    return {label: own[:count] for label, own in clips.items()}


def test_default_models_are_standard_and_have_no_findings(model_path, assert_official):
    assert_official(model_path)
    assert b"extension" not in model_path.read_bytes()
    assert not mpeg7audio.validate(model_path).findings


def test_a_scorer_that_knows_only_the_standard_gets_our_scores(model, model_path, unseen):
    def matrices(element, name):
        for matrix in element.iter(f"{{*}}{name}"):
            (dim,) = matrix.attrib.values()
            yield np.array(matrix.text.split(), float).reshape([int(n) for n in dim.split()])

    def score(element, envelope):
        levels = 10 * np.log10(envelope.astype(float))
        norms = np.linalg.norm(levels, axis=1, keepdims=True)
        frames = np.hstack([norms, levels / norms @ next(matrices(element, "Raw"))])
        states = zip(matrices(element, "Mean"), matrices(element, "CovarianceInverse"), strict=True)
        densities = np.transpose(
            [
                np.linalg.slogdet(p / (2 * np.pi))[1] - ((frames - m) @ p * (frames - m)).sum(1)
                for m, p in states
            ]
        )
        best = np.log(next(matrices(element, "Initial")))[0] + densities[0] / 2
        moves = np.log(next(matrices(element, "Transitions")))
        for density in densities[1:]:
            best = (best[:, None] + moves).max(axis=0) + density / 2
        return best.max()

    for label, clip in unseen:
        expected = {
            each.findtext("{*}SoundClassLabel/{*}Name"): score(each, clip["envelope"].values)
            for each in etree.parse(model_path).iter("{*}SoundModel")
        }
        result = model.classify(clip)
        assert list(result.scores) == sorted(expected, key=expected.get, reverse=True)
        assert result.scores == pytest.approx(expected, rel=1e-6)
        assert result.label == label


def test_training_is_repeatable_from_audio_or_descriptions_with_any_jobs(samples, clips, tmp_path):
    files = {label: [clip.source for clip in own] for label, own in few(clips).items()}
    for name, data, options in [
        ("audio", files, {"jobs": 2}),
        ("descriptions", few(clips), {"jobs": 1}),
    ]:
        mpeg7audio.train(data, **QUICK, **options).write(tmp_path / f"{name}.xml")
    assert (tmp_path / "audio.xml").read_bytes() == (tmp_path / "descriptions.xml").read_bytes()
    reseeded = mpeg7audio.train(few(clips), seed=1, **QUICK)
    assert reseeded.stored.classes != mpeg7audio.load_model(tmp_path / "audio.xml").stored.classes


@pytest.mark.parametrize(
    "options",
    [
        {"basis": "pca", "dimensions": 5},
        {"basis": "ica", "dimensions": 4, "covariance": "diag"},
        {"basis": "nmf", "dimensions": 4, "topology": "left-right"},
        {"features": "mfcc"},
        {"features": "mfcc", "recipe": "paper"},
        {"recipe": "paper", "basis": "svd", "dimensions": 23},
        {"resolution": "1/2", "hop": "20ms", "hi_edge": 4000, "states": 1},
    ],
    ids=str,
)
def test_every_kind_of_model_recognizes_and_survives_xml(clips, options, tmp_path, assert_official):
    files = {label: [clip.source for clip in own[:3]] for label, own in clips.items()}
    model = mpeg7audio.train(files, jobs=1, **{**QUICK, **options})
    path = tmp_path / "model.xml"
    model.write(path)
    assert_official(path, extended="features" in options)
    assert not mpeg7audio.validate(path).findings
    loaded = mpeg7audio.load_model(path)
    assert loaded.stored == model.stored
    for label in ("bird", "rain"):
        query = clips[label][5].source
        mpeg7audio.describe(query, model=loaded).write(tmp_path / "query.xml")
        assert model.classify(query).label == label
        assert loaded.classify(tmp_path / "query.xml").scores == model.classify(query).scores


@pytest.mark.parametrize("basis", ["svd", "ica", "nmf"])
def test_bases_are_completed_and_their_trailing_dimensions_tied(clips, basis):
    model = mpeg7audio.train(few(clips), basis=basis, dimensions=4, **QUICK)
    for each in model.stored.classes:
        assert abs(np.linalg.det(each.basis.values.astype(float))) == pytest.approx(1, abs=1e-3)
        assert np.allclose(each.means[:, 5:], each.means[0, 5:])
        assert np.allclose(each.precisions[:, 5:], each.precisions[0, 5:])
        assert not np.allclose(each.means[:, :5], each.means[0, :5])


def test_the_paper_recipe_is_truncated_sphered_diagonal_and_left_right(clips):
    files = [clip.source for clip in clips["rain"]]
    model = mpeg7audio.train({"rain": files}, recipe="paper", jobs=1)
    (rain,) = model.stored.classes
    assert (rain.states, float(rain.observed.hop)) == (7, 0.015)
    assert rain.basis.values.shape == (30, 13)
    assert rain.initial.tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert np.array_equal(rain.transitions > 0, np.eye(7) + np.eye(7, k=1))
    assert np.array_equal(rain.precisions != 0, np.tile(np.eye(14), (7, 1, 1)))
    rows = np.concatenate([model.rows(model.describe(file)) for file in files])
    levels = 10 * np.log10(rows.astype(float))
    projected = levels / np.linalg.norm(levels, axis=1, keepdims=True) @ rain.basis.values
    assert np.allclose(np.cov(projected.T, bias=True), np.eye(13), atol=1e-2)


def test_refinement_widens_the_margins_of_similar_classes():
    def hiss(seed, tilt):
        white = noise(0.5, RATE, seed)
        return white[1:] + tilt * white[:-1]

    data = {
        label: [hiss(seed, tilt) for seed in range(4)] for label, tilt in [("a", 0), ("b", 0.2)]
    }

    def margin(refine):
        model = mpeg7audio.train(data, sample_rate=RATE, refine=refine, **QUICK)
        a, b = (model.classify(hiss(9, tilt), RATE).scores for tilt in (0, 0.2))
        return a["a"] - a["b"] + b["b"] - b["a"]

    assert margin(True) > 1.5 * margin(False) > 0


DEGENERATE = {
    "one clip": [noise(0.5, RATE)],
    "three frames": [noise(0.05, RATE, seed) for seed in range(2)],
    "under one frame": [noise(0.01, RATE)],
    "pure tones": [tone(0.5, RATE, 1000), tone(0.5, RATE, 1000, 0.25)],
    "a constant": [np.full(4000, 0.5)],
    "duplicates": [noise(0.3, RATE)] * 3,
    "a silent clip": [noise(0.3, RATE), np.zeros(4000)],
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "options",
    [{}, {"basis": "ica"}, {"basis": "nmf"}, {"features": "mfcc"}, {"recipe": "paper"}],
    ids=str,
)
def test_degenerate_classes_give_a_sound_model(options, tmp_path):
    mpeg7audio.train(DEGENERATE, sample_rate=RATE, **options).write(tmp_path / "model.xml")
    model = mpeg7audio.load_model(tmp_path / "model.xml")
    for each in model.stored.classes:
        assert np.isfinite(np.linalg.cholesky(each.precisions)).all()
        assert np.allclose(each.transitions.sum(axis=1), 1)
    for own in DEGENERATE.values():
        result = model.classify(own[0], RATE)
        assert np.isfinite(list(result.scores.values())).all()
        assert 0 < result.confidence <= 1
    assert model.classify(tone(0.7, RATE, 1000), RATE).label == "pure tones"
    assert "digital silence" in model.stored.notes[0]


def test_a_class_of_nothing_but_silence_is_refused():
    with pytest.raises(InputError, match="only digital silence, as does every clip of 'hush'"):
        mpeg7audio.train({"hiss": [noise(0.2)], "hush": [np.zeros(9000)]}, sample_rate=44100)


def test_labels_in_any_script_survive_xml(tmp_path):
    labels = ["犬の声", "собака", "كلب", "🐕 <b>&amp;\"'", "=SUM(A1)", "two  words", "café"]
    sounds = [tone(0.1, RATE, 300 * (number + 1)) for number in range(len(labels))]
    mpeg7audio.train(sounds, labels, sample_rate=RATE, **QUICK).write(tmp_path / "model.xml")
    model = mpeg7audio.load_model(tmp_path / "model.xml")
    assert [model.classify(sound, RATE).label for sound in sounds] == labels


@pytest.mark.parametrize("features", ["asp", "mfcc"])
def test_mixed_sample_rates_train_together_without_telling_classes_apart(tmp_path, features):
    from tests.recordings import write_wave

    def sound(pitch, rate, seed):
        hiss = noise(0.5, rate, seed) * np.sqrt(rate) / 2000
        return write_wave(tmp_path / f"{pitch}-{rate}.wav", tone(0.5, rate, pitch) + hiss, rate)

    data = {
        "low": [sound(500, 44100, 0), sound(520, 48000, 1)],
        "high": [sound(1500, 11025, 2), sound(1540, 11025, 3)],
    }
    model = mpeg7audio.train(data, features=features, jobs=1, **QUICK)
    assert "up to 5512.5 Hz" in model.stored.notes[0]
    assert model.classify(sound(510, 11025, 4)).label == "low"
    assert mpeg7audio.describe(sound(1520, 96000, 5), model=model).label == "high"


def test_an_unreadable_clip_stops_training_and_is_named(clips, tmp_path):
    (tmp_path / "broken.wav").write_bytes(b"RIFF")
    with pytest.raises(InputError, match=r"broken\.wav"):
        mpeg7audio.train({"bell": [clips["bell"][0].source, tmp_path / "broken.wav"]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "fancy"}, "recipe must be one of standard"),
        ({"states": 0}, "states must be between"),
        ({"hi_edge": 5000}, "not a band edge"),
    ],
)
def test_illegal_options_are_refused_before_any_audio_is_read(options, message):
    with pytest.raises(UsageError, match=message):
        mpeg7audio.train("missing", **options)


def test_calibration_recovers_the_factor_that_made_the_labels():
    random = np.random.default_rng(0)
    scores = random.normal(0, 8, (4000, 4))
    truth = np.array([random.choice(4, p=chances) for chances in softmax(0.25 * scores)])
    assert fit_factor(scores, truth) == pytest.approx(0.25, rel=0.15)


def test_a_class_with_few_clips_gains_an_allowance_that_any_reader_applies(clips, monkeypatch):
    data = {**clips, "bird": clips["bird"][:3]}
    query = clips["bird"][5]
    fair = mpeg7audio.train(data, **QUICK)
    monkeypatch.setattr("mpeg7audio.recognition.fairness.SHARE_TIMES_SOUNDS", 0)
    before, after = mpeg7audio.train(data, **QUICK).classify(query), fair.classify(query)
    assert after.scores["rain"] == before.scores["rain"]
    assert after.scores["bird"] > before.scores["bird"] + 0.1 * len(query["envelope"].values)
    score, _ = fair.to_hmmlearn()["bird"].decode(fair.observations(query)["bird"])
    assert score == pytest.approx(after.scores["bird"])


def test_validation_picks_a_chain_only_where_order_tells_the_classes_apart(model):
    def word(pitches, seed):
        parts = [tone(0.1, RATE, pitch, 0.3) for pitch in pitches]
        return np.concatenate(parts) + noise(0.1 * len(pitches), RATE, seed) / 20

    # Each pair of neighbours occurs in both, so no ergodic model of single tones can tell them.
    orders = {"a": (400, 900, 400, 2000, 400), "b": (400, 2000, 400, 900, 400)}
    data = {label: [word(order, seed) for seed in range(18)] for label, order in orders.items()}
    chain = mpeg7audio.train(data, sample_rate=RATE, refine=False, states=5, jobs=1)
    assert (chain.stored.settings["topology"], chain.held_out) == ("left-right", (12, 12))
    assert model.stored.settings["topology"] == "ergodic"


def test_held_out_accuracy_is_not_that_of_the_training_clips():
    clips = [noise(0.2, RATE, seed) for seed in range(90)]
    model = mpeg7audio.train(clips, [n % 3 for n in range(90)], sample_rate=RATE, **QUICK)
    right, tried = model.held_out
    assert 25 < tried <= 30
    assert right < 0.6 * tried
    assert mpeg7audio.train(clips[:2], "ab", sample_rate=RATE, **QUICK).held_out is None
