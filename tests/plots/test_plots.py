from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpeg7audio
from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.description.series import Scaling
from mpeg7audio.description.sound_model import ClassificationModel, SoundModel
from mpeg7audio.plots.arrangement import plots
from mpeg7audio.plots.axes import number_axis, time_axis
from mpeg7audio.plots.thinning import Frames, Grid, Thinned
from mpeg7audio.text import clock
from tests.examples import OCTAVES, holding, labelled, series
from tests.plots.tape import CLICKS, RATE, spoilt_sound
from tests.recordings import tone


def thinned(one, field, most):
    return Thinned([one], field, Grid.even(Frames.of([one]), most))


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
    assert panel.curve_points()[0].tolist() == [0, 0.01, 0.01, 0.02]


def test_an_unsure_pitch_leaves_a_gap():
    pitch = series("fundamental", {"raw": [220, 31, 220], "weight": [1, 0.2, 1]})
    (panel,) = plots(holding(pitch), 100)
    assert np.isnan(panel.curve.line).tolist() == [False, True, False]


def test_one_click_in_an_hour_stays_visible():
    power = np.full(360_000, 1e-6)
    power[123_456] = 1
    (panel,) = plots(holding(series("power", power)), 1000)
    peak = panel.curve.shade[1].argmax()
    assert (panel.curve.shade[1][peak], panel.grid.edges[peak]) == pytest.approx((0, 1233), abs=2)


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=60), st.integers(1, 70))
def test_thinning_equals_summarising_each_run(values, most):
    columns = thinned(series("spread", values), "raw", most)
    run = -(-len(values) // most)
    runs = [values[first : first + run] for first in range(0, len(values), run)]
    assert columns.means().ravel() == pytest.approx([np.mean(each) for each in runs])
    assert columns.extremes()[0].ravel().tolist() == [min(each) for each in runs]
    assert columns.extremes()[1].ravel().tolist() == [max(each) for each in runs]
    assert columns.firsts().ravel().tolist() == [each[0] for each in runs]


def test_long_elements_fill_their_columns():
    scaled = series("spread", {"mean": [1, 2]}, scaling=(Scaling(1, 1), Scaling(3, 1)), samples=4)
    assert thinned(scaled, "mean", 100).means().ravel().tolist() == [1, 2, 2, 2]


def test_series_of_several_segments_share_one_plot():
    parts = (series("spread", [n], Fraction(1), start=Fraction(n)) for n in (1, 3))
    segments = tuple(Segment(part.start, Fraction(1), {"spread": part}) for part in parts)
    _, panel = plots(holding(segments=segments), 100)
    np.testing.assert_equal(panel.curve.line, [1, np.nan, 3])
    assert panel.grid.edges[[0, -1]].tolist() == [1, 4]


def test_each_label_keeps_one_colour_and_crowds_are_merged():
    segments = tuple(labelled(n, 1, "dog" if n < 6000 else "rain") for n in range(10_000))
    (panel,) = plots(holding(segments=segments), 100)
    assert [(box.left, box.right, box.text) for box in panel.boxes] == [
        (0, 6000, "dog"),
        (6000, 10_000, "rain"),
    ]
    assert len({box.colour for box in panel.boxes}) == 2


def test_a_crowd_hides_neither_a_rare_label_nor_a_rare_fault():
    segments = tuple(labelled(n, 1, "owl" if n == 5001 else "rain") for n in range(10_000))
    events = (*(ErrorEvent("click", 1, n) for n in range(10_000)), ErrorEvent("digitalzero", 1, 77))
    (panel,) = plots(holding(segments=segments, events=events), 100)
    starts = {box.text: box.left for box in panel.boxes}
    assert (starts["owl"], starts["drop-out"]) == pytest.approx((5001, 77), abs=8)


def test_a_lane_shows_where_describe_stopped_listing(monkeypatch):
    monkeypatch.setattr("mpeg7audio.descriptors.quality.faults.MOST_EVENTS", 10)
    crackly = mpeg7audio.describe(spoilt_sound()[: 12 * RATE], RATE, descriptors="quality", jobs=1)
    rest = next(box for box in plots(crackly, 100)[0].boxes if box.text == "more, not listed")
    assert (rest.left, rest.right) == pytest.approx((CLICKS[10], 12), abs=0.001)
    assert "click  10, and about 19 more after 0:05.50" in mpeg7audio.show(crackly)


@pytest.mark.parametrize("name", ["mfcc", "nmfcc"])
def test_cepstra_are_numbered_from_1_and_have_no_level(name):
    values = np.random.default_rng(0).normal(size=(50, 4))
    (panel,) = plots(holding(series(name, values)), 100)
    assert (panel.title, panel.y.label) == (name.upper(), "Coefficient")
    assert np.corrcoef(panel.image.values[int(tick(panel.y, "1"))], values[:, 0])[0, 1] > 0.999
    assert [each.text for each in panel.y.ticks] == ["1", "2", "3", "4"]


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
