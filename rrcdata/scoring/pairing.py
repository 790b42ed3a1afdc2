"""Truth and predictions, lined up picture by picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.integrity import in_shares, refuse_shares
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.shapes import Shapes
from rrcdata.core.tracks import from_video, video_of
from rrcdata.core.transcriptions import DONT_CARE, portal_unquote
from rrcdata.formats.parsing.marks import UNQUOTED
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.pipeline.levels import outlined
from rrcdata.scoring.answers import answering
from rrcdata.scoring.mismatches import flag_other_sizes
from rrcdata.scoring.picture_ids import pair_pictures


@dataclass(frozen=True)
class PairedLabels:
    """Picture `i` is the same picture in both."""

    truth: Labels
    found: Labels
    missing: Mask  # the pictures that the predictions do not mention
    all_levels: "PairedLabels | None" = None  # the same pictures with no level left out, if a protocol needs them

    @property
    def whole(self) -> "PairedLabels":
        """With the regions of every level, as far as they were kept."""
        return self.all_levels or self

    def keep_pictures(self, keep: Mask) -> "PairedLabels":
        return self.take(np.flatnonzero(keep))

    def take(self, index: Ints) -> "PairedLabels":
        whole = self.all_levels.take(index) if self.all_levels else None
        return PairedLabels(self.truth.take(index), self.found.take(index), self.missing[index], whole)

    def with_shapes(self, words: Shapes, detections: Shapes) -> "PairedLabels":
        return replace(
            self, truth=self.truth.with_regions(shapes=words), found=self.found.with_regions(shapes=detections)
        )

    def overlaps(self, *thresholds: float) -> Overlaps:
        truth = self.truth
        found = self.found
        return overlaps(truth.regions.shapes, truth.offsets, found.regions.shapes, found.offsets, thresholds=thresholds)

    @cached_property
    def words(self) -> Texts:
        """The true texts as the portal's scripts see them: unquoted, and empty where there is none."""
        return _unquoted(self.truth)

    @cached_property
    def answers(self) -> Texts:
        return _unquoted(self.found)

    @cached_property
    def cared(self) -> Mask:
        """The words that count. To the portal's scripts, a quoted "###" is the mark too."""
        regions = self.truth.regions
        quoted: Mask = (self.words == DONT_CARE) & (regions.text != DONT_CARE)
        return ~(regions.ignore | quoted)


def marks_spelled_out(texts: Texts, ignore: Mask) -> Texts:
    """With ### for the do-not-care regions that have no text."""
    return texts.replaced(ignore & ~texts.present, DONT_CARE)


def plain_texts(labels: Labels) -> Texts:
    """The texts as they stand, with ### for the mark and the empty text for none."""
    return marks_spelled_out(labels.regions.text, labels.regions.ignore).or_else("")


def _unquoted(labels: Labels) -> Texts:
    texts = plain_texts(labels)
    quoted = texts.contains('"') & (labels.regions.extra != UNQUOTED)
    return texts.changed(quoted, map(portal_unquote, texts[quoted].tolist()))


def line_up(truth: Labels, found: Labels, log: Log, *, all_levels: bool = False) -> PairedLabels:
    """Puts the predictions in the truth's order and at its level, and leaves out the pictures that cannot be scored."""
    if truth.pictures.are_crops:  # ArT's answers for crops look just like LSVT's weak labels
        found = found.with_pictures(kind=found.pictures.kind.replaced(found.pictures.kind == "weak", "word"))
    _refuse_only_weak(truth, "the truth has")
    _refuse_only_weak(found, "the predictions have")
    if not all_levels:
        truth = _at_one_level(truth, log)
    if not in_shares(truth).any():  # before pairing, which would take them for predictions that miss
        refuse_shares(found)
    positions = pair_pictures(truth, found, log)
    log.check()
    flag_other_sizes(truth, found, positions, log)
    log.check()
    found, missing = _in_order_of(truth, found, positions)
    if not all_levels:
        found = _at_level_of(truth, found, log)
    scorable = truth.pictures.labelled & (truth.pictures.kind != "weak")
    truth.flag_pictures(log, "not-scored", ~scorable, cause="unlabelled or weakly labelled, so left out of the score")
    return PairedLabels(truth, found, missing).keep_pictures(scorable)


def _refuse_only_weak(labels: Labels, who_has: str) -> None:
    if len(labels.pictures) and (labels.pictures.kind == "weak").all():
        cause = f"{who_has} only weak labels: keywords without places, which do not list all the text"
        raise refusal("cannot-score", cause=cause, cure="Score against full labels.")


def _in_order_of(truth: Labels, found: Labels, positions: Ints) -> tuple[Labels, Mask]:
    """The predictions with a row for each picture of the truth, and the pictures that they do not mention."""
    row = np.full(len(truth.pictures), len(found.pictures))
    row[positions] = np.arange(len(positions))
    missing = row == len(found.pictures)
    if missing.any():
        pictures = Pictures.concat([found.pictures, Pictures.of(1)])  # one empty row stands in for them all
        found = replace(found, pictures=pictures, offsets=np.append(found.offsets, found.offsets[-1]))
    if missing.any() and from_video(found).any():  # a video's results may leave out its empty frames
        videos = truth.pictures.id.map(video_of)
        answered = set(videos[~missing].distinct())
        missing &= ~videos.where(answered.__contains__)
    return found.take(row), missing


def _at_one_level(truth: Labels, log: Log) -> Labels:
    """Pictures with paragraphs are all scored at one level. One with lines alone may come from a set of lines."""
    in_levels = truth.per_picture(truth.regions.level == "paragraph") > 0
    truth = truth.keep_regions(~truth.flag_accompanying(log))
    if not in_levels.any():
        return truth
    scored = truth.regions.cared & in_levels[truth.owner]  # a do-not-care region goes on hiding its place
    level = truth.regions.level.or_else("word")
    levels = level[scored].distinct()
    wanted = next((name for name in ("word", "line") if name in levels), "paragraph")
    others = scored & (level != wanted)
    cause = f"left out, since the truth's {wanted}s are scored, and its picture has none"
    cure = "Choose another level with --level."
    truth.flag_regions(log, "other-levels", others, cause=cause, cure=cure, severity="warning")
    return truth.keep_regions(~others)


def _at_level_of(truth: Labels, found: Labels, log: Log) -> Labels:
    """Of a picture's predictions at several levels, those of its truth's. The two have the same rows of pictures."""
    if found.regions.level.all_null:
        return found
    if truth.pictures.are_crops:
        answers = answering(found)
        found.flag_regions(log, "other-levels", ~answers, cause="left out, since a crop's answer is taken at one level")
        return found.keep_regions(answers)
    others = _at_other_levels(truth, found)
    found.flag_regions(log, "other-levels", others, cause="of another level than the truth, so left out")
    found = outlined(found, ~others & found.in_pictures_with(others), log).keep_regions(~others)
    return found.keep_regions(~found.flag_accompanying(log))


def _at_other_levels(truth: Labels, found: Labels) -> Mask:
    """The predictions of another level, in the pictures whose truth has one level that was predicted too."""
    level = found.regions.level.replaced(found.stated_words(), "word")
    others = np.zeros(len(level), bool)
    cared = truth.regions.cared
    levels = truth.regions.level[cared].distinct()
    for wanted in filter(None, levels):
        at_level = truth.per_picture(cared & (truth.regions.level == wanted))
        # A picture with nothing to find is at the level of all the others.
        only_level = ((at_level > 0) | (len(levels) == 1)) & (at_level == truth.per_picture(cared))
        offered = only_level[found.owner] & found.in_pictures_with(level == wanted)
        others |= offered & level.present & (level != wanted)
    return others
