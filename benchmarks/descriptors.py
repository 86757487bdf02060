"""Every descriptor at once beside the FFT floor, each beside its peers, and rescaling."""

from functools import partial
from importlib.util import find_spec

import librosa

import mpeg7audio
from benchmarks.harness import RATE

FRAMES = {
    "n_fft": 2048,
    "win_length": 1323,
    "hop_length": 441,
    "window": "hamming",
    "center": False,
}


def _librosa_jobs(samples):
    """For each descriptor: librosa's nearest function, set to the same frames or range."""
    feature = librosa.feature
    return {
        "power": partial(feature.rms, y=samples, frame_length=441, hop_length=441, center=False),
        "centroid": partial(feature.spectral_centroid, y=samples, sr=RATE, **FRAMES),
        "spread": partial(feature.spectral_bandwidth, y=samples, sr=RATE, **FRAMES),
        "flatness": partial(feature.spectral_flatness, y=samples, **FRAMES),
        # 44 Hz is as low as yin reaches with its default frame, which is its fastest setting.
        "fundamental": partial(librosa.yin, samples, fmin=44, fmax=5000, sr=RATE, hop_length=441),
        "silence": partial(librosa.effects.split, samples, frame_length=441, hop_length=441),
        "tempo": partial(feature.tempo, y=samples, sr=RATE, hop_length=441, aggregate=None),
    }


def _beside_librosa(bench):
    samples = bench.samples(bench.size(300, 5))
    for family, theirs in _librosa_jobs(samples).items():
        # librosa compiles some functions on first use.
        theirs()
        ours = bench.call(partial(mpeg7audio.describe, samples, RATE, descriptors=family))
        peer = f"librosa {theirs.func.__name__}"
        # librosa's split is one fixed threshold, where ours follows a noise floor in three bands.
        target = {"at_most": 2.5} if family == "silence" else {"faster": 2}
        bench.compare(f"`{family}`, in process", ours, peer, bench.call(theirs), **target)


def _beside_praat(bench, samples):
    import parselmouth

    for rate in (RATE, 16000):
        resampled = librosa.resample(samples, orig_sr=RATE, target_sr=rate)
        sound = parselmouth.Sound(resampled.astype(float), rate)
        ours = bench.call(partial(mpeg7audio.describe, resampled, rate, descriptors="fundamental"))
        theirs = bench.call(partial(sound.to_pitch_ac, 0.01, 60, pitch_ceiling=600))
        job = f"`fundamental` at {rate / 1000:g} kHz, in process"
        bench.compare(job, ours, "Praat, 60 to 600 Hz", theirs, faster=2)


def _beside_essentia(bench, samples):
    from essentia.standard import BeatTrackerDegara

    ours = bench.call(partial(mpeg7audio.describe, samples, RATE, descriptors="tempo"))
    theirs = bench.call(lambda: BeatTrackerDegara()(samples))
    bench.compare("`tempo`, in process", ours, "Essentia's Degara", theirs, faster=3)


def run(bench):
    seconds = bench.size(3600, 10)
    audio, output = bench.audio(seconds), bench.folder / "all.xml"
    floor = bench.fft_floor(seconds)
    everything = bench.command("describe", audio, "-d", "all", "-o", output, "--force", repeats=2)
    job = f"`describe -d all`, {seconds} s"
    bench.compare(job, everything, "FFT floor", floor, at_most=25, megabytes=400)
    small = bench.folder / "small.xml"
    rescale = bench.command("rescale", output, "--scale", "10s", "-o", small, "--force", repeats=2)
    bench.compare("`rescale` of that", rescale, "describing again", everything)
    _beside_librosa(bench)
    for module, compare in (("parselmouth", _beside_praat), ("essentia", _beside_essentia)):
        if find_spec(module):
            compare(bench, bench.samples(bench.size(300, 5)))
