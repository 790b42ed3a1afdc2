"""Pictures without labels: how they are read, and that nothing takes them for pictures without text."""

import json
import shutil
from pathlib import Path

import pytest
from pycocotools.coco import COCO

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import QUAD, WRITABLE, archive, box, codes, files, finding, ids, noise, picture, refused, tree

pytestmark = pytest.mark.usefixtures("here")
LISTS = {"parquet", "labelstudio", "coco", "bezier", "mmocr", "textocr"}


def pictures(*names, folder="test"):
    for name in names or ("img_1.jpg", "img_2.png", "img_10.JPG"):
        picture(Path(folder, name))
    return folder


def rows(source, **options):
    dataset = rrcdata.read(source, **options)
    return [(sample.id, sample.file_name, sample.width, sample.height, sample.regions) for sample in dataset]


def written(name):
    return json.loads(Path(name).read_text("utf-8"))


def test_each_picture_has_its_name_and_size_and_no_labels():
    assert rows(pictures()) == [
        ("img_1", "img_1.jpg", 200, 100, None),
        ("img_2", "img_2.png", 200, 100, None),
        ("img_10", "img_10.JPG", 200, 100, None),
    ]
    assert rows("test/img_2.png") == [("img_2", "img_2.png", 200, 100, None)]
    summary = rrcdata.info("test")
    assert (summary.format, summary.unlabelled_images, summary.empty_images) == ("pictures", 3, 0)


def test_a_download_reads_as_the_clean_folder():
    inner = {f"set/{name}": data for name, data in tree(pictures()).items()}
    clutter = ["__MACOSX/set/._img_1.jpg", "set/Thumbs.db", "README.md", "LICENSE", "readme.txt", "rules.pdf"]
    inner["md5sums.txt"] = "".join(f"{'0a' * 16}  {name}\n" for name in inner)
    download = archive("test.zip", inner | dict.fromkeys(clutter, "The pictures are img_1.jpg and so on."))
    assert rows(download) == rows("test")


def test_labels_in_a_readme_are_still_read():
    files(pictures("a.jpg", "b.jpg"), {"readme.txt": "a.jpg\tOPEN\nb.jpg\tEXIT\n"})
    assert rrcdata.read("test").format == "word-list"


def test_names_lead_from_the_folder_that_was_named():
    pictures("all/a/1.jpg", "all/b/1.jpg")
    assert [row[:2] for row in rows("test")] == [("a/1", "all/a/1.jpg"), ("b/1", "all/b/1.jpg")]


@pytest.mark.parametrize(
    "name",
    ["labels.json", "gt_img_1.txt", "img_1.xml", "truth.xlsx", "boxes.pkl", "gt.zip", "img_1.md", "labels.docx", "gt"],
)
@pytest.mark.parametrize("content", ["", "{ what is this"])
def test_labels_that_cannot_be_read_are_never_passed_over(name, content):
    files(pictures(), {name: content})
    assert name in str(refused(rrcdata.read, "test"))
    assert len(rrcdata.read("test", format="pictures")) == 3


@pytest.mark.parametrize("mask", ["img_1_GT.bmp", "img_1_mask.png", "masks/img_1.png", "gt/gt_img_1.png"])
def test_masks_are_not_taken_for_test_pictures(mask):
    assert "--from pictures" in str(refused(rrcdata.read, pictures("img_1.jpg", mask)))
    assert len(rrcdata.read(pictures("img_2.jpg", mask, folder="unrelated"))) == 2


def test_the_corners_that_come_with_test_crops_are_no_labels():
    files(pictures("word_1.png"), {"coords.txt": f"\ufeffword_1.png,{QUAD}\r\n"})
    assert rows(archive("test.zip", tree("test"))) == rows("test") == [("word_1", "word_1.png", 200, 100, None)]
    assert rrcdata.read(files("test", {"gt.txt": 'word_1.png, "OPEN"'})).format == "words"
    refused(rrcdata.read, files(pictures("img_1.jpg", folder="scenes"), {"coords.txt": f"img_1.jpg,{QUAD}"}))


def test_an_archive_that_is_no_zip_is_to_be_unpacked():
    assert "Unpack" in str(refused(rrcdata.read, shutil.make_archive("test", "gztar", pictures())))


def test_hashes_in_names_are_no_texts():
    assert codes(rrcdata.read(pictures("101_693b08cb0e.jpg", "102_fa77d1c2e9.jpg", "103_0dd4be51ac.jpg"))) == {}


def test_a_link_to_nothing_is_not_passed_over():
    Path(pictures(), "img_3.jpg").symlink_to("gone.jpg")
    assert codes(refused(rrcdata.read, "test")) == {"broken-link": 1}


def test_names_that_look_like_texts_point_to_their_format():
    assert "--from file-names" in rrcdata.read(pictures("OPEN_0.jpg", "Tea_1.jpg", "exit_2.jpg")).findings[0].cure
    assert "--from file-names" in str(refused(rrcdata.convert, "test", "out", to_format="words"))
    assert codes(rrcdata.read(pictures("gt_1_0.jpg", "gt_2_0.jpg", "gt_3_1.jpg", folder="art"))) == {}


def test_damaged_pictures_are_refused_by_name_or_skipped():
    pictures()
    halves = {name: noise(name).read_bytes()[:5000] for name in ("img_3.jpg", "img_4.png")}
    damaged = halves | {"img_5.jpg": b"", "img_6.jpg": b"<html>Not found</html>"}
    for source in (files("test", damaged), archive("test.zip", tree("test"))):
        for result in (refused(rrcdata.convert, source, "list.json", to_format="coco"), rrcdata.validate(source)):
            assert {Path(place.file).name for place in finding(result, "corrupt-picture").places} == damaged.keys()
        result = rrcdata.convert(source, "list.json", to_format="coco", skip_invalid=True, force=True)
        assert (result.written_images, codes(result)) == (3, {"corrupt-picture": 4})
        assert rrcdata.validate(source, skip_invalid=True).ok
        assert sum(map(len, rrcdata.scan(source, skip_invalid=True, batch_size=2))) == 3
        Path("list.json").unlink()
    assert "corrupt-picture" in codes(refused(rrcdata.read, "test/img_5.jpg", skip_invalid=True))


def test_two_pictures_with_one_stem_are_told_apart():
    rrcdata.convert(pictures("a.jpg", "a.png", "b.jpg"), "list.json", to_format="coco")
    assert ids(rrcdata.read("test")) == ids(rrcdata.read("list.json")) == ["a.jpg", "a.png", "b"]


@pytest.mark.parametrize("through", ["test", "copy.parquet"])
def test_each_list_has_the_size_in_which_its_loader_sees_a_turned_picture(through):
    picture("test/img_1.jpg", orientation=6)
    rrcdata.convert("test", "copy.parquet")
    rrcdata.convert(through, "coco.json", to_format="coco")
    rrcdata.convert(through, "mmocr.json", to_format="mmocr")
    assert [rows(source)[0][2:4] for source in (through, "coco.json", "mmocr.json")] == [(100, 200)] * 2 + [(200, 100)]
    assert rows("test", format="pictures:frame=stored")[0][2:4] == (200, 100)


def test_the_coco_list_is_numbered_by_the_names():
    rrcdata.convert(pictures("test_0.jpg", "test_7.jpg"), "list.json", to_format="coco")
    loaded = COCO("list.json")
    assert {number: image["file_name"] for number, image in loaded.imgs.items()} == {0: "test_0.jpg", 7: "test_7.jpg"}
    assert loaded.getCatIds() == [1] and "annotations" not in loaded.dataset


@pytest.mark.parametrize(
    ("name", "source", "target", "task"),
    [
        ("img_1.png", None, "mmocr", "textdet"),
        ("word_1.png", None, "mmocr", "textrecog"),
        ("gt_1_0.jpg", None, "mmocr", "textrecog"),
        ("a.png", "pictures:kind=word", "mmocr", "textrecog"),
        ("a.png", None, "mmocr:task=textrecog", "textrecog"),
    ],
)
def test_the_mmocr_list_states_no_instances(name, source, target, task):
    rrcdata.convert(pictures(name), "list.json", from_format=source, to_format=target)
    document = written("list.json")
    assert document["metainfo"]["task_name"] == task
    assert document["data_list"] == [{"img_path": name, "height": 100, "width": 200}]


@pytest.mark.parametrize("name", ["img_1.png", "word_1.png"])
@pytest.mark.parametrize("format", WRITABLE)
def test_an_export_keeps_them_unlabelled_or_is_refused(format, name):
    pictures(name)
    if format in LISTS and (format, name) != ("labelstudio", "word_1.png"):
        rrcdata.convert("test", "out/", to_format=format)
        assert [sample.regions for sample in rrcdata.read("out")] == [None]
    else:
        error = refused(rrcdata.convert, "test", "out/", to_format=format)
        assert codes(error).keys() == {"wrong-kind" if format == "labelstudio" else "no-labels"}
        assert not Path("out").exists()


@pytest.mark.parametrize(("destination", "format"), [("a.txt", "mmocr"), ("a.json", "coco:role=results")])
def test_dialects_that_cannot_say_unlabelled_are_refused(destination, format):
    assert "no-labels" in codes(refused(rrcdata.convert, pictures(), destination, to_format=format))


@pytest.mark.parametrize("format", ["coco", "mmocr", "yolo", "paddle"])
def test_a_merge_does_not_train_on_them(format):
    picture("images/a.jpg")
    labelled = rrcdata.read(Dataset([Sample("a", [box(10, 10, 90, 30, "OPEN")])]), images="images")
    result = rrcdata.merge([labelled, pictures(folder="more")], "out/", to_format=format)
    assert codes(result)["lost-pictures"] == 3 and ids(rrcdata.read("out")) == ["a"]
    assert not [name for name in tree("out") if "img_" in name]


@pytest.mark.parametrize("format", [None, "parquet", "coco", "mmocr"])
def test_commands_that_need_labels_refuse_them_and_their_copies(cli, format):
    source = pictures()
    files("gt", {"gt_img_1.txt": f"{QUAD},OPEN"})
    if format:
        source = rrcdata.convert("test", "copy/", to_format=format).destination
    for command in [
        f"evaluate {source} gt --protocol iou",
        f"evaluate gt {source} --protocol iou",
        f"compare {source} gt gt --protocol iou",
        f"crop {source} out --style upright",
        f"lexicon weak {source} out.txt",
        f"roundtrip {source} --via coco",
        f"repair {source} out.parquet",
        f"filter {source} out.parquet --drop-empty",
        f"submission pack {source} out.zip --task ic15-e2e",
    ]:
        ran = cli(*command.split(), "--json")
        assert ran.status == 1 and "no-labels" in ran.codes, command


def test_commands_that_need_no_labels_keep_them_unlabelled():
    for number in range(4):
        noise(f"test/img_{number}.png")
    assert rrcdata.split("test", "parts", parts="a=0.5,b=0.5", to_format="coco").parts == {"a": 2, "b": 2}
    assert rrcdata.info("parts/a.json").unlabelled_images == 2
    assert [sample.regions for sample in rrcdata.filter("test", ids=["img_2"]).dataset] == [None]
    assert rrcdata.show("test", "gallery.html").shown == 4
    assert (
        len(rrcdata.duplicates(["test", "parts/a.json"], from_format=["pictures", "coco"], images="test").groups) == 2
    )


def test_zeros_may_follow_a_picture_but_not_stand_for_its_end(tmp_path):
    whole = noise(tmp_path / "test/img_1.jpg").read_bytes()
    half = len(whole) // 2
    files(tmp_path / "test", {"img_2.jpg": whole + bytes(64), "img_3.jpg": whole[:half] + bytes(half)})
    damaged = finding(refused(rrcdata.read, tmp_path / "test"), "corrupt-picture")
    assert [Path(place.file).name for place in damaged.places] == ["img_3.jpg"]
