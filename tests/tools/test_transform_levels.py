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
from tests.helpers import box, codes, finding, picture, rect, refused, regions, scene, texts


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


@pytest.mark.parametrize("text", [None, "", " "])
@pytest.mark.parametrize("parent", [0, None])
def test_a_line_without_a_text_reads_its_words(text, parent):
    found = row("hello", "world", level="word", parent=parent)
    assert spelled(lines(box(0, 0, 130, 20, text, level="line"), *found[::-1])) == ["hello world"]


@given(st.integers(0, 359), st.permutations(range(3)), st.sampled_from([70, 300]))
def test_the_words_of_a_stated_line_are_read_at_any_angle(degrees, order, pitch):
    found = [Region(turned(rect(pitch * i, 0, pitch * i + 60, 20), degrees), "ABC"[i], parent=0) for i in order]
    assert spelled(lines(Region(level="line"), *found)) == ["A B C"]


@pytest.mark.parametrize(
    ("found", "text"),
    [
        (row("עולם", "שלום"), "שלום עולם"),
        ([box(0, 200, 20, 220, "店"), box(1, 0, 21, 20, "书")], "书店"),
        ([box(0, 30, 60, 50, "DOWN"), box(2, 0, 58, 20, "TOP")], "TOP DOWN"),
        ([box(70, 0, 130, 40, "hill"), box(0, 40, 60, 80, "up")], "up hill"),
        ([Region(arc(60 * i - 150, 60 * i - 100), "ABCDE"[i]) for i in (3, 0, 4, 2, 1)], "A B C D E"),
        ([Region(text="as"), Region(text="listed")], "as listed"),
    ],
)
def test_the_words_of_a_stated_line_are_read_as_their_script_runs(found, text):
    assert spelled(lines(Region(level="line"), *(replace(word, parent=0) for word in found))) == [text]


@pytest.mark.parametrize("role", ["truth", "results"])
@pytest.mark.parametrize(
    "found",
    [
        [box(0, 0, 200, 20, "hello world!", level="line"), *row("hello", "world", "!", parent=0)],
        [box(0, 0, 200, 20, "hello world!", level="line"), *row("hello", "world", "!")],
        [box(0, 0, 200, 20, level="line"), *row("hello", "!", "world", parent=0)],
        [box(0, 0, 200, 20, level="line"), *row("!", "!", parent=0), *row("stays", y=50)],
        [box(0, 0, 60, 20, "hello"), box(62, 16, 66, 20, "!"), box(70, 0, 130, 20, "world")],
        [*row("!", "hello"), *row("!", "!", y=50), *row("!", y=100)],
        [box(0, 0, 20, 60, "hello"), box(0, 65, 20, 125, "!!!!!!!"), box(0, 130, 20, 190, "world")],
        row("a", "!", None, "b"),
    ],
)
def test_an_emptied_word_is_still_part_of_its_line(found, role):
    source = Dataset(scene(*found), role=role)
    result = transform(source, replace=[("!", "")], to_level="line")
    afterwards = transform(transform(source, to_level="line"), replace=[("^[! ]+| *!+", "")])
    assert result.dataset == afterwards.dataset and result.failed_regions == afterwards.failed_regions


def test_a_word_that_becomes_the_mark_is_unreadable():
    result = transform(scene(*row("a", "!", "b")), replace=[("!", "###")], to_level="line")
    assert texts(result.dataset) == ["a", None, "b"]


def test_a_book_keeps_its_lines_without_its_punctuation(corpus):
    result = transform(corpus / "engines/page/kant_0017_truth.xml", replace=[("[.,;:]+$", "")], to_level="line")
    assert [line.ignore for line in regions(result.dataset)] == [False] * 24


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


def test_a_stated_word_may_differ_from_its_line_in_case_and_punctuation():
    found = words(box(0, 0, 200, 20, "hello, big world", level="line"), box(0, 0, 60, 20, "Hello", level="word"))
    assert spelled(found) == ["Hello", "big", "world"] and found[0].box == (0, 0, 60, 20)


@pytest.mark.parametrize("text", ["hellp big world", "hello oh hello", "hellobigworld", "hello\nworld"])
def test_what_the_stated_words_leave_out_is_hidden(text):
    source = scene(box(0, 0, 200, 20, text, level="line"), *row("hello", level="word", parent=0))
    result = transform(source, to_level="word")
    assert regions(result.dataset) == [*row("hello", level="word"), box(60, 0, 200, 20, ignore=True, level="word")]
    assert result.failed_regions == codes(result)["unusable-text"] == 1
    predicted = transform(Dataset(source, role="results"), to_level="word")
    assert (texts(predicted.dataset), codes(predicted)["unusable-text"]) == (["hello"], 1)


def test_text_that_has_no_place_left_is_not_lost_silently():
    source = scene(box(0, 0, 60, 20, "hellos", level="line"), *row("hello", level="word", parent=0))
    assert "was dropped" in finding(transform(source, to_level="word"), "unusable-text").cause


@pytest.mark.parametrize("parent", [0, None])
def test_a_hidden_line_stays_hidden_beside_its_words(parent):
    found = row("a", "b", level="word", parent=parent)
    assert words(box(0, -2, 132, 23, ignore=True, level="line"), *found) == row("a", "b", level="word")
    *_, rest = words(box(0, 0, 300, 20, ignore=True, level="line"), *found)
    assert rest == box(130, 0, 300, 20, ignore=True, level="word")


@pytest.mark.parametrize(
    ("line", "word"),
    [(turned(rect(0, 0, 300, 20), 50), turned(rect(100, 0, 160, 20), 50)), (arc(-60, 60, 12), arc(-20, 20))],
)
def test_the_rest_of_a_slanted_or_curved_line_is_hidden(line, word):
    _, *rest = words(Region(line, ignore=True, level="line"), Region(word, "word", level="word", parent=0))
    for piece in rest:
        check_outline(piece, [])
    hidden = shapely.union_all([shapely.Polygon(piece.points) for piece in rest])
    expected = shapely.Polygon(line).difference(shapely.Polygon(word))
    assert hidden.symmetric_difference(expected).area < 0.1 * expected.area


@pytest.mark.parametrize("level", ["line", "word"])
@pytest.mark.parametrize("text", ["one two\nthree a b four\nfive", None])
def test_what_a_paragraph_has_beside_its_words_is_hidden(level, text):
    paragraph = box(0, 0, 300, 80, text, ignore=not text, level="paragraph")
    found = [box(70, 30, 120, 50, "a", level="word"), box(170, 30, 220, 50, "b", level="word")]
    result = regions(transform(scene(paragraph, *found), to_level=level).dataset)
    assert [each.text for each in result if not each.ignore] == ["a", "b"]
    hidden = [(0, 0, 300, 30), (0, 30, 70, 50), (0, 50, 300, 80), (120, 30, 170, 50), (220, 30, 300, 50)]
    assert sorted(each.box for each in result if each.ignore) == hidden


def test_a_paragraph_that_its_words_spell_leaves_nothing():
    holders = [box(0, 0, 300, 80, "A, b.", level="paragraph"), box(0, 0, 130, 20, level="line", parent=0)]
    assert spelled(lines(*holders, *row("a", "b", parent=1))) == ["a b"]


def test_the_summary_tells_of_what_was_asked_for(cli):
    rrcdata.convert(scene(box(0, 0, 130, 20, "a b", level="line"), *row("a", "b", parent=0)), "both.parquet")
    said = cli("transform", "both.parquet", "words.parquet", "--to-level", "word").out.splitlines()
    assert said[1:-1] == ["Cut 0 lines into 0 words.", "Left out 1 region of other levels."]
    said = cli("transform", "both.parquet", "lower.parquet", "--case", "lower").out.splitlines()
    assert [line.split() for line in said[1:-1]] == [["Changed", "0", "texts."], ["--case", "0"]]


def test_only_a_level_that_the_source_had_can_be_lost(here):
    result = transform(scene(*row("a", "b")), "new", to_level="line", to_format="ic15")
    assert "lost-level" not in codes(result)
    assert "lost-level" in codes(transform(result, "again", to_level="line", to_format="ic15"))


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
