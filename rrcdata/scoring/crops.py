"""Protocols for cropped words: recognition, and MLT's script identification."""

import re
from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, objects, ratio
from rrcdata.core.findings import Log
from rrcdata.core.names import Options
from rrcdata.scoring.contest import Contest, plain_texts
from rrcdata.scoring.matching import require
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally

_OTHER = re.compile("[^A-Za-z0-9]")


class WordOptions(Options):
    alphanumeric: bool = Field(False, description="Compare only A-Z, a-z and 0-9, deleting all else from both texts.")
    skip_non_alphanumeric: bool = Field(False, description="Leave out words whose truth has any other character.")
    min_length: int = Field(0, ge=0, description="Leave out words whose truth, as compared, is shorter.")


def _answers(contest: Contest, words: Ints, column: Objects, log: Log) -> tuple[Objects, Ints]:
    """For each word, the first value that its picture's prediction has, and that region's index or -1."""
    pictures = contest.truth.owner[words]
    index = np.where(contest.found.counts[pictures] > 0, contest.found.offsets[pictures], -1)
    contest.truth.flag_regions(log, "no-answer", _mask(words[index < 0], contest))
    return np.append(column, "")[index], index


def _mask(words: Ints, contest: Contest) -> Mask:
    return np.bincount(words, minlength=len(contest.truth.regions)) > 0


def _tally(contest: Contest, words: Ints, answers: Ints, correct: Mask, values: dict[str, Any]) -> Tally:
    counts = {name: contest.truth.per_picture(value, words) for name, value in values.items()}
    counts = {"gt_words": contest.truth.per_picture(_mask(words, contest))} | counts
    given = answers >= 0
    kept = np.bincount(answers[given], minlength=len(contest.found.regions)) > 0
    return Tally(counts, _mask(words, contest), kept, Matches(words[given], answers[given], correct[given]))


def _cared_words(contest: Contest, log: Log) -> Ints:
    cause, cure = "a do-not-care crop, so left out of the score", "Transcribe it to have it scored."
    contest.truth.flag_regions(log, "not-scored", contest.truth.regions.ignore, cause=cause, cure=cure)
    return np.flatnonzero(~contest.truth.regions.ignore)


def _words(contest: Contest, options: WordOptions, log: Log) -> Tally:
    from rapidfuzz.distance import Levenshtein

    def compared(texts: Objects) -> Objects:
        return objects([_OTHER.sub("", text) for text in texts]) if options.alphanumeric else texts

    require(contest, "text", log)
    index = _cared_words(contest, log)
    written = plain_texts(contest.truth)[index]
    keep = np.array([len(text) >= options.min_length for text in compared(written)], bool)
    if options.skip_non_alphanumeric:
        keep &= np.array([not _OTHER.search(text) for text in written], bool)
    answers, given = _answers(contest, index[keep], plain_texts(contest.found), log)
    words, answers = compared(written[keep]), compared(answers)
    lengths, values = list(map(len, words)), {}
    for suffix, case in [("", None), ("_upper", str.upper)]:
        pairs = zip(words, answers, strict=True)
        distance = np.array([Levenshtein.distance(*pair, processor=case) for pair in pairs], np.int64)
        values["correct" + suffix] = distance == 0
        values["edit_distance_sum" + suffix] = distance
        values["normalized_edit_distance_sum" + suffix] = ratio(distance, lengths)  # by the truth's length, uncapped
    return _tally(contest, index[keep], given, values["correct"], values)


def _scripts(contest: Contest, options: Options, log: Log) -> Tally:
    require(contest, "script", log)
    index = np.arange(len(contest.truth.regions))  # an unreadable crop still has a script
    answers, given = _answers(contest, index, contest.found.regions.script, log)
    correct = answers == contest.truth.regions.script
    return _tally(contest, index, given, correct, {"correct": correct})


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
