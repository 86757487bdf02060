"""FFmpeg's frames as float32 blocks at one rate and channel count."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import av
import numpy as np

from mpeg7audio.audio.stream import BLOCK_SAMPLES, cancels, full_scale
from mpeg7audio.description.arrays import Array

_DTYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}

# A stream that changes at every frame gets a few notes, not thousands.
MAX_CHANGE_NOTES = 3
# Channels are resampled so many at a time, since FFmpeg takes at most 64.
GROUP = 32


def blocks_of(
    frames: Iterable[av.AudioFrame], rate: int, notes: list[str], done: int = 0
) -> Iterator[Array]:
    """Blocks at `rate`, with the first frame's channel count. Changes on the way go to `notes`.

    So many samples are `done` before the first frame.
    """
    channels = changes = 0
    before = None
    runs = groupby(frames, lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name))
    for (run_rate, layout, _), run in runs:
        if before not in (None, (run_rate, layout)) and changes < MAX_CHANGE_NOTES:
            changes += 1
            notes.append(
                f"the stream changes to {run_rate} Hz, {layout} at {done / rate:.2f} s; "
                f"it is analysed at {rate} Hz throughout"
            )
        before = run_rate, layout
        blocks: Iterator[Array] = (full_scale(_array_of(frame)) for frame in _gathered(run))
        for block in blocks if run_rate == rate else resampled(blocks, run_rate, rate):
            channels = channels or len(block)
            if len(block) != channels:
                block = _spread(block, channels)
            done += block.shape[1]
            yield block


def resampled(blocks: Iterable[Array], rate: int, new_rate: int) -> Iterator[Array]:
    """Float32 blocks of any number of channels, at another rate."""
    resamplers: list[av.AudioResampler] = []
    for block in blocks:
        groups = [block[first : first + GROUP] for first in range(0, len(block), GROUP)]
        if not resamplers:
            resamplers = [av.AudioResampler("flt", rate=new_rate, threads=1) for _ in groups]
        pairs = zip(resamplers, groups, strict=True)
        yield from _stacked([each.resample(_frame_of(group, rate)) for each, group in pairs])
    yield from _stacked([each.resample(None) for each in resamplers])


def silence_like(frame: av.AudioFrame, samples: int) -> Iterator[av.AudioFrame]:
    """So many samples of digital silence, in a frame's format."""
    # Unsigned samples rest at the middle of their range.
    rest = b"\x80" if frame.format.name.startswith("u8") else b"\0"
    for first in range(0, samples, BLOCK_SAMPLES):
        count = min(BLOCK_SAMPLES, samples - first)
        silence = av.AudioFrame(frame.format.name, frame.layout, count)
        silence.sample_rate = frame.sample_rate
        for plane in silence.planes:
            plane.update(rest * plane.buffer_size)
        yield silence


def _spread(block: Array, channels: int) -> Array:
    """A block's sound in each of another number of channels."""
    mix, powers = block.mean(axis=0), np.vecdot(block, block)
    if cancels(mix @ mix, powers):
        mix = block[powers.argmax()]
    return np.tile(mix, (channels, 1))


def _stacked(groups: list[list[av.AudioFrame]]) -> Iterator[Array]:
    for frames in zip(*groups, strict=True):
        yield np.concatenate([_array_of(frame) for frame in frames])


def _frame_of(block: Array, rate: int) -> av.AudioFrame:
    interleaved = np.ascontiguousarray(block.T).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(interleaved, "flt", f"{len(block)} channels")
    frame.sample_rate = rate
    return frame


def _array_of(frame: av.AudioFrame) -> Array:
    dtype = _DTYPES[frame.format.name.removesuffix("p")]
    planes = [memoryview(plane) for plane in frame.planes]
    if frame.format.is_planar:
        return np.stack([np.frombuffer(plane, dtype, frame.samples) for plane in planes])
    count = frame.samples * frame.layout.nb_channels
    return np.frombuffer(planes[0], dtype, count).reshape(frame.samples, -1).T


def _gathered(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Join a codec's small frames in C: converting each in Python costs as much as decoding."""
    queue = av.AudioFifo()
    for frame in frames:
        if frame.samples >= BLOCK_SAMPLES // 4 and not queue.samples:
            yield frame
            continue
        frame.pts = None
        queue.write(frame)
        if queue.samples >= BLOCK_SAMPLES and (joined := queue.read()):
            yield joined
    if rest := queue.read():
        yield rest
