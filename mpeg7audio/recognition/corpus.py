"""Labelled sounds, described once for any number of trainings."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from mpeg7audio.batch.run import run
from mpeg7audio.description.description import Description
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.features.base import Features, UnscorableError, bandwidth_of, name_of
from mpeg7audio.verbs.describe import as_description

# Told how many files are described, and how many there are.
Progress = Callable[[float, float], None]

# An error or note names this many files at most.
MAX_NAMED = 3


def some_of(names: Iterable[str]) -> str:
    """A few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


class Corpus:
    """Examples with their descriptions. Those of digital silence are left out, with a note."""

    def __init__(
        self,
        examples: Sequence[Example],
        kind: type[Features],
        options: Mapping[str, Any],
        sample_rate: float | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._sample_rate, self._jobs, self._progress = sample_rate, jobs, progress
        # Second descriptions, by what they were made to give and then by clip.
        self._redone: dict[str, dict[int, Description]] = {}
        described = self._describe(examples, options)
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
        spellings = Counter(label.casefold() for label in self.labels)
        if alike := [label for label in self.labels if spellings[label.casefold()] > 1]:
            self.notes.append(f"classes that differ only in letter case: {some_of(alike)}")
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
                source = self.examples[index].source
                if isinstance(source, Description) or is_document(name_of(description)):
                    raise
                again.append(index)
        redone = self._describe([self.examples[each] for each in again], features.requirements())
        earlier.update(zip(again, redone, strict=True))
        return list((found | dict(zip(again, redone, strict=True))).values())

    def _describe(
        self, examples: Sequence[Example], options: Mapping[str, Any]
    ) -> list[Description]:
        sources = [example.source for example in examples]
        paths = [os.fspath(each) for each in sources if isinstance(each, str | os.PathLike)]
        files = list(dict.fromkeys(paths))
        work = partial(as_description, jobs=1, **options)
        outcomes = {}
        for outcome in run(work, files, jobs=self._jobs):
            outcomes[outcome.item] = outcome
            if self._progress:
                self._progress(len(outcomes), len(files))
        if failed := [file for file in files if outcomes[file].error]:
            error = outcomes[failed[0]].error
            others = f" (nor can {some_of(failed[1:])} be used)" if failed[1:] else ""
            raise InputError(failed[0], f"{getattr(error, 'cause', error)}{others}") from error
        return [
            outcomes[os.fspath(source)].result()
            if isinstance(source, str | os.PathLike)
            else _named(as_description(source, self._sample_rate, jobs=1, **options), number)
            for number, source in enumerate(sources)
        ]


def _named(description: Description, number: int) -> Description:
    return description if description.source else replace(description, source=f"sound {number}")


def _file(description: Description) -> str:
    """The model stores notes, so they name a file without saying where its owner keeps it."""
    return "/".join(name_of(description).split(os.sep)[-2:])
