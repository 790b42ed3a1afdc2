"""Sound label files that no writer makes. Every read-only format needs one here."""

import io
import json
from itertools import product

import numpy as np
from scipy.io import savemat


def label_files():
    """A format's name, the file's name, and its bytes, text or JSON value."""
    quad = [[1, 1], [9, 1], [9, 5], [1, 5]]
    yield from via_and_voc_files()
    yield from dataset_files(quad)
    yield from paddle_files(quad)
    yield from line_files()
    yield from export_files(quad)
    yield from engine_files(quad)
    yield from cloud_files(quad)


def via_and_voc_files():
    rect = {"name": "rect", "x": 1, "y": 1, "width": 8, "height": 4}
    polygon = {"name": "polygon", "all_points_x": [1, 9, 5], "all_points_y": [1, 1, 5]}
    shapes = [{"shape_attributes": shape, "region_attributes": {"text": "a", "n": 1}} for shape in (rect, polygon)]
    entries = {"img_1.png9": {"filename": "img_1.png", "size": 9, "regions": shapes, "file_attributes": {"k": "v"}}}
    yield "via", "export.json", entries
    yield "via", "project.json", {"_via_img_metadata": entries}
    cell = json.dumps(rect).replace('"', '""')
    header = "filename,file_size,region_shape_attributes,region_attributes"
    yield "via", "export.csv", f'{header}\nimg_1.png,9,"{cell}","{{""text"":""a""}}"\n'

    numbers = "<cx>5</cx><cy>5</cy><w>8</w><h>4</h><angle>3.1</angle>"
    attributes = "<attributes><attribute><name>text</name><value>a</value></attribute></attributes>"
    item = f"<object><name>sign</name><robndbox>{numbers}</robndbox>{attributes}</object>"
    yield "voc", "img_1.xml", f"<annotation><filename>img_1</filename><source><by>x</by></source>{item}</annotation>"


def dataset_files(quad):
    """Samples of datasets, as they are released or generated."""
    yield "tesseract-box", "img_1.box", "a 1 1 9 5 0\n  1 1 9 5 0\n\t 1 1 9 5 0\nWordStr 1 7 9 9 0 #b c\n7 1 1 3 3 0\n"
    yield "mjsynth", "annotation_val.txt", "./1/2/3_Quay_45.jpg 45\n./1/2/4_TIDE_67.jpg 67\n"
    for name in ("iam", "iam:pictures=forms"):
        yield name, "words.txt", "# header\nz01-001-00 ok 9 2 1 1 8 4 a|b\nz01-001-00-00 err 9 1 1 4 4 NN a\n"

    word = {"polygon": quad, "text": "a", "illegibility": False, "chars": [{"polygon": quad, "char": "a"}]}
    yield "dbnet", "train.json", {"data_root": "img", "data_list": [{"img_name": "img_1.png", "annotations": [word]}]}
    line = {"text": "a", "words": [{"vertices": quad, "text": "a", "score": 0.5}]}
    paragraphs = [{"lines": [line]}, {"vertices": quad}, {"legible": True, "lines": [{"vertices": quad, "words": []}]}]
    page = {"paragraphs": paragraphs, "image_id": "img_1", "image_width": 20, "image_height": 20}
    yield "hiertext", "train.jsonl", {"annotations": [page], "info": {"version": "v1.0"}}
    images = {"a": {"id": "a", "filename": "img_1.png", "note": 1}}
    words = {f"a_{n}": {"image_id": "a", "points": [1, 1, 9, 1, 9, 5], "utf8_string": "a", "note": 1} for n in (3, 1)}
    yield "textocr", "val.json", {"imgs": images, "anns": words, "img2Anns": {"a": ["a_1", "a_3"]}}
    yield "textocr", "test.json", {"imgs": images}
    entity = {"id": 0, "label": "other", "text": "a", "box": [1, 1, 9, 5], "linking": [[0, 0]]}
    entities = [entity | {"words": [{"text": "a", "box": [1, 1, 9, 5]}]}]
    yield "funsd", "img_1.json", {"form": entities}
    form = {"id": "img_1", "document": entities, "img": {"fname": "img_1.png", "width": 20, "height": 20}}
    yield "funsd", "de.val.json", {"lang": "de", "split": "val", "documents": [form]}
    for (name, file, variables), compressed in product(matlab_files(), (False, True)):
        saved = io.BytesIO()
        savemat(saved, variables, do_compression=compressed)
        yield name, file, saved.getvalue()

    yield "pictures", "img_2.pgm", "P2\n2 2\n255\n0 90 255 0\n"
    yield "masks", "res_2.png", "P2\n2 2\n255\n0 90 255 0\n"
    yield "text-renderer", "labels.json", {"num-samples": 1, "labels": {"img_1": "a"}, "sizes": {"img_1": [20, 20]}}


def paddle_files(quad):
    lines = {"rec_polys": [quad], "rec_texts": ["a"], "rec_scores": [0.5], "doc_preprocessor_res": {"angle": -1}}
    words = {"text_word": [["a"]], "text_word_boxes": [[[1, 1, 9, 5]]]}
    yield "paddle-result", "img_1_res.json", {"input_path": "img_1.png", "page_index": 0, **lines, **words}
    yield "paddle-result", "img_1.json", [[[quad, ["a", 0.5]]], None]
    yield "paddle-result", "det_results.txt", f"img_1.png\t{[quad]}\nimg_2.png\t[]\n"
    yield "paddle-result", "system_results.txt", "img_1.png\t" + json.dumps([{"transcription": "a", "points": quad}])


def line_files():
    """Samples of the dialects of formats with a record on each line."""
    yield "ic15", "img_1.txt", "0 0.5 0.5 0.25 0.1 0.3 OPEN\n1 0.25 0.25 0.1 0.1 -99 ###\n"
    yield "ic15", "res_img_1.csv", 'x1;y1;x2;y2;x3;y3;x4;y4;text;score\n1;1;9;1;9;5;1;5;"a;b";0,5\n'
    yield "ic13", "gt_img_1.txt", '2\n1 1 1 9 5 "a"\n2 1 7 9 9 "b \\"c"\n'
    yield "polygons", "0000001.txt", "1,1,5,1,9,1,9,5,5,5,1,5,####a b\n"
    yield "totaltext", "poly_gt_img_1.txt", "x: [[1 9\n 5]], y: [[1 1 5]], ornt: [u'c'], transcriptions: [u'a']\n"
    yield "table", "a.tsv", "sep=\t\nimage\tleft\ttop\twidth\theight\tlabel\tscore\nimg_1.png\t1\t1\t8\t4\ta\t0,5\n"
    yield "word-list", "a.txt", "img_1.png\tOPEN\t0.5\nimg_2.png\ta b\t0.25\n"
    yield "mmocr", "a.jsonl", {"filename": "img_1.png", "text": "a", "score": 0.5}
    shape = {"bbox": [1, 1, 8, 4], "segmentation": [[1, 1, 9, 1, 9, 5]], "iscrowd": 0, "category_id": 1}
    yield "mmocr", "a.jsonl", {"file_name": "img_1.png", "width": 20, "height": 20, "annotations": [shape]}


def export_files(quad):
    """Samples of what labelling programs and dataset hubs export."""
    masks = [{"size": [20, 20], "counts": counts} for counts in ([21, 4, 16, 4, 355], "e04`00c:")]
    marked = [{"id": 1 + i, "image_id": 1, "category_id": 1, "segmentation": mask} for i, mask in enumerate(masks)]
    marked.append({"id": 3, "image_id": 1, "category_id": 2, "bbox": [1, 1, 8, 4], "attributes": {"text": "a"}})
    image = {"id": 1, "file_name": "img_1.png", "width": 20, "height": 20}
    classes = [{"id": 1, "name": "text"}, {"id": 2, "name": "sign"}]
    yield "coco", "a.json", {"info": {"year": 1}, "categories": classes, "images": [image], "annotations": marked}

    size = {"original_width": 20, "original_height": 20}
    shapes = [size | {"x": 5, "y": 5, "width": 40, "height": 20, "rotation": 10}, size | {"points": quad}]
    yield "labelstudio", "a.json", [{"id": 1, "ocr": "/data/img_1.png", "bbox": shapes, "transcription": ["a", "b"]}]
    shapes = [{"label": "a", "shape_type": kind, "points": quad[::2]} for kind in ("circle", "rectangle")]
    yield "labelme", "img_1.json", {"imagePath": "img_1.png", "imageData": None, "shapes": shapes}
    text = '<attribute name="text">a</attribute>'
    shapes = f'<ellipse cx="5" cy="5" rx="4" ry="2"/><box xtl="1" ytl="1" xbr="9" ybr="5" rotation="9">{text}</box>'
    yield "cvat", "a.xml", f'<annotations><image name="img_1.png" width="20" height="20">{shapes}</image></annotations>'

    corners = {f"{axis}{n}": point[i] for n, point in enumerate(quad, 1) for i, axis in enumerate("xy")}
    receipt = {"valid_line": [{"words": [{"quad": corners, "text": "a"}]}], "dontcare": [[corners]], "meta": {}}
    for columns in (
        {"objects": {"bbox": [[1, 1, 8, 4]], "area": [32], "text": ["a"]}},
        {"objects": [{"bbox": [1, 1, 8, 4], "segmentation": [[1, 1, 9, 1, 9, 5]], "category": 0}]},
        {"ground_truth": json.dumps(receipt)},
    ):
        yield "hf", "metadata.jsonl", {"file_name": "img_1.png", **columns}
    yield "hf", "metadata.csv", "file_name,text\nimg_1.png,a\n"


def engine_files(quad):
    """Samples of the results of engines."""
    header = "level page_num block_num par_num line_num word_num left top width height conf text"
    rows = [
        "1 1 0 0 0 0 0 0 20 20 -1 ",
        "3 1 1 1 0 0 1 1 8 4 -1 ",
        "4 1 1 1 1 0 1 1 8 4 -1 ",
        "5 1 1 1 1 1 1 1 8 4 96.5 a",
    ]
    yield "tesseract", "img_1.tsv", "\n".join([header, *rows, ""]).replace(" ", "\t")
    yield "tesseract", "img_1.json", {name: [1] for name in header.split()} | {"level": [5]}
    yield "rapidocr", "img_1.json", [{"box": quad, "txt": "a", "score": 0.5}]
    yield "easyocr", "img_1.json", [[quad, "a", 0.5], [quad, "b"]]
    yield "easyocr", "img_1.txt", f"({quad}, 'a\\n', np.float64(0.5))\n{{'boxes': {quad}, 'text': \"'\"}}\n"
    yield "easyocr", "img_1.jsonl", 2 * (json.dumps({"boxes": quad, "text": "a", "confident": 0.5}) + "\n")

    shares = {"geometry": [[0.1, 0.1], [0.5, 0.25]], "objectness_score": 0.5}
    block = shares | {"lines": [shares | {"words": [shares | {"value": "a", "confidence": 0.5}]}], "artefacts": []}
    yield "doctr-result", "img_1.json", {"pages": [{"page_idx": 0, "dimensions": [20, 20], "blocks": [block]}]}

    line = {"polygon": quad, "text": "<b>a</b>", "confidence": 0.5}
    page = {"image_bbox": [0, 0, 20, 20], "page": 1}
    pages = [page | {"text_lines": [line | {"words": [line]}]}, page | {"blocks": [{"polygon": quad, "html": "<p>a"}]}]
    yield "surya", "results.json", {"img_1": pages}

    found = {"det_polygons": [[1, 1, 9, 1, 9, 5]], "det_scores": [0.5], "rec_texts": ["a"], "rec_scores": [0.5]}
    yield "mmocr-result", "img_1.json", found
    yield "mmocr-result", "img_1.json", {"text": "a", "scores": 0.5}
    yield from nested_files()


def nested_files():
    """Samples of what other programs put in hOCR, ALTO and PAGE."""
    choice = "<span class='ocrx_cinfo' title='x_confs 9'>b</span>"
    word = f"<span class='ocrx_word' title='bbox 1 1 9 5; x_wconf 96'><em>a&shy;</em><del>c</del>{choice}</span>"
    line = f"<span class=ocr_line title='bbox 1 1 9 5'>{word}<br></span>"
    head = "<meta charset=latin1><meta name=ocr-system content=tesseract>"
    page = f"<div class=ocr_page title='image \"img_1.png\"; bbox 0 0 20 20'><p class=ocr_par>{line}</div>"
    yield "hocr", "img_1.html", f"<!doctype html><html><head>{head}<body>{page}</body></html>"

    place = 'HPOS="1" VPOS="1" WIDTH="8" HEIGHT="4"'
    line = f'<TextLine BASELINE="5"><String {place} CONTENT="a" WC="0.5" SUBS_CONTENT="ab"/><HYP/></TextLine>'
    page = f'<Layout><Page WIDTH="40" HEIGHT="40"><TextBlock>{line}</TextBlock></Page></Layout>'
    yield "alto", "img_1.xml", f"<alto><Description><MeasurementUnit>mm10</MeasurementUnit></Description>{page}</alto>"

    order = '<ReadingOrder><OrderedGroup><RegionRefIndexed index="0" regionRef="r"/></OrderedGroup></ReadingOrder>'
    coords = '<Coords><Point x="1" y="1"/><Point x="9" y="1"/><Point x="9" y="5"/></Coords>'
    texts = 2 * '<TextEquiv index="1" conf="0.5"><Unicode>a</Unicode></TextEquiv>'
    line = f'<TextLine>{coords}<Baseline points="1,5 9,5"/>{texts}</TextLine>'
    table = f'<TableRegion id="r"><TableCell>{line}</TableCell><TextRegion>{coords}</TextRegion></TableRegion>'
    yield "page", "img_1.xml", f'<PcGts><Page imageWidth="20" imageHeight="20">{order}{table}</Page></PcGts>'


def cloud_files(quad):
    """Samples of the answers of services."""
    vertices = [{"x": x, "y": y} for x, y in quad]
    shares = [{"x": x / 20, "y": y / 20} for x, y in quad]
    for outline in ({"vertices": vertices}, {"normalized_vertices": shares}):
        placed = {"boundingBox": outline, "confidence": 0.5}
        word = placed | {"symbols": [{"text": "a", "property": {"detectedBreak": {"type": 4}}}]}
        page = {"width": 20, "height": 20, "blocks": [{"paragraphs": [placed | {"words": [word, word]}]}]}
        response = {"fullTextAnnotation": {"pages": [page]}, "context": {"uri": "gs://a/img_1.png"}}
        yield "google-vision", "img_1.json", {"responses": [response, {}] if "vertices" in outline else [response]}
    entry = {"description": "a", "boundingPoly": {"vertices": vertices}}
    yield "google-vision", "img_1.json", json.dumps(json.dumps({"textAnnotations": [entry, entry], "error": None}))

    bounds = {"BoundingBox": {"Left": 0.1, "Top": 0.1, "Width": 0.5, "Height": 0.25}}
    line = {"BlockType": "LINE", "Geometry": bounds, "Relationships": [{"Type": "CHILD", "Ids": ["w"]}]}
    word = {"BlockType": "WORD", "Id": "w", "Text": "a", "Confidence": 50, "Geometry": {"Polygon": shares}, "Page": 1}
    first = {"JobStatus": "SUCCEEDED", "NextToken": "t", "Blocks": [{"BlockType": "PAGE"}, line]}
    yield "textract", "img_1.json", [first, {"Blocks": [word, {"BlockType": "TABLE"}]}]

    word = {"content": "a", "polygon": [1, 1, 9, 1, 9, 5, 1, 5], "confidence": 0.5, "span": {"offset": 0, "length": 1}}
    lines = [{"content": "a", "polygon": vertices, "spans": [word["span"]]}]
    page = {"pageNumber": 1, "width": 10, "height": 10, "unit": "inch", "lines": lines, "words": [word]}
    yield "azure", "img_1.json", {"status": "succeeded", "analyzeResult": {"pages": [page], "tables": [{}]}}
    lines = [{"boundingPolygon": vertices, "words": [{"text": "a", "boundingPolygon": vertices}]}]
    yield "azure", "img_1.json", {"metadata": {"width": 20, "height": 20}, "readResult": {"blocks": [{"lines": lines}]}}
    lines = [{"boundingBox": "1,1,8,4", "words": [{"text": "a", "boundingBox": "1,1,8,4"}]}]
    yield "azure", "img_1.json", {"language": "en", "textAngle": 0, "regions": [{"lines": lines}]}


def matlab_files():
    """A format's name, the file's name, and its variables."""

    def cells(*values):
        return np.fromiter(values, object)[None]

    boxes = np.array([[[1, 1], [9, 1], [9, 5], [1, 5]]] * 3, float).T
    arrays = {"charBB": boxes, "wordBB": boxes[..., :2], "imnames": "img_1.png", "txt": np.array(["a ", "bc"])}
    yield "synthtext", "gt.mat", {name: cells(value) for name, value in arrays.items()}
    crop = {"ImgName": "img_1.png", "chars": "ab", "charBB": np.array([[1, 1, 4, 4], [5, 1, 4, 4]], np.uint8)}
    yield "iiit5k", "testCharBound.mat", {"testCharBound": crop}
    crop = {"ImgName": "img_1.png", "GroundTruth": "AB", "smallLexi": cells("AB", "CD")}
    yield "iiit5k", "testdata.mat", {"testdata": crop}
    yield "totaltext", "poly_gt_img_1.mat", {"polygt": cells("x:", boxes[0, :, 0], "y:", boxes[1, :, 0], "a", "h")}
