"""The list of `diff`: every region of two versions, with what happened to it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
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
from rrcdata.viewer.summary.wording import joined_note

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
# A row may have several changes. They are kept as one number, in which each cause has a bit.
_BITS = {cause.key: 1 << position for position, cause in enumerate(_CAUSES)}
_OUTCOMES = {"error": "Changes", "correct": "No change"}


class _Changed(NamedTuple):
    """What happened to each of some pictures or regions."""

    bits: Ints  # those of its causes
    notes: Texts


class _Version(NamedTuple):
    """The rows of the old or of the new version."""

    side: Side
    bits: Ints  # for each row
    row_of_region: Ints


def with_pictures_of_either(versions: Versions) -> Labels:
    """Each picture as the new version has it, unless only the old one has it or its file. The ids are `diff`'s."""
    old = versions.old
    new = versions.new
    from_new = new.pictures.picture.present | (versions.in_new & ~old.pictures.picture.present)
    among_old = np.arange(len(old.pictures))
    rows = np.where(from_new, len(old.pictures) + among_old, among_old)
    return Labels.concat([old, new]).take(rows).with_pictures(id=old.pictures.id)


def review_of_changes(album: Album, versions: Versions) -> Review:
    changes = Changes.between(versions)
    return Review(_listing(album, changes), _summary(changes))


def _listing(album: Album, changes: Changes) -> Listing:
    versions = changes.versions
    pictures = _of_pictures(changes)
    old_regions = _of_old_regions(changes)
    new_regions = _of_new_regions(changes, old_regions)

    # A picture that changed as a whole gets one row, which is on the old side unless the picture was added.
    old = _version("Old", versions.old, old_regions, pictures, with_row=(pictures.bits > 0) & versions.in_old)
    new = _version("New", versions.new, new_regions, pictures, with_row=~versions.in_old)

    surviving = ~changes.table.removed
    pairs = (old.row_of_region[surviving], new.row_of_region[changes.table.partner[surviving]])
    listing = Listing.of(
        album, _CAUSES, [old.side, new.side], pairs, of_cases=True, cause_name="Change", outcome_names=_OUTCOMES
    )
    return _with_causes_that_occur(listing, listing.by_row(old.bits, new.bits))


def _of_pictures(changes: Changes) -> _Changed:
    bits = _bits(changes.to_pictures)
    return _Changed(bits, _notes(bits > 0, of_pictures(changes)))


def _of_old_regions(changes: Changes) -> _Changed:
    bits = _bits(changes.to_old_regions)
    notes = _notes(bits > 0, of_old_regions(changes))
    bits[changes.unchanged] |= _BITS["unchanged"]
    return _Changed(bits, notes)


def _of_new_regions(changes: Changes, old: _Changed) -> _Changed:
    """A new region has the causes of its old partner, which also carries the note. One without a partner was added."""
    surviving = ~changes.table.removed
    bits = np.full(len(changes.versions.new.regions), _BITS["added"])
    bits[changes.table.partner[surviving]] = old.bits[surviving]
    return _Changed(bits, Texts.repeat(None, len(bits)))


def _bits(masks: dict[str, Mask]) -> Ints:
    bits: Ints = np.sum([mask * _BITS[key] for key, mask in masks.items()], axis=0)
    return bits


def _first_cause(bits: Ints) -> Ints:
    """For each row, the position in `_CAUSES` of the first cause that it has."""
    lowest_bit = bits & -bits
    position: Ints = np.log2(lowest_bit).astype(np.int64)
    return position


def _notes(changed: Mask, differences: Iterable[Difference]) -> Texts:
    """There is one difference for each entry that has changed."""
    return Texts.repeat(None, len(changed)).changed(changed, map(_note, differences))


def _note(difference: Difference) -> str | None:
    """What the one cause that its row shows does not tell."""
    main = [key for key in difference.changes if key in MAIN]
    return joined_note(
        " and ".join(main) if len(main) > 1 else None,
        f"IoU {difference.iou}" if "moved" in main and difference.iou is not None else None,
        difference.detail and without_folders(difference.detail),
    )


def _version(name: str, labels: Labels, regions: _Changed, pictures: _Changed, *, with_row: Mask) -> _Version:
    """Each region has a row. A picture that `with_row` marks has one too, before those of its regions."""
    listed = np.flatnonzero(with_row)
    picture = np.concatenate([listed, labels.owner])
    region = np.concatenate([np.full(len(listed), WHOLE_PICTURE), np.arange(len(labels.regions))])
    bits = np.concatenate([pictures.bits[listed], regions.bits])
    notes = Texts.concat([pictures.notes[listed], regions.notes])

    order = np.argsort(picture, kind="stable")
    side = side_of_cases(name, labels, picture[order], region[order], _first_cause(bits[order]), notes[order])
    return _Version(side, bits[order], row_of_region=np.flatnonzero(region[order] != WHOLE_PICTURE))


def _with_causes_that_occur(listing: Listing, bits: Ints) -> Listing:
    """The others are left out, so that the filter does not offer a dozen empty choices. `bits` is for each row."""
    rows_with = {key: (bits & bit) > 0 for key, bit in _BITS.items()}
    occurs = np.array([rows.any() for rows in rows_with.values()])
    causes = list(compress(_CAUSES, occurs))
    new_position = np.cumsum(occurs) - 1
    counted_under = {cause.key: rows_with[cause.key] for cause in causes}
    return replace(listing, causes=causes, cause=new_position[listing.cause], counted_under=counted_under)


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
