import csv
import gzip

import pytest
from lxml import etree

from mpeg7audio import InputError, OutputError, read, repair, validate
from mpeg7audio.document.names import NAMESPACES
from tests.documents import XSI, audio, descriptor, envelope, media_time, note, power, saved

MEASURED = [
    f"{{*}}{tag}" for tag in "Raw Min Max Mean Variance Weight Vector Scalar scalar".split()
]


def measured(path):
    texts = (element.text for element in etree.parse(path).iter(*MEASURED))
    return [text.replace("-1.#IND00", "NaN").split() for text in texts]


def comments(path):
    return sorted(comment.text for comment in etree.parse(path).xpath("//comment()"))


def test_files_marked_repairable_pass_the_official_schema(shared, assert_official, tmp_path):
    with open(shared / "third-party/verdicts.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = [row["file"] for row in rows if row["mechanical_repair"].startswith("valid after")]
    paths = [shared / "third-party/files" / name for name in names]
    paths += shared.glob("reference/mpeg7audioenc/*.all.xml")
    assert len(paths) == 13 + 8
    once, twice = tmp_path / "once.xml", tmp_path / "twice.xml"
    for path in paths:
        result = repair(path, once)
        assert result.changes
        assert result.report == validate(once)
        assert_official(once)
        assert measured(once) == measured(path)
        assert comments(once) == comments(path)
        assert read(once).descriptors == read(path).descriptors
        assert repair(once, twice).changes == ()
        assert twice.read_bytes() == once.read_bytes()


def test_only_the_fault_changes(tmp_path):
    def text(*content):
        body = audio("\n  ".join(content))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- top -->\n<?keep this?>\n{body}'

    spoken, values = note("<![CDATA[a < b]]> é"), "1.0 <!-- loud --> 2.00\n3e0"
    before = text(media_time(), "<!-- on the note -->", spoken, power(values, total=7))
    after = text("<!-- on the note -->", spoken, media_time(), power(values))
    result = repair(saved(tmp_path, before), tmp_path / "out.xml")
    assert (tmp_path / "out.xml").read_text() == after.replace(" >", ">")
    assert [(change.line, change.message) for change in result.changes] == [
        (8, "moved TextAnnotation before MediaTime"),
        (9, 'set totalNumOfSamples="3"'),
    ]


def test_a_document_with_nothing_to_correct_is_copied_byte_for_byte(tmp_path):
    content = audio(envelope("1 2 3 4 5")).replace("\n", "\r\n").encode("utf-16")
    result = repair(saved(tmp_path, gzip.compress(content), "in.xml.gz"), tmp_path / "out.xml")
    assert (result.changes, result.report.status) == ((), "invalid")
    assert (tmp_path / "out.xml").read_bytes() == content


def test_a_foreign_nan_is_respelt_and_is_still_reported(tmp_path):
    attack = descriptor("LogAttackTime", "<Scalar> -1.#IND00 </Scalar>")
    path = saved(tmp_path, audio(power("1 <!-- --> inf\n-nan") + attack))
    result = repair(path, tmp_path / "out.xml")
    assert "<Raw>1 <!-- --> INF\nNaN</Raw>" in (tmp_path / "out.xml").read_text()
    assert "<Scalar>NaN</Scalar>" in (tmp_path / "out.xml").read_text()
    assert [each.rule for each in result.report.findings] == ["non-finite"] * 2


def test_a_bare_descriptor_gets_a_namespace_and_a_root(tmp_path):
    result = repair(saved(tmp_path, power().replace(" ", f" {XSI} ", 1)), tmp_path / "out.xml")
    assert [change.rule for change in result.changes] == ["missing-namespace", "root-element"]
    assert result.report.findings == ()
    assert read(tmp_path / "out.xml")["power"].values.tolist() == [1, 2, 3]


def test_sorting_keeps_a_type_whose_prefix_is_declared_on_the_moved_element(tmp_path):
    own = f'xmlns:own="{NAMESPACES[2001]}" xsi:type="own:'
    text = audio(power().replace('xsi:type="', own) + note())
    assert repair(saved(tmp_path, text), tmp_path / "out.xml").report.findings == ()


@pytest.mark.parametrize("text", ["<Mpeg7>", "<html/>"])
def test_what_is_not_mpeg7_is_refused_and_nothing_is_written(text, tmp_path):
    with pytest.raises(InputError, match=r"in\.xml"):
        repair(saved(tmp_path, text), tmp_path / "out.xml")
    assert not (tmp_path / "out.xml").exists()


def test_the_input_is_never_replaced(tmp_path):
    path = saved(tmp_path, audio(power(total=9)))
    with pytest.raises(OutputError, match="also an input"):
        repair(path, path)
    assert path.read_text() == audio(power(total=9))


def test_a_wrong_type_does_not_make_repair_rename_dim_back_and_forth(tmp_path):
    text = audio(envelope()).replace("<Raw", '<Raw xsi:type="PartitionType"')
    assert repair(saved(tmp_path, text), tmp_path / "out.xml").changes == ()
