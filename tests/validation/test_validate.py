import csv
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from lxml import etree

import mpeg7audio
from mpeg7audio import InputError, UsageError, validate
from mpeg7audio.document import chunks
from mpeg7audio.document.names import NAMESPACES
from mpeg7audio.document.schema import schema_path
from tests.documents import (
    audio,
    descriptor,
    document,
    envelope,
    media_time,
    note,
    parts,
    power,
    saved,
)

VISUAL = document(
    '<DescriptionUnit xsi:type="EdgeHistogramType"><BinCounts>{}</BinCounts></DescriptionUnit>'
)


def rules(report):
    return [finding.rule for finding in report.findings]


def test_one_run_finds_the_faults_that_hide_behind_the_first(tmp_path):
    lines = ["<Oddity/>", media_time(duration="10"), note(), power("1 x 3"), envelope(total=9)]
    path = saved(tmp_path, audio("\n".join(lines)))
    report = validate(path)
    top = "/Mpeg7/Description/MultimediaContent/Audio"
    assert [(each.line, each.layer, each.rule, each.path) for each in report.findings] == [
        (3, "schema", "unknown-element", f"{top}/Oddity"),
        (4, "schema", "invalid-value", f"{top}/MediaTime/MediaDuration"),
        (5, "schema", "element-order", f"{top}/TextAnnotation"),
        (6, "schema", "invalid-number", f"{top}/AudioDescriptor[1]/SeriesOfScalar/Raw"),
        (7, "content", "sample-count", f"{top}/AudioDescriptor[2]/SeriesOfVector"),
    ]
    assert str(report.findings[4]) == (
        f"{path}:7: error [sample-count] totalNumOfSamples is 9, but the data has 2"
    )


@pytest.mark.parametrize(
    ("text", "status", "schema_valid"),
    [
        (audio(power()), "valid", True),
        (audio(envelope(bands="")), "valid", True),
        (audio(power(total=4)), "invalid", True),
        (audio("<Oddity/>"), "invalid", False),
        ("", "invalid", False),
        (VISUAL, "invalid", False),
        (VISUAL.format("1 " * 80), "valid", True),
        (VISUAL.replace("EdgeHistogram", "VideoSignature"), "incomplete", None),
        (VISUAL.replace("EdgeHistogram", "Hologram"), "incomplete", None),
        (VISUAL.replace("EdgeHistogram", "EdgeHistgram"), "invalid", False),
        (VISUAL.replace("<Mpeg7", '<Mpeg7 colour="red"'), "invalid", False),
        ("<a>" * 300, "invalid", None),
    ],
)
def test_status_and_schema_verdict(text, status, schema_valid, tmp_path):
    report = validate(saved(tmp_path, text))
    assert (report.status, report.schema_valid) == (status, schema_valid)


def test_a_basis_whose_fields_differ_in_size_gets_a_verdict(tmp_path):
    fields = '<Min mpeg7:dim="3 1">1 2 3</Min><Max mpeg7:dim="2 1">1 2</Max>'
    series = f'<SeriesOfVector totalNumOfSamples="3">{fields}</SeriesOfVector>'
    basis = descriptor("AudioSpectrumBasis", series, 'octaveResolution="8"')
    assert validate(saved(tmp_path, audio(basis))).schema_valid


def test_a_missing_file_raises(tmp_path):
    with pytest.raises(InputError, match=r"none\.xml: No such file"):
        validate(tmp_path / "none.xml")


def test_threads_do_not_see_each_other_s_findings(tmp_path):
    paths = [saved(tmp_path, audio(text), f"{n}.xml") for n, text in enumerate(("<A/>", power()))]
    with ThreadPoolExecutor(4) as pool:
        found = list(map(rules, pool.map(validate, paths * 50)))
    assert found == [["unknown-element"], []] * 50


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"descriptors": "all,mfcc"},
        {"descriptors": "all", "scale": 16, "fields": "min,max,mean,variance,covariance,weight"},
        {"resolution": "1/16", "hop": "30ms", "schema_version": 2004},
    ],
)
def test_our_own_descriptions_have_no_findings(options, samples):
    assert validate(mpeg7audio.describe(samples / "scene.wav", **options)).findings == ()


@pytest.mark.parametrize("samples", [np.zeros(16000), np.full(50, 0.1)])
def test_nor_have_those_of_silence_or_of_less_than_a_frame(samples):
    description = mpeg7audio.describe(samples, sample_rate=16000, descriptors="all")
    assert validate(description).findings == ()


def test_nor_have_those_stored_in_pieces(samples, monkeypatch, tmp_path):
    monkeypatch.setattr(chunks, "LONGEST_LIST", 5000)
    monkeypatch.setattr(chunks, "CHUNK_VALUES", 4000)
    mpeg7audio.describe(samples / "scene.wav").write(tmp_path / "long.xml.gz")
    assert len(etree.parse(tmp_path / "long.xml.gz", etree.XMLParser()).findall(".//{*}Raw")) > 5
    assert validate(tmp_path / "long.xml.gz").findings == ()


@pytest.mark.parametrize("rows", [3, 70_000])
def test_faults_have_their_true_lines_after_any_number_of_rows(rows, tmp_path):
    series = envelope("1 2 3\n" * rows, dim=f"{rows} 3", total=rows)
    segments = '<TemporalDecomposition>\n<AudioSegment id="a"/><AudioSegment\nid="a"/>\n'
    text = audio(
        f"{series}\n{segments}<AudioSegment><Oddity/></AudioSegment></TemporalDecomposition>"
    )
    found = [(each.rule, each.line) for each in validate(saved(tmp_path, text)).findings]
    assert found == [("duplicate-id", rows + 6), ("unknown-element", rows + 7)]
    cut = validate(saved(tmp_path, text[: text.index("<Oddity")])).findings
    assert [(each.rule, each.line) for each in cut] == [("truncated", rows + 7)]


def test_relative_times_follow_their_base(tmp_path):
    def nested(base):
        point = f'MediaRelTimePoint mediaTimeBase="{base}"'
        inner = media_time("PT1S", "PT1S", "MediaRelTimePoint").replace(
            "MediaRelTimePoint", point, 1
        )
        return audio(media_time() + parts(media_time("T00:00:05", "PT5S") + parts(inner)))

    assert rules(validate(saved(tmp_path, nested("../../../../MediaTime[1]")))) == []
    whole = "/Mpeg7/Description/MultimediaContent/Audio"
    assert rules(validate(saved(tmp_path, nested(whole)))) == ["segment-outside-parent"]


def profile(folder, location):
    """A schema that imports MPEG-7's, adds a descriptor, and limits its values."""
    return saved(
        folder,
        f"""<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:m="{NAMESPACES[2001]}"
                    xmlns:own="urn:own" targetNamespace="urn:own">
              <import namespace="{NAMESPACES[2001]}" schemaLocation="{location}"/>
              <complexType name="LoudnessType"><complexContent><extension base="m:AudioDType">
                <sequence><any namespace="##other" processContents="skip"/></sequence>
                <attribute name="sones" type="positiveInteger"/>
              </extension></complexContent></complexType>
            </schema>""",
        "profile.xsd",
    )


@pytest.mark.parametrize(
    ("sones", "content", "expected"),
    [("3", "<Any/>", []), ("-3", "<Any/>", ["invalid-value"]), ("3", "", ["schema-constraint"])],
)
def test_a_profile_checks_the_extension_that_was_incomplete(sones, content, expected, tmp_path):
    loudness = f'xmlns:own="urn:own" xsi:type="own:LoudnessType" sones="{sones}"'
    path = saved(tmp_path, audio(f"<AudioDescriptor {loudness}>{content}</AudioDescriptor>"))
    assert validate(path).status == "incomplete"
    report = validate(path, schema=profile(tmp_path, schema_path(2001)))
    assert [(each.rule, each.line) for each in report.findings] == [(r, 3) for r in expected]


@pytest.mark.parametrize("content", [None, "not XML", "<a/>"])
def test_an_unusable_schema_is_wrong_usage(content, tmp_path):
    schema = tmp_path / "s.xsd" if content is None else saved(tmp_path, content, "s.xsd")
    with pytest.raises(UsageError, match=r"s\.xsd cannot be used as a schema"):
        validate(saved(tmp_path, audio("")), schema=schema)


def test_the_official_schema_checks_visual_types_and_our_extension(shared, samples, tmp_path):
    official = shared / "iso-schemas/mpeg7-v1.xsd"
    assert validate(saved(tmp_path, VISUAL.format("1 " * 80)), schema=official).status == "valid"
    assert rules(validate(saved(tmp_path, VISUAL.format("9")), schema=official)) == [
        "invalid-value"
    ]
    description = mpeg7audio.describe(samples / "bell.wav", descriptors="mfcc")
    assert validate(description, schema=official).findings == ()
    assert rules(validate(saved(tmp_path, audio("", 2004)), schema=official)) == ["root-element"]


def test_other_producers_documents_get_the_official_verdict(shared):
    with open(shared / "third-party/verdicts.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        report = validate(shared / "third-party/files" / row["file"])
        later = row["file"] == "ffmpeg-video-signature.xml"
        assert report.schema_valid == (None if later else row["verdict"] == "valid"), row["file"]
        if row["verdict"] == "valid":
            hidden = row["beyond_xsd"] and "XML comment" not in row["beyond_xsd"]
            assert report.status == ("invalid" if hidden else "valid"), row["file"]


def test_the_reference_documents_get_the_official_verdict(shared, official_schema):
    paths = sorted(shared.glob("reference/*/*.xml"))
    assert len(paths) > 20
    for path in paths:
        official = official_schema(2004 if "2004" in path.name else 2001)
        assert validate(path).schema_valid == official.validate(etree.parse(path)), path.name


def test_a_fault_in_each_of_very_many_segments_is_found_in_each(tmp_path):
    segments = [media_time(duration="soon") + "\n"] * 1200
    findings = validate(saved(tmp_path, audio(parts(*segments)))).findings
    assert [(each.rule, each.line) for each in findings] == [
        ("invalid-value", line) for line in range(3, 1203)
    ]


def test_our_extension_does_not_stand_in_for_an_edition_that_the_schema_lacks(samples):
    description = mpeg7audio.describe(samples / "bell.wav", descriptors="mfcc", schema_version=2004)
    assert rules(validate(description, schema=schema_path(2004))) == []
    assert rules(validate(description, schema=schema_path(2001))) == ["root-element"]
