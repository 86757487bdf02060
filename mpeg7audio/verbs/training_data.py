"""Labelled sounds, and their describing for training and evaluation."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mpeg7audio.batch.inputs import Input, files_of
from mpeg7audio.batch.outcomes import Outcome, Watch
from mpeg7audio.batch.run import run
from mpeg7audio.description.description import Description
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.corpus import some_of
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.queries import refuse_model
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import as_signal
from mpeg7audio.verbs.examples import Data, read_examples
from mpeg7audio.verbs.inputs import (
    load_decoder,
)


class TrainingData:
    """The examples in a user's data. It is the `Describer` of a corpus."""

    def __init__(
        self,
        data: Data,
        labels: Iterable[object] | None,
        sample_rate: float | None,
        jobs: int | None,
        progress: Progress | None,
        watch: Watch | None,
    ) -> None:
        self.sample_rate, self.jobs, self.progress, self.watch = sample_rate, jobs, progress, watch
        self.examples, skipped, self.classes, label_files = read_examples(data, labels)
        # Every file that is read, with those of labels.
        sounds = files_of(example.source for example in self.examples)
        self.files = list(dict.fromkeys([*sounds, *label_files]))
        if isinstance(data, str | os.PathLike) and os.path.isfile(data):
            self.files.append(os.fspath(data))
        for source in skipped:
            self._tell(Outcome(source, skipped=source.skipped))

    def describe(
        self, examples: Sequence[Example], options: Mapping[str, Any]
    ) -> list[Description | None]:
        """A description of each example, or None if a file in a folder proves to be no sound."""
        sources = {_key(example.source): example.source for example in examples}
        outcomes = {
            _key(outcome.source): outcome
            for outcome in run(
                partial(_describe, options, self.sample_rate),
                list(sources.values()),
                jobs=self.jobs,
                progress=self.progress,
                prepare=load_decoder,
            )
        }
        if failed := [outcome for outcome in outcomes.values() if outcome.error]:
            first, *others = failed
            also = f" (nor can {some_of(each.file for each in others)} be used)" if others else ""
            raise InputError(first.file, f"{first.cause}{also}") from first.error
        for outcome in outcomes.values():
            self._tell(outcome)
        return [outcomes[_key(example.source)].value for example in examples]

    def _tell(self, outcome: Outcome[Any]) -> None:
        if self.watch:
            self.watch(outcome)


def _key(source: Input) -> object:
    """A file that stands in several rows is described once."""
    return source.path if source.held is None else source


def _describe(
    options: Mapping[str, Any], rate: float | None, source: Input, threads: int
) -> Description:
    description = as_signal(source, options, rate, threads)
    if source.doubtful:
        refuse_model(description)
    return description if description.source else replace(description, source=source.path)
