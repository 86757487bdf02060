"""For each rule, a document that breaks it beside the nearest one that does not."""

# ruff: noqa: E501 - the table reads best with one line for each case.

import re
from pathlib import Path

import pytest

from mpeg7audio import repair, validate
from mpeg7audio.document.names import CHUNKS
from mpeg7audio.validation.rules import RULES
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
    scalars,
    sound_model,
    vectors,
)

SILENT = audio('<AudioDescriptor xsi:type="SilenceType"/>')
PROFILE = '<DescriptionProfile profileAndLevelIndication="urn:mpeg:mpeg7:profiles:2004:SMP"/>'
COLOR = document(
    f'<DescriptionUnit xsi:type="ScalableColorType" numOfCoeff="16" numOfBitplanesDiscarded="0"><Coeff>{"1 " * 16}</Coeff></DescriptionUnit>'
)
POWER, ENVELOPE, MODEL = audio(power()), audio(envelope()), sound_model()
TIMED = audio(media_time() + parts(media_time("T00:00:02", "PT8S")))
SCALED = audio(
    descriptor(
        "AudioPower",
        scalars(
            '<Scaling ratio="4" numOfElements="2"/><Min>1 2</Min><Max>3 4</Max><Mean>2 3</Mean>', 7
        ),
    )
)
COVARIANCE = audio(
    descriptor(
        "AudioSpectrumProjection",
        '<SeriesOfVector totalNumOfSamples="1" vectorSize="2">'
        '<Covariance mpeg7:dim="1 2 2">1 1 1 1</Covariance></SeriesOfVector>',
    )
)
HARMONICITY = audio(
    descriptor(
        "AudioHarmonicity",
        '<HarmonicRatio xsi:type="AudioPowerType"><Scalar>0.5</Scalar></HarmonicRatio>'
        '<UpperLimitOfHarmonicity xsi:type="AudioPowerType"><Scalar>2</Scalar>'
        "</UpperLimitOfHarmonicity>",
    )
)
HISTOGRAM = audio(
    descriptor(
        "SoundModelStateHistogram",
        "<StateRef>m.xml#a</StateRef><RelativeFrequency>0.25</RelativeFrequency>"
        "<StateRef>m.xml#b</StateRef><RelativeFrequency>0.75</RelativeFrequency>"
        "<SoundModelRef>m.xml</SoundModelRef>",
    )
)
PITCH = audio(descriptor("AudioFundamentalFrequency", "<Scalar>200</Scalar>", 'hiLimit="900"'))
OFFSET = audio(descriptor("DcOffset", "<Vector>0.1</Vector>"), 2004)
REFERENCE = audio(
    '<TemporalDecomposition><AudioSegment id="a"/><AudioSegment id="b"/>'
    '<AudioSegmentRef idref="a"/><AudioSegmentRef href="#b"/>'
    '<AudioSegmentRef xpath="../AudioSegment[2]"/></TemporalDecomposition>'
)
DATED = document(
    '<DescriptionUnit xsi:type="DescriptionMetadataType">'
    "<CreationTime>2024-02-29T10:00:00+00:00</CreationTime></DescriptionUnit>"
)
RELATIVE = audio(media_time() + parts(media_time("PT2S", "PT1S", "MediaRelTimePoint")))
LASTING = audio(media_time(duration="PT30N1000F") + power())
PIECES = audio(
    parts(media_time(duration="PT5S"), media_time("T00:00:05"), attributes=f'criteria="{CHUNKS}"')
)


def projected(width):
    basis = descriptor(
        "AudioSpectrumBasis", vectors("1 2 3 4 5 6", "3 2", 3, 2), 'octaveResolution="8"'
    )
    projection = vectors("1 " * width, f"1 {width}", 1, width)
    return audio(basis + descriptor("AudioSpectrumProjection", projection))


def case(rule, good, old, new=None, repairable=False, says=""):
    """`old` is replaced by `new`, or is itself the broken document."""
    bad = old if new is None else good.replace(old, new)
    assert bad != good
    return pytest.param(rule, good, bad, repairable, says, id=rule)


def mendable(*arguments, **options):
    return case(*arguments, repairable=True, **options)


CASES = [
    case("not-well-formed", POWER, "</Raw>", "</raw>"),
    case("truncated", POWER, POWER[:-30]),
    case("entity", POWER, "1 2 3", "&elsewhere;"),
    case("limit", POWER, "<a>" * 257 + "</a>" * 257),
    case("unknown-namespace", POWER, "urn:mpeg:mpeg7:schema:2001", "urn:other"),
    mendable("missing-namespace", POWER, 'xmlns="urn:mpeg:mpeg7:schema:2001"', ""),
    mendable("misspelt-namespace", POWER, "XMLSchema-instance", "XMLSchema-instance/"),
    mendable("wrong-edition", OFFSET, "schema:2004", "schema:2001", says="only in the 2004"),
    mendable("root-element", POWER, "Mpeg7", "MPEG7"),
    case("root-element", POWER, "Mpeg7", "Catalogue"),
    case("unknown-type", POWER, "AudioPower", "AudioPowr", says="did you mean AudioPowerType?"),
    mendable("unknown-type", POWER, "AudioPowerType", "audiopower"),
    mendable("unknown-type", POWER, '"AudioType"', '"x:AudioType"'),
    case("wrong-type", SILENT, "SilenceType", "CameraMotionType"),
    case("wrong-type", POWER, "<SeriesOfScalar", '<SeriesOfScalar xsi:type="SeriesOfScalarBinaryType"', says="defect"),
    case("abstract-type", POWER, 'xsi:type="AudioPowerType"', "", says="expected Audio"),
    mendable("abstract-type", POWER, 'xsi:type="ContentEntityType"', ""),
    mendable("abstract-type", HARMONICITY, 'Ratio xsi:type="AudioPowerType"', "Ratio", says="defect"),
    case("unknown-element", POWER, "</Raw>", "</Raw><Wieght/>", says="did you mean Weight?"),
    case("missing-element", TIMED, "<MediaTimePoint>T00:00:02</MediaTimePoint>", ""),
    case("surplus-element", LASTING, "</MediaTime>", "</MediaTime><MediaTime><MediaTimePoint>T00</MediaTimePoint></MediaTime>"),
    mendable("element-order", audio(note() + media_time()), audio(media_time() + note())),
    mendable("name-case", POWER, "Raw", "raw"),
    mendable("name-case", TIMED, "MediaDuration", "mediaDuration"),
    case("unexpected-text", POWER, "<Audio>", "<Audio>hello"),
    mendable("unexpected-text", SCALED, '"2"/>', '"2">\n</Scaling>'),
    case("unknown-attribute", ENVELOPE, "vectorSize", 'hopSise="PT1S" vectorSize', says="hopSize?"),
    case("missing-attribute", POWER, 'totalNumOfSamples="3"', ""),
    mendable("attribute-name", ENVELOPE, "mpeg7:dim", "dim"),
    mendable("attribute-name", PITCH, "hiLimit", "hilimit"),
    mendable("missing-dim", ENVELOPE, 'mpeg7:dim="2 3"', ""),
    case("invalid-value", PITCH, "hiLimit", 'confidence="2" hiLimit', says="from 0 to 1"),
    case("invalid-value", PITCH, "hiLimit", 'confidence="NaN" hiLimit'),
    case("invalid-value", PITCH, ">200<", ">2e<"),
    mendable("invalid-value", TIMED, "<TemporalDecomposition", '<TemporalDecomposition gap="True"'),
    case("invalid-number", POWER, "1 2 3", "1 2,5 3", says='value 2 of Raw, "2,5"'),
    case("invalid-number", POWER, "1 2 3", "1 2e 3"),
    mendable("invalid-resolution", ENVELOPE, 'Resolution="8"', 'Resolution="1/0"'),
    mendable("number-spelling", POWER, 'Samples="3"', 'Samples="3.0"'),
    mendable("time-spelling", RELATIVE, "PT2S", "T00:00:02:0F25", says="Opencast"),
    mendable("time-spelling", TIMED, "T00:00:02", "\n T00:00:02 "),
    mendable("time-spelling", TIMED, "PT8S", "PT7.5S", says="PT7S5N10F"),
    mendable("time-spelling", DATED, "+00:00", "Z"),
    case("duplicate-id", REFERENCE, "<Audio>", '<Audio id="b">'),
    case("dangling-idref", REFERENCE, 'idref="a"', 'idref="c"'),
    case("not-checked", POWER, '"AudioPowerType"', '"x:Own" xmlns:x="urn:x"', says="urn:x"),
    mendable("unused-namespace", POWER, 'mpeg7="urn:mpeg:', 'mpeg7="urn:'),
    case("matrix-size", ENVELOPE, "5 6", "5", says='holds 5 values, but mpeg7:dim="2 3" needs 6'),
    mendable("matrix-size", ENVELOPE, '"2 3"', '"9 3"'),
    mendable("matrix-size", MODEL, 'Transitions mpeg7:dim="2 2"', 'Transitions mpeg7:dim="3 3"'),
    case("field-size", SCALED, "<Max>3 4", "<Max>3"),
    mendable("vector-size", ENVELOPE, 'vectorSize="3"', ""),
    case("vector-size", ENVELOPE, '"2 3"', '"3 2"', says="transposed"),
    mendable("sample-count", ENVELOPE, 'Samples="2"', 'Samples="6"', says="MPEG7AudioEnc"),
    case("sample-count", SCALED, 'Samples="7"', 'Samples="9"', says="covers 5 to 8"),
    mendable("scaling-count", SCALED, 'Elements="2"', 'Elements="3"'),
    case("band-count", ENVELOPE, 'Resolution="8"', 'Resolution="1/4"', says="gives 34"),
    case("band-edges", ENVELOPE, "octaveR", 'loEdge="60" octaveR', says="62.5"),
    case("band-edges", ENVELOPE, "octaveR", 'hiEdge="10" octaveR'),
    case("non-finite", POWER, "1 2 3", "1 NaN INF", says="2 of its 3"),
    case("value-range", POWER, "1 2 3", "1 -2 3"),
    case("value-range", HARMONICITY, "0.5", "1.5"),
    case("min-mean-max", SCALED, "<Mean>2 3", "<Mean>2 5", says="Mean (5) is above Max (4)"),
    case("basis-projection", projected(3), projected(5)),
    case("basis-projection", MODEL, sound_model(basis=2)),
    case("probability-sum", sound_model(transitions="0.899 0.100 0.2 0.8"), "0.899", "0.890", says="row 1"),
    case("probability-sum", MODEL, sound_model(initial="0.5 0.4")),
    case("probability-sum", HISTOGRAM, "0.75", "0.97", says="unit length"),
    case("covariance", MODEL, sound_model(inverse="2 1 0 2"), says="not symmetric"),
    case("covariance", MODEL, sound_model(inverse="1 2 2 1"), says="not positive definite"),
    case("covariance", COVARIANCE, "1 1 1 1", "1 2 2 1"),
    mendable("state-count", MODEL, sound_model(states=3)),
    case("state-count", MODEL, "<State/><State/>", "<State/>"),
    case("model-size", MODEL, sound_model(mean="1 2 3")),
    case("dangling-reference", REFERENCE, "#b", "#c"),
    case("dangling-reference", HISTOGRAM, "m.xml#a", "#a"),
    case("impossible-time", DATED, "2024", "2023", says="day 29"),
    case("impossible-time", DATED, "10:00:00", "10:60:00"),
    case("impossible-time", DATED, "10:00:00", "10:00:00:25F25"),
    case("impossible-time", LASTING, "T00:00:00", ""),
    case("impossible-time", LASTING, "PT30N1000F", "PT1N0F"),
    case("impossible-time", POWER, "totalNum", 'hopSize="PT0S" totalNum'),
    case("segment-outside-parent", TIMED, "PT8S", "PT9S", says="ends at 11 s"),
    case("segment-outside-parent", RELATIVE, "PT2S", "-PT2S", says="before its parent"),
    case("series-duration", LASTING, "totalNum", 'hopSize="PT1S" totalNum'),
    case("storage-chunks", PIECES, "T00:00:05", "T00:00:06"),
    mendable("missing-resolution", ENVELOPE, 'octaveResolution="8"', ""),
    case("empty-series", POWER, "<Raw>1 2 3</Raw>", ""),
    case("raw-scaled", SCALED, "<Min>", "<Raw>1 2</Raw><Min>"),
    case("outside-limits", PITCH, ">200<", ">1000<"),
    case("projection-short", projected(3), projected(2)),
    case("series-short", LASTING, "PT30N1000F", "PT30S"),
    case("missing-rows", ENVELOPE, "1 2 3 4 5 6", "1 2 3", says="1 row is missing"),
    case("visual-count", COLOR, "1 " * 16, "1 " * 15, says="15 values, but numOfCoeff is 16"),
    case("profile-not-checked", POWER, "<Description ", f"{PROFILE}<Description ", says="SMP"),
    case("extended-namespace", audio("", 2004), "mpeg7:schema:2004", "mpeg7-extended:schema:2023"),
    case("encoding-label", audio(note("é")), "<Mpeg7", '<?xml version="1.0" encoding="ISO-8859-1"?><Mpeg7'),
    case("dangling-path", REFERENCE, "[2]", "[3]"),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "good", "bad", "repairable", "says"), CASES)
def test_a_fault_is_reported_by_its_rule_alone(rule, good, bad, repairable, says, tmp_path):
    assert validate(saved(tmp_path, good)).findings == ()
    path = saved(tmp_path, bad)
    report = validate(path)
    assert {(each.rule, each.repairable) for each in report.findings} == {(rule, repairable)}
    assert says in report.findings[0].message
    if repairable:
        result = repair(path, tmp_path / "out.xml")
        assert {change.rule for change in result.changes} == {rule}
        assert validate(tmp_path / "out.xml").findings == ()


def test_every_rule_has_an_example():
    # These need a missing file, a user's schema and another rule, and have tests of their own.
    others = {"unreadable", "schema-constraint", "more-findings"}
    # tests/verbs/test_media.py has these.
    others |= {"broken-seal", *(name for name, rule in RULES.items() if rule.layer == "media")}
    assert {each.id for each in CASES} | others == RULES.keys()


def test_the_docs_list_every_rule_with_its_severity():
    page = (Path(__file__).parents[2] / "docs/schemas.md").read_text()
    listed = dict(re.findall(r"^\| `([a-z-]+)` \| (error|warning) \|", page, re.MULTILINE))
    assert listed == {name: rule.severity for name, rule in RULES.items()}
