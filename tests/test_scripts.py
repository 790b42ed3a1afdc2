"""The scripts that check the project must themselves miss nothing."""

import importlib
import re
import tomllib
from pathlib import Path

import pytest

import rrcdata
from rrcdata.formats.registry import BUILT_IN
from rrcdata.submissions.registry import TASKS
from tests.helpers import files

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module


def test_the_extra_all_has_every_extra_for_users():
    extras = PROJECT["optional-dependencies"]
    (included,) = re.findall(r"\[(.*)\]", *extras["all"])
    assert set(included.split(",")) == set(extras) - {"all", "test"}


def test_every_library_has_one_lowest_version(script):
    pins = script("environment").lowest_versions()
    assert [pin for pin in pins if not re.fullmatch(r"[\w\[\]-]+==[\d.]+", pin)] == []
    names = [pin.partition("==")[0] for pin in pins]
    assert len(names) == len(set(names)) and {"numpy", "scipy"} <= set(names)


def test_every_format_and_task_is_fuzzed(script, tmp_path):
    fuzzed = {target.name for target in script("fuzzing.targets").targets(tmp_path)}
    assert {*BUILT_IN, *TASKS} - fuzzed == set(), "add a sample to scripts/fuzzing/label_files.py"


def test_fuzzing_starts_from_files_that_can_be_read(script, tmp_path):
    picture = script("fuzzing.targets").picture_file("PNG")
    for number, (format, name, content) in enumerate(script("fuzzing.label_files").label_files()):
        source = files(tmp_path / str(number), {name: content, "img_1.png": picture})
        assert len(rrcdata.read(source, format=format)) > 0, (format, name)
