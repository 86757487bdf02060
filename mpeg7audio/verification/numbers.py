"""Stored series beside the same ones measured again.

Our own must agree closely. Another producer's may differ as much as MPEG7AudioEnc and the reference
software are known to: in the window's energy, the top band of flatness, the lowest fine bands, and
the values for digital silence.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mpeg7audio.analysis.framing import WINDOW
from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.scaling import summarise
from mpeg7audio.description.series import Series

# These follow the samples closely, and every producer defines them alike.
LEVELS = ("envelope", "power", "waveform")
SHAPES = ("centroid", "spread", "flatness", "signature")
# Only our own are comparable. Of a projection, only the norm is the same on every basis.
OWN = ("projection", "short_term_loudness", "loudness", "loudness_range", "true_peak")
QUALITY = ("dc_offset", "background_noise_level")

_FIELDS = ("raw", "mean", "min", "max")
_ROWS = 4096
# Producers end a series up to this many elements apart.
_END = 2
_FINE_BANDS, _FINE_BANDS_FROM = Fraction(1, 4), 500


class Tolerance(NamedTuple):
    """As a share of the value, as a share of its frame's largest, and absolute."""

    relative: float
    of_frame: float
    absolute: float


# Ours, and another producer's.
_TOLERANCES = {
    "envelope": (Tolerance(1e-3, 1e-5, 1e-14), Tolerance(0.1, 0.01, 1e-9)),
    "power": (Tolerance(1e-3, 0, 1e-14), Tolerance(0.1, 0, 1e-9)),
    "waveform": (Tolerance(0, 0, 1e-5), Tolerance(0.05, 0, 1e-4)),
    "projection": (Tolerance(0.02, 0, 0),) * 2,
    "dc_offset": (Tolerance(1e-3, 0, 1e-6), Tolerance(0.01, 0, 1.1e-4)),
    "background_noise_level": (Tolerance(0, 0, 0.1), Tolerance(0, 0, 0.5)),
}
_OTHER_TOLERANCES = Tolerance(0, 0, 0.05), Tolerance(0, 0, 0.1)


def is_comparable(series: Series, *, ours: bool) -> bool:
    """Whether a series can be measured again, and should then be the same."""
    if series.name not in (*LEVELS, *SHAPES, *QUALITY, *(OWN if ours else ())):
        return False
    if series.hop is None:
        return series.name in (*QUALITY, *OWN)
    is_spectral = series.name not in ("power", "waveform")
    # At a longer hop, others keep the window at 30 ms and we do not.
    has_our_frames = ours or not is_spectral or series.hop <= WINDOW
    has_fields = bool(series.step and series.fields.keys() & _FIELDS)
    return has_our_frames and has_fields and series.name not in QUALITY


def options_for(series: Series) -> dict[str, Any]:
    """The options of `describe` that give a series again, besides its family."""
    if series.name == "signature":
        ratio = series.scaling[0].ratio if series.scaling else None
        return {"signature_run": ratio, "signature_hi_edge": series.attributes.get("hiEdge")}
    options: dict[str, Any] = {} if series.name in OWN[1:] else {"hop": series.hop}
    if series.name == "envelope" and (bands := series.bands):
        options |= {"lo_edge": bands.lo_edge, "hi_edge": bands.hi_edge}
        options["resolution"] = bands.resolution
    return options


def value_agrees(stored: Series, fresh: Array, *, ours: bool) -> bool:
    """For a series that is one value. A dead channel may have been left out of either."""
    if stored.values.shape != fresh.shape:
        return True
    return not _differs(stored.name, np.atleast_2d(stored.values), np.atleast_2d(fresh), ours).any()


def differing(stored: Series, fresh: Series, first: int, *, ours: bool) -> Array:
    """For each element that both have, whether it differs. `stored` starts at `fresh`'s `first`."""
    if first:
        fresh = fresh.part(first, fresh.elements)
    fields = [name for name in _FIELDS if name in stored.fields]
    if stored.scaling and not fresh.scaling:
        fresh = summarise(fresh, stored.scaling[0].ratio, fields)
    count = min(stored.elements, fresh.elements)
    # The last summary may be of more or fewer frames.
    count -= bool(stored.scaling) and stored.total_samples != fresh.total_samples
    differs = np.zeros(count, bool)
    for name in fields:
        ours_field = fresh.fields.get(name, fresh.fields.get("raw"))
        for start in range(0, count if ours_field is not None else 0, _ROWS):
            assert ours_field is not None
            stop = min(start + _ROWS, count)
            pair = (
                rows(each, start, stop).reshape(stop - start, -1)
                for each in (stored.fields[name], ours_field)
            )
            for theirs, measured in _columns(stored, fresh, *pair, ours=ours):
                differs[start:stop] |= _differs(stored.name, theirs, measured, ours)
    return differs


def is_other_length(stored: Series, fresh: Series) -> bool:
    """Whether two series of a whole recording last differently long."""
    assert stored.hop
    assert fresh.hop
    seconds = abs(stored.total_samples * stored.hop - fresh.total_samples * fresh.hop)
    return seconds > _END * (stored.step or 0) + WINDOW


def _columns(
    stored: Series, fresh: Series, theirs: Array, measured: Array, *, ours: bool
) -> Iterator[tuple[Array, Array]]:
    """The columns of two blocks of rows that stand for the same thing."""
    if stored.name == "projection":
        yield theirs[:, :1], measured[:, :1]
    elif theirs.shape == measured.shape and (ours or not stored.kind.bands):
        yield theirs, measured
    elif stored.name == "envelope":
        if stored.fields.keys() & {"raw", "mean"} == stored.fields.keys():
            yield theirs.sum(axis=1, keepdims=True), measured.sum(axis=1, keepdims=True)
        edges, bands = stored.band_edges, stored.bands
        if bands and edges is not None and theirs.shape[1] == len(edges) + 1:
            is_fine = bands.resolution < _FINE_BANDS
            inner = slice(
                int(np.searchsorted(edges, _FINE_BANDS_FROM * is_fine)) + 1, measured.shape[1] - 1
            )
            if fresh.bands and fresh.bands.lo_edge == bands.lo_edge:
                yield theirs[:, inner], measured[:, inner]
    elif stored.bands and fresh.bands and stored.bands.lo_edge == fresh.bands.lo_edge:
        shared = min(theirs.shape[1], measured.shape[1]) - 1
        yield theirs[:, :shared], measured[:, :shared]


def _differs(name: str, theirs: Array, measured: Array, ours: bool) -> Array:
    relative, of_frame, absolute = _TOLERANCES.get(name, _OTHER_TOLERANCES)[not ours]
    sizes = np.maximum(np.abs(theirs), np.abs(measured))
    allowed = relative * sizes + of_frame * sizes.max(axis=1, keepdims=True, initial=0) + absolute
    apart = np.count_nonzero(~(np.abs(theirs - measured) <= allowed), axis=1)
    # Another producer's flatness may differ in the bands that are all but empty.
    differs: Array = apart > (measured.shape[1] // 2 if name in SHAPES and not ours else 0)
    if name in SHAPES and not ours and len(measured) > 1:
        # Frames of digital silence repeat, and each producer has its own values for them.
        repeats = (measured[1:] == measured[:-1]).all(axis=1)
        differs &= ~(np.append(repeats, False) | np.append(False, repeats))
    return differs
