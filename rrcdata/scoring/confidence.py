"""Leaving out the predictions that a method is not sure of."""

from dataclasses import replace

import numpy as np

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.holding import by_confidence
from rrcdata.scoring.levels import rows_among
from rrcdata.scoring.pairing import PairedLabels


def confident(paired: PairedLabels, minimum: float | None, log: Log, *, of_texts: bool) -> PairedLabels:
    """With the predictions whose confidence is at least `minimum`. One that has none cannot be judged.

    Where only the texts are scored, a line without a confidence loses its words that have too low a one.
    """
    if minimum is None:
        return paired
    found = paired.found
    if found.format == "masks":
        cause = "--min-confidence needs confidences, and masks have none"
        raise refusal("cannot-score", *map(Place, found.sources), cause=cause, cure="Leave it out.")
    whole = paired.whole.found if of_texts else found
    rows = rows_among(found, whole)
    verdicts = by_confidence(whole, minimum)
    judged = verdicts.judged[rows] if of_texts else found.regions.scored
    cause = "without a confidence, which --min-confidence needs"
    cure = "Leave the option out. If a column was misread, name the fields, as in ic15:fields=confidence+text."
    if (~judged & (found.regions.level == "line")).any():
        cure = (
            "Many engines give one to words only. To score those, add --level word; "
            "or if the truth has no words, keep only them with `rrcdata convert PRED words.parquet --level word`."
        )
    found.flag_regions(log, "some-confidences", ~judged, cause=cause, cure=cure, severity="error")
    log.check()

    found = found.with_regions(text=verdicts.texts[rows].replaced(found.regions.scored, found.regions.text))
    below = ~verdicts.passing[rows]
    found.flag_regions(log, "filtered", below, cause=f"the confidence is below {minimum}, so it was left out")
    if len(below) and below.all():
        highest = whole.regions.confidence.to_numpy(-np.inf).max()
        cause = f"no prediction has a confidence of {minimum}; the highest is {highest:g}"
        log.add("nothing-left", *found.source_places, cause=cause, cure="Lower --min-confidence.")
    return replace(paired, found=found.keep_regions(~below))
