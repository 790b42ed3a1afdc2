"""A line or a paragraph gives way to the regions in it. What those leave out must not become background."""

import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.uncovered import uncovered
from rrcdata.tools.transform.family import CHAR, LINE, WORD, Family
from rrcdata.tools.transform.levelling import bands_at
from rrcdata.tools.transform.retexting import has_text


class Remainders(NamedTuple):
    rings: dict[int, list[Floats]]  # by the rows of their holders
    failed: int  # the holders that lose some of their text


def remainders(labels: Labels, family: Family, holders: Mask, log: Log) -> Remainders:
    """The places to hide, in those of the holders that are do-not-care or have more text than their parts."""
    regions = labels.regions
    parts = (family.depth != CHAR) & family.within(holders)
    richer = _has_more_text(labels, family, parts) & ~regions.ignore
    hiding = holders & (regions.ignore | (richer & (labels.role == "truth")))
    parts &= family.within(hiding)
    bands = bands_at(labels, parts | family.holding(parts))
    rings: dict[int, list[Floats]] = {}
    for holder, rows in family.parts(parts).each():
        placed = [bands[row] for row in rows if row in bands]
        found = list(uncovered(bands[holder], placed)) if holder in bands else []
        if found:
            rings[holder] = found

    hidden = richer & marked(np.fromiter(rings, np.int64), len(regions))
    # An unreadable part hides the rest of the text itself.
    dropped = richer & ~hidden & ~family.holding(regions.ignore)
    for fate, mask in (("became do-not-care", hidden), ("was dropped", dropped)):
        cause = f"the words or lines inside spell only part of the text, so the rest {fate}"
        cure = "Label the rest too."
        labels.flag_regions(log, "unusable-text", mask, lambda row: excerpt(regions.text[row]), cause=cause, cure=cure)
    return Remainders(rings, int((hidden | dropped).sum()))


def _has_more_text(labels: Labels, family: Family, chosen: Mask) -> Mask:
    """The holders with letters or digits that these parts lack, in whatever order those come."""
    texts = labels.regions.text
    if not chosen.any():
        return chosen
    words = family.parts((family.depth == WORD) & family.within((family.depth == LINE) & ~has_text(texts)))
    if len(words.holders):  # a line without a text has that of its words
        texts = texts.changed(marked(words.holders, len(texts)), words.spelling(texts))
    parts = family.parts(chosen)
    doubtful = ~parts.spell_their_holder(texts)
    holders = parts.holders[doubtful]
    pairs = zip(texts[holders].or_else(""), parts.spelling(texts)[doubtful], strict=True)
    has_more = np.array([bool(Counter(letters(whole)) - Counter(letters(spelled))) for whole, spelled in pairs], bool)
    return marked(holders[has_more], len(texts))


def letters(text: str) -> str:
    """The letters and digits of a text, without their case and accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def with_hidden(labels: Labels, rings: dict[int, list[Floats]]) -> tuple[Labels, Ints]:
    """With a do-not-care word for each ring, at the end of its picture. Returns the old row of every region too."""
    regions = labels.regions.with_columns(position=labels.positions())
    holders = np.array([holder for holder, own in rings.items() for _ in own], np.int64)
    shapes = Shapes.of([ring for own in rings.values() for ring in own])
    hidden = regions[holders].with_columns(shapes=shapes, level="word", ignore=np.ones(len(holders), bool))
    hidden = hidden.with_columns(text=None, parent=None, extra=None)
    rows = np.concatenate([np.arange(len(regions)), holders])
    order = np.argsort(labels.owner[rows], kind="stable")
    rows = rows[order]
    return labels.with_other_regions(Regions.concat([regions, hidden])[order], labels.owner[rows]), rows
