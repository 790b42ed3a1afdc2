"""The report blames what the protocol counted as lost."""

import re
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box

pytestmark = pytest.mark.usefixtures("here")
ROW = [box(100 * i, 0, 100 * i + 90, 20, "ABCDEFGHIJ") for i in range(4)]


def cards(protocol, **found):
    """Each picture's id and number of errors, in the report's order."""
    truth = Dataset(Sample(name, ROW) for name in found)
    predictions = Dataset(Sample(name, regions) for name, regions in found.items())
    rrcdata.evaluate(truth, predictions, protocol=protocol, report="report.html")
    listed = re.findall(r"<h3><span>(\w+)</span>\s*<small>(\d+) error", Path("report.html").read_text("utf-8"))
    return [(name, int(errors)) for name, errors in listed]


def test_a_merge_at_full_credit_is_no_error():
    assert cards("deteval", merged=[box(0, 0, 390, 20)], missed=ROW[1:]) == [("missed", 1), ("merged", 0)]


def test_a_merge_that_costs_is_one():
    assert cards("wolf", perfect=ROW, merged=[box(0, 0, 390, 20)]) == [("merged", 4), ("perfect", 0)]


@pytest.mark.parametrize("protocol", ["tedeval", "cleval", "tiou"])
def test_words_that_are_cut_short_are_errors(protocol):
    cut = [box(100 * i, 0, 100 * i + 50, 20) for i in range(4)]
    assert cards(protocol, alarm=[*ROW, box(0, 50, 30, 70)], cut=cut) == [("cut", 4), ("alarm", 1)]


def test_texts_that_are_nearly_right_cost_little_by_edit_distance():
    slips = [box(100 * i, 0, 100 * i + 90, 20, "ABCDEFGHIX") for i in range(4)]
    assert cards("lsvt-e2e", slips=slips, missed=ROW[1:]) == [("missed", 1), ("slips", 4)]
