"""Accuracy of search on real music and speech: python -m benchmarks.finding

The constants were set on the sound that `--tuning` measures, and the figures come from the rest. It
needs MPEG7AUDIO_SHARED and MPEG7AUDIO_DEBIAN (see `benchmarks.real.store`), and `audfprint` on the
path if that is to be compared.
"""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import mpeg7audio
from benchmarks.descriptor_accuracy import run_parts, table
from benchmarks.finding import peer
from benchmarks.finding.broadcast import JINGLES, broadcast, jingles
from benchmarks.finding.conditions import degraded, level, mixed, stretch_of
from benchmarks.finding.crowd import index_of
from benchmarks.finding.material import RATE, inside_and_outside, save, search_presenter
from benchmarks.real.store import data_set, decode

EXCERPTS_A_PIECE, EXCERPT_SECONDS = 2, 5
CROWD_HOURS = 100
# In seconds: how far off a place may be, and the bounds of a play.
NEAR, BOUNDS = 1, 1.5


def _saved(pieces, folder):
    return [save(folder / f"{name}.wav", sound) for name, sound in pieces]


def _queries(inside, outside, speech, folder, random):
    """By file: the condition, and the right recording and offset or None."""
    queries = {}
    for known, pieces in ((True, inside), (False, outside)):
        for name, sound in pieces * EXCERPTS_A_PIECE:
            start, cut = stretch_of(sound, EXCERPT_SECONDS * RATE, random)
            for condition, query in degraded(cut, speech, random).items():
                source = str(folder / f"{name}.wav") if known else None
                queries[save(folder / f"query-{len(queries)}.wav", query)] = (
                    condition,
                    source,
                    start,
                )
    return queries


def _our_answers(index, queries):
    """For each query that has a match: the best one's file and offsets, and all the files."""
    results = mpeg7audio.search(index, list(queries), identify=True)
    return {
        query: (found[0].file, _offsets(found[0]), {match.file for match in found})
        for query, found in zip(queries, results, strict=True)
        if found
    }


def _offsets(match):
    return [match.offset, *(each.start - each.query_start for each in match.occurrences)]


def _rates(queries, answers):
    """Percent placed, by condition; placed at the first offset; and wrongly answered."""
    asked, placed, first, wrong = Counter(), Counter(), 0, 0
    for query, (condition, source, start) in queries.items():
        file, offsets, files = answers.get(query, (None, [], set()))
        near = [file == source and abs(offset - start) <= NEAR for offset in offsets]
        wrong += bool(files - {source})
        if source:
            asked[condition] += 1
            placed[condition] += any(near)
            first += any(near[:1])
    shares = [placed[each] / asked[each] for each in asked]
    shares += [first / asked.total(), wrong / len(queries)]
    return [f"{100 * share:.1f}" for share in shares]


def excerpts(tuning, crowds=(0,)):
    inside, outside = inside_and_outside(tuning)
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        files, (speech,) = _saved(inside, folder), search_presenter(tuning)
        queries = _queries(inside, outside, speech, folder, np.random.default_rng(0))
        for hours in crowds:
            answers = _our_answers(index_of(files, folder / f"{hours}.index", hours), queries)
            rows.append([f"mpeg7audio, {hours} more hours", *_rates(queries, answers)])
        if 0 in crowds and shutil.which("audfprint"):
            peer.make_database(folder / "peer.pklz", files)
            found = peer.best_matches(folder / "peer.pklz", queries).items()
            answers = {query: (file, [offset], {file}) for query, (file, offset) in found}
            rows.append(["audfprint", *_rates(queries, answers)])
    conditions = dict.fromkeys(condition for condition, _, _ in queries.values())
    title = f"{len(inside)} pieces, {len(queries)} queries"
    table([title, *conditions, "Right at `offset`", "Wrong answers"], rows)


def _play_rates(plays, found):
    """How many tracks and jingles are found within bounds, and how many finds are false."""

    def is_found(play):
        return any(
            name == play.name and max(abs(start - play.start), abs(end - play.end)) <= BOUNDS
            for name, start, end in found
        )

    def is_false(name, start, end):
        return not any(name == p.name and start < p.end and end > p.start for p in plays)

    kinds = [[p for p in plays if p.name.startswith("jingle") == kind] for kind in (False, True)]
    shares = [f"{sum(map(is_found, each))} of {len(each)}" for each in kinds]
    return [*shares, str(sum(is_false(*each) for each in found))]


def radio(tuning):
    inside, outside = inside_and_outside(tuning)
    random, (speech,) = np.random.default_rng(1), search_presenter(tuning)
    short = jingles(outside, random)
    sound, plays = broadcast(inside, short, outside[JINGLES:], speech, 3600, random)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files, query = _saved(inside + short, folder), save(folder / "radio.wav", sound)
        matches = mpeg7audio.search(index_of(files, folder / "index"), query, identify=True)
        found = [
            (Path(match.file).stem, each.query_start, each.query_end)
            for match in matches
            for each in match.occurrences
        ]
        rows = [["mpeg7audio", *_play_rates(plays, found)]]
        if shutil.which("audfprint"):
            peer.make_database(folder / "peer.pklz", files)
            theirs = peer.plays(folder / "peer.pklz", query)
            found = [(Path(file).stem, *span) for file, *span in theirs]
            rows.append(["audfprint", *_play_rates(plays, found)])
    table(["An hour of radio", "Tracks", "Jingles", "False"], rows)


def _planted(sound, effect, first, decibels):
    """The effect in place of the sound, or so many decibels over it."""
    result, place = sound.copy(), slice(first, first + len(effect))
    effect = effect * level(sound) / level(effect)
    result[place] = effect if decibels is None else mixed(effect, sound[place], decibels)
    return result


def passages(tuning, trials=100):
    pieces = [sound[: 60 * RATE] for _, sound in inside_and_outside(tuning)[0]]
    pieces = [sound for sound in pieces if len(sound) == 60 * RATE]
    clips = [row["file"] for row in data_set("esc10") if (row["fold"] in "123") == tuning]
    rows = []
    for title, decibels in {"In place of it": None, "10 dB over it": 10, "As loud": 0}.items():
        random, first, placed = np.random.default_rng(2), 0, 0
        for clip in random.choice(clips, trials, replace=False):
            effect, start = decode(str(clip), RATE, seconds=4), int(random.integers(56 * RATE))
            sounds = [pieces[each] for each in random.choice(len(pieces), 10, replace=False)]
            sounds[0] = _planted(sounds[0], effect, start, decibels)
            with tempfile.TemporaryDirectory() as folder:
                described = [mpeg7audio.describe(s, RATE, descriptors="envelope") for s in sounds]
                names = mpeg7audio.index(described, Path(folder, "index")).added
                (best,) = mpeg7audio.search(Path(folder, "index"), effect, RATE, top=1)
            first += best.file == names[0]
            placed += best.file == names[0] and abs(best.offset - start / RATE) < 4
        rows.append([title, f"{100 * first / trials:.0f}", f"{100 * placed / trials:.0f}"])
    table(["An effect in one of ten minutes", "Ranked first", "And at its place"], rows)


if __name__ == "__main__":
    crowded = {"crowded": lambda tuning: excerpts(tuning, [CROWD_HOURS])}
    run_parts({"excerpts": excerpts, **crowded, "radio": radio, "passages": passages}, __doc__)
