"""Shared by the formats that lay out pictures and splits in folders."""

from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core.findings import Log
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels
from rrcdata.files.progress import progress
from rrcdata.files.staging import Output
from rrcdata.formats.contract import FormatOptions

_SPLITS = ("train", "val", "valid", "validation", "dev", "test")


class LayoutOptions(FormatOptions):
    pictures: Literal["copy", "link", "none"] | None = Field(
        None, description="How pictures join the labels. By default a folder or zip gets copies, a single file none."
    )


def place_pictures(labels: Labels, out: Output, options: LayoutOptions, folders: list[str] | str = "") -> list[str]:
    """Copy or link the pictures that were found, and return each picture's name below its folder."""
    handles = labels.pictures.picture
    mode = options.pictures or ("none" if out.single_file else "copy")
    wanted = handles.present if mode != "none" else labels.pictures.embedded & (options.pictures is None)
    if not wanted.any() and not options.pictures:
        return labels.pictures.names() if out.single_file else list(map(relative_name, labels.pictures.names()))
    names = list(map(relative_name, labels.pictures.names()))
    for i in progress(np.flatnonzero(wanted).tolist(), int(wanted.sum()), "placing pictures"):
        out.picture((folders if isinstance(folders, str) else folders[i]) + names[i], handles[i], link=mode == "link")
    return names


def split_in(folders: list[str]) -> str | None:
    """The first of these names that is a usual one for a split."""
    return next((name for name in folders if name.lower() in _SPLITS), None)


def clip(labels: Labels, log: Log) -> Labels:
    """For formats that store shares of the picture, whose loaders refuse any outside it."""
    from rrcdata.geometry.borders import within

    shapes = labels.regions.shapes
    inside = within(shapes, labels.extents(), keep_quads=True).shapes
    clipped, bounds = inside.differs(shapes), inside.bounds()
    gone = clipped & ((bounds[:, 0] == bounds[:, 2]) | (bounds[:, 1] == bounds[:, 3]))
    labels.flag_regions(log, "lost-shape", clipped & ~gone, cause="clipped to the picture")
    labels.flag_regions(log, "lost-regions", gone, cause="wholly outside the picture, so left out")
    return labels.with_regions(shapes=inside).keep_regions(~gone)
