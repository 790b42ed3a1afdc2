"""The scene protocols of MLT and LSVT."""

from tests.scoring.cases.case import Case, dont_care, span
from tests.scoring.cases.iou import NEIGHBOURS, RIVALS

MLT = [
    Case(
        "mlt",
        "confidences do not change the pairing",
        truth=NEIGHBOURS,
        found=RIVALS,
        expected={"matched": 1, "ap": (1 / 2) / 2},  # the hit is the less confident one, at rank 2
    ),
    Case(
        "mlt:script=Arabic",
        "words of other scripts become do-not-care",
        truth=[span(0, 100, script="Arabic"), span(200, 300, script="Arabic"), span(400, 500, script="Latin")],
        found=[span(0, 100), span(400, 500)],
        expected={"recall": 1 / 2, "precision": 1},
    ),
    Case(
        "mlt:iou_threshold=0.25,dont_care_threshold=0.75",
        "both thresholds can be moved",
        truth=[span(0, 100), dont_care(200, 275)],
        found=[span(0, 26), span(200, 300)],
        expected={"matched": 1, "det_care": 2},  # 0.26 matches, and 0.75 in the do-not-care region stays
    ),
    Case(
        "mlt-joint",
        "a pair counts only with the right script",
        truth=[span(0, 100, script="Korean"), span(200, 300, script="Chinese"), dont_care(400, 500)],
        found=[
            span(0, 100, script="Korean", confidence=0.7),
            span(200, 300, script="Japanese", confidence=0.8),
            span(400, 500, script="Latin", confidence=0.9),
        ],
        # The third is discarded, so the one hit is at rank 2.
        expected={"located": 2, "recall": 1 / 2, "precision": 1 / 2, "ap": (1 / 2) / 2},
    ),
    Case(
        "mlt-joint",
        "a pair with the wrong script uses up the word",
        truth=[span(0, 100, script="Korean")],
        found=[span(0, 100, script="Latin", confidence=0.1), span(0, 100, script="Korean", confidence=0.9)],
        expected={"matched": 0},
    ),
    Case(
        "mlt-e2e",
        "texts are compared in capitals and as written",
        truth=[span(0, 100, "Open"), span(200, 300, "Late")],
        found=[span(0, 100, "OPEN"), span(200, 300, "Late")],
        expected={
            "hmean": 1,
            "hmean_case_sensitive": 1 / 2,
            "one_minus_ned": 1,
            "one_minus_ned_case_sensitive": 1 - (3 / 4 + 0) / 2,
        },
    ),
    Case(
        "mlt-e2e",
        "a distance is over the longer text, and each unpaired box costs 1",
        truth=[span(0, 100, "tea"), span(200, 300, "missed"), dont_care(400, 500)],
        found=[span(0, 100, "teams"), span(400, 500, "discarded"), span(600, 700, "false")],
        expected={"matched": 0, "one_minus_ned": 1 - (2 / 5 + 1 + 1) / 3},
    ),
]


def _dont_care_in(protocol):
    word = span(0, 100, "tea")
    return [
        Case(
            protocol,
            "a missed do-not-care region costs nothing",
            truth=[word, dont_care(200, 300)],
            found=[word],
            expected={"recall": 1},
        ),
        Case(
            protocol,
            "a small detection inside a large do-not-care region costs nothing",
            truth=[word, dont_care(200, 600)],
            found=[word, span(200, 240, "x")],
            expected={"precision": 1},  # all of it is inside, although the IoU is 0.1
        ),
        Case(
            protocol,
            "a detection is discarded only above one half in a do-not-care region",
            truth=[word, dont_care(200, 250), dont_care(400, 451)],
            found=[word, span(200, 300, "x"), span(400, 500, "x")],
            expected={"det_care": 2, "precision": 1 / 2},  # 0.5 stays and 0.51 goes
        ),
        Case(
            protocol,
            "do-not-care regions are not added up",
            truth=[word, dont_care(200, 240), dont_care(260, 300)],
            found=[word, span(200, 300, "x")],
            expected={"precision": 1 / 2},  # 0.4 in each
        ),
    ]


LSVT = [
    *_dont_care_in("lsvt"),
    *_dont_care_in("lsvt-e2e"),
    Case(
        "lsvt",
        "the best overlap is paired first",
        truth=NEIGHBOURS,
        found=RIVALS,
        expected={"matched": 2},
    ),
    Case(
        "lsvt",
        "the overlap must exceed 0.5, and 0.7 for the second figures",
        truth=[span(0, 100), span(200, 300), span(400, 500)],
        found=[span(0, 50), span(200, 270), span(400, 471), span(600, 700)],
        expected={"recall": 2 / 3, "precision": 2 / 4, "recall_70": 1 / 3, "precision_70": 1 / 4},
    ),
    Case(
        "lsvt-e2e",
        "a detection goes to the word that it overlaps most",
        truth=[span(0, 100, "left"), span(20, 120, "right")],
        found=[span(15, 115, "right")],
        # 95/105 beats 85/115. The first word is missed, which costs 1.
        expected={"matched": 1, "one_minus_ned": 1 - (0 + 1) / 2},
    ),
    Case(
        "lsvt-e2e",
        "distances are between the folded texts, and leave out do-not-care",
        truth=[span(0, 100, "書店 A-1"), dont_care(200, 300)],
        found=[span(0, 100, "书店a7"), span(200, 300, "x")],
        expected={"matched": 0, "one_minus_ned": 1 - 1 / 4},  # 书店a1 against 书店a7
    ),
]

CASES = [*MLT, *LSVT]
