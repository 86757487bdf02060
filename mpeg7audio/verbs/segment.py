"""`segment`"""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Results, Watch
from mpeg7audio.batch.outputs import Kind, Receipted
from mpeg7audio.description.description import Description
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, suffix_of
from mpeg7audio.options import recognizing
from mpeg7audio.options.option import takes
from mpeg7audio.recognition.timelines.timeline import timeline
from mpeg7audio.tables.timelines import audacity_labels, timeline_json
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import Source, as_signal
from mpeg7audio.verbs.inputs import SOUNDS, Batch, OneOrMany
from mpeg7audio.verbs.model import Model, as_model
from mpeg7audio.verbs.outputs import Sealed, output_for, output_of

_BY_SUFFIX = {"json": "json", "jsonl": "json", "txt": "labels"}
# In a folder, each timeline is named after its input, with one of these.
_SUFFIXES = {"xml": ".timeline.xml", "json": ".timeline.json", "labels": ".labels.txt"}


@takes(*recognizing.SEGMENT)
def segment(
    model: Model | StrPath,
    source: Source | Iterable[Source],
    sample_rate: float | None = None,
    *,
    output: StrPath | None = None,
    format: str | None = None,
    switch_cost: float = recognizing.SWITCH_COST.default,
    silence: float = recognizing.SILENCE.default,
    threshold: float = recognizing.THRESHOLD.default,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Description]:
    """Label a recording over time. The result's `segments` cover it without gaps.

    Stretches of 0.3 s or more under the level of `silence` are marked, and have no label. With
    `output`, the timeline is also written. A folder or a list gives Results.

    >>> parts = mpeg7audio.segment("model.xml", "samples/scene.wav").segments
    >>> sorted({part.label for part in parts if part.label})
    ['bell', 'bird', 'rain']
    """
    labeller = _Labeller(as_model(model), sample_rate, switch_cost, silence, threshold)
    labeller.model.check_threshold(threshold)
    batch = Batch(source, SOUNDS, jobs, progress, watch, objects=(object,))
    if output is None:
        return batch.values(labeller.timeline)
    format = format or _BY_SUFFIX.get(suffix_of(output), "xml")
    if output == STANDARD_OUTPUT and format == "json":
        # Lines of JSON can follow each other, and only this process may print them.
        return _printed(batch, labeller)
    destination = batch.destination(os.fspath(output), _SUFFIXES[format])
    return batch.written(partial(labeller.write, destination, format, force), destination)


@dataclass(frozen=True)
class _Labeller:
    model: Model
    sample_rate: float | None
    switch_cost: float
    silence: float
    threshold: float

    def timeline(self, source: Input, threads: int) -> Description:
        needs = dict(self.model.requirements())
        needs["descriptors"] = f"{needs['descriptors']},envelope"
        description = as_signal(source, needs, self.sample_rate, threads)
        labelled = timeline(
            self.model, description, self.switch_cost, self.silence, self.threshold, threads
        )
        # It has lost its descriptors, so it may not be saved back over a description.
        return replace(labelled, stored_in=None).result_of("segment")

    def write(
        self, destination: Destination, format: str, force: bool, source: Input, threads: int
    ) -> Description:
        kind: Kind = Sealed("segment") if format == "xml" else Receipted("segment")
        output = output_for(source, destination, kind, force, self.model.source)
        labelled = self.timeline(source, threads)
        destination.prepare(source)
        if format == "xml":
            from mpeg7audio.verbs.write import write_document

            write_document(labelled, output, "segment", threads)
        elif format == "json":
            output.write([timeline_json(source.path, labelled)])
        else:
            output.write([audacity_labels(labelled)])
        return labelled


def _printed(batch: Batch, labeller: _Labeller) -> OneOrMany[Description]:
    output, outcomes = output_of(STANDARD_OUTPUT, Receipted("segment"), (), False), []
    with closing(batch.outcomes(labeller.timeline)) as running:
        for outcome in running:
            outcomes.append(outcome)
            if outcome.value:
                output.write([timeline_json(outcome.file, outcome.value)])
    return Results(outcomes) if batch.many else outcomes[0].result()
