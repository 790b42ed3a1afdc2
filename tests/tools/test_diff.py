"""`diff`: each change is counted once and listed, and what only a format makes different is no change."""

import csv
import random
from dataclasses import replace
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import ARC, CORNERS, QUAD, box, codes, files, refused, scene

pytestmark = pytest.mark.usefixtures("here")
WORD = box(10, 10, 90, 30, "OPEN")
ILLEGIBLE = box(10, 10, 90, 30, ignore=True)
BOW_TIE = ((10, 10), (90, 10), (10, 30), (90, 30))


def counted(old, new, **options):
    result = rrcdata.diff(old, new, **options)
    return {name: count for name, count in (result.changes | result.other_changes).items() if count}


def crops(**texts):
    return Dataset([Sample(name, [Region(text=text)], kind="word") for name, text in texts.items()])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (WORD, WORD, "unchanged"),
        (WORD, Region(CORNERS[2:] + CORNERS[:2], "OPEN"), "unchanged"),
        (WORD, Region(CORNERS[::-1], "OPEN"), "unchanged"),
        (WORD, Region((CORNERS[0], (50, 10), *CORNERS[1:], CORNERS[0]), "OPEN"), "unchanged"),
        (Region(ARC, "OPEN"), Region(ARC[3::-1] + ARC[:3:-1], "OPEN"), "unchanged"),
        (WORD, box(11, 10, 91, 30, "OPEN"), "moved"),
        (WORD, Region(((10, 11), *CORNERS[1:]), "OPEN"), "moved"),
        (WORD, box(85, 10, 165, 30, "OPEN"), "moved"),
        (WORD, box(85, 10, 165, 30, "open"), "moved retexted"),
        (WORD, box(85, 10, 165, 30, "Ópen!"), "moved retexted"),
        (box(10, 10, 90, 30, "?"), box(85, 10, 165, 30, "!"), "added removed"),
        (Region(text="KEYWORD"), Region(text="keyword"), "retexted"),
        (WORD, Region(BOW_TIE, "OPEN"), "moved"),
        (ILLEGIBLE, box(80, 10, 160, 30, ignore=True), "moved"),
        (box(10, 10, 90, 10, "flat"), box(10, 10, 90, 10, "flat"), "unchanged"),
        (box(10, 10, 90, 10, "flat"), box(10, 11, 90, 11, "flat"), "moved"),
        (Region([(5, 5)], "dot"), Region([(5, 5)], "spot"), "retexted"),
        (Region(BOW_TIE, "a"), Region(BOW_TIE, "b"), "retexted"),
        (WORD, box(10, 10, 90, 30, "SHUT"), "retexted"),
        (WORD, box(10, 10, 90, 30), "retexted"),
        (WORD, box(12, 10, 92, 30, "SHUT"), "moved retexted"),
        (WORD, ILLEGIBLE, "reflagged"),
        (ILLEGIBLE, WORD, "reflagged"),
        (WORD, replace(WORD, ignore=True), "reflagged"),
        (WORD, box(10, 10, 90, 30, "SHUT", ignore=True), "retexted reflagged"),
        (WORD, box(85, 10, 165, 30, "SHUT"), "added removed"),
        (WORD, box(300, 10, 380, 30, "OPEN"), "added removed"),
        (WORD, replace(WORD, script="Latin"), "unchanged script"),
        (replace(WORD, confidence=0.5), replace(WORD, confidence=0.6), "unchanged confidence"),
        (replace(WORD, level="word"), replace(WORD, level="line"), "unchanged level"),
        (Region(text="keyword"), Region(text="keywort"), "retexted"),
    ],
)
def test_one_region(old, new, expected):
    assert counted(scene(old), scene(new)) == dict.fromkeys(expected.split(), 1)
    assert rrcdata.diff(scene(old), scene(new)).changed == (expected != "unchanged")


def test_a_picture_brings_its_regions_into_the_counts():
    old = Dataset([Sample("a", [WORD]), Sample("b", [WORD, ILLEGIBLE])])
    new = Dataset([Sample("c", [WORD] * 3), Sample("A", [WORD])])
    result = rrcdata.diff(old, new)
    expected = {"pictures_added": 1, "pictures_removed": 1, "added": 3, "removed": 2, "unchanged": 1}
    assert result.changes == expected | {"moved": 0, "retexted": 0, "reflagged": 0}
    assert [(row.image, *row.changes) for row in result.differences[:2]] == [
        ("b", "pictures_removed"),
        ("b", "removed"),
    ]
    assert (result.agreement.images, result.agreement.hmean) == (1, 1)


@pytest.mark.parametrize("seed", range(8))
def test_order_plays_no_part_among_crowded_regions(seed):
    rng = random.Random(seed)

    def crowd():
        corners = [(rng.choice([0, 10, 20]), rng.choice([0, 4, 8])) for _ in range(14)]
        fields = {"level": [None, "word", "line"], "text": ["ab", "ac", "xy", None], "ignore": [False, False, True]}
        return [box(x, y, x + 40, y + 20, **{k: rng.choice(v) for k, v in fields.items()}) for x, y in corners]

    old, new = crowd(), crowd()
    expected = counted(scene(*old), scene(*new))
    for _ in range(3):
        assert counted(scene(*rng.sample(old, 14)), scene(*rng.sample(new, 14))) == expected
    assert counted(scene(*old), scene(*rng.sample(old, 14))) == {"unchanged": 14}


def test_stacked_regions_pair_by_their_texts_and_levels():
    old = [replace(WORD, level="line"), replace(WORD, level="word", parent=0), box(10, 10, 90, 30, "other")]
    new = [box(11, 10, 91, 30, "other"), replace(old[1], text="OPEM", parent=2), old[0]]
    rows = rrcdata.diff(scene(*old), scene(*new)).differences
    assert [(row.old_region, row.new_region, row.changes) for row in rows] == [
        (1, 1, ("retexted",)),
        (2, 0, ("moved",)),
    ]
    (row,) = rrcdata.diff(scene(*old), scene(*new), level="word").differences[:1]
    assert (row.old_region, row.new_region) == (1, 1)


def test_crops_and_keywords():
    assert counted(crops(a="one", b="two"), crops(b="xyz", a="one")) == {"retexted": 1, "unchanged": 1}

    def weak(*words):
        return scene(*(Region(text=word) for word in words), kind="weak")

    expected = {"added": 1, "removed": 1, "retexted": 1, "unchanged": 1}
    assert counted(weak("tea", "coffee", "milk"), weak("soup", "cofee", "tea")) == expected


@pytest.mark.parametrize(
    "name", ["ic13", "ic15", "mlt", "lsvt", "coco", "voc", "rects", "td500", "hiertext", "paddle", "labelstudio"]
)
def test_another_format_is_no_change(name):
    regions = [box(10.37, 10.5, 90.81, 30.2, "Tea, £3"), box(10, 50, 90, 70, "hidden", ignore=True)]
    dataset = scene(*regions, width=641, height=479)
    rrcdata.write(dataset, "copy/", format=name)
    assert counted(dataset, "copy", new_format=name) == counted("copy", dataset, old_format=name) == {"unchanged": 2}
    moved = scene(box(11.37, 10.5, 91.81, 30.2, "Tea, £3"), regions[1], width=641, height=479)
    assert counted("copy", moved, old_format=name) == {"moved": 1, "unchanged": 1}


def test_a_format_without_texts_is_told_of():
    rrcdata.write(scene(WORD), "copy/", format="td500")
    result = rrcdata.diff(scene(WORD), "copy", strict=True)
    assert result.ok and result.not_compared == ("text",) and codes(result) == {"not-compared": 1}
    assert (result.agreement.hmean, result.agreement.cer) == (1, None)


def test_changes_to_a_picture_are_no_silent_ones():
    old = scene(WORD, width=200, height=100, split="train")
    result = rrcdata.diff(old, scene(WORD, width=400, height=200, split="test"), strict=True)
    assert not result.ok and result.agreement.hmean is None
    assert result.differences[0].detail == "split train became test; size 200x100 became 400x200"


@pytest.mark.parametrize(
    ("old", "new", "spelled"),
    [("café", "cafe\u0301", r"'cafe\u0301'"), ("a b", "a\xa0b", r"'a\xa0b'"), ("a", "a ", "'a '"), ("a", "а", "u0430")],
)
def test_invisible_changes_are_spelled_out(old, new, spelled):
    (row,) = rrcdata.diff(crops(a=old), crops(a=new)).differences
    assert spelled in row.detail


def test_stacked_regions_pair_by_their_case_too():
    old = [replace(WORD, text=text) for text in ("OPEN", "open")]
    new = [box(11, 10, 91, 30, "open"), box(12, 10, 92, 30, "OPEN")]
    assert counted(scene(*old), scene(*new)) == {"moved": 2}


BESIDE = box(100, 10, 190, 30, "LATE")
SIGN = box(0, 0, 95, 40, ignore=True)  # round WORD


@pytest.mark.parametrize(
    ("old", "new", "hmean", "cer"),
    [
        ([WORD, BESIDE], [replace(WORD, text="OPEM")], 2 / 3, 5 / 8),
        ([WORD], [WORD, BESIDE], 2 / 3, 1),
        ([WORD], [box(60, 10, 140, 30, "OPEN")], 0, 0),
        ([WORD, box(100, 0, 190, 20, "LATE")], [WORD, box(100, -2, 190, 18, "LATE")], 1, 0),
        ([WORD, SIGN], [WORD, SIGN], 1, 0),
        ([WORD, BESIDE], [ILLEGIBLE, BESIDE], 1, 0),
        ([SIGN, BESIDE], [SIGN, WORD, BESIDE], 1, 0),
        ([WORD, box(10, 10, 190, 30, "OPEN LATE", level="line")], [WORD], 1, 0),
        ([Region(text="tea"), Region(text="milk")], [Region(text="milk"), Region(text="Tea")], None, 1 / 7),
    ],
)
def test_agreement_goes_by_the_pairs(old, new, hmean, cer):
    assert rrcdata.diff(scene(*old), scene(*new)).agreement == rrcdata.Agreement(1, hmean, cer)
    assert rrcdata.diff(scene(*new), scene(*old)).agreement.hmean == hmean


def test_a_picture_that_one_side_has_not_labelled_is_no_disagreement():
    old = Dataset([Sample("a", [WORD]), Sample("b", [WORD])])
    new = Dataset([Sample("a", [WORD]), Sample("b", None)])
    assert rrcdata.diff(old, new).agreement == rrcdata.Agreement(1, 1, 0)


@pytest.mark.parametrize("name", ["", "/gt_a.txt"])
def test_the_last_region_may_be_deleted(name):
    files(".", {"full/gt_a.txt": f"{QUAD},OPEN\n", "blank/gt_a.txt": "", "other/notes.md": "Nothing."})
    assert counted(f"full{name}", f"blank{name}") == {"removed": 1}
    assert counted(f"blank{name}", f"full{name}") == {"added": 1}
    assert codes(refused(rrcdata.diff, f"full{name}", "other")) == {"empty-source": 1}


def test_it_goes_on_where_evaluate_refuses():
    files(".", {"pred/res_a.txt": f"{QUAD},0.5,OPEN\n", "gt/gt_a.txt": f"{QUAD},OPEN\n", "b/gt_b.txt": f"{QUAD},###\n"})
    assert counted("pred", "gt") == {"unchanged": 1, "confidence": 1}
    apart = rrcdata.diff("gt", "b")
    assert apart.ok and apart.agreement == rrcdata.Agreement(0, None, None) and "not-compared" in codes(apart)
    assert rrcdata.diff("b", "b").agreement.hmean is None
    assert counted(Dataset(), "gt") == {"pictures_added": 1, "added": 1}
    assert counted(scene(WORD), scene()) == {"removed": 1}


def test_the_command_line(cli):
    files(".", {"old/gt_a.txt": f"{QUAD},OPEN\n", "new/gt_a.txt": f"{QUAD},=1+\x1b[2J\n"})
    ran = cli("diff", "old", "new")
    assert ran.status == 0 and "retexted" in ran.out and "\x1b" not in ran.out
    strict = cli("diff", "old", "new", "--strict", "--output", "list.csv", "--json")
    assert (strict.status, strict.json["changes"]["retexted"], strict.codes) == (1, 1, {"labels-differ": 1})
    (row,) = csv.DictReader(Path("list.csv").read_text("utf-8").splitlines())
    assert (row["changes"], row["new_text"], row["old_points"]) == ("retexted", "'=1+\x1b[2J", QUAD.replace(",", " "))
    assert cli("diff", "old", "new", "--output", "list.csv").status == 1
    assert cli("diff", "old", "new", "--output", "list.xlsx").status == 2


def test_strict_passes_a_warning_about_the_files(cli):
    files(".", {"old/gt_a.txt": f"{QUAD},OPEN\n", "new/gt_a.txt": f"{QUAD},OPEN\n1,2,3\n"})
    assert codes(refused(rrcdata.diff, "old", "new")) == {"bad-line": 1}
    ran = cli("diff", "old", "new", "--strict", "--skip-invalid", "--json")
    assert (ran.status, ran.codes) == (0, {"bad-line": 1})


def test_the_list_never_replaces_an_input():
    rrcdata.write(scene(WORD), "labels.csv", format="table")
    before = Path("labels.csv").read_bytes()
    refused(rrcdata.diff, scene(WORD), "labels.csv", output="labels.csv", force=True)
    assert Path("labels.csv").read_bytes() == before


def test_two_files_of_one_picture_need_not_be_named_alike():
    files(".", {"v1.txt": f"{QUAD},OPEN\n", "v2.txt": f"{QUAD},SHUT\n"})
    assert counted("v1.txt", "v2.txt") == {"retexted": 1}
