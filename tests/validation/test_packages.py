"""MPEG-7 inside METS, DIDL and OAI-PMH, and in MediaInfo's namespace."""

import base64

import pytest
from lxml import etree

from mpeg7audio import InputError, OutputError, read, repair, validate
from mpeg7audio.document.names import MEDIAINFO_NAMESPACE, NAMESPACES
from tests.documents import XSI, audio, envelope, media_time, note, power, saved

PACKAGES = {
    "METS": (
        '<mets xmlns="http://www.loc.gov/METS/"><amdSec>{}</amdSec></mets>',
        "<techMD><mdWrap><xmlData>\n{}</xmlData></mdWrap></techMD>",
    ),
    "MPEG-21 DIDL": (
        '<d:DIDL xmlns:d="urn:mpeg:mpeg21:2002:02-DIDL-NS"><d:Item>{}</d:Item></d:DIDL>',
        "<d:Descriptor><d:Statement>\n{}</d:Statement></d:Descriptor>",
    ),
    "OAI-PMH": (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><List>{}</List></OAI-PMH>',
        "<record><metadata>\n{}</metadata></record>",
    ),
    "response": ("<response>{}</response>", "<hit>\n{}</hit>"),
}
EVERY_PACKAGE = pytest.mark.parametrize("kind", PACKAGES)


def package(kind, *documents):
    """Each document takes six lines, so the first has its content on line 4."""
    outer, slot = PACKAGES[kind]
    return outer.format("".join(map(slot.format, documents)))


def found(path):
    return [(each.rule, each.line) for each in validate(path).findings]


@EVERY_PACKAGE
def test_each_document_is_checked_in_its_own_edition_at_its_real_lines(kind, tmp_path):
    good = audio('<TemporalDecomposition id="a"><AudioSegment/></TemporalDecomposition>')
    path = saved(tmp_path, package(kind, good, good, audio(power(total=4), 2004), audio("<a/>")))
    report = validate(path)
    assert found(path) == [("sample-count", 16), ("unknown-element", 22)]
    assert (report.package, report.documents) == (kind, 4)
    assert report.as_dict()["documents"] == 4
    steps = report.findings[1].path.strip("/").split("/")
    by_name = "".join(
        f"/*[local-name()='{s.partition('[')[0]}']{s[len(s.partition('[')[0]) :]}" for s in steps
    )
    assert [each.sourceline for each in etree.parse(path).xpath(by_name)] == [22]


def test_lines_are_real_after_a_long_series(tmp_path):
    long = audio(envelope("1 2 3\n" * 70_000, dim="70000 3", total=70_000))
    assert found(saved(tmp_path, package("METS", long, audio("<a/>")))) == [
        ("unknown-element", 70_010)
    ]


@EVERY_PACKAGE
def test_repair_changes_only_the_fault(kind, tmp_path):
    def text(total):
        # The second document relies on its package for the prefix xsi.
        inner = audio(power(total=total)), audio(envelope()).replace(f" {XSI}", "")
        whole = package(kind, *inner).replace(">", f" {XSI}><!-- by hand -->", 1)
        return whole.replace(" >", ">")

    result = repair(saved(tmp_path, text(4)), tmp_path / "out.xml")
    assert ([each.line for each in result.changes], result.report.status) == ([4], "valid")
    assert (tmp_path / "out.xml").read_text().splitlines()[1:] == text(3).splitlines()


@EVERY_PACKAGE
def test_read_takes_every_document_and_writes_plain_mpeg7(kind, tmp_path):
    titles = audio(note("sleeve notes") + media_time(duration="PT3S"))
    path = saved(
        tmp_path, package(kind, titles, audio(media_time(duration="PT30N1000F") + power()))
    )
    description = read(path)
    assert description["power"].values.tolist() == [1, 2, 3]
    (other,) = description.segments
    assert (other.annotations[0].text, other.duration) == ("sleeve notes", 3)
    assert f"2 MPEG-7 documents from {kind}" in description.corrections[0]
    description.write(tmp_path / "plain.xml")
    assert validate(tmp_path / "plain.xml").schema_valid
    assert read(tmp_path / "plain.xml").segments[0].annotations[0].text == "sleeve notes"


def test_a_picture_beside_a_sound_stays_a_picture(tmp_path):
    picture = audio(note("cover") + "<SpatialLocator/>").replace("Audio", "Image")
    read(saved(tmp_path, package("METS", picture, audio(power())))).write(tmp_path / "plain.xml")
    assert validate(tmp_path / "plain.xml").findings == ()
    assert len(etree.parse(tmp_path / "plain.xml").findall(".//{*}Image/{*}SpatialLocator")) == 1


def test_a_package_is_never_replaced_by_what_was_read_from_it(tmp_path):
    path = saved(tmp_path, package("METS", audio(power())))
    with pytest.raises(OutputError):
        read(path).write(path)
    assert path.read_text().startswith("<mets")


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ("<dc/>", "unknown-namespace"),
        ("<Mpeg7/>", "unknown-namespace"),
        (f'<Creator xmlns="{NAMESPACES[2001]}"/>', "not-checked"),
        (f"<![CDATA[{audio('')}]]>", "not-checked"),
        (base64.encodebytes(audio("").encode()).decode(), "not-checked"),
    ],
    ids=["none", "in the package's namespace", "a piece", "escaped", "Base64"],
)
def test_a_package_without_a_document_to_check_is_never_valid(content, rule, tmp_path):
    path = saved(tmp_path, package("METS", content))
    assert [each.rule for each in validate(path).findings] == [rule]
    with pytest.raises(InputError, match=r"MPEG-7"):
        read(path)


def extended(content):
    return audio(content, 2004).replace(NAMESPACES[2004], MEDIAINFO_NAMESPACE)


def test_mediainfos_additions_are_unchecked_and_its_mistakes_are_errors(tmp_path):
    coding = "<AudioCoding><AudioChannels>{}</AudioChannels></AudioCoding>".format
    form = (
        '<MediaInformation><MediaProfile><MediaFormat><Content href="a"/>{}<TextualCoding/>'
        "</MediaFormat></MediaProfile></MediaInformation>"
    ).format
    report = validate(saved(tmp_path, extended(form(coding(1) + coding(2)))))
    assert [each.rule for each in report.findings] == ["extended-namespace", *["not-checked"] * 2]
    assert report.status == "incomplete"
    assert validate(saved(tmp_path, extended(form(coding("two"))))).status == "invalid"


def test_mediainfos_namespace_is_read_and_stays_through_repair(tmp_path):
    path = saved(tmp_path, extended(media_time(duration="PT0.03S")))
    assert float(read(path).duration) == 0.03
    assert "MediaInfo" in read(path).corrections[0]
    assert len(repair(path, tmp_path / "out.xml").changes) == 1
    assert extended(media_time(duration="PT0S3N100F")) in (tmp_path / "out.xml").read_text()
