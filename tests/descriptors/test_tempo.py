from dataclasses import replace

import numpy as np
import pytest

from benchmarks import known_signals as known
from mpeg7audio import Mpeg7AudioError, describe, read
from mpeg7audio.descriptors.rhythm import periodicity
from tests.recordings import noise, tone

RATE = 22050


def tempo(samples, **options):
    return describe(samples, RATE, descriptors="tempo", **options)


@pytest.mark.parametrize("pattern", ["clicks", "accented clicks", "backbeat", "disco"])
@pytest.mark.parametrize("bpm", [60, 77.7, 101, 133, 180])
def test_tempo_is_within_one_percent(pattern, bpm):
    found = tempo(known.drums(bpm, pattern, RATE, seconds=10, seed=2))["tempo"]
    np.testing.assert_allclose(found.values, [bpm] * 3, rtol=0.01)
    assert found.weights.min() > 0.5


@pytest.mark.parametrize("bpm", [60, 120])
def test_five_seconds_are_enough_and_the_hop_does_not_matter(bpm):
    found = tempo(known.drums(bpm, "clicks", RATE, seconds=5), hop="250ms")["tempo"]
    np.testing.assert_allclose(found.values, bpm, rtol=0.01)


def test_tempo_follows_changes_and_pauses():
    parts = [known.drums(90, rate=RATE), noise(16, RATE), known.drums(140, rate=RATE)]
    found = tempo(np.concatenate(parts))["tempo"]
    np.testing.assert_allclose(found.values[[0, 2, 5, 6, 9, 11]], [90, 90, 0, 0, 140, 140], 0.01)
    assert not found.weights[5:7].any()
    assert found.times[9] == 36


@pytest.mark.parametrize(
    "samples",
    [noise(20, RATE), tone(10, RATE, 51), np.zeros(5 * RATE), known.drums(120, "clicks", RATE, 1)],
    ids=["noise", "steady tone", "silence", "two beats"],
)
def test_a_sound_without_a_beat_gets_a_note_and_no_number(samples):
    description = tempo(samples)
    assert "tempo" not in description
    assert description.notes[0].startswith("no tempo")


@pytest.mark.parametrize("bpm", [42, 50, 215])
def test_a_metronome_is_right_to_the_ends_of_the_range(bpm):
    np.testing.assert_allclose(tempo(known.drums(bpm, "clicks", RATE))["tempo"].values, bpm, 0.01)


@pytest.mark.parametrize("bpm", [50, 84, 132])
def test_notes_with_no_attack_have_a_tempo(bpm):
    np.testing.assert_allclose(tempo(known.legato(bpm))["tempo"].values, bpm, rtol=0.02)


@pytest.mark.parametrize("bpm", [96, 160])
def test_swing_has_the_tempo_of_its_beat(bpm):
    bar = {"kick": "x..x..x..x..", "snare": "...x.....x..", "hat": "X..X.xX..X.x"}
    found = tempo(known.drums(bpm, bar, RATE, steps_a_beat=3))["tempo"]
    np.testing.assert_allclose(found.values, bpm, rtol=0.01)


def test_a_tempo_that_creeps_up_is_followed():
    even = known.drums(100, "disco", RATE, 54)
    seconds = np.arange(48 * RATE) / RATE
    found = tempo(even[((seconds + seconds**2 / 480) * RATE).astype(int)])["tempo"]
    np.testing.assert_allclose(found.values, 100 * (1 + (found.times + 2) / 240), rtol=0.02)


def test_a_few_bars_at_half_time_do_not_halve_the_tempo(monkeypatch):
    monkeypatch.setattr(periodicity, "BLOCK", 3)
    half_time = {"kick": "x" + "." * 15, "snare": "........x.......", "hat": "x...x...x...x..."}
    samples = known.drums(120, "rock", RATE, 40)
    samples[16 * RATE : 24 * RATE] = known.drums(120, half_time, RATE, 8)
    np.testing.assert_allclose(tempo(samples)["tempo"].values, [120] * 10, rtol=0.01)


@pytest.mark.parametrize("seconds", [3, 30])
def test_talk_has_no_beat(seconds):
    assert "tempo" not in describe(known.syllables(seconds)[0], 16000, descriptors="tempo")


WALTZ = {"kick": "x...........", "snare": "....x...x..."}
FIVE = {"kick": "x" + "." * 19, "snare": "....x...x...x...x..."}


@pytest.mark.parametrize(
    ("pattern", "meter"), [(WALTZ, "3/4"), ("rock", "4/4"), ("clicks", None), (FIVE, None)]
)
def test_the_meter_is_written_where_it_is_clear(tmp_path, assert_official, pattern, meter):
    description = tempo(known.drums(126, pattern, RATE))
    assert description["tempo"].attributes.get("Meter") == meter
    description.write(tmp_path / "a.xml")
    assert ("<Meter>" in (tmp_path / "a.xml").read_text()) == bool(meter)
    assert read(tmp_path / "a.xml") == description
    assert_official(tmp_path / "a.xml")


def with_meter(description, meter):
    attributes = {"Meter": meter} if meter else {}
    changed = replace(description["tempo"], attributes=attributes)
    return replace(description, descriptors={"tempo": changed})


@pytest.mark.parametrize("meter", ["3/5", "0/4", "129/4", "waltz", 0.75])
def test_a_meter_that_the_standard_lacks_is_refused(tmp_path, meter):
    description = with_meter(tempo(known.drums(126, "clicks", RATE, 5)), meter)
    with pytest.raises(Mpeg7AudioError, match="like 3/4"):
        description.write(tmp_path / "a.xml")


@pytest.mark.parametrize("meter", ["6/8", None])
def test_a_stored_meter_can_be_changed_or_removed(tmp_path, meter):
    tempo(known.drums(126, WALTZ, RATE)).write(tmp_path / "a.xml")
    with_meter(read(tmp_path / "a.xml"), meter).write(tmp_path / "b.xml")
    assert read(tmp_path / "b.xml")["tempo"].attributes.get("Meter") == meter
