"""What TedEval and CLEval share: quadrilaterals with evenly spaced characters, and outlines cut out of others."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Ints, Mask, Objects
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.geometry.polygons import contains, enclosing_rectangles, even_odd
from rrcdata.scoring.matching import require
from rrcdata.scoring.pairing import PairedLabels


@dataclass
class Side:
    """The regions of the truth or of the predictions. `cut` changes the filled areas, and never the corners."""

    corners: Floats
    filled: Objects
    area: Floats
    was_cut: Mask

    @staticmethod
    def of(shapes: Shapes) -> "Side":
        return Side(
            corners=shapes.xy.reshape(-1, 4, 2),
            filled=even_odd(shapes),
            area=np.abs(shapes.signed_areas()),
            was_cut=np.zeros(len(shapes), bool),
        )

    def cut(self, index: Ints, pieces: Objects) -> None:
        for i, piece in zip(index.tolist(), pieces, strict=True):
            self.filled[i] = shapely.difference(self.filled[i], piece)
        self.was_cut[index] = True
        self.area[index] = shapely.area(self.filled[index])

    def holds(self, index: int, points: Floats) -> Mask:
        if not self.was_cut[index]:
            return contains(self.corners[index], points)
        inside = np.zeros(len(points), bool)
        for ring in shapely.get_rings(shapely.get_parts(self.filled[index])):
            inside ^= contains(shapely.get_coordinates(ring), points)
        return inside


class Scene(NamedTuple):
    words: Side
    detections: Side
    pairs: Overlaps


def _quadrilaterals(labels: Labels, log: Log) -> Shapes:
    shapes = labels.regions.shapes
    cause = "scored by the smallest rotated rectangle round it, as the protocol knows only quadrilaterals"
    labels.flag_regions(log, "bounding-rectangles", shapes.counts != 4, cause=cause)
    bare = np.flatnonzero(shapes.counts == 0)
    shapes = shapes.replaced(bare, Shapes.uniform(np.zeros((len(bare), 4, 2))))
    others = np.flatnonzero(shapes.counts != 4)
    return shapes.replaced(others, enclosing_rectangles(shapes.take(others)))


def set_up(paired: PairedLabels, log: Log) -> Scene:
    """The words, the detections and their overlaps, with the cared-for words cut out of do-not-care regions."""
    require(paired, "text", log, of_predictions=False)
    word_quads = _quadrilaterals(paired.truth, log)
    detection_quads = _quadrilaterals(paired.found, log)
    words = Side.of(word_quads)
    detections = Side.of(detection_quads)
    _cut_out_cared(words, word_quads, paired)
    pairs = overlaps(word_quads, paired.truth.offsets, detection_quads, paired.found.offsets)
    return Scene(words, detections, after_cuts(pairs, words, detections))


def _cut_out_cared(words: Side, quads: Shapes, paired: PairedLabels) -> None:
    """Each do-not-care region loses the cared-for words that lie on it."""
    ignored = np.flatnonzero(~paired.cared)
    cared = np.flatnonzero(paired.cared)
    ignored_offsets = np.searchsorted(ignored, paired.truth.offsets)
    cared_offsets = np.searchsorted(cared, paired.truth.offsets)
    pairs = overlaps(quads.take(ignored), ignored_offsets, quads.take(cared), cared_offsets, thresholds=())
    words.cut(ignored[pairs.word], words.filled[cared[pairs.detection]])


def after_cuts(pairs: Overlaps, words: Side, detections: Side) -> Overlaps:
    stale = words.was_cut[pairs.word] | detections.was_cut[pairs.detection]
    common = shapely.intersection(words.filled[pairs.word[stale]], detections.filled[pairs.detection[stale]])
    shared = pairs.shared.copy()
    shared[stale] = shapely.area(common)
    return Overlaps(pairs.word, pairs.detection, shared, words.area.copy(), detections.area.copy())


def centres(corners: Floats, count: int, *, vertical: bool) -> Floats:
    """The middles of equal steps along a word; vertical ones go from the bottom up."""
    first, second, third, fourth = np.roll(corners, 1, axis=0) if vertical else corners
    start = (first + fourth) / 2
    end = (second + third) / 2
    step = (end - start) / max(count, 1)
    points: Floats = start + step / 2 + step * np.arange(count)[:, None]  # the scripts' order, to the last bit
    return points
