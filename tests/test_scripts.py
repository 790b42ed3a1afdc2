"""The scripts that check the project must themselves miss nothing."""

import re
import tomllib
from pathlib import Path

from rrcdata.formats.registry import BUILT_IN
from rrcdata.submissions.registry import TASKS
from scripts.environment import lowest_versions
from scripts.fuzzing.targets import targets

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_the_extra_all_has_every_extra_for_users():
    extras = PROJECT["optional-dependencies"]
    (included,) = re.findall(r"\[(.*)\]", *extras["all"])
    assert set(included.split(",")) == set(extras) - {"all", "docs", "test"}


def test_every_library_has_one_lowest_version():
    pins = lowest_versions()
    assert [pin for pin in pins if not re.fullmatch(r"[\w\[\]-]+==[\d.]+(; sys_platform .*)?", pin)] == []
    names = [re.sub(r"==[\d.]+", "", pin) for pin in pins]  # with the platform, if it is for only one
    assert len(names) == len(set(names)) and {"pyarrow", "scipy"} <= set(names)


def test_every_format_and_task_is_fuzzed(tmp_path):
    fuzzed = {target.name for target in targets(tmp_path)}
    assert {*BUILT_IN, *TASKS} - fuzzed == set(), "add a sample to scripts/fuzzing/label_files.py"
