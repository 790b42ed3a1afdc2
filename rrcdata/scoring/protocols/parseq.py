"""The accuracy of recognisers on crops, as PARSeq's test script gives it and most papers since report it."""

import re
import string
import unicodedata
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, ratio
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.scoring.edits import Edits
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.picture_texts import crop_matches, crop_texts, require_texts
from rrcdata.scoring.protocol import Counts, Protocol, Tally
from rrcdata.scoring.protocols.crops import wrong_answers

_OUTSIDE = {
    "36": re.compile("[^0-9a-z]"),
    "62": re.compile("[^0-9a-zA-Z]"),
    "94": re.compile(f"[^0-9a-zA-Z{re.escape(string.punctuation)}]"),
}


class ParseqOptions(Options):
    charset: Literal["36", "62", "94"] = Field(
        "36", description="What is compared: digits and letters without case, with case, or with punctuation too."
    )
    max_length: int = Field(25, ge=1, description="Crops whose truth is longer are skipped.")


def _in_ascii(label: str) -> str:
    label = "".join(label.split())
    return label if label.isascii() else unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()


def _fitted(charset: str, text: str) -> str:
    return _OUTSIDE[charset].sub("", text.lower() if charset == "36" else text)


def _score(paired: PairedLabels, options: ParseqOptions, log: Log) -> Tally:
    require_texts(paired, log)
    truth = paired.truth
    fitted = partial(_fitted, options.charset)

    def label_of(text: str) -> str:
        """Empty for a crop that is skipped. Its length is judged with its punctuation still on."""
        label = _in_ascii(text)
        return fitted(label) if len(label) <= options.max_length else ""

    texts = crop_texts(paired, np.ones(len(truth.pictures), bool), log)
    labels = texts.truth.map(label_of)
    scored = labels.sizes() > 0
    skipped = ~scored & (truth.per_picture(texts.cared) > 0)
    cause = f"its text is longer than {options.max_length} or has nothing of the charset, so parseq skips it"
    truth.flag_pictures(log, "not-scored", skipped, cause=cause, cure="", severity="info")

    answers = texts.predicted.map(fitted).replaced(~scored, "")
    edits = Edits.between(labels, answers, str)
    distance = edits.counts()["errors"]
    correct = scored & (distance == 0)
    counts = {
        "correct": correct.astype(np.int64),
        "gt_words": scored.astype(np.int64),
        "skipped": skipped.astype(np.int64),
        "ned_sum": ratio(distance, np.maximum(labels.lengths(), answers.lengths())),
    }
    cared = texts.cared & scored[truth.owner]
    kept = texts.kept & scored[paired.found.owner]
    return Tally(counts, cared, kept, crop_matches(paired, cared, kept, correct), edits=edits)


def _ratios(counts: Counts) -> dict[str, Floats]:
    scored = counts["gt_words"]
    return {"accuracy": ratio(counts["correct"], scored), "one_minus_ned": ratio(scored - counts["ned_sum"], scored)}


PARSEQ = Protocol(
    name="parseq",
    summary="Recognition of crops as in PARSeq: accuracy and 1 - normalised edit distance, within a charset",
    verified="scores from the authors' code",
    options=ParseqOptions,
    score=_score,
    reads_texts=lambda options: True,
    ignores_case=lambda options: options.charset == "36",
    ratios=_ratios,
    ranking="accuracy",
    kind="word",
    truth_size="gt_words",
    unlisted=("ned_sum",),
    lost=wrong_answers,
)
