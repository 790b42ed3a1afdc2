"""The stable draw: each picture's part follows from what it says of itself, and only a relative can move it.

Users count on the parts staying the same from release to release. Change nothing here that decides one.
"""

import hashlib
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from itertools import accumulate, compress

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, plural
from rrcdata.core.grouping import Grouping
from rrcdata.core.labels import Labels
from rrcdata.core.seeded import lot
from rrcdata.core.splits import purpose
from rrcdata.files.relatives import FRAMES, Keys, Lineage, lineages, relations_of
from rrcdata.files.stores import contents_of
from rrcdata.tools.split.dealing import Members, Recipe, is_test, matched_groups
from rrcdata.tools.split.part_sizes import Sizes

_LOTS = 1 << 64
_RANKS = {"test": 0, "val": 1, None: 2, "train": 3}


def stable_members(labels: Labels, recipe: Recipe, log: Log, *, readable: bool) -> Members:
    """`readable` says that the pictures are the files themselves, and no stand-ins."""
    shares = Sizes(recipe.parts, recipe.folds).lasting_shares(len(labels.pictures))
    held = _held_out(labels, log) if recipe.keep_test else np.zeros(len(labels.pictures), bool)
    test = _test_part(labels, shares, held)
    if held.any():
        shares.setdefault(test, Fraction(0))
    # With the test part first, a larger share for it keeps all that it had.
    order = sorted(shares, key=guard_order)
    own = list(lineages(labels))
    matches = matched_groups(labels, recipe.group, log) if recipe.group else labels.pictures.id.tolist()
    groups = _with_contents(labels, _groups(labels, own, matches, recipe, log), log, readable=readable)
    parts = _drawn(groups, [shares[name] for name in order], recipe.seed)
    if held.any():
        parts[held] = order.index(test)

    relations: list[Keys] = [groups, matches]
    if recipe.keep_related:
        # What a whole set suggests of its videos may change as it grows. So each frame must tell its own.
        relations += [keys for reason, keys in relations_of(labels).items() if reason != FRAMES]
        relations.append([lineage.family if lineage.filmed else None for lineage in own])
    parts = _with_relatives_joined(labels, relations, parts, order, log)
    members = {name: np.flatnonzero(parts == order.index(name)) for name in shares}
    _note_sizes(members, shares, log)
    return members


def guard_order(part: str) -> tuple[int, str]:
    """Sorts the parts from the one that no model may see to the one that it trains on."""
    return _RANKS[purpose(part)], part


def _held_out(labels: Labels, log: Log) -> Mask:
    tests = labels.pictures.split.where(is_test)
    if len(tests) and tests.all():  # to divide them now would move them all when other pictures come
        cause = "every picture is in the source's test split, which --stable keeps as it is"
        log.add("held-out", count=len(tests), cause=cause, severity="error")
    else:
        labels.flag_pictures(log, "held-out", tests)
    return tests


def _test_part(labels: Labels, shares: dict[str, Fraction], held: Mask) -> str:
    """The name of the part that takes the source's test split."""
    return min(filter(is_test, shares), default=None) or min(labels.pictures.split[held].distinct(), default="test")


def _groups(labels: Labels, own: list[Lineage], matches: list[str], recipe: Recipe, log: Log) -> list[str]:
    """For each picture, the name that it is drawn by."""
    names = [lineage.family if recipe.keep_related else lineage.name for lineage in own]
    rows = zip(labels.pictures.id, matches, names, strict=True)
    groups = [name if match == picture_id else match for picture_id, match, name in rows]
    uses = Counter(groups)
    joined = np.array([uses[name] > 1 for name in groups], bool) & (labels.pictures.id == Texts.of(matches))
    count = len(set(compress(groups, joined)))
    cause = f"of one scene, video or original, to judge by their names, so kept together in {plural(count, 'group')}"
    labels.flag_pictures(log, "grouped", joined, lambda row: f"of {groups[row]}", cause=cause)
    return groups


def _drawn(groups: list[str], shares: list[Fraction], seed: int) -> Ints:
    """Each part owns a stretch of the lots."""
    ends = [math.ceil(end * _LOTS) for end in accumulate(shares)]
    # A match of --group, which starts with NUL, draws like the id that it spells. So it can stand in for an old id.
    names = (name.removeprefix("\0") for name in groups)
    return np.array([bisect_right(ends, lot(seed, f"stable:{name}")) for name in names], np.int64)


def _with_relatives_joined(labels: Labels, relations: list[Keys], parts: Ints, order: list[str], log: Log) -> Ints:
    """Relatives that drew different parts all go to the earliest, so that no picture ever leaves a test."""
    leaders = _leaders(relations, parts)
    joined: Ints = parts[leaders]

    def detail(row: int) -> str:
        return f"from {order[parts[row]]} to {order[joined[row]]}, where {labels.pictures.id[leaders[row]]} is"

    if emptied := [order[part] for part in np.setdiff1d(parts, joined).tolist()]:
        cause = f"related to a picture of another part, which leaves none for {', '.join(emptied)}"
        cure = "`rrcdata duplicates` lists identical files. --no-keep-related draws each picture by itself."
        labels.flag_pictures(log, "joined-relative", joined != parts, detail, cause=cause, cure=cure, severity="error")
    else:
        labels.flag_pictures(log, "joined-relative", joined != parts, detail)
    return joined


def _leaders(relations: list[Keys], parts: Ints) -> Ints:
    """For each picture, the one in the earliest part among all that a chain of relations ties it to."""
    rows = np.argsort(parts, kind="stable")
    grouping = Grouping[int]()  # of positions in that order, so that the smallest leads
    for keys in filter(None, relations):
        first: dict[Hashable, int] = {}
        for position, key in enumerate(map(keys.__getitem__, rows.tolist())):
            if key is not None and first.setdefault(key, position) != position:
                grouping.join(position, first[key])
    leaders = np.empty_like(rows)
    leaders[rows] = rows[[grouping.lead(position) for position in range(len(rows))]]
    return leaders


def numbered_crops(labels: Labels) -> Mask:
    """Those whose ids are only their positions in an LMDB, and that do not know their scenes."""
    pictures = labels.pictures
    return pictures.id.matches(r"(^|/)image-\d{9}$") & ~pictures.extra.contains('"crop"')


def _with_contents(labels: Labels, groups: list[str], log: Log, *, readable: bool) -> list[str]:
    """A position changes when a crop is added before it, so a numbered crop is drawn by its bytes."""
    pictures = labels.pictures
    numbered = numbered_crops(labels) & (pictures.id == Texts.of(groups))
    at_hand = numbered & pictures.picture.present & readable
    labels.flag_pictures(log, "unstable-ids", numbered & ~at_hand)
    digests = (hashlib.sha256(content).hexdigest() for content in contents_of(pictures.picture[at_hand]))
    return Texts.of(groups).changed(at_hand, digests).tolist()


def _note_sizes(members: Members, shares: dict[str, Fraction], log: Log) -> None:
    total = max(sum(map(len, members.values())), 1)
    sizes = []
    for name, share in shares.items():
        if share:
            sizes.append(f"{name} has {len(members[name]) / total:.1%} for {float(share):.1%}")
    cause = f"stable parts are only near their shares: {', '.join(sizes)}"
    log.add("inexact-split", cause=cause, cure="", severity="info")
