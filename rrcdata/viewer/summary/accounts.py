"""Which of a score's own counts the causes add up to. Each is a formula of metrics."""

from typing import NamedTuple

from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.formulas import keys_in


class Equals(NamedTuple):
    """What some words, and some detections, number. Empty where no metric counts them."""

    words: str = ""
    detections: str = ""


class Cost(NamedTuple):
    """A count that can be shared out among the causes."""

    heading: str
    total: str
    shared_out: str = ""  # the formula for each cause's part, if it is not that of the total

    @property
    def part(self) -> str:
        return self.shared_out or self.total


RECALL_LOST = "Recall lost"
_PRECISION_LOST = "Precision lost"
# Of those that have the same heading, a run gets the first that its counts allow.
_COSTS = [
    Cost(RECALL_LOST, "e2e_chars_gt − e2e_chars_correct + e2e_split_penalty"),
    Cost(RECALL_LOST, "chars_gt − chars_correct + split_penalty"),
    Cost(RECALL_LOST, "gt_care − tiou_recall_sum"),
    Cost(RECALL_LOST, "gt_care − recall_sum"),
    Cost(RECALL_LOST, "images − recall_sum", "recall_lost"),
    Cost(_PRECISION_LOST, "e2e_chars_det − e2e_chars_correct + e2e_merge_penalty"),
    Cost(_PRECISION_LOST, "chars_det − chars_correct + merge_penalty"),
    Cost(_PRECISION_LOST, "det_care − tiou_precision_sum"),
    Cost(_PRECISION_LOST, "det_care − precision_sum"),
    Cost(_PRECISION_LOST, "images − precision_sum", "precision_lost"),
    Cost("Of these, penalties", "split_penalty + merge_penalty"),
    Cost("Tightness lost", "e2e_matched − e2e_tightness_sum"),
    Cost("Tightness lost", "matched − tightness_sum"),
    Cost("Words lost at IoU 0.7", "gt_care − matched_70"),
    Cost("Detections lost at IoU 0.7", "det_care − matched_70"),
    Cost("Words lost with case", "gt_care − matched_case_sensitive"),
    Cost("Words lost in upper case", "gt_words − correct_upper"),
    Cost("Normalised edits", "ned_sum"),
    Cost("Edits", "edit_distance_sum"),
]
# Likewise, the first that fits.
_UNMATCHED = [
    Equals("misses", "false_positives"),
    Equals("gt_care − well_segmented"),
    Equals("gt_care − matched + duplicates", "det_care − matched"),
    Equals("gt_care − e2e_matched", "det_care − e2e_matched"),
    Equals("gt_care − matched", "det_care − matched"),
    Equals("gt_words − correct"),
]
_OF_CAUSES = {
    "ok": [Equals("well_segmented"), Equals("correct")],
    "wrong": [Equals(formula, formula) for formula in ("located − matched", "matched − e2e_matched")],
    "switch": [Equals("id_switches", "id_switches")],
    "duplicate": [Equals(detections="duplicates")],
    "missed": [Equals("lost")],
    "merged": [Equals("merged")],
    "split": [Equals("broken + broken_merged")],
}


def costs(run: Run) -> list[Cost]:
    chosen: dict[str, Cost] = {}
    for cost in _COSTS:
        if run.tally.shares.keys() >= set(keys_in(cost.part)):
            chosen.setdefault(cost.heading, cost)
    return list(chosen.values())


def counted(run: Run) -> Equals:
    """All the words and detections that count."""
    equals = Equals("gt_words") if run.protocol.kind == "word" else Equals("gt_care", "det_care")
    return _first_that_fits([equals], run)


def unmatched(run: Run) -> Equals:
    """The errors, without those that the protocol counts as matches all the same."""
    return _first_that_fits(_UNMATCHED, run)


def of_cause(key: str, run: Run) -> Equals:
    return _first_that_fits(_OF_CAUSES.get(key, []), run)


def _first_that_fits(choices: list[Equals], run: Run) -> Equals:
    if run.protocol.kind == "word" and run.metrics["gt_words"] != run.tally.cared.sum():
        return Equals()  # parseq counts a crop once, even if it has several words
    for choice in choices:
        if all(key in run.metrics for key in keys_in(choice.words) + keys_in(choice.detections)):
            return choice
    return Equals()
