"""Stands in for PaddleOCR's training script. Its package has the datasets but no models, so this has a tiny one."""

import argparse
import logging
from functools import reduce
from importlib import import_module
from pathlib import Path

import paddle
import yaml

import_module("paddleocr")  # which puts ppocr on the path
data = import_module("ppocr.data")
postprocess = import_module("ppocr.postprocess")


def configuration():
    parser = argparse.ArgumentParser()
    parser.add_argument("-c", type=Path)
    parser.add_argument("-o", nargs="+")
    given = parser.parse_args()
    config = yaml.safe_load(given.c.read_bytes())
    for setting in given.o:
        name, value = setting.split("=")
        *sections, key = name.split(".")
        reduce(dict.get, sections, config)[key] = yaml.safe_load(value)
    return config


def batches(config, mode, decoder):
    loaded = list(data.build_dataloader(config, mode, paddle.CPUPlace(), logging.getLogger()))
    learnt = {text for _, labels, _ in loaded for text, _ in decoder.decode(labels.numpy())}
    lines = Path(*config[mode]["dataset"]["label_file_list"]).read_text("utf-8").splitlines()
    assert learnt == {line.split("\t")[1] for line in lines}, "a text was dropped or changed"
    print(f"PaddleOCR: {len(lines)} words in {mode}, all intact")
    return loaded


def loss_of(model, pictures, labels, lengths):
    columns = model(pictures).squeeze(2).transpose([2, 0, 1])
    widths = paddle.full_like(lengths, len(columns))
    loss = paddle.nn.functional.ctc_loss(columns, labels.astype("int32"), widths, lengths)
    assert 0 < float(loss) < float("inf")
    return loss


config = configuration()
decoder = postprocess.build_post_process({"name": "CTCLabelDecode"}, config["Global"])
model = paddle.nn.Conv2D(3, len(decoder.character), (48, 8), stride=8)  # 40 columns, as PP-OCR's models have
optimizer = paddle.optimizer.Adam(parameters=model.parameters())
for batch in batches(config, "Train", decoder) * config["Global"]["epoch_num"]:
    loss = loss_of(model, *batch)
    loss.backward()
    optimizer.step()
    optimizer.clear_grad()
    print(f"PaddleOCR: training loss {float(loss):.3f}")
for batch in batches(config, "Eval", decoder):
    print(f"PaddleOCR: validation loss {float(loss_of(model, *batch)):.3f}")
