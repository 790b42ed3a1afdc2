"""Building weak, strong and generic lexicons, and character dictionaries."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from rrcdata.core.arrays import present
from rrcdata.core.dataset import Dataset
from rrcdata.core.extras import require
from rrcdata.core.findings import NOT_JSON, Log, Result, RrcdataError, misuse, refusal
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels
from rrcdata.core.seeded import lots
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, StrPath
from rrcdata.files.staging import origins, staged, write_file
from rrcdata.formats.reading import Input, listed, load, public
from rrcdata.formats.recognition import recognise
from rrcdata.tools.summary import cared_texts
from rrcdata.tools.word_lists import LexiconInput, Rule, list_lines, read_lexicon, word_rule

_PROSE = str.maketrans("’‘“”—–;", "''\"\"   ")  # typeset punctuation, which the rule does not know
GENERIC_SIZE = 90_000


@dataclass(frozen=True, kw_only=True)
class WordList(Result):
    entries: int
    destination: str | None
    words: tuple[str, ...] = field(repr=False, metadata=NOT_JSON)


@dataclass(frozen=True, kw_only=True)
class StrongLexicons(Result):
    images: int
    true_words: int  # pairs of a picture and one of its own words
    pool: int
    destination: str | None
    lexicons: dict[str, list[str]] = field(repr=False, metadata=NOT_JSON)  # by id; filled if nothing is written


def true_words(labels: Labels, rule: Rule, log: Log) -> list[str | None]:
    """Each region's lexicon entry, or None."""
    regions = labels.regions
    read = present(regions.text) & ~regions.ignore & ~labels.accompanying_chars()
    entry = {text: rule(text) for text in set(regions.text[read].tolist())}
    words = [entry[text] if is_read else None for text, is_read in zip(regions.text, read.tolist(), strict=True)]
    labels.flag_regions(log, "not-words", read & np.array([word is None for word in words], bool), regions.text.item)
    if not any(words):
        raise refusal("no-words")
    return words


def _finish(
    words: Sequence[str], destination: StrPath | None, log: Log, force: bool, sources: Iterable[str]
) -> WordList:
    if destination is not None:
        write_file(destination, "".join(word + "\n" for word in words), log, force=force, sources=sources)
    return WordList(
        findings=log.findings,
        entries=len(words),
        destination=None if destination is None else os.fspath(destination),
        words=tuple(words),
    )


@public
def weak(
    truth: Input,
    destination: StrPath | None = None,
    *,
    rule: str = "official",
    min_length: int | None = None,
    from_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    force: bool = False,
) -> WordList:
    """All the words of a dataset, sorted. `rule` is "official" (3 letters or more) or "any-script" (2 or more)."""
    log, chosen = Log(), word_rule(rule, min_length)
    labels = load(truth, log, from_format, encoding, skip_invalid=skip_invalid)
    return _finish(sorted(set(filter(None, true_words(labels, chosen, log)))), destination, log, force, origins(labels))


@public
def strong(
    truth: Input,
    destination: StrPath | None = None,
    *,
    size: int = 100,
    seed: int = 0,
    pool: LexiconInput | None = None,
    rule: str = "official",
    min_length: int | None = None,
    from_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    force: bool = False,
) -> StrongLexicons:
    """For each picture, its own words and distractors from the weak list (or from `pool`), sorted."""
    log, chosen = Log(), word_rule(rule, min_length)
    labels = load(truth, log, from_format, encoding, skip_invalid=skip_invalid)
    words = true_words(labels, chosen, log)
    other = None if pool is None else read_lexicon(pool, encoding)
    distractors = sorted(set(filter(None, map(chosen, other.everything().values()) if other else words)))
    own = [tuple(set(filter(None, group))) for group in labels.grouped(words)]
    lengths, known = np.array(list(map(len, own))), set(distractors)
    reachable = np.array([len(known) + sum(word not in known for word in group) for group in own])
    labels.flag_pictures(
        log, "lexicon-size", lengths > size, cause=f"it has more than {size} words of its own; all were kept"
    )
    labels.flag_pictures(
        log, "lexicon-size", reachable < size, cause=f"the pool of {len(known)} words is too small to reach {size}"
    )
    ids = labels.pictures.id.tolist()
    lists = ((key, _fill(group, distractors, size, seed, key)) for key, group in zip(ids, own, strict=True))
    if destination is not None:
        sources = chain(origins(labels), other.paths if other else ())
        with staged(destination, log, force=force, sources=sources, stale=(".txt",)) as out:
            for key, entries in progress(lists, len(ids), "writing"):
                out.lines(prefixed(key, "voc_") + ".txt", entries)
    return StrongLexicons(
        findings=log.findings,
        images=len(ids),
        true_words=int(lengths.sum()),
        pool=len(distractors),
        destination=None if destination is None else os.fspath(destination),
        lexicons=dict(lists),
    )


def _fill(own: Sequence[str], pool: list[str], size: int, seed: int, picture_id: str) -> list[str]:
    if len(pool) > 8 * size:  # so few repeats that three times the draws always suffice, and cheaper than a shuffle
        draws = (lots(seed, picture_id, 3 * size + 64) % len(pool)).tolist()
    else:
        draws = np.argsort(lots(seed, picture_id, len(pool)), kind="stable").tolist()
    chosen = set(own)
    for i in draws:
        if len(chosen) >= size:
            break
        chosen.add(pool[i])
    return sorted(chosen)


@public
def generic(
    sources: Input | Sequence[Input] = (),
    destination: StrPath | None = None,
    *,
    size: int | None = None,
    language: str | None = None,
    rule: str = "official",
    min_length: int | None = None,
    from_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    force: bool = False,
) -> WordList:
    """The words of lists, texts or datasets, most frequent first; then, with `language`, its commonest words.

    `size` is 90,000 with a language, and otherwise has no limit.
    """
    log, chosen, inputs = Log(), word_rule(rule, min_length), listed(sources)
    if not inputs and language is None:
        raise misuse("there is nothing to take words from", "Name word lists, texts or datasets, or --language en.")
    counts: Counter[str] = Counter()
    paths: list[str] = []
    for source in inputs:
        for text, count in Counter(_texts(source, from_format, encoding, skip_invalid, paths, log)).items():
            counts[chosen(text) or ""] += count
    ranked = chain(sorted(counts, key=lambda word: (-counts[word], word)), map(chosen, _commonest(language)))
    words = list(islice(_distinct(ranked), size or (GENERIC_SIZE if language else None)))
    if not words:
        raise refusal("no-words")
    return _finish(words, destination, log, force, paths)


def _texts(
    given: Input, format: str | None, encoding: str | None, skip_invalid: bool, paths: list[str], log: Log
) -> list[str]:
    """A dataset's transcriptions; of any other text, what stands between blanks."""
    if not isinstance(given, Dataset) and format is None:
        source = Source(given, encoding)
        try:
            recognise(source)
        except RrcdataError as error:
            if error.findings[0].code not in ("unrecognised", "empty-source"):
                raise
            names = source.select((".txt",))
            paths += [str(source.path), *map(source.where, names)]
            lines = (line.translate(_PROSE) for name in names for line in list_lines(source, name))
            return [word for line in lines for word in line.split()]
    labels = load(given, log, format, encoding, skip_invalid=skip_invalid)
    paths += origins(labels)
    return cared_texts(labels)


def _commonest(language: str | None) -> Iterable[str]:
    if language is None:
        return ()
    wordfreq = require("wordfreq", "wordfreq")
    if language not in (languages := wordfreq.available_languages()):
        raise misuse(f"wordfreq has no language {language}", f"It has {', '.join(sorted(languages))}.")
    words: Iterable[str] = wordfreq.iter_wordlist(language)
    return words


def _distinct(words: Iterable[str | None]) -> Iterator[str]:
    seen: set[str] = set()
    for word in words:
        if word and word not in seen:
            seen.add(word)
            yield word


@public
def charset(
    sources: Input | Sequence[Input],
    destination: StrPath | None = None,
    *,
    min_count: int = 1,
    space: bool = False,
    from_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    force: bool = False,
) -> WordList:
    """The characters of the readable texts, by code point. Trainers add the space themselves, unless `space`."""
    log = Log()
    datasets = [load(source, log, from_format, encoding, skip_invalid=skip_invalid) for source in listed(sources)]
    counts = Counter(chain.from_iterable("".join(cared_texts(labels)) for labels in datasets))
    unwanted = "\r\n" if space else "\r\n "
    characters = sorted(c for c, count in counts.items() if count >= min_count and c not in unwanted)
    if not characters:
        raise refusal("no-words", cause="there are no characters to list", cure="Use labels that have texts.")
    return _finish(characters, destination, log, force, origins(*datasets))
