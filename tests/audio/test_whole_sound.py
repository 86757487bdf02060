"""All the sound of a file: its sections, links, tracks and channels."""

import re
import struct

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import InputError
from mpeg7audio.audio.containers.crc import crc
from tests.recordings import chunk, encode, id3, noise, tone, wave_bytes, write_wave

RATE = 44100
LOUD, SOFT = tone(2), tone(3, amplitude=0.1)


def describe(path, **options):
    return mpeg7audio.describe(path, **{"descriptors": "power", **options})


def described(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return mpeg7audio.describe(tmp_path / name, descriptors="power", strict=True)


def assert_loud_then_soft(description, tolerance=0.0):
    assert float(description.duration) == pytest.approx(5, abs=tolerance)
    power = description["power"].values
    assert power[20:180] == pytest.approx(0.125, rel=0.15)
    assert power[220:480] == pytest.approx(0.005, rel=0.15)


def section(samples, rate=RATE):
    return wave_bytes(samples, rate)[12:]


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


INFO = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"A title\0"))
FORMAT_BYTES = 24
WAVES = {
    "two sections": riff(section(LOUD), section(SOFT)),
    "one format for both": riff(section(LOUD), INFO, section(SOFT)[FORMAT_BYTES:]),
    "another rate": riff(section(LOUD), section(tone(3, 48000, amplitude=0.1), 48000)),
    "an empty section first": riff(section(np.zeros(0)), section(LOUD), section(SOFT)),
    "joined": wave_bytes(LOUD) + wave_bytes(SOFT),
    "joined with tags": wave_bytes(LOUD, after=INFO) + id3(TIT2=b"\0B") + wave_bytes(SOFT),
    "joined with padding": wave_bytes(LOUD) + bytes(5000) + wave_bytes(SOFT),
    "joined from pipes": wave_bytes(LOUD, size=0xFFFFFFFF) + wave_bytes(SOFT, size=0xFFFFFFFF),
    "joined unfinished": wave_bytes(LOUD, size=0) + wave_bytes(SOFT, size=2000),
    "a tag in front": id3(TIT2=b"\0A") + bytes(100) + wave_bytes(np.r_[LOUD, SOFT]),
    "format last": riff(section(np.r_[LOUD, SOFT])[FORMAT_BYTES:], section(LOUD)[:FORMAT_BYTES]),
    "a wild size before": wave_bytes(np.r_[LOUD, SOFT], before=b"LIST\xff\xff\xff\x7fINFO"),
    "a wild size after": wave_bytes(np.r_[LOUD, SOFT], after=b"LIST\xff\xff\xff\x7f" + 5000 * b"x"),
    "no pad byte": wave_bytes(np.r_[LOUD, SOFT], before=b"JUNK\3\0\0\0abc"),
}


@pytest.mark.parametrize("name", WAVES)
def test_every_section_of_a_wav_is_described(tmp_path, name):
    assert_loud_then_soft(described(tmp_path, "a.wav", WAVES[name]), tolerance=1e-4)


def test_an_aiff_tag_with_a_wild_size_hides_no_sound(tmp_path):
    content = encode(tmp_path / "a.aiff", np.r_[LOUD, SOFT], tags={"title": "A"}).read_bytes()
    assert b"NAME\0" in content
    assert_loud_then_soft(described(tmp_path, "a.aiff", content.replace(b"NAME\0", b"NAME\x70")))


def test_a_section_that_cannot_be_decoded_is_an_error(tmp_path):
    unknown = bytearray(section(SOFT))
    unknown[8:10] = b"\x77\x77"
    with pytest.raises(InputError, match=r"part from 2\.00 s on cannot be described"):
        described(tmp_path, "a.wav", riff(section(LOUD), unknown))


@pytest.mark.parametrize("extensible", [True, False])
@pytest.mark.parametrize(("valid", "width"), [(16, 32), (20, 24), (24, 32), (16, 24), (12, 16)])
def test_fewer_valid_bits_than_the_container(tmp_path, valid, width, extensible):
    words = np.round(LOUD * 2 ** (valid - 1)).astype("<i4") << 32 - valid
    size = width // 8
    form = struct.pack("<HHIIHH", 1, 1, RATE, RATE * size, size, valid)
    if extensible:
        form = struct.pack("<HHIIHHHHI", 0xFFFE, 1, RATE, RATE * size, size, width, 22, valid, 4)
        form += bytes.fromhex("0100000000001000800000aa00389b71")
    samples = words.view("u1").reshape(-1, 4)[:, 4 - size :].tobytes()
    description = described(tmp_path, "a.wav", riff(chunk(b"fmt ", form), chunk(b"data", samples)))
    assert (description.duration, description.media.bit_depth) == (2, valid)
    assert description["power"].values == pytest.approx(0.125, rel=0.01)


@pytest.mark.parametrize(
    ("name", "codec", "tolerance"),
    [
        ("a.aiff", None, 0),
        ("a.w64", None, 0),
        ("a.caf", None, 0),
        ("a.au", None, 0),
        ("a.oga", "flac", 0),
        ("a.flac", None, 0),
        ("a.wv", None, 0),
        ("a.tta", None, 0),
        ("a.avi", "pcm_s16le", 0),
        ("a.mka", "flac", 0),
        ("a.mp3", None, 0.06),
        ("a.aac", None, 0.1),
        ("a.m4a", "alac", 0),
        ("a.wma", None, 0.1),
    ],
)
def test_whole_files_that_are_joined_are_whole(tmp_path, name, codec, tolerance):
    parts = [
        encode(tmp_path / name, sound, codec=codec, tags={"title": "A"}).read_bytes()
        for sound in (LOUD, SOFT)
    ]
    assert_loud_then_soft(described(tmp_path, name, b"".join(parts)), tolerance)


def test_a_picture_between_joined_mp3_files_is_not_taken_for_sound(tmp_path):
    bare = {"id3v2_version": "0"}
    first, second = (encode(tmp_path / "a.mp3", x, options=bare).read_bytes() for x in (LOUD, SOFT))
    picture = id3(APIC=b"\0image/jpeg\0\3\0" + np.random.default_rng(0).bytes(200_000))
    content = picture + first + b"TAG" + bytes(125) + picture + second + b"TAG" + bytes(125)
    assert_loud_then_soft(described(tmp_path, "a.mp3", content), 0.06)


def test_the_titles_of_a_chained_ogg_are_chapters(tmp_path):
    links = [
        encode(tmp_path / "a.oga", sound, codec="flac", tags={"title": title}).read_bytes()
        for sound, title in ((LOUD, "One"), (SOFT, "Two"))
    ]
    chapters = described(tmp_path, "a.oga", b"".join(links)).segments
    assert [(s.start, s.end, s.creation.title) for s in chapters] == [(0, 2, "One"), (2, 5, "Two")]


@pytest.fixture
def two_tracks(tmp_path):
    """The first is silent, and shorter than the second."""
    return encode(tmp_path / "a.mkv", np.zeros(RATE), codec="flac", second_track=[LOUD, LOUD])


def test_every_track_is_described(tmp_path, two_tracks, assert_official):
    description = describe(two_tracks, descriptors="default,power,silence")
    description.write(tmp_path / "a.xml")
    assert_official(tmp_path / "a.xml")
    assert b"<MediaSourceDecomposition" in (tmp_path / "a.xml").read_bytes()
    back = mpeg7audio.read(tmp_path / "a.xml")
    assert back == description
    (second,) = (each for each in back.segments if each.criteria == "tracks")
    assert (back.media.channels, second.media.channels, back.duration) == (1, 2, 2)
    assert not back["power"].values.any()
    assert second["power"] == describe(two_tracks, track=2)["power"]
    assert not describe(two_tracks, track=2).segments
    assert mpeg7audio.validate(tmp_path / "a.xml").findings == ()


def test_a_verb_that_needs_one_signal_takes_the_first_with_sound(tmp_path, samples):
    model = mpeg7audio.train(samples / "classes")
    rain = noise(2)
    path = encode(tmp_path / "a.mkv", np.zeros(RATE), codec="flac", second_track=rain)
    mpeg7audio.describe(path).write(tmp_path / "a.xml")
    alone = model.classify(mpeg7audio.describe(path, track=2)).scores
    assert model.classify(path).scores == model.classify(tmp_path / "a.xml").scores == alone
    for source in (path, tmp_path / "a.xml"):
        mpeg7audio.segment(model, source, output=tmp_path / "timeline.xml")
        timeline = mpeg7audio.read(tmp_path / "timeline.xml")
        assert [(each.end, each.silence) for each in timeline.segments] == [(2, None)]


def test_a_change_in_a_later_track_is_another_sound(cli, tmp_path, two_tracks):
    assert cli("describe", "a.mkv").status == 0
    encode(two_tracks, np.zeros(RATE), codec="flac", second_track=[LOUD, LOUD], tags={"a": "b"})
    assert cli("describe", "a.mkv").status == 0
    encode(two_tracks, np.zeros(RATE), codec="flac", second_track=[LOUD, -LOUD])
    assert "another sound" in cli("describe", "a.mkv").err


def test_a_track_that_cannot_be_decoded_is_an_error(two_tracks):
    before, _, after = two_tracks.read_bytes().rpartition(b"A_FLAC")
    two_tracks.write_bytes(before + b"A_WHAT" + after)
    with pytest.raises(InputError, match=r"track 2: .* cannot decode; --track"):
        describe(two_tracks)
    assert describe(two_tracks, track=1).duration == 1


@pytest.mark.parametrize("flipped", [(0, 30), (21.03, 30), (5.9, 6.4), (11.11, 12.34)])
def test_channels_that_cancel_are_never_silence(flipped):
    left = noise(30)
    right = left.copy()
    right[round(flipped[0] * RATE) : round(flipped[1] * RATE)] *= -1
    alone = mpeg7audio.describe(left, RATE, descriptors="power")["power"]
    for descriptors in ("power,silence", "default,power,silence"):
        description = mpeg7audio.describe([left, right], RATE, descriptors=descriptors)
        assert description["power"] == alone
        assert not description["silence"]
        assert "opposite phase" in description.notes[0]


@pytest.mark.parametrize("channels", [65, 130])
def test_any_number_of_channels_is_resampled(tmp_path, channels):
    sound = np.outer(np.arange(1, channels + 1) / channels, tone(0.3))
    path = write_wave(tmp_path / "a.wav", sound)
    for source, rate in ((path, None), (sound, RATE)):
        last = mpeg7audio.describe(
            source, rate, descriptors="power", resample=8000, channels=channels
        )
        assert np.median(last["power"].values) == pytest.approx(0.125, rel=0.01)


def test_every_file_that_was_tried_and_skipped_is_named(cli, tmp_path):
    write_wave(tmp_path / "in/a.wav", tone(0.1))
    write_wave(tmp_path / "in/old.wav.bak", tone(0.1))
    for number in range(5):
        (tmp_path / f"in/{number}.jpg").write_bytes(b"a picture")
        (tmp_path / f"in/master.00{number}").write_bytes(bytes(4096) + wave_bytes(noise(1))[4096:])
    run = cli("describe", "in", "-o", "out")
    assert "2 described" in run.out
    assert all(f"master.00{number}: is not in a known" in run.err for number in range(5))


def test_vorbis_headers_that_are_repeated_before_the_sound_are_passed_over(tmp_path):
    path = encode(tmp_path / "a.ogg", [noise(1, 44100)] * 2, codec="vorbis")
    whole, content = describe(path), path.read_bytes()
    first, second, third, *_ = (found.start() for found in re.finditer(b"OggS", content))
    pages = content[first:second], content[second:third]
    lengths = b"".join(page[27 : 27 + page[26]] for page in pages)
    rest = bytes([len(lengths)]) + lengths + b"".join(page[27 + page[26] :] for page in pages)
    start = pages[1][:22]
    again = start + crc(start + bytes(4) + rest) + rest
    path.write_bytes(content[:third] + again + content[third:])
    found = describe(path, descriptors="power")
    assert (found.notes, found.duration) == ((), whole.duration)
    assert found["power"].values == pytest.approx(whole["power"].values)
