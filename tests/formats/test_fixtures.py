"""Each format's fixture, which the manual shows, is recognised and read as the manual says."""

import pytest

import rrcdata
from rrcdata.formats.registry import BUILT_IN
from scripts.generating.files import ROOT
from scripts.generating.format_fixtures import TEXT_FILES, lay_out
from tests.helpers import ids, regions

FIRST = (20, 10, 90, 40)
SECOND = (20, 50, 180, 80)
THIRD = (120, 10, 160, 40)
DO_NOT_CARE = "(do-not-care)"
OPEN = ("OPEN", FIRST)
PRICE = ("$100,000", SECOND)
EXIT = ("EXIT", THIRD)
UNREADABLE = (DO_NOT_CARE, THIRD)


def crops(*texts):
    return [(text, None) for text in texts]


GROUPED = {
    "parquet ic15 mlt polygons lsvt coco table voc via icdar-video art rects rctw": [OPEN, PRICE, UNREADABLE],
    "cocotext textocr totaltext ctw1500 hiertext funsd paddle mmocr dbnet labelme cvat": [OPEN, PRICE, UNREADABLE],
    "ic13 synthtext rapidocr easyocr": [OPEN, PRICE, EXIT],
    "ic03 bezier labelstudio hocr alto page tesseract google-vision textract azure": [OPEN, PRICE],
    "paddle-result doctr-result surya mmocr-result": [OPEN, PRICE],
    "svt": [OPEN, EXIT],
    "ic13-chars": [OPEN],
    "tesseract-box": [(letter, (x, 10, x + 16, 40)) for letter, x in [("O", 20), ("P", 38), ("E", 56), ("N", 74)]],
    "td500": [(None, FIRST), (None, SECOND), UNREADABLE],
    "yolo": [(None, FIRST), (None, SECOND), (None, THIRD)],
    "doctr": [(None, FIRST), (None, SECOND)],
    "words sidecar file-names word-list text-renderer lmdb hf": crops("OPEN", "$100,000", "EXIT"),
    "iam": crops("OPEN", "EXIT", "$100,000"),
    "mjsynth": crops("OPEN", "100000", "Exit"),
    "iiit5k": crops("OPEN", "EXIT"),
    "pictures masks": [],
}
EXPECTED = {name: words for names, words in GROUPED.items() for name in names.split()}
MUST_BE_NAMED = {"file-names"}


def words_of(dataset):
    """The text and the box of each word, or else of each line, or else of each character."""
    for levels in [(None, "word"), ("line",), ("char",)]:
        if found := [region for region in regions(dataset) if region.level in levels]:
            return [(DO_NOT_CARE if region.ignore else region.text, box_of(region)) for region in found]
    return []


def box_of(region):
    return region.box and tuple(round(number, 6) for number in region.box)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_fixture_is_recognised(name, tmp_path):
    assert rrcdata.info(lay_out(name, tmp_path)).format == ("pictures" if name in MUST_BE_NAMED else name)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_fixture_reads_to_its_words(name, tmp_path):
    dataset = rrcdata.read(lay_out(name, tmp_path), format=name if name in MUST_BE_NAMED else None)
    assert words_of(dataset) == EXPECTED[name]
    assert [finding.code for finding in dataset.findings if finding.severity != "info"] == []


@pytest.mark.parametrize("name", ["pictures", "masks"])
def test_a_fixture_without_labels_has_its_pictures(name, tmp_path):
    assert ids(rrcdata.read(lay_out(name, tmp_path), format=name)) == ["img_1", "img_2", "img_3"]


def test_every_fixture_belongs_to_a_format():
    assert {folder.name for folder in TEXT_FILES.iterdir() if folder.is_dir()} - set(BUILT_IN) == set()


def test_the_table_of_signs_leads_to_every_format():
    by_hand = (ROOT / "docs/which-format.md").read_text("utf-8").partition("<!-- generated")[0]
    assert [name for name in BUILT_IN if f"[`{name}`](#{name})" not in by_hand] == []
