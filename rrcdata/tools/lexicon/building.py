"""The commands that build weak, strong and generic lexicons, and character dictionaries."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Literal, Unpack

from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import prefixed
from rrcdata.files.progress import progress
from rrcdata.files.source import StrPath, walk
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output, origins, staged, write_file
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import labelled_batches, load
from rrcdata.pipeline.results import Input, listed
from rrcdata.releases.identifying import identify_batches
from rrcdata.tools.lexicon.characters import character_uses
from rrcdata.tools.lexicon.common_words import language_of, ranked_entries, words_of
from rrcdata.tools.lexicon.lexicon_files import is_picture_list
from rrcdata.tools.lexicon.reading import read_lexicon
from rrcdata.tools.lexicon.results import LexiconInput, StrongLexicons, WordList
from rrcdata.tools.lexicon.spotter_layout import write_for_pictures, write_shared
from rrcdata.tools.lexicon.truth_words import (
    Distractors,
    all_true_words,
    joined_by_video,
    rule_for,
    true_words,
    with_whole_words,
    words_by_picture,
)
from rrcdata.tools.lexicon.word_files import safely_ordered
from rrcdata.tools.lexicon.word_rules import Rule, word_rule

GENERIC_SIZE = 90_000
Layout = Literal["portal", "spotter"]


@public
def weak(
    truth: Input,
    destination: StrPath | None = None,
    *,
    rule: str | None = None,
    min_length: Positive | None = None,
    layout: Layout = "portal",
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> WordList:
    """Build a weak lexicon, which is the sorted list of all the words of a dataset.

    Args:
        truth: The labels to take the words from.
        destination: The text file to write. Without it, nothing is written.

    Returns:
        A `WordList`, which serves wherever a lexicon is asked for.

    Example:
        >>> rrcdata.lexicon.weak("gt", rule="official").words[:4]
        ('BAKERY', 'COFFEE', 'EXIT', 'HARBOUR')
    """
    options = ReadOptions.of(reading)
    log = Log()
    batches = labelled_batches(truth, options, log)
    chosen = rule_for(map(with_whole_words, batches), rule, min_length)
    words = safely_ordered(sorted(all_true_words(map(with_whole_words, batches.shown_as("listing")), chosen, log)))
    sources = origins(batches)
    if layout == "spotter" and destination is not None:
        return _spotter_list(words, destination, _weak_stem(batches), log, force=force, sources=sources, rule=chosen)
    return _word_list(words, destination, log, force=force, sources=sources, rule=chosen)


def _weak_stem(batches: Spool) -> str:
    """What the spotters call a dataset's weak list. They give that of IC13 the name of IC15's."""
    release = identify_batches(batches, Log())
    return "ch4_test_vocabulary" if release and release.name in ("ic13-test", "ic15-test") else "weak_voc"


@public
def strong(
    truth: Input,
    destination: StrPath | None = None,
    *,
    size: Positive = 100,
    seed: int = 0,
    pool: LexiconInput | Sequence[StrPath] | None = None,
    rule: str | None = None,
    min_length: Positive | None = None,
    layout: Layout = "portal",
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> StrongLexicons:
    """Build a strong lexicon for each picture, which is a sorted list of its own words among some others.

    Args:
        truth: The labels to take the words from.
        destination: The folder or zip to write, which gets a `voc_<id>.txt` for each picture. Without it, nothing is
            written.
        size: The number of entries in each list.
        seed: Fixes the random choice of the other words.
        pool: The lexicon, or the list of lexicon files, that the other words come from. By default, they are the
            dataset's own.

    Returns:
        A `StrongLexicons`, which serves wherever a lexicon is asked for.

    Example:
        >>> rrcdata.lexicon.strong("gt", size=5, rule="official").lexicons["img_1"]
        ['BAKERY', 'JOE', 'OPEN', 'SALE', 'TEA']
    """
    options = ReadOptions.of(reading)
    log = Log()
    labels = joined_by_video(with_whole_words(load(truth, options, log)))
    chosen = rule_for([labels], rule, min_length)
    words = true_words(labels, chosen, log)
    if pool is None:
        pool_words = words.distinct()
        pool_paths: tuple[str, ...] = ()
    else:
        pools = [read_lexicon(each, options.encoding) for each in _pools(pool)]
        pool_words = [chosen(word) for lexicon in pools for word in lexicon.originals()]
        pool_paths = tuple(path for lexicon in pools for path in lexicon.paths)
    distractors = Distractors(_sorted_entries(pool_words), size, seed)
    own_words = [tuple(set(own)) for own in words_by_picture(labels, words)]
    distractors.flag_other_sizes(labels, own_words, log)

    ids = labels.pictures.id.tolist()
    lists = map(safely_ordered, map(distractors.filled, own_words, ids))
    if destination is None:
        lexicons = dict(zip(ids, lists, strict=True))
    else:
        lexicons = {}  # they are written one by one, and never held together
        with staged(destination, log, force=force, sources=chain(origins([labels]), pool_paths)) as out:
            shown = progress(lists, len(ids), "writing")
            if layout == "spotter":
                write_for_pictures(labels, shown, chosen, out)
            else:
                for picture_id, entries in zip(ids, shown, strict=True):
                    out.lines(prefixed(picture_id, "voc_") + ".txt", entries)
            _refuse_other_lists(out)
    return StrongLexicons(
        findings=log.findings,
        images=len(ids),
        true_words=sum(map(len, own_words)),
        pool=len(distractors.pool),
        rule=chosen.name,
        min_length=chosen.min_length,
        layout=layout,
        destination=None if destination is None else os.fspath(destination),
        lexicons=lexicons,
    )


def _pools(pool: Any) -> list[LexiconInput]:
    """A list holds words, unless all of it is paths."""

    def is_path(item: object) -> bool:
        return isinstance(item, os.PathLike) or (isinstance(item, str) and "." in item and os.path.isfile(item))

    return list(pool) if isinstance(pool, list | tuple) and pool and all(map(is_path, pool)) else [pool]


def _sorted_entries(words: Iterable[str | None]) -> list[str]:
    return sorted(set(filter(None, words)))


def _refuse_other_lists(out: Output) -> None:
    """Lists from before would be read with these, and tell the words of pictures that were left out."""
    root = out.stage.root
    if root is None or not root.is_dir():
        return
    for name in walk(os.path.join(root, "")):
        if is_picture_list(name) and name not in out.stage.names:
            out.log.add("stale-files", Place(os.path.join(root, name)))


@public
def generic(
    sources: Input | Sequence[Input] = (),
    destination: StrPath | None = None,
    *,
    size: Positive | None = None,
    language: str | None = None,
    rule: str | None = None,
    min_length: Positive | None = None,
    layout: Layout = "portal",
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> WordList:
    """Build a generic lexicon, which is a list of common words, the most frequent first.

    Args:
        sources: Word lists, plain texts or datasets to take the words from.
        destination: The text file to write. Without it, nothing is written.
        size: The most entries. By default, that is 90,000 with a `language`, and otherwise there is no limit.
        language: The code of a language, such as `"en"`, whose commonest words follow those of the sources. It needs
            the extra `wordfreq`.

    Returns:
        A `WordList`, which serves wherever a lexicon is asked for.

    Example:
        >>> rrcdata.lexicon.generic("sets/streets", size=3).words
        ('BUS', 'STOP', 'JOE')
    """
    options = ReadOptions.of(reading)
    log = Log()
    inputs = listed(sources)
    if not inputs and language is None:
        raise misuse("there is nothing to take words from", "Name word lists, texts or datasets, or --language en.")
    read = [words_of(source, options, log) for source in inputs]
    seen = [word for source in read for word in source.words]
    spoken = language_of(language)
    chosen = word_rule(rule, min_length, chain(spoken.typical, (word.text for word in seen)))
    if size is None and language:
        size = GENERIC_SIZE
    words = list(islice(ranked_entries(seen, spoken, chosen), size))
    if not words:
        raise refusal("no-words")
    paths = [path for source in read for path in source.paths]
    if layout == "spotter" and destination is not None:
        return _spotter_list(words, destination, "GenericVocabulary", log, force=force, sources=paths, rule=chosen)
    return _word_list(words, destination, log, force=force, sources=paths, rule=chosen)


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
    """List the characters that the readable texts use, as the dictionary that a recogniser is trained with.

    Args:
        sources: One dataset or several.
        destination: The text file to write, with a character on each line. Without it, nothing is written.
        min_count: Leaves out the characters that occur less often than this.
        space: Lists the space too. Most trainers add it themselves.

    Returns:
        A `WordList`, whose `words` are the characters in the order of their code points.

    Example:
        >>> rrcdata.lexicon.charset("gt", min_count=5).words
        ('0', 'A', 'E', 'R')
    """
    options = ReadOptions.of(reading)
    log = Log()
    datasets = [labelled_batches(source, options, log).shown_as("counting") for source in listed(sources)]
    counts = character_uses(chain(*datasets))
    unwanted = "\r\n" if space else "\r\n "
    characters = sorted(each for each, count in counts.items() if count >= min_count and each not in unwanted)
    if not characters:
        raise refusal("no-words", cause="there are no characters to list", cure="Use labels that have texts.")
    return _word_list(characters, destination, log, force=force, sources=origins(chain(*datasets)))


def _word_list(
    words: Sequence[str],
    destination: StrPath | None,
    log: Log,
    *,
    force: bool,
    sources: Iterable[str],
    rule: Rule | None = None,
) -> WordList:
    """The result, which is also written if there is a destination."""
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


def _spotter_list(
    words: Sequence[str], destination: StrPath, stem: str, log: Log, *, force: bool, sources: Iterable[str], rule: Rule
) -> WordList:
    path, pair_list = write_shared(words, destination, stem, rule, log, force=force, sources=sources)
    result = _word_list(words, None, log, force=force, sources=(), rule=rule)
    return replace(result, destination=path, pair_list=pair_list)
