"""Models as documents: ours when damaged, and other producers'."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mpeg7audio
from mpeg7audio import Description, InputError, Model

ENCODED = [
    "chirp_16000",
    "dog_22050",
    "harmonic220_44100",
    "leadsilence_44100",
    "rooster_44100",
    "speech_22050",
    "whitenoise_48000",
]


def changed(model, path, change):
    classes = tuple(replace(each, **change(each)) for each in model.stored.classes)
    Description(models=(replace(model.stored, classes=classes, settings={}),)).write(path)
    return path


@pytest.mark.parametrize("name", ENCODED)
def test_mpeg7audioencs_models_fit_the_sounds_that_they_were_trained_on(shared, name):
    document = shared / f"reference/mpeg7audioenc/{name}.all.xml"
    model = mpeg7audio.load_model(document)
    for query in (document, shared / f"reference/audio/{name}.wav"):
        result = model.classify(query)
        assert (result.label, result.confidence) == ("myLabel", None)
        # Its states are so narrow that a wrong band or floor costs thousands for each frame.
        assert model.decode(model.describe(query)).evidence[0] > 0


def test_another_producers_empty_bands_count_as_missing_bandwidth(shared):
    folder = shared / "reference/mpeg7audioenc"
    model = mpeg7audio.load_model(folder / "rooster_44100.all.xml")
    with pytest.raises(InputError, match="only up to 11025 Hz"):
        model.classify(folder / "dog_22050.all.xml")


def test_isos_own_model_is_read_and_what_it_lacks_is_named(shared):
    path = shared / "third-party/files/iso-conf-soundmodel.xml"
    (jazz,) = mpeg7audio.read(path).models[0].classes
    assert (jazz.states, jazz.initial, jazz.basis.values.shape) == (10, None, (27, 10))
    with pytest.raises(InputError, match=r"basis for 27 bands.*makes 30.*scaled by factors"):
        mpeg7audio.load_model(path)


def test_a_transposed_basis_scores_the_same(clips, tmp_path):
    files = {label: [own[0].source] for label, own in clips.items()}
    model = mpeg7audio.train(files, recipe="paper", states=2, jobs=1)
    path = changed(
        model,
        tmp_path / "model.xml",
        lambda each: {"basis": replace(each.basis, fields={"raw": each.basis.values.T})},
    )
    query = model.describe(clips["bird"][5].source)
    assert mpeg7audio.classify(path, query).scores == model.classify(query).scores


def test_rounded_probabilities_and_no_initial_still_score(model, unseen, tmp_path):
    path = changed(
        model,
        tmp_path / "model.xml",
        lambda each: {"initial": None, "transitions": each.transitions.round(2), "label": "same"},
    )
    rounded = mpeg7audio.load_model(path)
    assert rounded.labels == ("same", "same (2)", "same (3)")
    for label, clip in unseen:
        assert rounded.classify(clip).label == rounded.labels[model.labels.index(label)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda each: {"precisions": None}, "lacks a Gaussian with a CovarianceInverse"),
        (lambda each: {"means": None}, "lacks a Gaussian with a Mean"),
        (lambda each: {"basis": None}, "has no SpectrumBasis"),
        (lambda each: {"basis": replace(each.basis, attributes={})}, "does not say which bands"),
        (lambda each: {"transitions": each.transitions / 2}, "do not add up to 1"),
        (lambda each: {"means": each.means * np.nan}, "Mean that is not finite"),
        (lambda each: {"precisions": -each.precisions}, "not positive definite"),
    ],
)
def test_what_a_model_lacks_is_named(model, tmp_path, change, cause):
    with pytest.raises(InputError, match=f"model.xml: .*the model of 'bell' .*{cause}"):
        mpeg7audio.load_model(changed(model, tmp_path / "model.xml", change))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            r"(<Transitions[^>]*>)\S+",
            r"\1",
            r"line \d+: Transitions holds 255 values, not 16 by 16",
        ),
        ('"formatVersion" value="1"', '"formatVersion" value="99"', "newer format"),
        (r"(?s)<Description .*</Description>", "", "holds no sound model"),
        (r'("calibration" value=")[^"]*', r"\1-1", "calibration"),
    ],
)
def test_a_damaged_or_newer_document_is_refused(model_path, tmp_path, old, new, cause):
    (tmp_path / "model.xml").write_text(re.sub(old, new, model_path.read_text()))
    with pytest.raises(InputError, match=cause):
        mpeg7audio.load_model(tmp_path / "model.xml")


@pytest.fixture(scope="module")
def tiny(clips):
    return mpeg7audio.train({"bell": clips["bell"][:1]}, states=1, resolution=1).stored


@given(arrays(float, (2, 3), elements=st.floats(allow_nan=False)), st.sampled_from([2001, 2004]))
def test_named_parameters_survive_xml(tiny, tmp_path, assert_official, values, edition):
    stored = replace(tiny, parameters={"weights": values})
    Description(models=(stored,), schema_version=edition).write(tmp_path / "model.xml")
    assert_official(tmp_path / "model.xml", extended=True)
    assert mpeg7audio.read(tmp_path / "model.xml").models == (stored,)
    assert Model(stored).digest != Model(tiny).digest
