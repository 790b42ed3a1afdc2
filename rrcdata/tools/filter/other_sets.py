"""Reading the sets that `--not-in` names, each with all of its own pictures."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rrcdata.core.findings import Finding, Log, Place, RrcdataError, UsageError, misuse, refusal, with_flag
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.profile import Profile
from rrcdata.files.locating import pictures_in, with_places
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins
from rrcdata.formats.parsing.only_pictures import are_named_as_crops
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.neighbours import format_of, read_leniently
from rrcdata.pipeline.options import ReadOptions, one_for_each
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, listed
from rrcdata.tools.similarity import folder_pictures, shown

IMAGES_CURE = (
    "Name its pictures with --not-in-images, or give --images once for each set. "
    "To drop pictures by their names alone, use --exclude-ids."
)


@dataclass(frozen=True)
class OtherSet:
    name: str
    labels: Labels  # with the places of their pictures; a folder of pictures has no rows
    loose: list[PictureFile]  # all the pictures of such a folder, labelled or not
    findings: tuple[Finding, ...]
    folders: tuple[StrPath, ...] = ()  # where its pictures were looked for
    borrowed: bool = False  # those were named for the source

    @property
    def complete(self) -> bool:
        return bool(self.labels.pictures.picture.present.all())

    @property
    def guessed(self) -> bool:
        """Whether its labels were given their pictures by name, in a place that nobody named for them."""
        return self.borrowed or (not self.loose and is_guessed(self.labels))

    @property
    def profile(self) -> Profile:
        profile = Profile.of(self.labels)
        is_of_crops = not profile.pictures and are_named_as_crops([file.name for file in self.loose])
        return replace(profile, kinds=("word",)) if is_of_crops else profile

    @cached_property
    def pictures(self) -> list[tuple[str, PictureFile]]:
        """Each with the name that messages give it."""
        loose = {file.where for file in self.loose}
        rows = zip(self.labels.pictures.picture, self.labels.pictures.id, strict=True)
        labelled = [(shown(file, name), file) for file, name in rows if file and file.where not in loose]
        return [(file.where, file) for file in self.loose] + labelled

    def paths(self) -> Iterator[StrPath]:
        yield from origins([self.labels])
        yield from self.folders
        yield from filter(None, (file.path for file in self.loose))


def is_guessed(labels: Labels) -> bool:
    return not all(store.embedded or store.named or store.remembered for store in labels.pictures.picture.stores)


def read_others(
    given: Input | Sequence[Input] | None,
    images: StrPath | Sequence[StrPath] | None,
    formats: str | Sequence[str] | None,
    options: ReadOptions,
) -> tuple[ReadOptions, list[OtherSet]]:
    """Also returns the source's options, without the picture folders that were meant for the others."""
    if given is None:
        return options, []
    sources = listed(given)
    if not sources:
        raise misuse("not_in names no set", "Name one, or leave not_in out.")
    # Neither a level nor skipping may narrow what a picture is held against.
    common = ReadOptions(encoding=options.encoding, image_size=options.image_size, takes_unlabelled=True)
    named = one_for_each(formats, len(sources), "--not-in-from")
    others = [_Given(source, replace(common, from_format=own)) for source, own in zip(sources, named, strict=True)]
    if folders := ReadOptions.of({"images": images}).images:
        sets = _with_named_folders(others, folders)
    else:
        kept, sets = _sharing_out(others, options.images)
        options = replace(options, images=kept)
    for each in sets:
        _refuse_gaps(each)
    return options, sets


@dataclass(frozen=True, eq=False)
class _Given:
    source: Dataset | StrPath
    options: ReadOptions

    @cached_property
    def unaided(self) -> OtherSet | None:
        """None if it does not read. Some labels cannot be read without their pictures."""
        try:
            return self.read()
        except UsageError:
            raise
        except RrcdataError:
            return None

    @property
    def alone(self) -> OtherSet | None:
        """The set, if it has all its pictures without further help."""
        return self.unaided if self.unaided and self.unaided.complete else None

    def read(self, *folders: StrPath) -> OtherSet:
        name = "the other set" if isinstance(self.source, Dataset) else os.fspath(self.source)
        options = replace(self.options, images=folders)
        log = Log()
        try:
            loose = folder_pictures(self.source, options, log)
            labels = _labels_among_pictures(name) if loose else with_places(load(self.source, options, log), log)
            log.check()
        except RrcdataError as error:
            raise type(error)(_with_own_cures(error.findings)) from None
        return OtherSet(name, labels, loose, _with_own_cures(log.findings), folders)


def _labels_among_pictures(folder: str) -> Labels:
    """They tell whether a picture is missing, and may carry more."""
    format = format_of(Path(folder))
    labels = read_leniently(Path(folder), format) if format else None
    if labels and format:
        return replace(labels, format=format.name, sources=(folder,))
    return replace(Labels.empty(), format="pictures", sources=(folder,))


def _with_own_cures(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(map(_with_own_cure, with_flag(findings, "--not-in-from")))


def _with_own_cure(finding: Finding) -> Finding:
    if "--skip-invalid" in finding.cure:
        return replace(finding, cure="Correct it. Nothing of a set that --not-in names is skipped, since it may leak.")
    return replace(finding, cure=finding.cure.replace("--images", "--not-in-images"))


def _with_named_folders(others: list[_Given], folders: tuple[StrPath, ...]) -> list[OtherSet]:
    """A folder for each set, for each that lacks its pictures, or for all of those."""
    if len(others) == 1:
        return [others[0].read(*folders)]
    takers = _takers(others, len(folders)) or others
    homes = dict(zip(takers, one_for_each(folders, len(takers), "--not-in-images"), strict=True))
    return [other.read(homes[other]) if other in homes else other.alone or other.read() for other in others]


def _takers(others: list[_Given], folders: int) -> list[_Given]:
    """Whom so many folders are meant for: all, those whose pictures are lacking or a guess, or those that lack them."""
    if folders == len(others):
        return others
    unsure = [other for other in others if not other.alone or other.alone.guessed]
    lacking = [other for other in others if not other.alone]
    return unsure if len(unsure) == folders or not lacking else lacking


def _sharing_out(others: list[_Given], images: tuple[StrPath, ...]) -> tuple[tuple[StrPath, ...], list[OtherSet]]:
    """`--images` may be given once for the source and once for each other set. Returns the source's, and the sets."""
    further = images[1:]
    takers = _takers(others, len(further))
    homes = dict(zip(takers, further, strict=True)) if len(takers) == len(further) else {}
    kept = list(images[:1] if homes else images)
    sets = []
    for other in others:
        own = other.alone
        if other not in homes:
            sets.append(own or _borrowing(other, images))
        elif own is None or own.guessed:
            sets.append(_noted(other.read(homes[other])))
        else:
            sets.append(own)
            if not _has_pictures_of(homes[other], own):  # so the source's lie in several folders
                kept.append(homes[other])
    return tuple(kept), sets


def _borrowing(other: _Given, images: tuple[StrPath, ...]) -> OtherSet:
    """One folder may hold the pictures of both sets. Whether they are namesakes is told once the source is read."""
    if other.unaided and (other.unaided.pictures or not images):  # the gaps in its own are not filled from there
        return other.unaided
    return _noted(replace(other.read(*images), borrowed=True))


def _noted(found: OtherSet) -> OtherSet:
    log = Log()
    log.extend(found.findings)
    cause = f"the pictures of {found.name} were looked for in {', '.join(map(str, found.folders))}"
    log.add("assumed-reading", cause=cause, cure="--not-in-images names another folder.")
    return replace(found, findings=log.findings)


def _has_pictures_of(folder: StrPath, other: OtherSet) -> bool:
    """Judged by a few of them."""
    wanted = {base_name(file.name): file for _, file in other.pictures[:5]}
    namesakes = ((base_name(name), file) for name, file in pictures_in(folder).items() if base_name(name) in wanted)
    return wanted.keys() == {name for name, file in namesakes if file.read() == wanted[name].read()}


def _refuse_gaps(other: OtherSet) -> None:
    if other.complete and not other.pictures:
        cause = "the set that --not-in names has no pictures, so it would rule nothing out"
        raise refusal("empty-source", Place(other.name), cause=cause, cure="Check the path.")
    log = Log()
    log.extend(other.findings)
    cause = f"in {other.name}, but no picture file was found, so a leak cannot be ruled out"
    cure = f"{IMAGES_CURE} --not-in-from pictures takes the folder as it is." if other.loose else IMAGES_CURE
    other.labels.flag_pictures(log, "missing-picture", ~other.labels.pictures.picture.present, cause=cause, cure=cure)
    log.check()
