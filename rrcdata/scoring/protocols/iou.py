"""The portal's IoU pairing, and the protocols that judge the paired texts: e2e and word spotting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, refusal
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import PUNCTUATION, is_dictionary_word, trim_word
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.matching import (
    DISCARDING,
    as_rectangles,
    everything_counts,
    has_confidences,
    kept_detections,
    one_to_one,
    require,
)
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Matches, Protocol, Tally, denominators, of_matches
from rrcdata.scoring.sums import Sum, over_words

PORTAL = "scores from public copies of the portal's script"


class Thresholds(Options):
    iou_threshold: float = Field(0.5, ge=0, le=1, description="A pair matches above this intersection over union.")
    dont_care_threshold: float = Field(0.5, ge=0, le=1, description=DISCARDING)


class IouOptions(Thresholds):
    confidences: bool | None = Field(
        None, description="Sort detections by confidence and give an AP. By default, if they have confidences."
    )


Sorting = TypeVar("Sorting", bound=IouOptions)


class TextOptions(IouOptions):
    truncate: bool = Field(False, description="Cut coordinates to integers, as the script for polygons does.")


class EndToEndOptions(TextOptions):
    only_first_last_char: bool = Field(
        True, description="Forgive one punctuation mark at each end of the truth. If false, strip all, from both."
    )


class SpottingOptions(TextOptions):
    min_word_length: int = Field(3, ge=0, description="Shorter words become do-not-care.")


class CocoTextOptions(Options):
    iou_threshold: float = Field(0.5, gt=0, le=1, description="A pair matches from this intersection over union on.")


@dataclass(frozen=True)
class Pairing:
    paired: PairedLabels
    cared: Mask
    kept: Mask
    overlaps: Overlaps  # all of them
    pairs: Overlaps  # those that matched

    def count(self, mask: Mask | None = None) -> Sum:
        """The number of pairs, or of those where the mask holds."""
        if mask is None:
            mask = np.ones(len(self.pairs.word), bool)
        return over_words(mask, self.pairs.word)

    def tally(self, correct: Mask | None = None, *, ranked: bool = False, **more: Sum) -> Tally:
        """`correct` says which pairs have the right text or script. `more` are further counts."""
        counts = denominators(self.cared, self.kept) | {"matched": self.count(correct)}
        if correct is None:
            correct = np.ones(len(self.pairs.word), bool)
        else:
            counts["located"] = self.count()
        matches = Matches(self.pairs.word, self.pairs.detection, correct)
        return Tally.of(self.paired, counts | more, self.cared, self.kept, matches, ranked=ranked)


def pair_first(
    paired: PairedLabels,
    cared: Mask,
    options: Thresholds,
    *,
    by_confidence: bool | None = False,
    exact_at: Sequence[float] = (),
) -> Pairing:
    """Each word in turn takes the first free detection above the threshold: the first, not the best."""
    if by_confidence and not paired.found.regions.scored.all():
        cause = "confidences=true, but not every prediction has a confidence"
        cure = "Leave the option out, or name the fields: ic15:fields=confidence."
        first = paired.found.region_place(int(paired.found.regions.scored.argmin()))
        raise refusal("cannot-score", first, cause=cause, cure=cure)
    overlaps = paired.overlaps(options.iou_threshold, options.dont_care_threshold, *exact_at)
    kept = kept_detections(overlaps, cared, overlaps.precision > options.dont_care_threshold)
    fit = overlaps.where((overlaps.iou > options.iou_threshold) & cared[overlaps.word] & kept[overlaps.detection])
    if by_confidence:
        confidence = paired.found.regions.confidence.to_numpy(np.nan)
        pairs = one_to_one(fit, fit.word, -confidence[fit.detection])
    else:
        pairs = one_to_one(fit)
    return Pairing(paired, cared, kept, overlaps, pairs)


def _with_confidences(paired: PairedLabels, options: Sorting, log: Log) -> Sorting:
    if options.confidences is not None:
        return options
    return options.model_copy(update={"confidences": has_confidences(paired, log)})


def _iou(paired: PairedLabels, options: IouOptions, log: Log) -> Tally:
    pairing = pair_first(paired, paired.cared, options, by_confidence=options.confidences)
    return pairing.tally(ranked=bool(options.confidences))


def _pair_texts(paired: PairedLabels, cared: Mask, options: TextOptions, log: Log) -> Pairing:
    require(paired, "text", log)
    if options.truncate:
        paired = paired.with_shapes(paired.truth.regions.shapes.truncated(), paired.found.regions.shapes.truncated())
    return pair_first(paired, cared, options, by_confidence=options.confidences)


def _end_to_end(paired: PairedLabels, options: EndToEndOptions, log: Log) -> Tally:
    pairing = _pair_texts(paired, paired.cared, options, log)
    rule = _equal_but_for_the_ends if options.only_first_last_char else _equal_when_stripped
    texts = zip(paired.words[pairing.pairs.word], paired.answers[pairing.pairs.detection], strict=True)
    correct = np.array([word == answer or rule(word.upper(), answer.upper()) for word, answer in texts], bool)
    return pairing.tally(correct, ranked=bool(options.confidences))


def _equal_but_for_the_ends(word: str, answer: str) -> bool:
    starts = (0, 1) if word[:1] in PUNCTUATION else (0,)
    stops = (None, -1) if word[-1:] in PUNCTUATION else (None,)
    return any(word[start:stop] == answer for start in starts for stop in stops)


def _equal_when_stripped(word: str, answer: str) -> bool:
    return word.strip(PUNCTUATION) == answer.strip(PUNCTUATION)


def _word_spotting(paired: PairedLabels, options: SpottingOptions, log: Log) -> Tally:
    trimmed = paired.words.map(trim_word)
    cared = paired.cared & trimmed.where(lambda word: is_dictionary_word(word, options.min_word_length))
    pairing = _pair_texts(paired, cared, options, log)
    words = trimmed[pairing.pairs.word].map(str.upper)
    answers = paired.answers[pairing.pairs.detection].map(str.upper)
    return pairing.tally(words == answers, ranked=bool(options.confidences))


def _coco_text(paired: PairedLabels, options: CocoTextOptions, log: Log) -> Tally:
    overlaps = as_rectangles(paired, log, inclusive=False).overlaps()
    cared, kept = everything_counts(paired, log)
    fit = overlaps.where(overlaps.iou >= options.iou_threshold)
    best_of_each_word = one_to_one(fit, fit.word, -fit.iou)
    return Pairing(paired, cared, kept, overlaps, best_of_each_word).tally()


IOU = Protocol(
    name="iou",
    summary="ICDAR 2015 detection: a word and a detection of any shape match one to one if their IoU is over 0.5",
    verified=PORTAL,
    options=IouOptions,
    settle=_with_confidences,
    score=_iou,
    in_any_unit=True,
    ratios=of_matches,
)
IC15 = replace(IOU, name="ic15", summary="Another name for iou")
END_TO_END = Protocol(
    name="e2e",
    summary="ICDAR 2013 and 2015 end to end: as iou, with the right text, apart from case and outer punctuation",
    verified=PORTAL,
    options=EndToEndOptions,
    settle=_with_confidences,
    score=_end_to_end,
    reads_texts=lambda options: True,
    ignores_case=lambda options: True,
    in_any_unit=True,
    ratios=of_matches,
)
WORD_SPOTTING = Protocol(
    name="word-spotting",
    summary="ICDAR 2013 and 2015 word spotting: as e2e, but only dictionary words count",
    verified=PORTAL,
    options=SpottingOptions,
    settle=_with_confidences,
    score=_word_spotting,
    reads_texts=lambda options: True,
    ignores_case=lambda options: True,
    in_any_unit=True,
    bare_words=True,
    ratios=of_matches,
)
COCO_TEXT = Protocol(
    name="cocotext",
    summary="COCO-Text's API of 2016: each word takes the box that overlaps it best; do-not-care counts as a word",
    verified="scores from the dataset's API; the competition of 2017 is scored by iou instead",
    options=CocoTextOptions,
    score=_coco_text,
    in_any_unit=True,
    ratios=of_matches,
)
