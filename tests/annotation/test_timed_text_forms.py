"""Timed text as people, other systems and spreadsheets save it."""

import pytest

from mpeg7audio import InputError
from mpeg7audio.annotation.timed_text import read_timed_text

LABEL = 'Café, "noir"'
SHEET = 'FILE "a.wav" WAVE\n  TRACK 01 AUDIO\n INDEX 01 00:00:00\n  TRACK 02 AUDIO\n INDEX 01 {}\n'


def read(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    found = read_timed_text(str(tmp_path / "a.txt"), "a.wav")
    return [(each.start, each.end, *(note.text for note in each.annotations)) for each in found]


@pytest.mark.parametrize(
    "text",
    [
        f"1.25\t2.5\t{LABEL}",
        '1.25\t2.5\t"Café, ""noir"""',
        '"1.25"\t"2.5"\t"Café, ""noir"""',
        '1,25;2,5;"Café, ""noir"""',
        'start,end,label\r\n1.25,2.5,"Café, ""noir"""',
        f"1.25E+00\t2.5e0\t{LABEL}",
        f"1\r\r\n00:00:01,250 --> 00:00:02,500\r\r\n{LABEL}\r\r\n",
        f"1\n00:00:01,250 --> 00:00:02,500\n\n{LABEL}\n",
    ],
)
def test_each_form_gives_the_same_segment(tmp_path, text):
    assert read(tmp_path, text) == [(1.25, 2.5, LABEL)]


def test_a_label_keeps_quotation_marks_of_its_own(tmp_path):
    assert read(tmp_path, '1\t2\t"Well, yes"') == [(1, 2, '"Well, yes"')]


def test_a_cue_sheet_may_end_its_lines_with_carriage_returns(tmp_path):
    assert read(tmp_path, SHEET.format("00:02:00").replace("\n", "\r")) == [(0, 2), (2, None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHEET.format("00:02.50"), "line 5: the time is not"),
        ("00:01,000 --> 00:02,000\nA\n\n00:03,000 -> 00:04,000\nB", "line 4: the times are not"),
        ("1\t2\tA\nNaN\t4\tB", r"line 2: 'NaN\\t4\\tB' is not a start"),
        ("1,25,2,5,A", "line 1"),
    ],
)
def test_a_time_that_cannot_be_read_is_never_passed_over(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
