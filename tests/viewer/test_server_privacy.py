"""The server only reads, answers only its own page, and tells nothing of the user's disk."""

import os
import socket
import struct
import sys
from contextlib import suppress

import pytest

from rrcdata.viewer.serving import answers, peers
from tests.helpers import QUAD, archive, files, noise, picture, street, tree
from tests.viewer.serving import Site, served

MARKUP = "</script><img src=x onerror=alert(1)>"
VIEWS = ["summary", "slow-summary", "pictures", "ids", "words", "picture?id=img_1"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "data"
    street(2, folder)
    return files(folder, {"pred/res_img_1.txt": f"{QUAD},0.9,{MARKUP}\n", "images/notes.txt": "a secret"})


@pytest.fixture(scope="module")
def site(folder):
    with served(folder / "gt", folder / "pred", images=folder / "images") as site:
        yield site


def test_it_listens_on_loopback(site):
    assert site.address[0] == site.viewer._server._listener.getsockname()[0] == "127.0.0.1"


def test_where_the_caller_cannot_be_told_only_the_secret_address_is_served(folder, monkeypatch):
    monkeypatch.setattr(peers, "_TELLS_THE_CALLER", False)
    with served(folder / "gt", images=folder / "images") as site, served(folder / "gt") as other:
        assert site.ask("/").status == site.ask("/lists/0/pictures/0").status == 200
        assert len(site.root) > 20 and site.root != other.root
        stranger = Site(f"http://127.0.0.1:{site.address[1]}/")
        for path in ("/", "/overview", "/lists/0/pictures/0", f"{other.root}/", f"{site.root[:-1]}/"):
            answer = stranger.ask(path)
            assert answer.status == 404 and site.root not in f"{answer.headers}{answer.text}"


def answer_to(user, family, site):
    """A socket belongs to the user who made it."""
    os.seteuid(user)
    try:
        caller = socket.socket(family)
    finally:
        os.seteuid(0)
    host, port = site.address
    with caller, suppress(ConnectionError):
        caller.connect((host if family == socket.AF_INET else f"::ffff:{host}", port))
        caller.sendall(b"GET /overview HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return caller.recv(12)
    return b""


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can play another user")
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
def test_another_user_of_the_machine_gets_no_answer(site, family):
    if family == socket.AF_INET6 and not os.path.exists("/proc/net/tcp6"):
        pytest.skip("no IPv6")
    assert answer_to(54321, family, site) == b""
    assert answer_to(0, family, site) == b"HTTP/1.1 200"


@pytest.mark.parametrize("path", ["/", "/overview", "/lists/0/pictures/0"])
def test_a_foreign_host_is_refused(site, path):
    port = site.address[1]
    for host in ("foreign.test", f"foreign.test:{port}", "localhost.foreign.test", "127.0.0.1.foreign.test", ""):
        assert site.ask(path, Host=host).status == 400, host
    assert site.ask(path, Host=f"localhost:{port}").status == 200


def test_it_only_reads(site, folder):
    before = tree(folder)
    for method in ("POST", "PUT", "DELETE", "PATCH", "OPTIONS"):
        assert {site.ask(path, method).status for path in ("/", "/lists/0/pictures/0")} == {405}
    assert tree(folder) == before


def test_pictures_go_by_their_index_alone(site, folder):
    names = ["img_1.png", "notes.txt", "../notes.txt", "..%2Fnotes.txt", f"{folder}/images/notes.txt"]
    for kind in ("pictures", "thumbnails", "crops", "masks"):
        for name in [*names, "-1", "99", "1.0", "%D9%A1", "9" * 5000]:
            assert site.ask(f"/lists/0/{kind}/{name}").status == 404, (kind, name)
    assert site.ask("/lists/99/pictures/0").status == site.ask("/images/img_1.png").status == 404
    assert site.json("/lists/0/picture", id="../images/notes.txt") is None


def test_every_answer_has_the_policy(site):
    asked = [site.ask(path) for path in ("/", "/overview", "/lists/0/crops/0", "/nothing", "/lists/0/words?count=x")]
    asked += [site.ask("/", "POST"), site.ask("/", Host="foreign.test")]
    assert [answer.status for answer in asked] == [200, 200, 200, 404, 400, 405, 400]
    for answer in asked:
        policy = answer.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        assert answer.headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert "Access-Control-Allow-Origin" not in answer.headers


def test_texts_stay_text(site):
    assert MARKUP in site.words(side="predicted")["text"]
    assert site.ask("/lists/0/words").headers["Content-Type"] == "application/json"
    assert "onerror=alert" not in site.ask("/").text
    assert site.ask("/lists/0/words?least=%3Cb%3E").headers["Content-Type"].startswith("text/plain")


def test_no_answer_has_a_folder_of_the_disk(site, folder):
    overview = site.json("/overview")
    assert len(overview["warnings"]) == 1 and "img_2" in overview["warnings"][0]
    paths = ["/", "/overview", *(f"/lists/{i}/{view}" for i in range(len(overview["lists"])) for view in VIEWS)]
    for path in paths:
        answer = site.ask(path)
        assert answer.status == 200 and folder.parent.name not in answer.text, path


@pytest.mark.parametrize(
    ("query", "status"),
    [
        *((query, 400) for query in ("start=-1", "start=1e99", "count=20001", "count=many", "least=x")),
        *((query, 200) for query in ("start=99", "count=0", "least=nan", "most=1e300", "sort=-", "sort=count-x")),
        *((query, 200) for query in ("cause=x", "side=x", "height=x", "filters=x", "x=y", "search=%00%FF%ED%A0%80")),
        *((query, 200) for query in ("start=&count=&least=", "search=(%5B*", "search=a&search=b")),
    ],
)
def test_odd_parameters_cause_no_fault(site, caplog, query, status):
    for view in ("pictures", "words", "ids"):
        assert site.ask(f"/lists/0/{view}?{query}").status == status
    assert not caplog.records


def test_dropped_and_garbled_connections_are_not_logged(site, caplog):
    upgrade = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    for request in (b"\x16\x03\x01 as https begins\r\n\r\n", upgrade):
        with socket.create_connection(site.address) as connection:
            connection.sendall(request)
            assert connection.recv(100).startswith(b"HTTP/1.1")
    for request in (b"GET /overv", b"GET /lists/0/pictures/0 HTTP/1.1\r\nHost: localhost\r\n\r\n"):
        with socket.create_connection(site.address) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # ends with a reset
            connection.sendall(request)
    assert site.ask("/lists/0/pictures/0").status == 200
    assert not caplog.records


def test_a_bug_is_told_to_the_terminal_and_not_to_the_page(site, caplog, monkeypatch):
    monkeypatch.setattr(answers, "picture", lambda *arguments: os.stat("/nowhere/private"))
    answer = site.ask("/lists/0/picture?id=img_1")
    assert answer.status == 500 and "private" not in answer.text and answer.headers["Content-Security-Policy"]
    assert [record.exc_info[0] for record in caplog.records] == [FileNotFoundError]


def test_a_picture_that_fails_gives_its_reason(tmp_path):
    home = tmp_path / ("it's my home" if os.name == "nt" else 'it\'s "my" home')  # Windows has no " in names
    names = ["missing", "cut", "gone", "text", "empty", "replaced"]
    files(home, {f"gt/gt_{name}.txt": f"{QUAD},a\n" for name in names})
    whole = noise(tmp_path / "whole.jpg").read_bytes()
    contents = {"cut": whole[: len(whole) // 2], "gone": whole, "text": "a secret", "empty": "", "replaced": whole}
    files(home, {f"images/{name}.jpg": content for name, content in contents.items()})
    with served(home / "gt", images=home / "images") as site:
        (home / "images/gone.jpg").unlink()
        (home / "images/replaced.jpg").unlink()
        (home / "images/replaced.jpg").mkdir()
        listed = site.pictures()
        reasons = {}
        for name, index in zip(listed["id"], listed["picture"], strict=True):
            asked = [site.ask(f"/lists/0/{kind}/{index}") for kind in ("pictures", "thumbnails", "crops")]
            assert {answer.status for answer in asked} == {422}
            (reasons[name],) = {answer.text for answer in asked}
    assert "--images" in reasons["missing"] and "truncated" in reasons["cut"] and "gone" in reasons["gone"]
    assert "not a picture" in reasons["text"] and "not a picture" in reasons["empty"]
    assert not any("/" in reason or "home" in reason for reason in reasons.values())
    troubles = dict(zip(listed["id"], listed["trouble"], strict=True))
    assert troubles == reasons | {"cut": None}  # only decoding shows that
    assert min(listed["width"]) >= 90


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_folder_may_be_named_in_an_old_code_page(tmp_path):
    with served(files(tmp_path / "caf\udce9/gt", {"gt_a.txt": f"{QUAD},a\n"})) as site:
        assert site.json("/overview")["title"] == "caf?/gt"


def test_a_damaged_zip_of_pictures_gives_its_reason(tmp_path):
    files(tmp_path, {"gt/gt_a.txt": f"{QUAD},a\n"})
    packed = archive(tmp_path / "images.zip", {"a.png": picture(tmp_path / "a.png").read_bytes()})
    with served(tmp_path / "gt", images=packed) as site:
        with open(packed, "r+b") as file:
            file.write(bytes(80))
        answer = site.ask("/lists/0/pictures/0")
    assert answer.status == 422 and answer.text.startswith("The picture cannot be read") and "/" not in answer.text
