"""Taking texts through the steps, so that characters, words, lines and paragraphs go on spelling each other."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.holding import edited
from rrcdata.core.labels import Labels
from rrcdata.tools.transform.family import CHAR, LINE, PARAGRAPH, Family, without_blanks
from rrcdata.tools.transform.steps import Span, Step, Traced


class _Run(NamedTuple):
    """Parts that have one text between them."""

    rows: list[int]
    text: str


class Respelling:
    """The texts of one batch. A step changes each by itself, and then those that no longer agree are settled."""

    def __init__(self, labels: Labels) -> None:
        self.family = Family(labels)
        self.texts = labels.regions.text
        self.absorbed: dict[int, list[int]] = {}  # a region, and the others that a replacement has made one with it
        self.gone: Mask = np.zeros(len(self.texts), bool)  # those others, and characters that spell nothing any more

    def take(self, step: Step) -> int:
        """Returns the number of texts that changed."""
        old = self.texts
        self.texts = step.column(old)
        family = self.family
        if (family.holder >= 0).any() and (self.texts != old).any():
            chars = family.depth == CHAR
            direct = self.texts
            # A word that goes takes a space along, in its line and then in its paragraph.
            emptied = (direct.sizes() == 0) & (old.sizes() > 0) & ~chars
            for depth in (LINE, PARAGRAPH):
                untidy = family.holding(emptied | (self.texts != direct)) & direct.matches(r"\s")
                self._settle(step, old, ~chars & family.within(family.depth == depth), untidy)
            self._settle(step, old, chars, np.zeros(len(old), bool))
        return int(np.count_nonzero(self.texts != old))

    def _settle(self, step: Step, old: Texts, chosen: Mask, untidy: Mask) -> None:
        """Makes the chosen parts and their holders agree again."""
        parts = self.family.parts(chosen & ~self.gone)
        if not len(parts.holders):
            return
        doubtful = ~parts.spell_their_holder(self.texts) | untidy[parts.holders]
        doubtful &= parts.spell_their_holder(old)
        if not doubtful.any():
            return
        before = old.or_else("").tolist()
        after = self.texts.tolist()
        for holder, rows in parts.each(doubtful):
            self._settle_one(step, holder, rows, before, after)
        self.texts = Texts.of(after)
        merged = self.gone | marked(np.fromiter(self.absorbed, np.int64), len(old))
        self.gone |= self.family.within(merged)

    def _settle_one(self, step: Step, holder: int, rows: list[int], before: list[str], after: list[str | None]) -> None:
        """Characters follow their holder. A holder follows its words or lines, unless the change spans several."""
        whole = before[holder]
        spans = _spans(whole, {row: before[row] for row in rows if before[row].strip()})
        depths = self.family.depth[rows]
        if depths[0] == CHAR:
            traced = _trace(step, whole, after[holder] or "")
            if traced:
                self._pass_down(traced, spans, after)
            else:
                self.gone[rows] = True
            return
        if LINE in depths and step.reaches_between(whole, spans.values()):
            return  # two rows cannot become one region, so each keeps its own change
        traced = None if LINE in depths else step.across(whole, spans.values())
        if traced:
            after[holder] = traced.text
            self._pass_down(traced, spans, after)
        else:
            after[holder] = edited(whole, ((before[row].strip(), after[row] or "") for row in rows))

    def _pass_down(self, whole: Traced, spans: dict[int, Span], after: list[str | None]) -> None:
        """Gives each part its piece of the changed whole. Of parts that have one piece, the first absorbs the rest."""
        for (first, *others), text in _runs(whole, spans):
            after[first] = text
            for other in others:
                self.absorbed.setdefault(first, []).extend([other, *self.absorbed.pop(other, [])])
                self.gone[other] = True


def _trace(step: Step, old: str, new: str) -> Traced | None:
    """None if that is not known, since the word has its new text from its line."""
    if step.change(old) == new:
        return step.traced(old)
    return Traced(new, range(len(old) + 1)) if len(old) == len(new) else None


def _runs(whole: Traced, spans: dict[int, Span]) -> Iterator[_Run]:
    """What each part of the old text has become."""
    run: list[int] = []
    start = 0
    for row, following in zip_longest(spans, list(spans)[1:]):
        run.append(row)
        stop = len(whole.text) if following is None else _parting(whole, spans[row], spans[following])
        if stop is not None:
            yield _Run(run, whole.text[start:stop].strip())
            run = []
            start = stop


def _parting(whole: Traced, first: Span, second: Span) -> int | None:
    """Where two neighbours part in the new text. None if one match spans them, or has filled the blank between them."""
    end = whole.places[first[1]]
    start = whole.places[second[0]]
    if end is None or start is None:
        return None
    if end == start:
        return end
    blank = re.search(r"\s", whole.text[end:start])
    return end + blank.start() if blank else None


def _spans(whole: str, parts: dict[int, str]) -> dict[int, Span]:
    """Where the parts lie in the text that they spell."""
    visible = [place for place, character in enumerate(whole) if not character.isspace()]
    spans = {}
    used = 0
    for row, part in parts.items():
        length = len(without_blanks(part))
        spans[row] = (visible[used], visible[used + length - 1] + 1)
        used += length
    return spans
