"""The trainers' recipes in the manual, held to what `crop` prints and to what scripts/consumers.py runs."""

import runpy
import shlex
from pathlib import Path

import pytest

from tests.helpers import street

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.fixture
def consumers(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return runpy.run_path(str(SCRIPTS / "consumers.py"))


@pytest.mark.parametrize("name", ["clovaai", "parseq", "mmocr", "doctr", "paddleocr"])
def test_a_recipe_ends_with_the_command_that_crop_prints(cli, consumers, name):
    street(2)
    consumer = consumers["CONSUMERS"][name]
    cropping, training = consumers["blocks"](consumer.section, "sh")[0].splitlines()
    printed = cli(*shlex.split(cropping)[1:], "--json").json["command"]
    assert [Path(word) for word in shlex.split(printed)] == [Path(word) for word in shlex.split(training)]
    assert consumer.repository in {Path(word).parts[0] for word in shlex.split(training)}


def test_every_consumer_finds_its_commands_its_settings_and_its_checks(consumers):
    for consumer in consumers["CONSUMERS"].values():
        assert consumer.section is None or consumers["blocks"](consumer.section, "sh")
        for script, *arguments in map(str.split, consumer.checks):
            assert (consumers["CHECKS"] / script).is_file()
            assert "{settings}" not in arguments or consumers["blocks"](consumer.section, "yaml|py")
