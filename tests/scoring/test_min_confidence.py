import pytest

import rrcdata
from tests.helpers import box, codes, refused, scene

TRUTH = scene(box(0, 0, 90, 20, "OPEN"), box(0, 30, 90, 50, "LATE"))
FOUND = scene(
    box(0, 60, 90, 80, "III", confidence=0.2),
    box(0, 0, 90, 20, "OPEN", confidence=0.9),
    box(0, 30, 90, 50, "LATE", confidence=0.5),
)


@pytest.mark.parametrize(("minimum", "kept", "hmean"), [(0, 3, 0.8), (0.5, 2, 1), (0.6, 1, 2 / 3)])
def test_it_scores_what_filter_would_keep_and_is_in_the_signature(minimum, kept, hmean):
    result = rrcdata.evaluate(TRUTH, FOUND, protocol="e2e", min_confidence=minimum)
    assert (result.metrics["det_care"], result.metrics["hmean"]) == (kept, pytest.approx(hmean))
    assert (
        result.metrics == rrcdata.evaluate(TRUTH, rrcdata.filter(FOUND, min_confidence=minimum), protocol="e2e").metrics
    )
    assert result.signature.endswith(f",min_confidence={float(minimum)}")
    assert rrcdata.evaluate(TRUTH, FOUND, protocol=result.signature).results == result.results
    assert rrcdata.compare(TRUTH, FOUND, protocol="e2e", min_confidence=minimum).rows[0].metrics == result.metrics


def test_each_protocol_may_have_its_own():
    result = rrcdata.evaluate(TRUTH, FOUND, protocol=["iou", "e2e:min_confidence=0.6", "lsvt:min-confidence=0.5"])
    assert [score.metrics["det_care"] for score in result.results] == [3, 1, 2]
    twice = refused(rrcdata.evaluate, TRUTH, FOUND, protocol="iou:min_confidence=0.6", min_confidence=0.5)
    assert codes(twice) == {"usage": 1}


def test_matches_keep_the_positions_of_the_source():
    (score,) = rrcdata.evaluate(TRUTH, FOUND, protocol="iou", min_confidence=0.5).results
    assert score.matches() == [("img_1", 0, 1, True), ("img_1", 1, 2, True)]


def test_a_prediction_without_a_confidence_cannot_be_judged():
    found = scene(box(0, 0, 90, 20, confidence=0.9), box(0, 30, 90, 50))
    assert codes(refused(rrcdata.evaluate, TRUTH, found, protocol="iou", min_confidence=0.5)) == {"some-confidences": 1}


def test_a_minimum_that_nothing_reaches_is_told():
    result = rrcdata.evaluate(TRUTH, FOUND, protocol="iou", min_confidence=50)
    assert (result.metrics["hmean"], codes(result)) == (0, {"nothing-left": 1, "filtered": 3})


@pytest.mark.parametrize("value", ["nan", "inf", "high"])
def test_it_must_be_a_number(cli, value):
    assert cli("evaluate", "gt", "pred", "--protocol", "iou", "--min-confidence", value).status == 2
