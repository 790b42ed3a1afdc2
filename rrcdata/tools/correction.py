"""Replacing misread texts by their nearest lexicon entries.

A lexicon knows nothing of texts that it could not have held: a list of English words says nothing about a price or a
Chinese sign. What it could have held is judged from its entries, since a file does not name its rule.
"""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

import numpy as np

from rrcdata.core.arrays import objects
from rrcdata.core.findings import Log, misuse, refusal, unless_skipped
from rrcdata.core.labels import Labels
from rrcdata.core.names import choose
from rrcdata.core.text import is_dictionary_word, trim_word
from rrcdata.tools.word_lists import Entries, Lexicon, key_of
from rrcdata.tools.word_rules import script_of, trim_any

# The letters that a recogniser takes each of these signs for.
LOOK_ALIKES = {
    "0": "ODQ", "1": "IL", "2": "Z", "3": "EB", "4": "A", "5": "S", "6": "G", "7": "T", "8": "BS", "9": "G",
    "$": "S", "@": "A", "!": "IL", "|": "IL",
}  # fmt: skip


def correct(
    labels: Labels,
    lexicon: Lexicon,
    max_distance: int | None,
    unmatched: str,
    log: Log,
    *,
    skip_invalid: bool = False,
    bare: bool = False,
) -> tuple[Labels, dict[str, int]]:
    """The corrected labels, and how many texts were `replaced` and how many stayed `unmatched`.

    Punctuation round a word stays, unless `bare`: word spotting wants the word alone.
    """
    drop = choose(unmatched, ("keep", "drop"), "choice") == "drop"
    if drop and max_distance is None:
        raise misuse("without a maximum distance no text is too far from an entry to keep", "Give --max-distance.")
    texts = labels.regions.text
    if len(texts) and not any(texts):
        raise refusal("cannot-score", cause="no prediction has a text to correct", cure="Leave the lexicon out.")
    lists = lexicon.for_pictures(labels.pictures.id.tolist())
    lacking = np.array([entries is None for entries in lists], bool) & (labels.counts > 0)
    labels.flag_pictures(log, "no-lexicon", lacking, **unless_skipped(skip_invalid, "no-lexicon"))
    log.check()
    runs: Iterable[tuple[Entries | None, list[str | None]]] = [(lexicon.shared, texts.tolist())]
    if lexicon.by_picture:
        runs = zip(lists, labels.grouped(texts.tolist()), strict=True)
    trim = _trim_of(lexicon.everything())
    nearest: list[str | None] = []
    for entries, group in runs:
        found = _Corrector(entries, trim, max_distance, bare).all(set(filter(None, group))) if entries else {}
        nearest += [found.get(text, text) if text else text for text in group]
    far = np.array([bool(old) and new is None for old, new in zip(texts, nearest, strict=True)], bool)
    corrected = np.where(far, texts, objects(nearest))
    changed = corrected != texts
    labels.flag_regions(log, "lexicon-applied", changed, lambda i: f"{texts[i]} became {corrected[i]}")
    cause = f"no entry is within {max_distance} edits, so it was {'dropped' if drop else 'kept as it is'}"
    labels.flag_regions(log, "lexicon-applied", far, texts.item, cause=cause)
    labels = labels.with_regions(text=corrected)
    return labels.keep_regions(~far) if drop else labels, {"replaced": int(changed.sum()), "unmatched": int(far.sum())}


def _trim_of(entries: Entries) -> Callable[[str], str]:
    """How the lexicon's maker took the punctuation off a word, as far as its entries show."""
    words = [word if key_of(word) == key else key for key, word in entries.items()]
    if is_dictionary_word("".join(words), 0):
        return trim_word
    return trim_any if 20 * sum(trim_any(word) != word for word in words) <= len(words) else str.strip


@cache
def _kind_of(character: str) -> str:
    """Characters of one kind stand in for each other in a lexicon: digits, or the letters of one script."""
    if character.isdecimal():
        return "0"
    if not character.isalpha():
        return character
    return script_of(character) + ("" if is_dictionary_word(character.lower()[0], 1) else "+")


class _Corrector:
    """Corrects by one list."""

    def __init__(self, entries: Entries, trim: Callable[[str], str], max_distance: int | None, bare: bool) -> None:
        self._entries, self._trim, self._max_distance, self._bare = entries, trim, max_distance, bare
        self._keys = list(entries)

    def all(self, texts: set[str]) -> dict[str, str | None]:
        """What each text becomes; None where it is further from every entry than is allowed."""
        found: dict[str, str | None] = {text: known for text in texts if (known := self._known(text)) is not None}
        words = {text: self._trim(text) for text in texts - found.keys()}
        nearest = self._nearest({key_of(word) for word in words.values()})
        for text, word in words.items():
            key = key_of(word)
            entry, distance = nearest[key]
            unlike = _scripts(key).isdisjoint(_scripts(entry)) and _scripts(key) != _scripts(entry)
            if unlike or not self._could_hold(key):
                entry = self._look_alike(key) or ""
                distance = sum(map(str.__ne__, key, entry)) if entry else distance
            if self._max_distance is not None and distance > self._max_distance:
                found[text] = None
            elif entry:
                whole = self._bare or word not in text
                found[text] = self._entries[entry] if whole else text.replace(word, self._entries[entry], 1)
        return found

    def _known(self, text: str) -> str | None:
        """A text that the lexicon has is right as it is written. Only a pair list knows a better spelling."""
        for word in (text, self._trim(text), trim_any(text)):
            key = key_of(word)
            if key in self._entries:
                restored = self._entries[key]
                if key_of(restored) != key and word == text:
                    return restored
                return word if self._bare else text
        return None

    @cached_property
    def _kinds(self) -> set[str]:
        return set(map(_kind_of, set("".join(self._keys))))

    @cached_property
    def _has_numbers(self) -> bool:
        return not all(map(_scripts, self._keys))

    @cached_property
    def _shortest(self) -> int:
        return min(3 if self._trim is trim_word else 2, *map(len, self._keys))

    def _could_hold(self, key: str) -> bool:
        alike = self._kinds.issuperset(map(_kind_of, key))
        return alike and len(key) >= self._shortest and (bool(_scripts(key)) or self._has_numbers)

    def _look_alike(self, key: str) -> str | None:
        """The entry that a text such as 0PEN is, once its few signs are read as letters."""
        from rapidfuzz import process
        from rapidfuzz.distance import Hamming

        signs = [i for i, character in enumerate(key) if _kind_of(character) not in self._kinds]
        if len(key) < 3 or not 0 < 2 * len(signs) <= len(key) or not all(key[i] in LOOK_ALIKES for i in signs):
            return None
        slips = len(signs) + (len(key) > 3 and len(signs) == 1)  # a longer word may have one wrong letter besides
        for entry, _, _ in process.extract(key, self._keys, scorer=Hamming.distance, score_cutoff=slips, limit=None):
            if len(entry) == len(key) and all(entry[i] in LOOK_ALIKES[key[i]] for i in signs):
                return entry
        return None

    def _nearest(self, keys: set[str]) -> dict[str, tuple[str, int]]:
        """For each key, the first of the entries at the least edit distance, and that distance."""
        from rapidfuzz import process
        from rapidfuzz.distance import Levenshtein

        found, pending = {}, sorted(keys, key=len)
        step = max((1 << 24) // len(self._keys), 1)  # bounds the matrix of distances
        workers = -1 if len(self._keys) > 5000 else 1
        for start in range(0, len(pending), step):
            batch = pending[start : start + step]
            distances = process.cdist(batch, self._keys, scorer=Levenshtein.distance, workers=workers)
            for key, best, distance in zip(batch, distances.argmin(axis=1), distances.min(axis=1), strict=True):
                found[key] = self._keys[best], int(distance)
        return found


def _scripts(text: str) -> set[str]:
    return set(map(script_of, text)) - {""}
