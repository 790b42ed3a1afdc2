"""Reading all the sets that `--not-in` names, and deciding which picture folder is meant for which.

The folders come from `--not-in-images`. Without that, `--images` may name one for the source and one for each set.
"""

from collections.abc import Sequence
from dataclasses import replace

from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import base_name
from rrcdata.files.locating import pictures_in
from rrcdata.files.source import StrPath
from rrcdata.pipeline.options import ReadOptions, one_for_each
from rrcdata.pipeline.results import Input, listed
from rrcdata.tools.filter.other_sets import GivenSet, OtherSet

Folders = tuple[StrPath, ...]
_PICTURES_COMPARED = 5
_IMAGES_CURE = (
    "Name its pictures with --not-in-images, or give --images once for each set. "
    "To drop pictures by their names alone, use --exclude-ids."
)


def read_others(
    not_in: Input | Sequence[Input] | None,
    images: StrPath | Sequence[StrPath] | None,
    formats: str | Sequence[str] | None,
    options: ReadOptions,
) -> tuple[ReadOptions, list[OtherSet]]:
    """Returns the source's options, without the picture folders that were meant for the other sets, and those sets."""
    if not_in is None:
        return options, []
    given = _given_sets(not_in, formats, options)
    folders = ReadOptions.of({"images": images}).images
    if folders:
        others = _read_with_named_folders(given, folders)
    else:
        source_folders, others = _read_sharing_images(given, options.images)
        options = replace(options, images=source_folders)
    for other in others:
        _refuse_gaps(other)
    return options, others


def _given_sets(
    not_in: Input | Sequence[Input], formats: str | Sequence[str] | None, options: ReadOptions
) -> list[GivenSet]:
    sources = listed(not_in)
    if not sources:
        raise misuse("not_in names no set", "Name one, or leave not_in out.")
    # Neither a level nor skipping may narrow what a picture is held against.
    common = ReadOptions(encoding=options.encoding, image_size=options.image_size, takes_unlabelled=True)
    pairs = zip(sources, one_for_each(formats, len(sources), "--not-in-from"), strict=True)
    return [GivenSet(source, replace(common, from_format=format)) for source, format in pairs]


def _read_with_named_folders(sets: list[GivenSet], folders: Folders) -> list[OtherSet]:
    """There is a folder for each set, one for each that needs it, or one for all of those."""
    if len(sets) == 1:
        return [sets[0].read(*folders)]
    takers = _takers(sets, len(folders)) or sets
    folder_of = dict(zip(takers, one_for_each(folders, len(takers), "--not-in-images"), strict=True))
    others = []
    for given in sets:
        if given in folder_of:
            others.append(given.read(folder_of[given]))
        else:
            others.append(given.with_own_pictures or given.read())
    return others


def _takers(sets: list[GivenSet], folders: int) -> list[GivenSet]:
    """The sets that so many folders are meant for: all, those that could use one, or those that lack pictures."""
    if folders == len(sets):
        return sets
    unsure = [given for given in sets if given.could_use_folder]
    lacking = [given for given in sets if not given.with_own_pictures]
    return unsure if len(unsure) == folders or not lacking else lacking


def _read_sharing_images(sets: list[GivenSet], images: Folders) -> tuple[Folders, list[OtherSet]]:
    """Returns those folders of `--images` that are the source's, and the sets.

    The first folder is always the source's. So are the others, unless there is one for each set that takes one.
    """
    further = images[1:]
    takers = _takers(sets, len(further))
    if len(takers) != len(further):
        return images, [_read_without_own_folder(given, images) for given in sets]

    folder_of = dict(zip(takers, further, strict=True))
    source_folders = list(images[:1])
    others = []
    for given in sets:
        found = given.with_own_pictures
        if given not in folder_of:
            others.append(_read_without_own_folder(given, images))
        elif found is None or found.guessed:
            others.append(_with_note_of_folders(given.read(folder_of[given])))
        else:
            others.append(found)
            if not _has_pictures_of(folder_of[given], found):  # so the source's lie in several folders
                source_folders.append(folder_of[given])
    return tuple(source_folders), others


def _read_without_own_folder(given: GivenSet, images: Folders) -> OtherSet:
    """A set that finds none of its pictures looks in the source's folders, since one may hold those of both.

    Whether the files there are only namesakes is told once the source is read.
    """
    found = given.without_folder
    if found and (found.complete or found.pictures or not images):
        return found
    return _with_note_of_folders(replace(given.read(*images), borrowed=True))


def _with_note_of_folders(other: OtherSet) -> OtherSet:
    log = Log()
    log.extend(other.findings)
    cause = f"the pictures of {other.name} were looked for in {', '.join(map(str, other.folders))}"
    log.add("assumed-reading", cause=cause, cure="--not-in-images names another folder.")
    return replace(other, findings=log.findings)


def _has_pictures_of(folder: StrPath, other: OtherSet) -> bool:
    """Judged by the names and the bytes of a few of them."""
    wanted = {base_name(file.name): file for _, file in other.pictures[:_PICTURES_COMPARED]}
    found = set()
    for path, file in pictures_in(folder).items():
        name = base_name(path)
        if name in wanted and file.read() == wanted[name].read():
            found.add(name)
    return found == wanted.keys()


def _refuse_gaps(other: OtherSet) -> None:
    if other.complete and not other.pictures:
        cause = "the set that --not-in names has no pictures, so it would rule nothing out"
        raise refusal("empty-source", Place(other.name), cause=cause, cure="Check the path.")
    log = Log()
    log.extend(other.findings)
    cause = f"in {other.name}, but no picture file was found, so a leak cannot be ruled out"
    cure = f"{_IMAGES_CURE} --not-in-from pictures takes the folder as it is." if other.loose else _IMAGES_CURE
    other.labels.flag_pictures(log, "missing-picture", ~other.labels.pictures.picture.present, cause=cause, cure=cure)
    log.check()
