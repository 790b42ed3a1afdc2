"""The other Robust Reading benchmarks: released files where there are any, and the traps of each."""

import json
import math

import numpy as np
import pytest
from PIL import Image

import rrcdata
from rrcdata import Region
from tests.helpers import (
    CORNERS,
    QUAD,
    box,
    codes,
    files,
    finding,
    ids,
    label_lines,
    refused,
    regions,
    scene,
    texts,
    tree,
)


@pytest.fixture(scope="module")
def facts(corpus):
    return json.loads((corpus / "facts.json").read_text("utf-8"))


def comes_back(source, tmp_path, format):
    """Read without naming the format; then through Parquet and the format itself, it must be the same."""
    dataset = rrcdata.read(source)
    assert dataset.format == format
    rrcdata.write(dataset, tmp_path / "t.parquet")
    rrcdata.convert(tmp_path / "t.parquet", f"{tmp_path}/back/", to_format=format, strict=True)
    assert list(rrcdata.read(tmp_path / "back")) == list(dataset)
    return dataset


@pytest.mark.parametrize(
    ("key", "format"),
    [
        ("ic03/SceneTrialTrain/segmentation.xml", "ic03"),
        ("ic03/SceneTrialTrain/words.xml", "ic03"),
        ("svt/test.xml", "svt"),
    ],
)
def test_tag_sets(corpus, facts, tmp_path, key, format):
    dataset, fact = comes_back(corpus / key, tmp_path, format), facts[key]
    assert (len(dataset), len(regions(dataset))) == (fact["images"], fact["regions"])
    assert sum(not sample.regions for sample in dataset) == fact["images_without_regions"]
    assert sum("offset" in (r.extra or {}).get("ic03", {}) for r in regions(dataset)) == fact["nonzero_offset"]
    assert sum(min(r.points[0]) < 0 for r in regions(dataset)) == fact["negative_origin"]
    assert set(fact["tricky"]) <= set(texts(dataset))


def test_ic03_characters(corpus, facts, tmp_path):
    dataset = comes_back(corpus / "ic03/char.xml", tmp_path, "ic03")
    assert len(dataset) == facts["ic03/char.xml"]["characters"] and set(facts["ic03/char.xml"]["tricky"]) <= set(
        texts(dataset)
    )


def test_svt_lexicons_correct_predictions(corpus, tmp_path):
    found = rrcdata.Dataset([rrcdata.Sample("18_01", [Region(CORNERS, "d00r")])])
    rrcdata.lexicon.apply(found, tmp_path / "out.parquet", lexicon=corpus / "svt/test.xml")
    assert texts(rrcdata.read(tmp_path / "out.parquet")) == ["DOOR"]


def test_ic13_characters_add_up_to_the_words_of_task_1(corpus, facts, tmp_path):
    dataset, fact = (
        comes_back(corpus / "ic13/train_segmentation", tmp_path, "ic13-chars"),
        facts["ic13/train_segmentation/*.txt"],
    )
    kinds = [(region.level, region.ignore) for region in regions(dataset)]
    assert [kinds.count(kind) for kind in [("char", False), ("char", True), ("word", False)]] == [
        fact["characters"],
        fact["do_not_care"],
        fact["words"],
    ]
    assert '"' in texts([dataset["117"]])
    assert (
        rrcdata.evaluate(corpus / "ic13/train_gt", dataset, protocol="iou:iou_threshold=0.999").metrics["matched"]
        == 465
    )
    assert {name: list(filter(None, lines)) for name, lines in label_lines(tmp_path / "back").items()} == {
        name: list(filter(None, lines)) for name, lines in label_lines(corpus / "ic13/train_segmentation").items()
    }


def test_rects(corpus, facts, tmp_path):
    dataset, fact = comes_back(corpus / "rects/gt", tmp_path, "rects"), facts["rects/gt/*"]
    lines = [region for region in regions(dataset) if region.level == "line"]
    assert (len(lines), sum(r.ignore for r in lines), len(regions(dataset))) == (
        374,
        101,
        fact["lines"] + fact["chars"],
    )
    assert texts(dataset).count("###") == fact["chars_with_three_hashes"] and "小吃###" in texts(dataset)
    assert {name: json.loads(data) for name, data in tree(tmp_path / "back").items()} == {
        name: json.loads(data) for name, data in tree(corpus / "rects/gt").items()
    }


def test_td500(corpus, facts, tmp_path):
    dataset, fact = comes_back(corpus / "msra_td500", tmp_path, "td500"), facts["msra_td500/*/*"]
    assert (len(dataset), len(regions(dataset)), sum(r.ignore for r in regions(dataset))) == (
        fact["files"],
        fact["regions"],
        fact["difficult"],
    )
    for name, data in tree(corpus / "msra_td500/train").items():
        assert tree(tmp_path / "back")[name].split() == data.replace(b"-0.000000", b"0.000000").split()


def test_td500_turns_clockwise_about_the_centre(tmp_path):
    (region,) = regions(rrcdata.read(files(tmp_path, {"IMG_1.gt": f"0 1 10 20 40 20 {math.pi / 2}\r\n"})))
    assert region.ignore and np.allclose(region.points, [(40, 10), (40, 50), (20, 50), (20, 10)])


@pytest.mark.parametrize(
    ("folder", "format", "plain"),
    [("ctw1500/v1_offsets", "ctw1500", "ctw1500"), ("total_text", "totaltext", "totaltext")],
)
def test_curved_sets_have_the_points_of_their_plain_copies(reference, tmp_path, folder, format, plain):
    dataset, copies = (
        comes_back(reference / "corpus" / folder, tmp_path, format),
        rrcdata.read(reference / f"scores/gt/{plain}.zip"),
    )
    for sample in dataset:
        assert [r.points[::-1] for r in sample.regions] == [r.points for r in copies[sample.id].regions]


def test_total_text_texts(corpus, facts):
    for sample in rrcdata.read(corpus / "total_text"):
        assert ["#" if r.ignore else r.text for r in sample.regions] == facts[f"total_text/poly_gt_{sample.id}.mat"][
            "texts"
        ]


def test_coco_text_results(corpus, tmp_path):
    assert len(regions(comes_back(corpus / "coco_text/our_results.json", tmp_path, "cocotext"))) == 8


def test_one_command_merges_four_benchmarks(cli, corpus, ic15):
    sources = [corpus / "ic13/test_gt", ic15, corpus / "rects/gt", corpus / "total_text"]
    assert cli("merge", *sources, "--output", "all.parquet", "--prefix").status == 0
    assert cli("info", "all.parquet", "--json").json["regions"] == 604 + 5230 + 1414 + 14


def test_total_text_literals_are_parsed_and_not_run(tmp_path):
    text = (
        "x: [[ 10  90\n  90  10]], y: [[10 10 30 30]], ornt: [u'h'], transcriptions: [u\"Caf\\xe9's, \\u51fa]\"]\n"
        "x: [[10 90 90 10]], y: [[10 10 30 30]], ornt: [u'#'], transcriptions: [u'#']\n"
        "x: [[10 90 90 10]], y: [[10 10 30 30]], ornt: [], transcriptions: []\n"
    )
    dataset = comes_back(files(tmp_path / "gt", {"poly_gt_img1.txt": text}), tmp_path, "totaltext")
    assert [(r.points, r.text, r.ignore) for r in regions(dataset)] == [
        (CORNERS, "Café's, 出]", False),
        (CORNERS, None, True),
        (CORNERS, None, False),
    ]
    files(tmp_path / "gt", {"poly_gt_img1.txt": text + "x: [[1]], y: [[1]], ornt: [], transcriptions: [print(1)]"})
    assert finding(refused(rrcdata.read, tmp_path / "gt"), "bad-line").places[0].line == 5


def test_total_text_detections_in_y_x_order(tmp_path):
    source = files(tmp_path, {"img1.txt": "10,10,10,90,30,90,30,10"})
    assert regions(rrcdata.read(source, format="polygons:order=yx")) == [Region(CORNERS)]


def test_ctw1500_xml_and_sixteen_plain_points(tmp_path):
    flat = ",".join(f"{x},{y}" for y, xs in [(10, range(10, 80, 10)), (30, range(70, 0, -10))] for x in xs)
    xml = f'<Annotations><image file="0001.jpg"><box left="10"><label>A&amp;B</label><segs>{flat}</segs>'
    xml += '<pts x="20" y="20"/></box></image></Annotations>'
    dataset = comes_back(files(tmp_path / "gt", {"0001.xml": xml}), tmp_path, "ctw1500")
    assert (ids(dataset), texts(dataset), regions(dataset)[0].points[7]) == (["0001"], ["A&B"], (70, 30))
    assert rrcdata.read(files(tmp_path / "plain", {"1.txt": f"{flat},5,25,5,15\n"})).format == "polygons"


def test_video_frames_keep_their_tracks(tmp_path):
    points = "".join(f'<Point x="{x}" y="{y}"/>' for x, y in CORNERS)
    objects = f'<object ID="7" Quality="LOW" Language="French">{points}</object>'
    objects += f'<object ID="8" Transcription="##DONT#CARE##">{points}</object>'
    contents = {
        "Video_1_2_3_GT.xml": f'<Frames><frame ID="1"/><frame ID="2">{objects}</frame></Frames>',
        "Video_1_2_3_GT.txt": '"7","Rue"\n',
    }
    dataset = comes_back(files(tmp_path / "gt", contents), tmp_path, "icdar-video")
    assert ids(dataset) == ["Video_1_2_3/1", "Video_1_2_3/2"]
    assert [(r.text, r.ignore, r.script, r.extra["icdar-video"]["track"]) for r in regions(dataset)] == [
        ("Rue", False, "French", "7"),
        (None, True, None, "8"),
    ]


@pytest.mark.parametrize(("key", "kind"), [("gt_7", "scene"), ("gt_7_0", "word")])
def test_art(tmp_path, key, kind):
    item = {"points": CORNERS, "transcription": "出口", "language": "Chinese", "illegibility": False}
    (sample,) = comes_back(files(tmp_path / "gt", {"labels.json": {key: [item]}}), tmp_path, "art")
    assert (sample.kind, sample.file_name, sample.regions) == (
        kind,
        f"{key}.jpg",
        (Region(CORNERS, "出口", script="Chinese"),),
    )


@pytest.mark.parametrize("outline", ["polygon", "mask"])
def test_coco_text(tmp_path, outline):
    word = {
        "image_id": 9,
        "bbox": [10, 10, 80, 20],
        outline: json.loads(f"[{QUAD}]"),
        "language": "na",
        "class": "others",
    }
    anns = {
        "5": word | {"id": 5, "legibility": "legible", "utf8_string": "a"},
        "6": word | {"id": 6, "legibility": "illegible", "utf8_string": ""},
    }
    imgs = {
        str(i): {"id": i, "file_name": f"{i}.jpg", "width": 200, "height": 100, "set": part}
        for i, part in [(9, "val"), (4, "test")]
    }
    source = files(tmp_path / "gt", {"text.json": {"imgs": imgs, "anns": anns, "imgToAnns": {"9": [5, 6]}, "cats": {}}})
    dataset = comes_back(source, tmp_path, "cocotext")
    assert [(s.split, [(r.text, r.ignore) for r in s.regions]) for s in dataset] == [
        ("val", [("a", False), (None, True)]),
        ("test", []),
    ]
    results = (
        files(tmp_path, {"res.json": [{"image_id": 9, "bbox": [10, 10, 80, 20], "utf8_string": "a", "score": 1}]})
        / "res.json"
    )
    assert rrcdata.evaluate(source, results, protocol="cocotext").metrics["matched"] == 1


def tag_set(rectangle, head=""):
    image = f"<image><imageName>a.jpg</imageName><taggedRectangles>\n{rectangle}</taggedRectangles></image>"
    return f"{head}<tagset>\n{image}</tagset>"


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16", "gbk"])
def test_xml_honours_its_declared_encoding(tmp_path, encoding):
    xml = tag_set(
        '<taggedRectangle x="10" y="10" width="80" height="20"><tag>é</tag></taggedRectangle>',
        f'<?xml version="1.0" encoding="{encoding}"?>',
    )
    assert regions(rrcdata.read(files(tmp_path, {"a.xml": xml.encode(encoding)}))) == [Region(CORNERS, "é")]


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        (tag_set('<taggedRectangle x="ten" y="1" width="1" height="1"/>'), "line 3: x='ten'"),
        (tag_set("<taggedRectangle>"), "line 3"),
        (tag_set("&a;", '<!DOCTYPE tagset [<!ENTITY a "aaaa">]>'), "entities"),
        (tag_set("&a;", '<!DOCTYPE tagset [<!ENTITY a SYSTEM "secret.txt">]>'), "entities"),
    ],
)
def test_bad_xml_is_refused_with_its_line(tmp_path, xml, words):
    assert words in str(refused(rrcdata.read, files(tmp_path, {"a.xml": xml})))


@pytest.mark.parametrize(("ink", "paper"), [(255, 0), (0, 255), (1, 0)])
def test_pixels_leave_out_do_not_care(tmp_path, ink, paper):
    bitmap, mask = np.full((20, 40, 3), 255, np.uint8), np.full((20, 40), paper, np.uint8)
    bitmap[5:15, 5:15], bitmap[5:15, 25:35] = (9, 9, 9), (200, 0, 0)
    mask[5:15, 10:30] = ink
    truth = files(tmp_path / "gt", {"7_GT.txt": '9 9 9 10 10 5 5 14 14 "a"\n\n#200 0 0 30 10 25 5 34 14 " "\n'})
    Image.fromarray(bitmap).save(truth / "7_GT.bmp")
    Image.fromarray(mask).save(files(tmp_path / "pred", {"readme.md": ""}) / "res_7.png")
    metrics = rrcdata.evaluate(truth, tmp_path / "pred", protocol="pixels").metrics
    assert (metrics["recall"], metrics["precision"]) == (50 / 100, 50 / 150)


def test_pixels_weigh_each_picture_alike(tmp_path):
    for name, side, found in [("1", 4, 4), ("2", 16, 8), ("3", 16, 0)]:
        bitmap, mask = np.full((20, 20, 3), 255, np.uint8), np.zeros((20, 20), np.uint8)
        bitmap[1 : 1 + side, 1 : 1 + side], mask[1 : 1 + found, 1 : 1 + side] = 9, 255
        truth = files(tmp_path / "gt", {f"{name}_GT.txt": f'9 9 9 2 2 1 1 {side} {side} "a"\n'})
        Image.fromarray(bitmap).save(truth / f"{name}_GT.bmp")
        Image.fromarray(mask).save(files(tmp_path / "pred", {"readme.md": ""}) / f"res_{name}.png")
    metrics = rrcdata.evaluate(truth, tmp_path / "pred", protocol="pixels").metrics
    assert (metrics["precision"], metrics["recall"], metrics["hmean"]) == pytest.approx((2 / 3, 1 / 2, 4 / 7))


def test_real_bitmaps_score_one_against_themselves(corpus):
    result = rrcdata.evaluate(corpus / "ic13/train_segmentation", corpus / "ic13/train_segmentation", protocol="pixels")
    assert (result.metrics["hmean"], codes(result)) == (1, {"not-scored": 111, "partial-release": 114})


def test_words_are_no_characters(tmp_path):
    assert "use ic13" in str(refused(rrcdata.write, scene(box(0, 0, 9, 9, "a")), tmp_path / "out", format="ic13-chars"))
