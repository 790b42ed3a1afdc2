"""Taking texts through the steps, so that characters, words, lines and paragraphs go on spelling each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.holding import edited
from rrcdata.core.labels import Labels
from rrcdata.scoring.matching import marked
from rrcdata.tools.transform.family import CHAR, LINE, PARAGRAPH, Family, Parts
from rrcdata.tools.transform.steps import MARK, Places, Step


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
        if (self.family.holder >= 0).any() and (self.texts != old).any():
            depth = self.family.depth
            direct = self.texts
            # A word that goes takes a space along, in its line and then in its paragraph.
            emptied = (direct.sizes() == 0) & (old.sizes() > 0) & (depth != CHAR)
            for holders in (LINE, PARAGRAPH):
                untidy = self.family.holding(emptied | (self.texts != direct)) & direct.matches(r"\s")
                self._settle(step, old, (depth != CHAR) & self.family.within(depth == holders), untidy)
            self._settle(step, old, depth == CHAR, np.zeros(len(old), bool))
        return int(np.count_nonzero(self.texts != old))

    def _settle(self, step: Step, old: Texts, chosen: Mask, untidy: Mask) -> None:
        parts = self.family.parts(chosen & ~self.gone)
        if not len(parts.holders):
            return
        doubtful = _spell(old, parts) & (~_spell(self.texts, parts) | untidy[parts.holders])
        if not doubtful.any():
            return
        before = old.or_else("").tolist()
        after = self.texts.tolist()
        for holder, rows in parts.each(doubtful):
            if self._parts_decide(step, before[holder], rows, [(after[row] or "") != before[row] for row in rows]):
                after[holder] = edited(before[holder], ((before[row].strip(), after[row] or "") for row in rows))
            else:
                self._pass_down(step, holder, rows, before, after)
        self.texts = Texts.of(after)
        merged = self.gone | marked(np.fromiter(self.absorbed, np.int64), len(old))
        self.gone |= self.family.within(merged)

    def _parts_decide(self, step: Step, whole: str, rows: list[int], changed: list[bool]) -> bool:
        """Characters never do, and lines always. Words do, unless the change is one that spans several."""
        depths = self.family.depth[rows]
        if depths[0] == CHAR:
            return False
        return LINE in depths or MARK.search(whole) is not None or (any(changed) and not step.needs_context)

    def _pass_down(self, step: Step, holder: int, rows: list[int], before: list[str], after: list[str | None]) -> None:
        old = before[holder]
        new = after[holder] or ""
        places: Places
        if step.change(old) == new:
            places = step.places(old)
        elif len(old) == len(new):
            places = list(range(len(old) + 1))
        else:  # the word has its text from its line
            self.gone[rows] = True
            return
        spelled = [row for row in rows if before[row].strip()]
        for (first, *others), text in _runs(old, new, places, {row: before[row] for row in spelled}):
            after[first] = text
            for other in others:
                self.absorbed.setdefault(first, []).extend([other, *self.absorbed.pop(other, [])])
                self.gone[other] = True


def _spell(texts: Texts, parts: Parts) -> Mask:
    """The holders whose parts spell their text, blanks apart."""
    spelled = texts[parts.rows].or_else("").joined(parts.offsets, "")
    whole = texts[parts.holders]
    agree = spelled == whole
    others = ~agree & whole.present
    agree[others] = spelled[others].map(_without_blanks) == whole[others].map(_without_blanks)
    return agree


def _without_blanks(text: str) -> str:
    return "".join(text.split())


def _runs(old: str, new: str, places: Places, parts: dict[int, str]) -> Iterator[_Run]:
    """What each part of the old text has become. Parts that one match spans become one."""
    spans = _spans(old, parts)
    run: list[int] = []
    for row, following in zip(parts, [*list(parts)[1:], None], strict=True):
        run.append(row)
        if following is None or None not in (places[spans[row][1]], places[spans[following][0]]):
            start = places[spans[run[0]][0]] or 0
            yield _Run(run, new[start : places[spans[row][1]]].strip())
            run = []


def _spans(whole: str, parts: dict[int, str]) -> dict[int, tuple[int, int]]:
    """Where the parts lie in the text that they spell."""
    visible = [place for place, character in enumerate(whole) if not character.isspace()]
    spans = {}
    used = 0
    for row, part in parts.items():
        length = len(_without_blanks(part))
        spans[row] = (visible[used], visible[used + length - 1] + 1)
        used += length
    return spans
