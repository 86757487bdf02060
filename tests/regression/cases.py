"""The descriptions, of samples/ and of made-up sounds, whose numbers are stored in values.npz.

After a deliberate change to a definition, store the new numbers with
`python -m tests.regression.cases`, and say in the commit which of them moved.
"""

import wave
from fractions import Fraction
from pathlib import Path

import numpy as np

import mpeg7audio
from tests.regression import signals

SAMPLES = Path(__file__).parents[2] / "samples"
STORED = Path(__file__).with_name("values.npz")
EVERYTHING = "all,mfcc,nmfcc,autocorrelation"
# Of a longer series, this many evenly spaced rows are stored, and the mean of all of them.
STORED_ROWS = 40


def worn_stereo():
    """The melody over the scene, with one of each fault that the quality descriptors look for."""
    melody, rate = read_sample("melody.wav")
    scene = np.resize(read_sample("scene.wav")[0], len(melody))
    left = melody + 0.2 * scene + 0.01
    right = 0.6 * np.roll(left, 7) + 0.05 * scene[::-1]
    left[rate // 2] += 0.5
    left[rate : rate + 400] = 0
    right[3 * rate : 3 * rate + 60] = right[3 * rate]
    right[4 * rate : 4 * rate + 2000] = np.clip(30 * right[4 * rate : 4 * rate + 2000], -1, 1)
    return np.array([left, right], np.float32), rate


def read_sample(name):
    with wave.open(str(SAMPLES / name)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        return samples, file.getframerate()


def describing(name, **options):
    return lambda: mpeg7audio.describe(SAMPLES / name, **options)


def of_signal(make, *arguments, **options):
    return lambda: mpeg7audio.describe(make(*arguments), signals.RATE, **options)


CASES = {
    "bell": describing("bell.wav", descriptors=EVERYTHING),
    "melody": describing("melody.wav", descriptors=EVERYTHING),
    "scene": describing("scene.wav", descriptors=EVERYTHING),
    "bird": describing("classes/bird/1.wav", descriptors=EVERYTHING),
    "rain": describing("classes/rain/1.wav", descriptors=EVERYTHING),
    "worn stereo": lambda: mpeg7audio.describe(*worn_stereo(), descriptors="all"),
    "coarse": describing(
        "scene.wav",
        descriptors="default,power,flatness,centroid,mfcc",
        hop="50ms",
        resolution=1,
        lo_edge=125,
        hi_edge=4000,
        basis="pca",
        dimensions=4,
        filters=20,
        signature_run=8,
    ),
    "fine": describing("bell.wav", descriptors="envelope,spread", hop="7ms", resolution="1/16"),
    "resampled": describing("melody.wav", descriptors="envelope,power", resample=8000),
    "scaled": describing(
        "scene.wav", descriptors="envelope,power", scale="1s", fields="min,max,mean,variance"
    ),
    "ica": describing("scene.wav", descriptors="basis", basis="ica", dimensions=3),
    "nmf": describing("bell.wav", descriptors="basis", basis="nmf", dimensions=3),
    "drums": of_signal(signals.drums, descriptors="envelope,signature,harmonicity,tempo"),
    "pauses": of_signal(signals.pauses, descriptors="silence"),
    "drowning": of_signal(signals.drowning, descriptors="fundamental,autocorrelation"),
    "swell": of_signal(signals.swell, descriptors="timbre"),
    "graded faults": of_signal(signals.graded_faults, descriptors="quality"),
    "just mono": of_signal(signals.nearly_mono, 0.992, descriptors="quality"),
    "not quite mono": of_signal(signals.nearly_mono, 0.988, descriptors="quality"),
    "just cancelling": of_signal(signals.opposed, 0.0199, descriptors="power"),
    "not quite cancelling": of_signal(signals.opposed, 0.0201, descriptors="power"),
}


def attribute_numbers(value):
    """An attribute holds a truth value, or else numbers and fractions with spaces between them."""
    if value in ("true", "false"):
        return np.array([float(value == "true")])
    return np.array([float(Fraction(word)) for word in str(value).split()])


def numbers(description):
    """Every series, attribute, segment and fault of a description, as named arrays."""
    found = {}
    for key, series in description.descriptors.items():
        for attribute, value in series.attributes.items():
            found[f"{key}.{attribute}"] = attribute_numbers(value)
        for field, values in series.fields.items():
            name = f"{key}.{field}"
            found[f"{name}.shape"] = np.array(values.shape)
            if series.hop is None or len(values) <= STORED_ROWS:
                found[name] = values
            else:
                found[name] = values[np.linspace(0, len(values) - 1, STORED_ROWS).astype(int)]
                found[f"{name}.mean"] = values.mean(axis=0, dtype=np.float64)
    silences = [(each.start, each.end, each.silence.confidence) for each in description["silence"]]
    found["silence"] = np.array(silences, float)
    for name in {event.error_class for event in description.events}:
        events = [event for event in description.events if event.error_class == name]
        rows = [(each.channel, each.start, each.duration, each.relevance) for each in events]
        found[f"events.{name}"] = np.array(rows, float)
    return found


if __name__ == "__main__":
    arrays = {}
    for case, describe in CASES.items():
        arrays |= {f"{case}/{name}": values for name, values in numbers(describe()).items()}
    np.savez_compressed(STORED, **dict(sorted(arrays.items())))
