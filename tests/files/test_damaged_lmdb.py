"""LMDB files that are damaged, or that lie among others."""

import random
import struct
import subprocess
import sys
from pathlib import Path

import lmdb
import pytest

import rrcdata
from tests.helpers import codes, ids, picture, refused, texts

pytestmark = pytest.mark.usefixtures("here")


def database(path, count=3, **options):
    """Every third picture is too long for its page."""
    small = picture("crop.png", (8, 8)).read_bytes()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with (
        lmdb.open(str(path), **{"subdir": False, "lock": False} | options) as opened,
        opened.begin(write=True) as change,
    ):
        change.put(b"num-samples", b"%d" % count)
        for number in range(1, count + 1):
            change.put(b"image-%09d" % number, small + bytes(20_000 * (number % 3 == 0)))
            change.put(b"label-%09d" % number, b"word%d" % number)
    return Path(path)


def node(data, key):
    """Where the record of a key begins: with the value's length, its flags and the key's length."""
    return data.index(struct.pack("<H", len(key)) + key) - 6


def root(data):
    page_size = struct.unpack_from("<I", data, 40)[0]
    return struct.unpack_from("<Q", data, page_size + 128)[0], page_size


def own_child(data):
    number, page_size = root(data)
    first = struct.unpack_from("<H", data, number * page_size + 16)[0]
    struct.pack_into("<I", data, number * page_size + first, number)


DAMAGE = {
    "a label that runs into the next": lambda data: struct.pack_into("<I", data, node(data, b"label-000000002"), 40),
    "a label that is too short": lambda data: struct.pack_into("<I", data, node(data, b"label-000000002"), 1),
    "a picture past the end": lambda data: struct.pack_into("<I", data, node(data, b"image-000000003"), 1 << 30),
    "a page past the end": lambda data: struct.pack_into("<Q", data, node(data, b"image-000000003") + 23, 1 << 40),
    "several values": lambda data: struct.pack_into("<H", data, node(data, b"label-000000002") + 4, 4),
    "a cycle": own_child,
    "no page size": lambda data: struct.pack_into("<I", data, 40, 0),
    "cut short": lambda data: data.__delitem__(slice(len(data) // 2, None)),
    "empty": bytearray.clear,
    "a web page": lambda data: data.__setitem__(slice(None), b"<html>Quota exceeded</html>"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_refused_by_name(kind):
    path = database("db/data.mdb", 90)
    data = bytearray(path.read_bytes())
    DAMAGE[kind](data)
    path.write_bytes(data)
    error = refused(rrcdata.read, "db")
    assert codes(error) == {"bad-file": 1}
    assert "data.mdb" in str(error)


READ_EACH = """
import glob, rrcdata
for path in sorted(glob.glob("*.mdb")):
    try:
        rrcdata.convert(path, "copy.parquet", force=True)
    except rrcdata.RrcdataError as error:
        assert path in str(error), error
        print("refused")
"""


def test_random_damage_never_ends_the_process():
    sound = database("db/data.mdb", 60).read_bytes()
    used = [at for at in range(len(sound) - 2) if sound[at]]
    draw = random.Random(0)
    for number in range(60):
        data = bytearray(sound)
        for at in draw.sample(used, 3):
            data[at : at + 2] = draw.randbytes(2)
        Path(f"{number}.mdb").write_bytes(data)
    ended = subprocess.run([sys.executable, "-c", READ_EACH], capture_output=True, text=True, timeout=120, check=False)
    assert ended.returncode == 0, ended.stderr
    assert "refused" in ended.stdout


def test_a_database_with_a_history_is_sound():
    path = database("db/data.mdb", 300)
    with lmdb.open(str(path), subdir=False, lock=False) as opened:
        for number in range(300, 100, -1):
            with opened.begin(write=True) as change:
                change.delete(b"image-%09d" % number)
                change.delete(b"label-%09d" % number)
                change.put(b"label-%09d" % (number - 200 or 1), b"x" * number)
                change.put(b"num-samples", b"%d" % (number - 1))
    assert len(rrcdata.read("db")) == 100


def test_a_file_that_is_cut_while_it_is_open_is_refused():
    path = database("db/data.mdb")
    dataset = rrcdata.read("db")
    dataset.picture(0)
    if sys.platform == "win32":
        pytest.skip("Windows does not let it be cut")
    path.write_bytes(b"")
    assert codes(refused(dataset.picture, 2)) == {"bad-file": 1}


def test_lock_files_are_told_by_their_content():
    database("sets/wall_clock.mdb", 2)
    database("sets/blocks.mdb", 1, lock=True)
    dataset = rrcdata.read("sets")
    assert ids(dataset) == ["blocks/image-000000001", "wall_clock/image-000000001", "wall_clock/image-000000002"]
    assert dataset.findings == ()
    assert texts(rrcdata.read(database("usual", 1, subdir=True, lock=True))) == ["word1"]
    assert texts(rrcdata.read(database("odd/lock.mdb", 1).parent)) == ["word1"]


def test_records_beyond_the_count_are_told_of():
    path = database("db/data.mdb")
    with lmdb.open(str(path), subdir=False, lock=False) as opened, opened.begin(write=True) as change:
        change.put(b"num-samples", b"2")
    assert codes(rrcdata.read("db")) == {"passed-over": 1}


def test_a_scan_opens_the_database_again_for_each_batch():
    database("db/data.mdb", 4)
    assert [texts(batch) for batch in rrcdata.scan("db", format="lmdb", batch_size=1)] == [
        [f"word{n}"] for n in (1, 2, 3, 4)
    ]
