"""Input past the limits, damaged input, and bad luck. Whole processes are run where the luck is the system's."""

import errno
import json
import os
import signal
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, QUAD, archive, codes, files, picture, refused, scene, tree

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and resource limits")
RRCDATA = [sys.executable, "-m", "rrcdata"]


def run(*arguments, before="", **options):
    """Run the command line in a new process, after some Python."""
    code = f"import os, resource, signal\n{before}\nfrom rrcdata.cli.main import main\nmain()"
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, **options)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done


@pytest.fixture
def gt(tmp_path):
    return files(tmp_path / "gt", {f"gt_img_{i}.txt": f"{QUAD},出口´\n" * 200 for i in range(1, 4)})


@posix
@pytest.mark.parametrize("command", [["info"], ["submission", "check", "--task", "ic15-e2e"]])
def test_a_zip_bomb_is_refused_under_a_memory_cap(tmp_path, command):
    with (
        zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as packed,
        packed.open("res_img_1.txt", "w") as entry,
    ):
        for _ in range(100):
            entry.write(b"\n" * 2**20)
    done = run(*command, tmp_path / "bomb.zip", before="resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))")
    assert done.returncode == 1 and b"past the limit" in done.stderr


def test_a_zip_that_lies_about_its_size(tmp_path):
    data = archive(tmp_path / "a.zip", {"gt_1.txt": "\n" * 2**20}).read_bytes()
    (tmp_path / "a.zip").write_bytes(data.replace(struct.pack("<I", 2**20), struct.pack("<I", 100)))
    assert codes(refused(rrcdata.read, tmp_path / "a.zip")) == {"bad-archive": 1}


def test_too_many_entries(tmp_path, monkeypatch):
    monkeypatch.setattr("rrcdata.core.limits.ENTRIES", 2)
    assert "limit of 2 entries" in str(
        refused(rrcdata.read, archive(tmp_path / "a.zip", {f"gt_{i}.txt": "" for i in range(3)}))
    )


DEEP = "[" * 100_000 + "]" * 100_000
ITEM = '{"gt_0": [{"points": [[1, 1], [9, 1], [9, 5]], "note": %s}]}'
XML_BOMB = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gt_1.txt", f"{QUAD},{'a' * 200_000}", "limit of 100000 characters"),
        ("gt_1.txt", f"{QUAD},{'a' * 17_000_000}", "limit of 16000000 characters"),
        ("gt_1.txt", ",".join(["1,2"] * 30_000), "limit of 20000 points"),
        ("gt_1.txt", QUAD.replace("90", "1e999"), "NaN, infinite or past the limit"),
        ("gt_1.txt", QUAD.replace("90", "9" * 5000), "NaN, infinite or past the limit"),
        ("a.json", ITEM % DEEP, "nested"),
        ("a.json", ITEM % ("[" * 100 + "]" * 100), "limit of 64 levels"),
        ("a.json", ITEM % "NaN", "NaN"),
        ("a.xml", f'<!DOCTYPE tagset [<!ENTITY e0 "a">{XML_BOMB}]><tagset>&e9;</tagset>', "entities"),
        ("a.xml", "<tagset>" + "<a>" * 5000 + "</a>" * 5000 + "</tagset>", "limit of 256 in depth"),
    ],
    ids=range(10),
)
def test_past_a_limit_the_refusal_names_it(tmp_path, name, content, words):
    assert words in str(refused(rrcdata.read, files(tmp_path, {name: content})))


@pytest.mark.parametrize("format", [None, "lsvt"])
@pytest.mark.parametrize("depth", [900, 5000, 30_000, 1_000_000])
def test_deep_json_is_past_a_limit_wherever_the_stack_ends(tmp_path, depth, format):
    files(tmp_path, {"a.json": ITEM % ("[" * depth + "]" * depth)})
    assert codes(refused(rrcdata.read, tmp_path, format=format)) == {"limit": 1}


def test_a_long_line_in_a_list_of_ids_is_searched_once(tmp_path):
    files(tmp_path, {"ids.txt": "img_1\n" + "x" * 200_000 + ";img_2.jpg\n"})
    dataset = Dataset(Sample(f"img_{number}") for number in (1, 2, 3))
    assert [sample.id for sample in rrcdata.filter(dataset, ids=tmp_path / "ids.txt").dataset] == ["img_1", "img_2"]


def test_a_long_run_of_blanks_in_a_paddle_file_is_searched_once(tmp_path):
    files(tmp_path, {"Label.txt": "a.jpg\t[]\nb.jpg" + " " * 500_000 + "x\n"})
    assert codes(refused(rrcdata.read, tmp_path / "Label.txt", format="paddle")) == {"bad-line": 1}


def test_a_long_word_in_a_text_for_a_lexicon_is_searched_once(tmp_path):
    files(tmp_path, {"words.txt": "OPEN\n" + "x" * 90_000 + "\nEXIT\n"})
    assert {"OPEN", "EXIT"} < set(rrcdata.lexicon.generic(tmp_path / "words.txt").words)


def test_a_later_line_of_an_engines_json_is_refused_if_it_is_nested_too_deeply(tmp_path):
    first = '{"boxes": [[1, 1], [9, 1], [9, 5], [1, 5]], "text": "a", "confident": 0.5}'
    files(tmp_path, {"img_1.jsonl": f"{first}\n{DEEP}\n"})
    assert "nested" in str(refused(rrcdata.read, tmp_path, format="easyocr"))


@pytest.mark.filterwarnings("error")
def test_a_huge_coordinate_in_a_long_line_overflows_nothing(tmp_path):
    files(tmp_path, {"img_1.txt": "0 0.5 0.5 0.5 1e308 1e23 0.25 2 0.75 0.25 2 0.75 0.75 2 0.25 0.75 1\n"})
    assert "past the limit" in str(refused(rrcdata.read, tmp_path))


def test_an_infinite_coordinate_in_a_file_that_a_manifest_names_is_refused(tmp_path):
    truth = Dataset([Sample("a", [Region.from_box(1, 1, 9, 5, confidence=0.5)])], role="truth")
    rrcdata.write(truth, tmp_path / "gt", format="ic15:fields=confidence")
    assert (tmp_path / "gt/lines.manifest.json").exists()
    files(tmp_path, {"gt/gt_a.txt": "1,1,1e999,1,9,5,1,5,0.5\n"})
    assert "past the limit" in str(refused(rrcdata.read, tmp_path / "gt"))


def test_a_long_number_in_a_file_of_no_format_is_searched_once(tmp_path):
    files(tmp_path, {"a.txt": "OPEN\n" + "9" * 200_000 + "\n"})
    assert codes(refused(rrcdata.read, tmp_path / "a.txt")) == {"unrecognised": 1}


def test_a_picture_with_too_many_pixels(tmp_path):
    data = bytearray(picture(tmp_path / "img_1.png").read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "img_1.png").write_bytes(data)
    assert "limit of 170000000 pixels" in str(
        refused(rrcdata.crop, scene(Region(CORNERS, "a")), tmp_path / "out", images=tmp_path, style="ic15").findings
    )


@pytest.mark.parametrize("name", ["a.zip", "a.parquet"])
def test_files_that_are_cut_short(gt, tmp_path, name):
    rrcdata.convert(gt, tmp_path / name, to_format="ic15" if name == "a.zip" else None)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-40])
    assert "cut short" in str(refused(rrcdata.read, tmp_path / name))


def test_entries_and_picture_paths_cannot_lead_outside(tmp_path):
    assert "unsafe-path" in codes(refused(rrcdata.read, archive(tmp_path / "a.zip", {"../gt_1.txt": QUAD})))
    picture(tmp_path / "secret.jpg")
    coco = {"images": [{"id": 1, "file_name": "../secret.jpg", "width": 9, "height": 9}], "annotations": []}
    rrcdata.convert(files(tmp_path / "in", {"a.json": coco}) / "a.json", tmp_path / "in/out", to_format="labelme")
    assert list(tree(tmp_path / "in/out")) == ["secret.json"]


def test_ids_that_differ_only_in_case(tmp_path):
    dataset = Dataset([Sample("img_1"), Sample("IMG_1")])
    try:
        assert codes(rrcdata.write(dataset, tmp_path / "out", format="ic15")) == {"case-clash": 1}
    except rrcdata.RrcdataError as error:  # on a file system that does not tell them apart
        assert codes(error) == {"name-clash": 1}


def test_foreign_extras_cannot_crash_a_writer(tmp_path):
    dataset = scene(Region(CORNERS, extra={"coco": {"category": 5}}), width=99, height=99)
    assert "extra" in str(refused(rrcdata.write, dataset, tmp_path / "a.json", format="coco"))


@posix
@pytest.mark.parametrize("format", ["ic15", "parquet", "coco"])
def test_a_full_disk_leaves_nothing(gt, tmp_path, format):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    done = run("convert", gt, tmp_path / "out", "--to", format, "--image-size", "99x99", "--json", before=limit)
    assert done.returncode == 1 and os.strerror(errno.EFBIG) in json.loads(done.stdout)["findings"][0]["message"]
    assert os.listdir(tmp_path) == ["gt"]


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_kill_in_mid_write_leaves_no_result(gt, tmp_path, name):
    kill = f"""
from rrcdata.files.staging import Output
write = Output.write
Output.write = lambda *call: os.kill(os.getpid(), signal.{name}) if "img_2" in call[1] else write(*call)
"""
    done = run("convert", gt, tmp_path / "out", "--to", "ic13", before=kill)
    assert done.returncode == (-signal.SIGKILL if name == "SIGKILL" else 130)
    assert [entry for entry in os.listdir(tmp_path) if name != "SIGKILL" or entry[0] != "."] == ["gt"]
    assert rrcdata.convert(gt, tmp_path / "out", to_format="ic13").written_images == 3


@posix
def test_a_closed_pipe_is_quiet(gt):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*RRCDATA, "info", gt, "--json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@posix
def test_output_is_utf_8_in_an_ascii_locale(gt, tmp_path):
    files(gt, {"gt_é.txt": f"{QUAD},a\n"})
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    assert "出" in json.loads(run("info", gt, "--json", env=locale).stdout)["characters"]
    for name, options in [("t.parquet", []), ("out", ["--to", "ic15"])]:
        assert (
            run(
                "convert", tmp_path / ("gt" if not options else "t.parquet"), tmp_path / name, *options, env=locale
            ).returncode
            == 0
        )
    assert tree(tmp_path / "out") == tree(gt)
