"""Trainers and labelling programs: their real samples, their real loaders, and the traps of each."""

import base64
import csv
import json

import lmdb
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import ARC, CORNERS, box, codes, files, ids, picture, refused, regions, scene, texts, tree

SIZE = {"width": 200, "height": 100}


@pytest.fixture
def scenes(tmp_path):
    words = [box(10, 10, 90, 30, "annulled"), Region(ARC, "出口 25,000"), box(100, 10, 180, 30, ignore=True)]
    for name in ("a.jpg", "b.png"):
        picture(tmp_path / "images" / name)
    rrcdata.write(Dataset([Sample("a", words, split="test"), Sample("b", split="test")]), tmp_path / "scenes.parquet")
    return rrcdata.read(tmp_path / "scenes.parquet", images=tmp_path / "images")


@pytest.mark.parametrize(
    ("via", "changed", "losses"),
    [
        ("paddle", {}, {}),
        ("mmocr", {}, {}),
        ("hf", {}, {}),
        ("labelme", {}, {}),
        ("labelstudio", {}, {}),
        ("cvat", {}, {}),
        ("bezier", {"regions": 3153}, {"lost-dont-care": 3153, "lost-text": 2}),
        ("yolo", {"regions": 3153, "texts": 2077}, {"lost-dont-care": 3153, "lost-text": 2077}),
        (
            "doctr",
            {"pictures": 4, "regions": 3153, "texts": 2077},
            {"lost-dont-care": 3153, "lost-text": 2077, "lost-pictures": 4},
        ),
    ],
)
def test_ic15_goes_through_with_only_the_declared_losses(ic15, via, changed, losses):
    result = rrcdata.roundtrip(ic15, via=via, image_size="1280x720")
    assert {name: count for name, count in result.changed.items() if count} == changed
    assert {f.code: f.count for f in result.findings if f.severity == "warning"} == losses


@pytest.mark.parametrize(
    ("path", "format", "pictures", "first"),
    [
        ("paddleocr/Label.txt", "paddle", 2, "The detection visualized image saved in ./vis.jpg"),
        ("paddleocr/rec_gt.txt", "word-list", 55, "The detection visualized image saved in ./vis.jpg"),
        ("xanylabeling", "labelme", 2, "The detection visualized image saved in ./vis.jpg"),
        ("mmocr/labels.json", "mmocr", 10, "GRAND"),
        ("mmocr/old_label.jsonl", "mmocr", 10, "GRAND"),
        ("mmocr/old_label.txt", "word-list", 10, "GRAND"),
        ("mmocr/textdet_test.json", "mmocr", 10, None),
        ("lmdb/imgs.lmdb", "lmdb", 10, "GRAND"),
        ("cvat/train.xml", "cvat", 2, None),
    ],
)
def test_real_samples_read_and_come_back(corpus, tmp_path, path, format, pictures, first):
    dataset = rrcdata.read(corpus / "tools" / path)
    assert (dataset.format, len(dataset), texts(dataset)[0]) == (format, pictures, first)
    rrcdata.write(dataset, f"{tmp_path}/back/", format=format)
    assert regions(rrcdata.read(tmp_path / "back")) == regions(dataset)


def test_a_ppocrlabel_project_survives_its_own_loader(scenes, tmp_path):
    rrcdata.write(scenes, tmp_path / "shop", format="paddle:project=true")
    written = tree(tmp_path / "shop")
    assert sorted(written) == ["Label.txt", "a.jpg", "b.png", "fileState.txt"]
    assert written["fileState.txt"] == b"shop/a.jpg\t1\nshop/b.png\t1\n"
    name, label = written["Label.txt"].decode().splitlines()[0].split("\t")
    assert (name, [item["transcription"] for item in json.loads(label)]) == (
        "shop/a.jpg",
        ["annulled", "出口 25,000", "###"],
    )
    assert "null" not in label


def test_a_real_asterisk_cannot_stay_a_text_for_paddle(tmp_path):
    assert codes(rrcdata.write(scene(Region(CORNERS, "*")), tmp_path / "a.txt", format="paddle"))["lost-text"] == 1


def test_word_lists_split_after_the_extension(tmp_path):
    dataset = rrcdata.read(
        files(tmp_path, {"gt.txt": 'path\tlabel\nmy crops/a b.JPG two words\nc.png\t"x", y.jpg z\n'})
    )
    assert (ids(dataset), texts(dataset)) == (["my crops/a b", "c"], ["two words", '"x", y.jpg z'])


def test_crops_go_to_lmdb_whose_map_grows_and_whose_pictures_come_out_again(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (1400, 1400, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "img_1.bmp")
    rrcdata.crop(
        scene(box(0, 0, 1399, 1399, "big"), box(0, 0, 9, 9, "出口")),
        tmp_path / "db",
        images=tmp_path,
        style="ic15",
        to_format="lmdb",
    )
    with lmdb.open(str(tmp_path / "db"), readonly=True, lock=False) as database, database.begin() as transaction:
        stored = dict(transaction.cursor())
    assert (len(stored), stored[b"num-samples"], stored[b"label-000000002"].decode()) == (5, b"2", "出口")
    rrcdata.convert(tmp_path / "db", tmp_path / "t.parquet")
    rrcdata.convert(tmp_path / "t.parquet", tmp_path / "list/gt.txt", to_format="word-list")
    assert (tmp_path / "list/image-000000001.png").read_bytes() == stored[b"image-000000001"]
    (tmp_path / "db/data.mdb").write_bytes((tmp_path / "db/data.mdb").read_bytes()[:20000])
    assert "bad-file" in codes(refused(rrcdata.read, tmp_path / "db"))


@pytest.fixture
def load_dataset(tmp_path):
    import datasets

    datasets.disable_progress_bars()
    return lambda *args, **options: datasets.load_dataset(*args, cache_dir=str(tmp_path / "cache"), **options)


def test_datasets_loads_the_imagefolder_the_parquet_and_the_table(scenes, tmp_path, load_dataset):
    rrcdata.write(scenes, tmp_path / "folder", format="hf")
    rrcdata.write(scenes, tmp_path / "hf.parquet", format="hf")
    for loaded in (
        load_dataset("imagefolder", data_dir=str(tmp_path / "folder"))["test"],
        load_dataset("parquet", data_files=str(tmp_path / "hf.parquet"))["train"],
    ):
        assert (loaded[0]["image"].size, [region["text"] for region in loaded[0]["regions"]]) == (
            (200, 100),
            texts(scenes),
        )
    assert load_dataset("parquet", data_files=str(tmp_path / "scenes.parquet"))["train"]["id"] == ["a", "b"]
    assert list(rrcdata.read(tmp_path / "hf.parquet")) == list(rrcdata.read(tmp_path / "folder")) == list(scenes)
    rrcdata.convert(tmp_path / "hf.parquet", tmp_path / "lines", to_format="polygons")
    assert tree(tmp_path / "lines")["b.png"] == tree(tmp_path / "images")["b.png"]


def test_a_hand_made_imagefolder(tmp_path):
    dataset = rrcdata.read(
        files(tmp_path, {"train/metadata.csv": 'file_name;label;font\r\n1.png;"007; ""x""";serif\r\n;;\r\n'})
    )
    assert list(dataset) == [
        Sample(
            "1",
            [Region(text='007; "x"')],
            file_name="1.png",
            split="train",
            kind="word",
            extra={"hf": {"font": "serif"}},
        )
    ]


@pytest.mark.parametrize(("task", "corners"), [("obb", 4), ("segment", 8)])
def test_supervision_loads_yolo(scenes, tmp_path, task, corners):
    import supervision

    out = tmp_path / "yolo"
    rrcdata.write(scenes, out, format=f"yolo:task={task},pictures=link")
    assert (out / "images/test/a.jpg").is_symlink()
    paths = (str(out / name) for name in ("images/test", "labels/test", "data.yaml"))
    loaded = supervision.DetectionDataset.from_yolo(*paths, is_obb=task == "obb")
    boxes = loaded.annotations[str(out / "images/test/a.jpg")].xyxy
    assert loaded.classes == ["text"] and np.allclose(boxes, [[10, 10, 90, 30], [20, 60, 140, 92]], atol=1)
    assert len(regions(rrcdata.read(out))[1].points) == corners


def test_foreign_yolo_needs_sizes_and_keeps_background_pictures(tmp_path):
    source = files(
        tmp_path / "set", {"valid/labels/a.txt": "1 0.25 0.2 0.4 0.2\n", "data.yaml": "names: [sign, plate]"}
    )
    assert "yolo:size=" in str(refused(rrcdata.read, source))
    assert regions(rrcdata.read(source, image_size="200x100")) == [
        Region(CORNERS, extra={"yolo": {"class": 1, "name": "plate"}})
    ]
    for name in "ab":
        picture(source / f"valid/images/{name}.jpg")
    assert [(s.id, s.split, len(s.regions)) for s in rrcdata.read(source)] == [("a", "valid", 1), ("b", "valid", 0)]


@pytest.mark.parametrize(("alphabet", "rec"), [("96", [52, 69, 88, 84, 95, 96]), ("37", [19, 4, 23, 19, 36, 37])])
def test_bezier_points_and_characters(tmp_path, alphabet, rec):
    dataset = scene(box(0, 0, 30, 10, "Texté"), Region(ARC[::-1], "a" * 9), **SIZE)
    result = rrcdata.write(dataset, tmp_path / "train.json", format=f"bezier:alphabet={alphabet},max_length=6")
    first, second = COCO(tmp_path / "train.json").anns.values()
    assert (first["bezier_pts"], first["rec"]) == ([0, 0, 10, 0, 20, 0, 30, 0, 30, 10, 20, 10, 10, 10, 0, 10], rec)
    assert np.reshape(second["bezier_pts"], (8, 2))[[0, 3, 4, 7]].tolist() == [list(ARC[i]) for i in (0, 3, 4, 7)]
    assert codes(result)["lost-text"] == 2 + (alphabet == "37")
    trainers = json.loads((tmp_path / "train.json").read_text("utf-8"))
    trainers["annotations"] = [
        {key: item[key] for key in ("image_id", "bezier_pts", "rec")} for item in trainers["annotations"]
    ]
    read = regions(rrcdata.read(files(tmp_path, {"bare.json": trainers}) / "bare.json"))
    assert (read[0].points, read[0].text.lower(), len(read[1].points)) == (
        dataset[0].regions[0].points,
        "text\ufffd",
        16,
    )


def test_a_bad_bezier_fit_is_a_loss(tmp_path):
    zigzag = [(x, 20 + 10 * (x % 40 == 0)) for x in range(0, 140, 20)]
    dataset = scene(Region([*zigzag, *[(x, y + 30) for x, y in zigzag[::-1]]], "w"), **SIZE)
    assert codes(rrcdata.write(dataset, tmp_path / "a.json", format="bezier"))["lost-shape"] == 1


def test_labelme_with_the_text_in_label_and_the_picture_inside(tmp_path):
    data = picture(tmp_path / "p.png").read_bytes()
    shapes = [{"label": label, "points": [[90, 30], [10, 10]], "shape_type": "rectangle"} for label in ("OPEN", "###")]
    source = files(
        tmp_path / "in",
        {"a.json": {"shapes": shapes, "imagePath": "a.png", "imageData": base64.b64encode(data).decode()}},
    )
    assert regions(rrcdata.read(source)) == [Region(CORNERS, "OPEN"), Region(CORNERS, ignore=True)]
    assert texts(rrcdata.read(source, format="labelme:text=description")) == [None, None]
    rrcdata.convert(source, tmp_path / "out", to_format="ic15")
    assert tree(tmp_path / "out")["a.png"] == data


def test_label_studio_turns_rectangles_about_their_corner_in_pixels(tmp_path):
    shape = {"x": 50, "y": 10, "width": 20, "height": 10, "rotation": 90}
    size = {"id": "k", "original_width": 200, "original_height": 100}
    results = [
        size | {"type": "rectangle", "value": shape},
        size | {"type": "textarea", "value": shape | {"text": ["UP"]}},
    ]
    tasks = [
        {"data": {"image": "/data/upload/1/my%20sign.jpg"}, "annotations": [{"result": results}]},
        {"data": {"image": "b.jpg"}},
    ]
    dataset = rrcdata.read(files(tmp_path, {"export.json": tasks}))
    assert [(s.id, s.regions) for s in dataset] == [
        ("my sign", (Region([(100, 10), (100, 50), (90, 50), (90, 10)], "UP"),)),
        ("b", None),
    ]


def test_cvat_turns_boxes_about_their_centre(tmp_path):
    shape = '<box xtl="10" ytl="20" xbr="50" ybr="40" rotation="90"><attribute name="Text">a&lt;b</attribute></box>'
    (region,) = regions(
        rrcdata.read(files(tmp_path, {"a.xml": f'<annotations><image name="a.jpg">{shape}</image></annotations>'}))
    )
    assert region.text == "a<b" and np.allclose(region.points, [(40, 10), (40, 50), (20, 50), (20, 10)])


def test_doctr_layout(scenes, tmp_path):
    rrcdata.write(scenes, tmp_path / "train", format="doctr")
    assert sorted(tree(tmp_path / "train")) == ["images/a.jpg", "labels.json"]
    assert np.shape(json.loads(tree(tmp_path / "train")["labels.json"])["a.jpg"]["polygons"]) == (2, 4, 2)


def test_a_split_is_one_yolo_dataset_and_one_imagefolder(scenes, tmp_path, load_dataset):
    for format in ("yolo", "hf"):
        rrcdata.split(scenes, tmp_path / format, parts="train=1,test=1", to_format=format)
    assert (tmp_path / "yolo/data.yaml").read_text().startswith("train: images/train\nval: images/test\n")
    assert load_dataset("imagefolder", data_dir=str(tmp_path / "hf")).num_rows == {"train": 1, "test": 1}
    assert regions(rrcdata.read(tmp_path / "hf")) == regions(scenes)


def test_a_folder_of_the_wrong_pictures_is_refused(tmp_path):
    wrong = picture(tmp_path / "images/other.jpg").parent
    error = refused(rrcdata.convert, scene(Region(CORNERS)), tmp_path / "out", to_format="doctr", images=wrong)
    assert codes(error) == {"missing-picture": 1}


def test_label_studio_predictions_do_not_pass_for_truth(tmp_path):
    shape = {
        "id": "k",
        "original_width": 200,
        "original_height": 100,
        "value": {"points": [[5, 10], [45, 10], [45, 30]]},
    }
    notes = [shape | {"from_name": name, "value": {"text": [name]}} for name in ("note", "transcription")]
    work = [{"result": [shape, *notes, shape | {"value": {"choices": ["illegible"]}}]}]
    tasks = [
        {"data": {"image": "/data/upload/1/8f3a2b1c-a.jpg"}, "annotations": work},
        {"data": {"image": "b.jpg"}, "predictions": work},
    ]
    dataset = rrcdata.read(files(tmp_path, {"export.json": tasks}))
    assert (ids(dataset), dataset["b"].regions, codes(dataset)) == (
        ["a", "b"],
        None,
        {"unlabelled-picture": 1, "lost-extra": 1},
    )
    assert [(r.text, r.ignore) for r in regions(dataset)] == [("transcription", True)]


def test_one_labelme_comment_is_no_transcription(tmp_path):
    shapes = [{"label": label, "points": CORNERS, "description": "check" * (label == "c")} for label in "abc"]
    assert texts(rrcdata.read(files(tmp_path, {"a.json": {"shapes": shapes}}))) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a.jpg\thello\t0.98\n", [Region(text="hello", confidence=0.98)]),
        ('a.png New York\nb.png "q"\n', [Region(text="New York"), Region(text='"q"')]),
    ],
)
def test_word_lists_with_confidences_or_quotes(tmp_path, content, expected):
    assert regions(rrcdata.read(files(tmp_path, {"list.txt": content}))) == expected


@pytest.mark.parametrize("dialect", [{}, {"delimiter": "\t"}, {"delimiter": ";", "quoting": csv.QUOTE_ALL}])
@pytest.mark.parametrize("more", [[], [""]])
def test_paddle_labels_saved_by_a_spreadsheet(tmp_path, dialect, more):
    items = json.dumps([{"transcription": 'say "25,000"', "points": CORNERS}])
    with open(tmp_path / "Label.txt", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([["a.jpg", items, *more], ["b.jpg", "[]", *more]])
    dataset = rrcdata.read(tmp_path / "Label.txt")
    assert (ids(dataset), regions(dataset)) == (["a", "b"], [Region(CORNERS, 'say "25,000"')])


def test_further_columns_of_a_word_list(tmp_path):
    dataset = rrcdata.read(files(tmp_path, {"list.txt": "a.png\tOPEN\t\nb.png\tEXIT\tblurred\nc.png\t\t\n"}))
    assert (texts(dataset), codes(dataset)) == (["OPEN", "EXIT\tblurred", ""], {"extra-column": 1})


def test_an_imagefolder_in_capitals(tmp_path):
    assert texts(rrcdata.read(files(tmp_path, {"metadata.JSONL": {"file_name": "a.png", "text": "OPEN"}}))) == ["OPEN"]


def test_a_broken_json_file_is_not_taken_for_paddle(tmp_path):
    folder = files(tmp_path, {"a.json": '// checked\n{"shapes":\n  "more": [{"label": "x"}]\n'})
    assert "not valid JSON" in str(refused(rrcdata.read, folder / "a.json"))
