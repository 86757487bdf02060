"""How an index knows its files: by path, by their times, and failing those by their content."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Origin(NamedTuple):
    """Where an entry came from."""

    # Absolute. No two entries have the same.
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
    return [each for each in origins if each.path == file or each.path.startswith(folder)]


def is_missing(origin: Origin) -> bool:
    """Whether its file has gone, and is not merely out of reach."""
    try:
        os.stat(origin.path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
