"""Going through a selection, from its grid and from within a picture."""

import pytest

from rrcdata import Dataset, Sample
from tests.helpers import box, scene
from tests.viewer.page.browsing import eventually
from tests.viewer.page.streets import FOUND, TRUTH

CURRENT = ".regions [aria-current] .text"
FOCUSED = ".card a:focus .name bdi"
# It finds "exit", which FOUND misses, and misses "OPEN" and "BAKERY".
OTHER = Dataset(
    Sample(sample.id, [region for region in sample.regions if region.text not in ("OPEN", "BAKERY", "Straße", None)])
    for sample in TRUTH
)


@pytest.fixture
def rivals(publish):
    return publish("server", TRUTH, {"ours": FOUND, "theirs": OTHER})


def test_next_goes_through_the_chosen_words(tab, streets, form):
    tab.open(streets[form], "words", cause="missed").follow(".card a")
    assert (tab.texts(".place"), tab.texts(CURRENT)) == (["Word 1 of 2"], ["exit"])
    tab.leave_by("n")
    assert (tab.params["id"], tab.texts(".place"), tab.texts(CURRENT)) == ("img_10", ["Word 2 of 2"], ["Straße"])
    assert tab.page.get_attribute("[rel=next]", "aria-disabled") == "true"
    tab.leave_by("Escape")
    assert (tab.view, tab.params) == ("words", {"cause": "missed"})


def test_a_picture_leads_back_to_its_own_page_wherever_the_user_has_been(tab, many, form):
    tab.open(many[form], "picture", id="img_47", sort="name")
    tab.leave_by("n")
    tab.follow(".tabs a:text('Summary')")
    tab.back()
    tab.leave_by("Escape")
    assert (tab.view, tab.params, tab.names[0]) == ("pictures", {"sort": "name", "page": "2"}, "img_48")


def test_enter_leaves_the_search_for_its_first_card_and_arrows_go_on(tab, many):
    tab.open(many["server"], "pictures").press("/")
    tab.page.keyboard.type("word 5\n")
    eventually(lambda: tab.texts(FOCUSED), ["img_5"])
    tab.press("ArrowRight", "ArrowRight", "ArrowLeft")
    assert tab.texts(FOCUSED) == ["img_50"]
    above = tab.boxes(".card a:focus")[0]
    tab.press("ArrowDown")
    below = tab.boxes(".card a:focus")[0]
    assert below["left"] == above["left"] and tab.texts(FOCUSED) != ["img_50"]


def test_the_keys_work_while_a_menu_has_the_focus(tab, rivals):
    tab.open(rivals, "picture", id="shops").page.focus("select[name=beside]")
    before = tab.in_sight
    tab.press("+")
    assert tab.in_sight[2] < before[2]


def test_the_summary_leads_to_where_either_method_is_better(tab, rivals):
    against = ".panel:has(h2:text('Against theirs'))"
    tab.open(rivals, "summary")
    assert tab.rows(f"{against} tbody tr", "th, td") == [["Pictures", "0", "1"], ["Words", "1", "1"]]
    tab.follow(f"{against} a >> nth=1")
    assert tab.words == ["OPEN"]
    tab.choose("against-2", "behind")
    assert tab.words == ["exit"]
    tab.choose("against-2", "level")
    assert tab.words == ["BAKERY", "Straße"]
    tab.go("pictures", sort="-against-2")
    assert tab.names[-1] == "shops"


def test_another_method_keeps_the_filters(tab, rivals):
    tab.open(rivals, "words", cause="missed", **{"against-2": "level"}).choose("list", "theirs")
    assert (tab.params, tab.words) == ({"cause": "missed", "list": "theirs"}, ["OPEN", "BAKERY", "Straße"])
    tab.choose("list", "labels")
    assert tab.params == {"list": "labels"}


def test_the_filters_of_words_never_become_those_of_pictures(tab, rivals):
    tab.open(rivals, "words", cause="ok", least=0.8).follow(".card a")
    tab.choose("list", "theirs")
    tab.leave_by("Escape")
    assert (tab.view, tab.params, tab.total) == ("pictures", {"list": "theirs"}, 4)


def test_a_long_line_is_shortened_round_its_difference(tab, publish):
    line = "the same " * 40
    truth, found = (scene(box(0, 0, 900, 20, f"{line}{word} {line}")) for word in ("cat", "cut"))
    tab.open(publish("file", truth, found, protocol="e2e"), "words")
    assert tab.texts(".card mark") == ["a", "u"]
    assert all(len(text) < 90 and text[0] == text[-1] == "…" for text in tab.texts(".card .text"))
