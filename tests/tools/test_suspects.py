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
NOUNS = ["apple", "banana", "cherry", "delta", "eagle", "forest", "garden", "harbor", "island", "jungle"]


def shifted(region, dx, dy=0):
    return replace(region, points=[(x + dx, y + dy) for x, y in region.points])


def methods(regions, count=3, text=lambda text: text):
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


@pytest.mark.parametrize("shift", [(40, 0), (400, 0)])
@pytest.mark.parametrize("habit", [str.lower, lambda text: " ".join(text.title()) + "."])
def test_a_habit_hides_no_displaced_outline(habit, shift):
    words = [box(0, 50 * i, 100, 50 * i + 20, text.upper()) for i, text in enumerate(NOUNS)]
    truth = scene(*words[:3], shifted(words[3], *shift), *words[4:])
    assert listed(truth, methods(words, text=habit)) == [(3, "outline", "DELTA", None)]


def test_a_habit_changes_nothing_in_how_parts_are_joined():
    truth = scene(box(10, 10, 290, 30, "NEW YORK"), *WORDS[3:])
    parts = [replace(word, text=text) for word, text in zip(WORDS[:3], ["NEW", "YO", "RK"], strict=True)]
    assert listed(truth, methods([*parts, *WORDS[3:]], text=str.lower)) == []


@pytest.mark.parametrize("margins", [[(12, 3)] * 3, [(20, 6), (0, 0), (-8, -2)]])
def test_a_margin_hides_no_displaced_outline(margins):
    def words(x=0, y=0):
        return [box(30 - x, 50 * i + 10 - y, 130 + x, 50 * i + 30 + y, text) for i, text in enumerate(NOUNS)]

    found = [scene(*words(*margin)) for margin in margins]
    assert listed(scene(*words()), found) == []
    truth = scene(shifted(words()[0], 40), *words()[1:])
    (suspect,) = rrcdata.suspects(truth, found).suspects
    assert (suspect.region, suspect.kind, suspect.agreeing) == (0, "outline", ("A", "B", "C"))


@pytest.mark.parametrize(
    "wrong", [("cher ry", "del ta"), ("cherry.", "del-ta"), ("cheRry", "deLta"), ("chérry", "délta")]
)
def test_two_stray_marks_are_no_habit(wrong):
    truth = crops([*NOUNS[:2], *wrong, *NOUNS[4:]])
    expected = [(0, "text", *pair) for pair in zip(wrong, NOUNS[2:4], strict=True)]
    assert listed(truth, [crops(NOUNS) for _ in range(3)]) == expected


def test_a_margin_that_takes_in_a_neighbour_is_no_line():
    truth = scene(box(50, 10, 150, 30, "apple"), box(112, 10, 120, 30, "&"))
    found = methods([box(0, 5, 125, 35, "apple"), box(112, 10, 120, 30, "&")])
    assert listed(truth, found) == [(0, "outline", "apple", None)]


def test_the_more_a_habit_would_explain_the_lower_it_ranks():
    right = [f"w{number}" for number in range(400)]

    def ranked(marks):
        labels = [text + "." * (i < marks) for i, text in enumerate(right)]
        found = [crops(right), crops(right), crops([*right[:-2], "slip", right[-1]])]
        return rrcdata.suspects(crops([*labels[:-1], "typo"]), found).suspects

    few = ranked(3)
    more = ranked(12)
    assert [each.label for each in few] == ["typo", "w0.", "w1.", "w2."]
    assert len(more) == 13 and few[1].score > 2 * more[1].score
    assert [each.label for each in ranked(30)] == ["typo"]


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


def test_the_same_source_twice_is_one_witness():
    truth = with_label(4, replace(WORDS[4], text="Cave"))
    found = scene(*WORDS)
    rrcdata.write(found, "pred/", format="ic15")
    for source, again in [(found, found), ("pred", "./pred/")]:
        twice = rrcdata.suspects(truth, {"a": source, "b": again})
        assert twice.suspects == rrcdata.suspects(truth, {"a": source}).suspects
        assert twice.methods == ("a",) and codes(twice) == {"same-method": 1}


@pytest.mark.parametrize("wrong", [1, 30])
def test_methods_that_are_both_right_are_two_witnesses(wrong):
    right = [f"w{number}" for number in range(3 * wrong)]
    labels = [text + "x" * (i < wrong) for i, text in enumerate(right)]
    third = [text + "y" * (i < wrong or i == len(right) - 1) for i, text in enumerate(right)]
    result = rrcdata.suspects(crops(labels), crops(right), crops(right), crops(third))
    assert [(each.proposed, each.agreeing) for each in result.suspects] == [
        (text, ("A", "B")) for text in right[:wrong]
    ]
    assert not result.findings


def test_many_shared_misreadings_show_a_copy():
    labels = [f"w{number}" for number in range(100)]
    misread = [label + "x" * (i < 30) for i, label in enumerate(labels)]
    result = rrcdata.suspects(crops(labels), crops(misread), crops(misread), crops(labels))
    assert result.methods == ("A", "C") and codes(result) == {"same-method": 1}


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
    assert cli("suspects", "gt", "pred", "--top", "1", "--output", "top.csv", "--json").json["suspects"] == whole[:1]
    assert len(Path("top.csv").read_text("utf-8").splitlines()) == 2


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
