"""Keeping some of the pictures and regions."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, Unpack

import numpy as np
from pydantic import Field

from rrcdata.checks.text_rules import read_charset
from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.boundary import Confidence, Count, public
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.headers import has_headers, with_headers_of
from rrcdata.core.holding import by_confidence
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.options import as_list, regex
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.results import Changed, Input
from rrcdata.pipeline.runner import BatchOutcome, run
from rrcdata.tools.id_lists import IdList, as_lasting, files_of, listed_pictures

Pixels = Annotated[float, Field(ge=0)]
Fate = Literal["drop", "dont-care"]


@dataclass(frozen=True, kw_only=True)
class Filtered(Changed):
    failed_regions: int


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


@public
def filter(
    source: Input,
    destination: StrPath | None = None,
    *,
    split: str | Sequence[str] = (),
    ids: IdList | None = None,
    exclude_ids: IdList | None = None,
    text: str | None = None,
    charset: StrPath | Sequence[StrPath] | None = None,
    min_length: Count | None = None,
    max_length: Count | None = None,
    script: str | Sequence[str] = (),
    min_width: Pixels | None = None,
    min_height: Pixels | None = None,
    max_width: Pixels | None = None,
    max_height: Pixels | None = None,
    min_confidence: Confidence | None = None,
    failing: Fate | None = None,
    drop_dont_care: bool = False,
    drop_empty: bool = False,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Filtered:
    """Keep what meets every condition. A destination gets it in the source's format, unless another is named.

    `ids` and `exclude_ids` take a file, or a list of ids and files. Several charsets add up.
    `text` is a regular expression to search for. Sizes are those of the bounding box. A region that lacks what a
    condition tests fails it. A character goes with its word, and a line without a confidence goes by its words.
    In the truth, do-not-care regions are not tested. Without `failing`, a word of the
    truth that fails becomes do-not-care and loses its text; a prediction, a crop or a keyword is dropped.
    """
    options = ReadOptions.of(reading, takes_unlabelled=not drop_empty)
    ids = None if ids is None else as_lasting(ids)
    exclude_ids = None if exclude_ids is None else as_lasting(exclude_ids)
    charsets = [charset] if isinstance(charset, str | os.PathLike) else list(charset or ())
    conditions = Conditions(
        splits=_names(split),
        picture_tests=list(_picture_tests(ids, exclude_ids, options)),
        scripts=_names(script),
        text_tests=list(_text_tests(text, charsets, options)),
        length=Span(min_length, max_length),
        width=Span(min_width, max_width),
        height=Span(min_height, max_height),
        min_confidence=min_confidence,
        failing=failing,
        drop_dont_care=drop_dont_care,
        drop_empty=drop_empty,
    )
    return run(
        Filtered,
        lambda job: select(job.batches[0], conditions, job.log),
        [(source, options)],
        Destination(destination, to_format, strict, force),
        protected=[*files_of(ids or ()), *files_of(exclude_ids or ()), *charsets],
    )


def _names(given: str | Sequence[str]) -> set[str]:
    return {name.strip().lower() for group in as_list(given) for name in group.split(",")}


def _picture_tests(
    ids: IdList | None, exclude_ids: IdList | None, options: ReadOptions
) -> Iterator[Callable[[Labels, Log], Mask]]:
    def listed(entries: IdList, labels: Labels, log: Log) -> Mask:
        return listed_pictures(labels, entries, options.encoding, log, skip_invalid=options.skip_invalid)

    if ids is not None:
        yield lambda labels, log: listed(ids, labels, log)
    if exclude_ids is not None:
        yield lambda labels, log: ~listed(exclude_ids, labels, log)


def _text_tests(
    pattern: str | None, charsets: list[StrPath], options: ReadOptions
) -> Iterator[Callable[[str], object]]:
    if pattern is not None:
        yield regex(pattern, "--text").search
    if charsets:
        yield read_charset(charsets, options.encoding).issuperset


def select(source: Spool, conditions: Conditions, log: Log) -> BatchOutcome:
    _require("split", conditions.splits, source.profile.splits)
    keep = _listed(source, conditions, log)
    _require("script", conditions.scripts, (each for batch in source for each in batch.regions.script.distinct()))
    _require_outlines(source, conditions)
    failures = []

    def selected(labels: Labels, listed: Mask) -> Labels:
        labels = labels.keep_pictures(listed & _among(labels.pictures.split, conditions.splits))
        labels, failed = _with_passing_regions(labels, conditions, log)
        failures.append(failed)
        return _without_empty(labels, all_kinds=conditions.drop_empty)

    result = Spool(map(selected, source.shown_as("filtering"), source.per_batch(keep)))
    if source.profile.regions and result.profile.ignored == result.profile.regions:
        log.add("nothing-left")
    return BatchOutcome(with_headers(result, source), {"failed_regions": sum(failures)})


def _listed(source: Spool, conditions: Conditions, log: Log) -> Mask:
    """A list of ids is paired with the names of all the pictures at once."""
    keep = np.ones(source.profile.pictures, bool)
    if conditions.picture_tests:
        pictures = source.without_regions()
        for test in conditions.picture_tests:
            keep &= test(pictures, log)
    log.check()
    return keep


def with_headers(result: Spool, source: Spool) -> Spool:
    """The pictures that carried a header may all have gone."""
    if not source.profile.extras or not any(has_headers(batch.pictures) for batch in source):
        return result
    (completed,) = with_headers_of(source.without_regions(), [result.without_regions()])
    columns = (completed.pictures.extra[rows] for rows in result.per_batch(np.arange(len(completed.pictures))))
    return Spool(batch.with_pictures(extra=column) for batch, column in zip(result, columns, strict=True))


def _with_passing_regions(labels: Labels, conditions: Conditions, log: Log) -> tuple[Labels, int]:
    """And the number of those that failed."""
    regions = labels.regions
    leaders = _leaders(labels)
    confident = np.ones(len(regions), bool)
    if conditions.min_confidence is not None:
        _, confident, texts = by_confidence(labels, conditions.min_confidence)
        labels = labels if conditions.failing == "dont-care" else labels.with_regions(text=texts)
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
    held = sorted({value for value in values if value is not None})
    if names.isdisjoint(map(str.lower, held)):
        cause = f"the source has no {what} {' or '.join(sorted(names))}"
        raise refusal("nothing-left", cause=cause, cure=f"Its {what}s are: {', '.join(held) or 'none'}.")


def _require_outlines(source: Spool, conditions: Conditions) -> None:
    has_sizes = any(bound is not None for bound in (*conditions.width, *conditions.height))
    if has_sizes and source.profile.regions and not source.profile.points:
        cause = "the source has no outlines, and it is their size that is tested, not the pictures'"
        raise refusal("nothing-left", cause=cause, cure="Leave out the width and the height.")


def _without_empty(labels: Labels, *, all_kinds: bool) -> Labels:
    """A crop without its word is nothing. With `all_kinds`, a scene with only do-not-care goes too."""
    if all_kinds:
        return labels.keep_pictures(labels.per_picture(~labels.regions.ignore) > 0)
    return labels.keep_pictures((labels.counts > 0) | (labels.pictures.kind != "word") | ~labels.pictures.labelled)
