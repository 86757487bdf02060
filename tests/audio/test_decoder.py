import os
import socket

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import InputError, describe
from mpeg7audio.audio.decoder import open_file
from tests.recordings import chunk, encode, noise, tone, wave_bytes, write_wave

# The tone of 1100 Hz lies in the band from 1000 to 1189 Hz, and its power is 0.5^2 / 2.
TONE_COLUMN, TONE_POWER = 17, 0.125


def assert_holds_tone(description, seconds=1.0):
    assert float(description.duration) == pytest.approx(seconds, abs=0.07)
    middle = np.median(description["envelope"].values, axis=0)
    assert middle.argmax() == TONE_COLUMN
    assert middle.sum() == pytest.approx(TONE_POWER, rel=0.15)


def faults(description):
    return [note for note in description.notes if "signature" not in note.lower()]


@pytest.mark.parametrize(
    ("name", "settings", "bit_depth"),
    [
        ("u8.wav", {"codec": "pcm_u8"}, 8),
        ("s16.wav", {}, 16),
        ("s24.wav", {"codec": "pcm_s24le"}, 24),
        ("s32.wav", {"codec": "pcm_s32le"}, 32),
        ("f32.wav", {"codec": "pcm_f32le"}, 32),
        ("f64.wav", {"codec": "pcm_f64le"}, 64),
        ("law.wav", {"codec": "pcm_mulaw"}, 8),
        ("bwf.wav", {"options": {"write_bext": "1"}}, 16),
        ("rf64.wav", {"options": {"rf64": "always"}}, 16),
        ("a.w64", {}, 16),
        ("a.aiff", {"codec": "pcm_s24be"}, 24),
        ("a.caf", {}, 16),
        ("a.au", {}, 16),
        ("a.flac", {}, 16),
        ("a.mp3", {}, None),
        ("a.ogg", {"codec": "vorbis"}, None),
        ("a.opus", {"rate": 48000}, None),
        ("a.m4a", {"codec": "aac"}, None),
        ("alac.m4a", {"codec": "alac"}, 24),
        ("a.aac", {}, None),
        ("a.wma", {}, None),
        ("a.mp4", {"video": True}, None),
        ("a.mkv", {"video": True, "codec": "flac"}, 16),
        ("UPPER.WAV", {"form": "wav"}, 16),
        ("wrong suffix.mp3", {"form": "flac"}, 16),
    ],
)
def test_every_format_gives_the_same_tone(tmp_path, name, settings, bit_depth):
    sound = tone(1, settings.get("rate", 44100))
    description = describe(encode(tmp_path / name, [sound, sound], **settings))
    assert_holds_tone(description)
    assert faults(description) == []
    media = description.media
    assert (media.channels, media.has_video) == (2, "video" in settings)
    assert media.bit_depth == bit_depth or "alac" in name


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (11025, 3), (96000, 9), (192000, 70)])
def test_any_rate_and_channel_count(tmp_path, rate, channels):
    description = describe(write_wave(tmp_path / "a.wav", [tone(0.3, rate)] * channels, rate))
    assert_holds_tone(description, 0.3)
    assert (description.media.sample_rate, description.media.channels) == (rate, channels)


def test_eight_planar_channels(tmp_path):
    assert_holds_tone(describe(encode(tmp_path / "a.wv", [tone()] * 8, codec="wavpack")))


@pytest.mark.parametrize("resample", [None, 16000])
def test_aac_in_seven_point_one_decodes_and_resamples(tmp_path, resample):
    # The low-frequency channel cannot hold the tone, so the front left one is described.
    path = encode(tmp_path / "a.m4a", [tone()] * 8, codec="aac", codec_options={"b": "512000"})
    description = describe(path, channels=[1], resample=resample)
    assert description.media.channel_layout == "7.1"
    assert_holds_tone(description)


def test_vbr_mp3_without_a_xing_header_is_decoded_whole(tmp_path):
    # A loud start makes a length guessed from the first frames far too short.
    sound = np.concatenate([noise(1), tone(9, amplitude=0.01)])
    vbr = {"flags": "+qscale", "global_quality": "236"}
    for name, samples in {"loud.mp3": sound, "quiet.mp3": sound[::-1]}.items():
        path = encode(tmp_path / name, samples, options={"write_xing": "0"}, codec_options=vbr)
        description = describe(path)
        assert float(description.duration) == pytest.approx(10, abs=0.07)
        assert description.notes == ()


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 20000])
def test_a_wrong_wav_data_size_loses_no_audio(tmp_path, size):
    assert describe(write_wave(tmp_path / "a.wav", tone(), size=size)).duration == 1


def test_a_wav_size_that_overflowed_loses_no_audio(tmp_path):
    path = write_wave(tmp_path / "a.wav", np.zeros((8, 10)), floats=True)
    # The file is sparse, so its 4 GB take no space.
    os.truncate(path, path.stat().st_size + 2**32)
    with open_file(str(path), None, None) as stream:
        assert sum(block.shape[1] for block in stream.blocks) == 10 + 2**32 // 32


@pytest.mark.parametrize(
    "after", [chunk(b"junk", b"\x7f" * 9000), b"\0" * 4000, b"TAG" + b"x" * 125]
)
def test_what_follows_the_audio_is_not_taken_for_audio(tmp_path, after):
    description = describe(write_wave(tmp_path / "a.wav", tone(), after=after))
    assert (description.duration, faults(description)) == (1, [])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.wav", {}),
        ("rf64.wav", {"options": {"rf64": "always"}}),
        ("a.w64", {}),
        ("a.aiff", {}),
        ("a.au", {}),
        ("a.caf", {}),
        ("a.flac", {}),
        ("a.mp3", {}),
        ("bare.mp3", {"options": {"write_xing": "0"}}),
        ("a.opus", {"rate": 48000}),
        ("a.mka", {"codec": "flac"}),
        ("a.wma", {}),
    ],
)
def test_a_cut_off_file_is_described_as_far_as_it_decodes(cli, tmp_path, name, settings):
    path = encode(tmp_path / name, noise(6, settings.get("rate", 44100)), **settings)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10 + 7])
    run = cli("describe", name)
    description = mpeg7audio.read(f"{name}.xml")
    assert run.status == 0
    assert "cut off" in run.err
    assert "cut off" in description.notes[0]
    assert 2.5 < description.duration < 4


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.opus"])
def test_damage_in_the_middle_is_filled_and_noted(tmp_path, name):
    content = bytearray(encode(tmp_path / name, noise(6, 48000), 48000).read_bytes())
    content[len(content) // 2 : len(content) // 2 + 900] = np.random.default_rng(0).bytes(900)
    (tmp_path / name).write_bytes(content)
    description = describe(tmp_path / name)
    assert float(description.duration) == pytest.approx(6, abs=0.03)
    assert "damaged" in description.notes[0]


def test_a_rate_that_changes_mid_stream_keeps_pitch_and_time(tmp_path):
    bare = {"write_xing": "0", "id3v2_version": "0"}
    first = encode(tmp_path / "1.mp3", [tone()] * 2, options=bare).read_bytes()
    second = encode(tmp_path / "2.mp3", tone(2, 32000), 32000, options=bare).read_bytes()
    (tmp_path / "both.mp3").write_bytes(first + second)
    description = describe(tmp_path / "both.mp3")
    assert_holds_tone(description, 3.07)
    assert "changes to 32000 Hz" in description.notes[0]


def test_chained_ogg_streams_may_change_their_rate_and_codec(tmp_path):
    links = [
        encode(tmp_path / "1.ogg", [tone(1, 32000)] * 2, 32000, codec="vorbis"),
        encode(tmp_path / "2.ogg", [tone(2, 44100)] * 2, 44100, codec="vorbis"),
        encode(tmp_path / "3.opus", tone(3, 48000), 48000),
    ]
    (tmp_path / "all.ogg").write_bytes(b"".join(link.read_bytes() for link in links))
    description = describe(tmp_path / "all.ogg")
    assert_holds_tone(description, 6)
    assert [note.split(" Hz")[0] for note in description.notes] == [
        "the stream changes to 44100",
        "the codec changes from vorbis to opus at 3.00 s",
        "the stream changes to 48000",
    ]


def test_chained_ogg_streams_are_all_decoded(tmp_path):
    links = [encode(tmp_path / f"{n}.opus", tone(1, 48000), 48000).read_bytes() for n in (1, 2)]
    (tmp_path / "both.opus").write_bytes(b"".join(links))
    assert_holds_tone(describe(tmp_path / "both.opus"), 2)


def test_a_chosen_track_is_described(tmp_path):
    path = encode(tmp_path / "a.mkv", noise(), codec="flac", second_track=tone())
    assert_holds_tone(describe(path, track=2))
    with pytest.raises(InputError, match="no audio track 3, only 2"):
        describe(path, track=3)


def test_resampling_keeps_the_sound(tmp_path):
    from_file = describe(write_wave(tmp_path / "a.wav", tone()), resample=22050)
    from_array = describe([tone(), tone()], 44100, resample=22050)
    for description in (from_file, from_array):
        assert_holds_tone(description)
        assert description["envelope"].band_edges[-1] < 11025


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.wav", b"", "empty"),
        ("text.wav", b"Dear archivist,\n" * 50, "not in a known"),
        ("header.wav", wave_bytes(np.zeros(0)), "no samples"),
        ("stump.wav", wave_bytes(tone())[:20], "cut off"),
        ("nan.wav", wave_bytes(np.r_[tone(), np.nan], floats=True), "NaN"),
        ("inf.wav", wave_bytes(np.r_[-np.inf, tone()], floats=True), "infinite"),
        ("list.mp3", b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.wav\n", "playlist"),
        ("join.wav", b"ffconcat version 1.0\nfile real.wav\n", "playlist"),
        ("picture.wav", b"P5\n16 16\n255\n" + bytes(256), "no audio"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_with_its_cause_and_leaves_nothing(cli, tmp_path, name, content, cause):
    write_wave(tmp_path / "real.wav", tone())
    (tmp_path / name).write_bytes(content)
    run = cli("describe", name)
    assert run.status == 1
    assert run.err.startswith(f"error: {name}: ")
    assert cause in run.err
    assert sorted(os.listdir(tmp_path)) == sorted([name, "real.wav"])


def test_no_media_file_reaches_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        # The tag in front hides the playlist from our own check, but not from FFmpeg.
        hidden = b"ID3\x04\0\0\0\0\0\x01\0#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"
        (tmp_path / "a.m3u8").write_bytes(hidden + address.encode() + b"\n#EXT-X-ENDLIST\n")
        for source in (tmp_path / "a.m3u8", address):
            with pytest.raises(InputError):
                describe(source)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("dtype", ["int16", "int32", "uint8", "float32", "float64"])
def test_arrays_of_any_sample_type_and_either_orientation(dtype):
    kind, bits = np.dtype(dtype).kind, 8 * np.dtype(dtype).itemsize
    samples = (tone() + (kind == "u")) * (1 if kind == "f" else 2 ** (bits - 1))
    stereo = np.array([samples, samples]).astype(dtype)
    assert_holds_tone(describe(stereo, sample_rate=44100))
    assert describe(stereo.T, sample_rate=44100) == describe(stereo, sample_rate=44100)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (tone(), None, "needs sample_rate"),
        (np.zeros(0), 8000, "shape"),
        (np.zeros((2, 2, 2)), 8000, "shape"),
        ([1, 2, 3], 8000, "full scale"),
        ([0.0, np.nan], 8000, "NaN"),
        (tone(), 44, "outside"),
    ],
)
def test_bad_arrays_are_refused(samples, rate, cause):
    with pytest.raises(mpeg7audio.Mpeg7AudioError, match=cause):
        describe(samples, rate)
