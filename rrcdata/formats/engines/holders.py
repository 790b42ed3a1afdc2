"""The tree of paragraphs, lines, words and characters, with the holders that hOCR, ALTO and PAGE need made up."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Ints
from rrcdata.core.labels import LEVELS, Labels, Level
from rrcdata.formats.engines.pages import Found, joined_texts
from rrcdata.geometry.figures import box_round

MADE = "made_"  # starts the id of a made-up element


class Made(Found):
    """A made-up element, which is written only because the format needs it, and is no region when it is read."""

    __slots__ = ()


def without_made(regions: Sequence[Found], holder: Found | None = None) -> list[Found]:
    """The regions with each made-up one replaced by its children.

    If a made-up region is all that its holder has, the holder takes from it the text and the confidence that it lacks.
    """
    kept: list[Found] = []
    for found in regions:
        found.children = found.children and without_made(found.children, found)
        if not isinstance(found, Made):
            kept.append(found)
            continue
        kept += found.children
        if holder and len(regions) == 1:
            holder.text = holder.text or found.text
            holder.score = found.score if holder.score is None else holder.score
    return kept


def upward_parents(labels: Labels) -> Ints:
    """Each region's parent, by its index in the table; -1 if it has none of a higher level. All have levels."""
    regions = labels.regions
    depth = np.array(list(map(LEVELS.index, regions.level)), np.int64)
    parent = labels.parent_rows()
    return np.where(regions.parent.present & (depth[parent] < depth), parent, -1)


def regions_of(labels: Labels, owner: str) -> list[Found]:
    """The regions in the table's order. `owner` is the format whose fields are taken from `extra`."""
    regions = labels.regions
    columns = zip(regions.level, regions.shapes.flat(), regions.text, regions.confidence, regions.extra, strict=True)
    return [
        Found(level, flat, text, score, others=extra.unpack(owner, kept)) for level, flat, text, score, kept in columns
    ]


def paragraphs_of(labels: Labels, regions: list[Found], *, down_to_words: bool) -> list[list[Found]]:
    """The tree of paragraphs of each picture. `down_to_words` is for formats that have their texts in words."""
    tops: list[list[Found]] = [[] for _ in range(len(labels.pictures))]
    inside: list[list[Found]] = [[] for _ in regions]
    for found, picture, parent in zip(regions, labels.owner.tolist(), upward_parents(labels).tolist(), strict=True):
        (tops[picture] if parent < 0 else inside[parent]).append(found)
    for found, children in zip(regions, inside, strict=True):
        found.children = _at_next_level(found, children)
        if down_to_words and not children:
            _give_a_word(found)
        _hand_down(found)
    return [[_wrapped([found], "paragraph") for found in top] for top in tops]


def _at_next_level(holder: Found, children: list[Found]) -> list[Found]:
    """Neighbours that skip a level share a holder."""
    if not children:
        return []
    level = _below(holder.level)
    complete: list[Found] = []
    for own, run in groupby(children, lambda child: child.level):
        neighbours = list(run)
        complete += neighbours if own == level else [_wrapped(neighbours, level)]
    return complete


def _wrapped(regions: list[Found], level: Level) -> Found:
    """These regions of one level, within as many holders as lead up to `level`."""
    while regions[0].level != level:
        above = LEVELS[LEVELS.index(regions[0].level) - 1]
        regions = [Made(above, _outline_round(regions), joined_texts(regions) or None, children=regions)]
    return regions[0]


def _below(level: Level | None) -> Level:
    return LEVELS[LEVELS.index(level) + 1]


def _outline_round(regions: list[Found]) -> Sequence[float]:
    if len(regions) == 1:
        return regions[0].points
    return box_round(found.points for found in regions)


def _give_a_word(found: Found) -> None:
    has_content = found.text or found.score is not None
    if found.level == "line":
        found.children = [Made("word", found.points)]
    elif found.level == "paragraph" and has_content:
        found.children = [_wrapped([Made("word", found.points)], "line")]


def _hand_down(holder: Found) -> None:
    """The inverse of what `without_made` does to texts and confidences."""
    while len(holder.children) == 1 and isinstance(holder.children[0], Made):
        made = holder.children[0]
        made.text = made.text if holder.text is None else holder.text
        made.score = holder.score
        holder = made
