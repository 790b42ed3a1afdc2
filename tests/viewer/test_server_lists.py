"""Filters, sorts, searches and pages."""

import pytest

from rrcdata import Dataset, Sample
from rrcdata.viewer.lists import searching
from tests.helpers import box
from tests.viewer.serving import served


def word(place, text, height=20, **fields):
    return box(0, 100 * place, 200, 100 * place + height, text, **fields)


TRUTH = [
    Sample("img_10", [word(0, "Café"), word(1, "出口", 50), word(2, None, ignore=True)], split="val"),
    Sample("img_2", [word(0, "ΟΔΟΣ", 10), word(1, "ＥＸＩＴ")], split="test", file_name="/home/ann/Beach.jpg"),
    Sample("img_1", [word(0, "Bahnhofstrasse")]),
    Sample("Ärger", [], split="val"),
]
FOUND = [
    Sample("img_10", [word(0, "Cafe", confidence=0.6), word(1, "出口", 50, confidence=0.9)]),
    Sample("img_2", [word(5, "50%", confidence=0.2)]),
    Sample("img_1", [word(0, "bahnhofstrasse", confidence=0.8)]),
    Sample("Ärger", []),
]


@pytest.fixture(scope="module")
def site():
    with served(Dataset(TRUTH, role="truth"), Dataset(FOUND, role="results")) as site:
        yield site


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({}, "img_2 img_10 img_1 Ärger"),
        ({"sort": "listed"}, "img_10 img_2 img_1 Ärger"),
        ({"sort": "name"}, "img_1 img_2 img_10 Ärger"),
        ({"sort": "-name"}, "Ärger img_10 img_2 img_1"),
        ({"sort": "score"}, "img_2 img_10 img_1 Ärger"),
        ({"sort": "-score"}, "img_1 Ärger img_10 img_2"),
        ({"sort": "-errors"}, "img_2 img_10 img_1 Ärger"),
        ({"sort": "-regions"}, "img_10 img_2 img_1 Ärger"),
        ({"sort": "regions"}, "Ärger img_1 img_2 img_10"),
        ({"sort": "split"}, "img_2 img_10 Ärger img_1"),
        ({"sort": "-count-missed"}, "img_2 img_10 img_1 Ärger"),
        ({"split": "val"}, "img_10 Ärger"),
        ({"split": "val", "cause": "wrong"}, "img_10"),
        ({"cause": "false"}, "img_2"),
        ({"split": "train"}, ""),
        ({"least": 0.5, "most": 0.5}, "img_10"),
        ({"search": " IMG_1 "}, "img_10 img_1"),
        ({"search": "ärger"}, "Ärger"),
        ({"search": "beach.jpg"}, "img_2"),
        ({"search": "CAFE\u0301"}, "img_10"),
        ({"search": "οδος"}, "img_2"),
        ({"search": "exit"}, "img_2"),
        ({"search": "口"}, "img_10"),
        ({"search": "%"}, "img_2"),
        *(({"search": other}, "") for other in ("ann", "val", "missed", "0.6", "200", ".*", "Latin")),
    ],
    ids=str,
)
def test_pictures(site, query, ids):
    assert site.pictures(**query)["id"] == site.json("/lists/0/ids", **query)["ids"] == ids.split()


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ({}, "ΟΔΟΣ ＥＸＩＴ 50% Café 出口 Bahnhofstrasse ###"),
        ({"sort": "listed"}, "Café 出口 ### ΟΔΟΣ ＥＸＩＴ 50% Bahnhofstrasse"),
        ({"sort": "-confidence"}, "出口 Bahnhofstrasse Café 50% ### ΟΔΟΣ ＥＸＩＴ"),
        ({"sort": "confidence"}, "50% Café Bahnhofstrasse 出口 ### ΟΔΟΣ ＥＸＩＴ"),
        ({"outcome": "correct"}, "出口 Bahnhofstrasse"),
        ({"outcome": "ignored"}, "###"),
        ({"cause": "missed"}, "ΟΔΟΣ ＥＸＩＴ"),
        ({"side": "predicted"}, "50% Cafe 出口 bahnhofstrasse"),
        ({"side": "truth", "outcome": "error"}, "ΟΔΟΣ ＥＸＩＴ Café"),
        ({"height": "0-11"}, "ΟΔΟΣ"),
        ({"height": "48-95"}, "出口"),
        ({"length": "12-25"}, "Bahnhofstrasse"),
        ({"length": "3-4", "split": "val"}, "Café"),
        ({"script": "Chinese"}, "出口"),
        ({"least": 0.6, "most": 0.8}, "Café Bahnhofstrasse"),
        ({"search": "cafe"}, "Café"),
        ({"search": "beach"}, "ΟΔΟΣ ＥＸＩＴ 50%"),
    ],
    ids=str,
)
def test_words(site, query, texts):
    assert site.words(**query)["text"] == texts.split()


def test_a_search_does_not_depend_on_where_its_runs_end(monkeypatch):
    monkeypatch.setattr(searching, "_RUN", 3)
    with served(Dataset(TRUTH)) as site:
        assert site.pictures(search="ä")["id"] == ["Ärger"]
        assert site.words(search="e")["text"] == ["ΟΔΟΣ", "ＥＸＩＴ", "Bahnhofstrasse"]


def test_a_misread_word_has_its_partner_and_the_characters_that_differ(site):
    words = site.words(cause="wrong")
    assert (words["other"], words["marks"], words["confidence"]) == (["Cafe"], [[[3], [3]]], [0.6])
    assert site.words(search="bahnhof")["marks"] == [[[], []]]  # e2e does not mind the letter case


@pytest.mark.parametrize("view", ["pictures", "words"])
def test_all_that_the_page_offers_works(site, view):
    for number in range(len(site.json("/overview")["lists"])):
        path = f"/lists/{number}/{view}"
        whole = site.json(path)
        for sort, _ in whole["layout"]["sorts"]:
            assert site.json(path, sort=sort, count=0)["total"] == whole["total"]
        for facet in whole["layout"]["facets"]:
            totals = [site.json(path, count=0, **{facet["key"]: value})["total"] for value, _ in facet["choices"]]
            assert (number, facet["key"]) != (0, "outcome") or sum(totals) == whole["total"]


def test_pages_follow_each_other(site):
    pages = [site.json("/lists/0/pictures", sort="name", start=start, count=3) for start in (0, 3, 6)]
    assert [page["pictures"]["id"] for page in pages] == [["img_1", "img_2", "img_10"], ["Ärger"], []]
    assert [(page["total"], len(page["outlines"]["points"])) for page in pages] == [(4, 10), (4, 0), (4, 0)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"id": "img_2", "sort": "name"}, [1, "img_1", "img_10"]),
        ({"id": "img_2"}, [0, None, "img_10"]),
        ({"id": "Ärger", "split": "val"}, [1, "img_10", None]),
        ({"id": "img_2", "split": "val"}, [None, None, None]),
    ],
)
def test_a_picture_knows_its_neighbours_among_those_chosen(site, query, expected):
    answer = site.json("/lists/0/picture", **query)
    assert answer["pictures"]["id"] == [query["id"]]
    assert [answer["place"], answer["previous"], answer["next"]] == expected
