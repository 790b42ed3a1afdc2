"""The protocols on cropped words."""

from rrcdata import Dataset, Region, Sample
from tests.scoring.cases.case import Case


def crops(*regions):
    return Dataset(Sample(f"word_{number}", [region], kind="word") for number, region in enumerate(regions, 1))


def words(*texts):
    return crops(*(Region(text=text) for text in texts))


def scripts(*names):
    return crops(*(Region(script=name) for name in names))


WORDS = [
    Case(
        "words",
        "each figure is given as written and in capitals",
        truth=words("Open", "Late", "Bakery"),
        found=words("Open", "LATE", "Baker"),
        expected={
            "accuracy": 1 / 3,
            "accuracy_upper": 2 / 3,
            "edit_distance_sum": 0 + 3 + 1,
            "edit_distance_sum_upper": 0 + 0 + 1,
            "normalized_edit_distance_sum": 3 / 4 + 1 / 6,
            "normalized_edit_distance_sum_upper": 1 / 6,
        },
    ),
    Case(
        "words",
        "a distance is in code points, and a swap costs two",
        truth=words("出口", "form"),
        found=words("入口", "from"),
        expected={"edit_distance_sum": 1 + 2},
    ),
    Case(
        "words",
        "a do-not-care crop is left out",
        truth=crops(Region(text="Open"), Region(ignore=True)),
        found=words("Open", "x"),
        expected={"gt_words": 1, "accuracy": 1},
    ),
    Case(
        "words:alphanumeric=true",
        "other characters are deleted from both texts",
        truth=words("co-op", "Café", "B52"),
        found=words("coop!", "Caf", "B5"),
        expected={"accuracy": 2 / 3},
    ),
    Case(
        "words:skip_non_alphanumeric=true",
        "a truth with any other character is left out",
        truth=words("co-op", "B52", "Open"),
        found=words("co-op", "B52", "Open!"),
        expected={"gt_words": 2, "accuracy": 1 / 2},
    ),
    Case(
        "words:alphanumeric=true,min_length=3",
        "the length is that of the truth as it is compared",
        truth=words("No!", "Tea"),
        found=words("Now", "Tea"),
        expected={"gt_words": 1, "accuracy": 1},
    ),
]

SCRIPTS = [
    Case(
        "mlt-script",
        "a wrong script and a missing answer are both wrong",
        truth=scripts("Latin", "Korean", "Arabic"),
        found=scripts("Latin", "Chinese"),
        expected={"correct": 1, "accuracy": 1 / 3},
    ),
    Case(
        "mlt-script",
        "the text does not matter",
        truth=crops(Region(text="Open", script="Latin")),
        found=crops(Region(text="Shut", script="Latin")),
        expected={"accuracy": 1},
    ),
]

CASES = [*WORDS, *SCRIPTS]
