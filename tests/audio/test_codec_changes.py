"""Sound whose codec changes on the way, in MPEG-TS and in bare streams."""

from itertools import permutations

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import InputError
from tests.audio.stamped import RATE, beep_time, with_beep, write_stamped
from tests.recordings import encode, tone

PACKET = 188
BARE = {"mp2": "mp2", "ac3": "ac3", "aac": "adts"}


def transport(tmp_path, codec, sound, start, video=False):
    path = tmp_path / "piece.ts"
    write_stamped(path, sound, shift=lambda _: 1 + start, video=video, codec=codec)
    return path.read_bytes()


def described(tmp_path, *pieces, name="joined.ts", **options):
    (tmp_path / name).write_bytes(b"".join(pieces))
    return mpeg7audio.describe(tmp_path / name, descriptors="power", **options)


def level_at(description, seconds):
    return np.sqrt(2 * description["power"].values[round(100 * seconds) :][:10].mean())


def packets_of(content):
    return [content[at : at + PACKET] for at in range(0, len(content), PACKET)]


@pytest.mark.parametrize(
    "codecs", [*permutations(["mp2", "ac3", "aac"], 2), ("mp2", "libopus", "eac3", "mp2")]
)
def test_every_codec_on_one_pid_is_described(tmp_path, codecs):
    levels = [0.5, 0.1, 0.3, 0.2][: len(codecs)]
    pieces = [
        transport(tmp_path, codec, tone(1.92, RATE, amplitude=level), 1.93 * number)
        for number, (codec, level) in enumerate(zip(codecs, levels, strict=True))
    ]
    description = described(tmp_path, *pieces)
    assert float(description.duration) == pytest.approx(1.93 * len(codecs), abs=0.1)
    found = [level_at(description, 1.93 * number + 1) for number in range(len(codecs))]
    assert found == pytest.approx(levels, rel=0.1)
    assert description.media.codec == codecs[0]
    first, second = (codec.replace("mp2", "MPEG audio").removeprefix("lib") for codec in codecs[:2])
    assert description.notes[0].startswith(f"the codec changes from {first} to {second} at 1.9")
    assert not any("damaged" in note for note in description.notes)


def test_a_hole_at_the_change_keeps_the_clock(tmp_path):
    first = transport(tmp_path, "mp2", np.zeros(RATE), 0)
    second = transport(tmp_path, "ac3", with_beep(2, 1), 5)
    assert beep_time(described(tmp_path, first, second)) == pytest.approx(6, abs=0.06)


def test_sound_that_takes_over_the_pid_of_the_picture_is_a_track(tmp_path):
    film = transport(tmp_path, "mp2", tone(1, RATE), 0, video=True)
    radio = transport(tmp_path, "aac", tone(2, RATE, amplitude=0.1), 1)
    assert level_at(described(tmp_path, film, radio), 1.5) == pytest.approx(0.5, rel=0.1)
    assert level_at(described(tmp_path, film, radio, track=2), 3) == pytest.approx(0.1, rel=0.1)


def test_a_change_that_no_map_declares_is_an_error(tmp_path):
    first = transport(tmp_path, "mp2", tone(2, RATE), 0)
    second = packets_of(transport(tmp_path, "ac3", tone(2, RATE), 2))
    sound = [packet for packet in second if packet[1] & 0x1F == 1]
    with pytest.raises(InputError, match=r"from 2\.0\d s on .* it is ac3, but is declared as MP"):
        described(tmp_path, first, *sound)


def test_a_damaged_map_changes_nothing(tmp_path):
    packets = packets_of(transport(tmp_path, "mp2", tone(2, RATE), 0))
    whole = described(tmp_path, *packets)
    place = [number for number, each in enumerate(packets) if each[1:3] == b"\x50\0"][3]
    assert packets[place][17] == 3
    packets[place] = packets[place][:17] + b"\x81" + packets[place][18:]
    assert described(tmp_path, *packets, strict=True)["power"] == whole["power"]


@pytest.mark.parametrize("codecs", [*permutations(BARE, 2), ("ac3", "mp2", "ac3")])
def test_bare_streams_of_several_codecs_are_described(tmp_path, codecs):
    levels = [0.5, 0.1, 0.3][: len(codecs)]
    pieces = [
        encode(
            tmp_path / "piece", tone(2, RATE, amplitude=level), RATE, codec=c, form=BARE[c]
        ).read_bytes()
        for c, level in zip(codecs, levels, strict=True)
    ]
    alone = [described(tmp_path, each, name="alone").duration for each in pieces]
    description = described(tmp_path, *pieces, name=f"joined.{codecs[0]}", strict=True)
    assert float(description.duration) == pytest.approx(float(sum(alone)), abs=0.035)
    found = [level_at(description, 2 * number + 1) for number in range(len(codecs))]
    assert found == pytest.approx(levels, rel=0.1)
