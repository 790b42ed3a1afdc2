"""Which outline a keyword gets, within one picture."""

import cmath
import itertools
import random

import pytest
import shapely

import rrcdata
from rrcdata import Region
from rrcdata.core.findings import variant_of
from tests.helpers import ARC, box, rect, regions, scene

PLACED = {"lsvt": {"placed_keyword": True}}


def run(keywords, found, **options):
    return rrcdata.pseudo_label(scene(*(Region(text=text) for text in keywords), kind="weak"), scene(*found), **options)


def bounds(region):
    return shapely.Polygon(region.points).bounds


def outcome(keywords, found, **options):
    """The placed keywords with their boxes, the number of do-not-care regions, and the causes. Order plays no part."""
    outcomes = []
    for step in (1, -1):
        result = run(keywords[::step], found[::step], **options)
        placed = sorted((region.text, bounds(region)) for region in regions(result.dataset) if not region.ignore)
        causes = {variant_of(each): each.count for each in result.findings if each.code == "not-placed"}
        assert (result.keywords, result.placed) == (len(placed) + sum(causes.values()), len(placed))
        outcomes.append((placed, len(regions(result.dataset)) - len(placed), causes))
    assert outcomes[0] == outcomes[1]
    return outcomes[0]


def row(*texts):
    """Far apart from each other."""
    return [box(300 * i, 0, 300 * i + 80, 20, text) for i, text in enumerate(texts)]


def at(i):
    return (300 * i, 0, 300 * i + 80, 20)


def turned(region, degrees):
    points = [complex(*point) * cmath.rect(1, cmath.pi * degrees / 180) + 500 + 500j for point in region.points]
    return Region([(point.real, point.imag) for point in points], region.text)


def test_the_keyword_replaces_the_text_and_the_rest_is_do_not_care():
    found = [box(0, 0, 80, 20, "BAKERV!", confidence=0.3), box(0, 90, 80, 110, "open", confidence=0.9)]
    assert regions(run(["Bakery"], found).dataset) == [
        box(0, 0, 80, 20, "Bakery", confidence=5 / 6, extra=PLACED),
        box(0, 90, 80, 110, ignore=True),
    ]


@pytest.mark.parametrize(
    ("keywords", "texts", "placed", "causes"),
    [
        (["中國 銀行"], ["中国银行", "中国"], {"中國 銀行": 0}, {}),
        (["CAFE"], ["CAFE", "cafe"], {}, {"tied": 1}),
        (["CAFE"], ["CAFF", "CAFE"], {"CAFE": 1}, {}),
        (["CAFE"], ["HOTEL"], {}, {"unlike": 1}),
        (["!?", ""], ["!?", ""], {}, {"empty": 2}),
        (["CAFE", "CAFES"], ["CAFE"], {"CAFE": 0}, {"taken": 1}),
        (["CAFE", "CAFES"], ["CAFE", "CAXXS"], {"CAFE": 0, "CAFES": 1}, {}),
        (["CAFE", "CAFF"], ["CAFX"], {}, {"taken": 2}),
        (["CAFE", "CAFE"], ["CAFE"], {"CAFE": 0}, {"taken": 1}),
        (["CAFE", "CAFE"], ["CAFE", "CAFE", "CAFE"], {}, {"tied": 2}),
        (["3.50", "350"], ["350", "3,50"], {"350": 0, "3.50": 1}, {}),
        (["ABCD", "XBCE"], ["ABCE", "ABZD"], {"ABCD": 1, "XBCE": 0}, {}),
    ],
)
def test_one_to_one(keywords, texts, placed, causes):
    expected = sorted((text, at(i)) for text, i in placed.items())
    assert outcome(keywords, row(*texts)) == (expected, len(texts) - len(placed), causes)


def test_a_keyword_that_is_there_twice_gets_both_places():
    assert outcome(["CAFE", "CAFE"], row("CAFE", "CAFE")) == ([("CAFE", at(0)), ("CAFE", at(1))], 0, {})


@pytest.mark.parametrize(("minimum", "placed"), [(0, 1), (0.7, 1), (0.71, 0), (1, 0)])
def test_the_minimum_itself_is_enough(minimum, placed):
    assert run(["ABCDEFGHIJ"], row("ABCDEFGxyz"), min_similarity=minimum).placed == placed


def test_a_spot_that_was_detected_twice_is_one_place_and_is_not_hidden():
    found = [box(0, 0, 80, 20, "CAFE", confidence=0.5), box(1, 1, 82, 21, "CAFE", confidence=0.9)]
    assert outcome(["CAFE", "CAFE"], found) == ([("CAFE", (1, 1, 82, 21))], 0, {"taken": 1})


@pytest.mark.parametrize(
    ("other", "left"),
    [
        (box(1, 0, 80, 20, "cafe", confidence=0.1), 0),
        (box(0, 0, 80, 20, "GATE"), 1),
        (box(0, 0, 80, 20), 1),
        (box(20, 2, 60, 18, "AF"), 1),
        (box(20, 5, 50, 15, "CAFE"), 1),
    ],
)
def test_only_a_repeat_of_place_and_text_is_left_out(other, left):
    assert outcome(["CAFE"], [box(0, 0, 80, 20, "CAFE", confidence=0.9), other]) == ([("CAFE", at(0))], left, {})


def test_a_repeated_piece_is_left_out():
    found = [box(0, 0, 45, 20, "MAR", confidence=0.9), box(1, 0, 45, 20, "MAR"), box(47, 0, 80, 20, "KET")]
    assert outcome(["MARKET"], found) == ([("MARKET", at(0))], 0, {})


def test_a_long_keyword_on_a_full_page_of_like_words():
    draw = random.Random(1)
    words = ["".join(draw.choices("etaoinshr", k=draw.randint(1, 5))) for _ in range(300)]
    corners = [(60 * x, 25 * y) for y in range(15) for x in range(20)]
    found = [box(x, y, x + 52, y + 20, word) for (x, y), word in zip(corners, words, strict=True)]
    keyword = " ".join(words[40:50])
    assert outcome([keyword], found) == ([(keyword, (0, 50, 592, 70))], 290, {})


def test_marked_textless_and_flat_detections_are_no_places():
    found = [box(0, 0, 80, 20, "CAFE", ignore=True), box(0, 50, 80, 70), box(0, 90, 80, 90, "CAFE")]
    assert outcome(["CAFE"], found, min_similarity=0) == ([], 3, {"unlike": 1})


@pytest.mark.parametrize(
    ("keyword", "pieces"),
    [
        ("MARKET", [(0, 0, 45, 20, "MAR"), (47, 0, 90, 20, "KET")]),
        ("COFFEE", [(0, 0, 55, 20, "COFF"), (40, 0, 90, 20, "FEE")]),
        ("中山大药房", [(50 * i, 0, 50 * i + 20, 20, character) for i, character in enumerate("中山太药房")]),
        ("中山药房", [(0, 0, 20, 40, "中山"), (0, 50, 20, 90, "药房")]),
        ("中山药房", [(30, 0, 50, 40, "中山"), (0, 0, 20, 40, "药房")]),
        ("שלום עולם", [(60, 0, 110, 20, "שלום"), (0, 0, 50, 20, "עולם")]),
        ("Tom & Jerry", [(0, 0, 40, 20, "Tom"), (50, 2, 65, 20, "&"), (75, 0, 140, 20, "Jerry")]),
        ("GOLDEN DRAGON", [(0, 0, 90, 20, "GOLDEN"), (0, 26, 90, 46, "DRAGON")]),
        ("A1 B2 C3 D4", [(0, 0, 45, 20, "A1"), (55, 0, 99, 20, "B2"), (0, 25, 45, 45, "C3"), (55, 25, 99, 45, "D4")]),
    ],
)
def test_pieces_get_their_joint_outline(keyword, pieces):
    joint = shapely.union_all([shapely.box(*piece[:4]) for piece in pieces]).bounds
    found = [*(box(*piece) for piece in pieces), box(0, 300, 80, 320, "other")]
    assert outcome([keyword], found) == ([(keyword, joint)], 1, {})
    assert regions(run([keyword], found).dataset)[0].points == rect(*joint)


@pytest.mark.parametrize("degrees", [-90, -60, -30, 20, 45, 70, 90])
def test_slanted_pieces_in_any_order(degrees):
    pieces = [box(0, 0, 50, 20, "HAR"), box(55, 0, 105, 20, "BOU"), box(110, 0, 160, 20, "RED")]
    whole = shapely.Polygon(turned(box(0, 0, 160, 20), degrees).points)
    for order in itertools.permutations(pieces):
        (region,) = regions(run(["HARBOURED"], [turned(piece, degrees) for piece in order]).dataset)
        assert shapely.Polygon(region.points).symmetric_difference(whole).area < 0.01


@pytest.mark.parametrize(
    "pieces",
    [
        [(0, 0, 45, 20, "MAR"), (400, 0, 445, 20, "KET")],
        [(0, 0, 45, 20, "MAR"), (0, 200, 45, 220, "KET")],
        [(50, 0, 95, 20, "MAR"), (0, 0, 45, 20, "KET")],
        [(0, 0, 450, 200, "MAR"), (455, 90, 500, 110, "KET")],
        [(0, 0, 45, 20, "MAR"), (48, 0, 72, 20, "of"), (75, 0, 120, 20, "KET")],
        [(0, 0, 45, 20, "MAR"), (48, 0, 72, 20, None), (75, 0, 120, 20, "KET")],
        [(100, 0, 145, 20, "MAR"), (0, 22, 300, 42, "a long line between"), (100, 44, 145, 64, "KET")],
    ],
)
def test_what_is_not_joined(pieces):
    assert outcome(["MARKET"], [box(*piece) for piece in pieces]) == ([], len(pieces), {"unlike": 1})


def test_characters_round_an_arch():
    found = [turned(box(-18, -130, 18, -94, character), 21 * i - 52) for i, character in enumerate("兰州牛肉拉面")]
    assert [region.confidence for region in regions(run(["兰州牛肉拉面"], found).dataset)] == [1]


def test_a_blank_detection_beside_the_pieces_stays_apart():
    found = [box(0, 0, 45, 20, "MAR"), box(50, 0, 60, 20, ""), box(0, 24, 45, 44, "KET")]
    assert outcome(["MARKET"], found) == ([("MARKET", (0, 0, 45, 44))], 1, {})


def test_a_neighbour_that_adds_nothing_stays_apart():
    found = [box(0, 0, 100, 20, "SHOPPIN"), box(105, 0, 135, 20, "go")]
    assert outcome(["SHOPPING"], found) == ([("SHOPPING", (0, 0, 100, 20))], 1, {})


def test_lines_of_unequal_length_leave_the_word_beside_them_out():
    found = [box(0, 0, 300, 20, "INTERNATIONAL"), box(0, 25, 60, 45, "BANK"), box(240, 27, 300, 45, "24h")]
    keyword, other = regions(run(["International Bank"], found).dataset)
    outline = shapely.Polygon(keyword.points)
    assert outline.covers(shapely.box(0, 0, 300, 20)) and outline.covers(shapely.box(0, 25, 60, 45))
    assert other.ignore and outline.intersection(shapely.Polygon(other.points)).area < 100


def test_whole_and_split_readings():
    halves = [box(0, 0, 45, 20, "NEW"), box(50, 0, 100, 20, "YORK")]
    whole = ("NEW YORK", (0, 0, 100, 20))
    assert outcome(["NEW YORK"], [*halves, box(0, 0, 100, 20, "NEW YORK")]) == ([whole], 2, {})
    assert outcome(["NEW YORK"], [*halves, box(0, 200, 100, 220, "NEW YORK")]) == ([], 3, {"tied": 1})
    assert outcome(["NEW YORK", "YORK"], halves) == ([whole], 0, {"taken": 1})


def test_a_page_of_like_characters_is_a_tie():
    found = [box(22 * x, 22 * y, 22 * x + 20, 22 * y + 20, "口") for x in range(4) for y in range(3)]
    assert outcome(["口" * 4], found) == ([], 12, {"tied": 1})


def test_lines_that_repeat_their_words_go_and_others_stay():
    found = [
        box(0, 0, 200, 20, "OPEN all day", level="line"),
        box(0, 0, 60, 20, "OPEN", level="word", parent=0),
        box(70, 0, 200, 20, "all day", level="word", parent=0),
        box(0, 100, 200, 120, "no words", level="line"),
    ]
    assert regions(run(["OPEN"], found).dataset) == [
        box(0, 0, 60, 20, "OPEN", confidence=1, extra=PLACED),
        box(70, 0, 200, 20, ignore=True),
        box(0, 100, 200, 120, ignore=True),
    ]
    assert regions(run(["no words"], found, level="line").dataset)[1].text == "no words"


def test_outlines_start_where_a_truth_does():
    corners = rect(0, 0, 80, 20)
    for start, step in itertools.product(range(4), (1, -1)):
        points = (corners[start:] + corners[:start])[::step]
        assert regions(run(["CAFE"], [Region(points, "CAFE")]).dataset)[0].points == corners
    assert regions(run(["CAFE"], [Region(ARC, "CAFE")]).dataset)[0].points == ARC
