"""HierText. A mask includes its last row and column, so a span from 0 to 9 has 10 by 11 pixels."""

from dataclasses import replace

from rrcdata import Region
from tests.helpers import box, scene
from tests.scoring.cases.case import Case, dont_care, span


def line(*words, text=None, outline=None, ignore=False):
    return Region(outline and outline.points, text, ignore=ignore, level="line"), words


def paragraph(*lines, outline=None, ignore=False):
    return Region(outline and outline.points, ignore=ignore, level="paragraph"), lines


def page(*paragraphs):
    """One picture, with each region after its parent."""
    regions = []
    for own, lines in paragraphs:
        its_paragraph = len(regions)
        regions.append(own)
        for own_line, words in lines:
            its_line = len(regions)
            regions.append(replace(own_line, parent=its_paragraph))
            regions.extend(replace(word, level="word", parent=its_line) for word in words)
    return scene(*regions, width=400, height=100)


def lines(*held):
    return page(*map(paragraph, held))


BOW_TIE = Region([(0, 0), (100, 10), (100, 0), (0, 10)])

WORDS = [
    Case(
        "hiertext",
        "an IoU of exactly one half is too little for a word",
        truth=[span(0, 100), span(200, 300)],
        found=[span(0, 50), span(200, 260)],
        expected={"matched": 1, "hmean": 1 / 2, "tightness": 0.6, "pq": 0.3},
    ),
    Case(
        "hiertext",
        "a word whose best prediction prefers another word gets no second choice",
        truth=[span(0, 100), span(10, 110)],
        found=[span(0, 100), span(35, 135)],  # the second word has 90/110 with the first, and 75/125 with the second
        expected={"matched": 1, "tightness": 1},
    ),
    Case(
        "hiertext:e2e=true",
        "of two equally good predictions the first is taken, whatever its text",
        truth=[span(10, 110, "Tea")],
        found=[span(20, 120, "Sea"), span(0, 100, "Tea")],
        expected={"matched": 1, "e2e_matched": 0, "e2e_tightness": 1, "e2e_pq": 0},
    ),
    Case(
        "hiertext:e2e=true",
        "texts must be identical, and quotes are text",
        truth=[span(0, 50, "Tea"), span(60, 110, '"Tea"'), span(120, 170, "Tea,"), span(180, 230, "Thé")],
        found=[span(0, 50, "TEA"), span(60, 110, "Tea"), span(120, 170, "Tea"), span(180, 230, "Thé")],
        expected={"hmean": 1, "e2e_hmean": 1 / 4},
    ),
    Case(
        "hiertext",
        "a word that is exactly half in one do-not-care region stays, and two regions do not add up",
        truth=[dont_care(0, 50), dont_care(50, 100), dont_care(200, 251), span(350, 390)],
        found=[span(0, 100), span(200, 300)],
        expected={"gt_care": 1, "det_care": 1},
    ),
    Case(
        "hiertext",
        "a perfect hit is discarded before matching, and the precision of nothing is 1",
        truth=[span(0, 100), dont_care(0, 100)],
        found=[span(0, 100)],
        expected={"det_care": 0, "precision": 1, "recall": 0, "hmean": 0, "tightness": 1, "pq": 0},
    ),
    Case(
        "hiertext",
        "both lobes of a bow tie count",
        truth=[BOW_TIE],
        found=[BOW_TIE],
        expected={"tightness": 1, "matched": 1},
    ),
    Case(
        "hiertext",
        "an illegible paragraph shelters no words",
        truth=page(paragraph(line(span(0, 50))), paragraph(outline=span(100, 200), ignore=True)),
        found=[span(0, 50), span(120, 180)],
        expected={"precision": 1 / 2},
    ),
    Case(
        "hiertext",
        "predicted lines stand in where there are no words",
        truth=[span(0, 50)],
        found=[span(0, 50, level="line")],
        expected={"matched": 1},
    ),
]

MASKS = [
    Case(
        "hiertext:level=line",
        "a line is the pixels of its words, illegible ones too, and neither their gaps nor its outline",
        truth=lines(line(span(0, 29), dont_care(50, 79), outline=span(0, 300))),
        found=lines(line(span(0, 79))),
        expected={"matched": 1, "tightness": 60 / 80},
    ),
    Case(
        "hiertext:level=line",
        "an IoU of exactly one half is enough for a mask",
        truth=lines(line(span(0, 99)), line(span(200, 299))),
        found=lines(line(span(0, 49)), line(span(200, 248))),
        expected={"matched": 1, "tightness": 1 / 2},
    ),
    Case(
        "hiertext:level=line",
        "exactly half in a do-not-care line discards a mask of 256 pixels, and not one of 240",
        truth=lines(line(box(0, 0, 7, 50), ignore=True), line(span(300, 350))),
        found=lines(line(box(0, 0, 15, 15)), line(box(0, 20, 15, 34))),
        expected={"det_care": 1},
    ),
    Case(
        "hiertext:level=line",
        "a line without words is its outline, cut at the picture's edge",
        truth=lines(line(outline=span(350, 999))),
        found=lines(line(span(360, 399))),
        expected={"tightness": 40 / 50},
    ),
    Case(
        "hiertext:level=line",
        "a slanted edge sets the pixels of its own line",
        truth=lines(line(Region([(0, 0), (8, 0), (0, 4)]))),  # rows of 9, 8, 6, 4 and 2
        found=lines(line(box(0, 0, 8, 4))),
        expected={"tightness": 29 / 45},
    ),
    Case(
        "hiertext:level=line",
        "masks whose rectangles share no area do not intersect",
        truth=lines(line(box(0, 5, 99, 5))),
        found=lines(line(box(0, 5, 99, 5))),
        expected={"matched": 0},
    ),
    Case(
        "hiertext:level=line,mask_stride=10",
        "a stride keeps the rows and columns from the first on",
        truth=lines(line(span(0, 39))),
        found=lines(line(span(1, 30))),
        expected={"tightness": 3 / 4},
    ),
    Case(
        "hiertext:level=line,e2e=true",
        "a line's text is its own, and not that of its words",
        truth=lines(line(span(0, 50, "a"), text="A"), line(span(100, 150, "b"), text="B")),
        found=lines(line(span(0, 50, "x"), text="A"), line(span(100, 150, "b"), text="b")),
        expected={"matched": 2, "e2e_matched": 1},
    ),
    Case(
        "hiertext:level=line",
        "a predicted word in no line is a line of its own",
        truth=lines(line(span(0, 29), span(50, 59))),
        found=[span(0, 29), span(50, 59)],
        expected={"det_care": 2, "matched": 1, "tightness": 3 / 4},
    ),
    Case(
        "hiertext:level=line",
        "beside a predicted line without words, loose words are not lines too",
        truth=lines(line(span(0, 59))),
        found=[span(0, 59, level="line"), span(0, 29, level="word")],
        expected={"det_care": 1, "tightness": 1},
    ),
    Case(
        "hiertext:level=paragraph",
        "a paragraph is the words of all its lines",
        truth=page(paragraph(line(span(0, 59)), line(span(100, 139)))),
        found=page(paragraph(line(span(0, 59))), paragraph(line(span(100, 139)))),
        expected={"precision": 1 / 2, "recall": 1, "tightness": 0.6},
    ),
    Case(
        "hiertext:level=paragraph",
        "an illegible paragraph is its outline, and not its words",
        truth=page(paragraph(line(span(0, 9)), outline=span(0, 99), ignore=True), paragraph(line(span(200, 250)))),
        found=page(paragraph(line(span(50, 99)))),
        expected={"gt_care": 1, "det_care": 0},
    ),
]
CASES = WORDS + MASKS
