"""Training and recognition beside a plain script, and how they grow with the number of classes."""

import csv
import sys
from pathlib import Path

import mpeg7audio
from benchmarks.harness import RATE, Timing

PLAIN = (sys.executable, Path(__file__).with_name("plain_recognizer.py"))
PEER = "librosa and hmmlearn"
# The plain script's model: ergodic, with no discriminative training.
SAME_SETTINGS = (
    "--features mfcc --dimensions 13 --states 7 --covariance diag --iterations 10 --no-refine"
)


def esc10(bench):
    """A table of the first four folds, and the files of the fifth."""
    folder = bench.shared / "datasets/esc10"
    with open(folder / "labels.csv", newline="") as table:
        rows = list(csv.DictReader(table))[:: bench.size(1, 13)]
    with open(bench.folder / "four-folds.csv", "w", newline="") as table:
        training = [(folder / row["file"], row["label"]) for row in rows if row["fold"] != "5"]
        csv.writer(table).writerows([("file", "label"), *training])
    return table.name, [folder / row["file"] for row in rows if row["fold"] == "5"]


def run(bench):
    table, queries = esc10(bench)
    plain = bench.process(*PLAIN, "train", table, "plain.pickle", repeats=2)
    same = bench.command("train", table, "-o", "mfcc.xml", *SAME_SETTINGS.split())
    bench.compare("`train`, 4 ESC-10 folds, the script's settings", same, PEER, plain, faster=2)
    default = bench.command("train", table, "-o", "model.xml")
    bench.compare("`train`, default recipe", default, "a minute", Timing(60), at_most=1)
    best = bench.command("train", table, "-o", "best.xml", "--recipe", "best", repeats=2)
    bench.compare("`train --recipe best`", best, "two minutes", Timing(120), at_most=1)
    for name, files in ((f"{len(queries)} clips", queries), ("one clip", queries[:1])):
        ours = bench.command("classify", "model.xml", *files)
        theirs = bench.process(*PLAIN, "classify", "plain.pickle", *files)
        bench.compare(f"`classify`, default model, {name}", ours, PEER, theirs, faster=2)
    seconds = bench.size(3600, 20)
    ours = bench.command("segment", "model.xml", bench.audio(seconds), "-o", "timeline.xml")
    bench.compare("`segment`, 1 h WAV", ours, "FFT floor", bench.fft_floor(seconds), at_most=5)
    ours = bench.command("segment", "speech-music", bench.audio(seconds), "-o", "built-in.xml")
    bench.compare("`segment speech-music`, 1 h WAV", ours, "FFT floor", bench.fft_floor(seconds))
    growth(bench)


def growth(bench):
    few, many = bench.size((10, 100), (2, 4))
    clips = [
        mpeg7audio.describe(bench.samples(2, seed), RATE, descriptors="envelope")
        for seed in range(8 * many)
    ]

    def timings(classes):
        data = {f"class {number}": clips[8 * number : 8 * number + 8] for number in range(classes)}
        models = []
        training = bench.call(lambda: models.append(mpeg7audio.train(data)), 1)
        return training, bench.call(lambda: mpeg7audio.classify(models[0], clips[: 8 * few]))

    for job, small, large in zip(("train", "classify"), timings(few), timings(many), strict=True):
        scaled = f"{few} classes × {many // few}"
        bench.compare(
            f"`{job}()`, {many} classes", large, scaled, small * (many / few), at_most=1.3
        )
