"""Lexicons: building them, auditing them against the truth, and applying them to predictions."""

from dataclasses import dataclass
from typing import Literal

from rrcdata.core.findings import Log, Place, Result
from rrcdata.files.source import StrPath
from rrcdata.pipeline.reading import Input, load, public
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import Written, save
from rrcdata.tools.lexicon.building import charset, generic, strong, true_words, weak
from rrcdata.tools.lexicon.correction import correct
from rrcdata.tools.lexicon.word_lists import Entries, LexiconInput, key_of, read_lexicon
from rrcdata.tools.lexicon.word_rules import reduced, word_rule
from rrcdata.tools.summary import cared_texts

__all__ = ["apply", "audit", "charset", "generic", "strong", "weak"]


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


@dataclass(frozen=True, kw_only=True)
class Applied(Written):
    replaced: int
    unmatched: int


@public
def audit(
    lexicon: LexiconInput,
    *,
    gt: Input,
    against: LexiconInput | None = None,
    rule: str | None = None,
    min_length: int | None = None,
    gt_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Audit:
    """How much of the truth a lexicon covers, ignoring case, and which answers it adds to an official list."""
    log = Log()
    labels = load(gt, log, gt_format, encoding, skip_invalid=skip_invalid)
    chosen = word_rule(rule, min_length, cared_texts(labels))
    words = read_lexicon(lexicon, encoding)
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
        added = _added(words.everything(), read_lexicon(against, encoding).everything())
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


@public
def apply(
    predictions: Input,
    destination: StrPath,
    *,
    lexicon: LexiconInput,
    max_distance: int | None = None,
    unmatched: Literal["keep", "drop"] = "keep",
    from_format: str | None = None,
    to_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Applied:
    """Replace each misread word by its nearest entry. Any text beyond `max_distance` is kept or dropped.

    A text that the lexicon has, in whatever case, stays as it is. One that it could not have held is not replaced.
    """
    log = Log()
    labels = load(predictions, log, from_format, encoding, skip_invalid=skip_invalid, role="results")
    words = read_lexicon(lexicon, encoding)
    target = Target.like(labels, destination, to_format)
    corrected, changes = correct(labels, words, max_distance, unmatched, log, skip_invalid=skip_invalid)
    written = save(
        corrected,
        target,
        log,
        source=labels,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
        protected=words.paths,
    )
    return Applied(**vars(written), replaced=changes["replaced"], unmatched=changes["unmatched"])
