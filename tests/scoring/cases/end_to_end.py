"""The protocols of IC13 and IC15 that judge the texts too."""

from tests.scoring.cases.case import Case, dont_care, span

END_TO_END = [
    Case(
        "e2e",
        "a pair with the wrong text uses up the word",
        truth=[span(0, 100, "OPEN")],
        found=[span(0, 100, "OVEN"), span(0, 100, "OPEN")],
        expected={"located": 1, "matched": 0, "hmean": 0},
    ),
    Case(
        "e2e",
        "short words and numbers count",
        truth=[span(0, 100, "to"), span(200, 300, "24"), dont_care(400, 500)],
        found=[span(0, 100, "TO"), span(400, 500, "any")],
        expected={"recall": 1 / 2, "precision": 1},
    ),
    Case(
        "e2e",
        "a mark at either end of the truth may be left out",
        truth=[span(0, 100, "[Sale]"), span(200, 300, "[Sale]"), span(400, 500, "[Sale]")],
        found=[span(0, 100, "Sale"), span(200, 300, "[Sale"), span(400, 500, "Sale]")],
        expected={"matched": 3},
    ),
    Case(
        "e2e",
        "a semicolon, a curly quote and an inner mark may not be left out",
        truth=[span(0, 100, "Sale;"), span(200, 300, "“Sale"), span(400, 500, "Sa.le")],
        found=[span(0, 100, "Sale"), span(200, 300, "Sale"), span(400, 500, "Sale")],
        expected={"located": 3, "matched": 0},
    ),
    Case(
        "e2e:only_first_last_char=false",
        "all marks at the ends go, and inner ones stay",
        truth=[span(0, 100, "...and"), span(200, 300, "a.m.")],
        found=[span(0, 100, "and?!"), span(200, 300, "am")],
        expected={"matched": 1},
    ),
    Case(
        "e2e",
        "only a right text is a hit for AP",
        truth=[span(0, 100, "OPEN"), span(200, 300, "LATE")],
        found=[span(0, 100, "OVEN", confidence=0.9), span(200, 300, "LATE", confidence=0.8)],
        expected={"ap": (1 / 2) / 2},  # one hit, at rank 2, for two words
    ),
    Case(
        "e2e",
        "decimals are used as they are",
        truth=[span(0, 100, "OPEN")],
        found=[span(0, 50.9, "OPEN")],
        expected={"matched": 1},  # 0.509
    ),
    Case(
        "e2e:truncate=true",
        "decimals are cut and not rounded",
        truth=[span(0, 100, "OPEN")],
        found=[span(0, 50.9, "OPEN")],
        expected={"matched": 0},  # 50/100
    ),
]

WORD_SPOTTING = [
    Case(
        "word-spotting",
        "a text that is no dictionary word discards its detection",
        truth=[span(0, 100, "Tea"), span(200, 300, "24h"), span(400, 500, "to"), span(600, 700, "ice tea")],
        found=[span(0, 100, "TEA"), span(200, 300, "x"), span(400, 500, "x"), span(600, 700, "x")],
        expected={"gt_care": 1, "det_care": 1, "hmean": 1},
    ),
    Case(
        "word-spotting",
        "accented and Greek letters make words, and Cyrillic ones do not",
        truth=[span(0, 100, "Café"), span(200, 300, "Αλφα"), span(400, 500, "Хлеб")],
        found=[span(0, 100, "CAFÉ")],
        expected={"gt_care": 2, "recall": 1 / 2},
    ),
    Case(
        "word-spotting",
        "the answer must be the bare word",
        truth=[span(0, 100, "(Sale!)"), span(200, 300, "Sale!"), span(400, 500, "ANNA'S")],
        found=[span(0, 100, "sale"), span(200, 300, "Sale!"), span(400, 500, "anna")],
        expected={"gt_care": 3, "matched": 2},
    ),
    Case(
        "word-spotting:min_word_length=5",
        "the length is that of the bare word",
        truth=[span(0, 100, "Bread"), span(200, 300, "Milk!")],
        found=[span(0, 100, "Bread")],
        expected={"gt_care": 1, "recall": 1},
    ),
]

CASES = [*END_TO_END, *WORD_SPOTTING]
