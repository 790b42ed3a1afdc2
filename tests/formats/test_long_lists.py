"""Lists that are longer than a block of the file, than the sample that decides, and than a batch."""

import json
import zipfile

import pyarrow.parquet as pq
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.core import limits
from rrcdata.files import source
from rrcdata.formats.parsing import line_lists
from rrcdata.formats.trainers import huggingface_writer, lmdb
from tests.helpers import CORNERS, QUAD, archive, codes, files, finding, ids, noise, refused, regions, texts, tree

COUNT = 40
UNSAMPLED = 13  # the index of a line that does not decide


@pytest.fixture(autouse=True)
def everything_is_long(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 7)
    monkeypatch.setattr(line_lists, "SAMPLE_LINES", 9)
    monkeypatch.setattr(limits, "BATCH_PICTURES", 3)
    monkeypatch.setattr(limits, "SPOOL_BYTES", 0)
    monkeypatch.setattr(lmdb, "TRANSACTION_SAMPLES", 4)
    monkeypatch.setattr(huggingface_writer, "GROUP_REGIONS", 2)


def listed(folder, pattern, odd=None, name="gt.txt"):
    """A file with a line for each number, and one odd line among them."""
    lines = [pattern.replace("#", str(number)) for number in range(COUNT)]
    if odd:
        lines[UNSAMPLED] = odd
    return files(folder, {name: "\n".join(lines) + "\n"}) / name


def crops(folder, count):
    for number in range(count):
        noise(folder / f"w{number}.png", (8, 4))
    rows = [Sample(f"w{number}", [Region(text=f"T{number}")], kind="word") for number in range(count)]
    return Dataset(rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_blocks_may_end_inside_a_character_or_a_line_end(tmp_path, encoding, end):
    lines = [f"w{number}.png\t出口{number}" for number in range(COUNT)] + ["no label"]
    content = (end.join(lines) + end + "\x1a").encode(encoding)
    for path in (files(tmp_path, {"gt.txt": content}) / "gt.txt", archive(tmp_path / "gt.zip", {"gt.txt": content})):
        dataset = rrcdata.read(path, encoding=encoding, skip_invalid=True)
        assert texts(dataset) == [f"出口{number}" for number in range(COUNT)]
        assert [place.line for place in finding(dataset, "bad-line").places] == [COUNT + 1]


@pytest.mark.parametrize("content", ["a.png\tÄ\n".encode("utf-16-le"), "\ufeffa.png\tÄ\n".encode("utf-16-be")])
def test_utf_16_goes_by_its_mark_and_may_lack_one(tmp_path, content):
    files(tmp_path, {"gt.txt": content})
    assert texts(rrcdata.read(tmp_path / "gt.txt", encoding="utf-16")) == ["Ä"]


@pytest.mark.parametrize(
    ("name", "pattern"), [("gt.txt", "w#.png\t ＃＃＃"), ("gt.jsonl", '{"filename": "w#.png", "text": " ＃＃＃"}')]
)
def test_a_late_byte_that_does_not_decode_is_the_only_finding(tmp_path, name, pattern):
    path = listed(tmp_path, pattern, name=name)
    path.write_bytes(path.read_bytes() + b"last\xff\n")
    error = refused(rrcdata.read, path)
    assert codes(error) == {"bad-encoding": 1}
    assert f"line {COUNT + 1}: byte 0xFF" in str(error)


def test_a_line_past_the_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_LENGTH", 30)
    error = refused(rrcdata.read, listed(tmp_path, "w#.png\tA", odd="w.png\t" + "A" * 25))
    assert finding(error, "limit").places[0].line == UNSAMPLED + 1


def test_titles_and_blank_lines_are_not_sampled(tmp_path):
    lines = "".join(f"w{number}.png OPEN 0.75\n\n" for number in range(COUNT))
    files(tmp_path, {"list.txt": "My results\n" + lines})
    dataset = rrcdata.read(tmp_path / "list.txt")
    assert codes(dataset) == {"title-line": 1, "fields-inferred": 1}
    assert {(region.text, region.confidence) for region in regions(dataset)} == {("OPEN", 0.75)}


def test_columns_are_judged_by_the_whole_list(tmp_path):
    assert codes(rrcdata.read(listed(tmp_path, "w#.png\tA", odd="w.png\tA\tB"))) == {"extra-column": 1}
    assert codes(refused(rrcdata.read, listed(tmp_path, "w#.png\tA\tB"))) == {"extra-column": COUNT}
    dataset = rrcdata.read(listed(tmp_path, "w#.png\tA", odd="w.png\tA\tB"), format="word-list:column=3")
    assert texts(dataset)[UNSAMPLED] == "B"


@pytest.mark.parametrize(
    ("pattern", "odd", "cause"),
    [
        ("w#.png,Latin", "w.png,OPEN", "name a script"),
        ("w#.png, OPEN", "w.png,OPEN", "a space after the separator"),
        ('w#.png, "OPEN"', 'w.png, "OPEN', "stand in quotes"),
    ],
)
def test_a_line_that_contradicts_the_sample_is_an_error(tmp_path, pattern, odd, cause):
    error = refused(rrcdata.read, listed(tmp_path, pattern, odd))
    assert cause in finding(error, "bad-line").cause
    assert [place.line for place in finding(error, "bad-line").places] == [UNSAMPLED + 1]


@pytest.mark.parametrize(
    ("pattern", "odd"),
    [
        ('w#.png, "OPEN"', 'w.png,"OPEN"'),
        ('w#.png, "OPEN",', 'w.png, "OPEN"'),
        ('w#.png, "OPEN"', "w.png, OPEN"),
        ('w#.png, "OPEN"', "w.png,OPEN"),
    ],
)
def test_a_line_that_differs_harmlessly_is_read(tmp_path, pattern, odd):
    assert texts(rrcdata.read(listed(tmp_path, pattern, odd))) == ["OPEN"] * COUNT


def test_the_last_answer_counts_across_batches(tmp_path):
    answers = ["a", "b", "a", "c", "d", "e", "b", "a"]
    files(tmp_path, {"res.txt": "".join(f'{name}.png, "{name}{i}"\n' for i, name in enumerate(answers))})
    dataset = rrcdata.read(tmp_path / "res.txt")
    assert texts(dataset) == ["c3", "d4", "e5", "b6", "a7"]
    assert [place.line for place in finding(dataset, "repeated-id").places] == [1, 2, 3]


def test_coords_find_their_crops_in_any_batch(tmp_path):
    files(tmp_path, {"coords.txt": f"w30.png,{QUAD}\nother.png,{QUAD}\nw2.png,{QUAD}\n"})
    dataset = rrcdata.read(listed(tmp_path, 'w#.png, "A"'))
    assert [sample.id for sample in dataset if sample.regions[0].points] == ["w2", "w30"]
    assert codes(dataset) == {"lost-regions": 1}


def test_one_late_region_without_a_score_makes_a_list_truth(tmp_path):
    scored = json.dumps([{"transcription": "A", "points": CORNERS, "score": 0.5}])
    plain = json.dumps([{"transcription": "A", "points": CORNERS}])
    assert rrcdata.read(listed(tmp_path, f"p#.jpg\t{scored}")).role == "results"
    dataset = rrcdata.read(listed(tmp_path, f"p#.jpg\t{scored}", odd=f"p.jpg\t{plain}"))
    assert dataset.role == "truth"
    assert len(dataset) == COUNT


def test_a_project_is_flattened_by_all_its_names(tmp_path):
    names = ["a/1", "a/2", "a/3", "a/4", "b/1"]
    dataset = Dataset([Sample(name, [Region(CORNERS, "A")]) for name in names])
    for name in names:
        noise(tmp_path / f"images/{name}.jpg")
    rrcdata.convert(dataset, tmp_path / "out", to_format="paddle:project=true", images=tmp_path / "images")
    state = (tmp_path / "out/fileState.txt").read_text().splitlines()
    assert state == [f"out/{name.replace('/', '_')}.jpg\t1" for name in names]


def test_an_lmdb_is_numbered_across_batches(tmp_path):
    pytest.importorskip("lmdb")
    first = rrcdata.convert(crops(tmp_path, 10), f"{tmp_path}/a/", to_format="lmdb", images=tmp_path)
    assert codes(first)["lost-id"] == 10
    assert "lost-id" not in codes(rrcdata.convert(tmp_path / "a", f"{tmp_path}/b/", to_format="lmdb"))
    assert tree(tmp_path / "a") == tree(tmp_path / "b")
    dataset = rrcdata.read(tmp_path / "b")
    assert ids(dataset) == [f"image-{number:09}" for number in range(1, 11)]
    assert texts(dataset) == [f"T{number}" for number in range(10)]


def test_a_zip_has_its_pictures_before_their_list(tmp_path):
    rrcdata.convert(crops(tmp_path, 7), tmp_path / "out.zip", to_format="word-list", images=tmp_path)
    with zipfile.ZipFile(tmp_path / "out.zip") as packed:
        assert packed.namelist() == [*(f"w{number}.png" for number in range(7)), "labels.txt"]


def test_hugging_face_columns_and_types_come_from_all_the_rows(tmp_path):
    crops(tmp_path, 7)
    rows = [{"file_name": f"w{number}.png", "text": "A"} for number in range(7)]
    rows[2]["weight"] = 1
    rows[6] |= {"weight": 0.5, "writer": "Ann"}
    files(tmp_path, {"metadata.jsonl": "".join(json.dumps(row) + "\n" for row in rows)})
    rrcdata.convert(tmp_path / "metadata.jsonl", tmp_path / "out/all.parquet", to_format="hf", images=tmp_path)
    table = pq.read_table(tmp_path / "out/all.parquet")
    assert table["weight"].to_pylist() == [None, None, 1.0, None, None, None, 0.5]
    assert table["writer"].to_pylist() == [None] * 6 + ["Ann"]
    assert ids(rrcdata.read(tmp_path / "out/all.parquet")) == [f"w{number}" for number in range(7)]
