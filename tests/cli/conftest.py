import shutil

import pytest

import rrcdata


@pytest.fixture(scope="session")
def drawn_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    rrcdata.demo(folder)
    return folder


@pytest.fixture
def demo(drawn_demo, tmp_path):
    """Makes the test's own folder a fresh demo."""
    shutil.copytree(drawn_demo, tmp_path, dirs_exist_ok=True)


@pytest.fixture(autouse=True)
def usual_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
