"""Long queries, repeats, noise, speed, and the duplicates of an index."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mpeg7audio
from benchmarks.excerpts import decoded, labelled
from benchmarks.finding.conditions import degraded, faster, level, mixed, pink_noise
from mpeg7audio.retrieval.identifying import finder
from mpeg7audio.retrieval.identifying.fingerprint import BANDS, LIMIT
from mpeg7audio.retrieval.identifying.stored import STORED_STEP, packed, unpacked
from tests.recordings import noise
from tests.retrieval.sounds import RATE, cut, index_of, tune

SONG, JINGLE, THEME = tune(40, 1), tune(3, 2), tune(6, 3)


def talk(seconds, seed):
    """Noise that comes and goes in syllables."""
    syllables = np.random.default_rng(seed).random(5 * seconds).repeat(RATE // 5)
    return noise(seconds, RATE, seed) * syllables


def spans(match):
    return [(each.start, each.end, each.query_start, each.query_end) for each in match.occurrences]


def near(*rows):
    return [pytest.approx(row, abs=0.5) for row in rows]


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    path = index_of(tmp_path_factory.mktemp("songs") / "index", song=SONG, jingle=JINGLE)
    with mpeg7audio.Index(path) as index:
        yield lambda query, **options: index.search(query, RATE, identify=True, **options)


def test_every_play_in_a_long_query_is_found_with_its_bounds(find):
    show = [talk(25, 1), JINGLE, talk(4, 2), cut(SONG, 10, 20), JINGLE, JINGLE, talk(22, 3)]
    song, jingle = find(np.concatenate(show))
    assert spans(song) == near((10, 30, 32, 52))
    assert spans(jingle) == near((0, 3, 25, 28), (0, 3, 52, 55), (0, 3, 55, 58))
    assert song.offset == pytest.approx(-22, abs=0.02)
    assert (song.score, jingle.score) == pytest.approx((20 / 80, 9 / 80), abs=0.02)
    assert (song.relation, jingle.relation) == ("overlap", "contains")


def test_every_place_in_a_recording_is_found(tmp_path):
    show = np.concatenate([part for seed in range(12) for part in (talk(4, seed), JINGLE)])
    (match,) = mpeg7audio.search(index_of(tmp_path / "i", show=show), JINGLE, RATE, identify=True)
    assert spans(match) == near(*((7 * turn + 4, 7 * turn + 7, 0, 3) for turn in range(12)))


def test_no_top_cuts_the_matches_off(tmp_path):
    copies = {f"copy {n}": np.concatenate([talk(1, n), JINGLE]) for n in range(60)}
    assert (
        len(mpeg7audio.search(index_of(tmp_path / "i", **copies), JINGLE, RATE, identify=True))
        == 60
    )


def test_an_edit_gives_an_occurrence_on_each_side_of_it(find):
    (match,) = find(np.concatenate([cut(SONG, 0, 18), cut(SONG, 23, 17)]))
    assert spans(match) == near((0, 18, 0, 18), (23, 40, 18, 35))


@settings(max_examples=10)
@given(st.floats(-5, 5))
def test_a_wrong_speed_is_found_and_measured(find, percent):
    (match,) = find(faster(cut(SONG, 5, 30), percent))
    speed = 1 + percent / 100
    assert spans(match) == near((5, 35, 0, 30 / speed))
    assert match.occurrences[0].speed == pytest.approx(speed, abs=0.002)


def test_a_speed_that_drifts_is_followed(find):
    times = np.arange(39 * RATE)
    (match,) = find(np.interp(times + 0.005 * times**2 / len(times), np.arange(len(SONG)), SONG))
    assert spans(match) == near((0, 39.2, 0, 39))


def test_noise_lowers_the_score_and_the_threshold_can_refuse_it(find):
    noisy = mixed(cut(SONG, 12, 5), pink_noise(5 * RATE, np.random.default_rng(0)), 0)
    (match,) = find(noisy)
    assert match.offset == pytest.approx(12, abs=0.02)
    assert 0.5 < match.score < 0.95
    assert find(noisy, threshold=3) == []


def test_real_sound_is_placed_under_every_condition(shared, tmp_path):
    rows = labelled(shared / "datasets/spoken-commands")
    words = [decoded(row["file"], RATE) for row in rows[::8]]
    words = [word / level(word) for word in words]
    recording, other = np.concatenate(words[::2]), np.concatenate(words[1::2])
    with mpeg7audio.Index(index_of(tmp_path / "index", words=recording)) as index:
        random = np.random.default_rng(0)
        for name, query in degraded(cut(recording, 20, 8), other, random).items():
            (match,) = index.search(query, RATE, identify=True)
            assert match.offset == pytest.approx(20, abs=0.3), name
        assert index.search(other, RATE, identify=True) == []


EPISODES = {
    "one": np.concatenate([THEME, talk(54, 1)]),
    "two": np.concatenate([THEME, talk(54, 2)]),
    "theme": THEME,
    "one again": faster(np.concatenate([THEME, talk(54, 1)]), 2) / 4,
    "other": talk(20, 3),
}


def test_duplicates_tell_a_copy_from_a_shared_theme(tmp_path):
    results = mpeg7audio.search(index_of(tmp_path / "index", **EPISODES), duplicates=True)
    found = {each.file: {match.file: match for match in each.value} for each in results.outcomes}
    relations = {name: match.relation for name, match in found["one"].items()}
    assert relations == {"one again": "copy", "two": "overlap", "theme": "contains"}
    assert (found["theme"]["two"].relation, found["other"]) == ("excerpt", {})
    assert found["one"]["one again"].score > 0.8
    assert found["one"]["two"].score == pytest.approx(0.1, abs=0.01)
    assert found["one again"]["one"].occurrences[0].speed == pytest.approx(1.02, abs=0.002)
    assert found["one"]["one again"].occurrences[0].speed == pytest.approx(1 / 1.02, abs=0.002)


def test_keys_alone_find_the_clean_copies_in_an_index_too_large_to_scan(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "DUPLICATES_HOURS", 0)
    path = index_of(tmp_path / "index", a=SONG, b=np.concatenate([noise(1.234, RATE), SONG / 3]))
    (match,), _ = mpeg7audio.search(path, duplicates=True)
    assert spans(match) == near((1.234, 41.234, 0, 40))


@given(arrays(float, (5, BANDS), elements=st.floats(-LIMIT, LIMIT)))
def test_packing_loses_no_more_than_half_a_step(rows):
    assert abs(unpacked(packed(rows)) - rows).max() <= STORED_STEP / 2 + 1e-6


def test_a_word_said_again_is_no_duplicate_but_a_copy_of_it_is(shared, tmp_path):
    words = sorted((shared / "datasets/spoken-digits").rglob("[0289]_nicolas_*.wav"))
    sounds = {path.stem: decoded(str(path), 8000) for path in words}
    index = index_of(tmp_path / "index", 8000, **sounds, copy=sounds["0_nicolas_7"] / 2)
    found = mpeg7audio.search(index, duplicates=True).outcomes
    pairs = [(each.file, match.file) for each in found for match in each.value]
    assert pairs == [("0_nicolas_7", "copy"), ("copy", "0_nicolas_7")]


def test_a_track_that_is_talked_into_is_found_from_its_start(shared, tmp_path):
    digits = sorted((shared / "datasets/spoken-digits").rglob("*_jackson_[01].wav"))
    talk = np.concatenate([decoded(str(path), RATE) for path in digits])
    song = tune(30, 1)
    played = cut(song, 5, 20).copy()
    played[: 5 * RATE] = mixed(played[: 5 * RATE], cut(talk, 4, 5), -10)
    query = np.concatenate([cut(talk, 0, 4), played])
    (match,) = mpeg7audio.search(index_of(tmp_path / "i", song=song), query, RATE, identify=True)
    assert match.occurrences[0].query_start == pytest.approx(4, abs=0.5)


def test_a_copy_at_another_speed_is_a_duplicate_however_little_is_scanned(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "DUPLICATES_HOURS", 0)
    index = index_of(tmp_path / "index", disc=tune(40, 1), tape=faster(tune(40, 1), 3))
    (match,), _ = mpeg7audio.search(index, duplicates=True)
    assert (match.file, match.relation) == ("tape", "copy")
    assert match.occurrences[0].speed == pytest.approx(1 / 1.03, abs=0.002)


def test_a_play_at_another_speed_is_found_however_little_is_scanned(tmp_path, monkeypatch):
    for name in ("SPEEDS_WORK", "SPEEDS_HOURS"):
        monkeypatch.setattr(finder, name, 0)
    index = index_of(tmp_path / "index", hiss=noise(30, RATE))
    (match,) = mpeg7audio.search(index, faster(noise(30, RATE), -4), RATE, identify=True)
    assert (match.relation, match.occurrences[0].speed) == ("copy", pytest.approx(0.96, abs=0.002))


def test_the_next_verse_of_a_piece_is_no_occurrence_of_the_first(tmp_path):
    verses = [mixed(tune(10, 1), tune(10, seed), -2) for seed in (2, 3)]
    index = index_of(tmp_path / "index", song=np.concatenate(verses))
    (match,) = mpeg7audio.search(index, verses[0], RATE, identify=True)
    assert spans(match) == near((0, 10, 0, 10))
