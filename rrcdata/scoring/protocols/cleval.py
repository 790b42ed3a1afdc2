"""CLEval, as of 2023: it counts characters, and charges one for each extra piece of a split or a merge."""

from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, Mask, ratio
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.scoring.matching import kept_detections, require
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, f_measure
from rrcdata.scoring.protocols.characters import centres, set_up
from rrcdata.scoring.protocols.credits import Link, alone, by_detection, by_word, links_of, total

MOST_GUESSED = 10  # characters in a box that has no text to count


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


def _matches(holding: list[Link], cared: Mask, kept: Mask, least: np.float32) -> list[Link]:
    """`holding` are the pairs where the detection holds a centre of the word."""

    def live(links: list[Link]) -> list[Link]:
        return [link for link in links if cared[link.word] and kept[link.detection]]

    strong = [link for link in holding if link.precision >= least]
    matched = set(live(alone(strong)))
    matched.update(link for row in by_word(live(strong)).values() if len(row) > 1 for link in row)
    for column in by_detection(live(holding)).values():
        if len(column) > 1 and total(float(link.precision) for link in column) >= round(float(least), 7):
            matched.update(column)
    return sorted(matched)


def _cleval(paired: PairedLabels, options: ClEvalOptions, log: Log) -> Tally:
    (words, detections, pairs), cared, least = set_up(paired, log), paired.cared, np.float32(options.area_precision)
    texts, answers = (
        [t if options.case_sensitive else t.upper() for t in side] for side in (paired.words, paired.answers)
    )
    aspect, share = _aspects(words.corners), pairs.precision.astype(np.float32)
    lengths = np.where(cared, np.array(list(map(len, texts)), np.int64), _guessed(np.maximum(aspect, 1 / aspect)))
    inside: dict[Link, Mask] = {}
    for word, row in by_word(links_of(pairs, pairs.recall.tolist(), share)).items():
        points = centres(words.corners[word], lengths[word], vertical=aspect[word] < 0.5)
        inside |= {link: held for link in row if (held := detections.holds(link.detection, points)).any()}
    kept = kept_detections(pairs, cared, share >= least)
    for detection, column in by_detection(link for link in inside if not cared[link.word]).items():
        kept[detection] &= total(link.precision for link in column) < least
    matched = _matches(list(inside), cared, kept, least)
    matches = Matches.of([link[:2] for link in matched])

    correct, held = np.zeros(len(cared), np.int64), np.zeros(len(cared), np.int64)
    for word, row in by_word(matched).items():
        times = np.sum([inside[link] for link in row], axis=0)
        correct[word], held[word] = (times > 0).sum(), times.sum()
    pieces, parts = np.bincount(matches.word, minlength=len(cared)), np.bincount(matches.detection, minlength=len(kept))
    of_words, of_detections = paired.truth.per_picture, paired.found.per_picture
    false = of_detections(_guessed(1 / (_aspects(detections.corners) + 1e-5)) * (kept & (parts == 0)))
    counts: dict[str, Any] = {
        "chars_gt": of_words(lengths * cared),
        "chars_det": of_words(held) + false,
        "chars_correct": of_words(correct),
        "chars_false": false,
        "chars_overlapped": of_words(held - correct),
        "split_words": of_words(pieces > 1),
        "merging_detections": of_detections(parts > 1),
        "split_penalty": of_words(np.maximum(pieces - 1, 0)),
        "merge_penalty": of_detections(np.maximum(parts - 1, 0)),
    }
    if options.e2e:
        require(paired, "text", log)
        read = _read_characters(matched, inside, texts, answers)
        given = of_detections(np.array(list(map(len, answers)), np.int64) * kept)
        counts |= {f"e2e_{name}": counts[name] for name in ("chars_gt", "split_penalty", "merge_penalty")}
        counts |= {
            "e2e_chars_det": given,
            "e2e_chars_correct": of_words(read),
            "e2e_chars_false": given - of_words(read),
        }
        matches = matches._replace(correct=(read == lengths)[matches.word])
    return Tally(counts, cared, kept, matches)


def _read_characters(matched: list[Link], inside: dict[Link, Mask], texts: list[str], answers: list[str]) -> Ints:
    """For each word in turn, how many of its characters its detections still have. Those are then used up."""
    unused, read = answers.copy(), np.zeros(len(texts), np.int64)
    for word, row in by_word(matched).items():
        order = _in_reading_order(row, inside)
        common = _common_subsequence(texts[word], "".join(unused[detection] for detection in order))
        read[word] = len(common)
        for character in common:
            giver = next(detection for detection in order if character in unused[detection])
            unused[giver] = unused[giver].replace(character, "", 1)
    return read


def _in_reading_order(row: list[Link], inside: dict[Link, Mask]) -> list[int]:
    """Each centre names one more detection. Of those left when the centres run out, the script keeps only the first."""
    waiting, order = row.copy(), []
    for centre in range(len(inside[row[0]])):
        if len(waiting) > 1 and (link := next((link for link in waiting if inside[link][centre]), None)):
            waiting.remove(link)
            order.append(link.detection)
    return [*order, waiting[0].detection]


def _common_subsequence(word: str, answer: str) -> str:
    """Which of several longest ones is taken decides what later words can use, so ties go the script's way."""
    from rapidfuzz.distance import LCSseq

    i, j, common = len(word), len(answer), []
    while i and j:
        if word[i - 1] == answer[j - 1]:
            common.append(word[i - 1])
            i, j = i - 1, j - 1
        elif LCSseq.similarity(word[: i - 1], answer[:j]) > LCSseq.similarity(word[:i], answer[: j - 1]):
            i -= 1
        else:
            j -= 1
    return "".join(reversed(common))


def _ratios(counts: Counts) -> dict[str, Floats]:
    metrics: dict[str, Floats] = {}
    for p in ["e2e_", ""] if "e2e_chars_gt" in counts else [""]:
        precision = ratio(
            np.maximum(counts[p + "chars_correct"] - counts[p + "merge_penalty"], 0), counts[p + "chars_det"]
        )
        recall = ratio(np.maximum(counts[p + "chars_correct"] - counts[p + "split_penalty"], 0), counts[p + "chars_gt"])
        metrics |= f_measure(precision, recall, p)
    return metrics


CLEVAL = Protocol(
    name="cleval",
    summary="CLEval: character-level detection and, with e2e=true, recognition",
    verified="scores from the authors' 2023 package",
    options=ClEvalOptions,
    score=_cleval,
    ratios=_ratios,
    ranking=lambda options: "e2e_hmean" if options.e2e else "hmean",
)
