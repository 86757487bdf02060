"""The player's clock. MPEG7AUDIO_ROUNDS plants more beeps."""

import os
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpeg7audio
from mpeg7audio import InputError
from tests.audio.stamped import CONTAINERS, RATE, beep_time, with_beep, write_stamped
from tests.recordings import encode, noise, tone

ROUNDS = int(os.environ.get("MPEG7AUDIO_ROUNDS", "6"))


def describe(path, **options):
    return mpeg7audio.describe(path, descriptors="power", **options)


def numbers_in(note):
    return [float(number) for number in re.findall(r"\d+\.\d+", note)]


def optional(seconds):
    return st.one_of(st.just(0), seconds)


@pytest.mark.parametrize("suffix", CONTAINERS)
@settings(max_examples=ROUNDS)
@given(
    offset=optional(st.floats(0.01, 8)),
    holes=st.lists(st.tuples(st.floats(0.3, 2.5), st.floats(0.03, 12)), max_size=3),
    damage=optional(st.floats(0.03, 0.5)),
    beep=st.floats(2.8, 3.4),
)
def test_a_beep_is_found_at_its_time_stamp(tmp_path, suffix, offset, holes, damage, beep):
    def shift(time):
        return offset + sum(length for place, length in holes if time >= place)

    def spoil(time, content):
        # The first bytes are left, so that a muxer still takes it for a packet.
        return content[:2] + b"\xff" * (len(content) - 2) if 1 < time < 1 + damage else content

    path = write_stamped(tmp_path / f"a.{suffix}", with_beep(4, beep), shift=shift, spoil=spoil)
    description = describe(path)
    assert beep_time(description) == pytest.approx(beep + shift(beep), abs=0.06)
    if not damage:
        assert not re.search("damaged|cut off", " ".join(description.notes))


@pytest.mark.parametrize("video", [False, True])
@pytest.mark.parametrize("suffix", CONTAINERS)
def test_a_whole_file_gets_no_note(tmp_path, suffix, video):
    path = write_stamped(tmp_path / f"a.{suffix}", with_beep(2, 1), video=video)
    description = describe(path, strict=True)
    assert description.notes == ()
    assert beep_time(description) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv"])
def test_each_hole_is_noted_with_its_length_and_place(tmp_path, suffix):
    def shift(time):
        return 2 + 1.5 * (time > 1) + 0.25 * (time > 2)

    description = describe(write_stamped(tmp_path / f"a.{suffix}", with_beep(4, 3), shift=shift))
    found = [numbers_in(note) for note in description.notes]
    expected = [[2], [1.5, 3], [0.25, 5.5]]
    assert found == [pytest.approx(each, abs=0.11) for each in expected]
    assert not description["power"].values[320:440].any()


def test_a_jump_too_long_for_a_hole_is_noted_and_not_filled(tmp_path):
    path = tmp_path / "a.mkv"
    write_stamped(path, with_beep(3, 2), shift=lambda time: 5000 * (time > 1), video=False)
    description = describe(path, strict=True)
    assert (description.duration, beep_time(description)) == (3, pytest.approx(2, abs=0.01))
    (note,) = description.notes
    assert "jump ahead by 5000.00 s" in note


def test_joined_transport_streams_jump_back_and_lose_nothing(tmp_path):
    content = write_stamped(tmp_path / "a.ts", with_beep(2, 1)).read_bytes()
    (tmp_path / "b.ts").write_bytes(3 * content)
    description = describe(tmp_path / "b.ts", strict=True)
    assert float(description.duration) == pytest.approx(6, abs=0.1)
    assert ["jump back" in note for note in description.notes] == [True, True]


def test_stamps_that_jitter_make_no_holes(tmp_path):
    chance = np.random.default_rng(0)
    path = tmp_path / "a.mkv"
    write_stamped(path, with_beep(6, 5), shift=lambda time: chance.uniform(0, 0.04) * (time > 0))
    description = describe(path)
    assert (description.notes, description.duration) == ((), 6)


def test_stamps_from_a_faster_clock_are_followed(tmp_path):
    path = write_stamped(tmp_path / "a.mkv", with_beep(30, 29), shift=lambda time: 0.005 * time)
    description = describe(path, strict=True)
    assert beep_time(description) == pytest.approx(29 * 1.005, abs=0.06)


def test_a_small_file_cannot_claim_days_of_silence(tmp_path):
    path = tmp_path / "a.mkv"
    sound = with_beep(60, 1)[::6]
    write_stamped(path, sound, shift=lambda time: 590 * int(time / 0.1), video=False)
    assert describe(path, resample=1000).duration < 3700


@pytest.mark.parametrize("fill", [b"\0", b"\x55"])
@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.mp2", "a.ac3", "a.opus", "a.ogg", "a.wv"])
def test_overwritten_bytes_shift_nothing(tmp_path, name, fill):
    sound = [with_beep(10, 8.5)] * 2
    path = encode(tmp_path / name, sound, RATE, codec="vorbis" if name == "a.ogg" else None)
    whole = describe(path)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 3000] = fill * 3000
    path.write_bytes(content)
    description = describe(path)
    assert beep_time(description) == pytest.approx(beep_time(whole), abs=0.06)
    assert "damaged" in description.notes[0]
    assert "cut off" not in " ".join(description.notes)


def test_the_page_after_a_lost_ogg_page_keeps_its_time(tmp_path):
    path = encode(tmp_path / "a.opus", with_beep(6, 3.3), RATE)
    content = bytearray(path.read_bytes())
    pages = [match.start() for match in re.finditer(b"OggS", content)]
    # Two pages of headers come first, and then one for each second.
    content[pages[4] + 500] ^= 1
    path.write_bytes(content)
    description = describe(path)
    assert beep_time(description) == pytest.approx(3.3, abs=0.02)
    assert numbers_in(description.notes[0]) == pytest.approx([1, 2], abs=0.03)


@pytest.mark.parametrize("suffix", ["mkv", "flv", "ts", "mp4"])
def test_a_film_that_outlasts_its_sound_is_whole(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", tone(0.3), codec="aac", video=True)
    assert describe(path).notes == ()


@pytest.mark.parametrize("suffix", ["mkv", "flv", "ts", "webm", "ogg", "wma"])
def test_a_film_that_is_cut_off_is_called_so(tmp_path, suffix):
    path = write_stamped(tmp_path / f"a.{suffix}", with_beep(4, 1))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4 + 3])
    assert "cut off" in describe(path).notes[-1]


@pytest.mark.parametrize(
    ("code", "seconds"), [("10:00:01:05", Fraction(180006, 5)), ("00:00:00:00", None)]
)
def test_a_videos_time_code_is_the_time_reference(tmp_path, assert_official, code, seconds):
    path = write_stamped(tmp_path / "a.mov", with_beep(1, 0.5), tags={"timecode": code})
    describe(path).write(tmp_path / "a.xml")
    assert_official(tmp_path / "a.xml")
    back = mpeg7audio.read(tmp_path / "a.xml")
    assert (back.media.time_reference, back["power"].times[0]) == (seconds, 0)
    assert (b'value="timecode"' in (tmp_path / "a.xml").read_bytes()) == bool(seconds)


def test_strict_fails_on_damage_each_time_and_keeps_the_description(cli, tmp_path):
    path = encode(tmp_path / "a.flac", noise(3))
    assert cli("describe", "a.flac", "--strict").status == 0
    path.write_bytes(path.read_bytes()[:-20000])
    for _ in range(2):
        run = cli("describe", "a.flac", "--strict", "--replace-changed")
        assert run.status == 1
        assert "error: a.flac: is not whole: the file is cut off" in run.err
    assert mpeg7audio.read("a.flac.xml").duration < 3
    assert cli("describe", "a.flac").status == 0
    with pytest.raises(InputError, match="cut off"):
        describe(path, strict=True)


def test_a_flac_that_has_lost_bytes_is_damaged_and_keeps_its_later_times(tmp_path):
    path = encode(tmp_path / "a.flac", noise(1, 16000), 16000)
    content, whole = path.read_bytes(), describe(path)["power"].values
    for place in range(len(content) - 27000, len(content) - 9000, 900):
        path.write_bytes(content[:place] + content[place + 500 :])
        found = describe(path)
        assert "damagedPlaces" in found.settings
        assert found["power"].values[95:] == pytest.approx(whole[95:])
