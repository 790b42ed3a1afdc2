"""CSV and TSV with a header."""

import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import ARC, QUAD, box, codes, files, finding, ids, picture, rect, refused, regions, texts

CROPS = {"a": "007", "b": 'Oak, "Elm"', "c": "NA"}


def table(folder, content, name="labels.csv"):
    return files(folder, {name: content}) / name


@pytest.mark.parametrize(
    "content",
    [
        'image,text\na.png,007\nb.png,"Oak, ""Elm"""\nc.png,NA\n',
        ',FILE NAME,Label\n0,a.png,007\n1,b.png,"Oak, ""Elm"""\n2,c.png,NA\n',
        'Unnamed: 0,gt,path,\n0,007,a.png,\n1,"Oak, ""Elm""",b.png,\n2,NA,c.png,\n',
        '\ufeffsep=;\r\nBild;Text\r\na.png;007\r\n;\r\nb.png;"Oak, ""Elm"""\r\nc.png;NA\r\n',
        '"image","words"\n"a.png","007"\n"b.png","Oak, ""Elm"""\n"c.png","NA"',
        'image, text\na.png, 007\nb.png, "Oak, ""Elm"""\nc.png, NA\n',
        'label\tpath\n007\ta.png\nOak, "Elm"\tb.png\nNA\tc.png\n',
        'filename,words\na.png,007\nb.png,Oak, "Elm"\nc.png,NA\n',
        'image,text\na.png,007\nimage,text\nb.png,"Oak, ""Elm"""\nc.png,NA\n',
        'id,label\na,007\nb,"Oak, ""Elm"""\nc,NA\n',
    ],
)
def test_crops_as_people_save_them(tmp_path, content):
    dataset = rrcdata.read(table(tmp_path, content))
    assert (dataset.format, dataset.findings) == ("table", ())
    assert dict(zip(ids(dataset), texts(dataset), strict=True)) == CROPS
    assert {(sample.kind, sample.regions[0].extra) for sample in dataset} == {("word", None)}


def test_a_title_above_the_header_is_passed_over(tmp_path):
    dataset = rrcdata.read(table(tmp_path, "Shop signs, March\n\nimage,text\na.png,OPEN\n"))
    assert (texts(dataset), codes(dataset)) == (["OPEN"], {"title-line": 1})


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (['"Come in', 'and out"'], ['"Come in', 'and out"']),
        (['"Fresh"', "1,250"], ['"Fresh"', "1,250"]),
        (['"Fresh"', '5" nail'], ['"Fresh"', '5" nail']),
        (['"Fresh"', '"1,250"'], ["Fresh", "1,250"]),
        (['"two\nlines"', "back\\slash"], ["two\nlines", "back\\slash"]),
    ],
)
def test_one_row_shows_whether_easyocrs_list_has_quoting(tmp_path, rows, expected):
    content = "filename,words\n" + "".join(f"{number}.jpg,{row}\n" for number, row in enumerate(rows))
    assert texts(rrcdata.read(table(tmp_path, content))) == expected


@pytest.mark.parametrize(
    "content",
    [
        "image,xmin,ymin,xmax,ymax,text\na.jpg,10.5,20,90,40,OPEN\nb.jpg,,,,,\na.jpg,10,50,90,70,###\n",
        "Text;Height;Width;Top;Left;Path\nOPEN;20;79,5;20;10,5;a.jpg\n;;;;;b.jpg\n###;20;80;50;10;a.jpg\n",
        "file,x,y,w,h,text,difficult\na.jpg,10.5,20,79.5,20,OPEN,0\nb.jpg\na.jpg,10,50,80,20,,TRUE\n",
        'image,text,points\na.jpg,OPEN,"10.5 20 90 20 90 40 10.5 40"\nb.jpg,,[]\n'
        'a.jpg,###,"[[10, 50], [90, 50], [90, 70], [10, 70]]"\n',
        "image,x1,y1,x2,y2,x3,y3,x4,y4,text\na.jpg,10.5,20,90,20,90,40,10.5,40,OPEN\nb.jpg,,,,,,,,,\n"
        "a.jpg,10,50,90,50,90,70,10,70,###\n",
    ],
)
def test_rows_with_boxes_are_the_regions_of_scenes(tmp_path, content):
    first, second = rrcdata.read(table(tmp_path, content))
    assert list(first.regions) == [box(10.5, 20, 90, 40, "OPEN"), box(10, 50, 90, 70, ignore=True)]
    assert (first.kind, second.id, list(second.regions)) == ("scene", "b", [])


@pytest.mark.parametrize(("size", "width"), [("640,480", 640), ("80,20", None)])
def test_a_size_beside_corners_is_the_pictures_unless_it_is_the_boxs(tmp_path, size, width):
    content = f"filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,{size},plate,10,20,90,40\n"
    (sample,) = rrcdata.read(table(tmp_path, content))
    assert (sample.width, sample.regions[0].points, sample.regions[0].text) == (width, rect(10, 20, 90, 40), None)


def test_a_table_without_pictures_names_is_its_own_pictures(tmp_path):
    files(tmp_path, {"gt_a.csv": "text,left,top,width,height\nOPEN,10,20,80,20\n", "gt_b.csv": "text,x,y,w,h\n"})
    assert [(sample.id, len(sample.regions)) for sample in rrcdata.read(tmp_path)] == [("a", 1), ("b", 0)]


def test_a_folders_column_keeps_pictures_of_one_name_apart(tmp_path):
    content = "path,filename,xmin,ymin,xmax,ymax\nday,1.jpg,1,2,30,40\nnight/,1.jpg,1,2,30,40\n"
    assert ids(rrcdata.read(table(tmp_path, content))) == ["day/1", "night/1"]


@pytest.mark.parametrize(
    ("separator", "cell", "right"),
    [
        (",", '"1,090"', 1090),
        (",", "1.090", 1.09),
        (";", "1,090", 1.09),
        (";", "1\xa0090", 1090),
        (";", "1.090,5", 1090.5),
    ],
)
def test_thousands_and_decimals(tmp_path, separator, cell, right):
    content = "image,xmin,ymin,xmax,ymax\na.jpg,0,20,X,40\n".replace(",", separator).replace("X", cell)
    assert regions(rrcdata.read(table(tmp_path, content)))[0].points[1] == (right, 20)


def test_a_number_that_may_be_either_is_refused(tmp_path):
    assert "thousands" in str(refused(rrcdata.read, table(tmp_path, "image;x;y;w;h\na.jpg;0;20;1.090;40\n")))


def test_confidences_make_results(tmp_path):
    dataset = rrcdata.read(table(tmp_path, "image;conf;text\na.png;0,5;A\nb.png;75%;B\nc.png;1e-2;C\n"))
    assert (dataset.role, [region.confidence for region in regions(dataset)]) == ("results", [0.5, 0.75, 0.01])


@pytest.mark.parametrize(
    ("content", "mentions", "option", "text"),
    [
        ("image,first,second\na.png,A,B\n", ["first", "second"], "text=second", "B"),
        ("image,text,label\na.png,A,B\n", ["text", "label"], "text=LABEL", "B"),
        ("image,writer\na.png,w7\n", ["writer"], "text=writer", "w7"),
        ("left_eye,right_eye,text\na.png,b.png,A\n", ["left_eye", "right_eye"], "image=right_eye", "A"),
        ('image,bbox,text\na.png,"[1, 2, 30, 40]",A\n', ["bbox"], "xywh=bbox", "A"),
        ("image,cx,cy,w,h,text\na.png,5,6,3,4,A\n", ["cx"], "points=none", "A"),
        ("image,x,y,w,h,angle,text\na.png,5,6,3,4,30,A\n", ["angle"], "xywh=x+y+w+h", "A"),
        ("image,x,y,w,h,class\na.png,5,6,3,4,A\na.png,9,9,3,4,B\n", ["class"], "text=class", "A"),
    ],
)
def test_unclear_columns_are_listed_and_an_option_settles_them(tmp_path, content, mentions, option, text):
    path = table(tmp_path, content)
    message = finding(refused(rrcdata.read, path), "ambiguous-format").message
    assert all(mention in message for mention in [*mentions, "labels.csv"])
    assert texts(rrcdata.read(path, format=f"table:{option}"))[0] == text


def test_the_only_other_column_is_the_text(tmp_path):
    dataset = rrcdata.read(table(tmp_path, "FILENAME,IDENTITY\na.jpg,SIMON\n"))
    assert (texts(dataset), codes(dataset)) == (["SIMON"], {"assumed-reading": 1})


def test_a_column_that_is_not_there_is_named_with_those_that_are(tmp_path):
    message = str(refused(rrcdata.read, table(tmp_path, "image,Inhalt\na.png,A\n"), format="table:text=Text"))
    assert "'Text'" in message and "'Inhalt'" in message


def test_the_truths_column_is_not_scored_as_the_predictions(tmp_path):
    path = table(tmp_path, "image,gt,pred\na.png,OPEN,OPEN\nb.png,LATE,LATF\n")
    assert rrcdata.evaluate(path, path, protocol="words").metrics["accuracy"] == 0.5
    assert rrcdata.evaluate(path, path, protocol="words", pred_format="table:text=pred").metrics["accuracy"] == 0.5


@pytest.mark.parametrize(
    "row",
    [
        "b.png,1,2,30,40,Oak, Elm",
        "b.png,1,two,30,40,A",
        "b.png,50,2,30,40,A",
        "b.png,,,,,A",
        ",1,2,30,40,A",
        "Total,1,2,30,40,",
        'b.png,1,2,30,40,"Come in\nc.png,1,2,30,40,and out"',
    ],
)
def test_a_row_that_is_not_understood_is_named(tmp_path, row):
    path = table(tmp_path, f"image,xmin,ymin,xmax,ymax,text\na.png,1,2,30,40,OPEN\n{row}\n")
    assert finding(refused(rrcdata.read, path), "bad-line").places[0].line == 3
    assert texts(rrcdata.read(path, skip_invalid=True)) == ["OPEN"]


def test_a_table_among_lines_of_points_does_not_hide_them(tmp_path):
    files(tmp_path, {"gt_1.txt": f"{QUAD},OPEN\n", "summary.csv": "image,text\n1.jpg,a shop\n"})
    assert "ambiguous-format" in codes(refused(rrcdata.read, tmp_path))


def test_a_workbook_is_to_be_saved_as_csv(tmp_path):
    assert "CSV" in str(refused(rrcdata.read, table(tmp_path, b"\xd0\xcf\x11\xe0", "labels.xls")))


def crops(*words):
    return Dataset(
        Sample(f"w{i}", [Region(text=text)], kind="word", file_name=f"w{i}.png") for i, text in enumerate(words)
    )


def test_no_cell_is_written_as_a_formula(tmp_path):
    words = ["=1+1", "+49 30", "-5", "@home", "'=quoted", "'90s", "007", "出口"]
    rrcdata.write(crops(*words), tmp_path / "a.csv", format="table", strict=True)
    with open(tmp_path / "a.csv", encoding="utf-8-sig", newline="") as file:
        cells = [row["text"] for row in csv.DictReader(file)]
    assert cells == ["'=1+1", "'+49 30", "'-5", "'@home", "''=quoted", "'90s", "007", "出口"]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert texts(rrcdata.read(tmp_path / "a.csv")) == words
    rrcdata.write(crops("-5"), tmp_path / "plain.csv", format="table:guard=false")
    assert '"-5"' in (tmp_path / "plain.csv").read_text("utf-8")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("a1 ,;\t\n\"'\\=-.", max_size=6), min_size=1, max_size=4), st.sampled_from(["csv", "tsv"]))
def test_any_texts_read_back(tmp_path_factory, words, suffix):
    path = tmp_path_factory.mktemp("table") / f"a.{suffix}"
    rrcdata.write(crops(*words, "OPEN"), path, format="table", strict=True)
    assert texts(rrcdata.read(path)) == [*words, "OPEN"]


def test_outlines_that_are_no_boxes_read_back(tmp_path):
    scenes = Dataset([Sample("a", [Region(ARC, "BAKERY"), box(1, 2, 30, 40, "faint", ignore=True)], file_name="a.jpg")])
    rrcdata.write(scenes, tmp_path / "a.csv", format="table", strict=True)
    assert list(rrcdata.read(tmp_path / "a.csv")) == list(scenes)


def test_a_copy_keeps_other_columns_pictures_and_the_named_columns(cli):
    files(".", {"in/list.csv": "Nr;Datei;Inhalt;label\n1;a.png;Straße;gut\n2;b.png;A;unscharf\n"})
    picture("in/a.png")
    picture("in/b.png")
    reading = "table:image=Datei,text=Inhalt"
    assert cli("filter", "in", "out", "--from", reading, "--min-length", "2", "--strict").status == 0
    (region,) = regions(rrcdata.read("out", format=reading))
    assert (region.text, region.extra) == ("Straße", {"table": {"Nr": "1", "other_label": "gut"}})
    assert Path("out/a.png").exists()


def accuracy(folder, predictions):
    files(folder, {"gt.csv": "image,text\na.png,OPEN\nb.png,EXIT\n", "model.csv": predictions})
    return rrcdata.evaluate(folder / "gt.csv", folder / "model.csv", protocol="words").metrics["accuracy"]


@pytest.mark.parametrize(
    "header",
    ["gt,pred", "ground_truth,prediction", "truth,pred", "actual,predicted", "expected,prediction", "target,ocr"],
)
def test_of_truth_and_prediction_each_side_takes_its_own(tmp_path, header):
    assert accuracy(tmp_path, f"image,{header}\na.png,OPEN,OPEN\nb.png,EXIT,EX1T\n") == 0.5
    both = tmp_path / "model.csv"
    assert texts(rrcdata.read(both)) == ["OPEN", "EXIT"]
    assert rrcdata.evaluate(both, both, protocol="words").metrics["accuracy"] == 0.5


@pytest.mark.parametrize("answers", [("OPEN", "EX1T"), ("0PEN", "EX1T")])
@pytest.mark.parametrize(("truth", "model"), [("soll", "prediction"), ("ground_truth", "text"), ("target", "text")])
def test_a_models_answers_are_not_taken_for_the_truth_beside_them(tmp_path, truth, model, answers):
    both = table(tmp_path, f"image,{truth},{model}\na.png,OPEN,{answers[0]}\nb.png,EXIT,{answers[1]}\n")
    assert f"--gt-from 'table:text={truth}'" in str(refused(rrcdata.evaluate, both, both, protocol="words"))


@pytest.mark.parametrize("rows", ["gt,mine\na.png,OPEN,0\nb.png,EXIT,E", "label,mine\na.png,OPEN,OPEN\nb.png,EXIT,E"])
def test_the_truth_beside_an_unknown_column_is_not_scored_as_the_answer(tmp_path, rows):
    assert "table:text=mine" in str(refused(accuracy, tmp_path, f"image,{rows}\n"))


def test_predictions_may_have_columns_of_their_own(tmp_path):
    assert accuracy(tmp_path, "image,label,model,ms\na.png,OPEN,small,31\nb.png,EX1T,small,29\n") == 0.5


def test_boxes_of_several_pages_are_not_put_on_one_picture(tmp_path):
    path = table(tmp_path, "sheet,xmin,ymin,xmax,ymax,text\np1,1,1,9,5,a\np2,1,1,9,5,b\n")
    assert "table:image=sheet" in str(refused(rrcdata.read, path))
    assert ids(rrcdata.read(path, format="table:image=sheet")) == ["p1", "p2"]
    assert ids(rrcdata.read(path, format="table:image=none")) == ["labels"]


def test_one_label_on_every_box_may_be_a_class(tmp_path):
    rows = "".join(f"car_{number}.png,1,1,9,5,plate\n" for number in range(10))
    dataset = rrcdata.read(table(tmp_path, "image,xmin,ymin,xmax,ymax,label\n" + rows))
    assert finding(dataset, "assumed-reading").severity == "warning"


def test_bare_quotes_join_no_rows_where_the_names_have_no_extension(tmp_path):
    dataset = rrcdata.read(table(tmp_path, 'id\ttext\n1\t"Come\n2\tin"\n3\tnow\n'))
    assert texts(dataset) == ['"Come', 'in"', "now"]


@pytest.mark.parametrize(
    "content",
    [
        "image,text\na.png,x,0.9\nb.png,y,0.8\n",
        "image,width,text\na.png,1e30,x\n",
        "image,text,by\na.png,x\nb.png\nc.png,y\n",
    ],
)
def test_a_row_that_does_not_fit_its_header_is_named(tmp_path, content):
    assert set(codes(refused(rrcdata.read, table(tmp_path, content)))) == {"bad-line"}


def test_a_copy_keeps_the_do_not_care_crops(tmp_path):
    rrcdata.filter(table(tmp_path, "image,text\na.png,###\nb.png,x\n"), tmp_path / "copy.csv")
    assert [region.ignore for region in regions(rrcdata.read(tmp_path / "copy.csv"))] == [True, False]


def test_pandas_loads_the_export(tmp_path):
    import pandas as pd

    rrcdata.write(crops('Oak, "Elm"', "two\nlines", "出口"), tmp_path / "a.csv", format="table")
    assert pd.read_csv(tmp_path / "a.csv").to_dict("list") == {
        "image": ["w0.png", "w1.png", "w2.png"],
        "text": ['Oak, "Elm"', "two\nlines", "出口"],
    }
