"""Recognition away from clean clips: timelines, other channels, strangers and small classes.

MPEG7AUDIO_SHARED=FOLDER MPEG7AUDIO_DEBIAN=FOLDER python -m benchmarks.open_world [PART...]

`--tuning` takes the material that settings were chosen on, in place of what is held out.
"""

import argparse
import time
from functools import cache
from itertools import product

import numpy as np

import mpeg7audio
from benchmarks import programmes
from benchmarks.programmes import RATE
from benchmarks.real.store import cached, data_set, decode
from mpeg7audio.recognition.evaluation.timelines import TimelineScore, score_timeline
from mpeg7audio.recognition.examples import BACKGROUND, Span
from mpeg7audio.verbs.stretches import stretches_in

SETS = ("esc10", "spoken-commands", "spoken-digits", "four-keys")
SOUND = "games/fillets-ng/sound"
# Patterns for speech and for music: to train on, and then to test on.
TUNING = (
    (("asterisk/sounds/es_*/*.g722", f"{SOUND}/*/nl/*.ogg"), ("games/supertux2/music/*/*.ogg",)),
    (
        ("asterisk/sounds/ru_*/*.g722", "games/hedgewars/Data/Sounds/voices/British/*.ogg"),
        ("games/hedgewars/Data/Music/*.ogg", "games/singularity/music/*.ogg"),
    ),
)
HELD_OUT = (
    (
        ("asterisk/sounds/en_*/*.g722", "asterisk/sounds/it_*/*.g722"),
        ("games/wesnoth/*/data/core/music/*.ogg",),
    ),
    (
        ("asterisk/sounds/fr_*/*.g722", f"{SOUND}/*/cs/*.ogg", "festival/**/wav/*.wav"),
        ("games/warzone2100/music/albums/*/*.opus", "scummvm/drascula/audio/*.ogg"),
    ),
)


def table(*heading):
    print(f"\n| {' | '.join(heading)} |\n|---|{'--:|' * (len(heading) - 1)}")


def row(name, *cells):
    texts = (cell if isinstance(cell, str) else f"{100 * cell:.1f}" for cell in cells)
    print(f"| {name} | {' | '.join(texts)} |", flush=True)


def described(source, rate=None):
    return mpeg7audio.describe(source, rate, descriptors="envelope", jobs=1)


@cached
def speech_and_music(tuning):
    """Six minutes of each class in parts of 30 s: to train on, and to test on."""
    for talks, tunes in TUNING if tuning else HELD_OUT:
        speech = [programmes.talk(pattern, 360 // len(talks)) for pattern in talks]
        yield {
            "speech": [part for talk in speech for part in programmes.cut(talk, 30)],
            "music": [p for pattern in tunes for p in programmes.pieces(pattern, 12 // len(tunes))],
        }


def timelines(recipes, tuning):
    training, tested = speech_and_music(tuning)
    (pattern,) = (TUNING if tuning else HELD_OUT)[0][1]
    musics = {
        "other pieces": programmes.pieces(pattern, 24)[12:],
        "other games' music": tested["music"],
    }
    joined = {label: np.concatenate(own) for label, own in training.items()}
    models = {}
    for recipe in recipes:
        for name, seconds in (("1 s clips", 1), ("4 s clips", 4), ("one file a class", 0)):
            data = {k: programmes.cut(v, seconds) if seconds else [v] for k, v in joined.items()}
            models[f"{recipe}, {name}"] = mpeg7audio.train(
                data, sample_rate=RATE, recipe=recipe, jobs=1
            )
    for kind, music in musics.items():
        samples, truth = programmes.programme({**tested, "music": music})
        queries = [
            described(programmes.through(name, samples), RATE) for name in programmes.CHANNELS
        ]
        table(f"Other speakers and {kind}, % of time", *programmes.CHANNELS)
        for name, model in models.items():
            found = (mpeg7audio.segment(model, query, jobs=1) for query in queries)
            row(name, *(programmes.share_right(each, truth) for each in found))
    sounds = {"speech": tested["speech"], "music": musics["other pieces"]}
    table("Other speakers and other pieces, % of 5 s clips", *programmes.CHANNELS)
    for recipe, (label, own) in product(recipes, sounds.items()):
        model, shares = models[f"{recipe}, 4 s clips"], []
        for channel in programmes.CHANNELS:
            heard = programmes.cut(programmes.through(channel, np.concatenate(own)), 5)
            shares.append(np.mean([model.classify(clip, RATE).label == label for clip in heard]))
        row(f"{recipe}, {label}", *shares)


def events(recipes, tuning):
    files = [each["file"] for each in data_set("events-finch")]
    training, tested = (files[:5], files[5:7]) if tuning else (files[:7], files[7:])
    table("events-finch", "Event F1", "Precision", "Recall", "Time")
    for recipe in recipes:
        model, scores = mpeg7audio.train(training, recipe=recipe, jobs=1), []
        for file in tested:
            truth = [(Span(0, None), BACKGROUND), *stretches_in(str(file.with_suffix(".txt")), "")]
            scores.append(score_timeline(mpeg7audio.segment(model, file, jobs=1), truth))
        total = TimelineScore.total(scores)
        row(recipe, total.event_f1, total.event_precision, total.event_recall, total.time_accuracy)


@cache
def folds(name, tuning):
    """Pairs of training and test clips, each a description and its label."""
    rows = data_set(name)
    if "fold" not in rows[0] and tuning:
        rows = [each for each in rows if each["split"] == "train"][::2]
        marks, tested = [number % 4 for number in range(len(rows))], [0]
    elif "fold" not in rows[0]:
        marks, tested = [each["split"] for each in rows], ["test"]
    else:
        rows = [each for each in rows if not tuning or each["fold"] != "5"]
        marks = [each["fold"] for each in rows]
        tested = sorted(set(marks))
    clips = [(described(each["file"]), each["label"]) for each in rows]
    return [
        tuple([c for c, m in zip(clips, marks, strict=True) if (m == mark) == t] for t in (0, 1))
        for mark in tested
    ]


def trained(clips, recipe):
    return mpeg7audio.train(*zip(*clips, strict=True), recipe=recipe, jobs=1)


def machine_noises():
    """Buzzes, hums and steady noises, as 16-bit samples."""
    random, times = np.random.default_rng(0), np.arange(3 * RATE) / RATE
    for mains in (50, 60):
        buzz = np.sign(np.sin(2 * np.pi * mains * times))
        hum = sum(np.sin(2 * np.pi * mains * k * times) / k for k in range(1, 9))
        floor = programmes.at_level(programmes.pink(len(times), random), -mains)
        yield from (programmes.at_level(each) + floor / 3 for each in (buzz, hum))
        yield floor


@cached
def strangers(tuning):
    """Sounds by the set that they are from, at 44.1 kHz so that every model takes them."""
    import soxr

    music = speech_and_music(tuning)[1]["music"]
    sounds = {
        "music": [part[at * RATE : (at + 3) * RATE] for part in music for at in (0, 15)],
        "noises": list(machine_noises()),
    }
    for name, own in sounds.items():
        yield name, [soxr.resample(each, RATE, 44100).astype(np.float32) for each in own]
    for name in SETS:
        rows = data_set(name)
        chosen = np.random.default_rng(tuning).permutation(len(rows))[:30]
        yield name, [decode(str(rows[each]["file"]), 44100) for each in chosen]


def clips(recipes, tuning, names=SETS):
    heading = "Right", "By fold", "Right, over 0.5", "Strangers, over 0.5", "Training, CPU s"
    table("Clips", *heading)
    for name in names:
        others = [
            described(samples, 44100)
            for origin, own in strangers(tuning)
            if origin != name and {origin, name} != {"spoken-commands", "spoken-digits"}
            for samples in own
        ]
        for recipe in recipes:
            hits, sure, fooled, seconds = [], [], [], []
            for training, tested in folds(name, tuning):
                began = time.process_time()
                model = trained(training, recipe)
                seconds.append(time.process_time() - began)
                results = [(model.classify(clip), label) for clip, label in tested]
                hits.append([result.label == label for result, label in results])
                sure += [r.confidence > 0.5 for r, label in results if r.label == label]
                fooled += [model.classify(each).confidence > 0.5 for each in others]
            by_fold = ", ".join(f"{100 * np.mean(each):.1f}" for each in hits)
            shares = np.concatenate(hits).mean(), by_fold, np.mean(sure), np.mean(fooled)
            row(f"{name}, {recipe}", *shares, f"{np.mean(seconds):.1f}")


def kin(recipes, tuning):
    """The hardest strangers: three of a set's own ten classes, which training does not have."""
    table("Classes left out", "Right, over 0.5", "Strangers, over 0.5", "Calibration error")
    for name in SETS[:3]:
        for recipe in recipes:
            found = []
            for number, (training, tested) in enumerate(folds(name, tuning)[:3]):
                left_out = sorted({label for _, label in training})[3 * number : 3 * number + 3]
                model = trained([each for each in training if each[1] not in left_out], recipe)
                for clip, label in tested:
                    result = model.classify(clip)
                    found.append((result.confidence, result.label == label, label in left_out))
            chances, right, strange = np.array(found).T
            # The mean gap between confidence and the share right, in five bins.
            error = abs(np.bincount((5 * chances).astype(int), chances - right)).sum() / len(right)
            sure = chances > 0.5
            row(f"{name}, {recipe}", sure[right > 0].mean(), sure[strange > 0].mean(), error)


def small_classes(recipes, tuning):
    table("Recall of three classes with 5 clips", "Others have 5", "Others have all")
    for name in SETS[:2]:
        for recipe in recipes:
            hits = [], []
            for number, (training, tested) in enumerate(folds(name, tuning)[:3]):
                labels = sorted({label for _, label in training})
                own = {label: [each for each in training if each[1] == label] for label in labels}
                few = {label: each[:: len(each) // 5][:5] for label, each in own.items()}
                small = labels[3 * number : 3 * number + 3]
                for found, data in zip(hits, (few, own | {k: few[k] for k in small}), strict=True):
                    model = trained([clip for each in data.values() for clip in each], recipe)
                    found += [model.classify(clip).label == k for clip, k in tested if k in small]
            row(f"{name}, {recipe}", *map(np.mean, hits))


def peer(recipes, tuning):
    """The mean and deviation of 20 MFCCs and of their differences, in a radial SVM."""
    import librosa
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    @cache
    def statistics(file):
        samples = decode(file, RATE)
        frames = librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=20, n_fft=512, hop_length=160)
        return np.hstack(
            [[x.mean(axis=1), x.std(axis=1)] for x in (frames, np.diff(frames))]
        ).ravel()

    def points(clips):
        return [statistics(clip.source) for clip, _ in clips], [label for _, label in clips]

    table("MFCC statistics and an SVM", "Right")
    for name in SETS:
        right = count = 0
        for training, tested in folds(name, tuning):
            machine = make_pipeline(StandardScaler(), SVC(C=10)).fit(*points(training))
            right, count = right + machine.score(*points(tested)) * len(tested), count + len(tested)
        row(name, right / count)


PARTS = {each.__name__: each for each in (timelines, events, clips, kin, small_classes, peer)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--recipe", action="append")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.recipe or ["standard", "best"], arguments.tuning)
