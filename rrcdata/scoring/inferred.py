"""Pairings that rest on a number alone, held against where the predictions lie."""

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.geometry.overlaps import overlaps

MANY = 8  # pictures; on fewer, a poor detector may well miss everything
SAMPLE = 500  # pictures tell as much as all of them
MATCH, NEAR = 0.5, 0.1  # intersection over union


def agreement(truth: Labels, found: Labels, paired: Ints, *, least: float = MATCH, shift: int = 0) -> Ints:
    """For a sample of the pictures with outlines on both sides, how many of their words some detection overlaps."""
    rows = _comparable(truth, found, paired)
    words, detections = truth.take(np.roll(paired[rows], shift)), found.take(rows)
    pairs = overlaps(words.regions.shapes, words.offsets, detections.regions.shapes, detections.offsets, thresholds=())
    hit = np.unique(pairs.word[pairs.iou > least])
    return np.bincount(words.owner[hit], minlength=len(rows))


def _comparable(truth: Labels, found: Labels, paired: Ints) -> Ints:
    placed = [labels.per_picture(labels.regions.shapes.counts >= 3) > 0 for labels in (truth, found)]
    rows = np.flatnonzero(placed[0][paired] & placed[1] & (truth.pictures.kind[paired] == "scene"))
    return rows[:: len(rows) // SAMPLE + 1]


def refuse_if_astray(truth: Labels, found: Labels, paired: Ints) -> None:
    """Refuse where, over many pictures, the predictions do not belong to the truth that they were given."""
    hits = agreement(truth, found, paired)
    if len(hits) < MANY or not (_is_chance(truth, found, paired, hits) or _fits_otherwise(truth, found, paired, hits)):
        return
    detail = f"{np.count_nonzero(hits)} of {len(hits)} pictures have a match"
    cause = "the predictions were paired with the truth by number, and those of many pictures lie on none of its words"
    cure = (
        "Name the COCO file that they were made with, as in --from coco:images=TEST.json. "
        "In any other format, give them the names that the truth has."
    )
    raise refusal("wrong-numbers", Place(next(iter(found.sources), None), detail=detail), cause=cause, cure=cure)


def _is_chance(truth: Labels, found: Labels, paired: Ints, hits: Ints) -> bool:
    """Whether the predictions fit their truth no better than another picture's."""
    rows = _comparable(truth, found, paired)
    possible = np.minimum(truth.counts[paired[rows]], found.counts[rows]).sum()
    # Two orders of the same names agree on a picture or two by chance.
    if np.count_nonzero(hits) > max(len(hits) // 10, 2) and hits.sum() > 0.05 * possible:
        return False
    near, by_chance = (agreement(truth, found, paired, least=NEAR, shift=shift).sum() for shift in (0, len(hits) // 2))
    return bool(near - by_chance <= 0.3 * possible)  # more shows a detector with loose boxes


def _fits_otherwise(truth: Labels, found: Labels, paired: Ints, hits: Ints) -> bool:
    """Whether the pictures without a match find one under another usual numbering, which may agree in part."""
    missed = _comparable(truth, found, paired)[hits == 0]
    if len(missed) < MANY:
        return False
    alphabetical = np.argsort([f"{name}." for name in truth.pictures.id], kind="stable")
    own, strays = paired[missed], found.take(missed)
    shifted = [(own + step) % len(alphabetical) for step in (1, -1, 2, -2)]  # one export lacks a picture or two
    others = (agreement(truth, strays, other) for other in [alphabetical[own], *shifted])
    return any(2 * np.count_nonzero(other) > len(missed) for other in others)
