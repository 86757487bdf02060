"""`describe --update`, and descriptions to publish."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import Annotation, ErrorEvent, Segment, read
from tests.recordings import encode, noise, tone, write_wave

RATE = 8000
SOUND = np.concatenate([noise(1, RATE), np.zeros(RATE), noise(1, RATE, 1)])


@pytest.fixture(autouse=True)
def recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wave(Path("a.wav"), [SOUND, SOUND / 2], RATE)


def test_an_update_adds_the_named_descriptors_once_and_keeps_the_rest(cli):
    cli("describe", "a.wav", "--channels", 2, "--resample", 16000)
    before = read("a.wav.xml")
    assert cli("describe", "a.wav", "--update", "-d", "power,loudness").status == 0
    after = read("a.wav.xml")
    assert all(after[name] == before[name] for name in before)
    alone = mpeg7audio.describe("a.wav", descriptors="power", channels=2, resample=16000)
    assert (after["power"], "true_peak" in after) == (alone["power"], True)
    assert "up to date" in cli("describe", "a.wav", "--update", "-d", "power,loudness").out
    assert "up to date" in cli("describe", "a.wav", "--channels", 2, "--resample", 16000).out
    assert (
        "another --channels"
        in cli("describe", "a.wav", "--update", "-d", "spread", "--channels", 1).err
    )
    assert cli("describe", "a.wav", "--update").status == 2


def test_a_refreshed_descriptor_makes_the_first_request_stale(cli):
    cli("describe", "a.wav", "-d", "power")
    cli("describe", "a.wav", "--update", "-d", "power", "--hop", "1s")
    assert read("a.wav.xml")["power"].values.shape == (3,)
    cli("describe", "a.wav", "-d", "power")
    assert read("a.wav.xml")["power"].values.shape == (300,)


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_update_keeps_edits_and_their_protection(cli, by_hand):
    cli("describe", "a.wav", "-d", "power,silence,quality")
    talk, hum = (
        Segment(0, 1, annotations=[Annotation("talk")]),
        ErrorEvent("hum", 1, 0.5, comment="heard"),
    )
    read("a.wav.xml").with_segments(talk).with_events(hum).write("a.wav.xml")
    if by_hand:
        Path("a.wav.xml").write_text(Path("a.wav.xml").read_text().replace("talk", "song"))
    before = read("a.wav.xml")
    assert cli("describe", "a.wav", "--update", "-d", "silence,quality,centroid").status == 0
    after = read("a.wav.xml")
    assert sorted(after.segments, key=lambda each: each.start) == list(before.segments[::-1])
    assert (after.events, "centroid" in after) == (before.events, True)
    assert cli("describe", "a.wav").status == 1


def test_an_update_reaches_every_track(cli):
    encode(Path("a.mka"), tone(), codec="flac", second_track=noise())
    cli("describe", "a.mka", "-d", "centroid")
    cli("describe", "a.mka", "--update", "-d", "power")
    assert [list(each) for each in read("a.mka.xml").walk()] == [["centroid", "power"]] * 2


@pytest.mark.parametrize("is_ours", [True, False])
def test_an_update_refuses_another_recording(cli, is_ours):
    description = mpeg7audio.describe("a.wav", descriptors="power")
    description.write("a.xml") if is_ours else replace(description, tool=None).write("a.xml")
    before = Path("a.xml").read_bytes()
    write_wave(Path("a.wav"), [SOUND[::-1] / 2, SOUND], RATE)
    run = cli("describe", "a.wav", "-o", "a.xml", "--update", "-d", "centroid")
    assert (run.status, Path("a.xml").read_bytes()) == (1, before)
    assert "--replace-changed" in run.err


def test_a_suppliers_description_can_be_updated(cli, shared):
    reference = shared / "reference"
    Path("a.xml").write_bytes((reference / "mpeg7audioenc/dog_22050.silence.xml").read_bytes())
    before = read("a.xml")
    run = cli(
        "describe", reference / "audio/dog_22050.wav", "-o", "a.xml", "--update", "-d", "loudness"
    )
    after = read("a.xml")
    assert (run.status, after["power"], "loudness" in after) == (0, before["power"], True)


def test_none_is_only_metadata(cli, assert_official):
    cli("describe", "a.wav", "-d", "none")
    assert_official("a.wav.xml")
    description = read("a.wav.xml")
    assert (description.duration, description.media.channels) == (3, 2)
    assert (description.descriptors, description.segments, description.events) == ({}, (), ())
    run = cli("export", "a.wav.xml", "--wide", "-o", "a.csv")
    assert (run.status, os.path.exists("a.csv")) == (1, False)
    assert "no rows" in run.err


def test_a_catalogue_has_nothing_finer_than_a_second_even_with_a_model(samples):
    model = mpeg7audio.train(samples / "classes", states=1, refine=False, jobs=1)
    description = mpeg7audio.describe(samples / "scene.wav", descriptors="catalogue", model=model)
    over_time = [each for each in description.descriptors.values() if each.hop]
    assert all(each.step >= 1 and each.vector_size == 1 for each in over_time)
    assert {"power", "loudness", "bandwidth"} <= description.descriptors.keys()
    assert description["silence"]
    assert description.label in model.labels
    assert mpeg7audio.describe("a.wav", descriptors="catalogue,power")["power"].step < 1


def test_a_catalogue_of_a_crackly_talk_stays_under_a_megabyte_an_hour():
    sound = noise(360, RATE) * (np.arange(360 * RATE) % RATE < RATE / 2)
    sound[1000::RATE] = 0.9
    mpeg7audio.describe(sound, RATE, descriptors="catalogue").write("a.xml")
    assert os.path.getsize("a.xml") < 100_000
    assert {each.comment for each in read("a.xml").events} == {"click", "drop-out"}


def test_markers_hold_silences_and_faults(cli):
    assert cli("export", "a.wav", "-o", "a.txt").status == 0
    lines = Path("a.txt").read_text().splitlines()
    assert "1.000000\t2.000000\tsilence" in lines
    assert "1.000000\t2.000000\tdrop-out (channel 2)" in lines
    cli("export", "a.wav", "-d", "silence", "-o", "a.vtt")
    assert Path("a.vtt").read_text() == "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nsilence\n"
