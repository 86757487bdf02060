"""Files as people save them, very large files, and files meant to do harm."""

import gzip
import os
import resource
import socket
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio import InputError, read, validate
from mpeg7audio.document import parsing
from mpeg7audio.document.numbers import scan_numbers
from tests.documents import audio, envelope, note, power, saved

CLEAN = audio(note("Géri") + envelope(total=6))
PREFIXED = (
    CLEAN.replace("<", "<m:")
    .replace("<m:/", "</m:")
    .replace("xmlns=", "xmlns:m=")
    .replace('xsi:type="', 'i:type="m:')
    .replace("xmlns:xsi", "xmlns:i")
)


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>{CLEAN}'.encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        declared("UTF-16"),
        declared("UTF-16BE"),
        declared("ISO-8859-1"),
        declared("windows-1252"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        PREFIXED,
        CLEAN.replace("2 3 4", "2<!-- 9 --> 3 <?p 9?>4"),
        CLEAN.replace("2 3 4", "<![CDATA[2 3]]>\t&#52;"),
        CLEAN.replace("1 2 3", " +1. 0<!---->2 .3E1"),
        '<!DOCTYPE Mpeg7 [<!ENTITY name "Géri"><!ENTITY row "4 5 6">]>'
        + CLEAN.replace("Géri", "&name;").replace("4 5 6", "&row;"),
    ],
    ids=range(12),
)
def test_another_spelling_gives_the_same_findings_and_values(content, tmp_path):
    clean = validate(saved(tmp_path, CLEAN))
    assert len(clean.findings) == 1
    path = saved(tmp_path, content)
    assert validate(path) == clean
    assert read(path)["envelope"].values.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert read(path).annotations[0].text == "Géri"


def test_a_text_node_of_100_megabytes_is_read(tmp_path):
    count = 4_000_000
    values = read(saved(tmp_path, audio(power("0.12500000000000000000000\n" * count, count))))
    assert (tmp_path / "in.xml").stat().st_size > 100_000_000
    assert values["power"].values.sum(dtype=float) == count / 8


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("a.xml.gz", gzip.compress(CLEAN.encode())[:-30], "truncated"),
        ("a.xml.gz", CLEAN, "not-well-formed"),
        ("a.xml", b"", "not-well-formed"),
        ("a.xml", b"RIFF\0\0\0\0WAVE", "not-well-formed"),
        ("a.xml", CLEAN.encode("latin-1"), "not-well-formed"),
        ("a.xml", CLEAN + "<more/>", "not-well-formed"),
        ("a.xml", CLEAN.replace("xmlns:mpeg7", "xmlns:other"), "not-well-formed"),
        ("a.xml", CLEAN[:-5], "truncated"),
        ("a.xml", CLEAN[:40], "truncated"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_a_finding_and_cannot_be_read(name, content, rule, tmp_path):
    path = saved(tmp_path, content, name)
    assert [(each.layer, each.rule) for each in validate(path).findings] == [("xml", rule)]
    with pytest.raises(InputError, match=name):
        read(path)


@pytest.mark.parametrize(
    ("label", "actual", "says"),
    [
        ("utf-16", "utf-8", 'declares the encoding "utf-16", but its bytes are in another'),
        ("UTF-32", "latin-1", '"UTF-32", but its bytes are in another'),
        ("IBM037", "utf-8", '"IBM037", but its bytes are in another'),
        ("UTF-8", "latin-1", "do not fit the encoding UTF-8, which it declares"),
        ("US-ASCII", "utf-8", 'do not fit the encoding "US-ASCII"; they look like UTF-8'),
        ("ANSI-1", "utf-8", '"ANSI-1", which is not known'),
        ("zlib", "utf-8", '"zlib", which is not known'),
        ("UTF-8", "utf-16", "its first bytes are UTF-16"),
        ("ISO-8859-1", "utf-8-sig", "its first bytes are UTF-8"),
        ("windows-1252", "utf-8", "look like UTF-8"),
    ],
)
def test_a_wrong_label_gets_a_message_about_the_encoding(label, actual, says, tmp_path):
    text = f'<?xml version="1.0" encoding="{label}"?>{audio(note("Géri"))}'
    (finding,) = validate(saved(tmp_path, text.encode(actual))).findings
    assert says in finding.message


@pytest.mark.parametrize("encoding", ["Shift_JIS", "UTF-32", "UTF-16LE", "GB18030"])
def test_letters_and_lines_survive_the_ends_of_blocks(encoding, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "BLOCK", 4001)
    words = "音楽\n" * 70_000
    text = f'<?xml version="1.0" encoding="{encoding}"?>{audio(note(words) + "<Oddity/>")}'
    path = saved(tmp_path, text.encode(encoding))
    assert [(each.rule, each.line) for each in validate(path).findings] == [
        ("unknown-element", 70_003)
    ]
    assert read(path).annotations[0].text == words


@given(st.lists(st.sampled_from(["1", "-0.25", "3e5", "nan", "x", "1"]), max_size=300), st.data())
def test_a_list_has_the_same_summary_however_it_is_cut(tmp_path, monkeypatch, items, data):
    monkeypatch.setattr(parsing, "BLOCK", data.draw(st.integers(5, 200)))
    listed = data.draw(st.sampled_from([" ", "\r\n", "  \t"])).join(items)
    form = data.draw(st.sampled_from(["{}", "<![CDATA[{}]]>", "<!-- ><![CDATA[ -->{}"]))
    text = audio(power(form.format(listed))).replace("Raw", "Mean")
    (numbers,) = parsing.load(saved(tmp_path, text), "summaries").lists.values()
    whole = scan_numbers(listed)
    assert replace(numbers, values=None) == replace(whole, values=None)
    np.testing.assert_array_equal(numbers.values, whole.values)


def test_the_deepest_nesting_allowed_is_checked_and_read(tmp_path):
    pair = ("<TemporalDecomposition><AudioSegment>", "</AudioSegment></TemporalDecomposition>")
    path = saved(tmp_path, audio(pair[0] * 125 + "<Oddity/>" + pair[1] * 125))
    assert [each.rule for each in validate(path).findings] == ["unknown-element"]
    assert len(list(read(path).walk())) == 126


def test_attributes_that_a_dtd_supplies_are_written_back(tmp_path):
    doctype = '<!DOCTYPE Mpeg7 [<!ATTLIST FreeTextAnnotation xml:lang CDATA "fi">]>'
    read(saved(tmp_path, doctype + audio(note("Hei")))).write(tmp_path / "again.xml")
    assert '<FreeTextAnnotation xml:lang="fi">Hei<' in (tmp_path / "again.xml").read_text()


def harmful(other_file, address):
    """Documents, and the rules that each must break."""
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="{other_file}"/>'
    hint = f'<Mpeg7 xsi:schemaLocation="urn:mpeg:mpeg7:schema:2001 {address}"'
    good = audio(note("&e12;"))
    return {
        "laughs": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]>{good}', ["limit"]),
        "square": (
            f'<!DOCTYPE a [<!ENTITY e "{"a" * 50_000}">]>{audio(note("&e;" * 50_000))}',
            ["limit"],
        ),
        "file": (f'<!DOCTYPE a [<!ENTITY e12 SYSTEM "{other_file}">]>{good}', ["entity"]),
        "url": (f'<!DOCTYPE a [<!ENTITY e12 SYSTEM "{address}">]>{good}', ["entity"]),
        "parameter": (f'<!DOCTYPE a [<!ENTITY % p SYSTEM "{other_file}">%p;]>{good}', ["entity"]),
        "dtd": (f'<!DOCTYPE a SYSTEM "{other_file}">{audio("")}', []),
        "defaults": (
            f'<!DOCTYPE a [<!ATTLIST b c CDATA "{"d" * 50_000}">]>{audio("<b/>" * 50_000)}',
            ["limit"],
        ),
        "include": (audio(include), ["unknown-element"]),
        "hint": (audio("").replace("<Mpeg7", hint), []),
        "nesting": ("<a>" * 1_000_000, ["limit"]),
        "dim": (audio(envelope(dim="99999999999 99999999999")), ["matrix-size"]),
        "axes": (audio(envelope(dim="9999999 " * 20_000)), ["matrix-size"]),
        "size": (audio(envelope(size=10**25, total=10**25)), ["vector-size", "sample-count"]),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs a named pipe and a memory cap")
def test_harmful_documents_touch_nothing_and_fit_under_a_cap(process, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    # Whoever opens this pipe waits for ever.
    os.mkfifo(tmp_path / "pipe")
    with socket.create_server(("127.0.0.1", 0)) as server:
        cases = harmful(tmp_path / "pipe", f"http://127.0.0.1:{server.getsockname()[1]}/a")
        paths = {name: saved(tmp_path, text, f"{name}.xml") for name, (text, _) in cases.items()}
        run = process("validate", ".", "--jobs", 1, preexec_fn=cap, timeout=60)
        assert "13 files: 2 valid, 11 invalid" in run.out
        assert "unreadable" not in run.out
        for name, (_, rules) in cases.items():
            assert [each.rule for each in validate(paths[name]).findings] == rules, name
        assert read(paths["dim"])["envelope"].values.shape == (2, 3)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
