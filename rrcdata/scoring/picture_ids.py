"""Which picture of the truth each predicted picture is, by its name or by its number."""

import os
import re
from collections import defaultdict

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.codes import CODES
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
from rrcdata.core.labels import Labels
from rrcdata.formats.coco.numbering import kept_numbers, named_numbers, only_numbered, picture_numbers
from rrcdata.formats.registry import ENGINES
from rrcdata.scoring.inferred import agreement, refuse_if_astray

CROP_NUMBER = re.compile("(?<![0-9])[0-9]++_[0-9]++$")
_PORTAL_NAME = re.compile("(?:img_|word_)?([0-9]+(?:_[0-9]+)?)")


def pair_pictures(truth: Labels, found: Labels, log: Log) -> Ints:
    """For each predicted picture, its position in the truth. Those that are not there get -1, and are logged."""
    if only_numbered(found) and not only_numbered(truth):
        return _pair_coco_numbers(truth, found, log)
    positions = _pair_names(truth, found)
    if (positions < 0).any():
        positions = _pair_rest_by_number(truth, found, positions, log)
    if (positions < 0).any():
        _flag_unknown(truth, found, positions < 0, log)
    return positions


def _pair_names(truth: Labels, found: Labels) -> Ints:
    wanted = found.pictures.id.tolist()
    known = truth.pictures.id.tolist()
    positions = pair_ids(wanted, known)
    if -1 in positions and truth.pictures.are_crops:  # the portal takes 7.png for word_7.png
        positions = pair_ids(_without_word(wanted), _without_word(known))
    if positions == [-1] and len(known) == 1 and _is_unnamed_file(found):
        positions = [0]  # one picture's two files, such as gt_img_1.txt and pred.txt
    return np.array(positions, np.int64)


def _flag_unknown(truth: Labels, found: Labels, unknown: Mask, log: Log) -> None:
    """Each error suggests a like name, if possible from the pictures that have no prediction."""
    wanted = found.pictures.id.tolist()
    known = truth.pictures.id.tolist()
    taken = set(wanted)
    suggest = Suggester([name for name in known if name not in taken] or known)
    cure = CODES["unknown-picture"].cure
    if found.format in ENGINES and found.pictures.file_name[unknown].present.any():
        cure += f" If the file's own name is the picture's, add --pred-from {found.format}:names=files."
    found.flag_pictures(log, "unknown-picture", unknown, lambda i: suggest.hint(wanted[i]), cure=cure)


def _pair_rest_by_number(truth: Labels, found: Labels, by_name: Ints, log: Log) -> Ints:
    """Of a submission's names, only the number is the truth's. So it is with VinText's im0007 and its labels gt_7."""
    known = truth.pictures.id.tolist()
    numbers = _portal_numbers(known)
    rest = by_name < 0
    positions = by_name.copy()
    for i in np.flatnonzero(rest).tolist():
        positions[i] = _row_by_number(found.pictures.id[i], known, numbers)
    taken = positions[positions >= 0].tolist()
    if len(set(taken)) < len(taken):  # two predictions would share a picture
        return by_name
    if len(taken) < len(positions):  # a few strays must not make all the others unknown too
        return positions if 2 * len(taken) >= len(positions) else by_name
    is_guess = not all(is_coco_name(base_name(known[row])) for row in taken)  # there, the number is the picture's id
    if is_guess and 2 * np.count_nonzero(rest) > len(rest):
        refuse_if_astray(truth, found, positions)
    cause = "the truth has no such name, so it was paired by its number"
    found.flag_pictures(log, "paired-by-number", rest, lambda i: truth.pictures.id[positions[i]], cause=cause)
    return positions


def _row_by_number(name: str, known: list[str], numbers: dict[str, int]) -> int:
    """The position among `known` of the picture that has this name's number, or -1."""
    if match := _PORTAL_NAME.fullmatch(name):
        return numbers.get(match[1], -1)
    row = numbers.get(number_after_letters(base_name(name)) or "", -1)
    if row < 0 or name_different_folders(name, known[row]):
        return -1
    true_name = base_name(known[row])
    fits = is_number(true_name) or (is_coco_name(true_name) and is_number(base_name(name)))
    return row if fits else -1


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


def _pair_coco_numbers(truth: Labels, found: Labels, log: Log) -> Ints:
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
