"""The conditions that labels must meet, and what becomes of the regions that fail."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt, refusal
from rrcdata.core.holding import by_confidence
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.options import as_list
from rrcdata.files.spool import Spool

Fate = Literal["drop", "dont-care"]
_NAMES_SHOWN = 30


class Span(NamedTuple):
    least: float | None
    most: float | None = None

    def holds(self, values: Floats | Ints) -> Mask:
        """NaN, for a value that is lacking, is within no bound."""
        passes = np.ones(len(values), bool) if self.least is None else values >= self.least
        return passes if self.most is None else passes & (values <= self.most)


@dataclass(frozen=True, kw_only=True)
class Conditions:
    splits: set[str]
    sources: Sequence[str]
    picture_tests: list[Callable[[Labels, Log], Mask]]
    scripts: set[str]
    text_tests: list[Callable[[str], object]]
    length: Span
    width: Span
    height: Span
    min_confidence: float | None
    failing: Fate | None
    drop_dont_care: bool
    drop_empty: bool


def chosen_pictures(source: Spool, conditions: Conditions, log: Log) -> Mask:
    """Those that meet the conditions for whole pictures. Refuses conditions that nothing here could meet."""
    _require("split", conditions.splits, source.profile.splits)
    keep = _listed(source, conditions, log)
    _require("script", conditions.scripts, (name for batch in source for name in batch.regions.script.distinct()))
    _require_outlines(source, conditions)
    if conditions.splits:
        keep &= np.concatenate([_among(batch.pictures.split, conditions.splits) for batch in source])
    if conditions.sources:
        keep &= _of_sources(source, conditions.sources)
    return keep


def _of_sources(source: Spool, asked: Sequence[str]) -> Mask:
    """Every name must be known, since a slip in one would cost a whole dataset."""
    recorded = (name for batch in source for name in batch.pictures.sources_or_folders().distinct())
    known = {name.lower(): name for name in recorded if name}
    names: set[str] = set()
    for given in asked:  # a source's own name may have a comma
        names |= {given.lower()} if given.lower() in known else listed_names(given)
    if unknown := sorted(names - known.keys()):
        listing = ", ".join(sorted(known.values())[:_NAMES_SHOWN]) + (", ..." if len(known) > _NAMES_SHOWN else "")
        cause = f"no picture has the source {' or '.join(map(excerpt, unknown))}"
        cure = f"Choose from {listing}." if known else "`rrcdata merge` records where each picture came from."
        raise refusal("nothing-left", cause=cause, cure=cure)
    return np.concatenate([_among(batch.pictures.sources_or_folders(), names) for batch in source])


def listed_names(given: str | Sequence[str]) -> set[str]:
    return {name.strip().lower() for group in as_list(given) for name in group.split(",")}


def _listed(source: Spool, conditions: Conditions, log: Log) -> Mask:
    """A list of ids is paired with the names of all the pictures at once."""
    keep = np.ones(source.profile.pictures, bool)
    if conditions.picture_tests:
        pictures = source.without_regions()
        for test in conditions.picture_tests:
            keep &= test(pictures, log)
    log.check()
    return keep


def with_passing_regions(labels: Labels, conditions: Conditions, log: Log) -> tuple[Labels, int]:
    """Drops or marks the regions that fail. Returns their number too."""
    regions = labels.regions
    leaders = _leaders(labels)
    confident = np.ones(len(regions), bool)
    if conditions.min_confidence is not None:
        _, confident, texts = by_confidence(labels, conditions.min_confidence)
        if conditions.failing != "dont-care":
            labels = labels.with_regions(text=texts)
        regions = labels.regions
    tested = ~regions.ignore | (labels.role == "results")
    failed = tested & ~(_among(regions.script, conditions.scripts) & confident & _passing(regions, conditions))
    failed = failed[leaders]
    if conditions.failing is None and labels.role == "truth" and not conditions.drop_dont_care:
        # The word is still in the picture. Unmarked, it would be learnt as background and scored as a false alarm.
        marked = failed & (labels.pictures.kind == "scene")[labels.owner] & (confident | ~regions.scored)[leaders]
        labels = labels.with_regions(text=regions.text.replaced(marked, None))
    else:
        marked = failed & (conditions.failing == "dont-care")
    unwanted = (regions.ignore | regions.ignore[leaders]) & conditions.drop_dont_care
    return _without_failed(labels, failed, marked, unwanted, log), int(failed.sum())


def _leaders(labels: Labels) -> Ints:
    """For each region, the one whose fate it shares. A character goes with its word, or it would pass for a word."""
    regions = labels.regions
    following = (regions.level == "char") & regions.parent.present
    return np.where(following, labels.parent_rows(), np.arange(len(regions)))


def _passing(regions: Regions, conditions: Conditions) -> Mask:
    left, top, right, bottom = regions.shapes.bounds().T
    lengths = np.where(regions.text.present, regions.text.lengths(), np.nan)
    passes = conditions.width.holds(right - left) & conditions.height.holds(bottom - top)
    passes &= conditions.length.holds(lengths)
    for test in conditions.text_tests:
        passes &= regions.text.where(test)
    return passes


def _without_failed(labels: Labels, failed: Mask, marked: Mask, unwanted: Mask, log: Log) -> Labels:
    cure = "--failing drop removes such regions instead."
    labels.flag_regions(log, "filtered", marked, cause="did not pass, and became do-not-care", cure=cure)
    labels.flag_regions(log, "filtered", failed & ~marked, cause="did not pass, and was dropped")
    labels.flag_regions(log, "filtered", unwanted, cause="do-not-care, and was dropped")
    return labels.with_regions(ignore=labels.regions.ignore | marked).keep_regions((~failed | marked) & ~unwanted)


def _among(column: Texts, names: set[str]) -> Mask:
    return column.where(lambda value: value.lower() in names) if names else np.ones(len(column), bool)


def _require(what: str, names: set[str], values: Iterable[str | None]) -> None:
    """Refuse if the source has none of the names that are asked for."""
    if not names:
        return
    known = sorted({value for value in values if value is not None})
    if names.isdisjoint(map(str.lower, known)):
        cause = f"the source has no {what} {' or '.join(sorted(names))}"
        raise refusal("nothing-left", cause=cause, cure=f"Its {what}s are: {', '.join(known) or 'none'}.")


def _require_outlines(source: Spool, conditions: Conditions) -> None:
    has_sizes = any(bound is not None for bound in (*conditions.width, *conditions.height))
    if has_sizes and source.profile.regions and not source.profile.points:
        cause = "the source has no outlines, and it is their size that is tested, not the pictures'"
        raise refusal("nothing-left", cause=cause, cure="Leave out the width and the height.")


def worth_keeping(labels: Labels, conditions: Conditions) -> Mask:
    """A crop without its word is nothing. With `drop_empty`, a scene with only do-not-care goes too."""
    if conditions.drop_empty:
        readable: Mask = labels.per_picture(~labels.regions.ignore) > 0
        return readable
    return (labels.counts > 0) | (labels.pictures.kind != "word") | ~labels.pictures.labelled
