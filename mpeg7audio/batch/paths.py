"""How absolute paths lie to each other, also when they are on two Windows drives."""

import os
import re
from collections.abc import Iterable


def inside(path: str, folder: str) -> bool:
    """Whether a path is this folder, or lies in it."""
    path, folder = (os.path.normcase(os.path.join(each, "")) for each in (path, folder))
    return path.startswith(folder)


def common_folder(folders: Iterable[str]) -> str:
    """The deepest folder that holds them all, or an empty string if none does."""
    try:
        return os.path.commonpath(list(folders))
    except ValueError:
        return ""


def place_under(path: str, top: str) -> str:
    """A path from `top`. Without a top, the drive or share becomes the first folder."""
    if top:
        place = os.path.relpath(path, top)
        return "" if place == os.path.curdir else place
    drive, rest = os.path.splitdrive(path)
    parts = [*re.split(r"[\\/:?]", drive), *rest.split(os.path.sep)]
    return os.path.sep.join(part for part in parts if part)


def way_to(path: str, folder: str) -> str | None:
    """The relative path from a folder to a file, or None if they are on different drives."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return None
