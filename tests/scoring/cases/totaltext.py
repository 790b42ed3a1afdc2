"""Total-Text's two scripts."""

from tests.helpers import box
from tests.scoring.cases.case import Case, pictures, span


def strip(left, right, **fields):
    """A box whose area is its length, so that the 1 which these scripts add to an area shows."""
    return box(left, 0, right, 1, **fields)


def _common_to_both(protocol):
    return [
        Case(
            protocol,
            "the do-not-care share is of the detection's area plus 1",
            truth=[strip(0, 51, ignore=True), strip(200, 252, ignore=True)],
            found=[strip(0, 101), strip(200, 301)],
            expected={"gt_care": 0, "det_care": 1},  # 51/102 stays and 52/102 goes
        ),
        Case(
            f"{protocol}:skip_missing=true",
            "a picture without a result is left out, and one with an empty result is not",
            truth=pictures(found=[span(0, 100)], empty=[span(0, 100)], absent=[span(0, 100)]),
            found=pictures(found=[span(0, 100)], empty=[]),
            expected={"recall": 1 / 2},
        ),
    ]


DETEVAL = [
    *_common_to_both("totaltext"),
    Case(
        "totaltext",
        "one detection must cover more than 0.7 of its word",
        truth=[span(0, 100), span(200, 300)],
        found=[span(0, 70), span(200, 271)],
        expected={"recall": 1 / 2, "precision": 1 / 2},
    ),
    Case(
        "totaltext",
        "one word must fill more than 0.6 of its detection",
        truth=[span(0, 60), span(200, 261)],
        found=[span(0, 100), span(200, 300)],
        expected={"recall": 1 / 2, "precision": 1 / 2},
    ),
    Case(
        "totaltext",
        "pieces that cover just 0.7 are a split",
        truth=[span(0, 100), span(200, 300)],
        found=[span(0, 35), span(65, 100), span(200, 235), span(266, 300)],
        # 0.35 + 0.35 earns 0.8, and 0.8 for each piece. 0.35 + 0.34 earns nothing.
        expected={"recall": 0.8 / 2, "precision": 1.6 / 4},
    ),
    Case(
        "totaltext",
        "a merge needs only 0.6 of each word",
        truth=[span(0, 100), span(100, 200)],
        found=[span(40, 160)],
        expected={"recall": 2 * 0.8 / 2, "precision": 0.8},
    ),
    Case(
        "totaltext",
        "0.59 of each word is no merge",
        truth=[span(0, 100), span(100, 200)],
        found=[span(41, 159)],
        expected={"recall": 0, "precision": 0},
    ),
    Case(
        "totaltext:area_recall=0.5,area_precision=0.25",
        "both thresholds can be lowered",
        truth=[span(0, 100)],
        found=[span(40, 240)],
        expected={"hmean": 1},  # 60/100 of the word, and 60/200 of the detection
    ),
]

PASCAL = [
    *_common_to_both("totaltext-pascal"),
    Case(
        "totaltext-pascal",
        "one half of the union plus 1 is enough",
        truth=[strip(0, 101), strip(200, 302)],
        found=[strip(0, 51), strip(200, 251)],
        expected={"matched": 1},  # 51/102 passes and 51/103 fails
    ),
    Case(
        "totaltext-pascal",
        "a detection whose best word is taken has no second choice",
        truth=[span(0, 100), span(20, 120)],
        found=[span(0, 100), span(5, 105)],
        expected={"matched": 1},  # 950/1051 with the taken word beats 850/1151 with the free one
    ),
    Case(
        "totaltext-pascal:iou_threshold=0.75",
        "the threshold can be raised",
        truth=[strip(0, 99), strip(200, 299)],
        found=[strip(0, 75), strip(200, 274)],
        expected={"matched": 1},  # 75/100 passes and 74/100 fails
    ),
]

CASES = [*DETEVAL, *PASCAL]
