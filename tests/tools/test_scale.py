import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from PIL import Image

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box, codes, refused, tree


def test_shards_read_as_one_dataset(tmp_path):
    dataset = Dataset(Sample(f"img_{i}", [box(0, 0, i, i, "a")]) for i in range(25))
    rrcdata.write(dataset, tmp_path / "shards", format="parquet:shard_size=10")
    assert len(tree(tmp_path / "shards")) == 3 and rrcdata.read(tmp_path / "shards") == dataset


@pytest.fixture
def pictured(tmp_path):
    (tmp_path / "images").mkdir()
    for i in range(20):
        noise = np.random.default_rng(i % 18).integers(0, 255, (40, 60, 3), np.uint8)
        Image.fromarray(noise).save(tmp_path / f"images/img_{i}.png")
    rrcdata.write(Dataset(Sample(f"img_{i}", [box(i, 5, 50, 30, "a")]) for i in range(20)), tmp_path / "gt.parquet")
    rrcdata.crop(tmp_path / "gt.parquet", tmp_path / "local", style="upright")
    return tmp_path


def test_any_executor_gives_the_local_result(pictured):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        rrcdata.crop(pictured / "gt.parquet", pictured / "pool", style="upright", executor=executor)
    assert tree(pictured / "pool") == tree(pictured / "local")


def test_a_dask_cluster_gives_the_local_result(pictured, cli):
    from distributed import LocalCluster

    local = cli("duplicates", "images", "--json").json
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        scheduler = ["--scheduler", cluster.scheduler_address]
        assert cli("crop", "gt.parquet", "dask", "--style", "upright", *scheduler).status == 0
        assert cli("duplicates", "images", "--json", *scheduler).json == local
        assert cluster.scheduler.n_tasks == 6
    assert tree(pictured / "dask") == tree(pictured / "local") and len(local["groups"]) == 2


def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    error = refused(rrcdata.lexicon.generic, language="en")
    assert codes(error) == {"missing-extra": 1} and 'pip install ".[wordfreq]"' in str(error)
