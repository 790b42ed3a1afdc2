"""The list of `diff`: every region of two versions, with what happened to it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels
from rrcdata.tools.differences.changes import MAIN, OTHERS, Changes
from rrcdata.tools.differences.listing import Difference, of_old_regions, of_pictures
from rrcdata.tools.differences.versions import Versions
from rrcdata.viewer.album import Album
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.lists.listing import Listing, Side
from rrcdata.viewer.lists.reviews import WHOLE_PICTURE, Review, cases_cell, side_of_cases
from rrcdata.viewer.paths import without_folders
from rrcdata.viewer.summary.cells import name_cell
from rrcdata.viewer.summary.sections import Section, Table

# A row shows the first of these that it has.
_CAUSES = [
    Cause("pictures_added", "Picture added", "a picture that only the new version has", "error"),
    Cause("pictures_removed", "Picture removed", "a picture that only the old version has", "error"),
    Cause("added", "Added", "a region that only the new version has", "error"),
    Cause("removed", "Removed", "a region that only the old version has", "error"),
    Cause("moved", "Moved", "its outline changed", "error"),
    Cause("retexted", "Retexted", "its text changed", "error"),
    Cause("reflagged", "Reflagged", "it became do-not-care, or ceased to be", "error"),
    *(Cause(key, f"Changed {key}", "", "error") for key in OTHERS if key not in ("extra", "labelled")),
    Cause("extra", "Changed extra fields", "those that only the format knows", "error"),
    Cause("labelled", "Labelled or not", "the picture is labelled in only one version", "error"),
    Cause("unchanged", "Unchanged", "it has the same outline, text and flag", "correct"),
]
_BITS = {cause.key: 1 << position for position, cause in enumerate(_CAUSES)}
_OUTCOMES = {"error": "Changes", "correct": "No change"}


class _Told(NamedTuple):
    """Of some pictures or regions."""

    bits: Ints  # the keys that each is counted under
    notes: Texts


def with_pictures_of_either(versions: Versions) -> Labels:
    """Each picture as the new version has it, unless only the old one has it or its file. The ids are `diff`'s."""
    old = versions.old
    new = versions.new
    from_new = new.pictures.picture.present | (versions.in_new & ~old.pictures.picture.present)
    rows = np.arange(len(from_new)) + len(from_new) * from_new
    return Labels.concat([old, new]).take(rows).with_pictures(id=old.pictures.id)


def review_of_changes(album: Album, versions: Versions) -> Review:
    changes = Changes.between(versions)
    return Review(_listing(album, changes), _summary(changes))


def _listing(album: Album, changes: Changes) -> Listing:
    versions = changes.versions
    pictures = _of_pictures(changes)
    old = _of_old_regions(changes)
    paired = np.flatnonzero(~changes.table.removed)
    partners = changes.table.partner[paired]
    new_bits = np.full(len(versions.new.regions), _BITS["added"])
    new_bits[partners] = old.bits[paired]
    new = _Told(new_bits, Texts.repeat(None, len(new_bits)))

    old_side, old_rows, old_bits = _side("Old", versions.old, old, pictures, (pictures.bits > 0) & versions.in_old)
    new_side, new_rows, new_bits = _side("New", versions.new, new, pictures, ~versions.in_old)
    pairs = (old_rows[paired], new_rows[partners])
    listing = Listing.of(
        album, _CAUSES, [old_side, new_side], pairs, of_cases=True, cause_name="Change", outcome_names=_OUTCOMES
    )

    bits = listing.by_row(old_bits, new_bits)
    return _with_causes_that_occur(listing, {key: bits & bit > 0 for key, bit in _BITS.items()})


def _of_pictures(changes: Changes) -> _Told:
    bits = _bits(changes.to_pictures)
    return _Told(bits, Texts.repeat(None, len(bits)).changed(bits > 0, map(_note, of_pictures(changes))))


def _of_old_regions(changes: Changes) -> _Told:
    bits = _bits(changes.to_old_regions)
    notes = Texts.repeat(None, len(bits)).changed(bits > 0, map(_note, of_old_regions(changes)))
    return _Told(bits | _bits({"unchanged": changes.unchanged}), notes)


def _bits(masks: dict[str, Mask]) -> Ints:
    bits: Ints = np.sum([mask * _BITS[key] for key, mask in masks.items()], axis=0)
    return bits


def _note(difference: Difference) -> str | None:
    """What its one cause does not tell."""
    main = [key for key in difference.changes if key in MAIN]
    parts = [
        " and ".join(main) if len(main) > 1 else None,
        f"IoU {difference.iou}" if "moved" in main and difference.iou is not None else None,
        difference.detail and without_folders(difference.detail),
    ]
    return " · ".join(filter(None, parts)) or None


def _side(name: str, labels: Labels, regions: _Told, pictures: _Told, own: Mask) -> tuple[Side, Ints, Ints]:
    """With a row for each of its `own` pictures too. Also returns the row of each region, and the bits of each row."""
    whole = np.flatnonzero(own)
    owner = np.concatenate([whole, labels.owner])
    order = np.argsort(owner, kind="stable")
    index = np.concatenate([np.full(len(whole), WHOLE_PICTURE), np.arange(len(labels.regions))])[order]
    bits = np.concatenate([pictures.bits[whole], regions.bits])[order]
    notes = Texts.concat([pictures.notes[whole], regions.notes])[order]
    first_cause = np.log2(bits & -bits).astype(np.int64)
    side = side_of_cases(name, labels, owner[order], index, first_cause, notes)
    return side, np.flatnonzero(index != WHOLE_PICTURE), bits


def _with_causes_that_occur(listing: Listing, counted_under: dict[str, Mask]) -> Listing:
    """So that the filter does not offer a dozen empty choices."""
    occurs = np.array([counted_under[cause.key].any() for cause in _CAUSES])
    causes = [cause for cause, kept in zip(_CAUSES, occurs, strict=True) if kept]
    return replace(
        listing,
        causes=causes,
        cause=(np.cumsum(occurs) - 1)[listing.cause],
        counted_under={cause.key: counted_under[cause.key] for cause in causes},
    )


def _summary(changes: Changes) -> list[Section]:
    counts = changes.counts()
    others = {key: count for key, count in changes.other_counts().items() if count}
    if others or any(count for key, count in counts.items() if key != "unchanged"):
        note = "The counts are those of `rrcdata diff`. A region with several changes counts under each."
    else:
        note = "Nothing changed."
    if changes.versions.not_compared:
        note += f" Not compared, since only one version has them: {', '.join(changes.versions.not_compared)}."
    tables: list[Section] = [_table("Changes", counts, note)]
    if others:
        tables.append(_table("Other changes", others, "A region that has only these counts as unchanged above."))
    return tables


def _table(title: str, counts: dict[str, int], note: str) -> Table:
    rows = [[name_cell(cause), cases_cell(cause, counts[cause.key])] for cause in _CAUSES if cause.key in counts]
    return Table(title=title, headings=["Change", "Count"], rows=rows, note=note)
