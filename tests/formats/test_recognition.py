"""Over the whole registry: what a format writes, in any dialect, is never read as something else."""

import shutil
from dataclasses import replace

import pytest

import rrcdata
from rrcdata import Dataset, Region, RrcdataError, Sample
from rrcdata.core.options import describe
from tests.helpers import ARC, WRITABLE, box, codes, picture, refused

NO_DIALECT = {"role", "frame", "splits", "pictures"}
TEXTS = {
    "words": ["OPEN", "low tide", 'Oak, "Elm"', "出口"],
    "numbers": ["12", "007", "3,50", "1,250,000"],
    "prices": ["0.99", "0.50", "0.25", "1.0"],
    "flags": ["0", "1", "1", "0"],
    "fields": ["Latin,A", "Arabic,B", "0.9,C", "Latin,D"],
}


def dialects(format):
    yield format.name
    for option in describe(format.options):
        flipped = [str(not option["default"])] if isinstance(option["default"], bool) else []
        for value in [] if option["name"] in NO_DIALECT else option["choices"] or flipped:
            if value != option["default"]:
                yield f"{format.name}:{option['name']}={value}"


def scenes(words, confidence):
    regions = [box(10, 10 + 20 * i, 90, 28 + 20 * i, word, confidence=confidence) for i, word in enumerate(words)]
    regions[0] = replace(regions[0], level="word")
    regions.insert(1, box(10, 10, 20, 28, words[0][0], confidence=confidence, level="char", parent=0))
    return [Sample("img_1", regions[:4]), Sample("img_2", [regions[4], Region(ARC, words[0], confidence=confidence)])]


def crops(words, confidence):
    return [Sample(f"w_{i}", [Region(text=word, confidence=confidence)], kind="word") for i, word in enumerate(words)]


def content(dataset):
    return [(sample.id, sample.kind, [replace(r, extra=None) for r in sample.regions or ()]) for sample in dataset]


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for name in ("img_1", "img_2", "w_0", "w_1", "w_2", "w_3"):
        picture(folder / f"{name}.png")
    return folder


@pytest.mark.parametrize("spec", [spec for format in WRITABLE.values() for spec in dialects(format)])
def test_every_dialect_is_read_as_it_was_meant_or_refused(tmp_path, pictures, spec):
    recognised = 0
    for kind in (scenes, crops):
        for name, words in TEXTS.items():
            for role, confidence in [("truth", None), ("results", 0.75)]:
                out = f"{tmp_path}/{kind.__name__}-{name}-{role}/"
                try:
                    rrcdata.convert(Dataset(kind(words, confidence), role=role), out, to_format=spec, images=pictures)
                except RrcdataError as error:
                    assert set(codes(error)) & {"wrong-kind", "usage", "name-clash"}, error
                    continue
                try:
                    guessed = rrcdata.read(out)
                except RrcdataError as error:
                    assert set(codes(error)) & {"ambiguous-format", "implausible", "empty-source", "bad-file"}, (
                        out,
                        error,
                    )
                    continue
                assert content(guessed) == content(rrcdata.read(out, format=spec)), (out, guessed.format)
                recognised += 1
    assert recognised or spec.startswith("file-names")  # which nothing tells from any folder of pictures


def labelled_as(format, name, folder):
    picture(folder / f"pictures/{name}.png")
    labels = Dataset([Sample(name, [box(10, 10, 90, 30, "OPEN")])])
    rrcdata.convert(labels, f"{folder}/staged/", to_format=format, images=folder / "pictures")
    shutil.copytree(folder / "staged", folder / "mixed", dirs_exist_ok=True)
    shutil.rmtree(folder / "staged")


MIXED = [("voc", "ic15"), ("voc", "labelme"), ("table", "coco"), ("paddle", "ic15"), ("td500", "lsvt")]


@pytest.mark.parametrize(("first", "second"), MIXED)
def test_one_formats_mark_does_not_hide_the_labels_of_other_pictures(tmp_path, first, second):
    labelled_as(first, "a1", tmp_path)
    labelled_as(second, "b1", tmp_path)
    assert "ambiguous-format" in codes(refused(rrcdata.read, tmp_path / "mixed"))


@pytest.mark.parametrize(("first", "second"), MIXED)
def test_a_second_copy_of_the_labels_is_counted_and_passed_over(tmp_path, first, second):
    labelled_as(first, "a1", tmp_path)
    labelled_as(second, "a1", tmp_path)
    dataset = rrcdata.read(tmp_path / "mixed")
    assert (dataset.format, len(dataset), codes(dataset)["passed-over"]) == (first, 1, 1)
