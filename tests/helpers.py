import json
import os
import random
import zipfile
from pathlib import Path

import pytest
from PIL import Image

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.formats.registry import BUILT_IN

QUAD = "10,10,90,10,90,30,10,30"
CORNERS = ((10, 10), (90, 10), (90, 30), (10, 30))
ARC = ((20, 70), (60, 60), (100, 60), (140, 70), (140, 92), (100, 82), (60, 82), (20, 92))


def rect(left, top, right, bottom):
    return ((left, top), (right, top), (right, bottom), (left, bottom))


def box(left, top, right, bottom, text=None, **fields):
    return Region(rect(left, top, right, bottom), text, **fields)


def scene(*regions, **fields):
    return Dataset([Sample("img_1", regions, **fields)])


def files(folder, contents):
    """Write files, given as text, bytes or JSON values, and return their folder."""
    for name, content in contents.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(folder)


def archive(path, contents, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as packed:
        for name, content in contents.items():
            packed.writestr(name, content)
    return Path(path)


def picture(path, size=(200, 100), colour="white", orientation=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    if orientation:
        exif[0x0112] = orientation
    Image.new("RGB", size, colour).save(path, **({"exif": exif} if orientation else {}))
    return Path(path)


def regions(dataset):
    return [region for sample in dataset for region in sample.regions or ()]


def texts(dataset):
    return [region.text for region in regions(dataset)]


def ids(dataset):
    return [sample.id for sample in dataset]


def codes(result):
    counts = {}
    for finding in result.findings:
        counts[finding.code] = counts.get(finding.code, 0) + finding.count
    return counts


def finding(result, code):
    return next(finding for finding in result.findings if finding.code == code)


def refused(function, *args, **options):
    with pytest.raises(rrcdata.RrcdataError) as caught:
        function(*args, **options)
    return caught.value


def tree(folder):
    folder = Path(folder)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def label_lines(source):
    """The lines of each text file of a folder or a zip."""
    if Path(source).is_dir():
        contents = tree(source)
    else:
        with zipfile.ZipFile(source) as packed:
            contents = {name: packed.read(name) for name in packed.namelist()}
    return {name: data.decode("utf-8-sig").splitlines() for name, data in contents.items() if name.endswith(".txt")}


def reference_json(name):
    """For parametrising: a list from the reference folder, or none without it."""
    folder = os.environ.get("RRCDATA_REFERENCE")
    return json.loads(Path(folder, name).read_text("utf-8")) if folder else []


def input_cases(*outcomes):
    folder = os.environ.get("RRCDATA_REFERENCE")
    paths = sorted(Path(folder).resolve().glob("inputs/*/expect.json")) if folder else []
    cases = [(path.parent, json.loads(path.read_text("utf-8"))) for path in paths]
    return [pytest.param(*case, id=case[0].name) for case in cases if case[1]["outcome"] in outcomes]


def noise(path, size=(200, 100)):
    """A picture whose every part is like no other picture's."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("L", size, random.Random(Path(path).name).randbytes(size[0] * size[1])).save(path)
    return Path(path)


def street(count, folder="."):
    """gt/ and images/ with img_1 and on. Each picture has three words, whose texts start with its id."""
    for number in range(1, count + 1):
        lines = (f"10,{y},90,{y},90,{y + 20},10,{y + 20},img_{number}/{y}\n" for y in (5, 35, 65))
        files(folder, {f"gt/gt_img_{number}.txt": "".join(lines)})
        noise(Path(folder, f"images/img_{number}.png"))


def paddle_lines(*names):
    return "".join(f"{name}\t{json.dumps([{'transcription': name, 'points': CORNERS}])}\n" for name in names)


WRITABLE = {name: format for name, format in BUILT_IN.items() if format.write}
