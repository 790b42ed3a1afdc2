"""Load the exports in the working folder with MMEngine, Label Studio's SDK, LabelMe and Datumaro."""

import json
import sys
from pathlib import Path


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


def main(folder):
    expected = json.loads((folder / "texts.json").read_text())
    for consumer in (mmengine, label_studio, labelme, datumaro):
        texts = consumer(folder)
        if sorted(texts, key=repr) != sorted(expected, key=repr):
            sys.exit(f"{consumer.__name__}: the texts differ: {set(texts) ^ set(expected)}")
        print(f"{consumer.__name__}: {len(texts)} regions, all texts and do-not-care marks intact")


if __name__ == "__main__":
    main(Path())
