"""A digest of a track's sound, which stays the same when only its tags or container change."""

from typing import Any

import av
import xxhash


class SoundDigest:
    """Takes each packet that decodes, with its frames.

    Lossless audio counts by its samples, so it may be compressed anew. Lossy audio counts by its
    packets, since its samples differ from one build of FFmpeg to the next.
    """

    def __init__(self, *, is_lossless: bool) -> None:
        self._by_samples = is_lossless
        self._format = ""
        # The start of the first packet that decoded, which tells MPEG audio's layer.
        self.first_bytes = b""
        # One for each plane, so that it does not matter where a frame ends.
        self._hashes = [xxhash.xxh3_64()]

    def add(self, packet: "av.Packet[Any]", frames: list[av.AudioFrame]) -> None:
        """Count the next packet."""
        if frames and not self._format:
            self._format = f"{frames[0].sample_rate} {frames[0].layout.nb_channels}"
            self.first_bytes = bytes(packet)[:4]
        if self._by_samples:
            for frame in frames:
                self._add_samples(frame)
        elif packet.size:
            self._hashes[0].update(memoryview(packet))

    def add_interleaved(self, samples: bytes, rate: int, channels: int) -> None:
        """Count the next samples of a file that needs no decoder."""
        self._format = f"{rate} {channels}"
        self._hashes[0].update(samples)

    def _add_samples(self, frame: av.AudioFrame) -> None:
        planes = frame.planes
        length = frame.samples * frame.format.bytes * frame.layout.nb_channels // len(planes)
        while len(self._hashes) < len(planes):
            self._hashes.append(xxhash.xxh3_64())
        for running, plane in zip(self._hashes, planes, strict=False):
            running.update(memoryview(plane)[:length])

    def __str__(self) -> str:
        parts = [self._format, *(running.hexdigest() for running in self._hashes)]
        return xxhash.xxh3_64_hexdigest(" ".join(parts).encode())
