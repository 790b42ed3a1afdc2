"""A dataset remembers its pictures: in memory, in its samples, and in a Parquet file."""

import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import lmdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import QUAD, archive, box, codes, files, finding, paddle_lines, picture, refused, street, tree

pytestmark = pytest.mark.usefixtures("here")

RED = (255, 0, 0)
BLUE = (0, 0, 255)


def colours(dataset):
    return [dataset.picture(sample.id).getpixel((0, 0)) for sample in dataset]


def one_picture_set(folder, colour, name="img_1"):
    files(folder, {f"gt/gt_{name}.txt": f"{QUAD},{folder}\n"})
    picture(f"{folder}/images/{name}.png", colour=colour)


def database(count=3):
    names = [f"crops/{number}.png" for number in range(count)]
    for number, name in enumerate(names):
        picture(name, (8, 8), (number, 0, 0))
    words = Dataset(Sample(name, [Region(text="a")], file_name=name, kind="word") for name in names)
    rrcdata.convert(words, "db", to_format="lmdb", images="crops", force=True)


def test_later_commands_need_no_images_even_after_a_move(cli, monkeypatch):
    street(4, "project")
    assert cli("convert", "project/gt", "project/a.parquet", "--images", "project/images").status == 0
    os.rename("project", "moved")
    monkeypatch.chdir(files("elsewhere", {"note": ""}))
    assert cli("filter", "../moved/a.parquet", "deep/er/b.parquet", "--min-height", 2).status == 0
    assert cli("split", "deep/er/b.parquet", "parts", "--parts", "train=3,val=1").status == 0
    ran = cli("crop", "parts/train.parquet", "words", "--style", "ic15", "--strict", "--json")
    assert ran.json["crops"] == 9
    assert os.path.join("..", "moved", "images") in ran.err


def test_a_merge_remembers_each_sources_own_folder():
    one_picture_set("day", RED)
    one_picture_set("night", BLUE)
    rrcdata.merge(["day/gt", "night/gt"], "both.parquet", prefix=True, images=["day/images", "night/images"])
    both = rrcdata.read("both.parquet")
    assert colours(both) == [RED, BLUE]
    assert [sample.extra for sample in both] == [None, None]


def test_the_places_survive_another_tools_sorting():
    one_picture_set("day", RED)
    one_picture_set("night", BLUE, "img_2")
    picture("day/images/img_2.png", colour="green")
    rrcdata.merge(["day/gt", "night/gt"], "both.parquet", images=["day/images", "night/images"])
    pq.write_table(pq.read_table("both.parquet").take([1, 0]), "sorted.parquet")
    assert colours(rrcdata.read("sorted.parquet")) == [BLUE, RED]


def test_another_sources_picture_does_not_stand_in():
    one_picture_set("day", RED)
    picture("day/images/img_2.png")
    bare = Dataset([Sample("img_2", [box(0, 0, 9, 9)], file_name="img_2.png")])
    rrcdata.merge([rrcdata.read("day/gt", images="day/images"), bare], "both.parquet")
    assert codes(refused(rrcdata.read("both.parquet").picture, "img_2")) == {"missing-picture": 1}


def test_images_overrules_the_remembered_folder():
    one_picture_set("day", RED)
    picture("other/img_1.png", colour=BLUE)
    rrcdata.convert("day/gt", "a.parquet", images="day/images")
    assert colours(rrcdata.read("a.parquet", images="other")) == [BLUE]


def test_a_zip_of_pictures_is_remembered_and_protected():
    one_picture_set("day", RED)
    archive("pictures.zip", tree("day/images"))
    rrcdata.convert("day/gt", "a.parquet", images="pictures.zip")
    assert colours(rrcdata.read("a.parquet")) == [RED]
    error = refused(rrcdata.convert, "a.parquet", "pictures.zip", to_format="ic15", force=True)
    assert "destination-is-source" in codes(error)


def test_a_folder_that_is_gone_is_named():
    one_picture_set("day", RED)
    rrcdata.convert("day/gt", "a.parquet", images="day/images")
    shutil.rmtree("day")
    error = refused(rrcdata.crop, "a.parquet", "words", style="ic15")
    assert "missing-picture" in codes(error) and "images" in finding(error, "picture-folder").cause


@pytest.mark.parametrize("name", ["secret.txt", "secret.png", "../outside.png"])
def test_only_pictures_are_read_through_a_remembered_folder(name):
    one_picture_set("day", RED)
    files("day/images", {"secret.txt": "a password", "secret.png": "a password"})
    picture("day/outside.png")
    rrcdata.convert("day/gt", "out/a.parquet", images="day/images")
    table = pq.read_table("out/a.parquet")
    pq.write_table(table.set_column(1, "file_name", pa.array([name])), "out/b.parquet")
    error = refused(rrcdata.convert, "out/b.parquet", "c.parquet", to_format="parquet:pictures=embed")
    assert "missing-picture" in codes(error)


def test_pictures_can_be_embedded_or_left_unmentioned():
    one_picture_set("day", RED)
    rrcdata.convert("day/gt", "inside.parquet", to_format="parquet:pictures=embed", images="day/images")
    rrcdata.convert("day/gt", "bare.parquet", to_format="parquet:pictures=none", images="day/images")
    assert b"images" not in pq.read_schema("bare.parquet").metadata[b"rrcdata"]
    shutil.rmtree("day")
    assert colours(rrcdata.read("inside.parquet")) == colours(Dataset(pq.read_table("inside.parquet"))) == [RED]


def test_the_place_travels_with_the_row(monkeypatch):
    one_picture_set("day", RED)
    dataset = rrcdata.read("day")
    monkeypatch.chdir("day/gt")
    renamed = Dataset(replace(sample, id="other") for sample in dataset)
    copies = [
        renamed,
        rrcdata.filter(dataset).dataset,
        rrcdata.merge([dataset], prefix=["x"]).dataset,
        rrcdata.split(dataset, parts="all=1.0").datasets["all"],
        pickle.loads(pickle.dumps(dataset)),
        Dataset([pickle.loads(pickle.dumps(dataset[0]))]),
        dataset[:1],
    ]
    assert [colours(copy) for copy in copies] == [[RED]] * 7


def test_scanned_batches_have_their_pictures():
    one_picture_set("day", RED)
    one_picture_set("day", BLUE, "img_2")
    assert [colours(batch) for batch in rrcdata.scan("day", batch_size=1)] == [[RED], [BLUE]]


def test_images_may_be_repeated_and_the_folders_names_tell_namesakes_apart(cli):
    files(".", {"labels.txt": paddle_lines("day/1.png", "night/1.png", "2.png")})
    picture("pictures/day/1.png", colour=RED)
    picture("pictures/night/1.png", colour=BLUE)
    picture("pictures/night/2.png", colour=BLUE)
    cli("convert", "labels.txt", "a.parquet", "--images", "pictures/day", "--images", "pictures/night")
    assert colours(rrcdata.read("a.parquet")) == [RED, BLUE, BLUE]


@pytest.mark.parametrize(
    ("labelled", "present", "found"),
    [
        (["val/1.png"], ["1.png"], True),
        (["1.png"], ["val/1.png"], True),
        (["set/val/1.png"], ["val/1.png"], True),
        (["val/1.png"], ["set/val/images/1.png", "set/train/images/1.png"], True),
        (["val/1.png"], ["train/1.png"], False),
        (["val/1.png", "train/1.png"], ["1.png"], False),
        (["1.png"], ["val/1.png", "train/1.png"], False),
    ],
)
def test_a_base_name_counts_only_where_nothing_speaks_against_it(labelled, present, found):
    files(".", {"labels.txt": paddle_lines(*labelled)})
    for name in present:
        picture(Path("pictures", name))
    assert (rrcdata.read("labels.txt", images="pictures")[0].width is not None) == found


@pytest.mark.parametrize(("frame", "size"), [("stored", (200, 100)), ("view", (100, 200))])
def test_a_picture_is_turned_so_that_its_outlines_lie_on_it(frame, size):
    files("gt", {"gt_img_1.txt": f"{QUAD},a\n"})
    picture("gt/img_1.jpg", orientation=6)
    assert rrcdata.read("gt", format=f"ic15:frame={frame}").picture("img_1").size == size
    assert codes(refused(rrcdata.read("gt").picture, "img_1")) == {"exif-rotation": 1}


def test_threads_share_one_open_database(monkeypatch):
    database(20)
    datasets = [rrcdata.read("db") for _ in range(4)]
    opened = []
    real_open = lmdb.open
    monkeypatch.setattr(lmdb, "open", lambda *args, **options: opened.append(args) or real_open(*args, **options))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(colours, datasets)) == [[(number, 0, 0) for number in range(20)]] * 4
    assert len(opened) == 1


def test_reading_a_database_leaves_it_free_for_other_code():
    database()
    dataset = rrcdata.read("db")
    with lmdb.open("db", readonly=True, lock=False) as own, own.begin() as transaction:
        assert int(transaction.get(b"num-samples")) == len(dataset)


def test_a_database_that_was_replaced_gives_no_wrong_picture():
    database(3)
    dataset = rrcdata.read("db")
    database(40)
    assert "has changed" in str(refused(dataset.picture, 0))


@pytest.mark.parametrize(
    ("images", "changes", "remembers"),
    [
        ("day/images", {"file_name": "flipped_img_1.png"}, False),
        ("day/images", {"width": 50, "height": 25}, False),
        ("day/images", {"id": "other", "regions": [box(1, 1, 5, 5, "a")]}, True),
        (None, {"id": "flipped_img_1", "regions": [box(1, 1, 5, 5, "a")]}, False),
        (None, {"file_name": "flipped_img_1.png"}, False),
        (None, {"file_name": "flipped/img_1.png"}, False),
        (None, {"file_name": "img_1.png"}, True),
        (None, {"regions": [box(1, 1, 5, 5, "a")]}, True),
    ],
)
def test_a_copy_that_means_another_picture_forgets_the_old_one(images, changes, remembers):
    one_picture_set("day", RED)
    copy = Dataset(replace(sample, **changes) for sample in rrcdata.read("day", images=images))
    if remembers:
        assert colours(copy) == [RED]
    else:
        assert codes(refused(copy.picture, 0)) == {"missing-picture": 1}


def test_an_extra_named_rrcdata_is_the_users():
    dataset = Dataset([Sample("a", extra={"rrcdata": {"folder": 0}})])
    rrcdata.write(dataset, "a.parquet")
    assert rrcdata.read("a.parquet") == dataset


def test_labels_can_be_written_after_their_pictures_are_gone():
    one_picture_set("day", RED)
    dataset = rrcdata.read("day/gt", images="day/images")
    shutil.rmtree("day")
    assert codes(rrcdata.write(dataset, "a.json", format="coco")) == {"missing-picture": 1}
    assert rrcdata.read("a.json")[0].width == dataset[0].width
    refused(rrcdata.write, dataset, "export/", format="paddle")


def test_a_namesake_beside_the_file_does_not_stand_in_for_a_remembered_picture():
    one_picture_set("day", RED)
    one_picture_set("night", BLUE)
    rrcdata.convert("day/gt", "night/day.parquet", images="day/images")
    os.remove("day/images/img_1.png")
    assert "missing-picture" in codes(refused(rrcdata.crop, "night/day.parquet", "crops", style="upright"))
    assert codes(refused(next(rrcdata.scan("night/day.parquet")).picture, 0)) == {"missing-picture": 1}
    rrcdata.convert("night/day.parquet", "night/again.parquet")
    assert b"picture_folders" not in pq.read_schema("night/again.parquet").metadata[b"rrcdata"]
    assert colours(rrcdata.read("night/day.parquet", images="night/images")) == [BLUE]


def test_after_a_merge_no_picture_stands_in_for_another_sources_missing_one():
    one_picture_set(".", RED)
    one_picture_set("night", BLUE, "img_2")
    os.rename("night/images/img_2.png", "images/img_2.png")
    merged = rrcdata.merge(["gt", "night/gt"], "both.parquet", images=["images", "night/images"])
    assert codes(merged)["missing-picture"] == 1
    assert codes(refused(rrcdata.read("both.parquet").picture, "img_2")) == {"missing-picture": 1}


def test_a_picture_is_not_taken_from_another_of_the_named_folders():
    names = ["val/1.png", "val/2.png"]
    picture("train/1.png", colour=RED)
    picture("val/2.png", colour=BLUE)
    labels = Dataset(Sample(name.removesuffix(".png"), file_name=name) for name in names)
    dataset = rrcdata.read(labels, images=["train", "val"])
    assert colours(dataset[1:]) == [BLUE]
    assert codes(refused(dataset.picture, 0)) == {"missing-picture": 1}


def test_a_remembered_folder_that_is_gone_is_no_small_matter():
    one_picture_set("day", RED)
    rrcdata.convert("day/gt", "a.parquet", images="day/images")
    os.rename("day", "moved")
    assert "pictures=none" in str(refused(rrcdata.convert, "a.parquet", "export/", to_format="paddle"))
    assert "day" in str(refused(rrcdata.filter, "a.parquet", "b.parquet", strict=True))
    assert rrcdata.convert("a.parquet", "boxes", to_format="ic15", strict=True).ok


def test_a_remembered_folder_stays_among_many_rows_without_pictures():
    one_picture_set("day", RED)
    rrcdata.convert("day/gt", "a.parquet", images="day/images")
    rrcdata.merge(["a.parquet", Dataset(Sample(number) for number in range(50))], "both.parquet")
    assert colours(rrcdata.read("both.parquet")[:1]) == [RED]


def test_pictures_none_leaves_out_embedded_ones_too():
    one_picture_set("day", RED)
    rrcdata.convert("day", "a.parquet", to_format="parquet:pictures=embed")
    rrcdata.convert("a.parquet", "b.parquet", to_format="parquet:pictures=none")
    assert "image" not in pq.read_schema("b.parquet").names


@pytest.mark.parametrize("inside", [".", "day"])
def test_a_file_that_was_zipped_with_its_pictures_takes_those(inside):
    one_picture_set("set/day", RED)
    one_picture_set(".", BLUE)
    rrcdata.convert("set/day/gt", "set/day/labels.parquet", images="set/day/images")
    shutil.rmtree("set/day/gt")
    shutil.make_archive("packed", "zip", "set/day" if inside == "." else "set")
    shutil.rmtree("set")
    assert colours(rrcdata.read("packed.zip")) == [RED]
    rrcdata.convert("packed.zip", "again.parquet")
    assert colours(rrcdata.read("again.parquet")) == [RED]


@pytest.mark.parametrize("name", ["day/labels.parquet", "day/images/labels.parquet"])
def test_a_file_that_is_a_link_into_a_cache_finds_the_pictures_beside_the_link(name):
    one_picture_set("day", RED)
    rrcdata.convert("day/gt", name, images="day/images")
    os.mkdir("cache")
    os.rename(name, "cache/blob")
    os.symlink(os.path.abspath("cache/blob"), name)
    assert colours(rrcdata.read(name)) == [RED]


def test_a_folder_may_go_on_in_a_second_part():
    picture("train/1.png", colour=RED)
    picture("train_part2/2.png", colour=BLUE)
    labels = Dataset(Sample(f"train/{number}", file_name=f"train/{number}.png") for number in (1, 2))
    assert colours(rrcdata.read(labels, images=["train", "train_part2"])) == [RED, BLUE]
