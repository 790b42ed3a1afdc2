"""The portal's IoU pairing, and the protocols that judge the paired texts: e2e and word spotting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import PUNCTUATION, is_dictionary_word, trim_word
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.matching import as_rectangles, everything_counts, kept_detections, one_to_one, require
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Matches, Protocol, Tally, denominators, of_matches

PORTAL = "scores from public copies of the portal's script"


class Thresholds(Options):
    iou_threshold: float = Field(0.5, ge=0, le=1, description="A pair matches above this intersection over union.")
    dont_care_threshold: float = Field(
        0.5, ge=0, le=1, description="A detection is discarded if more of it lies in one do-not-care region."
    )


class IouOptions(Thresholds):
    confidences: bool | None = Field(
        None, description="Sort detections by confidence and give an AP. By default, if they have confidences."
    )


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

    def count(self, mask: Mask | None = None) -> Ints:
        """Per picture, the number of pairs, or of those where the mask holds."""
        counts: Ints = self.paired.truth.per_picture(
            np.ones(len(self.pairs.word), bool) if mask is None else mask, self.pairs.word
        )
        return counts

    def tally(self, correct: Mask | None = None, *, ranked: bool = False, **more: object) -> Tally:
        counts = denominators(self.paired, self.cared, self.kept) | {"matched": self.count(correct)}
        if correct is None:
            correct = np.ones(len(self.pairs.word), bool)
        else:
            counts["located"] = self.count()
        matches = Matches(self.pairs.word, self.pairs.detection, correct)
        return Tally(counts | more, self.cared, self.kept, matches, ranked)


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
        raise refusal(
            "cannot-score", cause=cause, cure="Leave the option out, or name the fields: ic15:fields=confidence."
        )
    overlaps = paired.overlaps(options.iou_threshold, options.dont_care_threshold, *exact_at)
    kept = kept_detections(overlaps, cared, overlaps.precision > options.dont_care_threshold)
    fit = overlaps.where((overlaps.iou > options.iou_threshold) & cared[overlaps.word] & kept[overlaps.detection])
    order = (fit.word, -paired.found.regions.confidence.to_numpy(np.nan)[fit.detection]) if by_confidence else ()
    return Pairing(paired, cared, kept, overlaps, one_to_one(fit, *order))


def _iou(paired: PairedLabels, options: IouOptions, log: Log) -> Tally:
    pairing = pair_first(paired, paired.cared, options, by_confidence=options.confidences)
    return pairing.tally(ranked=bool(options.confidences))


def _pair_texts(paired: PairedLabels, cared: Mask, options: TextOptions, log: Log) -> Pairing:
    require(paired, "text", log)
    if options.truncate:
        shapes = paired.truth.regions.shapes, paired.found.regions.shapes
        paired = paired.with_shapes(*(each.moved(np.trunc(each.xy)) for each in shapes))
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
    trimmed = {word: trim_word(word) for word in set(paired.words.tolist())}
    listed = {word for word, short in trimmed.items() if is_dictionary_word(short, options.min_word_length)}
    cared = paired.cared & np.array([word in listed for word in paired.words], bool)
    pairing = _pair_texts(paired, cared, options, log)
    words = Texts.of([trimmed[word].upper() for word in paired.words[pairing.pairs.word]])
    answers = Texts.of([answer.upper() for answer in paired.answers[pairing.pairs.detection]])
    return pairing.tally(words == answers, ranked=bool(options.confidences))


def _coco_text(paired: PairedLabels, options: CocoTextOptions, log: Log) -> Tally:
    overlaps = as_rectangles(paired, log, inclusive=False).overlaps()
    fit = overlaps.where(overlaps.iou >= options.iou_threshold)
    return Pairing(paired, *everything_counts(paired, log), overlaps, one_to_one(fit, fit.word, -fit.iou)).tally()


IOU = Protocol(
    name="iou",
    summary="IC15 localization: one-to-one above 0.5 IoU, on any shape",
    verified=PORTAL,
    options=IouOptions,
    score=_iou,
    ratios=of_matches,
)
END_TO_END = Protocol(
    name="e2e",
    summary="IC13 and IC15 end-to-end: iou, and the text must be right but for case and end punctuation",
    verified=PORTAL,
    options=EndToEndOptions,
    score=_end_to_end,
    ratios=of_matches,
)
WORD_SPOTTING = Protocol(
    name="word-spotting",
    summary="IC13 and IC15 word spotting: e2e on dictionary words only",
    verified=PORTAL,
    options=SpottingOptions,
    score=_word_spotting,
    bare_words=True,
    ratios=of_matches,
)
COCO_TEXT = Protocol(
    name="cocotext",
    summary="COCO-Text's 2016 API: each word takes its best rectangle; no do-not-care",
    verified="scores from the dataset's API; the portal's 2017 script was not found",
    options=CocoTextOptions,
    score=_coco_text,
    ratios=of_matches,
)
