import pytest
from hypothesis import given
from hypothesis import strategies as st

import rrcdata
from rrcdata import Region
from tests.helpers import ARC, CORNERS, QUAD, box, codes, files, finding, ids, refused, regions, scene, texts, tree

OUTLINE = ",".join(str(value) for point in ARC for value in point)


@pytest.fixture
def read(tmp_path):
    def call(content, format=None, name="gt_img_1.txt", **options):
        return rrcdata.read(files(tmp_path / "in", {name: content}), format=format, **options)

    return call


@pytest.mark.parametrize(
    "text",
    ["$100,000", '"SCAN"', "#01-15", "25,000", "1,250,000", "36,000,000,000", ",", " x", "x ", "a\u2028b", "####"],
)
def test_ic15_text_is_all_after_the_eighth_comma(read, text):
    dataset = read(f"{QUAD},OPEN\n{QUAD},{text}\n")
    assert (dataset.format, texts(dataset)) == ("ic15", ["OPEN", text])


def test_missing_text_is_not_do_not_care(read, tmp_path):
    dataset = read(f"{QUAD}\n{QUAD},###\n{QUAD},\n")
    assert [(r.text, r.ignore) for r in regions(dataset)] == [(None, False), (None, True), ("", False)]
    rrcdata.write(dataset, tmp_path / "out", format="ic15")
    assert tree(tmp_path / "out") == tree(tmp_path / "in")


CLEAN = f"{QUAD},Tea\n{QUAD},###\n{QUAD},Two words\n"
SAVED_AS = {
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR only": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "joined files": CLEAN.replace("\n1", "\n\ufeff1"),
    "Ctrl-Z": CLEAN + "\x1a",
    "empty rows": "\n  \n" + CLEAN.replace("\n", "\n,,,,,,,,\n"),
    "header": "x1,y1,x2,y2,x3,y3,x4,y4,text\n" + CLEAN,
    "title": "Labels of 3 May\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "comma and space": CLEAN.replace(",", ", "),
    "wide commas": CLEAN.replace(",", "，"),
    "wide digits": CLEAN.replace("90", "９０"),
    "decimals": CLEAN.replace("90", "90.0"),
    "exponents": CLEAN.replace("90", "9e+01"),
    "plus signs": CLEAN.replace("90", "+90"),
    "decimal commas": CLEAN.replace(",", ";").replace("90", "90,0"),
    "quoted cells": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "trailing blanks": CLEAN.replace("\n", " \n"),
    "indented": "  " + CLEAN,
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    dataset = read(SAVED_AS[how])
    assert dataset.format == "ic15"
    assert regions(dataset) == [Region(CORNERS, "Tea"), Region(CORNERS, ignore=True), Region(CORNERS, "Two words")]


def test_a_space_is_separator_only_where_the_numbers_have_one(read):
    dataset = read(f"{QUAD}, kept\n{QUAD.replace(',', ', ')}, dropped\n{QUAD}, ###\n")
    assert texts(dataset) == [" kept", "dropped", " ###"]
    assert codes(dataset) == {"separator-space": 1, "padded-mark": 1}


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ('10 10 90 30 "3,50"', "3,50"),
        ('10, 10, 90, 30, "19\\""', '19"'),
        ('10, 10, 90, 30, "IN\\\\OUT"', "IN\\OUT"),
        ('10, 10, 90, 30, " "', " "),
        ("10,10,90,30,4078", "4078"),
        ("10,10,90,30,0,6", "0,6"),
        ('10,10,90,30,"break', '"break'),
        ('10,10,90,30,"', '"'),
        ("10,10,90,30", None),
    ],
)
def test_ic13_spellings(read, tmp_path, line, text):
    dataset = read(line + "\n")
    assert (dataset.format, regions(dataset)) == ("ic13", [Region(CORNERS, text)])
    rrcdata.write(dataset, tmp_path / "out", format="ic13")
    assert texts(rrcdata.read(tmp_path / "out")) == [text]


@pytest.mark.parametrize(
    ("tails", "expected"),
    [
        (["0.9", "1"], [(0.9, None, None), (1, None, None)]),
        (["0.9,1,000", "1e-05,b"], [(0.9, None, "1,000"), (1e-5, None, "b")]),
        (["0.9,Latin", "0.5,Arabic"], [(0.9, "Latin", None), (0.5, "Arabic", None)]),
        (["Latin,a,b", "None,###"], [(None, "Latin", "a,b"), (None, "None", None)]),
        (["0.9", "SALE"], [(None, None, "0.9"), (None, None, "SALE")]),
        (["15", "20"], [(None, None, "15"), (None, None, "20")]),
    ],
)
def test_fields_are_inferred_only_where_all_lines_agree(read, tails, expected):
    dataset = read("".join(f"{QUAD},{tail}\n" for tail in tails), name="res_img_1.txt")
    assert [(r.confidence, r.script, r.text) for r in regions(dataset)] == expected
    assert dataset.role == "results"


def test_named_fields_overrule_inference(read):
    assert texts(read(f"{QUAD},0.9\n{QUAD},0.5\n", "ic15:fields=text", "res_1.txt")) == ["0.9", "0.5"]
    error = refused(read, f"{QUAD},0.9\n{QUAD},SALE\n", "ic15:fields=confidence", "res_1.txt")
    assert "line 2" in str(error) and "no confidence" in str(error)


def test_a_price_in_the_truth_is_no_confidence(read):
    assert texts(read(f"{QUAD},0.99\n")) == ["0.99"]


@pytest.mark.parametrize("tail", [",BEND", "", ",1996"])
def test_one_outline_among_many_quadrilaterals_makes_polygons(read, tail):
    dataset = read(f"{QUAD}{tail}\n" * 20 + f"{OUTLINE}{tail}\n")
    assert dataset.format == "polygons"
    assert regions(dataset)[-1] == Region(ARC, tail[1:] or None)


def test_a_pentagon_with_text_is_an_outline(read):
    assert read(f"{QUAD},A\n{QUAD},B\n{QUAD},5,20,C\n").format == "polygons"


@pytest.mark.parametrize(("line", "format", "cure"), [(OUTLINE, "ic15", "polygons"), (QUAD, "ic13", "ic15")])
def test_a_format_with_too_few_points_is_refused(read, line, format, cure):
    assert f"--from {cure}" in str(refused(read, f"{line},TEXT\n", format))


def test_two_readings_are_both_named(read):
    error = refused(read, f"{QUAD},5,20\n")
    assert "--from ic15" in str(error) and "--from polygons" in str(error)


def test_polygon_marker(read):
    dataset = read(f"{OUTLINE},####4,5\n{OUTLINE},#######\n{OUTLINE},1996\n")
    assert [(r.points, r.text, r.ignore) for r in regions(dataset)] == [
        (ARC, "4,5", False),
        (ARC, None, True),
        (ARC, "1996", False),
    ]


TEXT = st.text(st.sampled_from(list('0159,. "\\#-aé口;\t')), min_size=1, max_size=7).filter(lambda text: text != "###")


@pytest.mark.parametrize("format", ["ic13", "ic15:fields=text", "mlt:fields=script+text", "polygons"])
@pytest.mark.parametrize("role", ["truth", "results"])
@given(values=st.lists(TEXT, min_size=1, max_size=4))
def test_any_text_survives(tmp_path_factory, format, role, values):
    folder = tmp_path_factory.mktemp("texts")
    dataset = scene(*(box(10, 10, 90, 30, text, script="Latin") for text in ["plain", *values]))
    rrcdata.write(dataset, folder, format=f"{format}{',' if ':' in format else ':'}role={role}")
    assert texts(rrcdata.read(folder, format=format)) == texts(dataset)


@given(text=TEXT)
def test_polygon_results_keep_confidence_and_text_apart(tmp_path_factory, text):
    folder, dataset = (
        tmp_path_factory.mktemp("results"),
        scene(Region(ARC, text, confidence=0.5), Region(ARC, "x", confidence=1)),
    )
    rrcdata.write(dataset, folder, format="polygons")
    assert rrcdata.read(folder) == dataset


def test_every_fault_is_listed_and_can_be_skipped(tmp_path):
    source = files(
        tmp_path, {"gt_1.txt": f"{QUAD},a\n\n10,10,9O,10\n", "gt_2.txt": f"x,10,90,10,90,30,10,30,b\n{QUAD},c\n"}
    )
    places = finding(refused(rrcdata.read, source), "bad-line").places
    assert [(place.file[-8:], place.line) for place in places] == [("gt_1.txt", 3), ("gt_2.txt", 1)]
    dataset = rrcdata.read(source, skip_invalid=True)
    assert (texts(dataset), codes(dataset)) == (["a", "c"], {"bad-line": 2})


def test_ids_order_and_files_that_are_no_labels(tmp_path):
    names = ["set/b/gt_img_1.txt", "set/a/GT_img_10.TXT", "set/a/gt_img_2.txt"]
    strays = {
        "README.txt": b"\xff",
        "notes.txt": "Labelled in May.",
        "__MACOSX/set/._gt_img_1.txt": b"\0\5",
        "a.jpg": b"",
    }
    dataset = rrcdata.read(files(tmp_path, dict.fromkeys(names, QUAD) | strays))
    assert ids(dataset) == ["a/img_2", "a/img_10", "b/img_1"]


def test_two_files_for_one_picture_are_refused(tmp_path):
    error = refused(rrcdata.read, files(tmp_path, {"gt_img_1.txt": QUAD, "res_img_1.txt": QUAD}))
    assert "gt_img_1.txt" in str(error) and "res_img_1.txt" in str(error)


@pytest.mark.parametrize("odd", ["nan,WORD", "WORD"])
def test_one_odd_line_is_named_instead_of_turning_all_confidences_into_text(read, odd):
    error = refused(read, f"{QUAD},0.9,WORD\n" * 9 + f"{QUAD},{odd}\n", name="res_1.txt")
    assert finding(error, "bad-line").places[0].line == 10


def test_an_unknown_or_missing_script_does_not_turn_all_scripts_into_text(read):
    dataset = read("".join(f"{QUAD},{tail}\n" for tail in ["Latin,a", "Tifinagh,b", "Arabic,###", "###", "Latin,c"]))
    assert (dataset.format, texts(dataset)) == ("mlt", ["a", "b", None, None, "c"])


@pytest.mark.parametrize("values", [["12, Main Street", "7, Oak Road"], ["Chinese", "Japanese", "Korean"]])
def test_texts_that_only_resemble_scripts(read, values):
    assert texts(read("".join(f"{QUAD},{value}\n" for value in values))) == values


@pytest.mark.parametrize("damaged", ["1O,40,B", ",9,110,10,B", "10,nan,B"])
def test_a_damaged_outline_is_not_read_as_text(read, damaged):
    assert "not a number" in str(refused(read, f"{OUTLINE},A\n{OUTLINE},{damaged}\n"))


def test_a_damaged_first_line_is_no_title(read):
    assert "bad-line" in codes(refused(read, "nan," * 8 + f"A\n{QUAD},B\n"))


def test_a_text_that_would_fit_as_a_point_is_warned_of(read):
    dataset = read(f"{QUAD},A\n{QUAD},5,20\n")
    assert (texts(dataset), codes(dataset)) == (["A", "5,20"], {"maybe-outline": 1})


def test_decimal_outlines_with_a_confidence_and_a_numeric_text(read):
    dataset = read(f"{OUTLINE}.5,0.93,2019\n{OUTLINE}.5,0.8,a\n", name="res_1.txt")
    assert [(len(r.points), r.confidence, r.text) for r in regions(dataset)] == [(8, 0.93, "2019"), (8, 0.8, "a")]


def test_x_y_width_height_is_refused_until_it_is_named(read, tmp_path):
    content = "200,150,100,30\n10,10,80,20\n"
    assert "ic13:box=xywh" in str(refused(read, content))
    dataset = read(content, "ic13:box=xywh")
    assert regions(dataset) == [box(200, 150, 300, 180), Region(CORNERS)]
    rrcdata.write(dataset, tmp_path / "back.txt", format="ic13:box=xywh")
    assert (tmp_path / "back.txt").read_text() == content.replace(",", ", ")
    assert codes(read(content, "ic13:box=corners")) == {"inverted-box": 1}


def test_one_box_drawn_backwards_is_only_warned_of(read):
    assert codes(read("90,30,10,10\n" + "10,10,90,30\n" * 3)) == {"inverted-box": 1}


def test_notes_and_misnamed_files_among_labels_are_named(tmp_path):
    contents = {"gt_1.txt": QUAD, "info.txt": "images: 1, 2, 3", "list.txt": "1\n2", "empty.txt": "", "gt_2_txt": QUAD}
    dataset = rrcdata.read(files(tmp_path, contents))
    assert (ids(dataset), codes(dataset)) == (["1"], {"passed-over": 4})


def test_one_picture_can_be_written_as_one_file(read, tmp_path):
    rrcdata.write(read(f"{QUAD},a"), tmp_path / "one.txt", format="ic13")
    assert (tmp_path / "one.txt").read_text() == '10, 10, 90, 30, "a"\n'
