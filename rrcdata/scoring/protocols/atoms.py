"""IC13 Task 2.2 by atoms, after Clavelli, Karatzas and Lladós: is each character found whole, and by itself?

An atom is a character, and its parts are its connected pieces: an i has two.
"""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, Mask, ratio
from rrcdata.core.findings import Log
from rrcdata.geometry.components import Components, components, components_by_colour, ndimage
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Protocol, Tally, f_measure
from rrcdata.scoring.protocols.atom_parts import Parts, lay_over
from rrcdata.scoring.protocols.segmentation import MaskOptions, Sheet, count_each, tally_of

Coding = Literal["auto", "colour", "binary"]
# What can become of a true atom, and how the report calls that.
_CAUSES = {"well_segmented": "ok", "merged": "merged", "broken": "split", "broken_merged": "split", "lost": "missed"}
_COUNTS = ("gt_care", "det_care", "correct", *_CAUSES, "false_positives")


class AtomOptions(MaskOptions):
    coding: Coding = Field(
        "auto",
        description="A detected atom is a colour, or a connected piece. auto takes black and white masks as binary.",
    )


class _Detected(NamedTuple):
    """What each detected part is. One that touches the truth and is none of the three counts for nothing."""

    touched: Ints  # how many true parts
    atom: Ints  # that of the true part, if it touches exactly one
    whole: Mask
    fraction: Mask
    multiple: Mask


class _Counted(NamedTuple):
    counts: dict[str, int]
    outcomes: list[str]  # of the true atoms
    has_one_colour: bool  # on several characters, which is seldom meant


def _score(paired: PairedLabels, options: AtomOptions, log: Log) -> Tally:
    ndimage()  # to refuse before any picture is decoded
    counted = count_each(partial(_count, coding=options.coding), paired, options, log, by_colour=True)
    if options.coding == "auto":
        plain = np.array([picture.has_one_colour for picture in counted], bool)
        cause = "all its text has one colour, which is neither black nor white, so it was read as one atom"
        cure = "If the colour only marks text, use atoms:coding=binary."
        paired.found.flag_pictures(log, "assumed-reading", plain, cause=cause, cure=cure, severity="warning")
    counts = {name: np.array([picture.counts[name] for picture in counted], np.int64) for name in _COUNTS}
    return tally_of(paired, counts, [_CAUSES[outcome] for picture in counted for outcome in picture.outcomes])


def _count(sheet: Sheet, coding: Coding) -> _Counted:
    mask = sheet.mask
    is_binary = mask.is_binary if coding == "auto" else coding == "binary"
    pieces = components(mask.text) if is_binary else components_by_colour(mask.text, mask.colours)
    atoms = [row for row in sheet.rows if not row.ignore]
    parts = lay_over(sheet, atoms, pieces)
    parts_of_atom = np.bincount(parts.atom, minlength=len(atoms))
    detected = _detected(parts)
    outcomes = _outcomes(parts, detected, parts_of_atom)
    groups = _by_true_atom(detected) if is_binary else _by_colour(sheet, pieces)
    counts = {
        "gt_care": len(atoms),
        "det_care": int(groups.max(initial=-1)) + 1,
        "correct": _correct(groups, detected, parts_of_atom),
        **{name: outcomes.count(name) for name in _CAUSES},
        "false_positives": int(np.count_nonzero(detected.touched == 0)),
    }
    on_several = len(np.unique(detected.atom[detected.whole])) > 1
    return _Counted(counts, outcomes, counts["det_care"] == 1 and on_several)


def _detected(parts: Parts) -> _Detected:
    contacts = parts.contacts
    count = len(parts.tight)
    touched = np.bincount(contacts.detected, minlength=count)
    covers_all = np.ones(count, bool)
    covers_all[contacts.detected[2 * contacts.shared < parts.size[contacts.true]]] = False
    atom = np.zeros(count, np.int64)
    atom[contacts.detected] = parts.atom[contacts.true]
    on_one = parts.tight & (touched == 1)
    # The paper has a label for a tight part on several that does not cover all, but the script never recognises it.
    multiple = parts.tight & (touched > 1) & covers_all
    return _Detected(touched, atom, whole=on_one & covers_all, fraction=on_one & ~covers_all, multiple=multiple)


def _outcomes(parts: Parts, detected: _Detected, parts_of_atom: Ints) -> list[str]:
    """For each true atom, its key in `_CAUSES`."""
    contacts = parts.contacts

    def touched_by(kind: Mask) -> Mask:
        return np.bincount(contacts.true[kind[contacts.detected]], minlength=len(parts.atom)) > 0

    def has_part(kind: Mask) -> Mask:
        return np.bincount(parts.atom[kind], minlength=len(parts_of_atom)) > 0

    half_covered = 2 * np.bincount(contacts.true, contacts.shared, len(parts.atom)) >= parts.size
    well = half_covered & touched_by(detected.whole)
    merged = half_covered & ~well & touched_by(detected.multiple)
    broken = half_covered & ~well & touched_by(detected.fraction)
    first_that_applies = {
        "lost": has_part(~(well | merged | broken)) | (parts_of_atom == 0),
        "broken_merged": has_part(broken) & has_part(merged),
        "broken": has_part(broken),
        "merged": has_part(merged),
    }
    outcomes = np.select(list(first_that_applies.values()), list(first_that_applies), "well_segmented")
    return list(map(str, outcomes))


def _by_true_atom(detected: _Detected) -> Ints:
    """For each detected part, its detected atom. Those on one true part go together with the others on that atom."""
    alone = detected.touched != 1
    atoms, joined = np.unique(detected.atom[~alone], return_inverse=True)
    groups: Ints = len(atoms) + np.cumsum(alone) - 1
    groups[~alone] = joined
    return groups


def _by_colour(sheet: Sheet, pieces: Components) -> Ints:
    """For each detected part, its detected atom."""
    colours = np.zeros(pieces.last + 1, sheet.mask.colours.dtype)
    colours[pieces.numbers] = sheet.mask.colours
    return np.unique(colours[1:], return_inverse=True)[1]


def _correct(groups: Ints, detected: _Detected, parts_of_atom: Ints) -> int:
    """How many detected atoms have only whole parts, all on one true atom, and no fewer than that has."""
    pairs = np.stack([groups[detected.whole], detected.atom[detected.whole]])
    (group, atom), whole_parts = np.unique(pairs, axis=1, return_counts=True)
    is_all = whole_parts == np.bincount(groups)[group]
    return int(np.count_nonzero(is_all & (whole_parts >= parts_of_atom[atom])))


def _ratios(counts: Counts) -> dict[str, Floats]:
    return f_measure(ratio(counts["correct"], counts["det_care"]), ratio(counts["well_segmented"], counts["gt_care"]))


ATOMS = Protocol(
    name="atoms",
    summary="ICDAR 2013 segmentation, scored by whole characters; the predictions are a folder or zip of masks",
    verified=(
        "scores from a public copy of the portal's script, given characters' skeletons made from the released bitmaps; "
        "the portal's own skeletons are private, so its score may differ slightly"
    ),
    options=AtomOptions,
    score=_score,
    ratios=_ratios,
    kind="pixels",
)
