"""Formats that other people add."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.formats import registry
from rrcdata.plugins import FormatPlugin, Holds, register
from tests.helpers import CORNERS, QUAD, archive, box, codes, files, ids, refused, regions, texts
from tests.test_manual import ROOT, blocks

pytestmark = pytest.mark.usefixtures("here")


def read(path):
    for row in json.loads(path.read_text("utf-8"))["mine"]:
        yield Sample(row["id"], [Region(**fields) for fields in row["regions"]])


def write(samples, path):
    def fields(region):
        return {name: getattr(region, name) for name in ("points", "text", "ignore", "confidence")}

    rows = [{"id": sample.id, "regions": list(map(fields, sample.regions))} for sample in samples]
    path.write_text(json.dumps({"mine": rows}), "utf-8")


MINE = FormatPlugin(name="mine", summary="Mine", suffixes=(".mine",), read=read, write=write)
ONE = {"mine": [{"id": "a", "regions": [{"points": CORNERS, "text": "出口"}]}]}
SCORED = Dataset([Sample("a", [box(0, 0, 9, 9, "x", confidence=0.5), box(0, 10, 9, 19, ignore=True)])], role="truth")


@pytest.fixture(autouse=True)
def only_for_this_test(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


def test_what_a_plugin_does_not_keep_is_counted():
    register(MINE)
    assert codes(rrcdata.write(SCORED, "a.mine", format="mine")) == {"lost-dont-care": 1, "lost-confidence": 1}
    assert regions(rrcdata.read("a.mine")) == [box(0, 0, 9, 9, "x")]


def test_holds_says_what_it_keeps():
    register(replace(MINE, holds=Holds(ignore="flag", confidence="optional")))
    assert codes(rrcdata.write(SCORED, "a.mine", format="mine", strict=True)) == {}
    assert list(rrcdata.read("a.mine")) == list(SCORED)


def test_its_files_are_read_in_folders_in_zips_and_in_other_encodings():
    register(MINE)
    files("folder", {"a.mine": ONE})
    archive("packed.zip", {"inner/a.mine": json.dumps(ONE)})
    files(".", {"gbk.mine": json.dumps(ONE, ensure_ascii=False).encode("gbk")})
    assert texts(rrcdata.read("folder")) == texts(rrcdata.read("packed.zip")) == ["出口"]
    assert texts(rrcdata.read("gbk.mine", encoding="gbk")) == ["出口"]


def test_its_ids_are_checked():
    register(MINE)
    files(".", {"a.mine": {"mine": ONE["mine"] * 2}})
    assert codes(refused(rrcdata.read, "a.mine")) == {"repeated-id": 1}


@pytest.mark.parametrize("recognise", [None, lambda start: start.startswith(b'{"mine"'), lambda start: 1 / 0])
def test_a_common_suffix_takes_no_file_from_another_format(recognise):
    register(replace(MINE, suffixes=(".json",), recognise=recognise))
    rrcdata.write(SCORED, "labels.json", format="lsvt")
    assert rrcdata.read("labels.json").format == "lsvt"


def test_a_mark_outranks_a_shape():
    def read_lines(path):
        return [Sample("marked")]

    register(replace(MINE, suffixes=(".txt",), read=read_lines, recognise=lambda start: start.startswith(b"MINE")))
    files(".", {"a.txt": f"MINE\n{QUAD},a\n{QUAD},b\n"})
    assert ids(rrcdata.read("a.txt")) == ["marked"]


def test_its_own_suffix_outranks_what_the_file_looks_like():
    register(replace(MINE, read=lambda path: [Sample("mine")]))
    files(".", {"a.mine": "0 0.5 0.5 0.1 0.1\n"})
    assert ids(rrcdata.read("a.mine")) == ["mine"]


def test_saying_what_else_it_holds_does_not_claim_do_not_care():
    register(replace(MINE, holds=Holds(confidence="optional")))
    assert codes(rrcdata.write(SCORED, "a.mine", format="mine")) == {"lost-dont-care": 1}


def test_a_format_that_holds_the_mark_gets_it_as_the_text():
    def write_texts(samples, path):
        rows = [
            {"id": sample.id, "regions": [{"points": r.points, "text": r.text} for r in sample.regions]}
            for sample in samples
        ]
        path.write_text(json.dumps({"mine": rows}), "utf-8")

    register(replace(MINE, write=write_texts, holds=Holds(ignore="mark")))
    rrcdata.write(SCORED, "a.mine", format="mine")
    assert regions(rrcdata.read("a.mine")) == [box(0, 0, 9, 9, "x"), box(0, 10, 9, 19, ignore=True)]


@pytest.mark.parametrize(
    "fields",
    [{"ignore": False}, {"size": False}, {"shape": "round"}, {"kinds": "scene"}, {"text": "no", "ignore": "mark"}],
)
def test_holds_is_checked(fields):
    assert codes(refused(Holds, **fields)) == {"usage": 1}


def test_a_writer_may_go_through_the_samples_twice():
    register(replace(MINE, write=lambda samples, path: list(samples) and write(samples, path)))
    rrcdata.write(SCORED, "a.mine", format="mine")
    assert ids(rrcdata.read("a.mine")) == ["a"]


def test_a_second_file_is_refused_and_not_lost():
    def write_two(samples, path):
        write(samples, path)
        write(samples, path.with_suffix(".idx"))

    register(replace(MINE, write=write_two))
    assert ".idx" in str(refused(rrcdata.write, SCORED, "a.mine", format="mine"))
    assert os.listdir() == []


def test_its_file_does_not_hide_other_labels_beside_it():
    register(MINE)
    files("gt", {"a.mine": ONE, "gt_img_1.txt": f"{QUAD},OPEN\n"})
    error = refused(rrcdata.read, "gt")
    assert codes(error) == {"ambiguous-format": 1} and "--from mine or --from ic15" in str(error)


def test_no_built_in_suffix_becomes_its_own():
    register(replace(MINE, suffixes=(".gt",)))
    files("truth", {"IMG_1.gt": "0 0 10 10 80 20 0.0\n"})
    assert rrcdata.read("truth").format == "td500"


def test_its_file_may_be_a_zip_inside():
    register(replace(MINE, read=lambda path: [Sample(name) for name in zipfile.ZipFile(path).namelist()]))
    archive("a.mine", {"sheet": "1"})
    assert ids(rrcdata.read("a.mine")) == ["sheet"]


@pytest.mark.parametrize(
    "broken",
    [{"read": lambda path: gzip.decompress(path.read_bytes())}, {"recognise": lambda start: start.startswith("text")}],
)
def test_any_failure_on_its_own_file_names_the_plugin_and_the_file(broken):
    register(replace(MINE, **broken))
    files(".", {"a.mine": ONE})
    error = refused(rrcdata.read, "a.mine")
    assert codes(error) == {"plugin-failed": 1} and "a.mine" in str(error)


def test_a_read_only_format_says_so_and_names_one_to_write(cli):
    register(replace(MINE, write=None))
    files(".", {"a.mine": ONE})
    assert "Mine (read-only)" in cli("formats").out
    for command in ("convert a.mine out --to mine", "filter a.mine out"):
        ran = cli(*command.split())
        assert ran.status == 2 and "read-only" in ran.err and "--to parquet" in ran.err


def test_an_exception_names_the_plugin_and_leaves_nothing():
    register(replace(MINE, write=lambda samples, path: {}["key"]))
    files(".", {"a.mine": "{}"})
    error = refused(rrcdata.read, "a.mine")
    assert codes(error) == {"plugin-failed": 1} and "a.mine" in str(error) and "KeyError" in str(error)
    assert "plug-in mine" in str(refused(rrcdata.write, SCORED, "b.mine", format="mine"))
    assert os.listdir() == ["a.mine"]


def test_a_built_in_format_cannot_be_replaced():
    assert "built in" in str(refused(register, replace(MINE, name="coco")))


@pytest.fixture
def installed(tmp_path):
    """Runs the command line where the manual's plug-in and a broken one are installed."""
    site = files(
        tmp_path / "site",
        {
            "signs.py": blocks(ROOT / "docs/how-to/add-a-format.md", "python")[0],
            "broken.py": "import absent_library",
            "signs-1.dist-info/METADATA": "Name: signs\nVersion: 1\n",
            "signs-1.dist-info/entry_points.txt": "[rrcdata.formats]\nsigns = signs:SIGNS\nfaulty = broken:PLUGIN\n",
        },
    )

    def run(line):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(site)])}
        command = [sys.executable, "-m", "rrcdata", *line.split()]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    return run


def test_an_installed_package_adds_its_format_and_a_broken_one_only_warns(installed):
    files("gt", {"gt_img_1.txt": f"{QUAD},OPEN\n"})
    listing = installed("formats")
    assert "Our shop signs" in listing.stdout
    assert "broken-plugin" in listing.stderr and "faulty" in listing.stderr and "absent_library" in listing.stderr
    installed("convert gt a.signs --to signs --strict")
    assert "as signs" in installed("convert a.signs back.parquet").stdout
    assert texts(rrcdata.read("back.parquet")) == ["OPEN"]
