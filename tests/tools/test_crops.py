import json
import math

import numpy as np
import pytest
from PIL import Image

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import ARC, CORNERS, box, codes, files, label_lines, picture, refused, regions, scene, texts

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"))


def corner_colours(path):
    image = pixels(path)
    height, width = image.shape[:2]
    return [tuple(image[height * y // 4, width * x // 4]) for x, y in [(1, 1), (3, 1), (3, 3), (1, 3)]]


def quartered(folder, along, down):
    """A picture coloured by the signs of two fields: a word whose top left is red, and so on clockwise."""
    y, x = np.mgrid[:300, :300]
    right, lower = along(x, y) > 0, down(x, y) > 0
    Image.fromarray(np.array([RED, GREEN, YELLOW, BLUE], np.uint8)[right + 2 * lower]).save(folder / "img_1.png")


@pytest.mark.parametrize("degrees", [0, 30, 90, 180, 250])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 3, 2, 1], [0, 1, 3, 2]])
def test_upright_crops_are_never_mirrored(tmp_path, degrees, order):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    quartered(tmp_path, lambda x, y: (x - 150) * cos + (y - 150) * sin, lambda x, y: (y - 150) * cos - (x - 150) * sin)
    corners = [
        (150 + u * cos - v * sin, 150 + u * sin + v * cos) for u, v in [(-60, -20), (60, -20), (60, 20), (-60, 20)]
    ]
    rrcdata.crop(scene(Region([corners[i] for i in order], "word")), tmp_path / "out", images=tmp_path, style="upright")
    assert pixels(tmp_path / "out/word_1.png").shape[:2] == (40, 120)
    assert corner_colours(tmp_path / "out/word_1.png") == [RED, GREEN, BLUE, YELLOW]


@pytest.mark.parametrize(("top", "bottom"), [(7, 7), (6, 9), (80, 70)])
@pytest.mark.parametrize("listing", [lambda ring: ring, lambda ring: ring[::-1], lambda ring: ring[3:] + ring[:3]])
def test_curved_outlines_are_unrolled(tmp_path, top, bottom, listing):
    quartered(tmp_path, lambda x, y: x - 150, lambda x, y: 100 - np.hypot(x - 150, y - 200))

    def arc(radius, count):
        return [(150 + radius * math.sin(a), 200 - radius * math.cos(a)) for a in np.linspace(-1.2, 1.2, count)]

    ring = listing(arc(115, top) + arc(85, bottom)[::-1])
    rrcdata.crop(scene(Region(ring, "word")), tmp_path / "out", images=tmp_path, style="upright")
    assert pixels(tmp_path / "out/word_1.png").shape[:2] == pytest.approx((30, 240), abs=5)
    assert corner_colours(tmp_path / "out/word_1.png") == [RED, GREEN, BLUE, YELLOW]


@pytest.mark.parametrize(
    ("text", "vertical", "shape"), [("出口", "rotate", (20, 60)), ("I", "rotate", (60, 20)), ("出口", "keep", (60, 20))]
)
def test_the_rule_for_vertical_text(tmp_path, text, vertical, shape):
    images = picture(tmp_path / "img_1.png").parent
    rrcdata.crop(scene(box(10, 10, 30, 70, text)), tmp_path / "out", images=images, style="upright", vertical=vertical)
    assert pixels(tmp_path / "out/word_1.png").shape[:2] == shape


def test_skipped_regions_are_counted_and_crops_remember_their_source(tmp_path):
    images = files(picture(tmp_path / "images/a.jpg").parent, {"b.jpg": "broken"})
    first = [
        box(0, 0, 9, 9, ignore=True),
        box(5, 5, 50, 5, "flat"),
        box(300, 0, 400, 9, "far"),
        box(2, 90, 20, 99, "edge"),
    ]
    dataset = Dataset([Sample("a", first), Sample("b", [Region(CORNERS, "x")]), Sample("c", [Region(CORNERS, "y")])])
    result = rrcdata.crop(dataset, tmp_path / "out", images=images, style="ic13", skip_invalid=True)
    assert result.skipped == {"dont_care": 1, "flat": 1, "outside": 1, "no_picture": 2}
    assert codes(result) == {"not-cropped": 3, "corrupt-picture": 1, "missing-picture": 1}
    assert pixels(tmp_path / "out/word_3.png").shape[:2] == (14, 25)
    assert json.loads((tmp_path / "out/manifest.json").read_text()) == {"word_3.png": {"image": "a", "region": 3}}
    assert texts(rrcdata.read(tmp_path / "out")) == ["edge"]
    assert "picture c" in str(refused(rrcdata.crop, dataset, tmp_path / "no", images=images, style="ic13"))
    assert "b.jpg" in str(refused(rrcdata.crop, dataset[:2], tmp_path / "no", images=images, style="ic13"))
    rrcdata.crop(dataset, tmp_path / "crops.parquet", images=images, style="ic15", names="source", skip_invalid=True)
    (sample,) = rrcdata.read(tmp_path / "crops.parquet")
    assert (sample.id, sample.extra, sample.regions[0].points[2]) == (
        "a_3",
        {"crop": {"image": "a", "region": 3}},
        (18, 9),
    )


def test_ic15_crops_equal_the_official_ones(corpus, ic15, tmp_path):
    official = corpus / "ic15/test_words"
    assert rrcdata.crop(ic15, tmp_path / "out", images=corpus / "ic15/test_images", style="ic15").crops == 39
    assert sorted(label_lines(tmp_path / "out").values()) == sorted(label_lines(official).values())
    for path in official.glob("*.png"):
        assert np.array_equal(pixels(path), pixels(tmp_path / "out" / path.name)), path.name


def test_ic13_crops_equal_the_official_ones(corpus, tmp_path):
    sources = json.loads((corpus / "facts.json").read_text("utf-8"))["ic13/train_words crop sources"]
    truth = rrcdata.read(corpus / "ic13/train_gt")
    rrcdata.crop(truth, tmp_path / "out", images=corpus / "ic13/train_images", style="ic13", names="source")
    for name, source in sources.items():
        picture_id = source["image"].removesuffix(".jpg")
        position = [[*r.points[0], *r.points[2]] for r in regions([truth[picture_id]])].index(source["box"])
        assert np.array_equal(
            pixels(corpus / "ic13/train_words" / name), pixels(tmp_path / f"out/{picture_id}_{position}.png")
        )


@pytest.mark.parametrize(
    ("mode", "colour", "expected"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 0x8000, 128), ("CMYK", (0, 0, 0, 255), 0)]
)
def test_pictures_of_any_depth(tmp_path, mode, colour, expected):
    Image.new(mode, (200, 100), colour).save(tmp_path / "img_1.tif")
    rrcdata.crop(scene(Region(CORNERS, "a")), tmp_path / "out", images=tmp_path, style="ic15")
    assert (pixels(tmp_path / "out/word_1.png") == expected).all()


@pytest.mark.parametrize(
    "ring", [[(0, 0), (60, 0), (60, 20), (0, 20)], [(150, 90), (210, 70), (215, 95), (155, 115)], ARC]
)
def test_a_margin_past_the_border_continues_the_picture(tmp_path, ring):
    images = picture(tmp_path / "img_1.png", colour=YELLOW).parent
    rrcdata.crop(scene(Region(ring, "word")), tmp_path / "out", images=images, style="upright", margin=25)
    assert (pixels(tmp_path / "out/word_1.png") == YELLOW).all()


def test_the_margin_does_not_decide_what_is_vertical(tmp_path):
    images = picture(tmp_path / "img_1.png").parent
    rrcdata.crop(scene(box(90, 30, 110, 65, "出口")), tmp_path / "out", images=images, style="upright", margin=20)
    assert pixels(tmp_path / "out/word_1.png").shape[:2] == (60, 75)
