"""Labelled sounds, described once for any number of trainings."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.errors import InputError
from mpeg7audio.recognition import background
from mpeg7audio.recognition.examples import BACKGROUND, Example, cut_out
from mpeg7audio.recognition.features.base import Features, UnscorableError, bandwidth_of, name_of

# An error or note names this many files at most.
MAX_NAMED = 3


def some_of(names: Iterable[str]) -> str:
    """A few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


class Describer(Protocol):
    """Turns examples into descriptions."""

    # Every class that the user's data names, even if it has no sound.
    classes: list[str]

    def describe(
        self, examples: Sequence[Example], options: Mapping[str, Any]
    ) -> list[Description | None]:
        """With these options of `describe`. None stands for a file that proves to be no sound."""


@dataclass(frozen=True)
class _Clip:
    """An example, the description of its recording, and its own part of that."""

    example: Example
    whole: Description
    part: Description
    is_sounding: bool

    @classmethod
    def of(cls, example: Example, whole: Description, kind: type[Features]) -> Self | None:
        """None for a gap that is too short for a frame. Raises InputError."""
        name = kind.series(whole).name
        part = cut_out(whole, example)
        if name in part.descriptors:
            return cls(example, whole, part, bool(kind.series(part).values.any()))
        if example.is_labelled:
            length = f", which ends at {float(whole.end):g} s" if whole.end else ""
            cause = f"{example.label!r} from {example.span} lies outside the recording{length}"
            raise InputError(name_of(whole), f"{cause}; times are in seconds")
        return None


class Corpus:
    """Examples with their descriptions. Those of digital silence are left out, with a note."""

    def __init__(
        self,
        examples: Sequence[Example],
        kind: type[Features],
        options: Mapping[str, Any],
        describer: Describer,
        unlabelled: str,
    ) -> None:
        """`unlabelled` is the option that says what becomes of the time between stretches."""
        self._describer = describer
        # Second descriptions, by what they were made to give and then by clip.
        self._redone: dict[str, dict[int, Description]] = {}
        self.notes: list[str] = []
        found = describer.describe(examples, options)
        clips = [
            clip
            for example, whole in zip(examples, found, strict=True)
            if whole is not None and (clip := _Clip.of(example, whole, kind))
        ]
        labelled = [clip for clip in clips if clip.example.is_labelled]
        if not labelled:
            raise InputError(some_of(each.name for each in examples), "there is no sound here")
        heard = {clip.example.label for clip in labelled if clip.is_sounding}
        for clip in labelled:
            if (label := clip.example.label) not in heard:
                cause = f"holds only digital silence, as does every clip of {label!r}"
                raise InputError(name_of(clip.whole), cause)
        kept = [clip for clip in clips if clip.is_sounding]
        if not self._learns_background(kept, kind, unlabelled):
            kept = [clip for clip in kept if clip.example.is_labelled]
        self.examples = [clip.example for clip in kept]
        self.descriptions = [clip.part for clip in kept]
        self._wholes = [clip.whole for clip in kept]
        self.labels = sorted({example.label for example in self.examples})
        numbers = {label: number for number, label in enumerate(self.labels)}
        self.classes = np.array([numbers[example.label] for example in self.examples])
        bandwidths = {bandwidth_of(each) or np.inf: each for each in reversed(self.descriptions)}
        lowest = min(bandwidths)
        self.bandwidth = None if lowest == np.inf else lowest
        if silent := [_file(clip.whole) for clip in labelled if not clip.is_sounding]:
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

    def _learns_background(self, clips: Sequence[_Clip], kind: type[Features], choice: str) -> bool:
        """Whether unlabelled time becomes a class. A note says what was decided."""
        if choice == "ignore" or all(clip.example.is_labelled for clip in clips):
            return False
        if choice == "auto":
            labelled: list[Array] = []
            gaps: list[Array] = []
            for clip in clips:
                (labelled if clip.example.is_labelled else gaps).append(kind.levels(clip.part))
            if not background.is_ample(labelled, gaps):
                return False
            labels = [clip.example.label for clip in clips if clip.example.is_labelled]
            if not background.is_distinct(labelled, np.unique_inverse(labels)[1], gaps):
                self.notes.append(
                    "unlabelled time is left out, as it seems to hold the classes too; "
                    "`--unlabelled background` makes a class of it"
                )
                return False
        self.notes.append(f"unlabelled time is the class {BACKGROUND!r}")
        return True

    def suited(self, features: Features, indices: Iterable[int]) -> list[Description]:
        """Descriptions that give these features. Audio is described again where it has to be."""
        indices = list(indices)
        return [
            self.descriptions[index]
            if whole is self._wholes[index]
            else cut_out(whole, replace(self.examples[index], is_labelled=True))
            for index, whole in zip(indices, self.recordings(features, indices), strict=True)
        ]

    def recordings(self, features: Features, indices: Iterable[int]) -> list[Description]:
        """The same for the whole recordings that the examples are from."""
        earlier = self._redone.setdefault(repr(features.observed), {})
        found = {index: earlier.get(index, self._wholes[index]) for index in indices}
        again = []
        for index in (each for each in found if each not in earlier):
            try:
                features.check(self.descriptions[index])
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
