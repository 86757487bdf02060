"""How often each flag of `qc` is raised on spoilt copies of real sound, and on clean ones.

    python -m benchmarks.qc_accuracy MUSIC_FOLDER... --speech SPEECH_FOLDER...

Freely licensed music is nearly all Ogg Vorbis. Each excerpt is therefore sped up by resampling,
which moves the encoder's cut-off past Nyquist and destroys its frames. It is then the clean copy.
Speech must be lossless. FFmpeg spoils the copies and is the reference for loudness.
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
import wave
from collections import Counter
from pathlib import Path

import numpy as np

import mpeg7audio
from mpeg7audio.options.archiving import FLAGS

SECONDS = 20
MUSIC_RATE = 44100
SPEED_UP = f"aresample={MUSIC_RATE},asetrate=64000,aresample={MUSIC_RATE}"
LOSSY = [("mp3", 128), ("m4a", 128), ("mp3", 192), ("m4a", 192)]


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-y", "-nostats", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True)


def decoded(path, channels, *filters):
    raw = ffmpeg("-i", path, *filters, "-ac", channels, "-f", "f32le", "-").stdout
    return np.frombuffer(raw, "<f4").reshape(-1, channels).T.copy()


def save(path, sound, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(sound), 2, rate, 0, "NONE", ""))
        file.writeframes(np.round(32767 * np.clip(sound, -1, 1)).T.astype("<i2").tobytes())
    return path


def distinct(paths):
    """Games ship one file under several names. Only the first of each content counts."""
    first_of = {}
    for path in paths:
        first_of.setdefault(hashlib.sha256(path.read_bytes()).digest(), path)
    return list(first_of.values())


def clean_sounds(music, speech, count):
    """Each is a name, channels by samples with no DC and a peak of -3 dB, and a rate."""
    pieces = sorted(path for folder in music for path in Path(folder).rglob("*.ogg"))
    pieces = distinct(path for path in pieces if path.stat().st_size > 800_000)
    for path in pieces[:: max(len(pieces) // count, 1)][:count]:
        try:
            sound = decoded(path, 2, "-ss", 8, "-t", SECONDS, "-af", SPEED_UP)
        except subprocess.CalledProcessError:
            continue
        if sound.shape[1] >= SECONDS * MUSIC_RATE:
            sound -= sound.mean(axis=1, keepdims=True)
            yield path.name, 0.7 * sound / np.abs(sound).max(), MUSIC_RATE
    for folder in speech:
        clips = distinct(sorted(Path(folder).rglob("*.wav")))
        for path in clips[:: max(len(clips) * 3 * len(speech) // count, 1)]:
            with wave.open(str(path)) as file:
                rate = file.getframerate()
            sound = decoded(path, 1, "-t", SECONDS)
            sound -= sound.mean()
            yield path.name, 0.7 * sound / np.abs(sound).max(), rate


def spoilt(sound, rate, clean, folder, chance, number):
    """Pairs of a flag and a file that should raise it. Variants take turns by `number`."""
    path, length = folder / "spoilt.wav", sound.shape[1]
    hiss = chance.normal(0, 1e-4, sound.shape)
    yield "silent", save(path, hiss * (number % 2), rate)
    stereo = np.resize(sound, (2, length))
    later = np.arange(length) >= (number % 2) * length // 2
    yield "dead-channel", save(path, [stereo[0], np.where(later, hiss[0], stereo[1])], rate)
    yield "out-of-phase", save(path, [stereo[0], np.where(later, -stereo[1], stereo[1])], rate)
    yield "dual-mono", save(path, [stereo[0], 0.9 * stereo[0]], rate)
    # One sample in 500 passes the ceiling, which is full scale or is turned down afterwards.
    clipped = np.clip(sound / np.quantile(np.abs(sound), 0.998), -1, 1)
    yield "clipped", save(path, clipped * (1, 0.5)[number % 2], rate)
    # A word may be spoken so late in its clip that nothing before is as loud as usual.
    early = np.abs(sound[0, : -rate // 2])
    holed, loud = sound.copy(), np.flatnonzero(early >= min(0.05, early.max()))
    holed[:, chance.choice(loud) :][:, : round((0.005, 0.02, 0.2)[number % 3] * rate)] = 0
    yield "drop-out", save(path, holed, rate)
    yield "too-quiet", save(path, sound * 10 ** (-30 / 20), rate)
    yield "dc-offset", save(path, sound + 0.02, rate)
    if rate == MUSIC_RATE:
        low, high = [(22050, 44100), (44100, 96000), (32000, 48000), (44100, 48000)][number % 4]
    else:
        low, high = rate, 44100
    resampler = ("swr", "soxr")[number // 4 % 2]
    ffmpeg("-i", clean, "-af", f"aresample={low},aresample={high}:resampler={resampler}", path)
    yield "upsampled", path
    suffix, kilobits = LOSSY[number % len(LOSSY)]
    if rate < MUSIC_RATE:
        # These rates allow no more, and this is as many bits for each sample.
        kilobits //= 4
    ffmpeg("-i", clean, "-b:a", f"{kilobits}k", folder / f"coded.{suffix}")
    ffmpeg("-i", folder / f"coded.{suffix}", "-ss", chance.uniform(0, 0.5), path)
    yield "lossy-source", path
    ffmpeg("-i", clean, "-c:a", "pcm_s24le", path)
    yield "padded-bits", path
    ffmpeg("-i", clean, folder / "a.flac")
    content = bytearray((folder / "a.flac").read_bytes())
    content[len(content) // 2 :] = content[len(content) // 2 + 500 :] * (number % 2)
    (folder / "a.flac").write_bytes(content)
    yield "damaged", folder / "a.flac"


def reference_levels(path):
    """FFmpeg's loudness, range and true peak, from the last frame's metadata."""
    meter = "ebur128=peak=true:metadata=1,ametadata=print:file=-"
    printed = ffmpeg("-i", path, "-af", meter, "-f", "null", "-").stdout.decode()
    last = dict(re.findall(r"lavfi\.r128\.(\S+)=(\S+)", printed))
    peak = max(float(value) for name, value in last.items() if name.startswith("true_peaks"))
    return float(last["I"]), float(last["LRA"]), 20 * np.log10(peak)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", nargs="+")
    parser.add_argument("--speech", nargs="*", default=[])
    parser.add_argument("--count", type=int, default=60, help="Pieces of music.")
    options = parser.parse_args()
    found, false, errors, chance = Counter(), Counter(), [], np.random.default_rng(0)
    sounds = clean_sounds(options.music, options.speech, options.count)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for number, (name, sound, rate) in enumerate(sounds):
            clean = save(folder / "clean.wav", sound, rate)
            row = mpeg7audio.qc(clean)
            levels = [row.loudness, row.loudness_range or 0, row.true_peak]
            # FFmpeg counts windows that start before the sound, which a short clip's range shows.
            is_long = [True, sound.shape[1] >= SECONDS * rate, True]
            errors.append(np.subtract(levels, reference_levels(clean)) * is_long)
            # Music that was published with two equal channels is no false alarm.
            is_twice = len(sound) == 2 and np.abs(sound[0] - sound[1]).max() < 1e-4
            for flag in set(row.flags) - ({"dual-mono"} if is_twice else set()):
                false[flag] += 1
                print("clean:", name, next(each for each in row.findings if each.flag == flag))
            for flag, path in spoilt(sound, rate, clean, folder, chance, number):
                copy = mpeg7audio.qc(path)
                found[flag] += flag in copy.flags
                if flag not in copy.flags:
                    print(
                        "missed:", name, number, flag, copy.flags, copy.correlation, copy.bandwidth
                    )
    print(f"\n| Flag | Of {len(errors)} spoilt | Of {len(errors)} clean |\n|---|--:|--:|")
    for flag in FLAGS:
        print(f"| `{flag}` | {found[flag]} | {false[flag]} |")
    loudness, spread, peak = np.abs(errors).max(axis=0)
    print(f"Furthest from FFmpeg: {loudness:.2f} LU, {spread:.2f} LU of range, {peak:.2f} dB")


if __name__ == "__main__":
    main()
