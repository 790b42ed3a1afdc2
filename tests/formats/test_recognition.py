"""Over the whole registry: what a format writes, in any dialect, is never read as something else."""

import shutil
from dataclasses import replace

import pytest

import rrcdata
from rrcdata import Dataset, Region, RrcdataError, Sample
from rrcdata.core.options import describe
from rrcdata.formats.registry import BUILT_IN
from scripts.fuzzing.label_files import label_files
from tests.helpers import ARC, QUAD, WRITABLE, box, codes, files, picture, refused, texts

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
                if guessed.format == "pictures":  # the names alone are no proof of texts
                    assert spec.startswith("file-names") and all(sample.regions is None for sample in guessed)
                    continue
                assert content(guessed) == content(rrcdata.read(out, format=spec)), (out, guessed.format)
                recognised += 1
    assert recognised or spec.startswith("file-names")  # which nothing tells from any folder of pictures


UNWRITTEN = list(label_files())


def test_every_read_only_format_has_a_sample():
    assert BUILT_IN.keys() - WRITABLE.keys() <= {spec for spec, _, _ in UNWRITTEN}


@pytest.mark.parametrize(("spec", "file", "sample"), UNWRITTEN, ids=[f"{spec}-{file}" for spec, file, _ in UNWRITTEN])
def test_a_sample_that_no_writer_makes_is_recognised(tmp_path, spec, file, sample):
    name = spec.partition(":")[0]
    files(tmp_path, {file: sample})
    if name != "masks":  # which are pictures themselves
        picture(tmp_path / "img_1.png")
    for source in (tmp_path, tmp_path / file):
        guessed = rrcdata.read(source)
        assert (guessed.format, content(guessed)) == (name, content(rrcdata.read(source, format=name)))


def labelled_as(format, name, folder):
    picture(folder / f"pictures/{name}.png")
    labels = Dataset([Sample(name, [box(10, 10, 90, 30, "OPEN")])])
    rrcdata.convert(labels, f"{folder}/staged/", to_format=format, images=folder / "pictures")
    shutil.copytree(folder / "staged", folder / "mixed", dirs_exist_ok=True)
    shutil.rmtree(folder / "staged")


MIXED = [("voc", "ic15"), ("voc", "labelme"), ("voc", "table"), ("paddle", "ic15"), ("td500", "lsvt")]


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


def test_names_that_differ_after_a_dot_are_other_pictures(tmp_path):
    labelled_as("voc", "2024.01", tmp_path)
    labelled_as("labelme", "2024.02", tmp_path)
    assert "ambiguous-format" in codes(refused(rrcdata.read, tmp_path / "mixed"))


LABELS = {
    "ic15": {"gt_a.txt": f"{QUAD},OPEN\n"},
    "word-list": {"gt.txt": "a.png\tOPEN\n"},
    "table": {"gt.csv": "image,text\na.png,OPEN\n"},
    "coco": {
        "gt.json": {
            "images": [{"id": 1, "file_name": "a.png"}],
            "annotations": [{"id": 1, "image_id": 1, "bbox": [1, 1, 9, 5], "text": "OPEN"}],
        }
    },
}


@pytest.mark.parametrize("format", LABELS)
def test_a_table_without_texts_or_boxes_gives_way_to_labels(tmp_path, format):
    dataset = rrcdata.read(files(tmp_path, LABELS[format] | {"shots.csv": "image,camera\nb.png,compact\n"}))
    assert (dataset.format, texts(dataset)) == (format, ["OPEN"])


@pytest.mark.parametrize("format", ["ic15", "word-list", "coco"])
def test_a_table_of_texts_does_not_hide_the_labels_beside_it(tmp_path, format):
    files(tmp_path, LABELS[format] | {"model.csv": "image,prediction\na.png,OPEM\n"})
    assert f"--from {format}" in str(refused(rrcdata.read, tmp_path))


def test_a_list_of_words_is_pointed_to_the_commands_for_lexicons(tmp_path):
    files(tmp_path, {"vocabulary.txt": "BAKERY\nEXIT\nOPEN\n"})
    assert "lexicon audit" in str(refused(rrcdata.read, tmp_path / "vocabulary.txt"))
