"""How an index knows its files: by path, by their times, and failing those by their content."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

# In front of the name of a description that was in memory and stands for no file.
IN_MEMORY = b"memory:"


class Origin(NamedTuple):
    """Where an entry came from."""

    # Absolute, or after `IN_MEMORY`. No two entries have the same.
    path: bytes
    # As the user gave it, which is how results name it.
    file: bytes
    # Its `times`, and then after a bar its `content`, which release 0.1.0 did not record.
    stamp: str
    # The digest of the model that labelled it.
    model: str | None

    @property
    def times(self) -> str:
        """What `times_of` gave when it was indexed."""
        return self.stamp.partition("|")[0]

    @property
    def content(self) -> str:
        """A digest of its bytes, or an empty string."""
        return self.stamp.partition("|")[2]

    @property
    def size(self) -> str:
        """The file's size in bytes."""
        return self.stamp.partition(" ")[0]

    def is_same_file(self, other: "Origin") -> bool:
        """Whether their times or their bytes show the two to be one unchanged file."""
        has_same_bytes = self.content != "" and self.content == other.content
        return has_same_bytes or (self.times != "" and self.times == other.times)

    def with_content(self, content: str) -> "Origin":
        """The origin with this digest of its bytes."""
        return self._replace(stamp=f"{self.times}|{content}")


def times_of(files: Iterable[str]) -> str:
    """Sizes and times. The change time shows a file swapped for one of the same size and date."""
    statuses = map(os.stat, files)
    return " ".join(f"{each.st_size} {each.st_mtime_ns} {each.st_ctime_ns}" for each in statuses)


def place_of(name: str, real: Callable[[str], str] = os.path.realpath) -> bytes:
    """One absolute path for a file, by whichever folders it was reached."""
    folder, base = os.path.split(name)
    return os.fsencode(os.path.join(real(folder), base))


def under(name: str, origins: Sequence[Origin]) -> list[Origin]:
    """The entries of this file, or of the files in this folder."""
    file, folder = place_of(name), os.fsencode(os.path.join(os.path.realpath(name), ""))
    named = file, IN_MEMORY + os.fsencode(name)
    return [each for each in origins if each.path in named or each.path.startswith(folder)]


def is_missing(origin: Origin) -> bool:
    """Whether its file has gone, and is not merely out of reach."""
    if origin.path.startswith(IN_MEMORY):
        return False
    try:
        os.stat(origin.path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
