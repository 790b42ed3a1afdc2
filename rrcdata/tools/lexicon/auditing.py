"""Holding a lexicon against the truth."""

from dataclasses import dataclass, replace
from typing import Unpack

from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import Log, Place, Result
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.tools.lexicon.building import true_words
from rrcdata.tools.lexicon.word_lists import Entries, LexiconInput, key_of, read_lexicon
from rrcdata.tools.lexicon.word_rules import reduced, word_rule
from rrcdata.tools.summary import cared_texts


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
    chosen = word_rule(rule, min_length, cared_texts(labels))
    words = read_lexicon(lexicon, options.encoding)
    lists = words.for_pictures(labels.pictures.id.tolist())
    groups = zip(labels.grouped(true_words(labels, chosen, Log())), lists, strict=True)
    seen = [
        (picture if words.by_picture else 0, word, key_of(word) in (entries or ()))
        for picture, (group, entries) in enumerate(groups)
        for word in filter(None, group)
    ]
    distinct = set(seen)
    added = answers = None
    if against is not None:
        added = _added(words.everything(), read_lexicon(against, options.encoding).everything())
        texts = set(cared_texts(labels))
        answers = sorted(added & {key_of(form) for text in texts for form in (text, chosen(text) or "", reduced(text))})
        if answers:
            log.add("test-answers", *(Place(detail=word) for word in answers[:100]), count=len(answers))
    covered = sum(has for *_, has in distinct)
    return Audit(
        findings=log.findings,
        rule=chosen.name,
        entries=len(words.everything()),
        words=len(distinct),
        covered=covered,
        coverage=covered / len(distinct),
        occurrence_coverage=sum(has for *_, has in seen) / len(seen),
        missing=tuple(sorted({word for _, word, has in distinct if not has})),
        added=None if added is None else len(added),
        added_answers=None if answers is None else tuple(answers),
    )


def _added(entries: Entries, official: Entries) -> set[str]:
    """An official word that was only reduced to letters and digits is no addition."""
    return entries.keys() - official.keys() - set(map(reduced, official.values()))
