"""What a protocol provides, and the counts that it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, ratio
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.edits import Edits
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.ranking import Ranking, Times
from rrcdata.scoring.sums import Sum, by_picture, over_detections, over_words

# Named counts. The values are arrays with one entry per picture, or per resample, or single sums.
Counts = Mapping[str, Any]
Unit = Literal["picture", "video"]


class Matches(NamedTuple):
    """Pairs of regions. A word that was split, or a detection that merges words, is in several."""

    word: Ints
    detection: Ints
    correct: Mask  # false where the place is right and the text or script wrong

    @staticmethod
    def of(pairs: list[tuple[int, int]]) -> "Matches":
        word, detection = np.array(pairs, np.int64).reshape(-1, 2).T
        return Matches(word, detection, np.ones(len(pairs), bool))

    @staticmethod
    def all_correct(pairs: Overlaps) -> "Matches":
        return Matches(pairs.word, pairs.detection, np.ones(len(pairs.word), bool))


@dataclass(frozen=True)
class Tally:
    counts: dict[str, Any]  # per picture; the metrics are a function of their sums
    cared: Mask
    kept: Mask
    matches: Matches
    ranked: bool = False  # the confidences rank the detections, which gives an AP
    per_picture: Callable[[], dict[str, Floats]] = dict  # where the script's own figures are irregular; made on demand
    credit: Floats | None = None  # for each word, the share of the full credit that its match earned, if that varies
    totals: dict[str, float] = field(default_factory=dict)  # the metrics that do not follow from the counts
    causes: Objects | None = None  # for each word, its cause in the report where the matches cannot show it, or None
    videos: list[str] | None = None  # the names of the videos, if the counts are for them and not for the pictures
    edits: Edits | None = None  # where each picture's two texts are compared as a whole
    sums: dict[str, Sum] = field(default_factory=dict)  # the counts once more, if they can be told region by region
    # Likewise for the report alone, where a picture is scored as a whole and cannot be sliced; made on demand.
    blamed: Callable[[], dict[str, Sum]] = dict

    @cached_property
    def shares(self) -> dict[str, Sum]:
        """All the counts that can be traced to regions."""
        return self.sums | self.blamed()

    @staticmethod
    def of(
        paired: PairedLabels, sums: dict[str, Sum], cared: Mask, kept: Mask, matches: Matches, **more: Any
    ) -> "Tally":
        return Tally(by_picture(paired, sums), cared, kept, matches, sums=sums, **more)


def lost_credit(figures: Counts, prefix: str = "", sizes: tuple[str, str] = ("gt_care", "det_care")) -> Floats:
    """What recall and precision lack, each in its own denominator's unit. `sizes` names those two counts."""
    due = figures[sizes[0]]
    claimed = figures[sizes[1]]
    lost: Floats = (1 - figures[prefix + "recall"]) * due + (1 - figures[prefix + "precision"]) * claimed
    return lost


def lost_of_one(figures: Counts) -> Floats:
    """Where the total is a mean over pictures, each has as much to lose."""
    lost: Floats = 2 - figures["recall"] - figures["precision"]
    return lost


Chosen = TypeVar("Chosen", bound=Options)


@dataclass(frozen=True, kw_only=True)
class Protocol(Generic[Chosen]):
    name: str
    summary: str
    verified: str
    options: type[Chosen]
    # Fills in the options whose default depends on the labels, so that the signature says what they were.
    settle: Callable[[PairedLabels, Chosen, Log], Chosen] | None = None
    score: Callable[[PairedLabels, Chosen, Log], Tally]
    ratios: Callable[[Counts], dict[str, Floats]]
    ranking: str | Callable[[Chosen], str] = "hmean"
    lower_is_better: bool = False  # of the ranking metric
    # That metric, if it comes from the ranking of all pictures' detections. See `interpolated_ap` for the arguments.
    pooled: Callable[[Mask, Times, Floats], Floats] | None = None
    of_ranking: Callable[[Ranking, int], dict[str, float]] | None = None  # a tally's `totals`, given its words' number
    kind: Literal["scene", "word", "text", "pixels"] = "scene"  # "text" takes scenes and crops, and matches no places
    unit: Unit = "picture"  # what is scored by itself, and drawn as a whole in resampling
    outlines: Callable[[Shapes], Shapes] | None = None  # what it scores in place of those given, on both sides
    bare_words: bool = False  # an answer must be the word without the punctuation round it
    reads_texts: Callable[[Chosen], bool] = lambda options: False  # those of the predictions
    ignores_case: Callable[[Chosen], bool] = lambda options: not getattr(options, "case_sensitive", True)  # in ranking
    in_any_unit: bool = False  # it takes only ratios of areas, so both sides may be in shares of the picture
    # If it has its own option `level`: takes the regions to score out of those of all levels.
    choose_level: Callable[[PairedLabels, Any, Log], PairedLabels] | None = None
    allows_splits: bool = False  # in a scene, one region may match several
    truth_size: str | None = None  # the count that it divides by, if its figures are defined even where that is 0
    unlisted: tuple[str, ...] = ()  # the counts that only serve its ratios, and are not among the metrics
    mends_crossings: bool = False  # an outline that crosses itself is scored by all that it encloses
    lost: Callable[[Counts], Floats] = lost_credit  # from each picture's figures and counts
    slowness: int = 1  # how many times as long as `iou` it takes; the viewer's curve then tries fewer thresholds

    @property
    def sees_all_levels(self) -> bool:
        return self.choose_level is not None

    def ranking_metric(self, options: Chosen) -> str:
        return self.ranking if isinstance(self.ranking, str) else self.ranking(options)


def f_measure(precision: Floats, recall: Floats, prefix: str = "", suffix: str = "") -> dict[str, Floats]:
    values = {"precision": precision, "recall": recall, "hmean": ratio(2 * precision * recall, precision + recall)}
    return {prefix + name + suffix: value for name, value in values.items()}


def of_matches(counts: Counts, suffix: str = "") -> dict[str, Floats]:
    matched = counts["matched" + suffix]
    return f_measure(ratio(matched, counts["det_care"]), ratio(matched, counts["gt_care"]), suffix=suffix)


def of_credits(counts: Counts, prefix: str = "") -> dict[str, Floats]:
    precision = ratio(counts[prefix + "precision_sum"], counts["det_care"])
    recall = ratio(counts[prefix + "recall_sum"], counts["gt_care"])
    return f_measure(precision, recall, prefix)


def denominators(cared: Mask, kept: Mask) -> dict[str, Sum]:
    return {"gt_care": over_words(cared), "det_care": over_detections(kept)}
