"""Changing the texts of a batch, and all that depends on them."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import is_mark
from rrcdata.geometry.polygons import enclosing_rectangles
from rrcdata.tools.transform.bezier_alphabet import with_wider_alphabet
from rrcdata.tools.transform.family import CHAR, WORD
from rrcdata.tools.transform.respelling import Respelling
from rrcdata.tools.transform.stale_fields import for_new_outlines, with_new_texts
from rrcdata.tools.transform.steps import Step, through
from rrcdata.tools.transform.track_texts import with_new_track_texts

_MAY_BE_BLANK = r"^[\s\pZ\pC]*$"  # in Arrow's syntax; it may find too much
_MAY_BE_MARKED = r"#|\x{ff03}"


class Retexted(NamedTuple):
    labels: Labels
    by_step: list[int]  # the numbers of texts that changed
    changed: int
    failed: int
    erased: Texts  # the old texts of the emptied words that were spared, and null elsewhere


def retexted(labels: Labels, steps: Sequence[Step], log: Log, *, spares_words: bool) -> Retexted:
    """With `spares_words`, a word that becomes empty is not given up, since it may yet be part of a line."""
    old = labels.regions.text
    ignore = labels.regions.ignore
    respelling = Respelling(labels)
    by_step = [respelling.take(step) for step in steps]
    texts = respelling.texts
    family = respelling.family
    changed = (texts != old) & ~respelling.gone
    unreadable = _unreadable(old, texts, changed)
    erased = np.zeros(len(old), bool)
    if spares_words:
        erased = unreadable & ~has_text(texts) & (family.depth == WORD)
    spared = erased & ~ignore
    failed = unreadable & ~ignore & ~spared

    result = with_new_texts(labels, texts.replaced(unreadable, None).replaced(spared, ""), log)
    change = cache(partial(through, steps))
    result = with_wider_alphabet(with_new_track_texts(result, change), change)
    result = _merged(result, respelling, log)

    their_chars = family.within(failed) & (family.depth == CHAR) & ~ignore & ~respelling.gone
    result, dropped = used_up(result, failed | their_chars, log, old)
    kept = ~dropped & ~respelling.gone
    result = result.keep_regions(kept)
    # A crop without its word is nothing.
    result = result.keep_pictures((result.counts > 0) | (labels.counts == 0) | (labels.pictures.kind != "word"))
    old_texts = Texts.repeat(None, len(old)).replaced(erased, old)
    return Retexted(result, by_step, int(changed.sum()), int(failed.sum()), old_texts[kept])


def _merged(labels: Labels, respelling: Respelling, log: Log) -> Labels:
    """Each region that has absorbed others gets the rectangle round them all."""
    cause = "made one with a neighbour by a replacement that spans both"
    labels.flag_regions(log, "transformed", respelling.gone, cause=cause)
    absorbing = marked(np.fromiter(respelling.absorbed, np.int64), len(labels.regions))
    labels = for_new_outlines(labels, absorbing, log)
    return with_rectangles(labels, {row: [row, *others] for row, others in respelling.absorbed.items()})


def has_text(texts: Texts) -> Mask:
    """Neither null nor blank."""
    return texts.present & ~texts.where(lambda text: not text.strip(), among=texts.matches(_MAY_BE_BLANK))


def _unreadable(old: Texts, new: Texts, changed: Mask) -> Mask:
    """The texts that have become blank, or in which a word has become the mark."""
    if not changed.any():
        return changed
    unreadable = changed & new.matches(f"{_MAY_BE_BLANK}|{_MAY_BE_MARKED}")
    unreadable[unreadable] = list(map(_has_become_unreadable, old[unreadable], new[unreadable]))
    return unreadable


def _has_become_unreadable(old: str | None, new: str) -> bool:
    marks_before = sum(map(is_mark, (old or "").split()))
    return not new.strip() or is_mark(new) or sum(map(is_mark, new.split())) > marks_before


def used_up(labels: Labels, failed: Mask, log: Log, old: Texts) -> tuple[Labels, Mask]:
    return given_up(labels, failed, log, "the text became empty or ###", "Check the patterns.", old)


def given_up(labels: Labels, failed: Mask, log: Log, cause: str, cure: str, texts: Texts) -> tuple[Labels, Mask]:
    """As in `filter`, a scene's truth goes on hiding the place. Returns the other regions, which are to be dropped."""
    hidden = failed & (labels.role == "truth") & (labels.pictures.kind == "scene")[labels.owner]
    for fate, mask in (("became do-not-care", hidden), ("was dropped", failed & ~hidden)):
        wording = {"cause": f"{cause}, so the region {fate}", "cure": cure}
        labels.flag_regions(log, "unusable-text", mask, lambda row: excerpt(texts[row] or ""), **wording)
    regions = labels.regions
    labels = labels.with_regions(text=regions.text.replaced(hidden, None), ignore=regions.ignore | hidden)
    return labels, failed & ~hidden


def with_rectangles(labels: Labels, contents: dict[int, list[int]]) -> Labels:
    """The region at each of these rows gets the rectangle round the listed ones, if they have points."""
    shapes = labels.regions.shapes
    clouds = {row: shapes.take(np.array(rows)).xy for row, rows in contents.items()}
    clouds = {row: cloud for row, cloud in clouds.items() if len(cloud)}
    if not clouds:
        return labels
    rectangles = enclosing_rectangles(Shapes.of(list(clouds.values())))
    return labels.with_regions(shapes=shapes.replaced(np.array(list(clouds)), rectangles))
