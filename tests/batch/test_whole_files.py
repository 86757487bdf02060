import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio import OutputError, convert
from mpeg7audio.batch.contents import is_remnant
from mpeg7audio.batch.outputs import Output, Receipted
from mpeg7audio.batch.whole_files import PARTIAL_SUFFIX


def output(path):
    return Output(str(path), Receipted("export"), (), lambda path: None)


def test_a_folder_run_removes_abandoned_partial_files_and_no_live_one(samples, tmp_path):
    (tmp_path / f".killed{PARTIAL_SUFFIX}").write_text("half")
    with output(tmp_path / "live.csv").opened() as stream:
        stream.write(b"first,")
        convert(samples / "classes/bell", tmp_path, descriptors="power")
        stream.write(b"second")
    assert (tmp_path / "live.csv").read_text() == "first,second"
    assert not list(tmp_path.glob(".*"))


def test_a_file_that_is_edited_while_its_replacement_is_made_stays(tmp_path):
    path = tmp_path / "a.csv"
    output(path).write([b"ours\n"])

    def pieces():
        yield b"new\n"
        path.write_text("theirs\n")

    with pytest.raises(OutputError, match="was edited"):
        output(path).write(pieces())
    assert (os.listdir(tmp_path), path.read_text()) == (["a.csv"], "theirs\n")


def test_a_file_whose_last_lines_were_deleted_is_edited_and_not_torn(tmp_path):
    path = tmp_path / "labels.txt"
    output(path).write([b"0\t1\ta\n1\t2\tb\n"])
    path.write_text("0\t1\ta\n")
    with pytest.raises(OutputError, match="was edited"):
        output(path).write([b"0\t1\ta\n1\t2\tb\n"])


@given(st.integers(1, 600_000), st.data())
def test_a_remnant_may_lack_bytes_but_holds_none_of_its_own(tmp_path, size, data):
    whole = (b"0123456789abc" * (size // 13 + 1))[:size]
    old = bytearray(whole[: data.draw(st.integers(1, size))])
    sector = 512 * data.draw(st.integers(0, len(old) // 512))
    old[sector : sector + 512] = bytes(len(old[sector : sector + 512]))
    (tmp_path / "new").write_bytes(whole)
    (tmp_path / "old").write_bytes(old)
    assert is_remnant(tmp_path / "old", tmp_path / "new")
    old[data.draw(st.integers(0, len(old) - 1))] = ord("X")
    (tmp_path / "old").write_bytes(old)
    assert not is_remnant(tmp_path / "old", tmp_path / "new")
