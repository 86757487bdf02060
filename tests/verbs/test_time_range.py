"""`describe` of a time range, and of a file object."""

import io
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpeg7audio
from mpeg7audio import InputError, UsageError
from mpeg7audio.audio.decoder import open_file
from mpeg7audio.description.time_range import as_time_range
from tests.recordings import chunk, encode, noise, tone, wave_bytes, write_wave

RATE = 11025
FRAMEWISE = "envelope,signature,power,waveform,centroid,spread,flatness,mfcc,loudness"
TITLE = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"A title\0"))


def sound(seconds, rate=RATE, seed=0):
    swell = 1.1 + np.sin(np.arange(int(seconds * rate)) / rate * 1.7)
    return noise(seconds, rate, seed) * swell / 2 + tone(seconds, rate, 440, 0.1)


def assert_is_slice(part, whole, start, end):
    assert (part.start, part.end) == (start, min(end, whole.end))
    for key, series in whole.descriptors.items():
        if series.hop:
            times = series.times + 1e-9
            inside = (times >= float(start)) & (times < float(end))
            assert (key in part.descriptors) == inside.any()
            for name, values in series.fields.items() if inside.any() else ():
                np.testing.assert_allclose(part[key].times, series.times[inside])
                scale = np.abs(values).max()
                np.testing.assert_allclose(
                    part[key].fields[name], values[inside], rtol=1e-4, atol=1e-6 * scale
                )


def findings(path, **options):
    return [each.rule for each in mpeg7audio.validate(path, **options).findings]


@pytest.fixture(scope="module")
def long_sound():
    samples = np.array([sound(70), sound(70, seed=1)], np.float32)
    # The channels cancel here, so the mixer's blocks matter.
    samples[1, 55 * RATE : 58 * RATE] = -samples[0, 55 * RATE : 58 * RATE]
    hops = ("10ms", "35ms")
    options = {"descriptors": FRAMEWISE}
    return samples, {hop: mpeg7audio.describe(samples, RATE, hop=hop, **options) for hop in hops}


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 69_900), st.integers(1, 9_000), st.sampled_from(["10ms", "35ms"]))
def test_a_range_is_the_slice_of_the_whole(long_sound, first, length, hop):
    samples, wholes = long_sound
    bounds = Fraction(69_900 - first, 1000), Fraction(69_900 - first + length, 1000)
    part = mpeg7audio.describe(samples, RATE, descriptors=FRAMEWISE, hop=hop, time_range=bounds)
    assert_is_slice(part, wholes[hop], *bounds)


@pytest.mark.parametrize(
    ("name", "codec", "seeks"),
    [
        ("a.wav", "pcm_s16le", True),
        ("a.wav", "pcm_s24le", True),
        ("a.aiff", "pcm_s16be", True),
        ("a.caf", "pcm_s16le", True),
        ("a.flac", "flac", True),
        ("a.mp3", "mp3", True),
        ("a.opus", "libopus", True),
        ("a.oga", "flac", True),
        ("a.m4a", "alac", True),
        ("a.m4a", "aac", False),
        ("a.mka", "flac", False),
    ],
)
def test_each_format_gives_the_slice_and_seeks_where_that_is_exact(tmp_path, name, codec, seeks):
    form = {"a.m4a": "mp4", "a.mka": "matroska"}.get(name)
    path = encode(tmp_path / name, sound(14, 16000), 16000, codec=codec, form=form)
    with open_file(str(path), None, None, from_second=6) as stream:
        assert stream.start == (6 if seeks else 0)
    for resample in (None, 11025):
        options = {"descriptors": "envelope,waveform", "resample": resample}
        part = mpeg7audio.describe(path, time_range="11.5,20", **options)
        assert_is_slice(part, mpeg7audio.describe(path, **options), 11.5, 20)
        assert not part.notes


def test_vorbis_is_entered_at_the_right_sample(tmp_path):
    # Bursts make the encoder change between long and short blocks.
    samples = sound(14, 44100) * (np.arange(14 * 44100) % 20000 < 3000)
    path = encode(tmp_path / "a.ogg", [samples, samples], codec="vorbis")
    with open_file(str(path), None, None, from_second=5) as stream:
        assert stream.start == 5
    part = mpeg7audio.describe(path, descriptors="waveform", time_range=(11, 13))
    assert_is_slice(part, mpeg7audio.describe(path, descriptors="waveform"), 11, 13)


@pytest.mark.parametrize("suffix", ["mp3", "flac", "opus"])
@pytest.mark.parametrize("fault", ["joined", "damaged"])
def test_a_fault_before_the_range_does_not_move_the_clock(tmp_path, suffix, fault):
    first, second = (
        encode(tmp_path / f"{seed}.{suffix}", sound(seconds, 16000, seed), 16000).read_bytes()
        for seed, seconds in enumerate((13, 30))
    )
    path = tmp_path / f"a.{suffix}"
    damaged = first[:9000] + bytes(2000) + first[11000:]
    path.write_bytes(first + second if fault == "joined" else damaged)
    part = mpeg7audio.describe(path, descriptors="power", time_range=(11, 15))
    assert_is_slice(part, mpeg7audio.describe(path, descriptors="power"), 11, 15)


def test_what_sums_up_a_sound_is_of_the_range_alone():
    samples = sound(12).astype(np.float32)
    samples[5 * RATE - 20] = 1
    options = {"descriptors": "loudness,quality,timbre"}
    part = mpeg7audio.describe(samples, RATE, time_range=(5, 9), **options)
    alone = mpeg7audio.describe(samples[5 * RATE : 9 * RATE], RATE, **options)
    for name in ("loudness", "true_peak", "dc_offset", "temporal_centroid"):
        assert part[name] == alone[name]


def test_the_basis_is_learned_from_the_range():
    samples = np.concatenate([tone(6, 8000), noise(2, 8000), tone(3, 8000)])
    part = mpeg7audio.describe(samples, 8000, time_range=(6, 7.98))
    alone = mpeg7audio.describe(samples[48000:64000], 8000)
    np.testing.assert_allclose(part["projection"].values, alone["projection"].values, atol=1e-3)


def test_silences_faults_and_chapters_are_clipped_on_the_recordings_clock(tmp_path):
    samples = sound(20, 16000)
    samples[9 * 16000 : 11 * 16000] = 0
    samples[13 * 16000 : 13 * 16000 + 800] = 0
    chapters = [(0, 4, "One"), (4, 12, "Two"), (12, 20, "Three")]
    path = encode(
        tmp_path / "a.mka", samples, 16000, codec="flac", form="matroska", chapters=chapters
    )
    part = mpeg7audio.describe(path, descriptors="all", time_range=(10, 15.5))
    assert [(each.start, each.end) for each in part.segments] == [(10, 12), (12, 15.5), (10, 11)]
    assert 13 in [event.start for event in part.events]
    part.write(tmp_path / "a.xml")
    assert mpeg7audio.read(tmp_path / "a.xml") == part
    assert findings(tmp_path / "a.xml", media=tmp_path) == []


@pytest.mark.parametrize(
    ("given_range", "stated"),
    [
        ("90,120", "90,120"),
        ("1:30, 1:00:00.25", "90,3600.25"),
        ("0s,2min", "0,120"),
        ("500ms,", "0.5,"),
        ((None, 0.1), "0,0.1"),
    ],
)
def test_a_range_may_be_spelt_in_several_ways(given_range, stated):
    assert str(as_time_range(given_range, "time-range")) == stated


@pytest.mark.parametrize("given_range", ["5", "2,1", "1,1", "-1,2", "a,b", (1, 2, 3), (0, np.nan)])
def test_an_impossible_range_is_refused(given_range):
    with pytest.raises(UsageError, match="time-range must"):
        mpeg7audio.describe(np.zeros(9000), 8000, time_range=given_range)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3"])
def test_a_range_after_the_end_names_the_length(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", sound(6, 16000), 16000)
    with pytest.raises(InputError, match=r"ends at 6\.00 s, before the time range 100,"):
        mpeg7audio.describe(path, time_range=(100, None))


@pytest.fixture
def described(tmp_path):
    """Describes a.wav into a.wav.xml. It has a time code of ten o'clock."""
    reference = (36000 * RATE).to_bytes(8, "little")
    bext = chunk(b"bext", bytes(338) + reference + bytes(256))

    def describe(samples=None, after=b"", **options):
        if samples is not None:
            write_wave(tmp_path / "a.wav", samples, RATE, before=bext, after=after)
        (record,) = mpeg7audio.convert(tmp_path / "a.wav", f"{tmp_path}/", **options)
        return record

    assert describe(sound(12), time_range="5.005,9").outcome == "described"
    return describe


def test_it_is_current_only_for_the_same_range(described, tmp_path):
    stored = mpeg7audio.read(tmp_path / "a.wav.xml")
    assert (stored.start, stored.settings["timeRange"]) == (Fraction("5.005"), "5.005,9")
    assert (stored["envelope"].times[0], stored.media.time_reference) == (5.01, 36000)
    ranges = ["5.005,9", "4,9", None, None, "4,9"]
    outcomes = [described(time_range=each).outcome for each in ranges]
    assert outcomes == ["current", "described", "described", "current", "described"]


def test_it_is_redone_for_new_tags_but_not_for_another_sound(described):
    assert described(sound(12), TITLE, time_range="5.005,9").outcome == "described"
    assert "another sound" in described(sound(12, seed=1), time_range="5.005,9").cause


def test_an_update_keeps_the_range(described, tmp_path):
    assert described(update=True, descriptors="power").outcome == "described"
    stored = mpeg7audio.read(tmp_path / "a.wav.xml")
    assert stored["power"].times[[0, -1]] == pytest.approx([5.01, 8.99])
    assert findings(tmp_path / "a.wav.xml", media=tmp_path) == []
    assert "--time-range" in described(update=True, descriptors="spread", time_range="1,2").cause


def test_validation_compares_the_range_with_the_recording(described, tmp_path):
    assert findings(tmp_path / "a.wav.xml", media=tmp_path) == []
    content = bytearray((tmp_path / "a.wav").read_bytes())
    content[-10 * RATE : -8 * RATE] = bytes(2 * RATE)
    (tmp_path / "a.wav").write_bytes(content)
    report = mpeg7audio.validate(tmp_path / "a.wav.xml", media=tmp_path)
    assert any("envelope" in each.message and "0:07.0" in each.message for each in report.findings)


def test_timed_text_keeps_the_recordings_clock_and_is_never_lost(described, tmp_path):
    (tmp_path / "labels.txt").write_text("1\t2\tbefore\n6\t10\tduring\n")
    mpeg7audio.annotate(tmp_path / "a.wav.xml", segments=tmp_path / "labels.txt")
    (label,) = mpeg7audio.read(tmp_path / "a.wav.xml").segments
    assert (label.start, label.end, label.label) == (6, 9, "during")
    assert "outside the time range" in described(time_range="1,2").cause


def test_a_range_does_not_stand_for_its_recording_in_a_folder(described, tmp_path):
    mpeg7audio.export(tmp_path, tmp_path / "files.jsonl", vectors=True)
    row = json.loads((tmp_path / "files.jsonl").read_text())
    assert (row["start"], row["duration"]) == (0, 12)


def test_a_range_may_start_after_the_first_day(tmp_path):
    samples = np.broadcast_to(np.float32(0.5), 90_020_000)
    part = mpeg7audio.describe(samples, 1000, descriptors="power", time_range="25:00:00.005,")
    part.write(tmp_path / "a.xml")
    assert mpeg7audio.read(tmp_path / "a.xml")["power"].times[0] == 90_000.01


def test_a_track_that_ends_before_the_range_gets_a_note(tmp_path):
    coding = {"codec": "flac", "form": "matroska", "second_track": sound(2)}
    path = encode(tmp_path / "a.mka", sound(4), RATE, **coding)
    (track,) = mpeg7audio.describe(path, descriptors="power", time_range=(1, 3)).segments
    assert (track.start, track.end) == (1, 2)
    (note,) = mpeg7audio.describe(path, descriptors="power", time_range=(3, 4)).notes
    assert note == "track 2 ends at 2.00 s, before the time range 3,4"


def test_the_command_takes_a_range(cli, tmp_path):
    write_wave(tmp_path / "a.wav", sound(3), RATE)
    cli("describe", "a.wav", "--time-range", "1s,2s", "-o", "a.xml")
    assert mpeg7audio.read(tmp_path / "a.xml")["envelope"].values.shape[0] == 100


class Trickle(io.RawIOBase):
    """Gives a few bytes at a time, as a socket does."""

    def __init__(self, content, *, can_seek):
        self.content, self.can_seek = io.BytesIO(content), can_seek

    def read(self, count=-1):
        return self.content.read(min(count, 1000))

    def seekable(self):
        return self.can_seek

    def seek(self, *place):
        assert self.can_seek
        return self.content.seek(*place)


@pytest.mark.parametrize("can_seek", [True, False])
@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.mp4"])
def test_a_file_object_gives_what_its_file_does(tmp_path, name, can_seek):
    path = encode(tmp_path / name, sound(2, 16000), 16000, tags={"title": "A title"})
    options = {"descriptors": "envelope,harmonicity", "checksum": True, "time_range": (1, 2)}
    file = Trickle(b"skipped" + path.read_bytes(), can_seek=can_seek)
    file.read(7)
    found, expected = mpeg7audio.describe(file, **options), mpeg7audio.describe(path, **options)
    assert (found.descriptors, found.creation) == (expected.descriptors, expected.creation)
    assert (found.media.checksum, found.media.uri) == (expected.media.checksum, None)
    assert not file.closed


def test_a_list_of_file_objects_gives_results():
    files = [io.BytesIO(wave_bytes(tone(seconds))) for seconds in (1, 2)]
    assert [each.duration for each in mpeg7audio.describe(files, descriptors="none")] == [1, 2]


def test_qc_takes_a_file_object():
    assert mpeg7audio.qc(io.BytesIO(wave_bytes(noise() + 0.1))).flags == ("dc-offset",)


def test_a_file_object_that_cannot_be_used_says_why(tmp_path):
    with pytest.raises(UsageError, match="open for text"):
        mpeg7audio.describe(io.StringIO("RIFF"))
    with pytest.raises(InputError, match="file object: the file is empty"):
        mpeg7audio.describe(io.BytesIO())
    with write_wave(tmp_path / "a.wav", tone()).open("rb") as file:
        assert mpeg7audio.describe(file).media.uri == "a.wav"
    with pytest.raises(InputError, match=r"a\.wav: cannot be read: .*closed"):
        mpeg7audio.describe(file)
