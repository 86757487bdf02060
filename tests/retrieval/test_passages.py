"""Search by likeness inside long recordings, and the vectors that it compares."""

import numpy as np
import pytest

import mpeg7audio
from benchmarks.excerpts import decoded
from mpeg7audio import UsageError
from tests.retrieval.sounds import RATE, index_of, tune


@pytest.fixture(scope="module")
def birds(samples):
    """Two different runs of bird song, of three seconds each."""
    clips = [decoded(str(samples / f"classes/bird/{n}.wav"), RATE) for n in range(1, 7)]
    return [np.concatenate(some)[: 3 * RATE] for some in (clips[:3], clips[3:])]


@pytest.fixture(scope="module")
def index(birds, tmp_path_factory):
    silence = np.zeros(10 * RATE)
    garden = np.concatenate([tune(21, 1), birds[0], silence, tune(15, 2), birds[0]])
    path = tmp_path_factory.mktemp("passages") / "index"
    return index_of(path, tune=tune(60, 3), garden=garden, clip=tune(5, 4))


def test_a_like_sound_is_found_at_each_of_its_places(index, birds):
    best, *others = mpeg7audio.search(index, birds[1], RATE)
    assert (best.file, best.offset) == ("garden", best.occurrences[0].start)
    places = sorted((each.start, each.end) for each in best.occurrences)
    assert places == [pytest.approx((21, 24), abs=1.6), pytest.approx((49, 52), abs=1.6)]
    assert best.score > others[0].score + 0.3


def test_a_long_like_stretch_is_one_place(birds, tmp_path):
    wood = np.concatenate([tune(30, 1), *[birds[0]] * 7, tune(30, 2)])
    (match,) = mpeg7audio.search(index_of(tmp_path / "index", wood=wood), birds[1], RATE)
    best = match.occurrences[0]
    assert (best.start, best.end) == pytest.approx((30, 51), abs=1.6)


def test_a_whole_recording_finds_itself_whole_and_a_clip_has_no_places(index):
    found = {match.file: match for match in mpeg7audio.search(index, tune(60, 3), RATE)}
    (place,) = found["tune"].occurrences
    assert (place.start, place.end, place.score) == pytest.approx((0, 60, 1), abs=0.03)
    assert (found["clip"].offset, found["clip"].occurrences) == (None, ())


def test_the_product_of_two_vectors_is_their_score_in_an_index(index, birds):
    query, clip = (mpeg7audio.vectors(each, RATE, index=index) for each in (birds[1], tune(5, 4)))
    scores = {match.file: match.score for match in mpeg7audio.search(index, birds[1], RATE)}
    assert query.values[0] @ clip.values[0] == pytest.approx(scores["clip"], abs=1e-3)


def test_vectors_along_a_recording_have_length_1_or_are_silent():
    sound = np.concatenate([tune(3, 1), np.zeros(3 * RATE)])
    along = mpeg7audio.vectors(sound, RATE, window=2, step=1)
    assert along.starts == pytest.approx([0, 1, 2, 3, 4], abs=0.03)
    assert along.ends - along.starts == pytest.approx(2)
    assert np.linalg.norm(along.values, axis=1) == pytest.approx([1, 1, 1, 0, 0])
    assert len(set(along.names)) == along.values.shape[1]


def test_a_window_longer_than_the_sound_gives_the_whole():
    whole, long = (mpeg7audio.vectors(tune(2, 1), RATE, window=each) for each in (None, 60))
    np.testing.assert_allclose(long.values, whole.values, atol=1e-4)
    assert long.ends == whole.ends


def test_a_step_needs_a_window():
    with pytest.raises(UsageError, match="step goes with window"):
        mpeg7audio.vectors(tune(1, 1), RATE, step=1)
