"""Every verb finds its files by one rule, and takes one input or many."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import Annotation, InputError, Results
from tests.recordings import encode, noise, tone, write_wave

QUICK = {"states": 1, "refine": False, "jobs": 1}
RECORDINGS = ["in/TAKE01", "in/a.wav", "in/b.ts"]
OTHERS = ["in/README", "in/cover.jpg"]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    write_wave(folder / "in/a.wav", noise(1, 16000), 16000)
    write_wave(folder / "in/TAKE01", tone(1, 16000), 16000)
    encode(folder / "in/b.ts", noise(1, 32000, 1), 32000, codec="mp2")
    for name in OTHERS:
        (folder / name).write_text("no sound here\n" * 30)
    sounds = {"noise": folder / "in/a.wav", "tone": folder / "in/TAKE01"}
    mpeg7audio.train(sounds, output=folder / "model.xml", **QUICK)
    mpeg7audio.index(folder / "in/a.wav", folder / "a.index")
    mpeg7audio.convert(folder / "in", folder / "xml")
    return folder


@pytest.fixture(autouse=True)
def here(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


OF_SOUNDS = {
    "describe": mpeg7audio.describe,
    "classify": lambda inputs, **more: mpeg7audio.classify("model.xml", inputs, **more),
    "segment": lambda inputs, **more: mpeg7audio.segment("model.xml", inputs, **more),
    "search": lambda inputs, **more: mpeg7audio.search("a.index", inputs, **more),
    "show": mpeg7audio.show,
    "qc": mpeg7audio.qc,
}
OF_DOCUMENTS = {
    "read": mpeg7audio.read,
    "validate": mpeg7audio.validate,
    "rescale": lambda inputs: mpeg7audio.rescale(inputs, 10),
}
WRITING = {
    "convert": lambda inputs, **more: mpeg7audio.convert(inputs, "out", **more),
    "export": lambda inputs, **more: mpeg7audio.export(inputs, "out.npz", **more),
    "index": lambda inputs, **more: mpeg7audio.index(inputs, "out.index", **more),
    "train": lambda inputs, **more: mpeg7audio.train({"x": inputs}, **QUICK, **more),
}


@pytest.mark.parametrize("verb", OF_SOUNDS | WRITING)
def test_every_verb_takes_the_same_files_and_names_the_rest(verb):
    seen, steps = [], []
    (OF_SOUNDS | WRITING)[verb]("in", watch=seen.append, progress=lambda *step: steps.append(step))
    assert sorted(each.file for each in seen if each.value is not None) == RECORDINGS
    assert sorted(each.file for each in seen if each.skipped) == OTHERS
    assert steps[-1] == (4, 4)


@pytest.mark.parametrize("verb", OF_SOUNDS | OF_DOCUMENTS)
def test_a_list_keeps_its_order_and_its_repeats(verb):
    call = (OF_SOUNDS | OF_DOCUMENTS)[verb]
    files = ["in/b.ts", "in/a.wav", "in/b.ts"]
    if verb in OF_DOCUMENTS:
        files = [f"xml/{name[3:]}.xml" for name in files]
    results = call(files)
    assert isinstance(results, Results)
    assert [each.file for each in results.outcomes] == files
    assert results == [call(file) for file in files]
    assert call([]) == []


@pytest.mark.parametrize("verb", OF_SOUNDS)
def test_a_failure_is_raised_unless_the_run_is_watched(verb):
    files = ["in/a.wav", "missing.wav", "in/TAKE01"]
    with pytest.raises(InputError, match=r"missing\.wav"):
        OF_SOUNDS[verb](files)
    results = OF_SOUNDS[verb](files, watch=lambda outcome: None)
    assert (len(results), [error.path for error in results.errors]) == (2, ["missing.wav"])


def test_verbs_that_write_copies_mirror_a_folder_and_record_failures():
    Path("xml/torn.xml").write_text("<Mpeg7")
    for results in (mpeg7audio.repair("xml", "r"), mpeg7audio.rescale("xml", 10, output="s")):
        assert (len(results), [error.path for error in results.errors]) == (3, ["xml/torn.xml"])
    assert sorted(os.listdir("r")) == sorted(os.listdir("s")) == sorted(os.listdir("xml"))[:3]
    mpeg7audio.segment("model.xml", "in", output="t", format="labels")
    mpeg7audio.show("in", "t")
    assert {"a.wav.labels.txt", "a.wav.html", "TAKE01.html"} < set(os.listdir("t"))


def test_timelines_of_many_are_printed_as_lines(cli):
    run = cli("segment", "model.xml", "in", "--format", "json")
    assert [json.loads(line)["file"] for line in run.out.splitlines()] == RECORDINGS


def test_a_repeated_file_has_its_own_keys_in_an_npz():
    assert mpeg7audio.export(["in/a.wav", "in/a.wav"], "out.npz", descriptors="power").files == 2
    with np.load("out.npz") as arrays:
        assert {"a.wav/power", "a.wav#2/power"} < set(arrays)


def test_skipped_files_are_counted_and_named_on_request(cli):
    for number in range(3):
        Path(f"in/{number}.txt").touch()
    assert "note: skipped 4 files: in/0.txt" in cli("classify", "model.xml", "in").err
    named = cli("classify", "model.xml", "in", "--verbose").err
    assert "note: skipped in/cover.jpg: not media" in named
    assert "note: skipped in/README: is not in a known audio" in named
    assert "skipped 8 files" in cli("validate", "in", "xml").err


@pytest.mark.parametrize("name", ["in/a.wav.xml", "in/a.wav.XML.gz", "in/out/first take.xml"])
def test_a_recording_and_its_description_count_once(name):
    os.mkdir("in/out")
    mpeg7audio.convert("in/a.wav", name)
    shutil.copy("model.xml", "in")
    results = mpeg7audio.classify("model.xml", "in")
    assert [each.file for each in results] == RECORDINGS
    assert results.skipped[name] == "counted with in/a.wav"
    assert "is a sound model" in results.skipped["in/model.xml"]
    assert len(mpeg7audio.classify("model.xml", ["in/a.wav", name])) == 2


def test_what_a_description_says_is_not_lost_by_counting_it_once():
    description = mpeg7audio.describe("in/a.wav", descriptors="power")
    replace(description, annotations=(Annotation("hiss", keyword=True),)).write("in/a.wav.xml")
    assert mpeg7audio.index("in", "out.index").added == RECORDINGS
    assert [match.file for match in mpeg7audio.search("out.index", label="hiss")] == ["in/a.wav"]
    assert mpeg7audio.search("out.index", "in/a.wav", identify=True)[0].file == "in/a.wav"
    assert mpeg7audio.export("in", "out.npz").files == 3
    with np.load("out.npz") as arrays:
        assert {"a.wav/power", "a.wav/envelope"} < set(arrays)
        assert "hiss" in arrays["a.wav/segment"]["text"]


def test_an_output_in_the_input_folder_is_no_input():
    for descriptors in ("power", "centroid"):
        assert mpeg7audio.export("in", "in/table", format="csv", descriptors=descriptors).files == 3
        assert len(mpeg7audio.repair("xml", "xml/repaired")) == 3


def test_a_class_without_sound_is_named(cli):
    for name in ("noise", "empty", "notes"):
        os.makedirs(f"data/{name}")
    shutil.copy("in/b.ts", "data/noise")
    shutil.copy("in/README", "data/notes")
    run = cli("train", "data", "-o", "m.xml", "--states", 1)
    assert "classes left out for having no sound: empty, notes" in run.err
    assert "m.xml: 1 class\n" in run.err
