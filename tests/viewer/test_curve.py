"""The best threshold gives what the summary says, when it is handed to `--min-confidence`."""

import random

import numpy as np
import pytest

import rrcdata
from rrcdata import Dataset, Sample
from rrcdata.scoring.registry import PROTOCOLS
from rrcdata.viewer.summary import trials
from tests.helpers import scene
from tests.scoring.cases.case import span
from tests.scoring.every_protocol import SPECS, sides
from tests.viewer.summaries import summary_of, titled

WITHOUT_RECALL = ("rctw-e2e", "video-tracking", "video-e2e")
WITH_CURVES = [
    spec for spec in SPECS if PROTOCOLS[spec.partition(":")[0]].kind == "scene" and spec not in WITHOUT_RECALL
]
PREFIXES = {"tiou": "tiou_", "cleval:e2e=true": "e2e_", "hiertext:e2e=true": "e2e_"}


def curve_of(truth, found, protocol, **options):
    return titled(summary_of(truth, found, protocol, **options), "Precision against recall")


def assert_is_scored_so(point, truth, found, protocol):
    metrics = rrcdata.evaluate(truth, found, protocol=protocol, min_confidence=float(point["threshold"])).metrics
    for name in ("precision", "recall", "hmean"):
        assert point[name] == pytest.approx(metrics[PREFIXES.get(protocol, "") + name], abs=1e-12)


def rivals(pictures, digits, detections=5):
    """Several detections vie for each word, and the better ones tend to be surer."""
    chance = random.Random(3)

    def detection():
        off = chance.randrange(60)
        left = 70 * chance.randrange(3) + off
        confidence = round(chance.random() - off / 60, digits)
        return span(left, left + 100, chance.choice(["open", "oven"]), confidence=confidence, script="Latin")

    row = [span(left, left + 100, "open", script="Latin") for left in (0, 70, 140)]
    truth = Dataset(Sample(number, row) for number in range(pictures))
    return truth, Dataset(Sample(number, [detection() for _ in range(detections)]) for number in range(pictures))


@pytest.mark.parametrize("protocol", WITH_CURVES)
def test_the_points_are_what_evaluate_gives(protocol):
    both = rivals(6, digits=1)
    curve = curve_of(*both, protocol)
    checked = [] if protocol == "rctw" else curve["points"][::4]  # its own figures are always those of its best rank
    for point in [curve["best"], *checked]:
        assert_is_scored_so(point, *both, protocol)
    assert curve["best"]["hmean"] >= max(point["hmean"] for point in curve["points"]) - 1e-12
    assert "tried" not in curve["note"]


@pytest.mark.parametrize("protocol", ["iou", "deteval"])
@pytest.mark.parametrize(
    ("right", "wrong", "spelled"),
    [
        (0.8, 0.3, "0.8"),
        (0.99996, 0.99995, "0.99996"),
        (0.99996, 0.5, "0.99"),
        (float(np.float32(0.7)), 0.6, "0.69"),
        (float(np.float32(0.7)), 0.695, "0.699"),
        (0.1 + 0.2, 0.3, "0.30000000000000004"),
        (96.53, 96.1, "96.5"),
        (100, 99, "100"),
        (0.000012345, 0, "0.000012"),
        (-1.234, -1.3, "-1.24"),
        (0, -1, "0"),
        (3e-200, 0, "3E-200"),
    ],
)
def test_the_threshold_is_short_and_keeps_exactly_its_detections(cli, tmp_path, protocol, right, wrong, spelled):
    truth = scene(span(0, 100))
    found = scene(span(0, 100, confidence=right), span(200, 300, confidence=wrong))
    curve = curve_of(truth, found, protocol)
    assert (curve["best"]["threshold"], curve["best"]["hmean"]) == (spelled, 1)
    rrcdata.convert(found, tmp_path / "all.parquet")
    assert cli("filter", tmp_path / "all.parquet", tmp_path / "kept.parquet", *curve["code"].split()).status == 0
    assert rrcdata.evaluate(truth, tmp_path / "kept.parquet", protocol=protocol).metrics["hmean"] == 1


def test_the_threshold_lets_in_nothing_that_was_already_left_out():
    found = scene(span(0, 100, confidence=0.5678), span(200, 300, confidence=0.562))
    assert curve_of(scene(span(0, 100)), found, "iou", min_confidence=0.565)["best"]["threshold"] == "0.567"


@pytest.mark.parametrize(
    ("pictures", "detections", "budget", "says_estimate"), [(10, 80, 20_000, False), (200, 5, 2000, True)]
)
def test_past_the_limit_the_best_of_those_tried_is_exact(monkeypatch, pictures, detections, budget, says_estimate):
    both = rivals(pictures, 6, detections)
    highest = curve_of(*both, "mlt")["best"]["hmean"]
    monkeypatch.setattr(trials, "_BUDGET", budget)
    curve = curve_of(*both, "mlt")
    assert "were tried" in curve["note"] and ("estimate" in curve["note"]) == says_estimate
    assert_is_scored_so(curve["best"], *both, "mlt")
    assert highest - 0.02 < curve["best"]["hmean"] <= highest


def test_pictures_that_could_not_be_scored_by_themselves_do_not_stop_the_curve():
    truth = Dataset([Sample(0, [span(0, 100, script="Latin")]), Sample(1, [span(0, 100, script="Arabic")])])
    found = Dataset([Sample(0, [span(0, 100, confidence=0.9)]), Sample(1, [span(200, 300, confidence=0.1)])])
    assert curve_of(truth, found, "mlt:script=Latin")["best"]["threshold"] == "0.9"


@pytest.mark.parametrize("protocol", [*WITHOUT_RECALL, "cer", "words", "pixels"])
def test_some_protocols_have_no_curve(protocol, tmp_path):
    assert curve_of(*sides(protocol, tmp_path), protocol) is None


def test_there_is_none_without_confidences():
    assert curve_of(scene(span(0, 100)), scene(span(0, 100)), "iou") is None
