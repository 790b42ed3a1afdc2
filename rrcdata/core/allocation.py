"""Dealing groups of pictures to parts of exact sizes."""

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
    first = {name: i for i, name in reversed(list(enumerate(groups)))}
    number = {name: i for i, name in enumerate(first)}
    member_of = np.array([number[name] for name in groups], np.int64)
    weights = np.bincount(member_of)
    parts = _deal(list(first), weights, [strata[i] for i in first.values()], sizes, seed)
    for part in np.flatnonzero(sizes).tolist():
        held = np.bincount(parts, minlength=len(sizes))
        spare = np.flatnonzero(held[parts] > 1)
        if not held[part] and len(spare):
            parts[spare[weights[spare].argmin()]] = part
    return parts[member_of]


def _deal(names: list[str], weights: Ints, strata: Sequence[str], sizes: list[int], seed: int) -> Ints:
    """The part of each group. Groups are lined up by stratum and by lot, and each part takes evenly from the line."""
    best = np.zeros(len(names), np.int64)
    least = None
    for attempt in range(ATTEMPTS):
        keys = [(stratum, lot(seed, f"{attempt}:{name}"), name) for stratum, name in zip(strata, names, strict=True)]
        free = np.array(sorted(range(len(names)), key=keys.__getitem__), np.int64)
        parts, order = np.zeros(len(names), np.int64), sorted(range(len(sizes)), key=sizes.__getitem__)
        for part in order[:-1]:
            taken = _take_evenly(weights[free], sizes[part])
            parts[free[taken]], free = part, free[~taken]
        parts[free] = order[-1]
        miss = int(np.abs(np.bincount(parts, weights, len(sizes)) - sizes).sum())
        if least is None or miss < least:
            best, least = parts, miss
        if least == 0 or len(sizes) == 2 or len(names) > 5000:  # only a few large groups profit from another try
            break
    return best


def _take_evenly(weights: Ints, size: int) -> Mask:
    """Groups along the whole line that together have this size, or as nearly as they can."""
    total, passed, held = int(weights.sum()), 0, 0
    taken = np.zeros(len(weights), bool)
    for i, weight in enumerate(weights.tolist()):
        passed += weight
        if (2 * held + weight) * total <= 2 * size * passed:  # taking it lands nearer to the share due so far
            taken[i], held = True, held + weight
    if held != size:
        taken[_exchange(np.where(taken, -weights, weights).tolist(), size - held)] ^= True
    return taken


def _exchange(changes: list[int], wanted: int) -> list[int]:
    """The positions of a few changes whose sum is nearest to the wanted one: subset sums, as the bits of an int."""
    alike = defaultdict(list)
    for i, change in enumerate(changes):
        alike[change].append(i)
    rounds = chain.from_iterable(zip_longest(*(alike[change] for change in sorted(alike, key=abs))))
    candidates = list(islice((i for i in rounds if i is not None), EXCHANGES))
    zero = -sum(min(changes[i], 0) for i in candidates)
    reachable = [1 << zero]
    for i in candidates:
        sums = reachable[-1]
        reachable.append(sums | (sums << changes[i] if changes[i] > 0 else sums >> -changes[i]))
        if zero + wanted >= 0 and reachable[-1] >> (zero + wanted) & 1:
            break
    bits = bin(reachable[-1])[:1:-1]
    goal = min((bit for bit, value in enumerate(bits) if value == "1"), key=lambda bit: abs(bit - zero - wanted))
    chosen = []
    for step in reversed(range(len(reachable) - 1)):
        if not reachable[step] >> goal & 1:
            chosen.append(candidates[step])
            goal -= changes[candidates[step]]
    return chosen
