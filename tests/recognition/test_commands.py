import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

import mpeg7audio

QUICK = ("--states", 2, "--no-refine", "--jobs", 1)
HOSTILE = '=cmd()\t<b>"x"\n\x9b$a_b$ 犬'


@pytest.fixture
def hostile(model, tmp_path):
    """The model, with a label for rain that other programs would act on."""
    *others, rain = model.stored.classes
    stored = replace(model.stored, classes=(*others, replace(rain, label=HOSTILE)))
    mpeg7audio.Model(stored).write(tmp_path / "hostile.xml")
    return tmp_path / "hostile.xml"


def test_train_then_classify(cli, samples):
    assert cli("train", samples / "classes", "-o", "model.xml", *QUICK).status == 0
    assert mpeg7audio.load_model("model.xml").stored.settings["refine"] == "false"
    run = cli("classify", "model.xml", samples / "bell.wav")
    assert (run.status, run.err) == (0, "")
    assert run.out.startswith(f"{samples / 'bell.wav'}: bell (")


def test_a_bad_query_fails_alone_and_the_model_is_no_query(cli, model, model_path, samples):
    shutil.copy(model_path, "model.xml")
    shutil.copy(samples / "bell.wav", "b.wav")
    Path("a.wav").write_bytes(b"not audio")
    run = cli("classify", "model.xml", ".", "--format", "json")
    broken, bell = map(json.loads, run.out.splitlines())
    assert run.status == 1
    assert "a.wav" in run.err
    assert (broken["label"], bool(broken["error"])) == (None, True)
    expected = model.classify("b.wav")
    assert bell == {
        "file": "./b.wav",
        "label": "bell",
        "confidence": expected.confidence,
        "scores": expected.scores,
    }


def test_classify_loads_neither_scipy_nor_scikit_learn(model_path, samples):
    command = ["-X", "importtime", "-m", "mpeg7audio", "classify", model_path, samples / "bell.wav"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "xmlschema"}


def test_labels_stay_text_when_classifying(cli, hostile, samples):
    def output(form):
        return cli("classify", hostile, samples / "classes/rain/6.wav", "--format", form).out

    assert json.loads(output("json"))["label"] == HOSTILE
    assert output("text")[:-1].isprintable()
    header, row = csv.reader(output("csv").splitlines())
    assert len(header) == len(row) == 6
    assert row[1].startswith("'=cmd()")


def test_labels_stay_text_in_timelines(cli, hostile, samples):
    for name in ("out.xml", "out.json", "out.txt"):
        assert cli("segment", hostile, samples / "scene.wav", "-o", name).status == 0
    assert mpeg7audio.read("out.xml").segments[0].label == HOSTILE
    segments = json.loads(Path("out.json").read_text())["segments"]
    assert [part["label"] for part in segments] == [HOSTILE, "bird", "silence", "bell"]
    rows = [line.split("\t") for line in Path("out.txt").read_text("utf-8").splitlines()]
    assert [(float(start), float(end)) for start, end, _ in rows] == [
        (part["start"], part["end"]) for part in segments
    ]
    assert rows[0][2].isprintable()


def test_segment_never_replaces_its_model(cli, hostile, samples):
    before = hostile.read_bytes()
    assert cli("segment", hostile, samples / "scene.wav", "-o", hostile).status == 1
    assert hostile.read_bytes() == before


def test_models_and_timelines_replace_their_own_kind_until_edited(cli, model_path, samples):
    train = ("train", samples / "classes", *QUICK, "-o")
    segment = ("segment", model_path, samples / "bell.wav", "-o")
    for command, other, name in ((train, segment, "model.xml"), (segment, train, "timeline.xml")):
        for output in (name, name, f"{name}.gz", f"{name}.gz"):
            assert cli(*command, output).status == 0
        assert cli(*other, name).status == 1
        Path(name).write_bytes(Path(name).read_bytes().replace(b">bell<", b">gong<"))
        assert "was edited" in cli(*command, name).err
        assert b">gong<" in Path(name).read_bytes()


def test_a_model_given_as_a_query_is_called_a_model(cli, model_path, samples):
    cli("index", samples / "bell.wav", "-o", "index")
    for command in (("classify", model_path), ("search", "index")):
        run = cli(*command, model_path, "--format", "json")
        assert run.status == 1
        assert json.loads(run.out)["error"].startswith("is a sound model, not a recording")


def test_evaluate_prints_and_draws_the_confusion_matrix(cli, samples):
    shutil.copytree(samples / "classes", "classes")
    Path("classes/rain").rename("classes/<i>$a_$")
    run = cli("evaluate", "classes", "--folds", 2, "-o", "matrix.svg", *QUICK)
    assert run.out.startswith("Accuracy 100.0%: 18 of 18 clips")
    assert run.out.splitlines()[-1].split() == ["3", "bird", "100.0%", ".", ".", "6"]
    texts = [text.text for text in etree.parse("matrix.svg").iter("{*}text")]
    assert (texts.count("<i>$a_$"), texts.count("6")) == (2, 3)
    result = json.loads(cli("evaluate", "classes", "--folds", 2, "--format", "json", *QUICK).out)
    assert (result["accuracy"], result["confusion"][0]) == (1, [6, 0, 0])
    assert result["settings"]["states"] == 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("train", "missing", "-o", "model.xml"), 1, "missing: No such file"),
        (("train", "missing", "-o", "model.xml", "--basis", "dct"), 2, "basis must be one of"),
        (("evaluate", "missing", "-o", "matrix.gif"), 2, "must end in .png or .svg"),
        (("train", "missing", "-o", "nowhere/model.xml"), 1, "its folder does not exist"),
        (("evaluate", "missing", "-o", "nowhere/matrix.png"), 1, "its folder does not exist"),
        (("train", "a.wav", "-o", "model.xml"), 1, "neither a folder of classes nor a CSV"),
        (("classify", "a.wav", "model.xml"), 1, "a.wav: is not a model"),
        (("classify", "missing.xml", "a.wav"), 1, "missing.xml: No such file"),
        (("segment", "model.xml", "a.wav", "--silence", 60), 2, "so it is negative"),
    ],
)
def test_mistakes_get_one_clear_line(cli, arguments, status, cause):
    run = cli(*arguments)
    assert (run.status, run.out, run.err.count("\n")) == (status, "", 1)
    assert cause in run.err
    assert not list(Path().iterdir())
