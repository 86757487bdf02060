"""How much of a description a page holds."""

import base64
import json
import zlib
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from mpeg7audio.description.description import ErrorEvent
from mpeg7audio.description.series import Scaling
from mpeg7audio.plots.page.recording import recording_page
from mpeg7audio.plots.sharing import fair_sample, fair_shares
from tests.examples import HOP, holding, labelled, series


def data_of(page):
    tree = html.fromstring(page.encode(), parser=html.HTMLParser(huge_tree=True))
    return json.loads(tree.get_element_by_id("data").text)


def widths_at(plot, times):
    """How many frames the column at each time covers."""
    widths = np.frombuffer(zlib.decompress(base64.b64decode(plot["widths"])), "<f4").astype(float)
    ends = plot["start"] + plot["frame"] * np.cumsum(widths)
    return widths[np.searchsorted(ends, times, "right")]


def test_an_hour_of_noise_with_the_most_faults_is_under_10_mb_and_has_each_ones_frames():
    """Noise compresses worst, and faults that are evenly spread share no frames."""
    random, frames = np.random.default_rng(0), 360_000

    def noise(*shape):
        return random.random(shape, np.float32)

    curves = "power centroid spread fundamental harmonic_ratio upper_limit_of_harmonicity".split()
    found = [
        series("waveform", {"min": -noise(frames), "max": noise(frames)}),
        series("envelope", 1e-8 ** noise(frames, 34)),
        series("projection", noise(frames, 9)),
        series("flatness", noise(frames // 3, 24), 3 * HOP),
        *(series(name, noise(frames)) for name in curves),
    ]
    kinds = "click", "digitalclip", "digitalzero", "samplehold"
    starts = [Fraction(223 * n + 5, 1000) for n in range(16_000)]
    events = [ErrorEvent(kinds[n % 4], 1, at, HOP / 10) for n, at in enumerate(starts)]
    cues = [labelled(3 * n, 3, f"cue {n} of an hour of talk, in a few words") for n in range(1200)]
    page = recording_page(holding(*found, events=events, segments=cues), ".")
    assert 5e6 < len(page.encode()) < 10e6
    data = data_of(page)
    assert [len(lane["entries"]) for lane in data["lanes"]] == [4000] * 4 + [1200]
    assert {widths_at(plot, np.array(starts, float)).max() for plot in data["plots"]} == {1}


def test_a_rare_fault_keeps_its_whole_margin_among_common_ones():
    clicks = [ErrorEvent("click", 1, Fraction(n, 4)) for n in range(2000)]
    power = series("power", np.linspace(0, 1, 100_000))
    crackly = holding(power, events=(*clicks, ErrorEvent("digitalzero", 1, 900, 0.02)))
    (plot,) = data_of(recording_page(crackly, ".", room=150_000))["plots"]
    assert widths_at(plot, np.linspace(898, 902, 1000)).max() == 1
    assert widths_at(plot, [700]) > 1


def test_a_series_that_claims_countless_frames_gets_a_page_of_the_usual_size():
    runs = Scaling(1, 1), Scaling(10**14, 1)
    power = series("power", {"mean": [1, 2]}, Fraction(1, 10**12), scaling=runs, samples=10**14)
    page = recording_page(holding(power, events=[ErrorEvent("click", 1, 3)]), ".", room=10_000)
    assert len(page) < 200_000


@given(
    st.lists(st.tuples(st.integers(0, 19_000), st.integers(0, 900)), max_size=8),
    st.sampled_from([HOP, 3 * HOP, Fraction(1024, 44100)]),
    st.integers(1, 3000),
)
def test_both_edges_of_every_fault_lie_in_single_frames_whatever_the_room(faults, hop, room):
    spans = [(Fraction(start, 1000), Fraction(length, 1000)) for start, length in faults]
    events = [ErrorEvent("click", 1, *span) for span in spans]
    description = holding(series("spread", np.arange(2000), hop), events=events)
    (plot,) = data_of(recording_page(description, ".", room=room))["plots"]
    edges = [float(time) for start, length in spans for time in (start, start + length)]
    assert set(widths_at(plot, edges)) <= {1}


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=9), st.floats(0, 1e6))
def test_shares_fill_the_room_and_whoever_goes_short_has_the_most(needs, room):
    shares = fair_shares(needs, room)
    assert sum(shares) == pytest.approx(min(room, sum(needs)), abs=1e-6)
    for need, share in zip(needs, shares, strict=True):
        assert share == need or share == pytest.approx(max(shares))


@given(st.lists(st.sampled_from("aaaaaabbc"), max_size=40), st.integers(0, 20))
def test_a_sample_keeps_its_order_and_cuts_only_the_commonest_kinds(kinds, most):
    sample = fair_sample(list(enumerate(kinds)), lambda item: item[1], most)
    assert (sample, len(sample)) == (sorted(sample), min(most, len(kinds)))
    kept = Counter(kind for _, kind in sample)
    for kind in Counter(kinds) - kept:
        assert kept[kind] >= max(kept.values(), default=0) - 1
