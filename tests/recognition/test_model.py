from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import mpeg7audio
from mpeg7audio import InputError
from mpeg7audio.description.bands import Bands
from mpeg7audio.recognition.features.regridding import regridding
from tests.recordings import noise


@pytest.fixture(scope="module")
def bird(samples):
    return samples / "classes/bird/6.wav"


def test_a_recording_and_its_description_score_alike_in_memory_and_from_disk(
    model, model_path, bird, tmp_path
):
    mpeg7audio.describe(bird).write(tmp_path / "bird.xml")
    expected = model.classify(bird)
    found = mpeg7audio.classify(model_path, tmp_path / "bird.xml")
    assert (found.scores, found.confidence) == (expected.scores, expected.confidence)
    assert sum(found.probabilities.values()) == pytest.approx(1)
    assert 0.5 < found.confidence <= found.probabilities["bird"]


def test_folders_and_lists_give_lists(model, samples, unseen):
    results = mpeg7audio.classify(model, samples / "classes/rain")
    assert [(each.label, each.file[-5:]) for each in results] == [
        ("rain", f"{number}.wav") for number in range(1, 7)
    ]
    labels, descriptions = zip(*unseen, strict=True)
    assert tuple(each.label for each in mpeg7audio.classify(model, descriptions)) == labels


def test_digital_silence_is_no_evidence(model, bird):
    sound, rate = soundfile.read(bird)
    short, long = (model.classify(np.pad(sound, n * rate // 10), rate) for n in (1, 30))
    assert short.scores == pytest.approx(long.scores)
    with pytest.raises(InputError, match="only digital silence"):
        model.classify(np.zeros(rate), rate)


@pytest.mark.parametrize(
    "options", [{"hop": "5ms"}, {"resolution": "1/8"}, {"lo_edge": 31.25}], ids=str
)
def test_a_finer_description_is_adapted_exactly(model, bird, options):
    finer = mpeg7audio.describe(bird, descriptors="envelope", **options)
    assert model.classify(finer).scores == pytest.approx(model.classify(bird).scores, rel=1e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hop": "20ms"}, "has a hop of 20ms, not 10ms"),
        ({"resolution": "1/2"}, "1/2-octave bands"),
        ({"hi_edge": 4000}, "to 4000 Hz, which do not add up"),
        ({"lo_edge": 125}, "from 125 to"),
        ({"descriptors": "power"}, "has no envelope"),
        ({"scale": 4}, "only summaries"),
    ],
    ids=str,
)
def test_an_unsuitable_description_is_refused_with_a_command_that_works(
    model, bird, cli, options, cause
):
    with pytest.raises(InputError, match=cause) as refusal:
        model.classify(mpeg7audio.describe(bird, **options))
    flags = str(refusal.value).split("`")[1].split()[3:]
    assert cli("describe", bird, *flags, "-o", "again.xml").status == 0
    assert model.classify("again.xml").scores == model.classify(bird).scores


@pytest.mark.parametrize("resample", [None, 16000])
def test_a_query_without_the_bandwidth_is_refused_even_if_upsampled(model, resample):
    with pytest.raises(InputError, match="only up to 4000 Hz, but the model needs them up to 8000"):
        model.classify(mpeg7audio.describe(noise(0.5, 8000), 8000, resample=resample))


def test_sound_above_the_training_bandwidth_is_ignored(model, unseen):
    from scipy.signal import resample_poly

    for label, clip in unseen:
        wide = resample_poly(soundfile.read(clip.source)[0], 3, 1)
        whistle = 0.003 * np.sin(2 * np.pi * 15000 / 48000 * np.arange(len(wide)))
        assert model.classify(wide + whistle, 48000).label == label


def test_impossible_power_is_refused(model, unseen):
    clip = unseen[0][1]
    values = clip["envelope"].values.copy()
    values[3, 3] = np.nan
    envelope = replace(clip["envelope"], fields={"raw": values})
    with pytest.raises(InputError, match="impossible numbers"):
        model.classify(replace(clip, descriptors={"envelope": envelope}))


@given(st.integers(0, 3), st.integers(0, 2), st.integers(0, 2))
def test_regridding_loses_no_power_when_bandwidths_agree(coarser, raised, lowered):
    source = Bands(62.5, 16000, Fraction(1, 8))
    target = Bands(62.5 * 2**raised, 16000 / 2**lowered, Fraction(2**coarser, 8))
    shares = regridding(source, 22050, target, 22050)
    assert shares.shape == (66, target.count + 2)
    assert set(np.unique(shares)) == {0, 1}
    assert (shares.sum(axis=1) == 1).all()


def test_describe_adds_the_class_state_path_and_histogram(
    model_path, bird, tmp_path, assert_official
):
    sound, rate = soundfile.read(bird)
    path = tmp_path / "bird.xml"
    mpeg7audio.describe(np.pad(sound, rate // 2), rate, model=model_path).write(path)
    assert_official(path)
    assert not mpeg7audio.validate(path).findings
    description = mpeg7audio.read(path)
    states, heard = description["state_path"], description["envelope"].values.any(axis=1)
    assert description.label == "bird"
    assert np.array_equal(states.weights, heard)
    assert states.values[0] == states.values[heard][0]
    assert states.values[-1] == states.values[heard][-1]
    histogram = description["state_histogram"]
    counts = np.bincount(states.values[heard].astype(int) - 1, minlength=16)
    assert np.allclose(histogram.values, counts / heard.sum())
    (own,) = (c for c in mpeg7audio.read(model_path).models[0].classes if c.label == "bird")
    assert histogram.attributes["SoundModelRef"] == f"model.xml#{own.id}"
    assert histogram.attributes["StateRef"].split() == [f"model.xml#{i}" for i in own.state_ids]


def test_annotating_again_replaces_the_label(model, unseen):
    assert len(model.annotate(model.annotate(unseen[0][1])).annotations) == 1


def test_describing_silence_with_a_model_gives_no_class(model):
    description = mpeg7audio.describe(np.zeros(8000), 16000, model=model)
    assert description.label is None
    assert "digital silence" in description.notes[-1]


def test_a_model_never_replaces_its_training_data(clips, tmp_path):
    clips["bell"][0].write(tmp_path / "bell.xml")
    model = mpeg7audio.train({"bell": [tmp_path / "bell.xml"]}, states=2)
    with pytest.raises(mpeg7audio.OutputError, match="also an input"):
        model.write(tmp_path / "bell.xml")


def test_a_labelled_description_never_replaces_the_model(samples, tmp_path):
    mpeg7audio.train(samples / "classes", states=2, refine=False).write(path := tmp_path / "m.xml")
    sound = samples / "bell.wav"
    for labelled in (mpeg7audio.describe(sound, model=path), mpeg7audio.segment(path, sound)):
        with pytest.raises(mpeg7audio.OutputError, match="also an input"):
            labelled.write(path)
