"""Keeping some of the pictures and regions."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from rrcdata.checks.text_rules import read_charset
from rrcdata.core.arrays import Floats, Mask, Objects
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.names import choose, regex
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins
from rrcdata.formats.reading import Input, load, public
from rrcdata.formats.writing import Target, Written, counts, save
from rrcdata.tools.id_lists import IdList, positions


@dataclass(frozen=True, kw_only=True)
class Filtered(Written):
    failed_regions: int


@public
def filter(
    source: Input,
    destination: StrPath,
    *,
    split: str | Sequence[str] = (),
    ids: IdList | None = None,
    exclude_ids: IdList | None = None,
    text: str | None = None,
    charset: StrPath | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    script: str | Sequence[str] = (),
    min_width: float | None = None,
    min_height: float | None = None,
    max_width: float | None = None,
    max_height: float | None = None,
    min_confidence: float | None = None,
    failing: Literal["drop", "dont-care"] = "drop",
    drop_dont_care: bool = False,
    drop_empty: bool = False,
    from_format: str | None = None,
    to_format: str | None = None,
    encoding: str | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Filtered:
    """Write what meets every condition, by default in the source's format.

    `text` is a regular expression to search for. Sizes are those of the bounding box. A region that lacks what a
    condition tests fails it. In the truth, do-not-care regions are not tested.
    """
    log, mark = Log(), choose(failing, ("drop", "dont-care"), "choice") == "dont-care"
    original = load(source, log, from_format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size)
    target = Target.like(original, destination, to_format)
    keep = _among(original.pictures.split, split)
    for listed, wanted in [(ids, True), (exclude_ids, False)]:
        if listed is not None:
            keep &= (
                np.isin(np.arange(len(keep)), positions(original, listed, encoding, log, severity="warning")) == wanted
            )
    labels = original.keep_pictures(keep)
    regions, bounds = labels.regions, labels.regions.shapes.bounds()
    passes = _among(regions.script, script) & _within(regions.confidence, min_confidence, None)
    passes &= _within(bounds[:, 2] - bounds[:, 0], min_width, max_width)
    passes &= _within(bounds[:, 3] - bounds[:, 1], min_height, max_height)
    for test in _text_tests(text, charset, min_length, max_length, encoding):
        passes &= np.array([value is not None and bool(test(value)) for value in regions.text], bool)
    failed = ~passes & (~regions.ignore | (labels.role == "results"))
    labels.flag_regions(
        log, "filtered", failed, cause=f"did not pass, and {'became do-not-care' if mark else 'was dropped'}"
    )
    labels.flag_regions(log, "filtered", regions.ignore & drop_dont_care, cause="do-not-care, and was dropped")
    labels = labels.with_regions(ignore=regions.ignore | (failed & mark))
    labels = labels.keep_regions(~(failed & (not mark)) & ~(regions.ignore & drop_dont_care))
    labels = _without_empty(labels, drop_empty)
    if len(original.regions) and not len(labels.regions):
        log.add("nothing-left")
    protected = [os.fspath(path) for path in (ids, exclude_ids, charset) if isinstance(path, str | os.PathLike)]
    written = save(
        labels,
        target,
        log,
        images=images,
        image_size=image_size,
        strict=strict,
        force=force,
        protected=chain(protected, origins(original)),
    )
    return Filtered(**vars(written) | counts(original), failed_regions=int(failed.sum()))


def _among(column: Objects, wanted: str | Sequence[str]) -> Mask:
    names = {
        name.strip().lower() for group in ([wanted] if isinstance(wanted, str) else wanted) for name in group.split(",")
    }
    return np.array([(value or "").lower() in names for value in column], bool) if names else np.ones(len(column), bool)


def _within(values: Floats, least: float | None, most: float | None) -> Mask:
    passes = np.ones(len(values), bool) if least is None else values >= least
    return passes if most is None else passes & (values <= most)


def _text_tests(
    pattern: str | None, charset: StrPath | None, least: int | None, most: int | None, encoding: str | None
) -> Iterator[Callable[[str], object]]:
    if pattern is not None:
        yield regex(pattern, "--text").search
    if charset is not None:
        yield read_charset(charset, encoding).issuperset
    if least is not None or most is not None:
        yield lambda text: (least or 0) <= len(text) <= (len(text) if most is None else most)


def _without_empty(labels: Labels, all_kinds: bool) -> Labels:
    """A crop without its word is nothing. With `all_kinds`, a scene with only do-not-care goes too."""
    if all_kinds:
        return labels.keep_pictures(labels.per_picture(~labels.regions.ignore) > 0)
    return labels.keep_pictures((labels.counts > 0) | (labels.pictures.kind != "word") | ~labels.pictures.labelled)
