"""Dividing a dataset into parts."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Annotated, NamedTuple, Unpack

from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.findings import NOT_JSON, Log, excerpt, misuse
from rrcdata.core.headers import with_headers_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.locating import find_pictures, places_of
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import origins
from rrcdata.pipeline.dataset import Dataset, wrap
from rrcdata.pipeline.gathering import gather, with_given_pictures
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import fit_parts, staged_for, write_parts
from rrcdata.tools.split.dealing import Members, Recipe, Stratification, drawn_members
from rrcdata.tools.split.moves import flag_moves
from rrcdata.tools.split.part_lists import (
    MANIFEST,
    GivenLists,
    earlier_split,
    listed_members,
    manifest_text,
    part_lists,
)
from rrcdata.tools.split.stable import stable_members


@dataclass(frozen=True, kw_only=True)
class Split(Counts):
    """What `split()` made.

    Attributes:
        parts: The number of pictures in each part, by its name.
        destination: The folder that was written, or `None`.
        files: The names of the files and folders that were written into it.
        datasets: Each part, by its name.

    Example:
        >>> rrcdata.split("gt", folds=2).datasets["fold_1"]
        <Dataset: 2 pictures, 9 regions, truth>
    """

    parts: dict[str, int]
    destination: str | None
    files: tuple[str, ...] = field(default=(), repr=False, metadata=NOT_JSON)
    datasets: dict[str, Dataset] = field(repr=False, metadata=NOT_JSON)


@public
def split(
    source: Input,
    destination: StrPath | None = None,
    *,
    parts: Annotated[str | Mapping[str, float | str], UNCHECKED] | None = None,
    folds: int | None = None,
    lists: Annotated[GivenLists | Sequence[GivenLists], UNCHECKED] | None = None,
    seed: int = 0,
    stratify: Stratification | None = None,
    group: str | None = None,
    keep_related: bool = True,
    keep_test: bool = True,
    stable: bool = False,
    to_format: str | None = "parquet",
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Split:
    """Divide a dataset into parts, such as one for training and one for validation.

    Give exactly one of `parts`, `folds` and `lists`.

    Args:
        source: The labels to divide.
        destination: A folder for the parts, by default as Parquet files, and for a `manifest.json` that lists their
            pictures. Without it, nothing is written.
        parts: The size of each part, by its name, as in `{"train": 0.8, "val": 0.2}` or `"train=rest,val=100"`. A size
            is a share, a number of pictures or `"rest"`.
        folds: The number of equal parts to make.
        lists: The pictures of each part: a mapping from its name to ids or to a file of ids, a folder of such files, or
            an earlier manifest.
        seed: Fixes the random draw, so that the same seed gives the same parts.
        stratify: Gives every part the same mix of scripts, of numbers of regions, or of kinds of picture.
        group: A regular expression. Pictures whose ids give the same match stay together.
        keep_related: Keeps together the crops of one picture, the frames of one video, and identical files.
        keep_test: Leaves a test split that the source has beside others out of the draw, so that it stays the test
            split.
        stable: Makes a picture's part depend only on its id or group, the shares and the seed, so that added data never
            moves a test picture. The sizes are then only near the shares.

    Returns:
        A `Split`, whose `datasets` are the parts.

    Example:
        >>> rrcdata.split("gt", "parts", parts={"train": 0.75, "val": 0.25}).parts
        {'train': 3, 'val': 1}
    """
    options = ReadOptions.of(reading, takes_unlabelled=True)
    if sum(choice is not None for choice in (parts, folds, lists)) != 1:
        raise misuse("name exactly one of --parts, --folds and --lists", "For example: --parts train=0.8,val=0.2")
    if stable and (stratify or lists is not None):
        flag = "--stratify" if stratify else "--lists"
        raise misuse(f"--stable goes by each picture's id alone, so it cannot follow {flag}", "Leave one of them out.")
    recipe = Recipe(parts, folds, seed, stratify, group, keep_related, keep_test, stable)
    log = Log()
    target = Target.of(Destination(destination, to_format, strict, force), "parquet")
    original = load(source, options, log).in_natural_order()
    if destination is None:
        prepared = _for_memory(original, options, log, find=stable or (keep_related and lists is None))
    else:
        target = _with_layout(target, original, options)
        prepared = _for_writing(original, target, options, log, find=stable or keep_related)

    earlier = earlier_split(destination)
    list_paths = []
    if stable:
        members = stable_members(prepared.pictured, recipe, log, readable=True)
        flag_moves(prepared.labels, members, recipe, earlier, log)
    elif lists is None:
        members = drawn_members(prepared.pictured, recipe, log)
    else:
        given = part_lists(lists)
        members = listed_members(prepared.labels, given, options.encoding, log)
        list_paths = given.paths
    _check_parts(members, log, stable=stable)
    log.check(strict=strict)

    files: tuple[str, ...] = ()
    if destination is not None:
        manifest = manifest_text(prepared.labels, members, None if lists else recipe)
        provenance = Provenance(Spool([original]), options.images, earlier.parts)
        protected = chain(origins([original, prepared.pictured]), list_paths)
        files = _write(_pieces(prepared.pictured, members), manifest, target, provenance, protected, log)
    return Split(
        findings=log.findings,
        **counts(original),
        parts={name: len(index) for name, index in members.items()},
        destination=None if destination is None else os.fspath(destination),
        files=files,
        datasets={name: wrap(piece) for name, piece in _pieces(prepared.labels, members).items()},
    )


class _Prepared(NamedTuple):
    """The same pictures twice."""

    labels: Labels  # as the caller gets them back
    pictured: Labels  # with what the draw and the format need from the picture files


def _for_memory(original: Labels, options: ReadOptions, log: Log, *, find: bool) -> _Prepared:
    labels = with_given_pictures(Spool([original]), options, log).whole()
    if find and not options.images:  # with `images` they have just been looked for
        return _Prepared(labels, find_pictures(labels, log))
    return _Prepared(labels, labels)


def _for_writing(original: Labels, target: Target, options: ReadOptions, log: Log, *, find: bool) -> _Prepared:
    pictured = gather(Spool([original]), target, options, log, find=find).whole()
    if len(pictured.pictures) == len(original.pictures):
        return _Prepared(original, pictured)
    kept = set(pictured.pictures.id.tolist())  # the others were skipped for want of their files
    return _Prepared(original.keep_pictures(original.pictures.id.where(kept.__contains__)), pictured)


def _with_layout(target: Target, labels: Labels, options: ReadOptions) -> Target:
    """A file for each part if that can hold it, and otherwise a folder."""
    target = replace(target, carries_pictures=bool(labels.pictures.embedded.any()))
    if not target.fits_one_file:
        return replace(target, layout="folders")
    # The labels name their pictures relative to the source, so away from it they would lead nowhere.
    is_copy = labels.format == target.format.name and not options.images
    undecided = target.holds(Profile.of(labels)).pictures == "optional" and target.options.pictures is None
    if is_copy and undecided and places_of(labels).present.any():
        target = target.with_options(pictures="copy")
    return replace(target, layout="files")


def _check_parts(members: Members, log: Log, *, stable: bool) -> None:
    for name in members:
        if not re.fullmatch(r"\w[\w.-]*", name) or name == "manifest":
            raise misuse(f"{excerpt(name)} cannot be a part's name", "Use letters, digits, hyphens and underscores.")
    if empty := [name for name, index in members.items() if not len(index)]:
        cure = "Give it a larger share."
        if stable:
            cure = "It fills as pictures are added. Without --stable, sizes are exact."
        log.add("inexact-split", cause=f"no picture is left for {', '.join(empty)}", cure=cure)


def _pieces(labels: Labels, members: Members) -> dict[str, Labels]:
    pieces = with_headers_of(labels, [labels.take(index) for index in members.values()])
    return {name: piece.with_pictures(split=name) for name, piece in zip(members, pieces, strict=True)}


def _write(
    pieces: dict[str, Labels], manifest: str, target: Target, provenance: Provenance, protected: Iterable[str], log: Log
) -> tuple[str, ...]:
    """Returns the names of what was written."""
    fitted = fit_parts({name: Spool([piece]) for name, piece in pieces.items()}, target, log)
    log.check(strict=target.destination.strict)
    with staged_for(target, log, protected) as out:
        out.write(MANIFEST, manifest)
        write_parts(out, fitted, target, provenance)
    return out.top_names()
