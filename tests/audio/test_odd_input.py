"""Damaged media, failing disks, signals and odd arrays. MPEG7AUDIO_ROUNDS damages more files."""

import errno
import io
import os
import random
import signal
import sys
import warnings

import numpy as np
import pytest

from mpeg7audio import InputError, Mpeg7AudioError, describe
from mpeg7audio.audio import decoder
from mpeg7audio.audio.guarded_file import GuardedFile
from tests.recordings import encode, noise, tone, write_wave

ROUNDS = int(os.environ.get("MPEG7AUDIO_ROUNDS", "10"))

FORMATS = {
    "a.wav": {},
    "rf64.wav": {"options": {"rf64": "always", "write_bext": "1"}},
    "a.w64": {},
    "a.aiff": {},
    "a.caf": {},
    "a.au": {},
    "a.flac": {},
    "a.wv": {},
    "a.mp3": {"chapters": [(0, 0.1, "One")]},
    "a.ogg": {"codec": "vorbis"},
    "a.opus": {},
    "a.m4a": {"codec": "aac", "chapters": [(0, 0.1, "One")]},
    "a.aac": {},
    "a.wma": {},
    "a.mka": {"codec": "flac", "chapters": [(0, 0.1, "One")]},
    "a.avi": {"codec": "pcm_s16le"},
    "a.ts": {},
}


def mutated(content, chance):
    """A copy with a few changes in its headers, which are at the start or at the end."""
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 4])):
        place = chance.randrange(min(chance.choice([48, 128, 700]), len(content)))
        if chance.random() < 0.2:
            place = len(content) - 1 - place
        patch = chance.choice([chance.randbytes(1), b"\0", b"\xff", bytes(4), b"\x7f\xff\xff\xff"])
        content[place : place + len(patch)] = patch
    if chance.random() < 0.1:
        del content[chance.randrange(len(content)) :]
    return content


@pytest.mark.parametrize("name", FORMATS)
def test_damaged_headers_raise_only_our_errors_and_print_nothing(name, tmp_path, capfd):
    sound = [noise(0.25, 48000), tone(0.25, 48000)]
    path = encode(tmp_path / name, sound, 48000, tags={"title": "A"}, **FORMATS[name])
    content, chance = path.read_bytes(), random.Random(name)
    for _ in range(2 * ROUNDS):
        path.write_bytes(mutated(content, chance))
        try:
            description = describe(path, descriptors="power", resample=chance.choice([None, 16000]))
        except InputError:
            continue
        # Whatever the header claimed, the description can be written.
        description.write(tmp_path / "a.xml")
        (tmp_path / "a.xml").unlink()
    assert capfd.readouterr() == ("", "")


def test_a_size_that_no_file_system_can_seek_to_prints_nothing(tmp_path, capfd):
    path = encode(tmp_path / "a.w64", tone())
    content = bytearray(path.read_bytes())
    content[content.index(b"data") + 22] = 255
    path.write_bytes(content)
    assert describe(path).duration == 1
    assert capfd.readouterr() == ("", "")


def fail_reading(monkeypatch, failure, at):
    """Make one read of the next file raise. Gives the list of the reads that were tried."""
    reads = []

    class Failing(io.FileIO):
        def read(self, count):
            reads.append(count)
            if len(reads) == at:
                raise failure
            return super().read(count)

    monkeypatch.setattr(decoder, "open", lambda path, *_, **__: Failing(path), raising=False)
    return reads


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.m4a"])
@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        (OSError(errno.EIO, "Input/output error"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
        (SystemExit(143), SystemExit),
    ],
)
def test_a_failure_in_any_read_stops_the_work(
    name, failure, expected, tmp_path, monkeypatch, capfd
):
    path = encode(tmp_path / name, [noise(4), noise(4)], **FORMATS[name])
    if name == "a.ogg":
        link = encode(tmp_path / "b.opus", noise(1), 48000)
        path.write_bytes(path.read_bytes() + link.read_bytes())
    # A small file would be read in one step, and none of the reads would be FFmpeg's.
    monkeypatch.setattr(decoder, "SMALL_BYTES", 0)
    reads = fail_reading(monkeypatch, failure, at=None)
    describe(path, descriptors="power")
    assert sum(count > 20_000 for count in reads) > 0
    for at in range(1, len(reads) + 1):
        fail_reading(monkeypatch, failure, at)
        with pytest.raises(expected) as raised:
            describe(path, descriptors="power")
        assert failure in (raised.value, raised.value.__cause__)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_signal_that_comes_while_ffmpeg_runs_is_never_lost(tmp_path, monkeypatch):
    """Its handler runs in the first Python code that FFmpeg calls."""
    path = encode(tmp_path / "a.m4a", noise(1), codec="aac")
    opened, lost, armed = GuardedFile.container, [], False

    def interrupt(*_):
        if armed:
            raise KeyboardInterrupt

    def open_until_interrupted(source, *arguments, **options):
        nonlocal armed
        try:
            armed = True
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
            for _ in range(500):
                opened(source, *arguments, **options).close()
        finally:
            armed = False
        return opened(source, *arguments, **options)

    monkeypatch.setattr(GuardedFile, "container", open_until_interrupted)
    monkeypatch.setattr(sys, "unraisablehook", lost.append)
    before = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        for _ in range(100):
            with pytest.raises(KeyboardInterrupt):
                describe(path, descriptors="power")
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert lost == []


ARRAYS = {
    "ragged": [[0.0, 0.1], [0.0]],
    "text": ["a", "b"],
    "bytes": b"RIFF",
    "nothing": None,
    "number": 0.5,
    "mapping": {"left": [0.0]},
    "set": {0.0, 0.5},
    "objects": np.array([0.1, None]),
    "complex": np.ones(900, complex),
    "booleans": np.ones(900, bool),
    "dates": np.zeros(900, "datetime64[s]"),
    "records": np.zeros(900, [("left", "f4")]),
    "one sample": np.ones(1),
    "half precision": np.ones(900, np.float16),
    "long doubles": np.ones(900, np.longdouble),
    "big-endian": np.ones(900, ">i2"),
    "big-endian floats": np.ones(900, ">f4"),
    "reversed": noise(0.02)[::-2],
    "read-only": np.broadcast_to(np.float32(0.5), (2, 900)),
    "masked": np.ma.masked_less(noise(0.02), 0),
    "huge": np.full(900, 1e300),
    "tiny": np.full(900, 1e-44),
    "infinite": np.full(900, np.inf),
    "square": np.ones((70, 70)),
    "600 channels": np.ones((600, 700), np.float32),
}
RATES = [8000, 8000.0, np.int16(8000), "8000", "fast", 0, -8000, 1, 0.5, True, 8000j, [8000]]
RATES += [np.nan, np.inf, 2**31, 10**400, np.array([8000, 8000]), 3_000_000, 2_999_999]


def described_or_refused(samples, rate, resample):
    with warnings.catch_warnings(action="error"):
        try:
            description = describe(samples, rate, descriptors="power", resample=resample)
        except Mpeg7AudioError:
            return
    assert np.isfinite(description["power"].values).all()
    assert description.media.sample_rate == int(rate) >= 1


@pytest.mark.parametrize("resample", [None, 16000])
@pytest.mark.parametrize("name", ARRAYS)
def test_an_odd_array_is_described_or_refused(name, resample):
    described_or_refused(ARRAYS[name], 8000, resample)


@pytest.mark.parametrize("resample", [None, 16000])
@pytest.mark.parametrize("rate", RATES, ids=lambda rate: repr(rate)[:20])
def test_an_odd_sample_rate_is_used_or_refused(rate, resample):
    described_or_refused(tone(0.02), rate, resample)


def test_resampling_lifts_a_low_rate_but_not_an_absurd_one(tmp_path):
    path = write_wave(tmp_path / "a.wav", tone(1, 500, 100), 500)
    assert describe(path, descriptors="power", resample=16000).duration == 1
    with pytest.raises(InputError, match="a sample rate of 1 Hz is outside"):
        describe(write_wave(path, tone(0.01), 1), descriptors="power", resample=16000)
