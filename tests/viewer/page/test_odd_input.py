"""Hostile texts, odd names, and pictures or servers that are not there."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box, files, picture, scene
from tests.viewer.page.browsing import eventually
from tests.viewer.page.streets import numbered

HOSTILE = '</script><!--<img id=planted src=x onerror="alert(1)">{{7*7}}'
ODD_IDS = ["__proto__", "constructor", "0", "a&b=#%", "a+b ?%2C,", "null", "出口/𠮷"]
NOT_FOUND = "No picture file was found. Name the folder that holds it with --images."


def hostile(text):
    return Dataset([Sample(HOSTILE, [box(0, 50, 90, 70, text, script=HOSTILE)], split=HOSTILE, source=HOSTILE)])


def test_hostile_labels_stay_text(tab, publish, form):
    site = publish(form, hostile(HOSTILE), hostile("other"), protocol="e2e")
    tab.open(site, "pictures", search=HOSTILE, split=HOSTILE)
    assert (tab.names, tab.count("#planted")) == ([HOSTILE], 0)
    tab.follow(".tabs >> text=Words")
    assert (tab.words, tab.count("#planted")) == ([HOSTILE], 0)
    tab.follow(".card a")
    assert (tab.texts(".regions .text"), tab.count("#planted")) == ([HOSTILE, "other"], 0)
    assert HOSTILE[:30] in tab.texts(".caption")[0] and tab.page.title().startswith(HOSTILE)


def test_hostile_names_of_methods_stay_text(tab, publish):
    site = publish("server", hostile("a"), {HOSTILE: hostile("b"), "__proto__": hostile("c")})
    tab.open(site, "picture", id=HOSTILE, list="__proto__")
    assert (tab.texts(".pane h3 bdi"), tab.count("#planted")) == (["__proto__", HOSTILE], 0)
    tab.choose("list", HOSTILE)
    assert tab.texts(".pane h3 bdi") == [HOSTILE, "__proto__"]


def test_the_statistics_keep_labels_as_text(tab, tmp_path):
    rrcdata.info(hostile(HOSTILE), report=tmp_path / "page.html")
    tab.open((tmp_path / "page.html").as_uri())
    assert (tab.texts(".bars th").count(HOSTILE), tab.count("#planted")) == (3, 0)


def test_any_id_has_an_address(tab, publish, form):
    dataset = Dataset(Sample(name, [box(0, 0, 90, 20, f"in {name}")]) for name in ODD_IDS)
    site = publish(form, dataset)
    tab.open(site, "pictures").follow(".card a")
    for name in ODD_IDS:
        assert (tab.texts(".picture-view h2, .regions .text"), tab.params["id"]) == ([name, f"in {name}"], name)
        if name != ODD_IDS[-1]:
            tab.leave_by("n")


def test_a_picture_that_cannot_be_shown_gives_its_reason(tab, publish, tmp_path, form):
    def reasons():
        return [text.partition(":")[0] for text in tab.texts(".placeholder")]

    whole = picture(tmp_path / "images/img_0.jpg", (900, 900)).read_bytes()
    images = files(tmp_path / "images", {"img_1.jpg": "no picture", "img_2.jpg": whole[: len(whole) // 2]})
    unreadable = "The picture cannot be read"
    tab.forgives_failed_loads = True
    site = publish(form, numbered(4), images=images)
    tab.open(site)
    for view in ("pictures", "words"):
        tab.go(view)
        eventually(reasons, [unreadable, unreadable, NOT_FOUND])
    for name, reason in {"img_2": unreadable, "img_3": NOT_FOUND}.items():
        tab.go("picture", id=name)
        eventually(reasons, [reason])
        assert tab.count(".stage .outline") == 1


def test_an_outline_outside_its_picture_says_so(tab, publish, tmp_path, form):
    picture(tmp_path / "img_1.png")
    tab.forgives_failed_loads = True
    site = publish(form, scene(box(10, 10, 90, 30, "in"), box(500, 10, 590, 30, "out")), images=tmp_path)
    tab.open(site, "words")
    eventually(lambda: [text[:36] for text in tab.texts(".placeholder")], ["The outline lies outside the picture"])


def test_a_stopped_server_is_told(tab):
    tab.forgives_failed_loads = True
    with rrcdata.view(numbered(1), port=0, browser=False) as viewer:
        tab.open(viewer.url, "pictures")
    tab.follow(".tabs >> text=Words")
    assert tab.texts("main") == ["The viewer has stopped. Start it again with rrcdata view, and reload this page."]


@pytest.mark.parametrize("names", [[], ["empty"]])
def test_a_dataset_without_regions_has_every_view(tab, publish, form, names):
    site = publish(form, Dataset(map(Sample, names)))
    assert tab.open(site, "summary").texts(".figure .value")[:2] == [str(len(names)), "0"]
    tab.go("pictures", search="e")
    assert tab.names == names
    tab.go("words", search="e")
    assert tab.texts("main .notice") == ["No word matches."]
    tab.go("picture", id="empty")
    tab.press("j", "+", "l")
    assert tab.texts(".region-list, main .notice") == ["It has no regions." if names else "No picture has this name."]
