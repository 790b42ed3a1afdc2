"""Which level is scored when none is named."""

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import box, codes

WORDS = [box(0, 0, 40, 20, "Tea", level="word", parent=0), box(50, 0, 90, 20, "at", level="word", parent=0)]
LINE = box(0, 0, 90, 20, "Tea at", level="line")
PARAGRAPH = box(0, 0, 90, 20, level="paragraph")
FOUND = Dataset(Sample(name, [Region(None, "Tea at", level="line"), *WORDS]) for name in "ab")


def scored(first, second):
    result = rrcdata.evaluate(Dataset([Sample("a", first), Sample("b", second)]), FOUND, protocol="iou")
    assert "too-few-points" not in codes(result)
    warned = any(each.code == "other-levels" and each.severity == "warning" for each in result.findings)
    return [result.metrics[name] for name in ("gt_care", "det_care", "matched")], warned


def test_one_picture_without_words_does_not_change_the_level():
    assert scored([LINE, *WORDS, PARAGRAPH], [LINE, PARAGRAPH]) == ([2, 4, 2], True)
    assert scored([LINE, *WORDS, PARAGRAPH], [PARAGRAPH]) == ([2, 4, 2], True)


def test_a_do_not_care_line_without_words_hides_its_place():
    hidden = box(0, 0, 90, 20, level="line", ignore=True)
    assert scored([LINE, *WORDS, PARAGRAPH], [hidden, PARAGRAPH]) == ([2, 2, 2], False)


def test_a_picture_from_a_set_of_lines_keeps_them():
    assert scored([LINE, *WORDS, PARAGRAPH], [LINE]) == ([3, 3, 3], False)


def test_a_truth_of_lines_takes_predicted_lines_everywhere_and_their_words_place_them():
    assert scored([LINE], []) == ([1, 2, 1], False)
