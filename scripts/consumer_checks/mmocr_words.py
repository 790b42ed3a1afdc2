"""Check that MMOCR, with the configuration that rrcdata wrote, learns every word as it is."""

import json
from pathlib import Path

from mmengine import Config
from mmocr.registry import DATASETS, MODELS
from mmocr.utils import register_all_modules

register_all_modules()
config = Config.fromfile("mmocr_words/config.py")
decoder = MODELS.build(config.model).decoder
for part in ("train", "val"):
    dataset = DATASETS.build(config[f"{part}_dataloader"].dataset)
    targets = decoder.module_loss.get_targets([dataset[i]["data_samples"] for i in range(len(dataset))])
    learnt = [decoder.dictionary.idx2str(target.gt_text.indexes.tolist()) for target in targets]
    written = json.loads(Path(f"mmocr_words/{part}/annotations.json").read_bytes())["data_list"]
    assert learnt == [entry["instances"][0]["text"] for entry in written], "a text was dropped or changed"
    print(f"MMOCR: {len(learnt)} words in {part}, all intact")
