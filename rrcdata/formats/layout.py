"""Shared by the formats that lay out pictures and splits in folders."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core.findings import Log
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels
from rrcdata.core.splits import is_split_name
from rrcdata.files.progress import progress
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import FormatOptions


class LayoutOptions(FormatOptions):
    pictures: Literal["copy", "link", "none"] | None = Field(
        None, description="How pictures join the labels. By default a folder or zip gets copies, a single file none."
    )


def place_pictures(labels: Labels, out: Output, options: LayoutOptions, folders: list[str] | str = "") -> list[str]:
    """Copy or link the pictures that were found, and return each picture's name below its folder.

    A picture's name does not depend on the other pictures, so this may be called for each batch.
    """
    pictures = labels.pictures
    names = pictures.names()
    if out.single_file and options.pictures is None:
        # The labels go on naming the pictures where they are. Only those that have no other home come along.
        wanted = pictures.embedded
        for row in np.flatnonzero(wanted).tolist():
            names[row] = relative_name(names[row])
    else:
        wanted = pictures.picture.present & (options.pictures != "none")
        names = list(map(relative_name, names))
    rows = np.flatnonzero(wanted).tolist()
    for row, picture in progress(zip(rows, pictures.picture[wanted], strict=True), len(rows), "placing pictures"):
        folder = folders if isinstance(folders, str) else folders[row]
        out.picture(folder + names[row], picture, link=options.pictures == "link")
    return names


def after_placing(labels: Labels, out: Output, options: LayoutOptions, folders: list[str] | str = "") -> Labels:
    """Place the pictures. What is left to write is the labels, whose `file_name` now says where each picture is."""
    return labels.with_pictures(file_name=place_pictures(labels, out, options, folders), picture=None)


def place_all(batches: Spool, out: Output, options: LayoutOptions, folder: str = "") -> Spool:
    """`after_placing` for a whole dataset, before any label is written: a zip's order must not depend on batches."""
    return batches.map(lambda labels: after_placing(labels, out, options, folder))


def without_split_folders(batches: Spool, folder_of: Callable[[str], str] = str) -> Spool:
    """For a format that gives each split a folder: names that all start with it already must not get it twice."""
    starts: defaultdict[str | None, set[str]] = defaultdict(set)
    for pictures in (labels.pictures for labels in batches):
        for split, name in zip(pictures.split, map(relative_name, pictures.names()), strict=True):
            starts[split].add(name[: name.find("/") + 1])
    own_folders: dict[str | None, str] = {}  # of the splits whose names all start with theirs
    for split, found in starts.items():
        if split and found in ({f"{split}/"}, {f"{folder_of(split)}/"}):
            own_folders[split] = found.pop()

    def shortened(labels: Labels) -> Labels:
        pairs = zip(labels.pictures.split, labels.pictures.names(), strict=True)
        return labels.with_pictures(
            file_name=[relative_name(name).removeprefix(own_folders.get(split, "")) for split, name in pairs]
        )

    return batches.map(shortened) if own_folders else batches


def split_in(folders: list[str]) -> str | None:
    """The first of these names that is a usual one for a split."""
    return next((name for name in folders if is_split_name(name)), None)


def clip(labels: Labels, log: Log) -> Labels:
    """For formats that store shares of the picture, whose loaders refuse any outside it."""
    from rrcdata.geometry.borders import within

    shapes = labels.regions.shapes
    inside = within(shapes, labels.extents(), keep_quads=True).shapes
    clipped = inside.differs(shapes)
    bounds = inside.bounds()
    gone = clipped & ((bounds[:, 0] == bounds[:, 2]) | (bounds[:, 1] == bounds[:, 3]))
    labels.flag_regions(log, "lost-shape", clipped & ~gone, cause="clipped to the picture")
    labels.flag_regions(log, "lost-regions", gone, cause="wholly outside the picture, so left out")
    return labels.with_regions(shapes=inside).keep_regions(~gone)
