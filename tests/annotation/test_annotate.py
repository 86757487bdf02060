import gzip
import os
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import mpeg7audio
from mpeg7audio import Annotation, Creator, InputError, OutputError, Segment, Tag, annotate, read
from tests.recordings import chunk, noise, tone, write_wave

TABLE = """Our catalogue

File name,dc:title,DC.Creator,Composer,dcterms:created,Coverage,Language,Subject,Description,\
Rights,Identifier,Box
a.wav,Mühle & <Bach>,"Doe, A.; Roe, B.",C. Poe,1968-03-09,Lindau,DE,Mills,Told at home,CC0,T-17,4
b.wav,Second,,,1930s,,German,,,,,
gone.wav,Lost,,,,,,,,,,
"""
CAPTIONS = (
    "WEBVTT\n\nNOTE by ear\n\n1\n00:00.250 --> 00:01.000 line:0\n<v Ann>Tea &amp; <i>cake</i>\n"
)


def info(**tags):
    items = (chunk(name.encode(), text + b"\0") for name, text in tags.items())
    return chunk(b"LIST", b"INFO" + b"".join(items))


def record(name, **tags):
    sound = noise(2, 8000) if name == "a" else tone(2, 8000)
    write_wave(Path(f"in/{name}.wav"), sound, 8000, after=info(**tags))


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record("a", INAM=b"Take 1", IART=b"A Band")
    record("b", ICRD=b"2021-05-06")
    mpeg7audio.convert("in", "out", jobs=1)
    Path("table.csv").write_text(TABLE, "utf-8")
    Path("a.vtt").write_text(CAPTIONS)


def test_a_catalogue_reaches_the_standards_elements(cli, assert_official):
    before = read("out/a.wav.xml")
    run = cli("annotate", "out", "--metadata", "table.csv")
    assert (run.status, run.out) == (0, "2 annotated, 0 unchanged, 0 failed\n")
    assert "not understood: Box" in run.err
    assert "table.csv: line 6: gone.wav matches no description" in run.err
    assert_official("out/a.wav.xml")
    after = read("out/a.wav.xml")
    assert replace(after, creation=before.creation) == before
    said = after.creation
    assert (said.title, said.date, said.place) == ("Mühle & <Bach>", "1968-03-09", "Lindau")
    assert (said.language, said.subject, said.abstract, said.rights) == (
        "de",
        "Mills",
        "Told at home",
        "CC0",
    )
    assert said.creators == (
        Creator("A Band", "performer"),
        Creator("Doe, A.", "creator"),
        Creator("Roe, B.", "creator"),
        Creator("C. Poe", "composer"),
    )
    assert [each.text for each in after.identifiers] == ["T-17"]
    assert Tag("earlier", "title", "Take 1") in said.tags
    guessed = read("out/b.wav.xml").creation
    assert guessed.date is None
    assert {Tag("catalogue", "date", "1930s"), Tag("earlier", "date", "2021-05-06")} < {
        *guessed.tags
    }


def test_a_second_run_changes_nothing_and_a_corrected_table_replaces_its_own():
    additions = {"metadata": "table.csv", "segments": "a.vtt"}
    annotate("out/a.wav.xml", **additions)
    first = Path("out/a.wav.xml").read_bytes(), os.stat("out/a.wav.xml").st_ino
    assert annotate("out/a.wav.xml", **additions).unchanged == ["out/a.wav.xml"]
    assert (Path("out/a.wav.xml").read_bytes(), os.stat("out/a.wav.xml").st_ino) == first
    Path("table.csv").write_text('file,title,creator\na.wav,Mill,"Doe, Ann"')
    Path("a.vtt").write_text(CAPTIONS.replace("Tea", "Coffee"))
    annotate("out/a.wav.xml", **additions)
    after = read("out/a.wav.xml")
    assert [each.name for each in after.creation.creators] == ["A Band", "C. Poe", "Doe, Ann"]
    assert (after.creation.title, after.creation.place) == ("Mill", "Lindau")
    assert [each.annotations[0].text for each in after.segments] == ["Ann: Coffee & cake"]
    assert "Bach" not in Path("out/a.wav.xml").read_text("utf-8")


@pytest.mark.parametrize("again", ["", "-d power", "--force", "--update -d power", "--hop 20ms"])
def test_additions_survive_every_later_describe(cli, again):
    annotate("out/a.wav.xml", metadata="table.csv", segments="a.vtt")
    added = read("out/a.wav.xml")
    assert "2 up to date" in cli("describe", "in", "-o", "out").out
    for artist in (b"A Choir", b"A Trio"):
        record("a", INAM=b"Take 1", IART=artist)
        assert cli("describe", "in", "-o", "out", "-j", 1, *again.split()).status == 0
    after = read("out/a.wav.xml")
    assert after.segments == added.segments
    assert replace(after.creation, creators=()) == replace(added.creation, creators=())
    assert after.creation.creators[1:] == added.creation.creators[1:]
    assert after.creation.creators[0].name == ("A Band" if "update" in again else "A Trio")


def test_python_does_not_write_over_additions():
    annotate("out/a.wav.xml", metadata="table.csv")
    with pytest.raises(OutputError, match="annotated"):
        mpeg7audio.describe("in/a.wav").write("out/a.wav.xml")


def test_an_edited_description_stays_protected(cli):
    path = Path("out/a.wav.xml")
    path.write_text(path.read_text().replace("A Band", "The Band"))
    annotate(path, metadata="table.csv")
    assert "edited" in cli("describe", "in", "-o", "out", "-d", "power").err
    assert cli("describe", "in", "-o", "out", "--force").status == 0
    assert read(path).creation.place == "Lindau"


def test_a_gzipped_private_description_stays_so():
    mpeg7audio.convert("in/a.wav", "a.xml.gz")
    os.chmod("a.xml.gz", 0o600)
    annotate("a.xml.gz", metadata="table.csv")
    assert b"Lindau" in gzip.decompress(Path("a.xml.gz").read_bytes())
    assert os.name == "nt" or os.stat("a.xml.gz").st_mode & 0o777 == 0o600


def elements(path):
    root = etree.parse(path, etree.XMLParser(huge_tree=True)).getroot()
    return [(each.tag, dict(each.attrib), (each.text or "").strip()) for each in root.iter()]


def test_other_producers_documents_only_gain(shared):
    Path("row.csv").write_text("file,keywords,identifier\ntheirs.xml,mill,T-17")
    paths = [*shared.glob("third-party/**/*.xml"), *shared.glob("reference/mpeg7audioenc/dog*")]
    done = 0
    for path in paths:
        Path("theirs.xml").write_bytes(path.read_bytes())
        try:
            annotate("theirs.xml", metadata="row.csv")
        except InputError:
            assert Path("theirs.xml").read_bytes() == path.read_bytes()
            continue
        remaining = iter(elements("theirs.xml"))
        assert all(each in remaining for each in elements(path)), path
        assert any(
            "T-17" in [each.text for each in s.identifiers] for s in read("theirs.xml").walk()
        )
        was_valid = mpeg7audio.validate(path).schema_valid
        assert mpeg7audio.validate("theirs.xml").schema_valid == was_valid
        done += 1
    # The others are fragments, drafts in other namespaces, or single tools.
    assert done >= 23


@pytest.mark.parametrize(
    ("name", "folders"),
    [
        *(
            (name, ["x"])
            for name in ("x/a.wav", "./x/a.wav.xml", "X\\A.WAV", "x/a", "D:\\tapes\\x\\a.wav")
        ),
        *((name, []) for name in ("a.wav", "z/a.wav", "x/a.flac")),
    ],
)
def test_a_row_finds_its_own_description_and_no_other(name, folders):
    for folder in ("x", "y"):
        write_wave(Path(f"tapes/{folder}/a.wav"), tone(0.1))
    write_wave(Path("tapes/c.wav"), tone(0.1))
    mpeg7audio.convert("tapes", "mirror", descriptors="none", jobs=1)
    Path("row.csv").write_text(f"file,title\n{name},T\nc.wav,C")
    result = annotate("mirror", metadata="row.csv", jobs=1)
    assert [Path(each).parent.name for each in result.changed[1:]] == folders
    assert len(result.unmatched) == 1 - len(folders)


@pytest.mark.parametrize(
    ("typed", "other", "date"),
    [
        ("9.3.1968", "", "1968-03-09"),
        ("09-Mar-1968", "", "1968-03-09"),
        ("09/03/1968", "25/12/1970", "1968-03-09"),
        ("3/9/1968", "12/25/1970", "1968-03-09"),
        ("09/03/1968", "", None),
        ("24906", "", None),
    ],
)
def test_a_spreadsheets_date_is_never_guessed(typed, other, date):
    Path("row.csv").write_text(f"file;date\na.wav;{typed}\nb.wav;{other}")
    result = annotate("out", metadata="row.csv", jobs=1)
    assert read("out/a.wav.xml").creation.date == date
    assert bool(result.notes) == (date is None)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,title\na.wav,T", "a column `file`"),
        ("file,box\na.wav,1", "no column that is understood"),
        ("file,title\nz.wav,T", "nothing in it matches a description: line 2: z.wav"),
        ("file,title\na.wav,T\na.wav,U", "lines 2 and 3: a.wav has more than one title"),
    ],
)
def test_a_table_that_cannot_be_used_changes_nothing(cli, table, cause):
    before = Path("out/a.wav.xml").read_bytes()
    Path("row.csv").write_text(table)
    run = cli("annotate", "out/a.wav.xml", "--metadata", "row.csv")
    assert (run.status, Path("out/a.wav.xml").read_bytes()) == (1, before)
    assert cause in run.err


QUARTER, END = Fraction(1, 4), Fraction(2)
TIMED = {
    "a.txt": "0,250000\t1,000000\tOne\r\n\\\t100\t200\r\n1.000000\t9.000000\tTwo\r\n",
    "a.srt": "1\n00:00:00,250 --> 00:00:01,000\n{\\an8}One\n"
    "2\n00:00:01,000 --> 00:00:09,000\n<b>Two</b>",
    "a.cue": 'FILE "a.wav" WAVE\nTRACK 01 AUDIO\nTITLE "One"\nINDEX 01 00:00:00\n'
    'TRACK 02 AUDIO\nTITLE "Two"\nINDEX 01 00:01:00\n',
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", TIMED)
def test_timed_text_becomes_segments(name, encoding, assert_official):
    Path("words").mkdir()
    Path("words", name).write_bytes(TIMED[name].encode(encoding))
    assert annotate("out", segments="words", jobs=1).changed == [os.path.join("out", "a.wav.xml")]
    assert_official("out/a.wav.xml")
    found = read("out/a.wav.xml").segments
    texts = [each.creation.title if each.creation else each.annotations[0].text for each in found]
    assert texts == ["One", "Two"]
    assert [(s.start, s.end) for s in found] == [(0 if name == "a.cue" else QUARTER, 1), (1, END)]
    assert (found[0].label == "One") == (name == "a.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5\t6\tLate", "ends at 2.00 s"),
        ("1\t0\tBack", "line 1: the end"),
        ("Dear all", "line 1: .Dear all. is not"),
    ],
)
def test_timed_text_that_does_not_fit_is_refused(text, cause):
    Path("a.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        annotate("out/a.wav.xml", segments="a.txt")


WORDS = st.from_regex(r"[a-zé音<>&;\-]{1,8}( [a-z<>\-]{1,8})?", fullmatch=True)
PLACES = st.lists(
    st.tuples(st.integers(0, 1000), st.integers(1, 1000), WORDS), min_size=1, max_size=4
)


@given(PLACES, st.sampled_from(["markers.txt", "markers.vtt"]))
def test_exported_markers_come_back_through_annotate(places, name):
    parts = [Segment(a / 1000, b / 1000, annotations=[Annotation(text)]) for a, b, text in places]
    mpeg7audio.export(mpeg7audio.Description(duration=2, segments=parts), name)
    annotate("out/b.wav.xml", segments=name)
    back = [each for each in read("out/b.wav.xml").segments if each.criteria.endswith(name)]
    found = [(1000 * s.start, 1000 * s.duration, s.annotations[0].text) for s in back]
    assert sorted(found) == sorted(places)
