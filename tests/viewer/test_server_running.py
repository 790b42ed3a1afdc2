"""Starting and stopping the server, from the command line and from Python."""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import weakref
from contextlib import contextmanager
from pathlib import Path

import pytest

import rrcdata
from rrcdata.api import viewing
from rrcdata.pipeline.dataset import unwrap
from rrcdata.viewer.album import Album
from rrcdata.viewer.serving import listening, warming
from rrcdata.viewer.viewing import Viewing, entry_of_labels
from tests.helpers import files, refused, street
from tests.viewer.serving import Site

posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and named pipes")


@pytest.fixture(autouse=True)
def labels(here, monkeypatch):
    street(2)
    monkeypatch.setattr(rrcdata.Viewer, "wait", rrcdata.Viewer.stop)  # or a command in this process would never end


@contextmanager
def running(*arguments, **environment):
    command = [sys.executable, "-m", "rrcdata", "view", "gt", "--images", "images", "--port", "0", *arguments]
    environment = (
        os.environ | {"PYTHONPATH": str(Path(rrcdata.__file__).parents[1]), "PYTHONUNBUFFERED": ""} | environment
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def ending(process, number):
    process.send_signal(number)
    process.wait(30)
    return process.returncode, process.stdout.read(), process.stderr.read()


@posix
def test_the_browser_opens_and_stays_out_of_the_json():
    os.mkfifo("opened")
    files(".", {"browser": '#!/bin/sh\necho chatter\necho chatter >&2\necho "$1" > opened\n'})
    os.chmod("browser", 0o755)
    with running("--json", BROWSER=os.path.abspath("browser")) as process:
        printed = json.loads(process.stdout.readline())
        assert Path("opened").read_text() == printed["url"] + "\n"
        assert Site(printed["url"]).pictures()["id"] == ["img_1", "img_2"]
        assert ending(process, signal.SIGTERM) == (0, "", "")
    assert (printed["images"], printed["signature"], printed["findings"]) == (2, None, [])


@posix
def test_ctrl_c_waits_for_no_request_and_no_connection():
    with running("--no-browser") as process:
        line = process.stdout.readline()
        assert line.startswith("Showing 2 pictures at http://127.0.0.1:")
        site = Site(line.split()[-1])
        os.remove("images/img_1.png")
        os.mkfifo("images/img_1.png")  # like a disk that hangs
        with socket.create_connection(site.address), socket.create_connection(site.address) as slow:
            slow.sendall(f"GET {site.root}/lists/0/pictures/0 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            with open("images/img_1.png", "wb"):  # this returns once the server is reading
                assert site.json("/overview")["start"] == "pictures"
                assert ending(process, signal.SIGINT) == (0, "Press Ctrl-C to stop.\n", "")


@pytest.mark.parametrize(("flags", "times"), [([], 1), (["--no-browser"], 0)])
def test_the_browser_opens_unless_told_not_to(cli, monkeypatch, flags, times):
    opened = []
    monkeypatch.setattr(viewing, "open_in_browser", opened.append)
    ran = cli("view", "gt", "--port", 0, "--json", *flags)
    assert ran.status == 0 and opened == [ran.json["url"]] * times


def test_a_busy_port_is_named_before_anything_is_read(cli):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        ran = cli("view", "nowhere", "--port", port, "--no-browser", "--json")
    assert ran.status == 1 and ran.codes == {"busy-port": 1}
    assert f"port {port} is in use" in ran.err and "--port 0" in ran.err


def test_the_usual_port_is_taken_unless_it_is_busy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        monkeypatch.setattr(listening, "USUAL_PORT", port)
        with rrcdata.view("gt", browser=False) as viewer:
            assert Site(viewer.url).address[1] != port
    refused(rrcdata.view, "nowhere", browser=False)  # which must let go of the port again
    with rrcdata.view("gt", browser=False) as viewer:
        root = "" if sys.platform == "linux" else Site(viewer.url).root
        assert viewer.url == f"http://127.0.0.1:{port}{root}/"


@pytest.mark.parametrize("library", ["starlette", "uvicorn"])
def test_without_the_extra_it_gives_the_install_command(cli, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    ran = cli("view", "gt", "--port", 0, "--no-browser")
    assert ran.status == 1 and 'pip install ".[view]"' in ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gt --port 65536", "--port"),
        ("gt --port 0 --port 0", "Give it once"),
        ("gt --port 0 --protocol iou", "Name the predictions"),
        ("gt --port 0 --min-confidence 0.5", "Name the predictions"),
        ("gt --port 0 --pred-from ic15", "Name the predictions"),
        ("gt gt --port 0 --protocol iuo", "Did you mean iou"),
        ("gt gt --port 0 --diff --protocol iou", "Leave out --diff"),
        ("gt --port 0 --diff", "two versions"),
    ],
)
def test_wrong_usage_names_its_cure(cli, arguments, words):
    ran = cli("view", *arguments.split(), "--no-browser")
    assert ran.status == 2 and words in ran.err


@pytest.mark.parametrize(("most_pictures", "is_sorted"), [(2, True), (1, False)])
def test_a_list_is_sorted_beforehand_unless_it_is_very_long(monkeypatch, most_pictures, is_sorted):
    monkeypatch.setattr(warming, "_HEAD_START", 0)
    monkeypatch.setattr(warming, "_MOST_PICTURES", most_pictures)
    entry = entry_of_labels(Album(unwrap(rrcdata.read("gt"))))
    earlier = set(threading.enumerate())
    warming.Warming(Viewing("", "", [entry], [], "pictures"))
    for thread in set(threading.enumerate()) - earlier:
        thread.join(30)
    assert ("name" in entry.finder().pictures_table._orders) == is_sorted


def test_stopping_frees_the_port_and_the_data():
    viewer = rrcdata.view("gt", images="images", port=0, browser=False)
    site = Site(viewer.url)
    assert site.image("/lists/0/crops/0").width > 80
    album = weakref.ref(viewer._server._application._app.state.viewing.entries[0].finder().listing.album)
    with socket.create_connection(site.address):
        viewer.stop()
    viewer.stop()
    gc.collect()
    assert album() is None
    with rrcdata.view("gt", port=site.address[1], browser=False) as again:
        assert Site(again.url).address == Site(viewer.url).address
