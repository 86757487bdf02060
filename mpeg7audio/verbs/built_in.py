"""The models that come with the package, by name."""

import os
from pathlib import Path
from typing import TypeVar

Given = TypeVar("Given")

BUILT_IN = {"speech-music": Path(__file__).parents[1] / "models" / "speech-music.xml.gz"}


def with_built_in(given: Given) -> Given | str:
    """The file of the model that this names, unless a file has that name. Anything else stays."""
    if isinstance(given, str) and given in BUILT_IN and not os.path.isfile(given):
        return os.fspath(BUILT_IN[given])
    return given
