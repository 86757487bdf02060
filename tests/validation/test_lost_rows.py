"""A series that has lost rows stays invalid, and one with a wrong count is corrected."""

import pytest

from mpeg7audio import read, repair, validate
from tests.documents import audio, descriptor, envelope, media_time, parts, power, saved, scalars

SECOND = media_time(duration="PT1S")


def frames(rows, dim=100, total=100):
    return envelope("1 2 3\n" * rows, dim=f"{dim} 3", total=total)


def scaled(rows):
    fields = f'<Scaling ratio="4" numOfElements="25"/><Mean>{"1 " * rows}</Mean>'
    return descriptor("AudioPower", scalars(fields, 100))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (SECOND + frames(85), "15 rows are missing"),
        (SECOND + frames(99), "1 row is missing"),
        (frames(85), "mpeg7:dim and totalNumOfSamples agree on 100"),
        (SECOND + frames(85, total=300), "15 rows are missing"),
        (SECOND + frames(85, total=7), "mpeg7:dim and the segment's duration agree"),
        (SECOND + frames(85, dim=85), "totalNumOfSamples and the segment's duration agree"),
        (SECOND + power("1 " * 90, 100), "10 rows are missing"),
        (SECOND + scaled(20), "5 rows are missing"),
    ],
    ids=range(8),
)
def test_a_loss_is_named_and_survives_repair_and_rewriting(content, says, tmp_path):
    path = saved(tmp_path, audio(content))
    (finding,) = validate(path).findings
    assert (finding.rule, finding.repairable) == ("missing-rows", False)
    assert says in finding.message
    result = repair(path, tmp_path / "out.xml")
    assert (result.changes, result.report.status) == ((), "invalid")
    description = read(path)
    assert description.descriptors
    assert says in description.corrections[0]
    description.write(tmp_path / "again.xml")
    assert [each.rule for each in validate(tmp_path / "again.xml").findings] == ["missing-rows"]


@pytest.mark.parametrize(
    "content",
    [
        SECOND + frames(100, total=300),
        SECOND + frames(100, dim=150),
        SECOND + frames(100, dim=200, total=200),
        SECOND + frames(100, dim=90, total=90),
        SECOND + power("1 " * 100, 150),
        power("1 " * 90, 100),
    ],
    ids=["numbers", "dim", "cut with its segment", "too small", "against the duration", "alone"],
)
def test_a_count_that_nothing_supports_is_corrected(content, tmp_path):
    result = repair(saved(tmp_path, audio(content)), tmp_path / "out.xml")
    assert result.changes
    assert result.report.findings == ()


def test_a_first_track_may_be_shorter_than_the_recording(tmp_path):
    tracks = parts("", attributes='criteria="tracks"').replace("Temporal", "MediaSource")
    for others, expected in ((tracks, []), (parts(""), ["series-short"])):
        findings = validate(saved(tmp_path, audio(SECOND + power() + others))).findings
        assert [each.rule for each in findings] == expected
