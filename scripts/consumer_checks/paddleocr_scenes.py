"""Train a tiny detector for a few steps on the manual's scenes, as PaddleOCR loads them. `argv[1]` has the settings."""

import logging
import sys
from importlib import import_module

import paddle
import yaml

import_module("paddleocr")  # which puts ppocr on the path
data = import_module("ppocr.data")

TRANSFORMS = [
    {"DecodeImage": None},
    {"DetLabelEncode": None},
    {"MakeShrinkMap": None},
    {"ToCHWImage": None},
    {"KeepKeys": {"keep_keys": ["image", "shrink_map"]}},
]
config = yaml.safe_load(sys.argv[1]) | {"Global": {}}
model = paddle.nn.Conv2D(3, 1, 3, padding=1)
optimizer = paddle.optimizer.Adam(parameters=model.parameters())
for mode in ("Train", "Eval"):
    config[mode]["dataset"] |= {"name": "SimpleDataSet", "transforms": TRANSFORMS}
    config[mode]["loader"] = {"shuffle": False, "drop_last": False, "num_workers": 0, "batch_size_per_card": 1}
    for picture, text_map in data.build_dataloader(config, mode, paddle.CPUPlace(), logging.getLogger()):
        scores = model(picture.astype("float32") / 255)[:, 0]
        loss = paddle.nn.functional.binary_cross_entropy_with_logits(scores, text_map)
        assert 0 < float(loss) < float("inf")
        if mode == "Train":
            loss.backward()
            optimizer.step()
            optimizer.clear_grad()
        print(f"PaddleOCR: detection loss {float(loss):.3f} in {mode}, with {int(text_map.sum())} pixels of text")
