"""The built-in model on languages, voices and pieces that it was not trained on.

MPEG7AUDIO_SHARED=FOLDER MPEG7AUDIO_DEBIAN=FOLDER python -m benchmarks.built_in
"""

import numpy as np

import mpeg7audio
from benchmarks import programmes
from benchmarks.built_in.singing import mixed, sung
from benchmarks.open_world import machine_noises, row, table
from benchmarks.programmes import RATE, cut
from benchmarks.real.store import cached, data_set, decode

SPEECH = (
    "asterisk/sounds/fr_*/*.g722",
    "games/fillets-ng/sound/*/cs/*.ogg",
    "festival/**/wav/*.wav",
)
MUSIC = (
    "games/warzone2100/music/albums/*/*.opus",
    "scummvm/drascula/audio/*.ogg",
    "games/fretsonfire/data/songs/sectoid/*/song.ogg",
)
# Sung phrases, without the beatboxing and the shouts beside them.
PHRASES = "scratch/Media/Sounds/Vocals/[CDGHOS]*"


@cached
def built_in_tests(tuning):
    """Speech, and then each kind of music by its name."""
    random = np.random.default_rng(1)
    speech = [part for pattern in SPEECH for part in cut(programmes.talk(pattern, 180), 30)]
    music = [piece for pattern in MUSIC for piece in programmes.pieces(pattern, 7)]
    phrases = programmes.talk(PHRASES, 30)
    shifted = (np.roll(phrases, random.integers(len(phrases))) for _ in music)
    yield speech
    yield "Instrumental", music
    yield "Sung phrases over it", [mixed(a, b, 2) for a, b in zip(shifted, music, strict=True)]
    voices = (sung(part[: 15 * RATE], random) for part in speech)
    yield (
        "Resynthesized song over it",
        [mixed(a, b, 2) for a, b in zip(voices, music, strict=False)],
    )


def main():
    model = mpeg7audio.load_model("speech-music")
    speech, *kinds = built_in_tests(False)
    table("Speech and music, % of time", *programmes.CHANNELS)
    for name, music in kinds:
        samples, truth = programmes.programme({"speech": speech, "music": music})
        heard = (programmes.through(channel, samples) for channel in programmes.CHANNELS)
        found = (mpeg7audio.segment(model, each, RATE, jobs=1) for each in heard)
        row(name, *(programmes.share_right(each, truth) for each in found))
    fifth = [each["file"] for each in data_set("esc10") if each["fold"] == "5"]
    clips = {
        "Speech, 5 s": [clip for part in speech for clip in cut(part, 5)],
        "Instrumental, 5 s": [clip for part in kinds[0][1] for clip in cut(part, 5)],
        "Sung phrases alone": [decode(str(file), RATE) for file in programmes.files(PHRASES)],
        "ESC-10, fold 5": [decode(str(file), RATE) for file in fifth],
        "Buzz, hum and room tone": list(machine_noises()),
    }
    table("Clips, %", *model.labels, "Confidence over 0.5")
    for name, own in clips.items():
        results = [model.classify(clip, RATE) for clip in own]
        shares = (np.mean([each.label == label for each in results]) for label in model.labels)
        row(f"{name} ({len(own)})", *shares, np.mean([each.confidence > 0.5 for each in results]))


if __name__ == "__main__":
    main()
