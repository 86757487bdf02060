import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

import mpeg7audio
from benchmarks.excerpts import excerpt, joined, labelled
from mpeg7audio.retrieval.matches import least
from tests.recordings import encode, noise, tone, write_wave
from tests.retrieval.sounds import RATE, index_of, tune


def knocks(seconds, seed):
    """Digital silence, but for a quarter of a second in every four."""
    samples = noise(seconds, RATE, seed).reshape(-1, 4 * RATE)
    samples[:, : RATE // 4] *= np.exp(-np.linspace(0, 5, RATE // 4))
    samples[:, RATE // 4 :] = 0
    return samples.ravel()


SOUNDS = {
    "tune": tune(60, 1),
    "other": tune(60, 2),
    "hiss": noise(60, RATE),
    "knocks": knocks(40, 3),
}


def cut(name, start, seconds):
    return SOUNDS[name][round(start * RATE) : round((start + seconds) * RATE)]


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    files = [write_wave(folder / f"{name}.wav", sound, RATE) for name, sound in SOUNDS.items()]
    mpeg7audio.index(files, folder / "index", jobs=1)
    with mpeg7audio.Index(folder / "index") as index:
        yield lambda *query: [
            (match.file[len(str(folder)) + 1 : -4], pytest.approx(match.offset, abs=0.011))
            for match in index.search(*query, identify=True)
        ]


@given(st.sampled_from(["tune", "other", "hiss"]), st.floats(0, 55), st.floats(3, 5))
def test_any_excerpt_is_placed_to_a_frame(places, name, start, seconds):
    assert places(cut(name, start, seconds) / 8, RATE) == [(name, start)]


@pytest.mark.parametrize("name", ["tune", "hiss"])
def test_a_quieter_mp3_at_another_rate_is_placed(places, tmp_path, name):
    samples = resample_poly(cut(name, 23.456, 10), 441, 160) / 2
    assert places(encode(tmp_path / "a.mp3", samples, codec_options={"b": "64000"})) == [
        (name, 23.456)
    ]


def test_a_telephone_rate_is_enough(places):
    assert places(resample_poly(cut("tune", 7.77, 10), 1, 2), 8000) == [("tune", 7.77)]


def test_an_excerpt_of_under_a_second_is_placed(places):
    assert places(cut("hiss", 41.2, 0.9), RATE) == [("hiss", 41.2)]


def test_a_long_query_is_placed_by_the_part_that_sounds(places):
    query = np.concatenate([np.zeros(30 * RATE), cut("tune", 35, 25)])
    assert places(query, RATE) == [("tune", 5)]


def test_a_query_may_begin_before_the_recording(places):
    query = np.concatenate([noise(2, RATE, 9), cut("hiss", 0, 8)])
    assert places(query, RATE) == [("hiss", -2)]


def test_mostly_silent_sound_matches_only_itself(places):
    assert places(cut("knocks", 3.5, 15), RATE) == [("knocks", 3.5)]
    for seed in range(10, 20):
        assert places(knocks(12, seed), RATE) == []


@pytest.mark.parametrize(
    "unknown",
    [tune(10, 7), noise(10, RATE, 7), tone(10, RATE, 440), np.zeros(10 * RATE), noise(0.01, RATE)],
    ids=["tune", "hiss", "tone", "silence", "one frame"],
)
def test_unknown_sound_matches_nothing(places, unknown):
    assert places(unknown, RATE) == []


def test_every_copy_is_found_and_the_top_is_kept(tmp_path):
    files = [write_wave(tmp_path / f"{n}.wav", cut("hiss", n, 8), RATE) for n in range(3)]
    mpeg7audio.index(files, tmp_path / "index", jobs=1)
    query = tmp_path / "index", cut("hiss", 3, 4), RATE
    found = mpeg7audio.search(*query, identify=True)
    assert {m.file: m.offset for m in found} == {str(f): 3 - n for n, f in enumerate(files)}
    assert mpeg7audio.search(*query, identify=True, top=2) == found[:2]


@given(st.lists(st.integers(0, 5)), st.integers(1, 8))
def test_least_is_a_stable_sort_cut_short(values, count):
    expected = sorted(range(len(values)), key=values.__getitem__)[:count]
    assert least(np.array(values), count).tolist() == expected


def test_degraded_excerpts_of_esc10_are_placed_and_no_others(shared, tmp_path):
    rows, random = labelled(shared / "datasets/esc10")[::2], np.random.default_rng(0)
    known, unknown = (
        joined([row["file"] for row in rows if row["fold"] == fold], random) for fold in "45"
    )
    sounds = {str(number): each for number, each in enumerate(known)}
    with mpeg7audio.Index(index_of(tmp_path / "index", 44100, **sounds)) as index:
        for turn in range(25):
            number = turn % len(known)
            start, query = excerpt(known[number], 10, random, tmp_path / "excerpt.mp3")
            best = index.search(query, identify=True)[0]
            assert (best.file, best.offset) == (str(number), pytest.approx(start, abs=0.02))
            _, query = excerpt(unknown[turn % len(unknown)], 10, random, tmp_path / "excerpt.mp3")
            assert index.search(query, identify=True) == []
