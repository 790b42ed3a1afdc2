"""What is served for each kind of data, and by which protocol it is scored."""

from dataclasses import replace

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.viewer import album
from tests.helpers import QUAD, box, codes, files, noise, picture, refused, scene, street
from tests.scoring.cases.video import film, seen
from tests.scoring.every_protocol import SPECS, crops, scenes, sides
from tests.viewer.serving import served

pytestmark = pytest.mark.usefixtures("here")
WORDS = [box(0, 0, 40, 10, "FIRE"), box(45, 0, 85, 10, "EXIT")]
LINE = box(0, 0, 85, 10, "FIRE EXIT", level="line")
CROPS, READINGS = crops()


def without(dataset, **fields):
    samples = (replace(each, regions=[replace(region, **fields) for region in each.regions]) for each in dataset)
    return Dataset(samples)


def refusal_of(*sources, **options):
    return str(refused(rrcdata.view, *sources, port=0, browser=False, **options))


def assert_scored_as_by_evaluate(site, truth, found, protocol, number=0, **options):
    scored = rrcdata.evaluate(truth, found, protocol=protocol, **options)
    metric, score = site.json("/overview")["lists"][number]["headline"].split()
    assert (site.viewer.signature, site.viewer.images) == (scored.signature, scored.images)
    assert score == f"{scored.metrics[metric]:.4f}"


@pytest.mark.parametrize(
    ("protocol", "truth", "found"),
    [
        ("e2e", scene(*WORDS), scene(WORDS[0])),
        ("e2e", scene(*WORDS), scene()),
        ("e2e", scene(LINE), scene(LINE)),
        (
            "e2e",
            scene(*(replace(each, level="word") for each in WORDS), LINE),
            scene(replace(WORDS[0], level="word"), LINE),
        ),
        ("iou", scene(*WORDS), without(scene(WORDS[0]), text=None)),
        ("iou", without(scene(*WORDS), text=None), scene(WORDS[0])),
        ("cleval:e2e=true", scene(*WORDS), scene(LINE)),
        ("cleval:e2e=true", scene(LINE), scene(*WORDS)),
        ("cer", scene(*WORDS), scene(Region(text="FIRE EXlT"))),
        ("cer", scene(Region(text="FIRE EXlT")), scene(*WORDS, LINE)),
        ("words", CROPS, READINGS),
        ("mlt-script", CROPS, without(READINGS, text=None)),
        ("video-tracking", film([seen(1, says="EXIT")], [seen(1, says="EXIT")]), film([seen(1)], [seen(2)])),
        ("video-e2e", film([seen(1, says="EXIT")]), film([seen(1, says="EXIT")])),
    ],
)
def test_the_default_protocol_fits_the_labels(protocol, truth, found):
    with served(truth, found) as site:
        assert_scored_as_by_evaluate(site, truth, found, protocol)


def test_where_no_protocol_surely_fits_the_refusal_names_the_cure(tmp_path):
    assert "--protocol pixels" in refusal_of(*sides("pixels", tmp_path))
    assert "full labels" in refusal_of(scene(Region(text="EXIT"), kind="weak"), scene(*WORDS))
    assert "cer for both" in refusal_of(scenes()[0], without(READINGS, text=None))


@pytest.mark.parametrize("spec", SPECS)
def test_every_protocol_can_be_viewed(spec, tmp_path):
    truth, found = sides(spec, tmp_path)
    with served(truth, found, protocol=spec) as site:
        assert_scored_as_by_evaluate(site, truth, found, spec)
        listed = site.json("/lists/0/pictures")
        assert listed["total"] == 6 and site.json("/lists/0/summary")
        assert site.json("/lists/0/picture", id=listed["pictures"]["id"][0])["place"] == 0
        assert {site.ask(f"/lists/0/{view}").status for view in ("words", "slow-summary")} == {200}
        assert site.ask("/lists/0/masks/0").status == (200 if listed["legend"]["masks"] else 404)


def test_several_methods_are_scored_alike_under_their_names():
    street(2)
    files(".", {"a/res_img_1.txt": "10,5,90,5,90,25,10,25,img_1/5\n", "b/res_img_2.txt": f"{QUAD}\n"})
    with served("gt", "a", "Ours <2>=b", {"labels": "a"}) as site:
        lists = site.json("/overview")["lists"]
        assert [each["name"] for each in lists[:4]] == ["a", "Ours <2>", "labels", "Labels"]
        assert [each["key"] for each in lists[:4]] == ["a", "Ours <2>", "labels (method)", "labels"]
        for number, found in enumerate("aba"):
            assert_scored_as_by_evaluate(site, "gt", found, "iou", number)


@pytest.mark.parametrize("options", [{"min_confidence": 0.5}, {"only_predicted": True}], ids=str)
def test_conditions_count_as_in_evaluate(options, tmp_path):
    truth, found = sides("e2e", tmp_path, predicted=3)
    with served(truth, found, protocol="e2e", **options) as site:
        assert_scored_as_by_evaluate(site, truth, found, "e2e", **options)


@pytest.mark.parametrize("protocol", [None, "e2e"])
def test_a_lexicon_corrects_the_texts(protocol):
    found = scene(box(0, 0, 40, 10, "F1RE"), box(45, 0, 85, 10, "EXXIIT"))
    options = {"lexicon": ["FIRE", "EXIT"], "max_distance": 1}
    with served(scene(*WORDS), found, protocol=protocol, **options) as site:
        assert_scored_as_by_evaluate(site, scene(*WORDS), found, "e2e", **options)
        assert site.words(sort="listed")["other"] == ["FIRE", "EXXIIT"]
    assert "nothing is to be scored" in refusal_of(scene(*WORDS), **options)


def test_the_pictures_that_are_at_hand_can_be_told_from_the_others(tmp_path):
    dataset = Dataset([Sample("gone", WORDS[:1]), Sample("here", WORDS[1:])])
    with served(dataset, images=picture(tmp_path / "images/here.jpg").parent) as site:
        assert (site.pictures(pixels="yes")["id"], site.words(pixels="no")["text"]) == (["here"], ["FIRE"])


def test_a_word_is_shown_with_its_match_and_not_with_its_duplicate():
    found = scene(box(0, 0, 40, 10, "FINE", confidence=0.6), box(0, 0, 15, 10, "F", confidence=0.9))
    with served(scene(WORDS[0]), found, protocol="e2e") as site:
        words = site.words()
    assert (words["text"], words["other"], words["confidence"]) == (["FIRE", "F"], ["FINE", "FIRE"], [0.6, 0.9])


def test_labels_without_their_pictures_are_shown_with_a_warning():
    with served(scene(*WORDS)) as site:
        assert codes(site.viewer) == {"missing-picture": 1} and site.viewer.ok
        assert "--images" in site.json("/overview")["warnings"][0]
        assert site.words()["points"][0] == [0, 0, 40, 0, 40, 10, 0, 10]


def test_unlabelled_pictures_and_weak_labels_are_listed():
    noise("images/img_1.png")
    with served("images") as site:
        assert (site.pictures()["id"], site.words()["text"]) == (["img_1"], [])
        assert site.json("/overview")["start"] == "pictures" and site.json("/lists/0/summary")
    with served(scene(Region(text="EXIT"), kind="weak"), images="images") as site:
        assert (site.words()["text"], site.words()["points"]) == (["EXIT"], [[]])
        assert site.image("/lists/0/crops/0").size == (200, 100)


def test_all_levels_are_shown_unless_one_is_chosen():
    labels = scene(LINE, *(replace(each, level="word", parent=0) for each in WORDS))
    with served(labels) as site:
        assert site.words()["level"] == ["line", "word", "word"]
        assert site.words(level="word")["text"] == ["FIRE", "EXIT"]
    with served(labels, level="line") as site:
        assert site.words()["text"] == ["FIRE EXIT"]


def test_crops_open_on_their_words_without_their_files_being_opened(monkeypatch):
    for number in (1, 2):
        noise(f"crops/{number}.png", (100, 20 * number))
    files(".", {"words.txt": "crops/1.png\tOPEN\ncrops/2.png\tSHUT\n"})
    with served("words.txt") as site:
        with monkeypatch.context() as patched:
            patched.setattr(album, "opened", None)
            assert site.json("/overview")["start"] == "words"
            assert site.words(search="shut")["image"] == ["crops/2"]
        assert site.words(height="16-23")["text"] == ["OPEN"]


def test_in_a_video_a_bar_of_lengths_goes_by_the_texts_of_the_tracks():
    truth = film([seen(1, 0, 90, "AB", says="ABCDE"), seen(2, 100, 190, "ABC", says="ABC")])
    with served(truth, film([seen(1, 300, 390, says="other")]), protocol="video-e2e") as site:
        (section,) = (each for each in site.json("/lists/0/summary") if "length" in each["title"])
        listed = {bar["label"]: site.words(**bar["link"])["text"] for bar in section["bars"]}
    assert listed == {"3–4": ["ABC"], "5–7": ["ABCDE"]}


def test_answers_under_the_keys_of_an_lmdb_are_recognised(tmp_path):
    picture(tmp_path / "crops/a.png")
    rrcdata.convert(files(tmp_path / "crops", {"gt.txt": "a.png\tEXIT\n"}) / "gt.txt", "words", to_format="lmdb")
    with served("words", files(tmp_path, {"read.txt": "image-000000001\tEX1T\t0.75\n"}) / "read.txt") as site:
        assert (site.words()["other"], site.words()["confidence"]) == (["EX1T"], [0.75])


@pytest.mark.parametrize("protocol", ["e2e", "cer"])
def test_a_method_that_is_partly_right_is_better_than_one_that_found_nothing(protocol):
    truth = scene(*WORDS, box(0, 50, 40, 60, "DOOR"))
    partly = scene(WORDS[0], box(45, 0, 85, 10, "EXIST"), box(0, 50, 40, 60, "DOOM"))
    with served(truth, {"partly": partly, "nothing": scene()}, protocol=protocol) as site:
        assert site.pictures(**{"against-2": "ahead"})["id"] == ["img_1"]
