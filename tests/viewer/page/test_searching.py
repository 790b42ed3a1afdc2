"""Searching, and that a single file chooses just as the server does."""

import json
import random
from urllib.parse import urlencode

import rrcdata
from rrcdata import Dataset, Sample
from rrcdata.core import limits
from tests.helpers import box, picture
from tests.viewer.page.browsing import FORMS, eventually
from tests.viewer.page.streets import FOUND, TRUTH, numbered
from tests.viewer.summaries import data_in, report_of

TEXTS = [
    "Open",
    "OPEN",
    "ＯＰＥＮ",
    "Café",
    "Cafe\u0301",
    "Straße",
    "ΟΔΟΣ",
    "οδός",
    "İz",
    "ﬁn",
    "出口",
    "𠮷田",
    "مخرج",
    "a b",
]
TEXTS += ["\ufeffbom", "1.5", "a\x85", "x" * 30]
SEARCHES = [
    *TEXTS,
    " open ",
    "e",
    "é",
    "σ",
    "ς",
    "i",
    "ss",
    "fi",
    "𠮷",
    ".",
    "\ufeff",
    "\x85",
    "\u3000",
    "_1",
    "É_",
    "null",
]
BOUNDS = ["0", "0.5", ".25", "00.7", "1e-1", "1", "-1"]
# The rows of each query, from the page's own two sources of data.
ROWS = """async (queries) => {
    const data = JSON.parse(document.getElementById("data").textContent);
    const { fileSource } = await import("page/file.js");
    const { serverSource } = await import("page/server.js");
    const list = (data ? fileSource(data) : await serverSource()).list(0);
    const rows = [];
    for (const [view, query] of queries) {
        if (view === "words") rows.push((await list.words(query, 0, 1000)).words.map((word) => word.row));
        else rows.push((await list.ids(query, 0, 1000)).ids);
    }
    return JSON.stringify(rows);
}"""


def test_a_search_finds_names_and_texts_and_nothing_else(tab, streets, form):
    tab.open(streets[form], "pictures")
    tab.enter("search", "IMG_")
    assert tab.names == ["img_10", "img_2"]
    for text, names in {"bakery": ["shops"], "ghost": ["shops"], "CAFE\u0301": ["img_10"], "口": ["tower"]}.items():
        tab.go("pictures", search=text)
        assert tab.names == names
    for other in ("missed", "val", "Latin", "0.9", "1400", "region", "null", ".*"):
        tab.go("pictures", search=other)
        assert tab.names == [], other


def test_a_word_is_found_by_its_prediction_and_by_its_picture(tab, streets, form):
    assert tab.open(streets[form], "words", search="ker7").words == ["BAKERY"]
    tab.enter("search", "img_10")
    assert tab.words == ["Straße", "Café"]
    tab.follow(".tabs >> text=Pictures")
    assert (tab.names, tab.page.input_value("[name=search]")) == (["img_10"], "img_10")


def test_typing_loses_no_character_to_a_late_answer(tab, many):
    tab.open(many["server"], "words")
    held = []
    tab.page.route("**/words?search=wo&*", lambda route: held.append(route))
    with tab.page.expect_request("**/words?search=wo&*"):
        tab.press("/")
        tab.page.keyboard.type("wo")
    eventually(lambda: (tab.params, len(held)), ({"search": "wo"}, 1))
    tab.page.keyboard.type("r")
    held[0].continue_()
    tab.page.keyboard.type("d 77")
    eventually(lambda: tab.words, ["word 77"])
    assert tab.page.input_value("[name=search]") == "word 77"


def test_keys_are_only_text_in_the_search_and_one_spell_of_typing_is_one_step_back(tab, many):
    tab.open(many["file"], "pictures").press("/")
    typed = ""
    for piece in ("n", "p?/", "0"):
        typed += piece
        tab.page.keyboard.type(piece)
        eventually(lambda: tab.params, {"search": typed})
    assert (tab.page.input_value("[name=search]"), tab.count("dialog[open]")) == ("np?/0", 0)
    tab.back()
    eventually(lambda: (tab.total, tab.page.input_value("[name=search]")), (100, ""))


def random_sides(chance):
    def words(lefts, **fields):
        def word(left):
            more = {name: chance.choice(values) for name, values in fields.items()}
            return box(left, 0, left + 90, chance.choice([9, 20, 50]), chance.choice(TEXTS), **more)

        return [word(left) for left in lefts if chance.random() < 0.7]

    names = [f"{chance.choice(['img', 'É', 'Σ'])}_{number}" for number in range(14)]
    labelled = {"script": ["Latin", "Greek", None], "ignore": [False] * 5 + [True]}
    truth = [Sample(name, words([0, 100, 200], **labelled), split=chance.choice(["9", "10", None])) for name in names]
    found = [Sample(name, words([0, 100, 110, 300], confidence=[0, 0.25, 0.5, 0.7, 1])) for name in names]
    return Dataset(truth), Dataset(found)


def queries_of(chance, layout):
    """Each value that the page offers by itself, and then in random company."""
    offered = {facet["key"]: [value for value, _ in facet["choices"]] + ["unknown"] for facet in layout["facets"]}
    offered |= {"sort": [key for key, _ in layout["sorts"]] + ["constructor"], "search": SEARCHES}
    offered |= {"least": BOUNDS, "most": BOUNDS}
    alone = [{key: value} for key, values in offered.items() for value in values]
    return alone + [chance.choice(alone) | chance.choice(alone) | {"sort": key} for key in offered["sort"] * 2]


def test_the_file_and_the_server_choose_the_same_rows(tab, publish):
    chance = random.Random(5)
    sides = random_sides(chance)
    sites = {form: publish(form, *sides, protocol="e2e") for form in FORMS}
    data = report_of(*sides, "e2e")
    queries = [(view, each) for view in ("pictures", "words") for each in queries_of(chance, data[view]["layout"])]
    answers = [json.loads(tab.open(sites[form], "summary").page.evaluate(ROWS, queries)) for form in FORMS]
    served, filed = (
        {(view, urlencode(query)): rows for (view, query), rows in zip(queries, each, strict=True)} for each in answers
    )
    assert filed == served
    assert sum(map(bool, answers[0])) > len(queries) / 2


def test_a_file_searches_the_pictures_whose_pixels_it_lacks(tab, tmp_path, monkeypatch):
    monkeypatch.setattr("rrcdata.viewer.single_file.PACKED_FROM", 100)
    for number in range(3):
        picture(tmp_path / f"img_{number}.png")
    rrcdata.show(numbered(3), tmp_path / "page.html", images=tmp_path, limit=1)
    assert isinstance(data_in(tmp_path / "page.html")["words"], str)  # packed
    tab.open((tmp_path / "page.html").as_uri(), "words", search="word 2")
    assert tab.texts(".holds") == ["This file lists all 3 pictures, and holds the pixels of the first 1."]
    assert tab.words == ["word 2"]
    assert tab.texts(".placeholder") == ["The pixels are not in this file. To see every picture, use rrcdata view."]
    tab.go("pictures")
    tab.choose("pixels", "yes")
    assert tab.names == ["img_0"]


def test_past_the_limit_of_rows_a_report_has_the_worst_pictures_with_their_own_words(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ROWS", 12)
    rrcdata.evaluate(TRUTH, FOUND, protocol="e2e", report=tmp_path / "page.html")
    tab.open((tmp_path / "page.html").as_uri(), "pictures")
    assert tab.names == ["shops", "img_10"]
    assert tab.texts(".holds")[0].startswith("This file lists the worst 2 of 4 pictures")
    tab.go("words", search="ker7")
    assert (tab.words, tab.names) == (["BAKERY"], ["shops"])
