import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import mpeg7audio
from mpeg7audio import InputError, OutputError, UsageError
from tests.recordings import chunk, noise, write_wave


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["a/1.wav", "a/2.wav", "ab/3.wav"]):
        write_wave(Path(name), noise(1, 8000, seed), 8000)
    assert len(update(["a", "ab"]).added) == 3


def update(inputs, output="index", **options):
    return mpeg7audio.index(inputs, output, jobs=1, **options)


def indexed():
    return sorted(match.file for match in mpeg7audio.search("index", noise(1), 44100))


def source_of(seed):
    return [m.file for m in mpeg7audio.search("index", noise(1, 8000, seed), 8000, identify=True)]


def execute(statement, path="index"):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_a_rerun_analyses_and_writes_nothing(monkeypatch):
    before = Path("index").read_bytes()
    monkeypatch.setattr("mpeg7audio.verbs.entries.as_signal", None)
    changes = update(["a", "ab"])
    assert (len(changes.unchanged), changes.errors) == (3, [])
    assert Path("index").read_bytes() == before


def test_a_file_swapped_for_one_of_the_same_size_and_date_is_updated():
    status = os.stat("a/1.wav")
    write_wave(Path("a/1.wav"), noise(1, 8000, 7), 8000)
    os.utime("a/1.wav", ns=(status.st_atime_ns, status.st_mtime_ns))
    changes = update("a")
    assert (changes.updated, changes.unchanged) == (["a/1.wav"], ["a/2.wav"])
    assert (source_of(0), source_of(7)) == ([], ["a/1.wav"])


def test_another_spelling_is_the_same_entry():
    os.symlink("a", "link")
    assert update("link/../link/1.wav").unchanged == ["link/../link/1.wav"]
    assert indexed() == ["a/2.wav", "ab/3.wav", "link/../link/1.wav"]


def test_a_bad_file_fails_alone_and_keeps_its_entry():
    Path("a/1.wav").write_text("no sound")
    write_wave(Path("a/4.wav"), noise(1))
    changes = update(["a", "missing.wav"])
    assert sorted(error.path for error in changes.errors) == ["a/1.wav", "missing.wav"]
    assert indexed() == ["a/1.wav", "a/2.wav", "a/4.wav", "ab/3.wav"]


def test_removing_takes_a_folder_and_leaves_no_rows():
    shutil.rmtree("a")
    changes = update(["a", "never.wav"], remove=True)
    assert changes.removed == ["a/1.wav", "a/2.wav"]
    assert str(*changes.errors) == "never.wav: is not in the index"
    assert indexed() == ["ab/3.wav"]
    assert execute("SELECT count(*) FROM fingerprints") == [(1,)]


def test_files_that_have_gone_stay_until_pruned():
    os.remove("a/1.wav")
    os.remove("ab/3.wav")
    assert update("a").gone == ["a/1.wav"]
    assert len(indexed()) == 3
    assert update("a", prune=True).removed == ["a/1.wav"]
    assert update([], prune=True).removed == ["ab/3.wav"]
    assert indexed() == ["a/2.wav"]


def test_an_empty_mount_point_is_not_pruned():
    os.remove("ab/3.wav")
    changes = update("ab", prune=True)
    assert "holds no recordings" in str(*changes.errors)
    assert len(indexed()) == 3


def test_a_model_is_added_to_current_entries_and_stays(samples):
    model = mpeg7audio.train(samples / "classes")
    rain = samples / "classes/rain/1.wav"
    update(rain)
    assert update(rain, model=model).updated == [str(rain)]
    assert update(rain, model=model).unchanged == update(rain).unchanged == [str(rain)]
    assert [match.file for match in mpeg7audio.search("index", label="rain")] == [str(rain)]


def test_two_runs_at_once_both_take_effect():
    for name in ("4.wav", "5.wav"):
        write_wave(Path(name), noise(1))
    update("4.wav", progress=lambda *_: update(["4.wav", "5.wav"]))
    assert indexed() == ["4.wav", "5.wav", "a/1.wav", "a/2.wav", "ab/3.wav"]


@pytest.mark.parametrize("output", ["index", "new"])
def test_an_interruption_before_the_first_entry_leaves_everything_as_it_was(output):
    def interrupt(done, total):
        raise KeyboardInterrupt

    write_wave(Path("a/0.wav"), noise(1))
    before = Path("index").read_bytes(), sorted(os.listdir())
    with pytest.raises(KeyboardInterrupt):
        update("a", output, progress=interrupt)
    assert (Path("index").read_bytes(), sorted(os.listdir())) == before


@pytest.mark.parametrize("output", ["index", "new"])
def test_an_interrupted_run_keeps_its_work(output):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    for number in range(4):
        write_wave(Path(f"b/{number}.wav"), noise(1, 8000, 10 + number), 8000)
    with pytest.raises(KeyboardInterrupt):
        update("b", output, progress=interrupt)
    changes = update("b", output)
    assert (changes.unchanged, changes.added) == (["b/0.wav", "b/1.wav"], ["b/2.wav", "b/3.wav"])


def test_entries_are_saved_while_a_run_goes_on(monkeypatch):
    def count(done, total):
        counts.extend(execute("SELECT count(*) FROM entries")[0])

    counts = []
    monkeypatch.setattr("mpeg7audio.verbs.indexing.SAVE_SECONDS", 0)
    shutil.copytree("a", "b")
    update("b", progress=count)
    assert counts == [3, 4]


KILLED_WHILE_WRITING = """
import os, signal, sys, mpeg7audio
from mpeg7audio.retrieval.store import Store
add = Store.add
def add_and_die(store, *entry):
    store.execute("PRAGMA cache_size = 1")
    add(store, *entry)
    os.kill(os.getpid(), signal.SIGKILL)
Store.add = add_and_die
mpeg7audio.index("a/1.wav", sys.argv[1])
"""


@pytest.mark.parametrize("output", ["index", "new"])
def test_a_kill_halfway_through_writing_is_rolled_back(output):
    write_wave(Path("a/1.wav"), noise(600, 8000, 7), 8000)
    before = Path("index").read_bytes()
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, output])
    assert killed.returncode == -signal.SIGKILL
    assert os.path.getsize(f"{output}-journal")
    assert source_of(0) == ["a/1.wav"]
    assert Path("index").read_bytes() == before
    assert update("a/1.wav", output).errors == []
    assert execute("PRAGMA integrity_check", output) == [("ok",)]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: Path("index").write_text("my notes\n" * 100), "not an mpeg7audio index"),
        (lambda: Path("index").write_text("x"), "not an mpeg7audio index"),
        (lambda: execute("PRAGMA application_id = 0"), "not an mpeg7audio index"),
        (lambda: execute("PRAGMA user_version = 3"), "format version 3, newer"),
        (lambda: execute("UPDATE settings SET value = 2"), "recipe version 2, newer"),
        (lambda: execute("DROP TABLE traces"), "damaged"),
        (lambda: os.truncate("index", 9000), "damaged"),
    ],
)
def test_any_other_file_is_refused_and_untouched(spoil, cause):
    spoil()
    before = Path("index").read_bytes()
    with pytest.raises(OutputError, match=cause):
        update("a")
    with pytest.raises(InputError, match=cause):
        mpeg7audio.Index("index")
    assert Path("index").read_bytes() == before


@pytest.mark.parametrize(
    "change",
    [
        "statistics SET vector = x'00'",
        "outlines SET blocks = 'text'",
        "outlines SET frames = -1",
        "fingerprints SET frames = x'00'",
    ],
)
def test_spoiled_numbers_are_reported(change):
    execute(f"UPDATE {change}")
    with pytest.raises(InputError, match="damaged"):
        indexed(), source_of(0)


@pytest.mark.parametrize(
    ("output", "error"),
    [("a", OutputError), ("no/index", OutputError), ("-", UsageError), ("b.wav", UsageError)],
)
def test_a_bad_place_for_the_index_is_refused(output, error):
    with pytest.raises(error):
        update("a", output)
    assert sorted(os.listdir()) == ["a", "ab", "index"]


def test_searching_does_not_create_an_index():
    with pytest.raises(InputError, match="no such index"):
        mpeg7audio.Index("typo")
    assert not os.path.exists("typo")


def test_a_new_index_that_does_not_fit_the_disk_leaves_no_file(process, samples, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    run = process("index", samples / "classes", "-o", "new.index", preexec_fn=limit_file_size)
    assert (run.status, list(tmp_path.glob("new.index*"))) == (1, [])
    assert "new.index" in run.err


@pytest.fixture
def labelled():
    """The folder `a`, indexed with a model that gives each file its own class."""
    sounds = {"one": ["a/1.wav"], "two": ["a/2.wav"]}
    update("a", model=mpeg7audio.train(sounds, states=1, refine=False, jobs=1))
    assert classes() == {"a/1.wav": "one", "a/2.wav": "two"}


def classes():
    labels = [mpeg7audio.search("index", label=label) for label in ("one", "two")]
    return {match.file: match.label for matches in labels for match in matches}


def forget_contents():
    """Leave the stamps as the first release wrote them."""
    execute("UPDATE entries SET stamp = substr(stamp, 1, instr(stamp, '|') - 1)")


@pytest.mark.usefixtures("labelled")
@pytest.mark.parametrize("old", [False, True])
def test_unchanged_sound_keeps_its_class(old):
    if old:
        forget_contents()
    os.chmod("a/1.wav", 0o640)
    title = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Side two\0"))
    write_wave(Path("a/2.wav"), noise(1, 8000, 1), 8000, before=title)
    changes = update("a")
    assert changes.unchanged == ([] if old else ["a/1.wav"])
    assert classes() == {"a/1.wav": "one", "a/2.wav": "two"}
    assert mpeg7audio.search("index", label="two")[0].title == "Side two"
    assert execute("SELECT count(*) FROM histograms") == [(2,)]


@pytest.mark.usefixtures("labelled")
def test_another_sound_loses_the_class_with_a_note():
    write_wave(Path("a/1.wav"), noise(1, 8000, 9), 8000)
    assert "its class is gone" in update("a").notes["a/1.wav"]
    assert classes() == {"a/2.wav": "two"}


@pytest.mark.usefixtures("labelled")
@pytest.mark.parametrize("old", [False, True])
def test_entries_follow_a_folder_that_has_moved(old, monkeypatch):
    if old:
        forget_contents()
    else:
        monkeypatch.setattr("mpeg7audio.verbs.entries.as_signal", None)
    shutil.copytree("a", "new/place")
    shutil.rmtree("a")
    changes = update("new", prune=True)
    assert (changes.moved, changes.added) == (["new/place/1.wav", "new/place/2.wav"], [])
    assert classes() == {"new/place/1.wav": "one", "new/place/2.wav": "two"}
    assert len(indexed()) == 3
    assert len(update("new").unchanged) == 2


def test_a_copy_beside_its_original_is_an_entry_of_its_own():
    shutil.copytree("a", "copy")
    assert update("copy").added == ["copy/1.wav", "copy/2.wav"]


@pytest.mark.usefixtures("labelled")
def test_an_index_that_moves_with_its_files_loses_none_to_pruning(monkeypatch):
    os.mkdir("disk")
    for name in ("a", "ab", "index"):
        shutil.move(name, "disk")
    monkeypatch.chdir("disk")
    assert update("a/2.wav", remove=True).removed == ["a/2.wav"]
    changes = update([], prune=True)
    assert (changes.moved, changes.removed) == (["a/1.wav", "ab/3.wav"], [])
    assert classes() == {"a/1.wav": "one"}


def test_a_description_that_was_indexed_apart_joins_its_recording():
    mpeg7audio.convert("a/1.wav", "a")
    update("a/1.wav.xml")
    update("a")
    assert indexed() == ["a/1.wav", "a/2.wav", "ab/3.wav"]


def test_a_description_in_memory_stands_for_its_file():
    assert update(mpeg7audio.describe("a/1.wav")).updated == ["a/1.wav"]
    assert update("a").updated == ["a/1.wav"]
    assert indexed() == ["a/1.wav", "a/2.wav", "ab/3.wav"]


def test_a_description_with_no_file_is_known_by_its_name_or_its_sound():
    first, second = (mpeg7audio.describe(noise(1, 8000, seed), 8000) for seed in (7, 8))
    named, nameless = update([replace(first, source="take 1"), second]).added
    assert (named, source_of(7), source_of(8)) == ("take 1", [named], [nameless])
    assert update([], prune=True).removed == []
    assert update(second).updated == [nameless]
    assert update(["take 1", second], remove=True).removed == [nameless, named]
    assert len(indexed()) == 3


def test_two_descriptions_with_one_name_are_not_merged_in_silence():
    both = [replace(mpeg7audio.describe(noise(1, 8000, s), 8000), source="take") for s in (7, 8)]
    assert "the name of two descriptions" in str(*update(both).errors)
