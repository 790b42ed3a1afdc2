"""Making predictions what the portal wants, and reporting each change."""

from dataclasses import replace

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, excerpt, refusal
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import Holds
from rrcdata.geometry.untangling import rewound, untangled
from rrcdata.pipeline.losses import adapt
from rrcdata.scoring.pairing import plain_texts
from rrcdata.submissions.task import INT32

# No submission holds the first three, and crossing outlines are mended here.
_NOT_WORTH_SAYING = ("lost-size", "lost-file-name", "lost-split", "self-crossing")
_OTHER_TASK = "Choose a detection task, or name the fields, as in --from ic15:fields=text."


def fit(labels: Labels, holds: Holds, name: str, log: Log) -> Labels:
    if holds.text == "required":
        require("texts", labels.regions.text.present | labels.regions.ignore, name)
    if holds.script == "required":
        require("scripts", labels.regions.script.present, name)
    labels = _ranked(labels, holds, log)
    if holds.text != "no":
        labels = _trimmed(labels, log)
    return _with_acceptable_outlines(adapted(labels, holds, name, log), holds, log)


def adapted(labels: Labels, holds: Holds, name: str, log: Log) -> Labels:
    """Fit the predictions to what the file holds, as any writer would, and report the losses that matter."""
    losses = Log()
    labels = adapt(labels, holds, name, losses)
    log.extend(finding for finding in losses.findings if finding.code not in _NOT_WORTH_SAYING)
    return labels


def require(what: str, present: Mask, name: str, cure: str = _OTHER_TASK) -> None:
    if len(present) and not present.any():
        raise refusal("cannot-score", cause=f"{name} needs {what}, and no prediction has one", cure=cure)


def _ranked(labels: Labels, holds: Holds, log: Log) -> Labels:
    """With the ranking in a form that reaches the portal: as confidences from 0 to 1, or as the order of the lines."""
    scored = labels.regions.scored
    if not scored.any():
        return labels
    if holds.confidence != "no":
        return _scaled(labels, log)
    return _most_confident_first(labels, log) if scored.all() else labels


def _most_confident_first(labels: Labels, log: Log) -> Labels:
    order = np.lexsort((-labels.regions.confidence.to_numpy(np.nan), labels.owner))
    cause = "moved, so that the most confident come first: without confidences the portal goes by file order"
    labels.flag_regions(log, "packed", order != np.arange(len(order)), cause=cause)
    return replace(labels, regions=labels.regions[order])


def _scaled(labels: Labels, log: Log) -> Labels:
    confidence = labels.regions.confidence.to_numpy(np.nan)
    low = min(float(np.nanmin(confidence)), 0)
    high = float(np.nanmax(confidence))
    if low == 0 and high <= 1:
        return labels.with_regions(confidence=confidence + 0.0)  # no minus zero
    percentages = low == 0 and high <= 100
    high = 100 if percentages else max(high, 0)
    cause = f"the confidence was scaled from {low:g}..{high:g} to 0..1"
    labels.flag_regions(log, "packed", labels.regions.scored, cause=cause)
    return labels.with_regions(confidence=(confidence / 2 - low / 2) / (high / 2 - low / 2))  # halves cannot overflow


def _trimmed(labels: Labels, log: Log) -> Labels:
    """Without blanks round the texts. A predicted ### is a text like any other."""
    regions = labels.regions
    texts = plain_texts(labels)
    short = texts.map(str.strip)
    cause = "blanks were trimmed from the text"
    labels.flag_regions(log, "packed", short != texts, lambda i: excerpt(texts[i]), cause=cause)
    text = regions.text.replaced(regions.text.present | regions.ignore, short)
    return labels.with_regions(text=text, ignore=np.zeros(len(regions), bool))


def _with_acceptable_outlines(labels: Labels, holds: Holds, log: Log) -> Labels:
    given = labels.regions.shapes
    lowest = np.full_like(given.xy, -INT32)
    if holds.shape == "rectangle":  # the pattern has no minus for right and bottom
        lowest.reshape(-1, 8)[:, [2, 4, 5, 7]] = 0
    shapes = given.moved(np.clip(given.xy, lowest, INT32))
    clipped = given.any_point(shapes.xy != given.xy)
    labels.flag_regions(log, "packed", clipped, cause="a coordinate was brought into range")
    for mend, cause in [(untangled, "untangled"), (rewound, "rewound to run clockwise from the same first point")]:
        shapes, changed = mend(shapes)
        labels.flag_regions(log, "packed", changed, cause=cause)
    return labels.with_regions(shapes=shapes)
