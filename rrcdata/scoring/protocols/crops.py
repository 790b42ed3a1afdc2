"""Protocols for cropped words: recognition, and MLT's script identification."""

import re
from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, Mask, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.scoring.matching import require
from rrcdata.scoring.pairing import PairedLabels, plain_texts
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally

_OTHER = re.compile("[^A-Za-z0-9]")


class WordOptions(Options):
    alphanumeric: bool = Field(False, description="Compare only A-Z, a-z and 0-9, deleting all else from both texts.")
    skip_non_alphanumeric: bool = Field(False, description="Leave out words whose truth has any other character.")
    min_length: int = Field(0, ge=0, description="Leave out words whose truth, as compared, is shorter.")


def _answers(paired: PairedLabels, words: Ints, column: Texts, log: Log) -> tuple[Texts, Ints]:
    """For each word, the first value that its picture's prediction has, and that region's index or -1."""
    pictures = paired.truth.owner[words]
    index = np.where(paired.found.counts[pictures] > 0, paired.found.offsets[pictures], -1)
    paired.truth.flag_regions(log, "no-answer", _mask(words[index < 0], paired))
    return Texts.concat([column, Texts.of([""])])[np.where(index < 0, len(column), index)], index


def _mask(words: Ints, paired: PairedLabels) -> Mask:
    return np.bincount(words, minlength=len(paired.truth.regions)) > 0


def _tally(paired: PairedLabels, words: Ints, answers: Ints, correct: Mask, values: dict[str, Any]) -> Tally:
    counts = {name: paired.truth.per_picture(value, words) for name, value in values.items()}
    counts = {"gt_words": paired.truth.per_picture(_mask(words, paired))} | counts
    given = answers >= 0
    kept = np.bincount(answers[given], minlength=len(paired.found.regions)) > 0
    return Tally(counts, _mask(words, paired), kept, Matches(words[given], answers[given], correct[given]))


def _cared_words(paired: PairedLabels, log: Log) -> Ints:
    cause, cure = "a do-not-care crop, so left out of the score", "Transcribe it to have it scored."
    paired.truth.flag_regions(log, "not-scored", paired.truth.regions.ignore, cause=cause, cure=cure)
    return np.flatnonzero(~paired.truth.regions.ignore)


def _words(paired: PairedLabels, options: WordOptions, log: Log) -> Tally:
    from rapidfuzz.distance import Levenshtein

    def compared(texts: Texts) -> Texts:
        return Texts.of([_OTHER.sub("", text) for text in texts]) if options.alphanumeric else texts

    require(paired, "text", log)
    index = _cared_words(paired, log)
    written = plain_texts(paired.truth)[index]
    keep = np.array([len(text) >= options.min_length for text in compared(written)], bool)
    if options.skip_non_alphanumeric:
        keep &= np.array([not _OTHER.search(text) for text in written], bool)
    answers, given = _answers(paired, index[keep], plain_texts(paired.found), log)
    words, answers = compared(written[keep]), compared(answers)
    lengths, values = list(map(len, words)), {}
    for suffix, case in [("", None), ("_upper", str.upper)]:
        pairs = zip(words, answers, strict=True)
        distance = np.array([Levenshtein.distance(*pair, processor=case) for pair in pairs], np.int64)
        values["correct" + suffix] = distance == 0
        values["edit_distance_sum" + suffix] = distance
        values["normalized_edit_distance_sum" + suffix] = ratio(distance, lengths)  # by the truth's length, uncapped
    return _tally(paired, index[keep], given, values["correct"], values)


def _scripts(paired: PairedLabels, options: Options, log: Log) -> Tally:
    require(paired, "script", log)
    index = np.arange(len(paired.truth.regions))  # an unreadable crop still has a script
    answers, given = _answers(paired, index, paired.found.regions.script, log)
    correct = answers == paired.truth.regions.script
    return _tally(paired, index, given, correct, {"correct": correct})


def _accuracies(counts: Counts) -> dict[str, Floats]:
    names = [name for name in counts if name.startswith("correct")]
    return {name.replace("correct", "accuracy"): ratio(counts[name], counts["gt_words"]) for name in names}


WORDS = Protocol(
    name="words",
    summary="word recognition: accuracy and edit distances, as written and in upper case",
    verified="scores from one edited copy of the portal's script, which divides accuracy by the submitted lines",
    options=WordOptions,
    score=_words,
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
    ratios=_accuracies,
    ranking="accuracy",
    kind="word",
)
