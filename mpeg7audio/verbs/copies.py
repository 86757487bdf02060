"""Where changed copies of descriptions go: to one file, or to a folder that mirrors the inputs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from mpeg7audio.batch.inputs import Input, find_documents
from mpeg7audio.batch.outputs import make_folder_for, refuse_to_replace
from mpeg7audio.verbs.convert import destination


@dataclass(frozen=True)
class Copies:
    """`output` is a folder if `mirrored`, and else the one copy."""

    output: str
    mirrored: bool

    def target(self, source: Input) -> str:
        """Where an input's copy goes."""
        return os.path.join(self.output, source.relative) if self.mirrored else self.output

    def prepared(self, source: Input) -> str:
        """The target, in a folder that now exists."""
        if self.mirrored:
            make_folder_for(self.target(source))
        return self.target(source)


def plan(inputs: Sequence[str], output: str) -> tuple[Copies, list[Input]]:
    """The places, and the documents to copy. Raises if any output would replace an input."""
    place, suffix = destination(list(inputs), output, False, None)
    copies, sources = Copies(place, suffix is not None), find_documents(inputs)
    # An output folder inside an input folder holds earlier results, not more inputs.
    results = os.path.join(os.path.realpath(place), "")
    if not any(os.path.join(os.path.realpath(path), "").startswith(results) for path in inputs):
        sources = [each for each in sources if not os.path.realpath(each).startswith(results)]
    originals = {os.path.realpath(source): source for source in sources}
    for target in map(copies.target, sources):
        refuse_to_replace(target, [originals.get(os.path.realpath(target))])
    return copies, sources
