"""Finding the picture file that belongs to each row."""

import os
from collections import Counter, defaultdict
from itertools import takewhile
from pathlib import Path

import numpy as np

from rrcdata.core.arrays import Mask, objects, present
from rrcdata.core.findings import Log
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, id_of, is_absolute, relative_name
from rrcdata.core.labels import Labels, PictureFile
from rrcdata.files.source import Source, StrPath, is_archive, on_disk, walk

PICTURE_FOLDERS = ("images", "imgs", "img", "image")


def find_pictures(labels: Labels, images: StrPath | None, log: Log) -> Labels:
    """Attach the pictures in `images` or, without it, those beside the labels. Unknown file names are filled in."""
    if images is not None:
        return _attach(labels, pictures_in(images), log, replace=True)
    for source in labels.sources:
        if not present(labels.pictures.picture).all() and os.path.exists(source):
            path = Path(source)
            files = pictures_in(path) if path.is_dir() or is_archive(path) else _beside(path.parent, labels)
            labels = _attach(labels, files, log, replace=False)
    return labels


def only_examples(found: Mask) -> bool:
    """Whether the pictures at hand are a few examples of a large set, which nobody takes for the whole of it."""
    return bool(0 < 20 * found.sum() < len(found))


def pictures_in(path: StrPath) -> dict[str, PictureFile]:
    source = Source(path)
    return {name: source.picture(name) for name in source.picture_names()}


def _beside(folder: Path, labels: Labels) -> dict[str, PictureFile]:
    # A label file may lie in a home folder, so only the places that the labels or custom point to are searched.
    named = {relative_name(name).rpartition("/")[0] for name in labels.pictures.file_name if name}
    names: list[str] = []
    for inner in sorted({"", *named}):
        if os.path.isdir(folder / inner):
            names += [f"{inner}/{name}".lstrip("/") for name in os.listdir(folder / inner)]
    for inner in PICTURE_FOLDERS:
        if (folder / inner).is_dir():
            names += [f"{inner}/{name}" for name in walk(os.path.join(folder, inner, ""))]
    return {name: on_disk(str(folder / name)) for name in names if name.lower().endswith(PICTURE_SUFFIXES)}


def _attach(labels: Labels, files: dict[str, PictureFile], log: Log, *, replace: bool) -> Labels:
    if not files:
        return labels
    pictures = labels.pictures
    by_base: defaultdict[str, list[str]] = defaultdict(list)
    for name in files:
        by_base[id_of(base_name(name)).casefold()].append(name)
    named = zip(pictures.file_name.tolist(), pictures.id.tolist(), strict=True)
    wanted = [relative_name(name) if name else own for name, own in named]
    bases = [own if (own := name.casefold()) in by_base else id_of(base_name(name)).casefold() for name in wanted]
    rows_with_base = Counter(bases)
    names, handles = pictures.file_name.tolist(), pictures.picture.tolist()
    doubts: dict[int, list[str]] = {}
    for i, (name, base) in enumerate(zip(wanted, bases, strict=True)):
        if handles[i] is not None and not replace:
            continue
        found = by_base.get(base, [])
        if len(found) > 1 or rows_with_base[base] > 1:
            found = [name] if name in files else _best_fits(name, found, shared=rows_with_base[base] > 1)
        if len(found) == 1:
            file, stated = files[found[0]], names[i]
            handles[i] = PictureFile(file.where, file.load, file.path, name=found[0]) if replace and stated else file
            names[i] = _corrected(stated, found[0]) if stated and not is_absolute(stated) else found[0]
        elif found:
            doubts[i] = found
    doubtful = np.isin(np.arange(len(pictures)), list(doubts))
    labels.flag_pictures(log, "ambiguous-picture", doubtful, lambda i: ", ".join(sorted(doubts[i])[:4]))
    return labels.with_pictures(file_name=objects(names), picture=objects(handles))


def _corrected(stated: str, found: str) -> str:
    """A relative name keeps its folders, but takes the extension and letter case that the file really has."""
    return stated[: len(stated) - len(base_name(stated.replace("\\", "/")))] + base_name(found)


def _best_fits(wanted: str, candidates: list[str], *, shared: bool) -> list[str]:
    """Of the files with the right stem, those that agree most in their folders and then in their spelling."""

    def fit(candidate: str) -> tuple[int, ...]:
        ours, theirs = (name.casefold().split("/")[-2::-1] for name in (wanted, candidate))
        folders = sum(takewhile(bool, map(str.__eq__, ours, theirs)))
        base, found = base_name(wanted), base_name(candidate)
        # Where other rows share the stem, another folder's picture is no stand-in.
        possible = not shared or not ours or (folders > 0 and folders == min(len(ours), len(theirs)))
        return possible, folders, found == base, id_of(found) == id_of(base), ours == theirs

    fits = {candidate: fit(candidate) for candidate in candidates}
    best = max(fits.values(), default=None)
    return [candidate for candidate, score in fits.items() if score == best and score[0]]
