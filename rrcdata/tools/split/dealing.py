"""The draw: which pictures must stay together, and which part each goes to."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from rrcdata.core.allocation import draw
from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Log, excerpt, misuse, plural, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import regex
from rrcdata.core.splits import purpose
from rrcdata.files.relatives import related_groups
from rrcdata.tools.split.part_sizes import Sizes

Members = dict[str, Ints]  # the positions of each part's pictures, by the part's name
Stratification = Literal["script", "regions", "kind"]


@dataclass(frozen=True)
class Recipe:
    """The options that decide the draw."""

    parts: str | Mapping[str, float | str] | None
    folds: int | None = None
    seed: int = 0
    stratify: Stratification | None = None
    group: str | None = None
    keep_related: bool = True
    keep_test: bool = True
    stable: bool = False


class _Quotas(NamedTuple):
    asked: dict[str, int]  # the size that each part should end with
    to_draw: dict[str, int]  # how many of the free pictures it gets
    test: str  # the part that takes the held-out pictures


def drawn_members(labels: Labels, recipe: Recipe, log: Log) -> Members:
    groups = _groups(labels, recipe, log)
    held = _held_out(labels, groups, log) if recipe.keep_test else np.zeros(len(groups), bool)
    sizes = Sizes(recipe.parts, recipe.folds)
    strata = _strata(labels, recipe.stratify)
    quotas = _quotas(labels, sizes, held)

    free = ~held
    dealt = draw(list(compress(groups, free)), list(compress(strata, free)), list(quotas.to_draw.values()), recipe.seed)
    positions = np.flatnonzero(free)
    members = {name: positions[dealt == part] for part, name in enumerate(quotas.to_draw)}
    _refuse_starved_parts(members, quotas.to_draw)
    if held.any():
        drawn_for_test = members.get(quotas.test, np.zeros(0, np.int64))
        members[quotas.test] = np.union1d(drawn_for_test, np.flatnonzero(held))
    _note_missed_sizes(members, quotas.asked, log)
    return members


def _groups(labels: Labels, recipe: Recipe, log: Log) -> list[str]:
    """For each picture, the name of the group that it is drawn with."""
    names = labels.pictures.id.tolist() if recipe.group is None else matched_groups(labels, recipe.group, log)
    if not recipe.keep_related:
        return names
    groups = related_groups(labels, names)
    for reason, joined in groups.reasons.items():
        count = len(set(compress(groups.names, joined)))
        labels.flag_pictures(log, "grouped", joined, cause=f"{reason} were kept together, in {plural(count, 'group')}")
    return groups.names


def matched_groups(labels: Labels, pattern: str, log: Log) -> list[str]:
    """For each picture, what `--group` finds in its id, or else the id."""
    ids: list[str] = labels.pictures.id.tolist()
    matches = list(map(regex(pattern, "--group").search, ids))
    if ids and not any(matches):
        cure = f"Check the pattern. It is searched for in ids such as {', '.join(ids[:2])}."
        raise refusal("ungrouped", cause=f"--group {excerpt(pattern)} matches no id", cure=cure)
    labels.flag_pictures(log, "ungrouped", np.array([match is None for match in matches], bool))
    return [_name_of(match) if match else own for own, match in zip(ids, matches, strict=True)]


def _name_of(match: re.Match[str]) -> str:
    """It starts with a character that no id has, so an unmatched picture never joins the group by chance."""
    captured = match.groups("") or [match[0]]
    return "\0" + "\0".join(captured)


def _held_out(labels: Labels, groups: list[str], log: Log) -> Mask:
    """The source's test pictures and those related to them. A test set that is split by itself has none."""
    tests = labels.pictures.split.where(is_test)
    if tests.all():
        return np.zeros(len(groups), bool)
    test_groups = set(compress(groups, tests))
    held = np.array([name in test_groups for name in groups], bool)
    labels.flag_pictures(log, "held-out", tests)
    labels.flag_pictures(log, "held-out", held & ~tests, cause="related to a test picture, so kept with it")
    return held


def is_test(split: str | None) -> bool:
    return purpose(split) == "test"


def _strata(labels: Labels, stratify: Stratification | None) -> list[str]:
    if stratify == "script":
        return _commonest_scripts(labels)
    if stratify == "regions":
        return [f"{count:012}" for count in labels.counts.tolist()]  # padded, so that they sort as numbers
    if stratify == "kind":
        return labels.pictures.kind.tolist()
    return [""] * len(labels.pictures)


def _commonest_scripts(labels: Labels) -> list[str]:
    """For each picture. Of equally common ones, the first in the alphabet."""
    scripts = labels.regions.script.replaced(labels.regions.ignore, None)
    tallies = [Counter(sorted(filter(None, own))) for own in labels.grouped(scripts.tolist())]
    if not any(tallies):
        raise misuse("no region has a script to stratify by", "Use --stratify regions, or leave it out.")
    return [max(tally, key=tally.__getitem__, default="") for tally in tallies]


def _quotas(labels: Labels, sizes: Sizes, held: Mask) -> _Quotas:
    """The held-out pictures count towards a test part that the user asks for. Otherwise they are a part apart."""
    held_count = int(held.sum())
    test = next(filter(is_test, sizes.names), None)
    if test is not None:
        asked = sizes.of(len(held))
        return _Quotas(asked, sizes.after(asked, test, held_count), test)
    asked = sizes.of(len(held) - held_count)
    name_in_source = next(filter(is_test, labels.pictures.split[held].distinct()), "test")
    return _Quotas(asked, asked, name_in_source)


def _refuse_starved_parts(members: Members, sizes: dict[str, int]) -> None:
    if starved := [name for name, size in sizes.items() if size and not len(members[name])]:
        cause = f"the pictures make too few groups to leave one for {', '.join(starved)}"
        cure = "Add other pictures, or choose smaller groups. --no-keep-related draws each picture by itself."
        raise refusal("inexact-split", cause=cause, cure=cure)


def _note_missed_sizes(members: Members, sizes: dict[str, int], log: Log) -> None:
    got = {name: len(index) for name, index in members.items()}
    if missed := [f"{name} has {got[name]} for {size}" for name, size in sizes.items() if got[name] != size]:
        log.add("inexact-split", cause=f"what must stay together does not add up to the sizes: {', '.join(missed)}")
