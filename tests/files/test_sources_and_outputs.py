import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import QUAD, archive, codes, files, ids, picture, refused, tree

LABELS = {"gt_img_1.txt": f"{QUAD},OPEN\n", "gt_img_2.txt": ""}


@pytest.fixture
def gt(tmp_path):
    return files(tmp_path / "gt", LABELS)


@pytest.mark.parametrize("folder", ["", "ch4/labels/", "ch4\\", "./"])
def test_a_zip_reads_like_its_folder(gt, tmp_path, folder):
    entries = {folder + name: text for name, text in LABELS.items()} | {
        "__MACOSX/._gt_img_1.txt": "\0",
        "readme.txt": "Hi",
    }
    assert rrcdata.read(archive(tmp_path / "gt.zip", entries)) == rrcdata.read(gt)


@pytest.mark.parametrize(
    ("contents", "code"),
    [
        ({}, "empty-source"),
        ({"a.txt": "", "b.jpg": ""}, "empty-source"),
        ({"a.txt": "Dear reader,\nhello"}, "unrecognised"),
        ({"a.json": {"colour": "red"}}, "unrecognised"),
    ],
)
def test_nothing_is_never_an_empty_dataset(tmp_path, contents, code):
    assert list(codes(refused(rrcdata.read, files(tmp_path, contents)))) == [code]


def test_the_destination_is_replaced_only_with_force_and_only_in_part(gt, tmp_path):
    out = files(tmp_path / "out", {"gt_img_1.txt": "old", "photo.jpg": "mine"})
    assert "--force" in str(refused(rrcdata.convert, gt, out, to_format="ic15"))
    assert codes(rrcdata.convert(gt, out, to_format="ic15", force=True)) == {}
    assert tree(out) == tree(gt) | {"photo.jpg": b"mine"}


def test_the_source_is_never_replaced(gt, tmp_path):
    before = tree(gt)
    (tmp_path / "alias").symlink_to(gt)
    for source, destination in [(gt, gt), (gt, tmp_path / "alias"), (gt / "gt_img_1.txt", gt)]:
        assert "destination-is-source" in codes(
            refused(rrcdata.convert, source, destination, to_format="ic13", force=True)
        )
    assert tree(gt) == before


@pytest.mark.parametrize("name", ["../x", "/tmp/x", "a/../../x", "..\\x", "C:/x"])
def test_no_id_leads_outside_and_a_failure_leaves_nothing(tmp_path, name):
    dataset = Dataset([Sample("fine"), Sample(name)])
    assert "unsafe-path" in codes(refused(rrcdata.write, dataset, tmp_path / "deep/out", format="ic15:prefix="))
    assert list(tmp_path.iterdir()) == []


def test_pictures_in_folders_of_the_same_name_are_told_apart(tmp_path):
    files(tmp_path / "gt", {"a/gt_1.txt": QUAD, "b/gt_1.txt": QUAD, "c/gt_1.txt": QUAD})
    picture(tmp_path / "images/a/1.jpg", (10, 20))
    picture(tmp_path / "images/b/1.PNG", (30, 40))
    dataset = rrcdata.read(tmp_path / "gt", images=tmp_path / "images")
    assert ids(dataset) == ["a/1", "b/1", "c/1"]
    assert [(s.file_name, s.width) for s in dataset] == [("a/1.jpg", 10), ("b/1.PNG", 30), (None, None)]


def test_a_picture_is_not_guessed_among_several(gt, tmp_path):
    picture(tmp_path / "images/train/img_1.jpg")
    picture(tmp_path / "images/test/img_1.jpg")
    dataset = rrcdata.read(gt, images=tmp_path / "images")
    assert (dataset[0].width, codes(dataset)) == (None, {"ambiguous-picture": 1})


@pytest.mark.parametrize("suffix", ["jpg", "png", "gif", "bmp", "tif", "webp"])
def test_sizes_come_from_any_kind_of_picture_in_a_zip(gt, tmp_path, suffix):
    zipped = archive(
        tmp_path / "images.zip", {f"x/img_1.{suffix}": picture(tmp_path / f"p.{suffix}", (33, 21)).read_bytes()}
    )
    sample = rrcdata.read(gt, images=zipped)[0]
    assert (sample.width, sample.height) == (33, 21)


def test_exif_rotation_is_warned_of(gt):
    picture(gt / "img_1.jpg", orientation=6)
    dataset = rrcdata.read(gt, images=gt)
    assert (dataset[0].width, codes(dataset)) == (200, {"exif-rotation": 1})
