"""Check that clovaai's or PARSeq's own dataset, with the settings that rrcdata wrote, gives every word as it is."""

import argparse
import runpy
import sys
from pathlib import Path

import lmdb


def settings(folder, checkout):
    sys.path.insert(0, str(checkout))
    return [str(each) for each in runpy.run_path(f"{folder}/train.py")["prepare"](checkout, [])]


def clovaai(folder):
    parser = argparse.ArgumentParser()
    for option in ("--train_data", "--valid_data", "--character"):
        parser.add_argument(option)
    for option in ("--sensitive", "--rgb", "--data_filtering_off"):
        parser.add_argument(option, action="store_true")
    parser.add_argument("--batch_max_length", type=int)
    given, _ = parser.parse_known_args(settings(folder, Path("deep-text-recognition-benchmark").resolve()))

    from dataset import hierarchical_dataset

    return [hierarchical_dataset(root, given)[0] for root in (given.train_data, given.valid_data)]


def parseq(folder):
    import hydra

    checkout = Path("parseq").resolve()
    with hydra.initialize_config_dir(str(checkout / "configs"), version_base="1.2"):
        data = hydra.utils.instantiate(hydra.compose("main", settings(folder, checkout)).data)
    return [data.train_dataset, data.val_dataset]


def written(folder):
    with lmdb.open(folder, readonly=True, lock=False) as database, database.begin() as reader:
        return [value.decode() for key, value in reader.cursor() if key.startswith(b"label-")]


name = sys.argv[1]
expected = {part: written(f"{name}_words/{part}") for part in ("train", "val")}
datasets = {"clovaai": clovaai, "parseq": parseq}[name](f"{name}_words")
for part, dataset in zip(expected, datasets, strict=True):
    assert [dataset[i][1] for i in range(len(dataset))] == expected[part], "a text was dropped or changed"
    print(f"{name}: {len(dataset)} words in {part}, all intact")
