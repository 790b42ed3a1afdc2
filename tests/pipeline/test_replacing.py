"""--force replaces one result, wholly, and harms nothing else."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rrcdata
from tests.helpers import QUAD, archive, codes, files, ids, noise, paddle_lines, refused, street, texts, tree

pytestmark = pytest.mark.usefixtures("here")
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes and signals")
MINE = {"notes.md": b"Mine.", "notes.txt": b"Made in May.", "logo.png": b"mine"}


@pytest.mark.parametrize(
    "format", ["ic15", "polygons", "paddle", "labelme", "yolo", "doctr", "hf", "cvat", "parquet:shard_size=1"]
)
def test_nothing_of_an_excluded_picture_stays(format):
    street(3)
    rrcdata.filter("gt", "out/", to_format=format, images="images")
    files("out", MINE)
    for destination in ("out/", "fresh/"):
        rrcdata.filter("gt", destination, to_format=format, images="images", exclude_ids=["img_3"], force=True)
    assert tree("out") == tree("fresh") | MINE


@pytest.mark.parametrize(("destination", "format"), [("{}", "words"), ("{}", "doctr"), ("{}/a.txt", "word-list")])
def test_fewer_crops_leave_none_of_the_old(destination, format):
    street(3)
    options = {"images": "images", "style": "upright", "to_format": format, "force": True}
    rrcdata.crop("gt", destination.format("out"), **options | {"style": "ic15"})
    for folder in ("out", "fresh"):
        rrcdata.crop("gt/gt_img_2.txt", destination.format(folder), **options)
    assert tree("out") == tree("fresh")


@pytest.mark.parametrize(
    ("before", "after"), [("ic15", "ic15"), ("paddle", "paddle"), ("parquet", "lsvt"), ("yolo", "yolo")]
)
def test_a_new_split_leaves_nothing_of_the_old(before, after):
    street(9)
    rrcdata.split("gt", "out", parts="train=3,val=3,test=3", to_format=before, images="images")
    for destination in ("out", "fresh"):
        rrcdata.split("gt", destination, parts="train=5,val=4", seed=1, to_format=after, images="images", force=True)
    assert tree("out") == tree("fresh")


@pytest.mark.parametrize("name", ["gt_other.txt", "night/gt_img_2.txt"])
def test_labels_that_the_source_cannot_give_back_are_not_removed(name):
    street(2)
    before = tree(files("out", {name: f"{QUAD},theirs"}))
    assert name in str(refused(rrcdata.filter, "gt", "out", ids=["img_1"], force=True))
    assert tree("out") == before


def test_results_do_not_clear_away_the_truth():
    street(2)
    before = tree("gt")
    refused(
        rrcdata.convert,
        files("pred", {"res_img_1.txt": QUAD, "res_img_2.txt": QUAD}),
        "gt",
        to_format="ic15",
        force=True,
    )
    assert tree("gt") == before


def test_pictures_with_labels_written_beside_them_stay():
    street(2)
    pictures = tree("images")
    for excluded in ([], ["img_2"]):
        rrcdata.filter("gt", "images", to_format="paddle", images="images", exclude_ids=excluded, force=True)
    assert tree("images").items() > pictures.items() and ids(rrcdata.read("images")) == ["img_1"]


@pytest.mark.parametrize("force", [False, True])
def test_two_lists_of_crops_share_a_folder(force):
    street(2)
    for number, name in [(1, "train"), (2, "val")]:
        options = {"images": "images", "style": "upright", "to_format": "word-list"}
        rrcdata.crop(f"gt/gt_img_{number}.txt", f"rec/{name}.txt", **options, force=force)
        rrcdata.crop(f"gt/gt_img_{number}.txt", f"alone/{name}", **options)
    assert tree("rec")["word_1.png"] == tree("alone")["train/word_1.png"]
    assert tree("rec")["val/word_1.png"] == tree("alone")["val/word_1.png"]
    assert ids(rrcdata.read("rec/val.txt"))[0] == "val/word_1"
    before = tree("rec")
    refused(rrcdata.crop, "gt/gt_img_2.txt", "rec", images="images", style="upright", force=True)
    assert tree("rec") == before


def test_no_file_that_was_read_is_replaced():
    street(1)
    archive("photos.zip", tree("images"))
    rrcdata.convert("gt", "test.json", to_format="coco", images="images")
    files(".", {"res_img_1.txt": f"{QUAD},0.5"})
    before = tree(".")
    for error in [
        refused(rrcdata.crop, "gt", "photos.zip", images="photos.zip", style="ic15", force=True),
        refused(rrcdata.write, rrcdata.read("gt", images="photos.zip"), "photos.zip", format="paddle", force=True),
        refused(rrcdata.merge, ["gt"], "photos.zip", images="photos.zip", force=True),
        refused(rrcdata.convert, "res_img_1.txt", "test.json", to_format="coco:images=test.json", force=True),
    ]:
        assert "destination-is-source" in codes(error)
    assert tree(".") == before


@pytest.mark.parametrize(
    ("name", "format"), [("copy", "ic15"), ("copy", "ic13"), ("Label.txt", "paddle"), ("hub", "hf")]
)
def test_output_that_would_become_part_of_its_source_is_refused(name, format):
    street(2)
    assert "destination-is-source" in codes(refused(rrcdata.convert, "gt", f"gt/{name}", to_format=format))
    rrcdata.convert("gt", "gt/copy.zip", to_format=format)
    assert ids(rrcdata.read("gt")) == ["img_1", "img_2"]


def test_what_another_run_wrote_meanwhile_stays():
    class Rival(ThreadPoolExecutor):
        def submit(self, *job):
            archive("out.zip", {"theirs.txt": ""})
            return super().submit(*job)

    street(1)
    with Rival() as executor:
        error = refused(rrcdata.crop, "gt", "out.zip", images="images", style="ic15", executor=executor)
    assert "destination-exists" in codes(error) and b"theirs.txt" in Path("out.zip").read_bytes()


@pytest.mark.parametrize("missing", [{}, {"images": "data"}])
def test_an_export_has_every_picture_that_it_lists(missing):
    files("data", {"Label.txt": paddle_lines("a.png", "b.png")})
    noise("data/a.png")
    assert "picture b" in str(refused(rrcdata.convert, "data", "out", to_format="doctr", **missing))
    rrcdata.convert("data", "some", to_format="paddle", skip_invalid=True, **missing)
    rrcdata.convert("data", "labels", to_format="paddle:pictures=none", **missing)
    assert (texts(rrcdata.read("some")), list(tree("labels"))) == (["a.png"], ["Label.txt"])


@pytest.mark.parametrize("stated", ["/home/ann/job/a.png", "C:\\Users\\ann\\a.png", "../../ann/a.png"])
@pytest.mark.parametrize("format", ["coco", "mmocr"])
def test_an_export_names_pictures_as_they_lie_in_the_folder_given(stated, format):
    files(".", {"Label.txt": f'{stated}\t[{{"transcription": "x", "points": [[1, 1], [9, 1], [9, 9]]}}]'})
    noise("photos/day/a.png")
    rrcdata.convert("Label.txt", "out.json", to_format=format, images="photos")
    assert rrcdata.read("out.json")[0].file_name == "day/a.png"
    rrcdata.convert("Label.txt", "bare.json", to_format=format, image_size="20x20")
    assert rrcdata.read("bare.json")[0].file_name == (stated if stated[0] == "." else "a.png")


@posix
def test_a_link_to_a_pipe_stays():
    street(1)
    os.mkfifo("pipe")
    Path("out.json").symlink_to("pipe")
    assert "pipe" in str(refused(rrcdata.convert, "gt", "out.json", to_format="lsvt", force=True))
    assert Path("out.json").is_fifo()


@posix
@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_job_needs_no_terminal(descriptor):
    street(1)
    command = [sys.executable, "-m", "rrcdata", "convert", "gt", "out.parquet"]
    assert subprocess.call(command, preexec_fn=lambda: os.close(descriptor)) == 0
    assert len(rrcdata.read("out.parquet")) == 1


@posix
def test_a_hang_up_clears_the_staged_output_away():
    street(1)
    script = """
import sys, time, rrcdata.tools.crop.exporting
from rrcdata.cli.main import main
# In short steps, since a signal that another thread takes ends no sleep.
rrcdata.tools.crop.exporting.write_parts = lambda *_: (print(flush=True), [time.sleep(0.1) for _ in range(600)])
main()
"""
    command = [sys.executable, "-c", script, "crop", "gt", "out", "--images", "images", "--style", "ic15"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    ) as job:
        job.stdout.readline()
        assert len(os.listdir()) == 3
        job.send_signal(signal.SIGHUP)
    assert (job.returncode, sorted(os.listdir())) == (130, ["gt", "images"])


@pytest.mark.parametrize(
    ("format", "name", "content"),
    [
        ("ic15", "gt_img_1.txt", f"{QUAD},MINE\n"),
        ("yolo", "labels/test/img_1.txt", "0 0.6 0.1 0.9 0.1 0.9 0.3 0.6 0.3\n"),
        ("paddle", "test/Label.txt", paddle_lines("img_1.png")),
    ],
)
def test_other_labels_with_the_same_names_are_never_removed(format, name, content):
    street(4)
    options = {"images": "images", "to_format": format, "force": True}
    rrcdata.split("gt", "out", parts="train=2,val=1,test=1", **options)
    files("out", {name: content})
    assert name in str(refused(rrcdata.split, "gt", "out", parts="train=2,val=2", **options))


def test_an_original_is_not_left_in_the_training_folder():
    street(4)
    shutil.copytree("images", "data/images/train")
    options = {"images": "data/images/train", "to_format": "yolo", "force": True}
    assert codes(refused(rrcdata.split, "gt", "data", parts="train=2,val=2", **options))["stale-files"] == 2
    assert rrcdata.convert("gt", "data", **options).written_images == 4


def test_an_excluded_picture_does_not_stay_in_another_format():
    street(3)
    rrcdata.convert("gt", "out", to_format="labelme", images="images")
    assert "img_3.json" in str(refused(rrcdata.filter, "gt", "out", exclude_ids=["img_3"], force=True))
