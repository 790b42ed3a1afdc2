"""Every view is in the address, and Back works."""

import pytest

from tests.viewer.page.browsing import eventually
from tests.viewer.page.streets import SIZE

ODD = [
    ("nowhere", {}),
    ("constructor", {}),
    ("words", {"page": "-3", "sort": "__proto__", "__proto__": "x"}),
    ("pictures", {"page": "1e99", "start": "x", "count": "-1"}),
    ("picture", {"id": "shops", "zoom": "0,0,-1,NaN", "region": "length", "hide": "x,,", "beside": "none"}),
    ("picture", {"id": "shops", "region": "99"}),
]


def test_a_reload_restores_a_grid(tab, many, form):
    tab.open(many[form], "pictures").enter("search", "word")
    tab.choose("sort", "-name")
    tab.follow("[rel=next]")
    tab.reload()
    fields = [tab.page.input_value(selector) for selector in ("[name=search]", "[name=sort]", ".pager input")]
    assert (tab.names[0], fields) == ("img_51", ["word", "-name", "2"])


def test_a_reload_restores_the_zoom_the_region_and_the_layers(tab, streets):
    tab.open(streets["server"], "picture", id="shops").press("j", "j", "-", "ArrowLeft", "2")
    seen = tab.in_sight
    eventually(lambda: [float(each) for each in tab.params.get("zoom", "0").split(",")], pytest.approx(seen, abs=0.06))
    tab.reload()
    assert tab.in_sight == pytest.approx(seen, abs=0.06)
    assert (tab.texts(".chosen title"), tab.count(".outline.side-1:visible")) == (["Missed: exit"], 0)


def test_a_reload_does_not_zoom_to_a_region_that_was_chosen_in_the_whole_picture(tab, streets):
    tab.open(streets["file"], "picture", id="shops").click(".stage .outline:has-text('ghost')")
    tab.reload()
    assert (tab.texts(".chosen title"), tab.in_sight) == (["False alarm: ghost"], [0, 0, *SIZE])


def test_back_and_forward_retrace_the_views_and_not_each_zoom(tab, streets, form):
    tab.open(streets[form], "summary").follow("tr:has-text('Missed') td a")
    tab.choose("height", "16-23")
    tab.follow(".card a")
    tab.press("+", "j", "l")
    tab.back()
    assert tab.words == ["Straße"]
    tab.back()
    assert (tab.words, tab.page.input_value("[name=height]")) == (["exit", "Straße"], "")
    tab.back()
    assert tab.view == "summary"
    for _ in range(3):
        tab.forward()
    assert (tab.texts(".picture-view h2"), tab.page.is_checked("[name=labels]")) == (["img_10"], False)


def test_back_returns_to_the_same_spot_of_a_grid(tab, many):
    card = ".card a:has-text('img_40')"
    tab.open(many["server"], "pictures").page.focus(card)
    top = tab.page.evaluate("scrollY")
    tab.leave_by("Enter")
    tab.back()
    assert top > 0 and tab.page.evaluate("scrollY") == top
    assert tab.count(f"{card}:focus") == 1


def test_a_late_answer_does_not_replace_a_newer_view(tab, streets):
    tab.open(streets["server"], "pictures")
    held = []
    tab.page.route("**/words?*", lambda route: held.append(route))
    tab.page.click(".tabs >> text=Words")
    tab.page.wait_for_selector("main[aria-busy]")
    eventually(lambda: (tab.view, len(held)), (None, 1))
    tab.follow(".tabs >> text=Summary")
    with tab.page.expect_request_finished(lambda request: "/words?" in request.url):
        held[0].continue_()
    tab.settle()
    assert (tab.view, tab.count(".card, main[aria-busy]")) == ("summary", 0)


def test_keys_on_a_picture_that_is_being_left_do_not_reach_the_next_address(tab, streets):
    tab.open(streets["server"], "picture", id="shops")
    held = []
    tab.page.route("**/picture?*", lambda route: held.append(route))
    for key in "njl":
        tab.page.keyboard.press(key)
    eventually(lambda: (tab.view, len(held)), (None, 1))
    held[0].continue_()
    tab.settle()
    assert (tab.texts(".picture-view h2, .chosen"), tab.params) == (["img_10"], {"id": "img_10"})


def test_an_odd_address_gives_a_view_or_says_what_is_wrong(tab, streets, form):
    tab.open(streets[form], "picture", id="nobody")
    assert tab.texts("main .notice") == ["No picture has this name."]
    tab.go("words", list="other")
    assert tab.texts("main .notice") == ["This page has no list called other."]
    for view, params in ODD:
        tab.go(view, **params)
        assert tab.texts("main .notice") == [] and tab.count(".card, .stage, .panel"), params
