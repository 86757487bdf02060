"""The cue sheet beside a recording, which is the one other file that describing it reads."""

import os

# A disc has at most 99 tracks, which take about 20 kB.
LONGEST_SHEET = 1 << 20


def cue_sheet_of(recording: str) -> str | None:
    """The path of `NAME.EXT.cue` or `NAME.cue`. A link that leaves the folder is not followed."""
    for stem in (recording, os.path.splitext(recording)[0]):
        for path in (f"{stem}.cue", f"{stem}.CUE"):
            if os.access(path, os.R_OK) and os.path.isfile(path) and path != recording:
                folder = os.path.realpath(os.path.dirname(recording))
                if os.path.dirname(os.path.realpath(path)) == folder:
                    return path
    return None


def cue_sheet_bytes(recording: str) -> bytes:
    """The content of that sheet. It is empty if there is none, or if it cannot be one."""
    path = cue_sheet_of(recording)
    if path is None or os.path.getsize(path) > LONGEST_SHEET:
        return b""
    with open(path, "rb") as file:
        return file.read(LONGEST_SHEET)
