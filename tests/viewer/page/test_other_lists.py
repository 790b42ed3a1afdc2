"""The grid of words as the view of crops, findings, suspects and changes."""

import pytest

import rrcdata
from tests.helpers import QUAD, box, files, scene
from tests.viewer.page.browsing import eventually
from tests.viewer.page.streets import TRUTH, draw_streets

LABELLED = scene(box(10, 10, 90, 30, "alpha"), box(10, 50, 90, 70, "bxta"))
SEEN = scene(box(10, 10, 90, 30, "alpha"), box(10, 50, 90, 70, "beta"))


def test_a_database_of_crops_opens_on_its_words(tab, publish, tmp_path, form):
    pytest.importorskip("lmdb")
    rrcdata.crop(TRUTH, tmp_path / "crops", to_format="lmdb", style="upright", images=draw_streets(tmp_path / "images"))
    tab.open(publish(form, tmp_path / "crops"))
    assert (tab.view, tab.words) == ("words", ["Café", "Straße", "OPEN", "BAKERY", "exit", "出口"])
    eventually(lambda: [width > 0 for width in tab.image_widths], [True] * 6)


def test_a_finding_leads_to_its_region(tab, publish, tmp_path):
    source = files(tmp_path, {"gt_img_1.txt": f"{QUAD},fine\n10,50,10,70,90,70,90,50,backwards\n"})
    tab.open(publish("server", source), "summary").choose("list", "findings")
    tab.follow("td a[href*=counter-clockwise]")
    assert (tab.words, tab.texts(".case-note")) == (["backwards"], ["line 2"])
    tab.follow(".card a")
    assert tab.texts(".regions [aria-current] .text") == ["backwards"]


def test_a_suspect_has_its_label_and_what_is_proposed(tab, publish):
    tab.open(publish("server", LABELLED, SEEN), "words").choose("list", "suspects")
    assert (tab.rows(".card", ".text"), tab.texts(".card mark")) == ([["bxta", "beta"]], ["x", "e"])


def test_a_change_has_its_old_and_its_new_text(tab, publish):
    tab.open(publish("server", LABELLED, SEEN, diff=True)).choose("cause", "retexted")
    assert (tab.rows(".card", ".text"), tab.texts(".card mark")) == ([["bxta", "beta"]], ["x", "e"])
