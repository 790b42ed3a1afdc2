"""Holding a lexicon against the truth."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Unpack

from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import PLACES_KEPT, Log, Place, Result
from rrcdata.core.labels import Labels
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.tools.lexicon.spellings import Entries
from rrcdata.tools.lexicon.truth_words import rule_for, true_words, words_by_picture
from rrcdata.tools.lexicon.word_lists import Lexicon, read_lexicon
from rrcdata.tools.lexicon.word_rules import Rule, key_of, reduced
from rrcdata.tools.summary import cared_text_column


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """Words are distinct ones; with a lexicon for each picture, they are distinct within a picture."""

    rule: str
    entries: int
    words: int
    covered: int
    coverage: float
    occurrence_coverage: float
    missing: tuple[str, ...]
    added: int | None  # entries that the official list lacks
    added_answers: tuple[str, ...] | None  # those of them that are answers of this truth


class _TrueWord(NamedTuple):
    text: str
    occurrences: int
    covered: bool


@public
def audit(
    lexicon: LexiconInput,
    *,
    gt: Input,
    against: LexiconInput | None = None,
    rule: str | None = None,
    min_length: Positive | None = None,
    gt_format: str | None = None,
    **reading: Unpack[ReadingKeywords],
) -> Audit:
    """How much of the truth a lexicon covers, ignoring case, and which answers it adds to an official list."""
    options = ReadOptions.of(reading)
    log = Log()
    labels = load(gt, replace(options, from_format=gt_format), log)
    chosen = rule_for(labels, rule, min_length)
    audited = read_lexicon(lexicon, options.encoding)
    entries = audited.everything()
    words = _distinct_words(labels, chosen, audited)
    covered = [word for word in words if word.covered]

    added = None
    answers = None
    if against is not None:
        added = _added(entries, read_lexicon(against, options.encoding).everything())
        answers = tuple(sorted(added & _answer_keys(labels, chosen)))
    if answers:
        log.add("test-answers", *(Place(detail=word) for word in answers[:PLACES_KEPT]), count=len(answers))
    return Audit(
        findings=log.findings,
        rule=chosen.name,
        entries=len(entries),
        words=len(words),
        covered=len(covered),
        coverage=len(covered) / len(words),
        occurrence_coverage=_occurrences(covered) / _occurrences(words),
        missing=tuple(sorted({word.text for word in words if not word.covered})),
        added=None if added is None else len(added),
        added_answers=answers,
    )


def _distinct_words(labels: Labels, rule: Rule, lexicon: Lexicon) -> list[_TrueWord]:
    """Those of the whole truth or, if each picture has a list of its own, those of each picture."""
    lists = lexicon.for_pictures(labels.pictures.id.tolist())
    words = true_words(labels, rule, Log())
    if not lexicon.by_picture:
        return _looked_up(words[words.present], lexicon.shared.spellings())
    distinct = []
    for own, listed in zip(words_by_picture(labels, words), lists, strict=True):
        distinct += _looked_up(own, listed.spellings() if listed else {})
    return distinct


def _looked_up(words: Iterable[str], entries: Entries) -> list[_TrueWord]:
    return [_TrueWord(word, count, key_of(word) in entries) for word, count in Counter(words).items()]


def _occurrences(words: list[_TrueWord]) -> int:
    return sum(word.occurrences for word in words)


def _answer_keys(labels: Labels, rule: Rule) -> set[str]:
    """The truth's texts, in every spelling that a lexicon may give them."""
    keys: set[str] = set()
    for text in cared_text_column(labels).distinct():
        keys.update(map(key_of, (text, rule(text) or "", reduced(text))))
    return keys


def _added(entries: Entries, official: Entries) -> set[str]:
    """An official word that was only reduced to letters and digits is no addition."""
    return entries.keys() - official.keys() - set(map(reduced, official.values()))
