"""Files that parse in a wrong way as well as in the right one."""

import csv
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import (
    ARC,
    CORNERS,
    QUAD,
    box,
    codes,
    files,
    finding,
    ids,
    paddle_lines,
    picture,
    refused,
    regions,
    scene,
    texts,
)

pytestmark = pytest.mark.usefixtures("here")
OUTLINE = ",".join(str(value) for point in ARC for value in point)


def read(content, name="gt_img_1.txt", **options):
    return rrcdata.read(files(".", {name: content}) / name, **options)


def quads(*tails):
    return "".join(f"{QUAD},{tail}\n" for tail in tails)


def test_four_hashes_are_a_marker_only_where_the_file_shows_it():
    files("gt", {"gt_1.txt": quads("VISA", "####1234"), "gt_2.txt": quads("####5678"), "gt_3.txt": quads("12,50", "a")})
    assert texts(rrcdata.read("gt")) == ["VISA", "####1234", "####5678", "12,50", "a"]
    assert texts(read(quads("####a", "####12"))) == ["a", "12"]
    assert texts(read(quads("0.5,####a", "0.7,####12"), "res_1.txt")) == ["a", "12"]
    assert texts(read(quads("a", "####12,50"))) == ["a", "12,50"]
    assert "--from polygons" in str(refused(read, quads("####a", "####b"), format="ic15"))


@pytest.mark.parametrize("masked", [["#### #### 1234"], ["########1234"], ["####12", "####34"]])
def test_masked_numbers_are_texts(masked):
    files("gt", {"gt_1.txt": quads(*masked), "gt_2.txt": quads("VISA", "b")})
    assert texts(rrcdata.read("gt")) == [*masked, "VISA", "b"]


def test_a_number_among_outlines_is_no_further_point():
    dataset = read(f"{OUTLINE},CURVED\n{QUAD},25,000\n{OUTLINE},1,025,000\n{OUTLINE}\n{OUTLINE},055\n")
    assert [(len(r.points), r.text) for r in regions(dataset)] == [
        (8, "CURVED"),
        (4, "25,000"),
        (8, "1,025,000"),
        (8, None),
        (8, "055"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        quads("a", f"Room 12{QUAD},b", "c"),
        quads("a", "25100,50,190,50,190,70,100,70,b", "c"),
        quads("a", f"2019{QUAD},50", "c"),
        quads("a", f"b {QUAD},50", "c"),
        '1, 1, 9, 9, "a"\n1, 1, 9, 9, "b" 2, 2, 8, 8, "c"\n',
        "1,1,9,9,a\n1,1,9,9,b10,60,50,90,25\n",
        f"{QUAD}\n{QUAD}{QUAD}\n{QUAD}\n",
        f"{OUTLINE},a\n{OUTLINE},b{OUTLINE},c\n",
        quads("Latin,a", f"Latin,b{QUAD},Latin,c"),
        '1, 1, 9, 9, "a"\n1, 1, 9, 9, "b"2, 2, 8, 8, "c"\n',
        "1,1,9,9,a\n1,1,9,9,b2,2,8,8,c\n",
        "a.png\tOPEN\nb.png\tEXITc.png\tBAR\n",
        "a.png OPEN\nb.png EXITc.png BAR\n",
        "a.png,OPEN\nb.png,EXITc.png,BAR\n",
        '1, 1, 9, 9, "a"\n1, 1, 9, 9, "b\n',
        '1 1 9 9 "a"\n1 1 9 9 b"\n1 1 9 9 "c"\n',
        'a.png, "a"\nb.png, EXIT"\n',
    ],
)
def test_a_line_that_swallowed_another_or_lost_a_quote_is_named(content):
    assert [place.line for place in finding(refused(read, content), "bad-line").places] == [2]


def test_tesseracts_table_is_no_outlines():
    header = "level page_num block_num par_num line_num word_num left top width height conf text\n"
    table = (header + "5 1 1 1 1 1 10 10 80 20 96.5 OPEN\n").replace(" ", "\t")
    assert "--from tesseract" in str(refused(read, table, "img_1.tsv", format="polygons"))
    assert regions(read(table, "img_1.tsv")) == [Region(CORNERS, "OPEN", confidence=0.965, level="word")]


def test_quoted_crops_that_ran_together_are_told_apart():
    assert texts(read('a.png, "A"\nb.png, "say \\"B\\""c.png, "C"\n')) == ["A", 'say "B"', "C"]


@pytest.mark.parametrize(
    "values",
    [
        ["Rooms 1,2,3,4,5,6,7,8", "Routes:1,3,7,12,15,22,41,56"],
        ["May 5, 2020", "June 6, 2021", "July 7, 2022"],
        ["12,50", "3,99", "$1,000"],
        ["Smith, J", "Lee, K", "Tea, hot"],
        ["see a.png", "b"],
    ],
)
def test_ordinary_texts_trip_no_rule(values):
    assert texts(read(quads(*values), format="ic15")) == values
    for separator in ",\t":
        assert texts(read("".join(f"w_{i}.png{separator}{text}\n" for i, text in enumerate(values)))) == values


@pytest.mark.parametrize("start", [[1, 1, 9, 9], QUAD.split(","), ["{}.png"]])
@pytest.mark.parametrize(("name", "delimiter"), [("gt_1.csv", ","), ("gt_1.csv", ";"), ("gt_1.tsv", "\t")])
def test_cells_that_a_csv_writer_quoted(start, name, delimiter):
    values = ["OPEN", '12" PIZZA', "Tea, cakes; buns", "a\\b, c", "EXIT"]
    with open(name, "w", encoding="utf-8", newline="") as file:
        rows = ([*(str(cell).format(i) for cell in start), text] for i, text in enumerate(values))
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert texts(rrcdata.read(name)) == values


@pytest.mark.parametrize(
    "line",
    [
        QUAD + ",{},{}",
        OUTLINE + ",{},{}",
        '1,1,9,9,"{}",{}',
        QUAD.replace(",", " ") + " {} {}",
        QUAD + ",{}\t{}",
        QUAD + ",{} {}",
        QUAD + ",Latin,{},{}",
        "{2}.png,{0},{1}",
        "{2}.png {0} {1}",
    ],
)
def test_a_confidence_after_the_text(line):
    expected = [("OPEN", 0.93), ("Tea, hot", 1.0), ("B52", 0.125)]
    dataset = read("".join(line.format(*pair, i) + "\n" for i, pair in enumerate(expected)), "res_1.txt")
    assert [(r.text, r.confidence) for r in regions(dataset)] == expected


def test_a_line_without_its_confidence_is_named():
    error = refused(read, quads("a,0.5", "b,n/a", "c,０．７"), "res_1.txt")
    assert [place.line for place in finding(error, "bad-line").places] == [2]


def test_a_confidence_is_written_after_the_text_on_request():
    rrcdata.write(scene(Region(CORNERS, "a,b", confidence=0.5)), "res_1.txt", format="ic15:fields=text+confidence")
    assert Path("res_1.txt").read_text() == quads("a,b,0.5")


@pytest.mark.parametrize(
    ("line", "settled", "text"),
    [
        ("{}.png\tOPEN\twriter_1", "word-list:column=2", "OPEN"),
        ("{}.png\t7\tOPEN", "word-list:column=3", "OPEN"),
        ("{}.png,OPEN,writer_1", "words:fields=text", "OPEN,writer_1"),
        ('{}.png, "OPEN", 90', "words:fields=text+confidence", "OPEN"),
        (QUAD + ",OPEN, -0.0{}", "ic15:fields=text+confidence", "OPEN"),
        (QUAD + ",出口,中文", "ic15:fields=text", "出口,中文"),
        (QUAD + ",OPEN\tann", "ic15:fields=text", "OPEN\tann"),
        ("{0}.png\ten\t{0}", "word-list:column=3", "0"),
        (QUAD + ",OPEN,class{}", "ic15:fields=text", "OPEN,class0"),
    ],
)
def test_a_further_column_is_no_part_of_the_text(line, settled, text):
    content = "".join(line.format(i) + "\n" for i in range(3))
    assert "column" in str(refused(read, content))
    assert texts(read(content, format=settled))[0] == text


@pytest.mark.parametrize("format", ["ic15", "lsvt", "rects", "totaltext", "td500"])
def test_pictures_that_differ_in_extension_read_back_apart(format):
    rrcdata.write(read(paddle_lines("1.jpg", "1.png", "2.jpg")), "out", format=format)
    assert ids(rrcdata.read("out")) == ["1.jpg", "1.png", "2"]


@pytest.mark.parametrize("mark", ["### ", '"###"', " '###'", "＃＃＃"])
def test_a_mark_as_people_type_it_is_never_learnt(mark):
    source = files("gt", {"gt_img_1.txt": quads("OPEN", mark)})
    rrcdata.crop(source, "words.parquet", images=picture("images/img_1.png").parent, style="ic15")
    rrcdata.convert(source, "paddle", to_format="paddle")
    rrcdata.repair(source, "mended", only="trim")
    assert texts(rrcdata.read("words.parquet")) == ["OPEN"]
    assert [r.ignore for name in ("paddle", "mended") for r in regions(rrcdata.read(name))] == [False, True] * 2
    assert rrcdata.lexicon.charset(source).words == tuple("ENOP")
    assert rrcdata.lexicon.weak(source, rule="all").words == ("OPEN",)


STUDIO = {"original_width": 200, "original_height": 100, "value": {"x": 25, "y": 50, "radiusX": 10, "radiusY": 20}}
ROUND = {
    "a.json": {"shapes": [{"label": "STOP", "shape_type": "circle", "points": [[50, 50], [62, 66]]}]},
    "a.xml": '<annotations><image name="a.png"><ellipse cx="50" cy="50" rx="20" ry="20"/></image></annotations>',
    "tasks.json": [{"data": {"image": "a.png"}, "annotations": [{"result": [STUDIO]}]}],
}


@pytest.mark.parametrize("name", ROUND)
def test_circles_and_ellipses_are_outlines(name):
    points = np.array(regions(read(ROUND[name], name))[0].points)
    assert np.allclose(np.linalg.norm(points - 50, axis=1), 20) and (points.min(), points.max()) == (30, 70)


def test_a_copy_has_the_circle_again_and_a_painted_region_is_not_dropped():
    rrcdata.write(read(ROUND["a.json"], "a.json"), "out", format="labelme")
    assert json.loads(Path("out/a.json").read_text())["shapes"][0]["points"] == [[50, 50], [62, 66]]
    assert "bad-record" in codes(refused(read, ROUND["a.xml"].replace("ellipse", "mask"), "a.xml"))


def test_coco_boxes_that_can_only_be_corners():
    def coco(*boxes):
        images = [{"id": 1, "file_name": "a.png", "width": 200, "height": 100}]
        return regions(read({"images": images, "annotations": [{"image_id": 1, "bbox": b} for b in boxes]}, "a.json"))

    assert coco([120, 60, 190, 90], [10, 10, 90, 30]) == [box(120, 60, 190, 90), Region(CORNERS)]
    assert coco([120, 60, 90, 20], [10, 10, 80, 20]) == [box(120, 60, 210, 80), Region(CORNERS)]


SPLIT = Dataset(
    Sample(name, [Region(CORNERS, "a")], split=split)
    for name, split in zip("abc", ["dev/1", "test", None], strict=True)
)


def test_parquet_partitions_are_columns():
    pq.write_to_dataset(SPLIT.table, "table", partition_cols=["kind", "split"])
    assert sorted(rrcdata.read("table"), key=lambda sample: sample.id) == list(SPLIT)
    assert rrcdata.read("table/kind=scene/split=test")[0].split == "test"


def test_what_another_program_did_to_the_table():
    region = {"text": "###", "reviewer": "ann", "note": None}
    table = pa.Table.from_pylist([{"id": "a", "regions": [region], "camera": 7, "__index_level_0__": 3}])
    pq.write_table(table, "edited.parquet")
    expected = Sample(
        "a", [Region(ignore=True, extra={"parquet": {"reviewer": "ann"}})], extra={"parquet": {"camera": 7}}
    )
    assert list(rrcdata.read("edited.parquet")) == list(Dataset(table)) == [expected]
    assert rrcdata.read("edited.parquet").findings == ()


def test_a_column_of_dates_is_kept_as_text():
    dates = pa.array([1_577_836_800 * 10**9] * 3, pa.timestamp("ns"))
    assert Dataset(SPLIT.table.append_column("taken", dates))[0].extra["parquet"]["taken"].startswith("2020-01-01")


def test_results_stay_results_without_the_metadata():
    table = scene(Region(CORNERS, confidence=0.5)).table
    pq.write_table(table.replace_schema_metadata(None), "rewritten.parquet")
    rrcdata.convert("rewritten.parquet", "out", to_format="ic15", strict=True)
    assert Path("out/res_img_1.txt").read_text() == quads(0.5)
