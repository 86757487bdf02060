"""One track of a stored description, measured again in its recording with the same settings."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.kinds import KINDS
from mpeg7audio.description.series import Series
from mpeg7audio.description.time_range import READ_IN_PART, TIME_RANGE
from mpeg7audio.errors import UsageError
from mpeg7audio.text import clock
from mpeg7audio.verbs.measuring import describe_tracks
from mpeg7audio.verbs.request import Request, reading_options
from mpeg7audio.verification import numbers

# A document could ask for a pass over the recording with each of its series.
MOST_PASSES = 4
PLACES_NAMED = 3
# Differences this many seconds apart are one place.
JOINED = 0.5
# Another producer's frames may differ from ours at a sharp onset. A place has at least so many.
FEWEST_ELEMENTS = 3


class Remeasured:
    """Raises InputError if the recording cannot be read."""

    def __init__(self, stored: Description, recording: str, jobs: int, *, ours: bool) -> None:
        self._stored, self._ours = stored, ours
        self._pairs: list[tuple[Series, Description]] = []
        self.compared = 0
        # The stored time of the recording's start. Another producer's clock may start anywhere.
        self._zero = Fraction(0) if TIME_RANGE in stored.settings else stored.start
        for request, group in self._passes():
            tracks = describe_tracks(recording, request, jobs, None, until_sound=False)
            self.description, self.sound = tracks.description, tracks.sound
            self._pairs += [(series, tracks.description) for series in group]

    def _passes(self) -> list[tuple[Request, list[Series]]]:
        """As few requests as give every comparable series, and at least one."""
        reading = {"track": 1, **reading_options(self._stored)}
        every = [each for part in self._stored.walk() for each in part.descriptors.values()]
        groups: list[tuple[dict[str, Any], list[Series]]] = [({}, [])]
        for series in every:
            if not numbers.is_comparable(series, ours=self._ours):
                continue
            # A projection's bands are those of the envelope, which must be there to say so.
            if series.name == "projection" and "envelope" not in self._stored.descriptors:
                continue
            needed = {name: value for name, value in numbers.options_for(series).items() if value}
            fitting = (each for each in groups if each[0] | needed == needed | each[0])
            if (group := next(fitting, None)) is None:
                groups.append(group := ({}, []))
            if self._request(reading | group[0] | needed, [*group[1], series]):
                group[0].update(needed)
                group[1].append(series)
        requests = ((self._request(reading | options, group), group) for options, group in groups)
        found = [(request, group) for request, group in requests if request and group]
        return found[:MOST_PASSES] or [(Request.of({"descriptors": "none", **reading}), [])]

    def _request(self, options: dict[str, Any], group: list[Series]) -> Request | None:
        """None if a series has settings that we cannot take."""
        names = {KINDS[each.name].family if each.name in KINDS else "loudness" for each in group}
        try:
            request = Request.of({"descriptors": ["none", *names], **options})
        except UsageError:
            return None
        if "quality" in names and not self._ours:
            families = (*request.settings.families, "encoder_noise")
            return replace(request, settings=replace(request.settings, families=families))
        return request

    def faults(self) -> Iterator[tuple[str, str]]:
        """The series that differ. Those that differ in the same way share a message."""
        names: dict[str, list[str]] = {}
        for stored, fresh in self._pairs:
            if difference := self._difference(stored, fresh):
                names.setdefault(difference, []).append(stored.name)
        for difference, differing in names.items():
            yield "media-values", f"gives another {', '.join(dict.fromkeys(differing))}{difference}"

    def _difference(self, stored: Series, fresh: Description) -> str | None:
        measured = fresh.descriptors.get(stored.name)
        if stored.hop is None:
            return self._other_value(stored, measured, fresh)
        if measured is None:
            return None
        first = (stored.start - self._zero - measured.start) / stored.hop
        is_whole = any(stored is each for each in self._stored.descriptors.values())
        if first < 0 or first.denominator > 1 or (first and measured.scaling):
            return None
        self.compared += 1
        if first >= measured.elements or (is_whole and numbers.is_other_length(stored, measured)):
            return ", of another length"
        differs = numbers.differing(stored, measured, int(first), ours=self._ours)
        if stored.scaling and READ_IN_PART in self._stored.settings:
            # The last summary that was read out of a longer description may reach past the range.
            differs[stored.elements - 1 :] = False
        return self._places(stored, differs)

    def _other_value(
        self, stored: Series, measured: Series | None, fresh: Description
    ) -> str | None:
        if not any(stored is each for each in self._stored.descriptors.values()):
            return None
        self.compared += 1
        if measured is None:
            return ": it has none"
        readings = [measured.values]
        if stored.name == "background_noise_level" and "encoder_noise" in fresh:
            readings.append(fresh["encoder_noise"].values)
        if any(numbers.value_agrees(stored, each, ours=self._ours) for each in readings):
            return None
        ours, theirs = (
            " ".join(f"{x:.4g}" for x in np.ravel(s.values)) for s in (measured, stored)
        )
        return f": {ours}, not the stated {theirs}"

    def _places(self, stored: Series, differs: Array) -> str | None:
        step, elements = float(stored.step or 0), np.flatnonzero(differs)
        runs = np.split(elements, np.flatnonzero((np.diff(elements) - 1) * step > JOINED) + 1)
        fewest = 1 if self._ours or step >= JOINED else min(FEWEST_ELEMENTS, len(differs))
        start = float(stored.start - self._zero)
        places = [
            f"from {clock(start + run[0] * step, 1)} to {clock(start + (run[-1] + 1) * step, 1)}"
            for run in runs
            if len(run) >= max(fewest, 1)
        ]
        more = f" and in {len(places) - PLACES_NAMED} more places" * (len(places) > PLACES_NAMED)
        return f" {', '.join(places[:PLACES_NAMED])}{more}" if places else None
