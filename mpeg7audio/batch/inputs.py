"""The inputs that a user's paths stand for."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from mpeg7audio.batch.paths import common_folder, inside, place_under
from mpeg7audio.batch.whole_files import is_hidden_helper


@dataclass(frozen=True)
class Wanted:
    """Which files in a folder a verb works on."""

    # Given a file's name: True, False, or None if only the content can tell.
    by_name: Callable[[str], bool | None]
    # Why the others are skipped, and what to say if that leaves nothing.
    otherwise: str
    none_found: str


@dataclass(frozen=True, slots=True, eq=False)
class Input:
    """A file to work on, or an object in memory."""

    path: str
    # Its place in the tree of inputs, which an output folder mirrors.
    relative: str
    size: int = 0
    # The user named this very file, so it is tried whatever its name.
    named: bool = False
    # If it turns out to be another kind of file, that is a skip and not a failure.
    doubtful: bool = False
    # Why it cannot be read, or why it is passed over, if that is known already.
    error: str | None = None
    skipped: str | None = None
    # The start of `relative` that may name the user's own folders.
    private: str = ""
    # Other files that are counted as part of this one.
    companions: tuple[str, ...] = ()
    # The object, if this is not a file. `path` is then the file that it came from, or a mere name.
    held: Any = None

    def __fspath__(self) -> str:
        return self.path

    @property
    def is_due(self) -> bool:
        """Whether there is work to try on it."""
        return not (self.skipped or self.error)


def files_of(inputs: Iterable[Input]) -> list[str]:
    """Every file that work on these inputs may read."""
    return [path for each in inputs if each.is_due for path in (each.path, *each.companions)]


def gather(given: Iterable[str | Input], wanted: Wanted) -> list[Input]:
    """Files as they are named, repeats too, and the files in folders in a fixed order.

    What is passed over is listed as well. Links are followed, but no folder is entered twice.
    An item that is an Input already keeps its place.
    """
    given = list(given)
    places = [os.path.abspath(path) for path in given if isinstance(path, str)]
    top = common_folder(each if os.path.isdir(each) else os.path.dirname(each) for each in places)
    # Inputs that meet only above the home folder, as at the root, are not parts of one archive.
    scattered = not top or inside(os.path.dirname(os.path.expanduser("~")), top)
    named = {place_under(place, top) for place in places}
    entered: set[tuple[int, int]] = set()
    inputs = []
    for path in given:
        if isinstance(path, Input):
            inputs.append(path)
            continue
        relative = place_under(os.path.abspath(path), top)
        if os.path.isdir(path):
            walked = _walk(path, relative, wanted, entered)
            found = [each for each in walked if each.error or each.relative not in named]
        else:
            found = [named_file(path, relative)]
        private = os.path.join(os.path.dirname(relative), "") if scattered else ""
        inputs += [replace(each, private=private) for each in found] if private else found
    return inputs


def named_file(path: str, relative: str) -> Input:
    """A file that the user named."""
    return _file(path, relative, named=True, doubtful=False)


def _walk(root: str, place: str, wanted: Wanted, entered: set[tuple[int, int]]) -> Iterator[Input]:
    # Linked folders wait until the real ones are done, so that files keep their real places.
    pending = deque([(root, place)])
    real_root = os.path.realpath(root)
    while pending:
        folder, place = pending.popleft()
        try:
            status = os.stat(folder)
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield Input(folder, place, error=f"cannot read this folder: {error.strerror}")
            continue
        real = []
        for entry in entries:
            relative = os.path.join(place, entry.name)
            if entry.is_dir(follow_symlinks=False):
                real.append((entry.path, relative))
            elif entry.is_symlink() and os.path.isdir(entry.path):
                # A link to a folder above the input would bring in its neighbours too.
                if not inside(real_root, os.path.realpath(entry.path)):
                    pending.append((entry.path, relative))
            elif not is_hidden_helper(entry.name):
                yield _entry(entry, relative, wanted)
        pending.extendleft(reversed(real))


def _entry(entry: os.DirEntry[str], relative: str, wanted: Wanted) -> Input:
    # macOS leaves a file's attributes beside it, under its name with ._ in front.
    is_wanted = False if entry.name.startswith("._") else wanted.by_name(entry.name)
    if is_wanted is False:
        return Input(entry.path, relative, skipped=wanted.otherwise)
    return _file(entry.path, relative, named=False, doubtful=is_wanted is None)


def _file(path: str, relative: str, *, named: bool, doubtful: bool) -> Input:
    try:
        status = os.stat(path)
    except OSError as error:
        if doubtful:
            return Input(path, relative, skipped="a broken link")
        return Input(path, relative, named=named, error=error.strerror)
    if not named and not stat.S_ISREG(status.st_mode):
        return Input(path, relative, skipped="not a regular file")
    return Input(path, relative, status.st_size, named, doubtful)
