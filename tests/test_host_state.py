"""The library leaves the process as it found it, however its calls overlap."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
import threadpoolctl

import mpeg7audio
from mpeg7audio.numerics import ignoring_warnings, single_threaded_blas
from mpeg7audio.plots.figure import plot_style


def host_state():
    return {
        "BLAS": threadpoolctl.ThreadpoolController().select(user_api="blas").info(),
        "warnings": list(warnings.filters),
        "rcParams": dict(dict.items(matplotlib.rcParams)),
        "errstate": np.geterr(),
    }


@pytest.fixture
def host():
    """A host with settings of its own. Libraries add warning filters as they load, so load them."""
    import matplotlib.figure
    import sklearn.decomposition
    import sklearn.svm  # noqa: F401

    with (
        threadpoolctl.threadpool_limits(2, "blas"),
        matplotlib.rc_context({"font.size": 23}),
        np.errstate(divide="ignore"),
    ):
        yield


@pytest.mark.usefixtures("host")
@pytest.mark.parametrize("setting", [single_threaded_blas, ignoring_warnings, plot_style])
def test_a_setting_holds_until_the_last_thread_leaves_even_if_it_came_second(setting):
    before = host_state()
    entered, first_left = threading.Event(), threading.Event()

    def second():
        with setting():
            entered.set()
            first_left.wait(10)
            return host_state()

    with ThreadPoolExecutor(1) as pool:
        with setting():
            ours = host_state()
            seen = pool.submit(second)
            entered.wait(10)
        first_left.set()
    assert ours != before
    # NumPy keeps its error handling for each thread.
    assert seen.result() | {"errstate": ours["errstate"]} == ours
    assert host_state() == before


@pytest.mark.usefixtures("host")
def test_a_failure_restores_the_host():
    before = host_state()
    with pytest.raises(mpeg7audio.InputError):
        mpeg7audio.describe(np.full(1000, np.nan), 8000)
    assert host_state() == before


@pytest.mark.usefixtures("host")
def test_overlapping_verbs_restore_the_host(samples, tmp_path):
    bell, classes = samples / "classes/bell/1.wav", samples / "classes"
    quick = {"states": 2, "refine": False, "resolution": 1}
    model = mpeg7audio.train(classes, **quick)
    mpeg7audio.describe(bell).write(tmp_path / "bell.xml")
    verbs = [
        lambda n: mpeg7audio.describe(bell, basis="nmf"),
        lambda n: mpeg7audio.describe(bell, basis="ica"),
        lambda n: mpeg7audio.show(bell, tmp_path / f"{n}.svg", descriptors="power"),
        lambda n: mpeg7audio.train(classes, basis="ica", dimensions=3, jobs=1, **quick),
        lambda n: mpeg7audio.evaluate(classes, folds=2, jobs=1, **quick),
        lambda n: mpeg7audio.classify(model, bell),
        lambda n: mpeg7audio.segment(model, bell),
        lambda n: mpeg7audio.export(bell, tmp_path / f"{n}.csv"),
        lambda n: mpeg7audio.validate(tmp_path / "bell.xml"),
    ]
    before = host_state()
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(verb, number) for verb in verbs for number in range(2)]
    for run in runs:
        run.result()
    assert host_state() == before
