"""A verb's inputs, one or many, and its run over them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from importlib import import_module
from numbers import Number
from typing import Any, TypeAlias

from mpeg7audio.audio.file_objects import is_file_object, path_of
from mpeg7audio.audio.suffixes import is_media_name
from mpeg7audio.batch.destination import Destination
from mpeg7audio.batch.inputs import Input, Wanted, gather, named_file
from mpeg7audio.batch.outcomes import Results, Value, Watch, Work
from mpeg7audio.batch.run import Finish, Outcomes, run
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import STANDARD_OUTPUT, StrPath, suffix_of
from mpeg7audio.options import parsers
from mpeg7audio.threads import Progress

Paths = StrPath | Iterable[StrPath]
# One input gives a value, and many give Results. A folder's name has the type of a file's, so no
# annotation can say which; `Any` spares the callers with one input a check.
OneOrMany: TypeAlias = Value | Any

# An output with one of these names is meant as a file, and not as a folder.
_FILE_SUFFIXES = ("xml", "mp7", "mpeg7", "html", "htm", "png", "svg", "json", "jsonl", "txt")


def _is_sound_name(name: str) -> bool | None:
    # A document may turn out to be a model.
    return None if is_document(name) else is_media_name(name)


RECORDINGS = Wanted(is_media_name, "not media", "no media files were found")
DOCUMENTS = Wanted(is_document, "not a description", "no descriptions were found")
SOUNDS = Wanted(_is_sound_name, "not media", "holds no recordings or descriptions")


def is_path(given: object) -> bool:
    """Whether this names a file or folder."""
    return isinstance(given, str | bytes | os.PathLike)


def is_many(given: Any) -> bool:
    """Whether this is a folder or a list of inputs. Any array of numbers is one sound."""
    if is_path(given):
        return os.path.isdir(given)
    if is_file_object(given):
        return False
    if isinstance(given, list | tuple):
        return not given or not isinstance(given[0], Number)
    if hasattr(given, "__array__"):
        return given.__array__().dtype.kind in "OU"
    return isinstance(given, Iterable) and not hasattr(given, "descriptors")


def as_input(given: Any, number: int = 0) -> Input:
    """A file that the user named, or an object in memory, which is called by its source if any."""
    if isinstance(given, Input):
        return given
    if given is None:
        raise UsageError("an input cannot be None")
    if is_path(given):
        path = parsers.path(given, "an input")
        return named_file(path, os.path.basename(path))
    known = path_of(given) if is_file_object(given) else getattr(given, "source", None)
    name = known or f"sound {number}"
    return Input(name, str(number), named=True, held=given)


def load_decoder(inputs: Sequence[Input]) -> None:
    """Load what audio needs before workers are forked, so that it is loaded once."""
    if not all(is_document(source.path) for source in inputs):
        import_module("mpeg7audio.audio.decoder")


class Batch:
    """The inputs that a verb was given. `objects` are the types that it takes besides paths."""

    def __init__(
        self,
        given: Any,
        wanted: Wanted,
        jobs: int | None = None,
        progress: Progress | None = None,
        watch: Watch | None = None,
        *,
        scheduler: str | None = None,
        objects: tuple[type, ...] = (),
    ) -> None:
        self.wanted, self.jobs, self.scheduler = wanted, jobs, scheduler
        self.progress, self.watch = progress, watch
        self.many = is_many(given)
        items = list(given) if self.many and not is_path(given) else [given]
        listed = [_listed(item, number, objects) for number, item in enumerate(items)]
        self.paths = [each for each in listed if isinstance(each, str)]
        # Also a list of one file, as the command line gives it.
        self.is_one = len(items) == 1 and not any(map(os.path.isdir, self.paths))
        self.inputs = [as_input(listed[0])] if self.is_one else gather(listed, wanted)
        if wanted is SOUNDS and not self.is_one:
            from mpeg7audio.verbs.companions import with_companions

            self.inputs = with_companions(self.inputs)

    def progress_within(self) -> Progress | None:
        """The progress of a lone input is for its work to report, in seconds of audio."""
        if not self.is_one or self.scheduler:
            return None
        progress, self.progress = self.progress, None
        return progress

    def destination(self, output: str, suffix: str) -> Destination:
        """One input goes to the file `output`. More are mirrored in that folder, with `suffix`."""
        is_folder = os.path.isdir(output) or output.endswith(("/", os.sep))
        if output == STANDARD_OUTPUT and self.scheduler:
            raise UsageError("a cluster's workers cannot write to standard output")
        if self.is_one and not is_folder:
            return Destination(os.path.abspath(output) if self.scheduler else output)
        if output == STANDARD_OUTPUT or (suffix_of(output) in _FILE_SUFFIXES and not is_folder):
            raise UsageError(f"several files need a folder for their outputs, not {output}")
        destination = Destination(os.path.abspath(output) if self.scheduler else output, suffix)
        self.inputs = destination.without_results(self.inputs, self.paths)
        return destination

    def leave_out(self, output: str) -> None:
        """Do not take the output for an input, if it lies in an input folder under an odd name."""
        if not is_document(output):
            place = os.path.abspath(output)
            self.inputs = [
                each for each in self.inputs if not each.doubtful or os.path.abspath(each) != place
            ]

    def outcomes(
        self, work: Work[Value], *, ordered: bool = True, then: Finish | None = None
    ) -> Outcomes[Value]:
        """An outcome for each input. Raises InputError at the end if all were skipped."""
        outcomes = run(
            work,
            self.inputs,
            jobs=self.jobs,
            scheduler=self.scheduler,
            progress=self.progress,
            watch=self.watch,
            ordered=ordered,
            prepare=load_decoder,
            then=then,
        )
        found = False
        with closing(outcomes):
            for outcome in outcomes:
                found = found or not outcome.skipped
                yield outcome
        if self.paths and not found:
            raise InputError(", ".join(self.paths), self.wanted.none_found)

    def values(self, work: Work[Value], then: Finish | None = None) -> OneOrMany[Value]:
        """The value of one input, or Results for many. Unless watched, a failure is raised."""
        outcomes = []
        with closing(self.outcomes(work, then=then)) as running:
            for outcome in running:
                if outcome.error and not (self.many and self.watch):
                    raise outcome.error
                outcomes.append(outcome)
        return Results(outcomes) if self.many else outcomes[0].value

    def written(self, work: Work[Value], destination: Destination) -> OneOrMany[Value]:
        """Like `values`, for work that writes. Of many inputs, one that fails is only recorded."""
        with destination.occupied(self.inputs):
            return Results(self.outcomes(work)) if self.many else self.values(work)


def _listed(given: object, number: int, objects: tuple[type, ...]) -> str | Input:
    if is_path(given):
        return parsers.path(given, "an input")
    if given is None or not isinstance(given, objects):
        if hasattr(given, "descriptors"):
            raise UsageError("this takes files; write the description, and give its name")
        if hasattr(given, "__array__"):
            raise UsageError("this takes no samples; give what `describe` makes of them")
        raise UsageError(f"an input cannot be {given!r:.60}")
    return as_input(given, number)
