"""Scores from running public copies of the official scripts."""

import json

import pytest

import rrcdata
from tests.helpers import reference_json

CASES = reference_json("scores/cases.json")


def evaluate(reference, case, **changes):
    options = {"protocol": case["protocol"], "gt_format": case["gt_format"], "pred_format": case["pred_format"]}
    return rrcdata.evaluate(reference / "scores" / case["gt"], reference / "scores" / case["pred"], **options | changes)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_equal_to_the_official_script(reference, case):
    metrics = evaluate(reference, case).metrics
    for name, value in case["expected"].items():
        assert metrics[name] == pytest.approx(value, abs=1e-6 if "sum" in name else 1e-9, rel=0), name


SEED_CASES = [
    case | {side: f"seed/{case[side]}" for side in ("gt", "pred")} for case in reference_json("scores/seed/cases.json")
]


@pytest.mark.parametrize("named", [True, False], ids=["named", "recognised"])
@pytest.mark.parametrize("case", SEED_CASES, ids=lambda case: case["id"])
def test_videos_masks_and_rctw_equal_the_official_scripts(reference, case, named):
    metrics = evaluate(reference, case, **({} if named else {"gt_format": None, "pred_format": None})).metrics
    assert {name: metrics[name] for name in case["expected"]} == pytest.approx(case["expected"], abs=1e-9, rel=0)


@pytest.mark.parametrize("case", [c for c in SEED_CASES if c["pred_format"] != "masks"], ids=lambda case: case["id"])
def test_videos_and_rctw_score_the_same_after_parquet_and_back(reference, case, tmp_path):
    stored = {side: tmp_path / f"{side}.parquet" for side in ("gt", "pred")}
    back = {side: tmp_path / side for side in stored}
    for side in stored:
        rrcdata.convert(reference / "scores" / case[side], stored[side])
        rrcdata.convert(stored[side], back[side], to_format=case[f"{side}_format"])
    expected = evaluate(reference, case).metrics
    for copy in (stored, back):
        assert rrcdata.evaluate(copy["gt"], copy["pred"], protocol=case["protocol"]).metrics == expected


HIERTEXT_CASES = [
    case | {key: f"hiertext/{case[key]}" for key in ("gt", "pred", "per_image") if key in case}
    for case in reference_json("scores/hiertext/cases.json")
]


@pytest.mark.parametrize("named", [True, False], ids=["named", "recognised"])
@pytest.mark.parametrize("case", HIERTEXT_CASES, ids=lambda case: case["id"])
def test_hiertext_equals_the_official_script(cli, reference, case, named):
    formats = ["--gt-from", case["gt_format"], "--pred-from", case["pred_format"]] if named else []
    sides = [reference / "scores" / case[side] for side in ("gt", "pred")]
    ran = cli("evaluate", *sides, "--protocol", case["protocol"], *formats, "--json")
    assert ran.json["metrics"] == pytest.approx(case["expected"], abs=1e-9, rel=0)


@pytest.mark.parametrize("case", [case for case in HIERTEXT_CASES if "per_image" in case], ids=lambda case: case["id"])
def test_hiertext_equals_the_official_script_on_each_picture(reference, case):
    expected = json.loads((reference / "scores" / case["per_image"]).read_text("utf-8"))
    rows = {row["id"]: row for row in evaluate(reference, case).results[0].per_image()}
    assert rows.keys() == expected.keys()
    for name, counts in expected.items():
        assert {key: rows[name][key] for key in counts} == pytest.approx(counts, abs=1e-9, rel=0), name


def test_every_reference_file_is_recognised_as_it_is_named(reference):
    named = {(case[side], case[f"{side}_format"]) for case in CASES for side in ("gt", "pred")}
    for path, format in sorted(named):
        assert rrcdata.read(reference / "scores" / path) == rrcdata.read(reference / "scores" / path, format=format), (
            path
        )


def test_the_2003_measure_equals_wolfs_for_each_picture(reference):
    case = next(case for case in CASES if case["id"] == "wolf-deteval-hard")
    expected = json.loads((reference / "scores" / case["per_image"]).read_text("utf-8"))
    rows = evaluate(reference, case, protocol="ic03").results[0].per_image()
    assert len(rows) == len(expected)
    for row in rows:
        theirs = expected[row["id"].removeprefix("img_")]
        assert (row["precision"], row["recall"]) == pytest.approx(
            (theirs["icdar2003_precision"], theirs["icdar2003_recall"]), abs=1e-6
        )


def test_the_matches_are_the_scripts(reference):
    expected = json.loads((reference / "scores" / CASES[0]["per_image"]).read_text("utf-8"))
    pairs = [(f"img_{number}", *pair, True) for number, picture in expected.items() for pair in picture["pairs"]]
    assert evaluate(reference, CASES[0]).results[0].matches() == pairs


def test_a_result_list_made_against_the_export_scores_like_the_same_boxes(reference, ic15, tmp_path):
    found = reference / "scores/sub/ic15_hard_conf_text.zip"
    rrcdata.convert(ic15, tmp_path / "gt.json", to_format="coco", image_size="1280x720")
    numbers = {
        image["file_name"]: image["id"] for image in json.loads((tmp_path / "gt.json").read_text("utf-8"))["images"]
    }
    results = [
        {"image_id": numbers[f"{sample.id}.jpg"], "category_id": 1, "score": region.confidence}
        | {
            "segmentation": [[value for point in region.points for value in point]],
            "text": region.text or "###" * region.ignore,
        }
        for sample in reversed(list(rrcdata.read(found)))
        for region in sample.regions
    ]
    (tmp_path / "results.json").write_text(json.dumps(results))
    scores = [
        rrcdata.evaluate(ic15, source, protocol=["iou", "e2e"]).results for source in (found, tmp_path / "results.json")
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("via", ["lsvt", "parquet", "coco"])
def test_ic15_survives_a_round_trip(cli, ic15, via):
    ran = cli("roundtrip", ic15, "--via", via, "--image-size", "1280x720", "--json")
    assert (ran.status, set(ran.json["changed"].values())) == (0, {0})
    assert ran.json["results"] == ran.json["baseline"]


def test_rectangles_cost_ic15_points(cli, ic15):
    ran = cli("roundtrip", ic15, "--via", "ic13", "--json")
    assert ran.status == 1 and ran.json["changed"]["points"] > 4000
    assert ran.json["metrics"]["hmean"] < ran.json["baseline"][0]["metrics"]["hmean"] - 0.03
