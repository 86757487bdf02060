"""Agreement with the ISO reference software, for the descriptors beyond the envelope."""

from functools import cache

import numpy as np
import pytest

from mpeg7audio import describe
from tests.descriptors.test_spectrum import GOLDEN, golden

pytestmark = pytest.mark.parametrize("name", GOLDEN)


@cache
def everything(path):
    return describe(path, descriptors="all")


def same_frames(facts, arrays, hop, count):
    """The frames that start where the reference's do: all of them, unless the hop is fractional."""
    frames = np.arange(count)
    starts = frames * hop * facts["sample_rate"] // 1000
    same = frames[starts == arrays[f"frame_starts_{hop}ms"][:count]]
    assert len(same) >= count // 2
    return same


def test_power_and_waveform(shared, name):
    path, _, arrays = golden(shared, name)
    waveform = everything(path)["waveform"]
    np.testing.assert_allclose(everything(path)["power"].values, arrays["power"], rtol=1e-6)
    np.testing.assert_array_equal(waveform.fields["min"], arrays["waveform_min"])
    np.testing.assert_array_equal(waveform.fields["max"], arrays["waveform_max"])
    assert waveform.attributes["maxRange"] == arrays["waveform_max"].max()
    assert waveform.attributes["minRange"] == arrays["waveform_min"].min()


def test_centroid_and_spread(shared, name):
    path, facts, arrays = golden(shared, name)
    same = same_frames(facts, arrays, 10, len(arrays["asc"]))
    for ours, theirs in (("centroid", "asc"), ("spread", "ass")):
        values = everything(path)[ours].values
        np.testing.assert_allclose(values[same], arrays[theirs][same], atol=1e-3, rtol=0)


@pytest.mark.parametrize("hop", [10, 30])
def test_flatness(shared, name, hop):
    path, facts, arrays = golden(shared, name)
    expected = arrays[f"asf_hop{hop}"]
    flatness = describe(path, descriptors="flatness", hop=f"{hop}ms")["flatness"]
    same = same_frames(facts, arrays, hop, len(expected))
    np.testing.assert_allclose(flatness.values[same], expected[same], atol=5e-4, rtol=0)
    assert flatness.band_edges[[0, -1]] == pytest.approx([250, facts["asf"]["hiEdge"]])


@pytest.mark.parametrize("run", [8, 32])
def test_signature(shared, name, run):
    path, facts, arrays = golden(shared, name)
    signature = describe(path, descriptors="signature", signature_run=run)["signature"]
    # At a fractional hop, every other frame of the reference starts one sample later.
    tolerance = 5e-5 if facts["hop_10ms_is_whole"] else 0.03
    for ours, theirs in (("mean", "mean"), ("variance", "var")):
        expected = arrays[f"signature{run}_{theirs}"]
        np.testing.assert_allclose(signature.fields[ours], expected, atol=tolerance, rtol=0)


def test_timbre(shared, name):
    path, facts, arrays = golden(shared, name)
    timbre = everything(path)["timbre"]
    assert ("log_attack_time" in timbre) == ("lat" in arrays)
    keys = {
        "lat": ("log_attack_time", 1e-6),
        "tc": ("temporal_centroid", 1e-6),
        "derived_sc_power": ("spectral_centroid", 1e-5 if facts["hop_10ms_is_whole"] else 5e-3),
        "hsc_knownf0": ("harmonic_spectral_centroid", 1e-3),
        # Harmonics that are absent count here, and a hundredth of a hertz changes their bins.
        "hsd_knownf0": ("harmonic_spectral_deviation", 5e-3),
        "hss_knownf0": ("harmonic_spectral_spread", 1e-3),
        "hsv_knownf0": ("harmonic_spectral_variation", 1e-3),
    }
    for key in keys.keys() & arrays.keys():
        ours, tolerance = keys[key]
        assert timbre[ours].values == pytest.approx(arrays[key], rel=tolerance), key
