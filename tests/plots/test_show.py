import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree, html
from matplotlib.image import imread

import mpeg7audio
from mpeg7audio import show
from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.description.kinds import FAMILIES, KINDS
from mpeg7audio.description.media import Creation, Media
from tests.examples import (
    HOSTILE,
    OCTAVES,
    holding,
    hostile,
    labelled,
    series,
    write_small,
)

ON_ONE_LINE = [" ".join(text.split()) for text in HOSTILE]


def svg_texts(path):
    return {text.text for text in etree.parse(path).iter("{*}text")}


def findings_on(page):
    items = html.parse(page).iterfind(".//*[@id='validation']//li")
    return [[line.text_content() for line in item] for item in items]


def player_link(path):
    return html.parse(path).find(".//audio").get("src")


def test_the_summary_names_what_a_description_holds(cli, tmp_path):
    write_small(tmp_path / "a.xml")
    run = cli("show", "a.xml")
    lines = [" ".join(line.split()) for line in run.out.splitlines()]
    assert (run.status, lines[0]) == (0, "a.xml")
    assert "Sample rate 8,000 Hz" in lines
    assert "envelope 3 x 4 10 ms 250-1000 Hz by 1 octave 0 to 1.375" in lines
    assert "spectral_centroid 440 Hz" in lines
    assert "0:00.000 0:00.020 dog 0.75 sound class" in lines


def test_a_long_list_says_how_much_it_leaves_out():
    text = show(holding(segments=tuple(labelled(n, 1, "dog") for n in range(1020))))
    assert (text.count("dog"), "and 1,000 more" in text) == (20, True)


def test_a_rare_fault_is_not_crowded_out_of_the_summary():
    clicks = (ErrorEvent("click", 1, second) for second in range(500))
    text = show(holding(events=(*clicks, ErrorEvent("digitalzero", 2, 400.5))))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert {"drop-out 1", "click 500", "6:40.500 drop-out 2", "and 481 more"} <= set(lines)


def test_a_title_cannot_drive_the_terminal():
    text = show(holding(creation=Creation("\x1b[2J\x9b\u202eevil\x07")))
    assert text.splitlines()[0] == r"\x1b[2J\x9b\u202eevil\x07"
    assert all(line.isprintable() for line in text.splitlines())


def test_text_stays_text_in_a_figure(tmp_path):
    segments = tuple(replace(each, criteria=str(each.start)) for each in hostile().segments)
    show(replace(hostile(), segments=segments), tmp_path / "a.svg")
    texts = svg_texts(tmp_path / "a.svg")
    assert all(any(text.startswith(each[:39]) for text in texts) for each in ON_ONE_LINE)
    assert not {"img", "script"} & {
        e.tag.split("}")[1] for e in etree.parse(tmp_path / "a.svg").iter("*")
    }


def test_text_stays_text_in_a_notebook():
    tree = html.fromstring(hostile()._repr_html_())
    assert {cell.text for cell in tree.iter("td")} >= {*ON_ONE_LINE}
    assert not tree.xpath("//script | //img | //*[@onerror]")
    assert tree.xpath("//svg/path")


def test_a_notebook_image_has_low_bands_at_the_bottom():
    envelope = series("envelope", [[1, 1e-9, 1e-9, 1e-9], [np.nan] * 4], attributes=OCTAVES)
    source = html.fromstring(holding(envelope)._repr_html_()).find(".//img").get("src")
    pixels = imread(io.BytesIO(base64.b64decode(source.partition(",")[2])))
    assert pixels.shape == (4, 2, 4)
    assert (pixels[:, 0, :3].mean(axis=1) > 0.5).tolist() == [False, False, False, True]
    assert pixels[..., 3].tolist() == [[1, 0]] * 4


def test_every_descriptor_is_in_the_figure(samples, tmp_path):
    show(samples / "melody.wav", tmp_path / "a.svg", descriptors=FAMILIES)
    words = " ".join(filter(None, svg_texts(tmp_path / "a.svg"))).lower().replace("_", " ")
    expected = {kind.name.replace("_", " ") for kind in KINDS.values() if kind.family != "model"}
    assert {name for name in expected if name not in words} == set()


def test_a_png_shows_a_bright_partial_on_a_dark_ground(cli, samples, tmp_path):
    assert cli("show", samples / "bell.wav", "-d", "envelope", "-o", "A.PNG").out == "A.PNG\n"
    pixels = imread(tmp_path / "A.PNG")[..., :3]
    height, width, _ = pixels.shape
    column = pixels[int(0.3 * height) : int(0.75 * height), width // 8].mean(axis=1)
    assert column.max() > 0.8 > 0.4 > column.min()


def test_a_model_shows_each_class(samples, tmp_path):
    mpeg7audio.train(samples / "classes").write(tmp_path / "model.xml")
    text = show(tmp_path / "model.xml", tmp_path / "model.svg")
    texts = svg_texts(tmp_path / "model.svg")
    for label in ("bell", "bird", "rain"):
        assert f"\n  {label} " in text
        assert {f"{label}: {plot}" for plot in ("state spectra", "transitions", "basis")} <= texts


@pytest.mark.parametrize("values", [[0], [np.nan, np.inf], [-1, 3e38], [1e-45, 0]])
@pytest.mark.filterwarnings("error")
def test_degenerate_values_give_finite_drawings(values):
    found = [series(name, values) for name in ("power", "fundamental", "centroid", "state_path")]
    found += [
        series(name, np.tile(values, (4, 1)).T, attributes=OCTAVES) for name in ("envelope", "mfcc")
    ]
    tree = html.fromstring(holding(*found)._repr_html_())
    assert len(tree.findall(".//figure")) == 6
    assert not any("nan" in text or "inf" in text for text in tree.xpath("//@style | //@d"))


def test_the_page_lists_validation_findings(tmp_path):
    holding(series("power", [0.5, 0.25])).write(path := tmp_path / "a.xml")
    show(path, tmp_path / "a.html")
    assert "The document is valid." in (tmp_path / "a.html").read_text("utf-8")
    path.write_text(path.read_text().replace("0.25", "-0.25"))
    (finding,) = mpeg7audio.validate(path).errors
    show(path, tmp_path / "a.html")
    lines = [f"Error at line {finding.line} {finding.rule}", finding.message, finding.path]
    assert lines in findings_on(tmp_path / "a.html")


def test_a_rare_finding_is_listed_among_hundreds_that_repair_corrects(tmp_path):
    parts = [Segment(n, 1, {"power": series("power", [n / 1000])}) for n in range(300)]
    holding(segments=parts).write(path := tmp_path / "a.xml")
    path.write_text(path.read_text().replace("Raw", "raw").replace(">0.299<", ">-1<"))
    show(path, tmp_path / "a.html")
    findings = findings_on(tmp_path / "a.html")
    assert len(findings) == 200
    assert sum("value-range" in lines[0] for lines in findings) == 1
    assert ["mpeg7audio repair corrects this."] in [lines[3:] for lines in findings]


def test_a_malformed_document_fails_and_gets_a_page_that_says_why(cli, tmp_path):
    (tmp_path / "a.xml").write_text("<Mpeg7>\n<Description></Mpeg7>")
    run = cli("show", "a.xml", "-o", "a.html")
    assert (run.status, "a.xml: line 2" in run.err, "a.html" in run.err) == (1, True, True)
    ((where, message),) = findings_on(tmp_path / "a.html")
    assert (where.startswith("Error at line 2"), "Description" in message) == (True, True)
    assert html.parse(tmp_path / "a.html").find(".//*[@class='verdict invalid']") is not None


@pytest.mark.parametrize(
    ("uri", "link"),
    [
        ("a%20%23.wav", "../in/a%20%23.wav"),
        ("../in/a%20%23.wav", "../in/a%20%23.wav"),
        ("https://archive.invalid/sounds/a%20%23.wav", "../in/a%20%23.wav"),
        ("https://archive.invalid/b.wav", None),
        ("//archive.invalid/b.wav", None),
        ("%5C%5Carchive.invalid%5Cb.wav", None),
        ("{folder}/elsewhere.wav", None),
        ("file://{folder}/elsewhere.wav", None),
        ("notes.txt", None),
        ("a%00.wav", None),
    ],
)
def test_a_locator_leads_only_to_media_from_the_documents_folder(tmp_path, uri, link):
    for name in ("in/a #.wav", "in/notes.txt", "elsewhere.wav", "out/other"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("private contents")
    holding(media=Media(uri.format(folder=tmp_path))).write(tmp_path / "in/a.xml")
    show(tmp_path / "in/a.xml", tmp_path / "out/a.html")
    assert player_link(tmp_path / "out/a.html") == link
    assert "private" not in (tmp_path / "out/a.html").read_text("utf-8")


def test_the_user_can_name_the_audio(cli, tmp_path):
    write_small(tmp_path / "a.xml")
    (tmp_path / "http:b.wav").touch()
    assert cli("show", "a.xml", "--audio", "http:b.wav", "-o", "a.html").status == 0
    assert player_link(tmp_path / "a.html") == "http%3Ab.wav"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["a.xml", "-o", "a.pdf"], 2, ".html, .png or .svg"),
        (["a.xml", "--audio", "a.xml"], 2, "player"),
        (["a.xml", "--audio", "b.wav", "-o", "a.html"], 1, "b.wav"),
        (["a.xml", "-o", "a.png"], 1, "a.xml: holds no descriptors"),
        (["a.xml", "-d", "power"], 1, "describe -d power"),
        (["b.xml"], 1, "b.xml"),
        ([".", "-o", "a.html"], 2, "need a folder"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, tmp_path, arguments, status, cause):
    holding(media=Media("a.wav")).write(tmp_path / "a.xml")
    run = cli("show", *arguments)
    assert (run.status, run.out) == (status, "")
    assert cause in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["a.xml"]
