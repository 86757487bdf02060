"""What differs on Windows, tried with its path rules and its limits."""

import ntpath
import sqlite3
from types import SimpleNamespace

import pytest

import mpeg7audio
from mpeg7audio.batch import paths, pools, receipts
from mpeg7audio.retrieval import store
from mpeg7audio.verbs import conversion


@pytest.fixture
def windows_paths(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))


@pytest.mark.parametrize(
    ("files", "places"),
    [
        ([r"C:\tapes\a\1.wav", r"c:\Tapes\b\1.wav"], [r"a\1.wav", r"b\1.wav"]),
        ([r"C:\tapes\1.wav", r"D:\tapes\1.wav"], [r"C\tapes\1.wav", r"D\tapes\1.wav"]),
        ([r"C:\1.wav", r"\\nas\share\1.wav"], [r"C\1.wav", r"nas\share\1.wav"]),
    ],
)
def test_inputs_on_any_drives_get_places_inside_the_mirror(windows_paths, files, places):
    top = paths.common_folder(map(ntpath.dirname, files))
    assert [paths.place_under(file, top) for file in files] == places


def test_no_relative_path_leads_to_another_drive(windows_paths):
    assert paths.way_to(r"C:\in\1.wav", r"C:\out") == r"..\in\1.wav"
    assert paths.way_to(r"D:\in\1.wav", r"C:\out") is None
    assert paths.inside(r"C:\Out\1.xml", r"c:\out")
    assert not paths.inside(r"C:\outer\1.xml", r"C:\out")


def test_media_on_another_drive_is_located_by_a_file_uri(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "way_to", lambda path, folder: None)
    (record,) = mpeg7audio.convert(samples / "bell.wav", tmp_path, relative_to_output=True)
    assert mpeg7audio.read(record.output).media.uri == (samples / "bell.wav").as_uri()


def test_an_index_on_a_share_is_opened_by_its_plain_path(monkeypatch):
    opened, connect = [], sqlite3.connect
    share = SimpleNamespace(exists=bool, isfile=bool, abspath=ntpath.abspath)
    monkeypatch.setattr(store, "os", SimpleNamespace(path=share, fspath=str))

    def recording(address, **options):
        opened.append((address, options.get("uri", False)))
        return connect("", **options)

    monkeypatch.setattr(sqlite3, "connect", recording)
    store.Store(r"\\nas\share\a.index", mpeg7audio.InputError).close()
    assert opened == [(r"\\nas\share\a.index", False)]


@pytest.mark.parametrize("name", ["file:a%20b?mode=ro#c", ":memory:"])
def test_an_index_may_have_a_name_that_sqlite_reads_specially(samples, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    mpeg7audio.index(samples / "bell.wav", name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert len(mpeg7audio.search(name, samples / "bell.wav")) == 1


def test_no_more_workers_start_than_windows_allows(monkeypatch):
    asked = []
    monkeypatch.setattr(pools, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(pools, "ProcessPoolExecutor", lambda workers, *_: asked.append(workers))
    assert pools.LocalPool(len, 128).workers == 61
    assert asked == [61]


def test_without_extended_attributes_a_receipt_lies_beside_the_file(
    cli, samples, tmp_path, monkeypatch
):
    monkeypatch.setattr(receipts, "sys", SimpleNamespace(platform="win32"))
    for descriptors in ("power", "centroid"):
        assert cli("export", samples / "bell.wav", "-d", descriptors, "-o", "a.csv").status == 0
    table = tmp_path / "a.csv"
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        ".a.csv.mpeg7audio-receipt",
        "a.csv",
    ]
    table.write_text(table.read_text().replace("centroid", "brightness"))
    assert "was edited" in cli("export", samples / "bell.wav", "-o", "a.csv").err
