"""Producers' habits, and the places where libxml2's word cannot be taken as it is."""

from pathlib import Path

import pytest
from lxml import etree

from mpeg7audio import InputError, read, repair, validate
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.names import NAMESPACES
from tests.documents import (
    audio,
    descriptor,
    envelope,
    media_time,
    note,
    parts,
    saved,
    sound_model,
)
from tests.validation.test_rules import HISTOGRAM

DECLARATION = f' xmlns:mpeg7="{NAMESPACES[2001]}"'


def rules(path):
    return [finding.rule for finding in validate(path).findings]


def test_each_habit_is_named_under_its_rule_in_a_document_that_has_it(shared, tmp_path):
    late_state = sound_model().replace("<State/>", "", 1).replace("<SoundC", "<State/><SoundC")
    few_bands = audio(envelope(bands='octaveResolution="1"'))
    paths = [
        *shared.glob("third-party/files/*.xml"),
        *shared.glob("reference/*/*.xml"),
        saved(tmp_path, late_state, "state.xml"),
        saved(tmp_path, few_bands, "bands.xml"),
        saved(tmp_path, HISTOGRAM.replace("0.75", "0.97"), "histogram.xml"),
        saved(tmp_path, audio("<TextualCoding/>"), "subtitles.xml"),
    ]
    found = {(each.rule, each.message) for path in paths for each in validate(path).findings}
    for habit in Habit:
        assert any(rule == habit.rule and habit.remark in text for rule, text in found), habit


def test_the_docs_name_each_producer_with_the_rules_that_it_breaks():
    lines = (Path(__file__).parents[2] / "docs/schemas.md").read_text().lower().splitlines()
    for habit in Habit:
        (row,) = [line for line in lines if line.startswith(f"| {habit.producer.lower()} |")]
        assert f"`{habit.rule}`" in row


@pytest.mark.parametrize("dim", [' dim="2 3"', ""])
def test_repair_declares_the_usual_prefix_and_teaches_lxml_nothing(dim, tmp_path):
    text = audio(envelope() * 2).replace(DECLARATION, "").replace(' mpeg7:dim="2 3"', dim)
    assert repair(saved(tmp_path, text), tmp_path / "out.xml").report.findings == ()
    assert (tmp_path / "out.xml").read_text().count(f'<Raw{DECLARATION} mpeg7:dim="2 3">') == 2
    assert etree.Element(f"{{{NAMESPACES[2001]}}}Mpeg7").prefix == "ns0"


def test_repair_keeps_a_prefix_that_the_document_chose(tmp_path):
    text = audio(envelope()).replace("xmlns:mpeg7", "xmlns:ns0").replace("mpeg7:dim", "dim")
    assert repair(saved(tmp_path, text), tmp_path / "out.xml").report.findings == ()
    assert '<Raw ns0:dim="2 3">' in (tmp_path / "out.xml").read_text()


@pytest.mark.parametrize("count", [1, 1200])
@pytest.mark.parametrize(
    ("content", "attributes"),
    [("<Scalar> NaN </Scalar>", ""), ("<Scalar>1</Scalar>", 'hiLimit="INF "')],
)
def test_white_space_may_follow_nan_and_inf(content, attributes, count, tmp_path):
    pitch = descriptor("AudioFundamentalFrequency", content, attributes)
    assert validate(saved(tmp_path, audio(parts(*[pitch] * count)))).schema_valid is True


@pytest.mark.parametrize(
    ("duration", "rule"),
    [("PT5N", "impossible-time"), ("PT5N0F", "impossible-time"), ("5N", "invalid-value")],
)
def test_fractions_need_a_divisor_and_a_wrong_form_is_the_schemas_to_report(
    duration, rule, tmp_path
):
    assert rules(saved(tmp_path, audio(media_time(duration=duration)))) == [rule]


def test_an_elements_name_is_not_taken_for_a_limit(tmp_path):
    assert rules(saved(tmp_path, "<a><depth></a> ")) == ["not-well-formed"]


def test_an_external_parameter_entity_is_never_read(tmp_path):
    other = saved(tmp_path, '<!ENTITY secret "from another file">', "other.dtd")
    doctype = f'<!DOCTYPE Mpeg7 [<!ENTITY % other SYSTEM "{other.as_uri()}">%other;]>'
    path = saved(tmp_path, doctype + audio(note("&secret;")))
    assert rules(path) == ["entity"]
    with pytest.raises(InputError, match="never read"):
        read(path)
