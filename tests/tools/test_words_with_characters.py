"""A crop may have the boxes of its characters beside its word, as in IIIT 5K. The word is its text."""

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import box, codes, noise, texts

pytestmark = pytest.mark.usefixtures("here")


def crop(number, text):
    characters = [box(9 * i, 0, 9 * i + 8, 20, each, level="char", parent=0) for i, each in enumerate(text)]
    name = noise(f"images/{number}.png").name
    return Sample(str(number), [Region(None, text, level="word"), *characters], kind="word", file_name=name)


@pytest.fixture
def crops(here):
    return Dataset([crop(number, text) for number, text in enumerate(["Go", "Private", "I"])])


def test_info_counts_each_text_once(crops):
    summary = rrcdata.info(crops)
    assert (summary.text_length.median, summary.characters["G"]) == (2, 1)
    assert summary.levels == {"char": 10, "word": 3}


def test_a_crop_whose_word_fails_the_filter_goes_with_its_characters(crops):
    assert texts(rrcdata.filter(crops, max_length=2).dataset) == ["Go", "G", "o", "I", "I"]


def test_a_first_character_is_not_written_as_the_text_of_its_crop(crops):
    rrcdata.convert(crops, "list.txt", to_format="word-list", level="char")
    assert texts(rrcdata.read("list.txt")) == ["I"]


def test_they_go_to_a_trainer_as_they_are(crops):
    rrcdata.crop(crops, "out", trainer="parseq", images="images", parts={"train": 0.67, "val": 0.33})
    assert sorted(texts(rrcdata.read("out/train")) + texts(rrcdata.read("out/val"))) == ["Go", "I", "Private"]
    rrcdata.crop(crops, "cut", style="upright", images="images")
    assert sorted(texts(rrcdata.read("cut"))) == ["Go", "I", "Private"]


def test_a_do_not_care_word_is_counted_without_its_line_and_paragraph():
    noise("images/a.png")
    levels = [("paragraph", None), ("line", 0), ("word", 1)]
    hidden = [box(0, 0, 40, 20, level=level, parent=parent, ignore=True) for level, parent in levels]
    source = Dataset([Sample("a", [*hidden, box(0, 30, 40, 50, "Go", level="word")])])
    result = rrcdata.crop(source, "cut", style="upright", images="images")
    assert (result.crops, result.skipped["dont_care"]) == (1, 1)
    assert codes(result) == {"other-levels": 2, "not-cropped": 1}


def test_a_generic_lexicon_takes_the_words_and_not_their_characters(crops):
    assert rrcdata.lexicon.generic(crops, rule="all").words == ("Go", "I", "Private")


def test_a_charset_counts_a_character_once_however_many_levels_label_it():
    line = box(0, 0, 90, 20, "ab a", level="line")
    words = [box(0, 0, 40, 20, "ab", level="word", parent=0), box(60, 0, 90, 20, "a", level="word", parent=0)]
    characters = [box(0, 0, 20, 20, "a", level="char", parent=1), box(20, 0, 40, 20, "b", level="char", parent=1)]
    source = Dataset([Sample("a", [line, *words, *characters, box(0, 30, 20, 50, "c", level="line")])])
    assert rrcdata.lexicon.charset(source, min_count=2).words == ("a",)
    assert rrcdata.lexicon.charset(source, space=True).words == (" ", "a", "b", "c")


def test_labels_as_a_lexicon_offer_their_words_and_not_their_characters(crops):
    answers = Dataset([Sample("0", [Region(text="G")], kind="word")])
    assert texts(rrcdata.lexicon.apply(answers, lexicon=crops).dataset) == ["Go"]
