"""Protocols that compare each picture's whole text: error rates by characters and by words, and the bag of words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.limits import ALIGNED_PAIRS
from rrcdata.core.options import Options
from rrcdata.scoring.edits import Edits, Step, Units
from rrcdata.scoring.matching import DISCARDING
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.picture_texts import Order, PictureTexts, crop_matches, picture_texts
from rrcdata.scoring.protocol import Counts, Protocol, Tally, f_measure, lost_credit
from rrcdata.scoring.text_levels import of_text_level

_SPACES = re.compile(r"\s\s+")
_JIWER = "scores from jiwer 4.0.0; how a whole picture becomes one text is rrcdata's own rule"


class TextOptions(Options):
    case_sensitive: bool = Field(True, description="If false, both texts are put in lower case.")
    normalize: Literal["none", "nfc", "nfkc"] = Field("none", description="The Unicode form that both texts are given.")
    dont_care_threshold: float = Field(0.5, ge=0, le=1, description=DISCARDING)
    level: Literal["word", "line", "paragraph"] | None = Field(
        None, description="Whose texts are compared. By default lines, or else words. `--level` sets it too."
    )


class RateOptions(TextOptions):
    order: Literal["auto", "file", "position"] = Field(
        "auto", description="Of a picture's regions. auto goes by position if the truth has words, and else by file."
    )


class BagOptions(TextOptions):
    punctuation: Literal["keep", "strip"] = Field("keep", description="strip takes it off both ends of each word.")


Levelled = TypeVar("Levelled", bound=TextOptions)


def _with_level(paired: PairedLabels, options: Levelled, log: Log) -> Levelled:
    """The level that was chosen for the truth's whole pictures. Crops have none."""
    truth = paired.truth
    scored = paired.cared & (truth.pictures.kind == "scene")[truth.owner]
    if options.level or not scored.any():
        return options
    return options.model_copy(update={"level": truth.regions.level[int(scored.argmax())] or "word"})


def _order(options: RateOptions) -> Order:
    """Labels of words come in no useful order, while those of lines are stored as they are read."""
    if options.order != "auto":
        return options.order
    return "position" if options.level == "word" else "file"


def _compared(paired: PairedLabels, options: TextOptions, order: Order, log: Log) -> PictureTexts:
    def folded(texts: Texts) -> Texts:
        if options.normalize != "none":
            texts = texts.map(partial(unicodedata.normalize, "NFC" if options.normalize == "nfc" else "NFKC"))
        if not options.case_sensitive:
            texts = texts.map(str.lower)
        return texts.map(str.strip)

    texts = picture_texts(paired, order, options.dont_care_threshold, log)
    return replace(texts, truth=folded(texts.truth), predicted=folded(texts.predicted))


def _sizes(texts: Texts, split: Callable[[str], Units]) -> Ints:
    if split is str:
        return texts.lengths()
    return np.fromiter(map(len, map(split, texts)), np.int64, len(texts))


def _tally(paired: PairedLabels, texts: PictureTexts, edits: Edits, counts: dict[str, Any]) -> Tally:
    faultless = np.bincount(edits.picture, minlength=len(texts.truth)) == 0
    matches = crop_matches(paired, texts.cared, texts.kept, faultless)
    return Tally(counts, texts.cared, texts.kept, matches, edits=edits)


def _errors(unit: str, split: Callable[[str], Units], paired: PairedLabels, options: RateOptions, log: Log) -> Tally:
    texts = _compared(paired, options, _order(options), log)
    due = _sizes(texts.truth, split)
    _refuse_too_long(paired, texts, unit, split)
    edits = Edits.between(texts.truth, texts.predicted, split)
    counts = edits.counts()
    read = due - counts["deletions"] + counts["insertions"]
    return _tally(paired, texts, edits, counts | {f"gt_{unit}": due, f"det_{unit}": read})


def _refuse_too_long(paired: PairedLabels, texts: PictureTexts, unit: str, split: Callable[[str], Units]) -> None:
    """The time that an alignment takes grows with the product of the two lengths."""
    long = texts.truth.sizes() * texts.predicted.sizes() > ALIGNED_PAIRS
    long[long] = _sizes(texts.truth[long], split) * _sizes(texts.predicted[long], split) > ALIGNED_PAIRS
    log = Log()
    cause = f"a picture's two texts are past the limit for aligning them, which is {ALIGNED_PAIRS**0.5:.0f} {unit} each"
    paired.truth.flag_pictures(log, "limit", long, cause=cause, cure="Divide it into pages, or use bag-of-words.")
    log.check()


def _words(text: str) -> list[str]:
    """As in jiwer, a lone tab or no-break space divides no words."""
    return _SPACES.sub(" ", text).split(" ") if text else []


def _rate(name: str, size: str, counts: Counts) -> dict[str, Floats]:
    return {name: ratio(counts["errors"], np.maximum(counts[size], 1))}


def _bag_of_words(paired: PairedLabels, options: BagOptions, log: Log) -> Tally:
    texts = _compared(paired, options, "file", log)
    split = str.split if options.punctuation == "keep" else _bare_words
    edits = Edits.between(texts.truth, texts.predicted, split, _unmatched)
    due = _sizes(texts.truth, split)
    errors = edits.counts()
    matched = due - errors["deletions"]
    counts = {"matched": matched, "gt_words": due, "det_words": matched + errors["insertions"]}
    return _tally(paired, texts, edits, counts)


def _bare_words(text: str) -> list[str]:
    return list(filter(None, map(_without_punctuation, text.split())))


def _without_punctuation(word: str) -> str:
    if word.isalnum():
        return word
    return word.strip("".join(sign for sign in set(word) if unicodedata.category(sign).startswith("P")))


def _unmatched(truth: Units, predicted: Units) -> Iterable[Step]:
    missed = [("delete", i, 0) for i in _surplus(truth, predicted)]
    return missed + [("insert", 0, j) for j in _surplus(predicted, truth)]


def _surplus(words: Units, others: Units) -> Iterator[int]:
    """The positions of the words for which none of the others is left."""
    left = Counter(others)
    for position, word in enumerate(words):
        left[word] -= 1
        if left[word] < 0:
            yield position


def _of_bags(counts: Counts) -> dict[str, Floats]:
    return f_measure(ratio(counts["matched"], counts["det_words"]), ratio(counts["matched"], counts["gt_words"]))


CER = Protocol(
    name="cer",
    summary="The character error rate of crops or whole pictures; lower is better",
    verified=_JIWER,
    options=RateOptions,
    choose_level=of_text_level,
    settle=_with_level,
    score=partial(_errors, "chars", str),
    reads_texts=lambda options: True,
    ratios=partial(_rate, "cer", "gt_chars"),
    ranking="cer",
    lower_is_better=True,
    kind="text",
    truth_size="gt_chars",
    lost=lambda figures: figures["errors"],
)
WER = replace(
    CER,
    name="wer",
    summary="The word error rate of crops or whole pictures; lower is better",
    score=partial(_errors, "words", _words),
    ratios=partial(_rate, "wer", "gt_words"),
    ranking="wer",
    truth_size="gt_words",
)
BAG_OF_WORDS = Protocol(
    name="bag-of-words",
    summary="Which of each picture's words were read, in any order and at any place",
    verified="scores from a separate count by the same rules, since no other program defines it",
    options=BagOptions,
    choose_level=of_text_level,
    settle=_with_level,
    score=_bag_of_words,
    reads_texts=lambda options: True,
    ratios=_of_bags,
    kind="text",
    truth_size="gt_words",
    lost=partial(lost_credit, sizes=("gt_words", "det_words")),
)
