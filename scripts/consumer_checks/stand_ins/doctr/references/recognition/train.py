"""Stands in for docTR's training script, which its package lacks. The dataset and the model are docTR's own."""

import argparse
import json
from pathlib import Path

import torch
from doctr.datasets import VOCABS, RecognitionDataset, decode_sequence
from doctr.models import recognition
from doctr.transforms import Resize
from torch.utils.data import DataLoader


def batches(folder, model, size, *, drop_last):
    dataset = RecognitionDataset(folder / "images", folder / "labels.json", img_transforms=Resize((32, 128)))
    texts = [sample.target for sample in dataset]
    numbered, _ = model.build_target(texts)
    learnt = [decode_sequence(row[row < len(model.vocab)], model.vocab) for row in numbered]  # less start and end
    assert learnt == list(json.loads((folder / "labels.json").read_bytes()).values()), "a text was changed"
    loader = DataLoader(dataset, size, drop_last=drop_last, collate_fn=dataset.collate_fn)
    assert len(loader), "there is no full batch"
    print(f"docTR: {len(texts)} words in {folder.name}, all intact")
    return loader


parser = argparse.ArgumentParser()
parser.add_argument("arch")
parser.add_argument("--vocab")
parser.add_argument("--train_path", type=Path)
parser.add_argument("--val_path", type=Path)
parser.add_argument("--batch_size", type=int)
parser.add_argument("--epochs", type=int)
given = parser.parse_args()

model = getattr(recognition, given.arch)(vocab=VOCABS[given.vocab])
optimizer = torch.optim.Adam(model.parameters())
training = batches(given.train_path, model, given.batch_size, drop_last=True)
validation = batches(given.val_path, model, given.batch_size, drop_last=False)
for _ in range(given.epochs):
    for pictures, texts in training:
        optimizer.zero_grad()
        loss = model(pictures, texts)["loss"]
        assert 0 < loss < torch.inf
        loss.backward()
        optimizer.step()
        print(f"docTR: training loss {loss.item():.3f}")
for pictures, texts in validation:
    print(f"docTR: validation loss {model.eval()(pictures, texts)['loss'].item():.3f}")
