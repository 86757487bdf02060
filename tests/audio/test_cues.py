import os
import struct
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpeg7audio
from tests.recordings import chunk, encode, tone, wave_bytes, write_wave

RATE = 8000
SHEET = """REM DATE 1971
CATALOG 0123456789012
PERFORMER "Die Gruppe"
TITLE "Größte Erfolge"
FILE "C:\\rips\\image.wav" WAVE
  TRACK 01 AUDIO
    TITLE "Eins"
    ISRC DEA000000001
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Zwölf"
    PERFORMER "Ein Gast"
    INDEX 00 00:01:00
    INDEX 01 00:02:15
"""
TRACKS = [(0, Fraction(11, 5), "Eins"), (Fraction(11, 5), 5, "Zwölf")]


def describe(path, **options):
    return mpeg7audio.describe(path, descriptors="power", **options)


def spans(description):
    return [(s.start, s.end, s.creation and s.creation.title) for s in description.segments]


def cue_chunks(cues, order=1):
    """Each cue is a start and a length in seconds, a label and a note."""
    points, items = [], []
    for number, (start, length, label, note) in enumerate(cues, 1):
        points.append(struct.pack("<II4s8xI", number, 0, b"data", start * RATE))
        key = struct.pack("<I", number)
        items += [chunk(b"labl", key + label + b"\0"), chunk(b"note", key + note + b"\0")]
        items += [chunk(b"ltxt", key + struct.pack("<I4s8x", length * RATE, b"rgn "))] * bool(
            length
        )
    table = chunk(b"cue ", struct.pack("<I", len(cues)) + b"".join(points))
    return b"".join([table, chunk(b"LIST", b"adtl" + b"".join(items[::order]))][::order])


@pytest.mark.parametrize("order", [1, -1])
def test_regions_have_their_own_ends_and_points_have_none(tmp_path, order):
    cues = [
        (3, 1, b"Talk", b"Two voices"),
        (1, 1, b"Song", b""),
        (2, 0, b"", b""),
        (9, 0, b"Late", b""),
    ]
    description = describe(
        write_wave(tmp_path / "a.wav", tone(5, RATE), RATE, after=cue_chunks(cues, order))
    )
    assert spans(description) == [(1, 2, "Song"), (2, 2, None), (3, 4, "Talk")]
    assert description.segments[2].creation.abstract == "Two voices"
    assert description.notes == ("the cue at 9.00 s lies past the end of the sound: Late",)


def test_the_cues_of_a_joined_file_count_from_its_own_start(tmp_path):
    files = (
        wave_bytes(tone(2, RATE), RATE, after=cue_chunks([(1, 1, x, b"")])) for x in (b"A", b"B")
    )
    (tmp_path / "a.wav").write_bytes(b"".join(files))
    assert spans(describe(tmp_path / "a.wav")) == [(1, 2, "A"), (3, 4, "B")]


def test_aiff_markers(tmp_path):
    content = encode(tmp_path / "a.aiff", tone(3, RATE), RATE).read_bytes()
    markers = (
        b"\0\2"
        + struct.pack(">HI4p", 1, RATE, b"One")
        + struct.pack(">HIB5s", 2, 2 * RATE, 4, b"Next")
    )
    body = content[8:] + b"MARK" + struct.pack(">I", len(markers)) + markers
    (tmp_path / "a.aiff").write_bytes(b"FORM" + struct.pack(">I", len(body)) + body)
    assert spans(describe(tmp_path / "a.aiff")) == [(1, 1, "One"), (2, 2, "Next")]


@pytest.fixture
def image(tmp_path):
    return encode(tmp_path / "image.flac", tone(5, RATE), RATE)


@pytest.mark.parametrize("name", ["image.cue", "image.flac.cue", "image.CUE"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_cue_sheet_beside_an_image(tmp_path, image, name, encoding, assert_official):
    (tmp_path / name).write_bytes(SHEET.replace("\n", "\r\n").encode(encoding))
    description = describe(image)
    assert spans(description) == TRACKS
    assert (description.creation.title, description.creation.date) == ("Größte Erfolge", "1971")
    assert description.identifiers[0].text == "0123456789012"
    assert description.segments[0].identifiers[0].text == "DEA000000001"
    assert description.segments[1].creation.creators[0].name == "Ein Gast"
    description.write(tmp_path / "a.xml")
    assert_official(tmp_path / "a.xml")
    assert mpeg7audio.read(tmp_path / "a.xml") == description


def test_a_cue_sheet_in_a_tag(tmp_path):
    path = encode(tmp_path / "a.flac", tone(5, RATE), RATE, tags={"CUESHEET": SHEET})
    assert spans(describe(path)) == TRACKS


def test_the_cue_sheet_block_of_flac(image):
    def track(first, number, isrc, *indexes):
        points = b"".join(struct.pack(">QB3x", place, index) for index, place in indexes)
        return struct.pack(">QB12s14xB", first, number, isrc, len(indexes)) + points

    block = b"0123456789012".ljust(395, b"\0") + b"\3" + track(0, 1, b"DEA000000001", (1, 0))
    block += track(RATE, 2, b"", (0, 0), (1, RATE)) + track(5 * RATE, 255, b"")
    content = image.read_bytes()
    image.write_bytes(content[:42] + b"\5" + len(block).to_bytes(3, "big") + block + content[42:])
    description = describe(image)
    assert spans(description) == [(0, 2, "Track 1"), (2, 5, "Track 2")]
    assert description.segments[0].identifiers[0].text == "DEA000000001"


def test_of_a_sheet_for_several_files_only_this_ones_tracks_count(tmp_path, image):
    (tmp_path / "image.cue").write_text(SHEET.replace("  TRACK 02", 'FILE "b.wav" WAVE\nTRACK 02'))
    assert spans(describe(image)) == [(0, 5, "Eins")]


def test_a_changed_cue_sheet_makes_a_description_stale(cli, tmp_path, image):
    cli("describe", image)
    (tmp_path / "image.cue").write_text(SHEET)
    assert "up to date" not in cli("describe", image).out
    assert "up to date" in cli("describe", image).out
    assert spans(mpeg7audio.read("image.flac.xml")) == TRACKS
    assert cli("describe", image, "-o", "image.cue", "--force").status == 1


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_a_sheet_that_leads_elsewhere_is_not_opened(tmp_path, image):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/a.cue").write_text(SHEET)
    (tmp_path / "image.cue").symlink_to(tmp_path / "private/a.cue")
    os.mkfifo(tmp_path / "image.flac.cue")
    assert describe(image).segments == ()


LINES = [*SHEET.splitlines(), "TRACK", "INDEX 01 99999:99:99", 'TITLE "', "FILE", "REM"]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=20))
def test_no_cue_sheet_stops_a_run(tmp_path, image, lines):
    (tmp_path / "image.cue").write_text("\n".join(lines), "utf-8")
    describe(image).write(tmp_path / "a.xml")
    assert mpeg7audio.read(tmp_path / "a.xml").duration == 5
