import csv
import json

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio.audio.decoder import open_file
from tests.recordings import encode, noise, tone, write_wave

RATE, SECONDS = 44100, 6
TIMES = np.arange(RATE * SECONDS) / RATE
LATER = TIMES >= 3


def music():
    """Two related channels of noise that falls towards the top, with a beat."""
    spectra = np.fft.rfft([noise(SECONDS, RATE, seed) for seed in range(3)])
    frequencies = np.fft.rfftfreq(len(TIMES), 1 / RATE)
    shared, *own = np.fft.irfft(spectra / np.sqrt(1 + frequencies / 200) * (frequencies > 20))
    return (shared + 0.5 * np.array(own)) * (2 + np.sin(2 * np.pi * TIMES))


LEFT, RIGHT = SOUND = music()
HISS = noise(SECONDS, RATE, 9) / 1000


def inspected(tmp_path, channels, **options):
    return mpeg7audio.qc(write_wave(tmp_path / "a.wav", channels), **options)


@pytest.mark.parametrize(
    ("channels", "flags", "place"),
    [
        (SOUND, (), None),
        (LEFT, (), None),
        (0 * SOUND, ("silent",), None),
        ([HISS, -HISS], ("silent",), None),
        ([0 * LEFT, RIGHT], ("dead-channel",), (0, 6, 1)),
        ([LEFT, np.where(LATER, HISS, RIGHT)], ("dead-channel",), (3, 6, 2)),
        ([LEFT, -RIGHT], ("out-of-phase",), (0, 6, 2)),
        ([LEFT, np.where(LATER, -RIGHT, RIGHT)], ("out-of-phase",), (3, 6, 2)),
        ([LEFT, LEFT / 2], ("dual-mono",), None),
        (np.clip(8 * SOUND, -1, 1), ("clipped",), None),
        (np.clip(8 * SOUND, -1, 1) / 3, ("clipped",), None),
        (np.clip(noise(SECONDS, RATE), -0.3, 0.31), ("clipped",), None),
        (np.round(100 * noise(SECONDS, RATE)) / 101, (), None),
        ([LEFT, RIGHT * (np.abs(TIMES - 4.01) > 0.01)], ("drop-out",), (4, 4.02, 2)),
        (SOUND / 10, ("too-quiet",), None),
        (SOUND + np.array([[0], [0.02]]), ("dc-offset",), (None, None, 2)),
        (np.round(128 * SOUND) * 256 / 32767, ("padded-bits",), None),
    ],
)
def test_each_fault_raises_its_own_flag_at_its_place(tmp_path, channels, flags, place):
    row = inspected(tmp_path, channels)
    assert row.flags == flags
    if place:
        (finding,) = row.findings
        assert (finding.start, finding.end, finding.channel) == pytest.approx(place, abs=0.11)


def test_a_wide_pair_has_the_polarity_of_its_bass(tmp_path):
    spectra = np.fft.rfft([noise(10, RATE, seed) for seed in range(3)])
    frequencies = np.fft.rfftfreq(10 * RATE, 1 / RATE)
    shared, *own = spectra / np.sqrt(1 + frequencies / 2000)
    # The middle is opposed, as spaced microphones can make it, and the bass is in step.
    middle = 1.5 * shared * (frequencies > 300) * (frequencies < 3000)
    bass = 3 * shared * (frequencies > 20) * (frequencies < 80)
    left, right = np.fft.irfft([own[0] + bass + middle, own[1] + bass - middle])
    wide = inspected(tmp_path, [left, right])
    assert wide.correlation < -0.2
    assert wide.flags == ()
    assert inspected(tmp_path, [left, -right]).flags == ("out-of-phase",)
    assert inspected(tmp_path, np.fft.irfft(own)).flags == ()


@pytest.mark.parametrize(("low", "high"), [(8000, 44100), (22050, 44100), (44100, 96000)])
def test_upsampling_shows_the_earlier_rate(tmp_path, low, high):
    with open_file(
        str(write_wave(tmp_path / "low.wav", SOUND[:, : 3 * low], low)), 1, high
    ) as stream:
        path = write_wave(tmp_path / "a.wav", np.hstack(list(stream.blocks)), high)
    (finding,) = mpeg7audio.qc(path).findings
    assert (finding.flag, finding.detail.split()[-2]) == ("upsampled", str(low))


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "MP3"), ("a.m4a", "AAC")])
def test_a_lossy_source_shows_in_a_lossless_copy_that_was_cut(tmp_path, name, codec):
    coded = encode(tmp_path / name, SOUND, codec_options={"b": "192000"})
    with open_file(str(coded), 1, None) as stream:
        decoded = np.hstack(list(stream.blocks))
    (finding,) = inspected(tmp_path, decoded[:, 12345:]).findings
    assert (finding.flag, codec in finding.detail) == ("lossy-source", True)
    assert mpeg7audio.qc(coded).flags == ("lossy-source",)


def test_every_track_counts_and_the_levels_are_those_of_the_first_with_sound(tmp_path):
    row = mpeg7audio.qc(
        encode(tmp_path / "a.mka", 0 * LEFT, codec="flac", second_track=SOUND + 0.02)
    )
    assert {(each.flag, each.track) for each in row.findings} == {
        ("dead-channel", 1),
        ("dc-offset", 2),
    }
    assert row.loudness == pytest.approx(mpeg7audio.qc(SOUND, RATE).loudness, abs=0.05)


@pytest.mark.parametrize("samples", [1, 500, 5000])
def test_the_shortest_recordings_get_a_row(tmp_path, samples):
    row = inspected(tmp_path, SOUND[:, :samples])
    assert (row.loudness, row.channels) == (None, 2)


@pytest.fixture
def transfers(tmp_path):
    write_wave(tmp_path / "in/clean.wav", SOUND[:, :RATE])
    write_wave(tmp_path / "in/=silent.wav", 0 * SOUND[:, :RATE])
    cut = write_wave(tmp_path / "in/cut.wav", SOUND[:, :RATE])
    cut.write_bytes(cut.read_bytes()[:-40000])
    (tmp_path / "in/lost.wav").write_bytes(b"RIFF")


def test_every_file_gets_one_row_in_every_format(cli, transfers, monkeypatch):
    monkeypatch.chdir("in")
    run = cli("qc", "=silent.wav", "clean.wav", "cut.wav", "lost.wav", "--format", "json")
    rows = [json.loads(line) for line in run.out.splitlines()]
    assert [row["flags"] for row in rows] == [["silent"], [], ["damaged"], ["damaged"]]
    assert [row["true_peak"] is None for row in rows] == [True, False, False, True]
    assert "header is damaged" in rows[3]["error"]
    assert len(cli("qc", ".").out.splitlines()) == 5
    assert cli("qc", "=silent.wav", "clean.wav", "-o", "report.csv").out == ""
    with open("report.csv", newline="") as file:
        table = list(csv.DictReader(file))
    assert [(row["file"], row["flags"]) for row in table] == [
        ("'=silent.wav", "silent"),
        ("clean.wav", ""),
    ]
    assert float(table[1]["loudness"]) == rows[1]["loudness"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("in/clean.wav", 0),
        ("in/cut.wav", 1),
        ("in/cut.wav --fail-on silent,clipped", 0),
        ("in/lost.wav --fail-on none", 1),
        ("in/clean.wav --threshold too-quiet=-10", 1),
        ("in/clean.wav --threshold loud=3", 2),
        ("in/clean.wav -o report.pdf", 2),
    ],
)
def test_the_exit_status_can_drive_a_pipeline(cli, transfers, arguments, status):
    assert cli("qc", *arguments.split()).status == status


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a"])
def test_a_lossy_source_shows_in_a_recording_that_is_joined_from_pieces(tmp_path, name):
    coded = encode(tmp_path / name, SOUND, codec_options={"b": "256000", "cutoff": "22050"})
    with open_file(str(coded), 1, None) as stream:
        decoded = np.hstack(list(stream.blocks))
    # Each piece has its frames at another offset.
    pieces = [decoded[:, 3000 + 101 * number : -3000] for number in range(8)]
    (finding,) = (each for each in inspected(tmp_path, np.hstack(pieces)).findings)
    assert (finding.flag, "encoder show" in finding.detail) == ("lossy-source", True)


@pytest.mark.parametrize("frequency", [100, 440, 997, 1000, 4410, 11025])
def test_a_tone_that_meets_its_own_peak_again_and_again_is_not_clipped(tmp_path, frequency):
    assert inspected(tmp_path, 0.5 * np.sin(2 * np.pi * frequency * TIMES)).clips == 0


def test_sound_that_is_clipped_without_a_break_is_clipped():
    assert "clipped" in mpeg7audio.qc(tone(amplitude=2).clip(-1, 1), 44100).flags
