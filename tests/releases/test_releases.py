"""Knowing a standard release: an invented one in a table that the script makes, and the real ones."""

import json
import random
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.core.columns import Texts
from rrcdata.pipeline.dataset import unwrap
from rrcdata.releases import table
from rrcdata.releases.crops import crop_digests
from rrcdata.releases.digests import scene_digests, text_hashes
from rrcdata.releases.published import PUBLISHED
from tests.helpers import box, codes, files, finding

SCRIPT = Path(__file__).parents[2] / "scripts" / "add_release.py"
ORIGIN = ["--repository", "someone/streets", "--commit", "abc123", "--path", "gt", "--evidence", "Invented."]


def streets(seed, count=30, name="img_{}"):
    """Two words and a do-not-care region in each picture, but the last but one has no word and the last is empty."""
    chance = random.Random(seed)

    def region(text):
        x, y = chance.randrange(500), chance.randrange(300)
        return Region([(x, y), (x + 90, y + 4), (x + 88, y + 33), (x + 1, y + 30)], text, ignore=text is None)

    held = [[region(f"Bakery{n}"), region("Harbour"), region(None)] for n in range(count - 2)] + [[region(None)], []]
    return [Sample(name.format(n), regions, width=640, height=360) for n, regions in enumerate(held, 1)]


def words(texts):
    return [Sample(f"word_{n}", [Region(None, text)], kind="word") for n, text in enumerate(texts, 1)]


def each_region(samples, change):
    return [replace(sample, regions=list(filter(None, map(change, sample.regions)))) for sample in samples]


def with_regions(samples, index, regions):
    return [*samples[:index], replace(samples[index], regions=regions), *samples[index + 1 :]]


TEST = streets(1)
TRAIN = streets(2)
SECOND_EDITION = with_regions(TEST, 4, [*TEST[4].regions, box(1, 1, 9, 9, "new")])
TEXTS = [f"Market{n}" for n in range(100)]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SCRIPT.parent)
        add = runpy.run_path(str(SCRIPT))["main"]
    for number, (samples, *description) in enumerate(
        [
            (TRAIN[:5], "streets-test", "--title", "An entry that is replaced"),
            (TEST, "streets-test", "--title", "Streets test"),
            (SECOND_EDITION, "streets-test", "--title", "Streets test", "--edition", "second edition"),
            (TRAIN, "streets-train", "--title", "Streets training"),
            (words(TEXTS), "streets-words-test", "--title", "Streets words"),
        ]
    ):
        copy = folder / f"{number}.parquet"
        rrcdata.convert(Dataset(samples), copy)
        add([str(copy), *description, *ORIGIN, "--table", str(folder / "table")])
    return folder / "table"


@pytest.fixture
def invented(made, monkeypatch):
    monkeypatch.setattr(table, "FOLDER", made)


def said(samples):
    release = rrcdata.info(Dataset(samples)).release
    return release and str(release)


def named(result, code):
    return [place.image for place in finding(result, code).places]


@pytest.mark.usefixtures("invented")
class TestAnInventedRelease:
    def test_the_entry_has_counts_and_its_copy_but_no_label(self, made):
        first = json.loads((made / table.ENTRIES).read_text("utf-8"))[0]
        assert (first["title"], first["pictures"], first["regions"], first["ignored"]) == ("Streets test", 30, 85, 29)
        assert (first["repository"], first["commit"], first["path"]) == ("someone/streets", "abc123", "gt")
        held = b"".join(edition.digests.tobytes() + edition.packed_names for edition in table.read_table(made))
        assert b"Harbour" not in held + (made / table.ENTRIES).read_bytes()

    def test_the_commands_name_it(self, cli):
        rrcdata.convert(Dataset(TEST), "gt", to_format="ic15")
        for command in ("info", "validate"):
            assert "Streets test, whole" in cli(command, "gt").out
            assert cli(command, "gt", "--json").json["release"] == {"name": "streets-test", "status": "whole"}
        assert cli("validate", "gt", "--strict").status == 0
        cli("info", "gt", "--report", "report.html")
        assert "Streets test, whole" in Path("report.html").read_text("utf-8")

    def test_evaluate_names_the_truth(self):
        assert rrcdata.evaluate(Dataset(TEST[1:]), Dataset(TEST[1:]), protocol="iou").release.status == "part"

    def test_a_score_on_some_pictures_is_of_a_part(self):
        for score in (rrcdata.evaluate, rrcdata.compare):
            release = score(Dataset(TEST), Dataset(TEST[:7]), protocol="iou", only_predicted=True).release
            assert (release.status, str(release)) == ("part", "Streets test, part; only 7 of 30 pictures were scored")
            assert score(Dataset(TEST), Dataset(TEST), protocol="iou", only_predicted=True).release.status == "whole"

    def test_the_same_names_are_told_apart(self):
        assert said(TRAIN) == "Streets training, whole"
        assert said(streets(3)) is None

    def test_no_edition_is_called_changed(self):
        assert said(SECOND_EDITION) == "Streets test, whole (second edition)"

    def test_changed_texts_do_not_hide_the_edition(self):
        retexted = each_region(SECOND_EDITION, lambda region: replace(region, text=region.text and "text"))
        assert said(retexted) == "Streets test, changed: texts changed in 28 pictures (second edition)"

    @pytest.mark.parametrize("name", ["coco", "lsvt", "polygons", "mmocr", "labelme", "labelstudio", "cvat", "paddle"])
    def test_a_conversion_is_whole(self, name, tmp_path):
        written = rrcdata.convert(Dataset(TEST), tmp_path / "out", to_format=name)
        assert rrcdata.validate(written.destination).release == rrcdata.ReleaseStatus("streets-test", "whole")

    def test_order_corner_direction_and_fractions_do_not_matter(self):
        def turned(region):
            a, b, c, d = [(x + 0.001, y - 0.001) for x, y in region.points]
            return replace(region, points=[c, b, a, d, c])

        samples = [replace(sample, regions=sample.regions[::-1]) for sample in each_region(TEST, turned)]
        assert said(samples[::-1]) == "Streets test, whole"

    def test_what_a_format_cannot_hold_is_remarked(self):
        assert said(each_region(TEST, lambda r: replace(r, text=None))) == "Streets test, whole (without its texts)"
        assert said(TEST[:-1]) == "Streets test, whole (without its 1 empty picture)"

    @pytest.mark.parametrize(
        ("name", "remark"), [("set/test/IMG_{}", ""), ("{:07}", ""), ("photo_{}_7000", " (under other names)")]
    )
    def test_names_may_change(self, name, remark):
        assert said(streets(1, name=name)) == f"Streets test, whole{remark}"

    def test_missing_pictures_are_named(self):
        result = rrcdata.validate(Dataset(TEST[:3] + TEST[5:]))
        assert str(result.release) == "Streets test, part: 28 of 30 pictures"
        assert named(result, "partial-release") == ["img_4", "img_5"]
        assert finding(result, "partial-release").severity == "warning"

    @pytest.mark.parametrize("samples", [TRAIN[:20], TEST[:1], words(TEXTS)[:90]])
    def test_a_split_or_a_sample_is_no_fault(self, samples):
        result = rrcdata.validate(Dataset(samples), strict=True)
        assert (result.release.status, result.ok) == ("part", True)

    @pytest.mark.parametrize(
        ("change", "what"),
        [
            (lambda r: None if r.ignore else r, "do-not-care regions removed in 29"),
            (lambda r: replace(r, ignore=False, text=r.text or "x"), "do-not-care regions turned into words in 29"),
            (lambda r: replace(r, ignore=r.text != "Harbour"), "words turned into do-not-care regions in 28"),
            (lambda r: replace(r, text=r.text and r.text.lower()), "texts changed in 28"),
            (
                lambda r: box(*r.points[0], r.points[1][0], r.points[2][1], r.text, ignore=r.ignore),
                "outlines changed in 29",
            ),
        ],
    )
    def test_a_change_throughout(self, change, what):
        assert said(each_region(TEST, change)) == f"Streets test, changed: {what} pictures"

    @pytest.mark.parametrize("name", ["img_{}", "{:07}"])
    @pytest.mark.parametrize(
        ("regions", "what"),
        [
            (TEST[6].regions[1:], "regions removed"),
            ([], "regions removed"),
            ([*TEST[6].regions, box(1, 1, 9, 9, "new")], "regions added"),
            ([*TEST[6].regions, box(1, 1, 9, 9, ignore=True)], "do-not-care regions added"),
            ([*TEST[6].regions[:2], box(1, 1, 9, 9, ignore=True)], "do-not-care regions changed"),
            ([box(1, 1, 9, 9, "Bakery6"), *TEST[6].regions[1:]], "outlines changed"),
            ([replace(TEST[6].regions[0], text="Bakary6"), *TEST[6].regions[1:]], "texts changed"),
        ],
    )
    def test_one_edited_picture_is_named(self, name, regions, what):
        result = rrcdata.validate(Dataset(with_regions(streets(1, name=name), 6, regions)))
        assert str(result.release) == f"Streets test, changed: {what} in 1 picture"
        assert named(result, "changed-release") == [name.format(7)]

    def test_a_changed_part_tells_of_both(self):
        kept = [sample for sample in each_region(TEST, lambda r: None if r.ignore else r) if sample.regions]
        result = rrcdata.validate(Dataset(kept))
        assert result.release.status == "changed"
        assert named(result, "partial-release") == ["img_29", "img_30"]
        assert finding(result, "changed-release").count == 28

    def test_swapped_files_are_a_change(self):
        swapped = [replace(TEST[1], id="img_1"), replace(TEST[0], id="img_2"), *TEST[2:]]
        assert said(swapped) == "Streets test, changed: labels moved from another picture in 2 pictures"

    def test_a_few_added_pictures_are_named(self):
        result = rrcdata.validate(Dataset([*TEST, *streets(3, name="own/img_{}")[:2]]))
        assert str(result.release) == "Streets test, changed: 2 other pictures added"
        assert named(result, "changed-release") == ["own/img_1", "own/img_2"]

    def test_pictures_added_from_another_release_are_a_change(self):
        result = rrcdata.validate(Dataset([*TEST, *streets(2, name="extra_{}")[:5]]))
        assert str(result.release) == "Streets test, changed: 5 other pictures added"
        assert "5 of the 30 pictures of Streets training" in finding(result, "known-release").message

    @pytest.mark.parametrize(("others", "held"), [(streets(3, 60, "b/img_{}"), 1), (streets(2, 30, "b/img_{}"), 2)])
    def test_a_merged_set_is_no_release_but_its_ingredients_are_told(self, others, held):
        result = rrcdata.validate(Dataset([*TEST, *others]), strict=True)
        assert (result.release, result.ok) == (None, True)
        assert [each.code for each in result.findings] == ["known-release"] * held
        assert "all 30 pictures of Streets test" in result.findings[0].message

    def test_one_picture_does_not_make_a_users_own_set_a_release(self):
        result = rrcdata.validate(Dataset([TEST[0], *streets(3)[1:]]))
        assert (result.release, codes(result)) == (None, {})

    def test_pictures_without_regions_are_no_release(self):
        assert said([replace(sample, regions=[]) for sample in TEST]) is None
        assert said([replace(sample, regions=None) for sample in TEST]) is None

    def test_perfect_predictions_are_no_release(self, tmp_path):
        written = rrcdata.convert(Dataset(TEST), tmp_path / "out", to_format="ic15:role=results")
        assert rrcdata.info(written.destination).release is None

    def test_other_levels_beside_the_words_do_not_count(self):
        levelled = each_region(TEST, lambda region: replace(region, level="word"))
        dataset = Dataset(with_regions(levelled, 0, [*levelled[0].regions, box(1, 1, 9, 9, "B", level="char")]))
        assert rrcdata.info(dataset).release.status == "whole"
        assert rrcdata.info(dataset, level="char").release is None

    def test_crops_are_known_by_number_and_text(self):
        assert said(words(TEXTS)) == "Streets words, whole"
        assert said(words(["Other", *TEXTS[1:]])) == "Streets words, changed: texts changed in 1 picture"
        assert said(words(TEXTS[::-1])) is None

    @pytest.mark.parametrize("case", [str.lower, str.upper])
    def test_crops_in_one_case_are_changed(self, case):
        assert said(words(map(case, TEXTS))).startswith("Streets words, changed: texts changed in")
        assert said(words(map(case, TEXTS[::-1]))) is None

    def test_a_recognisers_answers_are_no_release(self):
        assert said(words(["Wrong"] * 5 + TEXTS[5:])) is None

    def test_an_edited_crop_whose_short_digest_agrees_is_still_a_change(self):
        others = [f"Other{n}" for n in range(2000)]
        short = crop_digests(text_hashes(Texts.of([TEXTS[0], *others]))).tolist()
        twin = others[short[1:].index(short[0])]
        assert said(words([twin, *TEXTS[1:]])) == "Streets words, changed: a text changed"


def art(numbers, illegible=7):
    region = {"points": [[1, 1], [9, 1], [9, 9], [1, 9]], "transcription": "own", "language": "Latin"}
    return {f"gt_{number}": [region | {"illegibility": number == illegible}] for number in numbers}


@pytest.mark.parametrize("labels", [art(range(5500)), art(range(5603), illegible=None)])
def test_own_labels_with_a_releases_names_and_about_its_size_are_no_release(labels, tmp_path):
    files(tmp_path, {"own.json": labels})
    assert rrcdata.info(tmp_path / "own.json").release is None


def test_rare_names_show_a_copy_that_was_cut_short():
    regions = [box(1, 1, 9, 9, "own"), box(11, 1, 19, 9, ignore=True)]
    assert "part: 9900 of 10000" in said([Sample(f"tr_img_{n:05}", regions) for n in range(1, 9901)])


def test_published_counts_claim_no_more_than_names_and_numbers(tmp_path):
    files(tmp_path, {"all.json": art(range(5603)), "most.json": art(range(2, 5603)), "own.json": art(range(500))})
    whole = rrcdata.info(tmp_path / "all.json").release
    assert whole == rrcdata.ReleaseStatus("art-train", "whole")
    assert "the labels were not compared" in str(whole)
    assert named(rrcdata.info(tmp_path / "most.json"), "partial-release") == ["gt_0", "gt_1"]
    assert rrcdata.info(tmp_path / "own.json").release is None


def test_as_many_pictures_under_other_names_are_no_release():
    assert said([Sample(f"img_{n}", [box(1, 1, 9, 9, "own")]) for n in range(5603)]) is None


def test_names_that_only_one_release_has_show_a_part():
    release = rrcdata.info(Dataset([Sample("train_ReCTS_000007", [box(1, 1, 9, 9, "own")])])).release
    assert release == rrcdata.ReleaseStatus("rects-train", "part")


def test_the_packaged_table_agrees_with_itself_and_with_the_manual():
    manual = (SCRIPT.parents[1] / "docs" / "rules" / "releases.md").read_text(encoding="utf-8")
    for edition in table.read_table(table.FOLDER):
        entry = edition.entry
        assert len(edition.names) == len(edition.digests) == entry.pictures
        assert f"`{entry.name}`" in manual
        assert entry.repository in manual
    assert all(f"`{release.name}`" in manual for release in PUBLISHED)


def test_the_digests_stay_those_that_the_packaged_table_was_made_with():
    digests = scene_digests(unwrap(Dataset([Sample("a", [box(1, 2, 30, 40, "Café"), box(5, 6, 7, 8, ignore=True)])])))
    assert digests.tolist() == [(2, 1, 3972356470, 3634900702, 46061, 11430)]


@pytest.mark.parametrize(
    ("path", "name", "status"),
    [
        ("scores/gt/ic15.zip", "ic15-test", "whole"),
        ("scores/gt/ic13.zip", "ic13-test", "whole"),
        ("scores/gt/ic13_no_dont_care.zip", "ic13-test", "whole"),
        ("scores/gt/totaltext.zip", "totaltext-test", "whole"),
        ("scores/gt/totaltext_words.zip", "totaltext-test", "changed"),
        ("scores/gt/ctw1500.zip", "ctw1500-test", "whole"),
        ("scores/gt/ic15_words.txt", "ic15-words-test", "whole"),
        ("corpus/peers/spotting/gt_totaltext.zip", "totaltext-test", "whole"),
        ("corpus/svt/test.xml", "svt-test", "whole"),
        ("corpus/ic15/train_gt", "ic15-train", "part"),
        ("corpus/ic13/train_gt", "ic13-train", "part"),
        ("corpus/ic13/test_gt", "ic13-test", "part"),
        ("corpus/ctw1500/spotting_eval", "ctw1500-test", "part"),
        ("corpus/born_digital/train_gt", "born-digital-train", "part"),
        ("corpus/msra_td500/train", "td500-train", "part"),
        ("corpus/sroie/box", "sroie-train", "part"),
        ("corpus/datasets/funsd/annotations", "funsd-test", "part"),
        ("corpus/datasets/iiit5k/testCharBound.mat", "iiit5k-test", "whole"),
        ("corpus/ic03/SceneTrialTrain/words.xml", "ic03-train", "changed"),
    ],
)
def test_real_copies(reference, path, name, status):
    assert rrcdata.info(reference / path).release == rrcdata.ReleaseStatus(name, status)


@pytest.mark.parametrize("path", ["gt/grid_quad.zip", "sub/ctw1500_real.zip", "sub/ic13_words_full.txt"])
def test_real_files_that_are_no_release(reference, path):
    assert rrcdata.info(reference / "scores" / path).release is None
