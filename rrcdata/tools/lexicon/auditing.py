"""Holding a lexicon against the published lists and the truth."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Unpack

from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import Log, Place, Result
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import is_dictionary_word
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.releases.lexicons import Known, Words, identify_list, identify_lists, leaks_in
from rrcdata.releases.status import ReleaseStatus
from rrcdata.tools.lexicon.reading import read_lexicon
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.tools.lexicon.spellings import Entries, Listed
from rrcdata.tools.lexicon.truth_words import rule_for, true_words, with_whole_words, words_by_picture
from rrcdata.tools.lexicon.word_lists import Lexicon
from rrcdata.tools.lexicon.word_rules import Rule, key_of, reduced
from rrcdata.tools.summary import cared_text_column

_GENERIC_SIZE = 20_000  # entries, from which a list is taken for a generic one
_FEWEST_TELLING = 100  # words; a dictionary may well hold all of a smaller truth


@dataclass(frozen=True, kw_only=True)
class LexiconAudit(Result):
    """What `lexicon.audit()` found. Whatever needs a truth is `None` or empty without one.

    Attributes:
        release: The published lexicon that it is, or `None` if it is no known one.
        rule: The rule that made words of the truth's texts.
        entries: The number of distinct entries.
        words: The number of distinct words in the truth. With a lexicon for each picture, each picture's words count
            apart.
        covered: The number of those that the lexicon has.
        coverage: The same as a share, from 0 to 1.
        occurrence_coverage: That share if a word counts as often as it occurs.
        missing: The words of the truth that the lexicon lacks.
        added: The number of entries that the official list lacks, or `None` if no official list is known.
        added_answers: Those of the added entries that are words of the truth.

    Example:
        >>> audit = rrcdata.lexicon.audit(["BAKERY", "OPEN", "TAXI"], gt="gt", rule="official")
        >>> audit.entries, audit.words, audit.covered, audit.missing[:2]
        (3, 10, 2, ('COFFEE', 'EXIT'))
    """

    release: ReleaseStatus | None
    rule: str | None = None
    entries: int
    words: int | None = None
    covered: int | None = None
    coverage: float | None = None
    occurrence_coverage: float | None = None
    missing: tuple[str, ...] = ()
    added: int | None
    added_answers: tuple[str, ...] | None = None


class _TrueWord(NamedTuple):
    text: str
    occurrences: int
    covered: bool


@public
def audit(
    lexicon: LexiconInput,
    *,
    gt: Input | None = None,
    against: LexiconInput | None = None,
    rule: str | None = None,
    min_length: Positive | None = None,
    gt_format: str | None = None,
    **reading: Unpack[ReadingKeywords],
) -> LexiconAudit:
    """Say which published list a lexicon is, how much of a truth it covers, and whether test answers were added to it.

    A generic lexicon that holds the test set's words raises the score unfairly. Letter case is ignored.

    Args:
        lexicon: The lexicon to examine.
        gt: The true labels to hold it against.
        against: The official list that it should equal. The competition's generic list is known, and need not be named.

    Returns:
        A `LexiconAudit`.

    Example:
        >>> audit = rrcdata.lexicon.audit(["BAKERY", "OPEN", "TAXI"], gt="gt", against=["OPEN", "TAXI"])
        >>> audit.added_answers
        ('BAKERY',)
    """
    options = ReadOptions.of(reading)
    log = Log()
    labels = None if gt is None else with_whole_words(load(gt, replace(options, from_format=gt_format), log))
    audited = read_lexicon(lexicon, options.encoding)
    entries = audited.everything()
    known = _identify(audited, log)
    added = _added(entries, read_lexicon(against, options.encoding).everything()) if against is not None else None
    if added is None and known and known.added_to_generic:
        added = set(known.added_to_generic)
    result = LexiconAudit(
        findings=(),
        release=known.release if known else None,
        entries=len(entries),
        added=None if added is None else len(added),
    )
    if labels is not None:
        result = _with_truth(result, audited, added, labels, rule_for([labels], rule, min_length))
    if result.added_answers and (against is not None or _look_planted(result.added_answers, result.added or 0)):
        log.add("test-answers", *(Place(detail=word) for word in result.added_answers))
    if not audited.by_picture:
        _tell_of_leaks(result, audited, known, log)
    return replace(result, findings=log.findings)


def _identify(lexicon: Lexicon, log: Log) -> Known | None:
    if lexicon.by_picture:
        return identify_lists({name: _words(listed) for name, listed in lexicon.by_picture.items()}, log)
    return identify_list(_words(lexicon.shared), log)


def _words(listed: Listed) -> Words:
    return Words(listed.entries.keys(), {key_of(word) for _, word in listed.pairs()})


def _with_truth(
    result: LexiconAudit, lexicon: Lexicon, added: set[str] | None, labels: Labels, rule: Rule
) -> LexiconAudit:
    words = _distinct_words(labels, rule, lexicon)
    covered = [word for word in words if word.covered]
    return replace(
        result,
        rule=rule.name,
        words=len(words),
        covered=len(covered),
        coverage=len(covered) / len(words),
        occurrence_coverage=_occurrences(covered) / _occurrences(words),
        missing=tuple(sorted({word.text for word in words if not word.covered})),
        added_answers=None if added is None else tuple(sorted(added & _answer_keys(labels, rule))),
    )


def _look_planted(answers: tuple[str, ...], added: int) -> bool:
    """The official list is MJSynth's without its numbers and short words, and any truth has a few of those."""
    return any(map(is_dictionary_word, answers)) or 2 * len(answers) > added


def _tell_of_leaks(result: LexiconAudit, lexicon: Lexicon, known: Known | None, log: Log) -> None:
    """Of answers beyond the added ones: the words of a standard test set show them, or too good a coverage."""
    answers = result.added_answers or ()
    spellings = lexicon.shared.spellings().keys()
    named_generic = "generic" in base_name(lexicon.name.replace("\\", "/")).lower()
    leaks = list(leaks_in(Words(spellings), known.added_to_generic if known else (), named_generic=named_generic))
    for title, words in leaks:
        if len(set(words).difference(answers)) > len(words) // 10:
            cause = f"a test answer from the {title}, which the official generic list lacks"
            log.add("test-answers", *(Place(detail=word) for word in words), cause=cause)
    is_published = known is not None and known.release.status != "changed"
    if not leaks and not is_published and result.added is None and _covers_too_well(result, named_generic):
        cause = "the list holds every word of this truth, which a generic list made without it hardly ever does"
        cure = "If it is meant to be generic, name the list that it was made from with --against."
        log.add("test-answers", cause=cause, cure=cure, count=result.words)


def _covers_too_well(result: LexiconAudit, named_generic: bool) -> bool:
    words = result.words or 0
    is_generic = named_generic or result.entries >= max(_GENERIC_SIZE, 10 * words)
    return is_generic and words >= _FEWEST_TELLING and result.covered == words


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
