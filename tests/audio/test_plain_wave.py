"""A WAV of 16 bits is read without FFmpeg, and must give what FFmpeg would."""

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio.audio import decoder
from tests.recordings import chunk, encode, noise, tone, wave_bytes, write_wave

TITLE = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"A title\0"))


@pytest.mark.parametrize("options", [{}, {"resample": 16000}])
@pytest.mark.parametrize(
    ("channels", "rate", "extras"),
    [(1, 8000, {}), (2, 44100, {"after": TITLE}), (2, 48000, {"size": 0xFFFFFFFF})],
)
def test_it_gives_the_same_bytes(tmp_path, monkeypatch, channels, rate, extras, options):
    sound = [noise(1.7, rate, seed) for seed in range(channels)]
    path = write_wave(tmp_path / "a.wav", sound, rate, **extras)
    with monkeypatch.context() as patch:
        patch.delattr(decoder, "Track")
        plain = mpeg7audio.describe(path, **options)
    monkeypatch.setattr(decoder, "plain_samples", lambda layout: None)
    decoded = mpeg7audio.describe(path, **options)
    plain.write(tmp_path / "plain.xml")
    decoded.write(tmp_path / "decoded.xml")
    assert (tmp_path / "plain.xml").read_bytes() == (tmp_path / "decoded.xml").read_bytes()


@pytest.mark.parametrize(("codec", "form"), [("ac3", "spdif"), ("mp2", "mp2")])
def test_a_coded_stream_that_claims_to_be_samples_is_still_decoded(tmp_path, codec, form):
    coded = encode(tmp_path / "coded", [tone(1)] * 2, codec=codec, form=form)
    content = coded.read_bytes()[: coded.stat().st_size // 4 * 4]
    header = wave_bytes(np.zeros((2, len(content) // 4)))[:44]
    (tmp_path / "a.wav").write_bytes(header + content)
    power = mpeg7audio.describe(tmp_path / "a.wav", descriptors="power")["power"].values
    assert power[20:80] == pytest.approx(0.125, rel=0.1)
