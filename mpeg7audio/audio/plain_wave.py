"""The samples of the commonest kind of file, a whole WAV of 16 bits, read without FFmpeg.

Opening FFmpeg and taking its packets is a fifth of the work on a short clip.
"""

from collections.abc import Iterator

import numpy as np

from mpeg7audio.audio.containers.parts import Layout, PlainSamples
from mpeg7audio.audio.sound_digest import SoundDigest
from mpeg7audio.audio.stream import BLOCK_SAMPLES, full_scale
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.media import Media

BITS = 16
# A WAV may claim samples and hold a coded stream, which FFmpeg finds and decodes. It is left every
# file with the mark of S/PDIF or DTS near its start, or that starts as MPEG audio, AAC or AC-3 do.
_SEARCHED_BYTES = 1 << 17
_MARKS = tuple(map(bytes.fromhex, ("72f81f4e", "7ffe8001", "fe7f0180", "1fffe800", "ff1f00e8")))
_STARTS = (b"\x0b\x77", b"\x77\x0b", b"ID3")
_SYNC_WORDS = (0xFFE0, 0x56E0)


def plain_samples(layout: Layout) -> PlainSamples | None:
    """The samples, if nothing about the file needs FFmpeg or the clock."""
    samples = layout.parts[0].plain
    if samples is None or len(layout.parts) > 1 or layout.damage:
        return None
    head = samples.content.at(0, _SEARCHED_BYTES).lstrip(b"\0")
    is_coded = head.startswith(_STARTS) or int.from_bytes(head[:2]) & 0xFFE0 in _SYNC_WORDS
    return None if is_coded or any(mark in head for mark in _MARKS) else samples


def plain_media(samples: PlainSamples, file_size: int) -> Media:
    """The format, as FFmpeg would give it."""
    return Media(
        file_format="wav",
        file_size=file_size,
        bit_rate=samples.rate * samples.channels * BITS,
        codec="pcm_s16le",
        bit_depth=BITS,
        channels=samples.channels,
        channel_layout=("mono", "stereo")[samples.channels - 1],
        sample_rate=samples.rate,
    )


def plain_blocks(samples: PlainSamples, first_second: int, digest: SoundDigest) -> Iterator[Array]:
    """The sound from a whole second on. Raises OSError."""
    frame_bytes = samples.channels * BITS // 8
    step = BLOCK_SAMPLES * frame_bytes
    for place in range(first_second * samples.rate * frame_bytes, samples.content.size, step):
        content = samples.content.at(place, step)
        if len(content) < min(step, samples.content.size - place):
            raise OSError("it became shorter while it was being read")
        digest.add_interleaved(content, samples.rate, samples.channels)
        yield full_scale(np.frombuffer(content, "<i2").reshape(-1, samples.channels).T)
