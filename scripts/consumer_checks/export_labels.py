"""Write the exports that labels.py loads, and the texts that it must find in them."""

import json
from pathlib import Path

import rrcdata

dataset = rrcdata.read("gt")
for name in ("mmocr", "labelstudio", "labelme", "cvat"):
    rrcdata.convert(dataset, f"{name}/", to_format=name, images="images")
Path("texts.json").write_text(json.dumps([region.text for sample in dataset for region in sample.regions]))
