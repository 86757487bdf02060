from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpeg7audio
from mpeg7audio.description.description import Segment
from mpeg7audio.description.series import Scaling
from mpeg7audio.description.sound_model import ClassificationModel, SoundModel
from mpeg7audio.plots.arrangement import plots
from mpeg7audio.plots.axes import number_axis, time_axis
from mpeg7audio.plots.thinning import thinned
from mpeg7audio.text import clock
from tests.examples import OCTAVES, holding, labelled, series
from tests.recordings import tone


def tick(axis, text):
    return next(each.at for each in axis.ticks if each.text == text)


@pytest.mark.parametrize(("descriptor", "hertz"), [("envelope", 2100), ("flatness", 2200)])
@pytest.mark.parametrize("resolution", ["1/4", "1/8"])
def test_a_tone_is_drawn_at_its_frequency_and_time(descriptor, hertz, resolution):
    sound = np.random.default_rng(0).normal(0, 1e-3, 88200)
    sound[44100:] += tone(frequency=hertz)
    description = mpeg7audio.describe(sound, 44100, descriptors=descriptor, resolution=resolution)
    (panel,) = plots(description, 1000)
    image = panel.image
    standing_out = image.values if descriptor == "envelope" else -np.log(image.values)
    assert standing_out[:, -50:].mean(axis=1).argmax() == pytest.approx(tick(panel.y, "2k"))
    row = standing_out[round(tick(panel.y, "2k"))]
    onset = np.flatnonzero(row > (row[:50].mean() + row[-50:].mean()) / 2)[0]
    assert image.left + onset / len(row) * (image.right - image.left) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("name", "values", "ticks"),
    [
        ("power", [0.001, 0.1], ["−30", "−10"]),
        ("centroid", [-1, 2], ["500", "4k"]),
        ("fundamental", [200, 400], ["200", "400"]),
        ("state_path", [1, 3], ["1", "3"]),
    ],
)
def test_a_curve_meets_the_ticks_that_name_its_values(name, values, ticks):
    (panel,) = plots(holding(series(name, values)), 100)
    assert panel.curve.line[[0, -1]] == pytest.approx([tick(panel.y, text) for text in ticks])
    assert panel.curve.x.tolist() == [0, 0.01, 0.01, 0.02]


def test_an_unsure_pitch_leaves_a_gap():
    pitch = series("fundamental", {"raw": [220, 31, 220], "weight": [1, 0.2, 1]})
    (panel,) = plots(holding(pitch), 100)
    assert np.isnan(panel.curve.line[::2]).tolist() == [False, True, False]


def test_one_click_in_an_hour_stays_visible():
    power = np.full(360_000, 1e-6)
    power[123_456] = 1
    (panel,) = plots(holding(series("power", power)), 1000)
    peak = panel.curve.shade[1].argmax()
    assert (panel.curve.shade[1][peak], panel.curve.x[peak]) == pytest.approx((0, 1234.56), abs=2)


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=60), st.integers(1, 70))
def test_thinning_equals_summarising_each_run(values, most):
    columns = thinned([series("spread", values)], "raw", most)
    run = -(-len(values) // most)
    runs = [values[first : first + run] for first in range(0, len(values), run)]
    assert columns.mean.ravel() == pytest.approx([np.mean(each) for each in runs])
    assert columns.low.ravel().tolist() == [min(each) for each in runs]
    assert columns.high.ravel().tolist() == [max(each) for each in runs]
    assert columns.first.ravel().tolist() == [each[0] for each in runs]


def test_long_elements_fill_their_columns():
    scaled = series("spread", {"mean": [1, 2]}, scaling=(Scaling(1, 1), Scaling(3, 1)), samples=4)
    assert thinned([scaled], "mean", 100).mean.ravel().tolist() == [1, 2, 2, 2]


def test_series_of_several_segments_share_one_plot():
    parts = (series("spread", [n], Fraction(1), start=Fraction(n)) for n in (1, 3))
    segments = tuple(Segment(part.start, Fraction(1), {"spread": part}) for part in parts)
    _, panel = plots(holding(segments=segments), 100)
    np.testing.assert_equal(panel.curve.line[::2], [1, np.nan, 3])
    assert panel.curve.x[[0, -1]].tolist() == [1, 4]


def test_each_label_keeps_one_colour_and_crowds_are_merged():
    segments = tuple(labelled(n, 1, "dog" if n < 6000 else "rain") for n in range(10_000))
    (panel,) = plots(holding(segments=segments), 100)
    assert [(box.left, box.right, box.text) for box in panel.boxes] == [
        (0, 6000, "dog"),
        (6000, 10_000, "rain"),
    ]
    assert len({box.colour for box in panel.boxes}) == 2


def test_overlapping_segments_do_not_hide_each_other():
    segments = labelled(0, 4, "rain"), labelled(1, 1, "dog"), labelled(4, 1, "bell")
    (panel,) = plots(holding(segments=segments), 100)
    rows = {box.text: box.bottom for box in panel.boxes}
    assert rows["rain"] == rows["bell"] != rows["dog"]


def test_plots_that_do_not_fit_are_mentioned():
    many = {f"power#{number}": series("power", [1]) for number in range(50)}
    panels = plots(replace(holding(), descriptors=many), 100)
    assert (len(panels), panels[-1].title) == (40, "Power #39 (no more fit)")


def test_a_complete_basis_turns_states_back_into_spectra():
    basis = np.random.default_rng(0).normal(size=(4, 4)).astype(np.float32)
    levels = np.array([[-60.0, -20, -40, -80], [-10, -30, -50, -70]])
    norms = np.linalg.norm(levels, axis=1, keepdims=True)
    means = np.hstack([norms, levels / norms @ basis])
    transitions = np.array([[0.9, 0.1], [0, 1]])
    on_bands = series("basis", basis, None, attributes=OCTAVES)
    model = SoundModel("dog", None, transitions, means, None, basis=on_bands)
    spectra, moves, _ = plots(holding(models=(ClassificationModel((model,)),)), 100)
    np.testing.assert_allclose(spectra.image.values.T, levels, rtol=1e-4)
    assert (moves.y.label, moves.x.label, moves.image.values[0, 1]) == (
        "From state",
        "To state",
        -1,
    )

    cut = replace(model, means=means[:, :3], basis=series("basis", basis[:, :2], None))
    assert plots(holding(models=(ClassificationModel((cut,)),)), 100)[0].title == "dog: state means"


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9))
def test_a_number_axis_has_distinct_ticks_inside_it(low, size):
    axis = number_axis("", low, low + size)
    assert 2 <= len({each.text for each in axis.ticks}) == len(axis.ticks) <= 6
    assert all(-1e-5 <= axis.share(each.at) <= 1 + 1e-5 for each in axis.ticks)


@pytest.mark.parametrize(
    ("end", "label", "second"),
    [(2, "Time (s)", "0.2"), (600, "Time (min:s)", "1:00"), (36000, "Time (h:min:s)", "1:00:00")],
)
def test_time_reads_as_a_clock_once_it_is_long(end, label, second):
    axis = time_axis(0, end)
    assert (axis.label, axis.ticks[1].text) == (label, second)


def test_a_clock_carries_when_it_rounds_up():
    assert (clock(59.9999), clock(3599.9999)) == ("1:00.000", "1:00:00.000")
