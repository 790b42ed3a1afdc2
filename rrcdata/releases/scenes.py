"""Comparing scenes with an edition. Pictures are known by their outlines, and names only place the changed ones."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from rrcdata.core.arrays import Ints, Mask, marked
from rrcdata.core.findings import plural
from rrcdata.core.ids import base_name, folded, last_number
from rrcdata.core.labels import Labels
from rrcdata.releases.differences import Differences, unpaired
from rrcdata.releases.digests import Digests, box_digests, scene_digests
from rrcdata.releases.table import Edition

_BOXES = ("boxes", "cared_boxes")
_WITHOUT_NAMES = 3  # fewer pictures than this must have the release's names too
_MANY = 10  # this many are no accident, even if they are only a fifth of those that have the release's names


def compare_scenes(labels: Labels, editions: Iterable[Edition]) -> list[Differences]:
    """How the labels differ from each edition that has pictures among them."""
    boxes = box_digests(labels)
    # Among thousands of pictures, a digest or two agree by chance.
    fewest = max(1, min(_WITHOUT_NAMES, int(np.count_nonzero(labels.counts)) // 2))
    likely = [edition for edition in editions if _shared_pictures(boxes, edition) >= fewest]
    if not likely:
        return []
    ids = labels.pictures.id.tolist()
    digests = scene_digests(labels)
    compared = (_compare(ids, digests, edition) for edition in likely)
    return list(filter(None, compared))


def _shared_pictures(boxes: set[int], edition: Edition) -> int:
    return max(len(boxes.intersection(edition.digests[column].tolist())) for column in _BOXES)


def _compare(ids: Sequence[str], ours: Digests, edition: Edition) -> Differences | None:
    theirs = edition.digests
    partners, renamed = _partners(ids, ours, edition)
    paired = partners >= 0
    if renamed and np.count_nonzero(ours["regions"][paired]) < _WITHOUT_NAMES:
        return None
    same_boxes, same_cared = (paired & (ours[column] == theirs[column][partners]) for column in _BOXES)
    changes = _changes(ours, theirs[partners], paired, same_boxes, same_cared)
    changes["labels moved from another picture"] = _misnamed(ids, edition.names, partners) & (ours["regions"] > 0)
    remarks = [edition.entry.edition] if edition.entry.edition else []
    if theirs["texts"][partners[paired]].any() and not ours["texts"].any():
        remarks.append("without its texts")
    missing = ~marked(partners[paired], len(theirs))
    # Some formats cannot list a picture without regions, and so leave out all of those.
    empty = theirs["regions"] == 0
    excused = int(empty.sum()) if np.array_equal(missing, empty) else 0
    if excused:
        remarks.append(f"without its {plural(excused, 'empty picture')}")
    return Differences(
        name=edition.entry.name,
        title=edition.entry.title,
        pictures=len(theirs) - excused,
        belonging=paired,
        agreeing=int((same_boxes | same_cared).sum()),
        missing=unpaired(edition.names, partners),
        changes=changes,
        renamed=renamed,
        remarks=tuple(remarks),
    )


def _partners(ids: Sequence[str], ours: Digests, edition: Edition) -> tuple[Ints, bool]:
    """For each of our pictures, its position in the edition or -1; and whether most have other names there."""
    theirs = edition.digests
    our_names, their_names = _agreeing_names(ids, ours, edition)
    partners = np.full(len(ours), -1)
    for column in _BOXES:
        _pair(partners, _keys(ours, column, our_names), _keys(theirs, column, their_names))
    named = int((partners >= 0).sum())
    for column in _BOXES:
        _pair(partners, _keys(ours, column), _keys(theirs, column))
    renamed = 2 * named < int((partners >= 0).sum())
    if renamed:
        _pair(partners, _empty_keys(ours), _empty_keys(theirs))  # only their number can be compared
    else:
        _pair_the_rest(partners, our_names, their_names, ours["regions"] > 0)
    return partners, renamed


def _plain_name(picture_id: str) -> str:
    return folded(base_name(picture_id))


def _agreeing_names(ids: Sequence[str], ours: Digests, edition: Edition) -> tuple[list[str], list[str]]:
    """Both sides' names as they agree best: without folders, or as numbers, since `img_7` may be `0000007`."""

    def agreement(names: tuple[list[str], list[str]]) -> int:
        our_keys = {key for column in _BOXES for key in _keys(ours, column, names[0]) if key}
        return sum(len(our_keys.intersection(_keys(edition.digests, column, names[1]))) for column in _BOXES)

    forms: list[Callable[[str], str]] = [_plain_name, last_number]
    candidates = [(list(map(form, ids)), list(map(form, edition.names))) for form in forms]
    return max(candidates, key=agreement)


def _keys(digests: Digests, column: str, names: Sequence[str] | None = None) -> list[Hashable]:
    """None for a picture that has no such boxes: all of those are alike, so they prove nothing."""
    values = digests[column].tolist()
    return [(value, name) if value else None for value, name in zip(values, names or values, strict=True)]


def _empty_keys(digests: Digests) -> list[Hashable]:
    return [None if count else "empty" for count in digests["regions"].tolist()]


def _pair(partners: Ints, ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> None:
    """Give each of our pictures that has no partner yet the first free one with its key."""
    taken = set(partners.tolist())
    free: dict[Hashable, list[int]] = {}
    for index in reversed(range(len(theirs))):
        if theirs[index] is not None and index not in taken:
            free.setdefault(theirs[index], []).append(index)
    for index in np.flatnonzero(partners < 0).tolist():
        if waiting := free.get(ours[index]):
            partners[index] = waiting.pop()


def _pair_the_rest(partners: Ints, ours: Sequence[str], theirs: Sequence[str], has_regions: Mask) -> None:
    """By name alone, unless so few outlines agree that the names are probably the user's own."""
    alike = int((partners >= 0).sum())
    by_name = partners.copy()
    _pair(by_name, ours, theirs)
    named = int(((by_name >= 0) & has_regions).sum())
    if 2 * alike >= named or (alike >= _MANY and 5 * alike >= named):
        partners[:] = by_name


def _misnamed(ids: Sequence[str], names: Sequence[str], partners: Ints) -> Mask:
    """The pictures that have the labels of one picture of the release, and the name of another."""
    theirs = list(map(_plain_name, names))
    known = set(theirs)
    pairs = zip(map(_plain_name, ids), partners.tolist(), strict=True)
    return np.array([partner >= 0 and name in known and name != theirs[partner] for name, partner in pairs])


def _changes(ours: Digests, theirs: Digests, paired: Mask, same_boxes: Mask, same_cared: Mask) -> dict[str, Mask]:
    """What happened to each picture, as far as the digests show it."""
    other_ignored = same_cared & ~same_boxes
    other_marks = same_boxes & ~same_cared
    other_boxes = paired & ~same_boxes & ~same_cared
    fewer_ignored = ours["ignored"] < theirs["ignored"]
    more_ignored = ours["ignored"] > theirs["ignored"]
    other_outlines = same_boxes & (ours["outlines"] != theirs["outlines"])
    both_have_texts = ours["texts"].any() & theirs["texts"][paired].any()
    return {
        "do-not-care regions removed": other_ignored & fewer_ignored,
        "do-not-care regions added": other_ignored & more_ignored,
        "do-not-care regions changed": (other_ignored | other_marks) & ~fewer_ignored & ~more_ignored,
        "do-not-care regions turned into words": other_marks & fewer_ignored,
        "words turned into do-not-care regions": other_marks & more_ignored,
        "regions removed": other_boxes & (ours["regions"] < theirs["regions"]),
        "regions added": other_boxes & (ours["regions"] > theirs["regions"]),
        "outlines changed": other_outlines | (other_boxes & (ours["regions"] == theirs["regions"])),
        "texts changed": same_cared & both_have_texts & (ours["texts"] != theirs["texts"]),
    }
