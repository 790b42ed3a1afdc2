"""Dividing a dataset into parts."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rrcdata.core.arrays import Ints, filled
from rrcdata.core.dataset import Dataset, wrap
from rrcdata.core.findings import NOT_JSON, Log, excerpt, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.names import choose, regex
from rrcdata.core.version import __version__
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import Source, StrPath
from rrcdata.files.staging import Output, origins, staged
from rrcdata.formats.base import Format
from rrcdata.formats.jsonfile import JsonFile
from rrcdata.formats.reading import Input, load, public
from rrcdata.formats.table import resolve
from rrcdata.formats.writing import Counts, Target, counts, prepare, write_into
from rrcdata.tools.allocation import deal, exact_sizes
from rrcdata.tools.id_lists import IdList, positions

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
    parts: str | Mapping[str, float | str] | None = None,
    folds: int | None = None,
    lists: StrPath | Mapping[str, IdList] | None = None,
    seed: int = 0,
    stratify: str | None = None,
    group: str | None = None,
    from_format: str | None = None,
    to_format: str = "parquet",
    encoding: str | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Split:
    """Split by `parts` (shares, counts or "rest"), into `folds`, or by `lists` of ids or an earlier manifest.

    `stratify` is "script", "regions" or "kind". Pictures whose ids give the same match of `group` stay together.
    """
    if sum(choice is not None for choice in (parts, folds, lists)) != 1:
        raise misuse("name exactly one of --parts, --folds and --lists", "For example: --parts train=0.8,val=0.2")
    log, (format, options) = Log(), resolve(to_format)
    labels = load(
        source, log, from_format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size
    ).in_natural_order()
    protected: list[str] = []
    if lists is not None:
        members = _listed(labels, lists, encoding, protected, log)
    else:
        sizes = (
            _fold_sizes(folds, len(labels.pictures)) if folds is not None else _sizes(parts or {}, len(labels.pictures))
        )
        members = _drawn(labels, sizes, seed, stratify, group, log)
    if odd := [name for name in members if not re.fullmatch(r"\w[\w.-]*", name) or name == "manifest"]:
        raise misuse(f"{excerpt(odd[0])} cannot be a part's name", "Use letters, digits, hyphens and underscores.")
    if empty := [name for name, index in members.items() if not len(index)]:
        log.add("inexact-split", cause=f"no picture is left for {', '.join(empty)}", cure="Give it a larger share.")
    log.check(strict=strict)
    pieces = {name: labels.take(index).with_pictures(split=filled(name, len(index))) for name, index in members.items()}
    if destination is not None:
        losses = Log()
        ready = {name: prepare(piece, format, options, losses, images, image_size) for name, piece in pieces.items()}
        log.extend(finding for finding in losses.findings if finding.code != "lost-split")  # its name says it
        log.check(strict=strict)
        sources = chain(origins(labels, *ready.values()), protected)
        with staged(destination, log, force=force, sources=sources, stale=format.suffixes) as out:
            _write_parts(out, ready, format, options)
            recipe = {"parts": parts, "folds": folds, "seed": seed, "stratify": stratify, "group": group}
            ids = {name: piece.pictures.id.tolist() for name, piece in pieces.items()}
            manifest = {"producer": f"rrcdata {__version__}", "options": {} if lists else recipe, "ids": ids}
            out.write(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1, default=dict) + "\n")
    return Split(
        findings=log.findings,
        **counts(labels),
        parts={name: len(index) for name, index in members.items()},
        destination=None if destination is None else os.fspath(destination),
        datasets={name: wrap(piece) for name, piece in pieces.items()},
    )


def _write_parts(out: Output, parts: dict[str, Labels], format: Format[Any], options: Any) -> None:
    if format.splits_in_folders:
        write_into(out, Labels.concat(list(parts.values())), format, options)
        return
    for name, part in parts.items():
        target = Target(name, format, options, carries_pictures=bool(part.pictures.embedded.any()))
        out.single_file = target.fits_one_file
        out.folder, out.main = ("", name + format.suffixes[0]) if out.single_file else (f"{name}/", "")
        write_into(out, part, format, options)
    out.folder = ""


def _pairs(text: str, example: str) -> dict[str, str]:
    items = [item.partition("=") for item in re.split(r",(?=[^,=]*=)", text)]
    pairs = {name.strip(): value.strip() for name, equals, value in items if equals}
    if len(pairs) < len(items):
        raise misuse(f"{excerpt(text)} does not give each part once, as NAME=VALUE", f"For example: {example}")
    return pairs


def _fold_sizes(folds: int, total: int) -> dict[str, int]:
    if not 2 <= folds <= total:
        raise misuse(
            f"{total} pictures cannot make {folds} folds", "There must be at least 2, with a picture for each."
        )
    return {f"fold_{i}": size for i, size in enumerate(exact_sizes([Fraction(1, folds)] * folds, total), 1)}


def _sizes(parts: str | Mapping[str, float | str], total: int) -> dict[str, int]:
    cure = "Give shares that add up to 1 (train=0.8,val=0.2), percentages, or counts; one part may be `rest`."
    given = _pairs(parts, "train=0.8,val=0.2") if isinstance(parts, str) else {k: str(v) for k, v in parts.items()}
    shares: dict[str, Fraction] = {}
    for name, value in given.items():
        if not re.fullmatch(r"rest|\d{1,18}/[1-9]\d{0,17}|(?:\d{1,18}(?:[.,]\d{0,30})?|\.\d{1,30}) ?%?", value):
            raise misuse(f"{name}={value} is neither a share nor a count", cure)
        if value != "rest":
            whole = 100 if value.endswith("%") else max(total, 1) if value.isdecimal() else 1
            shares[name] = Fraction(value.rstrip(" %").replace(",", ".")) / whole
    rest, used = given.keys() - shares.keys(), sum(shares.values(), Fraction())
    if len(rest) == 1 and used <= 1:
        shares[rest.pop()] = 1 - used
    elif rest or abs(used - 1) > (0 if all(map(str.isdecimal, given.values())) else Fraction(1, 100)):
        raise misuse(f"the parts add up to {float(used * total):g} pictures, and there are {total}", cure)
    return dict(zip(given, exact_sizes([shares[name] / sum(shares.values()) for name in given], total), strict=True))


def _drawn(
    labels: Labels, sizes: dict[str, int], seed: int, stratify: str | None, group: str | None, log: Log
) -> dict[str, Ints]:
    keys, strata = _group_keys(labels, group, log), _strata(labels, stratify)
    first = {key: i for i, key in reversed(list(enumerate(keys)))}
    number = {key: i for i, key in enumerate(first)}
    groups = np.array([number[key] for key in keys], np.int64)
    dealt = deal(list(first), np.bincount(groups), [strata[i] for i in first.values()], list(sizes.values()), seed)[
        groups
    ]
    members = {name: np.flatnonzero(dealt == i) for i, name in enumerate(sizes)}
    if missed := [
        f"{name} has {len(members[name])} for {size}" for name, size in sizes.items() if len(members[name]) != size
    ]:
        log.add("inexact-split", cause=f"whole groups do not add up to the sizes asked for: {', '.join(missed)}")
    return members


def _group_keys(labels: Labels, group: str | None, log: Log) -> list[str]:
    ids: list[str] = labels.pictures.id.tolist()
    if group is None:
        return ids
    matches = list(map(regex(group, "--group").search, ids))
    labels.flag_pictures(log, "ungrouped", np.array([match is None for match in matches], bool))
    return [
        "\0" + "\0".join(match.groups("") or [match[0]]) if match else own
        for own, match in zip(ids, matches, strict=True)
    ]


def _strata(labels: Labels, stratify: str | None) -> list[str]:
    if stratify is None:
        return [""] * len(labels.pictures)
    by = choose(stratify, ("script", "regions", "kind"), "stratification")
    if by == "script":  # a picture's commonest one
        scripts = labels.grouped(np.where(labels.regions.ignore, np.array(None), labels.regions.script).tolist())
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
        return _pairs(text, "train=train.txt,val=val.txt")
    if os.path.isdir(text):
        return {path.stem: path for path in sorted(Path(text).glob("*.txt"))}
    if not text.lower().endswith(".json"):
        return {Path(path).stem: path for path in text.split(",")}
    paths.append(text)
    manifest = JsonFile(Source(text), Path(text).name)
    manifest.expect("a split's manifest", "ids")
    ids: dict[str, IdList] = manifest.value("ids", dict[str, list[str]])
    return ids
