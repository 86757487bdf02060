import gzip
import json
import shutil
from pathlib import Path

import pytest
from lxml import etree

from mpeg7audio.document.schema import schema_path
from tests.documents import audio, document, power, saved

GOOD, BAD = audio(power()), audio(power(total=4))
UNCHECKED = document('<DescriptionUnit xsi:type="HologramType"/>')


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in {"a.xml": GOOD, "b.XML": BAD, "c.mp7": UNCHECKED, "d.txt": "?"}.items():
        saved(tmp_path / "in", text, name)
    return "in"


@pytest.mark.parametrize(
    ("names", "status"), [("a.xml", 0), ("a.xml c.mp7", 3), ("b.XML c.mp7", 1), ("none.xml", 1)]
)
def test_exit_status(names, status, cli, folder):
    assert cli("validate", *(f"{folder}/{name}" for name in names.split())).status == status


def test_a_folder_ends_with_a_summary_by_rule(cli, folder):
    lines = cli("validate", folder).out.splitlines()
    assert "in/b.XML:3: error [sample-count] totalNumOfSamples is 4, but the data has 3" in lines
    assert [line.split() for line in lines[-3:-1]] == [
        ["not-checked", "warning", "1", "1"],
        ["sample-count", "error", "1", "1"],
    ]
    assert lines[-1] == "3 files: 1 valid, 1 invalid, 1 incomplete; 1 other file not looked at"


def test_json_has_a_line_for_each_input_even_one_that_is_missing(cli, folder):
    reports = list(
        map(json.loads, cli("validate", folder, "no.xml", "--format", "json").out.splitlines())
    )
    assert [(each["file"], each["status"], each["schema_valid"]) for each in reports] == [
        ("in/a.xml", "valid", True),
        ("in/b.XML", "invalid", True),
        ("in/c.mp7", "incomplete", None),
        ("no.xml", "invalid", None),
    ]
    finding = reports[3]["findings"][0]
    assert {"severity", "layer", "rule", "line", "path", "message"} <= finding.keys()
    assert finding["rule"] == "unreadable"


def test_junit_fails_the_invalid_and_skips_the_incomplete(cli, folder):
    suite = etree.fromstring(cli("validate", folder, "--format", "junit").out.encode())[0]
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["skipped"]]


@pytest.mark.parametrize("format", ["text", "junit"])
def test_names_and_values_stay_text(format, cli, tmp_path):
    path = saved(tmp_path, audio(power("1 &lt;b>\u009b31m 3")), "\x1b[2J<&>.xml")
    out = cli("validate", path, "--format", format).out
    text = out if format == "text" else etree.fromstring(out.encode()).findtext(".//failure")
    assert "\\x1b[2J<&>.xml:3" in text
    assert "<b>\\x9b31m" in text


def test_a_folder_without_descriptions_and_a_missing_schema_are_errors(cli, tmp_path, folder):
    (tmp_path / "empty").mkdir()
    assert cli("validate", "empty")[::2] == (1, "error: empty: no descriptions were found\n")
    assert cli("validate", folder, "--schema", "none.xsd").status == 2


def test_repair_lists_its_changes_and_what_remains(cli, tmp_path, folder):
    assert cli("repair", "in/b.XML", "-o", "out.xml")[:2] == (
        0,
        'in/b.XML:3: [sample-count] set totalNumOfSamples="3"\nout.xml: 1 change; valid\n',
    )
    run = cli("repair", saved(tmp_path, audio(power("1 -2 3", 4))), "-o", "-")
    assert run.status == 1
    assert etree.fromstring(run.out.encode()).findtext(".//{*}Raw") == "1 -2 3"
    assert "[value-range]" in run.err


def test_repair_mirrors_a_folder_and_a_bad_file_fails_alone(cli, tmp_path, folder):
    (tmp_path / "in/deep").mkdir()
    saved(tmp_path / "in/deep", gzip.compress(BAD.encode()), "e.xml.gz")
    saved(tmp_path / "in", "<Mpeg7", "torn.xml")
    for _ in range(2):
        run = cli("repair", folder, "-o", "in/out")
        assert run.status == 1
        assert run.err.startswith("error: in/torn.xml")
        assert run.out.endswith(
            "4 copied (2 with changes), 1 failed; 3 valid, 0 invalid, 1 incomplete\n"
        )
    assert cli("validate", "in/out/b.XML", "in/out/deep/e.xml.gz").status == 0


def test_repair_of_a_folder_keeps_an_edited_copy_and_every_input(cli, tmp_path, folder):
    cli("repair", folder, "-o", "out")
    copy = saved(tmp_path / "out", "finished by hand", "b.XML")
    assert "--force replaces it" in cli("repair", folder, "-o", "out").err
    assert copy.read_text() == "finished by hand"
    assert cli("repair", folder, "-o", "out", "--force").status == 0
    assert cli("validate", copy).status == 0
    assert "also an input" in cli("repair", folder, "-o", folder, "--force").err


def test_a_folder_with_one_document_still_counts_the_other_files(cli, tmp_path):
    for name in ("a.xml", "b.xml.bak", "c.wav"):
        saved(tmp_path, GOOD, name)
    assert cli("validate", ".").out.endswith("0 incomplete; 2 other files not looked at\n")


def test_a_schema_is_given_for_each_namespace_and_its_name_may_have_a_comma(cli, tmp_path):
    shutil.copytree(Path(schema_path(2001)).parent, tmp_path / "a,b")
    files = [saved(tmp_path, audio(power(), year), f"{year}.xml") for year in (2001, 2004)]
    flags = ["--schema", "a,b/mpeg7-2001.xsd", "--schema", "a,b/mpeg7-2004.xsd"]
    assert cli("validate", *files, *flags).status == 0
    assert cli("validate", *files, *flags[:2]).status == 1
    twice = cli("validate", *files, *flags, "--schema", "a,b/audio-2001.xsd")
    assert twice.status == 2
    assert "one for each namespace" in twice.err
