"""A name that `describe` chooses belongs to one recording."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

import mpeg7audio
from mpeg7audio import OutputError, convert, read
from tests.recordings import chunk, encode, noise, tone, write_wave

STORED = Path(__file__).parents[1] / "stored/version-1"
TAGS = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Side one\0"))
OUT = Path("out/a.wav.xml")


@pytest.fixture(autouse=True)
def master(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_wave(Path("in/a.wav"), noise(8, 16000), 16000)


def describe(**options):
    (record,) = convert("in", "out", **{"descriptors": "power", "jobs": 1, **options})
    return record


def damage(path):
    """One sample changes, and neither the size nor the times do."""
    status, content = path.stat(), bytearray(path.read_bytes())
    content[100_001] ^= 0x40
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def sha256(path):
    return f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"


def test_file_times_count_for_nothing(master):
    describe()
    os.utime(master, (2e9, 2e9))
    os.utime(OUT, (1, 1))
    assert describe().outcome == "current"


@pytest.mark.parametrize("options", [{}, {"force": True}, {"hop": "20ms"}, {"dry_run": True}])
def test_a_changed_sound_fails_and_its_description_stays(master, options):
    describe()
    before = OUT.read_bytes()
    damage(master)
    record = describe(**options)
    assert (record.outcome, OUT.read_bytes()) == ("failed", before)
    assert "--replace-changed" in record.cause
    assert describe(replace_changed=True).outcome == "described"
    assert describe().outcome == "current"


def test_another_recording_of_the_same_name_does_not_take_the_default_name(cli, samples):
    assert cli("describe", samples / "classes/bell/1.wav").status == 0
    run = cli("describe", samples / "classes/bird/1.wav")
    assert (run.status, run.out) == (1, "")
    assert "another sound" in run.err
    assert cli("describe", samples / "classes/bird/1.wav", "-o", "1.wav.xml").status == 0


def test_new_tags_are_described_with_any_settings(master):
    describe(resample=8000)
    write_wave(master, noise(8, 16000), 16000, before=TAGS)
    assert describe(descriptors="envelope").outcome == "described"
    assert read(OUT).creation.title == "Side one"


@pytest.mark.parametrize("suffix", ["flac", "mp3", "m4a", "opus"])
def test_compressed_audio_keeps_its_identity_through_new_tags(master, suffix):
    master.unlink()
    path = Path(f"in/b.{suffix}")
    encode(path, tone(1, 48000), 48000)
    describe()
    level = {"compression_level": "0"} if suffix == "flac" else None
    encode(path, tone(1, 48000), 48000, tags={"title": "New"}, codec_options=level)
    assert describe().outcome == "described"
    encode(path, tone(1, 48000, 1200), 48000)
    assert describe().outcome == "failed"


def test_another_track_of_a_retagged_file_is_a_change_of_settings(master):
    master.unlink()
    tracks = {"codec": "flac", "second_track": noise()}
    encode(Path("in/b.mka"), tone(), **tracks)
    describe(track=2)
    encode(Path("in/b.mka"), tone(), tags={"title": "New"}, **tracks)
    assert describe().outcome == "described"


def test_a_checksum_once_recorded_is_kept(master):
    describe()
    assert describe(checksum=True).outcome == "described"
    assert describe().outcome == "current"
    for options in ({"descriptors": "centroid"}, {"force": True}):
        assert describe(**options).outcome == "described"
        assert read(OUT).media.checksum == sha256(master)
    OUT.write_bytes(OUT.read_bytes()[:5000])
    assert describe().outcome == "described"
    assert read(OUT).media.checksum == sha256(master)


@pytest.mark.parametrize("output", ["out", str(OUT)])
@pytest.mark.parametrize("force", [False, True])
def test_a_checksum_that_no_longer_holds_needs_the_flag_under_any_name(master, output, force):
    describe(checksum=True)
    good = sha256(master)
    write_wave(master, noise(8, 16000), 16000, before=TAGS)
    (record,) = convert(master, output, force=force)
    assert (record.outcome, read(OUT).media.checksum) == ("failed", good)
    convert(master, output, replace_changed=True)
    assert read(OUT).media.checksum == sha256(master) != good


def test_python_does_not_drop_a_checksum_either(master):
    describe(checksum=True)
    with pytest.raises(OutputError, match="records a checksum"):
        mpeg7audio.describe(master).write(OUT)
    mpeg7audio.describe(master, checksum=True).write(OUT)


@pytest.mark.parametrize("name", ["out/a.wav.xml", "out/a.wav.xml.gz"])
@pytest.mark.parametrize("block", [0, 1, -1])
def test_a_zeroed_block_is_noticed_and_redone(name, block):
    options = {"descriptors": "envelope", "gzip": name.endswith("gz")}
    describe(**options)
    whole = Path(name).read_bytes()
    start = range(0, len(whole), 4096)[block]
    Path(name).write_bytes((whole[:start] + bytes(4096) + whole[start + 4096 :])[: len(whole)])
    assert describe(**options).outcome == "described"
    assert Path(name).read_bytes() == whole


@pytest.mark.parametrize("descriptors", ["default", "centroid"])
@pytest.mark.parametrize(("sound", "outcome"), [("bird", "described"), ("bell", "failed")])
def test_a_description_of_the_first_release_knows_its_recording(
    master, samples, descriptors, sound, outcome
):
    shutil.copy(samples / f"classes/{sound}/1.wav", master)
    os.mkdir("out")
    shutil.copy(STORED / "bird.xml.gz", "out/a.wav.xml.gz")
    assert describe(gzip=True, descriptors=descriptors).outcome == outcome


def test_a_current_description_follows_its_recording_into_privacy(master):
    describe()
    master.chmod(0o600)
    assert describe().outcome == "current"
    assert OUT.stat().st_mode & 0o777 == 0o600
