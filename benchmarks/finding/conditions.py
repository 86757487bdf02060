"""What happens to a sound between a recording and a query."""

import numpy as np
from scipy.signal import butter, fftconvolve, resample_poly, sosfilt

from benchmarks.finding.material import RATE

REVERBERATION_SECONDS = 0.5


def level(samples):
    return np.sqrt(np.mean(samples**2)) + 1e-9


def mixed(sound, other, decibels):
    """The sound, so many decibels over the other."""
    return sound + other * level(sound) / level(other) * 10 ** (-decibels / 20)


def pink_noise(count, random):
    frequencies = np.maximum(np.fft.rfftfreq(count, 1 / RATE), 20)
    return np.fft.irfft(np.fft.rfft(random.normal(size=count)) / np.sqrt(frequencies), count)


def through_room_and_telephone(sound, random):
    """As much reverberation as direct sound, and then only 300 to 3400 Hz."""
    times = np.arange(round(REVERBERATION_SECONDS * RATE)) / RATE
    response = random.normal(size=len(times)) * 10 ** (-3 * times / REVERBERATION_SECONDS)
    response /= np.linalg.norm(response)
    response[0] += 1
    band = butter(4, [300, 3400], "band", fs=RATE, output="sos")
    return sosfilt(band, fftconvolve(sound, response)[: len(sound)])


def faster(sound, percent):
    """As a tape that runs fast: shorter and higher."""
    return resample_poly(sound, 1000, round(1000 + 10 * percent))


def stretch_of(sound, count, random):
    """Where a random stretch starts in seconds, and its samples."""
    first = int(random.integers(len(sound) - count))
    return first / RATE, sound[first : first + count]


def degraded(sound, speech, random):
    """The sound under each condition, by its name."""
    spoken = stretch_of(speech, len(sound), random)[1]
    return {
        "Clean": sound,
        "Pink noise, 0 dB": mixed(sound, pink_noise(len(sound), random), 0),
        "Speech over it, -5 dB": mixed(sound, spoken, -5),
        "Room and telephone": through_room_and_telephone(sound, random),
        "4% fast": faster(sound, 4),
        "5% slow": faster(sound, -5),
    }
