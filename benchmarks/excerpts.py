"""Recordings joined from labelled clips, and degraded excerpts of them."""

import csv
from pathlib import Path

import av
import numpy as np

import mpeg7audio
from benchmarks.harness import RATE

CLIPS_IN_A_RECORDING = 10


def labelled(folder: Path) -> list[dict[str, str]]:
    """The rows of a data set's labels.csv, with whole paths."""
    with open(folder / "labels.csv", newline="") as file:
        return [{**row, "file": str(folder / row["file"])} for row in csv.DictReader(file)]


def decoded(path: str, rate: int = RATE) -> np.ndarray:
    """Float32 mono."""
    resampler = av.AudioResampler("flt", "mono", rate)
    with av.open(path) as container:
        frames = (part for frame in container.decode(audio=0) for part in resampler.resample(frame))
        return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def joined(files: list[str], random: np.random.Generator) -> list[np.ndarray]:
    """Recordings that hold each clip once, in random order, as 16-bit samples."""
    groups = np.array_split(random.permutation(files), len(files) // CLIPS_IN_A_RECORDING)
    wholes = (np.concatenate([decoded(str(file)) for file in group]) for group in groups)
    return [np.round(whole.clip(-1, 1) * 32767).astype(np.int16) for whole in wholes]


def excerpt(recording: np.ndarray, seconds: float, random: np.random.Generator, scratch: Path):
    """Where an excerpt starts, and its description at half the amplitude in 64 kb/s MP3."""
    start = int(random.integers(len(recording) - seconds * RATE))
    samples = np.round(recording[start : start + round(seconds * RATE)] / 2).astype(np.int16)
    with av.open(str(scratch), "w", "mp3") as container:
        stream = container.add_stream("mp3", rate=RATE, layout="mono", bit_rate=64000)
        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "s16", "mono")
        frame.sample_rate = RATE
        container.mux(stream.encode(frame) + stream.encode(None))
    return start / RATE, mpeg7audio.describe(scratch, descriptors="envelope", jobs=1)
