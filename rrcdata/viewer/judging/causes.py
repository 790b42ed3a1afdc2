"""The causes that a word or a detection can be given, and which of them each protocol knows."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.scoring.edits import Edits, levenshtein
from rrcdata.scoring.running import Run


class Cause(NamedTuple):
    key: str
    name: str
    meaning: str
    outcome: Literal["correct", "error", "ignored"]


OK = Cause("ok", "Correct", "found as the protocol asks", "correct")
COMPARED = Cause("compared", "Counted", "part of its picture's text, which is compared as a whole", "correct")
IGNORED = Cause("ignored", "Not counted", "do-not-care, or left out by the protocol", "ignored")
MISSED = Cause("missed", "Missed", "a word with no free detection near", "error")
FALSE = Cause("false", "False alarm", "a detection that stands for no word", "error")
DUPLICATE = Cause("duplicate", "Duplicate", "a word that is found more than once", "error")
LOOSE = Cause("loose", "Loose box", "the detection overlaps its word too little to match", "error")
PARTIAL = Cause("partial", "Partial credit", "matched, but the outline fits too poorly for the full credit", "error")
SPLIT = Cause("split", "Split", "a word in several pieces", "error")
MERGED = Cause("merged", "Merged", "several words in one detection", "error")
WRONG = Cause("wrong", "Wrong text", "in the right place, with the wrong text", "error")
SWITCH = Cause("switch", "Identity switch", "found, but by another track than last time", "error")

_WRONG_SCRIPT = WRONG._replace(name="Wrong script", meaning="in the right place, with the wrong script")
_MISREAD = WRONG._replace(meaning="read as something else")
_UNANSWERED = MISSED._replace(name="No answer", meaning="a crop for which nothing was predicted")
_FURTHER_HIT = DUPLICATE._replace(meaning="a further hit on a line, which this protocol counts too", outcome="correct")
_MASKED_OUT = MISSED._replace(meaning="a character that the mask does not show well enough")
_OF_MASKS = {
    "pixels": [_MASKED_OUT],
    "atoms": [
        _MASKED_OUT,
        SPLIT._replace(meaning="a character in several pieces"),
        MERGED._replace(meaning="a character that is joined to another"),
    ],
}
_OF_EDITS = [
    Cause("substitutions", "Substituted", "read as something else", "error"),
    Cause("deletions", "Missing", "in the truth, and not in the prediction", "error"),
    Cause("insertions", "Added", "in the prediction, and not in the truth", "error"),
]


def with_outcome(causes: Sequence[Cause], outcome: str) -> Mask:
    return np.array([cause.outcome == outcome for cause in causes], bool)


def region_causes(run: Run) -> list[Cause]:
    """Those that can occur, in the order of the table."""
    if run.protocol.kind == "pixels":
        return [OK, *_OF_MASKS[run.protocol.name], IGNORED]
    if run.protocol.kind == "scene":
        return [OK, *_of_places(run), IGNORED]
    crops = run.paired.truth.pictures.kind == "word"
    of_crops = [OK, *_of_crops(run)] if crops.any() else []
    return [*of_crops, IGNORED] if crops.all() else [*of_crops, COMPARED, IGNORED]


def edit_causes(edits: Edits) -> list[Cause]:
    """Those that can occur. Without an order, no word stands in the place of another."""
    return [cause for cause in _OF_EDITS if edits.align is levenshtein or cause.key != "substitutions"]


def _of_places(run: Run) -> list[Cause]:
    tally = run.tally
    causes = [MISSED, FALSE, _FURTHER_HIT if "duplicates" in tally.counts else DUPLICATE, LOOSE, SPLIT, MERGED]
    if run.protocol.reads_texts(run.options):
        causes.append(WRONG)
    elif "located" in tally.counts:
        causes.append(_WRONG_SCRIPT)
    elif tally.credit is not None:
        causes.append(PARTIAL)
    return [*causes, SWITCH] if tally.videos else causes


def _of_crops(run: Run) -> list[Cause]:
    if not run.protocol.reads_texts(run.options):
        return [_WRONG_SCRIPT._replace(meaning="taken for another script"), _UNANSWERED]
    wordless = run.paired.truth.per_picture(run.tally.cared) == 0
    has_strays = (run.tally.kept & wordless[run.paired.found.owner]).any()
    return [_MISREAD, _UNANSWERED, FALSE] if has_strays else [_MISREAD, _UNANSWERED]
