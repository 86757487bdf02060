"""Where a run's outputs go: to one file, or to a folder that mirrors the inputs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from mpeg7audio.batch.inputs import Input, files_of
from mpeg7audio.batch.outputs import refuse_inputs
from mpeg7audio.batch.paths import inside
from mpeg7audio.batch.whole_files import lock, sweep
from mpeg7audio.errors import OutputError


@dataclass(frozen=True)
class Destination:
    """`place` is a folder whose files are named as their inputs plus `suffix`, or the one file."""

    place: str
    suffix: str | None = None

    @property
    def is_mirror(self) -> bool:
        """Whether the names of the outputs are ours to choose."""
        return self.suffix is not None

    def target(self, source: Input) -> str:
        """Where an input's output goes."""
        if self.suffix is None:
            return self.place
        return os.path.normpath(os.path.join(self.place, source.relative + self.suffix))

    def prepare(self, source: Input) -> None:
        """Make the folders that lead to an input's output."""
        if self.is_mirror:
            _make_folder(os.path.dirname(self.target(source)) or os.curdir)

    def without_results(self, inputs: list[Input], given: Sequence[str]) -> list[Input]:
        """The inputs, less the earlier results in an output folder that lies among them."""
        if self.suffix is None:
            return inputs
        folder = os.path.abspath(self.place)
        holds_inputs = any(inside(os.path.abspath(path), folder) for path in given)

        def is_result(source: Input) -> bool:
            if source.named or (holds_inputs and not source.skipped):
                return False
            has_suffix = source.path.endswith(str(self.suffix))
            return has_suffix and inside(os.path.abspath(source), folder)

        return [source for source in inputs if not is_result(source)]

    @contextmanager
    def occupied(self, inputs: Sequence[Input]) -> Iterator[None]:
        """Hold the output folder against other runs. Abandoned partial files go at the end."""
        due = [source for source in inputs if source.is_due]
        if not self.is_mirror or not due or (len(inputs) == 1 and inputs[0].named):
            yield
            return
        refuse_inputs(map(self.target, due), files_of(due))
        _make_folder(self.place)
        if not os.access(self.place, os.W_OK | os.X_OK):
            raise OutputError(self.place, "cannot write to this folder")
        with ExitStack() as stack:
            # Without a lock, two runs repeat each other's work, but every file is whole.
            if os.name == "posix":
                descriptor = os.open(self.place, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                _wait_for_turn(descriptor, self.place)
            stack.callback(sweep, {os.path.dirname(self.target(each)) or "." for each in due})
            yield


def _wait_for_turn(descriptor: int, folder: str) -> None:
    if lock(descriptor, wait=False) is False:
        import logging

        message = "%r: waiting for another run to finish with this folder"
        logging.getLogger("mpeg7audio").warning(message, folder)
        lock(descriptor, wait=True)


def _make_folder(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise OutputError(folder, f"cannot make this folder: {error.strerror}") from error
