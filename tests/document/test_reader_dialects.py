"""Reading other producers' documents."""

from fractions import Fraction

import numpy as np
import pytest
from lxml import etree

from mpeg7audio import InputError, read
from tests.documents import (
    audio,
    descriptor,
    document,
    envelope,
    media_time,
    note,
    parts,
    power,
    saved,
    scalars,
    vectors,
)

BASIS = [[1, 2], [3, 4], [5, 6]]


def test_every_producer_s_envelope_has_a_row_for_each_frame(shared):
    paths = [*shared.glob("third-party/files/*.xml"), *shared.glob("reference/*/*.xml")]
    paths = [path for path in paths if b"AudioSpectrumEnvelopeType" in path.read_bytes()]
    paths = [path for path in paths if not path.name.startswith("xm-")]
    assert len(paths) == 14
    for path in paths:
        raw = etree.parse(path).xpath("//*[@*='AudioSpectrumEnvelopeType']/*/*")[0]
        shape = tuple(map(int, raw.values()[0].split()))
        series = read(path)["envelope"]
        assert np.array_equal(series.values, np.array(raw.text.split(), np.float32).reshape(shape))
        assert (len(series.times), len(series.band_edges) + 1) == shape


def test_mpeg7audioenc_s_habits_are_corrected_and_listed(shared):
    description = read(shared / "reference/mpeg7audioenc/dog_22050.all.xml")
    assert description["basis"].values.shape == (34, 8)
    assert description["basis"].band_edges[[0, -1]].tolist() == [62.5, 16000]
    assert description["projection"].values.shape == (198, 9)
    assert description["signature"].total_samples == 64
    # The recording lasts 2 s.
    assert 1.9 < description["fundamental"].times[-1] < 2
    assert description["upper_limit_of_harmonicity"].values[:3].tolist() == [-5, 0, 1]
    for words in ("halved the hop", "converted to octaves", 'set octaveResolution="1/4"'):
        assert any(words in line for line in description.corrections)


def test_opencast_s_segments_and_captions_are_read(shared):
    slides = read(shared / "third-party/files/matterhorn-demo-a.xml").segments
    assert [(each.start, each.duration, each.label) for each in slides[:2]] == [
        (0, 13, "lunch"),
        (13, 18, "TE"),
    ]
    caption = read(shared / "third-party/files/opencast-captions.xml").segments[0]
    assert (caption.start, caption.duration) == (Fraction("2.35"), Fraction("2.739"))
    assert len(caption.annotations) == 1


def test_events_timed_in_samples_are_read(shared):
    description = read(shared / "third-party/files/iso-conf-signalquality-edited.xml")
    first = description.events[0]
    assert (first.error_class, first.channel) == ("digitalzero", 2)
    assert (first.start, first.duration) == (Fraction(1, 44100), Fraction(13, 44100))
    assert description["relative_delay"].attributes["Reliability"] == 0.98773


@pytest.mark.parametrize(
    ("values", "dim"), [("1 2 3 4 5 6", "3 2"), ("1 2 3 4 5 6", "1 3 2"), ("1 3 5 2 4 6", "2 3")]
)
def test_a_basis_is_bands_by_functions_however_it_is_stored(values, dim, tmp_path):
    basis = descriptor("AudioSpectrumBasis", vectors(values, dim, 1), 'octaveResolution="8"')
    assert read(saved(tmp_path, audio(basis)))["basis"].values.tolist() == BASIS


def test_a_transposed_envelope_is_turned_and_listed(tmp_path):
    description = read(saved(tmp_path, audio(envelope("1 4 2 5 3 6", dim="3 2"))))
    assert description["envelope"].values.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert "transposed" in description.corrections[0]


def test_bands_that_do_not_fit_their_edges_get_no_edges(tmp_path):
    description = read(saved(tmp_path, audio(envelope(bands='octaveResolution="1"'))))
    assert description["envelope"].band_edges is None
    assert "3 bands" in description.corrections[0]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (envelope("1 2 3 4 5"), "its counts do not fit its data"),
        (envelope("1 2 3 4 5 x"), "'x' is not a number"),
        (descriptor("AudioWaveform", ""), "it holds no data"),
        (descriptor("AudioWaveform", scalars("<Min>1 2 3</Min>", 3, 'hopSize="10"')), "duration"),
        (descriptor("Loudness", ""), "LoudnessType is not read"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_is_kept_and_listed(broken, cause, tmp_path):
    description = read(saved(tmp_path, audio(f"{power()}\n{broken}")))
    assert list(description) == ["power"]
    kept = [line for line in description.corrections if line.endswith("; kept as XML")]
    assert kept[0].startswith("line 4: ")
    assert cause in kept[0]


def test_counted_and_masked_times_become_seconds(tmp_path):
    counted = (
        "<MediaTime><MediaRelIncrTimePoint>50</MediaRelIncrTimePoint>"
        "<MediaIncrDuration>25</MediaIncrDuration></MediaTime>"
    )
    intervals = media_time("T00:01:01", "PT1S") + media_time("T00:01:05", "PT2S")
    mask = f"<TemporalMask>{intervals.replace('MediaTime>', 'SubInterval>')}</TemporalMask>"
    content = media_time("T00:01:00") + parts(counted, mask, attributes='mediaTimeUnit="PT1N25F"')
    segments = read(saved(tmp_path, audio(content))).segments
    assert [(each.start, each.duration) for each in segments] == [(62, 1), (61, 6)]


def test_a_video_s_sound_track_gives_the_descriptors(tmp_path):
    track = parts(power()).replace("Temporal", "MediaSource")
    unit = f'<DescriptionUnit xsi:type="AudioVisualSegmentType">{note()}{track}</DescriptionUnit>'
    description = read(saved(tmp_path, document(unit)))
    assert description["power"].values.tolist() == [1, 2, 3]
    assert description.annotations[0].text == "a note"


def test_another_kind_of_xml_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an MPEG-7 document: the root element is html"):
        read(saved(tmp_path, "<html/>"))


def test_impossible_edges_give_no_edges(tmp_path):
    description = read(saved(tmp_path, audio(envelope(bands='octaveResolution="8" loEdge="0"'))))
    assert description["envelope"].band_edges is None
    assert "left the bands unknown" in description.corrections[0]


def test_flatness_with_too_few_bands_is_counted_from_its_low_edge(tmp_path):
    flatness = descriptor("AudioSpectrumFlatness", vectors("1 1 1 1", "1 4", 1, 4))
    description = read(saved(tmp_path, audio(flatness)))
    assert description["flatness"].band_edges[[0, -1]].tolist() == [250, 500]
    assert "hiEdge is 500" in description.corrections[1]
