import json
import os
import shutil
from dataclasses import replace

import pytest

from mpeg7audio import convert, read
from tests.recordings import encode, noise, tone, write_wave


@pytest.fixture
def archive(tmp_path):
    for index, name in enumerate(["a.wav", "disc 1/b.WAV", "disc 1/deep/no suffix"]):
        write_wave(tmp_path / "in" / name, noise(1.5, seed=index))
    encode(tmp_path / "in/c.flac", tone(1.5))
    return tmp_path / "in"


def outcomes(records):
    return {os.path.basename(record.file): record.outcome for record in records}


def redone(records):
    return [name for name, outcome in outcomes(records).items() if outcome != "current"]


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_messy_tree_is_mirrored_and_every_input_accounted_for(cli, archive, tmp_path):
    for name in ["cover.JPG", "a.wav.md5", "._a.wav", ".DS_Store", "README", "broken.mp3"]:
        (archive / name).write_bytes(b"not audio at all\n" * 20)
    (archive / "disc 1/loop").symlink_to(archive)
    (archive / "up").symlink_to(tmp_path)
    (archive / "self.wav").symlink_to("self.wav")
    os.mkfifo(archive / "pipe.wav")
    run = cli("describe", "in", "-o", "in/out", "--report", "report.jsonl")
    assert run.status == 1
    assert run.out.startswith("4 described, 0 up to date, 6 skipped, 2 failed; 6.0 s of audio")
    assert "error: in/broken.mp3: is not in a known" in run.err
    assert files(archive / "out") == [
        "a.wav.xml",
        "c.flac.xml",
        "disc 1/b.WAV.xml",
        "disc 1/deep/no suffix.xml",
    ]
    report = {
        line["file"]: line
        for line in map(json.loads, (tmp_path / "report.jsonl").read_text().splitlines())
    }
    assert len(report) == 12
    assert [name for name, line in report.items() if line["outcome"] == "failed"] == [
        "in/broken.mp3",
        "in/self.wav",
    ]
    assert (report["in/a.wav"]["duration"], report["in/a.wav"]["output"]) == (
        1.5,
        "in/out/a.wav.xml",
    )
    assert (
        cli("describe", "in", "-o", "in/out").out
        == "0 described, 4 up to date, 6 skipped, 2 failed\n"
    )


def test_several_inputs_keep_their_places(cli, archive, tmp_path):
    write_wave(archive / "other/b.WAV", tone())
    cli("describe", "in/disc 1/b.WAV", "in/other", "in/other/b.WAV", "-o", "out")
    assert files(tmp_path / "out") == ["disc 1/b.WAV.xml", "other/b.WAV.xml"]


def test_a_folder_without_media_is_an_error(cli, tmp_path):
    (tmp_path / "in").mkdir()
    run = cli("describe", "in", "-o", "out")
    assert (run.status, run.err) == (1, "error: in: no media files were found\n")


@pytest.mark.parametrize("gzip", [False, True])
def test_a_rerun_does_only_what_is_missing_or_stale(archive, tmp_path, gzip):
    out, suffix = tmp_path / "out", ".xml.gz" if gzip else ".xml"
    spare = write_wave(tmp_path / "spare.wav", noise(1.5, seed=9))
    first = convert(archive, out, gzip=gzip)
    again = convert(archive, out, gzip=gzip)
    assert redone(again) == []
    assert [(r.duration, r.size) for r in again] == [(r.duration, r.size) for r in first]

    (out / f"c.flac{suffix}").unlink()
    write_wave(archive / "a.wav", noise(1.5, seed=8))
    assert redone(convert(archive, out, gzip=gzip, replace_changed=True)) == ["a.wav", "c.flac"]

    # An older file of the same size takes the name; another only has its permissions changed.
    shutil.copy2(spare, archive / "a.wav")
    (archive / "c.flac").chmod(0o444)
    assert redone(convert(archive, out, gzip=gzip, replace_changed=True)) == ["a.wav"]
    assert len(redone(convert(archive, out, gzip=gzip, hop="20ms"))) == 4
    assert len(redone(convert(archive, out, gzip=gzip, hop="20ms", force=True))) == 4


def test_other_peoples_work_is_never_overwritten_without_force(archive, tmp_path):
    out = tmp_path / "out"
    convert(archive, out)
    (out / "a.wav.xml").write_text("<Mpeg7>somebody's own</Mpeg7>")
    edited = (out / "c.flac.xml").read_text().replace("<Name>flac", "<Name>FLAC, checked by ear")
    (out / "c.flac.xml").write_text(edited)
    records = convert(archive, out, hop="20ms")
    assert [record.outcome for record in records] == ["failed", "failed", "described", "described"]
    assert "did not write it" in records[0].cause
    assert "was edited" in records[1].cause
    assert "somebody" in (out / "a.wav.xml").read_text()
    assert (out / "c.flac.xml").read_text() == edited
    assert {record.outcome for record in convert(archive, out, force=True)} == {"described"}


def test_a_description_changed_in_python_is_its_authors_own(archive, tmp_path):
    convert(archive / "a.wav", tmp_path / "first.xml")
    replace(read(tmp_path / "first.xml"), notes=("mine",)).write(tmp_path / "a.xml")
    assert convert(archive / "a.wav", tmp_path / "a.xml")[0].outcome == "failed"


@pytest.mark.parametrize("kept", [0, 30_000])
def test_a_description_torn_by_a_power_cut_is_made_again(archive, tmp_path, kept):
    convert(archive, tmp_path / "out")
    whole = (path := tmp_path / "out/a.wav.xml").read_bytes()
    path.write_bytes(whole[:kept])
    assert redone(convert(archive, tmp_path / "out")) == ["a.wav"]
    assert path.read_bytes() == whole


@pytest.mark.parametrize("options", [{}, {"gzip": True}, {"descriptors": "mfcc", "hop": "5ms"}])
def test_a_dry_run_writes_nothing_and_estimates_the_space(archive, tmp_path, options):
    write_wave(archive / "long.wav", noise(40, 16000) * tone(40, 16000, 0.3), 16000)
    planned = convert(archive, tmp_path / "out", dry_run=True, **options)
    assert {record.outcome for record in planned} == {"planned"}
    assert not (tmp_path / "out").exists()
    real = convert(archive, tmp_path / "out", **options)
    assert [record.output for record in planned] == [record.output for record in real]
    assert sum(r.size for r in planned) == pytest.approx(sum(r.size for r in real), rel=0.15)


@pytest.mark.parametrize("lost", [1, 8, 10_000])
def test_a_gzipped_description_that_is_cut_short_is_redone(archive, tmp_path, lost):
    convert(archive, tmp_path / "out", gzip=True, jobs=1)
    torn = tmp_path / "out/a.wav.xml.gz"
    whole = torn.read_bytes()
    torn.write_bytes(whole[:-lost])
    assert redone(convert(archive, tmp_path / "out", gzip=True, jobs=1)) == ["a.wav"]
    assert torn.read_bytes() == whole


@pytest.mark.parametrize("name", ["in/c.flac", "c.flac.xml"])
def test_a_report_never_replaces_a_recording_or_a_description(cli, archive, tmp_path, name):
    cli("describe", "in/c.flac")
    before = (tmp_path / name).read_bytes()
    assert cli("describe", "--report", name, "in/a.wav").status == 2
    assert (tmp_path / name).read_bytes() == before


def test_locators_of_unrelated_inputs_do_not_name_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home/ann"))
    write_wave(tmp_path / "home/ann/private/a.wav", tone())
    write_wave(tmp_path / "mnt/tapes/side 1/b.wav", tone())
    inputs = [tmp_path / "home/ann/private/a.wav", tmp_path / "mnt/tapes"]
    records = convert(inputs, tmp_path / "out", jobs=1)
    assert [read(each.output).media.uri for each in records] == ["a.wav", "tapes/side%201/b.wav"]
