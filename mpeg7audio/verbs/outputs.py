"""The kinds of file that the verbs write, and the recordings that none of them replaces."""

from collections.abc import Sequence
from dataclasses import dataclass

from mpeg7audio.audio.suffixes import HEADERLESS_SUFFIXES, MEDIA_SUFFIXES
from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outputs import EDITED, Kind, Objection, Output
from mpeg7audio.document.seal import seal_of
from mpeg7audio.errors import InputError, NotMediaError
from mpeg7audio.files import suffix_of

# What each verb's documents are called. `write` is for those that a user's program built, and
# `edit` for those that it saved back, which may be all that is left of the original.
_DOCUMENTS = {
    "describe": "a description that `describe` wrote",
    "annotate": "an annotated description",
    "rescale": "a rescaled description",
    "segment": "a timeline",
    "train": "a model",
    "write": "a description that was built or changed in Python",
    "edit": "a description that was changed in Python",
}


@dataclass(frozen=True)
class Sealed:
    """The documents of one verb, which are known by their seal."""

    verb: str
    # The new document takes over what `annotate` added to the one that it replaces.
    keeps_additions: bool = False

    def objection(self, path: str) -> Objection | None:
        seal = seal_of(path)
        if seal.state == "edited":
            return Objection(EDITED)
        if seal.state in ("intact", "torn") and seal.verb in self._replaceable():
            return None
        if seal.state == "intact" and seal.verb in _DOCUMENTS:
            return Objection(f"is {_DOCUMENTS[seal.verb]}")
        cause = f"exists, and `{self.verb}` did not write it"
        return Objection(cause, tentative=seal.state != "foreign")

    def mark(self, partial: str, target: str) -> None:
        """The seal is part of the bytes."""

    def _replaceable(self) -> tuple[str, ...]:
        if self.keeps_additions:
            return self.verb, "annotate"
        # A changed copy of a verb's result may take the result's place.
        return ("write", "describe", "rescale", "segment") if self.verb == "write" else (self.verb,)


def output_of(path: str, kind: Kind, inputs: Sequence[str], force: bool) -> Output:
    """An output under the common rule."""
    return Output(path, kind, inputs, _if_recording, force)


def output_for(
    source: Input, destination: Destination, kind: Kind, force: bool, *others: str | None
) -> Output:
    """The output of one input of a run, checked before the work that would fill it.

    `others` are the files that the work reads besides, such as a model.
    """
    inputs = [source.path, *source.companions, *filter(None, others)]
    output = output_of(destination.target(source), kind, inputs, force)
    if destination.is_mirror:
        output.check()
    else:
        output.check_folder()
    return output


def _if_recording(path: str) -> str | None:
    return "is a recording" if is_recording(path) else None


def is_recording(path: str) -> bool:
    """Whether a file has the name of a recording, or holds audio under any other."""
    with open(path, "rb") as file:
        start = file.read(5)
    if start == b"<?xml":
        return False
    if suffix_of(path) in MEDIA_SUFFIXES | HEADERLESS_SUFFIXES:
        return True
    if start.startswith(b"\x1f\x8b"):
        # FFmpeg reads no gzip, and could take its bytes for a stream without a header.
        return False
    from mpeg7audio.audio.decoder import open_file

    try:
        with open_file(path, None, None):
            return True
    except InputError as error:
        # A damaged recording is still a recording.
        return not isinstance(error, NotMediaError)
