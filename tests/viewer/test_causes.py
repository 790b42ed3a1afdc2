"""Every word and detection has one cause, and the causes add up to the score's own counts."""

import random

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.scoring.registry import PROTOCOLS
from tests.helpers import scene
from tests.scoring.cases.case import dont_care, span
from tests.scoring.cases.crops import words
from tests.scoring.cases.video import film, seen
from tests.scoring.every_protocol import SPECS, sides
from tests.viewer.summaries import pictures_of, summary_of, titled
from tests.viewer.sums import assert_adds_up, columns

TEXTS = ["open", "OPEN", "oven", "Bakery", "a b", "x"]


def checked(truth, found, protocol, **options):
    sections = summary_of(truth, found, protocol, **options)
    assert_adds_up(sections, rrcdata.evaluate(truth, found, protocol=protocol, **options).results[0])
    return sections


def causes(truth, found, protocol, heading):
    """Those that occur in one column."""
    table = titled(checked(truth, found, protocol), "Errors by cause")
    return {key: count for key, count in columns(table)[heading].items() if count and key.islower()}


def jumble(chance, count, **fields):
    """Regions on one row and a coarse grid, so that they often coincide, nest and touch."""
    lefts = [10 * chance.randrange(12) for _ in range(count)]
    texts = chance.choices(TEXTS, k=count)
    return [
        seen(track, left, left + chance.choice([10, 20, 20, 40]), text, says=TEXTS[track % 2], **fields)
        for track, left, text in zip(chance.sample(range(9), count), lefts, texts, strict=True)
    ]


def random_scenes(chance):
    truth = [
        jumble(chance, chance.randrange(6), script="Latin") + [seen(9, 60, 80, ignore=True)] * (number % 4 == 0)
        for number in range(40)
    ]
    scripts = chance.choices(["Latin", "Arabic"], k=len(truth))
    found = [jumble(chance, chance.randrange(7), script=script, confidence=0.5) for script in scripts]
    return [Dataset(Sample(f"{i // 20}/{i + 1}", held) for i, held in enumerate(side)) for side in (truth, found)]


def random_crops(chance):
    def crop(number, regions):
        return Sample(number, regions, kind="word")

    def region(**fields):
        return Region(text=chance.choice([*TEXTS, "", "!?"]), script=chance.choice(["Latin", "Arabic"]), **fields)

    truth = Dataset(crop(number, [region(ignore=chance.random() < 0.1)]) for number in range(80))
    found = (crop(number, [region() for _ in range(chance.randrange(3))]) for number in range(75))
    return truth, Dataset(found, role="results")


@pytest.mark.parametrize("spec", SPECS)
def test_the_causes_add_up_and_every_metric_is_explained(spec, tmp_path):
    sections = checked(*sides(spec, tmp_path), spec)
    figures = sections[0]["figures"]
    assert {each["key"] for each in figures} == rrcdata.evaluate(*sides(spec, tmp_path), protocol=spec).metrics.keys()
    assert all("_" not in each["name"] and each["meaning"].endswith(".") for each in figures)
    assert len({each["name"] for each in figures}) == len(figures)
    assert [each["size"] for each in figures].count("lead") == 1


@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec not in ("pixels", "atoms")])
def test_the_causes_add_up_on_random_regions(spec):
    chance = random.Random(spec)
    kind = PROTOCOLS[spec.partition(":")[0]].kind
    makers = {"scene": [random_scenes], "word": [random_crops], "text": [random_scenes, random_crops]}[kind]
    for make in makers:
        checked(*make(chance), spec)


@pytest.mark.parametrize(
    ("truth", "found", "of_words", "of_detections"),
    [
        ([span(0, 100), dont_care(150, 190)], [(0, 100), (150, 190)], {"ok": 1, "ignored": 1}, {"ok": 1, "ignored": 1}),
        ([span(0, 100)], [(200, 300)], {"missed": 1}, {"false": 1}),
        ([], [(200, 300)], {}, {"false": 1}),
        ([span(0, 100)], [(60, 160)], {"loose": 1}, {"loose": 1}),
        ([span(0, 100)], [(0, 45), (55, 100)], {"split": 1}, {"split": 2}),
        ([span(0, 45), span(55, 100)], [(0, 100)], {"merged": 2}, {"merged": 1}),
        ([span(0, 70), span(75, 100)], [(0, 100)], {"ok": 1, "merged": 1}, {"ok": 1}),
        ([span(0, 100)], [(0, 100), (5, 100), (0, 20)], {"ok": 1}, {"ok": 1, "duplicate": 2}),
    ],
)
def test_what_an_unmatched_region_was_an_attempt_at(truth, found, of_words, of_detections):
    both = scene(*truth), scene(*(span(*ends) for ends in found))
    assert (causes(*both, "iou", "Words"), causes(*both, "iou", "Detections")) == (of_words, of_detections)


def test_each_cause_has_its_part_of_the_lost_credit():
    truth = scene(span(0, 100), span(200, 300), span(400, 445), span(455, 500))
    found = scene(span(0, 49), span(50, 100), span(400, 500), span(700, 800))
    assert causes(truth, found, "deteval", "Recall lost") == {"missed": 1, "split": 0.2}
    assert causes(truth, found, "deteval", "Precision lost") == {"false": 1, "split": 0.4}
    assert causes(truth, found, "wolf", "Recall lost") == {"missed": 1, "split": 0.2, "merged": 0.4}


@pytest.mark.parametrize(("protocol", "lost"), [("tedeval", 0.1), ("cleval", 1)])
def test_one_character_cut_off_is_an_error(protocol, lost):
    both = scene(span(0, 100, "ABCDEFGHIJ")), scene(span(0, 90))
    assert causes(*both, protocol, "Recall lost") == {"partial": lost}


def test_a_letter_too_many_is_wrong_by_characters():
    both = scene(span(0, 100, "OPEN")), scene(span(0, 100, "OPENS"))
    assert causes(*both, "cleval:e2e=true", "Precision lost") == {"wrong": 1}


def test_a_further_hit_is_no_error_under_rctw():
    both = scene(span(0, 100)), scene(span(0, 100, confidence=0.9), span(5, 100, confidence=0.8))
    table = titled(checked(*both, "rctw"), "Errors by cause")
    assert [columns(table)["Detections"][key] for key in ("ok", "duplicate", "All errors")] == [1, 1, 0]


@pytest.mark.parametrize(("text", "counted"), [("ab", {"false": 2}), ("?!", {})])
def test_only_a_false_alarm_that_costs_edits_is_one(text, counted):
    both = scene(span(0, 100, "open")), scene(span(0, 100, "open"), span(200, 300, text))
    assert causes(*both, "rctw-e2e", "Edits") == counted
    assert ("false" in causes(*both, "rctw-e2e", "Detections")) == bool(counted)


@pytest.mark.parametrize("protocol", ["words", "parseq", "cer", "wer", "bag-of-words"])
def test_a_crop_is_right_wrong_or_unanswered(protocol):
    assert causes(words("exit", "open", "shut"), words("exit", "oven"), protocol, "Words") == {
        "ok": 1,
        "wrong": 1,
        "missed": 1,
    }


def test_no_metric_is_named_that_counts_other_things():
    crop = Dataset([Sample("sign", [Region(text="no"), Region(text="exit")], kind="word")])
    table = titled(summary_of(crop, crop, "parseq"), "Errors by cause")
    assert (table["rows"][0][1]["text"], table["rows"][0][1]["detail"]) == ("2", "")


def test_a_video_has_switches_wrong_tracks_and_its_own_row():
    truth = film(*[[seen(1, says="OPEN")]] * 3)
    found = film([seen(7, says="OPEN")], [seen(8, says="OPEN")], [seen(9, says="<b>")])
    assert causes(truth, found, "video-e2e", "Detections") == {"ok": 1, "switch": 1, "wrong": 1}
    (row,) = titled(summary_of(truth, found, "video-e2e"), "Videos")["rows"]
    assert (row[0]["link"], row[1]["text"]) == ({"view": "pictures", "search": "clip/"}, "0.0000")


def test_a_count_leads_to_its_cases_unless_it_has_none():
    sections = summary_of(scene(span(0, 100)), scene(span(0, 45), span(55, 100)), "iou")
    links = {row[0]["cause"]: [cell["link"] for cell in row[1:]] for row in titled(sections, "Errors")["rows"]}
    assert links["split"] == [{"view": "words", "cause": "split", "side": side} for side in ("truth", "predicted")]
    assert links["missed"] == [None, None]


@pytest.mark.parametrize("protocol", ["iou", "ic13", "deteval", "totaltext", "tedeval", "cleval", "tiou"])
def test_a_word_that_is_found_twice_is_not_split(protocol):
    truth = scene(span(0, 100, "ABCDE"))
    found = scene(span(0, 100), span(1, 101))
    assert set(causes(truth, found, protocol, "Detections")) - {"ok"} == {"duplicate"}
    assert [picture["errors"] for picture in pictures_of(truth, found, protocol)] == [1]
