"""The commands that go through their source in batches give what they would give for the whole."""

import statistics
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample, lexicon
from rrcdata.core import limits
from rrcdata.core.ids import id_of
from rrcdata.files.progress import BAR
from tests.helpers import ARC, CORNERS, box, codes, files, ids, noise, picture, refused, texts

UPSIDE_DOWN = CORNERS[2:] + CORNERS[:2]
regions = st.builds(
    Region,
    st.sampled_from([CORNERS, UPSIDE_DOWN, ARC, ((210.5, 110), (290, 112), (288, 130.25), (209, 128))]),
    st.sampled_from(["OPEN", "to", " Tea", "NULL", "caf\u00e9", "cafe\u0301", "出口", "", None]),
    ignore=st.sampled_from([False, False, True]),
    script=st.sampled_from([None, "Latin"]),
)
scenes = st.lists(st.tuples(st.lists(regions, max_size=3), st.sampled_from(["train", "extra"])), min_size=2, max_size=6)
COMMANDS = {
    "validate": lambda source: rrcdata.validate(source, charset="OPENto", max_length=3, images=source.parent),
    "info": rrcdata.info,
    "weak": lexicon.weak,
    "charset": lexicon.charset,
    "filter": lambda source: rrcdata.filter(source, min_length=3, split="train", exclude_ids=["img_2"]),
    "transform": lambda source: rrcdata.transform(source, case="lower", replace=[("to", "")], to_level="line"),
    "filter by script": lambda source: rrcdata.filter(source, script="latin", drop_empty=True),
}


def small_batches(size):
    return mock.patch.multiple(limits, BATCH_PICTURES=size, SPOOL_BYTES=0)


def outcome(command, source):
    try:
        result = command(source)
    except rrcdata.RrcdataError as error:
        return error.findings
    return result, str(result.to_dict()), list(getattr(result, "dataset", ()))


@pytest.mark.parametrize("name", COMMANDS)
@settings(max_examples=12)
@given(rows=scenes, size=st.integers(1, 2))
def test_results_do_not_depend_on_the_batch_size(name, rows, size):
    with tempfile.TemporaryDirectory() as folder:
        samples = [Sample(f"img_{i}", held, split=split) for i, (held, split) in enumerate(rows, 1)]
        for number in (1, 3, 4, 9):
            noise(Path(folder, f"img_{number}.png"))
        source = Path(folder, "labels.parquet")
        rrcdata.write(Dataset(samples), source)
        whole = outcome(COMMANDS[name], source)
        with small_batches(size):
            assert outcome(COMMANDS[name], source) == whole


@settings(max_examples=30)
@given(widths=st.lists(st.floats(0, 1e6) | st.sampled_from([0, 30, 30.01, 30.02]), min_size=1, max_size=9))
def test_the_median_is_exact(widths):
    with tempfile.TemporaryDirectory() as folder, small_batches(2):
        samples = [Sample(f"img_{i}", [box(0, 0, width, 9, "a")]) for i, width in enumerate(widths)]
        rrcdata.write(Dataset(samples), Path(folder, "a.parquet"))
        spread = rrcdata.info(Path(folder, "a.parquet")).box_width
    assert (spread.min, spread.median, spread.max) == (min(widths), statistics.median(widths), max(widths))
    assert spread.mean == pytest.approx(statistics.fmean(widths))


pieces = st.sampled_from(["a", "7", ".", "..", "/", "\\", "~", "C:", "gt_", "RES_", "poly_gt_", "é", ".txt", ".png"])
names = st.builds(
    lambda start, end: "".join(start) + end, st.lists(pieces, min_size=1), st.sampled_from([".jpg", ".PNG"])
)


@settings(max_examples=150)
@given(name=names, text=st.text('ab "\\,.#0出', max_size=6))
def test_a_plain_line_reads_as_it_does_with_an_empty_last_column(name, text):
    """Only the first is cut together with all the others."""
    with tempfile.TemporaryDirectory() as folder:
        lines = {"a.txt": f"z.jpg\tZ\n{name}\t{text}\n", "b.txt": f"z.jpg\tZ\n{name}\t{text}\t\n"}
        plain, other = (rrcdata.read(files(folder, lines) / each, format="word-list") for each in lines)
    assert plain == other
    assert ids(plain) == ["z", id_of(name)]


def test_ids_that_differ_only_far_from_their_start_or_in_length_are_not_repeats():
    stem = "x" * 16
    different = [stem, stem + "\0", stem + "a", stem + "b", "a" + stem, stem * 40 + "a", stem * 40 + "b"]
    assert ids(Dataset([Sample(each, []) for each in different])) == different


@pytest.mark.parametrize("indexed", [0, 100])
def test_pictures_that_are_not_at_their_paths_are_found_among_many(tmp_path, monkeypatch, indexed):
    monkeypatch.setattr(limits, "INDEXED_PICTURES", indexed)
    for width, name in enumerate(["a/1.png", "b/1.png", "a/TWO.jpg", "a/word_3.png", "c/4.png"], 10):
        picture(tmp_path / "crops" / name, (width, 8))
    files(tmp_path, {"list.txt": "a/1.png\tA\nb/1.png\tB\na/two.png\tC\na/3.png\tD\nb/4.png\tE\n"})
    with small_batches(1):
        dataset = rrcdata.read(tmp_path / "list.txt", images=tmp_path / "crops")
        assert codes(rrcdata.validate(tmp_path / "list.txt", images=tmp_path / "crops"))["unlabelled-picture"] == 1
    assert [sample.width for sample in dataset] == [10, 11, 12, 13, None]


@pytest.mark.parametrize("extension", [".png", ""])
def test_a_bare_name_does_not_take_the_picture_of_a_row_in_a_folder(tmp_path, extension):
    picture(tmp_path / "crops/val/1.png")
    samples = [Sample(name, [], file_name=name + extension if extension else None) for name in ("1", "val/1")]
    assert [sample.width for sample in rrcdata.read(Dataset(samples), images=tmp_path / "crops")] == [None, 200]


def test_an_id_that_two_files_fit_takes_neither(tmp_path):
    picture(tmp_path / "1.png")
    picture(tmp_path / "gt_1.png")
    assert codes(rrcdata.read(Dataset([Sample("1", [])]), images=tmp_path)) == {"ambiguous-picture": 1}


def test_every_kind_of_search_works_among_many_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INDEXED_PICTURES", 0)
    for number in range(4):
        noise(tmp_path / f"images/w{number}.png")
    files(tmp_path, {"a.txt": "w0.png\tA\nw1.png\tB\n", "b.txt": "w2.png\tC\n", "ids.txt": "w0\tA\nw3\tD\n"})
    merged = rrcdata.merge([tmp_path / "a.txt", tmp_path / "b.txt"], tmp_path / "out", to_format="lmdb")
    assert merged.written_images == 3
    assert [sample.width for sample in rrcdata.read(tmp_path / "ids.txt", images=tmp_path / "images")] == [200, 200]
    rrcdata.convert(tmp_path / "a.txt", tmp_path / "out.parquet", to_format="parquet:pictures=embed")
    assert codes(rrcdata.validate(tmp_path / "out.parquet", images=tmp_path / "images")) == {"unlabelled-picture": 2}


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        ({"min_length": 2}, ["Go", "G", "o", None, None]),
        ({"max_length": 1, "failing": "drop"}, ["I", "I"]),
        ({"text": "o"}, ["Go", "G", "o", None, None]),
    ],
)
def test_a_filter_lets_characters_go_with_their_word(conditions, kept):
    spelled = [("Go", "word", None), ("G", "char", 0), ("o", "char", 0), ("I", "word", None), ("I", "char", 3)]
    held = [Region(CORNERS, text, level=level, parent=parent) for text, level, parent in spelled]
    assert texts(rrcdata.filter(Dataset([Sample("a", held)]), **conditions).dataset) == kept


def test_sizes_are_not_tested_where_there_are_no_outlines():
    crops = Dataset([Sample("a", [Region(text="A")], kind="word")])
    assert "no outlines" in str(refused(rrcdata.filter, crops, min_height=10))


def test_a_filter_keeps_a_header_that_only_some_pictures_carry(tmp_path):
    coco = {
        "info": {"description": "x" * 100},
        "images": [{"id": i, "file_name": f"{i}.jpg", "width": 99, "height": 99} for i in range(4)],
        "annotations": [
            {"id": i, "image_id": i, "bbox": [1, 1, 9, 9], "text": "a", "category_id": 1} for i in range(4)
        ],
        "categories": [{"id": 1, "name": "text"}],
    }
    with mock.patch("rrcdata.core.headers._COPIES_BYTES", 1):
        rrcdata.convert(files(tmp_path, {"a.json": coco}) / "a.json", tmp_path / "a.parquet")
    with small_batches(1):
        rrcdata.filter(tmp_path / "a.parquet", tmp_path / "b.json", ids=["2", "3"], to_format="coco")
    assert "x" * 100 in (tmp_path / "b.json").read_text("utf-8")


def test_a_long_job_shows_its_progress_and_closes_every_bar(tmp_path):
    bars = []

    def new_bar(total, what):
        bars.append(mock.Mock(total=total, what=what))
        return bars[-1]

    files(tmp_path, {"list.txt": "".join(f"w{i}.png\tword\n" for i in range(7))})
    token = BAR.set(new_bar)
    try:
        with small_batches(2):
            result = rrcdata.filter(tmp_path / "list.txt", tmp_path / "out.parquet", min_length=2)
    finally:
        BAR.reset(token)
    done = {(bar.what, bar.total, sum(call.args[0] for call in bar.update.mock_calls)) for bar in bars}
    assert {("reading", 7, 7), ("filtering", 7, 7), ("writing", 7, 7)} <= done
    assert all(bar.close.called for bar in bars)
    assert texts(result.dataset) == ["word"] * 7
