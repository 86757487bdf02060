"""Speakers, and a model-labelled pitch for their speech."""

import numpy as np

from benchmarks.known_signals import FRAME_CENTRE
from benchmarks.real.store import Clip, cached, data_set, debian, decode

RATE = 16000
SECONDS = 120
# The part of each speaker's sound that gets a reference pitch, and the time between its values.
LABELLED_SECONDS, STEP = 40, 0.005
LOWEST, HIGHEST = 50, 600

# Each speaker's files, and whether settings may be chosen on them.
SPEAKERS = {
    "Allison": ("asterisk/sounds/en_US_f_Allison/[d-v]*.g722", True),
    "June": ("asterisk/sounds/fr_CA_f_June/[d-v]*.g722", False),
    "Carlo": ("asterisk/sounds/it_IT_m_Carlo/[d-v]*.g722", True),
    "Russian prompts": ("asterisk/sounds/ru_RU_f_IvrvoiceRU/[d-v]*.g722", False),
    "Russian reader": ("festival/voices/russian/*/wav/*.wav", False),
    "Czech small fish": ("games/fillets-ng/sound/*/cs/*-m-*.ogg", True),
    "Czech big fish": ("games/fillets-ng/sound/*/cs/*-v-*.ogg", True),
    "Dutch small fish": ("games/fillets-ng/sound/*/nl/*-m-*.ogg", False),
    "Dutch big fish": ("games/fillets-ng/sound/*/nl/*-v-*.ogg", False),
    "LibriVox reader": ("pocketsphinx/test/data/librivox/*.wav", True),
    "Codec 2 sentences": ("codec2/wav/all.wav", True),
    "Codec 2 wideband": ("codec2/raw/speech_orig_16k.wav", False),
    "VE9QRP": ("codec2/wav/ve9qrp.wav", True),
    "VK5QI": ("codec2/wav/vk5qi.wav", False),
}


def _joined(paths):
    parts = []
    for path in paths:
        parts.append(decode(path, RATE))
        if sum(map(len, parts)) >= SECONDS * RATE:
            break
    return np.concatenate(parts)[: SECONDS * RATE]


@cached
def speech(tuning):
    """Up to two minutes of each speaker's sentences, one after another."""
    for name, (pattern, side) in SPEAKERS.items():
        if side == tuning:
            yield Clip(name, "sentences", _joined(sorted(debian().glob(pattern))), RATE)


def _words(tuning):
    """Forty words of a second each, all by different speakers at their own microphones."""
    rows = [row for row in data_set("spoken-commands") if (row["fold"] in "12") == tuning]
    by_speaker = {row["speaker"]: row["file"] for row in rows}
    for speaker in sorted(by_speaker)[:40]:
        yield Clip(speaker, "words", decode(by_speaker[speaker], RATE), RATE)


def votes(samples):
    """The pitch every STEP according to REAPER, RAPT and SWIPE, with 0 for unvoiced."""
    import pyreaper
    import pysptk

    scaled = samples * (30000 / np.abs(samples).max())
    hop, limits = round(STEP * RATE), {"min": LOWEST, "max": HIGHEST}
    tracks = [
        pyreaper.reaper(scaled.astype(np.int16), RATE, LOWEST, HIGHEST, frame_period=STEP)[3],
        pysptk.rapt(scaled, RATE, hop, **limits),
        pysptk.swipe(scaled.astype(np.float64), RATE, hop, **limits),
    ]
    count = len(samples) // hop
    return np.array([np.pad(np.maximum(track, 0), (0, count))[:count] for track in tracks])


def majority(answers):
    """The reference for each 10 ms frame: 0 if unvoiced, and NaN if no two trackers agree."""
    reaper, rapt, swipe = answers
    # RAPT dates a value by the start of its window, which is a step before the others' centre.
    low, middle, high = np.sort([reaper, np.append(0, rapt[:-1]), swipe], axis=0)
    pitch = np.where(low > 0, middle, np.sqrt(middle * high))
    agree = (high < 1.2 * middle) | (middle < 1.2 * low)
    every_step = np.where(middle > 0, np.where(agree, pitch, np.nan), 0)
    return every_step[round(FRAME_CENTRE / STEP) :: round(0.01 / STEP)]


@cached
def speech_with_votes(tuning):
    """Sentences and words, whose truth is the three trackers' answers."""
    for clip in (*speech(tuning), *_words(tuning)):
        samples = clip.samples[: LABELLED_SECONDS * RATE]
        yield Clip(clip.name, clip.group, samples, RATE, votes(samples))
