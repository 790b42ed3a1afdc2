"""Methods that only repeat another. Equal results alone do not show that, since good methods may all be right."""

import os

import numpy as np

from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.tools.differences.matching import match
from rrcdata.tools.differences.witnesses import Witness

# Equal results are a copy if they alone differ from more labels than chance or wrong labels would explain.
_MANY = 20
_LARGE_SHARE = 0.05


def without_copies(witnesses: list[Witness], results: list[Labels], sources: list[object], log: Log) -> list[Witness]:
    """The three lists have an item for each method. The first of a kind is kept."""
    kept = []
    for i, witness in enumerate(witnesses):
        equal = [j == i or _same_results(results[i], other) for j, other in enumerate(results)]
        others = [other for other, same in zip(witnesses, equal, strict=True) if not same]
        originals = [j for j in range(i) if equal[j]]
        if originals and not _errs_often(witness, others):
            originals = [j for j in originals if _same_source(sources[i], sources[j])]
        if originals:
            log.add("same-method", Place(detail=f"{witness.name} repeats {witnesses[originals[0]].name}"))
        else:
            kept.append(witness)
    return kept


def _errs_often(witness: Witness, others: list[Witness]) -> bool:
    alone = witness.dissents & ~np.any([other.dissents for other in others], axis=0)
    return int(alone.sum()) > max(_MANY, _LARGE_SHARE * len(alone))


def _same_source(first: object, second: object) -> bool:
    if isinstance(first, str | os.PathLike) and isinstance(second, str | os.PathLike):
        return os.path.realpath(first) == os.path.realpath(second)
    return first is second


def _same_results(first: Labels, second: Labels) -> bool:
    """In any order and any format, even one that has rounded the outlines or dropped the confidences."""
    if not np.array_equal(first.counts, second.counts) or set(first.regions.text) != set(second.regions.text):
        return False
    table = match(first, second)
    ours = first.regions
    theirs = table.partners
    gaps = np.abs(ours.confidence.to_numpy(np.nan) - theirs.confidence.to_numpy(np.nan))
    shifts = np.abs(ours.shapes.bounds() - theirs.shapes.bounds())
    differing = table.removed | (ours.text != theirs.text) | (gaps > 1e-3) | (shifts > 0.5).any(axis=1)
    return not differing.any()
