import dataclasses
import json
import pickle
import re
import subprocess
import sys
import typing
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, box, codes, refused, scene

SAMPLES = [
    Sample("a", [box(10, 10, 90, 30, "$100,000"), box(0, 0, 5, 5, ignore=True)], width=200, height=100),
    Sample("b", []),
    Sample("c", None),
]


def test_samples_come_back_frozen_and_equal():
    dataset = Dataset(SAMPLES)
    assert list(dataset) == list(Dataset(dataset.table)) == SAMPLES
    assert (dataset["b"], dataset[-1], len(dataset)) == (SAMPLES[1], SAMPLES[2], 3)
    assert pa.table(dataset) == dataset.table
    assert list(Dataset(dataset.table.slice(1))) == SAMPLES[1:]
    with pytest.raises(dataclasses.FrozenInstanceError):
        dataset[0].regions[0].text = "x"


@pytest.mark.parametrize("points", [np.array(CORNERS, np.float32), [10, 10, 90, 10, 90, 30, 10, 30]])
def test_points_may_be_arrays_or_flat(points):
    assert Region(points).points == CORNERS


def test_the_mark_is_never_stored_as_text():
    assert scene(box(0, 0, 1, 1, "###"))[0].regions[0] == box(0, 0, 1, 1, ignore=True)


@pytest.mark.parametrize(
    ("samples", "code"),
    [
        ([Sample("a"), Sample("a")], "repeated-id"),
        ([Sample("a", [box(0, 0, float("nan"), 1)])], "bad-number"),
        ([Sample("a", [box(0, 0, 1, 1, parent=1)])], "bad-record"),
        ([Sample("a", kind="film")], "bad-record"),
    ],
)
def test_what_the_table_cannot_hold_is_refused(samples, code):
    error = refused(Dataset, samples)
    assert codes(error) == codes(pickle.loads(pickle.dumps(error))) == {code: 1}


def test_the_file_has_the_schema_of_the_contract(tmp_path):
    rrcdata.write(Dataset(SAMPLES), tmp_path / "t.parquet")
    file = pq.ParquetFile(tmp_path / "t.parquet")
    assert file.schema_arrow.names == ["id", "file_name", "width", "height", "split", "kind", "regions", "extra"]
    assert json.loads(file.schema_arrow.metadata[b"rrcdata"]).items() >= {"schema_version": 1, "role": "truth"}.items()
    assert file.metadata.row_group(0).column(0).compression == "ZSTD"
    rows = file.read().to_pylist()
    assert [row["regions"] for row in rows[1:]] == [[], None]
    nulls = dict.fromkeys(["confidence", "script", "level", "parent", "extra"])
    points = [{"x": x, "y": y} for x, y in CORNERS]
    assert rows[0]["regions"][0] == {"points": points, "text": "$100,000", "ignore": False, **nulls}


def test_a_later_schema_is_refused_by_name(tmp_path):
    table = Dataset(SAMPLES).table.replace_schema_metadata({"rrcdata": '{"schema_version": 7}'})
    pq.write_table(table, tmp_path / "t.parquet")
    assert "schema version 7" in str(refused(rrcdata.read, tmp_path / "t.parquet"))


def test_duckdb_runs_the_documented_query_and_its_output_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rrcdata.write(Dataset(SAMPLES), "labels.parquet")
    page = Path(__file__).parents[2] / "docs/reference/table.md"
    query = re.search(r"```sql\n(.*?)```", page.read_text("utf-8"), re.S)[1]
    assert duckdb.sql(query).fetchall() == [("a", "$100,000", 4)]
    duckdb.sql("COPY (SELECT * FROM 'labels.parquet' WHERE id != 'b') TO 'copy.parquet'")
    assert list(rrcdata.read("copy.parquet")) == [SAMPLES[0], SAMPLES[2]]


def test_importing_and_help_load_no_heavy_library():
    code = (
        "import sys, rrcdata; from rrcdata.cli.main import run; run(['--help']);"
        "sys.exit(len({'numpy', 'pyarrow', 'shapely', 'pydantic', 'PIL', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_a_score_imports_only_the_formats_and_protocols_that_it_needs(here):
    rrcdata.write(Dataset([Sample("img_1", [Region(CORNERS, "a")])]), "gt", format="ic15")
    code = "import sys, rrcdata; rrcdata.evaluate('gt', 'gt', protocol='iou'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "rrcdata.formats.icdar.lines" in loaded
    assert not loaded & {"rrcdata.formats.coco.reader", "rrcdata.scoring.protocols.cleval", "pandas", "PIL"}


def test_what_a_training_loop_hands_over_is_taken():
    region = Region(CORNERS, confidence=np.float32(0.5), extra={"logit": np.float32(2)})
    dataset = Dataset([Sample("a", [region], file_name=Path("a.jpg")), Sample(7)])
    assert dataset.table["file_name"].to_pylist() == ["a.jpg", None] and dataset[0].regions[0].extra == {"logit": 2}
    assert "7" in dataset and list(dataset[1:]) == [Sample("7")]
    assert "Region(points" in str(refused(Sample, "a", [CORNERS]))


def own_types(annotation):
    if isinstance(annotation, type) and annotation.__module__.startswith("rrcdata."):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from own_types(argument)


def test_every_type_in_a_result_is_exported():
    exported = [getattr(rrcdata, name) for name in rrcdata.__all__]
    records = filter(dataclasses.is_dataclass, exported)
    hints = [hint for record in records for name, hint in typing.get_type_hints(record).items() if name[0] != "_"]
    assert {kind for hint in hints for kind in own_types(hint)} - set(exported) == set()


def test_a_sample_can_be_built_before_any_region():
    program = "import rrcdata; print(rrcdata.Sample('wall').regions)"
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert ran.stdout.strip() == "()", ran.stderr
