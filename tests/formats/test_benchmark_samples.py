"""Small hand-written files in the shape in which each benchmark was released."""

import json

import numpy as np
import pytest
from scipy.io import savemat

import rrcdata
from rrcdata import Region
from tests.helpers import CORNERS, box, files, ids, label_lines, rect, regions, texts, tree

IC03_SCENES = """<?xml version="1.0" encoding="ISO-8859-1"?>
<tagset>
  <image>
    <imageName>market/stall.JPG</imageName>
    <resolution x="640" y="480" />
    <taggedRectangles>
      <taggedRectangle x="-2.0" y="20.0" width="62.0" height="30.0" offset="4.0" rotation="0.0" userName="ann">
        <tag>£5</tag>
        <segmentation><xOff>31</xOff></segmentation>
      </taggedRectangle>
    </taggedRectangles>
  </image>
  <image>
    <imageName>market/wall.JPG</imageName>
    <resolution x="320" y="240" />
    <taggedRectangles />
  </image>
</tagset>
""".encode("latin-1")

IC03_CHARACTERS = """<imagelist>
  <image file="char/1/1.jpg" tag="&amp;" />
  <image file="char/1/2.jpg" tag="&quot;" />
</imagelist>
"""

SVT = """<?xml version="1.0" encoding="utf-8"?>
<tagset>
  <image>
    <imageName>img/01_02.jpg</imageName>
    <address>1 Mill Lane</address>
    <lex>BAKERY,MILL,LANE</lex>
    <Resolution x="1280" y="720" />
    <taggedRectangles>
      <taggedRectangle height="20" width="80" x="10" y="10"><tag>BAKERY</tag></taggedRectangle>
    </taggedRectangles>
  </image>
</tagset>
"""

IC13_CHARACTERS = (
    '200 0 0 14 21 10 12 19 30 "7"\r\n'
    '0 200 0 24 13 22 10 27 16 """\r\n'
    "\r\n"
    '#0 0 200 55 20 50 10 60 30 " "\r\n'
    "\r\n"
    '9 9 9 75 20 70 10 80 30 "B"\r\n'
)

RECTS = {
    "chars": [
        {"ignore": 0, "transcription": "茶", "points": [10, 10, 30, 10, 30, 30, 10, 30]},
        {"ignore": 0, "transcription": "###", "points": [30, 10, 50, 10, 50, 30, 30, 30]},
    ],
    "lines": [
        {"ignore": 0, "transcription": "茶###", "points": [10, 10, 50, 10, 50, 30, 10, 30]},
        {"ignore": 1, "transcription": "###", "points": [10, 40, 50, 40, 50, 60, 10, 60]},
        {"ignore": 0, "transcription": "书店", "points": [-1, -1, -1, -1, -1, -1, -1, -1]},
    ],
}

TD500 = "0 0 10 10 80 20 0.000000\r\n1 1 100 50 60 20 -0.250000\r\n"

# The box, then seven points along the top and seven back along the bottom, as offsets from the box's corner.
CTW1500 = "100,200,160,225,0,5,10,3,20,1,30,0,40,1,50,3,60,5,60,25,50,23,40,21,30,20,20,21,10,23,0,25\n"

COCO_TEXT_RESULTS = [{"image_id": 7, "category_id": 1, "bbox": [10, 10, 80, 20], "utf8_string": "Tea", "score": 0.5}]

SAMPLES = [
    pytest.param("ic03", {"segmentation.xml": IC03_SCENES}, id="ic03 scenes"),
    pytest.param("ic03", {"char.xml": IC03_CHARACTERS}, id="ic03 characters"),
    pytest.param("svt", {"streets.xml": SVT}, id="svt"),
    pytest.param("ic13-chars", {"100_GT.txt": IC13_CHARACTERS}, id="ic13-chars"),
    pytest.param("rects", {"shop_1.json": RECTS}, id="rects"),
    pytest.param("td500", {"IMG_0001.gt": TD500, "IMG_0002.gt": ""}, id="td500"),
    pytest.param("ctw1500", {"1001.txt": CTW1500}, id="ctw1500"),
    pytest.param("cocotext", {"results.json": COCO_TEXT_RESULTS}, id="cocotext results"),
]


@pytest.fixture
def read(tmp_path):
    return lambda contents: rrcdata.read(files(tmp_path / "gt", contents))


@pytest.mark.parametrize(("format", "contents"), SAMPLES)
def test_the_format_is_recognised(read, format, contents):
    assert read(contents).format == format


@pytest.mark.parametrize(("format", "contents"), SAMPLES)
def test_a_copy_in_the_same_format_reads_the_same(read, tmp_path, format, contents):
    dataset = read(contents)
    rrcdata.write(dataset, f"{tmp_path}/copy/", format=format, strict=True)
    assert list(rrcdata.read(tmp_path / "copy")) == list(dataset)


def test_ic03_boxes_reach_from_x_to_x_plus_width_whatever_their_offset(read):
    (word,) = regions(read({"segmentation.xml": IC03_SCENES}))
    assert word.points == rect(-2, 20, 60, 50)
    assert word.text == "£5"


def test_ic03_pictures_have_their_sizes_and_may_be_empty(read):
    stall, wall = read({"segmentation.xml": IC03_SCENES})
    assert (stall.file_name, stall.width, stall.height) == ("market/stall.JPG", 640, 480)
    assert wall.regions == ()


def test_ic03_characters_are_crops(read):
    dataset = read({"char.xml": IC03_CHARACTERS})
    assert [sample.kind for sample in dataset] == ["word", "word"]
    assert texts(dataset) == ["&", '"']


def test_svt_has_its_size_under_a_capitalised_tag(read):
    (sample,) = read({"streets.xml": SVT})
    assert (sample.width, sample.height) == (1280, 720)
    assert sample.regions == (Region(CORNERS, "BAKERY"),)


def test_svt_serves_as_a_lexicon_for_each_picture(tmp_path):
    files(tmp_path, {"streets.xml": SVT})
    found = rrcdata.Dataset([rrcdata.Sample("img/01_02", [Region(CORNERS, "MILK")])])
    rrcdata.lexicon.apply(found, tmp_path / "out.parquet", lexicon=tmp_path / "streets.xml")
    assert texts(rrcdata.read(tmp_path / "out.parquet")) == ["MILL"]


def test_an_ic13_word_is_the_union_of_its_characters(read):
    dataset = read({"100_GT.txt": IC13_CHARACTERS})
    words = [(region.text, region.points) for region in regions(dataset) if region.level == "word"]
    assert ids(dataset) == ["100"]
    assert words == [('7"', rect(10, 10, 27, 30)), ("B", rect(70, 10, 80, 30))]


def test_ic13_characters_point_to_their_words(read):
    held = regions(read({"100_GT.txt": IC13_CHARACTERS}))
    links = [(region.text, held[region.parent].text) for region in held if region.parent is not None]
    assert links == [("7", '7"'), ('"', '7"'), ("B", "B")]


def test_an_ic13_row_that_starts_with_a_hash_is_do_not_care(read):
    held = regions(read({"100_GT.txt": IC13_CHARACTERS}))
    assert [region.points for region in held if region.ignore] == [rect(50, 10, 60, 30)]


def test_ic13_characters_are_written_as_they_were(read, tmp_path):
    rrcdata.write(read({"100_GT.txt": IC13_CHARACTERS}), tmp_path / "copy", format="ic13-chars")
    assert label_lines(tmp_path / "copy") == {"100_GT.txt": IC13_CHARACTERS.splitlines()}


def test_in_rects_only_the_flag_makes_do_not_care(read):
    assert regions(read({"shop_1.json": RECTS})) == [
        box(10, 10, 50, 30, "茶###", level="line"),
        box(10, 40, 50, 60, ignore=True, level="line"),
        box(-1, -1, -1, -1, "书店", level="line"),
        box(10, 10, 30, 30, "茶", level="char"),
        box(30, 10, 50, 30, "###", level="char"),
    ]


def test_rects_is_written_as_it_was(read, tmp_path):
    rrcdata.write(read({"shop_1.json": RECTS}), tmp_path / "copy", format="rects")
    assert json.loads(tree(tmp_path / "copy")["shop_1.json"]) == RECTS


def test_td500_is_written_as_it_was(read, tmp_path):
    rrcdata.write(read({"IMG_0001.gt": TD500, "IMG_0002.gt": ""}), tmp_path / "copy", format="td500")
    assert tree(tmp_path / "copy") == {"IMG_0001.gt": TD500.replace("\r", "").encode(), "IMG_0002.gt": b""}


def test_ctw1500_offsets_count_from_the_corner_of_the_box(read):
    (line,) = regions(read({"1001.txt": CTW1500}))
    assert line.points[:7] == ((100, 205), (110, 203), (120, 201), (130, 200), (140, 201), (150, 203), (160, 205))
    assert line.points[7:] == ((160, 225), (150, 223), (140, 221), (130, 220), (120, 221), (110, 223), (100, 225))


def test_ctw1500_test_lines_have_a_marker_before_the_text(read):
    outline = CTW1500.strip().split(",", 4)[4]
    dataset = read({"0001001.txt": f"{outline},####Tea, hot\n{outline},#######\n"})
    assert dataset.format == "polygons"
    assert [(region.text, region.ignore) for region in regions(dataset)] == [("Tea, hot", False), (None, True)]


def test_coco_text_results_have_a_corner_and_a_size(read):
    (word,) = regions(read({"results.json": COCO_TEXT_RESULTS}))
    assert (word.points, word.text, word.confidence) == (CORNERS, "Tea", 0.5)


@pytest.mark.parametrize(("variable", "shape"), [("polygt", (1, 4)), ("gt", (4, 1))])
def test_total_text_matlab_cells_have_x_before_y(tmp_path, variable, shape):
    xs = np.array([10, 90, 90, 10], np.int16).reshape(shape)
    ys = np.array([10, 10, 30, 30], np.int16).reshape(shape)
    cells = np.array([["x:", xs, "y:", ys, "Tea", "h"], ["x:", xs, "y:", ys, "#", "#"]], object)
    savemat(tmp_path / "poly_gt_img1.mat", {variable: cells})

    dataset = rrcdata.read(tmp_path)

    assert ids(dataset) == ["img1"]
    assert [region.points for region in regions(dataset)] == [CORNERS, CORNERS]
    assert [(region.text, region.ignore) for region in regions(dataset)] == [("Tea", False), (None, True)]
