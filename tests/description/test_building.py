"""Descriptions that users build."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mpeg7audio import (
    Annotation,
    Creation,
    Description,
    ErrorEvent,
    Media,
    OutputError,
    Segment,
    Series,
    Silence,
    UsageError,
    describe,
    export,
    read,
    rescale,
    show,
    train,
    validate,
)
from mpeg7audio.document import chunks
from mpeg7audio.recognition.timelines.timeline import timeline
from tests.recordings import noise


@pytest.fixture
def back(tmp_path, assert_official):
    """back(description) is what is read from its file, in which nothing is wrong."""

    def write_and_read(description):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.xml"
        description.write(path)
        assert_official(path, extended=True)
        assert [each for each in validate(path).findings if each.severity == "error"] == []
        return read(path)

    return write_and_read


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (0.1, Fraction(1, 10)),
        (0.1 + 0.2, Fraction(3, 10)),
        (np.float32(0.1), Fraction(1, 10)),
        (np.float64(3600.01), Fraction(360001, 100)),
        (np.int16(2), 2),
        (512 / 22050, Fraction(512, 22050)),
    ],
)
def test_any_number_is_the_time_that_was_meant(given, meant):
    segment, event = Segment(given, given), ErrorEvent("click", np.int64(1), given, given)
    series = Series("power", [1], hop=given, start=given)
    times = [segment.start, segment.duration, event.start, event.duration, series.hop, series.start]
    assert times == [meant] * 6
    assert {type(time) for time in times} == {Fraction}


def test_a_description_is_built_from_plain_values(back):
    bark = Segment(
        0.5, 0.25, annotations=[Annotation("dog", True, np.float32(0.9))], criteria="mine"
    )
    built = (
        Description(duration=2, creation=Creation("Yard", tools=["ears"]), media=Media("a.wav"))
        .with_segments(bark.with_series(Series("power", [1, 2], hop=0.1)))
        .with_segments(Segment(1, 1, criteria="mine", silence=Silence(min_duration=0.2)))
        .with_events(ErrorEvent("click", 1, 0.7))
        .with_series(Series("centroid", np.linspace(0, 1, 20), hop=0.1))
    )
    found = back(built)
    assert replace(found, tool=None, schema_version=2001) == built
    assert found.segments[0]["power"].times.tolist() == [0.5, 0.6]


@pytest.mark.parametrize(
    ("values", "hop"), [([1, 2, 3, 4], 0.5), (np.ones((4, 3)), 0.5), (7, None), ([1, 2], None)]
)
def test_a_measure_of_one_s_own_is_written_exported_and_shown(values, hop, back, tmp_path):
    series = Series("zero_crossings", values, hop, {"unit": "1/s"})
    found = back(Description(duration=2).with_series(series))
    assert (found["zero_crossings"], found["zero_crossings"].unit) == (series, "1/s")
    assert found.corrections == ()
    export(found, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert np.array_equal(arrays["zero_crossings"], values)
    assert "zero_crossings" in show(found)
    show(found, tmp_path / "a.html")
    assert "zero" in (tmp_path / "a.html").read_text()
    assert back(rescale(found, 2))["zero_crossings"].elements == (2 if hop else 1)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("stored", [False, True])
def test_a_part_keeps_its_start(long, stored, back, monkeypatch):
    if long:
        monkeypatch.setattr(chunks, "LONGEST_LIST", 1000)
        monkeypatch.setattr(chunks, "CHUNK_VALUES", 900)
    whole = describe(noise(3, 16000), 16000, descriptors="envelope,power")
    whole = back(whole) if stored else whole
    parts = {"envelope": whole["envelope"].part(100, 200), "envelope#2": whole["envelope"]}
    found = back(replace(whole, descriptors={**parts, "power": whole["power"]}))
    assert found["envelope"].times[[0, -1]].tolist() == [1, 1.99]
    assert (found["envelope#2"], found["power"]) == (whole["envelope"], whole["power"])
    assert found.segments == ()


@pytest.mark.parametrize(
    "build",
    [
        lambda: Segment(0, -1),
        lambda: Segment(float("nan")),
        lambda: Segment(10**400),
        lambda: Segment("1"),
        lambda: Segment(None),
        lambda: Segment(annotations=["text"]),
        lambda: Segment(annotations=Annotation("alone")),
        lambda: Segment(segments=Segment()),
        lambda: Segment(descriptors=[Series("power", 1)]),
        lambda: Segment(descriptors={"power": [1, 2]}),
        lambda: Segment(descriptors={"loudness": Series("power", 1)}),
        lambda: Segment(creation="title"),
        lambda: Segment().with_series([1]),
        lambda: Description(notes="one note"),
        lambda: Description(schema_version=2002),
        lambda: Annotation(3),
        lambda: Annotation("a", confidence="high"),
        lambda: ErrorEvent("click", 1.5, 0),
        lambda: Creation("a", creators=["b"]),
        lambda: Media(channels="two"),
        lambda: Series("two words", [1], 1),
        lambda: Series("silence", [1], 1),
        lambda: Series("power", [], 1),
        lambda: Series("power", ["a"], 1),
        lambda: Series("power", [1j], 1),
        lambda: Series("power", [1e300], 1),
        lambda: Series("power", [1], 0),
        lambda: Series("power", [1, 2]),
        lambda: Series("power", [[1, 2]], 1),
        lambda: Series("envelope", [1, 2], 1),
        lambda: Series("mine", [[1, 2], [3]], 1),
        lambda: Series("mine", np.ones((2, 2, 2)), 1),
        lambda: Series("power", {"average": [1]}, 1),
        lambda: Series("power", {"min": [1], "max": [1, 2]}, 1),
        lambda: Series("power", {"mean": [1]}, 1, scaling=[(2, 5)]),
        lambda: Series("power", [1, 2], 1).part(2, 3),
    ],
)
def test_wrong_values_are_usage_errors(build):
    with pytest.raises(UsageError):
        build()


@pytest.mark.parametrize("attributes", [{"colour": "red"}, {"two words": 1}])
def test_an_attribute_that_the_schema_lacks_is_refused(attributes, tmp_path):
    with pytest.raises(OutputError, match="would not be"):
        Description().with_series(Series("mine", [1], 1, attributes)).write(tmp_path / "a.xml")


def test_recognition_keeps_rights_and_identifiers(samples, back, tmp_path):
    classes = {name: [samples / f"classes/{name}/1.wav"] for name in ("bell", "rain")}
    model = train(classes, states=2, refine=False, jobs=1)
    describe(samples / "bell.wav").write(source := tmp_path / "in.xml")
    rights = "<UsageInformation><Rights><RightsID>EMBARGO</RightsID></Rights></UsageInformation>"
    identifier = "<MediaIdentification><EntityIdentifier>7</EntityIdentifier></MediaIdentification>"
    text = source.read_text().replace("<MediaTime>", f"{rights}<MediaTime>", 1)
    source.write_text(text.replace("<MediaProfile>", f"{identifier}<MediaProfile>"))
    labelled = back(model.annotate(back(model.annotate(read(source)))))
    divided = back(timeline(model, read(source), 1, -60))
    assert (len(labelled.annotations), labelled.label, "state_path" in labelled) == (
        1,
        "bell",
        True,
    )
    assert (list(divided), divided.segments[-1].end) == ([], 2)
    for each in (labelled, divided):
        assert [found.text for found in (*each.rights, *each.identifiers)] == ["EMBARGO", "7"]
