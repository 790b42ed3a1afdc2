"""Pictures, thumbnails and crops: from wherever the dataset has them, and as its outlines see them."""

import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import QUAD, archive, box, files, picture, rect, street, tree
from tests.viewer.serving import served

pytestmark = pytest.mark.usefixtures("here")
RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def colour(image, x, y):
    """At these shares of the width and the height, without a JPEG's noise."""
    pixel = image.convert("RGB").getpixel((int(x * image.width), int(y * image.height)))
    return tuple(255 * round(value / 255) for value in pixel)


def in_zip():
    return "gt", {"images": archive("images.zip", tree("images"))}


def in_parquet():
    rrcdata.convert("gt", "t.parquet", images="images")
    return "t.parquet", {}


def embedded():
    rrcdata.convert("gt", "t.parquet", images="images", to_format="parquet:pictures=embed")
    shutil.rmtree("images")
    return "t.parquet", {}


def in_lmdb():
    files(".", {"words.txt": "".join(f"images/img_{n}.png\tword{n}\n" for n in range(1, 7))})
    rrcdata.convert("words.txt", "database", to_format="lmdb")
    shutil.rmtree("images")
    return "database", {}


def in_folder():
    return "gt", {"images": "images"}


def in_memory():
    return rrcdata.read("gt", images="images"), {}


def unlabelled():
    return "images", {}


@pytest.mark.parametrize("make", [in_folder, in_zip, in_parquet, embedded, in_lmdb, in_memory, unlabelled])
def test_each_picture_comes_whole_under_concurrent_requests(make):
    street(6)
    originals = [Image.open(f"images/img_{n}.png").tobytes() for n in range(1, 7)]
    source, options = make()
    filters = list(warnings.filters)
    with served(source, **options) as site, ThreadPoolExecutor(8) as pool:
        images = pool.map(site.image, [f"/lists/0/{kind}/{i}" for kind in ("pictures", "thumbnails") for i in range(6)])
        listed = site.pictures()
        images = list(images)
    assert [image.tobytes() for image in images[:6]] == originals
    assert {image.size for image in images} == {(200, 100)}
    assert (listed["width"], listed["trouble"]) == ([200] * 6, [None] * 6)
    assert warnings.filters == filters


def test_a_jpeg_is_handed_on_as_it_is_and_its_thumbnail_is_small():
    original = picture("images/a.jpg", (3000, 1000)).read_bytes()
    with served("images") as site:
        assert site.ask("/lists/0/pictures/0").body == original
        assert site.image("/lists/0/thumbnails/0").size == (640, 213)


def test_every_kind_of_pixel_is_shown():
    """Each is dark on the left and light on the right."""
    grey = Image.new("L", (200, 100), 255)
    grey.paste(0, (0, 0, 100, 100))
    clear = Image.new("RGBA", grey.size, (0, 0, 0, 0))
    clear.paste((0, 0, 0, 255), (0, 0, 100, 100))
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 250 + 1000)
    kinds = {"a.png": deep, "b.tif": deep, "c.jpg": grey.convert("CMYK"), "d.tif": grey.convert("CMYK"), "e.png": clear}
    kinds |= {"f.webp": clear, "g.gif": grey.convert("P"), "h.bmp": grey.convert("1"), "i.tif": grey.convert("F")}
    files(".", {f"gt/gt_{name[0]}.txt": "20,20,180,20,180,60,20,60,a\n" for name in kinds})
    Path("images").mkdir()
    for name, image in kinds.items():
        image.save(f"images/{name}")
    with served("gt", images="images") as site:
        for i, name in enumerate(kinds):
            for kind in ("pictures", "thumbnails", "crops"):
                shown = site.image(f"/lists/0/{kind}/{i}")
                assert shown.format in ("JPEG", "PNG") and shown.mode in ("L", "RGB")
                assert [colour(shown, x, 0.5) for x in (0.2, 0.8)] == [(0, 0, 0), WHITE], (name, kind)


@pytest.mark.parametrize(
    ("source_format", "size", "corner", "in_doubt"),
    [
        ("ic15:frame=view", (100, 200), 0.9, False),
        ("ic15:frame=stored", (200, 100), 0.1, False),
        ("ic15", (200, 100), 0.1, True),
    ],
)
def test_a_turned_picture_is_shown_as_its_outlines_see_it(source_format, size, corner, in_doubt):
    files(".", {"gt/gt_a.txt": f"{QUAD},a\n"})
    stored = Image.open(picture("images/a.jpg", orientation=6))
    stored.paste(RED, (0, 0, 40, 40))
    stored.save("images/a.jpg", exif=stored.getexif())
    with served("gt", images="images", from_format=source_format) as site:
        listed = site.pictures()
        shown = [site.image(f"/lists/0/{kind}/0") for kind in ("pictures", "thumbnails")]
    assert (listed["width"][0], listed["height"][0]) == size
    assert ("frame=view" in (listed["remark"][0] or "")) == in_doubt
    for image in shown:
        assert image.size == size and colour(image, corner, 0.1) == RED
        assert not image.getexif()  # or the browser would turn it once more


def test_a_picture_of_another_size_than_its_labels_says_so():
    picture("images/a.jpg")
    rrcdata.write(Dataset([Sample("a", [box(0, 0, 9, 9, "a")], width=400, height=200)]), "t.parquet")
    with served("t.parquet", images="images") as site:
        assert "400 × 200" in site.pictures()["remark"][0]


def sign(degrees=0, bend=0, scale=1):
    """The outline of a word of 120 by 30, and a picture in which its first quarter is red above and blue below."""

    def ring(right, top, bottom):
        along = np.linspace(-60, right, 7 if bend else 2)
        points = np.concatenate([along + 1j * top, along[::-1] + 1j * bottom])
        points += 1j * bend * points.real**2
        points = scale * (points * np.exp(1j * np.radians(degrees)) + 100 + 100j)
        return [(point.real, point.imag) for point in points.tolist()]

    image = Image.new("RGB", (200 * scale, 200 * scale), "white")
    ImageDraw.Draw(image).polygon(ring(-30, -15, 0), RED)
    ImageDraw.Draw(image).polygon(ring(-30, 0, 15), BLUE)
    return ring(60, -15, 15), image


def test_crops_are_upright():
    (a, b, c, d), slanted = sign(20)
    cases = {
        "level": sign(),
        "steep": sign(70),
        "upside_down": sign(180),
        "curved": sign(-10, bend=0.008),
        "counter_clockwise": ([a, d, c, b], slanted),
        "crossing": ([a, b, d, c], slanted),
        "large": sign(10, scale=17),
    }
    Path("images").mkdir()
    for name, (_, image) in cases.items():
        image.save(f"images/{name}.jpg", quality=95)
    labels = Dataset(Sample(name, [Region(ring, name)]) for name, (ring, _) in cases.items())
    with served(labels, images="images") as site:
        words = site.words()
        for name, row in zip(words["text"], words["row"], strict=True):
            crop = site.image(f"/lists/0/crops/{row}")
            assert 2.8 < crop.width / crop.height < 4.2 and crop.height <= 240, name
            assert [colour(crop, *at) for at in [(0.15, 0.3), (0.15, 0.7), (0.8, 0.5)]] == [RED, BLUE, WHITE], name


def test_odd_outlines_give_a_crop_or_a_reason():
    picture("images/a.png")
    shown = [[], [(50, 50)], [(10, 50), (90, 50)], rect(10, 50, 90, 50), [(5, 5)] * 4, rect(-30, -9, 50, 20)]
    shown += [[(10, 10), (90, 10), (50, 40)], rect(10, 10, 10.2, 10.2), rect(-200, -100, 400, 200)]
    outside = [rect(300, 10, 390, 30), rect(-90, -30, -10, -10), rect(-1e8, -1e8, 1e8, 1e8), [(900, 900)]]
    with served(Dataset([Sample("a", [Region(ring, "a") for ring in shown + outside])]), images="images") as site:
        asked = [site.ask(f"/lists/0/crops/{row}") for row in range(len(shown + outside))]
    assert [answer.status for answer in asked] == [200] * len(shown) + [422] * len(outside)
    assert all("outside the picture" in answer.text for answer in asked[len(shown) :])
