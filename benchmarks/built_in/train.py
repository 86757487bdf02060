"""Train the built-in model. mpeg7audio/models/CREDITS.md names every source.

MPEG7AUDIO_SHARED=FOLDER MPEG7AUDIO_DEBIAN=FOLDER python -m benchmarks.built_in.train

French, Czech and Russian speech, and the music that `benchmarks.built_in` tests on, are left out.
"""

from dataclasses import replace

import numpy as np
import soxr
from scipy.signal import butter, sosfilt

import mpeg7audio
from benchmarks import programmes
from benchmarks.built_in.singing import mixed, sung
from benchmarks.programmes import RATE, at_level, cut
from benchmarks.real.store import cached, data_set, decode
from mpeg7audio.recognition.calibration import lead_of
from mpeg7audio.verbs.built_in import BUILT_IN

# The model listens up to half of this, so that it takes telephone recordings too.
MODEL_RATE = 8000
CLIP_SECONDS = 5
# A share of the usual lead. On a quarter of the training sources, held out, about this much gave
# music and other sounds the same recall.
HANDICAP = 0.25
VOICES = "games/hedgewars/Data/Sounds/voices"

# Patterns, and the seconds to take of each.
SPEECH = {
    **{f"asterisk/sounds/{language}_*/*.g722": 150 for language in ("en", "es", "it")},
    "games/fillets-ng/sound/*/nl/*.ogg": 450,
    **{f"tuxpaint/**/*_desc_{code}.ogg": 90 for code in ("be", "bg", "ca", "da", "el", "es", "ro")},
    **{f"ktuberling/sounds/{code}/*.*": 40 for code in ("de", "en", "lt", "sl", "uk", "wa")},
    **{f"{VOICES}/{name}/*.ogg": 40 for name in ("British", "Default_pl", "Mobster", "Pirate")},
    "pocketsphinx/test/data/*/*.wav": 35,
    "codec2/wav/all.wav": 55,
    "codec2/wav/ve9qrp.wav": 60,
}
# Patterns, and the most pieces to take of each.
MUSIC = {
    "games/wesnoth/*/data/core/music/*.ogg": 30,
    "games/supertux2/music/*/*.ogg": 30,
    "games/hedgewars/Data/Music/*.ogg": 26,
    "games/singularity/music/*.ogg": 8,
    "games/flare/**/music/*.ogg": 10,
    "games/fillets-ng/music/*.ogg": 12,
    "games/etr/music/*.ogg": 7,
    "games/xmoto/Textures/Musics/*.ogg": 7,
    "games/megaglest/techs/**/music/*.ogg": 7,
    "games/fretsonfire/data/songs/muldjord/*/*.ogg": 8,
    "games/lincity-ng/music/*/*.ogg": 3,
    "games/asc/music/*.mp3": 3,
    "asterisk/moh/*.wav": 5,
}
INSTRUMENTS = {"scratch/Media/Sounds/Music Loops/*": 120, "sonic-pi/samples/loop_*": 60}
EFFECTS = {
    "games/wesnoth/*/data/core/sounds/*.*": 150,
    "games/wesnoth/*/data/core/sounds/ambient/[bcmns]*.ogg": 60,
    "games/megaglest/tilesets/*/sounds/*.*": 150,
    "games/flare/mods/fantasycore/soundfx/[eips]*/*.ogg": 120,
    "scratch/Media/Sounds/Animal/*": 30,
}


def clips_of(patterns):
    talks = (programmes.talk(pattern, seconds) for pattern, seconds in patterns.items())
    return [clip for talk in talks for clip in cut(talk, CLIP_SECONDS)]


def words_in_a_row(name, step):
    """Words of many speakers, without the quiet around each."""
    words = []
    for row in sorted(data_set(name), key=lambda each: each["speaker"])[::step]:
        samples = decode(str(row["file"]), RATE)
        loud = np.flatnonzero(abs(samples) > abs(samples).max() / 10)
        words.append(at_level(samples[max(loud[0] - 400, 0) : loud[-1] + 800]))
    return cut(np.concatenate(words), CLIP_SECONDS)


def steady_noises(random, count):
    """Room tone, hiss, hum and buzz."""
    times = np.arange(CLIP_SECONDS * RATE) / RATE
    hertz = np.maximum(np.fft.rfftfreq(len(times), 1 / RATE), 30)
    for number in range(count):
        spectrum = np.fft.rfft(random.normal(size=len(times))) * hertz ** -random.uniform(0, 1.2)
        noise = np.fft.irfft(spectrum)
        base, slope = random.choice([50, 60, 100, 120, 440, 1000]), random.uniform(0, 2)
        orders = range(1, min(4000 // base, 40), random.integers(1, 3))
        hum = sum(np.sin(2 * np.pi * base * k * times + k * k) * k**-slope for k in orders)
        sound = mixed(hum, noise, random.uniform(0, 50)) if number % 2 else noise
        yield at_level(sound, random.uniform(-60, -20))


@cached
def built_in_material(tuning):
    """Each label with its clips. Those of one source are neighbours."""
    random = np.random.default_rng(0)
    talk = clips_of(SPEECH)
    tunes = [p for pattern, most in MUSIC.items() for p in programmes.pieces(pattern, most, 15)]
    music = [clip for tune in tunes for clip in cut(tune, CLIP_SECONDS)]
    rows = [row for row in data_set("esc10") if row["fold"] != "5"]
    sounds = [decode(str(row["file"]), RATE) for row in rows]

    def drawn(clips):
        return clips[random.integers(len(clips))]

    voices = [each for clip in talk[::4] for each in cut(sung(clip, random), CLIP_SECONDS)]
    voices += clips_of({f"{VOICES}/Singer/*.ogg": 100})
    songs = [mixed(voice, drawn(music), random.uniform(-4, 8)) for voice in voices]
    over_music = [mixed(clip, drawn(music), random.uniform(12, 24)) for clip in talk[1::8]]
    over_sounds = [mixed(clip, drawn(sounds), random.uniform(8, 20)) for clip in talk[5::8]]
    words = words_in_a_row("spoken-commands", 2) + words_in_a_row("spoken-digits", 12)
    birds = [
        cut(decode(str(row["file"]), RATE), CLIP_SECONDS)[0] for row in data_set("events-finch")
    ]
    yield "speech", talk + words + over_music + over_sounds
    yield "music", music + clips_of(INSTRUMENTS) + voices[::2] + songs
    yield "other", sounds + birds + clips_of(EFFECTS) + list(steady_noises(random, 60))


def in_channels(clips, random):
    """Each clip, and beside most of them a copy through a narrow band or in a room."""
    for clip in clips:
        yield clip
        chance = random.random()
        if chance < 0.45:
            edges = random.uniform(200, 450), random.uniform(2800, 3900)
            band = butter(random.integers(2, 11), edges, "bandpass", fs=RATE, output="sos")
            yield sosfilt(band, clip)
        elif chance < 0.75:
            yield programmes.noisy_room(clip, random.uniform(0.2, 1), random)


def with_handicap(model, clips):
    """The model with a lower score for `other`, which programmes hold least of."""
    evidence = [model.decode(model.describe(clip, MODEL_RATE)).evidence for clip in clips]
    name = f"weights-{model.labels.index('other') + 1}"
    weights = model.stored.parameters[name].copy()
    weights[0, -1] -= HANDICAP * lead_of(np.array(evidence))
    return mpeg7audio.Model(
        replace(model.stored, parameters=model.stored.parameters | {name: weights})
    )


def main():
    random, data = np.random.default_rng(0), {}
    for label, clips in built_in_material(True):
        heard = in_channels(clips, random)
        data[label] = [soxr.resample(clip.astype(np.float32), RATE, MODEL_RATE) for clip in heard]
    model = mpeg7audio.train(data, sample_rate=MODEL_RATE, recipe="best", jobs=1)
    sample = [clip for clips in data.values() for clip in clips[::10] if clip.any()]
    with_handicap(model, sample).write(BUILT_IN["speech-music"])
    print({label: len(clips) for label, clips in data.items()}, "held out:", model.held_out)


if __name__ == "__main__":
    main()
