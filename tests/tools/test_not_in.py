"""`filter --not-in` drops pictures by their content, and refuses where a leak could go unseen."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import rrcdata
from rrcdata.core import limits
from tests.helpers import CORNERS, QUAD, archive, codes, files, finding, ids, picture, refused, tree

pytestmark = pytest.mark.usefixtures("here")
CLEAN = ["img_1", "img_3", "img_5"]


def photograph(subject):
    blotches = Image.frombytes("L", (8, 6), random.Random(subject).randbytes(48))
    return blotches.resize((280, 210), Image.Resampling.BICUBIC)


def labelled_set(name, subjects):
    """NAME_gt/ and NAME_images/, with img_1 and on."""
    Path(f"{name}_images").mkdir()
    for number, subject in enumerate(subjects, 1):
        files(f"{name}_gt", {f"gt_img_{number}.txt": f"{QUAD},{subject}\n"})
        photograph(subject).save(f"{name}_images/img_{number}.jpg")


def paddle_list(path, texts_by_name):
    regions = {name: json.dumps([{"transcription": text, "points": CORNERS}]) for name, text in texts_by_name.items()}
    Path(path).write_text("".join(f"{name}\t{own}\n" for name, own in regions.items()), "utf-8")


@pytest.fixture(autouse=True)
def sets(here):
    """Training's img_2 is the test's img_3, and its img_4 is a larger copy of the test's img_1."""
    labelled_set("train", ["mill", "quay", "inn", "dock", "lane"])
    labelled_set("test", ["dock", "bank", "quay"])
    photograph("dock").resize((266, 200)).save("test_images/img_1.jpg", quality=50)


def filtered(other="test_images", **options):
    return rrcdata.filter("train_gt", not_in=other, **{"images": "train_images", **options})


def test_copies_go_and_namesakes_stay(cli):
    ran = cli("filter", "train_gt", "out.parquet", "--images", "train_images", "--not-in", "test_images", "--json")
    assert ids(rrcdata.read("out.parquet")) == CLEAN
    assert ran.codes == {"leaked": 2}
    assert ran.json["leaks"] == [
        {"image": "img_2", "like": str(Path("test_images/img_3.jpg")), "identical": True},
        {"image": "img_4", "like": str(Path("test_images/img_1.jpg")), "identical": False},
    ]
    assert rrcdata.duplicates(["out.parquet", "test_images"], across=True).groups == ()
    assert "no-leak" in codes(rrcdata.filter("out.parquet", not_in="test_images"))


@pytest.mark.parametrize("format", ["parquet", "parquet:pictures=embed", "coco", "yolo", "labelme", "hf"])
def test_the_other_set_may_be_a_dataset_with_its_pictures(format):
    other = "other.parquet" if format.startswith("parquet") else "other/"
    rrcdata.convert("test_gt", other, images="test_images", to_format=format)
    if format in ("coco", "labelme"):
        shutil.copytree("test_images", other, dirs_exist_ok=True)
    assert ids(filtered(other).dataset) == CLEAN


def test_or_a_zip_a_dataset_in_memory_or_a_result():
    dataset = rrcdata.read("test_gt", images="test_images")
    for other in (archive("test.zip", tree("test_images")), dataset, rrcdata.filter(dataset)):
        assert ids(filtered(other).dataset) == CLEAN


@pytest.mark.parametrize(
    "arguments",
    [
        "--not-in test_gt --not-in-images test_images --not-in-from ic15",
        "--not-in test_gt --images test_images",
        "--not-in test_images --images test_images",
        "--not-in one --not-in test_gt --images test_images",
        "--not-in one --not-in test_gt --not-in-images test_images",
    ],
)
def test_the_ways_to_name_its_pictures(cli, arguments):
    picture("one/img_1.png", (280, 210))
    ran = cli("filter", "train_gt", "out.parquet", "--images", "train_images", *arguments.split())
    assert (ran.status, ids(rrcdata.read("out.parquet"))) == (0, CLEAN)
    assert "Left out 2 pictures" in ran.out and "identical to" in ran.out


def test_a_second_folder_stays_the_sources_if_the_other_set_needs_none():
    Path("more").mkdir()
    shutil.move("train_images/img_5.jpg", "more")
    assert ids(filtered(images=["train_images", "more"]).dataset) == CLEAN


def test_several_sets_add_up():
    files("second", {"x.jpg": Path("train_images/img_5.jpg").read_bytes()})
    assert ids(filtered(["test_images", "second"]).dataset) == ["img_1", "img_3"]


def test_the_other_set_is_not_given_the_sources_pictures():
    assert "--not-in-images" in finding(refused(filtered, "test_gt"), "ambiguous-picture").cure


def test_nor_those_of_a_shared_neighbouring_folder():
    shutil.copytree("train_images", "data/images")
    paddle_list("data/train.txt", {f"images/img_{n}.jpg": f"train{n}" for n in range(1, 6)})
    paddle_list("data/test.txt", {f"images/img_{n}.jpg": f"test{n}" for n in range(1, 4)})
    assert codes(refused(rrcdata.filter, "data/train.txt", not_in="data/test.txt"))["ambiguous-picture"] == 3
    assert "ambiguous-picture" in codes(refused(rrcdata.filter, "data/train.txt", not_in="data/images"))
    cured = rrcdata.filter("data/train.txt", not_in="data/test.txt", images=["data/images", "test_images"])
    assert len(cured.leaks) == 2


def test_lists_that_truly_share_a_folder():
    paddle_list("train.txt", {f"train_images/img_{n}.jpg": f"word{n}" for n in (1, 2, 3)})
    paddle_list("val.txt", {f"train_images/img_{n}.jpg": f"word{n}" for n in (3, 4)})
    for images in (None, "."):
        (leak,) = rrcdata.filter("train.txt", not_in="val.txt", images=images).leaks
        assert leak.image == "train_images/img_3"


def test_one_folder_serves_both_sets_if_their_names_differ():
    shutil.copy("test_images/img_3.jpg", "train_images/test_3.jpg")
    files("other", {"gt_test_3.txt": f"{QUAD},quay\n"})
    assert [leak.image for leak in filtered("other").leaks] == ["img_2"]
    files("other", {"gt_img_1.txt": f"{QUAD},mill\n"})
    assert "ambiguous-picture" in codes(refused(filtered, "other"))


@pytest.mark.parametrize("other", ["test_gt", "test_images"])
@pytest.mark.parametrize("skip_invalid", [False, True])
def test_without_pictures_it_points_to_the_ids(other, skip_invalid):
    cure = finding(refused(filtered, other, images=None, skip_invalid=skip_invalid), "missing-picture").cure
    assert "--exclude-ids" in cure and "--images" in cure


@pytest.mark.parametrize(("harm", "code"), [(Path.unlink, "missing-picture"), (Path.touch, "corrupt-picture")])
def test_a_picture_that_cannot_be_compared(harm, code):
    def spoil(name):
        Path(name).write_bytes(b"torn")
        harm(Path(name))

    spoil("train_images/img_3.jpg")
    assert codes(refused(filtered))[code] == 1
    skipped = filtered(skip_invalid=True)
    assert (ids(skipped.dataset), finding(skipped, code).severity) == (["img_1", "img_5"], "warning")
    assert ids(filtered(exclude_ids=["img_3"]).dataset) == ["img_1", "img_5"]
    assert ids(filtered(text="mill|quay", drop_empty=True).dataset) == ["img_1"]

    spoil("test_images/img_2.jpg")
    error = refused(filtered, "test_gt", not_in_images="test_images", skip_invalid=True)
    assert finding(error, code).count == 1 and "--skip-invalid" not in str(error)


def test_labels_among_the_other_sets_pictures_show_what_is_missing():
    shutil.copytree("test_gt", "test_images", dirs_exist_ok=True)
    Path("test_images/img_3.jpg").unlink()
    assert codes(refused(filtered))["missing-picture"] == 1
    assert [leak.image for leak in filtered(not_in_format="pictures").leaks] == ["img_4"]


def test_an_empty_set_is_refused():
    Path("empty").mkdir()
    for other in ("empty", rrcdata.Dataset([])):
        assert "empty-source" in codes(refused(filtered, other))
    assert "usage" in codes(refused(filtered, []))


def test_crops_and_scenes_cannot_be_compared():
    rrcdata.crop("train_gt", "crops", images="train_images", style="upright")
    scenes = rrcdata.read("test_gt", images="test_images")
    for other in ("test_images", scenes):
        assert "before cropping" in finding(refused(rrcdata.filter, "crops", not_in=other), "not-comparable").cure
    assert "not-comparable" in codes(refused(filtered, "crops"))


@pytest.mark.parametrize(("name", "size"), [("word_1.png", (80, 60)), ("a.png", (40, 25)), ("sign.png", (400, 120))])
def test_crops_without_labels_are_known_by_their_names_or_their_shape(name, size):
    picture(f"crops/{name}", size)
    assert "not-comparable" in codes(refused(filtered, "crops"))
    assert "not-comparable" in codes(refused(rrcdata.filter, "crops", not_in="test_images"))


def test_thumbnails_are_no_crops():
    Path("small").mkdir()
    photograph("inn").resize((80, 60)).save("small/inn.png")
    assert [leak.image for leak in filtered("small").leaks] == ["img_3"]


def test_crops_in_databases_are_compared_stroke_by_stroke(monkeypatch):
    for folder, numbers in {"a": range(5200, 5240), "b": range(5236, 5270)}.items():
        files(folder, {"gt.txt": "".join(f'word_{number}.png, "{number}"\n' for number in numbers)})
        for number in numbers:
            crop = Image.new("L", (96, 32), 230)
            ImageDraw.Draw(crop).text((8, 1), str(number), font=ImageFont.load_default(26), fill=30)
            crop.resize((96, 32) if folder == "a" else (84, 28)).save(f"{folder}/word_{number}.png")
        rrcdata.convert(folder, f"{folder}_db", to_format="lmdb")
    monkeypatch.setattr(limits, "BATCH_PICTURES", 7)
    with ThreadPoolExecutor(1) as executor:
        result = rrcdata.filter("a_db", "out", not_in="b_db", executor=executor)
    assert [sample.regions[0].text for sample in rrcdata.read("out")] == [str(n) for n in range(5200, 5236)]
    assert codes(result)["leaked"] == 4
    assert rrcdata.duplicates(["out", "b_db"], across=True).groups == ()


def test_blank_pictures_are_alike_only_if_identical():
    picture("train_images/img_1.jpg", (280, 210))
    picture("train_images/img_3.jpg", (280, 210), "black")
    shutil.copy("train_images/img_3.jpg", "test_images/night.jpg")
    assert ids(filtered().dataset) == ["img_1", "img_5"]


def test_a_copy_that_exif_turns():
    exif = Image.Exif()
    exif[0x0112] = 6
    photograph("lane").transpose(Image.Transpose.ROTATE_90).save("test_images/phone.jpg", exif=exif)
    assert ids(filtered().dataset) == ["img_1", "img_3"]


def test_failed_regions_are_counted_without_the_leaks():
    assert filtered(min_length=5).failed_regions == 3


@pytest.mark.parametrize(
    "destination", ["other.parquet", "test_images", "test_gt", "test_gt/clean", "test_images/clean"]
)
def test_the_other_set_is_not_written_over_or_into(destination):
    rrcdata.convert("test_gt", "other.parquet", images="test_images")
    before = tree(".")
    others = {"not_in": ["other.parquet", "test_images", "test_gt"], "not_in_images": "test_images"}
    format = "parquet" if "." in destination else "ic15" if "gt" in destination else "yolo"
    error = refused(
        rrcdata.filter, "train_gt", destination, images="train_images", to_format=format, force=True, **others
    )
    assert "destination-is-source" in codes(error) and tree(".") == before


@pytest.mark.parametrize(
    "option", ["--not-in-images x", "--not-in-from ic15", "--distance 3", "--not-in x --distance 12"]
)
def test_options_that_would_do_nothing(cli, option):
    assert cli("filter", "train_gt", "out", *option.split()).status == 2
