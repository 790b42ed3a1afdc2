"""Labels that every parser takes, and that are probably not what was meant."""

import unicodedata
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, QUAD, box, codes, files, finding, picture, refused, scene

pytestmark = pytest.mark.usefixtures("here")
SHARES = "0.05,0.1,0.45,0.1,0.45,0.3,0.05,0.3"


def crops(*texts):
    return Dataset(Sample(i, [Region(text=text)], kind="word") for i, text in enumerate(texts))


@pytest.fixture
def one_file_in_shares(here):
    files("gt", {"gt_a.txt": f"{QUAD},ONE", "gt_b.txt": f"{SHARES},TWO", "gt_c.txt": f"{QUAD},SIX"})


@pytest.mark.usefixtures("one_file_in_shares")
def test_one_file_in_shares_is_named():
    assert [Path(place.file) for place in finding(rrcdata.validate("gt"), "not-pixels").places] == [Path("gt/gt_b.txt")]


@pytest.mark.usefixtures("one_file_in_shares")
@pytest.mark.parametrize("format", ["ic15", "lsvt", "coco", "parquet", "labelme"])
def test_shares_are_not_written_as_pixels(format, tmp_path):
    error = refused(rrcdata.convert, "gt", "out/", to_format=format, image_size="200x100")
    assert codes(error)["not-pixels"] == 1 and not (tmp_path / "out").exists()


def test_a_small_region_at_the_origin_is_no_share():
    assert not codes(rrcdata.validate(scene(box(0, 0, 0.9, 0.9, "."), box(5, 5, 50, 20, "word"))))


def starting_at(corner, down=0):
    points = [(x, y + down) for x, y in CORNERS]
    return Region(points[corner:] + points[:corner], "word")


def test_an_outline_that_starts_at_its_bottom_right():
    result = rrcdata.validate(scene(starting_at(0), starting_at(2, down=30), starting_at(0, down=60)))
    assert [place.region for place in finding(result, "upside-down").places] == [1]


@pytest.mark.parametrize(
    "odd",
    [
        [starting_at(1, down=60)],
        [Region([(30, 160), (10, 160), (10, 80), (30, 80)], "tall")],
        [starting_at(2, down=60), starting_at(2, down=90), starting_at(2, down=120)],
    ],
    ids=["sideways", "tall", "most of them"],
)
def test_other_starts_are_not_upside_down(odd):
    assert not codes(rrcdata.validate(scene(starting_at(0), starting_at(0, down=30), *odd)))


@pytest.mark.parametrize(
    ("texts", "count"),
    [
        (["无法识别", "出口"], 1),
        (["TEMPORARY", "ROAD", "NULL"], 0),
        (["NULL", "NULL", "TEMPORARY"], 2),
        (["Temporary", "Temporary", "待识别区"], 0),
    ],
)
def test_fillers_count_unless_they_may_be_words(texts, count):
    result = rrcdata.validate(crops(*texts))
    assert codes(result).get("filler-text", 0) == count
    assert not count or texts[0] in finding(result, "filler-text").cause


@pytest.mark.parametrize(
    "text",
    ["قهوة", "مستشفى", "قَهْوَةٌ", "שלום", "רחוב הגפן", "\ufe91\ufef4\ufe96"],
    ids=["teh marbuta", "alef maksura", "vowel marks", "final mem", "two words", "presentation forms"],
)
def test_right_to_left_text_must_be_in_reading_order(text):
    assert not codes(rrcdata.validate(crops(text)))
    assert repr(text[::-1]) in finding(rrcdata.validate(crops("EXIT", text[::-1])), "reversed-text").message


def test_a_final_letter_by_itself_is_not_reversed():
    assert not codes(rrcdata.validate(crops("ة", "ם", 'תנ"ך', "ـة")))


@pytest.mark.parametrize("words", [("café", "Müller", "Phở"), ("출구", "약국", "서울"), ("ガス", "パン", "ビル")])
def test_unicode_forms_must_not_be_mixed(words):
    decomposed = [unicodedata.normalize("NFD", word) for word in words]
    for texts in (words, decomposed):
        assert not codes(rrcdata.validate(crops("EXIT", *texts)))
    for texts in ([*words[:2], decomposed[2]], [*decomposed[:2], words[2]]):
        assert [place.image for place in finding(rrcdata.validate(crops(*texts)), "mixed-forms").places] == ["2"]


@pytest.mark.parametrize(
    ("stated", "size", "swapped"),
    [
        ({"width": 400, "height": 200}, (200, 100), False),
        ({"width": 400, "height": 200}, (200, 400), True),
        ({}, (100, 50), False),
        ({}, (200, 400), True),
    ],
)
def test_a_picture_that_disagrees_with_its_labels(stated, size, swapped):
    rrcdata.write(scene(box(250, 120, 390, 150, "A"), box(220, 160, 380, 190, "B"), **stated), "labels.parquet")
    picture("images/img_1.png", size)
    found = finding(rrcdata.validate("labels.parquet", images="images"), "size-mismatch")
    assert "labels.parquet" in found.message and "img_1.png" in found.message
    assert ("swapped" in found.cause) == swapped


def test_one_stray_word_does_not_make_the_picture_another():
    words = [box(10, 10, 90, 30, "A"), box(10, 40, 90, 60, "B"), box(210, 40, 260, 60, "C")]
    picture("images/img_1.png")
    assert codes(rrcdata.validate(scene(*words), images="images")) == {"outside-picture": 1}


def test_charsets_add_up():
    assert codes(rrcdata.validate(crops("ab", "12", "a?"), charset=["abc", "123"])) == {"outside-charset": 1}


def test_what_a_spreadsheet_made_of_a_text_is_named():
    damaged = ["#NAME?", "#N/A", "6,59123E+11", "4E+15"]
    result = rrcdata.validate(crops(*damaged, "#01-15", "E+11", "5E", "NAME?"))
    assert [place.detail for place in finding(result, "filler-text").places] == list(map(repr, damaged))


def test_two_spellings_of_one_pictures_name_are_named():
    picture("images/a.jpg")
    picture("images/b.jpg")
    rows = "a.jpg,1,1,9,5,ONE\nb.jpg,1,1,9,5,TWO\nA.JPG,1,11,9,15,SIX\n"
    files(".", {"boxes.csv": f"image,xmin,ymin,xmax,ymax,text\n{rows}"})
    (place,) = finding(rrcdata.validate("boxes.csv", images="images"), "duplicate-picture").places
    assert (Path(place.file).name, place.detail) == ("a.jpg", "a, A")
