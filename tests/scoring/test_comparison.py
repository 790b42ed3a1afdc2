import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import box, scene


def answers(right, total=400):
    return Dataset(Sample(i, [Region(text="a" if i in right else "b")], kind="word") for i in range(total))


def test_a_method_does_not_differ_from_itself():
    result = rrcdata.compare(answers(range(400)), answers(range(200)), answers(range(200)), protocol="words")
    assert (result.difference, result.interval, result.p_value, result.most_different) == (0, (0, 0), 1, ())
    assert result.a.interval == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.004)


def test_pairing_finds_a_small_steady_gain_and_not_a_shuffled_one():
    truth, better = answers(range(400)), answers(range(212))
    steady = rrcdata.compare(truth, better, answers(range(200)), protocol="words")
    shuffled = rrcdata.compare(truth, better, answers(range(200, 400)), protocol="words")
    assert steady.difference == shuffled.difference == pytest.approx(0.03)
    assert steady.p_value < 0.001 and steady.interval[0] > 0 and steady.most_different[0].id == "200"
    assert shuffled.p_value == pytest.approx(0.54, abs=0.05) and shuffled.interval[0] < 0
    assert shuffled == rrcdata.compare(truth, better, answers(range(200, 400)), protocol="words")
    assert (
        shuffled.p_value != rrcdata.compare(truth, better, answers(range(200, 400)), protocol="words", seed=1).p_value
    )


def test_pixellink_against_drrg(cli, reference, ic15):
    methods = reference / "scores/sub/pixellink.zip", reference / "corpus/ic15/submissions/task1_drrg.zip"
    result = cli("compare", ic15, *methods, "--protocol", "iou", "--json").json
    scores = [rrcdata.evaluate(ic15, method, protocol="iou").metrics["hmean"] for method in methods]
    assert result["interval"][0] < result["difference"] == scores[0] - scores[1] < result["interval"][1]


def span(left, right, text=None, **fields):
    return box(left, 0, right, 10, text, **fields)


@pytest.mark.parametrize(
    ("protocol", "words", "detections", "expected"),
    [
        ("tiou", [span(0, 100)], [span(0, 99)], {"tiou_recall": 0.99}),
        ("tiou", [span(0, 100)], [span(0, 80)], {"tiou_recall": 0.64, "tiou_precision": 0.8}),
        (
            "tiou",
            [span(0, 100), span(100, 200, ignore=True)],
            [span(0, 125)],
            {"tiou_precision": 0.64, "siou_hmean": 0.8},
        ),
        ("tedeval", [span(0, 100, "abcd")], [span(0, 50), span(50, 100)], {"recall": 1, "precision": 0.5}),
        ("tedeval", [span(0, 80, "abcd")], [span(10, 70)], {"recall": 0.75}),
        (
            "cleval",
            [span(0, 100, "abcd")],
            [span(0, 50), span(50, 100), span(200, 300)],
            {"recall": 0.75, "precision": 0.8},
        ),
        (
            "cleval:e2e=true",
            [span(0, 45, "ab"), span(55, 100, "cd")],
            [span(0, 100, "abxd")],
            {"e2e_recall": 0.75, "e2e_precision": 0.5},
        ),
    ],
)
def test_research_protocols(protocol, words, detections, expected):
    metrics = rrcdata.evaluate(scene(*words), scene(*detections), protocol=protocol).metrics
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)
