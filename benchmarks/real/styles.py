"""A backing band in many styles: the grooves of MMA, played loosely, under a talking voice."""

import os
import re
import subprocess
import sys

import numpy as np

from benchmarks.real.store import debian

# The usual tempi of each style, and its files in MMA's library.
TUNING_STYLES = {
    (60, 85): """stdlib/ballad stdlib/popballad stdlib/pianoballad stdlib/slowblues stdlib/slowjazz
        stdlib/slowcountry stdlib/rb-ballad stdlib/guitarballad casio/16beatballad1 zoom/bald
        casio/16beatballad2 casio/16beatballad3 casio/8beatballad1 casio/8beatballad2 zoom/reggae
        casio/8beatballad3 casio/slow16beat casio/popballad casio/mellowrb casio/oldieballad""",
    (82, 110): """casio/hip-hop casio/triphop casio/funk1 casio/funk2 casio/16beat1 casio/16beat2
        casio/16beat3 casio/16shuffle1 casio/16shuffle2 casio/modernrb casio/soulpop casio/fusion
        stdlib/bvfunk stdlib/blues stdlib/countryblues casio/blues casio/slowswing stdlib/waltz
        stdlib/countrywaltz stdlib/folk zoom/hiphop zoom/funk zoom/rnb casio/popwaltz""",
    (105, 140): """casio/discosoul casio/house casio/dance1 casio/dance2 casio/dancepop1 casio/pop
        casio/dancepop2 casio/8beat1 casio/8beat2 casio/8beat3 casio/8beatpop1 casio/8beatpop2
        casio/80spop casio/poprock1 casio/poprock2 casio/rock1 casio/rock2 casio/soul stdlib/rb
        casio/popshuffle1 casio/shufflerock stdlib/basicrock stdlib/softrock stdlib/folkrock
        stdlib/chacha stdlib/tango stdlib/march stdlib/easyswing stdlib/countryswing zoom/rock
        stdlib/bossanova stdlib/nitejazz stdlib/jazzcombo zoom/shuffle zoom/blues zoom/pop""",
    (135, 190): """casio/heavymetal casio/60srock casio/twist casio/shuffleboogie casio/swing
        casio/jazzcombo casio/jazzwaltz casio/modernjazz casio/middlebigband casio/foxtrot
        stdlib/swing stdlib/bebop stdlib/bigband stdlib/jazzwaltz stdlib/50srock stdlib/jive
        stdlib/ska stdlib/dixie stdlib/westernswing stdlib/frenchwaltz stdlib/vienesewaltz
        yamaha/jazzswing yamaha/jazztrio zoom/mtl zoom/punk zoom/jazz zoom/hrk""",
}
HELD_OUT_STYLES = {
    (60, 85): """stdlib/rockballad stdlib/folkballad stdlib/stringballad stdlib/slowbolero
        stdlib/slowbroadway stdlib/slowspiritual stdlib/hymn stdlib/lullaby casio/slowbigband""",
    (82, 110): """stdlib/bluefolk stdlib/hillcountry stdlib/jazzrock stdlib/lfusion stdlib/rhumba
        stdlib/mellowjazz stdlib/dsoul casio/latinfusion zoom/trip zoom/fus16 zoom/beat16""",
    (105, 140): """stdlib/60srock stdlib/8beat stdlib/beguine stdlib/boneym stdlib/bubblerock
        stdlib/calypso stdlib/trance stdlib/jazzguitar casio/60spop casio/60ssoul casio/techno
        casio/electricpop casio/worldpop casio/digitalrock zoom/house zoom/cntry zoom/beat8""",
    (135, 190): """stdlib/boggiewoggie stdlib/fastblues stdlib/fastswing stdlib/fastwaltz
        stdlib/fastjazzwaltz stdlib/modernjazz stdlib/twist casio/fastbigband yamaha/jazzbasie
        yamaha/jazzbouncy zoom/ska zoom/thr""",
}
CHORDS = "C C F G7 Am Dm G7 C Em Am F G7".split()
BARS = 36
DRIFT, STRAY = 0.015, 0.008


def _arranged(library, random):
    """The first groove of a library file as a mido.MidiFile at 120 BPM, and its beats in a bar."""
    import mido

    home = debian() / "mma"
    text = (home / "lib" / f"{library}.mma").read_text(errors="ignore")
    grooves = re.findall(r"(?im)^\s*DefGroove\s+(\S+)", text)
    groove = next(name for name in grooves if not re.search("(?i)intro|end|fill", name))
    song = debian() / "cache" / "song.mma"
    start = ["RndSeed 1", "Tempo 120", f"Use {library}", f"Groove {groove}"]
    song.write_text("\n".join([*start, *random.choice(CHORDS, BARS), ""]))
    command = [sys.executable, debian().parent / "bin" / "mma", song]
    subprocess.run(command, env={**os.environ, "MMA_HOME": home}, check=True, capture_output=True)
    midi = mido.MidiFile(song.with_suffix(".mid"))
    return midi, round(2 * midi.length / BARS)


def performances(tuning, seconds):
    """The name, mido.MidiFile, tempo and beats in a bar of each style on one side of the split."""
    import mido

    for tempi, libraries in (TUNING_STYLES if tuning else HELD_OUT_STYLES).items():
        for library in libraries.split():
            random = np.random.default_rng(list(library.encode()))
            midi, bar = _arranged(library, random)
            bpm, cycle = random.uniform(*tempi), random.uniform(10, 25)
            events, now = [], 0
            for message in midi:
                now += message.time * 120 / bpm
                if now < seconds and not message.is_meta:
                    time = now + DRIFT * cycle / (2 * np.pi) * np.sin(2 * np.pi * now / cycle)
                    if message.type == "note_on" and message.velocity:
                        time += abs(random.normal(STRAY, STRAY))
                    events.append((round(960 * time), message))
            events.sort(key=lambda event: event[0])
            waits = np.diff([tick for tick, _ in events], prepend=0).tolist()
            track = [each.copy(time=wait) for (_, each), wait in zip(events, waits, strict=True)]
            yield library, mido.MidiFile(tracks=[mido.MidiTrack(track)]), bpm, bar
