"""An index of many hours of real sound that no query comes from.

Debian has nowhere near 100 hours. So about nine hours of music and speech are each taken forwards
and backwards at six speeds, which lie too far apart to match each other.
"""

import shutil
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

import mpeg7audio
from benchmarks.finding.material import RATE, music, talks
from benchmarks.real.store import debian

SPEEDS = (1, 1.13, 0.88, 1.28, 0.78, 1.45)
MUSIC = ("games/wesnoth", "games/hedgewars", "games/supertux2")
SPEECH = ("festival", "games/fillets-ng/sound")
RECORDING_SECONDS = 600


def _sounds():
    """Recordings of about ten minutes."""
    parts = []
    for _, samples in music(MUSIC):
        parts.append(samples)
        if sum(map(len, parts)) >= RECORDING_SECONDS * RATE:
            yield np.concatenate(parts)
            parts = []
    yield from chain.from_iterable(talks(folder, RECORDING_SECONDS) for folder in SPEECH)


def _versions(number, sound):
    for speed, direction in product(SPEEDS, (1, -1)):
        rate = 100 * round(RATE * speed / 100)
        described = mpeg7audio.describe(sound[::direction], rate, descriptors="envelope")
        yield replace(described, source=f"other {number} at {direction * speed}")


def crowd_index(hours):
    """Made once, and kept beside the packages."""
    path = debian() / "cache" / f"crowd-{hours:g}.index"
    if not path.exists():
        partial, seconds = path.with_suffix(".partial"), 0
        partial.unlink(missing_ok=True)
        versions = (each for pair in enumerate(_sounds()) for each in _versions(*pair))
        while seconds < 3600 * hours:
            some = list(islice(versions, 2))
            if not some:
                raise RuntimeError(f"the packages give only {seconds / 3600:.0f} hours")
            mpeg7audio.index(some, partial)
            seconds += sum(each.duration for each in some)
        partial.rename(path)
    return path


def index_of(files, path, hours=0):
    """An index of these files, and of so many hours of other sound."""
    if hours:
        shutil.copy(crowd_index(hours), path)
    mpeg7audio.index(files, path)
    return path
