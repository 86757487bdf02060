"""Single notes of recorded instruments, over each one's range. The truth is the key's pitch."""

import numpy as np

from benchmarks.real.store import ALL_SOUND_OFF, Clip, cached, play

RATE = 44100
FONTS = {True: "sf2/FluidR3_GM.sf2", False: "sf3/MuseScore_General_Lite.sf3"}
HELD, SLOT = 1.5, 3.0
NOTES_OF_EACH = 10

# The General MIDI program, and the lowest and highest key.
INSTRUMENTS = {
    "bowed": {"violin": (40, 55, 96), "viola": (41, 48, 84), "cello": (42, 36, 76),
              "double bass": (43, 28, 60)},
    "plucked": {"nylon guitar": (24, 40, 81), "steel guitar": (25, 40, 81), "banjo": (105, 48, 81),
                "plucked bass": (32, 28, 55), "electric bass": (33, 28, 60), "harp": (46, 36, 96),
                "pizzicato": (45, 36, 84), "harpsichord": (6, 36, 84), "piano": (0, 28, 100)},
    "brass": {"trumpet": (56, 54, 84), "trombone": (57, 40, 72), "tuba": (58, 28, 58),
              "horn": (60, 36, 77)},
    "woodwind": {"saxophone": (65, 49, 80), "oboe": (68, 58, 91), "bassoon": (70, 34, 72),
                 "clarinet": (71, 50, 91), "flute": (73, 60, 96), "piccolo": (72, 74, 108)},
    "voice": {"oohs": (53, 45, 81)},
}  # fmt: skip


def _scale(program, keys):
    import mido

    ticks = 960  # in a second, at the default tempo
    track = mido.MidiTrack([mido.Message("program_change", program=program)])
    for key in keys:
        track.append(mido.Message("note_on", note=key, velocity=90))
        track.append(mido.Message("note_off", note=key, time=round(HELD * ticks)))
        rest = round((SLOT - HELD) * ticks)
        track.append(mido.Message("control_change", control=ALL_SOUND_OFF, time=rest))
    return mido.MidiFile(tracks=[track])


@cached
def notes(tuning):
    """The two sides have different fonts and different keys."""
    for group, instruments in INSTRUMENTS.items():
        for name, (program, lowest, highest) in instruments.items():
            ends = (lowest + 2, highest - 2) if tuning else (lowest, highest)
            keys = np.linspace(*ends, NOTES_OF_EACH).round().astype(int).tolist()
            sound = play(_scale(program, keys), FONTS[tuning], RATE, reverb=False)
            for number, key in enumerate(keys):
                samples = sound[round(number * SLOT * RATE) :][: 2 * RATE].copy()
                # A font may have no sample for the ends of a range.
                if np.abs(samples).max() > 1e-4:
                    yield Clip(f"{name} {key}", group, samples, RATE, 440 * 2 ** ((key - 69) / 12))
