"""A recording as turns of classes.

Each class's model gives every frame a log likelihood. The best sequence of classes follows from
those and from a cost for each change. Silence is no evidence, so a class can carry on across a
pause, but a pause is also the cheapest place to change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np

from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.description import Annotation, Description, Segment, Silence
from mpeg7audio.descriptors.level.pauses import long_runs
from mpeg7audio.descriptors.level.silence import SHORTEST
from mpeg7audio.numerics import single_threaded_blas
from mpeg7audio.recognition.examples import BACKGROUND, frame_offset
from mpeg7audio.recognition.features.base import heard_rows, sounding
from mpeg7audio.recognition.recognizer import UNKNOWN, Decoding, Recognizer
from mpeg7audio.recognition.timelines.listening import BLOCK, Listening
from mpeg7audio.recognition.timelines.pace import LONG_TURN
from mpeg7audio.recognition.timelines.turns import Turn, best_labels, turns_of

CRITERIA = "sound class"
# A long turn's profile leaves out this share of a window at each end, which may be its neighbour's.
MARGIN = 0.2
# No event lasts under this share of a short one of its class.
SLIVER = 0.5
# Among long turns, one is a breath or a pause in another if it has sound for under so many seconds,
# and lies so many dB under the sound within as long of it.
BREATH_SECONDS, BREATH_DB = 1.0, 15.0


@dataclass(frozen=True)
class _Part:
    """Frames of the recording. Those of silence have no label."""

    first: int
    stop: int
    label: str | None = None
    confidence: float | None = None

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < 0.5


def timeline(
    model: Recognizer,
    description: Description,
    switch_cost: float,
    silence: float,
    threshold: float = 0.0,
    jobs: int | None = 1,
) -> Description:
    """The description with segments in place of its descriptors. They cover it without gaps.

    `switch_cost` multiplies the model's own costs, `silence` is in dB of full scale, and a segment
    whose confidence is under `threshold` is unknown.
    """
    hop = model.features.hop
    with single_threaded_blas():
        rows = model.rows(description)
        silent = _silent(description, rows, hop, 10 ** (silence / 10))
        listening = Listening(model, rows, silent, jobs)
        parts = [_judged(listening, turn) for turn in _turns(listening, switch_cost)]
    parts = [part for part in parts if not _is_sliver(part, model)] or parts
    parts = [replace(p, label=UNKNOWN) if (p.confidence or 0) < threshold else p for p in parts]
    parts = _joined(parts, listening.window * listening.stride)
    parts = list(_around_silence(parts, silent, listening.stride))
    length = description.duration or len(rows) * hop
    times = [Fraction(0), *(part.first * hop + frame_offset(hop) for part in parts[1:]), length]
    segments = tuple(
        _segment(part, description.start + start, end - start)
        for part, (start, end) in zip(parts, pairwise(times), strict=True)
    )
    return replace(
        description,
        duration=length,
        descriptors={},
        annotations=(),
        segments=segments,
        events=(),
        model_source=model.source,
        models=(),
    )


def _segment(part: _Part, start: Fraction, duration: Fraction) -> Segment:
    if part.label is None:
        return Segment(start, duration, criteria=CRITERIA, silence=Silence(min_duration=SHORTEST))
    label = Annotation(part.label, keyword=True, confidence=part.confidence)
    return Segment(start, duration, annotations=(label,), criteria=CRITERIA)


def _silent(description: Description, rows: Array, hop: Fraction, threshold: float) -> Array:
    """Which frames lie in a long silence. Without an envelope, only digital silence shows."""
    envelope = description.descriptors.get("envelope")
    if envelope is None or not envelope.step:
        is_quiet, step = iter([~sounding(rows)]), hop
    else:
        is_quiet = (block.sum(axis=1) < threshold for block in blocks(envelope.values))
        step = envelope.step
    silent = np.zeros(len(rows), bool)
    for first, stop in long_runs(is_quiet, max(round(SHORTEST / step), 1)):
        silent[round(first * step / hop) : round(stop * step / hop)] = True
    return silent


def _turns(listening: Listening, switch_cost: float) -> list[Turn]:
    """Those that have sound. A strange stretch is a turn of its own, so that it is judged alone."""
    labels = best_labels(listening, switch_cost * listening.costs)
    turns = turns_of(labels, listening.strange())
    turns = [turn for turn in turns if listening.heard[turn.first : turn.stop].any()]
    lasting = []
    for _, same in groupby(turns, attrgetter("label")):
        run = list(same)
        if not _is_a_breath(listening, run[0]._replace(stop=run[-1].stop)):
            lasting += run
    return lasting or turns


def _is_a_breath(listening: Listening, turn: Turn) -> bool:
    """The turn before a breath takes its time."""
    model = listening.model
    longest = round(BREATH_SECONDS / (listening.stride * model.features.hop))
    if model.pace.is_event.any() or listening.heard[turn.first : turn.stop].sum() >= longest:
        return False
    before = listening.features(max(turn.first - longest, 0), turn.first)
    after = listening.features(turn.stop, min(turn.stop + longest, len(listening.heard)))
    own = model.features.loudness(heard_rows(listening.features(turn.first, turn.stop)))
    around = model.features.loudness(heard_rows(np.concatenate([before, after])))
    if own is None or around is None or not len(around):
        return False
    # Its first and last frames may hold the edges of its neighbours.
    return bool(np.quantile(own, 0.75) < around.max() - BREATH_DB)


def _judged(listening: Listening, turn: Turn) -> _Part:
    """An event is named as a clip would be. A long turn has evidence enough already."""
    model, first, stop = listening.model, turn.first, turn.stop
    if model.pace.is_event[turn.label] and (stop - first) * model.features.hop < LONG_TURN:
        decoding = model.decode_rows(listening.features(first, stop))
        label = int(decoding.scores.argmax())
    else:
        decoding, label = _summed(listening, turn), turn.label
    frames = first * listening.stride, stop * listening.stride
    return _Part(*frames, model.labels[label], model.chance(decoding, label))


def _summed(listening: Listening, turn: Turn) -> Decoding:
    model, classes = listening.model, len(listening.model.labels)
    fits, scores = np.zeros(classes), np.zeros(classes)
    for first in range(turn.first, turn.stop, BLOCK):
        stop = min(first + BLOCK, turn.stop)
        fits += listening.stride * listening.of_frames(first, stop).sum(axis=0, dtype=float)
        scores += listening.between(first, stop).sum(axis=0, dtype=float)
    frames = listening.stride * np.count_nonzero(listening.heard[turn.first : turn.stop])
    margin = min(round(MARGIN * listening.window), (turn.stop - turn.first) // 8)
    rows, heard = listening.whole(turn.first + margin, turn.stop - margin)
    if not heard.any():
        rows, heard = listening.whole(turn.first, turn.stop)
    if model.clip_model and not listening.has_windows:
        scores += frames * model.clip_model.scores(rows)
    return Decoding(scores, fits, int(frames), model.distances(rows, heard))


def _is_sliver(part: _Part, model: Recognizer) -> bool:
    """Whether it is too short and doubtful to be an event. The turn before then takes its time."""
    number = model.labels.index(str(part.label))
    if not model.pace.is_event[number] or not part.is_doubtful or part.label == BACKGROUND:
        return False
    return bool((part.stop - part.first) * model.features.hop < SLIVER * model.pace.turns[number])


def _joined(parts: Sequence[_Part], window: int) -> list[_Part]:
    """Neighbours of one class join, unless only one is doubtful and both last half a `window`."""
    joined: list[_Part] = []
    for part in parts:
        last = joined[-1] if joined else None
        if not last or last.label != part.label:
            joined.append(part)
            continue
        lengths = last.stop - last.first, part.stop - part.first
        if last.confidence is None or part.confidence is None:
            joined[-1] = replace(last, stop=part.stop)
        elif (
            last.is_doubtful == part.is_doubtful
            or part.label == UNKNOWN
            or 2 * min(lengths) < window
        ):
            mean = np.average([last.confidence, part.confidence], weights=lengths)
            joined[-1] = replace(last, stop=part.stop, confidence=float(mean))
        else:
            joined.append(part)
    return joined


def _start_of(part: _Part, silent: Array, stride: int) -> int:
    """Only one frame in a `stride` is judged, so a part after a silence may start that late."""
    before = silent[max(part.first - stride, 0) : part.first]
    return part.first - len(before) if before.any() else part.first


def _around_silence(parts: Sequence[_Part], silent: Array, stride: int) -> Iterator[_Part]:
    """Parts that cover all the frames: each runs up to the next, but gives way to silence."""
    if not parts:
        yield _Part(0, len(silent))
        return
    owners = np.zeros(len(silent), np.min_scalar_type(len(parts)))
    for number, (part, after) in enumerate(pairwise([*parts, _Part(len(silent), len(silent))])):
        owners[_start_of(part, silent, stride) : after.first] = number
    owners[silent] = len(parts)
    for first, stop, owner in turns_of(owners, silent):
        yield _Part(first, stop) if silent[first] else replace(parts[owner], first=first, stop=stop)
