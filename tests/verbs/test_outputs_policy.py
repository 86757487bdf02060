"""Every way of writing a file, against every row of the outputs policy."""

import gzip
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest

import mpeg7audio
from mpeg7audio import Annotation, Mpeg7AudioError
from tests.recordings import noise, tone, wave_bytes, write_wave

QUICK = "--states 1 --no-refine --iterations 1 -j 1"


class Writer(NamedTuple):
    """`how` is a command, or a function of the path, the variant and `force`.

    A command's `{}` is one of two `variants`, which give different outputs.
    """

    output: str
    input: str
    how: object
    variants: tuple = ("a", "b")


def write_measured(path, variant, force):
    mpeg7audio.describe(f"{variant}.wav").write(path, force=force)


def write_built(path, variant, force):
    description = mpeg7audio.describe("a.wav", descriptors="power")
    replace(description, annotations=(Annotation(variant),)).write(path, force=force)


def write_model(path, variant, force):
    sounds = {variant: ["a.wav"], "other": ["b.wav"]}
    mpeg7audio.train(sounds, states=1, refine=False, jobs=1).write(path, force=force)


WRITERS = {
    "describe": Writer("out.xml", "a.wav", "describe {}.wav -o"),
    "describe, gzipped": Writer("out.xml.gz", "a.wav", "describe {}.wav -o"),
    "describe --report": Writer("out.jsonl", "take.log", "describe take.log {}.wav -o m --report"),
    "annotate": Writer("out.xml", "a.xml", "annotate a.xml --segments {}.vtt -o"),
    "qc": Writer("out.csv", "a.wav", "qc {}.wav --fail-on none --format csv -o"),
    "rescale": Writer("out.xml", "a.xml", "rescale {}.xml --scale 2 -o"),
    "repair": Writer("out.xml", "a.xml", "repair {}.xml -o"),
    "train": Writer("out.xml", "a.csv", f"train {{}}.csv {QUICK} -o"),
    "evaluate": Writer("out.svg", "take.svg", f"evaluate {{}}.csv --folds 2 {QUICK} -o"),
    "segment": Writer("out.xml", "model.xml", "segment model.xml {}.wav -o"),
    "segment, labels": Writer(
        "out.txt", "model.xml", "segment model.xml {}.wav --format labels -o"
    ),
    "segment, json": Writer("out.json", "model.xml", "segment model.xml {}.wav --format json -o"),
    "index": Writer("out.index", "a.xml", "index {}.xml -o"),
    "export, csv": Writer("out.csv", "a.xml", "export {}.xml --format csv -o"),
    "export, json": Writer("out.json.gz", "a.xml", "export {}.xml --format json -o"),
    "export, npz": Writer("out.npz", "a.xml", "export {}.xml --format npz -o"),
    "export, parquet": Writer("out.parquet", "a.xml", "export {}.xml --format parquet -o"),
    "show, page": Writer("out.html", "a.xml", "show {}.xml -o"),
    "show, figure": Writer("out.png", "a.xml", "show {}.xml -d basis -o"),
    "Description.write": Writer("out.xml", "a.wav", write_measured),
    "Description.write, built": Writer("out.xml", "a.wav", write_built),
    "Model.write": Writer("out.xml", "a.wav", write_model),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, samples in (("a", noise(0.6, 8000)), ("b", tone(0.7, 8000))):
        write_wave(folder / f"{name}.wav", samples, 8000)
        mpeg7audio.convert(folder / f"{name}.wav", folder / f"{name}.xml")
        rows = [f"a.wav,{name}", "b.wav,other", f"take.svg,{name}", "b.wav,other"]
        (folder / f"{name}.csv").write_text("\n".join(["file,label", *rows]))
        (folder / f"{name}.vtt").write_text(f"WEBVTT\n\n00:00.000 --> 00:00.500\n{name}\n")
    for name in ("take.log", "take.svg"):
        shutil.copy(folder / "a.wav", folder / name)
    mpeg7audio.train(folder / "a.csv", states=1, refine=False, output=folder / "model.xml")
    mpeg7audio.index(folder / "b.wav", folder / "other.index")
    return folder


class Trial:
    def __init__(self, writer, cli):
        self.writer, self.cli, self.path = writer, cli, Path(writer.output)
        self.is_index = self.path.suffix == ".index"
        self.is_log = self.path.suffix == ".jsonl"

    def write(self, variant="a", force=False):
        """The error, or None."""
        how = self.writer.how
        if callable(how):
            try:
                return how(self.path, variant, force)
            except Mpeg7AudioError as error:
                return str(error)
        run = self.cli(*how.format(variant).split(), self.path, *(["--force"] if force else []))
        return run.err if run.status else None

    def written(self, variant="a", force=False):
        assert self.write(variant, force) is None
        return self.path.read_bytes()

    def assert_rewritten(self, whole, force=False):
        fresh = self.written(force=force)
        if self.is_index:
            assert [match.file for match in mpeg7audio.search(self.path, "a.wav")] == ["a.xml"]
        elif self.is_log:
            assert fresh.count(b'{"file": ') == fresh.count(b"\n") == 2
        else:
            assert fresh == whole

    def assert_refused(self, cause, force=False):
        before = self.path.read_bytes()
        error = self.write(force=force)
        assert self.path.read_bytes() == before
        assert self.path.name in error
        assert cause in error
        assert not list(Path().glob(".*partial"))


@pytest.fixture(params=WRITERS)
def trial(request, cli, inputs, tmp_path):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    return Trial(WRITERS[request.param], cli)


def an_input(trial):
    trial.path.symlink_to(trial.writer.input)
    for force in (False, True):
        trial.assert_refused("choose another name", force)


def a_recording(trial):
    for content in (wave_bytes(noise(0.2, seed=5)), b"fLaC, with a damaged header"):
        trial.path.write_bytes(content)
        for force in (False, True):
            trial.assert_refused("is a recording", force)


def nothing_or_an_empty_file(trial):
    whole = trial.written()
    trial.path.write_bytes(b"")
    trial.assert_rewritten(whole)


def a_zero_filled_file(trial):
    whole = trial.written()
    trial.path.unlink()
    trial.path.write_bytes(bytes(len(whole)))
    trial.assert_rewritten(whole)


def a_torn_file(trial):
    for kept in (0.6, 0.99, 0.002):
        whole = trial.written()
        trial.path.write_bytes(whole[: int(kept * len(whole)) + 1].rstrip(b"\n"))
        if trial.is_index and kept < 0.9:
            # It held other runs' entries too, so their loss must be seen.
            trial.assert_refused("--force")
        trial.assert_rewritten(whole, force=trial.is_index)


def the_same_bytes(trial):
    whole = trial.written()
    trial.path.unlink()
    trial.path.write_bytes(whole)
    # A report holds its run's times, so no later one has the same bytes.
    trial.assert_rewritten(whole, force=trial.is_log)


def an_earlier_output(trial):
    earlier, later = trial.written("b"), trial.written("a")
    assert earlier != later
    if trial.is_index:
        assert len(mpeg7audio.search(trial.path, "a.wav")) == 2
    elif not trial.is_log:
        trial.path.unlink()
        assert trial.written("a") == later


def an_edited_output(trial):
    whole = trial.written()
    if trial.is_index:
        with closing(sqlite3.connect(trial.path)) as database:
            database.execute("ALTER TABLE entries ADD COLUMN shelf")
        edits = [trial.path.read_bytes()]
    elif trial.path.suffix == ".gz":
        edits = [gzip.compress(gzip.decompress(whole).replace(b"a.wav", b"c.wav"))]
    else:
        edits = [whole + b"<!-- mine -->\n", whole.replace(b"0", b"7", 1)]
    for edited in edits:
        trial.path.write_bytes(edited)
        trial.assert_refused("--force replaces it")
    trial.assert_rewritten(whole, force=True)


def anything_else(trial):
    other = "a.xml" if trial.is_index else "other.index"
    foreign = b'<?xml version="1.0"?>\n<Mpeg7>theirs</Mpeg7>\n'
    for content in (b"name;shelf\nbell;42\n", foreign, Path(other).read_bytes()):
        trial.path.write_bytes(content)
        trial.assert_refused("--force replaces it")
    assert trial.written(force=True) != content


def a_private_source(trial):
    for path in Path().iterdir():
        path.chmod(0o600)
    trial.written()
    assert stat.S_IMODE(trial.path.stat().st_mode) == 0o600
    trial.path.chmod(0o644)
    trial.written("b")
    assert stat.S_IMODE(trial.path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "row",
    [
        *(an_input, a_recording, nothing_or_an_empty_file, a_zero_filled_file, a_torn_file),
        *(the_same_bytes, an_earlier_output, an_edited_output, anything_else, a_private_source),
    ],
)
def test_what_is_at_the_output_decides(trial, row):
    row(trial)


@pytest.fixture
def here(cli, inputs, tmp_path):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)


@pytest.mark.usefixtures("here")
def test_one_verbs_document_is_not_anothers_to_replace(cli):
    commands = ["describe a.wav", "rescale a.xml --scale 2", "segment model.xml a.wav"]
    commands += [f"train a.csv {QUICK}", "repair b.xml"]
    for first in commands[:-1]:
        assert cli(*first.split(), "-o", "out.xml", "--force").status == 0
        for second in commands:
            assert cli(*second.split(), "-o", "out.xml").status == (0 if second == first else 1)


@pytest.mark.usefixtures("here")
def test_corrected_labels_in_a_timeline_stay(cli):
    timeline = mpeg7audio.segment("model.xml", "a.wav")
    corrected = replace(timeline.segments[0], annotations=(Annotation("mine", keyword=True),))
    replace(timeline, segments=(corrected,)).write("out.xml")
    assert "changed in Python" in cli("segment", "model.xml", "a.wav", "-o", "out.xml").err


@pytest.mark.usefixtures("here")
def test_a_copy_does_not_make_an_edited_description_ours_again(cli):
    Path("a.xml").write_text(Path("a.xml").read_text().replace("<Name>wav", "<Name>checked"))
    mpeg7audio.read("a.xml").write("copy.xml")
    assert cli("describe", "a.wav", "-o", "copy.xml", "--hop", "20ms").status == 1
    mpeg7audio.read("b.xml").write("untouched.xml")
    assert Path("untouched.xml").read_bytes() == Path("b.xml").read_bytes()


@pytest.mark.usefixtures("here")
def test_a_description_is_saved_back_unless_its_file_has_changed():
    description = mpeg7audio.read("a.xml")
    for text in ("first", "second"):
        replace(description, annotations=(Annotation(text),)).write("a.xml")
        assert mpeg7audio.read("a.xml").annotations == (Annotation(text),)
    with pytest.raises(mpeg7audio.OutputError, match="changed in Python"):
        write_built("a.xml", "another program's", force=False)
    Path("a.xml").write_text(Path("a.xml").read_text().replace("second", "somebody else's"))
    with pytest.raises(mpeg7audio.OutputError, match="has changed since it was read"):
        description.write("a.xml")
    assert "somebody else's" in Path("a.xml").read_text()


@pytest.mark.usefixtures("here")
def test_a_smaller_result_is_never_saved_back_over_its_original():
    for result in (mpeg7audio.rescale("a.xml", 10), mpeg7audio.segment("model.xml", "a.xml")):
        with pytest.raises(mpeg7audio.OutputError, match="also an input"):
            result.write("a.xml", force=True)


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize("name", ["silence.raw", "silence.wav"])
def test_a_recording_of_zeros_is_known_by_its_name(cli, name):
    Path(name).write_bytes(bytes(8000))
    assert "is a recording" in cli("repair", "a.xml", "-o", name, "--force").err


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize(
    ("modes", "expected"),
    [((0o644, 0o444), 0o644), ((0o640, 0o644), 0o640), ((0o640, 0o400), 0o600)],
)
def test_an_output_is_readable_to_those_who_can_read_all_its_sources(modes, expected):
    for name, mode in zip(("a.xml", "b.xml"), modes, strict=True):
        os.chmod(name, mode)
    umask = os.umask(0o022)
    try:
        mpeg7audio.export(["a.xml", "b.xml"], "out.npz")
    finally:
        os.umask(umask)
    assert stat.S_IMODE(os.stat("out.npz").st_mode) == expected


@pytest.mark.usefixtures("here")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
def test_a_groups_recording_gives_that_groups_description():
    os.chown("a.wav", -1, 4321)
    os.chmod("a.wav", 0o640)
    for name in ("new.xml", "a.xml"):
        mpeg7audio.convert("a.wav", name)
        assert (os.stat(name).st_gid, stat.S_IMODE(os.stat(name).st_mode)) == (4321, 0o640)
