"""Dealing groups of pictures to parts of exact sizes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain, islice, zip_longest

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.seeded import lot

ATTEMPTS = 30
EXCHANGES = 2000  # groups that may change sides to make a size exact


def exact_sizes(shares: Sequence[Fraction], total: int) -> list[int]:
    """Whole sizes that add up: the largest remainders round up, and of equal ones the first."""
    sizes = [int(share * total) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda i: sizes[i] - shares[i] * total)
    for i in by_remainder[: total - sum(sizes)]:
        sizes[i] += 1
    return sizes


def draw(groups: Sequence[str], strata: Sequence[str], sizes: list[int], seed: int) -> Ints:
    """The part of each picture, given its group. A part that is due any picture gets a group, if one can be spared."""
    # Going backwards, each group ends up with the stratum of its first picture.
    stratum_of = {groups[i]: strata[i] for i in reversed(range(len(groups)))}
    number = {name: i for i, name in enumerate(stratum_of)}
    member_of = np.array([number[name] for name in groups], np.int64)
    weights = np.bincount(member_of)
    parts = _deal(stratum_of, weights, sizes, seed)
    for part in np.flatnonzero(sizes).tolist():
        groups_in = np.bincount(parts, minlength=len(sizes))
        spare = np.flatnonzero(groups_in[parts] > 1)
        if not groups_in[part] and len(spare):
            parts[spare[weights[spare].argmin()]] = part
    return parts[member_of]


def _deal(stratum_of: dict[str, str], weights: Ints, sizes: list[int], seed: int) -> Ints:
    """The part of each group, from the attempt that comes nearest to the sizes."""
    worth_retrying = len(sizes) != 2 and len(weights) <= 5000  # only a few large groups profit from another try
    best = np.zeros(len(weights), np.int64)
    least_miss = math.inf
    for attempt in range(ATTEMPTS if worth_retrying else 1):
        parts = _deal_along(_lined_up(stratum_of, seed, attempt), weights, sizes)
        miss = int(np.abs(np.bincount(parts, weights, len(sizes)) - sizes).sum())
        if miss < least_miss:
            best = parts
            least_miss = miss
        if miss == 0:
            break
    return best


def _lined_up(stratum_of: dict[str, str], seed: int, attempt: int) -> Ints:
    """The groups' numbers, by stratum and then by lot."""
    keys = [(stratum, lot(seed, f"{attempt}:{name}"), name) for name, stratum in stratum_of.items()]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def _deal_along(line: Ints, weights: Ints, sizes: list[int]) -> Ints:
    """From the smallest on, each part takes evenly from the line. The largest gets what is left."""
    *smaller, largest = sorted(range(len(sizes)), key=sizes.__getitem__)
    parts = np.full(len(line), largest, np.int64)
    for part in smaller:
        taken = _take_evenly(weights[line], sizes[part])
        parts[line[taken]] = part
        line = line[~taken]
    return parts


def _take_evenly(weights: Ints, size: int) -> Mask:
    """Groups along the whole line that together have this size, or as nearly as they can."""
    total = int(weights.sum())
    passed = 0
    size_so_far = 0
    taken = np.zeros(len(weights), bool)
    for i, weight in enumerate(weights.tolist()):
        passed += weight
        if (2 * size_so_far + weight) * total <= 2 * size * passed:  # taking it lands nearer to the share due so far
            taken[i] = True
            size_so_far += weight
    if size_so_far != size:
        changes = np.where(taken, -weights, weights).tolist()
        swapped = _exchange(changes, size - size_so_far)
        taken[swapped] = ~taken[swapped]
    return taken


def _exchange(changes: list[int], wanted: int) -> list[int]:
    """The positions of a few changes whose sum is nearest to the wanted one.

    A set of sums is held in the bits of an int: the sum `s` is the bit `zero + s`.
    """
    candidates = _varied_positions(changes)
    zero = -sum(min(changes[i], 0) for i in candidates)
    target = zero + wanted
    reachable = [1 << zero]  # with none of the candidates, with the first, with the first two, ...
    for i in candidates:
        sums = reachable[-1]
        shifted = sums << changes[i] if changes[i] > 0 else sums >> -changes[i]
        reachable.append(sums | shifted)
        if target >= 0 and _has_bit(reachable[-1], target):
            break
    goal = _nearest_bit(reachable[-1], target)
    chosen = []
    for step in reversed(range(len(reachable) - 1)):
        if not _has_bit(reachable[step], goal):
            chosen.append(candidates[step])
            goal -= changes[candidates[step]]
    return chosen


def _varied_positions(changes: list[int]) -> list[int]:
    """One change of each size, small ones first; then a second of each, and so on."""
    alike = defaultdict(list)
    for i, change in enumerate(changes):
        alike[change].append(i)
    rounds = zip_longest(*(alike[change] for change in sorted(alike, key=abs)))
    positions = (i for i in chain.from_iterable(rounds) if i is not None)
    return list(islice(positions, EXCHANGES))


def _has_bit(bits: int, position: int) -> bool:
    return bool(bits >> position & 1)


def _nearest_bit(bits: int, target: int) -> int:
    positions = (position for position, digit in enumerate(reversed(f"{bits:b}")) if digit == "1")
    return min(positions, key=lambda position: abs(position - target))
