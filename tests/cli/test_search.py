import json
import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import mpeg7audio
from mpeg7audio.description.description import Annotation
from mpeg7audio.description.media import Creation
from tests.recordings import noise, write_wave


def lines(run):
    return [json.loads(line) for line in run.out.splitlines()]


def test_a_folder_of_queries_gives_a_json_line_each(cli, samples):
    assert cli("index", samples / "classes", "-o", "index") == (0, "", "index: 18 added\n")
    run = cli("search", "index", samples / "classes/bird", "--top", 3, "--format", "json")
    assert run.status == 0
    assert [line["file"] for line in lines(run)] == sorted(map(str, samples.glob("classes/bird/*")))
    for line in lines(run):
        assert len(line["matches"]) == 3
        assert line["matches"][0] == {"file": line["file"], "score": 1}


def test_identify_prints_the_place_or_no_match(cli):
    sound = noise(70, 8000)
    write_wave(Path("long.wav"), sound, 8000)
    write_wave(Path("part.wav"), sound[round(61.5 * 8000) :], 8000)
    write_wave(Path("unknown.wav"), noise(5, 8000, 1), 8000)
    cli("index", "long.wav", "-o", "index")
    run = cli("search", "index", "part.wav", "unknown.wav", "--identify")
    assert (run.status, run.err) == (0, "")
    assert run.out.splitlines() == [
        "part.wav",
        "  1.000  long.wav  at 0:01:01.50",
        "         1.000  0:01:01.50 to 0:01:09.99  query 0:00:00.00 to 0:00:08.48",
        "unknown.wav",
        "  no match",
    ]
    run = cli("search", "index", "part.wav", "unknown.wav", "--identify", "--format", "json")
    (match,), none = (line["matches"] for line in lines(run))
    (occurrence,) = match.pop("occurrences")
    assert (match, none) == (
        {"file": "long.wav", "score": 1, "offset": 61.5, "relation": "excerpt"},
        [],
    )
    times = {"start": 61.5, "end": 70, "query_start": 0, "query_end": 8.5}
    assert occurrence == pytest.approx({**times, "speed": 1, "score": 1}, abs=0.03)


def test_duplicates_give_a_line_for_each_entry(cli):
    for name, seed in {"a": 1, "b": 2, "c": 1}.items():
        write_wave(Path(f"{name}.wav"), noise(3, 8000, seed), 8000)
    cli("index", "a.wav", "b.wav", "-o", "index")
    assert cli("search", "index", "--duplicates") == (0, "no duplicates\n", "")
    cli("index", "c.wav", "-o", "index")
    found = lines(cli("search", "index", "--duplicates", "--format", "json"))
    pairs = [(line["file"], [match["file"] for match in line["matches"]]) for line in found]
    assert pairs == [("a.wav", ["c.wav"]), ("b.wav", []), ("c.wav", ["a.wav"])]
    printed = cli("search", "index", "--duplicates").out
    assert "a.wav\n  1.000  c.wav  at 0:00:00.00  (copy)\n" in printed
    assert "b.wav" not in printed


def test_a_bad_input_fails_alone(cli, samples):
    Path("bad.wav").write_text("no sound")
    run = cli("index", "bad.wav", samples / "bell.wav", "-o", "index")
    assert run.status == 1
    assert run.err.startswith("error: bad.wav: ")
    assert run.err.endswith("index: 1 added, 1 failed\n")
    run = cli("search", "index", "bad.wav", samples / "bell.wav", "--format", "json")
    assert run.status == 1
    assert [("error" in line, len(line["matches"])) for line in lines(run)] == [(1, 0), (0, 1)]


def test_names_titles_and_labels_stay_text(cli):
    text = "=1+1 <b>[red]\"'); DROP TABLE entries; --\u202e\n"
    name, index = os.fsdecode(b"caf\xe9 \x1b[2J'.xml"), "a?mode=ro#%41 .index"
    described = mpeg7audio.describe(noise(), 44100)
    labels = (Annotation(f"{text}x", keyword=True),)
    replace(described, creation=Creation(f"{text}y"), annotations=labels).write(name)
    assert cli("index", name, "-o", index).status == 0
    assert sorted(os.listdir()) == [index, name]
    (line,) = lines(cli("search", index, "--label", f"{text}x", "--format", "json"))
    assert line["matches"] == [{"file": name, "score": 1, "label": f"{text}x", "title": f"{text}y"}]
    printed = cli("search", index, name).out.splitlines()
    assert len(printed) == 2
    assert all(map(str.isprintable, printed))
    assert "<b>[red]\"'); DROP TABLE" in printed[1]


@pytest.mark.parametrize(
    "arguments",
    [
        "index -o index",
        "index a.wav",
        "index a.wav -o index --remove --prune",
        "search index",
        "search index a.wav --top 0",
        "search index --label dog --identify",
        "search index a.wav --duplicates",
        "search index a.wav --threshold 2",
    ],
)
def test_wrong_usage_exits_2(cli, arguments):
    write_wave(Path("a.wav"), noise(0.1))
    cli("index", "a.wav", "-o", "index")
    assert cli(*arguments.split()).status == 2


@pytest.mark.parametrize("part", [b"TABLE traces", b"histograms_by_class ON", b"DELETE CASCADE"])
def test_stray_bytes_in_the_schema_are_called_damage(cli, samples, part):
    cli("index", samples / "bell.wav", "-o", "index")
    Path("index").write_bytes(Path("index").read_bytes().replace(part, b"\xf5" + part[1:]))
    run = cli("search", "index", samples / "bell.wav")
    assert (run.status, run.err.startswith("error: index: is damaged")) == (1, True)


def test_a_name_that_is_no_path_is_called_damage(cli, samples):
    cli("index", samples / "bell.wav", "-o", "index")
    with closing(sqlite3.connect("index")) as database, database:
        database.execute("UPDATE entries SET path = 1.5, file = 1.5")
    for command in (("search", "index", samples / "bell.wav"), ("index", "-o", "index", "--prune")):
        assert cli(*command).err.startswith("error: index: is damaged")
