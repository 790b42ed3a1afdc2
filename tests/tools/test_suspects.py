"""`suspects`: each wrong label is one suspect, and a method's own ways are none."""

import csv
import random
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import QUAD, box, codes, files, refused, scene

pytestmark = pytest.mark.usefixtures("here")
ROWS = [["Fresh", "bread,", "daily"], ["Joe's", "Café", "OPEN"], ["No", "parking", "here!"]]
WORDS = [
    box(10 + 100 * column, 10 + 40 * row, 95 + 100 * column, 30 + 40 * row, text)
    for row, texts in enumerate(ROWS)
    for column, text in enumerate(texts)
]
LINES = [box(10, 10 + 40 * row, 295, 30 + 40 * row, " ".join(texts)) for row, texts in enumerate(ROWS)]


def shifted(region, dx, dy=0):
    return replace(region, points=[(x + dx, y + dy) for x, y in region.points])


def methods(regions, count=3, text=lambda text: text):
    """Each has outlines of its own, or they would be one method."""
    read = [replace(region, text=region.text and text(region.text)) for region in regions]
    return [scene(*(shifted(region, number) for region in read)) for number in range(count)]


def with_label(index, region):
    return scene(*WORDS[:index], *filter(None, [region]), *WORDS[index + 1 :])


def listed(truth, predictions, **options):
    found = rrcdata.suspects(truth, predictions, **options).suspects
    return [(each.region, each.kind, each.label, each.proposed) for each in found]


def crops(texts, confidences=None):
    regions = [Region(text=text, confidence=confidences and confidences[i]) for i, text in enumerate(texts)]
    return Dataset([Sample(f"word_{i}", [region], kind="word") for i, region in enumerate(regions)])


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("found", [WORDS, LINES], ids=["words", "lines"])
@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (WORDS[4], []),
        (replace(WORDS[4], text="Cave"), [(4, "text", "Cave", "Café")]),
        (replace(WORDS[4], text="CAFÉ"), [(4, "text", "CAFÉ", "Café")]),
        (replace(WORDS[4], text="Cafe\u0301"), []),
        (shifted(WORDS[4], 0, 12), [(4, "outline", "Café", None)]),
        (shifted(WORDS[4], 0, 19), [(4, "outline", "Café", None)]),
        (shifted(WORDS[4], 400), [(4, "outline", "Café", None)]),
        (None, [(None, "unlabelled", None, "Café")]),
        (replace(WORDS[4], text=None, ignore=True), []),
        (replace(shifted(WORDS[4], 0, 12), text="Cave", ignore=True), []),
    ],
)
def test_one_fault_is_one_suspect(label, expected, found, count):
    assert listed(with_label(4, label), methods(found, count)) == expected


def test_words_against_a_truth_of_lines():
    assert listed(scene(*LINES), methods(WORDS)) == []
    truth = scene(replace(LINES[0], text="Fresh bead, daily"), *LINES[1:])
    assert listed(truth, methods(WORDS)) == [(0, "text", "Fresh bead, daily", "Fresh bread, daily")]


def test_detectors():
    detectors = methods(WORDS, text=lambda text: None)
    assert listed(with_label(4, shifted(WORDS[4], 0, 19)), detectors) == [(4, "outline", "Café", None)]
    assert listed(with_label(4, shifted(WORDS[4], 70)), detectors) == [(4, "outline", "Café", None)]
    assert listed(with_label(4, None), detectors) == [(None, "unlabelled", None, None)]
    assert listed(scene(*WORDS), methods(LINES, text=lambda text: None)) == []


def test_words_in_a_do_not_care_region_are_labelled():
    assert listed(scene(box(5, 5, 300, 35, ignore=True), *WORDS[3:]), methods(WORDS)) == []
    truth = scene(box(5, 5, 300, 35, ignore=True), *WORDS[3:])
    assert listed(truth, truth) == []


@pytest.mark.parametrize("habit", [str.upper, str.lower, lambda text: "".join(filter(str.isalnum, text.lower()))])
def test_what_a_method_ignores_throughout_is_no_suspect(habit):
    blind = methods(WORDS, text=habit)
    assert listed(scene(*WORDS), blind) == []
    truth = with_label(5, replace(WORDS[5], text="Open"))
    assert listed(truth, [*blind, *methods(WORDS, 2)]) == [(5, "text", "Open", "OPEN")]


def test_agreement_ranks_and_a_confirmation_speaks_against():
    labels = ["one", "two", "three", "four", "five"]
    first = crops(["one", "twa", "thrae", "fuur", "five"])
    second = crops(["one", "twa", "thrae", "four", "fiwe"])
    third = crops(["one", "two", "thrae", "four", "five"])
    found = rrcdata.suspects(crops(labels), {"a": first, "b": second, "c": third}).suspects
    assert [(each.image, each.agreeing, each.confirming) for each in found] == [
        ("word_2", ("a", "b", "c"), ()),
        ("word_1", ("a", "b"), ("c",)),
    ]
    assert 1 > found[0].score > 5 * found[1].score > 0
    assert rrcdata.suspects(crops(labels), {"c": third, "b": second, "a": first}).suspects == found


def test_a_good_method_outweighs_a_weak_one():
    labels = [f"w{number}" for number in range(40)]
    good = crops([*labels[:39], "good"])
    weak = crops([label + "x" * (number % 2 == 0) for number, label in enumerate(labels)])
    assert listed(crops(labels), [weak, good])[0] == (0, "text", "w39", "good")


@pytest.mark.parametrize("scale", [1, 100])
def test_confidences_rank_on_any_scale(scale):
    found = crops(["a1", "b1", "c1", "d"], [scale * confidence for confidence in (0.3, 0.9, 0.6, 0.8)])
    assert [proposed for *_, proposed in listed(crops("abcd"), found)] == ["b1", "c1", "a1"]


def test_the_same_results_twice_are_one_witness():
    truth = with_label(4, replace(WORDS[4], text="Cave"))
    rrcdata.write(scene(*WORDS[::-1]), "copy/", format="ic15")
    twice = rrcdata.suspects(truth, scene(*WORDS), "copy", "copy")
    assert twice.suspects == rrcdata.suspects(truth, scene(*WORDS)).suspects and codes(twice)["same-method"] == 2


def test_a_picture_without_an_answer_is_no_evidence():
    truth = Dataset([Sample("img_1", WORDS[1:]), Sample("img_2", WORDS)])
    other = Dataset([Sample("img_2", WORDS)])
    result = rrcdata.suspects(truth, scene(*WORDS), other)
    assert [(each.image, each.kind, each.confirming) for each in result.suspects] == [("img_1", "unlabelled", ())]
    assert codes(result) == {"not-predicted": 2}


@pytest.mark.parametrize("level", [None, "word"])
def test_a_region_has_its_index_in_the_file(level):
    words = [replace(word, level="word") for word in (WORDS[0], replace(WORDS[1], text="bead,"), WORDS[2])]
    truth = scene(replace(LINES[0], level="line"), *words)
    assert listed(truth, methods(WORDS[:3]), level=level) == [(2, "text", "bead,", "bread,")]


def test_results_that_say_nothing_or_belong_elsewhere():
    assert "not-compared" in codes(rrcdata.suspects(crops("ab"), crops([None, None])))
    assert "unknown-picture" in codes(refused(rrcdata.suspects, scene(*WORDS), Dataset([Sample("x_7", WORDS)])))


def test_the_command_line(cli):
    other = "100,10,190,10,190,30,100,30"
    files(".", {"gt/gt_a.txt": f"{QUAD},OPEN\n", "pred/res_a.txt": f"{QUAD},=1+1\n{other},\x1b[2J\n"})
    ran = cli("suspects", "gt", "pred", "--output", "list.csv")
    assert ran.status == 0 and "2 suspects" in ran.out and "\x1b" not in ran.out
    rows = {row["kind"]: row for row in csv.DictReader(Path("list.csv").read_text("utf-8").splitlines())}
    assert (rows["text"]["proposed"], rows["unlabelled"]["region"]) == ("'=1+1", "")
    whole = cli("suspects", "gt", "pred", "--json").json["suspects"]
    assert list(whole[0])[:6] == ["image", "region", "kind", "score", "label", "proposed"]
    assert cli("suspects", "gt", "pred", "--top", "1", "--json").json["suspects"] == whole[:1]


@pytest.mark.parametrize(("made_up", "count"), [("made_up_scenes", 200), ("made_up_crops", 2000)])
def test_three_imperfect_methods_find_nine_in_ten_planted_errors(made_up, count):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/measure_suspects.py"))
    samples = script[made_up](count, random.Random(0))
    (precision,) = script["measure"](samples, script["METHODS"]["15% misread"], seed=0, counts=[3])
    assert precision >= 0.9


def test_a_label_with_others_inside_it_confirms_itself():
    truth = scene(LINES[0], *WORDS[:2])
    assert listed(truth, truth) == []


def test_relatives_weigh_less_than_strangers():
    labels = [f"w{number}" for number in range(100)]

    def method(wrong, confidence):
        return crops([label + "x" * (i == 99 or i in wrong) for i, label in enumerate(labels)], [confidence] * 100)

    third = crops([*labels[:99], None])
    scores = [
        rrcdata.suspects(crops(labels), method(range(20), 0.5), method(wrong, 0.6), third).suspects[0].score
        for wrong in (range(20), range(20, 40))
    ]
    assert scores[0] < scores[1] / 2
