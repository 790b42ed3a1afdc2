import cmath
import math
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample, transform
from tests.helpers import box, codes, picture, rect, refused, regions, scene, texts


def lines(*found, role="truth"):
    return regions(transform(Dataset(scene(*found), role=role), to_level="line").dataset)


def words(*found, role="truth"):
    return regions(transform(Dataset(scene(*found), role=role), to_level="word").dataset)


def spelled(found):
    return [region.text for region in found]


def row(*spelling, y=0, **fields):
    """Words from left to right, where None is do-not-care."""
    return [box(70 * i, y, 70 * i + 60, y + 20, text, ignore=not text, **fields) for i, text in enumerate(spelling)]


def turned(points, degrees):
    moved = (complex(*point) * cmath.rect(1, math.radians(degrees)) + 500 + 500j for point in points)
    return [(round(point.real), round(point.imag)) for point in moved]


def arc(start, stop, steps=4):
    """Clockwise on a circle, between two angles from its top."""
    angles = [start + (stop - start) * step / steps for step in range(steps + 1)]
    return [turned([(0, -200)], each)[0] for each in angles] + [turned([(0, -170)], each)[0] for each in angles[::-1]]


def check_outline(line, parts):
    outline = shapely.Polygon(line.points)
    assert outline.is_valid and outline.exterior.is_ccw  # which is clockwise on screen
    assert all(outline.buffer(0.01).covers(shapely.Polygon(part.points)) for part in parts)


def test_stated_lines_stay_and_loose_words_are_joined_beside_them():
    stated = box(0, 0, 400, 20, "Far  apart", level="line", parent=0)
    parts = [box(0, 0, 50, 20, "Far", level="word", parent=1), box(350, 0, 400, 20, "apart", level="word", parent=1)]
    source = scene(box(0, 0, 400, 20, level="paragraph"), stated, *parts, *row("loose", "words", y=50))
    result = transform(source, to_level="line")
    assert regions(result.dataset) == [replace(stated, parent=None), box(0, 50, 130, 70, "loose words", level="line")]
    assert (result.joined_words, result.joined_lines) == (4, 2)
    assert transform(result, to_level="line").dataset == result.dataset


def test_a_stated_line_takes_what_it_lacks_from_its_words():
    first, second = row("a", "b", parent=0)
    found = lines(Region(level="line"), replace(first, confidence=0.5), replace(second, confidence=1), role="results")
    assert found == [box(0, 0, 130, 20, "a b", level="line", confidence=0.75)]


@given(st.integers(0, 359), st.permutations(range(6)))
def test_lines_are_found_at_any_angle_and_in_any_order(degrees, order):
    found = [replace(word, points=turned(word.points, degrees)) for word in row(*"ABC") + row(*"DEF", y=26)]
    first, second = sorted(lines(*(found[i] for i in order)), key=lambda line: line.text)
    assert (first.text, second.text, len(first.points)) == ("A B C", "D E F", 4)
    check_outline(first, found[:3])
    assert math.dist(first.points[0], found[0].points[0]) < 4


def test_lines_come_row_by_row():
    assert spelled(lines(*row("c", "d", y=40), box(400, 2, 460, 22, "sign"), *row("a", "b"))) == ["a b", "sign", "c d"]


@pytest.mark.parametrize(
    "other",
    [
        box(110, 0, 170, 20, "far"),
        box(70, -20, 270, 40, "large"),
        box(70, 16, 130, 36, "lower"),
        box(70, -20, 90, 60, "column"),
        box(70, 0, 130, 20, "plate", extra={"cvat": {"label": "plate"}}),
        Region(text="nowhere"),
        Region([(70, 10), (100, 10), (130, 10)], "flat"),
    ],
)
def test_what_is_no_part_of_the_line_stays_apart(other):
    assert len(lines(box(0, 0, 60, 20, "word"), other)) == 2


def test_a_narrow_gutter_parts_two_columns():
    found = [box(left, 0, left + 60, 20, text) for left, text in zip([0, 65, 155, 220], "abcd", strict=True)]
    assert spelled(lines(*found)) == ["a b", "c d"]


def test_small_punctuation_is_part_of_its_line():
    assert spelled(lines(box(0, 0, 60, 20, "Mon"), box(66, 9, 74, 12, "-"), box(80, 0, 140, 20, "Fri"))) == [
        "Mon - Fri"
    ]


def test_outlines_that_start_anywhere_are_not_taken_for_turned_text():
    found = [replace(word, points=word.points[i:] + word.points[:i]) for i, word in enumerate(row("on", "my", "way"))]
    assert lines(*found) == [box(0, 0, 200, 20, "on my way", level="line")]
    upside_down = [replace(word, points=word.points[2:] + word.points[:2]) for word in row("on", "my")]
    assert (spelled(lines(*upside_down)), spelled(lines(*upside_down, role="results"))) == (["my on"], ["on my"])


@pytest.mark.parametrize(
    ("lying", "text"),
    [
        (["עולם", "שלום"], "שלום עולם"),
        (["جديد", "Pro", "Max", "15", "هاتفنا"], "هاتفنا Pro Max 15 جديد"),
        (["welcome", "עולם", "שלום", "everyone"], "welcome שלום עולם everyone"),
        (["北京", "大学", "ラーメン", "Cafe"], "北京大学ラーメン Cafe"),
        (["서울", "대학"], "서울 대학"),
    ],
)
def test_scripts_have_their_own_order_and_spaces(lying, text):
    (line,) = lines(*row(*lying))
    assert line == box(0, 0, 70 * len(lying) - 10, 20, text, level="line")
    if len(text.split()) == len(lying):
        assert spelled(sorted(words(line), key=lambda word: word.box)) == lying


def test_columns_are_read_downwards():
    found = [box(0, 65, 20, 85, "店"), box(0, 0, 20, 60, "小笼包"), box(0, 90, 20, 110, "铺")]
    assert lines(*found) == [box(0, 0, 20, 110, "小笼包店铺", level="line")]
    assert words(box(0, 0, 20, 100, "北京\u3000大学")) == [
        box(0, 0, 20, 40, "北京", level="word"),
        box(0, 60, 20, 100, "大学", level="word"),
    ]


def test_a_curved_line_keeps_close_to_its_words():
    found = [Region(arc(start, start + 40), text) for start, text in [(25, "C"), (-65, "A"), (-20, "B")]]
    (line,) = lines(*found)
    check_outline(line, found)
    assert (line.text, line.points[0]) == ("A B C", found[1].points[0])
    assert shapely.Polygon(line.points).area < 1.15 * sum(shapely.Polygon(word.points).area for word in found)


def test_no_line_is_trained_without_an_unreadable_word_in_it():
    assert spelled(lines(*row("a", "b", None, "c"))) == ["a b", None, "c"]
    assert spelled(lines(*row("a"), box(70, 0, 130, 20, "###", level="word"))) == ["a", None]
    speck = box(62, 8, 68, 14, ignore=True)
    assert spelled(lines(*row("a", "b", "c"), speck)) == ["a", None, "b c"]
    (line,) = lines(box(0, 0, 200, 20, "a c", level="line"), *row("a", None, "c", parent=0))
    assert (line.text, line.ignore) == (None, True)


def test_a_line_has_what_its_words_share():
    first = box(0, 0, 60, 20, "a", confidence=0.4, script="Latin", extra={"coco": {"id": 1, "font": "x", "hue": "r"}})
    second = box(70, 0, 130, 20, "!", confidence=0.8, script="Symbols", extra={"coco": {"id": 2, "font": "x"}})
    (line,) = lines(first, second, role="results")
    assert (line.confidence, line.script, line.extra) == (0.6, "Latin", {"coco": {"font": "x"}})
    assert lines(box(0, 0, 60, 20), box(70, 0, 130, 20)) == [box(0, 0, 130, 20, level="line")]


def test_words_of_two_paragraphs_are_not_joined():
    holders = [box(0, 0, 130, 20, level="paragraph"), box(140, 0, 200, 20, level="paragraph")]
    found = [replace(word, parent=parent) for word, parent in zip(row(*"abc"), [0, 0, 1], strict=True)]
    assert spelled(lines(*holders, *found)) == ["a b", "c"]


def test_lines_are_written_and_cropped_without_loss(here):
    picture("images/img_1.png", (700, 700))
    source = scene(*(replace(word, points=turned(word.points, 20)) for word in row("a", "b")))
    for name in ("ic15", "paddle"):
        result = transform(source, f"{name}/", to_level="line", to_format=name, images="images", strict=True)
        assert texts(rrcdata.read(name)) == ["a b"]
    assert rrcdata.crop(result, "crops", style="upright", images="images").crops == 1


def test_stated_words_and_characters_are_used():
    found = row("a", "b", level="word", parent=0)
    result = transform(scene(box(0, 0, 500, 20, "a b", level="line"), *found), to_level="word")
    assert (regions(result.dataset), result.cut_lines) == (row("a", "b", level="word"), 0)
    result = transform(scene(box(0, 0, 200, 20, "ab c", level="line"), *row(*"abc", level="char")), to_level="word")
    assert [(word.text, word.box) for word in regions(result.dataset)] == [
        ("ab", (0, 0, 130, 20)),
        ("c", (140, 0, 200, 20)),
    ]
    assert "estimated-outline" not in codes(result)


def test_the_words_that_a_line_does_not_state_are_estimated():
    first, second = words(box(0, 0, 141, 20, "aa bb", level="line"), box(70, 0, 141, 20, "bb", level="word"))
    assert (first.text, first.box, second.text, second.box) == ("aa", (0, 0, 61, 20), "bb", (70, 0, 141, 20))


def test_a_line_is_cut_by_the_widths_of_its_characters():
    source = scene(box(0, 0, 405, 20, " ill  WWW ### ", confidence=0.5, script="Latin"), box(0, 30, 99, 50, "one"))
    result = transform(source, to_level="word")
    narrow, wide, mark, whole = regions(result.dataset)
    assert (narrow.text, wide.text, mark.text, mark.ignore, wide.confidence) == ("ill", "WWW", None, True, 0.5)
    assert [(word.box[0], word.box[2]) for word in (narrow, wide, mark)] == [(0, 58), (82, 265), (289, 405)]
    assert whole == box(0, 30, 99, 50, "one", level="word")
    assert (result.cut_lines, result.cut_words, codes(result)["estimated-outline"]) == (1, 3, 1)
    assert transform(result, to_level="word").dataset == result.dataset


@pytest.mark.parametrize("points", [rect(0, 0, 200, 20), turned(rect(0, 0, 200, 20), 30), arc(-60, 60)])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_line_is_cut_alike_from_any_corner(points, backwards):
    expected = words(Region(points, "LEFT RIGHT"))
    for start in range(len(points)):
        ring = [*points[start:], *points[:start]]
        is_upside_down = start == len(points) // 2 and not backwards
        found = words(
            Region(ring[::-1] if backwards else ring, "LEFT RIGHT"), role="results" if is_upside_down else "truth"
        )
        for ours, theirs in zip(found, expected, strict=True):
            check_outline(ours, [])
            assert shapely.Polygon(ours.points).hausdorff_distance(shapely.Polygon(theirs.points)) < 2


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 80)), min_size=3, max_size=12, unique=True))
def test_any_outline_gives_valid_words(points):
    found = words(Region(points, "ab c def"))
    assert spelled(found) == ["ab", "c", "def"]
    for word in found if shapely.MultiPoint(points).convex_hull.area else ():
        check_outline(word, [])


def test_turned_lines_are_cut_the_way_that_they_read():
    first, second = words(Region(turned(rect(0, 0, 200, 20), 180), "UP DOWN"))
    assert first.box[0] > second.box[2]
    upwards = turned([(0, 0), (100, 0), (200, 0), (200, 20), (100, 20), (0, 20)], -90)
    for points in (upwards, upwards[::-1]):
        first, second = words(Region(points, "GOING UP"))
        assert first.box[1] > second.box[3]


def test_what_cannot_be_cut_goes_on_hiding_its_place():
    blocks = [
        box(0, 0, 99, 50, "a\nb"),
        box(0, 60, 99, 80, level="line"),
        box(0, 90, 99, 200, "c d", level="paragraph"),
    ]
    result = transform(scene(*blocks, box(0, 0, 9, 9, "e f", ignore=True), Region(text="g h")), to_level="word")
    assert [(word.text, word.ignore) for word in regions(result.dataset)] == [
        *[(None, True)] * 3,
        ("e f", True),
        ("g", False),
        ("h", False),
    ]
    assert result.failed_regions == 3


def test_crops_keywords_and_bare_outlines_get_an_answer_or_a_refusal():
    def single(kind, text):
        return Dataset([Sample("a", [Region(text=text)], kind=kind)])

    assert texts(transform(single("weak", "a b"), to_level="word").dataset) == ["a", "b"]
    assert texts(transform(single("word", "ab"), to_level="word").dataset) == ["ab"]
    for source, level in [
        (single("word", "a b"), "word"),
        (single("word", "ab"), "line"),
        (single("weak", "a"), "line"),
        (scene(box(0, 0, 99, 20)), "word"),
        (scene(*row("a", "b", level="char")), "word"),
    ]:
        assert "cannot-relevel" in codes(refused(transform, source, to_level=level))
    for level in ("line", "word"):
        empty = Dataset([Sample("a", []), Sample("b", None)])
        assert transform(empty, case="lower", to_level=level).dataset == empty


def test_tracks_are_not_broken_silently(here):
    found = [replace(word, extra={"icdar-video": {"track": word.text}}) for word in row("1", "2")]
    video = Dataset([Sample("walk/1", found)])
    assert "--to ic15" in str(refused(transform, video, "out", to_level="line", to_format="icdar-video"))
    assert transform(video, "out", to_level="line", to_format="ic15").joined_lines == 1


def test_the_figures_on_real_pages(corpus):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/measure_levels.py"))
    page = rrcdata.read(corpus / "engines/azure/read_v3.json")
    assert script["measure_lines"](page) == (86, 86, 86)
    ious = script["measure_words"](page)
    assert round(sum(ious) / len(ious), 2) == 0.76
