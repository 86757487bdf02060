"""The steps that pitch and tempo share."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio.analysis.decimation import decimated
from mpeg7audio.analysis.paths import cheapest_path
from tests.recordings import tone


@given(states=st.integers(1, 3), count=st.integers(1, 6), seed=st.integers(0, 1000))
def test_no_path_is_cheaper_than_the_cheapest(states, count, seed):
    steps = np.random.default_rng(seed).normal(size=(states, states, count))

    def cost(path):
        return steps[path[:-1], path[1:], np.arange(count)].sum()

    every = map(np.array, product(range(states), repeat=count + 1))
    assert cost(cheapest_path(steps)) == pytest.approx(min(map(cost, every)))


@pytest.mark.parametrize("factor", [1, 2, 5])
def test_decimation_keeps_a_low_tone_in_place_and_removes_one_that_would_fold(factor):
    low = tone(0.1, 8000 * factor, 3000)
    high = tone(0.1, 8000 * factor, 5000) if factor > 1 else 0
    found = decimated((low + high).astype(np.float32), factor)
    np.testing.assert_allclose(found[10:-10], low[::factor][10:-10], atol=5e-3)
