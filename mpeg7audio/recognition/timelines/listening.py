"""What a model hears along a recording: in every frame, and in windows."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.descriptors.level.pauses import long_runs
from mpeg7audio.recognition.confidence.profiles import profile
from mpeg7audio.recognition.examples import BACKGROUND
from mpeg7audio.recognition.features.base import heard_rows, sounding, spooled
from mpeg7audio.recognition.recognizer import Recognizer
from mpeg7audio.recognition.timelines.pace import needs_windows
from mpeg7audio.threads import map_in_threads

# Frames are scored so many at a time.
BLOCK = 2048
# Frames overlap, so where turns are long, one in so many seconds tells as much as all.
STRIDE_SECONDS = 0.03
# A clip model or a rhythm judges windows of so many seconds, as does the test for strange sound.
WINDOW_SECONDS = 1.25
SHORTEST_WINDOW_SECONDS = 0.3
# A window that is judged lasts from the first of these shares of that to the second.
WINDOW_SHARES = (0.5, 1.5)
# It leaves out so many frames at each end, as a trace of another sound would change its texture.
MARGIN = 2
# Windows for the test begin so many times in the length of one.
OVERLAP = 3


class Listening:
    """A recording's evidence for each class. Its frames are every `stride` of the recording's."""

    def __init__(self, model: Recognizer, features: Array, silent: Array, jobs: int | None) -> None:
        self.model, self._features, self._jobs = model, features, jobs
        hop = float(model.features.hop)
        self.stride = 1 if model.pace.is_event.any() else max(round(STRIDE_SECONDS / hop), 1)
        self._heard = sounding(features) & ~silent
        self.silent, self.heard = silent[:: self.stride], self._heard[:: self.stride]
        seconds = np.clip(model.pace.turns.max(), SHORTEST_WINDOW_SECONDS, WINDOW_SECONDS)
        self.window = max(round(seconds / hop / self.stride), OVERLAP)
        firsts = range(0, len(self.heard), BLOCK)
        self._by_frame = spooled(map_in_threads(self._frame_scores, firsts, jobs))
        self._by_window = None
        self._judge = model.rhythm.model if model.rhythm else model.clip_model
        self._frame_share = model.rhythm.frame_share if model.rhythm else 1.0
        if self._judge and needs_windows(model.pace.turns):
            self._edges = np.array(list(self._window_edges()))
            windows = pairwise(self._edges.tolist())
            self._by_window = np.array(list(map_in_threads(self._window_scores, windows, jobs)))

    @property
    def has_windows(self) -> bool:
        """Whether a clip model or a rhythm adds to the evidence."""
        return self._by_window is not None

    @property
    def costs(self) -> Array:
        """Of a change to or from each class, on the scale of `between`."""
        pace = self.model.pace
        return np.where(pace.is_event, self._frame_share * pace.costs, pace.costs)

    def of_frames(self, first: int, stop: int) -> Array:
        """The hidden Markov models' log likelihoods, frames by classes. Silence has zeros."""
        return rows(self._by_frame, first, stop)

    def between(self, first: int, stop: int) -> Array:
        """The same with the windows' scores, each counted for the frames that it stands for."""
        scores = self.of_frames(first, stop)
        if self._by_window is not None:
            windows = self._by_window[
                np.searchsorted(self._edges, np.arange(first, stop), "right") - 1
            ]
            scores = self._frame_share * scores + windows * self.heard[first:stop, np.newaxis]
        return scores * self.stride

    def features(self, first: int, stop: int) -> Array:
        """The recording's rows for these frames, with all silence as zeros."""
        first, stop = first * self.stride, stop * self.stride
        own: Array = rows(self._features, first, stop) * self._heard[first:stop, np.newaxis]
        return own

    def whole(self, first: int, stop: int) -> tuple[Array, Array]:
        """The rows as they are, without reading them, and which of them are heard."""
        own = slice(first * self.stride, stop * self.stride)
        return self._features[own], self._heard[own]

    def strange(self) -> Array:
        """Which frames lie in a stretch that is like no class, such as room tone."""
        flags = np.zeros(len(self.heard), bool)
        # A background was learned from all that is no class, however short.
        if self.model.confidence is None or BACKGROUND in self.model.labels:
            return flags
        step = self.window // OVERLAP
        is_strange = np.zeros(-(-len(flags) // step), bool)
        # A run that is long enough holds one of these windows, so the others matter only beside it.
        for number in range(0, len(is_strange), OVERLAP):
            if self._is_strange(number * step, step):
                for near in range(
                    max(number + 1 - OVERLAP, 0), min(number + OVERLAP, len(is_strange))
                ):
                    is_strange[near] = near == number or self._is_strange(near * step, step)
        for first, stop in long_runs([is_strange], OVERLAP):
            flags[first * step : stop * step] = True
        return flags

    def _is_strange(self, first: int, step: int) -> bool:
        assert self.model.confidence
        own = self.features(max(first - step, 0), first + 2 * step)
        heard = heard_rows(own)
        if 2 * len(heard) < len(own):
            return False
        return self.model.confidence.is_strange(profile(self.model.features.logarithmic(heard)))

    def _frame_scores(self, first: int) -> Array:
        heard = self.heard[first : first + BLOCK]
        scores = np.zeros((len(heard), len(self.model.labels)), np.float32)
        if heard.any():
            own = rows(
                self._features, first * self.stride, (first + BLOCK) * self.stride, self.stride
            )
            scores[heard] = self.model.scorer.running(self.model.features.observe(own[heard]))
        return scores

    def _window_edges(self) -> Iterator[int]:
        """A window ends where the frames' best class changes most, so that few hold two sounds."""
        shortest, longest = (max(round(share * self.window), 1) for share in WINDOW_SHARES)
        edge = 0
        yield edge
        while len(self.heard) - edge > max(longest, 2 * shortest):
            scores = self.of_frames(edge, edge + longest + shortest)
            is_best = scores == scores.max(axis=1, keepdims=True)
            sums = np.cumsum(np.vstack([np.zeros(scores.shape[1]), is_best]), axis=0)
            steps = sums[2 * shortest :] - 2 * sums[shortest:-shortest] + sums[: -2 * shortest]
            edge += shortest + int(np.square(steps).sum(axis=1).argmax())
            yield edge
        yield len(self.heard)

    def _window_scores(self, window: tuple[int, int]) -> Array:
        assert self._judge
        first, stop = window
        margin = min(MARGIN, (stop - first - 1) // 2)
        own = self.features(first + margin, stop - margin)
        if not own.any():
            return np.zeros(len(self.model.labels))
        # A window tells nothing of an event inside it, so events get what the best long class gets.
        scores, is_event = self._judge.scores(own), self.model.pace.is_event
        return np.where(is_event, scores[~is_event].max(), scores)
