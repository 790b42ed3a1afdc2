"""Saving a selection as ids or as CSV."""

import csv
import io

import rrcdata
from rrcdata import Dataset, Sample
from rrcdata.core.spreadsheets import inert
from tests.helpers import box, ids

CELLS = [
    "=1+1",
    "+49",
    "-5",
    "@home",
    "  =A1",
    "'=A1",
    "'' -x",
    "\tx",
    "\rx",
    "it's",
    'a "b", c;',
    "a\nb",
    "出口",
    "a=b",
]
NAMES = ["0", "007", "a&b=#%", "with space", "a,b", "-1", "=x", "folder/出口", "v1.2", "image[1]"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_all_that_match_download_and_not_only_their_first_page(tab, many, form):
    tab.open(many[form], "pictures", sort="-name")
    assert tab.download("ids").split() == [f"img_{number}" for number in reversed(range(100))]
    tab.go("words", search="word", page=2)
    assert [row["label"] for row in rows_of(tab.download("CSV"))] == [f"word {number}" for number in range(100)]


def test_the_ticked_words_download_until_they_are_unticked(tab, streets, form):
    tab.open(streets[form], "words", outcome="error")
    tab.page.check("[aria-label='Tick BAKERY in shops']")
    tab.choose("cause", "false")
    tab.page.check("[aria-label='Tick ghost in shops']")
    assert tab.download("CSV").splitlines() == [
        "image,region,side,cause,truth,predicted,confidence,note,points",
        "shops,1,truth,wrong,BAKERY,BAKER7,0.6,Latin,600 400 900 400 900 440 600 440",
        "shops,2,predicted,false,,ghost,0.3,,1000 100 1200 100 1200 150 1000 150",
    ]
    assert tab.download("picture ids") == "shops\n"
    tab.choose("cause", "missed")
    tab.click("text=Untick all")
    assert tab.download("picture ids") == "shops\nimg_10\n"


def test_the_csv_is_as_inert_as_the_commands_own(tab, publish):
    dataset = Dataset([Sample("=name", [box(0, 0, 50, 20, text) for text in CELLS])])
    site = publish("file", dataset)
    rows = rows_of(tab.open(site, "words").download("CSV"))
    assert [(row["image"], row["label"]) for row in rows] == [("'=name", inert(text)) for text in CELLS]


def test_filter_takes_what_is_downloaded(tab, publish, tmp_path):
    texts = dict.fromkeys(NAMES, "wanted") | {"7": "other", "a": "other", "x": "other"}
    dataset = Dataset(Sample(name, [box(0, 0, 50, 20, text)]) for name, text in texts.items())
    site = publish("file", dataset)
    tab.open(site, "words", search="wanted")
    for label, name in {"picture ids": "ids.txt", "CSV": "words.csv"}.items():
        (tmp_path / name).write_bytes(tab.download(label).encode())
        assert ids(rrcdata.filter(dataset, ids=tmp_path / name).dataset) == NAMES
