"""`filter --sample` draws by the seed and the ids alone."""

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.core import limits
from tests.helpers import CORNERS, codes, finding, ids

pytestmark = pytest.mark.usefixtures("here")
SCENES = [Sample(f"img_{n}", [Region(CORNERS, "long" if n % 2 else "x")]) for n in range(200)]


def drawn(source, size, **options):
    return ids(rrcdata.filter(source, sample=size, **options).dataset)


def test_a_sample_is_the_same_in_every_release(cli):
    rrcdata.write(Dataset(SCENES), "all.parquet")
    assert cli("filter", "all.parquet", "few.parquet", "--sample", 4, "--seed", 7).status == 0
    assert ids(rrcdata.read("few.parquet")) == ["img_11", "img_45", "img_79", "img_154"]


def test_order_format_and_batches_do_not_matter(monkeypatch):
    sample = drawn(Dataset(SCENES), 20)
    assert drawn(Dataset(SCENES[::-1]), 20) == sample[::-1]
    rrcdata.write(Dataset(SCENES), "gt", format="ic15")
    monkeypatch.setattr(limits, "BATCH_PICTURES", 7)
    assert drawn("gt", 20, seed=0) == sample != drawn("gt", 20, seed=1)
    assert set(sample) < set(drawn("gt", 21))


@pytest.mark.parametrize("stable", [False, True])
def test_a_sample_does_not_fall_into_one_part(stable):
    sample = rrcdata.filter(Dataset(SCENES), sample=60)
    for part in rrcdata.split(Dataset(SCENES), folds=2, stable=stable).datasets.values():
        assert 20 <= len(set(ids(part)) & set(ids(sample.dataset))) <= 40


def test_it_is_drawn_from_what_the_conditions_leave():
    crops = Dataset([Sample(each.id, [Region(text=each.regions[0].text)], kind="word") for each in SCENES])
    scenes = drawn(Dataset(SCENES), 30, min_length=2, drop_empty=True)
    assert len(scenes) == 30 and all(int(name[4:]) % 2 for name in scenes)
    assert drawn(crops, 30, min_length=2) == scenes


def test_failed_regions_are_those_of_the_sample():
    result = rrcdata.filter(Dataset(SCENES), sample=30, min_length=2)
    marked = sum(sample.regions[0].ignore for sample in result.dataset)
    assert result.failed_regions == codes(result)["filtered"] == marked > 0


def test_too_few_pictures_are_all_kept():
    result = rrcdata.filter(Dataset(SCENES), sample=201)
    assert (result.written_images, finding(result, "sampled").severity) == (200, "warning")
    assert rrcdata.filter(Dataset(SCENES), sample=200, strict=True).written_images == 200


@pytest.mark.parametrize("options", ["--seed 0", "--sample 0", "--sample 1 --sample 2"])
def test_wrong_usage(cli, options):
    assert cli("filter", "gt", "out", *options.split()).status == 2
