"""Every kind of input that rrcdata parses, each with sound files to start from."""

import gzip
import io
import json
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.formats.registry import BUILT_IN
from rrcdata.submissions.registry import TASKS

from . import uses
from .label_files import label_files

# A box with its confidence, and one with key points.
YOLO_LINES = [b"0 0.5 0.5 0.5 0.25 0.9\n", b"0 0.5 0.5 0.5 0.5 0.25 0.25 2 0.75 0.25 2 0.75 0.75 2 0.25 0.75 1\n"]
LISTS = {
    "lexicon": [
        {"a.txt": "# a comment\nOPEN\nJOE\nSIGN-UP\n"},
        {"a.txt": "1. open 1,200\n2. joe 30\n3. exit 4\n"},
        {"a.csv": 'rank;word;count\n1;open;12\n2;"a;b";3\n3;joe;1\n;Total;16\n'},
        {"a.json": ["OPEN", "JOE"]},
        {"a.json": {"open": 12, "joe": 3}},
        {"a.dic": "2\nopen/SM\njoe\n"},
        {"a_new.txt": "OPEN\nSIGNUP\n", "a_pair_list.txt": "OPEN OPEN\nSIGNUP SIGN-UP\n"},
        {"strong/voc_img_1.txt": "OPEN\nLATE\n", "strong/voc_img_2.txt": "JOE\n"},
    ],
    "charset": [
        {"a.txt": "O\nP\nE\nN\n \n"},
        {"a.txt": "OPENJoe's\n"},
        {"a.csv": 'index,char,count\n0,O,12\n1,",",3\n2,"""",1\n'},
    ],
    "ids": [
        {"a.txt": "# a comment\nimg_1\nimages/img_2.jpg 1\n"},
        {"a.csv": 'sep=;\nid;image;label\n1;"img_1.png";a\n2;img_2;b\n'},
    ],
}
OPTIONS = {
    "iou:iou_threshold=0.5": lambda typed: rrcdata.evaluate(uses.WORDS, uses.WORDS, protocol=typed),
    "hmean>=0.8": lambda typed: rrcdata.evaluate(uses.WORDS, uses.WORDS, protocol="iou", require=typed),
    "train=0.5,val=rest": lambda typed: rrcdata.split(uses.WORDS, parts=typed),
    "20x20": lambda typed: rrcdata.info(uses.WORDS, image_size=typed),
}


class Target(NamedTuple):
    name: str  # of a format, a task, or another kind of input
    files: dict[str, bytes]
    use: Callable[[Path, Path], object]


def targets(folder):
    """`folder` is for the files that the writers make."""
    picture = {"img_1.png": picture_file("PNG")}
    (folder / "img_1.png").write_bytes(picture["img_1.png"])
    for name, file, content in label_files():
        yield labels(name, encoded({file: content}) | picture)
    for line in YOLO_LINES:
        yield labels("yolo", {"labels/img_1.txt": line, "images/img_1.png": picture["img_1.png"]})
    datasets = examples()
    for name, dataset in datasets.items():
        yield from written(dataset, folder / name, folder / "img_1.png")
    for name in ("results", "crop"):
        yield from packed(datasets[name], folder / f"packed_{name}")
    yield from videos_and_masks(picture["img_1.png"])
    yield from containers(folder)
    yield from other_inputs(folder)


def labels(format, files):
    return Target(format.partition(":")[0], files, partial(uses.use_labels, format))


def encoded(contents):
    """Files that are given as bytes, texts or JSON values."""
    return {name: as_bytes(content) for name, content in contents.items()}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    text = content if isinstance(content, str) else json.dumps(content)
    return text.encode()


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def picture_file(format, mode="RGB", **options):
    saved = io.BytesIO()
    Image.linear_gradient("L").resize((20, 20)).convert(mode).save(saved, format, **options)
    return saved.getvalue()


def examples():
    """The truth of a scene, results for it, and a crop."""
    quad = [(1, 1), (9, 1), (9, 5), (1, 5)]
    arc = [(1, 9), (5, 7), (9, 9), (9, 12), (5, 10), (1, 12)]
    regions = [
        Region(quad, "a,b", script="Latin", level="word"),
        Region(quad, "a", level="char", parent=0),
        Region(arc, "出"),
        Region(arc, ignore=True),
    ]
    results = [Region(region.points, region.text or "x", confidence=0.5, script="Latin") for region in regions]
    return {
        "truth": Dataset([Sample("img_1", regions, kind="scene")]),
        "results": Dataset([Sample("img_1", results, kind="scene")]),
        "crop": Dataset([Sample("img_1", regions[:1], kind="word")]),
    }


def written(dataset, folder, picture):
    """The dataset in each format that holds its kind."""
    for name in BUILT_IN:
        with suppress(rrcdata.RrcdataError):
            rrcdata.convert(dataset, f"{folder}/{name}/", to_format=name, images=picture)
            yield labels(name, files_in(folder / name))


def packed(dataset, folder):
    """The dataset as a submission to each task that takes its kind."""
    for name, task in TASKS.items():
        with suppress(rrcdata.RrcdataError):
            path = folder / name / f"submit{task.suffix}"
            rrcdata.submission.pack(dataset, path, task=name)
            if task.suffix == ".zip":
                shutil.unpack_archive(path, path.parent)
                path.unlink()
            yield Target(name, files_in(path.parent), partial(uses.use_submission, name))


def videos_and_masks(picture):
    """Targets that cannot be made of outlines on still pictures."""
    points = "".join(f'<Point x="{x}" y="{y}"/>' for x, y in [(1, 1), (1, 5), (9, 1), (9, 5)])
    document = f'<Frames><frame ID="1"><object ID="7" Transcription="a">{points}</object></frame></Frames>'
    tracking = {"res_Video_1_2_3.xml": document.encode()}
    with_texts = tracking | {"res_Video_1_2_3.txt": b'"7","EXIT"\n'}
    yield labels("icdar-video", with_texts)
    for task, files in [("video-tracking", tracking), ("video-e2e", with_texts)]:
        yield Target(task, files, partial(uses.use_submission, task, picture="Video_1_2_3/1"))
    yield Target("ic13-segmentation", {"res_img_1.png": picture}, partial(uses.use_submission, "ic13-segmentation"))


def containers(folder):
    """Zips, gzip, and Parquet with pictures inside."""
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w") as archive:
            for name in ("res_img_1.txt", "res_é.txt"):
                archive.writestr(zipfile.ZipInfo(name), "1,1,9,1,9,5,1,5,a\n" * 3, method)
        yield Target("zip", {"gt.zip": saved.getvalue()}, uses.use_archive)
    lines = (folder / "truth/hiertext/labels.jsonl").read_bytes()  # which `written` has made
    yield labels("hiertext", {"train.jsonl.gz": gzip.compress(lines, mtime=0)})
    for name, spec in [("parquet", "parquet:pictures=embed"), ("hf", "hf")]:
        path = folder / f"{name}.parquet"
        rrcdata.convert(examples()["truth"], path, to_format=spec, images=folder / "img_1.png")
        yield labels(name, {path.name: path.read_bytes()})


def other_inputs(folder):
    """What users give beside their labels."""
    for name, use in [("lexicon", uses.use_lexicon), ("charset", uses.use_charset), ("ids", uses.use_ids)]:
        yield from (Target(name, encoded(files), use) for files in LISTS[name])
    for typed, call in OPTIONS.items():
        yield Target("option", {"typed.txt": typed.encode()}, partial(uses.use_option, call))

    rrcdata.split(uses.WORDS, folder / "parts", parts="train=0.5,test=0.5", stable=True)
    yield Target("manifest", {"manifest.json": (folder / "parts/manifest.json").read_bytes()}, uses.use_manifest)
    manifest = {"format": "ic15:fields=text", "checksums": {"gt_img_1.txt": 7}}
    yield labels("ic15", encoded({"gt_img_1.txt": "1,1,9,1,9,5,1,5,0.5\n", "lines.manifest.json": manifest}))
    results = b"test_ReCTS_task3_and_task_4_000001.jpg\n1,1,9,1,9,5,1,5,a,0.5\n1,7,9,7,9,9,1,9,b,0.25\n"
    yield Target("rects-e2e", {"results.txt": results}, partial(uses.use_submission, "rects-e2e"))

    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    for name, data in {
        "img_1.jpg": picture_file("JPEG", exif=turned),
        "img_1.png": picture_file("PNG", "P", exif=turned),
        "img_1.tif": picture_file("TIFF", "F"),
        "img_1.bmp": picture_file("BMP"),
        "img_1.gif": picture_file("GIF"),
        "img_1.webp": picture_file("WEBP"),
    }.items():
        yield Target("picture", {name: data}, uses.use_picture)
