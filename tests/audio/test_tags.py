import hashlib
import struct
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from mpeg7audio import describe, read
from mpeg7audio.audio.metadata.creation import creation_of
from mpeg7audio.description.media import Creator, Identifier, Position, Tag
from tests.recordings import chunk, encode, id3, tone, write_wave

TAGS = {
    "title": "Été & <hiver> 音",
    "artist": "An Ensemble",
    "date": "1999-05-04",
    "copyright": "CC BY 4.0",
}


def bext(description, originator, date, time, reference=0, history=b"A=PCM,F=44100\r\n"):
    fields = struct.pack("<256s32s32s10s8sQ", description, originator, b"", date, time, reference)
    return chunk(b"bext", fields.ljust(602, b"\0") + history)


def info(**tags):
    items = (chunk(name.encode(), text + b"\0") for name, text in tags.items())
    return chunk(b"LIST", b"INFO" + b"".join(items))


def stored(description, tmp_path):
    description.write(tmp_path / "out.xml")
    return read(tmp_path / "out.xml")


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.opus", "a.m4a", "a.wav", "a.mka"])
def test_tags_reach_the_standards_own_elements(tmp_path, assert_official, name):
    codec = "flac" if name == "a.mka" else None
    description = describe(encode(tmp_path / name, tone(1, 48000), 48000, tags=TAGS, codec=codec))
    creation = stored(description, tmp_path).creation
    assert_official(tmp_path / "out.xml")
    assert creation == description.creation
    assert (creation.title, creation.date) == (TAGS["title"], TAGS["date"])
    assert creation.creators == (Creator("An Ensemble", "performer"),)
    assert creation.rights == "CC BY 4.0"


@pytest.mark.parametrize("place", ["before", "after"])
def test_bext_is_found_wherever_it_sits(tmp_path, assert_official, place):
    extension = bext(
        "Tape 7, côté B".encode(), b"An Archive", b"2020:03:04", b"10-11-12", 3600 * 44100
    )
    description = describe(write_wave(tmp_path / "a.wav", tone(), **{place: extension}))
    back = stored(description, tmp_path)
    assert_official(tmp_path / "out.xml")
    assert back == description
    assert (back.creation.abstract, back.creation.date) == ("Tape 7, côté B", "2020-03-04T10:11:12")
    assert back.creation.creators == (Creator("An Archive", "producer"),)
    assert etree.parse(tmp_path / "out.xml").findtext(".//{*}MediaTimePoint") == "T01:00:00"
    assert (back.media.time_reference, back["envelope"].times[0]) == (3600, 0)


def test_control_characters_and_stray_bytes_in_tags_stop_nothing(tmp_path):
    info = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"a\x01b\x1b[31m\xff]]>\0"))
    description = describe(write_wave(tmp_path / "a.wav", tone(), before=info))
    assert stored(description, tmp_path).creation.title == "ab[31mÿ]]>"


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.mka"])
def test_chapters_become_segments_within_the_recording(tmp_path, assert_official, name):
    chapters = [(0, 0.75, "One"), (0.75, 9, "Two & <b>")]
    codec = "flac" if name == "a.mka" else None
    back = stored(
        describe(encode(tmp_path / name, tone(2), chapters=chapters, codec=codec)), tmp_path
    )
    assert_official(tmp_path / "out.xml")
    assert [(part.start, part.end, part.creation.title) for part in back.segments] == [
        (0, Fraction(3, 4), "One"),
        (Fraction(3, 4), back.duration, "Two & <b>"),
    ]


def test_format_facts_and_checksum(tmp_path):
    path = encode(tmp_path / "a.wav", [tone(1, 48000)] * 2, 48000, codec="pcm_s24le")
    media = stored(describe(path, checksum=True), tmp_path).media
    assert (media.file_format, media.codec, media.channel_layout) == ("wav", "pcm_s24le", "stereo")
    assert (media.bit_rate, media.file_size) == (48000 * 48, path.stat().st_size)
    assert media.checksum == f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"


@pytest.mark.parametrize(
    ("typed", "date"),
    [
        ("1999", "1999"),
        ("1999-00-00", "1999"),
        ("1999/02/30", "1999-02"),
        ("19990504", "1999-05-04"),
        ("1999-5-4", "1999-05-04"),
        ("1999-05-04T10:11:12Z", "1999-05-04T10:11:12+00:00"),
        ("1999-05-04 10:11:12.5-0330", "1999-05-04T10:11:12-03:30"),
        ("1999-05-04T10:11-4:00", "1999-05-04T10:11-04:00"),
        *((typed, None) for typed in ("1999-2001", "1968/72", "1968-69", "1901/02", "1930s")),
        *((typed, None) for typed in ("1950?", "c. 1950", "2000-10-16 approximately", "19xx")),
        *((typed, None) for typed in ("0000", "04/05/1999", "1999-05-04/1999-05-06", "195")),
    ],
)
def test_a_date_keeps_only_what_is_certain(typed, date):
    creation = creation_of([Tag("INFO", "ICRD", typed)], "a.wav")
    assert creation.date == date
    assert typed in (date, *(tag.text for tag in creation.tags)) or typed in creation.abstract


NAMES = [*TAGS, *"genre language track isrc keywords location license performer a:b".split()]


@given(st.lists(st.tuples(st.sampled_from(NAMES) | st.text(max_size=4), st.text(max_size=12))))
def test_any_tags_give_a_document_that_reads_back(tmp_path, tags):
    creation = creation_of([Tag("ID3", *tag) for tag in tags], "a.wav")
    description = replace(describe(tone(0.05), 44100), creation=creation)
    assert stored(description, tmp_path).creation == description.creation


@pytest.fixture
def tagged(tmp_path, assert_official):
    """tagged(chunks) is the description of a WAV file with these chunks, written and read back."""

    def description_with(*chunks, **options):
        path = write_wave(tmp_path / "a.wav", tone(0.1), after=b"".join(chunks))
        description = describe(path, descriptors="power", **options)
        back = stored(description, tmp_path)
        assert_official(tmp_path / "out.xml")
        assert (back, back.identifiers) == (description, description.identifiers)
        return back

    return description_with


TRANSFER = b"Side A", b"Town Archive", b"2021-05-06", b"14:30:00"


@pytest.mark.parametrize(
    ("chunks", "date"),
    [
        ([bext(*TRANSFER)], "2021-05-06T14:30:00"),
        ([bext(*TRANSFER), info(ICRD=b"1968-03-09")], "1968-03-09"),
        ([bext(*TRANSFER), info(ICRD=b"1930s")], None),
        ([bext(*TRANSFER, history=b"A=ANALOGUE,M=mono,T=Studer A810\r\nA=PCM")], None),
        ([info(ICRD=b"1968"), chunk(b"id3 ", id3(4, TDRC=b"\x001968-03-09"))], "1968-03-09"),
    ],
)
def test_the_date_of_a_transfer_is_not_that_of_the_recording(tagged, chunks, date):
    creation = tagged(*chunks).creation
    assert creation.date == date
    assert (Tag("bext", "OriginationDate", "2021-05-06") in creation.tags) == (b"bext" in chunks[0])


def test_each_tag_has_its_place_or_its_own_name(tagged):
    description = tagged(
        bext(b"Side A", b"Pro Tools", b"", b""),
        info(INAM=b"One", IARL=b"Shelf 7", IENG=b"E", IKEY=b"mill; river", ISRC=b"A donor"),
        info(ISBJ=b"Work", ISFT=b"An editor", IXYZ=b"?"),
        chunk(b"id3 ", id3(TIT2=b"\0Other", TSRC=b"\0GBAYE0000351", WCOP=b"https://example.org/l")),
    )
    creation = description.creation
    assert (creation.title, creation.subject, creation.keywords) == (
        "One",
        "Work",
        ("mill", "river"),
    )
    assert creation.creators == (Creator("E", "engineer"),)
    assert {"Pro Tools", "An editor"} < set(creation.tools)
    assert [(each.type, each.text) for each in description.identifiers] == [
        ("ArchivalLocation", "Shelf 7"),
        ("ISRC", "GBAYE0000351"),
    ]
    assert description.rights[-1] == Identifier("RightsID", "https://example.org/l", "licence")
    assert set(creation.tags) == {
        Tag("INFO", "ISRC", "A donor"),
        Tag("INFO", "IXYZ", "?"),
        Tag("ID3", "title", "Other"),
    }
    assert description.annotations == ()


def test_guano_gives_time_and_place(tagged):
    lines = b"GUANO|Version: 1.0\nTimestamp: 2021-06-01T22:10:00-04:00\nLoc Position: 41.7 -121.5\n"
    creation = tagged(chunk(b"guan", lines + b"Make: A maker\nSpecies Auto ID: MYLU")).creation
    assert (creation.date, creation.position) == (
        "2021-06-01T22:10:00-04:00",
        Position(41.7, -121.5),
    )
    assert creation.tools == ("A maker",)
    assert Tag("GUANO", "Species Auto ID", "MYLU") in creation.tags


ARTISTS = [f"Artist {number}" for number in range(7)]


def ape_tag(name, value):
    item = struct.pack("<II", len(value), 0) + name + b"\0" + value
    return item + b"APETAGEX" + struct.pack("<IIII8x", 2000, len(item) + 32, 1, 0)


@pytest.mark.parametrize("name", ["a.mp3", "a.wv", "a.flac", "a.mka"])
def test_every_artist_is_kept(tmp_path, name):
    # FFmpeg cannot repeat a name, so each gets another of the same length, which is mended after.
    names = {f"ARTIS{number}": artist for number, artist in enumerate(ARTISTS)}
    is_mended = name in ("a.flac", "a.mka")
    options = {"id3v2_version": "0", "write_crc32": "0"}
    codec = "flac" if is_mended else None
    path = encode(
        tmp_path / name, tone(), codec=codec, tags=names if is_mended else {}, options=options
    )
    content, joined = path.read_bytes(), "\0".join(ARTISTS).encode()
    for stand_in in names:
        content = content.replace(stand_in.encode(), b"ARTIST")
    if not is_mended:
        content = (
            id3(4, TPE1=b"\3" + joined) + content
            if name == "a.mp3"
            else content + ape_tag(b"Artist", joined)
        )
    path.write_bytes(content)
    assert describe(path).creation.creators == tuple(Creator(each, "performer") for each in ARTISTS)


@pytest.mark.parametrize(
    ("text", "written", "option"),
    [
        ("Café – Müller", "cp1252", None),
        ("Café – Müller", "utf-8", None),
        ("Война и мир", "cp1251", "CP1251"),
        ("Война и мир", "utf-8", "cp1251"),
        ("祭りの音", "shift_jis", "shift_jis"),
    ],
)
def test_text_in_a_code_page_or_utf8_is_right(tmp_path, tagged, text, written, option):
    raw = text.encode(written)
    unicode = id3(TIT2=b"\0" + raw, TALB=b"\1" + "Été".encode("utf-16"))
    creation = tagged(chunk(b"id3 ", unicode), tag_encoding=option).creation
    assert (creation.title, creation.album, creation.tags) == (text, "Été", ())
    assert tagged(info(INAM=raw), tag_encoding=option).creation.title == text
    assert tagged(bext(raw, b"", b"", b""), tag_encoding=option).creation.abstract == text
    path = encode(tmp_path / "a.mp3", tone(), options={"id3v2_version": "0"})
    path.write_bytes(path.read_bytes() + b"TAG" + raw.ljust(124, b"\0") + b"\xff")
    creation = describe(path, tag_encoding=option).creation
    assert (creation.title, creation.tags) == (text, ())


def test_a_cset_chunk_states_the_code_page(tagged):
    page = chunk(b"CSET", struct.pack("<4H", 1253, 0, 0, 0))
    assert tagged(page, info(INAM="Ωδή".encode("cp1253"))).creation.title == "Ωδή"


def test_xml_in_a_chunk_reads_no_other_file(tmp_path, tagged):
    (tmp_path / "secret").write_text("hidden words")
    entity = f'<!DOCTYPE B [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    creation = tagged(
        chunk(b"iXML", f"{entity}<B><NOTE>&e;</NOTE><SCENE>7</SCENE>".encode())
    ).creation
    assert creation.tags == (Tag("iXML", "SCENE", "7"),)
    assert b"hidden words" not in (tmp_path / "out.xml").read_bytes()


CHUNK_STARTS = [
    *((name, b"") for name in (b"bext", b"cart", b"guan", b"cue ", b"CSET", b"MARK", b"axml")),
    *((b"LIST", start) for start in (b"INFO", b"INFOICRD\4\0\0\0", b"adtlltxt", b"adtllabl")),
    *((b"id3 ", b"ID3" + bytes([version]) + b"\0\0\0\0\0\x30TIT2\0\0\0") for version in (2, 3, 4)),
    (b"iXML", b"<BWFXML><TRACK>"),
]


@given(st.lists(st.tuples(st.sampled_from(CHUNK_STARTS), st.binary(max_size=700)), max_size=5))
def test_no_chunk_stops_a_run(tagged, chunks):
    description = tagged(*(chunk(name, start + rest) for (name, start), rest in chunks))
    assert description.duration == Fraction(1, 10)


def test_tags_past_the_limit_are_left_out_with_a_note(tagged):
    description = tagged(*(info(ICMT=b"%d" % number * 30_000) for number in range(30)))
    assert "tags are kept only up to" in description.notes[0]


@pytest.mark.parametrize(
    ("name", "codec", "terms"),
    [
        ("a.mp3", None, ("4", "4.4")),
        ("a.avi", "pcm_s16le", ("7", "8")),
        ("a.mov", "pcm_s16le", ("16", "8")),
        ("a.wma", None, ("19", "wmav2")),
        ("a.ts", "mp2", ("3.2", "3.2")),
    ],
)
def test_formats_have_the_standards_terms(tmp_path, name, codec, terms):
    stored(describe(encode(tmp_path / name, tone(), codec=codec)), tmp_path)
    tree = etree.parse(tmp_path / "out.xml")
    found = (tree.find(f".//{{*}}{tag}").get("href") for tag in ("FileFormat", "Format"))
    assert tuple(href.rpartition(":")[2] for href in found) == terms
