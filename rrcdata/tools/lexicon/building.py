"""Building weak, strong and generic lexicons, and character dictionaries."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, Unpack

import numpy as np

from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels
from rrcdata.core.optional import require
from rrcdata.core.seeded import lots
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, StrPath, walk
from rrcdata.files.staging import Output, origins, staged, write_file
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, listed
from rrcdata.tools.lexicon.results import StrongLexicons, WordList
from rrcdata.tools.lexicon.word_files import LIST_SUFFIXES, is_dataset, list_lines, words_in
from rrcdata.tools.lexicon.word_lists import LexiconInput, is_picture_list, read_lexicon
from rrcdata.tools.lexicon.word_rules import Rule, main_scripts, script_of, word_rule
from rrcdata.tools.summary import cared_texts

_PROSE = str.maketrans("’‘“”—–;", "''\"\"   ")  # typeset punctuation, which the rule does not know
_PROSE_WORD = re.compile(r"[^\W\d]\S* (?=[^\W\d])")  # a word before another
GENERIC_SIZE = 90_000


def true_words(labels: Labels, rule: Rule, log: Log) -> list[str | None]:
    """Each region's lexicon entry, or None."""
    regions = labels.regions
    read = regions.text.present & regions.cared & ~labels.accompanying()
    entry = {text: rule(text) for text in set(regions.text[read].tolist())}
    words = [entry[text] if is_read else None for text, is_read in zip(regions.text, read.tolist(), strict=True)]
    labels.flag_regions(
        log, "not-words", read & np.array([word is None for word in words], bool), regions.text.__getitem__
    )
    if not any(words):
        raise refusal("no-words")
    return words


def _finish(
    words: Sequence[str],
    destination: StrPath | None,
    log: Log,
    force: bool,
    sources: Iterable[str],
    rule: Rule | None = None,
) -> WordList:
    if destination is not None:
        write_file(destination, "".join(word + "\n" for word in words), log, force=force, sources=sources)
    return WordList(
        findings=log.findings,
        entries=len(words),
        rule=rule.name if rule else None,
        min_length=rule.min_length if rule else None,
        destination=None if destination is None else os.fspath(destination),
        words=tuple(words),
    )


@public
def weak(
    truth: Input,
    destination: StrPath | None = None,
    *,
    rule: str | None = None,
    min_length: Positive | None = None,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> WordList:
    """All the words of a dataset, sorted.

    `rule` is "official", "any-script" or "all". By default it is the first, unless that would throw words away for
    their script or accents.
    """
    options = ReadOptions.of(reading)
    log = Log()
    labels = load(truth, options, log)
    chosen = word_rule(rule, min_length, cared_texts(labels))
    words = sorted(set(filter(None, true_words(labels, chosen, log))))
    return _finish(words, destination, log, force, origins([labels]), chosen)


@public
def strong(
    truth: Input,
    destination: StrPath | None = None,
    *,
    size: Positive = 100,
    seed: int = 0,
    pool: LexiconInput | None = None,
    rule: str | None = None,
    min_length: Positive | None = None,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> StrongLexicons:
    """For each picture, its own words and distractors from the weak list (or from `pool`), sorted."""
    options = ReadOptions.of(reading)
    log = Log()
    labels = load(truth, options, log)
    chosen = word_rule(rule, min_length, cared_texts(labels))
    words = true_words(labels, chosen, log)
    other = None if pool is None else read_lexicon(pool, options.encoding)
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
        sources = chain(origins([labels]), other.paths if other else ())
        with staged(destination, log, force=force, sources=sources) as out:
            for key, entries in progress(lists, len(ids), "writing"):
                out.lines(prefixed(key, "voc_") + ".txt", entries)
            _refuse_other_lists(out)
    return StrongLexicons(
        findings=log.findings,
        images=len(ids),
        true_words=int(lengths.sum()),
        pool=len(distractors),
        rule=chosen.name,
        min_length=chosen.min_length,
        destination=None if destination is None else os.fspath(destination),
        lexicons=dict(lists),
    )


def _refuse_other_lists(out: Output) -> None:
    """Lists from before would be read with these, and tell the words of pictures that were left out."""
    root = out.stage.root
    if root is None or not root.is_dir():
        return
    for name in walk(os.path.join(root, "")):
        if is_picture_list(name) and name not in out.stage.names:
            out.log.add("stale-files", Place(os.path.join(root, name)))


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
    size: Positive | None = None,
    language: str | None = None,
    rule: str | None = None,
    min_length: Positive | None = None,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> WordList:
    """The words of lists, texts or datasets, most frequent first; then, with `language`, its commonest words.

    `size` is 90,000 with a language, and otherwise has no limit.
    """
    options = ReadOptions.of(reading)
    log, inputs = Log(), listed(sources)
    if not inputs and language is None:
        raise misuse("there is nothing to take words from", "Name word lists, texts or datasets, or --language en.")
    paths: list[str] = []
    found = [word for source in inputs for word in _words_of(source, options, paths, log)]
    common, typical = _commonest(language)
    chosen = word_rule(rule, min_length, chain(typical, (word.text for word in found)))
    if chosen.name == "official" and language != "en":  # that rule alone would spell MüLLER
        common = map(str.upper, common)
    ranked = chain(_by_frequency(found, chosen), map(chosen, common))
    words = list(islice(_distinct(ranked), size or (GENERIC_SIZE if language else None)))
    if not words:
        raise refusal("no-words")
    return _finish(words, destination, log, force, paths, chosen)


class _Seen(NamedTuple):
    text: str
    frequency: float
    rank: int  # its line in a list, which may have the commonest first; 0 in a text or a dataset


def _by_frequency(found: list[_Seen], rule: Rule) -> list[str]:
    frequencies: defaultdict[str, float] = defaultdict(float)
    ranks: dict[str, int] = {}
    for text, frequency, rank in found:
        if word := rule(text):
            frequencies[word] += frequency
            ranks[word] = min(rank, ranks.get(word, rank))
    return sorted(frequencies, key=lambda word: (-frequencies[word], ranks[word], word))


def _words_of(given: Dataset | StrPath, options: ReadOptions, paths: list[str], log: Log) -> list[_Seen]:
    """A dataset's transcriptions, a list's words, or of any other text what stands between blanks."""
    if isinstance(given, Dataset) or options.from_format or is_dataset(Source(given, options.encoding)):
        labels = load(given, options, log)
        paths += origins([labels])
        return [_Seen(text, count, 0) for text, count in Counter(cared_texts(labels)).items()]
    source = Source(given, options.encoding)
    names = source.select((".txt",)) or source.select(LIST_SUFFIXES)
    paths += [str(source.path), *map(source.where, names)]
    return [word for name in names for word in _words_of_file(source, name)]


def _words_of_file(source: Source, name: str) -> list[_Seen]:
    lines = list_lines(source, name)
    sample = lines[:: len(lines) // 200 + 1]
    if 2 * sum(len(_PROSE_WORD.findall(line)) > 1 for line in sample) > len(sample) and lines[0][0] not in "[{":
        counts = Counter(word for line in lines for word in line.translate(_PROSE).split())
        return [_Seen(text, count, 0) for text, count in counts.items()]
    return [
        _Seen(text, 1 if word.frequency is None else word.frequency, rank)
        for rank, word in enumerate(words_in(source, name, lines))
        for text in word.text.translate(_PROSE).split()
    ]


def _commonest(language: str | None) -> tuple[Iterable[str], list[str]]:
    """The words of a language, commonest first; and the first thousand of them, which show its letters."""
    if language is None:
        return (), []
    wordfreq = require("wordfreq", "wordfreq")
    if language not in (languages := wordfreq.available_languages()):
        raise misuse(f"wordfreq has no language {language}", f"It has {', '.join(sorted(languages))}.")
    scripts = main_scripts(islice(wordfreq.iter_wordlist(language), 1000)) | {"", "IDEOGRAPHIC", "MODIFIER"}

    def own_words() -> Iterator[str]:
        words = (word for word in wordfreq.iter_wordlist(language) if scripts.issuperset(map(script_of, word)))
        return (re.sub(r"(?<=.)σ$", "ς", word) for word in words)  # wordfreq folds the final sigma away

    return own_words(), list(islice(own_words(), 1000))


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
    min_count: Positive = 1,
    space: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> WordList:
    """The characters of the readable texts, by code point. Trainers add the space themselves, unless `space`."""
    options = ReadOptions.of(reading)
    log = Log()
    datasets = [load(source, options, log) for source in listed(sources)]
    counts = Counter(chain.from_iterable("".join(cared_texts(labels)) for labels in datasets))
    unwanted = "\r\n" if space else "\r\n "
    characters = sorted(c for c, count in counts.items() if count >= min_count and c not in unwanted)
    if not characters:
        raise refusal("no-words", cause="there are no characters to list", cure="Use labels that have texts.")
    return _finish(characters, destination, log, force, origins(datasets))
