"""`export --vectors`: one row for each file."""

import numpy as np
import pandas as pd
import pytest

import mpeg7audio
from mpeg7audio import UsageError, Vectors
from tests.recordings import encode, noise, tone, write_wave

TITLE = 'Café, "noir"'


def from_npz(path):
    with np.load(path) as arrays:
        columns = {name: arrays[name] for name in arrays if name not in ("vectors", "names")}
        return pd.DataFrame(columns | dict(zip(arrays["names"], arrays["vectors"].T, strict=True)))


READERS = {
    "csv": pd.read_csv,
    "parquet": pd.read_parquet,
    "json": lambda path: pd.read_json(path, precise_float=True),
    "jsonl": lambda path: pd.read_json(path, lines=True, precise_float=True),
    "npz": from_npz,
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    mpeg7audio.convert(write_wave(folder / "a.wav", noise(1)), folder / "a.xml")
    tagged = encode(folder / "b.flac", tone(2), tags={"title": TITLE})
    mpeg7audio.convert(tagged, folder / "c.xml", descriptors="none")
    return [folder / "a.xml", tagged, folder / "c.xml"]


@pytest.mark.parametrize("form", READERS)
def test_each_format_has_a_row_for_each_file_that_has_a_vector(inputs, tmp_path, form):
    result = mpeg7audio.export(inputs, tmp_path / f"files.{form}", vectors=True, jobs=1)
    assert (result.files, [error.path for error in result.errors]) == (2, [str(inputs[2])])
    table = READERS[form](tmp_path / f"files.{form}")
    assert table["file"].tolist() == [str(path) for path in inputs[:2]]
    assert table["duration"].tolist() == [1, 2]
    assert table["creation.title"].fillna("").tolist() == ["", TITLE]
    expected = np.concatenate([each.values for each in mpeg7audio.vectors(inputs[:2], jobs=1)])
    np.testing.assert_array_equal(table[list(Vectors.names)].to_numpy(np.float32), expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.vtt", {}), ("a.csv", {"wide": True}), ("a.csv", {"descriptors": "all"})],
)
def test_other_layouts_do_not_go_with_it(inputs, tmp_path, name, options):
    with pytest.raises(UsageError, match="vectors gives a table of files"):
        mpeg7audio.export(inputs[0], tmp_path / name, vectors=True, **options)
