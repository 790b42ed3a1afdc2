"""The changes that a text can go through."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from rrcdata.core import arrow
from rrcdata.core.columns import Texts
from rrcdata.core.findings import excerpt, misuse
from rrcdata.core.options import regex
from rrcdata.core.transcriptions import is_mark

Form = Literal["NFC", "NFKC", "NFD", "NFKD"]
Case = Literal["lower", "upper"]
Chinese = Literal["simplified", "traditional"]
Span = tuple[int, int]

_MARK = re.compile("[#\uff03]{3}")
_MARKS_AND_BLANKS = re.compile(r"(\s?[#\uff03]{3,}\s?)")


class Traced(NamedTuple):
    """A changed text. `places` has, for each place between the old characters and for both ends, the new place."""

    text: str
    places: Sequence[int | None]


@dataclass(frozen=True)
class Step:
    name: str  # of its option
    change: Callable[[str], str]
    for_ascii: Callable[[Texts], Texts] | None = None  # the same change for texts in ASCII, a column at once

    def text(self, text: str) -> str:
        """The mark ### stays, alone or in a text."""
        changed = self.change(text)
        if not _MARK.search(text):
            return changed
        if is_mark(text):
            return text
        if not changed.strip() or len(_MARK.findall(changed)) >= len(_MARK.findall(text)):
            return changed
        stretches = _MARKS_AND_BLANKS.split(text)
        stretches[::2] = [self.change(stretch) if stretch else "" for stretch in stretches[::2]]
        return "".join(stretches)

    def column(self, texts: Texts) -> Texts:
        if self.for_ascii is None or texts.all_null:
            return texts.map(self.text)
        others = texts.sizes() != texts.lengths()
        return self.for_ascii(texts).changed(others, texts[others].map(self.text))

    def traced(self, text: str) -> Traced:
        changed = self.change(text)
        places = range(len(text) + 1)
        if len(changed) == len(text):
            return Traced(changed, places)
        return Traced(changed, [len(self.change(text[:place])) for place in places])

    def across(self, text: str, words: Collection[Span]) -> Traced | None:
        """What a line with these words becomes. None if it is to follow them, each changed by itself."""
        return None if _MARK.search(text) else self.traced(text)

    def reaches_between(self, text: str, lines: Collection[Span]) -> bool:
        """Whether a paragraph has a change that none of its lines has by itself."""
        return False


class _Edit(NamedTuple):
    start: int
    stop: int
    new: str

    def cells(self) -> Sequence[int]:
        """Two edits clash if they share one. Characters have the odd cells, and the places between them the even."""
        return range(2 * self.start + 1, 2 * self.stop) or [2 * self.start]


@dataclass(frozen=True, kw_only=True)
class Replacement(Step):
    pattern: re.Pattern[str]
    template: str

    def traced(self, text: str) -> Traced:
        return _applied(self._edits(text), text)

    def across(self, text: str, words: Collection[Span]) -> Traced | None:
        """Every match of the line is replaced, and so are those that only a word by itself has, as with `$`."""
        marks = {cell for mark in _MARKS_AND_BLANKS.finditer(text) for cell in _Edit(*mark.span(), "").cells()}
        of_line = [edit for edit in self._edits(text) if marks.isdisjoint(edit.cells())]
        of_words = self._edits_of_parts(text, words)
        if set(of_line) <= set(of_words) or any(is_mark(edit.new) for edit in of_words):
            return None
        taken = marks.union(*(edit.cells() for edit in of_line))
        return _applied(sorted(of_line + [edit for edit in of_words if taken.isdisjoint(edit.cells())]), text)

    def reaches_between(self, text: str, lines: Collection[Span]) -> bool:
        return not set(self._edits(text)) <= set(self._edits_of_parts(text, lines))

    def _edits_of_parts(self, text: str, parts: Collection[Span]) -> list[_Edit]:
        return [edit for start, stop in parts for edit in self._edits(text[start:stop], start)]

    def _edits(self, text: str, offset: int = 0) -> list[_Edit]:
        found = ((match, match.expand(self.template)) for match in self.pattern.finditer(text))
        return [_Edit(offset + match.start(), offset + match.end(), new) for match, new in found if new != match[0]]


def _applied(edits: list[_Edit], text: str) -> Traced:
    """The text after these edits, which are in order and do not clash."""
    pieces = []
    places: list[int | None] = [0]  # each old character adds the new place of its end
    old_at = 0
    new_at = 0
    for start, stop, new in edits:
        kept = text[old_at:start]
        pieces += [kept, new]
        places += _ends(kept, new_at)
        new_at += len(kept)
        if start < stop:
            places += _ends_of_replaced(text[start:stop], new, new_at)
        elif start > 0:  # what is inserted after a character goes with that character
            places[start] = new_at + len(new)
        old_at = stop
        new_at += len(new)
    rest = text[old_at:]
    places += _ends(rest, new_at)
    return Traced("".join(pieces) + rest, places)


def _ends(text: str, at: int) -> range:
    """Where each character ends, if the text starts at this place."""
    return range(at + 1, at + len(text) + 1)


def _ends_of_replaced(old: str, new: str, at: int) -> Sequence[int | None]:
    """Where each old character ends, if `new` takes their place and starts at `at`. None where that is not known."""
    if not new:
        return [at] * len(old)
    one_by_one = list(map(str.isspace, new)) == list(map(str.isspace, old))  # as long, and with the same blanks
    if one_by_one:
        return _ends(new, at)
    unknown = [None] * (len(old) - 1)
    return [*unknown, at + len(new)]


def normalizing(form: Form) -> Step:
    return Step("normalize", partial(unicodedata.normalize, form), _unchanged)


def recasing(case: Case) -> Step:
    """Past ASCII, Arrow's own case differs from Python's, as for ß and a final sigma."""
    change = str.lower if case == "lower" else str.upper
    return Step("case", change, lambda texts: Texts(arrow.compute(f"ascii_{case}", texts.array)))


def converting(script: Chinese) -> Step:
    import opencc

    convert = opencc.OpenCC("t2s" if script == "simplified" else "s2t").convert
    # Some versions of OpenCC would end the text at a NUL.
    return Step("chinese", lambda text: "\0".join(map(convert, text.split("\0"))), _unchanged)


def replacing(pattern: str, template: str) -> Step:
    if not pattern:
        raise misuse("--replace has an empty PATTERN", "To add to the start or the end of each text, use ^ or $.")
    compiled = regex(pattern, "--replace")
    try:
        compiled.sub(template, "")
    except (re.error, IndexError) as error:
        cure = rf"Python says: {error}. In TEXT, \1 and \g<name> stand for groups, and \\ for a backslash."
        raise misuse(f"--replace {excerpt(pattern)} cannot take the TEXT {excerpt(template)}", cure) from None
    return Replacement("replace", partial(compiled.sub, template), pattern=compiled, template=template)


def through(steps: Sequence[Step], text: str) -> str:
    for step in steps:
        text = step.text(text)
    return text


def _unchanged(texts: Texts) -> Texts:
    return texts
