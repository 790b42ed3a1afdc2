"""Pictures whose names are not simply those of their labels."""

import shutil
from pathlib import Path

import pytest

import rrcdata
from tests.helpers import CORNERS, QUAD, archive, codes, files, noise, paddle_lines, picture, refused, tree

pytestmark = pytest.mark.usefixtures("here")

RED = (255, 0, 0)
BLUE = (0, 0, 255)


def found(source, **options):
    """For each id, the width of its picture."""
    rrcdata.convert(source, "found.parquet", force=True, **options)
    return {sample.id: sample.width for sample in rrcdata.read("found.parquet")}


def lay_out(labels, pictures, where):
    """Each picture is as wide as 100 plus its position. Returns what to read, and how."""
    files("gt", dict.fromkeys(labels, f"{QUAD},OPEN\n"))
    for position, name in enumerate(pictures):
        picture(Path("gt" if "beside" in where else "pictures", name), (100 + position, 50))
    if where == "zipped beside":
        return {"source": archive("gt.zip", tree("gt"))}
    if where == "zip":
        return {"source": "gt", "images": archive("pictures.zip", tree("pictures"))}
    return {"source": "gt", "images": None if where == "beside" else "pictures"}


@pytest.mark.parametrize("where", ["folder", "zip", "beside", "zipped beside"])
@pytest.mark.parametrize(
    ("labels", "pictures", "widths"),
    [
        (["a.jpg.txt", "gt_b.jpg.txt", "c.jpg.txt"], ["a.jpg.jpg", "b.jpg.png", "c.jpg"], [100, 101, 102]),
        (["a.jpg.txt"], ["a.jpg", "a.jpg.jpg"], [101]),
        (["a.jpg.txt"], ["a.png", "a.jpg"], [101]),
        (["a.txt", "a.jpg.txt"], ["a.jpg", "a.jpg.jpg"], [100, 101]),
        (["a.txt", "a.jpg.txt"], ["a.jpg.jpg"], [None, 100]),
        (["x/a.v2.JPG.txt", "y/a.v2.JPG.txt"], ["x/a.v2.JPG.jpg", "y/a.v2.JPG.jpg"], [100, 101]),
        (["gt_7.txt", "0000017.txt"], ["im0007.jpg", "im0017.jpg", "im0070.jpg"], [100, 101]),
        (["gt_0.txt"], ["IMG_000.png"], [100]),
        (["gt_7.txt"], ["im0007.jpg", "7.jpg"], [101]),
        (["gt_7.txt"], ["im0007.jpg", "scan7.jpg"], [None]),
        (["gt_7.txt"], ["im17.jpg", "im70.jpg", "im1_7.jpg", "im7b.jpg"], [None]),
        (["gt_7.txt", "gt_im0007.txt"], ["im0007.jpg"], [None, 100]),
        (["gt_7.txt", "gt_007.txt"], ["im0007.jpg"], [None, None]),
        (["x/gt_7.txt", "y/gt_7.txt"], ["x/im07.jpg", "y/im07.jpg"], [100, 101]),
        (["x/gt_7.txt", "y/gt_8.txt"], ["x/im07.jpg", "x/im08.jpg"], [100, None]),
        (["gt_caf\u00e9.txt"], ["cafe\u0301.jpg"], [100]),
    ],
)
def test_which_picture_a_label_file_gets(labels, pictures, widths, where):
    assert list(found(**lay_out(labels, pictures, where)).values()) == widths


def test_a_stated_file_name_is_taken_at_its_word():
    files(".", {"labels.txt": paddle_lines("a.jpg")})
    picture("pictures/a.jpg.jpg", (101, 50))
    picture("pictures/a.jpg", (100, 50))
    assert found("labels.txt", images="pictures") == {"a": 100}


@pytest.mark.parametrize(("label", "name"), [("gt_7.txt", "im0007.jpg"), ("a.jpg.txt", "a.jpg.jpg")])
@pytest.mark.parametrize("via", ["parquet", "lsvt", "ic15"])
def test_a_copy_finds_them_too_and_an_export_has_their_names(label, name, via):
    lay_out([label], [name], "folder")
    rrcdata.convert("gt", "copy", to_format=via)
    written = rrcdata.convert("copy", "coco.json", to_format="coco", images="pictures")
    assert rrcdata.read("coco.json")[0].file_name == name
    assert ("paired-by-number" in codes(written)) == (label == "gt_7.txt")


def test_predictions_name_the_picture_with_both_extensions():
    lay_out(["a.jpg.txt"], [], "folder")
    files(".", {"pred.txt": paddle_lines("a.jpg.jpg")})
    assert rrcdata.evaluate("gt", "pred.txt", protocol="iou").metrics["recall"] == 1


def lsvt_release():
    full = {f"gt_{number}": [{"transcription": "full", "points": CORNERS}] for number in range(2)}
    weak = {f"gt_{number}": [{"transcription": "weak"}] for number in range(3)}
    files("lsvt", {"train_full_labels.json": full, "train_weak_labels.json": weak})
    for number in range(2):
        picture(f"lsvt/train_full_images_{number}/gt_{number}.jpg", (100, 50))
    for number in range(3):
        picture(f"lsvt/train_weak_images_{number // 2}/gt_{number}.jpg", (200, 50))


@pytest.mark.parametrize(("name", "widths"), [("full", [100] * 2), ("weak", [200] * 3)])
@pytest.mark.parametrize("where", ["folder", "folders", "zip", "zips", "beside", "zips beside"])
def test_each_of_lsvts_sets_takes_its_own_pictures(name, widths, where):
    lsvt_release()
    folders = sorted(Path("lsvt").glob("*_images_*"))
    images = {"folder": "lsvt", "folders": folders, "zip": archive("all.zip", tree("lsvt"))}.get(where)
    if where.startswith("zips"):
        zips = [archive(f"{folder}.zip", tree(folder)) for folder in folders]
        images = zips if where == "zips" else None
        for folder in folders:
            shutil.rmtree(folder)
    assert list(found(f"lsvt/train_{name}_labels.json", images=images, strict=True).values()) == widths


@pytest.mark.parametrize("gone", ["train_full_images_1", "train_full_images_?"])
def test_the_other_sets_picture_does_not_stand_in(gone):
    lsvt_release()
    for folder in Path("lsvt").glob(gone):
        shutil.rmtree(folder)
    assert found("lsvt/train_full_labels.json", images="lsvt")["1"] is None


def test_a_folder_of_further_pictures_is_no_other_set():
    files(".", {"shop_labels.txt": paddle_lines("a.jpg", "b.jpg")})
    picture("pictures/shop_images/a.jpg", (100, 50))
    picture("pictures/later_images/b.jpg", (101, 50))
    assert found("shop_labels.txt", images="pictures") == {"a": 100, "b": 101}


@pytest.mark.parametrize("format", ["lmdb", "parquet:pictures=embed"])
def test_a_namesake_does_not_replace_an_embedded_crop(format):
    files("crops", {"labels.txt": "image-000000001.png\tOPEN\n"})
    picture("crops/image-000000001.png", colour=RED)
    picture("others/image-000000001.png", colour=BLUE)
    rrcdata.convert("crops", "packed", to_format=format)
    assert rrcdata.read("packed", images="others").picture(0).getpixel((0, 0)) == RED


def test_the_named_original_replaces_a_scenes_embedded_copy():
    files("day", {"gt_a.txt": f"{QUAD},OPEN\n"})
    picture("day/a.png", colour=RED)
    picture("originals/a.png", colour=BLUE)
    picture("others/night/a.png", colour=BLUE)
    rrcdata.convert("day", "a.parquet", to_format="parquet:pictures=embed")
    assert rrcdata.read("a.parquet", images="originals").picture(0).getpixel((0, 0)) == BLUE
    assert rrcdata.read("a.parquet", images="others").picture(0).getpixel((0, 0)) == RED


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
@pytest.mark.parametrize(
    ("labels", "format"), [(paddle_lines, "yolo"), (lambda *names: "\tOPEN\n".join([*names, ""]), "lmdb")]
)
def test_an_export_refuses_a_picture_that_is_cut_short(suffix, labels, format):
    files("set", {"labels.txt": labels(f"a{suffix}", f"b{suffix}")})
    whole = noise(f"set/a{suffix}").read_bytes()
    files("set", {f"a{suffix}": whole + b"a camera's own data", f"b{suffix}": whole[: len(whole) // 2]})
    error = refused(rrcdata.convert, "set", "out", to_format=format)
    assert codes(error)["corrupt-picture"] == 1
    assert f"b{suffix}" in str(error)
    assert rrcdata.convert("set", "out", to_format=format, skip_invalid=True).written_images == 1


def test_predictions_and_lists_may_name_the_picture_of_a_bare_number():
    files("gt", {"gt_7.txt": f"{QUAD},OPEN", "gt_17.txt": f"{QUAD},LATE"})
    for name in ("im0007", "im0017"):
        picture(f"images/{name}.jpg")
    files(".", {"pred/res_im0007.txt": f"{QUAD},OPEN", "pred/res_im0017.txt": f"{QUAD},LATE", "ids.txt": "im0007.jpg"})
    result = rrcdata.evaluate("gt", "pred", protocol="e2e")
    assert (result.metrics["hmean"], codes(result)) == (1, {"paired-by-number": 2})
    assert [sample.id for sample in rrcdata.filter("gt", exclude_ids="ids.txt", images="images").dataset] == ["17"]
    files("pred", {"res_mask0007.txt": f"{QUAD},OPEN"})
    assert "unknown-picture" in codes(refused(rrcdata.evaluate, "gt", "pred", protocol="e2e"))
