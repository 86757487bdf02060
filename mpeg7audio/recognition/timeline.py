"""Classes over time: one Viterbi pass through all the class models at once.

A path may leave any state for the start of any class, at a cost. Silence is taken out before the
pass, so a class can carry on across a pause, but a pause is also the cheapest place to switch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.description import Annotation, Description, Segment, Silence
from mpeg7audio.descriptors.level.pauses import quiet_runs
from mpeg7audio.descriptors.level.silence import SHORTEST
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.calibration import softmax
from mpeg7audio.recognition.features.base import sounding
from mpeg7audio.recognition.hmm.scoring import Scorer
from mpeg7audio.recognition.recognizer import Recognizer

CRITERIA = "sound class"

# The log likelihood that a switch costs, times the root of the frames in a typical training clip:
# chance leads grow in that way. So models of short sounds switch readily, and others do not.
SWITCH_COST = 40.0
SHARE_AFTER_SILENCE = 0.25
# In seconds, for a model that does not say how long its training clips were.
TYPICAL_DURATION = 2.0

# In place of the number of a turn.
_SILENCE = -1


def timeline(
    model: Recognizer, description: Description, switch_cost: float, silence: float
) -> Description:
    """The description with segments in place of its descriptors. They cover it without gaps.

    `switch_cost` multiplies the model's own cost, and `silence` is in dB of full scale.
    """
    hop = model.features.hop
    typical = model.typical_duration or TYPICAL_DURATION
    with single_threaded_blas():
        rows = model.rows(description)
        silent = _silent(description, rows, hop, 10 ** (silence / 10))
        heard = np.flatnonzero(sounding(rows) & ~silent)
        parts = (model.features.observe(rows[chosen]) for chosen in _in_blocks(heard))
        cost = switch_cost * SWITCH_COST * np.sqrt(typical / hop)
        costs = np.where(silent[heard - 1], SHARE_AFTER_SILENCE * cost, cost)
        turns = best_turns(model.scorer, parts, costs)
        if model.clip_model:
            turns = _judged_as_clips(model, turns, _turn_rows(rows, heard, turns))
        labels = [
            _label(model, own, each)
            for own, (_, each) in zip(_turn_rows(rows, heard, turns), turns, strict=True)
        ]
    # A frame belongs to the last turn that began at or before it, or else to silence.
    firsts = heard[[first for first, _ in turns]]
    owners = np.maximum(np.searchsorted(firsts, np.arange(len(rows)), "right") - 1, 0)
    owners[silent] = _SILENCE
    if not turns:
        owners[:] = _SILENCE
    starts = np.flatnonzero(np.diff(owners, prepend=np.inf)).tolist()
    times = [*(start * hop for start in starts), description.duration or len(rows) * hop]
    segments = tuple(
        Segment(
            description.start + start,
            end - start,
            annotations=() if owner == _SILENCE else (labels[owner],),
            criteria=CRITERIA,
            silence=Silence(min_duration=SHORTEST) if owner == _SILENCE else None,
        )
        for (start, end), owner in zip(pairwise(times), owners[starts], strict=True)
    )
    return replace(
        description,
        duration=times[-1],
        descriptors={},
        annotations=(),
        segments=segments,
        events=(),
        model_source=model.source,
        models=(),
    )


def _in_blocks(frames: Array) -> Iterator[Array]:
    return (frames[first : first + 1024] for first in range(0, len(frames), 1024))


def _silent(description: Description, rows: Array, hop: Fraction, threshold: float) -> Array:
    """Which frames lie in a long silence. Without an envelope, only digital silence shows."""
    envelope = description.descriptors.get("envelope")
    if envelope is None or not envelope.step:
        power, step = sounding(rows), hop
    else:
        power = np.concatenate([block.sum(axis=1) for block in blocks(envelope.values)])
        step = envelope.step
    silent = np.zeros(len(rows), bool)
    for first, stop in quiet_runs(power, threshold, max(round(SHORTEST / step), 1)):
        silent[round(first * step / hop) : round(stop * step / hop)] = True
    return silent


def _turn_rows(rows: Array, heard: Array, turns: Sequence[tuple[int, int]]) -> Iterator[Array]:
    """Each turn as a clip, with its pauses as digital silence."""
    for first, stop in pairwise([*(first for first, _ in turns), len(heard)]):
        frames = heard[first:stop]
        own = np.zeros((frames[-1] + 1 - frames[0], rows.shape[1]), rows.dtype)
        own[frames - frames[0]] = rows[frames]
        yield own


def _judged_as_clips(
    model: Recognizer, turns: Sequence[tuple[int, int]], clips: Iterator[Array]
) -> list[tuple[int, int]]:
    """The turns with the classes that they get as whole clips. Neighbours of one class join."""
    judged: list[tuple[int, int]] = []
    for (first, _), own in zip(turns, clips, strict=True):
        each = int(model.decode_rows(own).scores.argmax())
        if not judged or judged[-1][1] != each:
            judged.append((first, each))
    return judged


def _label(model: Recognizer, rows: Array, number: int) -> Annotation:
    """One turn's class, with the probability that the model gives it for the turn as a clip."""
    if model.calibration is None:
        return Annotation(model.labels[number], keyword=True)
    chances = softmax(model.calibration * model.decode_rows(rows).evidence)
    return Annotation(model.labels[number], keyword=True, confidence=float(chances[number]))


def _token(score: float, entered: int) -> complex:
    """A path's score and the frame at which it entered its class, as one number.

    NumPy orders complex numbers by the real part first, so a maximum over scores carries the frame
    along. An argmax and a second array for the frames take a quarter to a half longer.
    """
    return complex(score, entered)


def _score_and_entry(token: complex) -> tuple[float, int]:
    return token.real, int(token.imag)


def best_turns(
    scorer: Scorer, observations: Iterator[Array], costs: Array
) -> Sequence[tuple[int, int]]:
    """The first frame and the class of each turn on the best path through blocks of observations.

    `costs` has the cost of switching just before each frame.

    This is the token passing form of the Viterbi algorithm: each state keeps only a `_token` for
    its best path. So memory does not grow with frames times states, nor time with the square of the
    number of classes.
    """
    classes, states = len(scorer.hmms), int(max(np.diff(scorer.bounds)))
    # A class with fewer states than another is padded with states that cannot be reached.
    exists = np.arange(states) < np.diff(scorer.bounds)[:, np.newaxis]
    initial, moves = np.zeros((classes, states)), np.zeros((states, classes, states))
    for each, hmm in enumerate(scorer.hmms):
        own = slice(len(hmm.initial))
        initial[each, own], moves[own, each, own] = hmm.initial, hmm.transitions
    with np.errstate(divide="ignore"):
        initial, moves = np.log(initial).astype(complex), np.log(moves).astype(complex)
    tokens, leader = np.full((classes, states), -np.inf, complex), 0.0
    # For each frame, where the best path that ends there entered its class, and that class.
    leaders: list[tuple[int, int]] = []
    for block in observations:
        densities = np.zeros((len(block), classes, states), complex)
        densities[:, exists] = scorer.densities(block)
        for frame, density in enumerate(densities, len(leaders)):
            staying = np.maximum.reduce(tokens.T[..., np.newaxis] + moves)
            entering = initial + _token(leader - costs[frame], frame)
            tokens = np.maximum(staying, entering) + density
            best = int(tokens.argmax())
            leader, entered = _score_and_entry(tokens.item(best))
            leaders.append((entered, best // states))
    turns: list[tuple[int, int]] = []
    frame = len(leaders)
    while frame:
        frame, each = leaders[frame - 1]
        # A left-right model starts again when its sound repeats, which is no change of class.
        if turns and turns[-1][1] == each:
            turns.pop()
        turns.append((frame, each))
    return turns[::-1]
