"""The protocol hiertext among the others: its level, its refusals and its files."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region
from tests.helpers import codes, refused, scene
from tests.scoring.cases.case import span
from tests.scoring.cases.hiertext import line, lines, page, paragraph

pytestmark = pytest.mark.usefixtures("here")
TEA = span(0, 29, "Tea")
ROOM = span(50, 79, "room")
OPEN = span(200, 259, "Open")
TRUTH = page(paragraph(line(TEA, ROOM, text="Tea room", outline=span(0, 79)), line(OPEN, text="Open", outline=OPEN)))
FOUND = lines(line(TEA, ROOM, text="Tea room"), line(span(300, 359, "x"), text="x"))
LEVELS = [f"hiertext:level={level}" for level in ("word", "line", "paragraph")]


def test_one_run_scores_every_level_and_other_protocols_as_each_does_alone():
    protocols = [*LEVELS, "iou"]
    together = rrcdata.evaluate(TRUTH, FOUND, protocol=protocols).results
    assert [(score.metrics["matched"], score.metrics["gt_care"]) for score in together] == [
        (2, 3),
        (1, 2),
        (1, 1),
        (2, 3),
    ]
    assert together == tuple(rrcdata.evaluate(TRUTH, FOUND, protocol=each).results[0] for each in protocols)
    assert rrcdata.evaluate(TRUTH, FOUND, protocol=[score.signature for score in together]).results == together


def test_the_shared_level_sets_its_own():
    own, other = rrcdata.evaluate(TRUTH, FOUND, protocol=["hiertext", "lsvt"], level="line").results
    assert (own.signature, other.signature) == ("hiertext:level=line,e2e=false,mask_stride=1", "lsvt:level=line")
    assert own == rrcdata.evaluate(TRUTH, FOUND, protocol=own.signature).results[0]
    assert other == rrcdata.evaluate(TRUTH, FOUND, protocol=other.signature).results[0]
    assert other.metrics["recall"] == 1 / 2


@pytest.mark.parametrize(
    ("protocol", "level"),
    [
        ("hiertext:level=paragraph,e2e=true", None),
        ("hiertext:e2e=true", "paragraph"),
        ("hiertext:level=word", "line"),
        ("hiertext", "char"),
        ("hiertext:mask_stride=0", None),
    ],
)
def test_options_that_do_not_go_together_are_wrong_usage(protocol, level):
    assert codes(refused(rrcdata.evaluate, TRUTH, FOUND, protocol=protocol, level=level)) == {"usage": 1}


def test_matches_count_the_regions_of_all_levels():
    assert rrcdata.evaluate(TRUTH, FOUND, protocol=LEVELS[1]).results[0].matches() == [("img_1", 1, 1, True)]


def test_a_minimum_confidence_and_a_lexicon_apply_to_the_level_that_is_scored():
    sure = {"Tea room": 0.9, "x": 0.1}
    regions = [replace(each, confidence=sure[each.text]) if each.level == "line" else each for each in FOUND[0].regions]
    regions[1] = replace(regions[1], text="Tea roon")
    protocol = "hiertext:level=line,e2e=true"
    result = rrcdata.evaluate(TRUTH, scene(*regions), protocol=protocol, min_confidence=0.5, lexicon=["Tea room"])
    assert (result.metrics["det_care"], result.metrics["e2e_matched"], result.metrics["tightness"]) == (1, 1, 1)
    rrcdata.evaluate(TRUTH, scene(*regions), protocol=protocol, report="report.html")
    assert "Tea roon" in Path("report.html").read_text("utf-8")


def test_the_report_and_the_table_are_of_the_level():
    result = rrcdata.evaluate(TRUTH, FOUND, protocol=LEVELS[1:], report="report.html", per_image="table.csv")
    assert "too-few-points" not in codes(result)
    assert "Tea room" in Path("report.html").read_text("utf-8")
    rows = csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines())
    assert [(row["gt_care"], float(row["tightness"])) for row in rows] == [("2", 1), ("1", 0.5)]


def test_methods_are_compared_by_panoptic_quality():
    def many(dataset):
        return Dataset([replace(dataset[0], id=f"img_{number}") for number in range(8)])

    result = rrcdata.compare(many(TRUTH), {"some": many(FOUND), "all": many(TRUTH)}, protocol=LEVELS[2])
    assert (result.a.score, result.b.score) == pytest.approx((2 / 3 * 1 / 2, 1))


def test_what_the_script_refuses_is_scored_with_a_warning():
    found = lines(line(span(0.4, 28.6), span(50, 79)), line(outline=OPEN))
    result = rrcdata.evaluate(TRUTH, found, protocol=LEVELS[1])
    assert (result.metrics["pq"], codes(result)) == (1, {"script-refuses": 2})


@pytest.mark.parametrize(
    ("truth", "found", "code"),
    [
        (scene(TEA, width=400, height=100), FOUND, "cannot-score"),
        (scene(*TRUTH[0].regions), scene(TEA), "no-size"),
        (TRUTH, lines(line()), "too-few-points"),
        (TRUTH, scene(Region([(0, 0), (29, 10)])), "too-few-points"),
        (scene(*TRUTH[0].regions, width=2**31 - 1, height=2**31 - 1), scene(TEA), "limit"),
        (scene(*TRUTH[0].regions, width=9000, height=9000), scene(Region([(0, 0), (9, 8999)] * 500)), "limit"),
    ],
    ids=["no lines", "no sizes", "an empty line", "two points", "a vast picture", "a vast comb"],
)
def test_lines_that_cannot_be_drawn_are_refused(truth, found, code):
    assert codes(refused(rrcdata.evaluate, truth, found, protocol=LEVELS[1])) == {code: 1}


def test_a_size_may_be_given():
    truth = scene(*TRUTH[0].regions)
    assert rrcdata.evaluate(truth, scene(OPEN), protocol=LEVELS[1], image_size="400x100").metrics["matched"] == 1


def test_a_picture_without_predictions_counts_as_empty():
    truth = Dataset([TRUTH[0], replace(TRUTH[0], id="img_2")])
    result = rrcdata.evaluate(truth, FOUND, protocol=LEVELS[1])
    assert (result.metrics["recall"], codes(result)) == (1 / 4, {"no-predictions": 1})
