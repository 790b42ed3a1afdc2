"""The protocols that pair one word with one detection by their overlap alone."""

from rrcdata import Region
from tests.helpers import box
from tests.scoring.cases.case import Case, dont_care, pictures, span

# The first detection suits both words (80/120 and 90/110). The second suits only the first word (90/100 and 60/130).
NEIGHBOURS = [span(0, 100), span(30, 130)]
RIVALS = [span(20, 120, confidence=0.25), span(0, 90, confidence=0.75)]
CORNER = Region([(0, 0), (100, 0), (100, 10), (10, 10), (10, 100), (0, 100)])  # an L, of area 1000 + 900

IOU = [
    Case(
        "iou",
        "counts are pooled over the pictures before they are divided",
        truth=pictures(a=[span(0, 100)], b=[span(0, 100), span(200, 300), span(400, 500)], c=[span(0, 100)]),
        found=pictures(a=[span(0, 100)], b=[span(600, 700)]),
        # One match, 5 words, 2 detections. H-mean: 2 * 0.1 / 0.7.
        expected={"recall": 1 / 5, "precision": 1 / 2, "hmean": 2 / 7},
    ),
    Case(
        "iou",
        "a second detection of a word is a false alarm",
        truth=[span(0, 100)],
        found=[span(0, 100), span(0, 100)],
        expected={"recall": 1, "precision": 1 / 2},
    ),
    Case(
        "iou:confidences=false",
        "a word takes the first detection and not the best",
        truth=NEIGHBOURS,
        found=RIVALS,
        expected={"matched": 1},  # the first word takes the only detection that suits the second
    ),
    Case(
        "iou",
        "the more confident detection comes first",
        truth=NEIGHBOURS,
        found=RIVALS,
        expected={"matched": 2},
    ),
    Case(
        "iou:iou_threshold=0.75",
        "the overlap must exceed the threshold",
        truth=[span(0, 100), span(200, 300)],
        found=[span(0, 75), span(200, 276)],
        expected={"matched": 1},  # 0.75 fails and 0.76 passes
    ),
    Case(
        "iou:dont_care_threshold=0.25",
        "the share in a do-not-care region must exceed the threshold",
        truth=[dont_care(0, 25), dont_care(200, 226)],
        found=[span(0, 100), span(200, 300)],
        expected={"gt_care": 0, "det_care": 1},  # 0.25 stays and 0.26 goes
    ),
    Case(
        "iou",
        "a box has no extra row or column",
        truth=[box(0, 0, 4, 4)],
        found=[box(0, 0, 2, 4)],
        expected={"matched": 0},  # 8/16, where inclusive pixels would give 15/25
    ),
    Case(
        "iou",
        "a concave outline has its own area and not its hull's",
        truth=[CORNER],
        found=[box(0, 0, 100, 10)],
        expected={"matched": 1},  # 1000/1900
    ),
    Case(
        "iou",
        "AP ranks the kept detections of all pictures together",
        truth=pictures(a=[span(0, 100), span(200, 300)], b=[span(0, 100), dont_care(200, 300)]),
        found=pictures(
            a=[span(0, 100, confidence=0.6), span(600, 700, confidence=0.7)],
            b=[span(0, 100, confidence=0.8), span(200, 300, confidence=0.9)],
        ),
        # 0.9 is discarded. Then come a hit, a false alarm and a hit: (1/1 + 2/3) / 3 words.
        expected={"ap": 5 / 9},
    ),
    Case(
        "iou",
        "characters beside their word are not scored",
        truth=[span(0, 100, "ab", level="word"), span(0, 50, "a", level="char"), span(50, 100, "b", level="char")],
        found=[span(0, 100)],
        expected={"gt_care": 1, "recall": 1},
    ),
    Case(
        "iou",
        "detections are false on an empty picture and left out on an unlabelled one",
        truth=pictures(worded=[span(0, 100)], empty=[], unlabelled=None),
        found=pictures(worded=[span(0, 100)], empty=[span(0, 100)], unlabelled=[span(0, 100)]),
        expected={"det_care": 2, "precision": 1 / 2},
    ),
    Case(
        "ic15",
        "it scores as iou does",
        truth=[span(0, 100), span(200, 300), dont_care(400, 500)],
        found=[span(0, 51), span(200, 250), span(400, 500), span(600, 700)],
        # 0.51 matches, 0.5 does not, and the third is discarded. H-mean: 2 * (1/6) / (5/6).
        expected={"recall": 1 / 2, "precision": 1 / 3, "hmean": 2 / 5},
    ),
]

COCO_TEXT = [
    Case(
        "cocotext",
        "a word takes its best detection",
        truth=NEIGHBOURS,
        found=RIVALS,
        expected={"matched": 2},
    ),
    Case(
        "cocotext",
        "words choose in their order",
        truth=[span(0, 100), span(30, 130)],
        found=[span(20, 120), span(-30, 70)],
        # The first word prefers 80/120 to 70/130, although the second word has nothing else.
        expected={"matched": 1},
    ),
    Case(
        "cocotext:iou_threshold=0.75",
        "an overlap at the threshold is enough",
        truth=[span(0, 100), span(200, 300)],
        found=[span(0, 75), span(200, 274)],
        expected={"matched": 1},  # 0.75 passes and 0.74 fails
    ),
    Case(
        "cocotext",
        "a do-not-care region is a word",
        truth=[dont_care(0, 100), dont_care(200, 300)],
        found=[span(0, 100)],
        expected={"recall": 1 / 2, "precision": 1},
    ),
    Case(
        "cocotext",
        "an outline stands for its bounding rectangle",
        truth=[CORNER],
        found=[box(0, 0, 100, 100)],
        expected={"matched": 1},  # the L itself would give 1900/10000
    ),
]

TIOU = [
    Case(
        "tiou",
        "cutting more than a hundredth of a word costs recall",
        truth=[span(0, 100)],
        found=[span(0, 98)],
        expected={"tiou_recall": 0.98 * (1 - 0.02), "tiou_precision": 0.98, "siou_recall": 0.98, "recall": 1},
    ),
    Case(
        "tiou",
        "covering background costs only the overlap",
        truth=[span(0, 100)],
        found=[span(0, 125)],
        expected={"tiou_recall": 100 / 125, "tiou_precision": 100 / 125},
    ),
    Case(
        "tiou",
        "covering a neighbour costs precision",
        truth=[span(0, 100), span(100, 200)],
        found=[span(0, 125)],
        # The IoU is 0.8, and 25/125 of the detection lies on the neighbour, which is missed.
        expected={"tiou_precision": 0.8 * (1 - 0.2), "tiou_recall": 0.8 / 2},
    ),
    Case(
        "tiou",
        "a hundredth of the detection on a neighbour is free",
        truth=[span(0, 99), span(99, 200)],
        found=[span(0, 100)],
        expected={"tiou_precision": 99 / 100},
    ),
    Case(
        "tiou",
        "a neighbour's part inside the word is free",
        truth=[span(0, 100), span(80, 200)],
        found=[span(0, 100)],
        expected={"tiou_precision": 1},
    ),
    Case(
        "tiou:iou_threshold=0.25",
        "a lower threshold admits a loose pair at its low credit",
        truth=[span(0, 100)],
        found=[span(0, 40)],
        expected={"tiou_recall": 0.4 * (1 - 0.6), "tiou_precision": 0.4},
    ),
]

CASES = [*IOU, *COCO_TEXT, *TIOU]
