"""Keeping some of the pictures and regions."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rrcdata.checks.text_rules import read_charset
from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import choose, regex
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import StrPath
from rrcdata.pipeline.reading import Input, load, public
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import Written, save
from rrcdata.tools.id_lists import IdList, listed_pictures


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
    failing: Literal["drop", "dont-care"] | None = None,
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
    condition tests fails it. In the truth, do-not-care regions are not tested. Without `failing`, a word of the
    truth that fails becomes do-not-care and loses its text; a prediction, a crop or a keyword is dropped.
    """
    fate = failing and choose(failing, ("drop", "dont-care"), "choice")
    log = Log()
    original = load(source, log, from_format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size)
    target = Target.like(original, destination, to_format)
    keep = _among(original.pictures.split, split, "split")
    if ids is not None:
        keep &= listed_pictures(original, ids, encoding, log, skip_invalid=skip_invalid)
    if exclude_ids is not None:
        keep &= ~listed_pictures(original, exclude_ids, encoding, log, skip_invalid=skip_invalid)
    log.check()
    labels = original.keep_pictures(keep)
    regions, bounds = labels.regions, labels.regions.shapes.bounds()
    passes = _among(original.regions.script, script, "script")[keep[original.owner]]
    passes &= _within(bounds[:, 2] - bounds[:, 0], min_width, max_width)
    passes &= _within(bounds[:, 3] - bounds[:, 1], min_height, max_height)
    for test in _text_tests(text, charset, min_length, max_length, encoding):
        passes &= regions.text.where(test)
    confident = _within(regions.confidence.to_numpy(np.nan), min_confidence, None)
    failed = ~(passes & confident) & (~regions.ignore | (labels.role == "results"))
    if fate is None and labels.role == "truth" and not drop_dont_care:
        # The word is still in the picture. Unmarked, it would be learnt as background and scored as a false alarm.
        marked = failed & (labels.pictures.kind == "scene")[labels.owner] & (confident | ~regions.scored)
        labels = labels.with_regions(text=regions.text.replaced(marked, None))
    else:
        marked = failed & (fate == "dont-care")
    labels = _without_empty(_without_failed(labels, failed, marked, log, drop_dont_care=drop_dont_care), drop_empty)
    if len(original.regions) and not (~labels.regions.ignore).any():
        log.add("nothing-left")
    written = save(
        labels,
        target,
        log,
        source=original,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
        protected=[os.fspath(path) for path in (ids, exclude_ids, charset) if isinstance(path, str | os.PathLike)],
    )
    return Filtered(**vars(written), failed_regions=int(failed.sum()))


def _without_failed(labels: Labels, failed: Mask, marked: Mask, log: Log, *, drop_dont_care: bool) -> Labels:
    ignore = labels.regions.ignore
    cure = "--failing drop removes such regions instead."
    labels.flag_regions(log, "filtered", marked, cause="did not pass, and became do-not-care", cure=cure)
    labels.flag_regions(log, "filtered", failed & ~marked, cause="did not pass, and was dropped")
    labels.flag_regions(log, "filtered", ignore & drop_dont_care, cause="do-not-care, and was dropped")
    return labels.with_regions(ignore=ignore | marked).keep_regions((~failed | marked) & ~(ignore & drop_dont_care))


def _among(column: Texts, wanted: str | Sequence[str], what: str) -> Mask:
    groups = [wanted] if isinstance(wanted, str) else wanted
    names = {name.strip().lower() for group in groups for name in group.split(",")}
    if not names:
        return np.ones(len(column), bool)
    mask = column.where(lambda value: value.lower() in names)
    if not mask.any():
        held = ", ".join(sorted(set(column) - {None})) or "none"
        cause = f"the source has no {what} {' or '.join(sorted(names))}"
        raise refusal("nothing-left", cause=cause, cure=f"Its {what}s are: {held}.")
    return mask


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
