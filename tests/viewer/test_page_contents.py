"""What the HTML pages say, read without a browser."""

import re

import pytest

import rrcdata
from tests.helpers import QUAD, box, files, scene

WRITERS = {
    "gallery": lambda source, page: rrcdata.show(source, page),
    "statistics": lambda source, page: rrcdata.info(source, report=page),
    "results": lambda source, page: rrcdata.evaluate(source, source, protocol="e2e", report=page),
}


def page_of(kind, source, folder):
    WRITERS[kind](source, folder / "page.html")
    return (folder / "page.html").read_text("utf-8")


def without_tags(html):
    return " ".join(re.sub("<[^>]*>", " ", html).split())


@pytest.mark.parametrize("kind", ["gallery", "results"])
def test_a_label_is_never_markup(tmp_path, kind):
    page = page_of(kind, scene(box(10, 10, 90, 30, "<marquee>")), tmp_path)
    assert "&lt;marquee&gt;" in page
    assert "<marquee>" not in page


@pytest.mark.parametrize("kind", WRITERS)
def test_a_page_names_only_the_end_of_the_path_to_its_source(tmp_path, kind):
    source = files(tmp_path / "confidential/streets/gt", {"gt_img_1.txt": f"{QUAD},OPEN\n"})
    page = page_of(kind, source, tmp_path)
    assert "streets/gt" in page
    assert "confidential" not in page


def test_recall_by_height_counts_a_misread_word_as_not_found(tmp_path):
    truth = scene(box(0, 0, 100, 20, "OPEN"), box(200, 0, 300, 20, "LATE"), box(0, 100, 200, 140, "BAKERY"))
    found = scene(box(0, 0, 100, 20, "OPEN"), box(200, 0, 300, 20, "LAKE"), box(0, 100, 200, 140, "BAKERY"))
    rrcdata.evaluate(truth, found, protocol="e2e", report=tmp_path / "page.html")
    text = without_tags((tmp_path / "page.html").read_text("utf-8"))
    assert "16–24 50% of 2" in text
    assert "32–48 100% of 1" in text
