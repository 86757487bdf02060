"""The envelope, its basis and projection, and MFCC."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio import InputError, UsageError, describe
from mpeg7audio.analysis import extraction
from mpeg7audio.description import arrays
from mpeg7audio.description.bands import RESOLUTIONS
from mpeg7audio.descriptors.spectrum.basis import learn_basis
from mpeg7audio.descriptors.spectrum.projection import project
from tests.recordings import noise, tone

WITH_SOUND_THROUGHOUT = ["chirp_16000", "dog_22050", "harmonic220_44100", "whitenoise_48000"]
GOLDEN = [
    *WITH_SOUND_THROUGHOUT,
    "leadsilence_44100",
    "rooster_44100",
    "sine1k_44100",
    "speech_22050",
]


def golden(shared, name):
    folder = shared / "reference"
    facts = json.loads((folder / f"golden/{name}.json").read_text())
    return folder / f"audio/{name}.wav", facts, np.load(folder / f"golden/{name}.npz")


def options_of(setting):
    return {
        "hop": f"{setting['hop_ms']}ms",
        "lo_edge": setting["loEdge"],
        "hi_edge": setting["hiEdge"],
        "resolution": setting["octaveResolution"],
    }


@pytest.mark.parametrize("name", GOLDEN)
def test_envelopes_match_the_reference_software(shared, name):
    path, facts, arrays = golden(shared, name)
    for key, setting in facts["ase"].items():
        expected = arrays[key]
        values = describe(path, descriptors="envelope", **options_of(setting))["envelope"].values
        assert len(expected) - 1 <= len(values) <= len(expected) + 1
        frames = np.arange(min(len(values), len(expected)))
        starts = frames * setting["hop_ms"] * facts["sample_rate"] // 1000
        same = frames[starts == arrays[f"frame_starts_{setting['hop_ms']}ms"][frames]]
        assert len(same) >= len(frames) // 2
        allowed = 1e-3 * expected + 1e-12 * expected.sum(axis=1, keepdims=True)
        assert np.all(np.abs(values[same] - expected[same]) <= allowed[same]), key


@pytest.mark.parametrize("name", WITH_SOUND_THROUGHOUT)
def test_basis_and_projection_match_the_reference_software_up_to_sign(shared, name):
    path, facts, arrays = golden(shared, name)
    for key, made in facts["basis"].items():
        expected = arrays[key]
        if facts["hop_10ms_is_whole"]:
            options = options_of(facts["ase"][made["from"]])
            description = describe(path, dimensions=made["vectors"], **options)
            basis, projection = description["basis"].values, description["projection"].values
        else:
            # The reference's frames start elsewhere, so begin from its own envelope.
            envelope = arrays[made["from"]].astype(np.float32)
            basis = learn_basis(envelope, "svd", made["vectors"])
            projection = project(envelope, basis)
        signs = np.sign((basis * expected).sum(axis=0))
        np.testing.assert_allclose(basis * signs, expected, atol=2e-3)
        wanted = arrays[key.replace("basis", "projection")]
        np.testing.assert_allclose(projection[: len(wanted)] * [1, *signs], wanted, 1e-4, 1e-3)


@given(
    rate=st.sampled_from([8000, 11025, 22050, 44100, 96000]),
    resolution=st.sampled_from(RESOLUTIONS[:-1]),
    hop=st.integers(2, 80),
    count=st.integers(1, 9000),
)
def test_bands_sum_to_the_windowed_power(rate, resolution, hop, count):
    samples = noise(1, 9000)[:count]
    envelope = describe(
        samples, rate, descriptors="envelope", resolution=resolution, hop=f"{hop}ms"
    )
    window = np.hamming(-(-max(hop, 30) * rate // 1000))
    padded = np.pad(samples, (0, max(len(window) - count, 0)))
    starts = [s for n in range(count) if (s := n * hop * rate // 1000) + len(window) <= len(padded)]
    power = [
        np.sum((padded[s : s + len(window)] * window) ** 2) / (window @ window) for s in starts
    ]
    np.testing.assert_allclose(envelope["envelope"].values.sum(axis=1), power, rtol=1e-4)
    np.testing.assert_allclose(envelope["envelope"].times, np.arange(len(starts)) * hop / 1000)


@pytest.mark.parametrize(
    ("rate", "resolution", "hi_edge", "columns"),
    [
        (44100, "1/4", 16000, 34),
        (22050, "1/4", 9513.657, 31),
        (8000, "1/16", 4000, 98),
        (48000, 8, 16000, 3),
    ],
)
def test_hi_edge_is_lowered_to_nyquist_and_lo_edge_never_raised(rate, resolution, hi_edge, columns):
    envelope = describe(noise(0.2, rate), rate, resolution=resolution)["envelope"]
    assert envelope.values.shape[1] == columns == len(envelope.band_edges) + 1
    assert envelope.band_edges[[0, -1]] == pytest.approx([62.5, hi_edge])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"resolution": "1/3"}, "resolution must be one of"),
        ({"lo_edge": 100}, "nearest are 88.3883 and 105.112"),
        ({"lo_edge": 4000, "hi_edge": 2000}, "below hi-edge"),
        ({"hi_edge": float("nan")}, "hi-edge must be between"),
        ({"resolution": 8, "hi_edge": 1000}, "whole number"),
        ({"hop": "10"}, "needs a unit"),
        ({"hop": "0ms"}, "longer than zero"),
        ({"hop": "soon"}, "such as 10ms"),
        ({"dimensions": 35}, "34 bands"),
        ({"basis": "dct"}, "svd, pca, ica, nmf"),
        ({"descriptors": "envelop"}, "no descriptor is called envelop"),
        ({"descriptors": "mfcc", "dimensions": 40}, "at most 39"),
        ({"channels": "0"}, "counted from 1"),
    ],
)
def test_illegal_settings_say_what_is_legal(options, cause):
    with pytest.raises(UsageError, match=cause):
        describe(tone(0.1), 44100, **options)


def test_a_band_that_cannot_fit_the_sample_rate_is_an_error():
    with pytest.raises(InputError, match="half the sample rate"):
        describe(tone(0.1, 8000), 8000, lo_edge=4000)


@pytest.mark.parametrize("method", ["svd", "pca", "ica", "nmf"])
@pytest.mark.parametrize(
    "samples",
    [noise(0.5), np.zeros(9000), tone(0.01), tone(0.5, frequency=1000)],
    ids=["noise", "silence", "short", "steady"],
)
def test_every_basis_has_unit_columns_and_the_standards_projection(method, samples):
    description = describe(samples, 44100, basis=method, dimensions=5)
    basis = description["basis"].values
    levels = 10 * np.log10(np.maximum(description["envelope"].values, 1e-20, dtype=float))
    norms = np.linalg.norm(levels, axis=1, keepdims=True)
    np.testing.assert_allclose(np.linalg.norm(basis, axis=0), np.ones(5), atol=1e-6)
    expected = np.hstack([norms, levels / norms @ basis])
    np.testing.assert_allclose(description["projection"].values, expected, 1e-5, 1e-5)
    assert method != "nmf" or basis.min() >= 0


def test_pca_and_ica_decorrelate_and_ica_unmixes():
    random = np.random.default_rng(1)
    sources = random.uniform(-1, 1, (4000, 2))
    envelope = 10 ** ((-60 + sources @ random.normal(0, 2, (2, 12))) / 10).astype(np.float32)
    for method in ("pca", "ica"):
        found = project(envelope, learn_basis(envelope, method, 2))[:, 1:]
        assert abs(np.corrcoef(found.T)[0, 1]) < 0.01
    assert np.abs(np.corrcoef(found.T, sources.T)[:2, 2:]).max(axis=1).min() > 0.99


def test_digital_silence_does_not_shape_the_basis():
    envelope = describe(noise(), 44100)["envelope"].values
    padded = np.vstack([np.zeros((500, 34), np.float32), envelope])
    np.testing.assert_allclose(
        learn_basis(padded, "svd", 4), learn_basis(envelope, "svd", 4), atol=1e-6
    )


def test_mfcc_agrees_with_librosa_given_the_same_frames_and_filters():
    import librosa

    samples = noise() * np.linspace(0.01, 1, 44100) + tone()
    # librosa centres a short window in the FFT frame, so shift the signal to match.
    mel = librosa.feature.melspectrogram(
        y=np.pad(samples, (362, 363)), sr=44100, n_fft=2048, hop_length=441, win_length=1323,
        window=np.hamming(1323), center=False, n_mels=40, fmin=62.5, fmax=8000, htk=True, norm=None,
    )  # fmt: skip
    expected = librosa.feature.mfcc(S=np.log(mel), n_mfcc=14)[1:].T
    np.testing.assert_allclose(
        describe(samples, 44100, descriptors="mfcc")["mfcc"].values, expected, atol=2e-3
    )


def test_results_do_not_depend_on_where_stretches_fall_or_on_spooling(monkeypatch):
    options = {"descriptors": "envelope,projection,mfcc", "hop": Fraction(1, 300)}
    whole = describe(noise(2, 22050), 22050, **options)
    monkeypatch.setattr(extraction, "STRETCH_SAMPLES", 1009)
    monkeypatch.setattr(arrays, "SPOOL_BYTES", 5000)
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 777)
    cut = describe(noise(2, 22050), 22050, jobs=3, **options)
    for name in ("envelope", "mfcc"):
        np.testing.assert_allclose(
            cut[name].values, whole[name].values, 1e-5, 1e-5 * (name == "mfcc")
        )
    np.testing.assert_allclose(cut["projection"].values, whole["projection"].values, 1e-4, 1e-4)


def test_channels_that_cancel_are_not_described_as_silence():
    description = describe([tone(), -tone()], 44100)
    assert description["envelope"] == describe(tone(), 44100)["envelope"]
    assert "channels cancel" in description.notes[0]


def test_unrelated_channels_are_averaged_and_one_can_be_chosen():
    left, right = noise(), noise(seed=1)
    assert (
        describe([left, right], 44100)["envelope"]
        == describe((left + right) / 2, 44100)["envelope"]
    )
    assert (
        describe([left, right], 44100, channels=2)["envelope"] == describe(right, 44100)["envelope"]
    )
    with pytest.raises(InputError, match="no channel 3, only 2"):
        describe([left, right], 44100, channels="1,3")
