"""Outlines stay on their words where EXIF turns a picture, or where the picture is not the one that was labelled."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import rrcdata
from rrcdata import Region
from tests.helpers import CORNERS, QUAD, box, codes, files, paddle_lines, picture, refused, regions, scene, street

pytestmark = pytest.mark.usefixtures("here")


def ink_of(image):
    return ImageOps.invert(image.convert("L")).point(lambda value: 255 * (value > 128)).getbbox()


def photo(orientation, ink=(120, 10, 190, 40)):
    """images/img_1.jpg, with one black word. Returns the word's bounds in each frame."""
    image, exif = Image.new("RGB", (200, 100), "white"), Image.Exif()
    image.paste("black", ink)
    exif[0x0112] = orientation
    Path("images").mkdir(exist_ok=True)
    image.save("images/img_1.jpg", exif=exif, quality=98)
    return {"stored": ink, "view": ink_of(ImageOps.exif_transpose(Image.open("images/img_1.jpg")))}


def labels(bounds):
    return files("gt", {"gt_img_1.txt": ",".join(map(str, bounds)) + ",word"})


def is_black(path):
    return np.asarray(Image.open(path).convert("L")).mean() < 20


@pytest.mark.parametrize("frame", ["stored", "view"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_crops_and_exports_are_right_in_every_orientation(orientation, frame):
    bounds = photo(orientation)
    told = f"ic13:frame={frame}" if orientation < 5 or bounds["view"][3] <= 100 else None  # else the fit tells
    options = {"images": "images", "from_format": told}
    rrcdata.crop(labels(bounds[frame]), "words", style="upright", **options)
    assert is_black("words/word_1.png")
    for format, loaded in [("labelme", "view"), ("yolo", "view"), ("paddle", "view"), ("doctr", "stored")]:
        rrcdata.convert("gt", format, to_format=format, **options)
        points = np.array(regions(rrcdata.read(format))[0].points)
        assert (*points.min(axis=0), *points.max(axis=0)) == pytest.approx(bounds[loaded]), format
        rrcdata.crop(format, f"{format}_words", style="upright")
        assert is_black(f"{format}_words/word_1.png"), format
    rrcdata.convert("gt", "labels.parquet", **options)
    rrcdata.crop("labels.parquet", "again", images="images", style="upright")
    assert is_black("again/word_1.png")


def test_a_frame_that_nothing_tells_is_asked_for_even_after_a_conversion():
    bounds = photo(6, (20, 20, 60, 90))
    rrcdata.convert(labels(bounds["view"]), "labels.parquet", images="images")
    for source in ("gt", "labels.parquet"):
        assert "frame=view" in str(refused(rrcdata.crop, source, "out", images="images", style="ic15"))
        assert "img_1.jpg" in str(refused(rrcdata.convert, source, "out", images="images", to_format="coco"))
    rrcdata.crop("labels.parquet", "out", images="images", style="upright", apply_exif=True)
    assert is_black("out/word_1.png")
    rrcdata.convert("labels.parquet", "out.json", images="images", from_format="parquet:frame=view", to_format="coco")
    assert rrcdata.read("out.json")[0].width == 100
    assert codes(rrcdata.show("gt", "drawn", images="images")) == {"exif-rotation": 1}


def test_the_pictures_that_tell_their_frame_speak_for_the_rest():
    labels(photo(6)["view"])
    picture("images/img_2.jpg", orientation=6)
    files("gt", {"gt_img_2.txt": "10,10,90,30,b"})
    assert [(sample.width, sample.height) for sample in rrcdata.read("gt", images="images")] == [(100, 200)] * 2
    rrcdata.show("gt", "drawn", images="images")
    assert Image.open("drawn/img_2.png").size == (100, 200)


@pytest.mark.parametrize("size", [{}, {"width": 400, "height": 200}])
def test_a_smaller_copy_of_the_picture_costs_no_labels(size):
    picture("small/img_1.png")
    dataset = scene(box(250, 120, 310, 140, "far"), box(150, 50, 250, 70, "near"), **size)
    assert "size-mismatch" in codes(refused(rrcdata.crop, dataset, "out", images="small", style="ic15"))
    if size:
        assert "size-mismatch" in codes(refused(rrcdata.convert, dataset, "out", images="small", to_format="paddle"))
        rrcdata.repair(dataset, "out.parquet", images="small")
    else:
        assert "--skip clip" in str(refused(rrcdata.repair, dataset, "out.parquet", images="small"))
        rrcdata.repair(dataset, "out.parquet", images="small", skip="clip")
    assert regions(rrcdata.read("out.parquet")) == regions(dataset)


def test_shares_of_the_picture_are_not_taken_for_pixels():
    files(".", {"gt/gt_img_1.txt": f"{QUAD},a", "pred/res_img_1.txt": "0.05,0.1,0.45,0.1,0.45,0.3,0.05,0.3"})
    for error in [
        refused(rrcdata.crop, "pred", "out", images=picture("images/img_1.png").parent, style="ic15"),
        refused(rrcdata.evaluate, "gt", "pred", protocol="iou"),
        refused(rrcdata.submission.pack, "pred", "out.json", task="lsvt-detection"),
    ]:
        assert codes(error) == {"not-pixels": 1}
    assert rrcdata.evaluate("pred", "pred", protocol="iou").metrics["hmean"] == 1
    assert rrcdata.evaluate(scene(Region(CORNERS)), scene(box(0, 0, 1, 1)), protocol="iou").metrics["hmean"] == 0


@pytest.mark.parametrize("format", ["yolo", "paddle", "coco"])
def test_no_export_pairs_labels_with_a_shrunk_picture(format):
    street(3)
    picture("images/img_2.png", (40, 30))
    assert "img_2" in str(refused(rrcdata.convert, "gt", "out/", to_format=format, images="images"))


def test_no_export_copies_an_empty_file():
    files("images", {"img_1.png": b""})
    labels = scene(box(0, 0, 9, 9, "a"), width=20, height=10)
    assert "corrupt-picture" in codes(refused(rrcdata.convert, labels, "out", to_format="doctr", images="images"))


def test_parquet_remembers_a_frame_that_was_named():
    files("gt", {"gt_img_1.txt": "10,10,90,10,90,30,10,30,a\n"})
    picture("images/img_1.jpg", orientation=3)
    rrcdata.convert("gt", "labels.parquet", from_format="ic15:frame=view")
    assert rrcdata.crop("labels.parquet", "words", images="images", style="upright").crops == 1


def test_no_export_names_the_way_to_a_home_folder():
    files(".", {"Label.txt": paddle_lines("../../home/someone/a.png").replace('"../../home/someone/', '"')})
    rrcdata.convert("Label.txt", "a.json", to_format="coco", image_size="200x100")
    image = {"id": 1, "file_name": "a.png", "path": "/home/someone/a.png"}
    files(".", {"b.json": {"images": [image], "annotations": [{"image_id": 1, "bbox": [1, 1, 9, 9]}]}})
    rrcdata.convert("b.json", "c.json", to_format="coco", images=picture("images/a.png").parent)
    assert "someone" not in Path("a.json").read_text() + Path("c.json").read_text()
