"""What `qc` finds in one recording."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flag:
    """One reason for a flag. It has no times if it is about the whole recording."""

    flag: str
    detail: str
    # In seconds.
    start: float | None = None
    end: float | None = None
    # These count from 1.
    channel: int | None = None
    track: int = 1


@dataclass(frozen=True)
class Inspection:
    """A row of the table. A measure that is undefined, as loudness is for silence, is None.

    The measures are those of the first track that is not silent. The flags are those of all.
    """

    file: str
    flags: tuple[str, ...] = ()
    # In LUFS, LU and dBTP.
    loudness: float | None = None
    loudness_range: float | None = None
    true_peak: float | None = None
    # In seconds.
    duration: float | None = None
    sample_rate: float | None = None
    channels: int | None = None
    tracks: int | None = None
    codec: str | None = None
    bit_depth: int | None = None
    used_bits: int | None = None
    # In Hz: where the spectrum ends.
    bandwidth: float | None = None
    # Of full scale, in the channel that has most.
    dc_offset: float | None = None
    # Of the first two channels.
    correlation: float | None = None
    clips: int | None = None
    drop_outs: int | None = None
    findings: tuple[Flag, ...] = ()
    # Why the file could not be read, in the table of a run.
    error: str | None = None

    def detail_of(self, finding: Flag) -> str:
        """A finding's detail, with its track if there are several."""
        is_clear = (self.tracks or 1) == 1 or finding.detail.startswith("track")
        return finding.detail if is_clear else f"track {finding.track}: {finding.detail}"
