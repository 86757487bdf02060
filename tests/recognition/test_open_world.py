"""Sounds of no class, other channels, and the built-in model."""

import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import mpeg7audio
from benchmarks import programmes
from mpeg7audio import Annotation, InputError, Segment
from mpeg7audio.recognition.features.base import spooled
from tests.recordings import noise, tone

RATE = 16000
QUICK = {"sample_rate": RATE, "states": 4, "iterations": 2, "jobs": 1}
BUZZ = 0.05 * np.sign(tone(3, RATE, 50)) + noise(3, RATE) / 1000


def notes(seconds, seed):
    """A tune of decaying notes."""
    random, times = np.random.default_rng(seed), np.arange(RATE // 4) / RATE
    pitches = 220 * 2 ** (random.integers(24, size=4 * seconds) / 12)
    played = [sum(np.sin(2 * np.pi * p * k * times) / k for k in range(1, 7)) for p in pitches]
    return (0.1 * np.exp(-4 * times) * played).ravel() + noise(seconds, RATE, seed) / 300


def puffs(seconds, seed):
    """Bursts of noise, about as many in a second as speech has syllables."""
    gains = np.random.default_rng(seed).choice([0.02, 0.3, 1], 8 * seconds).repeat(RATE // 8)
    return noise(seconds, RATE, seed) * gains


@pytest.fixture(scope="module", params=["standard", "best"])
def two(request):
    data = {"notes": [notes(30, 0)], "puffs": [puffs(30, 0)]}
    return mpeg7audio.train(data, recipe=request.param, **QUICK)


def spans(timeline):
    return [(part.label, round(float(part.end))) for part in timeline.segments]


@pytest.mark.parametrize("channel", programmes.CHANNELS)
def test_one_file_a_class_gives_timelines_in_any_channel(two, channel):
    samples = programmes.through(channel, np.r_[notes(6, 1), puffs(4, 1), notes(5, 2)])
    truth = np.repeat(["notes", "puffs", "notes"], [600, 400, 500])
    assert programmes.share_right(mpeg7audio.segment(two, samples, RATE), truth) > 0.95


@pytest.mark.parametrize("seconds", [0.5, 3, 30])
def test_a_timeline_does_not_follow_the_length_of_the_training_files(seconds):
    sounds = {"notes": notes(30, 0), "puffs": puffs(30, 0)}
    data = {label: programmes.cut(own, seconds) for label, own in sounds.items()}
    model = mpeg7audio.train(data, refine=False, **QUICK)
    found = mpeg7audio.segment(model, np.r_[notes(9, 1), puffs(2, 1), notes(9, 2)], RATE)
    assert spans(found) == [("notes", 9), ("puffs", 11), ("notes", 20)]


@pytest.mark.parametrize(
    "stranger", [BUZZ, noise(3, RATE) / 30, tone(3, RATE, 440)], ids=list("bnt")
)
def test_a_sound_of_no_class_has_little_confidence(two, stranger):
    assert two.classify(stranger, RATE).confidence < 0.2
    assert two.classify(stranger, RATE, threshold=0.5).label == "unknown"
    assert two.classify(notes(3, 5), RATE, threshold=0.5).label == "notes"


def test_room_tone_is_a_doubtful_segment_of_its_own(two):
    samples = np.r_[puffs(6, 1), noise(6, RATE) / 50, puffs(6, 2)]
    found = mpeg7audio.segment(two, samples, RATE, threshold=0.5)
    assert spans(found) == [("puffs", 6), ("unknown", 12), ("puffs", 18)]


def test_the_commands_take_a_threshold(cli, model_path, samples):
    soundfile.write("buzz.wav", BUZZ, RATE)
    run = cli(
        "classify", model_path, "buzz.wav", samples / "classes/bell/6.wav", "--threshold", 0.3
    )
    assert [line.split()[-2] for line in run.out.splitlines()] == ["unknown", "bell"]
    run = cli("segment", model_path, "buzz.wav", "--threshold", 0.3, "--format", "json")
    assert [part["label"] for part in json.loads(run.out)["segments"]] == ["unknown"]


def test_a_threshold_needs_a_calibrated_model(model):
    plain = mpeg7audio.Model(replace(model.stored, settings={}))
    for verb in (mpeg7audio.classify, mpeg7audio.segment):
        with pytest.raises(InputError, match="no confidence for a threshold"):
            verb(plain, BUZZ, RATE, threshold=0.5)


@pytest.mark.parametrize(
    "name", ["profile-2", "usualCues", "turnSeconds", "rhythm-1", "rhythmScale"]
)
@pytest.mark.parametrize("damage", ["", "1", "nan nan"])
def test_a_damaged_header_is_refused(name, damage):
    stored = mpeg7audio.load_model(
        Path(__file__).parents[1] / "stored/version-2/model.xml.gz"
    ).stored
    assert name in stored.settings
    with pytest.raises(ValueError, match=name):
        mpeg7audio.Model(replace(stored, settings={**stored.settings, name: damage}))


@pytest.mark.parametrize("verb", [mpeg7audio.classify, mpeg7audio.segment])
def test_memory_does_not_grow_with_the_length(verb):
    model = mpeg7audio.train({"notes": [notes(4, 0)], "puffs": [puffs(4, 0)]}, **QUICK)
    short = mpeg7audio.describe(notes(60, 1), RATE, descriptors="envelope")
    envelope, peaks = short["envelope"], []
    for minutes in (6, 16):
        rows = spooled([envelope.values] * minutes)
        series = mpeg7audio.Series("envelope", {"raw": rows}, envelope.hop, envelope.attributes)
        long = replace(short, duration=60 * minutes, descriptors={"envelope": series})
        tracemalloc.start()
        verb(model, long, jobs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 2e6


def test_pauses_in_a_talk_leave_no_slivers_of_another_class(shared):
    files = sorted((shared / "datasets/spoken-digits").rglob("*_lucas_[0-2].wav"))
    random, parts = np.random.default_rng(0), []
    for number, file in enumerate(files):
        parts.append(soundfile.read(file)[0])
        if number % 5 == 4:
            parts += [random.normal(0, 5e-4, 5600), np.zeros(3200 + 80 * number)]
    timeline = mpeg7audio.segment("speech-music", np.concatenate(parts), 8000)
    assert {each.label for each in timeline.segments} == {"speech", None}
    assert min(each.duration for each in timeline.segments) > 0.1


def test_show_takes_the_built_in_model_by_its_name():
    for summary in (mpeg7audio.show("speech-music"), *mpeg7audio.show(["speech-music"])):
        assert all(label in summary for label in ("speech", "music", "other", "states"))


def test_the_built_in_model_goes_by_its_name(cli, samples, tmp_path):
    assert mpeg7audio.load_model("speech-music").labels == ("music", "other", "speech")
    assert mpeg7audio.describe(BUZZ, RATE, model="speech-music").label == "other"
    assert mpeg7audio.classify("speech-music", notes(5, 0)[::2], RATE // 2).label == "music"
    run = cli("segment", "speech-music", samples / "classes/rain/1.wav", "--format", "labels")
    assert run.out.split()[2:] == ["other"]


def test_the_built_in_model_knows_real_speech_from_real_music(shared):
    words = sorted((shared / "datasets/spoken-digits").glob("*/*_1.wav"))
    speech = np.concatenate([soundfile.read(file)[0] for file in words[::3]])
    assert mpeg7audio.classify("speech-music", speech, 8000).label == "speech"
    music = shared / "datasets/tempo-fof/feelings_50.ogg"
    assert {part.label for part in mpeg7audio.segment("speech-music", music).segments} == {"music"}


@pytest.mark.parametrize("recipe", ["standard", "best"])
def test_one_model_finds_both_short_events_and_long_turns(recipe):
    def tape(seed):
        beep = tone(0.1, RATE, 3000, 0.3) + noise(0.1, RATE, seed) / 300
        parts = [notes(6, seed), beep, puffs(6, seed), beep, puffs(3, seed + 9), notes(3, seed + 9)]
        labels = ["notes", "beep", "puffs", "beep", "puffs", "notes"]
        ends = np.cumsum(list(map(len, parts))) / RATE
        segments = [
            Segment(
                round(end - len(part) / RATE, 2),
                len(part) / RATE,
                annotations=[Annotation(k, True)],
            )
            for end, part, k in zip(ends, parts, labels, strict=True)
        ]
        described = mpeg7audio.describe(np.concatenate(parts), RATE, descriptors="envelope")
        return replace(described, segments=segments)

    model = mpeg7audio.train([tape(seed) for seed in range(3)], recipe=recipe, states=4, jobs=1)
    assert spans(mpeg7audio.segment(model, tape(4))) == spans(tape(4))
