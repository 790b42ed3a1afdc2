"""The one step between data and a writer: fit the data to what the format holds, and count every loss."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.classes import carried_keys
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Finding, Log, excerpt, refusal
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.core.name_columns import picture_ids
from rrcdata.core.profile import Profile
from rrcdata.core.repeats import Repeats
from rrcdata.core.transcriptions import DONT_CARE, padded_marks, typed_marks
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import EVERYTHING, Holds, Need
from rrcdata.pipeline.crop_sources import OWNER as CROP  # a manifest keeps these
from rrcdata.pipeline.shape_losses import fit_shapes
from rrcdata.pipeline.source_notes import storable_sources

# Each of millions of crops may have such an `extra`. Nothing in it is a loss, so it need not be decoded.
_NEVER_LOST = rf'^\{{"(?:{CROP}":\{{[^{{}}]*|mjsynth":\{{"lexicon_index":\d+)\}}\}}$'
_KIND_NAMES = {"scene": "scenes", "weak": "weak labels", "word": "word crops"}
_KIND_CURES = {
    "scene": "Cut the words out first: rrcdata crop SRC DST --images DIR --style upright --to FORMAT",
    "weak": "Weak labels have no places; lsvt and parquet hold them.",
    "word": "Choose a format for word crops, such as words, word-list or lmdb.",
}


def adapt(labels: Labels, holds: Holds, name: str, log: Log) -> Labels:
    """Fit labels to what a format holds, and log the losses. `name` is the format's, for messages."""
    return adapt_batches(Spool([labels]), holds, name, log).whole()


def adapt_batches(batches: Spool, holds: Holds, name: str, log: Log) -> Spool:
    if holds == EVERYTHING:  # nothing needs fitting, so no copy is made
        if batches.profile.points:
            for labels in batches:
                labels.flag_pictures(log, "not-pixels", in_shares(labels))
        return batches
    refuse_other_kinds(batches.profile, holds, name)
    fitter = _Fitter(holds, batches.profile, log)
    fitted = batches.map(fitter.fit)
    fitter.finish()
    return Spool(holds.fit(fitted, log)) if holds.fit else fitted


def refuse_other_kinds(profile: Profile, holds: Holds, name: str) -> None:
    if profile.kinds and set(profile.kinds).isdisjoint(holds.kinds):
        kind = profile.kinds[0]
        suitable = " and ".join(_KIND_NAMES[other] for other in holds.kinds)
        cause = f"{name} holds {suitable}, and these are {_KIND_NAMES[kind]}"
        raise refusal("wrong-kind", cause=cause, cure=_KIND_CURES[kind])


class _Tally:
    """A loss whose wording depends on all the values that were met, so that it can be reported only at the end."""

    def __init__(self) -> None:
        self.log = Log()
        self.values: set[Any] = set()

    def mild_if_uniform(self) -> Iterator[Finding]:
        # One file for one whole split, or for one level, is the usual way to store it: nothing gets mixed up.
        for finding in self.log.findings:
            yield replace(finding, severity="info") if len(self.values) == 1 else finding

    def naming_the_keys(self) -> Iterator[Finding]:
        keys = sorted(self.values)
        shown = ", ".join(keys[:8]) + (", ..." if len(keys) > 8 else "")
        return (replace(finding, cause=f"{finding.cause}: {shown}") for finding in self.log.findings)


class _Fitter:
    """Fits the batches of one dataset in turn."""

    def __init__(self, holds: Holds, profile: Profile, log: Log) -> None:
        self._holds = holds
        self._profile = profile
        self._log = log
        self._levels = _Tally()
        self._splits = _Tally()
        self._picture_keys = _Tally()
        self._region_keys = _Tally()
        self._names = Repeats()

    def fit(self, labels: Labels) -> Labels:
        for step in (_fit_kinds, _fit_marks, _fit_regions, _fit_empty):
            labels = step(labels, self._holds, self._log)
        labels = fit_shapes(labels, self._holds, self._log, has_polygons=self._profile.polygons > 0)
        for step in (_fit_texts, _fit_confidences, _fit_scripts, _fit_parents, _fit_sizes):
            labels = step(labels, self._holds, self._log)
        labels = self._fit_levels(labels)
        labels = self._fit_splits(labels)
        labels = self._fit_names(labels)
        _count_lost_sources(labels, self._holds, self._log)
        self._count_extra(labels.pictures.extra, labels.flag_pictures, self._picture_keys)
        self._count_extra(labels.regions.extra, labels.flag_regions, self._region_keys)
        return labels

    def finish(self) -> None:
        for tally in (self._levels, self._splits):
            self._log.extend(tally.mild_if_uniform())
        for tally in (self._picture_keys, self._region_keys):
            self._log.extend(tally.naming_the_keys())

    def _fit_levels(self, labels: Labels) -> Labels:
        level = labels.regions.level
        foreign = level.where(lambda name: name not in self._holds.levels)
        self._levels.values.update(level.distinct())
        labels.flag_regions(self._levels.log, "lost-level", foreign)
        level = level.replaced(foreign, None)
        if usual := self._holds.usual_level:
            cause = f"the format needs a level, so {usual} was written"
            labels.flag_regions(self._log, "filled-in", ~level.present, cause=cause, cure="", severity="info")
            level = level.or_else(usual)
        return labels.with_regions(level=level)

    def _fit_splits(self, labels: Labels) -> Labels:
        split = labels.pictures.split
        self._splits.values.update(split.distinct())
        if not self._holds.split:
            labels.flag_pictures(self._splits.log, "lost-split", split.present)
            return labels.with_pictures(split=None)
        if usual := self._holds.usual_split:
            cause = f"the format needs a split, so {usual} was written"
            cure = "`rrcdata split` assigns them."
            labels.flag_pictures(self._splits.log, "filled-in", ~split.present, cause=cause, cure=cure)
            return labels.with_pictures(split=split.or_else(usual))
        return labels

    def _fit_names(self, labels: Labels) -> Labels:
        pictures = labels.pictures
        named = pictures.file_name.present
        if self._holds.file_name == "no":
            labels.flag_pictures(self._log, "lost-file-name", named & ~pictures.embedded)
        elif self._holds.file_name == "stem":
            plain = list(map(_is_id_plus_jpg, pictures.file_name[named], pictures.id[named]))
            lost = named.copy()
            lost[named] = np.logical_not(plain)
            labels.flag_pictures(self._log, "lost-file-name", lost)
        elif self._holds.file_name == "required":
            labels.flag_pictures(self._log, "assumed-name", ~named)
            labels = labels.with_pictures(file_name=pictures.name_column())
            if not self._holds.ids:
                self._check_names(labels)
        return labels

    def _check_names(self, labels: Labels) -> None:
        """Where the file name is all that identifies a picture, it must be unique, and it becomes the id."""
        names = labels.pictures.file_name
        labels.flag_pictures(self._log, "name-clash", self._names.earlier(names) >= 0, names.__getitem__)
        broken = names.contains("\t") | names.contains("\r") | names.contains("\n")
        labels.flag_pictures(self._log, "unsafe-path", broken, cause="the file name has a tab or a line break")
        ids = labels.pictures.id
        moved = picture_ids(names) != ids
        moved[moved] = list(map(_gives_another_id, names[moved], ids[moved]))
        labels.flag_pictures(self._log, "lost-id", moved, names.__getitem__)

    def _count_extra(self, column: Texts, flag: Callable[..., None], tally: _Tally) -> None:
        if self._holds.extra is None:
            return
        column = column.replaced(column.matches(_NEVER_LOST), None)
        lost = {value: _foreign_keys(value, self._holds.extra) for value in filter(None, column.distinct())}
        tally.values.update(*lost.values())
        flag(tally.log, "lost-extra", column.where(lost.get))


def _is_id_plus_jpg(name: str, picture_id: str) -> bool:
    return not name or (name.endswith(".jpg") and id_of(name) == picture_id)


def _gives_another_id(name: str, picture_id: str) -> bool:
    return not f"/{name}".endswith(f"/{picture_id}.jpg") and id_of(base_name(name)) != base_name(picture_id)


def _fit_kinds(labels: Labels, holds: Holds, log: Log) -> Labels:
    fitting = labels.pictures.kind.where(holds.kinds.__contains__)
    labels = _drop_pictures(labels, ~fitting, log, "of a kind that the format cannot hold, so left out")
    if holds.unlabelled:
        return labels
    return _drop_pictures(labels, ~labels.pictures.labelled, log, "not labelled, so left out: they would read as empty")


def _fit_marks(labels: Labels, holds: Holds, log: Log) -> Labels:
    regions = labels.regions
    is_mark = np.zeros(len(regions), bool)
    if holds.text != "no":
        for mark in holds.marks:
            is_mark |= regions.text == mark
    if holds.marks and labels.role == "truth":
        is_mark |= typed_marks(regions.text) if DONT_CARE in holds.marks else padded_marks(regions.text)
    cause = "the text is a do-not-care mark, so the region became do-not-care"
    labels.flag_regions(log, "lost-text", is_mark & ~regions.ignore, cause=cause)
    labels = labels.with_regions(text=regions.text.replaced(is_mark, None), ignore=regions.ignore | is_mark)
    if holds.ignore != "no":
        return labels
    if labels.role == "results":
        # A predicted ### is a detection like any other, and leaving it out would change the score.
        labels.flag_regions(log, "lost-text", labels.regions.ignore, cause="a predicted ### was dropped")
        return labels.with_regions(ignore=False)
    labels.flag_regions(log, "lost-dont-care", labels.regions.ignore)
    return labels.keep_regions(~labels.regions.ignore)


_ACCOMPANYING = {
    "char": "characters beside words or lines",
    "paragraph": "paragraphs beside words or lines",
    "line": "lines beside words",
}


def _fit_regions(labels: Labels, holds: Holds, log: Log) -> Labels:
    for level, what in _ACCOMPANYING.items():
        if level not in holds.levels:
            others = labels.accompanying() & (labels.regions.level == level)
            labels = _drop_regions(labels, others, log, f"{what}, left out")
    if "line" in holds.levels and "word" not in holds.levels:
        words = labels.stated_words() & labels.in_pictures_with(labels.regions.level == "line")
        labels = _drop_regions(labels, words, log, "words beside lines, left out")
    if not holds.unplaced:
        unplaced = _of_kind(labels, "scene") & (labels.regions.shapes.counts == 0)
        labels = _drop_regions(labels, unplaced, log, "without points, so left out")
    if holds.text == "required" and "word" in holds.kinds:
        labels = _with_one_text_per_crop(labels, holds, log)
    return labels


def _with_one_text_per_crop(labels: Labels, holds: Holds, log: Log) -> Labels:
    textless = _of_kind(labels, "word") & ~labels.regions.text.present
    if holds.ignore == "flag":
        textless &= ~labels.regions.ignore
    labels = _drop_regions(labels, textless, log, "without a text, so left out")
    spelled = _of_kind(labels, "word") & (labels.regions.level == "char") & (labels.counts > 1)[labels.owner]
    labels = _drop_regions(labels, spelled, log, "one of several characters, and not its crop's text, so left out")
    later = _of_kind(labels, "word") & (np.arange(len(labels.regions)) > labels.offsets[labels.owner])
    return _drop_regions(labels, later, log, "not the first text of its crop, so left out")


def _of_kind(labels: Labels, kind: str) -> Mask:
    """The regions of the pictures of this kind."""
    return np.repeat(labels.pictures.kind == kind, labels.counts)


def _fit_empty(labels: Labels, holds: Holds, log: Log) -> Labels:
    if holds.empty:
        return labels
    return _drop_pictures(labels, labels.counts == 0, log, "without regions, which the format cannot hold, so left out")


def _fit_texts(labels: Labels, holds: Holds, log: Log) -> Labels:
    text = labels.regions.text
    ignore = labels.regions.ignore
    if holds.text == "no":
        labels.flag_regions(log, "lost-text", text.present, cause="the text was dropped")
        return labels.with_regions(text=None)
    if holds.ignore == "mark":
        labels.flag_regions(log, "lost-text", ignore & text.present, cause="do-not-care, so the mark replaced the text")
        text = text.replaced(ignore & text.present, None)
    if holds.text == "required":
        absent = ~ignore & ~text.present
        labels.flag_regions(log, "filled-in", absent, cause="the format needs a text, so an empty one was written")
        text = text.replaced(absent, "")
    if holds.forbidden:
        forbidden = re.compile(holds.forbidden)
        broken = text.where(forbidden.search)
        cause = "the format cannot hold a character of the text, such as a line break, so it became a space"
        labels.flag_regions(log, "lost-text", broken, lambda i: excerpt(labels.regions.text[i]), cause=cause)
        text = text.changed(broken, (forbidden.sub(" ", value) for value in text[broken]))
    return labels.with_regions(text=text)


def _fit_optional(labels: Labels, name: str, need: Need, code: str, neutral: object, log: Log) -> Labels:
    """Drop a column that the format lacks, or fill in one that it needs."""
    column = getattr(labels.regions, name)
    if need == "no":
        labels.flag_regions(log, code, column.present)
        return labels.with_regions(**{name: None})
    if need == "required":
        cause = f"the format needs a {name}, so {neutral} was written"
        labels.flag_regions(log, "filled-in", ~column.present, cause=cause)
        return labels.with_regions(**{name: column.or_else(neutral)})
    return labels


def _fit_confidences(labels: Labels, holds: Holds, log: Log) -> Labels:
    placed = labels.regions.placed
    if holds.extra and holds.confidence != "no" and placed.any():  # or their similarities would make it results
        kept = labels.regions.extra
        marked = kept[placed].map(partial(extra.as_placed, owner=holds.extra[0]))
        labels = labels.with_regions(extra=kept.changed(placed, marked))
    return _fit_optional(labels, "confidence", holds.confidence, "lost-confidence", 1.0, log)


def _fit_scripts(labels: Labels, holds: Holds, log: Log) -> Labels:
    labels = _fit_optional(labels, "script", holds.script, "lost-script", "None", log)
    if not holds.forbidden:
        return labels
    script = labels.regions.script
    plain = script.map(lambda name: " ".join(name.replace(",", " ").split()))  # on a line, it ends at the next comma
    labels.flag_regions(log, "lost-script", plain != script, cause="the script's name was changed")
    return labels.with_regions(script=plain)


def _fit_parents(labels: Labels, holds: Holds, log: Log) -> Labels:
    return _fit_optional(labels, "parent", "optional" if holds.parent else "no", "lost-parent", None, log)


def _fit_sizes(labels: Labels, holds: Holds, log: Log) -> Labels:
    if holds.size == "required":
        labels.flag_pictures(log, "no-size", ~labels.pictures.sized)
    elif holds.size == "no":
        labels.flag_pictures(log, "lost-size", labels.pictures.sized)
        return labels.with_pictures(width=None, height=None)
    return labels


def _count_lost_sources(labels: Labels, holds: Holds, log: Log) -> None:
    pictures = labels.pictures
    lost = pictures.source.present & ~storable_sources(pictures, holds)
    if lost.any():
        in_ids = pictures.id.cut("/")[0] == pictures.source  # as `merge --prefix` leaves it
        labels.flag_pictures(log, "lost-source", lost & ~in_ids)


def _foreign_keys(value: str, owners: tuple[str, ...]) -> set[str]:
    foreign = {owner: kept for owner, kept in extra.decode(value).items() if owner not in (*owners, CROP)}
    keys = {key for owner, kept in foreign.items() for key in (kept if isinstance(kept, dict) else [owner])}
    return keys - extra.BOOKKEEPING - carried_keys(value, owners)


def _drop_pictures(labels: Labels, mask: Mask, log: Log, cause: str) -> Labels:
    labels.flag_pictures(log, "lost-pictures", mask, cause=cause)
    return labels.keep_pictures(~mask)


def _drop_regions(labels: Labels, mask: Mask, log: Log, cause: str) -> Labels:
    labels.flag_regions(log, "lost-regions", mask, cause=cause)
    return labels.keep_regions(~mask)
