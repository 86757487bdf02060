"""Files as released versions stored them must open, whole and with the same meaning, for ever."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import mpeg7audio
from benchmarks.excerpts import decoded

VERSION_1 = Path(__file__).parent / "version-1"
VERSION_2 = Path(__file__).parent / "version-2"


def test_a_default_description(samples):
    stored = mpeg7audio.read(VERSION_1 / "bird.xml.gz")
    fresh = mpeg7audio.describe(samples / "classes/bird/1.wav")
    assert (stored.corrections, stored.media, list(stored)) == ((), fresh.media, list(fresh))
    np.testing.assert_allclose(stored["envelope"].values, fresh["envelope"].values, rtol=1e-3)


def test_a_scaled_description_with_every_descriptor():
    stored = mpeg7audio.read(VERSION_1 / "melody-scaled.xml.gz")
    assert (stored.corrections, len(stored.descriptors), stored.label) == ((), 29, "bell")
    assert (stored.duration, stored["silence"][0].start) == (5, 2)
    assert stored["fundamental"].values[:3] == pytest.approx([220, 277.2, 329.6], rel=0.02)
    assert stored["tempo"].values == pytest.approx(120, rel=0.01)
    assert mpeg7audio.validate(VERSION_1 / "melody-scaled.xml.gz").findings == ()


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("model", {"bird": 1780.22, "bell": 1101.94, "rain": 1095.35}),
        ("best-model", {"bird": 8863.09, "bell": 3773.63}),
        ("mfcc-model", {"bird": -1354.02, "bell": -2137.87}),
    ],
)
def test_a_model_gives_the_scores_that_it_gave(samples, name, scores):
    model = mpeg7audio.load_model(VERSION_1 / f"{name}.xml.gz")
    assert model.classify(samples / "classes/bird/1.wav").scores == pytest.approx(scores, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "scores", "confidence"),
    [
        ("model", {"notes": 4835.86, "puffs": -14968.71}, 0.3228),
        ("best-model", {"notes": -3185.42, "puffs": -36062.94}, 0.009874),
    ],
)
def test_a_model_of_version_2_gives_what_it_gave(samples, name, scores, confidence):
    model = mpeg7audio.load_model(VERSION_1.with_name("version-2") / f"{name}.xml.gz")
    result = model.classify(samples / "melody.wav")
    assert result.scores == pytest.approx(scores, rel=1e-3)
    assert result.confidence == pytest.approx(confidence, rel=1e-2)
    parts = mpeg7audio.segment(model, samples / "scene.wav").segments
    assert [part.label for part in parts] == ["puffs", None, "notes"]


@pytest.mark.parametrize("name", ["model", "mfcc-model"])
def test_a_model_of_version_1_still_makes_timelines(samples, name):
    parts = mpeg7audio.segment(VERSION_1 / f"{name}.xml.gz", samples / "scene.wav").segments
    assert [part.label for part in parts][-3:] == ["bird", None, "bell"]


def check_answers(index, samples):
    best = mpeg7audio.search(index, samples / "classes/bird/2.wav", label="bird")[0]
    assert (best.file, best.score) == ("samples/classes/bird/1.wav", pytest.approx(0.8, abs=0.05))
    excerpt = decoded(str(samples / "melody.wav"), 16000)[16000:]
    (source,) = mpeg7audio.search(index, excerpt, 16000, identify=True)
    assert (source.file, source.offset) == ("samples/melody.wav", 1)
    (place,) = source.occurrences
    assert (place.start, place.end, place.query_start) == pytest.approx((1, 5, 0), abs=0.05)
    assert [match.label for match in mpeg7audio.search(index, label="rain")] == ["rain"]


def test_an_index_answers_unchanged_and_takes_new_entries(samples, tmp_path):
    index = Path(shutil.copy(VERSION_1 / "sounds.index", tmp_path))
    check_answers(index, samples)
    assert mpeg7audio.search(index, samples / "classes/bird/2.wav")[0].score == pytest.approx(
        0.8, abs=0.01
    )
    assert index.read_bytes() == (VERSION_1 / "sounds.index").read_bytes()
    assert len(mpeg7audio.index(samples / "bell.wav", index).added) == 1
    check_answers(index, samples)


def test_an_index_is_upgraded_as_its_files_are_indexed_again(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(samples, "samples")
    index = shutil.copy(VERSION_1 / "sounds.index", tmp_path)
    before = mpeg7audio.search(index, duplicates=True)
    assert "index it again" in str(before.errors[0])
    files = [outcome.file for outcome in before.outcomes]
    # The entries' paths are those of another machine.
    with closing(sqlite3.connect(index)) as database, database:
        database.execute("UPDATE entries SET path = CAST(? || file AS BLOB)", [f"{tmp_path}/"])
    assert mpeg7audio.index(files, index).updated == files
    assert mpeg7audio.index(files, index).unchanged == files
    assert mpeg7audio.search(index, duplicates=True) == [[]] * len(files)
    check_answers(index, samples)


def test_an_index_of_version_2_answers_every_kind_of_search(samples):
    index = VERSION_2 / "sounds.index"
    assert [match.label for match in mpeg7audio.search(index, label="rain")] == ["rain"]
    birds = mpeg7audio.search(index, samples / "classes/bird/2.wav", top=2)
    assert {match.file for match in birds} == {"samples/classes/bird/1.wav", "programme"}
    (copy,) = mpeg7audio.search(index, duplicates=True)[0]
    assert (copy.file, copy.relation, copy.offset) == (
        "samples/melody.wav",
        "contains",
        pytest.approx(-7, abs=0.011),
    )
    found = {match.file: match for match in mpeg7audio.search(index, samples / "melody.wav")}
    assert found["programme"].occurrences[0].start == pytest.approx(7, abs=1.5)
    fresh = mpeg7audio.search(index, samples / "scene.wav", identify=True)[0]
    assert (fresh.file, fresh.occurrences[0].score > 0.95) == ("programme", True)
