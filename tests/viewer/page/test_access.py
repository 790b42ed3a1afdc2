"""By keyboard alone, in a narrow window, in the dark, and without colours."""

import re

import pytest

from rrcdata import Dataset, Sample
from tests.helpers import box

VIEWS = [("summary", {}), ("pictures", {}), ("words", {}), ("picture", {"id": "shops"})]
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def tab_to(tab, selector):
    for _ in range(60):
        tab.page.keyboard.press("Tab")
        if tab.page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            assert tab.styles(":focus", "outline-style") != ["none"]
            return
    pytest.fail(f"Tab never reaches {selector}")


def luminance(colour):
    shares = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_the_keyboard_alone_leads_from_a_cause_to_a_word_and_back(tab, streets):
    tab.open(streets["server"], "summary")
    tab_to(tab, "td a[href*='cause=missed']")
    tab.leave_by("Enter")
    tab_to(tab, ".card input")
    tab.press("Space", "Shift+Tab")
    tab.leave_by("Enter")
    assert tab.texts(".chosen title") == ["Missed: exit"]
    tab_to(tab, ".regions button")
    tab.press("ArrowDown")
    assert tab.texts(".chosen title") == ["False alarm: ghost"]
    assert tab.texts(".regions :focus") == ["False alarm"]
    tab.leave_by("Escape")
    assert (tab.texts(".card :focus .text"), tab.count(".card :checked")) == (["exit"], 1)


def test_keys_turn_the_pages_and_open_the_help(tab, many):
    tab.open(many["file"], "pictures").leave_by("n")
    tab.press("?", "n")
    assert (tab.count("dialog[open]"), tab.params) == (1, {"page": "2"})
    tab.press("Escape")
    tab.leave_by("p")
    assert (tab.count("dialog[open]"), tab.params) == (0, {})


def test_nothing_overflows_a_narrow_window(tab, streets, form):
    tab.page.set_viewport_size({"width": 360, "height": 640})
    tab.open(streets[form], "summary").page.wait_for_selector(".curve")
    assert tab.page.evaluate(OVERFLOW) == 0
    for view, params in VIEWS[1:]:
        tab.go(view, **params)
        assert tab.page.evaluate(OVERFLOW) == 0, view
    tab.go("words")
    tab.click(".opener")
    tab.choose("cause", "wrong")
    assert (tab.words, tab.page.evaluate(OVERFLOW)) == (["BAKERY"], 0)


def test_nor_do_long_names_and_texts(tab, publish):
    long = "W" * 150
    labels = [Dataset([Sample(long, [box(0, 0, 90, 20, long + ending)], split=long)]) for ending in "ab"]
    tab.page.set_viewport_size({"width": 360, "height": 640})
    site = publish("server", labels[0], {long: labels[1], "other": labels[0]})
    tab.open(site)
    for view, params in [*VIEWS[:3], ("picture", {"id": long}), ("summary", {"list": "labels"})]:
        tab.go(view, **params)
        if tab.count(".opener"):
            tab.click(".opener")
        assert tab.page.evaluate(OVERFLOW) == 0, view


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_colour_scheme_is_legible(tab, streets, scheme):
    tab.page.emulate_media(color_scheme=scheme)
    tab.open(streets["file"], "words")
    backgrounds = set(map(luminance, tab.styles("body, .card > a, select", "background-color")))
    inks = set(map(luminance, tab.styles(".card .text, .card small, .card dt, .tabs a, select", "color")))
    darker, lighter = (backgrounds, inks) if scheme == "dark" else (inks, backgrounds)
    assert (min(lighter) + 0.05) / (max(darker) + 0.05) >= 4.5


def test_no_outcome_is_told_by_colour_alone(tab, streets):
    tab.open(streets["file"], "summary")
    signs = tab.page.eval_on_selector_all(".table .sign", "(all) => all.map((sign) => sign.dataset.sign)")
    assert len(set(signs)) == len(signs) == 9
    tab.go("picture", id="shops")
    assert tab.count(".caption .sign") == 4
    looks = [".side-0.correct", ".side-0.error", ".side-0.ignored", ".side-1.correct", ".side-1.error"]
    lines = {
        tuple(tab.styles(f".outline{look}", name)[0] for name in ("stroke-width", "stroke-dasharray")) for look in looks
    }
    assert len(lines) == len(looks)
