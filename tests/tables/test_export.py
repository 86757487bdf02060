import csv
import gzip
import json
import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from lxml import etree

import mpeg7audio
from mpeg7audio import InputError, UsageError, export
from mpeg7audio.description.description import Segment
from mpeg7audio.description.series import Scaling
from tests.examples import (
    HOP,
    HOSTILE,
    OCTAVES,
    holding,
    hostile,
    series,
    small,
    write_small,
)
from tests.recordings import noise, write_wave

TABLES = pytest.mark.parametrize("suffix", ["csv", "parquet"])
EVERY_FORMAT = pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "jsonl", "npz"])


def table(description, path, **options):
    export(description, path, **options)
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)


@pytest.fixture
def archive(tmp_path):
    """Audio at two sample rates, and a document with another descriptor."""
    write_wave(tmp_path / "in/a.wav", noise(0.2), 44100)
    write_wave(tmp_path / "in/deep/b.wav", noise(0.2, 8000), 8000)
    holding(series("power", [0.5, 0.25])).write(tmp_path / "in/c.xml.gz")
    (tmp_path / "in/cover.jpg").write_bytes(b"picture")
    return tmp_path / "in"


@TABLES
def test_each_number_has_its_time_unit_and_band(tmp_path, suffix):
    rows = table(small(), tmp_path / f"out.{suffix}")
    envelope = rows[rows.descriptor == "envelope"]
    assert envelope.value.tolist() == [n / 8 for n in range(12)]
    assert envelope.time.tolist() == [0] * 4 + [0.01] * 4 + [0.02] * 4
    assert envelope.low_hz.tolist() == [0, 250, 500, 1000] * 3
    np.testing.assert_equal(envelope.high_hz.to_numpy(), [250, 500, 1000, np.nan] * 3)
    assert (set(envelope.unit), set(envelope.duration)) == ({"power"}, {0.01})
    assert rows[rows.field == "function_2"].value.tolist() == [5, 6, 7, 8]
    whole = rows[rows.descriptor == "spectral_centroid"].iloc[0]
    assert (whole.time, whole.duration, whole.value, whole.unit) == (0, 0.04, 440, "Hz")


@TABLES
def test_duckdb_finds_labels_silence_faults_and_metadata(tmp_path, suffix):
    export(small(), path := tmp_path / f"out.{suffix}")
    columns = "segment, field, time, duration, component, value, text"
    rows = duckdb.sql(f"select {columns} from '{path}'").fetchall()
    assert (1, "label", 0, 0.02, None, 0.75, "dog") in rows
    assert (2, "silence", 0.02, 0.02, None, 1, None) in rows
    assert (0, "class", 0.01, None, 2, 3, "click") in rows
    assert (0, "sample_rate", 0, 0.04, None, None, "8000") in rows


def test_uneven_scaling_gives_each_element_its_own_span(tmp_path):
    fields = {"mean": [1, 2, 3, 4], "variance": [5, 6, 7, 8]}
    scaled = series("fundamental", fields, scaling=(Scaling(2, 2), Scaling(5, 2)), samples=12)
    child = Segment(Fraction(7), descriptors={"fundamental": replace(scaled, start=Fraction(7))})
    rows = table(holding(segments=(child,)), tmp_path / "out.csv")
    variance = rows[rows.field == "variance"]
    assert variance.time.tolist() == [7, 7.02, 7.04, 7.09]
    assert variance.duration.tolist() == [0.02, 0.02, 0.05, 0.03]
    assert (set(variance.unit), set(variance.segment)) == ({"Hz squared"}, {1})


def test_a_covariance_has_a_field_for_each_row(tmp_path):
    fields = {"mean": [[1, 2]], "covariance": [[[3, 4], [5, 6]]]}
    scaled = series("projection", fields, scaling=(Scaling(4, 1),), samples=4)
    rows = table(holding(scaled), tmp_path / "out.csv")
    assert rows[rows.field == "covariance_1"].value.tolist() == [5, 6]


def test_npz_holds_the_arrays_of_a_series(tmp_path):
    export(small(), tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as file:
        saved = dict(file)
    np.testing.assert_equal(saved["envelope"], np.arange(12).reshape(3, 4) / 8)
    assert saved["envelope.times"].tolist() == [0, 0.01, 0.02]
    assert saved["envelope.band_edges"].tolist() == [250, 500, 1000]
    assert (saved["spectral_centroid"], saved["spectral_centroid.unit"]) == (440, "Hz")
    labels = pd.DataFrame(saved["segment"]).query("field == 'label'")
    assert labels[["text", "time", "duration"]].values.tolist() == [["dog", 0, 0.02]]


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_json_opens_in_pandas_and_duckdb(tmp_path, suffix):
    export(small(), path := tmp_path / f"out.{suffix}")
    envelope = pd.read_json(path, lines=suffix == "jsonl").set_index("descriptor").loc["envelope"]
    assert envelope["values"][2] == [1, 1.125, 1.25, 1.375]
    assert (envelope.times, envelope.high_hz) == ([0, 0.01, 0.02], [250, 500, 1000, None])
    query = f"select unnest(times), unnest(\"values\")[2] from '{path}' where descriptor='envelope'"
    assert duckdb.sql(query).fetchall() == [(0, 0.125), (0.01, 0.625), (0.02, 1.125)]


def test_duckdb_keeps_json_values_that_first_appear_after_its_sample(tmp_path):
    export([holding(segments=(Segment(),) * 21_000), small()], path := tmp_path / "out.json")
    query = f"select max(component), max(low_hz[4]), max(\"values\"[1][1]) from '{path}'"
    assert duckdb.sql(query).fetchall() == [(2, 1000, 440)]


@TABLES
def test_wide_rows_are_frames_with_their_label(tmp_path, suffix):
    rows = table(small(), tmp_path / f"out.{suffix}", wide=True)
    bands = ["0.0_250.0", "250.0_500.0", "500.0_1000", "over_1000"]
    names = ["file", "time", "duration", "label", *(f"envelope_{b}Hz" for b in bands), "power"]
    assert list(rows) == names
    assert rows.label.tolist() == ["dog", "dog", "silence", "silence"]
    np.testing.assert_equal(rows["envelope_over_1000Hz"].to_numpy(), [0.375, 0.875, 1.375, np.nan])
    np.testing.assert_allclose(rows.power, [0.1, 0.2, 0.3, 0.4], rtol=1e-7)


@TABLES
def test_a_wide_archive_has_the_columns_of_every_file(archive, tmp_path, suffix):
    export(archive, path := tmp_path / f"out.{suffix}", wide=True)
    query = f"""select count(power), count("envelope_over_4000Hz"), count("envelope_over_16000Hz"),
        count("envelope_840.9_1000Hz") from '{path}' group by file order by file"""
    assert duckdb.sql(query).fetchall() == [(0, 0, 18, 18), (2, 0, 0, 0), (0, 18, 0, 18)]


@TABLES
def test_an_archive_keeps_the_bands_of_each_file(archive, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    assert export(archive, path).files == 3
    query = f"select max(low_hz) from '{path}' group by file order by file"
    assert duckdb.sql(query).fetchall() == [(16000,), (None,), (4000,)]


def test_an_npz_archive_is_keyed_by_place(archive, tmp_path):
    export(archive, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as saved:
        assert saved["deep/b.wav/envelope"].shape == (18, 26)
        assert saved["c.xml.gz/power"].tolist() == [0.5, 0.25]


@EVERY_FORMAT
def test_a_broken_file_fails_alone(cli, archive, tmp_path, suffix):
    cli("export", archive, "-o", f"clean.{suffix}", "-j", 1)
    (archive / "b.xml").write_text("<Mpeg7")
    run = cli("export", archive, "-o", f"out.{suffix}", "-j", 2)
    assert (run.status, run.out) == (1, f"out.{suffix}: 3 exported, 1 failed\n")
    assert run.err.startswith(f"error: {archive / 'b.xml'}")
    assert (tmp_path / f"out.{suffix}").read_bytes() == (tmp_path / f"clean.{suffix}").read_bytes()


@pytest.mark.parametrize("inputs", [["a.xml"], ["a.xml", "missing.wav"], ["empty"]])
def test_an_earlier_export_survives_when_nothing_can_be_read(cli, tmp_path, inputs):
    (tmp_path / "a.xml").write_text("<Mpeg7")
    (tmp_path / "empty").mkdir()
    (tmp_path / "out.csv").write_text("earlier")
    run = cli("export", *inputs, "-o", "out.csv")
    assert run.status == 1
    assert inputs[0] in run.err
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert cli("export", *inputs, "-o", "-").out == ""


def test_an_input_is_never_replaced(cli, tmp_path):
    write_small(tmp_path / "a.xml")
    before = (tmp_path / "a.xml").read_bytes()
    assert "also an input" in cli("export", "a.xml", "-o", "a.xml", "--format", "csv").err
    assert (tmp_path / "a.xml").read_bytes() == before


def test_standard_output_and_gzip_hold_the_same_table(cli, tmp_path):
    write_small(tmp_path / "a.xml")
    cli("export", "a.xml", "-o", "OUT.CSV.GZ")
    unpacked = gzip.decompress((tmp_path / "OUT.CSV.GZ").read_bytes()).decode()
    assert cli("export", "a.xml", "-o", "-").out == unpacked
    assert '"envelope","raw",0.02,0.01,3,1000.0,,1.375,"power"' in unpacked


def test_a_recording_and_its_document_export_alike(samples, tmp_path):
    mpeg7audio.describe(samples / "bell.wav").write(tmp_path / "bell.xml")
    direct = table(samples / "bell.wav", tmp_path / "a.parquet")
    stored = table(tmp_path / "bell.xml", tmp_path / "b.parquet")
    pd.testing.assert_frame_equal(direct.drop(columns="file"), stored.drop(columns="file"))


def test_descriptors_are_chosen_in_documents_and_measured_in_audio(samples, tmp_path):
    for source in (small(), samples / "bell.wav"):
        rows = table(source, tmp_path / "out.csv", descriptors="power")
        assert set(rows.descriptor[rows.field == "raw"]) == {"power"}
    with pytest.raises(InputError, match="describe -d harmonicity"):
        export(small(), tmp_path / "out.csv", descriptors="power,harmonic_ratio")


@pytest.mark.parametrize(
    ("output", "options"),
    [("a.xlsx", {}), ("a.npz", {"wide": True}), ("a.npz.gz", {}), ("a.csv", {"descriptors": "x"})],
)
def test_wrong_usage_is_refused(tmp_path, output, options):
    with pytest.raises(UsageError):
        export(small(), tmp_path / output, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("wide", [False, True])
def test_no_csv_cell_starts_a_formula(tmp_path, monkeypatch, wide):
    monkeypatch.chdir(tmp_path)
    hostile().write("=1+1 %s.xml")
    export("=1+1 %s.xml", "out.csv", wide=wide)
    with open("out.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["file"] for row in rows} == {"'=1+1 %s.xml"}
    texts = {row["label" if wide else "text"] for row in rows}
    assert {"'" * (text[0] in "=+-@") + text for text in HOSTILE} <= texts
    assert not any(text.startswith(tuple("=+-@")) for text in texts)


def test_other_formats_keep_text_exactly(tmp_path):
    for suffix in ("json", "parquet", "npz"):
        export(hostile(), tmp_path / f"out.{suffix}")
    records = json.loads((tmp_path / "out.json").read_bytes())
    assert {record["text"] for record in records} >= {*HOSTILE}
    assert set(pd.read_parquet(tmp_path / "out.parquet").text) >= {*HOSTILE}
    with np.load(tmp_path / "out.npz") as saved:
        assert set(saved["segment"]["text"]) >= {*HOSTILE}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
@EVERY_FORMAT
def test_an_undecodable_name_is_spelled_out(tmp_path, suffix):
    write_wave(tmp_path / "in" / os.fsdecode(b"caf\xe9.wav"), noise(0.05))
    assert not export(tmp_path / "in", tmp_path / f"out.{suffix}").errors
    assert b"xe9.wav" in (tmp_path / f"out.{suffix}").read_bytes()


@given(arrays(np.float32, st.tuples(st.integers(1, 5), st.just(4))), st.booleans())
def test_csv_numbers_read_back_exactly(tmp_path, values, wide):
    export(holding(series("envelope", values, attributes=OCTAVES)), tmp_path / "o.csv", wide=wide)
    rows = pd.read_csv(tmp_path / "o.csv")
    found = rows.filter(like="envelope") if wide else rows.value[rows.descriptor == "envelope"]
    np.testing.assert_array_equal(found.to_numpy(np.float32).ravel(), values.ravel())


@pytest.mark.parametrize("output", ["out.npz", "out.json", "out.parquet"])
def test_memory_does_not_grow_with_length(tmp_path, output):
    peaks = []
    for frames in (10, 250_000, 1_000_000):
        description = holding(series("projection", np.ones((frames, 4))))
        tracemalloc.start()
        export(description, tmp_path / output)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


def test_times_continue_from_block_to_block(tmp_path):
    export(holding(series("power", np.arange(300_000))), path := tmp_path / "out.parquet")
    query = f"select count(*), max(abs(time - value::double / 100)) from '{path}' where field='raw'"
    assert duckdb.sql(query).fetchall() == [(300_000, 0)]


def test_only_parquet_and_figures_need_an_extra(tmp_path):
    write_small(tmp_path / "a.xml")
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "matplotlib"]))
import mpeg7audio as m
for name in ("a.csv", "a.json", "a.npz"): m.export("a.xml", name)
m.show("a.xml", "a.html"), m.read("a.xml")._repr_html_()
for call in (lambda: m.export("a.xml", "a.parquet"), lambda: m.show("a.xml", "a.png")):
    try: call()
    except m.Mpeg7AudioError as error: print(str(error).split()[-1])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b'".[tables]"', b'".[plot]"'], done.stderr
    assert {path.suffix for path in tmp_path.iterdir()} == {
        ".xml",
        ".csv",
        ".json",
        ".npz",
        ".html",
    }


def test_another_producers_envelope_is_exported(shared, tmp_path):
    document = shared / "reference/mpeg7audioenc/sine1k_44100.all.xml"
    raw = etree.parse(document).xpath("//*[@*='AudioSpectrumEnvelopeType']//*[local-name()='Raw']")
    rows = table(document, tmp_path / "out.parquet")
    envelope = rows[rows.descriptor == "envelope"]
    np.testing.assert_array_equal(envelope.value, np.array(raw[0].text.split(), np.float32))
    loudest = envelope.loc[envelope.value.idxmax()]
    assert 1000 in (loudest.low_hz, loudest.high_hz)
    assert envelope.time.unique()[1] == float(HOP)


def test_what_the_reader_corrected_is_noted_and_listed(cli, shared, tmp_path):
    run = cli("export", shared / "third-party/files/opencast-catalog.xml", "-o", "out.csv")
    assert (run.status, "parts were corrected" in run.err) == (0, True)
    rows = pd.read_csv(tmp_path / "out.csv")
    assert rows.text[rows.field == "correction"].str.contains("MediaRelTimePoint").any()
    assert rows.time[rows.text == "Hello"].tolist() == [4055]


def test_a_model_is_exported_class_by_class(samples, tmp_path):
    mpeg7audio.train(samples / "classes", features="mfcc", states=2).write(tmp_path / "model.xml")
    rows = table(tmp_path / "model.xml", tmp_path / "out.csv")
    assert rows.text[rows.field == "label"].tolist() == ["bell", "bird", "rain"]
    sums = (
        rows[rows.field.str.startswith("transitions")].groupby(["descriptor", "field"]).value.sum()
    )
    assert sums.tolist() == pytest.approx([1] * 6)
    export(tmp_path / "model.xml", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as saved:
        assert saved["class_1.transitions"].sum(axis=1) == pytest.approx([1, 1])


def test_a_users_own_measure_can_be_chosen(tmp_path):
    own = mpeg7audio.Series("Crossings", [1, 2], hop=0.1)
    built = mpeg7audio.Description().with_series(own, mpeg7audio.Series("power", [1], hop=0.1))
    export(built, tmp_path / "a.npz", descriptors="Crossings")
    with np.load(tmp_path / "a.npz") as arrays:
        assert (arrays["Crossings"].tolist(), "power" in arrays) == ([1, 2], False)
    with pytest.raises(UsageError, match="no descriptor is called crosings"):
        export(built, tmp_path / "a.npz", descriptors="crosings")
