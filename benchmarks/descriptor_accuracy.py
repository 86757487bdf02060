"""Accuracy of pitch, tempo and fault detection: python -m benchmarks.descriptor_accuracy

Faults are injected into recordings under MPEG7AUDIO_SHARED. The thresholds were chosen on ESC-10
folds 1 and 2 and on training digits, which `--tuning` measures; the figures come from the rest.
"""

import argparse
import csv
import os
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

import mpeg7audio
from benchmarks import known_signals as known
from mpeg7audio.audio.decoder import open_file

CONDITIONS = {
    "steady": {},
    "vibrato 3 %": {"vibrato": 0.03},
    "20 dB SNR": {"snr": 20},
    "vibrato and noise": {"vibrato": 0.03, "snr": 20},
}
# An event is at the right time if it comes within this many seconds of the injected span.
TIME_TOLERANCE = 0.001


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def pitch_share(pitch, timbre, rate, seed, **condition):
    """The share of all frames within 1 % of the truth."""
    samples, true_pitch = known.tone(pitch, timbre, rate, seed=seed, **condition)
    description = mpeg7audio.describe(samples, rate, descriptors="fundamental", jobs=1)
    if "fundamental" not in description:
        return 0
    found = description["fundamental"]
    return np.mean(np.abs(found.values / true_pitch(found.times + known.FRAME_CENTRE) - 1) < 0.01)


def pitch(tuning):
    pitches = np.geomspace(50, 2000, 12 if tuning else 25)

    def cell(timbre, condition):
        # A pitch is defined only while the first two harmonics that are present fit the rate.
        second = list(known.TIMBRES[timbre])[:2][-1]
        shares = [
            pitch_share(each, timbre, rate, seed + 1000 * tuning, **condition)
            for seed, (each, rate) in enumerate(product(pitches, (8000, 22050, 44100, 96000)))
            if second * each < 0.45 * rate
        ]
        return f"{100 * np.mean(shares):.1f} ({100 * min(shares):.0f})"

    rows = ([name, *(cell(name, each) for each in CONDITIONS.values())] for name in known.TIMBRES)
    table(["Frames within 1 % (worst tone)", *CONDITIONS], rows)


def tempo(tuning):
    def row(pattern):
        errors = []
        for seed, bpm in enumerate(np.linspace(60, 180, 30 if tuning else 49)):
            samples = known.drums(bpm, pattern, seed=seed + 1000 * tuning)
            description = mpeg7audio.describe(samples, 44100, descriptors="tempo", jobs=1)
            found = description["tempo"].values if "tempo" in description else np.zeros(4)
            errors += list(np.abs(found / bpm - 1))
        right = [error for error in errors if error < 0.01]
        return [pattern, f"{100 * len(right) / len(errors):.1f}", f"{100 * max(right):.2f}"]

    table(["Pattern", "Elements within 1 %", "Their largest error, %"], map(row, known.PATTERNS))


def recordings(name, tuning, every=None):
    """The label, 16-bit samples and rate of each recording on one side of a data set's split."""
    folder = Path(os.environ["MPEG7AUDIO_SHARED"], "datasets", name)
    with open(folder / "labels.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    rows = [
        row for row in rows if (row.get("fold", row.get("split")) in ("1", "2", "train")) == tuning
    ]
    for row in rows[:: every or len(rows) // 300 or 1]:
        with open_file(str(folder / row["file"]), None, None) as stream:
            samples = np.concatenate(list(stream.blocks), axis=1)[0]
            yield row["label"], known.as_16_bits(samples), stream.rate


def events(samples, rate):
    return mpeg7audio.describe(samples, rate, descriptors="quality", jobs=1).events


def is_found(fault, samples, start, end, rate):
    """Whether an event of the right class meets the span of an injected fault."""
    return any(
        event.error_class == fault
        and event.start <= end + TIME_TOLERANCE
        and event.start + event.duration >= start - TIME_TOLERANCE
        for event in events(samples, rate)
    )


def faults(tuning):
    random = np.random.default_rng(int(tuning))
    rows = []
    for name in ("esc10", "spoken-digits"):
        tried, found, alarms, alarmed, by_label = (Counter() for _ in range(5))
        minutes = count = 0
        for label, samples, rate in recordings(name, tuning):
            minutes, count = minutes + len(samples) / rate / 60, count + 1
            clean = [event.error_class for event in events(samples, rate)]
            alarms.update(clean)
            alarmed.update(set(clean))
            by_label[label] += clean.count("click")
            for fault in known.FAULTS:
                if injected := known.inject(samples, rate, fault, random):
                    tried[fault] += 1
                    found[fault] += is_found(fault, *injected, rate)
        rows += [
            [
                f"{name}, {fault}",
                f"{100 * found[fault] / tried[fault]:.1f} % of {tried[fault]}",
                f"{alarms[fault] / minutes:.2f}",
                f"{alarmed[fault]} of {count}",
            ]
            for fault in known.FAULTS
        ]
        print(f"\n{name}: {minutes:.1f} minutes; clicks in the originals: {dict(+by_label)}")
    table(["Fault", "Found", "Events a minute in the originals", "Originals with any"], rows)


def run_parts(parts, description):
    """Run the parts that the command line names, or else all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--tuning", action="store_true", help="use the data for choosing settings")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.tuning)


if __name__ == "__main__":
    run_parts({"pitch": pitch, "tempo": tempo, "faults": faults}, __doc__)
