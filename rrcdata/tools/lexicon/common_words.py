"""The words of lists, texts, datasets and languages, commonest first, of which a generic lexicon is made."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from rrcdata.core.findings import Log, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.optional import require
from rrcdata.core.sampling import spread_sample
from rrcdata.core.scripts import script_of
from rrcdata.files.source import Source, StrPath
from rrcdata.files.staging import origins
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.tools.lexicon.lexicon_files import list_files
from rrcdata.tools.lexicon.pair_lists import is_pair_list, pair_in, with_pair_lists
from rrcdata.tools.lexicon.word_files import is_dataset, list_lines, words_in
from rrcdata.tools.lexicon.word_rules import Rule, main_scripts
from rrcdata.tools.summary import texts_of_one_level

_PROSE = str.maketrans("’‘“”—–;", "''\"\"   ")  # typeset punctuation, which the rule does not know
_PROSE_WORD = re.compile(r"(?<!\S)(?>\S*?[^\W\d])\S*+ (?=[^\W\d])")  # a word before another
_SAMPLED_LINES = 200
_TYPICAL_WORDS = 1000


class Seen(NamedTuple):
    text: str
    frequency: float
    rank: int = 0  # its line in a list, which may have the commonest first; 0 in a text or a dataset


class SourceWords(NamedTuple):
    words: list[Seen]
    paths: list[str]  # that they were read from


class Language(NamedTuple):
    name: str | None
    words: Iterable[str]  # commonest first
    typical: list[str]  # the first of them, which show its letters


def words_of(given: Dataset | StrPath, options: ReadOptions, log: Log) -> SourceWords:
    """A dataset's transcriptions, a list's words, or of any other text what stands between blanks."""
    if isinstance(given, Dataset) or options.from_format:
        return _words_of_labels(load(given, options, log))
    source = Source(given, options.encoding)
    if is_dataset(source):
        return _words_of_labels(load(given, options, log))
    names = list_files(source)
    lists = [pair_list or name for name, pair_list in with_pair_lists(names).items()]
    words = [word for name in lists for word in _words_of_file(source, name)]
    return SourceWords(words, [str(source.path), *map(source.where, names)])


def _words_of_labels(labels: Labels) -> SourceWords:
    return SourceWords(_counted(texts_of_one_level(labels)), list(origins([labels])))


def _counted(texts: Iterable[str]) -> list[Seen]:
    return [Seen(text, count) for text, count in Counter(texts).items()]


def _words_of_file(source: Source, name: str) -> list[Seen]:
    lines = list_lines(source, name)
    if is_pair_list(name, lines):
        return [Seen(pair_in(line).original, 1, rank) for rank, line in enumerate(lines)]
    if _is_prose(lines):
        return _counted(chain.from_iterable(map(_between_blanks, lines)))
    seen = []
    for rank, entry in enumerate(words_in(source, name, lines)):
        frequency = 1 if entry.frequency is None else entry.frequency
        for text in _between_blanks(entry.text):
            seen.append(Seen(text, frequency, rank))
    return seen


def _between_blanks(text: str) -> list[str]:
    return text.translate(_PROSE).split()


def _is_prose(lines: list[str]) -> bool:
    """Whether most lines have several words in a row, and the file is not JSON."""
    sample = spread_sample(lines, _SAMPLED_LINES)
    sentences = sum(len(_PROSE_WORD.findall(line)) > 1 for line in sample)
    return 2 * sentences > len(sample) and lines[0][0] not in "[{"


def language_of(language: str | None) -> Language:
    if language is None:
        return Language(None, (), [])
    wordfreq = require("wordfreq", "wordfreq")
    if language not in (languages := wordfreq.available_languages()):
        raise misuse(f"wordfreq has no language {language}", f"It has {', '.join(sorted(languages))}.")
    scripts = main_scripts(islice(wordfreq.iter_wordlist(language), _TYPICAL_WORDS)) | {"", "IDEOGRAPHIC", "MODIFIER"}

    def own_words() -> Iterator[str]:
        for word in wordfreq.iter_wordlist(language):
            if scripts.issuperset(map(script_of, word)):
                yield re.sub(r"(?<=.)σ$", "ς", word)  # wordfreq folds the final sigma away

    return Language(language, own_words(), list(islice(own_words(), _TYPICAL_WORDS)))


def ranked_entries(seen: list[Seen], language: Language, rule: Rule) -> Iterator[str]:
    """Each entry once: first those of the sources, and then the language's."""
    common = language.words
    if rule.name == "official" and language.name != "en":  # that rule alone would spell MüLLER
        common = map(str.upper, common)
    given: set[str] = set()
    for entry in chain(_by_frequency(seen, rule), map(rule, common)):
        if entry and entry not in given:
            given.add(entry)
            yield entry


def _by_frequency(seen: list[Seen], rule: Rule) -> list[str]:
    frequencies: defaultdict[str, float] = defaultdict(float)
    ranks: dict[str, int] = {}
    for text, frequency, rank in seen:
        if word := rule(text):
            frequencies[word] += frequency
            ranks[word] = min(rank, ranks.get(word, rank))
    return sorted(frequencies, key=lambda word: (-frequencies[word], ranks[word], word))
