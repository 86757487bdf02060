"""Limits hold before memory is spent."""

import gzip
import subprocess
import sys

import pytest

from mpeg7audio import InputError, read, repair, validate
from mpeg7audio.document import parsing
from mpeg7audio.document.limits import Limits
from mpeg7audio.validation.rules import MOST_OF_A_RULE
from tests.documents import audio, descriptor, note, power, saved, scalars

MEGABYTE = 1 << 20
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")


def packed(folder, template, piece, times):
    """A gzipped document with `piece` many times in the place of each @."""
    around = [gzip.compress(each.encode()) for each in template.split("@")]
    return saved(folder, (gzip.compress(piece.encode()) * times).join(around), "in.xml.gz")


def validated_alone(path):
    """The rules that a file breaks, and the peak memory in MB, in a process of its own."""
    script = """
import re, sys, mpeg7audio
print(*{each.rule for each in mpeg7audio.validate(sys.argv[1]).findings})
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    rules, peak = done.stdout.splitlines()
    return rules, int(peak) / 1024


@linux_only
@pytest.mark.parametrize(
    ("template", "piece"),
    [
        (audio("@"), " "),
        (audio(power("1 2@3")), " "),
        (audio(power("@")), "1"),
        (audio("<!--@-->"), "a"),
        (audio("@"), "<a/>"),
    ],
    ids=["space", "space in a list", "one word", "comment", "tags"],
)
def test_a_small_file_that_unzips_to_too_much_is_refused_in_little_memory(
    template, piece, tmp_path
):
    rules, peak = validated_alone(packed(tmp_path, template, piece * MEGABYTE, 500))
    assert rules == "limit"
    assert peak < 150


@linux_only
@pytest.mark.parametrize("form", ["@", "<![CDATA[@]]>"])
def test_long_lists_in_one_text_node_take_no_memory(form, tmp_path):
    fields = f"<Min>{form}</Min><Max>{form}</Max>"
    template = audio(descriptor("AudioPower", scalars(fields, 1_000_000)))
    path = packed(tmp_path, template, f"{0.125:.48f}\n" * 10_000, 100)
    rules, peak = validated_alone(path)
    assert rules == ""
    assert peak < 100


def test_a_fault_deep_in_a_spooled_list_is_found_at_its_place(tmp_path):
    low, high = ["1"] * 1_200_000, ["2"] * 1_200_000
    low[1_100_000] = "3"
    fields = f"<Min>{' '.join(low)}</Min><Max>{' '.join(high)}</Max>"
    text = audio(descriptor("AudioPower", scalars(fields, len(low))))
    (finding,) = validate(saved(tmp_path, text)).findings
    assert finding.message == "Min (3) is above Max (2) in element 1100001"


def test_too_many_items_at_the_end_are_refused_before_anything_is_parsed(tmp_path):
    path = saved(tmp_path, audio("<not well-formed" + "<a/>" * 300_000))
    report = validate(path)
    assert ([each.rule for each in report.findings], report.schema_valid) == (["limit"], None)
    assert "--memory" in report.findings[0].message
    assert validate(path, memory=400).findings[0].rule == "not-well-formed"


def test_more_memory_allows_a_longer_text(tmp_path):
    path = saved(tmp_path, audio(note("a" * 11_000_000)))
    assert "over 10 MB" in validate(path).findings[0].message
    assert validate(path, memory=400).status == "valid"
    assert len(read(path).annotations[0].text) == 11_000_000


@pytest.mark.parametrize(
    "text",
    [
        f'<!DOCTYPE a [<!ENTITY e "{"<b/>" * 20}">]>' + audio("&e;" * 10),
        '<!DOCTYPE a [<!ENTITY e "<b/>"><!ENTITY f "&e;&e;">]>' + audio("&f;" * 100),
        '<!DOCTYPE a [<!ATTLIST b c CDATA "" d CDATA "" e CDATA "">]>' + audio("<b/>" * 40),
    ],
    ids=["entity", "nested entity", "defaults"],
)
def test_what_a_dtd_adds_counts_too(text, tmp_path):
    path = saved(tmp_path, text)
    with pytest.raises(InputError, match="counting what its DTD may add"):
        parsing.load(path, "summaries", Limits(150, MEGABYTE))
    assert len(parsing.load(path, "summaries", Limits(5000, MEGABYTE)).root) == 1


@pytest.mark.parametrize(
    "attributes",
    [
        " ".join(f'a{n}=""' for n in range(257)),
        " ".join(f'xmlns:a{n}="urn:a"' for n in range(257)),
        f'xmlns="urn:{"a" * 200}"',
    ],
    ids=["attributes", "namespaces", "a long namespace"],
)
def test_one_element_cannot_have_too_much(attributes, tmp_path):
    assert validate(saved(tmp_path, audio(f"<a {attributes}/>"))).findings[0].rule == "limit"


def test_findings_are_capped_by_rule_but_every_change_is_listed(tmp_path):
    count = MOST_OF_A_RULE + 5
    path = saved(
        tmp_path,
        audio(
            note().replace("TextAnn", "textann", 1).replace("/TextAnn", "/textann") * count
            + "<a/>" * count
            + "\n"
            + power(total=4)
        ),
    )
    findings = validate(path).findings
    assert len(findings) == 2 * MOST_OF_A_RULE + 3
    assert [each.rule for each in findings[-3:]] == ["sample-count", *["more-findings"] * 2]
    assert findings[-1].message == "5 more findings of unknown-element are not listed"
    result = repair(path, tmp_path / "out.xml")
    assert (len(result.changes), len(result.report.findings)) == (count + 1, MOST_OF_A_RULE + 1)
