"""The pictures are blamed for what the protocol counted as lost."""

import pytest

from rrcdata import Dataset, Sample
from tests.helpers import box
from tests.scoring.cases.crops import words
from tests.scoring.cases.video import film, seen
from tests.scoring.every_protocol import sides
from tests.viewer.summaries import pictures_of

ROW = [box(100 * i, 0, 100 * i + 90, 20, "ABCDEFGHIJ") for i in range(4)]
MERGED = [box(0, 0, 390, 20)]
CUT = [box(100 * i, 0, 100 * i + 50, 20) for i in range(4)]
SLIPS = [box(100 * i, 0, 100 * i + 90, 20, "ABCDEFGHIX") for i in range(4)]


def listed(pictures, *keys):
    return [tuple(picture[key] for key in keys) for picture in pictures]


@pytest.mark.parametrize(
    ("protocol", "worse", "better", "errors"),
    [
        ("deteval", ROW[1:], MERGED, [(1, ["missed"]), (0, [])]),
        ("wolf", MERGED, ROW, [(4, ["merged"]), (0, [])]),
        *(
            (protocol, CUT, [*ROW, box(0, 50, 30, 70)], [(4, ["partial"]), (1, ["false"])])
            for protocol in ("tedeval", "cleval", "tiou")
        ),
        ("iou", [*ROW, *ROW[:2]], ROW[1:], [(2, ["duplicate"]), (1, ["missed"])]),
        ("lsvt-e2e", ROW[1:], SLIPS, [(1, ["missed"]), (4, ["wrong"])]),
        ("rctw-e2e", ROW[1:], SLIPS, [(1, ["missed"]), (4, ["wrong"])]),
    ],
)
def test_the_picture_that_lost_more_comes_first(protocol, worse, better, errors):
    truth = Dataset([Sample("better", ROW), Sample("worse", ROW)])
    pictures = pictures_of(truth, Dataset([Sample("better", better), Sample("worse", worse)]), protocol)
    assert (pictures[0]["id"], listed(pictures, "errors", "causes")) == ("worse", errors)


def test_texts_go_by_their_edits_and_then_by_their_rate():
    truth = words("right", "a longer one", "ab", "<b>x")
    pictures = pictures_of(truth, words("right", "a longer on", "abc", "<i>y"), "cer")
    assert listed(pictures, "id", "errors", "causes") == [
        ("word_4", 2, ["substitutions"]),
        ("word_3", 1, ["insertions"]),
        ("word_2", 1, ["deletions"]),
        ("word_1", 0, []),
    ]


def test_a_skipped_crop_comes_last_and_has_no_score():
    crops = words("出口", "exit")
    assert listed(pictures_of(crops, crops, "parseq"), "id", "score") == [("word_2", 1), ("word_1", None)]


def test_a_frame_has_errors_and_no_score():
    pictures = pictures_of(film([seen(1)], [seen(1)]), film([seen(7)], [seen(8)]), "video-tracking")
    assert listed(pictures, "id", "score", "causes") == [("clip/2", None, ["switch"]), ("clip/1", None, [])]


@pytest.mark.parametrize("protocol", ["pixels", "atoms"])
def test_a_mask_misses_characters(protocol, tmp_path):
    pictures = pictures_of(*sides(protocol, tmp_path), protocol)
    assert listed(pictures, "errors", "causes") == [(1, ["missed"])] + [(0, [])] * 5
