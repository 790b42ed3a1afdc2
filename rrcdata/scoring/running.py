"""Running one protocol over paired labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.core.options import signature
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects
from rrcdata.scoring.conditions import Conditions
from rrcdata.scoring.edits import Confusion
from rrcdata.scoring.fairness import flag_other_cuts
from rrcdata.scoring.matching import average_precision, ranked_hits
from rrcdata.scoring.mismatches import flag_other_units
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Protocol, Tally, f_measure
from rrcdata.scoring.ranking import Ranking

_KIND_NAMES = {"scene": "scenes", "word": "word crops", "weak": "weak labels"}


@dataclass(frozen=True, eq=False)
class Run:
    protocol: Protocol[Any]
    options: Any
    paired: PairedLabels
    tally: Tally
    conditions: Conditions | None = None

    @property
    def signature(self) -> str:
        spelled = signature(self.protocol.name, self.options)
        return self.conditions.added_to(spelled) if self.conditions else spelled

    @property
    def ranking(self) -> str:
        return self.protocol.ranking_metric(self.options)

    @property
    def score(self) -> float:
        return self.metrics[self.ranking]

    @property
    def units(self) -> int:
        return len(self.ids)

    @cached_property
    def ids(self) -> Texts:
        """Of the pictures, or of the videos, that the counts are for."""
        videos = self.tally.videos
        return Texts.of(videos) if videos else self.paired.truth.pictures.id

    def goodness(self, scores: Any) -> Any:
        """Scores of the ranking metric, turned so that higher is better."""
        return -scores if self.protocol.lower_is_better else scores

    @cached_property
    def ranked_hits(self) -> Ranking:
        return ranked_hits(self.paired, self.tally)

    @cached_property
    def metrics(self) -> dict[str, float]:
        sums = {name: _total(values) for name, values in self.tally.counts.items()}
        metrics = {name: float(value) for name, value in self.protocol.ratios(sums).items()}
        if self.tally.ranked:
            metrics["ap"] = average_precision(self.paired, self.tally)
        listed = {name: value for name, value in sums.items() if name not in self.protocol.unlisted}
        return metrics | self.tally.totals | listed

    @cached_property
    def confusions(self) -> tuple[Confusion, ...]:
        return self.tally.edits.confusions() if self.tally.edits else ()

    @cached_property
    def per_picture(self) -> dict[str, Any]:
        """Each picture's own figures and counts. The totals come from the counts, not from these figures."""
        counts = self.tally.counts
        figures = self.protocol.ratios(counts)
        if "gt_care" in counts and "recall" in figures:  # the scripts' convention for a picture with nothing to find
            wordless = counts["gt_care"] == 0
            precision = np.where(wordless, counts["det_care"] == 0, figures["precision"])
            figures |= f_measure(precision, np.where(wordless, 1.0, figures["recall"]))
        return figures | self.tally.per_picture() | counts

    @cached_property
    def lost(self) -> Floats:
        """What each picture's errors cost, in the protocol's own unit, such as words or characters."""
        return np.round(self.protocol.lost(self.per_picture), 9).clip(0)


def _total(values: Floats | Ints) -> Any:
    """Fractions are added exactly, so that the order of the pictures does not change the last digit."""
    return math.fsum(values.tolist()) if values.dtype.kind == "f" else values.sum().item()


def run_under(paired: PairedLabels, protocol: Protocol[Any], options: Any, conditions: Conditions, log: Log) -> Run:
    """A run for a user's score: the units are checked, and the signature has the conditions."""
    if protocol.kind == "scene":
        _refuse_shares(paired, in_any_unit=protocol.in_any_unit and not getattr(options, "truncate", False))
    if protocol.kind == "text" and not paired.cared.all():  # only do-not-care regions make places matter
        _refuse_shares(paired, in_any_unit=True)
    if protocol.kind == "scene" and not protocol.allows_splits:
        flag_other_cuts(paired, log)
    return replace(run(paired, protocol, options, log), conditions=conditions)


def _refuse_shares(paired: PairedLabels, *, in_any_unit: bool) -> None:
    log = Log()
    if in_any_unit:
        flag_other_units(paired.truth, paired.found, log)
    else:
        for labels in (paired.truth, paired.found):
            labels.flag_pictures(log, "not-pixels", in_shares(labels))
    log.check()


def run(paired: PairedLabels, protocol: Protocol[Any], options: Any, log: Log) -> Run:
    if protocol.kind in ("scene", "word"):
        _check_kinds(paired, protocol)
    if protocol.kind == "scene" and protocol.unit == "picture":
        has_words = paired.truth.per_picture(paired.cared) > 0
        paired.truth.flag_pictures(log, "no-predictions", paired.missing & has_words)
    if protocol.settle:
        options = protocol.settle(paired, options, log)
    if protocol.outlines:
        paired = _with_own_outlines(paired, protocol.outlines)
    tally = protocol.score(paired, options, log)
    if protocol.kind == "scene" and not protocol.mends_crossings:
        _note_odd_shapes(paired.truth, tally.matches.word, log)
        _note_odd_shapes(paired.found, tally.matches.detection, log)
    return Run(protocol, options, paired, tally)


def _with_own_outlines(paired: PairedLabels, outlines: Callable[[Shapes], Shapes]) -> PairedLabels:
    return paired.with_shapes(outlines(paired.truth.regions.shapes), outlines(paired.found.regions.shapes))


def _check_kinds(paired: PairedLabels, protocol: Protocol[Any]) -> None:
    truth = paired.truth
    found = paired.found
    _refuse_other_kinds(truth, truth.pictures.kind != protocol.kind, protocol, "the truth has")
    stated = (found.counts > 0) & (found.pictures.kind != "scene")  # one built in memory may leave it at the default
    _refuse_other_kinds(found, stated & (found.pictures.kind != protocol.kind), protocol, "the predictions have")


def _refuse_other_kinds(labels: Labels, others: Mask, protocol: Protocol[Any], whose: str) -> None:
    if not others.any():
        return
    first = int(others.argmax())
    kind = _KIND_NAMES[labels.pictures.kind[first]]
    cause = f"{protocol.name} scores {_KIND_NAMES[protocol.kind]}, and {whose} {kind}"
    cure = "Use iou or e2e for scenes, words for crops, and cer for both."
    if not labels.sources:
        cure += ' A crop is a Sample with kind="word".'
    raise refusal("cannot-score", labels.picture_place(first), cause=cause, cure=cure)


def _note_odd_shapes(labels: Labels, matched: Ints, log: Log) -> None:
    shapes = labels.regions.shapes
    cause = "it has fewer than three points, so it can never match"
    cure = "Give a box as its four corners. In Python, Region.from_box makes them."
    labels.flag_regions(log, "too-few-points", shapes.counts < 3, cause=cause, cure=cure, severity="warning")
    crossing = defects(shapes).crossing
    if crossing.any():
        used = marked(matched, len(crossing))
        labels.flag_regions(log, "crossing-matched", crossing & used)
        cause = "the outline self-intersects; it was scored as it stands, and did not match"
        labels.flag_regions(log, "self-crossing", crossing & ~used, cause=cause)
