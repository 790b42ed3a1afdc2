"""A changed copy of a dataset that has its pictures with it has them too, each with its own labels."""

import shutil
from itertools import product

import pytest

import rrcdata
from tests.helpers import QUAD, files, picture

pytestmark = pytest.mark.usefixtures("here")

SCENES = ["cvat", "doctr", "hf", "labelme", "labelstudio", "mmocr", "paddle", "parquet:pictures=embed", "yolo"]
CROPS = ["art", "doctr", "hf", "ic03", "lmdb", "mmocr", "sidecar", "table", "word-list", "words"]
OPERATIONS = {
    "filter": lambda format: rrcdata.filter("a", "copy/"),
    "transform": lambda format: rrcdata.transform("a", "copy/", case="upper"),
    "repair": lambda format: rrcdata.repair("a", "copy/"),
    "merge": lambda format: rrcdata.merge(["a", "b"], "copy/", prefix=True),
    "split": lambda format: [
        rrcdata.split("a", "copy", parts="train=2,val=1", seed=seed, to_format=format, force=True) for seed in (0, 3)
    ],
}


def make(name, shades, format, kind):
    """Each text is the shade of its picture."""
    for number, shade in enumerate(shades):
        files("made", {f"gt_img_{number}.txt": f"{QUAD},{shade}\n"})
        picture(f"made/img_{number}.png", colour=(shade, 0, 0))
    if kind == "scenes":
        rrcdata.convert("made", f"{name}/", to_format=format)
    else:
        rrcdata.crop("made", f"{name}/", to_format=format, style="ic15")
    shutil.rmtree("made")


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize(("format", "kind"), [*product(SCENES, ["scenes"]), *product(CROPS, ["crops"])])
def test_every_picture_is_in_the_copy(format, kind, operation):
    make("a", [11, 25, 13], format, kind)
    make("b", [42, 31], format, kind)
    OPERATIONS[operation](format)
    for source in ("a", "b"):
        shutil.rmtree(source)
    copy = rrcdata.read("copy")
    shades = [copy.picture(sample.id).getpixel((0, 0))[0] for sample in copy]
    assert sorted(shades) == [11, 13, 25, 31, 42][: 5 if operation == "merge" else 3]
    assert all(sample.regions[0].text in (None, str(shade)) for sample, shade in zip(copy, shades, strict=True))
