"""An archive's jobs around conversion: `qc`, `annotate` and `validate --media`. Needs `ffmpeg`."""

import shutil

import mpeg7audio
from benchmarks.harness import Timing

PEER = "ffmpeg astats,ebur128"


def stereo(bench, seconds):
    """24-bit stereo at 48 kHz, whose right channel is a little late."""
    path = bench.folder / f"{seconds:g}s-stereo.wav"
    if not path.exists():
        widening = "aresample=48000,pan=stereo|c0=c0|c1=c0,adelay=0|3S"
        source = "-i", bench.audio(seconds), "-af", widening
        bench.process("ffmpeg", "-nostdin", *source, "-c:a", "pcm_s24le", path, repeats=1)
    return path


def run(bench):
    quality(bench)
    annotating(bench)
    verifying(bench)


def quality(bench):
    meters = "-af", "astats,ebur128=peak=true", "-f", "null", "-"
    for seconds in bench.size((360, 3600), (5,)):
        path = stereo(bench, seconds)
        theirs = bench.process("ffmpeg", "-nostdin", "-v", "error", "-i", path, *meters, repeats=1)
        ours = bench.command("qc", path, "--fail-on", "none", repeats=2)
        name = f"{seconds} s of 48 kHz stereo"
        bench.compare(f"`qc`, {name}", ours, PEER, theirs, faster=2, megabytes=300)
        called = bench.call(lambda path=path: mpeg7audio.qc(path), 2)
        bench.compare(f"`qc()`, {name}", called, PEER, theirs, faster=2)


def annotating(bench):
    folder, table = bench.folder / "annotated", bench.folder / "catalogue.csv"
    count, text = bench.size(10_000, 10), bench.description(5).read_text()
    rows = [f'{n}.wav,Tape {n},T-{n},"Family, Given",1968-03-09\n' for n in range(count)]
    table.write_text("file,title,identifier,creator,date\n" + "".join(rows))

    def afresh():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for number in range(count):
            (folder / f"{number}.wav.xml").write_text(text.replace("5s.wav", f"{number}.wav"))

    ours = bench.command("annotate", folder, "--metadata", table, before=afresh, repeats=1)
    job = f"`annotate`, {count:,} descriptions of 5 s"
    bench.compare(job, ours, "a minute", Timing(60), at_most=1)
    shutil.rmtree(folder)


def verifying(bench):
    seconds = bench.size(3600, 5)
    document = bench.description(seconds)
    ours = bench.command("validate", document, "--media", bench.folder, repeats=2)
    again = bench.command("describe", bench.audio(seconds), "-o", document, "--force", repeats=2)
    bench.compare(f"`validate --media`, {seconds} s", ours, "describing again", again)
    small = bench.folder / "catalogue.xml"
    arguments = bench.audio(seconds), "-d", "catalogue", "-o", small, "--force"
    ours = bench.command("describe", *arguments, repeats=1)
    job = f"`describe -d catalogue`, {seconds} s: {small.stat().st_size / 1e6:.2f} MB"
    bench.compare(job, ours, "the default descriptors", again)
