"""One list of a lexicon, and all the spellings that it stands for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rrcdata.tools.lexicon.pair_lists import Pair, plainness
from rrcdata.tools.lexicon.word_rules import key_of, spotted

Entries = dict[str, str]  # the key that a text is compared with, and what the text is replaced by


@dataclass(frozen=True)
class Listed:
    entries: Entries = field(default_factory=dict)
    others: tuple[Pair, ...] = ()  # further originals of a key, in a pair list
    keys_only: bool = False  # a spotter's list without its pair list, whose LINING may stand for LI-NING

    @classmethod
    def of(cls, words: Iterable[str]) -> "Listed":
        entries: Entries = {}
        for word in words:
            entries.setdefault(key_of(word), word)
        return cls(entries)

    @classmethod
    def of_pairs(cls, pairs: Iterable[Pair]) -> "Listed":
        """A key stands for the plainest of its originals, and of equally plain ones the first."""
        entries: Entries = {}
        others = []
        for pair in pairs:
            key = key_of(pair.key)
            kept = Pair(key, entries.setdefault(key, pair.original))
            if key_of(kept.original) == key_of(pair.original):
                continue
            if plainness(pair) > plainness(kept):
                entries[key] = pair.original
                others.append(kept)
            else:
                others.append(Pair(key, pair.original))
        return cls(entries, tuple(others))

    @classmethod
    def joined(cls, lists: Sequence["Listed"]) -> "Listed":
        entries: Entries = {}
        for listed in reversed(lists):  # so that the first list's spelling wins
            entries |= listed.entries
        others = tuple(pair for listed in lists for pair in listed.others)
        return cls(entries, others, keys_only=any(listed.keys_only for listed in lists))

    def restored_by(self, pair_list: "Listed") -> "Listed":
        """These keys, with the originals that the pair list has for them."""
        entries = {key: pair_list.entries.get(key, word) for key, word in self.entries.items()}
        return Listed(entries, tuple(pair for pair in pair_list.others if pair.key in entries))

    def pairs(self) -> list[tuple[str, str]]:
        return [*self.entries.items(), *self.others]

    def spellings(self) -> Entries:
        """Each key, each original, and the word in an original that has punctuation: SALE! vouches for SALE.

        The word comes first, because it is a right answer in word spotting as well as end to end.
        """
        spellings: Entries = {}
        for key, original in self.pairs():
            if original.isalpha() and key_of(original) == key:  # as nearly all are
                spellings[key] = original
                continue
            word = spotted(original, min_length=3)
            if word and key_of(spellings.get(key_of(word), "")) != key_of(word):
                spellings[key_of(word)] = word
            spellings.setdefault(key, original)
            spellings[key_of(original)] = original
        return spellings
