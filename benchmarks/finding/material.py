"""Real music and speech from Debian, split into what set the constants and what did not."""

import re
import zipfile
from contextlib import suppress
from itertools import chain

import av
import numpy as np
from scipy.io import wavfile

from benchmarks.real.store import cached, debian, decode

RATE = 16000
PIECE_SECONDS = 100

# Folders of music, and of speech in short files, by whether they are for tuning.
MUSIC = {
    True: [
        *("games/wesnoth", "games/hedgewars", "games/supertux2", "games/warzone2100"),
        *("games/singularity", "games/etr", "games/frozen-bubble", "games/lincity-ng"),
        *("games/xmoto", "games/asc", "games/megaglest", "games/flare", "scummvm/drascula/audio"),
        *("games/nexuiz", "games/ufoai", "games/neverball", "hyperrogue", "freedroidrpg"),
    ],
    False: [
        *("games/widelands", "games/freeorion", "games/colobot", "games/torus-trooper"),
        "games/warmux",
    ],
}
SPEECH = {
    True: [
        *("festival", "asterisk/sounds/fr_CA_f_June", "asterisk/sounds/it_IT_m_Carlo"),
        "asterisk/sounds/es_MX_f_Allison",
    ],
    False: ["ktuberling/sounds"],
}
# What is spoken over the music, and between the tracks of a broadcast.
PRESENTER = {True: "asterisk/sounds/en_US_f_Allison", False: "asterisk/sounds/ru_RU_f_IvrvoiceRU"}
SPEECH_PIECES = 12

# Sound effects, tones, and other versions of a piece that is there already.
_LEFT_OUT = re.compile(r"fast|ambien|soundfx|/sounds/[^/]*ogg|silence|tone|beep|monkeys", re.I)


def _files(folder, *suffixes):
    found = (path for path in (debian() / folder).rglob("*") if path.suffix in suffixes)
    return sorted(path for path in found if not _LEFT_OUT.search(str(path.relative_to(debian()))))


def _music_in(folder):
    """Files of music, also inside a game's archives, each with its size."""
    for path in _files(folder, ".ogg", ".opus", ".mp3"):
        yield path.stat().st_size, path
    for archive in map(zipfile.ZipFile, _files(folder, ".pk3")):
        for member in archive.infolist():
            if member.filename.endswith(".ogg"):
                yield member.file_size, zipfile.Path(archive, member.filename)


def music(folders, seconds=None):
    """The name and the samples of each piece, however many copies of it its game has."""
    by_size = dict(chain.from_iterable(map(_music_in, folders)))
    files = [path for size, path in by_size.items() if size > 800_000]
    for number, path in enumerate(files):
        # FFmpeg refuses one of Debian's files.
        with suppress(av.FFmpegError), path.open("rb") as file:
            yield f"{number}-{path.stem}".replace(" ", "_"), decode(file, RATE, seconds=seconds)


def speech_files(folder):
    """The recordings of one voice or game."""
    return _files(folder, ".wav", ".g722", ".ogg")


def talks(folder, seconds):
    """A folder's short recordings, joined into talks of at least this length."""
    parts = []
    for path in speech_files(folder):
        parts.append(decode(str(path), RATE))
        if sum(map(len, parts)) >= seconds * RATE:
            yield np.concatenate(parts)
            parts = []


@cached
def search_pieces(tuning):
    """Pairs of a name and samples: the start of each piece of music, and some talks."""
    for name, samples in music(MUSIC[tuning], PIECE_SECONDS):
        if len(samples) > 30 * RATE:
            yield name, samples
    for folder in SPEECH[tuning]:
        for number, talk in zip(range(SPEECH_PIECES), talks(folder, PIECE_SECONDS), strict=False):
            yield f"talk-{number}-{folder.split('/')[-1]}", talk[: PIECE_SECONDS * RATE]


@cached
def search_presenter(tuning):
    """One long talk."""
    yield next(talks(PRESENTER[tuning], 900))


def inside_and_outside(tuning):
    """Three pieces in four are indexed, and the others are not."""
    pieces = search_pieces(tuning)
    return [each for number, each in enumerate(pieces) if number % 4], pieces[::4]


def save(path, sound):
    """Write a 16-bit WAV with its peak at -6 dB, and give its name."""
    wavfile.write(path, RATE, np.round(16384 * sound / (abs(sound).max() + 1e-9)).astype(np.int16))
    return str(path)
