"""Pairings that rest on a number alone, held against where the predictions lie."""

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.geometry.overlaps import overlaps

MANY = 8  # pictures; on fewer, a poor detector may well miss everything
SAMPLE = 500  # pictures tell as much as all of them
MATCH = 0.5  # intersection over union
NEAR = 0.1


def agreement(truth: Labels, found: Labels, paired: Ints, *, least: float = MATCH, shift: int = 0) -> Ints:
    """For a sample of the pictures with outlines on both sides, how many of their words some detection overlaps."""
    rows = _comparable(truth, found, paired)
    words = truth.take(np.roll(paired[rows], shift))
    detections = found.take(rows)
    pairs = overlaps(words.regions.shapes, words.offsets, detections.regions.shapes, detections.offsets, thresholds=())
    hit = np.unique(pairs.word[pairs.iou > least])
    return np.bincount(words.owner[hit], minlength=len(rows))


def _comparable(truth: Labels, found: Labels, paired: Ints) -> Ints:
    scenes = truth.pictures.kind[paired] == "scene"
    rows = np.flatnonzero(scenes & _has_outlines(truth)[paired] & _has_outlines(found))
    return rows[:: len(rows) // SAMPLE + 1]


def _has_outlines(labels: Labels) -> Mask:
    outlined: Mask = labels.per_picture(labels.regions.shapes.counts >= 3) > 0
    return outlined


def refuse_if_astray(truth: Labels, found: Labels, paired: Ints) -> None:
    """Refuse where, over many pictures, the predictions do not belong to the truth that they were given."""
    hits = agreement(truth, found, paired)
    if len(hits) < MANY:
        return
    if not _is_chance(truth, found, paired, hits) and not _fits_otherwise(truth, found, paired, hits):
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
    near = agreement(truth, found, paired, least=NEAR).sum()
    by_chance = agreement(truth, found, paired, least=NEAR, shift=len(hits) // 2).sum()
    return bool(near - by_chance <= 0.3 * possible)  # more shows a detector with loose boxes


def _fits_otherwise(truth: Labels, found: Labels, paired: Ints, hits: Ints) -> bool:
    """Whether the pictures without a match find one under another usual numbering, which may agree in part."""
    missed = _comparable(truth, found, paired)[hits == 0]
    if len(missed) < MANY:
        return False
    alphabetical = np.argsort([f"{name}." for name in truth.pictures.id], kind="stable")
    given = paired[missed]
    shifted = [(given + step) % len(alphabetical) for step in (1, -1, 2, -2)]  # one export lacks a picture or two
    strays = found.take(missed)
    for numbering in [alphabetical[given], *shifted]:
        if 2 * np.count_nonzero(agreement(truth, strays, numbering)) > len(missed):
            return True
    return False
