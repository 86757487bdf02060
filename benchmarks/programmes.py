"""Programmes of real speech and music with known labels, and the channels that they pass through.

The recordings are Debian's: see benchmarks/real/store.py for how to unpack them.
"""

import os

import numpy as np

from benchmarks.real.store import debian, decode

RATE = 16000
# Seconds of one turn in a programme, and of the part of a piece that is used.
TURN_SECONDS = (5, 30)
EXCERPT_SECONDS = 30


def files(pattern):
    """The files under usr/share that match, in a fixed order that mixes the folders."""
    found = sorted(debian().glob(pattern))
    if not found:
        raise SystemExit(f"nothing under {debian()} matches {pattern}")
    return [found[each] for each in np.random.default_rng(0).permutation(len(found))]


def at_level(samples, decibels=-23):
    return samples * (10 ** (decibels / 20) / max(np.sqrt(np.mean(samples**2)), 1e-9))


def talk(pattern, seconds):
    """Utterances in a row. Telephone prompts include beeps and silences, which are left out."""
    parts = []
    for file in files(pattern):
        if not any(word in str(file) for word in ("silence", "beep", "tone", "monkeys")):
            parts.append(decode(os.fspath(file), RATE))
        if sum(map(len, parts)) >= seconds * RATE:
            break
    return at_level(np.concatenate(parts)[: seconds * RATE])


def pieces(pattern, count, seconds=EXCERPT_SECONDS):
    """An excerpt of each of some pieces, from after its introduction."""
    found = []
    for file in files(pattern):
        samples = decode(os.fspath(file), RATE, 0, seconds + 12)[12 * RATE :]
        if len(samples) == seconds * RATE:
            found.append(at_level(samples))
        if len(found) == count:
            break
    return found


def programme(sounds, seed=0):
    """Turns that go round the classes of `sounds`, and the label of every 10 ms."""
    random = np.random.default_rng(seed)
    shuffled = [[(k, own[n]) for n in random.permutation(len(own))] for k, own in sounds.items()]
    parts, truth = [], []
    for turns in zip(*shuffled, strict=False):
        for label, samples in turns:
            steps = min(round(100 * random.uniform(*TURN_SECONDS)), len(samples) * 100 // RATE)
            parts.append(at_level(samples[: steps * RATE // 100], random.uniform(-28, -20)))
            truth += [label] * steps
    return np.concatenate(parts).astype(np.float32), np.array(truth)


def cut(samples, seconds):
    """Whole clips of so many seconds."""
    length = round(seconds * RATE)
    return list(samples[: len(samples) // length * length].reshape(-1, length))


def telephone(samples, order=4):
    """Through Butterworth filters at 300 and 3400 Hz."""
    from scipy.signal import butter, sosfilt

    return sosfilt(butter(order, (300, 3400), "bandpass", fs=RATE, output="sos"), samples)


def pink(count, random):
    spectrum = np.fft.rfft(random.normal(size=1 << count.bit_length()))
    hertz = np.linspace(0, RATE / 2, len(spectrum))
    return np.fft.irfft(spectrum / np.sqrt(np.maximum(hertz, 20)))[:count]


def noisy_room(samples, seconds=0.6, seed=0):
    """With as much reverberation as direct sound, and pink noise 20 dB under both."""
    from scipy.signal import oaconvolve

    random = np.random.default_rng(seed)
    times = np.arange(round(seconds * RATE)) / RATE
    response = random.normal(size=len(times)) * 10 ** (-3 * times / seconds)
    response /= np.linalg.norm(response)
    response[0] = 1
    heard = at_level(oaconvolve(samples, response)[: len(samples)])
    return heard + at_level(pink(len(heard), random), -43)


CHANNELS = {
    "Clean": lambda samples: samples,
    "20 dB quieter": lambda samples: samples / 10,
    "300 to 3400 Hz": telephone,
    "The same, steep": lambda samples: telephone(samples, 16),
    "Noisy room": noisy_room,
}


def through(channel, samples):
    """As a 16-bit recording of a channel would hold them."""
    return np.clip(np.round(CHANNELS[channel](samples) * 32768), -32768, 32767).astype(np.int16)


def share_right(timeline, truth):
    """The share of time with the right label, leaving out what is marked as silence."""
    parts = timeline.segments
    places = np.searchsorted(
        [float(part.end) for part in parts], (np.arange(len(truth)) + 0.5) / 100
    )
    found = np.array([part.label or "" for part in parts])[places]
    return np.mean((found == truth)[found != ""])
