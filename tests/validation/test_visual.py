"""Pictures: the counts in Visual descriptors, and the repair of documents that have them."""

import pytest

from mpeg7audio import repair, validate
from tests.documents import XSI, document, media_time, saved


def image(content):
    return document(
        '<Description xsi:type="ContentEntityType"><MultimediaContent xsi:type="ImageType">'
        f"<Image>{content}</Image></MultimediaContent></Description>"
    )


def visual(name, content, attributes="", tag="VisualDescriptor"):
    return f'<{tag} xsi:type="{name}Type" {attributes}>{content}</{tag}>'


def edges(tag="VisualDescriptor"):
    return visual("EdgeHistogram", f"<BinCounts>{'1 ' * 80}</BinCounts>", tag=tag)


def function(keys):
    return f"<InterpolationFunctions>{'<KeyValue>1</KeyValue>' * keys}</InterpolationFunctions>"


BINS = "".join(f"<Component>{each}</Component><NumOfBins>16</NumOfBins>" for each in "RGB")
SHARE = "<Value><Percentage>15</Percentage><Index>1 2 3</Index></Value>"
DOMINANT = visual(
    "DominantColor",
    f'<ColorSpace type="RGB"/><ColorQuantization>{BINS}</ColorQuantization>'
    f"<SpatialCoherency>0</SpatialCoherency>{SHARE * 2}",
)
STRUCTURE = visual("ColorStructure", f"<Values>{'1 ' * 32}</Values>", 'colorQuant="1"')
SURFACE = visual(
    "Shape3D",
    "<Spectrum>1 200</Spectrum><PlanarSurfaces>0</PlanarSurfaces>"
    "<SingularSurfaces>0</SingularSurfaces>",
    'bitsPerBin="8"',
)
WARP = visual(
    "ParametricMotion",
    '<CoordDef originX="0" originY="0"/><MediaDuration> 5 </MediaDuration>'
    "<Parameters>1 2</Parameters>",
    'motionModel="translational"',
)
KEYS = f"<KeyTimePoint>{'<MediaTimePoint>T00</MediaTimePoint>' * 2}</KeyTimePoint>"
PATH = visual("MotionTrajectory", f'<CoordDef units="meter"/><Params>{KEYS}{function(2)}</Params>')
GRID = (
    '<GridLayoutDescriptors numOfPartX="3" numOfPartY="1" descriptorMask="101">'
    f"{edges('Descriptor') * 2}</GridLayoutDescriptors>"
)
BOX = '<SpatialLocator><Box mpeg7:dim="2 2">1 2 3 4</Box></SpatialLocator>'
POLYGON = (
    '<SpatialLocator><Polygon><Coords mpeg7:dim="6">1 2 3 4 5 6</Coords></Polygon></SpatialLocator>'
)


@pytest.mark.parametrize(
    ("content", "right", "wrong", "rule", "says"),
    [
        (STRUCTURE, 'Quant="1"', 'Quant="2"', "visual-count", "colorQuant=2 means 64"),
        (STRUCTURE, 'Quant="1"', 'Quant="0"', "value-range", "only 1 to 4"),
        (DOMINANT, ">15<", ">20<", "value-range", "add up to 40"),
        (DOMINANT, "1 2 3", "1 2 16", "value-range", "only 16 bins"),
        (DOMINANT, "RGB", "LinearMatrix", "visual-count", "ColorTransMat"),
        (SURFACE, "200", "256", "value-range", "bitsPerBin=8"),
        (WARP, "translational", "affine", "visual-count", '"affine" has 6'),
        (PATH, function(2), function(3), "visual-count", "has 2 times"),
        (GRID, '"101"', '"111"', "visual-count", "marks 3 cells"),
        (GRID, '"101"', '"11"', "visual-count", "has 2 digits"),
        (GRID, 'descriptorMask="101"', "", "visual-count", "3 by 1"),
        (BOX, "1 2 3 4", "1 2 3", "matrix-size", "needs 4"),
        (POLYGON, '"6">1 2', '"5">2', "visual-count", "neither pairs"),
        (edges(), "<BinCounts>1 ", "<BinCounts>", "invalid-value", "holds 79 values; expected 80"),
        (edges(), "<BinCounts>1 ", "<BinCounts>8 ", "invalid-value", "from 0 to 7"),
    ],
    ids=range(15),
)
def test_counts_agree_with_attributes(content, right, wrong, rule, says, tmp_path):
    assert validate(saved(tmp_path, image(content))).findings == ()
    findings = validate(saved(tmp_path, image(content.replace(right, wrong)))).findings
    assert {(each.rule, each.repairable) for each in findings} == {(rule, False)}
    assert says in findings[0].message


def test_a_trajectory_has_a_function_for_each_parameter(tmp_path):
    def region(functions):
        return document(
            '<DescriptionUnit xsi:type="MovingRegionType"><SpatioTemporalLocator>'
            f'<ParameterTrajectory motionModel="translation">{media_time()}<InitialRegion/>'
            f"<Params>{KEYS}{function(2) * functions}</Params></ParameterTrajectory>"
            "</SpatioTemporalLocator></DescriptionUnit>"
        )

    assert validate(saved(tmp_path, region(2))).findings == ()
    assert [each.rule for each in validate(saved(tmp_path, region(3))).findings] == ["visual-count"]


CLEAN = image(BOX + edges() + WARP)
UNDECLARED = CLEAN.replace(' xmlns:mpeg7="urn:mpeg:mpeg7:schema:2001"', "")


@pytest.mark.parametrize(
    "text",
    [
        UNDECLARED.replace(BOX, "").replace('xsi:type="', 'xsi:type="mpeg7:'),
        UNDECLARED,
        '<?xml version="1.0" encoding="ISO-8859-1"?><!-- <a> -->' + UNDECLARED.replace(XSI, ""),
        CLEAN.replace("mpeg7:dim", "dim"),
        CLEAN.replace("BinCounts", "bincounts").replace("EdgeHistogramType", "edgehistogram"),
        CLEAN.replace('xsi:type="EdgeHistogramType"', ""),
        CLEAN.replace("translational", "Translational").replace("1 2 3 4", "1.0 2.0 3.0 4.0"),
        image(edges() + BOX + WARP),
        image(edges() + visual("StillRegionFeature", "", tag="VisualDescriptionScheme")),
    ],
    ids=range(9),
)
def test_repair_mends_pictures_too(text, tmp_path):
    path = saved(tmp_path, text)
    findings = validate(path).findings
    assert findings
    assert all(each.repairable for each in findings)
    repair(path, tmp_path / "out.xml")
    assert validate(tmp_path / "out.xml").findings == ()
    assert "1 " * 80 in (tmp_path / "out.xml").read_text()
