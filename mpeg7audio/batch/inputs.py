"""The files that a user's paths stand for."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from mpeg7audio.batch.outputs import PARTIAL_SUFFIX
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath

MEDIA_SUFFIXES = frozenset(
    """
    3gp aac ac3 aif aifc aiff amr ape asf au avi bwf caf dsf dts dv eac3 flac flv m2ts m4a m4b
    m4v mka mkv mov mp2 mp3 mp4 mpc mpeg mpg mts mxf oga ogg ogv opus ra rf64 rm shn snd sph spx
    tta vob voc w64 wav wave webm wma wmv wv
    """.split()
)
OTHER_SUFFIXES = frozenset(
    """
    7z accurip asd bak bmp bz2 crc css csv cue db doc docx ds_store ffp gif gz heic htm html ico
    ini jp2 jpeg jpg js json jsonl lnk log lrc m3u m3u8 md md5 mp7 mpeg7 nfo npy npz ods odt
    par2 parquet pdf pk pkf pls png psd py rar reapeaks rtf sfk sfv sh sha1 sha256 sha512 sqlite
    srt st5 svg tar tif tiff toml torrent tsv txt url vtt webp xls xlsx xml xmp xsd xspf xz yaml
    yml zip
    """.split()
)


@dataclass(frozen=True, slots=True)
class Input:
    """A file to work on."""

    path: str
    # Its place in the tree of inputs, which an output folder mirrors.
    relative: str
    size: int = 0
    # The user named this very file, so it is tried whatever its name.
    named: bool = False
    # Why it cannot be read, if that is known already.
    error: str | None = None
    # Why it is passed over.
    skipped: str | None = None
    # The start of `relative` that may name the user's own folders, which a locator leaves out.
    private: str = ""

    def __fspath__(self) -> str:
        return self.path

    @property
    def is_surely_media(self) -> bool:
        """Whether it is a failure, and not a file to skip, if this holds no audio."""
        return self.named or _suffix(self.path) in MEDIA_SUFFIXES


def _suffix(name: str) -> str:
    return os.path.basename(name).rpartition(".")[2].lower()


def maybe_media(name: str) -> bool:
    """False for names that are plainly something else: cover art, checksums, notes."""
    return _suffix(name) not in OTHER_SUFFIXES


def media_or_document(name: str) -> bool:
    """For commands that take both: a known media suffix, or a description's."""
    return _suffix(name) in MEDIA_SUFFIXES or is_document(name)


def find(paths: StrPath | Iterable[StrPath], wanted: Callable[[str], bool]) -> list[Input]:
    """Named files, and the files in named folders whose names are `wanted`, in a fixed order."""
    return [found for found in survey(paths, wanted) if not found.skipped]


def find_documents(paths: Sequence[str]) -> list[Input]:
    """Like `find`, for descriptions. Raises InputError if there are none."""
    if found := find(paths, is_document):
        return found
    raise InputError(", ".join(paths), "no descriptions were found")


def survey(paths: StrPath | Iterable[StrPath], wanted: Callable[[str], bool]) -> Iterator[Input]:
    """Like `find`, with the files that are passed over too.

    Links are followed, but no folder is entered twice.
    """
    names = [paths] if isinstance(paths, str | os.PathLike) else paths
    given = {os.path.abspath(name): os.fspath(name) for name in names}
    folders = [place if os.path.isdir(place) else os.path.dirname(place) for place in given]
    top = os.path.commonpath(folders) if folders else ""
    # Inputs that meet only above the home folder, as at the root, are not parts of one archive.
    homes = os.path.join(os.path.dirname(os.path.expanduser("~")), "")
    scattered = homes.startswith(os.path.join(top, ""))
    entered: set[tuple[int, int]] = set()
    seen = set()
    for place, path in given.items():
        relative = os.path.relpath(place, top)
        if os.path.isdir(place):
            found = _walk(path, "" if relative == "." else relative, wanted, entered)
        else:
            found = iter([_file(path, relative, named=True)])
        private = os.path.join(os.path.dirname(relative), "") if scattered else ""
        for each in found:
            if each.relative not in seen:
                seen.add(each.relative)
                yield replace(each, private=private) if private else each


def _identity(path: StrPath) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _walk(
    root: str, place: str, wanted: Callable[[str], bool], entered: set[tuple[int, int]]
) -> Iterator[Input]:
    # Linked folders wait until the real ones are done, so that files keep their real places.
    pending = deque([(root, place)])
    inside = os.path.join(os.path.realpath(root), "")
    while pending:
        folder, place = pending.popleft()
        try:
            if _identity(folder) in entered:
                continue
            entered.add(_identity(folder))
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
                if not inside.startswith(os.path.join(os.path.realpath(entry.path), "")):
                    pending.append((entry.path, relative))
            elif entry.name.startswith("._") or not wanted(entry.name):
                yield Input(entry.path, relative, skipped="not media")
            elif not entry.name.endswith(PARTIAL_SUFFIX):
                yield _file(entry.path, relative, named=False)
        pending.extendleft(reversed(real))


def _file(path: str, relative: str, *, named: bool) -> Input:
    try:
        status = os.stat(path)
    except OSError as error:
        if named or media_or_document(path):
            return Input(path, relative, named=named, error=error.strerror)
        return Input(path, relative, skipped="a broken link")
    if not named and not stat.S_ISREG(status.st_mode):
        return Input(path, relative, skipped="not a regular file")
    return Input(path, relative, status.st_size, named)
