"""`crop` never holds its source, and where batches end changes nothing."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import lmdb
import numpy as np
import pytest
from PIL import Image

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.core import limits
from rrcdata.files import source
from rrcdata.tools.crop import collecting
from tests.helpers import ARC, CORNERS, box, codes, files, finding, refused, texts, tree

pytestmark = pytest.mark.usefixtures("here")
NUMBERS = [10, 2, 11, 1, 7, 3, 12, 9, 4, 8, 6, 5]


def in_small_batches():
    """All but the first wait in a temporary file."""
    return mock.patch.multiple(limits, BATCH_PICTURES=2, BATCH_REGIONS=3, SPOOL_BYTES=0, JSON_PART_BYTES=30)


def photo(path, seed, size=(200, 100)):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 255, (*size[::-1], 3), np.uint8)).save(path)
    return Path(path)


def synthetic_scenes():
    """Out of order, with characters, faulty boxes, an empty and a missing picture, and 12 as a copy of 2."""
    samples = []
    for number in NUMBERS:
        photo(f"images/img_{number}.jpg", number % 10)
        held = [
            Region(CORNERS, f"w{number}", level="word"),
            box(10, 10, 20, 30, "w", level="char", parent=0),
            [box(300, 0, 400, 9, "far"), box(5, 5, 50, 5, "flat"), box(0, 0, 9, 9, ignore=True)][number % 3],
            Region(ARC, "é" * number),
        ]
        samples.append(Sample(f"img_{number}", held))
    photo("images/img_11.jpg", 11)
    Path("images/img_7.jpg").write_bytes(b"")
    Path("images/img_4.jpg").unlink()
    rrcdata.write(Dataset(samples), "gt.parquet")


def records(folder):
    with lmdb.open(folder, readonly=True, lock=False) as database, database.begin() as transaction:
        return dict(transaction.cursor())


@pytest.mark.parametrize(
    "options",
    [
        {"style": "upright", "to_format": "lmdb"},
        {"style": "ic15", "names": "source"},
        {"style": "ic13", "to_format": "hf", "parts": "train=0.5,val=0.5"},
        {"trainer": "parseq"},
        {"trainer": "paddleocr", "margin": 3},
    ],
)
def test_batches_change_neither_the_crops_nor_the_findings(options):
    synthetic_scenes()
    options = {"images": "images", "force": True, **options}
    refusal = refused(rrcdata.crop, "gt.parquet", "out", **options).findings
    result = rrcdata.crop("gt.parquet", "out", skip_invalid=True, **options)
    Path("out").rename("whole")
    with in_small_batches():
        assert refused(rrcdata.crop, "gt.parquet", "out", **options).findings == refusal
        assert rrcdata.crop("gt.parquet", "out", skip_invalid=True, **options) == result
    assert tree(Path("out")) == tree(Path("whole"))
    assert result.crops == 20


def test_numbers_and_relatives_reach_across_batches():
    synthetic_scenes()
    with in_small_batches():
        result = rrcdata.crop("gt.parquet", "out", images="images", style="upright", skip_invalid=True)
    assert result.skipped == {"dont_care": 4, "flat": 4, "outside": 4, "no_picture": 4}
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    assert manifest["word_3.png"] == {"image": "img_1", "region": 3}
    assert manifest["word_4.png"] == {"image": "img_2", "region": 0, "group": "img_12"}
    assert manifest["word_32.png"] == {"image": "img_12", "region": 3, "group": "img_12"}


@pytest.mark.parametrize("format", ["lmdb", "words", "sidecar"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_manifest_is_read_in_parts(format, indent):
    names = ['a}, "b', "c},", *"defgh"]
    for number in range(len(names)):
        photo(f"images/{number}.png", number)
    scenes = Dataset(Sample(name, [Region(CORNERS, f"w{i}")], file_name=f"{i}.png") for i, name in enumerate(names))
    rrcdata.crop(scenes, "out", images="images", style="ic13", to_format=format)
    manifest = Path("out/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")), indent=indent), "utf-8")
    with in_small_batches(), mock.patch.object(source, "BLOCK_BYTES", 7):
        assert [sample.extra["crop"]["image"] for sample in rrcdata.read("out")] == names


def one_crop_of(scene):
    photo("images/1.png", 1)
    scenes = Dataset([Sample(scene, [Region(CORNERS, "word")], file_name="1.png")])
    rrcdata.crop(scenes, "out", images="images", style="ic13", to_format="words")
    return Path("out/manifest.json")


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("place", ["out", "out.zip"])
def test_a_manifest_is_utf8_whatever_the_labels_are(place, mark):
    manifest = one_crop_of("caf\u00e9")
    manifest.write_bytes(mark + manifest.read_bytes())
    shutil.make_archive("out", "zip", "out")
    assert [sample.extra["crop"]["image"] for sample in rrcdata.read(place, encoding="cp1252")] == ["caf\u00e9"]


@pytest.mark.parametrize("rest", [b'"app": {"name": "x"}}', b'"version": 2}', b'"a": {"image": "\xff"}}', b'"a": {'])
def test_a_manifest_that_is_not_all_of_crops_is_passed_over(rest):
    manifest = one_crop_of("scene")
    others = b"".join(b', "%d.png": {"image": "scene"}' % number for number in range(9))
    manifest.write_bytes(manifest.read_bytes().removesuffix(b"}\n") + others + b", " + rest)
    with in_small_batches(), mock.patch.object(source, "BLOCK_BYTES", 7):
        (sample,) = rrcdata.read("out")
    assert "crop" not in (sample.extra or {})


@pytest.mark.parametrize("margin", [0, 5])
def test_quadrilaterals_that_are_worked_out_together_have_the_same_pixels(margin):
    photo("images/img_1.png", 0)
    draw = np.random.default_rng(0)
    rings = [np.array(CORNERS) + draw.uniform(-9, 9, (4, 2)) + draw.uniform(-10, 80, 2) for _ in range(30)]
    scenes = Dataset([Sample("img_1", [*(Region(ring.tolist(), "word") for ring in rings), box(50, 9, 70, 80, "up")])])
    rrcdata.crop(scenes, "together", images="images", style="upright", margin=margin)
    with mock.patch.object(collecting, "plain_warps", return_value={}):
        rrcdata.crop(scenes, "singly", images="images", style="upright", margin=margin)
    assert tree(Path("together")) == tree(Path("singly"))


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "a stopped download": lambda data: data[: len(data) // 2].ljust(2 * len(data), b"\0"),
    "a wrong table": lambda data: data.replace(b"\xff\xc4\x00\x1f\x00\x00", b"\xff\xc4\x00\x1f\x00\xff"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_long_job_refuses_a_damaged_picture_before_it_cuts_any(monkeypatch, damage):
    last = [photo(f"images/img_{number}.jpg", number) for number in range(3)][-1]
    last.write_bytes(DAMAGE[damage](last.read_bytes()))
    scenes = Dataset(Sample(f"img_{number}", [Region(CORNERS, "word")]) for number in range(3))
    options = {"images": "images", "style": "upright", "to_format": "lmdb"}
    late = refused(rrcdata.crop, scenes, "out", **options)
    monkeypatch.setattr(collecting, "LONG_JOB_PIXELS", 1)
    with ThreadPoolExecutor(1) as executor, mock.patch.object(collecting, "cut_picture") as cut:
        early = refused(rrcdata.crop, scenes, "out", executor=executor, **options)
    cut.assert_not_called()
    assert codes(early) == codes(late) == {"corrupt-picture": 1}
    assert "img_2.jpg" in str(early) and "--skip-invalid" in str(early)
    assert rrcdata.crop(scenes, "out", skip_invalid=True, **options).crops == 2


@pytest.mark.parametrize(("format", "code"), [("lmdb", "missing-extra"), ("ic15", "wrong-kind")])
def test_a_format_that_cannot_be_written_is_refused_before_any_word_is_cut(monkeypatch, format, code):
    photo("images/img_1.jpg", 0)
    monkeypatch.setitem(sys.modules, "lmdb", None)
    scenes = Dataset([Sample("img_1", [Region(CORNERS, "word")])])
    with mock.patch.object(collecting, "cut_picture") as cut:
        error = refused(rrcdata.crop, scenes, "out", images="images", style="ic13", to_format=format)
    cut.assert_not_called()
    assert codes(error) == {code: 1}


def test_words_that_are_cut_out_keep_their_bytes(cli):
    contents = [photo(f"words/{number}.jpg", number, (40, 12)).read_bytes() for number in NUMBERS]
    lines = [f"{number}.jpg\tword{number}\n" for number in [*NUMBERS, 13]]
    files(Path("words"), {"13.jpg": b"", "gt.txt": "".join(lines)})
    error = refused(rrcdata.crop, "words", "cropped", to_format="lmdb")
    assert finding(error, "corrupt-picture").cure.endswith("--skip-invalid goes on without it.")
    assert "--margin" in str(refused(rrcdata.crop, "words", "cropped", to_format="lmdb", margin=2))
    with in_small_batches():
        assert cli("crop", "words", "cropped", "--to", "lmdb", "--skip-invalid").status == 0
    assert cli("convert", "words", "converted", "--to", "lmdb", "--skip-invalid").status == 0
    assert tree(Path("cropped")) == tree(Path("converted"))
    assert [value for key, value in records("cropped").items() if key.startswith(b"image")] == contents
    assert texts(rrcdata.read("cropped")) == [f"word{number}" for number in NUMBERS]


def test_an_lmdb_grows_for_values_of_any_length():
    """Those just past a page's half, or past its end, take the most room."""
    small = photo("small.png", 0, (4, 4)).read_bytes()
    contents = [small + bytes(length) for length in [1300, 2100, 4100, 8200] * 150 + [9_000_000, 0]]
    with lmdb.open("old", map_size=1 << 26, lock=False) as database, database.begin(write=True) as change:
        change.put(b"num-samples", b"%d" % len(contents))
        for number, content in enumerate(contents, 1):
            change.put(b"image-%09d" % number, content)
            change.put(b"label-%09d" % number, b"w" * 7 * number)
    rrcdata.filter("old", "new", min_length=3)
    assert records("new") == records("old")
