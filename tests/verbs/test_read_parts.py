"""Reading some descriptors or some time of a description, and going through it in parts."""

import re
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpeg7audio
from mpeg7audio import Description, InputError, OutputError, Segment, Series
from mpeg7audio.description.series import Scaling
from mpeg7audio.document import chunks, deferring, parsing
from tests.recordings import noise, write_wave

LAYOUTS = ("ours", "gzipped", "chunks", "prefixed", "cdata", "columns", "references", "utf-16")
RAW = re.compile(r"(<Raw[^>]*>)([^<]*)")


def random_values(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def example():
    uneven = (Scaling(4, 100), Scaling(1, 200), Scaling(50, 8))
    bands = {"loEdge": 500, "hiEdge": 2000, "octaveResolution": "1"}
    inner = Segment(2, 5).with_series(Series("spread", random_values(500), hop=0.01))
    return Description(duration=10, segments=(inner, Segment(8, 0))).with_series(
        Series("envelope", random_values(1000, 4), 0.01, bands),
        Series("power", {"mean": random_values(308)}, 0.01, scaling=uneven, samples=990),
        Series("centroid", random_values(300), hop=Fraction(1, 30)),
        Series("loudness", -23),
    )


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The example in each layout."""
    folder = tmp_path_factory.mktemp("layouts")
    paths = {name: folder / f"{name}.xml" for name in LAYOUTS} | {"gzipped": folder / "a.xml.gz"}
    example().write(paths["ours"])
    example().write(paths["gzipped"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "LONGEST_LIST", 1000)
        patch.setattr(chunks, "CHUNK_VALUES", 900)
        example().write(paths["chunks"])
    text = paths["ours"].read_text().replace("<Name>mpeg7audio", "<Name>other")
    for name, edit in {
        "prefixed": lambda m: m[1].replace("<", "<mpeg7:") + m[2] + "<!-- end -->",
        "cdata": lambda m: f"{m[1]}<![CDATA[{m[2]}]]>",
        "columns": lambda m: m[1] + "".join(f"\r\n\t{float(x):.8E}" for x in m[2].split()),
        "references": lambda m: m[1] + m[2].replace("\n", "&#10;", 3),
    }.items():
        edited = RAW.sub(edit, text)
        paths[name].write_text(edited.replace("<!-- end --></", "<!-- end --></mpeg7:"))
    paths["utf-16"].write_text(text.replace("UTF-8", "UTF-16"), "utf-16")
    return paths


def series_of(description):
    every = [each for part in description.walk() for each in part.descriptors.values()]
    return [each for each in every if each.hop]


def elements(descriptions):
    """The name, time and numbers of every element of every series, in an order of their own."""
    return sorted(
        (series.name, name, round(time, 7), row.tobytes())
        for description in descriptions
        for series in series_of(description)
        for name, values in series.fields.items()
        for time, row in zip(series.times.tolist(), values, strict=True)
    )


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.sampled_from(LAYOUTS), st.integers(0, 9_999), st.integers(1, 6_000), st.integers(1500, 9000)
)
def test_a_range_is_the_slice_of_the_whole(stored, layout, first, length, block):
    start, end = first / 1000, (first + length) / 1000
    with pytest.MonkeyPatch.context() as patch:
        for module in (deferring, parsing):
            patch.setattr(module, "BLOCK", block)
        part = mpeg7audio.read(stored[layout], time_range=(start, end))
    assert elements([part]) == [each for each in elements([example()]) if start <= each[2] < end]
    assert (float(part.start), float(part.end)) == (start, min(end, 10))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("length", ["777ms", "4s", "1h"])
def test_consecutive_parts_hold_every_element_once(stored, layout, length):
    parts = list(mpeg7audio.read_parts(stored[layout], length))
    assert elements(parts) == elements([example()])
    assert sum(part.duration for part in parts) == 10
    assert sum(each.duration == 0 for part in parts for each in part.segments) == 1


def test_other_producers_documents_give_the_same_in_parts(shared, monkeypatch):
    monkeypatch.setattr(deferring, "SHORTEST_RUN", 1)
    compared = 0
    for whole in mpeg7audio.read(shared / "third-party", watch=lambda outcome: None, jobs=1):
        part = mpeg7audio.read(whole.source, descriptors="all")
        assert (part.descriptors, part.segments) == (whole.descriptors, whole.segments)
        assert (part.words, part.identifiers) == (whole.words, whole.identifiers)
        assert len(part.models) == len(whole.models)
        assert {re.sub(" and .* more", "", each) for each in part.corrections} <= {
            re.sub(" and .* more", "", each) for each in whole.corrections
        }
        if series_of(whole):
            length = max(each.times[-1] - each.times[0] for each in series_of(whole)) / 3 + 0.01
            assert elements(mpeg7audio.read_parts(whole.source, length)) == elements([whole])
            compared += 1
    assert compared >= 5


def test_only_the_named_descriptors_are_read(stored):
    part = mpeg7audio.read(stored["chunks"], descriptors="envelope,loudness")
    assert part.descriptors == {name: example()[name] for name in ("envelope", "loudness")}
    assert (part.settings["readInPart"], "timeRange" in part.settings) == ("envelope,loudness", 0)
    with pytest.raises(InputError, match="no tempo in this description"):
        mpeg7audio.read(stored["ours"], descriptors="tempo")


def test_a_value_for_all_of_the_time_is_not_given_for_some_of_it(stored):
    assert "loudness" not in mpeg7audio.read(stored["ours"], time_range=(0, 9))
    assert "loudness" in mpeg7audio.read(stored["ours"], time_range=(0, 11))


def test_a_range_outside_the_description_is_refused(stored):
    with pytest.raises(InputError, match="covers 0 to 10 s, which is outside"):
        mpeg7audio.read(stored["ours"], time_range="10,")


@pytest.mark.parametrize("scale", [None, "400ms"])
@pytest.mark.parametrize("options", [{"descriptors": "projection"}, {"time_range": "0.5,2.2"}])
def test_a_part_never_replaces_or_passes_for_the_whole(tmp_path, options, scale):
    recording, path = write_wave(tmp_path / "a.wav", noise(3)), tmp_path / "a.wav.xml"
    mpeg7audio.convert(recording, path, scale=scale)
    part = mpeg7audio.read(path, **options)
    with pytest.raises(OutputError):
        part.write(path, force=True)
    part.write(tmp_path / "part.xml")
    again = mpeg7audio.read(tmp_path / "part.xml")
    assert (again, again.stamp, "basis" in again) == (part, None, True)
    assert "readInPart" in again.settings
    assert "only a part" in again.notes[-1]
    findings = mpeg7audio.validate(tmp_path / "part.xml", media=tmp_path).findings
    assert {each.rule for each in findings} <= {"media-not-checked"}
    assert mpeg7audio.convert(recording, tmp_path / "part.xml")[0].outcome != "current"


def test_the_numbers_of_the_rest_are_neither_converted_nor_held(tmp_path):
    values = random_values(400_000)
    Description().with_series(Series("power", values, hop=0.01)).write(tmp_path / "a.xml")
    text = (tmp_path / "a.xml").read_text()
    (tmp_path / "a.xml").write_text(text.replace(f" {values[200_000]!s} ", " oops "))
    mpeg7audio.read(tmp_path / "a.xml", time_range=(1, 2))
    tracemalloc.start()
    part = mpeg7audio.read(tmp_path / "a.xml", time_range=(10, 20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert part["power"].values.tolist() == values[1000:2000].tolist()
    assert peak < len(text) / 2
    with pytest.raises(InputError, match="'oops' in a series is not a number"):
        mpeg7audio.read(tmp_path / "a.xml", time_range=(1990, 2010))


def test_a_cut_off_document_is_refused_at_its_true_line(stored, tmp_path):
    (tmp_path / "a.xml").write_bytes(stored["ours"].read_bytes()[:-900])
    causes = []
    for options in ({}, {"time_range": (0, 1)}):
        with pytest.raises(InputError, match="cut short") as caught:
            mpeg7audio.read(tmp_path / "a.xml", **options)
        causes.append(caught.value.line)
    assert causes[0] == causes[1] > 1000
