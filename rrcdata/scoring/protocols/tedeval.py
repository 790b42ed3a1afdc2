"""TedEval: matches of any multiplicity, scored by the character centres that they cover."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import shapely
from pydantic import Field

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.findings import Log
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.matching import kept_detections
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Protocol, Tally, denominators, of_credits
from rrcdata.scoring.protocols.characters import Scene, Side, after_cuts, centres, set_up
from rrcdata.scoring.protocols.credits import (
    Link,
    alone,
    by_word,
    links_of,
    live,
    matches_of,
    merges,
    splits,
    summed_precision,
    summed_recall,
)
from rrcdata.scoring.protocols.deteval import AREA_RECALL, AreaOptions
from rrcdata.scoring.sums import over_detections, over_words


class TedEvalOptions(AreaOptions):
    area_recall: float = Field(0.4, gt=0, le=1, description=AREA_RECALL)


def _kept(pairs: Overlaps, cared: Mask, options: TedEvalOptions) -> Mask:
    """A detection is discarded by one do-not-care region that it lies in, or by several that it covers."""
    covered = pairs.where(~cared[pairs.word] & (pairs.recall > options.area_recall))
    on_covered = np.bincount(covered.detection, covered.precision, len(pairs.detection_area))
    kept = kept_detections(pairs, cared, pairs.precision > options.area_precision)
    kept &= on_covered < options.area_precision
    return kept


def _centroid(geometry: shapely.Geometry) -> Floats:
    point: Floats = np.append(shapely.get_coordinates(shapely.centroid(geometry)), [0, 0])[:2]
    return point


def _on_one_line(corners: Floats) -> bool:
    """Whether, seen from each box's middle, every other's start and middle lie in much the same direction."""
    starts = (corners[:, 0] + corners[:, 3]) / 2
    middles = [_centroid(shapely.Polygon(ring)) for ring in corners]
    for a, b in permutations(range(len(corners)), 2):
        angle = math.degrees(_heading(middles[a] - middles[b]) - _heading(starts[a] - middles[b])) % 180
        if min(angle, 180 - angle) >= 45:
            return False
    return True


def _heading(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def _diagonals(ring: Floats) -> float:
    return math.dist(ring[0], ring[2]) + math.dist(ring[1], ring[3])


def _near(link: Link, words: Side, detections: Side) -> bool:
    diagonals = (_diagonals(words.corners[link.word]) + _diagonals(detections.corners[link.detection])) / 2
    distance = math.dist(_centroid(words.filled[link.word]), _centroid(detections.filled[link.detection]))
    return 2 * distance < diagonals


def _split_matches(links: list[Link], detections: Side, options: TedEvalOptions) -> Iterator[Link]:
    for row in splits(link for link in links if link.precision >= options.area_precision):
        pieces = [link.detection for link in row]
        if summed_recall(row) >= options.area_recall and _on_one_line(detections.corners[pieces]):
            yield from row


def _merge_matches(links: list[Link], words: Side, options: TedEvalOptions) -> Iterator[Link]:
    for column in merges(link for link in links if link.recall >= options.area_recall):
        merged = [link.word for link in column]
        if summed_precision(column) >= options.area_precision and _on_one_line(words.corners[merged]):
            yield from column


def _matches(scene: Scene, cared: Mask, kept: Mask, options: TedEvalOptions) -> list[Link]:
    """The three kinds are collected independently, and none uses a box up."""
    words, detections, pairs = scene
    links = links_of(pairs, pairs.recall.tolist(), pairs.precision.tolist())
    single = alone(list(filter(options.qualifies, links)))
    matched = {link for link in live(single, cared, kept) if _near(link, words, detections)}
    links = live(links, cared, kept)
    matched.update(_split_matches(links, detections, options))
    matched.update(_merge_matches(links, words, options))
    return sorted(matched)


def _cut_dont_care_from_detections(scene: Scene, cared: Mask) -> Scene:
    words, detections, pairs = scene
    ignored = pairs.where(~cared[pairs.word] & (pairs.shared > 0))
    detections.cut(ignored.detection, words.filled[ignored.word])
    return Scene(words, detections, after_cuts(pairs, words, detections))


def _character_shares(scene: Scene, matched: list[Link], lengths: list[int]) -> tuple[Floats, Floats]:
    """Each word's share of centres that lie in exactly one detection, and each detection's share of its words'."""
    recall = np.zeros(len(scene.words.corners))
    covered = np.zeros(len(scene.detections.corners))
    due = np.zeros(len(scene.detections.corners))
    for word, row in by_word(matched).items():
        corners = scene.words.corners[word]
        width, height = np.ptp(corners, axis=0)
        points = centres(corners, lengths[word], vertical=bool(width and height / width > 1.5))
        pieces = [link.detection for link in row]
        inside = np.array([scene.detections.holds(piece, points) for piece in pieces])
        recall[word] = (inside.sum(axis=0) == 1).sum() / max(len(points), 1)
        covered[pieces] += inside.sum(axis=1)
        due[pieces] += len(points)
    return recall, covered / np.maximum(due, 1)


def _tedeval(paired: PairedLabels, options: TedEvalOptions, log: Log) -> Tally:
    scene = set_up(paired, log)
    cared = paired.cared
    kept = _kept(scene.pairs, cared, options)
    scene = _cut_dont_care_from_detections(scene, cared)
    matched = _matches(scene, cared, kept, options)
    recall, precision = _character_shares(scene, matched, paired.words.lengths().tolist())
    counts = denominators(cared, kept)
    counts["recall_sum"] = over_words(recall)
    counts["precision_sum"] = over_detections(precision)
    matches = matches_of(matched)
    credit = recall.copy()
    np.minimum.at(credit, matches.word, precision[matches.detection])
    return Tally.of(paired, counts, cared, kept, matches, credit=credit)


TEDEVAL = Protocol(
    name="tedeval",
    allows_splits=True,
    summary="TedEval: detection scored by the characters covered, so that words may be split or merged",
    verified="scores from the authors' script",
    options=TedEvalOptions,
    score=_tedeval,
    ratios=of_credits,
    slowness=20,
)
