"""The words of a dataset's truth, of which the weak and the strong lexicons are made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.seeded import lots
from rrcdata.core.tracks import from_video, track_texts, video_of
from rrcdata.tools.lexicon.word_rules import Rule, word_rule
from rrcdata.tools.summary import cared_text_column


def with_whole_words(labels: Labels) -> Labels:
    """A frame of a video may show only part of a word, so its track's text stands in for it where there is one."""
    if not from_video(labels).any():
        return labels
    return labels.with_regions(text=track_texts(labels).or_else(labels.regions.text))


def joined_by_video(labels: Labels) -> Labels:
    """With each video as one picture, if tracks have texts. Lists for single frames would give a track several."""
    if not from_video(labels).any() or track_texts(labels).all_null:
        return labels
    names = labels.pictures.id.map(video_of).or_else(labels.pictures.id).tolist()
    labels = labels.with_pictures(id=Texts.of(names)).take(np.argsort(names, kind="stable"))
    _, firsts = np.unique(sorted(names), return_index=True)
    offsets = np.append(labels.offsets[firsts], labels.offsets[-1])
    return replace(labels, pictures=labels.take(firsts).pictures, offsets=offsets)


def rule_for(batches: Iterable[Labels], name: str | None, min_length: int | None) -> Rule:
    """Only letters past ASCII can speak against the official rule."""
    columns = map(cared_text_column, batches)
    characters = (set("".join(texts[texts.matches("[^[:ascii:]]")].distinct())) for texts in columns)
    return word_rule(name, min_length, map("".join, characters))


def readable_texts(labels: Labels) -> Texts:
    """Each region's text, or null if no lexicon is made of it."""
    return labels.regions.text.replaced(~labels.regions.cared | labels.accompanying(), None)


def true_words(labels: Labels, rule: Rule, log: Log) -> Texts:
    """Each region's lexicon entry, or null."""
    words = _entries(labels, rule, log)
    if words.all_null:
        raise refusal("no-words")
    return words


def all_true_words(batches: Iterable[Labels], rule: Rule, log: Log) -> set[str]:
    remembered = cache(rule)  # the words of a large set come again in every batch
    words = {word for labels in batches for word in _entries(labels, remembered, log).distinct() if word}
    if not words:
        raise refusal("no-words")
    return words


def _entries(labels: Labels, rule: Callable[[str], str | None], log: Log) -> Texts:
    texts = readable_texts(labels)
    words = texts.map(rule)
    labels.flag_regions(log, "not-words", texts.present & ~words.present, texts.__getitem__)
    return words


def words_by_picture(labels: Labels, words: Texts) -> Iterator[list[str]]:
    """Each picture's entries, with their repeats."""
    remaining = iter(words)
    for count in labels.counts.tolist():
        yield list(filter(None, islice(remaining, count)))


@dataclass(frozen=True)
class Distractors:
    """Fills a picture's list up to `size`. The draw depends only on the pool, the seed and the picture's id."""

    pool: list[str]  # sorted, and without repeats
    size: int
    seed: int

    def filled(self, own: Sequence[str], picture_id: str) -> list[str]:
        chosen = set(own)
        draws = self._draws(picture_id)
        while len(draws) and (lacking := self.size - len(chosen)) > 0:
            chosen.update(map(self.pool.__getitem__, draws[:lacking].tolist()))
            draws = draws[lacking:]
        return sorted(chosen)

    def _draws(self, picture_id: str) -> Ints:
        if len(self.pool) > 8 * self.size:
            # So few repeats that three times the draws always suffice, and cheaper than a shuffle.
            return (lots(self.seed, picture_id, 3 * self.size + 64) % len(self.pool)).astype(np.int64)
        return np.argsort(lots(self.seed, picture_id, len(self.pool)), kind="stable")

    def flag_other_sizes(self, labels: Labels, own_words: Sequence[Sequence[str]], log: Log) -> None:
        """`own_words` are each picture's, without repeats."""
        lengths = np.array(list(map(len, own_words)))
        cause = f"it has more than {self.size} words of its own; all were kept"
        labels.flag_pictures(log, "lexicon-size", lengths > self.size, cause=cause)
        pool = set(self.pool)
        beyond_pool = np.array([len(set(own) - pool) for own in own_words])
        cause = f"the pool of {len(pool)} words is too small to reach {self.size}"
        labels.flag_pictures(log, "lexicon-size", len(pool) + beyond_pool < self.size, cause=cause)
