"""Some descriptors or some time of a stored description, without the cost of the rest."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from mpeg7audio.description.description import Description
from mpeg7audio.description.excerpts import Cutter, reach
from mpeg7audio.description.time_range import READ_IN_PART, TICKS, TIME_RANGE, TimeRange, to_ticks
from mpeg7audio.description.tracks import FIRST_DURATION
from mpeg7audio.document.reading.outlines import Outline, outline_of
from mpeg7audio.errors import InputError
from mpeg7audio.verbs.selection import Selection
from mpeg7audio.verbs.stamps import UPDATE

_NOTE = (
    "this is only a part of another description; it lacks the XML that has no field here, and "
    "under a time range every single value for a longer time, except a basis"
)


class Parts:
    """Takes parts out of one open description. Each says that it is a part."""

    def __init__(self, outline: Outline, names: tuple[str, ...], *, every: bool) -> None:
        self._names = ",".join(names) or outline.description.settings.get(READ_IN_PART, "all")
        selection = Selection.of(names)
        if "projection" in names and "basis" in outline.description:
            selection = Selection.of((*names, "basis"))
        self._whole = selection.chosen_from(outline.description, every=every)
        self._cutter = Cutter(self._whole, outline.rows)
        self._end = reach(self._whole)

    def part(self, time_range: TimeRange | None) -> Description:
        """All of the time, or a range of it. Raises InputError if there is nothing in that."""
        whole = self._whole
        # No later update may take the part for one that it has finished.
        settings = {name: value for name, value in whole.settings.items() if name != UPDATE}
        settings[READ_IN_PART] = self._names
        if time_range is not None:
            self._check(time_range)
            settings[TIME_RANGE] = str(time_range.within(self._stated_range))
            settings.pop(FIRST_DURATION, None)
        part = self._cutter.cut(whole, time_range or TimeRange())
        return replace(part, settings=settings, notes=tuple(dict.fromkeys((*whole.notes, _NOTE))))

    def consecutive(self, length: Fraction, time_range: TimeRange) -> Iterator[Description]:
        """Parts of this length that cover the range. The last takes whatever is left."""
        self._check(time_range)
        start = max(time_range.start, Fraction(math.floor(self._whole.start * TICKS), TICKS))
        end = self._end if time_range.end is None else min(self._end, time_range.end)
        while (stop := to_ticks(start + length)) < end:
            yield self.part(TimeRange(start, stop))
            start = stop
        yield self.part(TimeRange(start, time_range.end))

    @property
    def _stated_range(self) -> TimeRange:
        return TimeRange.stated_in(self._whole.settings) or TimeRange()

    def _check(self, time_range: TimeRange) -> None:
        whole = self._whole
        is_met = time_range.meets(whole.start, self._end) and time_range.meets(*self._stated_range)
        if not is_met:
            covered = f"{float(whole.start):g} to {float(self._end):g} s"
            cause = f"covers {covered}, which is outside the time range {time_range}"
            raise InputError(whole.source or "description", cause)


@contextmanager
def parts_of(path: str, descriptors: Iterable[str] | None, *, every: bool) -> Iterator[Parts]:
    """The description must hold `every` descriptor that is named, or else at least one."""
    with outline_of(path) as outline:
        yield Parts(outline, tuple(descriptors or ()), every=every)
