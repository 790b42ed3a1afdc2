"""The regions of a batch of pseudo-labelled pictures: the placed keywords, and do-not-care for all else."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import overlaps
from rrcdata.geometry.reading_order import from_the_top_left
from rrcdata.scoring.protocols.multilingual import fold
from rrcdata.tools.weak.candidates import Candidate
from rrcdata.tools.weak.detections import SAME_SPOT, Detections
from rrcdata.tools.weak.placing import Unplaced, place


class Placed(NamedTuple):
    labels: Labels  # the predictions' pictures, with their new regions
    causes: list[Unplaced | None]  # for each keyword, why it has no place
    repeats: Mask  # the detections with the place and the text of a placed one, which are gone


class _Placement(NamedTuple):
    keyword: int
    similarity: float
    pieces: list[int]
    joint_outline: Floats | None


def with_keywords(weak: Labels, found: Labels, minimum: float) -> Placed:
    """The two have the same rows of pictures."""
    shapes = from_the_top_left(found.regions.shapes)
    causes: list[Unplaced | None] = []
    placements = []
    repeated: list[int] = []
    spellings = weak.regions.text.or_else("").tolist()
    keywords = zip(weak.grouped(fold(spellings).tolist()), weak.grouped(spellings), strict=True)
    for (texts, spelled), (first, detections) in zip(keywords, _detections(found, shapes), strict=True):
        for outcome in place(texts, spelled, detections, minimum):
            if isinstance(outcome, Candidate):
                pieces = [first + piece for piece in outcome.pieces]
                outline = detections.joint_outlines.get(outcome.pieces)
                placements.append(_Placement(len(causes), outcome.similarity, pieces, outline))
                repeated += (first + other for piece in outcome.pieces for other in detections.repeats(piece))
            causes.append(outcome if isinstance(outcome, Unplaced) else None)

    labels = replace(found, regions=_regions(weak.regions, shapes, placements))
    later_pieces = np.array([piece for placement in placements for piece in placement.pieces[1:]], np.int64)
    joined = marked(later_pieces, len(shapes))
    repeats = marked(np.array(repeated, np.int64), len(shapes)) & labels.regions.ignore & ~joined
    return Placed(labels.keep_regions(~joined & ~repeats).with_regions(position=-1), causes, repeats)


def _detections(found: Labels, shapes: Shapes) -> Iterator[tuple[int, Detections]]:
    """For each picture, with the position of its first detection."""
    regions = found.regions
    usable = regions.cared & regions.text.present & (shapes.signed_areas() != 0)
    spellings = regions.text.or_else("").tolist()
    texts = fold(spellings).replaced(~usable, None).tolist()
    confidences = regions.confidence.to_numpy(0).tolist()
    for start, stop in pairwise(found.offsets.tolist()):
        yield start, Detections(texts[start:stop], spellings[start:stop], confidences[start:stop], shapes, start)


def _regions(keywords: Regions, shapes: Shapes, placements: list[_Placement]) -> Regions:
    """One for each detection. A keyword stands where its first piece stood."""
    rows = np.array([placement.pieces[0] for placement in placements], np.int64)
    keyword = np.full(len(shapes), len(keywords))
    keyword[rows] = [placement.keyword for placement in placements]
    similarity = np.full(len(shapes), np.nan)
    similarity[rows] = [placement.similarity for placement in placements]
    joint = {
        placement.pieces[0]: placement.joint_outline for placement in placements if placement.joint_outline is not None
    }

    def of_keyword(column: Texts) -> Texts:
        return Texts.concat([column, Texts.repeat(None, 1)])[keyword]

    return Regions.of(
        len(shapes),
        shapes=shapes.replaced(np.array(list(joint), np.int64), Shapes.of(list(joint.values()))),
        text=of_keyword(keywords.text),
        ignore=np.isnan(similarity),
        confidence=similarity,
        script=of_keyword(keywords.script),
        extra=of_keyword(keywords.extra.or_else("{}").map(extra.as_placed)),
    )


def at_one_level(found: Labels, log: Log) -> Labels:
    """Without the lines, paragraphs and characters that label a word's text once more. The others hide a text."""
    accompanying = found.accompanying()
    if not accompanying.any():
        return found
    words = found.keep_regions(~accompanying)
    others = found.keep_regions(accompanying)
    pairs = overlaps(words.regions.shapes, words.offsets, others.regions.shapes, others.offsets, thresholds=[SAME_SPOT])
    on_a_word = pairs.detection[np.maximum(pairs.recall, pairs.precision) > SAME_SPOT]
    repeating = marked(np.flatnonzero(accompanying)[on_a_word], len(accompanying))
    cause = "left out, since its text was predicted at another level too"
    found.flag_regions(log, "other-levels", repeating, cause=cause, cure="Choose another level with --level.")
    return found.keep_regions(~repeating)
