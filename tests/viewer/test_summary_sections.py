"""The figures, the bars and the lists of a summary."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box, scene
from tests.scoring.cases.case import span
from tests.scoring.cases.crops import words
from tests.scoring.every_protocol import scenes
from tests.viewer.summaries import statistics_of, summary_of, titled


def bars(sections, title):
    return [(bar["label"], bar["text"]) for bar in titled(sections, title)["bars"]]


def test_every_protocol_has_its_figures_with_the_ranking_one_first():
    sections = summary_of(scene(span(0, 100, "open")), scene(span(0, 100, "oven")), ["rctw-e2e", "iou"])
    leads = [(each["figures"][0]["name"], each["figures"][0]["value"]) for each in sections[:2]]
    assert leads == [("Average edit distance, lower is better", "1.0000"), ("H-mean", "1.0000")]
    assert sections[1]["code"].startswith("iou:iou_threshold=0.5")


def test_recall_by_height_counts_a_misread_word_as_not_found():
    truth = scene(box(0, 0, 100, 20, "OPEN"), box(200, 0, 300, 20, "LATE"), box(0, 100, 200, 200, "BAKERY"))
    found = scene(box(0, 0, 100, 20, "OPEN"), box(200, 0, 300, 20, "LAKE"), box(0, 100, 200, 200, "BAKERY"))
    sections = summary_of(truth, found, "e2e")
    assert bars(sections, "Recall by text height") == [("16–23", "50.0% of 2"), ("96 and more", "100% of 1")]
    assert titled(sections, "Recall by text height")["bars"][0]["link"]["height"] == "16-23"
    assert titled(sections, "Recall by script") is None


@pytest.mark.parametrize(
    ("protocol", "key"),
    [("e2e", "recall"), ("deteval", "recall"), ("tiou", "tiou_recall"), ("cleval:e2e=true", "e2e_recall")],
)
def test_the_bars_are_the_recalls_of_the_slices(protocol, key):
    slices = rrcdata.evaluate(*scenes(), protocol=protocol, by="script").slices
    shown = titled(summary_of(*scenes(), protocol), "Recall by script")["bars"]
    assert {bar["label"]: bar["length"] for bar in shown} == pytest.approx({s.value: s.metrics[key] for s in slices})


def test_the_confusions_are_counted():
    items = titled(summary_of(words("bob", "a b"), words("ioi", "ab"), "cer"), "Commonest confusions")["items"]
    assert [(item["text"], item["detail"]) for item in items] == [("'b' → 'i'", "2"), ("(space) → (nothing)", "1")]


@pytest.mark.parametrize(
    ("widths", "expected"),
    [
        ([7, 7, 8], [("7", "2"), ("8", "1")]),
        (
            [10, 19, 20, 99, 99],
            [("10–19", "2"), ("20–29", "1"), *((f"{i}0–{i}9", "0") for i in range(3, 9)), ("90–99", "2")],
        ),
        ([2.5, 3, 3.999, 3.5], [("2 to under 3", "1"), ("3 to under 4", "3")]),
        ([5] * 200 + [9000], [("5", "200"), ("6 and more", "1")]),
    ],
)
def test_a_bar_says_what_it_holds(widths, expected):
    sections = statistics_of(scene(*(box(0.1, 0, 0.1 + width, 10) for width in widths)))
    assert bars(sections, "Box width, in pixels") == expected


def test_outlines_in_shares_are_not_called_pixels():
    shown = bars(statistics_of(scene(*(box(0, 0, 0.5, height) for height in (0.1, 0.3, 0.3)))), "Box height, in shares")
    assert (shown[0], shown[-1]) == (("0.1 to under 0.12", "1"), ("0.3 to under 0.32", "2"))


def test_the_statistics_leave_do_not_care_out_and_show_blanks():
    regions = [span(0, 50, "a a\u200b"), span(0, 900, "zzz", ignore=True)]
    sections = statistics_of(Dataset([Sample("one", regions, source="signs"), Sample("two", [], source="signs")]))
    assert [figure["value"] for figure in sections[0]["figures"][:4]] == ["2", "2", "50.0%", "3"]
    assert bars(sections, "Text length") == [("4", "1")]
    assert bars(sections, "Pictures by their number") == [("0", "1"), ("1", "0"), ("2", "1")]
    assert bars(sections, "Pictures by source") == [("signs", "2")]
    assert [item["text"] for item in titled(sections, "The commonest")["items"]] == ["a", "␣", "U+200B"]
