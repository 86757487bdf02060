"""`qc -o report.html`. tests/plots/ tries its table and its pages in a browser."""

import json
import os
from urllib.parse import unquote

import numpy as np
import pytest
from lxml import html

import mpeg7audio
from tests.recordings import noise, write_wave

RATE = 44100
LEFT, RIGHT = noise(3, RATE, 0), noise(3, RATE, 1)


def data_of(path):
    return json.loads(html.parse(path).getroot().get_element_by_id("data").text)


def faults_on(path):
    return {lane["name"]: lane for lane in data_of(path)["lanes"]}


@pytest.fixture
def collection(tmp_path):
    gap = np.array([LEFT, RIGHT])
    gap[0, RATE : RATE + 882] = 0
    (tmp_path / "in/box #2").mkdir(parents=True)
    write_wave(tmp_path / "in/box #2/録音.wav", gap)
    write_wave(tmp_path / "in/dead.wav", [LEFT + 0.02, 0 * RIGHT])
    write_wave(tmp_path / "in/silent.wav", 0 * LEFT)
    (tmp_path / "in/torn.wav").write_bytes(b"RIFF\0\0\0\0WAVE")
    return tmp_path / "in"


def test_each_row_leads_to_a_page_that_plays_its_recording(cli, collection, tmp_path):
    (tmp_path / "out").mkdir()
    run = cli("qc", "in", "-o", "out/report.html", "--jobs", 1)
    assert (run.status, "3 files checked, 1 failed, 3 flagged" in run.err) == (1, True)
    rows = {row["file"]: row for row in data_of(tmp_path / "out/report.html")["rows"]}
    failed = rows.pop("in/torn.wav")
    assert (failed["link"], "header" in failed["error"]) == (None, True)
    assert len(rows) == 3
    for file, row in rows.items():
        page = tmp_path / "out" / unquote(row["link"])
        assert page == tmp_path / "out/report-pages" / f"{file.removeprefix('in/')}.html"
        audio = html.parse(page).find(".//audio").get("src")
        assert (page.parent / unquote(audio)).samefile(tmp_path / file)
    (flag,) = rows["in/box #2/録音.wav"]["flags"]
    assert (flag["name"], flag["reasons"]) == ("drop-out", [["", [[1, 1.02]]]])


def test_a_page_shows_the_flags_and_each_channel_and_changes_no_row(collection, tmp_path):
    rows = mpeg7audio.qc(collection, output=tmp_path / "report.html", jobs=1)
    assert list(rows) == list(mpeg7audio.qc(collection, watch=print, jobs=1))
    page = tmp_path / "report-pages/dead.wav.html"
    assert faults_on(page)["Dead channel"]["entries"][0][:2] == [0, 3]
    (remark,) = html.parse(page).xpath("//header/p[@class='caution']/text()")
    assert remark == "DC offset: channel 1 is off by 0.020."
    titles = {plot["title"] for plot in data_of(page)["plots"]}
    assert titles >= {"Waveform", "Envelope", "Channel 1", "Channel 2"}


def test_a_lane_says_that_more_were_counted_than_are_listed(tmp_path):
    sound = LEFT.copy()
    for start in range(1000, 131_000, 1000):
        sound[start : start + 100] = 0
    row = mpeg7audio.qc(write_wave(tmp_path / "a.wav", sound), output=tmp_path / "r.html", jobs=1)
    lane = faults_on(tmp_path / "r-pages/a.wav.html")["Drop-out"]
    assert (row.drop_outs, len(lane["entries"]), lane["unlisted"]["number"]) == (130, 100, 30)


def test_pages_follow_the_rules_for_outputs(cli, collection, tmp_path):
    (collection / "torn.wav").unlink()
    (collection / "dead.wav").chmod(0o600)
    command = "qc", "in", "-o", "in/report.html", "--fail-on", "none", "--jobs", 1
    assert [cli(*command).status for _ in range(2)] == [0, 0]
    private = collection / "report-pages/dead.wav.html"
    assert {os.stat(each).st_mode & 0o077 for each in (private, collection / "report.html")} == {0}
    private.write_text("mine")
    run = cli(*command)
    assert (run.status, "--force" in run.err, private.read_text()) == (1, True, "mine")
    assert cli(*command, "--force").status == 0


def test_an_array_gets_a_page_without_audio(tmp_path):
    row = mpeg7audio.qc(LEFT, RATE, output=tmp_path / "r.html", jobs=1)
    (listed,) = data_of(tmp_path / "r.html")["rows"]
    assert listed["measures"][1] == row.loudness
    assert html.parse(tmp_path / listed["link"]).find(".//audio").get("src") is None


@pytest.mark.parametrize(
    ("sound", "rate"),
    [(LEFT[:3], RATE), (LEFT[:2000], 1000), (np.array([LEFT, -LEFT]).T, RATE)],
    ids=["three samples", "lowest rate", "channels that cancel"],
)
def test_the_plots_change_no_row_of_an_odd_recording(tmp_path, sound, rate):
    assert mpeg7audio.qc(sound, rate, output=tmp_path / "r.html") == mpeg7audio.qc(sound, rate)
