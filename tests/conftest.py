import json
import os
import shutil
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import rrcdata
from rrcdata.cli.main import run

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", HF_UPDATE_DOWNLOAD_COUNTS="0")
settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the processes that the tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
NO_RIGHT_TO_LINK = 1314  # an error number of Windows


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except OSError as error:
        if getattr(error, "winerror", None) == NO_RIGHT_TO_LINK:
            pytest.skip("on Windows, links need an administrator or developer mode")
        raise


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def codes(self):
        return {finding["code"]: finding["count"] for finding in self.json["findings"]}


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def reference():
    """The folder of released files and reference scores, which belong to others and are not in this project."""
    if not os.environ.get("RRCDATA_REFERENCE"):
        pytest.skip("RRCDATA_REFERENCE is not set")
    return Path(os.environ["RRCDATA_REFERENCE"]).resolve()


@pytest.fixture(scope="session")
def corpus(reference):
    return reference / "corpus"


@pytest.fixture(scope="session")
def ic15(corpus):
    return corpus / "ic15/test_gt/Challenge4_Test_Task4_GT.zip"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Makes the test's own folder the working one."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def drawn_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    rrcdata.demo(folder)
    return folder


@pytest.fixture
def demo(drawn_demo, tmp_path):
    """Makes the test's own folder a fresh demo."""
    shutil.copytree(drawn_demo, tmp_path, dirs_exist_ok=True)
