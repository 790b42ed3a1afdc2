"""Finding identical and near-identical pictures."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Unpack

from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Place, Result, as_errors, refusal, unless_skipped
from rrcdata.core.ids import is_picture, natural_key
from rrcdata.core.places import PictureFile
from rrcdata.files.links import link_place, may_be_folder
from rrcdata.files.locating import find_pictures
from rrcdata.files.pictures import job_of
from rrcdata.files.source import Source, StrPath
from rrcdata.files.workers import executor_for, spread
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.neighbours import format_of
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, listed
from rrcdata.tools.alike import alike_groups
from rrcdata.tools.fingerprints import USUAL_DISTANCE, Fingerprint, check_distance, fingerprint


@dataclass(frozen=True)
class DuplicateGroup:
    """Some pictures that are alike, in a `Duplicates`.

    Attributes:
        pictures: Their paths. Each picture is like the first.
        identical: Whether all the files are the same, byte for byte.
        across_sources: Whether they come from more than one source.

    Example:
        >>> group = rrcdata.duplicates(["images", "test_images.zip"]).groups[0]
        >>> len(group.pictures), group.identical, group.across_sources
        (2, True, True)
    """

    pictures: tuple[str, ...]
    identical: bool
    across_sources: bool


@dataclass(frozen=True, kw_only=True)
class Duplicates(Result):
    """What `duplicates()` found.

    Attributes:
        images: The number of pictures that were compared.
        groups: The groups of pictures that are alike.

    Example:
        >>> result = rrcdata.duplicates("images")
        >>> result.images, result.groups
        (4, ())
    """

    images: int
    groups: tuple[DuplicateGroup, ...]


class _Picture(NamedTuple):
    source: int  # the position of its source among those given
    where: str
    file: PictureFile


class _Hashed(NamedTuple):
    picture: _Picture
    fingerprint: Fingerprint


@public
def duplicates(
    sources: Input | Sequence[Input],
    *,
    distance: int = USUAL_DISTANCE,
    across: bool = False,
    from_format: str | Sequence[str] | None = None,
    strict: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
    **reading: Unpack[ReadingKeywords],
) -> Duplicates:
    """Find the pictures that are identical or nearly so, such as resized or recompressed copies.

    Each picture gets a hash of 64 bits from its rough look. Word crops must also agree stroke by stroke. With `level`,
    only the pictures that have a region of that level are compared.

    Args:
        sources: Folders or zips of pictures, or datasets.
        distance: The most bits in which the hashes of two alike pictures may differ, from 0 to 11.
        across: Reports only the groups that span several sources, such as test pictures that are also in a training
            set.
        strict: Makes every warning an error, so that `ok` is false if there are duplicates.

    Returns:
        A `Duplicates`.

    Example:
        >>> result = rrcdata.duplicates(["images", "sets/streets"], across=True)
        >>> result.images, len(result.groups)
        (12, 1)
    """
    options = ReadOptions.of(reading, takes_unlabelled=True)
    check_distance(distance)
    log = Log()
    inputs = listed(sources)
    pictures = []
    for position, own_options in enumerate(options.for_each(len(inputs), from_format)):
        pictures += _pictures(inputs[position], position, own_options, log)
    with executor_for(executor, scheduler) as pool:
        hashed = _hashed(pictures, pool, log)

    fingerprints = [member.fingerprint for member in hashed]
    origins = [member.picture.source for member in hashed]
    groups = []
    for members in alike_groups(fingerprints, origins, distance):
        group = _group([hashed[i] for i in members])
        if group.across_sources or not across:
            groups.append(group)
            _report(group, log)
    findings = as_errors(log.findings) if strict else log.findings
    return Duplicates(findings=findings, images=len(hashed), groups=tuple(groups))


def _pictures(source: Dataset | StrPath, position: int, options: ReadOptions, log: Log) -> list[_Picture]:
    if files := folder_pictures(source, options, log):
        return [_Picture(position, file.where, file) for file in files]

    labels = find_pictures(load(source, options, log), log)
    if options.level is not None:
        if not len(labels.regions):
            cause = f"the source has no region of the level {options.level}"
            raise refusal("nothing-left", cause=cause, cure="Choose another level, or leave --level out.")
        labels = labels.keep_pictures(labels.counts > 0)
    found = labels.pictures.picture.present
    if not found.any():
        raise refusal("missing-picture", *map(Place, labels.sources), cause="none of the dataset's pictures was found")
    labels.flag_pictures(log, "missing-picture", ~found, severity="warning")
    named = zip(labels.pictures.picture[found], labels.pictures.id[found], strict=True)
    return [_Picture(position, shown(file, picture_id), file) for file, picture_id in named]


def folder_pictures(source: Dataset | StrPath, options: ReadOptions, log: Log) -> list[PictureFile]:
    """All the pictures of a folder or zip. It gives none if the options speak of its labels."""
    if isinstance(source, Dataset) or _is_about_labels(source, options):
        return []
    folder = Source(source, options.encoding)
    _flag_broken_links(folder, options, log)
    names = sorted(folder.picture_names(), key=natural_key)
    if not names:
        log.check()
    return list(map(folder.picture, names))


def shown(file: PictureFile, picture_id: str) -> str:
    """How a message names a dataset's picture."""
    return f"{file.where}/{picture_id}" if file.embedded else file.where


def _flag_broken_links(folder: Source, options: ReadOptions, log: Log) -> None:
    """A picture that is not compared could be the very leak that is looked for."""
    for name in folder.broken_links:
        if is_picture(name) or may_be_folder(folder.where(name), name):
            log.add(
                "broken-link", link_place(folder.where(name)), **unless_skipped(options.skip_invalid, "broken-link")
            )


def _is_about_labels(source: StrPath, options: ReadOptions) -> bool:
    if options.images or options.from_format is not None:
        return True
    return options.level is not None and format_of(Path(source)) is not None


def _hashed(pictures: list[_Picture], executor: Executor | None, log: Log) -> list[_Hashed]:
    """Without the pictures that do not decode."""
    jobs = (job_of(picture.file) for picture in pictures)
    hashed = []
    for picture, outcome in zip(pictures, spread(fingerprint, jobs, len(pictures), "hashing", executor), strict=True):
        if isinstance(outcome, str):
            log.add("corrupt-picture", Place(picture.where, detail=outcome), severity="warning")
        else:
            hashed.append(_Hashed(picture, outcome))
    return hashed


def _group(members: list[_Hashed]) -> DuplicateGroup:
    return DuplicateGroup(
        pictures=tuple(member.picture.where for member in members),
        identical=len({member.fingerprint.digest for member in members}) == 1,
        across_sources=len({member.picture.source for member in members}) > 1,
    )


def _report(group: DuplicateGroup, log: Log) -> None:
    cause = "identical pictures" if group.identical else "near-identical pictures"
    if group.across_sources:
        cause += " in different sources"
    first, *others = group.pictures
    log.add("duplicate-picture", Place(first, detail=f"like {', '.join(others[:3])}"), cause=cause)
