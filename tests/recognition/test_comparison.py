import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

import mpeg7audio
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.evaluation.results import Evaluation, Prediction
from mpeg7audio.recognition.features.patches import separation
from mpeg7audio.verbs.training_data import TrainingData
from tests.recordings import noise, tone, write_wave

RATE = 32000


def whistle(gap, seed):
    """Noise, with more of it in two bands of 100 Hz that lie `gap` apart around 11.5 kHz.

    Their levels and place vary. One band alone would be too easy: its place shows in the ratio
    of any two wide filters that overlap it.
    """
    random = np.random.default_rng(seed)
    frequencies = np.fft.rfftfreq(RATE // 4, 1 / RATE)
    centres = 11500 + random.uniform(-40, 40) + np.array([[-gap], [gap]]) / 2
    gains = 0.2 + random.uniform(3, 12, 2) @ (abs(frequencies - centres) < 50)
    return np.fft.irfft(np.fft.rfft(noise(0.25, RATE, seed)) * gains)


@pytest.fixture(scope="module")
def whistles():
    return {str(gap): [whistle(gap, gap + n) for n in range(12)] for gap in (200, 400, 600, 800)}


@pytest.mark.parametrize("scale", ["prevalence", "variability"])
def test_nmfcc_beats_mfcc_on_narrow_bands_above_8_khz(whistles, scale):
    same = {"sample_rate": RATE, "hi_edge": 16000, "filters": 16, "folds": 3, "jobs": 1}
    mel = mpeg7audio.evaluate(whistles, features="mfcc", **same)
    fitted = mpeg7audio.evaluate(whistles, features="nmfcc", frequency_scale=scale, **same)
    assert fitted.accuracy > 0.95
    assert mel.accuracy < fitted.accuracy - 0.25


def test_the_scale_is_fitted_to_the_training_clips_alone(tmp_path, monkeypatch):
    rows = ["file,label,split"]
    for number, (frequency, split) in enumerate([(500, "train"), (900, "train"), (3000, "test")]):
        write_wave(tmp_path / f"{number}.wav", tone(0.3, 8000, frequency), 8000)
        rows.append(f"{number}.wav,{number % 2},{split}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    used, describe = [], TrainingData.describe
    monkeypatch.setattr(
        TrainingData,
        "describe",
        lambda self, some, options: (
            used.append(options.get("corners")) or describe(self, some, options)
        ),
    )
    mpeg7audio.evaluate(tmp_path / "labels.csv", features="nmfcc", filters=8)
    (corners,) = set(filter(None, used))
    assert max(map(float, corners.split(",")[:-1])) < 2000


@pytest.mark.parametrize(
    "flags",
    [
        "--recipe best",
        "--features nmfcc",
        "--features nmfcc --frequency-scale variability --filters 8",
        "--features mfcc --filters 8",
        "--features nmf-patches --dimensions 20",
        "--recipe paper --features nmfcc",
        "--recipe paper --features nmf-patches",
    ],
)
def test_each_kind_of_model_survives_xml_and_scores_descriptions_alike(
    cli, samples, assert_official, flags
):
    words = flags.split()
    options = {
        name[2:].replace("-", "_"): int(value) if value.isdigit() else value
        for name, value in zip(words[::2], words[1::2], strict=True)
    }
    data = {kind.name: sorted(kind.iterdir())[:2] for kind in (samples / "classes").iterdir()}
    model, query = mpeg7audio.train(data, **options), samples / "classes/bird/6.wav"
    model.write("model.xml")
    assert cli("describe", query, "--model", "model.xml", "-o", "query.xml").status == 0
    for path in ("model.xml", "query.xml"):
        assert_official(path, extended=True)
        assert not mpeg7audio.validate(path).findings
    expected, loaded = model.classify(query), mpeg7audio.load_model("model.xml")
    assert expected.label == "bird"
    assert loaded.stored == model.stored
    assert loaded.classify(query).scores == loaded.classify("query.xml").scores == expected.scores
    assert "bird" in {part.label for part in mpeg7audio.segment(loaded, query).segments}


def test_a_description_on_another_scale_is_refused_with_the_command_that_would_serve(cli, whistles):
    model = mpeg7audio.train(whistles, sample_rate=RATE, features="nmfcc", refine=False)
    write_wave(path := Path("a.wav"), whistles["400"][0] / 4, RATE)
    with pytest.raises(InputError, match="no nmfcc on the model's scale") as refusal:
        model.classify(mpeg7audio.describe(path, descriptors="nmfcc"))
    command = str(refusal.value).split("`")[1].replace("AUDIO", "a.wav").split()
    assert cli(*command[1:]).status == 0
    assert model.classify("a.wav.xml").scores == model.classify(path).scores


def test_nmfcc_trains_on_descriptions_only_if_they_share_a_scale(clips):
    with pytest.raises(InputError, match="train on recordings"):
        mpeg7audio.train(clips, features="nmfcc")
    corners = "100 500 1000 2000 4000"
    data = {
        str(pitch): [
            mpeg7audio.describe(tone(0.3, 8000, pitch), 8000, descriptors="nmfcc", corners=corners)
        ]
        for pitch in (400, 1800)
    }
    model = mpeg7audio.train(data, features="nmfcc")
    assert model.stored.classes[0].observed.attributes["corners"] == corners


def test_the_parts_that_are_kept_separate_the_classes_best(clips):
    data = {label: own[:3] for label, own in clips.items()}
    model = mpeg7audio.train(data, features="nmf-patches", covariance="diag", refine=False)
    assert model.stored.classes[0].means.shape[1] == 95
    assert model.stored.parameters["parts"].min() >= 0
    unseen = [np.vstack([model.rows(clip) for clip in own[3:]]) for own in clips.values()]
    ratios = separation(unseen)
    assert np.median(ratios[:20]) > 2 * np.median(ratios[-20:])


def test_separation_is_the_variance_between_classes_over_that_within():
    first, second = np.array([[0, 0], [2, 2]]), np.array([[6, 0], [8, 2]])
    assert separation([first, second]) == pytest.approx([9, 0])


def test_the_cascade_resamples_clips_to_one_rate_and_reaches_every_class(cli, tmp_path):
    for label, pitch in (("a", 300), ("l", 700), ("q", 1500), ("p", 2500)):
        for n, rate in enumerate((8000, 16000, 44100) * 2):
            sound = tone(0.25, rate, pitch + 3 * n) + noise(0.25, rate, n) / 10
            write_wave(tmp_path / f"keys/{label}/{n}.wav", sound, rate)
    run = cli("evaluate", "keys", "--classifier", "svm-cascade", "--folds", 2, "--format", "json")
    result = json.loads(run.out)
    assert result["confusion"] == (6 * np.eye(4)).tolist()
    assert result["settings"].items() >= {"classifier": "svm-cascade", "features": "nmfcc"}.items()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--classifier forest", "hmm or svm-cascade"),
        ("--classifier svm-cascade --states 3", "states is for hidden Markov models"),
        ("--compare --features mfcc", "varies features itself"),
        ("--compare --classifier svm-cascade", "leave out classifier"),
        ("--filters 8", "for the features mfcc and nmfcc"),
        ("--features mfcc --frequency-scale variability", "for the features nmfcc"),
        ("--features nmf-patches --dimensions 151", "at most 150"),
    ],
)
def test_options_that_contradict_each_other_are_refused(cli, samples, flags, cause):
    run = cli("evaluate", samples / "classes", *flags.split())
    assert run.status == 2
    assert cause in run.err


@pytest.mark.parametrize("right", [0, 7, 39, 40])
def test_the_interval_is_wilsons(right):
    predictions = tuple(Prediction("", "a", "ab"[n >= right], "1") for n in range(40))
    expected = binomtest(right, 40).proportion_ci(method="wilson")
    assert Evaluation(("a", "b"), predictions, "", {}).interval == pytest.approx(expected, abs=1e-6)


@pytest.fixture
def two_classes(tmp_path):
    for n in range(2):
        write_wave(tmp_path / f"sounds/hum/{n}.wav", tone(0.3, frequency=200 + n) + noise(0.3) / 99)
        write_wave(tmp_path / f"sounds/hiss/{n}.wav", noise(0.3, seed=n))
    return tmp_path / "sounds"


def test_a_comparison_covers_the_papers_table_and_analyses_once_for_each_setting(
    cli, two_classes, monkeypatch
):
    analyses, describe = Counter(), TrainingData.describe

    def counted(self, examples, options):
        setting = repr({**options, "dimensions": None})
        analyses.update((example.name, setting) for example in examples)
        return describe(self, examples, options)

    monkeypatch.setattr(TrainingData, "describe", counted)
    run = cli("evaluate", two_classes, "--compare", "--folds", 2, "--format", "json", "-j", 1)
    lines = [json.loads(line) for line in run.out.splitlines()]
    tried = {(n["settings"]["recipe"], n["name"], n["settings"]["dimensions"]) for n in lines}
    for name in ("PCA-ASP", "ICA-ASP", "NMF-ASP", "MFCC", "NMFCC, prevalence"):
        assert {("paper", name, size) for size in (7, 13, 23)} <= tried
    assert ("paper", "NMF patches", 95) in tried
    assert [line["settings"]["recipe"] for line in lines[-2:]] == ["standard", "best"]
    assert lines[-1]["confusion"] == [[2, 0], [0, 2]]
    assert all({"interval", "training_seconds", "scoring_seconds"} <= line.keys() for line in lines)
    assert set(analyses.values()) == {1}


def test_a_comparison_needs_audio(clips):
    with pytest.raises(InputError, match="give it audio"):
        mpeg7audio.evaluate(clips, compare=True)


def test_a_comparison_is_a_table_and_a_plot(cli, two_classes, tmp_path):
    flags = "--compare", "--folds", 2, "--filters", 10, "-o", "plot.svg", "-j", 1
    lines = cli("evaluate", two_classes, *flags).out.splitlines()
    assert lines[0] == "4 clips of 2 classes, stratified cross-validation"
    # Ten filters give fewer than 13 coefficients, so those cells stay empty.
    cells = {line[8:28].strip(): line.count("(") for line in lines[4:11]}
    assert (cells["PCA-ASP"], cells["MFCC"]) == (3, 1)
    assert "100.0 (51.0-100.0)" in lines[-1]
    assert "best: ASP and textures" in (tmp_path / "plot.svg").read_text()
