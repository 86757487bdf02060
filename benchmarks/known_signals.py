"""Sounds whose pitch, tempo or faults are known, for the accuracy figures and the tests."""

import numpy as np

# The centre of frame l is this long after `times[l]`.
FRAME_CENTRE = 0.015

TIMBRES = {
    "sine": {1: 1.0},
    "sawtooth": {k: 1 / k for k in range(1, 21)},
    "bright": dict.fromkeys(range(1, 11), 1.0),
    "weak fundamental": {1: 0.3, 2: 1.0, 3: 0.4, 4: 0.5},
    "missing fundamental": {k: 1 / k for k in range(2, 9)},
    "harmonics 3 to 6": dict.fromkeys(range(3, 7), 1.0),
}


def tone(pitch, timbre="sawtooth", rate=44100, seconds=1.0, vibrato=0.0, snr=None, seed=0):
    """Samples, and a function from time to the true pitch. `vibrato` is a depth, at 6 Hz."""
    random = np.random.default_rng(seed)

    def true_pitch(times):
        return pitch * (1 + vibrato * np.sin(2 * np.pi * 6 * times))

    phase = 2 * np.pi * np.cumsum(true_pitch(np.arange(round(seconds * rate)) / rate)) / rate
    samples = sum(
        amplitude * np.sin(k * phase + random.uniform(0, 2 * np.pi))
        for k, amplitude in TIMBRES[timbre].items()
        if k * pitch * (1 + vibrato) < rate / 2
    )
    samples *= 0.1 / samples.std()
    if snr is not None:
        samples += random.normal(0, 0.1 * 10 ** (-snr / 20), len(samples))
    return samples.astype(np.float32), true_pitch


# A bar of four beats in sixteenths. Capitals are accented.
PATTERNS = {
    "clicks": {"click": "x...x...x...x..."},
    "accented clicks": {"click": "X...x...x...x..."},
    "backbeat": {
        "kick": "x.......x.......",
        "snare": "....x.......x...",
        "hat": "x.x.x.x.x.x.x.x.",
    },
    "rock": {"kick": "x.......x.x.....", "snare": "....x.......x...", "hat": "x.x.x.x.x.x.x.x."},
    "disco": {"kick": "x...x...x...x...", "snare": "....x.......x...", "hat": "..x...x...x...x."},
    "sixteenths": {"kick": "x.......x.......", "snare": "....x.......x...", "hat": "x" * 16},
}


def drums(bpm, pattern="backbeat", rate=44100, seconds=16.0, seed=0, steps_a_beat=4):
    """A pattern or its name, over faint noise. The kit's levels and decays depend on the seed."""
    bars = PATTERNS[pattern] if isinstance(pattern, str) else pattern
    random = np.random.default_rng(seed)
    time = np.arange(round(0.3 * rate)) / rate

    def decay(shortest, longest):
        return np.exp(-time / random.uniform(shortest, longest))

    def noise():
        return random.uniform(-1, 1, len(time))

    hiss = np.diff(noise(), prepend=0) if random.random() < 0.5 else noise()
    kit = {
        "click": 0.4 * np.sin(2 * np.pi * random.uniform(800, 3000) * time) * decay(0.001, 0.01),
        "kick": random.uniform(0.4, 0.9)
        * np.sin(2 * np.pi * (random.uniform(45, 70) * time + 2 * (1 - np.exp(-30 * time))))
        * decay(0.04, 0.1),
        "snare": random.uniform(0.3, 0.7)
        * (noise() + random.uniform(0, 0.7) * np.sin(2 * np.pi * 190 * time))
        * decay(0.03, 0.08),
        "hat": random.uniform(0.05, 0.3) * hiss * decay(0.008, 0.03),
    }
    samples = random.normal(0, 1e-3, round(seconds * rate) + len(time))
    for step, start in enumerate(
        np.arange(random.uniform(0, 0.3), seconds, 60 / bpm / steps_a_beat)
    ):
        for drum, bar in bars.items():
            gain = {".": 0, "x": 1, "X": 2}[bar[step % len(bar)]] * random.uniform(0.85, 1)
            samples[round(start * rate) :][: len(time)] += gain * kit[drum]
    return (0.5 * samples[: round(seconds * rate)]).astype(np.float32)


def legato(bpm, rate=22050, seconds=24.0, seed=0):
    """A tune with a note on each beat, in which each note fades into the next at an even level."""
    random = np.random.default_rng(seed)
    beats = np.arange(round(seconds * rate)) / rate * bpm / 60
    keys = 55 + np.cumsum(random.choice([2, 3, 5], int(beats[-1]) + 2)) % 17
    samples = np.zeros(len(beats))
    for shift, gain in (
        (1, np.minimum(beats % 1 / 0.15, 1)),
        (0, np.maximum(1 - beats % 1 / 0.15, 0)),
    ):
        hertz = 440 * 2 ** ((keys[beats.astype(int) + shift] - 69) / 12)
        phase = 2 * np.pi * hertz * beats * 60 / bpm
        samples += np.sqrt(gain) * sum(np.sin(k * phase) / k for k in range(1, 6))
    return (0.1 * samples).astype(np.float32)


def syllables(seconds, pitch=120, rate=16000, seed=0):
    """Something like talk, with no pause: gliding vowels of uneven length, and hisses between."""
    random = np.random.default_rng(seed)
    parts = []
    while sum(len(samples) for samples, _ in parts) < seconds * rate:
        count = round(random.uniform(0.08, 0.3) * rate)
        hertz = np.geomspace(*(pitch * 2 ** random.uniform(-0.25, 0.25, 2)), count)
        phase, formant = 2 * np.pi * np.cumsum(hertz) / rate, random.uniform(300, 800)
        vowel = sum(
            np.sin(k * phase) / (1 + ((k * hertz - formant) / 250) ** 2) for k in range(1, 13)
        )
        parts.append((0.1 * vowel / vowel.std() * np.hanning(count) ** 0.25, hertz))
        # A narrow band of noise, as in "sh", repeats well enough to look like a high pitch.
        count = round(random.uniform(0.03, 0.12) * rate)
        hiss = np.convolve(
            random.normal(size=count), np.hanning(24) * np.cos(np.arange(24)), "same"
        )
        parts.append((0.02 * hiss / hiss.std(), np.zeros(count)))
    samples, pitches = (
        np.concatenate(each)[: round(seconds * rate)] for each in zip(*parts, strict=True)
    )
    return samples.astype(np.float32), pitches


FAULTS = ("digitalclip", "digitalzero", "samplehold", "click")


def as_16_bits(samples):
    """Rounded and limited as a 16-bit file would be."""
    return (np.clip(np.rint(samples * 32768), -32768, 32767) / 32768).astype(np.float32)


def inject(samples, rate, fault, random):
    """A 16-bit copy with one fault, and when it starts and stops. None if nothing is audible.

    The fault goes at a random place where the 30 ms around it are all above -50 dB.
    """
    block = rate // 200
    loud = samples[: len(samples) // block * block].reshape(-1, block).std(axis=1) > 10**-2.5
    places = np.flatnonzero(np.convolve(loud, np.ones(6), "valid") == 6) if len(loud) > 6 else []
    if not len(places):
        return None
    first = (random.choice(places) + 1) * block + random.integers(block)
    # A hold at zero would be a drop-out.
    first += np.flatnonzero(samples[first:])[0]
    stop = first + round(random.uniform(0.001, 0.01) * rate)
    faulty = samples.astype(np.float64)
    if fault == "click":
        stop = first + random.integers(1, max(rate // 4000, 1) + 1)
        faulty[first:stop] += random.choice([-1, 1]) * random.uniform(0.1, 0.5)
    elif fault == "digitalclip":
        # The gain swells until the louder half of the samples overload.
        stop = first + 2 * block
        part = faulty[first:stop] - faulty[first:stop].mean()
        faulty[first:stop] += part * np.hanning(len(part)) * 2 / np.median(np.abs(part))
    else:
        faulty[first:stop] = faulty[first] if fault == "samplehold" else 0
    return as_16_bits(faulty), first / rate, stop / rate
