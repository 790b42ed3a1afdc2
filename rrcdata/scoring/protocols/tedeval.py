"""TedEval: matches of any multiplicity, scored by the character centres that they cover."""

import math
from itertools import permutations

import numpy as np
import shapely
from pydantic import Field

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.findings import Log
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.matching import kept_detections
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Matches, Protocol, Tally, denominators, of_credits
from rrcdata.scoring.protocols.characters import Side, after_cuts, centres, set_up
from rrcdata.scoring.protocols.credits import Link, alone, by_detection, by_word, links_of, total
from rrcdata.scoring.protocols.deteval import AreaOptions


class TedEvalOptions(AreaOptions):
    area_recall: float = Field(0.4, gt=0, le=1, description="The share of a word that must be covered.")


def _kept(pairs: Overlaps, cared: Mask, options: TedEvalOptions) -> Mask:
    covering = pairs.where(~cared[pairs.word] & (pairs.recall > options.area_recall))
    summed = np.bincount(covering.detection, covering.precision, len(pairs.detection_area))
    kept: Mask = kept_detections(pairs, cared, pairs.precision > options.area_precision) & (
        summed < options.area_precision
    )
    return kept


def _centroid(geometry: shapely.Geometry) -> Floats:
    point: Floats = np.append(shapely.get_coordinates(shapely.centroid(geometry)), [0, 0])[:2]
    return point


def _on_one_line(corners: Floats) -> bool:
    starts, middles = (corners[:, 0] + corners[:, 3]) / 2, [_centroid(shapely.Polygon(ring)) for ring in corners]
    for a, b in permutations(range(len(corners)), 2):
        (ux, uy), (vx, vy) = starts[a] - middles[b], middles[a] - middles[b]
        angle = math.degrees(math.atan2(vy, vx) - math.atan2(uy, ux)) % 180
        if min(angle, 180 - angle) >= 45:
            return False
    return True


def _near(link: Link, words: Side, detections: Side) -> bool:
    both = words.corners[link.word], detections.corners[link.detection]
    diagonals = sum(math.dist(ring[0], ring[2]) + math.dist(ring[1], ring[3]) for ring in both) / 2
    return 2 * math.dist(_centroid(words.filled[link.word]), _centroid(detections.filled[link.detection])) < diagonals


def _matches(links: list[Link], live: list[Link], words: Side, detections: Side, options: TedEvalOptions) -> set[Link]:
    """The three kinds are collected independently, and none uses a box up."""
    matched = {
        link
        for link in set(alone(list(filter(options.qualifies, links)))) & set(live)
        if _near(link, words, detections)
    }
    for row in by_word(link for link in live if link.precision >= options.area_precision).values():
        enough = len(row) > 1 and total(link.recall for link in row) >= options.area_recall
        if enough and _on_one_line(detections.corners[[link.detection for link in row]]):
            matched.update(row)
    for column in by_detection(link for link in live if link.recall >= options.area_recall).values():
        enough = len(column) > 1 and total(link.precision for link in column) >= options.area_precision
        if enough and _on_one_line(words.corners[[link.word for link in column]]):
            matched.update(column)
    return matched


def _tedeval(paired: PairedLabels, options: TedEvalOptions, log: Log) -> Tally:
    (words, detections, pairs), cared = set_up(paired, log), paired.cared
    kept = _kept(pairs, cared, options)
    ignored = pairs.where(~cared[pairs.word] & (pairs.shared > 0))
    detections.cut(ignored.detection, words.filled[ignored.word])
    pairs = after_cuts(pairs, words, detections)
    links = links_of(pairs, pairs.recall.tolist(), pairs.precision.tolist())
    matched = sorted(
        _matches(
            links, [link for link in links if cared[link.word] and kept[link.detection]], words, detections, options
        )
    )
    recall, held, due = np.zeros(len(cared)), np.zeros(len(kept)), np.zeros(len(kept))
    for word, row in by_word(matched).items():
        width, height = np.ptp(words.corners[word], axis=0)
        points = centres(words.corners[word], len(paired.words[word]), vertical=bool(width and height / width > 1.5))
        inside = np.array([detections.holds(link.detection, points) for link in row])
        recall[word] = (inside.sum(axis=0) == 1).sum() / max(len(points), 1)
        held[[link.detection for link in row]] += inside.sum(axis=1)
        due[[link.detection for link in row]] += len(points)
    sums = {
        "recall_sum": paired.truth.per_picture(recall),
        "precision_sum": paired.found.per_picture(held / np.maximum(due, 1)),
    }
    return Tally(denominators(paired, cared, kept) | sums, cared, kept, Matches.of([link[:2] for link in matched]))


TEDEVAL = Protocol(
    name="tedeval",
    summary="TedEval: splits and merges allowed, scored by the characters covered",
    verified="scores from the authors' script",
    options=TedEvalOptions,
    score=_tedeval,
    ratios=of_credits,
)
