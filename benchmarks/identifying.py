"""Speed of identification and duplicates among hours of real sound. It needs MPEG7AUDIO_DEBIAN."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np

import mpeg7audio
from benchmarks.finding.broadcast import JINGLES, broadcast, jingles
from benchmarks.finding.conditions import degraded, stretch_of
from benchmarks.finding.crowd import crowd_index, index_of
from benchmarks.finding.material import RATE, inside_and_outside, save, search_presenter
from benchmarks.harness import Timing

MEGABYTES = 1000
TABLES = ("statistics", "passages", "outlines", "fingerprints")


def run(bench):
    hours, random = bench.size(100, 1), np.random.default_rng(0)
    (inside, outside), (speech,) = inside_and_outside(False), search_presenter(False)
    short = jingles(outside, random)
    files = [save(bench.folder / f"{name}.wav", sound) for name, sound in inside + short]
    index = index_of(files, bench.folder / "crowded.index", hours)
    queries = degraded(stretch_of(inside[0][1], 5 * RATE, random)[1], speech, random)
    clean = save(bench.folder / "clean.wav", queries["Clean"])
    noisy = save(bench.folder / "noisy.wav", queries["Pink noise, 0 dB"])
    _query(bench, f"a clean 5 s in {hours} hours", index, clean, 0.2)
    _query(bench, f"a noisy 5 s in {hours} hours", index, noisy, 2)

    seconds = bench.size(3600, 60)
    sound, _ = broadcast(inside, short, outside[JINGLES:], speech, seconds, random)
    radio = save(bench.folder / "radio.wav", sound)
    ours = bench.command("search", index, radio, "--identify", repeats=1)
    job = f"`--identify` {seconds} s of radio in {hours} hours"
    bench.compare(job, ours, "limit", Timing(60), at_most=1, megabytes=MEGABYTES)

    larger = _ten_times(crowd_index(hours), bench.folder / "larger.index")
    _query(bench, f"a clean 5 s in {10 * hours} hours", index_of(files, larger), clean, 1)
    larger.unlink()
    _duplicates(bench, hours)


def _query(bench, job, index, query, limit):
    with mpeg7audio.Index(index) as opened:
        assert opened.search(query, identify=True)
        ours = bench.call(lambda: opened.search(query, identify=True))
    bench.compare(f"Identify {job}, index open", ours, "limit", Timing(limit), at_most=1)
    ours = bench.command("search", index, query, "--identify")
    bench.compare("The same, whole process", ours, "limit", Timing(limit), megabytes=MEGABYTES)


def _duplicates(bench, hours):
    whole = crowd_index(hours)
    half = shutil.copy(whole, bench.folder / "half.index")
    with closing(sqlite3.connect(half)) as database, database:
        for table in (*TABLES, "entries"):
            database.execute(f"DELETE FROM {table} WHERE entry % 2")
    ours, of_half = (
        bench.command("search", each, "--duplicates", repeats=1) for each in (whole, half)
    )
    job = f"`--duplicates`, {hours} hours in {whole.stat().st_size / 1e6:.0f} MB"
    bench.compare(job, ours, "limit", Timing(900), at_most=1, megabytes=MEGABYTES)
    bench.compare("The same", ours, "twice half of them", of_half * 2, at_most=1.3)


def _ten_times(index, path):
    """Each entry ten times. No query comes from them, so the work is that of other sound."""
    shutil.copy(index, path)
    with closing(sqlite3.connect(path)) as database, database:
        (last,) = database.execute("SELECT max(entry) FROM entries").fetchone()
        for turn in range(1, 10):
            copies = f"entry + {turn * last}"
            database.execute(
                f"INSERT INTO entries SELECT {copies}, CAST(path || {turn} || '.' AS BLOB),"
                f" file, stamp, model, title FROM entries WHERE entry <= {last}"
            )
            for table in TABLES:
                _, *names = (row[1] for row in database.execute(f"PRAGMA table_info({table})"))
                rows = f"SELECT {copies}, {', '.join(names)} FROM {table} WHERE entry <= {last}"
                database.execute(f"INSERT INTO {table} {rows}")
    return path
