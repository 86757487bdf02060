"""What `qc` found, as the table of a collection and as a page for each recording."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from mpeg7audio.description.description import Description, ErrorEvent, Segment
from mpeg7audio.description.series import Series
from mpeg7audio.plots.lanes import track_number, unlisted_note
from mpeg7audio.plots.page.collection import Listed, Reason, collection_page
from mpeg7audio.plots.page.recording import recording_page
from mpeg7audio.plots.wording import fault_name, title
from mpeg7audio.triage.inspection import Flag, Inspection

Part = TypeVar("Part", bound=Segment)

# What a page plots besides the measures of `qc` itself.
PLOTTED = ("waveform", "envelope")
# A tenth of the room of `show`, since a collection may have thousands of pages.
ROOM = 680_000
MOST_CHANNELS = 8

_UNITS = {
    "duration": "s",
    "loudness": "LUFS",
    "loudness_range": "LU",
    "true_peak": "dBTP",
    "bandwidth": "Hz",
    "dc_offset": "",
    "correlation": "",
    "clips": "",
    "drop_outs": "",
}
_KEPT_SERIES = (*PLOTTED, "short_term_loudness", "loudness", "loudness_range", "true_peak")
# These flags stand for many short faults, which are known by their times alone.
_FAULTS = {"clipped": "digitalclip", "drop-out": "digitalzero"}


def table_page(rows: Iterable[tuple[Inspection, str | None]]) -> str:
    """Each row comes with the link to its recording's page, if it has one."""
    return collection_page("Quality control", (_listed(*row) for row in rows), _UNITS)


def _listed(row: Inspection, link: str | None) -> Listed:
    reasons = [
        Reason(each.flag, "" if each.flag in _FAULTS else row.detail_of(each), each.start, each.end)
        for each in row.findings
    ]
    measures = {name: getattr(row, name) for name in _UNITS}
    return Listed(row.file, row.flags, measures, reasons, row.error, link)


def inspected_page(row: Inspection, measured: Description, folder: str) -> str:
    """Flags with times are its faults, and the others lead it. It plays `measured.source`."""
    own_track = int(measured.settings.get("track", 1))
    shown = _with_findings(measured, own_track, row)
    # The survey's own notes on its lists are about more than what `qc` counts as a fault.
    notes = [note for note in measured.notes if not note.endswith("are listed")]
    shown = replace(shown, notes=(*notes, *_unlisted_notes(row, own_track)))
    remarks = [
        f"{_flag_name(each.flag)}: {row.detail_of(each)}."
        for each in row.findings
        if each.start is None
    ]
    return recording_page(shown, folder, audio=measured.source, remarks=remarks, room=ROOM)


def _flag_name(flag: str) -> str:
    return title(flag.replace("-", "_"))


def _with_findings(track: Part, number: int, row: Inspection) -> Part:
    """A track, and any further ones in it, with the series to plot and with its flags as faults."""
    series = {name: track.descriptors[name] for name in _KEPT_SERIES if name in track.descriptors}
    series |= {each.name: each for each in _channel_powers(track.descriptors["block_power"])}
    own = (each for each in row.findings if each.track == number)
    events = [_event(each) for each in own if each.start is not None]
    parts = [
        _with_findings(part, other, row) if (other := track_number(part)) else part
        for part in track.segments
    ]
    return replace(track, descriptors=series, events=tuple(events), segments=tuple(parts))


def _event(finding: Flag) -> ErrorEvent:
    start, end = (Fraction(str(time or 0)) for time in (finding.start, finding.end))
    length = max(end - start, Fraction(0))
    if finding.flag in _FAULTS:
        return ErrorEvent(_FAULTS[finding.flag], finding.channel or 0, start, length)
    # Its detail names any channel.
    return ErrorEvent(_flag_name(finding.flag), 0, start, length, comment=finding.detail)


def _channel_powers(power: Series) -> Iterator[Series]:
    """The other plots are of the mix, in which a dead channel hardly shows."""
    if power.vector_size > 1:
        for channel, values in enumerate(power.values.T[:MOST_CHANNELS], 1):
            yield Series(f"channel_{channel}", {"raw": values}, power.hop, {"unit": "power"})


def _unlisted_notes(row: Inspection, track: int) -> Iterator[str]:
    """`qc` counts all clips and drop-outs, but gives the times of the first ones only."""
    for flag, total in (("clipped", row.clips), ("drop-out", row.drop_outs)):
        listed = [each for each in row.findings if (each.flag, each.track) == (flag, track)]
        if listed and total and total > len(listed):
            since = max(each.end or 0 for each in listed)
            yield unlisted_note(fault_name(_FAULTS[flag]), total, len(listed), since)
