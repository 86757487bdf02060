"""An index that another program holds is healthy, and nothing may replace it."""

import sqlite3
from contextlib import closing

import pytest

from mpeg7audio import Index, OutputError, index
from mpeg7audio.retrieval import store


@pytest.mark.parametrize("force", [False, True])
def test_an_index_that_is_held_keeps_its_entries(samples, tmp_path, monkeypatch, force):
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.01)
    path = tmp_path / "sounds.index"
    index(samples / "classes/bell", path, jobs=1)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(OutputError, match=r"try again later$"):
            index(samples / "bell.wav", path, force=force)
    with Index(path) as kept:
        assert len(kept) == 6
