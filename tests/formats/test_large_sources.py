"""Sources with more files than the sample that their dialect is decided on, and other readers that work in batches."""

import zipfile

import pytest

import rrcdata
from rrcdata.core import limits
from rrcdata.files.source import Source
from rrcdata.formats.icdar import line_reader
from tests.helpers import QUAD, codes, files, finding, ids, picture, refused, regions, texts

BOX = "10,10,90,30"
SHARES = "0 0.1 0.1 0.9 0.1 0.9 0.3 0.1 0.3"


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    """Of twelve files, the sample is the first, the fourth, the seventh and the tenth."""
    monkeypatch.setattr(line_reader, "SAMPLE_FILES", 4)
    monkeypatch.setattr(line_reader, "SAMPLE_LINES", 4)


def twelve(folder, usual, *, prefix="gt_", last=None):
    contents = {f"{prefix}img_{number}.txt": usual for number in range(1, 13)}
    return files(folder, contents | {f"{prefix}img_12.txt": usual if last is None else last})


def summary(datasets):
    counts = {}
    for found in (found for dataset in datasets for found in dataset.findings):
        key = (found.code, found.severity, found.cause)
        counts[key] = counts.get(key, 0) + found.count
    return counts


@pytest.mark.parametrize(
    ("format", "prefix", "content"),
    [
        ("ic15", "gt_", f"title\n{QUAD},OPEN\n{QUAD},###\n1,2,bad"),
        ("ic15", "gt_", f"{QUAD},OPEN,\n{QUAD},###,"),
        ("ic15", "gt_", f"{QUAD.replace(',', ', ')}, OPEN"),
        ("ic15", "res_", f"{QUAD},0.5,OPEN"),
        ("ic15", "", f"{QUAD},OPEN,0.5"),
        ("ic15", "res_", f"{QUAD.replace(',', ';')};0,5"),
        ("mlt", "gt_", f"{QUAD},Latin,OPEN"),
        ("ic13", "gt_", f'{BOX},"a \\"b\\""\n{BOX},"c"\n{BOX},"half'),
        ("ic13", "gt_", f"{BOX},a\n" * 9 + "90,10,10,30,b"),
        ("ic13:box=xywh", "gt_", "90,10,10,30,b"),
        ("polygons:order=yx", "gt_", f"{QUAD},5,20,####12,50"),
    ],
)
@pytest.mark.parametrize("size", [1, 5, 100])
def test_batches_are_what_reading_it_all_at_once_gives(tmp_path, monkeypatch, format, prefix, content, size):
    twelve(tmp_path, content, prefix=prefix)
    batches = list(rrcdata.scan(tmp_path, format=format, batch_size=size, skip_invalid=True))
    monkeypatch.setattr(line_reader, "SAMPLE_FILES", 12)
    whole = rrcdata.read(tmp_path, format=format, skip_invalid=True)
    assert [sample for batch in batches for sample in batch] == list(whole)
    assert {batch.role for batch in batches} == {whole.role}
    assert summary(batches) == summary([whole])


@pytest.fixture
def files_read(monkeypatch):
    names = []
    text = Source.text

    def noting(source, name, data=None):
        names.append(name)
        return text(source, name, data)

    monkeypatch.setattr(Source, "text", noting)
    return names


@pytest.mark.parametrize(
    ("format", "line"),
    [("ic15", f"{QUAD},A"), ("td500", "0 0 10 10 80 20 0.0"), ("ic13-chars", '0 0 0 5 5 1 1 9 9 "a"')],
)
def test_the_first_batch_comes_before_the_last_file_is_read(tmp_path, files_read, format, line):
    first = next(iter(rrcdata.scan(twelve(tmp_path, line), format=format, batch_size=2)))
    assert ids(first) == ["img_1", "img_2"]
    assert "gt_img_12.txt" not in files_read


def test_a_source_no_larger_than_the_sample_is_read_once(tmp_path, files_read):
    files(tmp_path, {f"gt_img_{number}.txt": f"{QUAD},A" for number in range(1, 5)})
    rrcdata.read(tmp_path, format="ic15")
    assert len(files_read) == 4


@pytest.mark.parametrize(
    ("format", "usual", "rare", "text"),
    [
        ("ic15", QUAD, f"{QUAD},OPEN", "OPEN"),
        ("mlt", QUAD, f"{QUAD},Latin,OPEN", "OPEN"),
        ("ic15", f"{QUAD},0.5", f"{QUAD},0.5,OPEN", "OPEN"),
        ("polygons", QUAD, f"{QUAD},####12,50", "12,50"),
    ],
)
def test_a_text_that_the_sample_missed_is_read(tmp_path, format, usual, rare, text):
    dataset = rrcdata.read(twelve(tmp_path, usual, prefix="res_", last=f"{usual}\n{rare}"), format=format)
    assert texts(dataset) == [None] * 12 + [text]


@pytest.mark.parametrize("usual", [QUAD, f"{QUAD},OPEN,"])
def test_a_mark_that_the_sample_missed_is_read(tmp_path, usual):
    dataset = rrcdata.read(twelve(tmp_path, usual, last=f"{QUAD},###"), format="ic15")
    assert [region.ignore for region in regions(dataset)] == [False] * 11 + [True]


def test_a_sample_of_empty_files_is_widened(tmp_path):
    dataset = rrcdata.read(twelve(tmp_path, "", prefix="res_", last=f"{QUAD},0.5,OPEN"), format="ic15")
    assert [(region.confidence, region.text) for region in regions(dataset)] == [(0.5, "OPEN")]


@pytest.mark.parametrize(
    ("usual", "odd", "cause"),
    [
        (f"{QUAD},0.5,OPEN", f"{QUAD},OPEN", "no confidence follows the points"),
        (f"{QUAD},Latin,OPEN", f"{QUAD},OPEN", "no script follows the points"),
        (f"{QUAD},OPEN,", f"{QUAD},OPEN", "the other lines end in a separator, and this one does not"),
    ],
)
def test_a_line_that_contradicts_the_sample_is_refused(tmp_path, usual, odd, cause):
    twelve(tmp_path, usual, prefix="res_", last=f"{usual}\n{odd}")
    fault = finding(refused(rrcdata.read, tmp_path, format="ic15"), "bad-line")
    assert (fault.cause, fault.count) == (cause, 1)
    assert (fault.places[0].file, fault.places[0].line) == (str(tmp_path / "res_img_12.txt"), 2)
    assert "fields" in fault.cure


def test_impossible_boxes_throughout_are_refused_and_a_slip_is_not(tmp_path):
    error = refused(rrcdata.read, twelve(tmp_path / "xywh", "90,40,20,10,A"), format="ic13")
    assert codes(error) == {"inverted-box": 12}
    slip = twelve(tmp_path / "slip", f"{BOX},A", last="90,40,20,10,A")
    assert sum(codes(batch).get("inverted-box", 0) for batch in rrcdata.scan(slip, format="ic13", batch_size=1)) == 1


@pytest.mark.parametrize("size", [1, 100])
def test_a_table_loses_its_quotes_whatever_files_are_beside_it(tmp_path, size):
    files(twelve(tmp_path, f'{QUAD},"a, b"'), {"gt_img_13.csv": f'{QUAD},"a, b"'})
    batches = rrcdata.scan(tmp_path, format="ic15", batch_size=size)
    assert [text for batch in batches for text in texts(batch)] == ['"a, b"'] * 12 + ["a, b"]


def test_a_folder_of_notes_is_no_split(tmp_path):
    files(tmp_path, {"train/img_1.txt": f"{QUAD},A", "test/about.txt": "To be labelled."})
    assert [(sample.id, sample.split) for sample in rrcdata.read(tmp_path, format="ic15")] == [("img_1", None)]


def test_yolo_decides_ids_and_role_for_all_its_batches(tmp_path):
    files(tmp_path, {"labels/train/a.txt": f"{SHARES} 0.9", "labels/train/b.txt": "", "labels/val/a.txt": SHARES})
    batches = list(rrcdata.scan(tmp_path, format="yolo:size=100x100", batch_size=1))
    assert [name for batch in batches for name in ids(batch)] == ["train/a", "train/b", "val/a"]
    assert {batch.role for batch in batches} == {"truth"}


def test_yolo_takes_no_picture_by_a_name_that_a_later_batch_shares(tmp_path):
    files(tmp_path, {"set/one/a.txt": SHARES, "set/two/a.txt": SHARES})
    picture(tmp_path / "pictures/a.png")
    options = {"format": "yolo", "images": tmp_path / "pictures", "batch_size": 1}
    error = refused(lambda: list(rrcdata.scan(tmp_path / "set", **options)))
    assert codes(error) == {"no-size": 2}


def test_a_yolo_zip_does_not_depend_on_the_batch_size(tmp_path, monkeypatch):
    twelve(tmp_path / "gt", f"{QUAD},A")
    for number in range(1, 13):
        picture(tmp_path / f"gt/img_{number}.png", size=(200 + number, 100))
    rrcdata.convert(tmp_path / "gt", tmp_path / "whole.zip", to_format="yolo")
    monkeypatch.setattr(limits, "BATCH_PICTURES", 5)
    rrcdata.convert(tmp_path / "gt", tmp_path / "batches.zip", to_format="yolo")
    assert (tmp_path / "whole.zip").read_bytes() == (tmp_path / "batches.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "whole.zip") as packed:
        assert "manifest-val.txt" in packed.namelist()


def test_a_late_confidence_does_not_become_a_text(tmp_path):
    twelve(tmp_path, QUAD, prefix="res_", last=f"{QUAD},0.93,OPEN")
    assert "confidence" in finding(refused(rrcdata.read, tmp_path), "bad-line").cause


def test_a_word_that_lacks_its_script_does_not_become_one(tmp_path):
    files(tmp_path, {"gt.txt": "".join(f"word_{i}.png,Latin,OPEN\n" for i in range(20)) + "word_20.png,HI\n"})
    assert finding(refused(rrcdata.read, tmp_path / "gt.txt"), "bad-line").places[0].line == 21


def test_scan_reports_the_same_faults_as_read(tmp_path):
    path = files(tmp_path, {"words.txt": "a.jpg\tcafé\n".encode("cp1252")}) / "words.txt"
    scanned = refused(list, rrcdata.scan(path, format="word-list"))
    assert codes(scanned) == codes(refused(rrcdata.read, path, format="word-list")) == {"bad-encoding": 1}
