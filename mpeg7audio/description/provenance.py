"""Where a description came from, which decides what writing it may replace."""

from dataclasses import dataclass


@dataclass
class StoredFile:
    """The document that a description was read from, to which it may be saved back.

    Every changed copy of the description shares this object, so each knows of the others' saves.
    """

    path: str
    # The file's inode, size and time when it was last read or saved.
    state: tuple[int, int, int] | None
    saved: bool = False
