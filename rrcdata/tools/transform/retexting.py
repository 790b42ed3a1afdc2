"""Changing the texts of a batch, and all that depends on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import is_mark
from rrcdata.geometry.polygons import enclosing_rectangles
from rrcdata.scoring.matching import marked
from rrcdata.tools.transform.extras import for_new_outlines, with_new_texts
from rrcdata.tools.transform.family import CHAR
from rrcdata.tools.transform.respelling import Respelling
from rrcdata.tools.transform.steps import Step

_BLANK_OR_MARKED = r"^[\s\pZ\pC]*$|#|\x{ff03}"  # in Arrow's syntax; it may find too much


class Retexted(NamedTuple):
    labels: Labels
    by_step: list[int]  # the numbers of texts that changed
    changed: int
    failed: int


def retexted(labels: Labels, steps: Sequence[Step], log: Log) -> Retexted:
    old = labels.regions.text
    respelling = Respelling(labels)
    by_step = [respelling.take(step) for step in steps]
    texts = respelling.texts
    changed = (texts != old) & ~respelling.gone
    unreadable = _unreadable(old, texts, changed)
    failed = unreadable & ~labels.regions.ignore

    result = with_new_texts(labels, texts.replaced(unreadable, None), steps, log)
    result = for_new_outlines(result, marked(np.fromiter(respelling.absorbed, np.int64), len(old)), log)
    result = with_rectangles(result, {row: [row, *others] for row, others in respelling.absorbed.items()})
    cause = "a replacement spans it and its neighbour, so it is now part of another region"
    labels.flag_regions(log, "transformed", respelling.gone, cause=cause)

    family = respelling.family
    failing = failed | (family.within(failed) & (family.depth == CHAR) & ~labels.regions.ignore)
    cause = "its text became empty or ###"
    result, dropped = given_up(result, failing & ~respelling.gone, log, cause, "Check the patterns.", old)
    result = result.keep_regions(~dropped & ~respelling.gone)
    # A crop without its word is nothing.
    result = result.keep_pictures((result.counts > 0) | (labels.counts == 0) | (labels.pictures.kind != "word"))
    return Retexted(result, by_step, int(changed.sum()), int(failed.sum()))


def _unreadable(old: Texts, new: Texts, changed: Mask) -> Mask:
    """The texts that have become blank, or in which a word has become the mark."""
    unreadable = changed & new.matches(_BLANK_OR_MARKED) if changed.any() else changed.copy()
    unreadable[unreadable] = list(map(_has_become_unreadable, old[unreadable], new[unreadable]))
    return unreadable


def _has_become_unreadable(old: str | None, new: str) -> bool:
    marks_before = sum(map(is_mark, (old or "").split()))
    return not new.strip() or is_mark(new) or sum(map(is_mark, new.split())) > marks_before


def given_up(labels: Labels, failed: Mask, log: Log, cause: str, cure: str, texts: Texts) -> tuple[Labels, Mask]:
    """As in `filter`, a scene's truth goes on hiding the place. Returns the other regions, which are to be dropped."""
    hidden = failed & (labels.role == "truth") & (labels.pictures.kind == "scene")[labels.owner]
    for fate, mask in (("became do-not-care", hidden), ("was dropped", failed & ~hidden)):
        wording = {"cause": f"{cause}, so it {fate}", "cure": cure}
        labels.flag_regions(log, "unusable-text", mask, lambda row: excerpt(texts[row] or ""), **wording)
    regions = labels.regions
    return labels.with_regions(
        text=regions.text.replaced(hidden, None), ignore=regions.ignore | hidden
    ), failed & ~hidden


def with_rectangles(labels: Labels, contents: dict[int, list[int]]) -> Labels:
    """The region at each of these rows gets the rectangle round the listed ones, if they have points."""
    shapes = labels.regions.shapes
    clouds = {row: shapes.take(np.array(rows)).xy for row, rows in contents.items()}
    clouds = {row: cloud for row, cloud in clouds.items() if len(cloud)}
    if not clouds:
        return labels
    rectangles = enclosing_rectangles(Shapes.of(list(clouds.values())))
    return labels.with_regions(shapes=shapes.replaced(np.array(list(clouds)), rectangles))
