"""Load rrcdata's exports with the consumers that are too heavy for the test suite.

    python3 scripts/consumers.py [LABELS]

LABELS are scene labels of 1280x720 pictures; by default, the project's sample. The consumers go into .venv-consumers
(several GB), or into the environment that RRCDATA_CONSUMERS names.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from environment import ROOT, prepare, project, run

CONSUMERS = ["torch", "mmengine", "label-studio-sdk", "labelme==6.3.1", "datumaro", "opencv-python-headless"]
OFFLINE = {"QT_QPA_PLATFORM": "offscreen", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1", "DO_NOT_TRACK": "1"}
OFFLINE["LOGURU_LEVEL"] = "WARNING"  # LabelMe logs every file
EXPORT = """
import json, sys, rrcdata
from pathlib import Path
from PIL import Image
source, folder = sys.argv[1], Path(sys.argv[2])
dataset = rrcdata.read(source)
(folder / "blank").mkdir()
for sample in dataset:
    Image.new("L", (1280, 720)).save(folder / "blank" / f"{sample.id}.jpg")
for name in ("mmocr", "labelstudio", "labelme", "cvat"):
    rrcdata.convert(dataset, f"{folder}/{name}/", to_format=name, images=folder / "blank")
(folder / "texts.json").write_text(json.dumps([r.text for sample in dataset for r in sample.regions]))
"""


def mmengine(folder):
    from mmengine.dataset import BaseDataset

    dataset = BaseDataset(str(folder / "mmocr/annotations.json"), data_prefix={"img_path": ""})
    instances = [item for i in range(len(dataset)) for item in dataset.get_data_info(i)["instances"]]
    return [None if item["ignore"] else item["text"] for item in instances]


def label_studio(folder):
    from label_studio_sdk.label_interface import LabelInterface

    interface, texts = LabelInterface((folder / "labelstudio/tasks.config.xml").read_text("utf-8")), {}
    for number, task in enumerate(json.loads((folder / "labelstudio/tasks.json").read_text("utf-8"))):
        results = task["annotations"][0]["result"]
        if errors := interface.validate_prediction({"model_version": "x", "result": results}, return_errors=True):
            sys.exit(f"label-studio-sdk: {errors}")
        texts |= {(number, result["id"]): result["value"].get("text", [None])[0] for result in results}
    return list(texts.values())


def labelme(folder):
    from labelme._label_file import read_label_file

    loaded = [read_label_file(str(path)) for path in (folder / "labelme").glob("*.json")]
    return [shape["description"] or None for file in loaded for shape in file.shapes]


def datumaro(folder):
    from datumaro import Dataset

    shapes = [shape for item in Dataset.import_from(str(folder / "cvat"), "cvat") for shape in item.annotations]
    return [None if shape.attributes["ignore"] else str(shape.attributes["text"]) for shape in shapes]


def load(folder):
    expected = json.loads((folder / "texts.json").read_text())
    for consumer in (mmengine, label_studio, labelme, datumaro):
        texts = consumer(folder)
        if sorted(texts, key=repr) != sorted(expected, key=repr):
            sys.exit(f"{consumer.__name__}: the texts differ: {set(texts) ^ set(expected)}")
        print(f"{consumer.__name__}: {len(texts)} regions, all texts and do-not-care marks intact")


def main(source=None):
    os.environ.update(OFFLINE)
    ours = project()
    given = os.environ.get("RRCDATA_CONSUMERS")
    theirs = Path(given, "bin/python") if given else prepare(ROOT / ".venv-consumers", *CONSUMERS)
    with tempfile.TemporaryDirectory() as folder:
        run(ours, ROOT / "scripts/sample.py", f"{folder}/sample")
        run(ours, "-c", EXPORT, os.path.abspath(source or f"{folder}/sample/gt"), folder)
        run(theirs, __file__, "--load", folder)


if __name__ == "__main__":
    load(Path(sys.argv[2])) if sys.argv[1:2] == ["--load"] else main(*sys.argv[1:])
