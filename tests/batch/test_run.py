import gc
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest

from mpeg7audio import InputError, UsageError
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.run import run

NAMES = [f"{number}.wav" for number in range(150)]
INPUTS = [Input(name, name) for name in NAMES]


def misbehave(source, threads):
    name = source.path
    if name in ("7.wav", "99.wav"):
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "8.wav":
        raise InputError(name, "is bad")
    return 1 / int(name[:-4])


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_file_that_fails_or_kills_its_worker_fails_alone(jobs):
    outcomes = list(run(misbehave, INPUTS, jobs=jobs))
    assert [outcome.file for outcome in outcomes] == NAMES
    errors = {outcome.file: str(outcome.error) for outcome in outcomes if outcome.error}
    assert errors.keys() == {"0.wav", "7.wav", "8.wav", "99.wav"}
    assert errors["7.wav"].startswith("7.wav: the process that worked on this file crashed")
    assert errors["8.wav"] == "8.wav: is bad"
    assert "ZeroDivisionError" in errors["0.wav"]
    assert [outcome.result() for outcome in outcomes[100:]] == [1 / n for n in range(100, 150)]


def refuse(source, threads):
    raise UsageError("a wrong option")


def test_wrong_usage_stops_the_run():
    with pytest.raises(UsageError, match="a wrong option"):
        list(run(refuse, INPUTS, jobs=2))


def collect(source, threads):
    return gc.collect() >= 0


def test_workers_leave_the_parents_ffmpeg_garbage_alone():
    gc.disable()
    try:
        resampler = av.AudioResampler("flt", rate=8000, threads=2)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 100), np.float32), "flt", "mono")
        frame.sample_rate = 16000
        resampler.resample(frame)
        del resampler
        assert all(outcome.result() for outcome in run(collect, INPUTS[:4], jobs=2))
    finally:
        gc.enable()


def length(source, threads):
    return len(source.path)


def lengths():
    return [outcome.result() for outcome in run(length, INPUTS[:3])]


def test_it_works_inside_another_programs_worker():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(lengths) == [5, 5, 5]


def test_it_works_from_a_side_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(lengths).result() == [5, 5, 5]


def test_what_the_host_froze_stays_frozen():
    gc.freeze()
    try:
        frozen = gc.get_freeze_count()
        assert lengths() == [5, 5, 5]
        assert gc.isenabled()
        assert 0.9 * frozen < gc.get_freeze_count() <= frozen
    finally:
        gc.unfreeze()


def test_progress_counts_the_work_and_the_watcher_sees_every_input():
    inputs = [INPUTS[0], Input("a.jpg", "", skipped="a picture"), Input("b", "", error="gone")]
    inputs += INPUTS[1:3]
    steps, seen = [], []
    outcomes = list(
        run(length, inputs, progress=lambda *step: steps.append(step), watch=seen.append)
    )
    assert steps == [(1, 3), (2, 3), (3, 3)]
    assert seen == outcomes
    assert [each.cause for each in seen] == [None, "a picture", "gone", None, None]
