"""`validate --media`, and the seal."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import Media, validate
from tests.recordings import chunk, encode, noise, tone, write_wave

RATE = 8000
SOUND = noise(20, RATE)
TITLE = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"New\0"))


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wave(Path("in/x/a.wav"), SOUND, RATE)
    write_wave(Path("in/y/a.wav"), tone(1, RATE), RATE)


def found(path="a.xml", media="in"):
    findings = validate(path, media=media).findings
    return {each.rule: each.message for each in findings if each.layer == "media"}


def described(**options):
    mpeg7audio.convert("in", "out", jobs=1, **options)
    return shutil.copy("out/x/a.wav.xml", "a.xml")


def as_a_suppliers(**changes):
    """With no stamp and no name of ours."""
    ours = mpeg7audio.describe("in/x/a.wav", descriptors="envelope")
    media = replace(ours.media, uri="file:///D:/delivery/x/a.wav", **changes.pop("media", {}))
    replace(ours, media=media, settings={}, **changes).write("a.xml", force=True)
    Path("a.xml").write_text(Path("a.xml").read_text().replace("mpeg7audio", "another"))


@pytest.mark.parametrize(
    "options",
    [
        {"checksum": True},
        {"descriptors": "none"},
        {"descriptors": "catalogue"},
        {"descriptors": "all", "scale": "1s", "fields": "min,max,mean"},
        {"descriptors": "default,power,flatness", "hop": "50ms", "resolution": 1, "lo_edge": 125},
        {"resample": 16000, "channels": 1, "base_uri": "https://example.org/b c/"},
        {"relative_to_output": True, "signature_run": 8},
    ],
)
def test_an_untouched_archive_has_no_findings(cli, options):
    described(**options)
    run = cli("validate", "out", "--media", "in", "-j", 1)
    assert (run.status, "[" in run.out) == (0, False), run.out


@pytest.mark.parametrize("options", [{}, {"scale": "1s"}, {"descriptors": "catalogue"}])
def test_one_altered_second_is_found_with_its_place(options):
    described(**options)
    write_wave(
        Path("in/x/a.wav"), SOUND * np.where(np.arange(len(SOUND)) // RATE == 12, 0.9, 1), RATE
    )
    faults = found()
    assert faults.keys() == {"media-sound", "media-values"}
    assert "from 0:12.0 to 0:13.0" in " ".join(
        each.message for each in validate("a.xml", media="in").findings
    )


def test_one_changed_sample_is_another_sound():
    described(descriptors="none")
    write_wave(Path("in/x/a.wav"), np.r_[SOUND[:-1], 0.5], RATE)
    assert found().keys() == {"media-sound"}


@pytest.mark.parametrize("checksum", [False, True])
def test_changed_tags_are_told_from_changed_sound(checksum):
    described(checksum=checksum)
    write_wave(Path("in/x/a.wav"), SOUND, RATE, after=TITLE)
    faults = found()
    assert faults.keys() == {"media-tags", *["media-checksum"] * checksum}
    assert all("its sound is the same" in text for text in faults.values())
    assert validate("a.xml", media="in").status == ("invalid" if checksum else "valid")


def test_a_changed_number_in_the_description_breaks_its_seal_and_is_found():
    described(descriptors="power")
    text = Path("a.xml").read_text()
    Path("a.xml").write_text(text.replace("<Raw>0.0", "<Raw>0.1"))
    assert [(each.rule, each.severity) for each in validate("a.xml").findings] == [
        ("broken-seal", "warning")
    ]
    assert "from 0:00.0" in found()["media-values"]


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ({}, set()),
        ({"duration": 20.1}, set()),
        ({"duration": 25}, {"media-duration"}),
        ({"media": {"sample_rate": 44100}}, {"media-format"}),
        ({"media": {"channels": 2}}, {"media-format"}),
        ({"media": {"file_size": 5}, "descriptors": {}}, {"media-size", "media-not-checked"}),
        ({"media": {"checksum": "MD5:" + 32 * "0"}, "descriptors": {}}, {"media-checksum"}),
    ],
)
def test_a_suppliers_statements_are_checked(changes, rules):
    as_a_suppliers(**changes)
    assert found().keys() == rules


def test_a_recording_that_is_gone_or_unreadable():
    described()
    Path("in/x/a.wav").write_bytes(b"RIFF")
    assert found().keys() == {"media-unreadable"}
    Path("in/x/a.wav").unlink()
    assert found().keys() == {"media-missing"}


def test_a_locator_cannot_lead_out_of_the_folder(tmp_path):
    outside = write_wave(tmp_path / "secret.wav", SOUND, RATE)
    for uri in ("../secret.wav", outside.as_uri()):
        mpeg7audio.Description(media=Media(uri)).write("a.xml")
        assert found().keys() == {"media-missing"}


def test_flacs_own_signature_and_every_track_are_checked():
    path = encode(Path("in/b.flac"), [SOUND, SOUND / 2], RATE)
    content = bytearray(path.read_bytes())
    mpeg7audio.convert(path, "b.xml")
    assert found("b.xml") == {}
    content[30] ^= 1
    path.write_bytes(content)
    assert "media-signature" in found("b.xml")
    path = encode(Path("in/c.mka"), tone(), codec="flac", second_track=noise())
    mpeg7audio.convert(path, "c.xml")
    assert found("c.xml") == {}
    encode(path, tone(), codec="flac", second_track=noise() / 2)
    assert "in track 2" in found("c.xml")["media-values"]


def test_mpeg7audioencs_documents_pass_with_their_own_audio_and_fail_with_anothers(shared):
    recordings = sorted(shared.glob("reference/audio/*.wav"))
    Path("other").mkdir()
    for recording, another in zip(recordings, np.roll(recordings, 1), strict=True):
        shutil.copyfile(another, Path("other", recording.name))
    documents = sorted(shared.glob("reference/mpeg7audioenc/*.xml"))
    assert len(documents) == 24
    for document in documents:
        assert found(document, recordings[0].parent) == {}, document
        assert "media-values" in found(document, "other"), document
