"""Protocols for cropped words: recognition, and MLT's script identification."""

import re
from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, marked, ranges, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import alphanumerics, has_other_script
from rrcdata.scoring.answers import answers_of
from rrcdata.scoring.matching import require
from rrcdata.scoring.pairing import PairedLabels, plain_texts
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally
from rrcdata.scoring.sums import by_picture, over_words

_OTHER = re.compile("[^A-Za-z0-9]")


class WordOptions(Options):
    alphanumeric: bool = Field(
        False,
        description="Compare only A-Z, a-z and 0-9. Words of other scripts, or of signs alone, are not emptied.",
    )
    skip_non_alphanumeric: bool = Field(False, description="Leave out words whose truth has any other character.")
    min_length: int = Field(0, ge=0, description="Leave out words whose truth, as compared, is shorter.")


class _Crops:
    """The words to score. The answer to each is all that was predicted for its picture."""

    def __init__(self, paired: PairedLabels, words: Ints, log: Log) -> None:
        self._paired = paired
        self._words = words
        self._pictures = paired.truth.owner[words]
        self._parts = paired.found.counts[self._pictures]
        self._answered = self._parts > 0
        paired.truth.flag_regions(log, "no-answer", marked(words[~self._answered], len(paired.truth.regions)))

    def answers(self) -> Texts:
        """For each word; empty where it has no answer."""
        found = self._paired.found
        return answers_of(found, plain_texts(found))[self._pictures]

    def scripts(self) -> Texts:
        """For each word, that of the first part of its answer."""
        found = self._paired.found
        first = np.where(self._answered, found.offsets[self._pictures], len(found.regions))
        return Texts.concat([found.regions.script, Texts.of([""])])[first]

    def tally(self, values: dict[str, Any]) -> Tally:
        """From figures for each word, among which is `correct`."""
        truth = self._paired.truth
        cared = marked(self._words, len(truth.regions))
        parts = ranges(self._paired.found.offsets[self._pictures], self._parts)
        kept = marked(parts, len(self._paired.found.regions))
        sums = {"gt_words": over_words(cared)}
        sums |= {name: over_words(figures, self._words) for name, figures in values.items()}
        matches = Matches(np.repeat(self._words, self._parts), parts, np.repeat(values["correct"], self._parts))
        return Tally(by_picture(self._paired, sums), cared, kept, matches, blamed=sums.copy)


def _alphanumeric(text: str) -> str:
    return _OTHER.sub("", text)


def _alphanumeric_pairs(words: Texts, answers: Texts) -> tuple[Texts, Texts]:
    """Deleting must not make a wrong answer right, so other scripts keep their letters, and a lone sign stays."""
    foreign = words.where(has_other_script)
    signs = ~foreign & (words.map(_alphanumeric).lengths() == 0)

    def compared(texts: Texts) -> Texts:
        return texts.map(_alphanumeric).changed(foreign, map(alphanumerics, texts[foreign])).replaced(signs, texts)

    return compared(words), compared(answers)


def _scored_words(truth: Labels, options: WordOptions, log: Log) -> Ints:
    cause = "a do-not-care crop, so left out of the score"
    truth.flag_regions(log, "not-scored", truth.regions.ignore, cause=cause, cure="Transcribe it to have it scored.")
    written = plain_texts(truth)
    scored = ~truth.regions.ignore
    if options.min_length:
        measured = written.map(_alphanumeric) if options.alphanumeric else written
        scored &= measured.lengths() >= options.min_length
    if options.skip_non_alphanumeric:
        scored &= ~written.where(_OTHER.search)
    return np.flatnonzero(scored)


def _words(paired: PairedLabels, options: WordOptions, log: Log) -> Tally:
    from rapidfuzz.distance import Levenshtein

    require(paired, "text", log)
    index = _scored_words(paired.truth, options, log)
    crops = _Crops(paired, index, log)
    words = plain_texts(paired.truth)[index]
    answers = crops.answers()
    if options.alphanumeric:
        words, answers = _alphanumeric_pairs(words, answers)
    lengths = words.lengths()
    values: dict[str, Any] = {}
    for suffix, case in [("", None), ("_upper", str.upper)]:
        pairs = zip(words, answers, strict=True)
        distance = np.array([Levenshtein.distance(*pair, processor=case) for pair in pairs], np.int64)
        values["correct" + suffix] = distance == 0
        values["edit_distance_sum" + suffix] = distance
        values["normalized_edit_distance_sum" + suffix] = ratio(distance, lengths)  # by the truth's length, uncapped
    return crops.tally(values)


def _scripts(paired: PairedLabels, options: Options, log: Log) -> Tally:
    require(paired, "script", log)
    crops = _Crops(paired, np.arange(len(paired.truth.regions)), log)  # an unreadable crop still has a script
    return crops.tally({"correct": crops.scripts() == paired.truth.regions.script})


def _accuracies(counts: Counts) -> dict[str, Floats]:
    names = [name for name in counts if name.startswith("correct")]
    return {name.replace("correct", "accuracy"): ratio(counts[name], counts["gt_words"]) for name in names}


def wrong_answers(figures: Counts) -> Floats:
    wrong: Floats = figures["gt_words"] - figures["correct"]
    return wrong


WORDS = Protocol(
    name="words",
    summary="Recognition of crops: accuracy and edit distances, of the texts as written and in upper case",
    verified="scores from one edited copy of the portal's script, whose accuracy leaves out unanswered crops",
    options=WordOptions,
    score=_words,
    reads_texts=lambda options: True,
    lost=wrong_answers,
    ratios=_accuracies,
    ranking="accuracy",
    kind="word",
)
MLT_SCRIPT = Protocol(
    name="mlt-script",
    summary="MLT script identification: the share of crops whose script is named rightly",
    verified="nothing, since no official script was found",
    options=Options,
    score=_scripts,
    lost=wrong_answers,
    ratios=_accuracies,
    ranking="accuracy",
    kind="word",
)
