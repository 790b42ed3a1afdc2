"""Masks as people save them, under `pixels` and `atoms`."""

import csv
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import rrcdata
from tests.helpers import archive, box, codes, files, finding, ids, refused, scene, tree
from tests.viewer.summaries import data_in, words_in

BOTH = ["atoms", "pixels"]
ROWS = '200 0 0 0 0 8 8 15 39 "i"\n0 0 200 0 0 32 8 47 39 "l"\n\n#0 200 0 0 0 56 8 71 39 " "\n'


def letters():
    """1 for an i with its dot, 2 for an l, and 3 for a do-not-care region that does not fill its box."""
    numbers = np.zeros((48, 80), np.uint8)
    numbers[8:16, 8:16] = numbers[24:40, 8:16] = 1
    numbers[8:40, 32:48] = 2
    numbers[8:16, 56:72] = 3
    return numbers


def painted(*colours):
    return Image.fromarray(np.array(colours, np.uint8)[letters()])


def palette(*colours, **info):
    image = Image.fromarray(letters())
    image.putpalette([value for colour in colours for value in colour])
    image.info.update(info)
    return image


def save(image, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture(autouse=True)
def sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files("gt", {"7_GT.txt": ROWS})
    save(painted((255, 255, 255), (200, 0, 0), (0, 0, 200), (0, 200, 0)), "gt/7_GT.bmp")
    save(painted(0, 255, 255, 255), "masks/res_7.png")


def hmeans(truth="gt", masks="masks", **options):
    return [score.metrics["hmean"] for score in rrcdata.evaluate(truth, masks, protocol=BOTH, **options).results]


SAVED = {
    "one bit.png": Image.fromarray(letters() > 0),
    "black on white.png": painted(255, 0, 0, 0),
    "numbered.png": Image.fromarray(letters()),
    "16 bits.png": Image.fromarray((letters() > 0).astype(np.uint16) * 65535),
    "16 bits on white.png": Image.fromarray((letters() == 0).astype(np.uint16) * 65535),
    "12 bits on white.png": Image.fromarray((letters() == 0).astype(np.uint16) * 4095),
    "numbered past 255.png": Image.fromarray(letters().astype(np.uint16) * 300),
    "floats.tif": Image.fromarray((letters() > 0).astype(np.float32)),
    "palette.png": palette((255, 255, 255), (9, 0, 0), (0, 9, 0), (0, 0, 9)),
    "white on transparent black.png": painted((0, 0), *[(255, 255)] * 3),
    "transparent text.png": painted((0, 0, 0, 0), (9, 0, 0, 0), (0, 9, 0, 255), (0, 0, 9, 255)),
    "alpha is dropped.png": painted((255, 255, 255, 255), (9, 0, 0, 0), (0, 9, 0, 99), (0, 0, 9, 255)),
    "alpha left at zero.png": painted((0, 0, 0, 0), *[(255, 255, 255, 0)] * 3),
    "zeros and ones.png": painted(0, 1, 1, 1),
    "zeros and ones in colour.png": painted((0, 0, 0), *[(1, 1, 1)] * 3),
    "lossy.jpg": painted(3, 250, 250, 250),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_perfect_mask_scores_one_however_it_is_saved(name):
    save(SAVED[name], f"saved/res_7{Path(name).suffix}")
    result = rrcdata.evaluate("gt", "saved", protocol=BOTH, strict=True)
    assert [score.metrics["hmean"] for score in result.results] == [1, 1]


@pytest.mark.parametrize("name", ["res_7.png", "res_img_7.png", "7.png", "7_GT.PNG", "run/masks/res_7.png"])
def test_a_mask_pairs_with_its_picture(name):
    assert hmeans(masks=archive("run.zip", {name: tree("masks")["res_7.png"]}), pred_format="masks") == [1, 1]


@pytest.mark.parametrize(("width", "reach"), [(3, 2), (5, 4), (7, 7), (9, 11), (21, 32)])
def test_the_reach_grows_with_the_stroke(width, reach):
    bitmap = np.full((400, 70), 255, np.uint8)
    bitmap[:, :width] = 0  # at the picture's edge, which counts as background
    for spill in (reach, reach + 1):
        mask = bitmap.copy()
        mask[200, : width + spill] = 0
        files("bars", {f"{spill}_GT.txt": f'0 0 0 0 0 0 0 {width - 1} 399 "l"\n'})
        save(Image.fromarray(bitmap), f"bars/{spill}_GT.bmp")
        save(Image.fromarray(mask), f"spilled/{spill}.png")
    rows = rrcdata.evaluate("bars", "spilled", protocol="atoms:background=white").results[0].per_image()
    assert {int(row["id"]): row["well_segmented"] for row in rows} == {reach: 1, reach + 1: 0}


def test_pixels_of_one_colour_are_connected_at_their_corners():
    mask = np.zeros((48, 80), np.uint8)
    mask[42:45, 2:6] = [[5, 6, 0, 5], [6, 5, 5, 0], [0, 0, 6, 0]]  # one part of 5, and two of 6
    save(Image.fromarray(mask), "masks/res_7.png")
    metrics = rrcdata.evaluate("gt", "masks", protocol="atoms").metrics
    assert (metrics["det_care"], metrics["false_positives"]) == (2, 3)


def test_one_colour_for_all_text_is_one_atom_and_is_warned_of():
    save(painted((0, 0, 0), *[(128, 0, 0)] * 3), "masks/res_7.png")
    result = rrcdata.evaluate("gt", "masks", protocol="atoms")
    assert (result.metrics["det_care"], codes(result)) == (1, {"assumed-reading": 1})
    assert rrcdata.evaluate("gt", "masks", protocol="atoms:coding=binary", strict=True).metrics["hmean"] == 1


def photograph():
    return Image.fromarray(np.random.default_rng(0).integers(1, 255, (48, 80, 3), np.uint8))


@pytest.mark.parametrize(
    ("name", "mask", "found", "words"),
    [
        ("res_7.png", painted(1, 1, 1, 1), 48 * 80 - 128, "pure white or black"),
        ("res_7.png", photograph(), 48 * 80 - 128, "photograph"),
        ("res_7.jpg", painted(100, 150, 150, 150), 704, "photograph"),
    ],
)
def test_a_mask_without_a_background_is_scored_only_if_one_is_named(name, mask, found, words):
    save(mask, f"doubtful/{name}")
    assert "no background of pure white" in str(refused(rrcdata.evaluate, "gt", "doubtful", protocol="pixels"))
    result = rrcdata.evaluate("gt", "doubtful", protocol=["pixels:background=black", "atoms:background=black"])
    assert (result.metrics["det_pixels"], codes(result)) == (found, {"assumed-reading": 1})
    assert words in finding(result, "assumed-reading").message


def test_a_mask_full_of_text_is_scored_if_its_border_shows_the_background():
    image = Image.new("RGB", (80, 48), "white")
    image.paste("red", (1, 1, 79, 47))
    save(image, "masks/res_7.png")
    assert rrcdata.evaluate("gt", "masks", protocol="pixels").metrics["det_pixels"] == 78 * 46 - 128


@pytest.mark.parametrize("second", [(0, 0, 0, 255), (255, 0, 0, 255)])
def test_text_that_is_only_in_the_transparency_is_refused(second):
    save(painted((0, 0, 0, 0), (0, 0, 0, 255), second, second), "masks/res_7.png")
    assert "opaque background" in str(refused(rrcdata.evaluate, "gt", "masks", protocol="pixels"))


def test_masks_may_lie_beside_the_photographs_and_the_truth():
    save(photograph(), "masks/7.jpg")
    files("masks", tree("gt"))
    assert hmeans("masks", "masks", strict=True) == [1, 1]


def test_pictures_that_are_only_named_like_masks_are_pictures():
    framed = Image.new("RGB", (300, 200), "white")
    framed.paste(photograph(), (20, 20))
    screenshot = Image.new("L", (300, 60), "white")
    ImageDraw.Draw(screenshot).text((10, 10), "Smooth letters", font_size=30)
    for i, image in enumerate([photograph(), framed, screenshot, painted(9, 9, 9, 9), painted(255, 255, 255, 255)]):
        save(image, f"plain{i}/res_1.png")
        assert rrcdata.read(f"plain{i}").format == "pictures"
    save(painted(0, 0, 0, 0), "masks/res_1.png")
    assert rrcdata.read("masks").format == "masks"


def test_the_atoms_of_a_picture_without_a_mask_are_lost():
    files("gt", {name.replace("7", "8"): content for name, content in tree("gt").items()})
    result = rrcdata.evaluate("gt", "masks", protocol="atoms")
    assert [result.metrics[name] for name in ("lost", "recall", "precision")] == [2, 1 / 2, 1]
    assert codes(result) == {"no-predictions": 1}


def test_a_character_without_pixels_is_lost_and_named():
    files("gt", {"7_GT.txt": ROWS + '\n9 9 9 0 0 0 0 3 3 "x"\n'})
    result = rrcdata.evaluate("gt", "masks", protocol="atoms")
    assert (result.metrics["lost"], finding(result, "cannot-score").places[0].line) == (1, 6)


@pytest.mark.parametrize("protocol", BOTH)
@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("res_7.png", "size-mismatch", "the mask is 40x24 and the bitmap 80x48"),
        ("res_9.png", "unknown-picture", "res_9.png"),
        ("7.png", "repeated-id", "7.png"),
        ("res_img_7.png", "repeated-id", "res_7.png"),
    ],
)
def test_a_mask_that_does_not_fit_is_named(protocol, name, code, words):
    save(Image.new("L", (40, 24)), f"masks/{name}")
    message = finding(refused(rrcdata.evaluate, "gt", "masks", protocol=protocol), code).message
    assert name in message and words in message


def test_a_damaged_mask_is_named_or_skipped():
    files("masks", {"res_8.png": tree("masks")["res_7.png"][:60]})
    assert "res_8.png" in finding(refused(hmeans), "corrupt-picture").message
    assert hmeans(skip_invalid=True) == [1, 1]


def test_parquet_keeps_the_colours():
    rrcdata.convert("gt", "copy/gt.parquet")
    assert hmeans("copy/gt.parquet", images="gt") == [1, 1]


def test_a_truth_that_lost_its_colours_is_refused():
    regions = [rrcdata.Region(each.points, each.text, ignore=each.ignore, level="char") for each in characters()]
    colourless = rrcdata.Dataset([rrcdata.Sample("7", regions)])
    rrcdata.write(colourless, "black", format="ic13-chars")
    rrcdata.convert("gt", "words", to_format="ic13")
    for truth in (colourless, "black", "words"):
        for protocol in BOTH:
            assert "cannot-score" in codes(refused(rrcdata.evaluate, truth, "masks", protocol=protocol, images="gt"))


def test_pixels_need_no_colours_where_the_boxes_hold_all_that_is_painted():
    truth = rrcdata.Dataset([rrcdata.Sample("7", [box(8, 8, 71, 39, "il-")])])
    result = rrcdata.evaluate(truth, "masks", protocol="pixels", images="gt", strict=True)
    assert (result.metrics["gt_pixels"], result.metrics["hmean"]) == (832, 1)


def test_a_picture_with_only_an_unpainted_dont_care_row_adds_zero():
    files("gt", {"8_GT.txt": '#9 9 9 0 0 0 0 3 3 " "\n'})
    save(painted(255, 255, 255, 255), "gt/8_GT.bmp")
    save(painted(0, 0, 0, 0), "masks/res_8.png")
    assert hmeans(strict=True) == [1, 1 / 2]


def characters():
    return rrcdata.read("gt", level="char")[0].regions


def test_bitmaps_may_be_named_like_their_labels():
    files("other", {"gt_img_7.txt": ROWS, "gt_img_7.bmp": tree("gt")["7_GT.bmp"]})
    assert hmeans("other") == [1, 1]


def test_masks_are_a_format_that_can_only_be_scored():
    masks = rrcdata.read("masks")
    assert (masks.format, masks.role, ids(masks), masks[0].width) == ("masks", "results", ["7"], 80)
    assert hmeans(masks=masks) == [1, 1]
    assert rrcdata.info("masks", from_format="masks").sized_images == 1
    for target in ("ic15", "coco", "parquet"):
        assert "--protocol pixels or atoms" in str(refused(rrcdata.convert, "masks", "out", to_format=target))
    assert "--protocol pixels or atoms" in str(refused(rrcdata.evaluate, "gt", "masks", protocol="iou"))


def test_only_masks_are_scored_as_masks():
    assert "no mask pictures" in str(refused(hmeans, masks=files("boxes", {"res_7.txt": "1,1,9,9\n"})))
    assert "these predictions are none" in str(refused(hmeans, masks=scene(box(0, 0, 9, 9))))
    assert "one at a time" in str(refused(rrcdata.evaluate, "gt", "masks", protocol=["atoms", "iou"]))
    assert "masks have none" in str(refused(hmeans, min_confidence=0.5))


def test_without_scipy_atoms_names_its_extra_and_pixels_works(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.ndimage", None)
    assert ".[atoms]" in str(refused(rrcdata.evaluate, "gt", "masks", protocol="atoms"))
    assert rrcdata.evaluate("gt", "masks", protocol="pixels").metrics["hmean"] == 1


def test_both_protocols_go_into_one_comparison_table_and_report(cli):
    shutil.copytree("masks", "perfect")
    save(painted(0, 255, 0, 0), "masks/res_7.png")
    protocols = ["--protocol", "atoms", "--protocol", "pixels"]
    assert cli("evaluate", "gt", "masks", *protocols, "--per-image", "rows.csv", "--report", "page.html").status == 0
    rows = list(csv.DictReader(Path("rows.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["recall"]) for row in rows] == pytest.approx([1 / 2, 192 / 704])
    report = data_in("page.html")
    assert words_in(report, "side", "cause") == [(0, "ok"), (0, "missed"), (0, "ignored")]
    assert list(report["masks"]) == ["0"]
    compared = cli("compare", "gt", "masks", "perfect", *protocols, "--json").json["rows"]
    assert [row["metrics"]["recall"] for row in compared if row["method"] == "perfect"] == [1, 1]
