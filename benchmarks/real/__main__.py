"""Accuracy of pitch, tempo and silence on real sound: python -m benchmarks.real

Settings were chosen on the speakers and pieces that `--tuning` measures, and the figures come from
the others. It needs MPEG7AUDIO_SHARED, MPEG7AUDIO_DEBIAN (see `store`), FluidSynth, and from PyPI
essentia, mido, music21, praat-parselmouth, pyreaper and pysptk.
"""

from collections import defaultdict

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import mpeg7audio
from benchmarks.descriptor_accuracy import run_parts, table
from benchmarks.known_signals import FRAME_CENTRE
from benchmarks.real import music, notes, pauses, speech

# A note's frames count within this share of the power of its loudest.
AUDIBLE = 1e-3


def share(flags):
    return f"{100 * np.mean(flags):.1f}"


def pooled(groups_and_rows):
    """Each group's arrays joined, column by column, and then those of all groups."""
    groups = defaultdict(list)
    for group, row in groups_and_rows:
        groups[group].append(row)
    if len(groups) > 1:
        groups["all"] = [row for rows in groups.values() for row in rows]
    for group, rows in groups.items():
        yield f"{group} ({len(rows)})", *map(np.hstack, zip(*rows, strict=True))


def values(samples, rate, family, step):
    """A series' values, or as many zeros if the sound has none."""
    description = mpeg7audio.describe(samples, rate, descriptors=family, jobs=1)
    if family in description:
        return description[family].values, description[family].attributes
    return np.zeros(int(np.ceil(len(samples) / rate / step))), {}


def our_pitch(clip):
    return values(clip.samples, clip.rate, "fundamental", 0.01)[0]


def praat(lowest, highest):
    """Praat's autocorrelation method in this range, read off at the centres of our frames."""
    import parselmouth

    def pitch_of(clip):
        sound = parselmouth.Sound(clip.samples.astype(float), clip.rate)
        pitch = sound.to_pitch_ac(0.005, lowest, pitch_ceiling=highest)
        times = np.arange(len(clip.samples) * 100 // clip.rate) / 100 + FRAME_CENTRE
        nearest = np.rint((times - pitch.x1) / pitch.dx).astype(int)
        return pitch.selected_array["frequency"].take(nearest, mode="clip")

    return pitch_of


def within_50_cents(found, truth):
    return np.abs(np.log2(np.maximum(found, 1) / truth)) < 1 / 24


def speech_pitch(tuning):
    def pairs(tracker):
        for clip in speech.speech_with_votes(tuning):
            found, truth = tracker(clip), speech.majority(clip.truth)
            count = min(len(found), len(truth))
            yield clip.group, (found[:count], truth[:count])

    def row(name, group, found, truth):
        voiced, both = truth > 0, (truth > 0) & (found > 0)
        right = within_50_cents(found[voiced], truth[voiced])
        gross = np.abs(found[both] / truth[both] - 1) > 0.2
        return [f"{name}, {group}", share(right), share(gross), share(found[truth == 0] > 0)]

    trackers = {"mpeg7audio": our_pitch, "Praat 60-600": praat(60, 600)}
    trackers["Praat 40-5000"] = praat(40, 5000)
    rows = (row(name, *each) for name in trackers for each in pooled(pairs(trackers[name])))
    table(["Speech", "Within 50 cents", "Gross errors", "Falsely voiced"], rows)


def note_pitch(tuning):
    def hits(clip):
        frames = sliding_window_view(clip.samples, 3 * clip.rate // 100)[:: clip.rate // 100]
        power = np.vecdot(frames, frames)
        audible = np.flatnonzero(power > AUDIBLE * power.max())
        trackers = our_pitch, praat(40, 5000)
        return [within_50_cents(tracker(clip)[audible], clip.truth) for tracker in trackers]

    groups = pooled((clip.group, hits(clip)) for clip in notes.notes(tuning))
    rows = ([group, *map(share, columns)] for group, *columns in groups)
    table(["Notes within 50 cents", "mpeg7audio", "Praat 40-5000"], rows)


def tempo_cell(ratios):
    def near(factor):
        return np.abs(ratios / factor - 1) < music.TOLERANCE

    return f"{share(near(1))}, {share(np.any([near(f) for f in (1, 2, 3, 1 / 2, 1 / 3)], axis=0))}"


def tempo(tuning):
    ratios, beats, jumps, meters = [], [], [], []
    for clip in music.all_music(tuning):
        found, attributes = values(clip.samples, clip.rate, "tempo", 4)
        truth = clip.truth
        beats += list(found > 0)
        jumps.append(found.any() and found.max() > 1.4 * found[found > 0].min())
        if truth.bpm:
            peers = (np.full(len(found), bpm) for bpm in (truth.degara, truth.percival))
            ratios.append((clip.group, [each / truth.bpm for each in (found, *peers)]))
        if truth.bar in (2, 3, 4):
            meters.append((attributes.get("Meter"), "3/4" if truth.bar == 3 else "4/4"))
    written = [("written tempi", row) for group, row in ratios if group != "recorded"]
    groups = [*pooled(ratios), *pooled(written)]
    rows = ([group, *map(tempo_cell, columns)] for group, *columns in groups)
    table(["Within 4 %, and up to a factor of 2 or 3", "mpeg7audio", "Degara", "Percival"], rows)
    print(f"\nValues with a beat: {share(beats)} %. Clips that jump: {share(jumps)} %.")
    stated = [found == truth for found, truth in meters if found]
    print(f"A meter is given for {len(stated)} of {len(meters)}, and {share(stated)} % are right.")
    for seconds in (3, 10, 30, 120):
        found = [
            values(clip.samples[first:][: seconds * clip.rate], clip.rate, "tempo", 4)[0]
            for clip in speech.speech(tuning)
            for first in range(0, len(clip.samples), seconds * clip.rate)
        ]
        print(f"Values with a beat in speech of {seconds} s: {share(np.hstack(found) > 0)} %.")


def silent_blocks(samples, rate):
    flags = np.zeros(len(samples) * 100 // rate, bool)
    for segment in mpeg7audio.describe(samples, rate, descriptors="silence", jobs=1)["silence"]:
        flags[int(100 * segment.start) : int(100 * segment.end)] = True
    return flags


def silence(tuning):
    def judged(clip):
        silent = silent_blocks(clip.samples, clip.rate)
        found = [silent[first:stop].mean() >= 0.5 for first, stop in pauses.runs(clip.truth)]
        return found, silent[~clip.truth]

    groups = pooled((clip.group, judged(clip)) for clip in pauses.noisy_speech(tuning))
    rows = ([group, *map(share, columns)] for group, *columns in groups)
    table(["Speech", "Pauses at least half found", "Speech called silent"], rows)

    random, plain, soft = np.random.default_rng(0), [], []
    for clip in (clip for clip in music.music(tuning) if clip.group == "recorded"):
        plain.append(silent_blocks(clip.samples, clip.rate))
        samples, third = 0.1 * clip.samples / clip.samples.std(), len(clip.samples) // 3
        samples[third:-third] *= 10 ** (-30 / 20)
        samples += 0.1 * 10 ** (-50 / 20) * pauses.coloured(len(samples), 1, clip.rate, random)
        soft.append(np.array_split(silent_blocks(samples, clip.rate), 3)[1])
    print(f"\nMusic called silent: {share(plain)} %; of passages 30 dB down: {share(soft)} %.")


def main():
    parts = {"speech": speech_pitch, "notes": note_pitch, "tempo": tempo, "silence": silence}
    run_parts(parts, __doc__)


if __name__ == "__main__":
    main()
