"""Our schemas and verdicts beside ISO's. MPEG7AUDIO_ROUNDS makes the random test longer."""

import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from lxml import etree

from mpeg7audio import read, repair, validate
from mpeg7audio.document.parsing import load
from mpeg7audio.document.schema import schema_path
from mpeg7audio.validation.schemas import our_schema, user_schema
from mpeg7audio.validation.structure import check_structure
from tests.validation.comparison import differences
from tests.validation.generator import Generator, model_of, our_model

ROUNDS = int(os.environ.get("MPEG7AUDIO_ROUNDS", "5"))
EDITIONS = pytest.mark.parametrize("edition", [2001, 2004])


# No element below Mpeg7 can have these types. Others extend them, or nothing does.
UNREACHABLE = {
    f"{name}Type"
    for name in """
    SeriesOfScalar SeriesOfScalarBinary SeriesOfVector SeriesOfVectorBinary SpokenContentLink
    AccessUnit DecoderInit SchemaReference FragmentUpdateUnit FragmentUpdatePayload
    FragmentUpdateContext URIFragmentReference MinusOneToOneMatrix BoxList
    IntegerDiagonalMatrix FloatDiagonalMatrix DoubleDiagonalMatrix
    """.split()
}


def official_path(shared, edition):
    return shared / f"iso-schemas/mpeg7-v{1 if edition == 2001 else 2}.xsd"


def official_model(shared, edition):
    return model_of(official_path(shared, edition))


@pytest.mark.parametrize(("edition", "count"), [(2001, 383), (2004, 421)])
def test_we_have_every_official_type_with_its_attributes_children_and_values(
    shared, edition, count
):
    ours = our_model(edition)
    assert list(differences(ours, official_model(shared, edition))) == []
    assert sum(each.is_complex() for each in ours.types.values()) == count


def test_the_comparison_notices_a_missing_type_and_a_wrong_count_or_bound(tmp_path):
    shutil.copytree(Path(schema_path(2001)).parent, tmp_path, dirs_exist_ok=True)
    for name, right, wrong in [
        ("distributions", "PoissonDistributionType", "FishDistributionType"),
        ("visual/shape", 'maxOccurs="62"', 'maxOccurs="61"'),
        ("visual/texture", 'length value="80"', 'length value="81"'),
    ]:
        path = tmp_path / f"topics/{name}.xsd"
        path.write_text(path.read_text().replace(right, wrong))
    found = differences(model_of(tmp_path / "mpeg7-2001.xsd"), our_model(2001))
    assert {each.partition(":")[0] for each in found} == {
        *("PoissonDistributionType", "FishDistributionType"),
        *("ContourShapeType", "EdgeHistogramType/BinCounts"),
    }


def by_the_specification(schema, root):
    """libxml2's verdict, corrected where it departs from the XSD specification."""
    # 1e is no float, and white space may follow NaN. Each stand-in is the same to other types.
    stand_ins = {"1e": "1z", "1e+": "1z+", " NaN ": " NaN", "INF ": " INF"}
    for node in root.iter():
        if not node.tag.endswith("MediaData16"):
            node.text = stand_ins.get(node.text, node.text)
        node.attrib.update({name: stand_ins.get(text, text) for name, text in node.items()})
    named = root.xpath("//@id|//*[local-name()='Entry']/@index|//@fieldIDList")
    ids = [word for text in named for word in text.split()]
    references = root.xpath(
        "//@idref|//@ref|//@parentID|//@themeIDs|//@fieldIDRef"
        "|//*[local-name()='DependencyStructure']//@equal"
    )
    wanted = {word for text in references for word in text.split()}
    return schema.validate(root) and wanted <= set(ids) and len(set(ids)) == len(ids)


@EDITIONS
def test_generated_and_damaged_documents_get_the_official_verdict(
    shared, official_schema, edition, tmp_path
):
    generator = Generator(official_model(shared, edition), random.Random(edition))
    complex_types = (each for each in generator.types.values() if each.is_complex())
    concrete = {each.local_name for each in complex_types if not each.abstract}
    assert concrete - {each.local_name for each in generator.routes} <= UNREACHABLE
    path, once, twice = (tmp_path / name for name in ("a.xml", "b.xml", "c.xml"))
    verdicts, disagreements, unexplained = Counter(), [], 0
    for target in generator.routes:
        for turn in range(ROUNDS):
            root, element = generator.document(target)
            for _ in range((0, 1, 1, 1, 2)[turn % 5]):
                generator.damage(element)
            text = etree.tostring(root)
            path.write_bytes(text)
            report = validate(path)
            expected = by_the_specification(official_schema(edition), etree.fromstring(text))
            verdicts[expected] += 1
            rules = {finding.rule for finding in report.findings}
            unexplained += "schema-constraint" in rules
            if report.schema_valid != expected:
                disagreements.append(f"{expected} {list(map(str, report.findings[:3]))} {text}")
            elif expected and turn % 5 == 0:
                # The explaining walk must not find fault with what libxml2 rightly passes.
                for schema in (our_schema(edition), user_schema(official_path(shared, edition))):
                    document = load(path)
                    check_structure(document, schema)
                    assert document.faults == [], text
            elif turn % 5 == 4 and "root-element" not in rules:
                repair(path, once)
                assert repair(once, twice).changes == (), text
    assert not disagreements, "\n".join(disagreements)
    print(f"{edition}: {verdicts}, {unexplained} in libxml2's own words")
    assert unexplained < verdicts.total() / 1000
    assert verdicts.total() > 2000
    assert min(verdicts.values()) > verdicts.total() / 5


def test_a_damaged_description_is_still_checked_repaired_and_read(shared, tmp_path):
    generator = Generator(official_model(shared, 2004), random.Random(0))
    path, once, twice = (tmp_path / name for name in ("a.xml", "b.xml", "c.xml"))
    for _ in range(20 * ROUNDS):
        tree = etree.parse(shared / "reference/layouts/layout-2004.xml")
        for _ in range(12):
            generator.damage(tree.getroot())
        tree.write(path)
        mendable = sum(finding.repairable for finding in validate(path).findings)
        assert len(repair(path, once).changes) >= mendable
        assert repair(once, twice).changes == ()
        for series in read(path).descriptors.values():
            assert len(series.times) == series.elements or series.hop is None
