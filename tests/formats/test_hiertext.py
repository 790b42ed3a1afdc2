"""HierText: its tree, its two roles, and the ways its files are saved."""

import gzip
import json
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.core import limits
from tests.helpers import (
    archive,
    box,
    codes,
    files,
    finding,
    ids,
    label_lines,
    picture,
    rect,
    refused,
    regions,
    scene,
    texts,
)

pytestmark = pytest.mark.usefixtures("here")
PLAIN = {"handwritten": False, "vertical": False}


def corners(*bounds):
    return list(map(list, rect(*bounds)))


def item(left, right, text, **fields):
    return {"vertices": corners(left, 10, right, 30), "text": text, "legible": bool(text), **PLAIN, **fields}


def page(name):
    words = [item(10, 50, "Thé", handwritten=True), item(60, 90, ""), item(100, 140, "###", angle=3)]
    paragraphs = [
        {"vertices": corners(8, 8, 142, 32), "legible": True, "lines": [item(9, 141, "", words=words)]},
        {"vertices": corners(10, 50, 90, 90), "legible": False, "lines": []},
    ]
    return {"image_id": name, "paragraphs": paragraphs, "image_width": 200, "image_height": 100}


def document(*names):
    return {"info": {"version": "v1.0"}, "annotations": list(map(page, names))}


TRUTH = document("1234567890123e45", "gt_0a1b")
ANSWERS = [{"vertices": corners(10, 10, 50, 30), "text": "Tea"}, {"vertices": corners(60, 12, 90, 30), "text": "room"}]
RESULTS = {"annotations": [{"image_id": "a", "paragraphs": [{"lines": [{"text": "Tea room", "words": ANSWERS}]}]}]}


def saved(content, name="labels.jsonl"):
    return files(".", {name: content}) / name


def written(source, **options):
    result = rrcdata.convert(source, "out.jsonl", to_format="hiertext", **options)
    return json.loads(Path("out.jsonl").read_bytes()), result


def test_each_region_follows_its_parent_and_has_its_own_flag():
    dataset = rrcdata.read(saved(TRUTH))
    sample = dataset[0]
    assert (dataset.format, dataset.role, ids(dataset)) == ("hiertext", "truth", ["1234567890123e45", "gt_0a1b"])
    assert (sample.file_name, sample.width, sample.height) == ("1234567890123e45.jpg", 200, 100)
    assert [(region.level, region.parent, region.text, region.ignore) for region in sample.regions] == [
        ("paragraph", None, None, False),
        ("line", 0, None, True),
        ("word", 1, "Thé", False),
        ("word", 1, None, True),
        ("word", 1, "###", False),
        ("paragraph", None, None, True),
    ]
    assert sample.regions[2].extra == {"hiertext": {"handwritten": True, "vertical": False}}


def test_three_hashes_are_a_word_to_its_protocol():
    path = saved(document("a"))
    metrics = rrcdata.evaluate(path, path, protocol="hiertext:e2e=true").metrics
    assert (metrics["gt_care"], metrics["e2e_matched"]) == (2, 2)


def test_results_given_as_the_truth_are_refused():
    swapped = [saved(RESULTS, "one.jsonl"), saved(document("a"), "two.jsonl")]
    assert codes(refused(rrcdata.evaluate, *swapped, protocol="hiertext")) == {"swapped-sides": 2}  # it names both


def test_a_paragraph_with_only_an_outline_is_illegible():
    only_outlined = page("a") | {"paragraphs": [{"vertices": corners(1, 1, 9, 9)}]}
    assert [region.ignore for region in regions(rrcdata.read(saved({"annotations": [only_outlined]})))] == [True]


def test_results_have_points_only_on_their_words_and_are_sound_so():
    dataset = rrcdata.read(saved(RESULTS))
    assert (dataset.role, [region.points for region in regions(dataset)][:2]) == ("results", [None, None])
    assert rrcdata.validate(dataset).findings == ()
    assert rrcdata.repair(dataset).dataset == dataset


def test_the_lines_of_results_get_an_outline_when_they_are_taken_alone():
    rrcdata.convert(saved(RESULTS), "out", to_format="ic15", level="line")
    assert label_lines("out") == {"res_a.txt": ["10,10,90,10,90,30,10,30,Tea room"]}


PRETTY = json.dumps(TRUTH, indent=4, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.jsonl.gz", gzip.compress(PRETTY)),
        ("TRAIN.JSON.GZ", gzip.compress(PRETTY[:99]) + gzip.compress(PRETTY[99:])),
        ("still_packed.jsonl", gzip.compress(PRETTY)),
        ("unpacked.jsonl.gz", PRETTY),
        ("windows.json", b"\xef\xbb\xbf" + PRETTY.replace(b"\n", b"\r\n")),
        ("sorted.json", json.dumps(TRUTH, sort_keys=True).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_reads_the_same_however_it_is_saved(name, content):
    clean = list(rrcdata.read(saved(TRUTH)))
    sources = [saved(content, f"gt/{name}"), "gt", archive("all.zip", {f"hiertext/gt/{name}": content})]
    assert [list(rrcdata.read(source)) for source in sources] == [clean] * 3


def test_the_files_of_a_folder_give_the_splits():
    for split in ("train", "validation"):
        saved(gzip.compress(json.dumps(document(f"{split}1")).encode()), f"gt/{split}.jsonl.gz")
    assert [sample.split for sample in rrcdata.read("gt")] == ["train", "validation"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_file_reads_the_same_in_parts_and_a_fault_keeps_its_line(pack):
    long = document(*map(str, range(300)))
    long["annotations"][290]["paragraphs"][0]["lines"][0]["words"][0]["vertices"] = "wrong"
    text = json.dumps(long, indent=4, sort_keys=True)
    path = saved(pack(text.encode()))
    whole = rrcdata.read(path, skip_invalid=True)
    with mock.patch.multiple(limits, JSON_PART_BYTES=20_000, BATCH_REGIONS=100):
        parted = rrcdata.read(path, skip_invalid=True)
    assert (list(parted), parted.findings) == (list(whole), whole.findings)
    (place,) = finding(parted, "bad-record").places
    assert (place.image, text.splitlines()[place.line + 4].strip()) == ("290", '"vertices": "wrong"')


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (gzip.compress(PRETTY)[:-30], "bad-archive"),
        (gzip.compress(PRETTY[:-30]), "bad-file"),
        (gzip.compress(PRETTY.decode().encode("cp1252")), "bad-encoding"),
        (gzip.compress(PRETTY[:-30]) + gzip.compress(b" " * limits.MIB) * 5000, "limit"),
    ],
    ids=["cut gzip", "cut JSON", "not UTF-8", "bomb"],
)
def test_a_damaged_file_is_refused_by_its_cause(content, code):
    assert set(codes(refused(rrcdata.read, saved(content, "train.jsonl.gz")))) == {code}


@pytest.mark.parametrize("content", [TRUTH, RESULTS], ids=["truth", "results"])
def test_it_comes_back_from_parquet_unchanged(content):
    rrcdata.convert(saved(content), "copy.parquet")
    rrcdata.convert("copy.parquet", "back.jsonl.gz", to_format="hiertext")
    assert json.loads(gzip.decompress(Path("back.jsonl.gz").read_bytes())) == content


def test_flat_formats_and_crops_take_the_words_unless_a_level_is_named():
    path = saved(document("a"))
    rrcdata.convert(path, "words.json", to_format="coco")
    rrcdata.convert(path, "lines", to_format="ic15", level="line")
    rrcdata.crop(path, "crops", images=picture("images/a.jpg").parent, style="upright", to_format="words")
    assert texts(rrcdata.read("words.json")) == ["Thé", None, None]
    assert label_lines("lines") == {"gt_a.txt": ["9,10,141,10,141,30,9,30,###"]}
    assert texts(rrcdata.read("crops")) == ["Thé"]


def test_a_true_word_gets_a_line_and_a_paragraph_and_needs_a_size():
    words = scene(box(10.2, 10, 50, 30, ignore=True))
    assert "no-size" in codes(refused(written, words))
    file, result = written(words, image_size="200x100")
    line = item(10, 50, "", words=[item(10, 50, "")])
    assert file["annotations"][0]["paragraphs"] == [{"vertices": line["vertices"], "legible": False, "lines": [line]}]
    assert codes(result)["lost-precision"] == 1


def test_a_predicted_line_gets_a_word_and_no_size():
    found = Dataset([Sample("a", [box(10, 10, 50, 30, "Tea", level="line")], width=200, height=100)], role="results")
    line = {"vertices": corners(10, 10, 50, 30), "text": "Tea", "words": ANSWERS[:1]}
    assert written(found)[0] == {"annotations": [{"image_id": "a", "paragraphs": [{"lines": [line]}]}]}


def test_results_that_become_truth_get_outlines():
    rrcdata.convert(saved(RESULTS), "truth.json", to_format="hiertext:role=truth", image_size="200x100")
    assert [region.points for region in regions(rrcdata.read("truth.json"))][:2] == [rect(10, 10, 90, 30)] * 2


def test_what_the_tree_cannot_hold_is_counted():
    form = [
        box(10, 10, 50, 30, "Tea", level="word", parent=1),
        box(10, 10, 50, 30, "Tea", level="paragraph"),
        box(60, 10, 90, 30, "own parent", level="line", parent=2),
        Region(text="nowhere"),
    ]
    _, result = written(scene(*form, width=200, height=100))
    assert {"lost-text": 1, "lost-parent": 1, "lost-regions": 1}.items() <= codes(result).items()
    tree = [(region.level, region.parent) for region in regions(rrcdata.read("out.jsonl"))]
    assert tree == [("paragraph", None), ("line", 0), ("word", 1), ("paragraph", None), ("line", 3)]


def test_the_parents_that_it_adds_are_no_change_in_a_round_trip():
    mixed = scene(
        box(10, 10, 50, 30, "Tea"), box(10, 50, 90, 70, "a b", level="line"), box(60, 10, 90, 30, ignore=True)
    )
    result = rrcdata.roundtrip(mixed, via="hiertext", image_size="200x100")
    assert (result.ok, set(result.changed.values())) == (True, {0})


def test_the_sample_agrees_with_its_facts(reference):
    folder = reference / "corpus/datasets"
    facts = next(each for each in json.loads((folder / "facts.json").read_bytes()) if each["format"] == "hiertext")
    dataset = rrcdata.read(folder / facts["path"])
    assert (dataset.format, len(dataset)) == ("hiertext", facts["images"])
    assert Counter(region.level for region in regions(dataset)) == facts["regions_by_level"]
    assert sum(region.ignore for region in regions(dataset)) == facts["ignored"]
    assert set(facts["texts"]) <= set(texts(dataset))


@pytest.mark.parametrize(("start", "between"), [("", "\n"), ("\ufeff", "\r\n\r\n")])
def test_a_picture_on_each_line_is_named_as_the_fault(start, between):
    files(".", {"lines.jsonl": start + between.join(json.dumps(page(name)) for name in "ab")})
    error = finding(refused(rrcdata.read, "lines.jsonl", format="hiertext"), "bad-file")
    assert "on each line" in error.cause
    assert '{"annotations": [' in error.cure


def test_a_missing_comma_is_not_taken_for_a_picture_on_each_line():
    files(".", {"labels.jsonl": f'{{"annotations": [{json.dumps(page("a"))}\n{json.dumps(page("b"))}]}}'})
    assert finding(refused(rrcdata.read, "labels.jsonl"), "bad-file").cause == "the file is not valid JSON"


def test_three_hashes_stay_a_word_in_a_copy():
    rrcdata.convert(saved(TRUTH), "copy.jsonl", to_format="hiertext", strict=True)
    word = rrcdata.read("copy.jsonl")[0].regions[4]
    assert (word.text, word.ignore) == ("###", False)
