"""Every example runs, and every run that writes ends by saying what it wrote."""

import json
import shlex
from pathlib import Path

import jsonschema
import pytest

import rrcdata
from rrcdata.api import viewing
from rrcdata.cli.app import COMMANDS
from rrcdata.viewer.serving.listening import listen
from scripts.generating.commands import pages
from tests.helpers import QUAD, files, picture

SCHEMAS = Path(__file__).parents[2] / "schemas/outputs"
PAGES = pages()
EXAMPLES = [example for page in PAGES.values() for example in page.examples]
FURTHER_FILES = [
    "rrcdata evaluate gt pred --protocol iou --per-image each.csv --report all.html",
    "rrcdata compare gt pred pred_b --protocol iou --output a.md --output b.csv",
    "rrcdata convert gt studio.json --to labelstudio --images images",
    "rrcdata crop gt list.txt --images images --style ic15",
    "rrcdata lexicon weak gt weak.txt --layout spotter",
    "rrcdata lexicon weak gt weak.zip --layout spotter",
    "rrcdata lexicon strong gt strong --size 8 --layout spotter",
]


@pytest.fixture(autouse=True)
def viewers_stop_at_once(monkeypatch):
    monkeypatch.setattr(viewing, "listen", lambda port: listen(0))
    monkeypatch.setattr(viewing, "open_in_browser", lambda url: None)
    monkeypatch.setattr(rrcdata.Viewer, "wait", rrcdata.Viewer.stop)


@pytest.mark.parametrize("example", EXAMPLES + FURTHER_FILES, ids=lambda example: example.splitlines()[-1])
def test_a_run_ends_with_what_it_wrote(cli, demo, example):
    for line in example.splitlines():
        if line.startswith("#"):
            continue
        before = set(Path().iterdir())
        ran = cli(*shlex.split(line)[1:])
        assert ran.status == 0, ran.err
        written = set(Path().iterdir()) - before
        crops = {path for path in written if path.suffix == ".png"}
        last = ran.out.splitlines()[-1]
        assert last.startswith("Wrote ") == bool(written)
        assert [path for path in written - crops if f" {path}" not in last] == []
        assert not crops or f"{len(crops)} pictures" in last


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in ("formats", "protocols", "tasks")])
def test_the_json_of_a_commands_examples_follows_its_schema(cli, demo, name):
    schema = json.loads((SCHEMAS / f"{name.replace(' ', '-')}.json").read_text("utf-8"))
    for line in "\n".join(PAGES[name].examples).splitlines():
        if line.startswith(f"rrcdata {name}"):
            ran = cli(*shlex.split(line)[1:], "--json")
            assert ran.status == 0, ran.err
            jsonschema.validate(ran.json, schema)
        elif line.startswith("rrcdata"):  # it makes an input
            cli(*shlex.split(line)[1:])


def test_a_split_names_its_parts(cli, demo):
    ran = cli("split", "gt", "parts", "--parts", "train=3,val=1")
    assert ran.out.endswith("Wrote train.parquet, val.parquet and manifest.json to parts.\n")


def test_a_splits_pictures_do_not_crowd_out_its_parts(cli, demo):
    ran = cli("split", "gt", "parts", "--parts", "train=3,val=1", "--images", "images", "--to", "mmocr:pictures=copy")
    assert ran.out.endswith("Wrote 4 pictures, train.json, val.json and manifest.json to parts.\n")


def test_a_failed_requirement_still_says_what_was_written(cli, demo):
    ran = cli("evaluate", "gt", "pred", "--protocol", "iou", "--require", "hmean>=1", "--report", "errors.html")
    assert ran.status == 1 and ran.out.endswith("Wrote the report to errors.html.\n")


def test_one_of_a_thing_is_singular(cli):
    files("gt", {"gt_img_1.txt": f"{QUAD},OPEN\n"})
    picture("images/img_1.jpg")
    endings = {
        "lexicon weak gt weak.txt": "Wrote 1 entry to weak.txt.",
        "lexicon strong gt strong --size 1": "Wrote 1 lexicon with 1 true word to strong.",
        "crop gt crops --images images --style ic15": "Wrote 1 crop as words to crops.",
        "show gt drawn --images images": "Wrote 1 drawing to drawn.",
        "duplicates images": "Found no duplicates among 1 picture.",
    }
    assert {line: cli(*line.split()).out.splitlines()[-1] for line in endings} == endings


def test_columns_are_aligned_on_the_screen(cli):
    for side, texts in {"old": ["出口", "e\u0301", "a"], "new": ["x", "y", "z"]}.items():
        files(side, {f"gt_img_{number}.txt": f"{QUAD},{text}\n" for number, text in enumerate(texts)})
    out = cli("diff", "old", "new").out
    assert "  '出口'  'x'" in out and "  'e\u0301'     'y'" in out and "  'a'     'z'" in out


def test_a_long_list_is_cut_and_says_where_the_rest_is(cli):
    for side in ("old", "new"):
        files(side, {f"gt_img_{number}.txt": f"{QUAD},{side}\n" for number in range(25)})
    assert cli("diff", "old", "new").out.endswith("  and 15 more; --output FILE.csv writes them all\n")
    lossy = cli("convert", "old", "boxes", "--to", "td500")
    assert "    and 22 more; --json lists them\n" in lossy.err
