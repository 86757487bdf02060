"""An hour of radio made from real music and speech, with the truth about what is played."""

from typing import NamedTuple

import numpy as np

from benchmarks.finding.conditions import faster, level, mixed, pink_noise, stretch_of
from benchmarks.finding.material import RATE

JINGLES, JINGLE_SECONDS = 8, 3
FADE_SECONDS = 1


class Play(NamedTuple):
    name: str
    start: float
    end: float


def jingles(pieces, random):
    """Short cuts from pieces that are not otherwise indexed or played."""
    cuts = (stretch_of(sound, JINGLE_SECONDS * RATE, random)[1] for _, sound in pieces[:JINGLES])
    return [(f"jingle-{number}", cut) for number, cut in enumerate(cuts)]


def _track(sound, speech, random):
    """Part of a piece, faded in and out. One in three runs off speed, and one is talked into."""
    part = stretch_of(sound, int(random.uniform(15, len(sound) / RATE - 1) * RATE), random)[1]
    kind = random.integers(3)
    part = faster(part, random.uniform(-3, 3)) if kind == 0 else part.copy()
    if kind == 1:
        part[: 5 * RATE] = mixed(part[: 5 * RATE], stretch_of(speech, 5 * RATE, random)[1], -5)
    distance = np.minimum(np.arange(len(part)), np.arange(len(part))[::-1])
    return part * np.minimum(distance / (FADE_SECONDS * RATE), 1)


def broadcast(tracks, short, unknown, speech, seconds, random):
    """The samples and the plays: talk, a jingle, a track, and at times music that is unknown."""
    parts, plays = [], []

    def add(sound, name=None):
        start = sum(map(len, parts)) / RATE
        parts.append((0.1 * sound / level(sound)).astype(np.float32))
        if name:
            plays.append(Play(name, start, start + len(sound) / RATE))

    while sum(map(len, parts)) < seconds * RATE:
        add(stretch_of(speech, int(random.uniform(3, 15) * RATE), random)[1])
        name, sound = short[random.integers(len(short))]
        add(sound, name)
        name, sound = tracks[random.integers(len(tracks))]
        add(_track(sound, speech, random), name)
        if random.random() < 0.3:
            add(stretch_of(unknown[random.integers(len(unknown))][1], 20 * RATE, random)[1])
    hiss = [mixed(part, pink_noise(len(part), random), 25).astype(np.float32) for part in parts]
    return np.concatenate(hiss), plays
