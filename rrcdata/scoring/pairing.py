"""Truth and predictions, lined up picture by picture."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.codes import CODES
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import (
    Suggester,
    base_name,
    is_coco_name,
    is_number,
    last_number,
    name_different_folders,
    number_after_letters,
    pair_ids,
    unique_numbers,
)
from rrcdata.core.integrity import in_shares, refuse_shares
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.shapes import Shapes
from rrcdata.core.tracks import from_video, video_of
from rrcdata.core.transcriptions import DONT_CARE, portal_unquote
from rrcdata.formats.coco.numbering import kept_numbers, named_numbers, only_numbered, picture_numbers
from rrcdata.formats.parsing.marks import UNQUOTED
from rrcdata.formats.registry import ENGINES
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.pipeline.levels import outlined
from rrcdata.scoring.answers import answering
from rrcdata.scoring.inferred import agreement, refuse_if_astray
from rrcdata.scoring.mismatches import flag_other_sizes

CROP_NUMBER = re.compile("[0-9]+_[0-9]+$")
_PORTAL_NAME = re.compile("(?:img_|word_)?([0-9]+(?:_[0-9]+)?)")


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
    if truth.pictures.are_crops:  # ArT's answers for crops look just like LSVT's weak labels
        found = found.with_pictures(kind=found.pictures.kind.replaced(found.pictures.kind == "weak", "word"))
    for labels, whose in [(truth, "the truth has"), (found, "the predictions have")]:
        if len(labels.pictures) and (labels.pictures.kind == "weak").all():
            cause = f"{whose} only weak labels: keywords without places, which do not list all the text"
            raise refusal("cannot-score", cause=cause, cure="Score against full labels.")
    if not all_levels:
        truth = _at_one_level(truth, log)
    if not in_shares(truth).any():  # before pairing, which would take them for predictions that miss
        refuse_shares(found)
    positions = pair_pictures(truth, found, log)
    log.check()
    flag_other_sizes(truth, found, positions, log)
    log.check()
    found, missing = _in_order_of(truth, found, positions)
    paired = PairedLabels(truth, found if all_levels else _at_level_of(truth, found, log), missing)
    scorable = truth.pictures.labelled & (truth.pictures.kind != "weak")
    truth.flag_pictures(log, "not-scored", ~scorable, cause="unlabelled or weakly labelled, so left out of the score")
    return paired.keep_pictures(scorable)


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
    found.flag_regions(log, "other-levels", others, cause="of another level than the truth, so left out")
    found = outlined(found, ~others & found.in_pictures_with(others), log).keep_regions(~others)
    return found.keep_regions(~found.flag_accompanying(log))


def pair_pictures(truth: Labels, found: Labels, log: Log) -> Ints:
    """For each predicted picture, its position in the truth. Those that are not there are logged as errors."""
    if only_numbered(found) and not only_numbered(truth):
        return _pair_numbers(truth, found, log)
    wanted = found.pictures.id.tolist()
    known = truth.pictures.id.tolist()
    positions = pair_ids(wanted, known)
    if -1 in positions and truth.pictures.are_crops:  # the portal takes 7.png for word_7.png
        positions = pair_ids(_without_word(wanted), _without_word(known))
    if positions == [-1] and len(known) == 1 and _is_unnamed_file(found):
        positions = [0]  # one picture's two files, such as gt_img_1.txt and pred.txt
    index = np.array(positions, np.int64)
    if -1 in positions:
        index = _paired_by_number(truth, found, index, log)
    if (index < 0).any():
        taken = set(wanted)
        suggest = Suggester([name for name in known if name not in taken] or known)
        cure = CODES["unknown-picture"].cure
        if found.format in ENGINES and found.pictures.file_name[index < 0].present.any():
            cure += f" If the file's own name is the picture's, add --pred-from {found.format}:names=files."
        found.flag_pictures(log, "unknown-picture", index < 0, lambda i: suggest.hint(wanted[i]), cure=cure)
    return index


def _paired_by_number(truth: Labels, found: Labels, named: Ints, log: Log) -> Ints:
    """Of a submission's names, only the number is the truth's. So it is with VinText's im0007 and its labels gt_7."""
    known = truth.pictures.id.tolist()
    numbers = _portal_numbers(known)
    index = named.copy()
    for i in np.flatnonzero(named < 0).tolist():
        index[i] = _row_by_number(found.pictures.id[i], known, numbers)
    taken = index[index >= 0].tolist()
    if len(set(taken)) < len(taken):
        return named
    if len(taken) < len(index):  # a few strays must not make all the others unknown too
        return index if 2 * len(taken) >= len(index) else named
    is_guess = not all(is_coco_name(base_name(known[row])) for row in taken)  # there, the number is the picture's id
    if is_guess and 2 * np.count_nonzero(named < 0) > len(named):
        refuse_if_astray(truth, found, index)
    cause = "the truth has no such name, so it was paired by its number"
    found.flag_pictures(log, "paired-by-number", named < 0, lambda i: truth.pictures.id[index[i]], cause=cause)
    return index


def _row_by_number(name: str, known: list[str], numbers: dict[str, int]) -> int:
    if match := _PORTAL_NAME.fullmatch(name):
        return numbers.get(match[1], -1)
    row = numbers.get(number_after_letters(base_name(name)) or "", -1)
    if row < 0 or name_different_folders(name, known[row]):
        return -1
    ours = base_name(known[row])
    return row if is_number(ours) or (is_coco_name(ours) and is_number(base_name(name))) else -1


def _portal_numbers(ids: list[str]) -> dict[str, int]:
    """The position of each id by the numbers that it alone has: with and without its zeros, and as ArT's crops."""
    owners = defaultdict(set)
    for i, name in enumerate(ids):
        spellings = [last_number(name), *re.findall("[0-9]+", name)[-1:], *CROP_NUMBER.findall(name)]
        for number in filter(None, spellings):
            owners[number].add(i)
    return {number: min(rows) for number, rows in owners.items() if len(rows) == 1}


def _without_word(ids: list[str]) -> list[str]:
    return [name.replace("word_", "") for name in ids]


def _is_unnamed_file(found: Labels) -> bool:
    return not last_number(found.pictures.id[0]) and os.path.isfile(found.pictures.file[0] or "")


def _pair_numbers(truth: Labels, found: Labels, log: Log) -> Ints:
    """A COCO result list has the numbers of an export of the truth, or those in the pictures' names."""
    exported = np.flatnonzero(_numbered_in_export(truth))
    by_export = dict(zip(map(str, picture_numbers(truth.take(exported))), exported.tolist(), strict=True))
    by_name = unique_numbers(truth.pictures.id.tolist())
    wanted = [number.lstrip("0") or "0" for number in found.pictures.id]
    as_exported = np.array([by_export.get(number, -1) for number in wanted], np.int64)
    as_named = np.array([by_name.get(number, -1) for number in wanted], np.int64)
    names_win = not truth.unlabelled and _names_fit_better(truth, found, as_named, as_exported)
    positions = as_named if names_win else as_exported
    if (positions < 0).any():
        cure = "Name the COCO file that the results were made with, as in --from coco:images=TEST.json."
        found.flag_pictures(log, "unknown-picture", positions < 0, cause="the truth has no such number", cure=cure)
    elif not truth.unlabelled:
        refuse_if_astray(truth, found, positions)
    elif wanted and not kept_numbers(truth):
        _note_assumed_list(truth, found, positions, list(map(int, by_export)), log)
    return positions


def _note_assumed_list(truth: Labels, found: Labels, positions: Ints, listed: list[int], log: Log) -> None:
    """Without labels, nothing shows which list the results come from. Refuses if the other usual one fits too."""
    counted = set(range(1, len(listed) + 1))  # as most programs number them
    source = next(iter(found.sources), None)
    if counted != set(listed) and counted.issuperset(map(int, found.pictures.id)):
        cause = "the results' numbers may be those in the pictures' names, or count the pictures from 1"
        cure = "Give the COCO list that the model ran on as --gt, or name it, as in --from coco:images=TEST.json."
        raise refusal("wrong-numbers", Place(source), cause=cause, cure=cure)
    cause = "the results name no pictures, so their numbers were taken for those of the list that `convert` writes"
    cure = "If the model ran on another list, name it, as in --from coco:images=TEST.json."
    example = f"{found.pictures.id[-1]} is {truth.pictures.id[positions[-1]]}"
    log.add("assumed-reading", Place(source, detail=example), cause=cause, cure=cure)


def _numbered_in_export(truth: Labels) -> Mask:
    pictures = truth.pictures
    if not truth.unlabelled:
        return pictures.labelled & (pictures.kind == "scene")
    by_position = not (kept_numbers(truth) or named_numbers(truth))
    return pictures.sized if by_position else ~pictures.labelled  # a damaged picture has no size, and is in no list


def _names_fit_better(truth: Labels, found: Labels, as_named: Ints, as_exported: Ints) -> bool:
    """Names win a tie, but it takes clearly more matches to overrule the numbers that the truth itself states."""
    if (as_named < 0).any() or np.array_equal(as_named, as_exported):
        return False
    named_matches = agreement(truth, found, as_named).sum()
    exported_matches = agreement(truth, found, as_exported).sum() if (as_exported >= 0).all() else 0
    if kept_numbers(truth):
        return bool(named_matches > 2 * exported_matches)
    return bool(named_matches >= exported_matches)
