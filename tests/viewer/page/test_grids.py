"""The grids of pictures and of words: their cards, filters, orders and pages."""

import math

import pytest
from PIL import Image, ImageDraw

from rrcdata import Region
from tests.helpers import scene
from tests.viewer.page.browsing import eventually

PICTURES = [
    ("sort", "score", ["shops", "img_10", "tower", "img_2"]),
    ("sort", "-score", ["tower", "img_2", "img_10", "shops"]),
    ("sort", "-errors", ["shops", "img_10", "tower", "img_2"]),
    ("sort", "listed", ["tower", "shops", "img_10", "img_2"]),
    ("sort", "name", ["img_2", "img_10", "shops", "tower"]),
    ("sort", "-name", ["tower", "shops", "img_10", "img_2"]),
    ("sort", "regions", ["img_2", "tower", "img_10", "shops"]),
    ("sort", "-regions", ["shops", "img_10", "tower", "img_2"]),
    ("sort", "split", ["shops", "img_10", "tower", "img_2"]),
    ("sort", "-count-false", ["shops", "tower", "img_10", "img_2"]),
    ("cause", "missed", ["shops", "img_10"]),
    ("cause", "wrong", ["shops"]),
    ("split", "test", ["shops", "img_10"]),
]
WORDS = [
    ("sort", "listed", ["出口", "OPEN", "BAKERY", "exit", "###", "ghost", "Café", "Straße"]),
    ("sort", "-confidence", ["OPEN", "出口", "Café", "BAKERY", "ghost", "exit", "###", "Straße"]),
    ("sort", "confidence", ["ghost", "BAKERY", "Café", "出口", "OPEN", "exit", "###", "Straße"]),
    ("sort", "height", ["exit", "Café", "Straße", "出口", "BAKERY", "###", "ghost", "OPEN"]),
    ("outcome", "correct", ["OPEN", "Café", "出口"]),
    ("outcome", "ignored", ["###"]),
    ("cause", "missed", ["exit", "Straße"]),
    ("side", "predicted", ["BAKERY", "ghost", "OPEN", "Café", "出口"]),
    ("height", "16-23", ["Straße", "Café"]),
    ("script", "Chinese", ["出口"]),
    ("split", "val", ["出口"]),
]
# The colour of a card's image at these shares of its width and height.
COLOURS = """async (image, spots) => {
    const pen = new OffscreenCanvas(100, 100).getContext("2d", { willReadFrequently: true });
    pen.drawImage(image, 0, 0, 100, 100);
    return spots.map(([x, y]) => [...pen.getImageData(100 * x, 100 * y, 1, 1).data.slice(0, 3)]);
}"""


def test_the_worst_pictures_come_first_with_their_pixels_and_errors(tab, streets, form):
    tab.open(streets[form], "pictures")
    assert tab.names == ["shops", "img_10", "tower", "img_2"]
    assert tab.texts(".card .about > small")[0] == "test · 4 regions · 3 errors · cost 4 · hmean 0.333"
    assert tab.rows(".card", ".badge") == [["Missed 1", "False alarm 1", "Wrong text 1"], ["Missed 1"], [], []]
    eventually(lambda: [width > 0 for width in tab.image_widths], [True] * 4)


def test_a_word_has_its_truth_its_prediction_and_its_cause(tab, streets, form):
    tab.open(streets[form], "words", outcome="error")
    assert tab.rows(".card", "dd, .badge") == [
        ["BAKERY Latin", "BAKER7", "Wrong text"],
        ["exit Latin", "nothing", "Missed"],
        ["nothing", "ghost", "False alarm"],
        ["Straße", "nothing", "Missed"],
    ]


@pytest.mark.parametrize(("view", "shown", "cases"), [("pictures", "names", PICTURES), ("words", "words", WORDS)])
def test_each_filter_and_order(tab, streets, form, view, shown, cases):
    tab.open(streets[form], view)
    for position, (name, value, expected) in enumerate(cases):
        if position and name != cases[position - 1][0]:
            tab.go(view)
        tab.choose(name, value)
        assert (getattr(tab, shown), tab.total, tab.params) == (expected, len(expected), {name: value})


def test_filters_add_up_and_clear_together(tab, streets, form):
    tab.open(streets[form], "words")
    tab.enter("least", ".6")
    tab.enter("most", "0.8")
    assert tab.words == ["BAKERY", "Café", "出口"]
    tab.choose("length", "2")
    assert tab.words == ["出口"]
    tab.choose("outcome", "error")
    assert (tab.total, tab.texts("main .notice")) == (0, ["No word matches."])
    tab.follow("text=Clear")
    assert (tab.total, tab.params, tab.page.input_value("[name=least]")) == (8, {}, "")


def test_pictures_are_bounded_by_their_score(tab, streets, form):
    tab.open(streets[form], "pictures")
    tab.enter("most", "0.7")
    assert tab.names == ["shops", "img_10"]
    tab.enter("least", "0.5")
    assert tab.names == ["img_10"]


@pytest.mark.parametrize(("view", "pages"), [("pictures", 3), ("words", 2)])
def test_the_pages_hold_each_once(tab, many, form, view, pages):
    seen = tab.open(many[form], view).names
    assert tab.page.get_attribute("[rel=prev]", "aria-disabled") == "true"
    for _ in range(pages - 1):
        tab.follow("[rel=next]")
        seen += tab.names
    assert (seen, tab.total) == ([f"img_{number}" for number in range(100)], 100)
    assert tab.page.get_attribute("[rel=next]", "aria-disabled") == "true"


def test_a_page_past_the_end_is_the_last_and_a_new_order_starts_at_the_first(tab, many, form):
    tab.open(many[form], "pictures", page=99)
    assert (tab.names[-1], tab.params) == ("img_99", {"page": "3"})
    tab.page.fill(".pager input", "2")
    tab.leave_by("Enter")
    assert tab.names[0] == "img_48"
    tab.choose("sort", "-name")
    assert (tab.names[0], tab.params) == ("img_99", {"sort": "-name"})


def test_a_slanted_word_is_cut_out_upright(tab, publish, tmp_path, form):
    def turned(*points):
        cos, sin = math.cos(0.6), math.sin(0.6)
        return [(100 + x * cos - y * sin, 50 + x * sin + y * cos) for x, y in points]

    outline = turned((0, 0), (200, 0), (200, 40), (0, 40))
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).polygon(outline, "blue")
    ImageDraw.Draw(image).polygon(turned((0, 0), (100, 0), (100, 40), (0, 40)), "red")
    image.save(tmp_path / "img_1.png")
    site = publish(form, scene(Region(outline, "slant")), images=tmp_path)
    tab.open(site, "words")
    eventually(lambda: [205 < width < 220 for width in tab.image_widths], [True])
    colours = tab.page.eval_on_selector(".card img", COLOURS, [(0.1, 0.3), (0.1, 0.7), (0.9, 0.3), (0.9, 0.7)])
    assert colours == [pytest.approx(colour, abs=30) for colour in [(255, 0, 0)] * 2 + [(0, 0, 255)] * 2]
