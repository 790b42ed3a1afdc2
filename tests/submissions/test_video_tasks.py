"""The tasks video-tracking and video-e2e."""

import zipfile
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample, submission
from tests.helpers import archive, box, codes, files, finding, picture, refused
from tests.video_helpers import RING, video, word

pytestmark = pytest.mark.usefixtures("here")
XML = "res_Video_1_2_3.xml"
TXT = "res_Video_1_2_3.txt"
GOOD = {XML: video(word(), ""), TXT: '"7","EXIT"\r\n'}


@pytest.fixture(autouse=True)
def truth(here):
    return files("gt", {"Video_1_2_3_GT.xml": video(word(Transcription="EXIT"), ""), "Video_1_2_3_GT.txt": GOOD[TXT]})


def check(entries, task="video-e2e"):
    return submission.check(archive("in.zip", entries), task=task, gt="gt")


def test_files_that_keep_the_rules_have_no_finding():
    assert check(GOOD).findings == ()
    past_the_end = video(
        word("-7", [("+1", " 2"), *RING[1:]], Language="", Mirrored="", Quality=""), "", "", root=' ID="1" author="me"'
    )
    assert check({XML: past_the_end}, "video-tracking").findings == ()


@pytest.mark.parametrize(
    ("document", "code"),
    [
        (video(word() + word()), "repeated-track"),
        (video("", "", word()), "unknown-picture"),
        (video(word()).replace('ID="1"', 'ID="01"'), "unknown-picture"),
        (video(word(points=[(10.0, 10), *RING[1:]])), "rejected-record"),
        *((video(word(track)), "rejected-record") for track in ("7.0", "07", "+7", " 7", "-0", 2**53 + 1)),
        (video("", ""), "rejected-record"),
        ('<?xml version="1.0" encoding="GBK"?>' + video(word()), "rejected-record"),
        (video(word(points=RING[:3])), "rejected-record"),
        (video(word(Score="0.9")), "rejected-record"),
        (video(word()).replace("Point", "point"), "rejected-record"),
        (video("words"), "rejected-record"),
        (video(), "rejected-record"),
        (video(word(points=[(x - 100, y) for x, y in RING])), "zero-area"),
        (video(word())[:-3], "bad-file"),
    ],
)
def test_a_document_that_breaks_one_rule_is_rejected(document, code):
    verdict = check({XML: document}, "video-tracking")
    assert not verdict.accepted and set(codes(verdict)) == {code}
    assert Path(finding(verdict, code).places[0].file) == Path("in.zip", XML)


@pytest.mark.parametrize(
    ("task", "entries", "code"),
    [
        ("video-tracking", GOOD, "stray-entry"),
        ("video-tracking", {}, "no-predictions"),
        ("video-tracking", {f"results/{XML}": GOOD[XML]}, "zipped-folder"),
        ("video-tracking", {XML.lower(): GOOD[XML]}, "wrong-name"),
        ("video-tracking", {XML: GOOD[XML], "res_Video_5_2_3.xml": GOOD[XML]}, "unknown-picture"),
        ("video-e2e", {XML: GOOD[XML]}, "rejected-record"),
        ("video-e2e", {XML: GOOD[XML], f"texts/{TXT}": GOOD[TXT]}, "rejected-record"),
        ("video-e2e", GOOD | {TXT: "7,EXIT"}, "rejected-line"),
        ("video-e2e", GOOD | {TXT: '"7","EXIT"\n"7","EXIT"'}, "rejected-line"),
        ("video-e2e", GOOD | {TXT: '"7","EXIT"\n"8","EXIT"'}, "rejected-line"),
    ],
)
def test_a_zip_that_breaks_one_rule_is_rejected(task, entries, code):
    assert {found.code for found in check(entries, task).findings if found.severity == "error"} == {code}


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        (GOOD | {"notes.md": ""}, "stray-entry"),
        (GOOD | {"old/res_Video_1_2_4.xml": "<a"}, "zipped-folder"),
        (GOOD | {"Video_9_2_3_GT.xml": GOOD[XML]}, "wrong-name"),
        ({XML: GOOD[XML], TXT.replace("_2_3", "_9_9"): GOOD[TXT], "a.md": ""}, "stray-entry"),
        (GOOD | {XML: video(word(), "", word("08", [(5, 5)] * 4))}, "textless-tracks"),
        ({name.replace("_2_3", "_9_9"): content for name, content in GOOD.items()}, "odd-name"),
        ({}, "no-predictions"),
        (GOOD | {XML: GOOD[XML].replace('frame ID="2"', 'frame ID="1"')}, "shadowed"),
        (GOOD | {XML: video(word(points=[*RING, (5, 20)]))}, "lost-shape"),
        (GOOD | {TXT: ""}, "textless-tracks"),
        (GOOD | {TXT: '"7","EXIT "'}, "uncleaned-answer"),
    ],
)
def test_what_the_script_takes_at_a_cost_is_a_warning(entries, code):
    verdict = check(entries)
    assert verdict.accepted and set(codes(verdict)) == {code}


@pytest.mark.parametrize(("task", "names"), [("video-tracking", [XML]), ("video-e2e", [XML, TXT])])
def test_pack_mends_a_rejected_file_and_keeps_its_score(task, names):
    untidy = word("7.0", [(x + 0.2, y) for x, y in RING], Score="0.9") + word(8, [(5, 5)] * 4)
    archive("in.zip", {XML: video(untidy, "", ""), f"run/{TXT.lower()}": "07;exit\n8;x"})
    assert "mends this" in finding(submission.check("in.zip", task=task, gt="gt"), "rejected-record").cure
    packed = submission.pack("in.zip", "out.zip", task=task, gt="gt")
    assert codes(packed) == {"lost-regions": 1, "lost-precision": 1, "lost-extra": 1}
    assert zipfile.ZipFile("out.zip").namelist() == names
    assert rrcdata.evaluate("gt", "out.zip", protocol=task).metrics["mota"] == 1


def test_pack_gives_a_track_an_id_that_the_script_can_hold():
    packed = submission.pack(files("pred", {XML: video(word(2**60) + word(3))}), "out.zip", task="video-tracking")
    assert finding(packed, "filled-in").places[0].detail == f"{2**60} became 4"


@pytest.mark.parametrize("lines", [b'"7","EXIT', b'"7","A"\n"7","B"', b'"7","Caf\xe9"'])
def test_a_faulty_text_file_stops_only_end_to_end(lines):
    files("pred", {XML: GOOD[XML], TXT: lines})
    files("faulty", {"Video_1_2_3_GT.xml": GOOD[XML], "Video_1_2_3_GT.txt": lines})
    scored = rrcdata.evaluate("faulty", "pred", protocol="video-tracking")
    assert (scored.metrics["mota"], scored.findings) == (1, ())
    assert rrcdata.compare("faulty", {"a": "pred", "b": "gt"}, protocol="video-tracking").ok
    assert submission.pack("pred", "out.zip", task="video-tracking", gt="faulty").findings == ()
    for refusal in (
        refused(rrcdata.evaluate, "gt", "pred", protocol=["video-tracking", "video-e2e"]),
        refused(submission.pack, "pred", "other.zip", task="video-e2e"),
    ):
        assert refusal.findings[0].places[0].file.endswith(TXT)


def test_a_lexicon_has_the_texts_read_under_tracking_too():
    scored = rrcdata.evaluate("gt", files("pred", GOOD), protocol="video-tracking", lexicon=["EXIT"])
    assert scored.metrics["mota"] == 1


def test_tracking_cannot_be_packed_without_a_video():
    files("gt", {"Video_2_2_3_GT.xml": video(word())})
    refusal = refused(submission.pack, files("pred", GOOD), "out.zip", task="video-tracking", gt="gt")
    assert [place.image for place in finding(refusal, "no-predictions").places] == ["Video_2_2_3"]


def test_a_video_without_results_gets_empty_ones():
    for name in ("Video_1_2_3/001", "Video_1_2_3/002", "Video_2_2_3/001"):
        picture(f"frames/{name}.jpg")
    packed = submission.pack(files("pred", GOOD), "out.zip", task="video-e2e", gt="frames")
    assert [place.image for place in finding(packed, "no-predictions").places] == ["Video_2_2_3"]
    assert zipfile.ZipFile("out.zip").namelist() == [XML, TXT, "res_Video_2_2_3.xml", "res_Video_2_2_3.txt"]


@pytest.mark.parametrize(
    ("contents", "gt", "code"),
    [
        ({XML: GOOD[XML]}, None, "cannot-score"),
        (GOOD | {XML: video(word() + word())}, None, "repeated-track"),
        (GOOD | {XML: video("", "", word())}, "gt", "unknown-picture"),
        ({"res_Video_1_9_9.xml": GOOD[XML]}, "gt", "unknown-picture"),
        ({"res_walk.xml": GOOD[XML]}, None, "wrong-name"),
    ],
)
def test_what_pack_cannot_mend_is_refused(contents, gt, code):
    assert code in codes(refused(submission.pack, files("pred", contents), "out.zip", task="video-e2e", gt=gt))


def test_detections_without_tracks_are_not_packed():
    found = Dataset([Sample("Video_1_2_3/1", [box(10, 10, 90, 30)])], role="results")
    assert set(codes(refused(submission.pack, found, "out.zip", task="video-tracking"))) == {"no-track"}
    rrcdata.write(found, "fillers.zip", format="icdar-video")
    assert codes(submission.check("fillers.zip", task="video-tracking")) == {"no-track": 1}
