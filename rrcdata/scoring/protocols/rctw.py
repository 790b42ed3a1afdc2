"""RCTW-17: average precision for detection, and the average edit distance for end-to-end reading."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from rrcdata.core.arrays import Floats, Ints, marked, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.geometry.polygons import hulls
from rrcdata.scoring.groups import best_of_each, first_of_each
from rrcdata.scoring.matching import one_to_one, ranked_hits, require
from rrcdata.scoring.pairing import PairedLabels, plain_texts
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, denominators, f_measure, of_matches
from rrcdata.scoring.protocols.multilingual import fold
from rrcdata.scoring.ranking import Ranking, interpolated_ap, interpolated_ap_of_each, plain_ap
from rrcdata.scoring.sums import by_picture, over_detections, over_words

THRESHOLD = 0.5  # of the intersection over union
_NOT_COMPARED = re.compile("[^0-9A-Za-z\u4e00-\u9fa5]")
_SCRIPT = "scores from the organisers' script"


def _detection(paired: PairedLabels, options: Options, log: Log) -> Tally:
    """Unlike in VOC's rules, nothing is do-not-care, and a line may be hit any number of times."""
    truth = paired.truth
    found = paired.found
    _require_confidences(found, log)
    cause = "difficult or illegible, which RCTW's script counts like any other line"
    truth.flag_regions(log, "dont-care-counted", ~paired.cared, cause=cause, cure="", severity="info")

    matches = _best_lines(paired)
    hit = marked(matches.detection, len(found.regions))
    first_on_line = matches.detection[first_of_each(matches.word)]
    duplicate = hit & ~marked(first_on_line, len(hit))
    found.flag_regions(log, "duplicate-hits", duplicate)

    cared = np.ones(len(truth.regions), bool)
    kept = np.ones(len(found.regions), bool)
    counts = denominators(cared, kept)
    counts |= {"matched": over_detections(hit), "duplicates": over_detections(duplicate)}
    tally = Tally.of(paired, counts, cared, kept, matches)
    ranking = ranked_hits(paired, tally)
    per_picture = partial(_ap_of_each, ranking, tally.counts["gt_care"])
    return replace(tally, totals=_at_best_rank(ranking, len(cared)), per_picture=per_picture)


def _ap_of_each(ranking: Ranking, lines: Ints) -> dict[str, Floats]:
    return {"ap": interpolated_ap_of_each(ranking, lines)}


def _require_confidences(found: Labels, log: Log) -> None:
    cause = "without a score, by which rctw ranks the detections"
    cure = "Give each detection its confidence, as in task1_ files. The protocol iou needs none."
    found.flag_regions(log, "some-confidences", ~found.regions.scored, cause=cause, cure=cure, severity="error")
    log.check()


def _best_lines(paired: PairedLabels) -> Matches:
    """Each detection that hits, with the line that it overlaps most."""
    overlaps = paired.overlaps(THRESHOLD)
    fit = overlaps.where(overlaps.iou >= THRESHOLD)
    return Matches.all_correct(fit.where(best_of_each(fit.detection, fit.iou)))


def _at_best_rank(ranking: Ranking, lines: int) -> dict[str, float]:
    """The average precision, and the figures at the rank where the H-mean is highest."""
    if not len(ranking.hit):
        return dict.fromkeys(("ap", "precision", "recall", "hmean", "threshold"), 0.0)
    ranks = np.arange(1, len(ranking.hit) + 1)
    hits = ranking.hit.cumsum()
    best = (hits / (ranks + lines)).argmax()  # half the H-mean, in one division, so that equal ones stay equal
    figures = {
        "ap": plain_ap(ranking.hit, lines),
        **f_measure(ratio(hits[best], ranks[best]), ratio(hits[best], lines)),
        "threshold": ranking.confidence[best],
    }
    return {name: float(value) for name, value in figures.items()}


def _misses_and_false_alarms(figures: Counts) -> Floats:
    lines_hit = figures["matched"] - figures["duplicates"]
    lost: Floats = figures["gt_care"] - lines_hit + figures["det_care"] - figures["matched"]
    return lost


def _end_to_end(paired: PairedLabels, options: Options, log: Log) -> Tally:
    """The difficult flag is not read. A ### line pairs like any other, and excuses only the detection that it takes."""
    from rapidfuzz.distance import Levenshtein

    require(paired, "text", log)
    truth = paired.truth
    found = paired.found
    cared = plain_texts(truth) != DONT_CARE
    lines = _cleaned(truth)
    answers = _cleaned(found)

    overlaps = paired.overlaps(THRESHOLD)
    fit = overlaps.where(overlaps.iou > THRESHOLD)
    taken = one_to_one(fit, fit.word, -fit.iou.round(12))  # rounded, so that equal overlaps tie by file order
    pairs = taken.where(cared[taken.word])
    distances = np.array(list(map(Levenshtein.distance, lines[pairs.word], answers[pairs.detection])), np.int64)

    missed = cared & ~marked(pairs.word, len(cared))
    spare = ~marked(taken.detection, len(answers))
    unpaired = over_words(lines.lengths() * missed) + over_detections(answers.lengths() * spare)
    edits = {"edit_distance_sum": over_words(distances, pairs.word) + unpaired}
    counts = {"pictures": np.ones(len(truth.pictures), np.int64)} | by_picture(paired, edits)
    costly = spare & (answers != "")  # so that the report shows no false alarm that cost nothing
    kept = costly | marked(pairs.detection, len(answers))
    return Tally(counts, cared, kept, Matches(pairs.word, pairs.detection, distances == 0), blamed=edits.copy)


def _cleaned(labels: Labels) -> Texts:
    """Full-width letters and digits are deleted with the rest, and not folded."""
    return fold(plain_texts(labels).map(lambda text: _NOT_COMPARED.sub("", text)))


DETECTION = Protocol(
    name="rctw",
    summary="RCTW-17 detection: average precision, where do-not-care counts as text and repeated hits count too",
    verified=_SCRIPT,
    options=Options,
    outlines=hulls,
    score=_detection,
    ratios=of_matches,
    ranking="ap",
    pooled=interpolated_ap,
    of_ranking=_at_best_rank,
    in_any_unit=True,
    lost=_misses_and_false_alarms,
)
END_TO_END = Protocol(
    name="rctw-e2e",
    summary="RCTW-17 end to end: the mean edit distance of a picture; lower is better",
    verified=f"{_SCRIPT}, which simplifies some rare Chinese characters differently from rrcdata's OpenCC",
    options=Options,
    outlines=hulls,
    score=_end_to_end,
    ratios=lambda counts: {"average_edit_distance": ratio(counts["edit_distance_sum"], counts["pictures"])},
    ranking="average_edit_distance",
    lower_is_better=True,
    reads_texts=lambda options: True,
    ignores_case=lambda options: True,
    in_any_unit=True,
    lost=lambda figures: figures["edit_distance_sum"],
)
