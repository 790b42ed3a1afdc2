"""The results of EasyOCR, RapidOCR, docTR, Surya and MMOCR, and the rules that hold for all engines."""

import json

import pytest

import rrcdata
from rrcdata import Region
from tests.helpers import CORNERS, QUAD, archive, codes, files, ids, refused, regions, scene, texts

pytestmark = pytest.mark.usefixtures("here")
POINTS = [list(point) for point in CORNERS]
FLAT = [side for point in CORNERS for side in point]


def read(contents, **options):
    return rrcdata.read(files("output", contents), **options)


def summary(dataset):
    return [(r.points, r.text, r.confidence, r.level) for r in regions(dataset)]


def rapid(text="OPEN", score=0.75):
    return [{"box": POINTS, "txt": text, "score": score}]


def doctr_page(*words, geometry=((0.05, 0.1), (0.45, 0.3))):
    placed = {"geometry": geometry, "objectness_score": 0.5}
    line = placed | {"words": [placed | {"value": word, "confidence": 0.75} for word in words]}
    return {"page_idx": 0, "dimensions": [100, 200], "blocks": [placed | {"lines": [line, line]}]}


def surya_page(text="OPEN", **more):
    lines = [{"polygon": POINTS, "text": text, "confidence": 0.75, **more}]
    return {"text_lines": lines, "image_bbox": [0, 0, 200, 100]}


NUMPY_POINTS = "[" + ", ".join(f"[np.int32({x}), np.int32({y})]" for x, y in CORNERS) + "]"
EASY_OBJECT = {"boxes": POINTS, "text": "OPEN", "confident": 0.75}


@pytest.mark.parametrize(
    ("format", "saved"),
    [
        ("rapidocr", rapid(" OPEN ")),
        ("rapidocr", [rapid()]),
        ("rapidocr", {"img_1.jpg": rapid()}),
        ("rapidocr", {"0": {"rec_txt": "OPEN", "dt_boxes": POINTS, "score": "0.75"}}),
        ("rapidocr", json.dumps(rapid(), indent=2, sort_keys=True)),
        ("easyocr", [[POINTS, "OPEN", 0.75]]),
        ("easyocr", [[[POINTS, "OPEN", 0.75]]]),
        ("easyocr", {"img_1.jpg": [[POINTS, "OPEN", 0.75]]}),
        ("easyocr", [[[[str(x), str(y)] for x, y in CORNERS], "OPEN", "0.75"]]),
        ("easyocr", [[[POINTS, "OPEN", 0.75]], [0.1, 0.1, 0.1]]),
        ("easyocr", [{"boxes": POINTS, "text": "OPEN", "confidence": 0.75}]),
        ("easyocr", [EASY_OBJECT]),
        ("easyocr", EASY_OBJECT),
        ("easyocr", [json.dumps(EASY_OBJECT)]),
        ("easyocr", f"{EASY_OBJECT}\n"),
        ("easyocr", f"({POINTS}, 'OPEN', 0.75)\r\n"),
        ("easyocr", f"[({NUMPY_POINTS}, 'OPEN', np.float64(0.75))]\n"),
        ("surya", {"img_1": [surya_page()]}),
        ("surya", [surya_page("<b><mark>OPEN</mark></b>")]),
        ("surya", surya_page()),
    ],
)
def test_a_line_reads_alike_however_it_was_saved(format, saved):
    folder = files("output", {"img_1.json": saved})
    for source in (folder, folder / "img_1.json"):
        dataset = rrcdata.read(source)
        assert (dataset.format, dataset.role, ids(dataset)) == (format, "results", ["img_1"])
        assert (summary(dataset), codes(dataset)) == ([(CORNERS, "OPEN", 0.75, "line")], {})


@pytest.mark.parametrize("text", ["Joe's", 'a "b"', "'\"", "a\\/b", "出口", "a\u00adb", "[[1, 2]], (x)", "😀", "12"])
@pytest.mark.parametrize("spelled", [repr, lambda entry: json.dumps(dict(zip(EASY_OBJECT, entry, strict=True)))])
def test_printed_texts_come_back_whole(text, spelled):
    printed = 2 * (spelled((POINTS, text, 0.5)) + "\n")
    dataset = read({"a.txt": printed, "b.txt": ""})
    assert (dataset.format, ids(dataset), texts(dataset)) == ("easyocr", ["a", "b"], [text, text])


@pytest.mark.parametrize("rest", ["Traceback (most recent call last):", f"({POINTS}, 'cut sh", "[]\n[]"])
def test_a_printed_file_with_anything_else_is_refused(rest):
    assert "a.txt" in str(refused(read, {"a.txt": f"({POINTS}, 'OPEN', 0.75)\n{rest}\n"}))


def test_easyocr_paragraphs_have_no_confidence_and_bare_texts_are_refused():
    assert summary(read({"a.json": [[POINTS, "Way out"]]})) == [(CORNERS, "Way out", None, "paragraph")]
    assert "detail=1" in str(refused(read, {"a.json": ["Way", "out"]}, format="easyocr"))


def test_rapidocr_takes_the_shape_of_its_first_version():
    assert texts(read({"a.json": [[POINTS, "OPEN", "0.75"]]}, format="rapidocr")) == ["OPEN"]


def test_doctr_gives_height_first_and_texts_to_the_parents():
    dataset = read({"a.json": {"pages": [doctr_page("Way", "", "out")]}})
    found = regions(dataset)
    assert (dataset.format, dataset[0].width, dataset[0].height) == ("doctr-result", 200, 100)
    assert {region.points for region in found} == {CORNERS}
    assert [(r.level, r.text, r.parent, r.confidence) for r in found[:5]] == [
        ("paragraph", "Way out\nWay out", None, None),
        ("line", "Way out", 0, None),
        ("word", "Way", 1, 0.75),
        ("word", "", 1, 0.75),
        ("word", "out", 1, 0.75),
    ]
    assert found[2].extra == {"doctr-result": {"objectness_score": 0.5}}


def test_doctr_pages_are_numbered_and_keep_their_four_points():
    turned = doctr_page("a", geometry=[[0.25, 0], [0.5, 0.25], [0.25, 0.5], [0, 0.25]])
    dataset = read({"book.pdf.json": {"pages": [turned, doctr_page() | {"blocks": []}]}})
    assert (ids(dataset), regions(dataset)[0].points) == (
        ["book_p1", "book_p2"],
        ((50, 0), (100, 25), (50, 50), (0, 25)),
    )


def test_surya_loses_its_own_tags_and_no_other_text():
    text = '<math display="inline">x<sup>2</sup> < 5</math><br><a> & <B>'
    words = [{"polygon": POINTS, "text": word, "bbox_valid": word == "x"} for word in "xy"]
    dataset = read({"results.json": {"scan.2024": [surya_page(text, words=words)], "b": [surya_page()] * 2}})
    assert (ids(dataset), texts(dataset)[:3]) == (["scan.2024", "b_p1", "b_p2"], ["x2 < 5 <a> & <B>", "x", "OPEN"])


def test_surya_blocks_detections_and_layouts():
    page = {"image_bbox": [0, 0, 200, 100]}
    blocks = [{"polygon": POINTS, "html": "<p>Tea &amp; <b>cake</b></p><p>1 &lt; 2</p>"}, {"skipped": True}]
    assert summary(read({"r.json": {"a": [page | {"blocks": blocks}]}})) == [
        (CORNERS, "Tea & cake\n1 < 2", None, "paragraph")
    ]
    box = {"polygon": POINTS, "confidence": 0.5}
    assert summary(read({"r.json": {"a": [page | {"bboxes": [box]}]}})) == [(CORNERS, None, 0.5, "line")]
    assert "layout" in str(refused(read, {"r.json": {"a": [page | {"bboxes": [box | {"label": "Table"}]}]}}))


@pytest.mark.parametrize(
    ("saved", "kind", "expected"),
    [
        (
            {"det_polygons": [FLAT], "det_scores": [0.5], "rec_texts": ["a"], "rec_scores": [0.75]},
            "scene",
            (CORNERS, "a", 0.75),
        ),
        ({"det_polygons": [FLAT], "det_scores": [0.5]}, "scene", (CORNERS, None, 0.5)),
        ({"predictions": [{"polygons": [FLAT], "scores": [0.5], "texts": ["a"]}]}, "scene", (CORNERS, "a", 0.5)),
        ({"rec_texts": ["a"], "rec_scores": [0.75]}, "word", (None, "a", 0.75)),
        ({"text": "a", "scores": 0.75}, "word", (None, "a", 0.75)),
    ],
)
def test_mmocr(saved, kind, expected):
    dataset = read({"preds/img_1.json": saved})
    assert (dataset.format, ids(dataset), dataset[0].kind) == ("mmocr-result", ["img_1"], kind)
    assert summary(dataset) == [(*expected, "word")]


def test_mmocr_lists_that_cannot_be_paired_and_mmdetection_are_refused():
    assert "rec_texts has 2" in str(refused(read, {"a.json": {"det_polygons": [FLAT], "rec_texts": ["a", "b"]}}))
    assert "unrecognised" in codes(refused(read, {"a.json": {"labels": [0], "scores": [1], "bboxes": [[1, 1, 2, 2]]}}))


@pytest.mark.parametrize("name", ["img_1.jpg.ocr.json", "img_1_res.json", "img_1.PDF.JSON", "run/img_1.png_res.json"])
def test_the_id_is_the_pictures_name(name):
    assert ids(read({name: rapid()})) == ["img_1"]


def test_pictures_that_differ_in_their_extension_or_folder_stay_apart():
    names = ["x/a.jpg.json", "x/a.png.json", "y/a.json"]
    assert sorted(ids(read(dict.fromkeys(names, rapid())))) == ["x/a.jpg", "x/a.png", "y/a"]


@pytest.mark.parametrize("nothing", ["[]", "null\n"])
def test_a_result_without_text_is_a_picture_of_its_neighbours_format(nothing):
    empty = {f"{i:02}.json": nothing for i in range(40)}
    assert [len(sample.regions) for sample in read(empty)] == [0] * 40
    dataset = read({"01.json": {"pages": [doctr_page("a")]}})
    assert (dataset.format, len(dataset), codes(dataset)) == ("doctr-result", 40, {})


def test_a_zip_with_a_folder_reads_as_the_folder():
    packed = archive("run.zip", {"run/a.json": json.dumps(rapid()), "run/b.json": "null"})
    assert ids(rrcdata.read(packed)) == ["a", "b"]


def test_two_engines_in_one_folder_are_named():
    error = refused(read, {"a.json": rapid(), "b.json": surya_page()})
    assert "--from rapidocr or --from surya" in str(error)
    assert ids(rrcdata.read("output", format="surya")) == ["b"]


@pytest.mark.parametrize("failure", [{"error": "out of memory"}, {"status": "failed", "message": "out of memory"}])
def test_a_saved_failure_is_no_empty_page(failure):
    for contents in ({"b.json": failure}, {"a.json": rapid()}):
        error = refused(read, contents)
        assert codes(error) == {"engine-failed": 1}
        assert "b.json" in str(error) and "out of memory" in str(error)
    assert ids(rrcdata.read("output", skip_invalid=True)) == ["a"]


@pytest.mark.parametrize("refusal", [{"message": "Rate exceeded"}, {"detail": "Too many"}, {"status": "Throttled"}])
def test_a_gateways_refusal_is_a_failure(refusal):
    assert codes(refused(read, {"a.json": rapid(), "b.json": refusal})) == {"engine-failed": 1}


def test_labels_win_over_the_results_beside_them():
    files("mine", {"gt_img_1.txt": f"{QUAD},SHUT\n", "run/img_1.json": rapid(), "run/img_2.json": rapid()})
    dataset = rrcdata.read("mine")
    assert (dataset.format, texts(dataset), codes(dataset)) == ("ic15", ["SHUT"], {"passed-over": 2})
    result = rrcdata.evaluate("mine", "mine/run/img_1.json", protocol="e2e")
    assert (result.gt_format, result.metrics["hmean"]) == ("ic15", 0)


def test_a_list_of_texts_beside_results_may_be_their_summary():
    contents = {"a.json": rapid(), "b.json": rapid(), "all.csv": "filename,text\na.jpg,SHUT\nb.jpg,OPEN\n"}
    assert "--from rapidocr or --from table" in str(refused(read, contents))
    result = rrcdata.evaluate("output", "output", protocol="words")
    assert (result.gt_format, result.pred_format, result.metrics["accuracy"]) == ("table", "rapidocr", 0.5)


def test_labels_beside_a_format_that_may_hold_labels_too_are_ambiguous():
    rrcdata.convert(read({"img_1.json": rapid()}), "mine/", to_format="hocr")
    files("mine", {"gt_img_1.txt": f"{QUAD},SHUT\n"})
    assert "--gt-from hocr or --gt-from ic15" in str(refused(rrcdata.evaluate, "mine", "output", protocol="cer"))


def test_entries_may_name_their_pictures():
    pictures = {"x": "a.jpg", "y": "b.jpg", "z": "a.jpg"}
    entries = [rapid(text)[0] | {"image": name, "ms": 7} for text, name in pictures.items()]
    dataset = read({"all.json": entries})
    assert (ids(dataset), texts(dataset)) == (["a", "b"], [*"xzy"])
    assert regions(dataset)[0].extra == {"rapidocr": {"ms": 7}}


@pytest.mark.parametrize("name", ["/tmp/tess_k2_x91ab_input.PNG", "C:\\Temp\\tmpk2_x91ab.png", "/tmp/x/000001_ocr.png"])
def test_a_temporary_file_names_no_picture(name):
    assert ids(read({"img_1.json": {name: rapid()}})) == ["img_1"]


def test_the_files_may_be_trusted_over_the_names_in_them():
    files("gt", {"gt_img_1.txt": f"{QUAD},OPEN\n", "gt_img_2.txt": ""})
    files("run", {"img_1.json": {"upload-a.png": rapid()}})
    assert "--pred-from rapidocr:names=files" in str(refused(rrcdata.evaluate, "gt", "run", protocol="e2e"))
    assert rrcdata.evaluate("gt", "run", protocol="e2e", pred_format="rapidocr:names=files").metrics["hmean"] == 1


def test_a_folder_of_one_empty_list_is_a_picture():
    assert ids(read({"img_1.json": "[]"})) == ["img_1"]


def test_another_file_with_a_status_is_no_failure():
    assert codes(read({"a.json": rapid(), "run.json": {"status": "finished", "error": 0.12}})) == {"passed-over": 1}


def test_a_character_may_lie_where_its_word_does():
    word = scene(Region(CORNERS, "a", level="word"), Region(text="a", level="char", parent=0))
    assert "too-few-points" not in codes(rrcdata.validate(word))


def test_the_line_ends_of_a_paragraph_are_no_fault():
    assert "control-character" not in codes(rrcdata.validate(read({"a.json": doctr_page("Way", "out")})))


@pytest.mark.parametrize(
    ("score", "expected", "found"), [(-1, None, {}), (75, None, {"lost-confidence": 1}), (0, 0, {})]
)
def test_a_confidence_is_never_rescaled_by_its_look(score, expected, found):
    dataset = read({"a.json": rapid(score=score)})
    assert (regions(dataset)[0].confidence, codes(dataset)) == (expected, found)


def test_three_hashes_that_an_engine_read_are_a_text():
    rrcdata.convert(read({"a.json": rapid("###")}), "all.parquet")
    assert [(r.text, r.ignore) for r in regions(rrcdata.read("all.parquet"))] == [("###", False)]


def test_results_pair_with_the_truth_by_name():
    files("gt", {"gt_img_1.txt": f"{QUAD},OPEN\n", "gt_img_2.txt": f"{QUAD},SHUT\n"})
    result = rrcdata.evaluate("gt", files("run", {"img_1.jpg.json": rapid(), "img_2.json": "null"}), protocol="e2e")
    assert (result.metrics["recall"], result.metrics["precision"]) == (0.5, 1)
    assert "no-predictions" not in codes(result)


@pytest.mark.parametrize("number", ["inf", "nan"])
def test_surya_refuses_a_page_number_that_is_none(number):
    saved = json.dumps({"a": [{"page": number, "image_bbox": [0, 0, 9, 9], "text_lines": []}]})
    assert "bad-file" in codes(refused(read, {"results.json": saved}))
