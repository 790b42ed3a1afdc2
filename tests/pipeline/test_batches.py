"""Where batches end changes nothing: not the rows, the findings, the refusals or the bytes that are written."""

import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.core import limits
from tests.helpers import ARC, CORNERS, QUAD, WRITABLE, codes, files, ids, noise, refused, tree

ONLY_CROPS = ["words", "word-list", "lmdb", "sidecar", "file-names"]
CROP_FORMATS = [*ONLY_CROPS, "parquet", "mmocr", "hf", "doctr", "table"]
SCENE_FORMATS = [name for name in WRITABLE if name not in (*ONLY_CROPS, "ic13-chars")]

texts = st.sampled_from(["OPEN", "$100,000", "0.99", "出口", '"A"', "two\nlines", "###", None])
regions = st.builds(
    Region,
    st.sampled_from([CORNERS, ARC, ((10.5, 10), (90, 12), (88, 30), (9, 28))]),
    texts,
    confidence=st.sampled_from([None, 0.25, 0.5]),
    script=st.sampled_from([None, "Latin"]),
    level=st.sampled_from([None, "line", "char"]),
    extra=st.sampled_from([None, {"other": {"note": 1}}, {"other": {"by": "x"}}]),
)
splits = st.sampled_from([None, "train", "test"])
scenes = st.lists(st.tuples(st.lists(regions, max_size=3), splits), min_size=2, max_size=6)
crops = st.lists(
    st.tuples(st.lists(st.builds(Region, text=texts), min_size=1, max_size=1), splits), min_size=2, max_size=6
)


@contextmanager
def batches_of(size):
    """Batches of a few pictures, of which all but the first wait in a temporary file."""
    with mock.patch.multiple(limits, BATCH_PICTURES=size, SPOOL_BYTES=0):
        yield


def stored(rows, kind, role, folder):
    """A Parquet file of the rows that remembers their pictures."""
    samples = [Sample(f"img_{i}", held, split=split, kind=kind) for i, (held, split) in enumerate(rows, 1)]
    for sample in samples:
        noise(folder / f"images/{sample.id}.png")
    rrcdata.convert(Dataset(samples, role=role), folder / "source.parquet", images=folder / "images")
    return folder / "source.parquet"


def converted(source, destination, format):
    try:
        return rrcdata.convert(source, f"{destination}/", to_format=format).findings, tree(destination)
    except rrcdata.RrcdataError as error:
        return error.findings, None


def added_up(datasets):
    total = Counter()
    for dataset in datasets:
        total.update({(found.code, found.severity, found.cause): found.count for found in dataset.findings})
    return total


def check_both_ways(rows, kind, role, format, size):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = stored(rows, kind, role, folder)
        whole = converted(source, folder / "a/out", format)
        with batches_of(size):
            assert converted(source, folder / "b/out", format) == whole
        if whole[1] is None:
            return
        try:
            dataset = rrcdata.read(folder / "a/out", format=format)
        except rrcdata.RrcdataError as error:
            assert (
                refused(list, rrcdata.scan(folder / "a/out", format=format, batch_size=size)).findings == error.findings
            )
            return
        batches = list(rrcdata.scan(folder / "a/out", format=format, batch_size=size))
        assert [sample for batch in batches for sample in batch] == list(dataset)
        assert {batch.role for batch in batches} == {dataset.role}
        assert max(map(len, batches)) <= size
        assert added_up(batches) == added_up([dataset])


@pytest.mark.parametrize("format", SCENE_FORMATS)
@settings(max_examples=8)
@given(rows=scenes, role=st.sampled_from(["truth", "results"]), size=st.integers(1, 3))
def test_scenes_do_not_depend_on_the_batch_size(format, rows, role, size):
    check_both_ways(rows, "scene", role, format, size)


@pytest.mark.parametrize("format", [*CROP_FORMATS, "parquet:shard_size=4,pictures=embed"])
@settings(max_examples=8)
@given(rows=crops, size=st.integers(1, 3))
def test_crops_do_not_depend_on_the_batch_size(format, rows, size):
    check_both_ways(rows, "word", "truth", format, size)


@pytest.mark.parametrize("size", [1, 2, 100])
def test_an_id_is_refused_wherever_it_comes_again(tmp_path, size):
    files(tmp_path, {"list.txt": "a.png\tA\nb.png\tB\nc.png\tC\na.png\tD\n"})
    error = refused(list, rrcdata.scan(tmp_path / "list.txt", batch_size=size))
    assert codes(error) == {"repeated-id": 1}
    assert "line 4" in str(error) and "line 1" in str(error)


@pytest.mark.parametrize("size", [1, 2, 100])
def test_the_first_of_two_pictures_with_one_stem_keeps_its_extension_too(tmp_path, size):
    files(tmp_path, {"list.txt": "a.png\tA\nb.png\tB\nc.png\tC\na.jpg\tD\n"})
    batches = rrcdata.scan(tmp_path / "list.txt", batch_size=size)
    assert [name for batch in batches for name in ids(batch)] == ["a.png", "b", "c", "a.jpg"]


def test_a_fault_ends_the_batches_and_all_faults_are_listed(tmp_path):
    lines = [f"{QUAD},ok", "1,2,bad", f"{QUAD},ok", "3,4,bad"]
    files(tmp_path, {f"gt_img_{i}.txt": line for i, line in enumerate(lines, 1)})
    seen = []
    error = refused(seen.extend, rrcdata.scan(tmp_path, format="ic15", batch_size=1))
    assert codes(error) == {"bad-line": 2}
    assert {name for batch in seen for name in ids(batch)} <= {"img_1"}


def test_skipped_lines_add_up_over_the_batches(tmp_path):
    files(tmp_path, {f"gt_img_{i}.txt": f"{QUAD},ok\n1,2,bad\n" for i in range(1, 6)})
    batches = list(rrcdata.scan(tmp_path, format="ic15", batch_size=2, skip_invalid=True))
    assert [len(batch) for batch in batches] == [2, 2, 1]
    assert sum(codes(batch).get("bad-line", 0) for batch in batches) == 5
