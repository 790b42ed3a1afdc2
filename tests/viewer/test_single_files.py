"""What the files of `evaluate --report`, `show` and `info --report` hold. tests/viewer/page/ opens them."""

import base64
import io
from pathlib import Path

import pytest
from lxml import html
from PIL import Image

import rrcdata
from rrcdata import Dataset, Sample
from rrcdata.core import limits
from rrcdata.scoring.registry import PROTOCOLS
from rrcdata.viewer import embedding
from tests.helpers import QUAD, box, codes, files, picture, scene
from tests.scoring.every_protocol import sides
from tests.viewer.summaries import data_in

pytestmark = pytest.mark.usefixtures("here")
WRITERS = {
    "gallery": lambda source, page, **options: rrcdata.show(source, page, **options),
    "statistics": lambda source, page, **options: rrcdata.info(source, report=page, **options),
    "results": lambda source, page, **options: rrcdata.evaluate(source, source, protocol="e2e", report=page, **options),
}
WORD = box(10, 10, 90, 30, "OPEN")
POINTS = [[10, 10], [90, 10], [90, 30], [10, 30]]


def written(kind, source, **options):
    WRITERS[kind](source, "page.html", force=True, **options)
    return Path("page.html").read_text("utf-8")


def signs(count):
    return Dataset(Sample(f"img_{number}", [WORD]) for number in range(count))


@pytest.mark.parametrize("kind", WRITERS)
def test_a_label_is_never_markup(kind):
    page = written(kind, Dataset([Sample("<marquee>", [box(10, 10, 90, 30, "<marquee>")], split="<marquee>")]))
    assert "marquee" in page
    assert "<marquee" not in page


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_names_only_the_end_of_the_path_to_its_source(tmp_path, kind):
    page = written(kind, files(tmp_path / "confidential/streets/gt", {"gt_img_1.txt": f"{QUAD},OPEN\n"}))
    assert "streets/gt" in page
    assert "confidential" not in page


@pytest.mark.parametrize("kind", ["gallery", "results"])
def test_no_warning_file_name_or_reason_has_a_folder_of_the_disk(tmp_path, kind):
    private = tmp_path / "confidential client"
    picture(private / "images/sound.jpg")
    files(private, {"images/broken.jpg": "no picture"})
    names = ["sound", "broken", "absent"]
    lines = [f'{private}/images/{name}.jpg\t[{{"transcription": "a", "points": {POINTS}}}]' for name in names]
    source = files(private, {"streets/labels.txt": "\n".join(lines)}) / "streets/labels.txt"
    page = written(kind, source, images=private / "images")
    data = data_in("page.html")
    assert len(data["pixels"]) == 1 and data["overview"]["warnings"]
    assert data["pictures"]["columns"]["file"] == [f"{name}.jpg" for name in names]
    assert "confidential" not in page and tmp_path.name not in page


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_is_the_same_each_time(kind, monkeypatch):
    monkeypatch.setattr("rrcdata.viewer.single_file.PACKED_FROM", 0)
    picture("img_1.jpg")
    source = files(".", {"gt_img_1.txt": f"{QUAD},OPEN\n"}) / "gt_img_1.txt"
    options = {} if kind == "statistics" else {"images": "."}
    assert written(kind, source, **options) == written(kind, source, **options)


def test_without_scripts_it_still_gives_the_score():
    said = html.fromstring(written("results", scene(WORD))).find(".//noscript").text_content()
    assert "H-mean 1.0000" in said and "The worst pictures: img_1" in said


@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_protocol_has_a_report_of_all_its_pictures(tmp_path, name):
    result = rrcdata.evaluate(*sides(name, tmp_path), protocol=name, report="r.html", report_limit=2)
    data = data_in("r.html")
    assert data["overview"]["holds"].startswith("This file lists all 6 pictures, and holds the pixels of")
    assert (data["pictures"]["length"], data["summary"][0]["code"]) == (6, result.signature)


@pytest.mark.parametrize(
    ("sound", "broken", "limit", "held", "said"),
    [
        ([0, 1, 2], [], 3, [0, 1, 2], "with the pixels."),
        ([0, 1, 2], [], 2, [0, 1], "and holds the pixels of the first 2."),
        ([2], [], 2, [2], "and holds the pixels of 1: no other picture file was found."),
        ([], [], 2, [], "and holds the pixels of none: no picture file was found."),
        ([1, 2], [], 1, [1], "and holds the pixels of the first 1 whose file could be read."),
        ([1, 2], [0], 3, [1, 2], "and holds the pixels of 2: no other picture file could be read."),
    ],
)
def test_a_file_says_which_pixels_it_holds(sound, broken, limit, held, said):
    picture("images/other.jpg")
    for number in sound:
        picture(f"images/img_{number}.jpg")
    files("images", {f"img_{number}.jpg": "no picture" for number in broken})
    rrcdata.show(signs(3), "page.html", images="images", limit=limit)
    data = data_in("page.html")
    assert data["overview"]["holds"] == f"This file lists all 3 pictures, {said}"
    assert list(map(int, data["pixels"])) == held


@pytest.mark.parametrize(
    ("limit", "held", "said"), [(1, ["1"], "the pixels of the worst 1."), (0, [], "without pixels.")]
)
def test_a_report_holds_the_pixels_of_the_worst(limit, held, said):
    for number in range(2):
        picture(f"images/img_{number}.jpg")
    found = Dataset([Sample("img_0", [WORD]), Sample("img_1")])
    rrcdata.evaluate(signs(2), found, protocol="iou", images="images", report="r.html", report_limit=limit)
    data = data_in("r.html")
    assert (list(data["pixels"]), data["overview"]["holds"].endswith(said)) == (held, True)


def test_past_the_limit_of_rows_a_gallery_lists_the_first_and_says_so(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ROWS", 7)  # a picture and its word are two
    assert codes(rrcdata.show(signs(5), "page.html"))["not-listed"] == 2
    data = data_in("page.html")
    assert data["pictures"]["columns"]["id"] == ["img_0", "img_1", "img_2"]
    assert data["overview"]["holds"].startswith("This file lists the first 3 of 5 pictures")
    assert any("left out of the HTML file" in warning for warning in data["overview"]["warnings"])


def test_a_large_picture_is_shrunk_only_as_far_as_its_text_stays_legible(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "SPARE_PIXELS", 400_000)  # enough for one of these
    heights = {"large": 64, "tiny": 8, "late": 8}
    for name in heights:
        picture(tmp_path / f"images/{name}.png", (4800, 100))
    dataset = Dataset(Sample(name, [box(0, 0, 200, height)]) for name, height in heights.items())
    rrcdata.show(dataset, tmp_path / "page.html", images=tmp_path / "images")
    data = data_in(tmp_path / "page.html")
    contents = (base64.b64decode(address.partition(",")[2]) for address in data["pixels"].values())
    assert [Image.open(io.BytesIO(content)).width for content in contents] == [2400, 4800, 2400]
    said = "This file holds it at 50% of its size. rrcdata view shows every pixel."
    assert data["pictures"]["columns"]["remark"] == [said, None, said]


@pytest.mark.parametrize("folder", ["../home/alice/client/gt", "home/alice/client/gt", "{}/alice;2/ client/x/gt"])
def test_a_relative_or_odd_path_stays_out_of_the_warnings_too(tmp_path, monkeypatch, folder):
    (tmp_path / "run").mkdir()
    monkeypatch.chdir(tmp_path / "run")
    source = files(folder.format(tmp_path), dict.fromkeys(["gt_img_1.txt", "img_1.txt", "gt_img_2.txt"], f"{QUAD},a"))
    assert "alice" not in written("gallery", source, skip_invalid=True)
    assert "first at gt_img_1.txt" in " ".join(data_in("page.html")["overview"]["warnings"])


@pytest.mark.parametrize("home", ["home/alice", "mnt/c/Users/alice"])
def test_a_title_names_nobody(tmp_path, home):
    source = files(tmp_path / home / "gt", {"gt_img_1.txt": f"{QUAD},OPEN"})
    assert "<title>gt</title>" in written("statistics", source)


@pytest.mark.parametrize("folder", ["Users/alice/client", "../alice", "{}/alice;2/x"])
def test_a_warning_names_each_file_without_its_folders(tmp_path, monkeypatch, folder):
    (tmp_path / "run").mkdir()
    monkeypatch.chdir(tmp_path / "run")
    images = Path(folder.format(tmp_path))
    for name in ("a/img_1.jpg", "b/img_1.png"):
        picture(images / name)
    source = files("gt", {"gt_img_1.txt": f"{QUAD},a\n1,2,either/or km/h"})
    assert "alice" not in written("gallery", source, images=images, skip_invalid=True)
    warnings = " ".join(data_in("page.html")["overview"]["warnings"])
    assert "img_1.jpg, img_1.png" in warnings and "either/or km/h" in warnings


def test_a_user_without_a_home_gets_a_page_too(monkeypatch):
    source = files("data/gt", {"gt_img_1.txt": f"{QUAD},OPEN"})
    monkeypatch.setattr("os.path.expanduser", lambda path: path)  # as it answers where the system knows no home
    assert "<title>data/gt</title>" in written("statistics", source)
