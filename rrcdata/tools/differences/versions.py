"""Two versions of a dataset, lined up picture by picture, and rid of what only their formats make different."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rrcdata.core.arrays import Ints, Mask, marked
from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import id_of, last_number, pair_ids
from rrcdata.core.labels import LEVELS, Labels, Pictures
from rrcdata.core.transcriptions import typed_marks
from rrcdata.formats.coco.numbering import only_numbered
from rrcdata.scoring.picture_ids import pair_pictures

_HOLDING_ALL = (None, "parquet")  # None is a Dataset that was built in memory
# Where each field has a value. A writer that needs a script or a confidence fills in "None" or 1.
_STATED: dict[str, Callable[[Labels], Mask]] = {
    "outline": lambda labels: labels.regions.shapes.counts > 0,
    "text": lambda labels: labels.regions.cared & (labels.regions.text.sizes() > 0),
    "script": lambda labels: labels.regions.script.or_else("None") != "None",
    "confidence": lambda labels: labels.regions.confidence.to_numpy(1) != 1,
    "level": lambda labels: labels.regions.level.present,
    "parent": lambda labels: labels.regions.parent.present,
    "split": lambda labels: labels.pictures.split.present,
    "size": lambda labels: labels.pictures.sized,
}


@dataclass(frozen=True)
class Versions:
    """Picture `i` is the same picture in both. Where a side lacks it, it has an empty row."""

    old: Labels
    new: Labels
    in_old: Mask
    in_new: Mask
    across_formats: bool  # then a difference may be the doing of a format
    not_compared: tuple[str, ...]  # the fields that one side says nothing of

    @property
    def shared(self) -> Mask:
        return self.in_old & self.in_new

    def comparable(self) -> tuple[Labels, Labels]:
        """The same rows, with one spelling for each meaning, and rounded if the other side's format has rounded."""
        return self._comparable(self.old, self.new), self._comparable(self.new, self.old)

    def _comparable(self, labels: Labels, other: Labels) -> Labels:
        regions = labels.regions
        ignore = ~regions.cared
        unwritten = typed_marks(regions.text) | ((regions.text == "") & (ignore | self.across_formats))
        labels = labels.with_regions(text=regions.text.replaced(unwritten, None), ignore=ignore)
        if self.across_formats and other.format not in _HOLDING_ALL and _in_whole_pixels(other):
            labels = labels.with_regions(shapes=regions.shapes.moved(np.rint(regions.shapes.xy)))
        if "outline" in self.not_compared:
            labels = labels.with_regions(shapes=None)
        return labels.with_regions(**{name: None for name in ("text", "level") if name in self.not_compared})


def lined_up(old: Labels, new: Labels, log: Log) -> Versions:
    """The old pictures keep their rows, and those that were added follow them."""
    across = old.format != new.format and not {old.format, new.format} <= set(_HOLDING_ALL)
    if across and len(old.regions) and len(new.regions):
        old_at_all_levels = old
        old = _at_shared_levels(old, new, log)
        new = _at_shared_levels(new, old_at_all_levels, log)
    # Sizes come from the pictures wherever those are at hand, so they may be lacking in any format.
    may_lack = list(_STATED) if across else ["size"]
    not_compared = tuple(name for name in may_lack if _only_one_states(name, old, new, log))

    rows = rows_in_old(old, new, log)
    added = np.flatnonzero(rows < 0)
    rows[added] = len(old.pictures) + np.arange(len(added))
    if len(old.pictures) and 0 < len(added) == len(new.pictures):
        _tell_of_strangers(old, new, log)
    total = len(old.pictures) + len(added)
    in_old = np.arange(total) < len(old.pictures)
    in_new = marked(rows, total)
    removed = np.flatnonzero(~in_new)
    order = np.argsort(np.concatenate([rows, removed]))
    whole_old = _with_empty(old, new.pictures[added])
    whole_new = _with_empty(new, old.pictures[removed]).take(order)
    return Versions(whole_old, whole_new, in_old, in_new, across, not_compared)


def _tell_of_strangers(old: Labels, new: Labels, log: Log) -> None:
    ids = f"OLD has ids such as {old.pictures.id[0]}, and NEW such as {new.pictures.id[0]}"
    cause = "the two sides have no picture in common, so no regions were compared"
    log.add("not-compared", Place(detail=ids), cause=cause, cure="If they are the same pictures, name them alike.")


def rows_in_old(old: Labels, new: Labels, log: Log) -> Ints:
    """For each new picture, its row among the old ones or -1. Ids pair as in `evaluate`, but none need have a row."""
    known = old.pictures.id.tolist()
    wanted = new.pictures.id.tolist()
    if wanted == known:
        return np.arange(len(known))
    if len(known) == len(wanted) == 1 and _is_named_after_its_file(old) and _is_named_after_its_file(new):
        return np.zeros(1, np.int64)  # one picture's two files, such as v1.txt and v2.txt
    index = {name: row for row, name in enumerate(known)}
    named = np.array([index.get(name, -1) for name in wanted], np.int64)
    taken = marked(named[named >= 0], len(known))
    if not _may_pair_loosely(old.keep_pictures(~taken), new.keep_pictures(named < 0)):
        return named
    pairing = Log()
    try:
        if only_numbered(old) and not only_numbered(new):
            rows = _inverse(pair_pictures(new, old, pairing), len(wanted))
        else:
            rows = pair_pictures(old, new, pairing)
    except RrcdataError as error:  # their numbers fit, and their outlines do not
        log.extend(replace(finding, severity="warning") for finding in error.findings)
        return np.array(pair_ids(wanted, known), np.int64)
    log.extend(finding for finding in pairing.findings if finding.code != "unknown-picture")
    return rows


def _may_pair_loosely(old: Labels, new: Labels) -> bool:
    """Of the pictures that equal ids have left over. The looser rules go through all the ids, which is slow."""
    known = old.pictures.id.tolist()
    wanted = new.pictures.id.tolist()
    if not known or not wanted:
        return False
    if only_numbered(old) or only_numbered(new) or _is_named_after_its_file(new):
        return True
    numbers = set(map(last_number, known)) & set(map(last_number, wanted))
    return bool(numbers - {""}) or max(pair_ids(wanted, known)) >= 0


def _is_named_after_its_file(labels: Labels) -> bool:
    source = next(iter(labels.sources), "")
    return os.path.isfile(source) and labels.pictures.id[0] == id_of(os.path.basename(source))


def _inverse(rows: Ints, length: int) -> Ints:
    inverse = np.full(length, -1)
    inverse[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    return inverse


def _with_empty(labels: Labels, pictures: Pictures) -> Labels:
    if not len(pictures):
        return labels
    empty = Pictures.of(len(pictures)).with_columns(id=pictures.id, kind=pictures.kind)
    return Labels.concat([labels, Labels.without_regions(empty)])


def main_level(labels: Labels) -> str:
    """Words if there are any, else lines, else what there is."""
    levels = labels.regions.level.or_else("word").distinct()
    return next((name for name in ("word", "line", *LEVELS) if name in levels), "word")


def _at_shared_levels(labels: Labels, other: Labels, log: Log) -> Labels:
    """One format adds lines round its words, and another drops them. Neither is a change to the words."""
    level = labels.regions.level.or_else("word")
    theirs = set(other.regions.level.or_else("word").distinct())
    if theirs.isdisjoint(level.distinct()):  # lines may have lost their name on the way
        theirs = {main_level(labels)}
    others = ~level.where(theirs.__contains__)
    cause = "of a level that the other side, in another format, does not have, so not compared"
    cure = "To compare them too, convert both sides to Parquet."
    labels.flag_regions(log, "other-levels", others, cause=cause, cure=cure, severity="warning")
    return labels.keep_regions(~others)


def _only_one_states(name: str, old: Labels, new: Labels, log: Log) -> bool:
    stating = [labels for labels in (old, new) if _STATED[name](labels).any()]
    if len(stating) != 1:
        return False
    lacking = new if stating[0] is old else old
    if name in ("outline", "text") and not lacking.regions.cared.any():  # it has no region that could lack them
        return False
    cause = f"only {'OLD' if lacking is new else 'NEW'} has {name}s, so they were not compared"
    severity: Severity = "warning" if name in ("outline", "text") else "info"
    cure = "" if severity == "info" else None
    log.add("not-compared", *lacking.source_places, cause=cause, cure=cure, severity=severity)
    return True


def _in_whole_pixels(labels: Labels) -> bool:
    xy = labels.regions.shapes.xy
    return bool(len(xy) and np.array_equal(xy, np.rint(xy)))
