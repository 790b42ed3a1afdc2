"""Telling which published lexicon some lists are, what differs, and which test set's words a list knows."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rrcdata.core.findings import Log, Place, plural
from rrcdata.core.ids import last_number
from rrcdata.releases.lexicon_table import (
    Digests,
    LexiconEntry,
    Published,
    added_to,
    list_digest,
    read_lexicons,
    word_digests,
)
from rrcdata.releases.status import ReleaseStatus

_NOT_COMPARABLE = "Scores with this lexicon are not comparable with those on the published one."
# How much of a published list another must hold, and how much of the other must be from it, to count as a copy.
# Any English dictionary is much like the generic list, so that one asks for more.
_LIKENESS = {"weak": (0.5, 0.8), "generic": (0.95, 0.9)}
_LEAST_PART = 100  # words compared, if all are from one list


@dataclass(frozen=True)
class Words:
    """One list, in capitals. The words of a pair list are its keys."""

    words: Collection[str]
    originals: Collection[str] = ()  # what a pair list makes of its keys

    @cached_property
    def digests(self) -> Digests:
        return word_digests(self.words)

    @cached_property
    def list_digests(self) -> set[int]:
        return {list_digest(words) for words in (self.words, self.originals) if words}

    def among(self, digests: Digests, *, invert: bool = False) -> list[str]:
        chosen = np.isin(self.digests, digests, invert=invert)
        return sorted(word for word, is_chosen in zip(self.words, chosen.tolist(), strict=True) if is_chosen)


class Known(NamedTuple):
    release: ReleaseStatus
    added_to_generic: tuple[str, ...] = ()  # empty if they are too many for the digests to give back


class _Differences(NamedTuple):
    added: list[str]
    phrases: list[str]
    is_part: bool


def identify_list(words: Words, log: Log) -> Known | None:
    """The published list that this one is, or is a copy of."""
    for published in _strong_lexicons():
        for number, digest in published.arrays["lists"].tolist():
            if digest in words.list_digests:
                return _known_lists({f"img_{number}": words}, published, log)
    equal = [lexicon.entry for lexicon in read_lexicons() if lexicon.entry.digest in words.list_digests]
    same = min(equal, key=lambda entry: entry.edition, default=None)
    if same and not same.edition:
        return Known(_status(same, "whole", ["whole"], log))
    originals = [lexicon for lexicon in read_lexicons() if "words" in lexicon.arrays]
    if same:
        original = next(lexicon for lexicon in originals if lexicon.entry.name == same.name)
        return _known_copy(words, original, same, log)
    for original in originals:
        if _is_copy(words, original):
            return _known_copy(words, original, original.entry, log)
    return None


def _strong_lexicons() -> list[Published]:
    return [lexicon for lexicon in read_lexicons() if lexicon.entry.kind == "strong"]


def _is_copy(words: Words, published: Published) -> bool:
    sample = published.arrays["words"]
    is_weak = published.entry.kind == "weak"
    compared = words.digests if is_weak else words.digests[words.digests <= sample.max()]
    shared = int(np.isin(compared, sample).sum())
    of_theirs, of_ours = _LIKENESS[published.entry.kind]
    if shared == len(compared) >= _LEAST_PART:
        return True
    return shared >= of_theirs * len(sample) and shared >= of_ours * len(compared)


def _known_copy(words: Words, original: Published, entry: LexiconEntry, log: Log) -> Known:
    is_generic = entry.kind == "generic"
    compare = _generic_differences if is_generic else _weak_differences
    added, phrases, is_part = compare(words, original)
    release = _status(entry, "part" if is_part and not entry.edition else "changed", phrases, log)
    cause = "words of the published list are missing" if is_part else "the published list was changed"
    places = [Place(detail=f"{word} was added") for word in added]
    log.add("known-lexicon", *places, cause=cause, cure=_NOT_COMPARABLE, severity="warning")
    all_named = len(added) >= len(words.words) - original.entry.size
    return Known(release, tuple(added) if is_generic and all_named else ())


def _weak_differences(words: Words, original: Published) -> _Differences:
    added = words.among(original.arrays["words"], invert=True)
    missing = original.entry.size - len(words.words) + len(added)
    return _Differences(added, _counted("word", added=len(added), missing=missing), is_part=not added)


def _generic_differences(words: Words, original: Published) -> _Differences:
    digests, is_all = added_to(original.arrays["cells"], words.digests)
    added = words.among(digests)
    if is_all:
        return _Differences(added, _counted("word", added=len(added)), is_part=False)
    sample = original.arrays["words"]
    is_part = not added and len(words.words) < original.entry.size
    is_part = is_part and bool(np.isin(words.digests[words.digests <= sample.max()], sample).all())
    return _Differences(added, [f"with {len(words.words)} words in place of {original.entry.size}"], is_part)


def identify_lists(lists: Mapping[str, Words], log: Log) -> Known | None:
    """The published strong lexicon that the lists of these pictures are from. A list tells it, and never a name."""
    digests = [digest for words in lists.values() for digest in words.list_digests]

    def shared(published: Published) -> int:
        return int(np.isin(published.arrays["lists"][:, 1], digests).sum())

    best = max(_strong_lexicons(), key=shared)
    return _known_lists(lists, best, log) if shared(best) else None


def _known_lists(lists: Mapping[str, Words], published: Published, log: Log) -> Known:
    expected = {str(number): digest for number, digest in published.arrays["lists"].tolist()}
    numbers = {name: last_number(name) for name in lists}
    added = [name for name, number in numbers.items() if number not in expected]
    theirs = [name for name, number in numbers.items() if number in expected]
    changed = [name for name in theirs if expected[numbers[name]] not in lists[name].list_digests]
    present = set(numbers.values())
    missing = [f"img_{number}" for number in expected if number not in present]
    for code, names, cause in (
        ("partial-release", missing, "the published lexicons have a list for it, and these do not"),
        ("changed-release", changed, "its list is not the published one"),
        ("changed-release", added, "it has no published list"),
    ):
        if names:
            log.add(code, *(Place(image=name) for name in names), cause=cause, cure=_NOT_COMPARABLE)
    phrases = _counted("list", changed=len(changed), added=len(added), missing=len(missing))
    if published.entry.edition:
        cause = "the published lists were changed"
        log.add("known-lexicon", cause=cause, cure=_NOT_COMPARABLE, severity="warning")
    if changed or added or published.entry.edition:
        return Known(_status(published.entry, "changed", phrases, log))
    return Known(_status(published.entry, "part" if missing else "whole", phrases or ["whole"], log))


def _counted(unit: str, **counts: int) -> list[str]:
    return [f"{plural(count, unit)} {what}" for what, count in counts.items() if count]


def _status(
    entry: LexiconEntry, status: Literal["whole", "part", "changed"], phrases: list[str], log: Log
) -> ReleaseStatus:
    title = ", ".join(filter(None, (entry.title, entry.edition)))
    copy = f"{entry.repository} at {entry.commit[:7]}, {entry.path}"
    log.add("known-lexicon", cause=f"{title}, known by the digests of the copy in {copy}")
    return ReleaseStatus(entry.name, status, ", ".join([title, *phrases]))


class Leak(NamedTuple):
    title: str  # of the weak list that the words are from
    words: list[str]


def leaks_in(words: Words, added: Collection[str], *, named_generic: bool) -> Iterator[Leak]:
    """The test sets of which a generic list holds words that the official generic one lacks.

    A large dictionary has some of them, such as names of shops, but not the fragments and misspellings. So nearly all
    must be there, or they must be most of what was `added` to the official list.
    """
    for published in read_lexicons():
        rare = published.arrays.get("rare")
        if rare is None or not (named_generic or len(words.words) >= 5 * published.entry.size):
            continue
        leaked = words.among(rare)
        among_added = len(set(leaked).intersection(added))
        if len(leaked) >= 0.9 * len(rare) or (among_added >= 3 and 2 * among_added > len(added)):
            yield Leak(published.entry.title, leaked)
