import os

import pytest

import rrcdata
from tests.helpers import QUAD, files, picture

NOT_A_FOLDER = "cannot find the path" if os.name == "nt" else "Not a directory"  # in the words of the system


@pytest.fixture(autouse=True)
def gt(tmp_path):
    return files(tmp_path / "gt", {"gt_img_1.txt": f"{QUAD},$100,000\n{QUAD},###\n", "gt_img_2.txt": ""})


def test_convert_and_info_report_the_same_counts(cli):
    expected = {"findings": [], "format": "ic15", "images": 2, "regions": 2, "ignored": 1}
    assert cli("convert", "gt", "t.parquet", "--json").json.items() >= expected.items()
    summary = cli("info", "t.parquet", "--json").json
    assert summary.items() >= (expected | {"format": "parquet", "points": {"4": 2}, "empty_images": 1}).items()
    assert summary["characters"] == {"0": 5, "$": 1, "1": 1, ",": 1}
    assert "1 (50.0%)" in cli("info", "gt").out


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["convert", "gt", "out"], 2, "--to"),
        (["convert", "gt", "out", "--to", "cocco"], 2, "Did you mean coco"),
        (["submission", "check", "gt", "--task", "ic15"], 2, "Did you mean ic15-e2e or ic15-localization or ic15-"),
        (["convert", "gt", "out", "--to", "coco:dontcare=drop"], 2, "Did you mean dont_care"),
        (["convert", "gt", "out", "--to", "coco:dont_care=no"], 2, "'crowd' or 'drop'"),
        (["convert", "gt", "out", "--to", "coco", "--image-size", "big"], 2, "1280x720"),
        (["convert", "gt"], 2, "DST"),
        (["info", "gt", "--encoding", "klingon"], 2, "unknown encoding"),
        (["info", "gt", "--colour"], 2, "--colour"),
        (["info", "nowhere"], 1, "nowhere"),
        (["convert", "gt", "gt/gt_img_1.txt/out.parquet"], 1, NOT_A_FOLDER),
    ],
)
def test_failures_have_a_status_a_cure_and_json(cli, arguments, status, words):
    ran = cli(*arguments, "--json")
    assert ran.status == status
    assert words in ran.err and words in ran.json["findings"][0]["message"]


def test_repeats_are_grouped(cli, gt):
    files(gt, {"gt_img_3.txt": f"{QUAD}\n" * 500 + "1,2,3\n" * 300})
    ran = cli("info", "gt", "--json")
    (finding,) = ran.json["findings"]
    assert (finding["count"], len(finding["places"]), finding["places"][0]["line"]) == (300, 100, 501)
    assert len(ran.err.splitlines()) < 25


def test_labels_cannot_drive_the_terminal(cli, gt):
    name = "gt_\x9b31m.txt" if os.name == "nt" else "gt_\x1b[31m.txt"  # Windows has no names with an escape
    files(gt, {"gt_img_3.txt": f"{QUAD},\x1b[2J\x9b\u202e\n", name: f"title\n{QUAD}"})
    for arguments in (["info", "gt"], ["info", "gt", "--json"]):
        ran = cli(*arguments)
        assert ran.status == 0 and not set("\x1b\x9b\u202e") & set(ran.out + ran.err)


def test_formats_are_listed_with_their_options(cli):
    assert "ic15" in cli("formats").out
    assert "dont_care=crowd|drop" in cli("formats", "coco").out


@pytest.mark.parametrize(
    "command",
    [
        "compare gt gt gt --protocol iou",
        "roundtrip gt --via lsvt",
        "duplicates gt --images images",
        "view gt gt --port 0 --no-browser",
        "lexicon weak gt out.txt",
        "lexicon strong gt out",
        "lexicon generic gt --output out.txt",
        "lexicon charset gt out.txt",
        "lexicon audit words.txt --gt gt",
        "lexicon apply gt out --lexicon words.txt",
    ],
)
def test_the_cure_for_a_faulty_line_works_where_it_is_named(cli, tmp_path, monkeypatch, command):
    monkeypatch.setattr(rrcdata.Viewer, "wait", rrcdata.Viewer.stop)
    files(tmp_path, {"gt/gt_img_2.txt": f"{QUAD},OPEN\n1,2,3\n", "words.txt": "OPEN\n"})
    picture(tmp_path / "images/img_1.jpg")
    refusal = cli(*command.split())
    assert refusal.status == 1 and "--skip-invalid" in refusal.err
    cured = cli(*command.split(), "--skip-invalid", "--json")
    assert cured.status == 0 and "bad-line" in cured.codes


def test_a_missing_option_lists_its_choices_on_one_line(cli):
    assert "Choose from: ic13, ic15, upright\n" in cli("crop", "gt", "crops").err
