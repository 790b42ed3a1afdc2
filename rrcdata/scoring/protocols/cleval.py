"""CLEval, as of 2023: it counts characters, and charges one for each extra piece of a split or a merge."""

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, Mask, marked, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.scoring.groups import first_of_each, several
from rrcdata.scoring.matching import kept_detections, require
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, f_measure, lost_credit
from rrcdata.scoring.protocols.characters import Scene, centres, set_up
from rrcdata.scoring.protocols.credits import (
    Link,
    alone,
    by_detection,
    by_word,
    links_of,
    live,
    matches_of,
    merges,
    splits,
    summed_precision,
    total,
)
from rrcdata.scoring.sums import Sum, over_detections, over_words

MOST_GUESSED = 10  # characters in a box that has no text to count
Covered = dict[Link, Mask]  # which of the word's centres the detection holds, for each pair where it holds any


class ClEvalOptions(Options):
    e2e: bool = Field(False, description="Also score the texts, by longest common subsequence.")
    case_sensitive: bool = Field(True, description="For e2e.")
    area_precision: float = Field(0.3, gt=0, le=1, description="The share of a detection that must lie on words.")


def _aspects(corners: Floats) -> Floats:
    top, right, bottom, left = np.sqrt(((np.roll(corners, -1, axis=1) - corners) ** 2).sum(axis=2)).T
    aspects: Floats = ((top + bottom) / 2 + 1e-5) / ((right + left) / 2 + 1e-5)
    return aspects


def _guessed(length: Floats) -> Ints:
    return np.minimum(np.rint(0.5 + length), MOST_GUESSED).astype(np.int64)


def _word_lengths(scene: Scene, texts: Texts, cared: Mask) -> Ints:
    """In characters. That of a do-not-care region is guessed from its shape."""
    aspect = _aspects(scene.words.corners)
    return np.where(cared, texts.lengths(), _guessed(np.maximum(aspect, 1 / aspect)))


def _covered_centres(scene: Scene, lengths: Ints) -> Covered:
    words, detections, pairs = scene
    vertical = _aspects(words.corners) < 0.5
    links = links_of(pairs, pairs.recall.tolist(), pairs.precision.astype(np.float32))
    covered = {}
    for word, row in by_word(links).items():
        points = centres(words.corners[word], lengths[word], vertical=vertical[word])
        for link in row:
            inside = detections.holds(link.detection, points)
            if inside.any():
                covered[link] = inside
    return covered


def _kept(scene: Scene, covered: Covered, cared: Mask, least: np.float32) -> Mask:
    """A detection is discarded by one do-not-care region that it lies in, or by several whose centres it holds."""
    kept = kept_detections(scene.pairs, cared, scene.pairs.precision.astype(np.float32) >= least)
    for detection, column in by_detection(link for link in covered if not cared[link.word]).items():
        if summed_precision(column) >= least:
            kept[detection] = False
    return kept


def _matches(covered: Covered, cared: Mask, kept: Mask, least: np.float32) -> list[Link]:
    """Single matches, splits and merges are collected independently."""
    strong = [link for link in covered if link.precision >= least]
    matched = set(live(alone(strong), cared, kept))
    for row in splits(live(strong, cared, kept)):
        matched.update(row)
    for column in merges(live(covered, cared, kept)):
        if total(float(link.precision) for link in column) >= round(float(least), 7):  # this sum has 64 bits
            matched.update(column)
    return sorted(matched)


def _centres_found(matched: list[Link], covered: Covered, words: int) -> tuple[Ints, Ints]:
    """For each word, how many of its centres its detections hold: each counted once, and with repeats."""
    distinct = np.zeros(words, np.int64)
    repeated = np.zeros(words, np.int64)
    for word, row in by_word(matched).items():
        times = np.sum([covered[link] for link in row], axis=0)
        distinct[word] = (times > 0).sum()
        repeated[word] = times.sum()
    return distinct, repeated


def _cleval(paired: PairedLabels, options: ClEvalOptions, log: Log) -> Tally:
    scene = set_up(paired, log)
    cared = paired.cared
    least = np.float32(options.area_precision)
    texts = _as_compared(paired.words, options)
    lengths = _word_lengths(scene, texts, cared)
    covered = _covered_centres(scene, lengths)
    kept = _kept(scene, covered, cared, least)
    matched = _matches(covered, cared, kept, least)
    matches = matches_of(matched)

    correct, detected = _centres_found(matched, covered, len(cared))
    false_alarms = kept & ~marked(matches.detection, len(kept))
    guessed = _guessed(1 / (_aspects(scene.detections.corners) + 1e-5))
    false = over_detections(np.where(false_alarms, guessed, 0))
    counts = {
        "chars_gt": over_words(np.where(cared, lengths, 0)),
        "chars_det": over_words(detected) + false,
        "chars_correct": over_words(correct),
        "chars_false": false,
        "chars_overlapped": over_words(detected - correct),
        **_penalties(paired, matches),
    }
    earned = correct
    if options.e2e:
        require(paired, "text", log)
        answers = _as_compared(paired.answers, options)
        read, unused = _read_characters(matched, covered, texts.tolist(), answers.tolist())
        counts |= _end_to_end_counts(counts, read, np.where(kept, unused, 0))
        matches = matches._replace(correct=(read == lengths)[matches.word])
        earned = read - marked(matches.word[unused[matches.detection] > 0], len(cared))  # one less for a surplus
    return Tally.of(paired, counts, cared, kept, matches, credit=_credit(earned, lengths, matches))


def _credit(correct: Ints, lengths: Ints, matches: Matches) -> Floats:
    """For each word, the share of its characters that were found, less one for a split or a merge."""
    shared = several(matches.word) | several(matches.detection)
    return ratio(correct - marked(matches.word[shared], len(lengths)), lengths)


def _as_compared(texts: Texts, options: ClEvalOptions) -> Texts:
    return texts if options.case_sensitive else texts.map(str.upper)


def _penalties(paired: PairedLabels, matches: Matches) -> dict[str, Sum]:
    detections_per_word = np.bincount(matches.word, minlength=len(paired.truth.regions))
    words_per_detection = np.bincount(matches.detection, minlength=len(paired.found.regions))
    first_words = first_of_each(matches.detection)
    return {
        "split_words": over_words(detections_per_word > 1),
        "merging_detections": over_detections(words_per_detection > 1),
        "split_penalty": over_words(np.maximum(detections_per_word - 1, 0)),
        "merge_penalty": over_words(~marked(first_words, len(matches.word)), matches.word),
    }


def _end_to_end_counts(counts: dict[str, Sum], read: Ints, unused: Ints) -> dict[str, Sum]:
    """From the characters that were `read` of each word, and those that are left `unused` in each detection."""
    correct = over_words(read)
    false = over_detections(unused)
    return {
        "e2e_chars_gt": counts["chars_gt"],
        "e2e_split_penalty": counts["split_penalty"],
        "e2e_merge_penalty": counts["merge_penalty"],
        "e2e_chars_det": correct + false,
        "e2e_chars_correct": correct,
        "e2e_chars_false": false,
    }


def _read_characters(matched: list[Link], covered: Covered, texts: list[str], answers: list[str]) -> tuple[Ints, Ints]:
    """For each word in turn, how many of its characters its detections still have. Those are then used up.

    Also, how many characters each detection has left in the end.
    """
    unused = answers.copy()
    read = np.zeros(len(texts), np.int64)
    for word, row in by_word(matched).items():
        order = _in_reading_order(row, covered)
        common = _common_subsequence(texts[word], "".join(unused[detection] for detection in order))
        read[word] = len(common)
        for character in common:
            giver = next(detection for detection in order if character in unused[detection])
            unused[giver] = unused[giver].replace(character, "", 1)
    return read, Texts.of(unused).lengths()


def _in_reading_order(row: list[Link], covered: Covered) -> list[int]:
    """Each centre names one more detection. Of those left when the centres run out, the script keeps only the first."""
    waiting = row.copy()
    order = []
    for centre in range(len(covered[row[0]])):
        if len(waiting) == 1:
            break
        holder = next((link for link in waiting if covered[link][centre]), None)
        if holder is not None:
            waiting.remove(holder)
            order.append(holder.detection)
    return [*order, waiting[0].detection]


def _common_subsequence(word: str, answer: str) -> str:
    """Which of several longest ones is taken decides what later words can use, so ties go the script's way."""
    from rapidfuzz.distance import LCSseq

    i = len(word)
    j = len(answer)
    common = []
    while i and j:
        if word[i - 1] == answer[j - 1]:
            common.append(word[i - 1])
            i -= 1
            j -= 1
        elif LCSseq.similarity(word[: i - 1], answer[:j]) > LCSseq.similarity(word[:i], answer[: j - 1]):
            i -= 1
        else:
            j -= 1
    return "".join(reversed(common))


def _ratios(counts: Counts) -> dict[str, Floats]:
    if "e2e_chars_gt" in counts:
        return _figures(counts, "e2e_") | _figures(counts)
    return _figures(counts)


def _lost(figures: Counts) -> Floats:
    prefix = "e2e_" if "e2e_chars_gt" in figures else ""
    return lost_credit(figures, prefix, (prefix + "chars_gt", prefix + "chars_det"))


def _figures(counts: Counts, prefix: str = "") -> dict[str, Floats]:
    correct = counts[prefix + "chars_correct"]
    precision = ratio(np.maximum(correct - counts[prefix + "merge_penalty"], 0), counts[prefix + "chars_det"])
    recall = ratio(np.maximum(correct - counts[prefix + "split_penalty"], 0), counts[prefix + "chars_gt"])
    return f_measure(precision, recall, prefix)


CLEVAL = Protocol(
    name="cleval",
    allows_splits=True,
    summary="CLEval: detection scored character by character, and with e2e=true the texts too",
    verified="scores from the authors' 2023 package",
    options=ClEvalOptions,
    score=_cleval,
    ratios=_ratios,
    reads_texts=lambda options: options.e2e,
    lost=_lost,
    ranking=lambda options: "e2e_hmean" if options.e2e else "hmean",
    slowness=20,
)
