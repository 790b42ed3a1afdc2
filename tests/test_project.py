"""The docs and the schemas, held to the code."""

import json
import operator
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import rrcdata
from rrcdata.api import viewing
from rrcdata.core.codes import CODES
from rrcdata.scoring.registry import PROTOCOLS, resolve_protocol
from rrcdata.viewer.serving.listening import listen
from scripts.generating.files import generated
from tests.helpers import ids, texts
from tests.viewer.serving import Site

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """The arguments of each rrcdata command on a page. A backslash continues a line."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rrcdata ")]


def schema(name):
    return json.loads((ROOT / f"schemas/{name}.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    rrcdata.demo(folder)
    return folder


@pytest.fixture(autouse=True)
def viewers(monkeypatch):
    """A viewer takes a free port and opens no browser. Where it would wait for Ctrl-C, it must answer, and stops."""

    def answer_and_stop(viewer):
        assert Site(viewer.url).json("/lists/0/pictures")["total"] == viewer.images
        viewer.stop()

    monkeypatch.setattr(viewing, "listen", lambda port: listen(0))
    monkeypatch.setattr(viewing, "open_in_browser", lambda url: None)
    monkeypatch.setattr(rrcdata.Viewer, "wait", answer_and_stop)


@pytest.fixture
def sample(drawn, tmp_path):
    shutil.copytree(drawn, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "tests/engine_runs", tmp_path, dirs_exist_ok=True)  # as docs/engines.md makes them
    return tmp_path


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_documented_commands_run_and_print_what_the_schemas_say(cli, sample, page):
    for arguments in commands(page):
        ran = cli(*arguments, "--json")
        assert ran.status == 0, (arguments, ran.err)
        name = "-".join(arguments[: 1 + (arguments[0] in ("lexicon", "submission"))])
        jsonschema.validate(ran.json, schema(f"outputs/{name}"))


def test_the_viewer_prints_what_its_schema_says(cli, sample):
    for arguments in (["gt"], ["gt", "pred", "B=pred_b"]):
        jsonschema.validate(cli("view", *arguments, "--json").json, schema("outputs/view"))


def test_a_papers_table_on_the_released_files(cli, reference, ic15):
    page = ROOT / "docs/paper.md"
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
    page = ROOT / "docs/engines.md"
    assert cli(*commands(page)[0]).status == 0
    assert Path("engines.md").read_text("utf-8").partition("\n\n")[0] in page.read_text("utf-8")


def test_the_training_corpus_is_free_of_leaks(cli, sample):
    for arguments in commands(ROOT / "docs/corpus.md"):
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
    path = folder / f"{page}_example.py"
    path.write_text("\n".join(blocks(ROOT / f"docs/{page}.md", "python")), "utf-8")
    return path


def test_the_documented_python_runs(cli, sample, capsys):
    runpy.run_path(str(example("python", sample)))
    printed = capsys.readouterr().out
    assert "[('img_1', 1, 0, True)]" in printed and "lost-shape" in printed


def test_the_documented_plugin_runs(sample):
    ran = subprocess.run([sys.executable, example("plugins", sample)], cwd=sample, capture_output=True, text=True)
    assert "lost-dont-care" in ran.stdout and ran.stdout.endswith(" signs\n"), ran.stderr


def test_the_documented_python_passes_a_type_checker(tmp_path):
    programs = [example(page, tmp_path) for page in ("python", "plugins")]
    ran = subprocess.run([sys.executable, "-m", "mypy", *programs], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


def test_every_name_that_the_manual_shows_is_there():
    table = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/python.md").read_text("utf-8"), re.MULTILINE)
    names = [name for row in table for name in re.findall(r"`([\w.]+)`", row)]
    assert len(names) > 25
    for name in names:
        assert operator.attrgetter(f"lexicon{name}" if name.startswith(".") else name)(rrcdata)


@pytest.mark.parametrize(
    "name", ["coco", "lsvt", "rects", "cocotext", "textocr", "mmocr", "doctr", "labelme", "labelstudio"]
)
def test_exports_follow_their_schemas(sample, name):
    rrcdata.convert(sample / "gt", f"{sample}/out/", to_format=name, images=sample / "images")
    jsonschema.validate(json.loads(min(sample.glob("out/*.json")).read_text("utf-8")), schema(f"formats/{name}"))


def test_generated_files_are_current():
    assert [path.name for path, content in generated() if path.read_text("utf-8") != content] == [], (
        "run scripts/generate.py"
    )


def test_links_lead_somewhere():
    links = [(page, target) for page in PAGES for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))]
    assert [target for page, target in links if not (page.parent / target).exists()] == []


def test_the_table_of_benchmarks_names_real_protocols():
    named = set(re.findall(r"--protocol ([\w:=-]+)", (ROOT / "docs/benchmarks.md").read_text("utf-8")))
    scored = {resolve_protocol(spec)[0].name for spec in named}
    assert set(PROTOCOLS) - scored == {"ic15", "tedeval", "cleval"}  # another name, and two of no benchmark's own


def test_every_code_is_in_use():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("rrcdata/**/*.py") if path.name != "codes.py")
    assert [code for code in CODES if f'"{code}"' not in source] == []
