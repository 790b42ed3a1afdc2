"""Whatever stops a command, its destination is wholly the old result or wholly the new one."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

import rrcdata
from tests.helpers import codes, files, refused, street, tree

pytestmark = pytest.mark.usefixtures("here")

# Each writes something else for another `run`, and the second removes files of the first where it can.
WRITES = {
    "file": lambda run, to: rrcdata.filter("gt", f"{to}/a.json", ids=[f"img_{run}"], to_format="lsvt", force=True),
    "zip": lambda run, to: rrcdata.filter("gt", f"{to}/a.zip", ids=[f"img_{run}"], force=True),
    "folder": lambda run, to: rrcdata.filter(
        "gt", to, exclude_ids=[f"img_{run}"], images="images", to_format="yolo", force=True
    ),
    "split": lambda run, to: rrcdata.split("gt", to, parts=f"part{run}=1,train=2", to_format="ic15", force=True),
    "crop": lambda run, to: rrcdata.crop(
        rrcdata.read("gt")[: 3 - run], to, images="images", style="ic15", margin=run, force=True
    ),
    "strong": lambda run, to: rrcdata.lexicon.strong("gt", to, size=3 + run, rule="all", force=True),
}


def everything(folder):
    """Empty folders too."""
    return tree(folder), sorted(path.relative_to(folder) for path in Path(folder).rglob("*"))


def old_and_new(write):
    street(3)
    write(1, "old")
    files("old", {"notes.md": "mine"})
    shutil.copytree("old", "new")
    write(2, "new")
    assert everything("old") != everything("new")
    return everything("old"), everything("new")


def break_step(monkeypatch, step, fault, *, after):
    """Raise at the call of that number that changes the disk. Returns a list that says whether it came to that."""
    calls = count()
    raised = []

    def breaking(real):
        def call(*args, **options):
            if next(calls) != step:
                return real(*args, **options)
            raised.append(step)
            if after:
                real(*args, **options)
            raise fault

        return call

    for name in ("replace", "rename") if fault is OSError else ("replace", "rename", "mkdir", "rmdir", "unlink"):
        monkeypatch.setattr(os, name, breaking(getattr(os, name)))
    return raised


@pytest.mark.parametrize(("fault", "after"), [(KeyboardInterrupt, False), (KeyboardInterrupt, True), (OSError, False)])
@pytest.mark.parametrize("kind", WRITES)
def test_a_fault_at_any_step_leaves_one_whole_result(monkeypatch, kind, fault, after):
    old, new = old_and_new(WRITES[kind])
    for step in count():
        shutil.copytree("old", "out")
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt, rrcdata.RrcdataError):
            raised = break_step(patch, step, fault, after=after)
            WRITES[kind](2, "out")
        assert everything("out") in ([old] if raised and fault is OSError else [old, new]), step
        assert sorted(os.listdir()) == ["gt", "images", "new", "old", "out"]
        shutil.rmtree("out")
        if not raised:
            break
    assert step > 0


def test_renames_that_go_on_failing_still_leave_the_old_result(monkeypatch):
    old, _ = old_and_new(WRITES["folder"])
    calls = count()
    real = os.replace

    def failing(*args):
        if next(calls) > 4:
            raise PermissionError(13, "Permission denied")
        real(*args)

    monkeypatch.setattr(os, "replace", failing)
    monkeypatch.setattr(os, "rename", failing)
    assert codes(refused(WRITES["folder"], 2, "old")) == {"system": 1}
    assert everything("old") == old


def test_a_failed_first_write_leaves_no_folders(monkeypatch):
    street(1)
    break_step(monkeypatch, 0, OSError, after=False)
    refused(rrcdata.convert, "gt", "deep/er/a.parquet")
    assert sorted(os.listdir()) == ["gt", "images"]


def test_an_old_file_goes_before_a_new_one_arrives_that_differs_only_in_case(monkeypatch):
    """Windows and macOS take the two names for one file."""
    street(1)
    os.rename("images/img_1.png", "images/img_1.PNG")
    rrcdata.convert("gt", "out", images="images", to_format="yolo")
    os.rename("images/img_1.PNG", "images/img_1.png")
    real = os.replace

    def without_namesakes(old, new):
        assert Path(new).name.lower() not in map(str.lower, os.listdir(Path(new).parent))
        real(old, new)

    monkeypatch.setattr(os, "replace", without_namesakes)
    rrcdata.convert("gt", "out", images="images", to_format="yolo", force=True)
    assert tree("out/images/train") == tree("images")


SIGNALLED = """
import os, sys
from rrcdata.cli.main import main
real, number = os.replace, int(sys.argv.pop())
def replace(*args):
    real(*args)
    os.kill(os.getpid(), number)
os.replace = replace
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself these signals there")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_for_the_last_file(number):
    _, new = old_and_new(WRITES["split"])
    words = ["split", "gt", "old", "--parts", "part2=1,train=2", "--to", "ic15", "--force", str(int(number))]
    assert subprocess.run([sys.executable, "-c", SIGNALLED, *words], check=False).returncode == 130
    assert everything("old") == new


def test_crops_with_a_text_file_each_are_replaced_whole():
    street(2)
    rrcdata.crop("gt", "words", images="images", style="ic15", to_format="sidecar")
    for destination in ("words", "fresh"):
        rrcdata.crop("gt", destination, images="images", style="ic15", to_format="sidecar", names="source", force=True)
    assert everything("words") == everything("fresh")


def test_parts_whose_folders_have_other_names_are_replaced_whole():
    street(4)
    for destination, seed in [("parts", 1), ("parts", 2), ("fresh", 2)]:
        rrcdata.split(
            "gt", destination, parts="Train=2,holdout=2", seed=seed, images="images", to_format="hf", force=True
        )
    assert everything("parts") == everything("fresh")
