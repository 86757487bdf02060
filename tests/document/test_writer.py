import gzip
import os
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from lxml import etree

from mpeg7audio import Description, InputError, OutputError, Segment, Series, describe, read
from mpeg7audio.description.description import Annotation
from mpeg7audio.document import chunks
from tests.recordings import noise, tone, write_wave

TIMES = st.fractions(0, 200_000, max_denominator=192_000)


@pytest.mark.parametrize("version", [2001, 2004])
@pytest.mark.parametrize("descriptors", ["default", "default,mfcc"])
def test_output_is_officially_valid_and_reads_back(
    tmp_path, samples, assert_official, version, descriptors
):
    description = describe(samples / "bell.wav", descriptors=descriptors, schema_version=version)
    description.write(tmp_path / "a.xml")
    assert_official(tmp_path / "a.xml", extended="mfcc" in descriptors)
    back = read(tmp_path / "a.xml")
    assert back == description
    assert (back.media.uri, back.duration, back.schema_version) == ("bell.wav", 2, version)
    assert back.tool.startswith("mpeg7audio ")
    back.write(tmp_path / "b.xml")
    assert (tmp_path / "b.xml").read_bytes() == (tmp_path / "a.xml").read_bytes()


@given(arrays(np.uint32, (7, 3)))
@example(np.full((7, 3), 0x15AE43FD, np.uint32))
def test_every_float32_comes_back_exactly(tmp_path, bits):
    values = bits.view(np.float32)
    series = Series("projection", {"raw": values}, Fraction(1, 100))
    Description(descriptors={"projection": series}).write(tmp_path / "a.xml")
    back = read(tmp_path / "a.xml")["projection"].values
    assert back.dtype == np.float32
    np.testing.assert_array_equal(back, values)


@given(
    st.lists(
        st.tuples(TIMES, TIMES, st.text(st.characters(categories=["L", "P", "S"]), min_size=1)),
        max_size=3,
    )
)
def test_segment_times_and_labels_come_back_exactly(tmp_path, parts):
    segments = tuple(
        Segment(start, length, annotations=(Annotation(text, True, 0.5),))
        for start, length, text in parts
    )
    Description(duration=Fraction(400_000), segments=segments).write(tmp_path / "a.xml")
    assert read(tmp_path / "a.xml").segments == segments


def test_an_hour_passes_a_parser_at_its_default_limits(tmp_path, assert_official):
    samples = np.tile((noise(60, 8000) * 32767).astype(np.int16), 60)
    description = describe(samples, 8000)
    description.write(tmp_path / "hour.xml")
    assert_official(tmp_path / "hour.xml")
    assert read(tmp_path / "hour.xml") == description
    assert description["envelope"].values.shape == (359_998, 26)


@pytest.mark.parametrize("hop", ["10ms", Fraction(257, 22050)])
def test_chunks_cover_the_recording_and_join_again(tmp_path, monkeypatch, assert_official, hop):
    monkeypatch.setattr(chunks, "LONGEST_LIST", 5000)
    monkeypatch.setattr(chunks, "CHUNK_VALUES", 4000)
    description = describe(noise(5.003, 22050), 22050, hop=hop)
    description.write(tmp_path / "a.xml")
    assert_official(tmp_path / "a.xml")
    assert len(etree.parse(tmp_path / "a.xml").findall(".//{*}AudioSegment")) >= 4
    back = read(tmp_path / "a.xml")
    assert back == description
    assert back.segments == ()


def test_bytes_do_not_depend_on_jobs_folder_or_interface(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "LONGEST_LIST", 50_000)
    monkeypatch.setattr(chunks, "CHUNK_VALUES", 20_000)
    for folder in "ab":
        write_wave(tmp_path / folder / "x.wav", noise(30))
    cli("describe", "a/x.wav", "-o", "1.xml", "--jobs", 1)
    cli("describe", tmp_path / "b/x.wav", "-o", "2.xml", "--jobs", 3)
    cli("describe", "a", "-o", "out", "--gzip")
    describe("a/x.wav").write("3.xml")
    expected = gzip.decompress((tmp_path / "out/x.wav.xml.gz").read_bytes())
    assert [(tmp_path / f"{n}.xml").read_bytes() == expected for n in (1, 2, 3)] == [True] * 3
    assert cli("describe", "a/x.wav", "-o", "-").out.encode() == expected
    assert read("out/x.wav.xml.gz") == read("1.xml")


def test_an_invalid_description_is_refused_and_the_old_file_kept(tmp_path):
    (tmp_path / "a.xml").write_text("earlier")
    description = replace(describe(tone(0.1), 44100), annotations=(Annotation("x", confidence=7),))
    with pytest.raises(OutputError, match="would not be valid"):
        description.write(tmp_path / "a.xml", force=True)
    assert (os.listdir(tmp_path), (tmp_path / "a.xml").read_text()) == (["a.xml"], "earlier")


def test_a_description_never_replaces_its_audio(tmp_path):
    path = write_wave(tmp_path / "a.wav", tone(0.1))
    (tmp_path / "link.xml").symlink_to(path)
    for target in (path, tmp_path / "link.xml"):
        with pytest.raises(OutputError, match="also an input"):
            describe(path).write(target)
    assert path.read_bytes().startswith(b"RIFF")


def test_a_newer_format_is_refused(tmp_path):
    describe(tone(0.1), 44100).write(path := tmp_path / "a.xml")
    path.write_text(
        path.read_text().replace('"formatVersion" value="1"', '"formatVersion" value="2"')
    )
    with pytest.raises(InputError, match="newer"):
        read(path)


def test_a_missing_descriptor_names_the_command_that_makes_it():
    with pytest.raises(KeyError, match="describe -d harmonicity"):
        describe(tone(0.1), 44100)["harmonic_ratio"]
