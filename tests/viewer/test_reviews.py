"""The lists of validate, suspects and diff, as the page gets them from the server."""

import io
import json
import shutil
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from PIL import Image

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, QUAD, box, codes, files, picture, refused, scene
from tests.video_helpers import video, word

pytest.importorskip("starlette")
pytestmark = pytest.mark.usefixtures("here")
BACKWARDS = "10,10,10,30,90,30,90,10"


class Opened:
    """One list of a viewer."""

    def __init__(self, url, key):
        self.address = url.rstrip("/")
        keys = [each["key"] for each in self.get("overview")["lists"]]
        self.address += f"/lists/{keys.index(key)}"

    def read(self, path, **query):
        with build_opener(ProxyHandler({})).open(f"{self.address}/{path}?{urlencode(query)}") as answer:
            return answer.read()

    def get(self, path, **query):
        return json.loads(self.read(path, **query))

    def rows(self, path="words", **query):
        answer = self.get(path, count=20_000, **query)
        causes = [cause["key"] for cause in answer["legend"]["causes"]]
        rows = [dict(zip(answer["words"], row, strict=True)) for row in zip(*answer["words"].values(), strict=True)]
        return [row | {"cause": causes[row["cause"]]} for row in rows]

    def fields(self, *names, **query):
        return [tuple(row[name] for name in names) for row in self.rows(**query)]

    def counts(self):
        """By cause. Each link of the summary must list as many cases as it says."""
        counts = {}
        for table in self.get("summary"):
            for row in table["rows"] + table["totals"]:
                for cell in filter(lambda cell: cell["link"], row):
                    assert f"{self.get('words', **cell['link'])['total']:,}" == cell["text"]
                if "Count" in table["headings"] and row[0]["cause"]:
                    counts[row[0]["cause"]] = int(row[table["headings"].index("Count")]["text"].replace(",", ""))
        return counts

    def other_places(self):
        return [row[1]["text"] for row in self.get("summary")[1]["rows"]]

    def crop(self, row):
        return Image.open(io.BytesIO(self.read(f"crops/{row['row']}")))


@contextmanager
def opened(key, *sources, **options):
    with rrcdata.view(*sources, port=0, browser=False, **options) as viewer:
        yield Opened(viewer.url, key)


def test_findings_list_every_place_and_count_as_validate_does():
    files("gt", {f"gt_img_{number}.txt": f"{QUAD},fine\n{BACKWARDS},word{number}\n" for number in range(150)})
    with opened("findings", "gt") as findings:
        assert findings.counts() == codes(rrcdata.validate("gt"))
        rows = findings.fields("image", "region", "text", "note", cause="counter-clockwise")
        assert rows == [(f"img_{number}", 1, f"word{number}", "line 2") for number in range(150)]
        assert findings.rows()[0]["points"] == [10, 10, 10, 30, 90, 30, 90, 10]
        assert findings.get("pictures", cause="counter-clockwise")["total"] == 150


def test_the_summary_says_where_a_list_is_cut(monkeypatch):
    monkeypatch.setattr("rrcdata.core.limits.LISTED_PLACES", 3)
    monkeypatch.setattr("rrcdata.core.limits.TABLED_PLACES", 2)
    files("gt", {f"gt_img_{number}.txt": f"{BACKWARDS},word\n1,2,3\n" for number in range(5)})
    with opened("findings", "gt", skip_invalid=True, from_format="ic15") as findings:
        assert findings.counts() == {"bad-line": 5, "counter-clockwise": 5}
        assert len(findings.rows()) == 3
        counts, others = findings.get("summary")
        assert "first 3 places" in counts["note"]
        assert "first 2 of" in others["note"]


def test_findings_of_pictures_show_them_whole_and_name_no_folder(tmp_path):
    files("gt", {f"gt_img_{number}.txt": f"{QUAD},word\n" for number in (1, 2, 3)})
    picture("images/img_1.jpg", (20, 95))
    picture("images/stray.jpg")
    files("images", {"img_2.jpg": b"no picture"})
    options = {"images": tmp_path / "images"}
    with opened("findings", tmp_path / "gt", **options) as findings:
        assert findings.counts() == codes(rrcdata.validate("gt", **options))
        whole = [(row["image"], row["cause"]) for row in findings.rows() if row["region"] is None]
        assert {("img_2", "corrupt-picture"), ("img_3", "missing-picture")} <= set(whole)
        assert findings.other_places() == ["stray.jpg"]
        assert tmp_path.name.encode() not in findings.read("summary") + findings.read("words")


def test_a_skipped_line_is_in_the_summary_and_shifts_no_other():
    files("gt", {"gt_img_1.txt": f"1,2,3\n{QUAD},first\n{BACKWARDS.replace('10', '12')},second\n"})
    with opened("findings", "gt", skip_invalid=True, from_format="ic15") as findings:
        assert findings.fields("cause", "text") == [("counter-clockwise", "second")]
        assert findings.other_places() == ["gt_img_1.txt, line 1: '1,2,3'"]


def test_a_skipped_record_does_not_accuse_the_next():
    shapes = [{"transcription": "broken"}, {"transcription": "fine", "points": CORNERS}]
    twice = [{"transcription": "### ", "points": CORNERS}]
    files(
        ".", {"Label.txt": f"a.jpg\t{json.dumps(shapes)}\nb.jpg\t{json.dumps(shapes[1:])}\nb.jpg\t{json.dumps(twice)}"}
    )
    options = {"skip_invalid": True, "from_format": "paddle"}
    with opened("findings", "Label.txt", **options) as findings:
        assert findings.counts() == codes(rrcdata.validate("Label.txt", **options))
        assert findings.rows() == []
        assert len(findings.other_places()) == 3


def test_a_finding_that_names_only_its_line_gets_its_region():
    files(".", {"list.txt": "a.jpg\tone\nb.jpg\ttwo\tmore\nc.jpg\tthree\n"})
    with opened("findings", "list.txt", from_format="word-list") as findings:
        assert findings.fields("image", "text", cause="extra-column") == [("b", "two\tmore")]


@pytest.mark.parametrize("methods", [[], [scene(box(10, 10, 40, 30, "one"))]])
def test_findings_cover_the_levels_that_a_score_leaves_out(methods):
    truth = scene(box(10, 10, 90, 30, "one two ", level="line"), box(10, 10, 40, 30, " one", level="word", parent=0))
    with opened("findings", truth, *methods) as findings:
        assert findings.fields("region", "text") == [(0, "one two "), (1, " one")]
    with opened("findings", truth, *methods, level="word") as findings:
        assert findings.fields("region", "text") == [(1, " one")]


def test_one_code_with_two_causes_says_which():
    truth = scene(box(90, 10, 120, 30, "half"), box(200, 10, 220, 30, "gone"), width=100, height=100)
    with opened("findings", truth) as findings:
        assert findings.counts() == {"outside-picture": 2}
        assert [note.split()[3] for (note,) in findings.fields("note")] == ["partly", "wholly"]


@pytest.mark.parametrize(
    ("key", "said"), [("findings", "nothing to report"), ("suspects", "No label is"), ("changes", "Nothing changed")]
)
def test_with_nothing_found_the_summary_says_so(key, said):
    labels = scene(box(10, 10, 90, 30, "word"))
    with opened(key, labels, labels, diff=key == "changes") as review:
        assert said in review.get("summary")[0]["note"]
        assert review.rows(outcome="error") == []
        assert review.get("pictures")["total"] == 1
        assert review.get("picture", id="img_1")["place"] == 0


def test_a_refusal_reaches_the_page_as_text(tmp_path):
    files("gt", {"gt_img_1.txt": f"{QUAD},word\n"})
    with opened("findings", tmp_path / "gt") as findings:
        shutil.rmtree("gt")
        with pytest.raises(HTTPError) as caught:
            findings.get("words")
        with caught.value as answer:
            assert (answer.code, answer.read()) == (422, b"no such file or folder (gt). Check the path.")


def page(name, *texts, shift=0):
    return Sample(name, [box(10 + shift, 40 * i, 90 + shift, 40 * i + 20, text) for i, text in enumerate(texts)])


def test_suspects_are_the_commands_in_its_order():
    names = [f"img_{number}" for number in (10, 2, 33, 1)]
    truth = Dataset([*(page(name, "alpha", "bxta", "gamma") for name in names), page("img_5", "far", shift=70)])
    seen = Dataset([*(page(name, "alpha", "beta", "gamma", "delta") for name in names), page("img_5", "far")])
    other = Dataset([page(names[0], "alpha", "bxta", "gamma"), *list(seen)[1:]])
    methods = {"one": seen, "two": other}
    expected = rrcdata.suspects(truth, methods)
    assert all(expected.kinds.values())
    with opened("suspects", truth, methods) as suspects:
        assert suspects.counts() == expected.kinds
        rows = suspects.rows()
        assert [(row["image"], row["region"], row["cause"], row["confidence"]) for row in rows] == [
            (each.image, each.region, each.kind, each.score) for each in expected.suspects
        ]
        for row, each in zip(rows, expected.suspects, strict=True):
            assert (row["text"], row["other"]) == ((each.label, each.proposed) if each.label else (each.proposed, None))
            assert all(name in row["note"] for name in each.agreeing + each.confirming)
        outlined = [(row["side"], row["cause"], bool(row["points"])) for row in suspects.rows("picture", id="img_2")]
        assert sorted(outlined) == [(0, "text", True), (1, "text", False), (1, "unlabelled", True)]


def test_suspects_among_crops():
    def crops(*texts):
        return Dataset([Sample(f"word_{i}", [Region((), text)], kind="word") for i, text in enumerate(texts)])

    with opened("suspects", crops("one", "twa", "three"), crops("one", "two", "three")) as suspects:
        assert suspects.fields("image", "text", "other", "marks") == [("word_1", "twa", "two", [[2], [2]])]


OLD = Dataset(
    [
        Sample("gone", [box(0, 0, 50, 20, "left")]),
        Sample(
            "kept",
            [
                box(0, 0, 50, 20, "same"),
                box(0, 30, 50, 50, "both"),
                box(0, 60, 50, 80, "flag"),
                box(100, 0, 150, 20, "lost"),
                box(100, 30, 150, 50, "script", script="Latin"),
            ],
            split="train",
        ),
    ]
)
NEW = Dataset(
    [
        Sample("fresh", [box(0, 0, 50, 20, "came")]),
        Sample(
            "kept",
            [
                box(100, 60, 150, 80, "new"),
                box(100, 30, 150, 50, "script", script="Greek"),
                box(0, 60, 50, 80, None, ignore=True),
                box(5, 30, 55, 50, "bath"),
                box(0, 0, 50, 20, "same"),
            ],
            split="test",
        ),
    ]
)


def assert_same_as_diff(old, new):
    expected = rrcdata.diff(old, new)
    with opened("changes", old, new, diff=True) as changes:
        assert Counter(changes.counts()) == Counter(expected.changes | expected.other_changes)
        listed = Counter(changes.fields("image", "region", "cause", outcome="error"))
    assert listed == Counter(
        (each.image, each.new_region if each.old_region is None else each.old_region, each.changes[0])
        for each in expected.differences
    )


WEAK = [Dataset([Sample("a", [Region((), text) for text in texts], kind="weak")]) for texts in ("ab", "bc")]


@pytest.mark.parametrize(
    ("old", "new"), [(OLD, NEW), (NEW, OLD), (OLD, scene()), (scene(), NEW), (scene(), scene()), WEAK]
)
def test_changes_are_those_of_diff(old, new):
    assert_same_as_diff(old, new)


def test_a_region_with_several_changes_is_listed_once_and_found_under_each():
    with opened("changes", OLD, NEW, diff=True) as changes:
        both = [("both", "bath", "moved and retexted · IoU 0.8182")]
        assert changes.fields("text", "other", "note", cause="moved") == both
        assert changes.fields("text", "other", "note", cause="retexted") == both
        assert changes.get("ids", cause="retexted")["ids"] == ["kept"]
        assert changes.fields("note", cause="split") == [("split train became test",)]
        assert changes.fields("text", "cause")[-1] == ("same", "unchanged")
        assert changes.fields("side", "text", path="picture", id="kept").count((1, "same")) == 1


def test_pictures_come_from_either_version():
    files("old", {"gt_img_1.txt": f"{QUAD},word\n", "gt_img_2.txt": f"{QUAD},word\n"})
    files("new", {"gt_img_2.txt": f"{QUAD},ward\n", "gt_img_3.txt": f"{QUAD},word\n"})
    for name in ("old/img_1.png", "old/img_2.png", "new/img_3.png"):
        picture(name, colour="red" if Path(name).parent.name == "old" else "blue")
    with opened("changes", "old", "new", diff=True) as changes:
        colours = {row["cause"]: changes.crop(row).getpixel((5, 5)) for row in changes.rows()}
        (removed,) = changes.rows(cause="pictures_removed")
        assert changes.crop(removed).size == (200, 100)
    red = dict.fromkeys(["pictures_removed", "removed", "retexted"], (255, 0, 0))
    assert colours == red | dict.fromkeys(["pictures_added", "added"], (0, 0, 255))


def test_versions_with_other_pictures_are_pointed_to_diff():
    assert "add --diff" in str(refused(rrcdata.view, OLD, NEW, port=0, browser=False))


def test_videos_are_reviewed_frame_by_frame():
    files("old", {"Video_1_GT.xml": video(word(Transcription="exit"), word(Transcription="exit") * 2)})
    files("new", {"Video_1_GT.xml": video(word(Transcription="edit"), word(8, Transcription="exit"), word())})
    assert_same_as_diff("old", "new")
    with opened("findings", "old") as findings:
        assert findings.counts() == codes(rrcdata.validate("old"))
        assert findings.fields("region", "text", cause="duplicate-region") == [(1, "exit")]


def test_a_database_of_crops_can_be_read_again_while_it_is_shown():
    pytest.importorskip("lmdb")
    files("crops", {"list.txt": "a.png\tone\nb.png\ttw\ufffd\n"})
    picture("crops/a.png")
    picture("crops/b.png", (60, 20))
    rrcdata.convert("crops/list.txt", "crops.lmdb", to_format="lmdb")
    with rrcdata.view("crops.lmdb", port=0, browser=False) as viewer:
        labels = Opened(viewer.url, "labels")
        assert labels.crop(labels.rows()[0]).size == (200, 100)
        findings = Opened(viewer.url, "findings")
        (garbled,) = findings.rows(cause="mis-decoded")
        assert findings.crop(garbled).size == (60, 20)
