"""A description's recording among the files of a folder. A locator itself is never opened."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from urllib.parse import unquote

from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.document.names import without_document_suffix


def _parts(path: str) -> list[str]:
    plain = unicodedata.normalize("NFC", path).replace("\\", "/")
    return [part for part in plain.split("/") if part not in ("", ".", "..")] or [""]


def _shared_end(one: list[str], other: list[str]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class Shelf:
    """The files of a folder, by their names."""

    def __init__(self, folder: str, files: Iterable[str]) -> None:
        self._folder = folder
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for file in files:
            name = _parts(file)[-1].casefold()
            self._by_name[name].append(file)
            if is_media_name(name):
                self._by_stem[os.path.splitext(name)[0]].append(file)

    def recordings_of(self, document: str, uri: str | None) -> list[str]:
        """The files that fit best: by the locator, or else by the description's own name."""
        own = _parts(without_document_suffix(os.path.abspath(document)))
        located = _parts(unquote(uri.partition("?")[0], errors="surrogateescape")) if uri else own
        # Some producers do not escape their locators.
        names = [located[-1], _parts(uri or "")[-1], own[-1]]
        found = next(filter(None, (self._by_name.get(name.casefold()) for name in names)), [])
        stem = own[-1].casefold()
        while not found and not uri and stem:
            found = self._by_stem.get(stem, [])
            stem = stem.rpartition(".")[0]

        if uri and not re.match(r"[A-Za-z][\w+.-]*:|/|\.\.", uri):
            found = [file for file in found if self._may_be_at(file, located)]

        def fit(file: str) -> tuple[int, ...]:
            parts = _parts(os.path.abspath(file))
            # Of two that end alike, the nearer to the top of the folder has the very path.
            return _shared_end(parts, located), _shared_end(parts[:-1], own[:-1]), -len(parts)

        best = max(map(fit, found), default=None)
        return [file for file in found if fit(file) == best]

    def _may_be_at(self, file: str, place: list[str]) -> bool:
        """A namesake in another folder is not the file at a place in the archive."""
        folders = _parts(os.path.relpath(file, self._folder))[:-1]
        return _shared_end(folders, place[:-1]) == min(len(folders), len(place) - 1)
