"""A character's `parent` is a position, which changes when regions before it are dropped."""

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box


def word(text, height):
    return box(0, 0, 50, height, text, level="word")


def character(text, parent):
    return box(0, 0, 10, 20, text, level="char", parent=parent)


def links_without_low_regions(samples, folder):
    rrcdata.filter(Dataset(samples), folder / "out.parquet", min_height=10, failing="drop")
    kept = rrcdata.read(folder / "out.parquet")
    return [[(region.text, region.parent) for region in sample.regions] for sample in kept]


def test_a_character_follows_its_word_to_the_new_position(tmp_path):
    regions = [word("low", 5), word("A", 20), character("a", parent=1), word("B", 20), character("b", parent=3)]
    (links,) = links_without_low_regions([Sample("img_1", regions)], tmp_path)
    assert links == [("A", None), ("a", 0), ("B", None), ("b", 2)]


def test_a_character_is_dropped_with_its_word(tmp_path):
    regions = [word("low", 5), word("B", 20), character("l", parent=0)]
    (links,) = links_without_low_regions([Sample("img_1", regions)], tmp_path)
    assert links == [("B", None)]


def test_a_word_whose_line_is_dropped_has_no_parent(tmp_path):
    regions = [box(0, 0, 50, 5, "low", level="line"), word("B", 20), box(0, 0, 50, 20, "C", level="word", parent=0)]
    (links,) = links_without_low_regions([Sample("img_1", regions)], tmp_path)
    assert links == [("B", None), ("C", None)]


def test_what_one_picture_loses_does_not_move_the_links_of_the_next(tmp_path):
    first = Sample("img_1", [word("low", 5), word("A", 20)])
    second = Sample("img_2", [word("B", 20), word("C", 20), character("c", parent=1)])
    links = links_without_low_regions([first, second], tmp_path)
    assert links[1] == [("B", None), ("C", None), ("c", 1)]
