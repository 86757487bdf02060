import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import mpeg7audio
from benchmarks.excerpts import decoded, labelled
from benchmarks.search import precision
from mpeg7audio import Description, InputError, Occurrence, Segment, UsageError
from mpeg7audio.description.description import Annotation
from tests.recordings import chunk, noise, write_wave


@pytest.fixture(scope="module")
def model(samples):
    return mpeg7audio.train(samples / "classes")


@pytest.fixture(scope="module")
def classes(samples, model, tmp_path_factory):
    path = tmp_path_factory.mktemp("classes") / "index"
    assert len(mpeg7audio.index(samples / "classes", path, model=model, jobs=1).added) == 18
    return path


def folders(matches):
    return [Path(match.file).parent.name for match in matches]


@pytest.mark.parametrize("name", ["bell", "bird", "rain"])
def test_a_sound_finds_itself_and_then_its_class(samples, classes, name):
    query = samples / "classes" / name / "3.wav"
    matches = mpeg7audio.search(classes, query)
    assert (matches[0].file, matches[0].score) == (str(query), 1)
    assert folders(matches[:6]) == [name] * 6
    scores = [match.score for match in matches]
    assert len(scores) == 10
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("rate", [8000, 22050, 48000, 96000])
def test_sample_rates_can_be_mixed(samples, classes, rate):
    source = samples / "classes/bell/2.wav"
    best = mpeg7audio.search(classes, decoded(str(source), rate), rate)[0]
    assert best.file == str(source)
    assert best.score > 0.9


@pytest.mark.parametrize("identify", [False, True])
def test_a_recording_and_its_description_give_the_same_answers(samples, tmp_path, identify):
    recordings = [samples / name for name in ("bell.wav", "melody.wav", "scene.wav")]
    documents = [tmp_path / f"{each.name}.xml" for each in recordings]
    for recording, document in zip(recordings, documents, strict=True):
        mpeg7audio.describe(recording).write(document)
    mpeg7audio.index(recordings, tmp_path / "audio", jobs=1)
    mpeg7audio.index(documents, tmp_path / "xml", jobs=1)
    answers = {
        tuple(
            (Path(match.file).name.removesuffix(".xml"), match.score, match.offset)
            for match in mpeg7audio.search(tmp_path / index, query, identify=identify)
        )
        for index in ("audio", "xml")
        for query in (recordings[2], documents[2], mpeg7audio.read(documents[2]))
    }
    assert [answer[0][:2] for answer in answers] == [("scene.wav", 1)]


def test_an_index_of_one_tells_like_from_unlike(samples, tmp_path):
    mpeg7audio.index(samples / "classes/rain/1.wav", tmp_path / "index")
    like, unlike = (
        mpeg7audio.search(tmp_path / "index", samples / "classes" / name)[0].score
        for name in ("rain/2.wav", "bell/2.wav")
    )
    assert like > 0.8
    assert unlike < 0.3


def test_silence_is_indexed_but_never_matches(samples, tmp_path):
    silent = write_wave(tmp_path / "silent.wav", np.zeros(44100))
    changes = mpeg7audio.index(silent, tmp_path / "index")
    assert "silent" in changes.notes[str(silent)]
    for identify in (False, True):
        assert mpeg7audio.search(tmp_path / "index", samples / "bell.wav", identify=identify) == []
    blip = write_wave(tmp_path / "blip.wav", noise(0.005))
    mpeg7audio.index(blip, tmp_path / "index")
    assert [match.file for match in mpeg7audio.search(tmp_path / "index", blip)] == [str(blip)]
    assert mpeg7audio.search(tmp_path / "index", silent) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"descriptors": "signature"}, "needs the envelope"), ({"scale": "1s"}, "is scaled")],
)
def test_a_description_that_cannot_serve_is_refused(samples, classes, tmp_path, options, cause):
    mpeg7audio.describe(samples / "scene.wav", **options).write(tmp_path / "a.xml")
    with pytest.raises(InputError, match=rf"a\.xml: .*{cause}.*mpeg7audio describe"):
        mpeg7audio.search(classes, tmp_path / "a.xml", identify=True)
    assert cause in str(*mpeg7audio.index(tmp_path / "a.xml", tmp_path / "index").errors)
    assert not (tmp_path / "index").exists()


def test_an_envelope_within_a_segment_keeps_its_time(tmp_path):
    sound = noise(5)
    envelope = mpeg7audio.describe(sound, 44100)["envelope"]
    part = Segment(Fraction(100), Fraction(5), {"envelope": replace(envelope, start=Fraction(100))})
    Description(duration=Fraction(200), segments=(part,)).write(tmp_path / "a.xml")
    mpeg7audio.index(tmp_path / "a.xml", tmp_path / "index")
    (match,) = mpeg7audio.search(tmp_path / "index", sound[44100:], 44100, identify=True)
    assert match.offset == 101


def test_a_model_ranks_the_class_by_state_histogram(samples, classes, model, tmp_path):
    query = samples / "classes/bird/4.wav"
    model.write(tmp_path / "renamed.xml")
    matches = mpeg7audio.search(classes, query, model=tmp_path / "renamed.xml")
    assert folders(matches) == [match.label for match in matches] == ["bird"] * 6
    ours, theirs = (
        mpeg7audio.describe(file, model=model)["state_histogram"].values
        for file in (query, matches[-1].file)
    )
    assert matches[0].score == 1
    assert matches[-1].score == pytest.approx(1 - ((ours - theirs) ** 2).sum() / 2, abs=1e-4)


def test_histograms_of_another_model_are_not_compared(samples, classes):
    other = mpeg7audio.train(samples / "classes", states=2)
    with pytest.raises(InputError, match="no state histograms from this model"):
        mpeg7audio.search(classes, samples / "bell.wav", model=other)


def test_a_label_lists_or_filters_in_any_letter_case(samples, classes):
    assert folders(mpeg7audio.search(classes, label="RAIN")) == ["rain"] * 6
    assert folders(mpeg7audio.search(classes, samples / "bell.wav", label="bird")) == ["bird"] * 6
    assert mpeg7audio.search(classes, label="%") == []


def test_a_timeline_is_found_by_the_labels_of_its_segments(tmp_path):
    segments = tuple(
        Segment(Fraction(start), Fraction(2), annotations=(Annotation(text, True, confidence),))
        for start, text, confidence in [(0, "dog", 0.5), (2, "rain", 1.0), (4, "dog", 0.75)]
    )
    Description(duration=Fraction(6), segments=segments).write(tmp_path / "a.xml")
    changes = mpeg7audio.index(tmp_path / "a.xml", tmp_path / "index")
    assert "only its labels" in changes.notes[str(tmp_path / "a.xml")]
    (match,) = mpeg7audio.search(tmp_path / "index", label="dog")
    assert (match.score, match.offset) == (0.75, 4)
    assert match.occurrences == (Occurrence(0, 2, 0.5), Occurrence(4, 6, 0.75))


def test_a_model_gives_a_long_recording_its_timeline(samples, model, tmp_path):
    clips = [f"{name}/{number}.wav" for name in ("bird", "rain", "bird") for number in (1, 2, 3)]
    parts = [decoded(str(samples / "classes" / clip), 16000) for clip in clips]
    ends = np.cumsum([len(part) for part in parts])[2::3] / 16000
    recording = write_wave(tmp_path / "a.wav", np.concatenate(parts), 16000)
    mpeg7audio.index(recording, tmp_path / "index", model=model)
    # New tags make a new entry, which keeps what the model found.
    write_wave(recording, np.concatenate(parts), 16000, before=chunk(b"JUNK", b"00"))
    assert mpeg7audio.index(recording, tmp_path / "index").updated
    (match,) = mpeg7audio.search(tmp_path / "index", label="bird")
    first, last = match.occurrences[0], match.occurrences[-1]
    assert (first.start, last.end) == pytest.approx((0, ends[2]), abs=0.5)
    assert not [each for each in match.occurrences if each.start < ends[:2].mean() < each.end]
    assert match.label is None


def test_a_labelled_segment_with_no_time_has_no_offset(tmp_path):
    part = Segment(0, None, annotations=(Annotation("dog", True),), is_timed=False)
    Description(duration=6, segments=(part,)).write(tmp_path / "a.xml")
    mpeg7audio.index(tmp_path / "a.xml", tmp_path / "index")
    (match,) = mpeg7audio.search(tmp_path / "index", label="dog")
    assert (match.offset, match.label) == (None, None)


def test_an_open_index_sees_later_changes_from_any_thread(samples, classes, tmp_path):
    path, bell = shutil.copy(classes, tmp_path), samples / "bell.wav"
    with mpeg7audio.Index(path) as index, ThreadPoolExecutor(4) as threads:
        assert index.search(bell)[0].file != str(bell)
        mpeg7audio.index(bell, path)
        found = threads.map(index.search, [bell] * 8)
        assert {matches[0].file for matches in found} == {str(bell)}
        assert len(index) == 19


@pytest.mark.parametrize("options", [{"top": 0}, {"query": None}, {"identify": True, "model": 1}])
def test_wrong_usage_is_refused(samples, classes, model, options):
    options = {"query": samples / "bell.wav", **options} | dict.fromkeys(
        options.keys() & {"model"}, model
    )
    with pytest.raises(UsageError):
        mpeg7audio.search(classes, **options)


def test_precision_at_5_on_an_esc10_fold(shared, tmp_path):
    (share,) = precision(labelled(shared / "datasets/esc10"), "fold", "5", tmp_path)
    assert share >= 0.72


def test_another_producers_descriptions_are_found_by_our_audio(shared, tmp_path):
    documents = sorted((shared / "reference/mpeg7audioenc").glob("*.all.xml"))
    assert mpeg7audio.index(documents, tmp_path / "index", jobs=1).errors == []
    for name in ("dog_22050", "rooster_44100", "speech_22050"):
        (audio,) = (shared / "reference").rglob(f"{name}.wav")
        for identify in (False, True):
            best = mpeg7audio.search(tmp_path / "index", audio, identify=identify)[0]
            assert Path(best.file).name == f"{name}.all.xml"
            assert best.score > 0.9


def test_a_description_made_with_a_model_needs_no_model_to_be_indexed(samples, model, tmp_path):
    mpeg7audio.describe(samples / "classes/bird/1.wav", model=model).write(tmp_path / "a.xml")
    mpeg7audio.index(tmp_path / "a.xml", tmp_path / "index")
    (match,) = mpeg7audio.search(tmp_path / "index", samples / "classes/bird/1.wav", model=model)
    assert (match.label, match.score) == ("bird", 1)
