"""One picture: its camera, its layers, its labels and its table."""

from itertools import combinations

import pytest

from rrcdata import Dataset
from tests.helpers import box, scene
from tests.scoring.every_protocol import sides
from tests.viewer.page.browsing import eventually
from tests.viewer.page.streets import FOUND, SIZE, TINY, TRUTH

WHOLE = [0, 0, *SIZE]
MISSED = ".stage .outline:has-text('exit')"
CURRENT = ".regions [aria-current] .text"
SIZE_OF_PIXELS = """async (element) => {
    const image = Object.assign(new Image(), { src: element.getAttribute("href") });
    await image.decode();
    return [image.naturalWidth, image.naturalHeight];
}"""


@pytest.fixture
def shops(tab, streets):
    """Once a picture is drawn, its form plays no part."""
    return tab.open(streets["file"], "picture", id="shops")


def centre(tab, selector):
    box = tab.boxes(selector)[0]
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def point_under(tab, x, y):
    """In the picture's own pixels, by where the browser has drawn it."""
    (drawn,) = tab.boxes(".stage .blank")
    return [SIZE[0] * (x - drawn["x"]) / drawn["width"], SIZE[1] * (y - drawn["y"]) / drawn["height"]]


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def test_it_opens_whole_with_every_pixel_and_the_errors_first(tab, streets, form):
    shops = tab.open(streets[form], "picture", id="shops")
    assert shops.in_sight == WHOLE
    assert shops.page.eval_on_selector(".stage .pixels", SIZE_OF_PIXELS) == list(SIZE)
    assert shops.rows(".regions tbody tr") == [
        ["1", "Wrong text", "BAKERY Latin", "BAKER7", "0.600"],
        ["2", "Missed", "exit Latin", "nothing", ""],
        ["2", "False alarm", "nothing", "ghost", "0.300"],
        ["0", "Correct", "OPEN Latin", "OPEN", "0.900"],
        ["3", "Not counted", "###", "nothing", ""],
    ]


def test_the_wheel_zooms_round_the_pointer_and_a_drag_takes_the_picture_along(shops):
    mouse = shops.page.mouse
    held = point_under(shops, 250, 300)
    mouse.move(250, 300)
    mouse.wheel(0, -150)
    eventually(lambda: shops.in_sight[2] < SIZE[0], True)
    assert point_under(shops, 250, 300) == pytest.approx(held, abs=1)
    mouse.down()
    mouse.move(400, 350, steps=2)
    mouse.up()
    shops.settle()
    assert point_under(shops, 400, 350) == pytest.approx(held, abs=1)
    assert (shops.count(".chosen"), shops.page.evaluate("scrollY")) == (0, 0)


def test_keys_and_buttons_zoom_and_pan(shops):
    shops.press("+")
    left, top, width, height = shops.in_sight
    assert (width, left + width / 2, top + height / 2) == pytest.approx((SIZE[0] / 1.5, SIZE[0] / 2, SIZE[1] / 2))
    shops.press("ArrowRight", "ArrowDown")
    assert shops.in_sight[0] > left and shops.in_sight[1] > top
    shops.press("ArrowLeft", "ArrowUp", "-")
    assert shops.in_sight == pytest.approx(WHOLE, abs=1e-6)
    shops.click("[aria-label='Zoom in']")
    assert shops.in_sight[2] == pytest.approx(width)
    shops.press("0")
    assert shops.in_sight == WHOLE


def test_outlines_stay_thin_at_any_zoom(tab, streets):
    """Seen by how far from an edge the pointer still meets it."""
    tab.open(streets["file"], "picture", id="shops", zoom="1395,795,12,12")
    (drawn,) = tab.boxes(".stage .blank")
    scale = drawn["width"] / SIZE[0]
    edge = [drawn["x"] + scale * TINY[0], drawn["y"] + scale * (TINY[1] + 3)]
    meets = "([x, y]) => [0, 3].map((off) => Boolean(document.elementFromPoint(x - off, y).closest('.outline')))"
    assert scale > 30
    assert tab.page.evaluate(meets, edge) == [True, False]


def test_layers_switch(shops):
    def drawn():
        return [shops.count(f".stage .outline.side-{side}:visible") for side in (0, 1)]

    assert drawn() == [4, 3]
    shops.click(".layers [name=side-1]")
    assert drawn() == [4, 0]
    shops.press("2", "1")
    assert drawn() == [0, 3]
    shops.press("1")
    shops.click(".layers [name=correct]")
    shops.click(".layers [name=ignored]")
    assert drawn() == [2, 2]
    assert sorted(shops.texts(".caption")) == ["exit", "ghost", "\u2068BAKERY\u2069 → \u2068BAKER7\u2069"]
    shops.press("l")
    assert shops.count(".caption") == 0


def test_each_level_is_a_layer_and_the_words_have_the_labels(tab, publish):
    regions = [box(10, 100, 400, 140, "Tea room", level="line"), box(10, 100, 150, 140, "Tea", level="word", parent=0)]
    tab.open(publish("file", scene(*regions, width=500, height=300)), "picture", id="img_1")
    assert tab.texts(".caption") == ["Tea"]
    tab.click(".layers [name=word]")
    assert (tab.texts(".caption"), tab.count(".stage .outline:visible")) == (["Tea room"], 1)


def test_labels_do_not_pile_up_and_zooming_makes_room(tab, publish):
    spots = [(32 * column, 44 * row) for column in range(20) for row in range(30)]
    words = [box(x, y, x + 25, y + 18, f"{x}/{y}") for x, y in spots]
    site = publish("file", scene(*words, width=1500, height=1400))
    shares = []
    for zoom in ("0,0,560,400", "320,300,200,100"):
        tab.open(site, "picture", id="img_1", zoom=zoom)
        labels = tab.boxes(".caption")
        (stage,) = tab.boxes(".stage")
        shares.append(len(labels) / sum(overlap(stage, outline) for outline in tab.boxes(".outline")))
        assert not any(overlap(a, b) for a, b in combinations(labels, 2))
    assert 0.2 < shares[0] < 0.7 < shares[1]
    tab.go("picture", id="img_1", zoom="all", region=315)
    assert f"{spots[315][0]}/{spots[315][1]}" in tab.texts(".caption")
    (row,), (table,) = tab.boxes("[aria-current=true]"), tab.boxes(".region-list")
    assert overlap(row, table)


def test_choosing_a_row_marks_its_outlines_and_zooms_to_them(shops):
    shops.click(".regions tr:has-text('exit')")
    left, top, width, height = shops.in_sight
    assert left < TINY[0] < TINY[2] < left + width and top < TINY[1] < TINY[3] < top + height
    assert shops.boxes(MISSED)[0]["width"] > 200
    assert shops.texts(".chosen title") == ["Missed: exit"]
    shops.press("ArrowUp")
    assert sorted(shops.texts(".chosen title")) == ["Wrong text: BAKER7", "Wrong text: BAKERY"]
    shops.page.hover(".regions tr:has-text('ghost')")
    assert shops.texts(".outline.pointed title") == ["False alarm: ghost"]


def test_an_outline_leads_to_its_row_and_the_picture_stays(shops):
    spot = centre(shops, ".stage .outline:has-text('BAKER7')")
    shops.page.mouse.move(*spot)
    eventually(lambda: shops.texts(".regions .pointed .text"), ["BAKERY", "BAKER7"])
    shops.page.mouse.click(*spot)
    shops.settle()
    assert (shops.texts(CURRENT), shops.in_sight) == (["BAKERY", "BAKER7"], WHOLE)
    shops.page.mouse.click(spot[0], spot[1] + 100)
    assert shops.texts(CURRENT) == []


def test_a_word_s_card_opens_its_picture_on_it(tab, streets, form):
    tab.open(streets[form], "words", cause="false").follow(".card a")
    assert (tab.texts(".picture-view h2"), tab.texts(CURRENT)) == (["shops"], ["ghost"])
    assert tab.in_sight[2] < 400


def test_next_and_previous_keep_to_the_filter_and_the_layers(tab, streets, form):
    tab.open(streets[form], "pictures", cause="missed").follow(".card a")
    tab.press("2", "+")
    tab.leave_by("n")
    assert (tab.texts(".picture-view h2, .place"), tab.in_sight) == (["img_10", "2 of 2"], [0, 0, 200, 100])
    assert (tab.page.is_checked("[name=side-1]"), tab.page.get_attribute("[rel=next]", "href")) == (False, None)
    tab.leave_by("p")
    tab.leave_by("Escape")
    assert (tab.view, tab.params) == ("pictures", {"cause": "missed"})


def test_two_methods_stand_side_by_side_under_one_camera(tab, publish):
    def cameras():
        return tab.page.eval_on_selector_all(".stage > svg", "(all) => all.map((e) => e.getAttribute('viewBox'))")

    perfect = Dataset(list(TRUTH))
    site = publish("server", TRUTH, {"ours": FOUND, "perfect": perfect})
    tab.open(site, "picture", id="shops")
    left, right = tab.boxes(".stage")
    assert left["right"] <= right["left"] and left["top"] == right["top"]
    assert (tab.texts(".pane h3 bdi"), tab.count(".pane:last-child .outline.error")) == (["ours", "perfect"], 0)
    before = cameras()
    tab.click(".pane:last-child .regions tr:has-text('exit')")
    assert cameras()[0] == cameras()[1] != before[0]
    eventually(lambda: sorted(tab.params), ["id", "other", "region", "zoom"])
    tab.reload()
    assert tab.texts(f".pane:last-child {CURRENT}") == ["exit", "exit"]
    assert tab.texts(f".pane:first-child {CURRENT}") == ["exit"]
    tab.choose("list", "perfect")
    assert tab.texts(".pane h3 bdi") == ["perfect", "ours"]
    tab.choose("beside", "-")
    assert tab.texts(".pane h3 bdi") == ["perfect"]


def test_what_a_search_found_stands_out_in_its_picture(tab, streets, form):
    tab.open(streets[form], "pictures", search="open").follow(".card a")
    assert (tab.rows(".regions tbody tr", ".text")[0], tab.count(".regions .found")) == (["OPEN", "OPEN"], 1)
    assert tab.texts(".stage .found title") == ["Correct: OPEN"] * 2


def test_a_byte_order_mark_that_is_searched_for_stands_out_too(tab, publish):
    labels = scene(box(0, 0, 90, 20, "OPEN"), box(0, 40, 90, 60, "\ufeffOPEN"))
    tab.open(publish("file", labels), "picture", id="img_1", search="\ufeffopen")
    assert tab.count(".stage .found") == 1


def test_of_a_full_page_only_what_is_in_sight_is_drawn(tab, publish):
    words = [box(50 * x, 20 * y, 50 * x + 40, 20 * y + 12, f"w{x}.{y}") for x in range(20) for y in range(20)]
    tab.open(publish("file", scene(*words)), "picture", id="img_1", region=210)
    assert 1 < tab.count(".stage .outline:visible") < 100
    assert tab.count(".stage .chosen:visible") == 1
    tab.press("0")
    eventually(lambda: tab.count(".stage .outline:visible"), 400)


def test_a_predicted_mask_lies_over_its_truth(tab, publish, tmp_path, form):
    site = publish(form, *sides("atoms", tmp_path), protocol="atoms")
    tab.open(site, "pictures").follow(".card a")
    assert tab.page.eval_on_selector(".stage .mask", SIZE_OF_PIXELS) == [20, 1]
    assert tab.boxes(".stage .mask") == tab.boxes(".stage .pixels")
    assert tab.texts(".regions .badge") == ["Missed"]
    tab.press("2")
    assert tab.styles(".stage .mask", "display") == ["none"]
