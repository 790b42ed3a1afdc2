"""The dialects of lists of crops, and the lists that only look like them."""

from pathlib import Path

import pytest

import rrcdata
from tests.helpers import QUAD, codes, files, finding, ids, picture, refused, regions, texts

RULE = "-" * 80 + "\n"
HEADING = f"{RULE}{'image_path':25}\t{'predicted_labels':25}\tconfidence score\n{RULE}"


def listed(folder, content, name="list.txt"):
    return files(folder, {name: content}) / name


def numbered(*labels, separator="\t"):
    return "".join(f"w{number}.png{separator}{label}\n" for number, label in enumerate(labels))


@pytest.mark.parametrize(
    "content",
    [
        "a.png    low tide\nlong.png    $1,200\nc.png    7\n",
        "a.png    low tide\nlong.png $1,200\nc.png    7\n",
        "a.png\t\tlow tide\nlong.png\t\t$1,200\nc.png\t\t7\n",
        "a.png   \tlow tide  \nlong.png\t$1,200    \nc.png   \t7         \n",
        "a.png,low tide,\nlong.png,$1,200,\nc.png,7,\n",
        "low tide\ta.png\n$1,200\tlong.png\n7\tc.png\n",
        "low tide a.png\n$1,200 long.png\n7 c.png\n",
        "low tide,a.png\n$1,200,long.png\n7,c.png\n",
        '["a.png"]\tlow tide\nlong.png\t$1,200\nc.png\t7\n',
    ],
)
def test_other_layouts_read_like_the_clean_list(tmp_path, content):
    dataset = rrcdata.read(listed(tmp_path, content))
    assert (ids(dataset), texts(dataset)) == (["a", "long", "c"], ["low tide", "$1,200", "7"])
    assert {found.severity for found in dataset.findings} <= {"info"}


def test_a_blank_on_only_some_lines_stays(tmp_path):
    assert texts(rrcdata.read(listed(tmp_path, "a.png A\nb.png  B\nc.png C \n"))) == ["A", " B", "C "]


def test_clovaais_log_with_a_heading_for_every_batch(tmp_path):
    rows = [f"{'demo/a.png':25}\t{'shake shack':25}\t0.9999\n", f"{'demo/b.png':25}\t{'london':25}\t0.0012\n"]
    dataset = rrcdata.read(listed(tmp_path, HEADING + HEADING.join(rows)))
    assert [(r.text, r.confidence) for r in regions(dataset)] == [("shake shack", 0.9999), ("london", 0.0012)]
    assert (dataset.format, set(codes(dataset))) == ("word-list", {"assumed-reading", "fields-inferred"})


def test_several_pictures_share_a_label(tmp_path):
    dataset = rrcdata.read(listed(tmp_path, '["a.jpg", "a_blur.jpg"]\t北门\nb.jpg\tOPEN\n'))
    assert list(zip(ids(dataset), texts(dataset), strict=True)) == [("a", "北门"), ("a_blur", "北门"), ("b", "OPEN")]


@pytest.mark.parametrize(("separator", "format"), [(" ", "word-list"), ("\t", "word-list"), (",", "words")])
def test_a_share_after_every_text_is_a_confidence(tmp_path, separator, format):
    path = listed(tmp_path, numbered(f"OPEN{separator}1.0", f"24{separator}9.5e-05", separator=separator))
    dataset = rrcdata.read(path)
    assert [(region.text, region.confidence) for region in regions(dataset)] == [("OPEN", 1.0), ("24", 9.5e-05)]
    assert codes(dataset) == {"fields-inferred": 1}
    assert texts(rrcdata.read(path, format=f"{format}:fields=text"))[0] == f"OPEN{separator}1.0"


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_names_without_extensions_need_their_pictures(tmp_path, separator):
    path = listed(tmp_path, f"001{separator}low tide\n002{separator}12\n")
    assert "--images" in finding(refused(rrcdata.read, path), "unrecognised").cure
    picture(tmp_path / "crops/001.jpg")
    picture(tmp_path / "crops/002.png")
    dataset = rrcdata.read(path, images=tmp_path / "crops")
    assert [(s.file_name, s.regions[0].text) for s in dataset] == [("001.jpg", "low tide"), ("002.png", "12")]
    assert texts(rrcdata.read(tmp_path)) == ["low tide", "12"]


def test_bars_are_quotes_only_round_a_comma(tmp_path):
    path = listed(tmp_path, '1,|INC.,|\n2,|\n3,|a|\n4,a|b\n5,"Hi"\n')
    assert texts(rrcdata.read(path, format="words")) == ["INC.,", "|", "|a|", "a|b", '"Hi"']


def test_a_list_of_paths_with_blanks_has_no_labels(tmp_path):
    assert "unrecognised" in codes(refused(rrcdata.read, listed(tmp_path, "my crops/a.png\nmy crops/b.png\n")))


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (numbered("54 310 7 1288 19", "3 87 945", separator=" "), "word-list"),
        (numbered("54,310,7", "3,87,945,2,2"), "word-list"),
        (numbered("120,200,260,236", "180,150,215,184", separator=","), "words"),
        (numbered("120,200,260,236,AB 12", "80,150,215,184,XY 34", separator=","), "words"),
        ("./1/2/41_Harbour_348.jpg 348\n./1/3/5_Harbour_474.jpg 474\n", "word-list"),
        (numbered(*range(1, 9)), "word-list"),
        ("0,a.png,OPEN\n1,b.png,SHUT\n", "words"),
        (numbered("('OPEN', 0.96)", "('SHUT', 0.5)"), "word-list"),
        (numbered("'OPEN'", "'SHUT'", "'LATE'", separator=","), "words"),
        (numbered(": OPEN", ": SHUT", separator=" "), "word-list"),
        ("img/1.jpg\tgt/1.txt\nimg/2.jpg\tgt/2.txt\n", "word-list"),
        ("".join(f"{QUAD},'{text}'\n" for text in "ABC"), "ic15"),
    ],
)
def test_implausible_texts_are_refused_until_the_format_is_named(tmp_path, content, format):
    path = listed(tmp_path, content)
    doubt = finding(refused(rrcdata.read, path), "implausible")
    assert doubt.places[0].file == str(path) and f"--from {format}" in doubt.cure
    assert "implausible" in codes(rrcdata.validate(path))
    rrcdata.convert(path, tmp_path / "settled.parquet", from_format=format)
    assert len(texts(rrcdata.read(tmp_path / "settled.parquet"))) == content.count("\n")


@pytest.mark.parametrize(
    "labels",
    [
        ["12", "7", "133", "9", "41", "2"],
        ["101", "102", "103", "104", "105", "106"],
        ["00001", "00002", "00003", "00004", "00005"],
        ["0.99", "0.50", "0.25"],
        ["1,250,000", "12,400,000", "3,000,000"],
        ["01 05 2021", "24 12 1999", "03 11 2020"],
        ["4111 1111 1111 1111", "5500 0000 0000 0004"],
        ["-5", "-12", "(1)", "[2]"],
        ["'tis", "“Yes,”", "he said,", "and went."],
    ],
)
def test_ordinary_numbers_and_signs_are_texts(tmp_path, labels):
    dataset = rrcdata.read(listed(tmp_path, numbered(*labels)))
    assert (texts(dataset), dataset.findings) == (labels, ())


def test_the_verdict_does_not_depend_on_where_batches_end(tmp_path):
    path = listed(tmp_path, numbered("1 2 3", *["OPEN"] * 5))
    assert sum(len(batch) for batch in rrcdata.scan(path, batch_size=1)) == 6


def test_a_copy_keeps_its_columns(cli):
    files(".", {"list.txt": "a.png\tw7\tOPEN\tday\nb.png\tw8\tA\tnight\n"})
    assert cli("filter", "list.txt", "copy.txt", "--from", "word-list:column=3", "--min-length", "2").status == 0
    assert Path("copy.txt").read_text("utf-8") == "a.png\tw7\tOPEN\tday\n"


@pytest.mark.parametrize(
    ("labels", "separator"),
    [(['"A"', '"B"'], "tab"), (["A ", "B ", "C "], "tab"), ([" A", " B"], "space"), (["A 0.99", "B 0.50"], "space")],
)
def test_a_list_that_would_be_misread_is_written_only_on_request(tmp_path, labels, separator):
    crops = rrcdata.Dataset(
        rrcdata.Sample(f"w{i}", [rrcdata.Region(text=text)], kind="word") for i, text in enumerate(labels)
    )
    format = f"word-list:separator={separator}"
    assert "lost-text" in codes(refused(rrcdata.write, crops, tmp_path / "a.txt", format=format))
    rrcdata.write(crops, tmp_path / "a.txt", format=f"{format},fields=text")
    assert texts(rrcdata.read(tmp_path / "a.txt", format="word-list:fields=text")) == labels
