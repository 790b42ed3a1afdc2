"""Dividing a dataset into parts."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, Unpack

import numpy as np

from rrcdata.core.allocation import draw
from rrcdata.core.arrays import Ints, Mask, filled
from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.findings import NOT_JSON, Log, RrcdataError, excerpt, misuse, plural, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import choose, regex
from rrcdata.core.splits import purpose
from rrcdata.core.version import __version__
from rrcdata.files.locating import find_pictures
from rrcdata.files.relatives import related_groups
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import origins
from rrcdata.formats.parsing.json_files import JsonFile
from rrcdata.pipeline.dataset import Dataset, wrap
from rrcdata.pipeline.gathering import gather
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import fit_parts, staged_for, write_parts
from rrcdata.tools.id_lists import IdList, positions
from rrcdata.tools.split.part_sizes import Sizes, named_pairs

MANIFEST = "manifest.json"


@dataclass(frozen=True, kw_only=True)
class Split(Counts):
    parts: dict[str, int]  # pictures
    destination: str | None
    datasets: dict[str, Dataset] = field(repr=False, metadata=NOT_JSON)


@public
def split(
    source: Input,
    destination: StrPath | None = None,
    *,
    parts: Annotated[str | Mapping[str, float | str], UNCHECKED] | None = None,
    folds: int | None = None,
    lists: Annotated[StrPath | Mapping[str, IdList], UNCHECKED] | None = None,
    seed: int = 0,
    stratify: Literal["script", "regions", "kind"] | None = None,
    group: str | None = None,
    keep_related: bool = True,
    keep_test: bool = True,
    to_format: str = "parquet",
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Split:
    """Split by `parts` (shares, counts or "rest"), into `folds`, or by `lists` of ids or an earlier manifest.

    `stratify` is "script", "regions" or "kind". Pictures whose ids give the same match of `group` stay together.
    With `keep_related`, so do the crops of one picture, the frames of one video and identical files. With
    `keep_test`, a test split that the source has beside others stays the test split.
    """
    options = ReadOptions.of(reading)
    if sum(choice is not None for choice in (parts, folds, lists)) != 1:
        raise misuse("name exactly one of --parts, --folds and --lists", "For example: --parts train=0.8,val=0.2")
    log, target = Log(), Target.of(Destination(destination, to_format, strict, force))
    loaded = load(source, options, log)
    original = loaded.in_natural_order()
    if destination is None:
        labels = pictured = original
        if keep_related and lists is None:
            pictured = find_pictures(original, log)
    else:
        target = replace(target, carries_pictures=bool(original.pictures.embedded.any()))
        target = replace(target, layout="files" if target.fits_one_file else "folders")
        pictured = gather(Spool([original]), target, options, log, find=keep_related).whole()
        labels = _only(original, pictured)
    protected: list[str] = []
    if lists is not None:
        members = _listed(labels, lists, options.encoding, protected, log)
    else:
        groups = _groups(pictured, group, log, related=keep_related)
        held = _held_out(labels, groups, log) if keep_test else np.zeros(len(groups), bool)
        members = _drawn(labels, Sizes(parts, folds), groups, held, _strata(labels, stratify), seed, log)
    if odd := [name for name in members if not re.fullmatch(r"\w[\w.-]*", name) or name == "manifest"]:
        raise misuse(f"{excerpt(odd[0])} cannot be a part's name", "Use letters, digits, hyphens and underscores.")
    if empty := [name for name, index in members.items() if not len(index)]:
        log.add("inexact-split", cause=f"no picture is left for {', '.join(empty)}", cure="Give it a larger share.")
    log.check(strict=strict)
    pieces = _pieces(labels, members)
    if destination is not None:
        ready = fit_parts({name: Spool([piece]) for name, piece in _pieces(pictured, members).items()}, target, log)
        log.check(strict=strict)
        recipe = {"parts": parts, "folds": folds, "seed": seed, "stratify": stratify, "group": group}
        recipe |= {name: False for name, kept in [("keep_related", keep_related), ("keep_test", keep_test)] if not kept}
        ids = {name: piece.pictures.id.tolist() for name, piece in pieces.items()}
        manifest = {"producer": f"rrcdata {__version__}", "options": {} if lists else recipe, "ids": ids}
        with staged_for(target, log, chain(origins([original, pictured]), protected)) as out:
            out.write(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1, default=dict) + "\n")
            write_parts(out, ready, target, Provenance(Spool([original]), options.images, _earlier_parts(destination)))
    return Split(
        findings=log.findings,
        **counts(original),
        parts={name: len(index) for name, index in members.items()},
        destination=None if destination is None else os.fspath(destination),
        datasets={name: wrap(piece) for name, piece in pieces.items()},
    )


def _only(labels: Labels, kept: Labels) -> Labels:
    """Without the pictures that were skipped for want of their files."""
    if len(kept.pictures) == len(labels.pictures):
        return labels
    ids = set(kept.pictures.id.tolist())
    return labels.keep_pictures(np.array([name in ids for name in labels.pictures.id], bool))


def _pieces(labels: Labels, members: dict[str, Ints]) -> dict[str, Labels]:
    return {name: labels.take(index).with_pictures(split=filled(name, len(index))) for name, index in members.items()}


def _groups(labels: Labels, pattern: str | None, log: Log, *, related: bool) -> list[str]:
    """For each picture, the name of the group that it is drawn with."""
    names = labels.pictures.id.tolist() if pattern is None else _matches(labels, pattern, log)
    if not related:
        return names
    groups = related_groups(labels, names)
    for reason, mask in groups.reasons.items():
        count = len({name for name, joined in zip(groups.names, mask, strict=True) if joined})
        labels.flag_pictures(log, "grouped", mask, cause=f"{reason} were kept together, in {plural(count, 'group')}")
    return groups.names


def _matches(labels: Labels, pattern: str, log: Log) -> list[str]:
    ids: list[str] = labels.pictures.id.tolist()
    matches = list(map(regex(pattern, "--group").search, ids))
    if ids and not any(matches):
        cure = f"Check the pattern. It is searched for in ids such as {', '.join(ids[:2])}."
        raise refusal("ungrouped", cause=f"--group {excerpt(pattern)} matches no id", cure=cure)
    labels.flag_pictures(log, "ungrouped", np.array([match is None for match in matches], bool))
    return [
        "\0" + "\0".join(match.groups("") or [match[0]]) if match else own
        for own, match in zip(ids, matches, strict=True)
    ]


def _held_out(labels: Labels, groups: list[str], log: Log) -> Mask:
    """The source's test pictures and those related to them. A test set that is split by itself has none."""
    tests = labels.pictures.split.where(lambda name: purpose(name) == "test")
    if tests.all():
        return ~tests
    tested = {name for name, is_test in zip(groups, tests, strict=True) if is_test}
    held = np.array([name in tested for name in groups], bool)
    labels.flag_pictures(log, "held-out", tests)
    labels.flag_pictures(log, "held-out", held & ~tests, cause="related to a test picture, so kept with it")
    return held


def _drawn(
    labels: Labels, sizes: Sizes, groups: list[str], held: Mask, strata: list[str], seed: int, log: Log
) -> dict[str, Ints]:
    free = np.flatnonzero(~held)
    test = next((name for name in sizes.names if purpose(name) == "test"), None)
    if test is None:
        asked = due = sizes.of(len(free))
        test = next((name for name in labels.pictures.split[held] if purpose(name) == "test"), "test")
    else:
        asked = sizes.of(len(held))
        due = sizes.after(asked, test, int(held.sum()))
    dealt = draw([groups[i] for i in free], [strata[i] for i in free], list(due.values()), seed)
    members = {name: free[dealt == i] for i, name in enumerate(due)}
    if starved := [name for name, size in due.items() if size and not len(members[name])]:
        cause = f"the pictures make too few groups to leave one for {', '.join(starved)}"
        cure = "Add other pictures, or choose smaller groups. --no-keep-related draws each picture by itself."
        raise refusal("inexact-split", cause=cause, cure=cure)
    if held.any():
        members[test] = np.union1d(members.get(test, free[:0]), np.flatnonzero(held))
    missed = [
        f"{name} has {len(members[name])} for {size}" for name, size in asked.items() if len(members[name]) != size
    ]
    if missed:
        log.add("inexact-split", cause=f"what must stay together does not add up to the sizes: {', '.join(missed)}")
    return members


def _strata(labels: Labels, stratify: str | None) -> list[str]:
    if stratify is None:
        return [""] * len(labels.pictures)
    by = choose(stratify, ("script", "regions", "kind"), "stratification")
    if by == "script":  # a picture's commonest one
        scripts = labels.grouped(labels.regions.script.replaced(labels.regions.ignore, None).tolist())
        tallies = [Counter(sorted(filter(None, group))) for group in scripts]
        if not any(tallies):
            raise misuse("no region has a script to stratify by", "Use --stratify regions, or leave it out.")
        return [tally.most_common(1)[0][0] if tally else "" for tally in tallies]
    return [f"{count:012}" for count in labels.counts] if by == "regions" else list(labels.pictures.kind)


def _listed(
    labels: Labels, lists: StrPath | Mapping[str, IdList], encoding: str | None, paths: list[str], log: Log
) -> dict[str, Ints]:
    named = lists if isinstance(lists, Mapping) else _named_lists(os.fspath(lists), paths)
    paths += [os.fspath(listed) for listed in named.values() if isinstance(listed, str | os.PathLike)]
    members = {
        name: np.unique(np.array(positions(labels, listed, encoding, log), np.int64)) for name, listed in named.items()
    }
    uses = np.bincount(np.concatenate([np.zeros(0, np.int64), *members.values()]), minlength=len(labels.pictures))
    labels.flag_pictures(log, "repeated-id", uses > 1, cause="in more than one list", cure="Keep it in one.")
    labels.flag_pictures(log, "unlisted", uses == 0)
    return members


def _named_lists(text: str, paths: list[str]) -> Mapping[str, IdList]:
    if "=" in text and not os.path.exists(text):
        return named_pairs(text, "train=train.txt,val=val.txt")
    if os.path.isdir(text):
        return {path.stem: path for path in sorted(Path(text).glob("*.txt"))}
    if not text.lower().endswith(".json"):
        return {Path(path).stem: path for path in text.split(",")}
    paths.append(text)
    return _manifest_ids(Path(text))


def _manifest_ids(path: Path) -> dict[str, list[str]]:
    manifest = JsonFile(Source(path), path.name)
    manifest.expect("a split's manifest", "ids")
    ids: dict[str, list[str]] = manifest.value("ids", dict[str, list[str]])
    return ids


def _earlier_parts(destination: StrPath) -> dict[str, list[str]]:
    try:
        return _manifest_ids(Path(destination, MANIFEST))
    except RrcdataError:
        return {}
