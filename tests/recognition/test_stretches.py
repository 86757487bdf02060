"""Training from labelled stretches, however the labels are given."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import Annotation, InputError, Segment
from tests.recordings import noise, tone, write_wave

RATE = 8000
QUICK = {"states": 3, "iterations": 1, "refine": False, "jobs": 1}
PITCHES = {"low": 500, "high": 2500}


def chirps(seed, count=16):
    """Tones of 60 to 90 ms in faint noise, and the start, end and label of each."""
    random, parts, labels, time = np.random.default_rng(seed), [], [], 0
    for number in range(count):
        gap, length = random.integers(4, 20), random.integers(6, 10)
        label = list(PITCHES)[random.integers(2) if number > 1 else number]
        parts += [np.zeros(80 * gap), tone(0.1, RATE, PITCHES[label], 0.3)[: 80 * length]]
        labels.append(((time + gap) / 100, (time + gap + length) / 100, label))
        time += gap + length
    samples = np.concatenate([*parts, np.zeros(800)])
    return samples + noise(len(samples) / RATE + 1, RATE, seed)[: len(samples)] / 50, labels


@pytest.fixture(scope="module")
def tapes(tmp_path_factory):
    """A folder of recordings with Audacity labels, and the labels by file."""
    folder, labels = tmp_path_factory.mktemp("tapes"), {}
    for number in range(3):
        samples, own = chirps(number)
        labels[write_wave(folder / f"{number}.wav", samples, RATE)] = own
        (folder / f"{number}.txt").write_text("".join(f"{a}\t{b}\t{k}\n" for a, b, k in own))
    return folder, labels


@pytest.fixture(scope="module")
def chirp_model(tapes):
    return mpeg7audio.train(tapes[0], **QUICK)


def write_table(path, labels, header="file,start,end,label", cells=lambda a, b: f"{a},{b}"):
    rows = [f"{file},{cells(a, b)},{k}" for file, own in labels.items() for a, b, k in own]
    path.write_text("\n".join([header, *rows]))
    return path


@pytest.mark.parametrize("options", [{}, {"recipe": "best"}], ids=str)
def test_every_short_event_is_found_with_default_options(tapes, options):
    model = mpeg7audio.train(tapes[0], jobs=1, **options)
    samples, labels = chirps(9)
    parts = [
        p for p in mpeg7audio.segment(model, samples, RATE).segments if p.label != "background"
    ]
    assert [part.label for part in parts] == [label for *_, label in labels]
    times = [(float(part.start), float(part.end)) for part in parts]
    assert np.allclose(times, [span for *span, _ in labels], atol=0.021)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("file,start,end,label", lambda a, b: f"{a},{b}"),
        ("Filename,Onset,Offset,Class", lambda a, b: f"{a},{b}"),
        ("file,Begin Time (s),End Time (s),label", lambda a, b: f"{a:E},{b:E}"),
        ("file,start,duration,label", lambda a, b: f"0:{a:05.2f},{b - a:.2f}"),
    ],
)
def test_a_table_trains_as_labels_beside_recordings_do(tapes, chirp_model, tmp_path, header, cells):
    table = write_table(tmp_path / "labels.csv", tapes[1], header, cells)
    assert mpeg7audio.train(table, **QUICK).stored == chirp_model.stored


def test_so_do_webvtt_and_segments(tapes, chirp_model, tmp_path):
    described = []
    for file, own in tapes[1].items():
        cues = "".join(f"\n00:{a:06.3f} --> 00:{b:06.3f}\n{label}\n" for a, b, label in own)
        (tmp_path / f"{file.stem}.vtt").write_text(f"WEBVTT\n{cues}")
        shutil.copy(file, tmp_path)
        parts = [Segment(a, round(b - a, 2), annotations=[Annotation(k, True)]) for a, b, k in own]
        described.append(replace(mpeg7audio.describe(file), segments=parts))
    assert mpeg7audio.train(tmp_path, **QUICK).stored == chirp_model.stored
    (folder := tmp_path / "xml").mkdir()
    for number, description in enumerate(described):
        description.write(folder / f"{number}.xml")
    for data in (described, folder):
        assert mpeg7audio.train(data, **QUICK).stored.classes == chirp_model.stored.classes


def test_unlabelled_time_is_the_background_unless_it_holds_the_classes(
    tapes, chirp_model, tmp_path
):
    assert chirp_model.labels == ("background", "high", "low")
    assert mpeg7audio.train(tapes[0], unlabelled="ignore", **QUICK).labels == ("high", "low")
    tape = write_wave(tmp_path / "tape.wav", np.r_[noise(20, RATE), tone(20, RATE, 500)], RATE)
    table = write_table(tmp_path / "few.csv", {tape: [(2, 5, "hiss"), (24, 27, "hum")]})
    sparse = mpeg7audio.train(table, **QUICK)
    assert sparse.labels == ("hiss", "hum")
    assert "seems to hold the classes too" in sparse.stored.notes[0]
    assert "background" in mpeg7audio.train(table, unlabelled="background", **QUICK).labels


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        ((2, 1), "line 2: the end must lie after the start"),
        (("soon", 1), "line 2: the start must be seconds"),
        ((1000, 2000), "lies outside the recording.*times are in seconds"),
    ],
)
def test_an_impossible_stretch_is_refused(tapes, tmp_path, span, cause):
    table = write_table(tmp_path / "labels.csv", {tapes[0] / "0.wav": [(*span, "low")]})
    with pytest.raises(InputError, match=cause):
        mpeg7audio.train(table, **QUICK)


def test_times_under_unknown_names_are_not_passed_over(tapes, tmp_path):
    table = write_table(tmp_path / "labels.csv", tapes[1], "file,t0_ms,t1_ms,label")
    with pytest.raises(InputError, match="several labels; stretches need the columns"):
        mpeg7audio.train(table, **QUICK)


def test_a_model_never_replaces_its_labels(tapes, chirp_model):
    with pytest.raises(mpeg7audio.OutputError, match="also an input"):
        chirp_model.write(tapes[0] / "0.txt", force=True)


def test_evaluate_keeps_recordings_whole_and_scores_their_timelines(tapes, cli):
    result = mpeg7audio.evaluate(tapes[0], **QUICK)
    assert result.protocol == "cross-validation by recording"
    assert len({(each.file, each.fold) for each in result.predictions}) == 3
    assert (len(result.predictions), result.timelines.events) == (48, 48)
    assert result.timelines.event_f1 > 0.95
    assert 0.8 < result.timelines.time_accuracy < 1
    run = cli("evaluate", tapes[0] / "0.wav", "--folds", 2, "--states", 3, "--no-refine")
    assert "consecutive parts of one recording" in run.out
    assert "of 16 events" in run.out
    assert "flatters" in run.err
