"""Which scenes' words are for training, for validation and for testing."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, RrcdataError, excerpt, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.splits import Purpose, purpose
from rrcdata.files.relatives import related_groups
from rrcdata.files.spool import Spool
from rrcdata.releases.identifying import MOST_PICTURES, MOST_REGIONS, identify
from rrcdata.tools.split.dealing import Members, Recipe, drawn_members
from rrcdata.tools.split.part_sizes import Sizes

PartSizes = str | Mapping[str, float | str]
PARTS: tuple[Purpose, ...] = ("train", "val", "test")
_HELD_OUT_SHARE = 0.1
_CHOOSE_SIZES = "Add the labels of other pictures, or choose the sizes, as in --parts train=rest,val=1."


def check_part_names(sizes: PartSizes) -> None:
    names = Sizes(sizes, None).names
    meant = list(map(purpose, names))
    if None in meant or len(set(meant)) < len(meant) or not {"train", "val"} <= set(meant):
        cause = f"the parts of crops are train, val and perhaps test, not {excerpt(', '.join(names))}"
        raise misuse(cause, "For example: --parts train=0.9,val=0.1. `rrcdata split` makes any others.")


def parts_of(source: Spool, labels: Labels, usable: Mask, sizes: PartSizes | None, seed: int, log: Log) -> Texts:
    """One of `PARTS` for each `usable` picture, since only those give words. `labels` is the source's overview."""
    own = Texts.of(purpose(split) or "train" for split in labels.pictures.split)
    if sizes is None and {"train", "val"} <= set(own[usable].distinct()):
        splits = _without_leaks(labels, own, ("test", "val"), log)[usable]
    else:
        if own.distinct() != ["test"]:
            own = _without_leaks(labels, own, ("test",), log)
            _refuse_only_tests(own[usable], log)
        if sizes is None and (own.distinct() == ["test"] or _is_standard_test_set(source)):
            _warn_of_training_on_tests(len(own), log)
        splits = _drawn(labels.with_pictures(split=own).keep_pictures(usable), sizes, seed, log)
    refuse_empty_parts(splits.distinct(), log)
    return Texts.repeat(None, len(usable)).changed(usable, splits)


def with_splits(batches: Spool, splits: Texts) -> Iterator[Labels]:
    """`splits` has one for each picture of the whole."""
    start = 0
    for batch in batches:
        stop = start + len(batch.pictures)
        yield batch.with_pictures(split=splits[start:stop])
        start = stop


def refuse_empty_parts(splits: Collection[str | None], log: Log, cure: str = _CHOOSE_SIZES) -> None:
    if empty := [name for name in ("train", "val") if name not in splits]:
        cause = f"no word is left for {' and '.join(empty)}, and a picture's words cannot be in two parts"
        log.add("inexact-split", cause=cause, cure=cure, severity="error")
        log.check()


def _refuse_only_tests(splits: Texts, log: Log) -> None:
    """The draw would take them for a test set that stands alone, and divide them."""
    if splits.distinct() == ["test"]:
        cause = "only the test split and pictures related to it have words to cut, so nothing is left to train on"
        cure = "Add other pictures, whose labels have their texts."
        log.add("inexact-split", cause=cause, cure=cure, severity="error")
        log.check()


def _is_standard_test_set(source: Spool) -> bool:
    if source.profile.pictures > MOST_PICTURES or source.profile.regions > MOST_REGIONS:
        return False
    release = identify(source.whole(), Log())
    return release is not None and release.name.endswith("-test")


def _warn_of_training_on_tests(pictures: int, log: Log) -> None:
    cause = "the source is a test set, and a model that trains on it can no longer be tested on it"
    cure = "Give the training labels. If you mean to train on these, say so with --parts train=0.9,val=0.1."
    log.add("held-out", count=pictures, cause=cause, cure=cure, severity="warning")


def _without_leaks(labels: Labels, splits: Texts, held_out: Sequence[Purpose], log: Log) -> Texts:
    """A picture follows its relatives into the first of the `held_out` parts that has one, even one without words."""
    if set(held_out).isdisjoint(splits.distinct()):
        return splits
    groups = related_groups(labels).names
    for name in held_out:
        guarded = set(compress(groups, splits == name))
        moved = np.array([group in guarded for group in groups], bool) & (splits != name)
        cause = f"in another split than a related picture of {name}, so moved there"
        cure = "Remove it from the source to keep that part as it was."
        labels.flag_pictures(log, "held-out", moved, cause=cause, cure=cure, severity="warning")
        splits = splits.replaced(moved, name)
    return splits


def _drawn(labels: Labels, sizes: PartSizes | None, seed: int, log: Log) -> Texts:
    """The draw of `split`, without the cures that name options which only that command has."""
    recipe = Recipe(sizes or _usual_sizes(labels), seed=seed)
    notes = Log()
    try:
        members = drawn_members(labels, recipe, notes)
    except RrcdataError as error:
        if error.findings[0].code != "inexact-split":
            raise
        cure = "Add the labels of other pictures. Those that are related, as the frames of a video are, count as one."
        raise refusal("inexact-split", cause=error.findings[0].cause, cure=cure) from None
    for finding in notes.findings:
        if finding.code != "inexact-split":
            log.add(finding.code, *finding.places, count=finding.count, cause=finding.cause, cure="")
        elif sizes:
            log.extend([finding])
    return purposes_of(members, len(labels.pictures))


def purposes_of(members: Members, pictures: int) -> Texts:
    """For each picture, the one of `PARTS` that its part's name means."""
    splits = np.empty(pictures, object)
    for name, index in members.items():
        splits[index] = purpose(name)
    return Texts.of(splits)


def _usual_sizes(labels: Labels) -> PartSizes:
    others = int((labels.pictures.split != "test").sum()) or len(labels.pictures)
    return {"train": "rest", "val": math.ceil(others * _HELD_OUT_SHARE)}
