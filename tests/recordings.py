"""Small media files, made on the spot."""

import struct
from fractions import Fraction

import av
import numpy as np


def tone(seconds=1.0, rate=44100, frequency=1100.0, amplitude=0.5):
    return amplitude * np.sin(2 * np.pi * frequency * np.arange(round(seconds * rate)) / rate)


def noise(seconds=1.0, rate=44100, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, round(seconds * rate)).astype(np.float32)


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def wave_bytes(samples, rate=44100, *, size=None, before=b"", after=b"", floats=False):
    """A WAV file of channels by samples, whose header may give another `size` for the data."""
    samples = np.atleast_2d(samples)
    data = samples.T.astype("<f4") if floats else np.round(samples.T * 32767).astype("<i2")
    frame = data.itemsize * len(samples)
    form = struct.pack(
        "<HHIIHH", 3 if floats else 1, len(samples), rate, rate * frame, frame, 8 * data.itemsize
    )
    header = b"data" + struct.pack("<I", data.nbytes if size is None else size)
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", form) + before + header + data.tobytes() + after)


def write_wave(path, samples, rate=44100, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wave_bytes(samples, rate, **options))
    return path


def encode(
    path,
    samples,
    rate=44100,
    *,
    codec=None,
    form=None,
    options=None,
    codec_options=None,
    tags=None,
    chapters=(),
    video=False,
    second_track=None,
):
    """Encode channels by samples with FFmpeg. Chapters are (start, end, title) in seconds."""
    with open(path, "wb") as file, av.open(file, "w", form, container_options=options) as container:
        container.metadata.update(tags or {})
        container.set_chapters(
            [
                {
                    "id": number,
                    "start": int(1000 * start),
                    "end": int(1000 * end),
                    "time_base": Fraction(1, 1000),
                    "metadata": {"title": title},
                }
                for number, (start, end, title) in enumerate(chapters, 1)
            ]
        )
        if video:
            pictures = container.add_stream(
                "flv" if str(path).endswith("flv") else "mpeg4", 5, width=32, height=32
            )
        tracks = [np.atleast_2d(t) for t in (samples, second_track) if t is not None]
        layouts = [{1: "mono", 2: "stereo"}.get(len(t), f"{len(t)}c") for t in tracks]
        streams = [
            container.add_stream(
                codec or container.default_audio_codec,
                rate,
                {"strict": "-2", **(codec_options or {"b": "96000"})},
                layout=layout,
            )
            for layout in layouts
        ]
        for stream, track, layout in zip(streams, tracks, layouts, strict=True):
            packed = np.ascontiguousarray(track.T, np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, "flt", layout)
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        if video:
            black = np.zeros((32, 32, 3), np.uint8)
            for _ in range(5):
                container.mux(pictures.encode(av.VideoFrame.from_ndarray(black, "rgb24")))
            container.mux(pictures.encode(None))
    return path


def id3(version=3, **frames):
    """An ID3v2 tag. Each frame's bytes start with that of their encoding."""

    def seven_bits(number):
        return bytes(number >> shift & 127 for shift in (21, 14, 7, 0))

    size = seven_bits if version == 4 else struct.Struct(">I").pack
    body = b"".join(name.encode() + size(len(raw)) + b"\0\0" + raw for name, raw in frames.items())
    return b"ID3" + bytes([version, 0, 0]) + seven_bits(len(body)) + body
