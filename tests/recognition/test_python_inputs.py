"""The forms in which scripts hand over sounds, labels and models."""

import numpy as np
import pandas as pd
import pytest

import mpeg7audio
from mpeg7audio import UsageError

QUICK = {"states": 2, "refine": False, "jobs": 1}


def test_a_list_of_arrays_is_several_sounds_and_a_matrix_is_one(model):
    noise = np.random.default_rng(0).normal(0, 0.1, 22050)
    tone = 0.3 * np.sin(0.8 * np.arange(22050))
    alone = [model.classify(each, 22050) for each in (noise, tone)]
    assert mpeg7audio.classify(model, [noise, tone], 22050) == alone
    assert mpeg7audio.classify(model, np.stack([tone, tone]), 22050).label == alone[1].label
    assert mpeg7audio.classify(model, tone.tolist(), 22050) == alone[1]


def test_a_label_may_map_to_a_folder_or_a_file(samples):
    rain, bell = samples / "classes/rain", samples / "bell.wav"
    short = mpeg7audio.train({"rain": rain, "bell": str(bell)}, **QUICK)
    full = mpeg7audio.train({"rain": sorted(rain.iterdir()), "bell": [bell]}, **QUICK)
    assert short.digest == full.digest


def test_a_class_without_sounds_is_refused(samples):
    with pytest.raises(UsageError, match="'rain' has no sounds"):
        mpeg7audio.train({"bell": [samples / "bell.wav"], "rain": []})


@pytest.mark.parametrize("gap", [None, float("nan")])
def test_a_missing_label_is_no_class(samples, gap):
    with pytest.raises(UsageError, match="sound 1 has no label"):
        mpeg7audio.train([samples / "bell.wav"] * 2, ["bell", gap])


@pytest.mark.parametrize("states", [2.5, "2"])
def test_counts_must_be_whole_numbers(samples, states):
    with pytest.raises(UsageError, match="states must be a whole number"):
        mpeg7audio.train(samples / "classes", states=states)


def test_the_estimator_takes_a_table_of_one_column(samples):
    files = sorted(samples.glob("classes/*/[12].wav"))
    table, labels = pd.DataFrame({"file": files}), [file.parent.name for file in files]
    assert mpeg7audio.SoundClassifier(**QUICK).fit(table, labels).predict(table).tolist() == labels


def test_show_takes_a_model_in_memory(model_path):
    summary = mpeg7audio.show(mpeg7audio.load_model(model_path))
    assert all(text in summary for text in ("model.xml", "bell", "bird", "rain", "states 16"))


def test_an_index_says_what_it_cannot_take(tmp_path):
    index = tmp_path / "index"
    for inputs in (np.zeros(8000), [np.zeros(8000)]):
        with pytest.raises(UsageError, match="give what `describe` makes"):
            mpeg7audio.index(inputs, index)
