"""What `-d catalogue` keeps: enough for a catalogue, and nothing from which words can be rebuilt.

Speech has about four syllables a second. No series here is finer than a second, and none has the
shape of a spectrum.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from mpeg7audio.description.description import Description
from mpeg7audio.description.kinds import members
from mpeg7audio.description.scale import Scale
from mpeg7audio.description.scaling import scaled

STEP = Fraction(1)
# For each hour, which keeps it under 1 MB. A recording counts as at least so many hours.
SILENCES_AN_HOUR, EVENTS_AN_HOUR, FEWEST_HOURS = 600, 100, 0.1


def thinned(description: Description, families: Collection[str]) -> Description:
    """A description in which these families are coarse, or list only so many places."""
    names = {name for family in families for name in members(family)}
    fine = {key: each for key, each in description.descriptors.items() if each.name in names}
    coarse = scaled(Description(descriptors=fine), Scale(STEP, None)).descriptors
    hours = max(float(description.duration or 0) / 3600, FEWEST_HOURS)
    result = replace(description, descriptors={**description.descriptors, **coarse})
    if "silence" in families:
        result = _with_longest_silences(result, round(hours * SILENCES_AN_HOUR))
    if "quality" in families:
        result = _with_longest_events(result, round(hours * EVENTS_AN_HOUR))
    return result


def _with_longest_silences(description: Description, most: int) -> Description:
    silences = [each for each in description.segments if each.silence]
    if len(silences) <= most:
        return description
    dropped = set(map(id, sorted(silences, key=lambda each: -(each.duration or 0))[most:]))
    return replace(
        description,
        segments=tuple(each for each in description.segments if id(each) not in dropped),
        notes=(*description.notes, f"of {len(silences):,} silences, the {most} longest are listed"),
    )


def _with_longest_events(description: Description, most: int) -> Description:
    counts: Counter[str] = Counter()
    kept = []
    for event in sorted(description.events, key=lambda each: -(each.duration or 0)):
        counts[event.comment] += 1
        if counts[event.comment] <= most:
            kept.append(event)
    notes = (
        f"of {count:,} {name}s, the {most} longest are listed"
        for name, count in counts.items()
        if count > most
    )
    events = tuple(sorted(kept, key=lambda event: (event.start, event.channel)))
    return replace(description, events=events, notes=(*description.notes, *notes))
