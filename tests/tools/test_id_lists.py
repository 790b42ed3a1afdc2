"""Lists of ids as people save them, and flags that are given several times."""

from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import QUAD, box, codes, files, ids, refused, street, texts

pytestmark = pytest.mark.usefixtures("here")

NAMED = Dataset(Sample(name) for name in ("img_1", "img_2", "img_3", "a, b"))
BRACKETED = Dataset(Sample(name) for name in ("image[1]", "=x", "x"))
NUMBERED = Dataset(Sample(name) for name in ("0", "1", "007", "234", "1234"))


@pytest.mark.parametrize(
    ("dataset", "content", "listed"),
    [
        (NAMED, "\ufeffimg_1\r\n\r\nimg_3\xa0\r\n", ["img_1", "img_3"]),
        (NAMED, "sep=;\nFile name;like\nimg_1.jpg;img_2.jpg\n;\nimg_3.jpg;\n", ["img_1", "img_3"]),
        (NAMED, ",id,image\n0,2,img_1\n1,5,img_3\n", ["img_1", "img_3"]),
        (NAMED, "Blurred pictures 2031\n\nBild\nimg_1\nimg_3\n", ["img_1", "img_3"]),
        (NAMED, '"a, b.jpg",dark\n"C:\\set\\img_3.JPG",wet\n', ["img_3", "a, b"]),
        (Dataset([Sample("caf\u00e9"), Sample("bar")]), "cafe\u0301.jpg\n", ["caf\u00e9"]),
        (BRACKETED, "image[1]\n=x\n", ["image[1]", "=x"]),
        (BRACKETED, "image,text\nimage[1],a\n'=x,b\n", ["image[1]", "=x"]),
        (NUMBERED, ",image_id\n0,7\n1,234\n", ["007", "234"]),
        (NUMBERED, '7.0\n"1,234"\n', ["007", "1234"]),
        (NUMBERED, '="007"\n\'234\n', ["007", "234"]),
    ],
)
def test_a_list_means_the_same_however_it_was_saved(dataset, content, listed):
    files("lists", {"val.csv": content})
    assert ids(rrcdata.filter(dataset, ids="lists/val.csv").dataset) == listed
    assert sorted(ids(rrcdata.split(dataset, lists="lists").datasets["val"])) == sorted(listed)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.txt", "007\n".encode("utf-16"), "UTF-16"),
        ("a.xlsx", b"PK\x03\x04", "as CSV"),
        ("a.csv", "007\n1,23E+11\n", "rounded"),
    ],
)
def test_what_cannot_be_read_names_the_cause(name, content, words):
    files(".", {name: content})
    assert words in str(refused(rrcdata.filter, NUMBERED, exclude_ids=name))


@pytest.mark.parametrize("first", ["img_9", "imh_2"])
def test_a_wrong_first_entry_is_no_title(first):
    files(".", {"val.txt": f"{first}\nimg_1\n"})
    assert "unknown-picture" in codes(refused(rrcdata.split, NAMED, lists="val.txt"))


def test_lists_add_up(cli):
    street(4)
    files(".", {f"{number}.txt": f"img_{number}\n" for number in range(1, 5)})
    keeping = ["--ids", "1.txt", "--ids", "2.txt", "--ids", "3.txt"]
    assert cli("filter", "gt", "a.parquet", *keeping, "--exclude-ids", "2.txt").status == 0
    assert ids(rrcdata.read("a.parquet")) == ["img_1", "img_3"]
    assert ids(rrcdata.filter("gt", exclude_ids=["1.txt", Path("2.txt"), "gt/gt_img_3.txt"]).dataset) == ["img_4"]
    ran = cli("split", "gt", "parts", "--lists", "train=1.txt,val=2.txt", "--lists", "train=3.txt", "--json")
    assert ran.json["parts"] == {"train": 2, "val": 1}
    ran = cli("filter", "gt", "2.txt", "--ids", "1.txt", "--ids", "2.txt", "--to", "paddle", "--force", "--json")
    assert "destination-is-source" in ran.codes


def test_each_list_must_match_something(cli):
    street(2)
    files(".", {"ours.txt": "img_1\n", "theirs.txt": "harbour\n"})
    assert cli("filter", "gt", "a.parquet", "--exclude-ids", "ours.txt", "--exclude-ids", "theirs.txt").status == 1


def test_parts_and_charsets_add_up(cli):
    rrcdata.write(Dataset(Sample(text, [box(0, 0, 9, 9, text)]) for text in ("a1", "a!")), "a.parquet")
    ran = cli("split", "a.parquet", "parts", "--parts", "x=1", "--parts", "y=1", "--json")
    assert ran.json["parts"] == {"x": 1, "y": 1}
    assert cli("filter", "a.parquet", "b.parquet", "--charset", "abc", "--charset", "123").status == 0
    assert texts(rrcdata.read("b.parquet")) == ["a1", None]


@pytest.mark.parametrize("flags", ["--seed 1 --seed 2", "--keep-test --no-keep-test", "--parts x=1"])
def test_values_that_contradict_each_other_are_wrong_usage(cli, flags):
    street(2)
    assert cli("split", "gt", "parts", "--parts", "x=1,y=1", *flags.split()).status == 2


def test_pools_add_up(cli):
    files(".", {"gt/gt_img_1.txt": f"{QUAD},OPEN\n", "a.txt": "LATE\n", "b.txt": "SHUT\n"})
    assert cli("lexicon", "strong", "gt", "lists", "--size", 3, "--pool", "a.txt", "--pool", "b.txt").status == 0
    assert Path("lists/voc_img_1.txt").read_text("utf-8").split() == ["LATE", "OPEN", "SHUT"]
    assert rrcdata.lexicon.strong("gt", size=3, pool=["a.txt", "b.txt"]).pool == 2


def test_a_list_may_be_named_like_a_picture_but_needs_a_name(cli):
    rrcdata.write(NUMBERED, "a.parquet")
    files(".", {"1.txt": "234\n"})
    assert cli("filter", "a.parquet", "b.parquet", "--ids", "1.txt").status == 0
    assert ids(rrcdata.read("b.parquet")) == ["234"]
    assert cli("filter", "a.parquet", "c.parquet", "--ids", "").status == 2
