"""The protocols on rectangles whose last row and column count."""

from tests.scoring.cases.case import Case, pictures, span


def columns(first, count, **fields):
    """A box of so many columns of pixels."""
    return span(first, first + count - 1, **fields)


def _common_to_the_three(protocol):
    return [
        Case(
            protocol,
            "the last column counts",
            truth=[span(0, 4)],
            found=[span(0, 3)],
            expected={"hmean": 1},  # 4/5 of the columns, where plain widths would give 3/4
        ),
        Case(
            protocol,
            "less than 0.4 of a detection on the word is too little",
            truth=[columns(0, 39)],
            found=[columns(0, 100)],
            expected={"hmean": 0},
        ),
        Case(
            f"{protocol}:area_recall=0.5",
            "a covered share at the threshold is enough",
            truth=[columns(0, 100), columns(200, 100)],
            found=[columns(0, 50), columns(200, 49)],
            expected={"recall": 1 / 2, "precision": 1 / 2},
        ),
        Case(
            f"{protocol}:area_precision=0.75",
            "a filled share at the threshold is enough",
            truth=[columns(0, 75), columns(200, 74)],
            found=[columns(0, 100), columns(200, 100)],
            expected={"recall": 1 / 2, "precision": 1 / 2},
        ),
        Case(
            protocol,
            "a word in three pieces earns 0.8, and so does each piece",
            truth=[columns(0, 100)],
            found=[columns(0, 30), columns(35, 30), columns(70, 30)],
            expected={"recall": 0.8, "precision": 3 * 0.8 / 3},
        ),
        Case(
            protocol,
            "a detection that grazes a found word is only a false alarm",
            truth=[columns(0, 100)],
            found=[columns(0, 100), columns(95, 100)],
            expected={"recall": 1, "precision": 1 / 2},
        ),
    ]


THREE_WORDS = [columns(0, 30), columns(35, 30), columns(70, 30)]  # none fills 0.4 of the line, and together 0.9
LINE = columns(0, 100)
BESIDE_DONT_CARE = [columns(0, 60), columns(60, 40, ignore=True)]  # both qualify with the line, so neither is unique


def _common_to_the_portals(protocol):
    return [
        Case(
            protocol,
            "a merge costs nothing",
            truth=THREE_WORDS,
            found=[LINE],
            expected={"recall": 1, "precision": 1},
        ),
        Case(
            protocol,
            "a detection is discarded above 0.4 in a do-not-care region",
            truth=[columns(0, 40, ignore=True), columns(200, 41, ignore=True)],
            found=[columns(0, 100), columns(200, 100)],
            expected={"gt_care": 0, "det_care": 1},
        ),
    ]


DETEVAL = [
    *_common_to_the_three("ic13"),
    *_common_to_the_three("deteval"),
    *_common_to_the_three("wolf"),
    *_common_to_the_portals("ic13"),
    *_common_to_the_portals("deteval"),
    Case(
        "ic13",
        "one detection can be a split",
        truth=BESIDE_DONT_CARE,
        found=[LINE],
        expected={"recall": 0.8, "precision": 0.8},
    ),
    Case(
        "deteval",
        "one word and one detection are neither a split nor a merge",
        truth=BESIDE_DONT_CARE,
        found=[LINE],
        expected={"recall": 0, "precision": 0},
    ),
    Case(
        "wolf",
        "a merge earns 0.8 for each word and for the detection",
        truth=THREE_WORDS,
        found=[LINE],
        expected={"recall": 3 * 0.8 / 3, "precision": 0.8},
    ),
    Case(
        "wolf",
        "a do-not-care region is a word",
        truth=[columns(0, 100, ignore=True), columns(200, 100, ignore=True)],
        found=[columns(0, 100)],
        expected={"recall": 1 / 2, "precision": 1},
    ),
]

IC03 = [
    Case(
        "ic03",
        "a box earns twice the shared area over the sum of both",
        truth=[columns(0, 100), columns(200, 100)],
        found=[columns(0, 50)],
        # 2 * 50 / 150 for the pair, and 0 for the second word. H-mean: 2 * (2/9) / 1.
        expected={"precision": 2 / 3, "recall": 1 / 3, "hmean": 4 / 9},
    ),
    Case(
        "ic03",
        "only the best match counts, and none uses a box up",
        truth=[columns(0, 100)],
        found=[columns(0, 25), columns(0, 100)],
        expected={"recall": 1, "precision": (2 * 25 / 125 + 1) / 2},
    ),
    Case(
        "ic03",
        "each picture weighs the same",
        truth=pictures(a=[LINE], b=THREE_WORDS),
        found=pictures(a=[LINE], b=[]),
        expected={"recall": (1 + 0) / 2, "precision": (1 + 0) / 2},
    ),
    Case(
        "ic03",
        "a picture without words scores 1 if nothing is found, and else 0",
        truth=pictures(a=[], b=[], c=[LINE]),
        found=pictures(a=[], b=[LINE], c=[LINE]),
        expected={"recall": (1 + 0 + 1) / 3, "precision": (1 + 0 + 1) / 3},
    ),
]

CASES = [*DETEVAL, *IC03]
