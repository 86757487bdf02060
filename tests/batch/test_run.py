import gc
import multiprocessing
import os
import signal

import av
import numpy as np
import pytest

from mpeg7audio import InputError, UsageError
from mpeg7audio.audio.frames import frame_of
from mpeg7audio.batch.run import run

NAMES = [f"{number}.wav" for number in range(150)]


def misbehave(name):
    if name in ("7.wav", "99.wav"):
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "8.wav":
        raise InputError(name, "is bad")
    return 1 / int(name[:-4])


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_file_that_fails_or_kills_its_worker_fails_alone(jobs):
    outcomes = list(run(misbehave, NAMES, jobs=jobs))
    assert [outcome.item for outcome in outcomes] == NAMES
    errors = {outcome.item: str(outcome.error) for outcome in outcomes if outcome.error}
    assert errors.keys() == {"0.wav", "7.wav", "8.wav", "99.wav"}
    assert errors["7.wav"].startswith("7.wav: the process that worked on this file crashed")
    assert errors["8.wav"] == "8.wav: is bad"
    assert "ZeroDivisionError" in errors["0.wav"]
    assert [outcome.result() for outcome in outcomes[100:]] == [1 / n for n in range(100, 150)]


def refuse(name):
    raise UsageError("a wrong option")


def test_wrong_usage_stops_the_run():
    with pytest.raises(UsageError, match="a wrong option"):
        list(run(refuse, NAMES, jobs=2))


def collect(name):
    return gc.collect() >= 0


def test_workers_leave_the_parents_ffmpeg_garbage_alone():
    gc.disable()
    try:
        resampler = av.AudioResampler("flt", rate=8000, threads=2)
        resampler.resample(frame_of(np.zeros((1, 100), np.float32), 16000))
        del resampler
        assert all(outcome.result() for outcome in run(collect, NAMES[:4], jobs=2))
    finally:
        gc.enable()


def lengths():
    return [outcome.result() for outcome in run(len, NAMES[:3])]


def test_it_works_inside_another_programs_worker():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(lengths) == [5, 5, 5]
