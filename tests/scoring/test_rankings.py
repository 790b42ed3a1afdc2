"""`compare` and the report under protocols that rank otherwise: by a cost, by a pooled AP, or over videos."""

import csv
import itertools
import random
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import codes, finding, refused
from tests.scoring.cases.case import span
from tests.scoring.cases.video import film, seen, videos
from tests.viewer.summaries import pictures_of, report_of, summary_of, titled, words_in


def signs(misread, count=12):
    return Dataset(Sample(i, [span(0, 100, "oven" if i in misread else "open")]) for i in range(count))


@pytest.fixture
def readers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, misread in [("gt", ()), ("poor", range(12)), ("good", range(3)), ("fair", range(4))]:
        rrcdata.write(signs(misread), f"{name}.parquet")


def test_the_fewest_edits_rank_first(cli, readers):
    methods = ["poor.parquet", "good.parquet", "fair.parquet"]
    rows = cli("compare", "gt.parquet", *methods, "--protocol", "rctw-e2e", "--json").json["rows"]
    assert [(row["rank"], row["among_best"]) for row in rows] == [(3, False), (1, True), (2, True)]
    assert all(row["lower_is_better"] for row in rows)


@pytest.mark.parametrize(("methods", "better"), [(("good", "poor"), "A"), (("poor", "good"), "B")])
def test_the_verdict_goes_to_the_lower_cost(cli, readers, methods, better):
    ran = cli("compare", "gt.parquet", *(f"{name}.parquet" for name in methods), "--protocol", "rctw-e2e")
    assert f"{better} is better" in ran.out and "Lower is better" in ran.out


def test_a_cost_is_no_percentage_in_a_table(readers):
    options = {"protocol": ["rctw-e2e", "e2e"], "output": ["t.md", "t.csv"]}
    rrcdata.compare("gt.parquet", "poor.parquet", "good.parquet", **options)
    table = Path("t.md").read_text("utf-8")
    assert "| good | **0.25** [" in table and "| poor | 1.00 [1.00, 1.00] |" in table and "**75.0**" in table
    assert "Under rctw-e2e, lower is better." in table
    lines = csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines())
    assert {(line["protocol"], line["lower_is_better"]) for line in lines} == {("rctw-e2e", "true"), ("e2e", "false")}


def test_the_report_shows_the_costliest_pictures_first():
    found = Dataset(Sample(i, [span(0, 100, text)]) for i, text in enumerate(["open", "x", "oven"]))
    assert [picture["id"] for picture in pictures_of(signs((), 3), found, "rctw-e2e")] == ["1", "2", "0"]
    lead = summary_of(signs((), 3), found, "rctw-e2e")[0]["figures"][0]
    assert (lead["key"], lead["name"]) == ("average_edit_distance", "Average edit distance, lower is better")


def test_the_list_of_protocols_says_where_lower_is_better(cli):
    listed = cli("protocols", "--json").json["protocols"]
    assert [protocol["name"] for protocol in listed if protocol["lower_is_better"]] == ["cer", "wer", "rctw-e2e"]


def lines(count):
    return Dataset(Sample(i, [span(0, 100), span(200, 300)]) for i in range(count))


def detector(seed, count, scale=1):
    draw = random.Random(seed)

    def detections():
        lefts = draw.sample([0, 200, 400, 600], draw.randint(1, 4))
        return [span(left, left + 100, confidence=scale * draw.random()) for left in lefts]

    return Dataset(Sample(i, detections()) for i in range(count))


def test_the_interval_of_an_ap_is_that_of_scoring_drawn_pictures_again():
    found = list(detector(1, 30))
    draw = random.Random(0)

    def ap_of_a_resample():
        drawn = Dataset(Sample(i, draw.choice(found).regions) for i in range(30))
        return rrcdata.evaluate(lines(30), drawn, protocol="rctw").metrics["ap"]

    scores = sorted(ap_of_a_resample() for _ in range(200))
    (row,) = rrcdata.compare(lines(30), Dataset(found), protocol="rctw").rows
    assert row.metric == "ap" and row.interval == pytest.approx((scores[4], scores[195]), abs=0.035)


def test_the_same_detections_in_a_better_order_are_better():
    def ranked(hit, miss):
        return Dataset(Sample(i, [span(0, 100, confidence=hit), span(400, 500, confidence=miss)]) for i in range(20))

    result = rrcdata.compare(lines(20), ranked(0.9, 0.1), ranked(0.1, 0.9), protocol="rctw")
    assert (result.a.score, result.b.score) == (0.5, 0.25)
    assert result.p_value < 0.01 and result.most_different[0].effect > 0
    assert (result.most_different[0].a, result.most_different[0].b) == (0.5, 0.25)


def test_the_scale_of_a_methods_scores_changes_no_comparison():
    results = [rrcdata.compare(lines(12), detector(1, 12), detector(2, 12, s), protocol="rctw") for s in (1, 100)]
    assert results[0].p_value == results[1].p_value and results[0].most_different == results[1].most_different
    same = rrcdata.compare(lines(12), detector(1, 12), detector(1, 12, 100), protocol="rctw")
    assert (same.difference, same.p_value) == (0, 1)


def test_methods_without_any_detection_can_be_compared():
    nothing = Dataset(Sample(i, []) for i in range(8))
    result = rrcdata.compare(lines(8), detector(1, 8), nothing, protocol="rctw")
    assert result.b.interval == (0, 0) and result.difference == result.a.score > 0


def test_duplicates_that_lift_recall_are_warned_of():
    found = [span(0, 100, confidence=0.9), span(0, 90, confidence=0.8), span(200, 300, confidence=0.7)]
    result = rrcdata.evaluate(lines(1), Dataset([Sample(0, found)]), protocol="rctw")
    warning = finding(result, "duplicate-hits")
    assert (warning.severity, warning.count, warning.places[0].region) == ("warning", 1, 1) and "iou" in warning.cure
    assert not rrcdata.evaluate(lines(1), Dataset([Sample(0, found[1:])]), protocol="rctw").findings


def test_an_ap_needs_every_score():
    found = Dataset([Sample(0, [span(0, 100, confidence=0.9), span(200, 300)])])
    assert codes(refused(rrcdata.evaluate, lines(1), found, protocol="rctw")) == {"some-confidences": 1}


def clips(count, frames=20, tracked=20):
    return videos(**{f"v{i}": [[seen(1)]] * tracked + [[]] * (frames - tracked) for i in range(count)})


def test_many_frames_of_few_videos_prove_nothing():
    result = rrcdata.compare(clips(3), clips(3), clips(3, tracked=5), protocol="video-tracking")
    assert (result.images, result.unit, result.interval, result.p_value) == (3, "video", None, 2 / 2**3)
    assert "6 videos" in finding(result, "few-pictures").cause
    assert [(each.id, each.a, each.b) for each in result.most_different] == [(f"v{i}", 1, 0.25) for i in range(3)]


def test_videos_are_drawn_whole():
    found = videos(**{f"v{i}": [[seen(1)]] * (20 if i else 0) for i in range(6)})
    (row,) = rrcdata.compare(clips(6), found, protocol="video-tracking").rows
    # The one video that scores 0 is drawn three times or more in 6% of resamples, and four times or more in 0.9%.
    assert row.interval == pytest.approx((3 / 6, 1))


def test_a_table_of_frames_and_videos_says_which_is_which(tmp_path):
    protocols = ["iou", "video-tracking"]
    rrcdata.compare(clips(6), clips(6, tracked=10), protocol=protocols, output=tmp_path / "t.md")
    table = (tmp_path / "t.md").read_text("utf-8")
    assert "on 120 pictures. Those under video-tracking are on 6 videos." in table
    assert all(f"video-tracking {name}" in table for name in ("MOTA", "MOTP", "IDF1", "ATA"))


def test_each_video_has_a_row():
    truth = videos(a=[[seen(1)]] * 4, b=[[seen(1)]])
    (score,) = rrcdata.evaluate(truth, videos(a=[[seen(7)]], b=[[seen(7)]]), protocol="video-tracking").results
    assert [(row["id"], row["mota"], row["misses"]) for row in score.per_image()] == [("a", 0.25, 3), ("b", 1, 0)]
    assert score.matches() == [("a/1", 0, 0, True), ("b/1", 0, 0, True)]


def test_the_report_of_a_video_shows_switches_and_wrong_tracks():
    truth = film(*[[seen(1, says="OPEN")]] * 3)
    answers = zip(itertools.count(7), ["OPEN", "OPEN", "<b>"])
    found = film(*([seen(track, says=text)] for track, text in answers))
    report = report_of(truth, found, "video-e2e")
    assert words_in(report, "cause", "text", "note")[1::2] == [
        ("ok", "OPEN", "track 7"),
        ("switch", "OPEN", "track 8"),
        ("wrong", "<b>", "track 9"),
    ]
    assert report["overview"]["subtitle"].endswith("3 frames")
    assert titled(report["summary"], "Videos")["rows"][0][0]["text"] == "clip"


@pytest.mark.parametrize(("text", "shown"), [("ab", True), ("?!", False)])
def test_the_report_of_edits_shows_only_false_alarms_that_cost_some(text, shown):
    found = Dataset([Sample(0, [span(0, 100, "open"), span(200, 300, text)])])
    assert pictures_of(signs((), 1), found, "rctw-e2e")[0]["causes"] == (["false"] if shown else [])
