import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample, submission
from rrcdata.submissions.registry import TASKS
from tests.helpers import (
    ARC,
    CORNERS,
    QUAD,
    archive,
    box,
    codes,
    files,
    input_cases,
    label_lines,
    reference_json,
    refused,
    scene,
)
from tests.submissions.cases.case import PLAIN_TASKS

OUTLINE = ",".join(str(value) for point in ARC[::-1] for value in point)


@pytest.mark.parametrize("case", reference_json("scores/verdicts.json"), ids=lambda case: case["id"])
def test_the_scripts_verdicts(reference, case):
    verdict = submission.check(
        reference / "scores" / case["submission"], task=case["task"], gt=reference / "scores" / case["gt"]
    )
    assert verdict.accepted == case["accepted"], verdict.findings
    assert ("older-script" in codes(verdict)) == (case["accepted"] and not case["accepted_by_older_script"])
    assert "does not fit the task's pattern" not in str(verdict.findings)


@pytest.mark.parametrize(("folder", "case"), input_cases("validator-error"))
def test_reported_submissions(cli, folder, case):
    ran = cli(
        "submission",
        "check",
        folder / case["input"],
        "--task",
        case["task"],
        *(["--gt", folder / "gt"] if "gt" in case else []),
    )
    assert ran.status == 1 and all(mention in ran.err for mention in case["mentions"]), ran.err


@pytest.mark.parametrize(
    ("task", "entries", "accepted", "code", "words"),
    [
        (
            "ic15-localization",
            {"out/": "", "out/res_img_1.txt": QUAD, "out/res_img_2.txt": ""},
            False,
            "zipped-folder",
            "out/",
        ),
        ("ic15-localization", {"res_img_1.txt": OUTLINE}, False, "rejected-line", "more than four points"),
        (
            "ic15-localization",
            {"res_img_1.txt": QUAD + ",0.5"},
            False,
            "rejected-line",
            "ic15-localization:confidences=true",
        ),
        ("ic15-localization", {"res_img_1.txt": "1,1,9,9"}, False, "rejected-line", "fit ic13-localization"),
        ("ic15-e2e", {"res_img_1.txt": QUAD}, False, "rejected-line", "fit ic15-localization"),
        ("ic15-e2e", {"res_img_1.txt": QUAD + ", a"}, True, "text-blanks", "wrong"),
        ("ic15-e2e", {"res_img_1.txt": QUAD + ",0.5,a"}, True, "confidence-as-text", "confidences=true"),
        ("ic15-e2e", {"res_img_1.txt": (QUAD + ",é").encode("latin-1")}, True, "bad-encoding", "line 1"),
        ("ic15-localization:confidences=true", {"res_img_1.txt": QUAD + ",100"}, True, "confidence-range", "100"),
        ("ic15-localization", {"res_img_1.txt": "0,0,9,9,9,0,0,9"}, True, "self-crossing", "bow tie"),
        ("ic15-localization", {"res_img_1.txt.bak": QUAD, "res_img_2.txt": ""}, True, "odd-name", "res_img_1.txt"),
        ("mlt-detection", {"res_img_00001.txt": "0,0,0,9,9,9,9,0,0.5"}, True, "counter-clockwise", "clockwise"),
        ("mlt-joint", {"res_img_00001.txt": QUAD + ",0.5,Klingon"}, True, "unverified-rule", "Latin"),
    ],
)
def test_one_finding_names_the_real_cause(tmp_path, task, entries, accepted, code, words):
    verdict = submission.check(archive(tmp_path / "submit.zip", entries), task=task)
    assert (verdict.accepted, codes(verdict)) == (accepted, {code: 1})
    assert words in verdict.findings[0].message


GOOD = {"points": CORNERS, "confidence": 0.5}


@pytest.mark.parametrize(
    ("task", "content", "accepted", "expected"),
    [
        ("lsvt-detection", {"res_1": [GOOD]}, True, {}),
        ("lsvt-detection", [GOOD], False, {"wrong-container": 1}),
        ("lsvt-detection", {"gt_1": [GOOD]}, False, {"wrong-name": 1}),
        ("lsvt-detection", {"res_1": [], "res_7": []}, False, {"unknown-picture": 1}),
        (
            "art-detection",
            {"res_1": [GOOD | {"confidence": 50}, GOOD | {"points": [1, 2]}]},
            False,
            {"rejected-record": 2},
        ),
        ("art-detection", {"res_1": [GOOD | {"points": CORNERS[::-1]}]}, False, {"counter-clockwise": 1}),
        ("lsvt-e2e", {"res_1": [GOOD]}, True, {"unverified-rule": 1}),
        ("ic13-words", 'word_1.png, "a"\nword_1.png,"b" \n', True, {"shadowed": 1}),
        ("ic13-words", "word_1.png,a\n", False, {"rejected-line": 1}),
        ("ic15-words", "word_1.png,a\n", True, {"unverified-rule": 1}),
        ("rects-lines", "test_000001.jpg,出口\n", True, {}),
        ("rects-detection", f"test_000001.jpg\n{QUAD}\n", True, {}),
        ("rects-e2e", f"{QUAD},a\ntest_000001.jpg\n{QUAD}\n", False, {"rejected-line": 2}),
    ],
)
def test_single_file_tasks(tmp_path, task, content, accepted, expected):
    verdict = submission.check(files(tmp_path, {"submit": content}) / "submit", task=task, gt=scene())
    assert (verdict.accepted, codes(verdict)) == (accepted, expected)


def test_pack_mends_a_rejected_zip_and_gives_the_same_bytes(tmp_path):
    entries = {
        "out/1.txt": "10.2, 10, 10, 30, 90, 30, 90, 10, 1e-05, Tea, hot\n",
        "__MACOSX/._1.txt": "\0",
        "out/1.txt.bak": "",
    }
    source, truth = archive(tmp_path / "bad.zip", entries), Dataset([Sample("img_1"), Sample("img_2")])
    for name in ("a.zip", "b.zip"):
        result = submission.pack(source, tmp_path / name, task="ic15-e2e:confidences=true", gt=truth)
    assert label_lines(tmp_path / "a.zip") == {"res_img_1.txt": [f"{QUAD},0.00001,Tea, hot"], "res_img_2.txt": []}
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    assert codes(result).items() >= {"lost-precision": 1, "packed": 2, "no-predictions": 1}.items()


def test_pack_refuses_what_it_cannot_supply(tmp_path):
    assert "needs texts" in str(refused(submission.pack, scene(Region(CORNERS)), tmp_path / "a.zip", task="ic15-e2e"))
    twins = Dataset([Sample("a/img_1"), Sample("b/img_1"), Sample("beach")])
    assert codes(refused(submission.pack, twins, tmp_path / "a.zip", task="ic15-localization")) == {
        "name-clash": 2,
        "wrong-name": 1,
    }


def test_pack_scales_confidences_and_reads_rects_results(tmp_path):
    submission.pack(scene(box(10, 10, 90, 30, confidence=95)), tmp_path / "a.json", task="lsvt-detection")
    assert json.loads((tmp_path / "a.json").read_text()) == {
        "res_1": [{"points": [list(p) for p in CORNERS], "confidence": 0.95}]
    }
    files(tmp_path, {"in.txt": f"test_000001.jpg\n{QUAD}.0,出口\n"})
    submission.pack(tmp_path / "in.txt", tmp_path / "out.txt", task="rects-e2e")
    assert (tmp_path / "out.txt").read_bytes() == f"test_000001.jpg\r\n{QUAD},出口\r\n".encode()


COORDINATE = st.one_of(st.integers(-3, 6), st.floats(-50, 50), st.floats(-1e11, 1e11))
REGION = st.builds(
    Region,
    st.lists(st.tuples(COORDINATE, COORDINATE), min_size=1, max_size=7),
    st.text(st.sampled_from(list('01,. "\\#a口\r\n\u2028')), max_size=6),
    confidence=st.one_of(st.none(), st.floats(0, 1), st.floats(-1e300, 1e300)),
    script=st.sampled_from(["Latin", "chinese", "x,\ny"]),
)


@pytest.mark.parametrize("task", [*PLAIN_TASKS, "ic13-e2e:confidences=true", "ic15-e2e:confidences=true"])
@settings(max_examples=25)
@given(pictures=st.lists(st.lists(REGION, max_size=3), min_size=1, max_size=2))
def test_whatever_pack_writes_check_accepts(tmp_path_factory, task, pictures):
    assume(task != "rctw-detection" or any(pictures))  # its script stops without any detection
    kind = "word" if task.endswith(("words", "script", "chars", "lines")) else "scene"
    # Without an outline that is surely in pixels, the drawn ones may be refused as shares of the picture.
    pictures = [[*found, box(60, 60, 90, 70, "a", script="Latin", confidence=1)] if found else [] for found in pictures]
    dataset = Dataset(Sample(f"img_{i}", found, kind=kind) for i, found in enumerate(pictures))
    path = tmp_path_factory.mktemp("pack") / ("submit" + TASKS[task.partition(":")[0]].suffix)
    submission.pack(dataset, path, task=task, gt=dataset)
    assert submission.check(path, task=task, gt=dataset).accepted


@pytest.mark.parametrize("name", ["pixellink", "ic15_hard_conf"])
def test_packing_after_a_trip_through_lsvt_keeps_the_score(reference, ic15, tmp_path, name):
    found = reference / f"scores/sub/{name}.zip"
    rrcdata.convert(found, tmp_path / "results.json", to_format="lsvt")
    submission.pack(tmp_path / "results.json", tmp_path / "submit.zip", task="ic15-localization", gt=ic15)
    before, after = (rrcdata.evaluate(ic15, each, protocol="iou").metrics for each in (found, tmp_path / "submit.zip"))
    assert after.items() <= before.items()


def test_the_real_rects_results_pass(corpus):
    assert submission.check(corpus / "rects/submissions/task1.excerpt.txt", task="rects-chars").findings == ()


@pytest.mark.parametrize(
    ("task", "name", "content"),
    [
        ("ic15-e2e", "res_img_1.txt", f"{QUAD},OPEN,0.93\n{QUAD},EXIT,0.5\n"),
        ("rects-e2e", "result.txt", f"test_1.jpg\n{QUAD},OPEN,0.93\n{QUAD},EXIT,0.5\n"),
        ("rects-lines", "result.txt", "test_1.jpg,OPEN,0.93\ntest_2.jpg,EXIT,0.5\n"),
    ],
)
def test_a_confidence_after_the_text_is_told_of_and_not_packed(tmp_path, task, name, content):
    suffix = TASKS[task].suffix
    source = (
        archive(tmp_path / "in.zip", {name: content}) if suffix == ".zip" else files(tmp_path, {name: content}) / name
    )
    assert codes(submission.check(source, task=task)) == {"confidence-as-text": 2}
    submission.pack(source, tmp_path / f"out{suffix}", task=task)
    assert submission.check(tmp_path / f"out{suffix}", task=task).findings == ()


def test_a_repeated_key_is_told_of(tmp_path):
    files(tmp_path, {"a.json": f'{{"res_1": {json.dumps([GOOD])}, "res_1": []}}'})
    assert codes(submission.check(tmp_path / "a.json", task="art-detection")) == {"shadowed": 1}


@pytest.mark.parametrize(
    ("record", "mendable"),
    [
        ({"points": [1, 1, 9, 1, 9, 9]}, True),
        ({"confidence": "0.5"}, True),
        ({"confidence": "high"}, False),
        ({"confidence": float("nan")}, False),
    ],
)
def test_pack_is_named_as_the_cure_only_where_it_is_one(tmp_path, record, mendable):
    source = files(tmp_path, {"a.json": {"res_1": [GOOD | record]}}) / "a.json"
    (found,) = submission.check(source, task="lsvt-detection").findings
    assert ("submission pack" in found.cure) == mendable
    if mendable:
        assert submission.pack(source, tmp_path / "out.json", task="lsvt-detection").regions == 1


@pytest.mark.parametrize("tail", ["OPEN,90", "####OPEN", "Latin,OPEN", "0.91", "", "900,2,700,1,OPEN"])
def test_a_field_that_makes_every_text_wrong_is_told_of(tmp_path, tail):
    source = archive(tmp_path / "in.zip", {"res_img_1.txt": f"{QUAD},{tail}\n" * 3})
    verdict = submission.check(source, task="ic15-e2e")
    assert verdict.accepted and codes(verdict) == {"field-as-text": 3}


def test_detections_are_not_asked_for_texts(tmp_path):
    files(tmp_path, {"result.txt": "test_1.jpg\n" + f"{QUAD}\n" * 3})
    assert submission.check(tmp_path / "result.txt", task="rects-detection").findings == ()


def test_the_lines_of_a_file_that_was_not_zipped_are_named_by_its_path(tmp_path):
    path = files(tmp_path, {"res_img_1.txt": "1,2,3\n"}) / "res_img_1.txt"
    verdict = submission.check(path, task="ic15-localization")
    named = {finding.code: finding.places[0].file for finding in verdict.findings}
    assert named == {"wrong-container": str(path), "rejected-line": str(path)}
