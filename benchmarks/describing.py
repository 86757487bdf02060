"""The default description against the FFT alone, and envelope and MFCC against other libraries."""

import av
import numpy as np

import mpeg7audio
from benchmarks.harness import RATE

HOUR = 3600


def librosa_mfcc(samples):
    import librosa

    return librosa.feature.mfcc(
        y=samples, sr=RATE, n_mfcc=13, n_fft=2048, win_length=1323, hop_length=441,
        window="hamming", center=False, n_mels=40, fmin=62.5, fmax=8000,
    )  # fmt: skip


def audioflux_mfcc(samples):
    import audioflux
    from audioflux.type import SpectralDataType, SpectralFilterBankScaleType, WindowType

    bank = audioflux.BFT(
        num=40, radix2_exp=11, samplate=RATE, low_fre=62.5, high_fre=8000, slide_length=441,
        window_type=WindowType.HAMM, scale_type=SpectralFilterBankScaleType.MEL,
        data_type=SpectralDataType.POWER,
    )  # fmt: skip
    return audioflux.XXCC(40).xxcc(np.abs(bank.bft(samples, result_type=1)), cc_num=13)


def decode(path):
    with av.open(str(path)) as container:
        for _ in container.decode(audio=0):
            pass


def run(bench):
    hour = bench.size(HOUR, 20)
    output = bench.folder / "described.xml"

    def command(path, **options):
        remove = lambda: output.unlink(missing_ok=True)  # noqa: E731
        return bench.command("describe", path, "-o", output, before=remove, **options)

    for name, seconds, repeats in (("1 h", hour, 5), ("10 h", 10 * hour, 1)):
        ours = command(bench.audio(seconds), repeats=repeats)
        limit = 3 if seconds == hour else None
        floor = bench.fft_floor(seconds)
        bench.compare(
            f"`describe`, {name} WAV", ours, "FFT floor", floor, at_most=limit, megabytes=300
        )
    for name, seconds in (("6 min", hour / 10), ("1 h", hour)):
        path = bench.audio(seconds)
        ours = bench.call(lambda path=path: mpeg7audio.describe(path).write(output))
        bench.compare(
            f"`describe().write()`, {name} WAV", ours, "FFT floor", bench.fft_floor(seconds)
        )
    for suffix in ("flac", "mp3"):
        path = bench.audio(hour, suffix)
        decoding = bench.call(lambda path=path: decode(path), 1)
        bench.compare(
            f"`describe`, 1 h {suffix.upper()}",
            command(path),
            "only decoding it",
            decoding,
            megabytes=300,
        )
    for suffix in ("wav", "flac", "mp3"):
        path, late = bench.audio(hour, suffix), (hour - 15, hour - 5)
        bench.compare(
            f"`describe()` of 10 s near the end, 1 h {suffix.upper()}",
            bench.call(lambda path=path, late=late: mpeg7audio.describe(path, time_range=late)),
            "all of it",
            bench.call(lambda path=path: mpeg7audio.describe(path), 1),
            faster=3,
        )
    for name, seconds, repeats in (
        ("5 s", 5, 30),
        ("1 min", hour / 60, 10),
        ("10 min", hour / 6, 4),
    ):
        samples = bench.samples(seconds)
        peers = {"librosa": librosa_mfcc, "audioflux": audioflux_mfcc}
        times = {
            peer: bench.call(lambda f=f, x=samples: f(x), repeats) for peer, f in peers.items()
        }
        peer = min(times, key=lambda peer, times=times: times[peer].seconds)
        for family in ("envelope", "mfcc"):
            ours = bench.call(
                lambda x=samples, d=family: mpeg7audio.describe(x, RATE, descriptors=d), repeats
            )
            bench.compare(
                f"{family} in process, {name}", ours, f"{peer} MFCC", times[peer], faster=2.5
            )
