import re
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mpeg7audio.description.times import (
    format_duration,
    format_time_point,
    parse_duration,
    parse_time_point,
)
from mpeg7audio.document import numbers
from mpeg7audio.document.dialects.spelling import respell_time
from mpeg7audio.document.numbers import format_numbers, parse_numbers, scan_numbers
from mpeg7audio.validation.time_rules import length_problem, point_problem

# The lexical space of float in XML Schema Part 2.
FLOAT = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([Ee][+-]?[0-9]+)?|-?INF|NaN")
PIECES = [*'0123456789.eE+-,[]"{}_ \n\t\u00a0\u0663', "  ", "true", "null", "NaN", "INF", "1e999"]


@given(arrays(np.float32, st.tuples(st.integers(1, 5), st.integers(1, 5))))
def test_every_float_reads_back_exactly(values):
    found = parse_numbers(format_numbers(values).decode())
    assert np.array_equal(found, values.ravel(), equal_nan=True)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.sampled_from([2, 1000]))
def test_any_text_is_judged_word_by_word_wherever_blocks_fall(monkeypatch, text, block):
    monkeypatch.setattr(numbers, "_BLOCK", block)
    words = re.findall(r"[^ \t\n]+", text)
    found = scan_numbers(text, np.float64)
    flaws = sum(flaw.occurrences for flaw in (found.unreadable, found.misspelt) if flaw)
    assert (found.count, flaws) == (len(words), sum(not FLOAT.fullmatch(word) for word in words))
    if not flaws:
        assert np.array_equal(found.values, list(map(float, words)), equal_nan=True)


@pytest.mark.parametrize("text", ["1,2", "1, 2", "true", "[1]", '"1"', "1 2] [3", "1\u00a02", "1e"])
def test_json_that_is_no_list_of_floats_is_refused(text):
    with pytest.raises(ValueError, match="is not a number"):
        parse_numbers(text)


def test_foreign_spellings_are_read_as_meant():
    found = scan_numbers("2 -1.#IND00 nan 1.#INF -Infinity -3")
    assert np.array_equal(found.values, [2, np.nan, np.nan, np.inf, -np.inf, -3], equal_nan=True)
    assert (found.low, found.high, found.non_finite) == (-3, 2, 4)
    assert found.misspelt == ("-1.#IND00", 2, 4)


@given(st.fractions(0, Fraction(86399), max_denominator=192000))
def test_times_read_back_exactly(time):
    assert parse_duration(format_duration(-time)) == -time
    assert parse_time_point(format_time_point(time)) == time
    assert point_problem(format_time_point(time)) is None


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*"PTDHMSNFZ-+:. 019\u0663", "PT", "T00", ":00", "2001-", "9" * 5000]),
        max_size=10,
    ).map("".join)
)
def test_no_text_makes_a_time_parser_fail_in_any_other_way(text):
    for parse in (parse_duration, parse_time_point):
        with suppress(ValueError):
            assert isinstance(parse(text), Fraction)
    for problem in (point_problem(text), length_problem(text, "MediaDuration")):
        assert problem is None or len(problem) < 200
    for duration in (True, False):
        correction = respell_time(text, duration=duration)
        assert correction is None or correction[0] != text
