"""One of the sets that `--not-in` names, and the reading of it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rrcdata.core.findings import Finding, Log, RrcdataError, UsageError, with_flag
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.profile import Profile
from rrcdata.files.locating import with_places
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins
from rrcdata.formats.parsing.only_pictures import are_named_as_crops
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.neighbours import format_of, read_leniently
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.tools.similarity import folder_pictures, shown


@dataclass(frozen=True)
class OtherSet:
    """A set that has been read. The source's pictures are held against all of its `pictures`."""

    name: str
    labels: Labels  # with the places of their pictures; a folder of pictures has no rows
    loose: list[PictureFile]  # all the pictures of such a folder, labelled or not
    findings: tuple[Finding, ...]
    folders: tuple[StrPath, ...] = ()  # where its pictures were looked for
    borrowed: bool = False  # those folders were named for the source

    @property
    def complete(self) -> bool:
        """Whether every picture that its labels name was found."""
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
        """All that it was read from, which the result must not replace."""
        yield from origins([self.labels])
        yield from self.folders
        yield from filter(None, (file.path for file in self.loose))


def is_guessed(labels: Labels) -> bool:
    """Whether any picture was found by a search, in a place that neither the user nor the labels named."""
    return not all(store.embedded or store.named or store.remembered for store in labels.pictures.picture.stores)


@dataclass(frozen=True, eq=False)
class GivenSet:
    """A set as the user named it. Which folder has its pictures is decided by trying how it reads without one."""

    source: Dataset | StrPath
    options: ReadOptions

    @cached_property
    def without_folder(self) -> OtherSet | None:
        """None if it does not read. Some labels cannot be read without their pictures."""
        try:
            return self.read()
        except UsageError:
            raise
        except RrcdataError:
            return None

    @property
    def with_own_pictures(self) -> OtherSet | None:
        """The set, if it finds all its pictures without being given a folder."""
        found = self.without_folder
        return found if found and found.complete else None

    @property
    def could_use_folder(self) -> bool:
        """Whether it lacks pictures, or has only guessed where they are."""
        found = self.with_own_pictures
        return found is None or found.guessed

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
    """The labels that lie in a folder of pictures. They tell whether one is missing, and may carry more."""
    format = format_of(Path(folder))
    labels = read_leniently(Path(folder), format) if format else None
    if labels and format:
        return replace(labels, format=format.name, sources=(folder,))
    return replace(Labels.empty(), format="pictures", sources=(folder,))


def _with_own_cures(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """The cures of reading name the source's options, and these sets have others."""
    return tuple(map(_with_own_cure, with_flag(findings, "--not-in-from")))


def _with_own_cure(finding: Finding) -> Finding:
    if "--skip-invalid" in finding.cure:
        return replace(finding, cure="Correct it. Nothing of a set that --not-in names is skipped, since it may leak.")
    return replace(finding, cure=finding.cure.replace("--images", "--not-in-images"))
