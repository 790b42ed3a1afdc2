"""The protocols that place a centre for each character of a word."""

from tests.helpers import box
from tests.scoring.cases.case import Case, dont_care, span

WORD = span(0, 80, "abcd")  # centres at 10, 30, 50 and 70
UPRIGHT_WORD = box(0, 0, 10, 80, "abcd")  # the same, from top to bottom
TWO_WORDS = [span(0, 45, "ab"), span(55, 100, "cd")]

TEDEVAL = [
    Case(
        "tedeval",
        "0.4 of a word is enough, and earns the centres that it holds",
        truth=[span(0, 100, "abcde"), span(200, 300, "abcde")],
        found=[span(0, 40), span(200, 239)],
        expected={"recall": (2 / 5 + 0) / 2, "precision": (2 / 5 + 0) / 2},
    ),
    Case(
        "tedeval",
        "a centre in two detections is lost to the word",
        truth=[WORD],
        found=[span(0, 60), span(40, 80)],
        expected={"recall": 3 / 4, "precision": (3 / 4 + 2 / 4) / 2},  # both hold the centre at 50
    ),
    Case(
        "tedeval",
        "merging the words of one line costs nothing",
        truth=TWO_WORDS,
        found=[span(0, 100)],
        expected={"recall": 1, "precision": 1},
    ),
    Case(
        "tedeval",
        "merging two lines earns nothing",
        truth=[box(0, 0, 100, 10, "ab"), box(0, 20, 100, 30, "cd")],
        found=[box(0, 0, 100, 30)],
        # Each fills only 1/3 of the detection, and the angle between them is atan(50/20), or 68 degrees.
        expected={"recall": 0, "precision": 0},
    ),
    Case(
        "tedeval",
        "the centres of a tall word lie one above another",
        truth=[UPRIGHT_WORD],
        found=[box(0, 0, 10, 45)],
        expected={"recall": 2 / 4},
    ),
    Case(
        "tedeval",
        "do-not-care regions are added up",
        truth=[WORD, dont_care(200, 225), dont_care(275, 300)],
        found=[WORD, span(200, 300)],
        expected={"det_care": 1, "precision": 1},  # 0.25 + 0.25 reaches 0.4
    ),
    Case(
        "tedeval:area_recall=0.75",
        "more of a word can be asked for",
        truth=[WORD, span(200, 280, "abcd")],
        found=[span(0, 60), span(200, 259)],
        expected={"recall": (3 / 4 + 0) / 2},  # 60/80 passes and 59/80 fails
    ),
    Case(
        "tedeval:area_precision=0.25",
        "a looser detection can be allowed",
        truth=[WORD],
        found=[span(0, 320)],
        expected={"hmean": 1},  # 80/320
    ),
]

CLEVAL = [
    Case(
        "cleval",
        "characters are counted and not words",
        truth=[WORD, span(200, 280, "abcdefgh")],
        found=[span(0, 40)],
        expected={"recall": 2 / 12, "precision": 2 / 2},
    ),
    Case(
        "cleval",
        "a merge costs one character of precision",
        truth=TWO_WORDS,
        found=[span(0, 100)],
        expected={"recall": 4 / 4, "precision": (4 - 1) / 4},
    ),
    Case(
        "cleval",
        "a split costs one character of recall, and a centre held twice costs precision",
        truth=[WORD],
        found=[span(0, 60), span(40, 80)],
        expected={"recall": (4 - 1) / 4, "precision": 4 / (3 + 2)},
    ),
    Case(
        "cleval",
        "a word must fill 0.3 of its detection",
        truth=[span(0, 30, "abc"), span(200, 229, "abc")],
        found=[span(0, 100), span(200, 300)],
        expected={"recall": 3 / 6, "precision": 3 / (3 + 1)},  # a wide false alarm stands for one character
    ),
    Case(
        "cleval",
        "a tall false alarm stands for several characters, and at most ten",
        truth=[WORD],
        found=[WORD, box(200, 0, 210, 32), box(300, 0, 310, 300)],
        expected={"precision": 4 / (4 + 4 + 10)},  # 0.5 + 3.2 rounds to 4, and 0.5 + 30 is capped
    ),
    Case(
        "cleval",
        "the centres of a tall word lie one above another",
        truth=[UPRIGHT_WORD],
        found=[box(0, 0, 10, 45)],
        expected={"recall": 2 / 4},
    ),
    Case(
        "cleval",
        "a detection is discarded from 0.3 in a do-not-care region",
        truth=[WORD, dont_care(200, 230), dont_care(400, 429)],
        found=[WORD, span(200, 300), span(400, 500)],
        expected={"recall": 1, "precision": 4 / (4 + 1)},
    ),
    Case(
        "cleval:area_precision=0.75",
        "a tighter detection can be asked for",
        truth=[span(0, 75, "abc"), span(200, 274, "abc")],
        found=[span(0, 100), span(200, 300)],
        expected={"recall": 3 / 6},
    ),
    Case(
        "cleval:e2e=true",
        "the pieces of a word are joined in reading order",
        truth=[WORD],
        found=[span(40, 80, "cd"), span(0, 40, "ab")],
        expected={"e2e_recall": (4 - 1) / 4, "e2e_precision": 4 / 4},
    ),
    Case(
        "cleval:e2e=true",
        "case counts, and precision is over the predicted characters",
        truth=[WORD],
        found=[span(0, 80, "aBcde")],
        expected={"e2e_recall": 3 / 4, "e2e_precision": 3 / 5, "hmean": 1},  # they have acd in common
    ),
    Case(
        "cleval:e2e=true,case_sensitive=false",
        "case can be ignored",
        truth=[WORD],
        found=[span(0, 80, "aBcde")],
        expected={"e2e_recall": 4 / 4, "e2e_precision": 4 / 5},
    ),
]

CASES = [*TEDEVAL, *CLEVAL]
