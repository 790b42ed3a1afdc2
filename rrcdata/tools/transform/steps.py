"""The changes that a text can go through."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from rrcdata.core import arrow
from rrcdata.core.columns import Texts
from rrcdata.core.findings import excerpt, misuse
from rrcdata.core.options import regex
from rrcdata.core.transcriptions import is_mark

Form = Literal["NFC", "NFKC", "NFD", "NFKD"]
Case = Literal["lower", "upper"]
Chinese = Literal["simplified", "traditional"]
Places = list[int | None]

MARK = re.compile("[#\uff03]{3}")
_MARKS_AND_BLANKS = re.compile(r"(\s?[#\uff03]{3,}\s?)")


@dataclass(frozen=True)
class Step:
    change: Callable[[str], str]
    for_ascii: Callable[[Texts], Texts] | None = None  # the same change for texts in ASCII, a column at once
    needs_context: bool = False  # so that a line knows better than its words

    def text(self, text: str) -> str:
        """The mark ### stays, alone or in a text."""
        changed = self.change(text)
        if not MARK.search(text):
            return changed
        if is_mark(text):
            return text
        if not changed.strip() or len(MARK.findall(changed)) >= len(MARK.findall(text)):
            return changed
        stretches = _MARKS_AND_BLANKS.split(text)
        return "".join(each if i % 2 or not each else self.change(each) for i, each in enumerate(stretches))

    def column(self, texts: Texts) -> Texts:
        if self.for_ascii is None or texts.all_null:
            return texts.map(self.text)
        others = texts.sizes() != texts.lengths()
        return self.for_ascii(texts).changed(others, texts[others].map(self.text))

    def places(self, text: str) -> Places:
        """For each place between the characters of a text, and for its ends, that place in the changed text."""
        if len(self.change(text)) == len(text):
            return list(range(len(text) + 1))
        return [len(self.change(text[:place])) for place in range(len(text) + 1)]


@dataclass(frozen=True, kw_only=True)
class Replacement(Step):
    pattern: re.Pattern[str]
    template: str

    def places(self, text: str) -> Places:
        """None inside a match, unless its characters are replaced one by one, or all go."""
        places: Places = [0]
        growth = 0
        for match in self.pattern.finditer(text):
            start, stop = match.span()
            new = match.expand(self.template)
            places += range(len(places) + growth, start + growth + 1)
            if list(map(str.isspace, new)) == list(map(str.isspace, match[0])):
                continue
            places += [None if new else start + growth] * (stop - start - 1)
            growth += len(new) - (stop - start)
            if stop:
                places[stop:] = [stop + growth]  # what is inserted between two characters goes with the first
        return [*places, *range(len(places) + growth, len(text) + growth + 1)]


def normalizing(form: Form) -> Step:
    return Step(partial(unicodedata.normalize, form), _unchanged)


def recasing(case: Case) -> Step:
    """Past ASCII, Arrow's own case differs from Python's, as for ß and a final sigma."""
    change = str.lower if case == "lower" else str.upper
    return Step(change, lambda texts: Texts(arrow.compute(f"ascii_{case}", texts.array)))


def converting(script: Chinese) -> Step:
    import opencc

    convert = opencc.OpenCC("t2s" if script == "simplified" else "s2t").convert
    # Some versions of OpenCC would end the text at a NUL.
    return Step(lambda text: "\0".join(map(convert, text.split("\0"))), _unchanged, needs_context=True)


def replacing(pattern: str, template: str) -> Step:
    if not pattern:
        raise misuse("--replace has an empty PATTERN", "To add to the start or the end of each text, use ^ or $.")
    compiled = regex(pattern, "--replace")
    try:
        compiled.sub(template, "")
    except (re.error, IndexError) as error:
        cure = rf"Python says: {error}. In TEXT, \1 and \g<name> stand for groups, and \\ for a backslash."
        raise misuse(f"--replace {excerpt(pattern)} cannot take the TEXT {excerpt(template)}", cure) from None
    return Replacement(partial(compiled.sub, template), pattern=compiled, template=template)


def through(steps: Sequence[Step], text: str) -> str:
    for step in steps:
        text = step.text(text)
    return text


def _unchanged(texts: Texts) -> Texts:
    return texts
