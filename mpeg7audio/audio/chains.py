"""Chained Ogg files, such as recordings of radio streams, whose links differ in format.

FFmpeg reads on into a link only if it is like the one before, so any other is opened afresh.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import av

from mpeg7audio.audio.guarded_file import GuardedFile

_FIRST_PAGE = b"OggS\0\2"


class OggChain:
    """The packets of an Ogg track, and then of the same track in each later link."""

    def __init__(self, file: GuardedFile, stream: av.AudioStream, options: dict[str, str]) -> None:
        self._file, self._stream, self._options = file, stream, options
        # The byte at which the link that was last opened starts.
        self.start = 0

    def __iter__(self) -> "Iterator[av.Packet[Any]]":
        stream = self._stream
        container: Any = stream.container
        track = container.streams.audio.index(stream)
        with ExitStack() as link:
            while True:
                reached = 0
                try:
                    for packet in container.demux(stream):
                        reached = packet.pos or reached
                        yield packet
                    return
                except (av.error.PatchWelcomeError, av.error.ArgumentError):
                    start = self._file.find(_FIRST_PAGE, self.start + reached + 1)
                    if start is None:
                        raise
                link.close()
                self.start = start
                container = self._file.container(
                    self._options, start=start, seekable=False, form="ogg"
                )
                link.enter_context(container)
                stream = container.streams.audio[track]
