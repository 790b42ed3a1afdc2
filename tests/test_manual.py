"""The manual and the schemas, held to the code."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import rrcdata
from rrcdata.core.codes import CODES
from rrcdata.scoring.registry import PROTOCOLS, resolve_protocol
from scripts.generating.examples import ENGINE_RUNS, command_lines
from scripts.generating.files import PAGES, ROOT, current, schema_files
from tests.helpers import ids, texts

HOW_TO = ROOT / "docs/how-to"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """The arguments of each rrcdata command on a page."""
    return [words[1:] for words in command_lines("".join(blocks(page, "sh"))) if words[:1] == ["rrcdata"]]


def schema(name):
    return json.loads((ROOT / f"schemas/{name}.json").read_text("utf-8"))


@pytest.fixture
def sample(demo, tmp_path):
    shutil.copytree(ENGINE_RUNS, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_page_runs_and_shows_what_it_prints(page):
    assert page.read_text("utf-8") == current(page), "run scripts/generate.py"


def test_the_schemas_are_current():
    stale = [path.name for path, content in schema_files().items() if path.read_text("utf-8") != content]
    assert stale == [], "run scripts/generate.py"


def test_the_manual_builds_as_a_site(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stderr
    # GitHub forgives a table or a list without a blank line before it, and MkDocs makes a paragraph of it.
    run_together = re.compile(r"<p>(?:(?!</p>).)*?^(\| ?---|- |1\. )", re.DOTALL | re.MULTILINE)
    assert [page.name for page in tmp_path.rglob("*.html") if run_together.search(page.read_text("utf-8"))] == []


def test_a_papers_table_on_the_released_files(cli, reference, ic15):
    page = HOW_TO / "reproduce-a-table.md"
    shutil.unpack_archive(ic15, "gt")
    shutil.unpack_archive(reference / "scores/sub/ic15_hard_conf_text.zip", "pred")
    rrcdata.filter("pred", "pred_b", min_confidence=0.7)
    checked, _, _, _, audited, table, pair, _ = (cli(*arguments, "--json").json for arguments in commands(page))
    assert checked["release"] == table["release"] == {"name": "ic15-test", "status": "whole"}
    assert [finding["code"] for finding in audited["findings"] if finding["severity"] != "info"] == []
    official = reference / "corpus/ic15/lexicons/ch4_test_vocabulary.txt"
    scores = {(row["method"], row["protocol"], row["lexicon"]): row["metrics"] for row in table["rows"]}
    assert len(scores) == 18 and pair["p_value"] < 0.05
    assert scores["Ours", "e2e", "W"] == rrcdata.evaluate(ic15, "pred", protocol="e2e", lexicon=official).metrics

    detectors = {"PixelLink": "scores/sub/pixellink.zip", "DRRG": "corpus/ic15/submissions/task1_drrg.zip"}
    rrcdata.compare(ic15, {name: reference / path for name, path in detectors.items()}, protocol="iou", output="iou.md")
    assert Path("iou.md").read_text("utf-8").partition("\n\n")[0] in page.read_text("utf-8")


def test_the_table_of_engines_is_what_their_runs_give(cli, sample):
    page = HOW_TO / "compare-engines.md"
    assert cli(*commands(page)[0]).status == 0
    assert Path("engines.md").read_text("utf-8").partition("\n\n")[0] in page.read_text("utf-8")


def test_the_training_corpus_is_free_of_leaks(cli, sample):
    for arguments in commands(HOW_TO / "build-a-corpus.md"):
        assert cli(*arguments).status == 0, arguments
    everything = {each.id for each in rrcdata.read("corpus/all.parquet")}
    parts = {part: rrcdata.read(f"corpus/final/{part}.parquet") for part in ("train", "val")}
    assert everything - {*ids(parts["train"]), *ids(parts["val"])} == {"streets/img_3", "streets/img_7", "signs/img_7"}
    assert ids(parts["val"]) == ["shops/images/img_8", "signs/img_4"]
    for part, scenes in parts.items():
        words = sorted(texts(scenes))
        assert len(words) == 4 * len(scenes) and all(re.fullmatch(r"[A-Za-z0-9']+", word) for word in words)
        for written in (f"lmdb/{part}", f"paddle_det/{part}", f"paddle_rec/{part}.txt"):
            assert sorted(texts(rrcdata.read(f"corpus/{written}"))) == words, written
    assert rrcdata.info("corpus/lmdb/train").sources == {"shops": 28, "signs": 24, "streets": 24}


def test_the_demo_commands_print_their_results(cli, sample):
    commands = re.search(r'COMMANDS = """(.*?)"""', (ROOT / "scripts/demo").read_text("utf-8"), re.DOTALL)[1]
    for line in commands.strip().splitlines():
        ran = cli(*shlex.split(line))
        assert ran.status == 0 and ran.out, (line, ran.err)


def example(page, folder):
    """A page's Python blocks, as one program."""
    path = folder / f"{page.replace('-', '_')}.py"
    path.write_text("\n".join(blocks(HOW_TO / f"{page}.md", "python")), "utf-8")
    return path


def test_the_documented_python_passes_a_type_checker(tmp_path):
    programs = [example(page, tmp_path) for page in ("use-python", "add-a-format", "score-videos-and-masks")]
    ran = subprocess.run([sys.executable, "-m", "mypy", *programs], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize(
    "name", ["coco", "lsvt", "rects", "cocotext", "textocr", "mmocr", "doctr", "labelme", "labelstudio"]
)
def test_exports_follow_their_schemas(sample, name):
    rrcdata.convert(sample / "gt", f"{sample}/out/", to_format=name, images=sample / "images")
    jsonschema.validate(json.loads(min(sample.glob("out/*.json")).read_text("utf-8")), schema(f"formats/{name}"))


def test_links_outside_the_site_lead_somewhere():
    text = "".join((ROOT / name).read_text("utf-8") for name in ("README.md", "CHANGELOG.md"))
    assert [target for target in re.findall(r"\]\(([^)#]+)", text) if not (ROOT / target).exists()] == []


def test_the_pages_that_the_code_names_exist():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("rrcdata/**/*.py"))
    assert [page for page in re.findall(r"docs/[\w/-]+\.md", source) if not (ROOT / page).exists()] == []


def test_the_table_of_benchmarks_names_real_protocols():
    named = set(re.findall(r"--protocol ([\w:=-]+)", (ROOT / "docs/which-protocol.md").read_text("utf-8")))
    scored = {resolve_protocol(spec)[0].name for spec in named}
    assert set(PROTOCOLS) - scored == {"ic15", "tedeval", "cleval", "bag-of-words"}  # of no benchmark's own


def test_every_code_is_in_use():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("rrcdata/**/*.py") if path.name != "codes.py")
    assert [code for code in CODES if f'"{code}"' not in source] == []
