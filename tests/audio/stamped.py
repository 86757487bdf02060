"""Media files whose time stamps start late, have holes or jump, made on the spot."""

from fractions import Fraction

import av
import numpy as np

RATE = 48000

# The suffix, and then the codecs of the sound and of the picture.
CONTAINERS = {
    "mp4": ("aac", "mpeg4"),
    "mov": ("alac", "mpeg4"),
    "mkv": ("flac", "mpeg4"),
    "webm": ("libopus", "libvpx"),
    "ts": ("mp2", "mpeg2video"),
    "flv": ("aac", "flv"),
    "ogg": ("libopus", "libvpx"),
    "wma": ("wmav2", "wmv2"),
}


def with_beep(seconds, at):
    """Faint noise with a loud beep of 0.2 s."""
    sound = np.random.default_rng(0).normal(0, 0.003, round(seconds * RATE))
    beep = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(RATE // 5) / RATE)
    sound[round(at * RATE) :][: len(beep)] += beep
    return sound


def beep_time(description):
    """When the first sound begins that is as loud as the beep, and lasts as long."""
    power = description["power"]
    is_beep = np.abs(power.values - 0.125) < 0.04
    lasting = np.convolve(is_beep, np.ones(15), "valid") == 15
    assert lasting.any()
    return float(power.times[lasting.argmax()])


def write_stamped(
    path, sound, *, shift=lambda time: 0, spoil=None, video=True, codec=None, tags=()
):
    """The packet that starts at `time` in the sound is stamped `shift(time)` seconds later.

    `spoil(time, content)` gives its bytes.
    """
    usual, pictures_codec = CONTAINERS.get(path.suffix[1:], (None, "mpeg4"))
    # With a packet on each page, Ogg can show any hole.
    options = {"page_duration": "1"} if path.suffix == ".ogg" else {}
    with av.open(str(path), "w", container_options=options) as container:
        container.metadata.update(tags)
        if video:
            pictures = container.add_stream(pictures_codec, 25, width=32, height=32)
        stream = container.add_stream(codec or usual, RATE, {"b": "96000"}, layout="mono")
        frame = av.AudioFrame.from_ndarray(sound[np.newaxis].astype("f4"), "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        packets = []
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if packet.size:
                time = float(packet.pts * packet.time_base)
                packet.pts = packet.dts = packet.pts + round(shift(time) / packet.time_base)
                if spoil:
                    packet.update(spoil(time, bytes(packet)))
                packets.append(packet)
        if video:
            end = min(packets[-1].pts * packets[-1].time_base, 30)
            for number in range(0, int(25 * end), 1 if end < 3 else 6):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), "u1"), "rgb24")
                picture.pts, picture.time_base = number, Fraction(1, 25)
                packets += pictures.encode(picture)
            packets += pictures.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path
