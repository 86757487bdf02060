"""Runs that are killed, interrupted, doubled or spread over a cluster end like a quiet one."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import pytest

from mpeg7audio import convert
from tests.recordings import noise, write_wave

FILES = 240


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for number in range(FILES):
        write_wave(folder / f"{number % 7}/{number}.wav", noise(3, 16000, number), 16000)
    return folder


@pytest.fixture(scope="module")
def expected(archive, tmp_path_factory):
    convert(archive, folder := tmp_path_factory.mktemp("expected"), jobs=1)
    return contents(folder)


def contents(folder, pattern="*"):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob(pattern) if p.is_file()}


def start(*arguments, module="mpeg7audio"):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.003)


def wait_for_output(run, out, count):
    wait_for(lambda: len(list(out.glob("*/*.xml"))) >= count or run.poll() is not None)


def stop(run):
    with suppress(ProcessLookupError):
        os.killpg(run.pid, signal.SIGKILL)
    run.communicate()


def test_twenty_kills_end_in_the_same_descriptions(archive, expected, tmp_path):
    out, chance, kills = tmp_path / "out", random.Random(1), 0
    while kills < 20:
        run = start("describe", archive, "-o", out, "--jobs", 2)
        wait_for_output(run, out, len(list(out.glob("*/*.xml"))) + 1)
        time.sleep(chance.uniform(0, 0.01))
        # Half the time only the parent dies, and its workers must follow by themselves.
        (os.killpg if kills % 2 else os.kill)(run.pid, signal.SIGKILL)
        run.communicate(timeout=30)
        kills += 1
        written = contents(out, "*.xml")
        assert written.items() <= expected.items()
        if len(written) > FILES - 40:
            for name in chance.sample(sorted(written), FILES // 2):
                (out / name).unlink()
    convert(archive, out)
    assert contents(out) == expected


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_it_cleanly(archive, expected, tmp_path, kill, number):
    run = start("describe", archive, "-o", out := tmp_path / "out", "--jobs", 2)
    wait_for_output(run, out, 3)
    kill(run.pid, number)
    printed, _ = run.communicate(timeout=30)
    assert run.returncode == 128 + number
    assert "Traceback" not in printed
    assert contents(out).items() < expected.items()


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigterm_leaves_no_spool_and_no_partial_export(archive, tmp_path, monkeypatch, kill):
    (tmp_path / "spool").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "spool"))
    run = start("export", archive, "-o", tmp_path / "all.csv", "--jobs", 2)
    wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob(".*partial")))
    kill(run.pid, signal.SIGTERM)
    printed, _ = run.communicate(timeout=30)
    assert (run.returncode, printed) == (143, "interrupted\n")
    assert list(tmp_path.rglob("*")) == [tmp_path / "spool"]


def test_two_runs_into_one_folder_take_turns(archive, expected, tmp_path):
    runs = [start("describe", archive, "-o", tmp_path / "out") for _ in range(2)]
    printed = [run.communicate(timeout=90)[0].splitlines()[-1].split(",")[0] for run in runs]
    assert sorted(printed) == ["0 described", f"{FILES} described"]
    assert contents(tmp_path / "out") == expected


def test_a_dask_cluster_that_loses_a_worker_gives_the_same(archive, expected, tmp_path):
    out, card = tmp_path / "out", tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", card]
    with ExitStack() as stack:

        def keep(run):
            stack.callback(stop, run)
            return run

        keep(start("scheduler", "--port", 0, *local, module="dask"))
        single = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path / "scratch"]
        workers = [keep(start("worker", *single, *local, module="dask")) for _ in range(2)]
        for worker in workers:
            assert any("Registered to" in line for line in worker.stdout)
        address = json.loads(card.read_text())["address"]
        run = keep(start("describe", archive, "-o", out, "--scheduler", address))
        wait_for_output(run, out, 40)
        workers[0].kill()
        assert len(list(out.glob("*/*.xml"))) < FILES
        printed, _ = run.communicate(timeout=120)
    # What the lost worker wrote but did not report is found to be up to date.
    described, current, skipped, failed = map(int, re.findall(r"\d+", printed.splitlines()[-1])[:4])
    assert (run.returncode, described + current, skipped, failed) == (0, FILES, 0, 0)
    assert contents(out) == expected
