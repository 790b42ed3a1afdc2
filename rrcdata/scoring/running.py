"""Running one protocol over a paired."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import signature
from rrcdata.geometry.polygons import defects
from rrcdata.scoring.matching import average_precision, has_confidences
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Protocol, Tally, f_measure


@dataclass(frozen=True)
class Run:
    protocol: Protocol[Any]
    options: Any
    paired: PairedLabels
    tally: Tally

    @property
    def signature(self) -> str:
        return signature(self.protocol.name, self.options)

    @property
    def ranking(self) -> str:
        return self.protocol.ranking_metric(self.options)

    @cached_property
    def metrics(self) -> dict[str, float]:
        sums = {name: values.sum().item() for name, values in self.tally.counts.items()}
        metrics = {name: float(value) for name, value in self.protocol.ratios(sums).items()}
        if self.tally.ranked:
            metrics["ap"] = average_precision(self.paired, self.tally)
        return metrics | sums

    @cached_property
    def per_picture(self) -> dict[str, Any]:
        """Each picture's own figures and counts. The totals come from the counts, not from these figures."""
        counts = self.tally.counts
        figures = self.protocol.ratios(counts)
        if "gt_care" in counts:  # the scripts' convention for a picture with nothing to find
            wordless = counts["gt_care"] == 0
            precision = np.where(wordless, counts["det_care"] == 0, figures["precision"])
            figures |= f_measure(precision, np.where(wordless, 1.0, figures["recall"]))
        return figures | self.tally.per_picture | counts


def run(paired: PairedLabels, protocol: Protocol[Any], options: Any, log: Log) -> Run:
    if protocol.kind != "pixels":
        _check_kinds(paired, protocol)
    if getattr(options, "skip_missing", False):
        cause, cure = "without predictions, so left out, words and all", "Without skip_missing they count as missed."
        paired.truth.flag_pictures(log, "not-scored", paired.missing, cause=cause, cure=cure)
        paired = paired.keep_pictures(~paired.missing)
    elif protocol.kind == "scene":
        paired.truth.flag_pictures(log, "no-predictions", paired.missing & (paired.truth.per_picture(paired.cared) > 0))
    if getattr(options, "confidences", False) is None:  # so that the signature says which it was
        options = options.model_copy(update={"confidences": has_confidences(paired, log)})
    tally = protocol.score(paired, options, log)
    if protocol.kind == "scene":
        _note_odd_shapes(paired.truth, tally.matches.word, log)
        _note_odd_shapes(paired.found, tally.matches.detection, log)
    return Run(protocol, options, paired, tally)


def _check_kinds(paired: PairedLabels, protocol: Protocol[Any]) -> None:
    names = {"scene": "scenes", "word": "word crops", "weak": "weak labels"}
    for kinds, whose in [
        (paired.truth.pictures.kind, "the truth has"),
        (paired.found.pictures.kind[paired.found.counts > 0], "the predictions have"),
    ]:
        # A prediction built in memory may leave its kind at the default.
        if others := set(kinds) - {protocol.kind} - ({"scene"} if "predictions" in whose else set()):
            cause = f"{protocol.name} scores {names[protocol.kind]}, and {whose} {names[min(others)]}"
            raise refusal("cannot-score", cause=cause, cure="Use iou or e2e for scenes, and words for crops.")


def _note_odd_shapes(labels: Labels, matched: Any, log: Log) -> None:
    cause = "it has fewer than three points, so it can never match"
    cure = "Give a box as its four corners."
    labels.flag_regions(
        log, "too-few-points", labels.regions.shapes.counts < 3, cause=cause, cure=cure, severity="warning"
    )
    crossing: Mask = defects(labels.regions.shapes)[1]
    if crossing.any():
        used = np.bincount(matched, minlength=len(crossing)) > 0
        labels.flag_regions(log, "crossing-matched", crossing & used)
        cause = "the outline self-intersects; it was scored as it stands, and did not match"
        labels.flag_regions(log, "self-crossing", crossing & ~used, cause=cause)
