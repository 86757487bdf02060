"""Labelled sounds, described once for any number of trainings."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Protocol

import numpy as np

from mpeg7audio.description.description import Description
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.features.base import Features, UnscorableError, bandwidth_of, name_of

# An error or note names this many files at most.
MAX_NAMED = 3


def some_of(names: Iterable[str]) -> str:
    """A few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


@dataclass(frozen=True)
class Example:
    """One sound and its class, with its place in an evaluation if a table gives one."""

    # Whatever the Describer knows it by, and what messages call it.
    source: Any
    name: str
    label: str
    # Audio can be described again in other ways, and a description cannot.
    is_audio: bool
    fold: str | None = None
    split: str | None = None


class Describer(Protocol):
    """Turns examples into descriptions."""

    # Every class that the user's data names, even if it has no sound.
    classes: list[str]

    def describe(
        self, examples: Sequence[Example], options: Mapping[str, Any]
    ) -> list[Description | None]:
        """With these options of `describe`. None stands for a file that proves to be no sound."""


class Corpus:
    """Examples with their descriptions. Those of digital silence are left out, with a note."""

    def __init__(
        self,
        examples: Sequence[Example],
        kind: type[Features],
        options: Mapping[str, Any],
        describer: Describer,
    ) -> None:
        self._describer = describer
        # Second descriptions, by what they were made to give and then by clip.
        self._redone: dict[str, dict[int, Description]] = {}
        found = describer.describe(examples, options)
        described = [each for each in found if each is not None]
        if not described:
            raise InputError(some_of(each.name for each in examples), "there is no sound here")
        examples = list(compress(examples, [each is not None for each in found]))
        sounding = np.array([kind.series(each).values.any() for each in described])
        self.examples = list(compress(examples, sounding))
        self.descriptions = list(compress(described, sounding))
        self.labels = sorted({example.label for example in self.examples})
        for example, description in zip(examples, described, strict=True):
            if example.label not in self.labels:
                cause = f"holds only digital silence, as does every clip of {example.label!r}"
                raise InputError(name_of(description), cause)
        numbers = {label: number for number, label in enumerate(self.labels)}
        self.classes = np.array([numbers[example.label] for example in self.examples])
        bandwidths = {bandwidth_of(each) or np.inf: each for each in reversed(self.descriptions)}
        lowest = min(bandwidths)
        self.bandwidth = None if lowest == np.inf else lowest
        self.notes: list[str] = []
        if silent := [_file(each) for each in compress(described, ~sounding)]:
            self.notes.append(f"left out for holding only digital silence: {some_of(silent)}")
        if empty := sorted(set(describer.classes) - set(self.labels)):
            self.notes.append(f"classes left out for having no sound: {', '.join(empty)}")
        spellings = Counter(map(_loosely, self.labels))
        if alike := [label for label in self.labels if spellings[_loosely(label)] > 1]:
            cause = "classes that differ only in letter case, letter width or a full stop"
            self.notes.append(f"{cause}: {some_of(alike)}")
        if len(bandwidths) > 1 and lowest < 16000:
            self.notes.append(
                f"the sample rates differ, so only frequencies up to {lowest:g} Hz are used, "
                f"which is all that {_file(bandwidths[lowest])} has"
            )

    def suited(self, features: Features, indices: Iterable[int]) -> list[Description]:
        """Descriptions that give these features. Audio is described again where it has to be."""
        earlier = self._redone.setdefault(repr(features.observed), {})
        found = {index: earlier.get(index, self.descriptions[index]) for index in indices}
        again = []
        for index, description in found.items():
            try:
                features.check(description)
            except UnscorableError:
                if not self.examples[index].is_audio:
                    raise
                again.append(index)
        examples = [self.examples[index] for index in again]
        redone = self._describer.describe(examples, features.requirements())
        for index, fresh in zip(again, redone, strict=True):
            found[index] = earlier[index] = fresh or found[index]
        return list(found.values())


def _loosely(label: str) -> str:
    """Labels that agree in this are not merged, since `C` and `c` may well be two keys."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _file(description: Description) -> str:
    """The model stores notes, so they name a file without saying where its owner keeps it."""
    return "/".join(name_of(description).split(os.sep)[-2:])
