"""Protocols for cropped words: recognition, and MLT's script identification."""

import re
from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import alphanumerics, has_other_script
from rrcdata.scoring.matching import marked, require
from rrcdata.scoring.pairing import PairedLabels, plain_texts
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally

_OTHER = re.compile("[^A-Za-z0-9]")


class WordOptions(Options):
    alphanumeric: bool = Field(
        False,
        description="Compare only A-Z, a-z and 0-9. Words of other scripts, or of signs alone, are not emptied.",
    )
    skip_non_alphanumeric: bool = Field(False, description="Leave out words whose truth has any other character.")
    min_length: int = Field(0, ge=0, description="Leave out words whose truth, as compared, is shorter.")


class _Crops:
    """The words to score. The answer to each is the first region of its picture's prediction."""

    def __init__(self, paired: PairedLabels, words: Ints, log: Log) -> None:
        self._paired = paired
        self._words = words
        pictures = paired.truth.owner[words]
        self._answered = paired.found.counts[pictures] > 0
        self._answers = paired.found.offsets[pictures][self._answered]
        paired.truth.flag_regions(log, "no-answer", marked(words[~self._answered], len(paired.truth.regions)))

    def answers(self, column: Texts) -> Texts:
        """For each word, its answer's value in a column of the predictions; empty where it has no answer."""
        index = np.full(len(self._words), len(column))
        index[self._answered] = self._answers
        return Texts.concat([column, Texts.of([""])])[index]

    def tally(self, values: dict[str, Any]) -> Tally:
        """From figures for each word, among which is `correct`."""
        truth = self._paired.truth
        cared = marked(self._words, len(truth.regions))
        kept = marked(self._answers, len(self._paired.found.regions))
        counts = {"gt_words": truth.per_picture(cared)}
        counts |= {name: truth.per_picture(value, self._words) for name, value in values.items()}
        matches = Matches(self._words[self._answered], self._answers, values["correct"][self._answered])
        return Tally(counts, cared, kept, matches)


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
    answers = crops.answers(plain_texts(paired.found))
    if options.alphanumeric:
        words, answers = _alphanumeric_pairs(words, answers)
    lengths = words.lengths()
    values = {}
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
    return crops.tally({"correct": crops.answers(paired.found.regions.script) == paired.truth.regions.script})


def _accuracies(counts: Counts) -> dict[str, Floats]:
    names = [name for name in counts if name.startswith("correct")]
    return {name.replace("correct", "accuracy"): ratio(counts[name], counts["gt_words"]) for name in names}


def _wrong_answers(figures: Counts) -> Floats:
    wrong: Floats = figures["gt_words"] - figures["correct"]
    return wrong


WORDS = Protocol(
    name="words",
    summary="word recognition: accuracy and edit distances, as written and in upper case",
    verified="scores from one edited copy of the portal's script, which divides accuracy by the submitted lines",
    options=WordOptions,
    score=_words,
    reads_texts=lambda options: True,
    lost=_wrong_answers,
    ratios=_accuracies,
    ranking="accuracy",
    kind="word",
)
MLT_SCRIPT = Protocol(
    name="mlt-script",
    summary="MLT script identification: accuracy on crops",
    verified="no official script was found",
    options=Options,
    score=_scripts,
    lost=_wrong_answers,
    ratios=_accuracies,
    ranking="accuracy",
    kind="word",
)
