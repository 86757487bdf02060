"""Half a minute of each of some hundreds of pieces, with a tempo where one is known."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.real.speech import speech
from benchmarks.real.store import Clip, cached, data_set, debian, decode, play
from benchmarks.real.styles import performances

RATE = 22050
SECONDS = 30
FONT = "sf2/FluidR3_GM.sf2"
TOLERANCE = 0.04

MIDI_FOLDERS = ("games/openttd", "games/simutrans", "planetblupi")
TUNING_FOLDERS = """
    asterisk/moh games/etr/music games/fillets-ng/music games/frozen-bubble/snd
    games/hedgewars/Data/Music games/lincity-ng/music games/singularity games/supertux2/music
    games/wesnoth games/xmoto scummvm/drascula
""".split()
HELD_OUT_FOLDERS = ("games/asc", "games/warzone2100")
HELD_OUT_ARCHIVES = ("games/nexuiz/data/music.pk3", "games/ufoai/base/0music.pk3")
SOUND_SUFFIXES = (".mp3", ".ogg", ".opus", ".wav")
SMALLEST_PIECE = 700_000
# Works in music21's corpus, and the General MIDI programs that take turns to play them.
TUNING_SCORES = """
    mozart/k458 mozart/k545 mozart/k155 mozart/k80 mozart/k156 haydn/opus74no1 haydn/opus1no1
    corelli chopin joplin handel schumann_clara/polonaise bach/bwv10 bach/bwv11
""".split()
HELD_OUT_SCORES = """
    opus18no1/movement1.mxl opus18no1/movement2.mxl opus18no1/movement3.mxl schumann_robert/opus4
    h186.mxl Lindenbaum bach/bwv26
""".split()
PROGRAMS = (0, 48, 40, 0, 49, 71)


@dataclass(frozen=True)
class Truth:
    """Beats per minute and in a bar, where known, and the answers of Essentia's two methods."""

    bpm: float | None
    bar: int | None
    degara: float
    percival: float


def _clip(name, group, samples, bpm=None, bar=None):
    """Without a written tempo, that on which the two methods agree is taken."""
    import essentia.standard as essentia
    import soxr

    doubled = soxr.resample(samples, RATE, 44100)
    degara = essentia.RhythmExtractor2013(method="degara")(doubled)[0]
    percival = essentia.PercivalBpmEstimator()(doubled)
    if bpm is None and abs(degara / percival - 1) < TOLERANCE:
        bpm = (degara + percival) / 2
    return Clip(name, group, samples, RATE, Truth(bpm, bar, degara, percival))


def _midi_clip(path, start=10):
    """None unless the piece keeps one tempo over the clip."""
    import mido

    track, now, tempi, bar = mido.MidiTrack(), 0.0, [120.0], (4, 4)
    last_tick = 0
    try:
        messages = mido.MidiFile(path, clip=True)
    except mido.KeySignatureError:
        return None
    for message in messages:
        now += message.time
        if now > start + SECONDS:
            break
        if message.type == "set_tempo":
            tempi = [*(tempi if now > start else []), mido.tempo2bpm(message.tempo)]
        elif message.type == "time_signature":
            bar = message.numerator, message.denominator
        elif not message.is_meta and (now > start - 2 or message.type != "note_on"):
            tick = round(max(now - start + 2, 0) * 960)
            track.append(message.copy(time=tick - last_tick))
            last_tick = tick
    if now < start + SECONDS or max(tempi) > 1.02 * min(tempi) or bar[1] != 4:
        return None
    samples = play(mido.MidiFile(tracks=[track]), FONT, RATE, reverb=True)
    return _clip(path.stem, "MIDI", samples[2 * RATE :][: SECONDS * RATE].copy(), tempi[0], bar[0])


def _performance(path, program, random):
    """A score played freely: the pace swells by 4 % over a phrase, and each note strays 20 ms."""
    import mido
    import music21

    score = music21.converter.parse(path).stripTies().flatten()
    signature = score.getElementsByClass("TimeSignature")[0]
    quarters, bpm = signature.beatDuration.quarterLength, random.uniform(65, 150)
    grid = np.arange(0, score.highestTime / quarters + 1, 0.25)
    pace = 1 + 0.04 * np.sin(2 * np.pi * grid / random.uniform(12, 24))
    clock = np.cumsum(15 / bpm * pace * random.normal(1, 0.03, len(grid)))
    events = []
    for chord in score.notes:
        ends = np.array([chord.offset, chord.offset + chord.quarterLength], float) / quarters
        on, off = np.interp(ends, grid, clock) + random.normal(0, 0.02)
        if on < SECONDS and off > on:
            velocity = int(random.integers(55, 90))
            for pitch in chord.pitches:
                events += [(on, pitch.midi, velocity), (off - 0.01, pitch.midi, 0)]
    track, last_tick = mido.MidiTrack([mido.Message("program_change", program=program)]), 0
    for seconds, key, velocity in sorted(events):
        tick = max(round(seconds * 960), last_tick)
        track.append(mido.Message("note_on", note=key, velocity=velocity, time=tick - last_tick))
        last_tick = tick
    samples = play(mido.MidiFile(tracks=[track]), FONT, RATE, reverb=True)[: SECONDS * RATE]
    return _clip("/".join(path.parts[-2:]), "classical", samples.copy(), bpm, signature.beatCount)


@cached
def classical(tuning):
    """Each score on three instruments, at three tempi."""
    from music21.corpus import getCorePaths

    wanted = TUNING_SCORES if tuning else HELD_OUT_SCORES
    paths = [path for path in sorted(getCorePaths()) if any(s in str(path) for s in wanted)]
    chorales = [path for path in paths if path.parent.name == "bach"]
    for number, path in enumerate([path for path in paths if path not in chorales[8:]]):
        random = np.random.default_rng(number)
        for turn in range(3):
            yield _performance(path, PROGRAMS[(number + 2 * turn) % len(PROGRAMS)], random)


def _recordings(tuning):
    """Each piece's name, and its path or open file. Of copies under one name, the last counts."""
    pieces = {}
    for folder in TUNING_FOLDERS if tuning else HELD_OUT_FOLDERS:
        for path in sorted((debian() / folder).rglob("*")):
            if path.suffix in SOUND_SUFFIXES and path.stat().st_size > SMALLEST_PIECE:
                pieces[path.stem] = path
    yield from pieces.items()
    for name in () if tuning else HELD_OUT_ARCHIVES:
        with zipfile.ZipFile(debian() / name) as archive:
            for member in archive.infolist():
                if member.filename.endswith(".ogg") and member.file_size > SMALLEST_PIECE:
                    yield Path(member.filename).stem, io.BytesIO(archive.read(member))


@cached
def music(tuning):
    """The tempo of "recorded" is model-labelled. That of the others is written."""
    for name, source in _recordings(tuning):
        samples = decode(source, RATE, 20, SECONDS)
        if len(samples) == SECONDS * RATE:
            yield _clip(name, "recorded", samples)
    if not tuning:
        return
    for folder in MIDI_FOLDERS:
        yield from filter(None, map(_midi_clip, sorted((debian() / folder).rglob("*.mid"))))
    for name, group in (("tempo-fof", "rock"), ("tempo-mdb", "drums")):
        for row in data_set(name):
            yield _clip(row["file"].stem, group, decode(row["file"], RATE), float(row["bpm"]))


@cached
def band(tuning):
    """One more group, with a voice 3 dB under the band that keeps no time with it."""
    import soxr

    voices = [clip for clip in speech(tuning) if len(clip.samples) > 2 * SECONDS * clip.rate]
    for number, (name, midi, bpm, bar) in enumerate(performances(tuning, SECONDS)):
        samples = play(midi, FONT, RATE, reverb=True)[: SECONDS * RATE].copy()
        speaker = voices[number % len(voices)]
        part = speaker.samples[number * speaker.rate // 2 :][: SECONDS * speaker.rate]
        voice = np.resize(soxr.resample(part, speaker.rate, RATE), len(samples))
        yield _clip(name, "band", samples + 0.7 * voice * samples.std() / voice.std(), bpm, bar)


def all_music(tuning):
    """Every group."""
    return [*music(tuning), *band(tuning), *classical(tuning)]
