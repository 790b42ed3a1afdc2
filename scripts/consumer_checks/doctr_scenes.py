"""Train a detector of docTR's for a few steps on the manual's scenes."""

import torch
from doctr.datasets import DetectionDataset
from doctr.models import db_mobilenet_v3_large
from doctr.transforms import Resize

model = db_mobilenet_v3_large(pretrained_backbone=False)
optimizer = torch.optim.Adam(model.parameters())
for part in ("train", "val"):
    folder = f"doctr_scenes/{part}"
    model.train(part == "train")
    dataset = DetectionDataset(f"{folder}/images", f"{folder}/labels.json", img_transforms=Resize((512, 512)))
    for sample in dataset:
        loss = model(sample.image[None], [sample.target])["loss"]
        assert 0 < loss < torch.inf
        if model.training:
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print(f"docTR: detection loss {loss.item():.3f} in {part}")
