"""Refusing a comparison of two sets whose answer would mean nothing."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from rrcdata.core.findings import PLACES_KEPT, Log, Place, refusal
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.profile import Profile
from rrcdata.files.pictures import BadPicture, job_of, opened
from rrcdata.files.spool import Spool
from rrcdata.files.stores import OnDisk
from rrcdata.tools.filter.other_sets import OtherSet, is_guessed

_MEASURED = 200  # pictures, where no labels say whether they are crops
# Of the shorter side, in pixels. Between the first two, a picture that is not long may be a crop or a thumbnail.
_SMALLEST_THUMBNAIL = 40
_SMALLEST_SCENE = 100
_TALLEST_CROP = 200
_LONG = 2  # times its shorter side


def refuse_other_kinds(source: Spool, other: OtherSet) -> None:
    """A crop is like no scene, not even its own. What it remembers of that scene is a name, which proves nothing."""
    ours = _kinds_by_labels(source.profile)
    theirs = _kinds_by_labels(other.profile)
    if not ours or not theirs:
        ours = _kinds_by_size(file for batch in source for file in batch.pictures.picture) or ours
        theirs = _kinds_by_size(file for _, file in other.pictures) or theirs
    if not theirs or ours <= theirs:
        return
    if "crop" in theirs:
        cause = f"the source has whole scenes and {other.name} has word crops, which cannot be compared by content"
        cure = "Give --not-in the scenes that those were cut from, or crop the source first and filter its crops."
    else:
        cause = f"the source has word crops and {other.name} has whole scenes, which cannot be compared by content"
        cure = "Filter the scenes before cropping. If they are not at hand, crop the other set too and name its crops."
    raise refusal("not-comparable", cause=cause, cure=cure)


def _kinds_by_labels(profile: Profile) -> set[str]:
    """A set of "crop" and "scene". Pictures without labels are scenes only by default, which does not count."""
    stated = [kind for kind in profile.kinds if profile.labelled or kind == "word"]
    return {"crop" if kind == "word" else "scene" for kind in stated}


def _kinds_by_size(files: Iterable[PictureFile]) -> set[str]:
    """Likewise, if most of the pictures are plainly the one or the other."""
    sizes = np.array(list(_sizes(islice(files, _MEASURED)))).reshape(-1, 2)
    shorter, longer = np.sort(sizes).T
    crops = (shorter < _SMALLEST_THUMBNAIL) | ((shorter < _TALLEST_CROP) & (longer > _LONG * shorter))
    looks = {"crop": crops, "scene": ~crops & (shorter >= _SMALLEST_SCENE)}
    return {kind for kind, mask in looks.items() if 2 * mask.sum() > len(sizes)}


def _sizes(files: Iterable[PictureFile]) -> Iterator[tuple[int, int]]:
    for file in files:
        with suppress(BadPicture), opened(job_of(file)) as image:  # hashing reports it
            yield image.size


def refuse_namesakes(source: Spool, other: OtherSet, log: Log) -> None:
    """Two sets that number their pictures alike find the same files by name, and those belong to only one of them."""
    if not other.guessed and not any(map(is_guessed, source)):
        return
    verdicts = Counter[bool | None]()  # whether the two sets' labels of a shared file agree, or None if unknown
    places: list[Place] = []
    for labels, row, other_row in _shared_files(source, other):
        verdict = None if other_row is None else _agree(labels, row, other.labels, other_row)
        verdicts[verdict] += 1
        if len(places) < PLACES_KEPT:
            places.append(Place(labels.pictures.picture[row].where, image=labels.pictures.id[row]))
    shared = verdicts.total()
    mostly_agree = verdicts[True] > verdicts[False]
    # A folder of pictures claims nothing by name, so it may well hold some of the source's.
    nothing_against = not verdicts[False] and not other.guessed
    if shared and (other.borrowed or shared == source.profile.found or not (mostly_agree or nothing_against)):
        cause = f"the source and {other.name} both get this file by its name, though it may belong to only one of them"
        cure = "Name the pictures of each, with --images and --not-in-images. If they do share a folder, name it twice."
        log.add("ambiguous-picture", *places, count=shared, cause=cause, cure=cure, severity="error")
        log.check()


def _shared_files(source: Spool, other: OtherSet) -> Iterator[tuple[Labels, int, int | None]]:
    """The source's batch and row, and the other set's row if it has labels for that file."""
    theirs: dict[str, int | None] = dict.fromkeys(map(_real_place, other.loose))
    theirs |= {_real_place(file): row for row, file in enumerate(other.labels.pictures.picture) if not file.embedded}
    names = {base_name(file.name) for _, file in other.pictures}
    for batch in source:
        for row, file in enumerate(batch.pictures.picture):
            if file and not file.embedded and base_name(file.name) in names and _real_place(file) in theirs:
                yield batch, row, theirs[_real_place(file)]


def _real_place(file: PictureFile) -> str:
    root = file.store.root if isinstance(file.store, OnDisk) else file.store.shown
    return os.path.realpath(os.path.join(root, file.name))


def _agree(ours: Labels, row: int, theirs: Labels, other_row: int) -> bool | None:
    """Whether two pictures have most of their words in common or, lacking those, of their outlines. None if unknown."""
    our_picture = ours.part(row, row + 1)
    their_picture = theirs.part(other_row, other_row + 1)
    both = zip(_words_and_boxes(our_picture), _words_and_boxes(their_picture), strict=True)
    for own, other in both:
        if own and other:
            return 2 * len(own & other) > min(len(own), len(other))
    return None


def _words_and_boxes(picture: Labels) -> tuple[set[Hashable], set[Hashable]]:
    regions = picture.regions
    words = " ".join(filter(None, regions.text[regions.cared])).casefold().split()
    boxes = regions.shapes.bounds()[regions.shapes.counts > 0].round()
    return set(words), set(map(tuple, boxes.tolist()))
