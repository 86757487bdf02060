"""Folder runs: cores, small files, reruns, and growth to 100,000 files."""

import os
import shutil
import wave

import mpeg7audio
from benchmarks.describing import decode
from benchmarks.harness import Timing


def linked_tree(bench, name, source, count):
    """A tree of `count` files, a hundred to a folder, each folder's being links to one copy."""
    folder = bench.folder / name
    if not folder.exists():
        for number in range(count):
            path = folder / f"{number // 100}/{number % 100}{source.suffix}"
            if number % 100:
                os.link(path.with_stem("0"), path)
            else:
                path.parent.mkdir(parents=True)
                shutil.copy(source, path)
    return folder


def run(bench):
    out = bench.folder / "mirror"

    def clear():
        shutil.rmtree(out, ignore_errors=True)

    def fresh(folder, *flags, repeats=3):
        return bench.command("describe", folder, "-o", out, *flags, before=clear, repeats=repeats)

    count = bench.size(300, 4)
    minutes = linked_tree(bench, f"minutes-{count}", bench.audio(60, "flac"), count)
    one = fresh(minutes, "--jobs", 1, repeats=2)
    bench.compare(
        "300 one-minute FLACs, two cores",
        fresh(minutes, "--jobs", 2, repeats=2),
        "one core",
        one,
        faster=1.8,
    )

    digits = bench.shared / "datasets/spoken-digits" / bench.size("", "0")
    files = sorted(digits.rglob("*.wav"))
    first = fresh(digits)
    bench.compare(
        "spoken-digits, 3,000 files",
        first,
        "500 files a second",
        Timing(len(files) / 500),
        at_most=1,
    )
    rerun = bench.command("describe", digits, "-o", out, repeats=5)
    bench.compare("spoken-digits, nothing to do", rerun, "the first run", first, at_most=0.2)
    decoding = bench.call(lambda: [decode(path) for path in files], 2)
    in_process = bench.call(lambda: mpeg7audio.convert(digits, out, force=True), 2)
    bench.compare(
        "`convert()`, spoken-digits", in_process, "only decoding them", decoding, at_most=4
    )

    blip = bench.folder / "blip.wav"
    with wave.open(str(blip), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((bench.samples(1)[:800] * 32767).astype("<i2").tobytes())
    count = bench.size(10_000, 20)
    usual, large = (
        fresh(linked_tree(bench, f"blips-{n}", blip, n), repeats=1) for n in (count, 10 * count)
    )
    bench.compare(
        "100,000 files", large, "ten times 10,000", usual * 10, at_most=1.15, megabytes=500
    )
    clear()
    sizing(bench)


def sizing(bench):
    """What an hour of FLAC costs one core, in time and in space."""
    seconds = bench.size(600, 5)
    hours, floor = seconds / 3600, bench.fft_floor(3600)
    for flags in ("", "--gzip", "--scale 10s --gzip", "-d all --gzip"):
        path = bench.folder / f"sized.xml{'.gz' * ('--gzip' in flags)}"
        arguments = bench.audio(seconds, "flac"), "-o", path, "--force", "--jobs", 1
        ours = bench.command("describe", *arguments, *flags.split(), repeats=2) * (1 / hours)
        job = f"An hour of FLAC on one core, `{flags}`" if flags else "An hour of FLAC on one core"
        bench.compare(
            f"{job}: {path.stat().st_size / hours / 1e6:.3g} MB", ours, "FFT floor", floor
        )
