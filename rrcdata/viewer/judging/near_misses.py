"""What the unmatched words and detections of a scene were attempts at."""

import numpy as np

from rrcdata.core.arrays import Mask, marked, summed
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.scoring.groups import several
from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.blame import Blame

NEAR = 0.1  # the IoU above which an unmatched detection was an attempt at a word
MOSTLY = 0.5
WHOLLY = 0.75


def judge_near_misses(blame: Blame, run: Run) -> None:
    """Only regions that are still "missed" or "false" get another cause, so no count of matches changes."""
    near = _overlaps_round_errors(blame, run)
    blame.on_pairs("split", near, several(near.word, _both_free(blame, near) & (near.precision > MOSTLY)))

    # A detection that matched one word may still be the reason why its neighbour was missed. It keeps its verdict.
    swallowed = several(near.detection, near.recall > MOSTLY) & blame.words_with("missed")[near.word]
    blame.on_pairs("merged", near, swallowed & _both_free(blame, near))
    blame.on_words("merged", near.word[swallowed])
    blame.join(near, swallowed)

    blame.on_pairs("loose", near, _both_free(blame, near) & (near.iou > NEAR))

    if "duplicates" not in run.tally.counts:  # or the protocol has its own idea of them
        taken = marked(run.tally.matches.word, len(blame.words))[near.word]
        on_word = (near.precision > MOSTLY) | (near.iou > MOSTLY)
        further = taken & on_word & blame.detections_with("false")[near.detection]
        blame.on_detections("duplicate", near.detection[further])
        blame.join(near, further)
        _judge_repeats(blame, run)


def _judge_repeats(blame: Blame, run: Run) -> None:
    """Pieces that each cover the whole word are no pieces: the method has found it twice."""
    pieces = _overlaps(run, blame.words_with("split"), blame.detections_with("split"))
    whole = several(pieces.word, pieces.recall > WHOLLY)
    repeated = marked(pieces.word[whole], len(blame.words))
    blame.on_pairs("duplicate", pieces, whole | (repeated[pieces.word] & (pieces.precision > MOSTLY)))


def _both_free(blame: Blame, pairs: Overlaps) -> Mask:
    return blame.words_with("missed")[pairs.word] & blame.detections_with("false")[pairs.detection]


def _overlaps_round_errors(blame: Blame, run: Run) -> Overlaps:
    """Those of the detections that are unmatched, or cover an unmatched word. Most are neither."""
    on_missed = _overlaps(run, blame.words_with("missed"), run.tally.kept)
    covering = marked(on_missed.detection[on_missed.recall > MOSTLY], len(blame.detections))
    return _overlaps(run, run.tally.cared, covering | blame.detections_with("false"))


def _overlaps(run: Run, of_words: Mask, of_detections: Mask) -> Overlaps:
    """Between some of the regions, with the indices that they have among all."""
    truth = run.paired.truth
    found = run.paired.found
    words = np.flatnonzero(of_words)
    detections = np.flatnonzero(of_detections)
    some = overlaps(
        truth.regions.shapes.take(words),
        np.searchsorted(words, truth.offsets),
        found.regions.shapes.take(detections),
        np.searchsorted(detections, found.offsets),
        thresholds=[MOSTLY],
    )
    word_area = summed(some.word_area, words, len(of_words))
    detection_area = summed(some.detection_area, detections, len(of_detections))
    return Overlaps(words[some.word], detections[some.detection], some.shared, word_area, detection_area)
