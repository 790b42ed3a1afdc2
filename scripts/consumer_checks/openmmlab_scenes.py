"""Train a detector of MMOCR's or MMDetection's for an epoch, and validate it.

    python openmmlab_scenes.py CONFIG DATASETS

DATASETS is the manual's Python, which defines `train_scenes` and `val_scenes`.
"""

import sys

from mmengine import Config
from mmengine.hub import get_config
from mmengine.runner import Runner

config = get_config(sys.argv[1])
manual = Config.fromstring(sys.argv[2], ".py")
for part in ("train", "val"):
    loader = config[f"{part}_dataloader"]
    steps = config.train_pipeline if part == "train" else config.test_pipeline
    loader.dataset = manual[f"{part}_scenes"] | {"pipeline": steps, "test_mode": part == "val"}
    loader.update(batch_size=1, num_workers=0, persistent_workers=False)
if "ann_file" in config.val_evaluator:
    config.val_evaluator.ann_file = manual.val_scenes.ann_file
    config.model.bbox_head.num_classes = 1
config.model.backbone.init_cfg = None  # or it downloads weights
config.train_cfg.update(max_epochs=1, val_interval=1)
config.default_hooks.logger.interval = 1
config.update(work_dir="runs", param_scheduler=None, test_dataloader=None, test_cfg=None, test_evaluator=None)
Runner.from_cfg(config).train()
