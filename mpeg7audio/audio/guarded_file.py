"""A file for FFmpeg to read, whose methods never raise.

PyAV calls them from C, where an exception has nowhere to go. It prints KeyboardInterrupt and
carries on, it prints all but the last of several errors, and FFmpeg takes a failed read for the end
of the file. So the first exception is kept here, and raised when FFmpeg has returned.

A method with a `try` in it is not enough. Python runs a waiting signal handler as it enters a
function, before the `try`. What PyAV calls must therefore be built in, or a generator that resumes
inside its `try`.
"""

import os
from collections.abc import Callable, Generator
from functools import partial
from types import SimpleNamespace
from typing import Any

import av

from mpeg7audio.audio.splices import Splice

BUFFER_BYTES = 1 << 17


class GuardedFile:
    """A context in which FFmpeg reads an open file. Leaving it raises what went wrong, if any."""

    def __init__(self, content: Splice) -> None:
        self._content = content
        self._failure: BaseException | None = None
        # A seek is only noted, so it cannot fail, however absurd a damaged header makes it. The
        # initialiser of an exception is a built-in method that keeps its arguments and no more.
        self._last_seek = Exception(0, os.SEEK_SET)
        self._seek: Callable[[int, int], None] = self._last_seek.__init__  # type: ignore[misc]
        self._reads = self._guarded(self._read, after_failure=b"")
        self._tells = self._guarded(lambda _: self._position(), after_failure=0)
        next(self._reads)
        next(self._tells)

    def __enter__(self) -> "GuardedFile":
        return self

    def __exit__(self, *_: object) -> None:
        self._reads.close()
        self._tells.close()
        # This replaces any error that FFmpeg made of the early end.
        self.raise_failure()

    def raise_failure(self) -> None:
        """Raise the exception that ended the reading early, if one did."""
        if self._failure is not None:
            raise self._failure

    def container(self, options: dict[str, str], form: str | None) -> "av.container.InputContainer":
        """Open the media. Bytes in its tags that are not UTF-8 are kept as surrogates."""
        self._seek(0, os.SEEK_SET)
        methods = SimpleNamespace(
            read=self._reads.send, seek=self._seek, tell=partial(self._tells.send, None)
        )
        return av.open(
            methods,
            "r",
            form,
            container_options=options,
            metadata_errors="surrogateescape",
            buffer_size=BUFFER_BYTES,
        )

    def _guarded(
        self, function: Callable[[Any], Any], after_failure: object
    ) -> Generator[Any, Any, None]:
        """Answers each value that it is sent with the function's result."""
        try:
            argument = yield None
            while self._failure is None:
                argument = yield function(argument)
        except GeneratorExit:
            raise
        except BaseException as failure:
            self._failure = failure
        while True:
            yield after_failure

    def _position(self) -> int:
        # FFmpeg never seeks from the current position.
        offset, whence = self._last_seek.args
        return int(self._content.size + offset if whence == os.SEEK_END else offset)

    def _read(self, count: int) -> bytes:
        position = self._position()
        content = self._content.at(position, count)
        self._seek(position + len(content), os.SEEK_SET)
        return content
